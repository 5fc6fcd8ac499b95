//! Texts: their languages, variants and fills.

use super::Reader;
use super::expression::Scope;
use crate::model::{Located, Part, Type, Wording};
use crate::read::build::collapse_space;
use crate::read::syntax::Fault;
use crate::read::xml::Element;

impl Reader<'_> {
    /// A test for those of the siblings called `name` that are in the language being read, or
    /// failing that in the default one, or in the first one's.
    fn in_language<'e>(
        &self,
        parent: &'e Element<'_>,
        name: &'e str,
    ) -> impl Fn(&Element<'_>) -> bool + use<> {
        let default = self.default_language.clone();
        let language_of =
            move |element: &Element<'_>| element.get("lang").map(str::to_owned).or(default.clone());
        let present: Vec<_> = parent.children(name).map(&language_of).collect();
        let preferred = [&self.form.language, &self.default_language];
        let chosen = preferred.into_iter().find(|language| present.contains(language));
        let chosen = chosen.or(present.first()).cloned().flatten();
        move |element| language_of(element) == chosen
    }

    /// The text of a title or a label.
    pub(super) fn caption(&self, parent: &Element<'_>, name: &str) -> Option<String> {
        let is_chosen = self.in_language(parent, name);
        parent
            .children(name)
            .find(|child| is_chosen(child))
            .map(|child| collapse_space(child.text()))
    }

    /// The other languages are read too, for their faults.
    pub(super) fn wordings(&mut self, parent: &Element<'_>, scope: &Scope) -> Vec<Wording> {
        let is_chosen = self.in_language(parent, "text");
        let read = |text: &Element<'_>| {
            let wording = Wording {
                condition: self.condition(text, "if", scope),
                parts: text.located().map(|written| self.parts(written, scope)).unwrap_or_default(),
            };
            is_chosen(text).then_some(wording)
        };
        parent.children("text").filter_map(read).collect()
    }

    fn parts(&mut self, written: &Located<'_>, scope: &Scope) -> Vec<Part> {
        let (mut parts, mut plain) = (Vec::new(), String::new());
        let text = written.text.trim_end();
        let mut at = text.len() - text.trim_start().len();
        while let Some(character) = text[at..].chars().next() {
            let rest = &text[at..];
            if rest.starts_with("{{") || rest.starts_with("}}") {
                at += 1;
            } else if character == '{' {
                if let Some(length) = fill_length(rest) {
                    parts.extend(
                        (!plain.is_empty()).then(|| Part::Text(std::mem::take(&mut plain))),
                    );
                    let fill = written.slice(at + 1..at + length);
                    parts.push(Part::Fill(self.expression(&fill, scope, Type::Text)));
                    at += length + 1;
                    continue;
                }
                let fault = Fault::broken(written.span_of(at..at + 1), "this `{` is never closed");
                self.form.findings.push(fault.help("write `{{` to show a brace").on(scope.item));
                plain.push_str(rest);
                break;
            }
            if !character.is_ascii_whitespace() {
                plain.push(character);
            } else if !plain.ends_with(' ') {
                plain.push(' ');
            }
            at += character.len_utf8();
        }
        parts.extend((!plain.is_empty()).then_some(Part::Text(plain)));
        parts
    }
}

/// The offset of the first `}` outside quotes.
fn fill_length(text: &str) -> Option<usize> {
    let mut quote = None;
    text.find(|character| {
        match (quote, character) {
            (None, '\'' | '"' | '`') => quote = Some(character),
            (Some(open), _) if open == character => quote = None,
            _ => {}
        }
        quote.is_none() && character == '}'
    })
}
