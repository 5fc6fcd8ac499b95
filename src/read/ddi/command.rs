//! A command's language, its syntax and its parameters.

use rustc_hash::FxHashMap;

use super::index::{Node, id};
use crate::model::{Arithmetic, Located};
use crate::read::build::collapse_space;
use crate::read::syntax::{self, Fault, Grammar, Operator, Tree, word_length};
use crate::read::xml::Element;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Vtl,
    XPath,
    /// Whatever else is written: pseudo-code if it parses, and otherwise prose.
    Other,
}

pub const VTL: Grammar = Grammar {
    levels: &[
        &[("or", Operator::Or), ("xor", Operator::Call("xor"))],
        &[("and", Operator::And)],
        &[("in", Operator::In), ("not_in", Operator::NotIn)],
        syntax::COMPARISONS,
        &[("||", Operator::Call("concat"))],
        syntax::SUMS,
        syntax::PRODUCTS,
        &[("not", Operator::Not)],
    ],
    // An empty window, as in `first_value(x over())`, says nothing.
    comments: &[("/*", "*/"), ("//", "\n"), ("over()", ""), ("over ()", "")],
    if_then_else: true,
    ..Grammar::PLAIN
};

const XPATH: Grammar = Grammar {
    levels: &[
        &[("or", Operator::Or)],
        &[("and", Operator::And)],
        syntax::COMPARISONS,
        syntax::SUMS,
        &[
            ("*", Operator::Arithmetic(Arithmetic::Multiply)),
            ("div", Operator::Arithmetic(Arithmetic::Divide)),
            ("mod", Operator::Arithmetic(Arithmetic::Modulo)),
        ],
        &[("not", Operator::Not)],
    ],
    comments: &[("(:", ":)")],
    if_then_else: true,
    ..Grammar::PLAIN
};

const PSEUDO_CODE: Grammar = Grammar {
    levels: &[
        &[("||", Operator::Or), ("or", Operator::Or)],
        &[("&&", Operator::And), ("and", Operator::And)],
        &[("not", Operator::Not)],
        syntax::COMPARISONS,
        syntax::SUMS,
        syntax::PRODUCTS,
        &[("!", Operator::Not)],
    ],
    ..Grammar::PLAIN
};

/// Words that start valid syntax which the grammars above do not have.
const OTHER_SYNTAX: &str =
    "in not_in over case when for some every instance castable as eq ne lt le gt ge idiv to";

pub struct Parameter<'r> {
    pub id: &'r str,
    pub name: &'r str,
    /// The identifier of what is bound to it.
    pub source: &'r str,
}

pub struct Command<'r> {
    pub language: Language,
    pub content: Located<'r>,
    pub parameters: Vec<Parameter<'r>>,
}

impl<'r> Command<'r> {
    /// The command inside an element such as `IfCondition`, or its description if it has none.
    pub fn inside(holder: Node<'r>) -> Self {
        let commands =
            holder.descendants().filter(|element| matches!(element.name, "Command" | "Code"));
        let written =
            commands.filter_map(Self::of).filter(|command| !command.content.text.trim().is_empty());
        written.min_by_key(|command| command.language == Language::Other).unwrap_or_else(|| {
            let described = holder.child("Description").into_iter().flat_map(Element::descendants);
            let content = described
                .filter(|part| !part.text().is_empty())
                .find_map(|part| part.located().cloned());
            let content = content.unwrap_or(Located::new("", holder.span));
            Self { language: Language::Other, content, parameters: Vec::new() }
        })
    }

    fn of(command: Node<'r>) -> Option<Self> {
        let language = command
            .child("ProgramLanguage")
            .map(|name| name.text())
            .or(command.get("programmingLanguage"));
        let language = match language.unwrap_or_default().to_lowercase() {
            name if name.starts_with("vtl") => Language::Vtl,
            name if name.starts_with("xpath") => Language::XPath,
            _ => Language::Other,
        };
        let end = |binding: Node<'r>, name| binding.child(name).map_or("", id);
        let bindings: FxHashMap<_, _> = command
            .children("Binding")
            .map(|binding| {
                (end(binding, "TargetParameterReference"), end(binding, "SourceParameterReference"))
            })
            .collect();
        let parameters = command.children("InParameter").map(|parameter| {
            let name = parameter.child("ParameterName").and_then(|name| name.elements().next());
            let source = bindings.get(id(parameter)).copied().unwrap_or_default();
            let name = name.or(parameter.child("Alias")).map_or("", |name| name.text());
            Parameter { id: id(parameter), name, source }
        });
        let content = command.child("CommandContent").unwrap_or(command).located()?.clone();
        Some(Self { language, content, parameters: parameters.collect() })
    }

    pub fn parse(&self) -> Result<Tree<'_>, Fault> {
        let grammar = match self.language {
            Language::Vtl => &VTL,
            Language::XPath => &XPATH,
            Language::Other => &PSEUDO_CODE,
        };
        syntax::parse(&self.content, grammar, &|text| self.name_length(text)).map_err(|fault| {
            if self.may_be_valid() && !fault.is_over_limit() { self.unreadable() } else { fault }
        })
    }

    /// Whether the two differ in nothing but their parameters' identifiers.
    pub fn says_the_same_as(&self, other: &Self) -> bool {
        let spelt = |command: &Self| {
            let text = command.content.text.trim().to_owned();
            command
                .parameters
                .iter()
                .rev()
                .fold(text, |text, parameter| text.replace(parameter.id, parameter.name))
        };
        spelt(self) == spelt(other)
    }

    pub fn unreadable(&self) -> Fault {
        let text = collapse_space(&self.content.text);
        let shown: String = text.chars().take(60).collect();
        let more = if shown.len() < text.len() { "…" } else { "" };
        Fault::not_modelled(self.content.span, format!("`{shown}{more}`"))
    }

    /// Whether a syntax error might be our own lack.
    fn may_be_valid(&self) -> bool {
        let text = &self.content.text;
        let unquoted = || text.split(['"', '\'']).step_by(2);
        let count = |bracket| unquoted().map(|part| part.matches(bracket).count()).sum::<usize>();
        let mut words =
            unquoted().flat_map(|part| part.split(|c: char| !c.is_alphanumeric() && c != '_'));
        let signs: &[char] =
            if self.language == Language::XPath { &['/', '[', '$', '@', ','] } else { &['[', '#'] };
        let has_more = words.any(|word| OTHER_SYNTAX.split(' ').any(|other| other == word))
            || unquoted().any(|part| part.contains(signs));
        self.language == Language::Other || has_more && count('(') == count(')')
    }

    /// Parameters' identifiers have hyphens, so the longest reading wins.
    fn name_length(&self, text: &str) -> usize {
        let ids =
            self.parameters.iter().map(|parameter| parameter.id).filter(|id| text.starts_with(id));
        let hyphenated =
            text.trim_start_matches(|c: char| c.is_ascii_lowercase() || "-:".contains(c));
        let is_function = self.language == Language::XPath
            && hyphenated.starts_with('(')
            && word_length(text) > 0;
        let function = if is_function { text.len() - hyphenated.len() } else { 0 };
        ids.map(str::len)
            .chain([function, marked_length(text), word_length(text)])
            .max()
            .unwrap_or(0)
    }
}

/// The length of the `¤identifier¤` or `$name$` that a text starts with.
pub fn marked_length(text: &str) -> usize {
    let length = |mark: &str| Some(text.strip_prefix(mark)?.find(mark)? + 2 * mark.len());
    length("¤").or_else(|| length("$")).unwrap_or(0)
}
