//! One parser for the infix expression languages. A [`Grammar`] says how they differ, and each
//! reader gives the resulting [`Tree`] its meaning.

mod parser;

pub use parser::parse;

use crate::model::{Arithmetic, Comparison, Finding, ItemId, Rule, Span};

pub struct Grammar {
    /// From the loosest binding to the tightest. Letter case is ignored.
    pub levels: &'static [Level],
    /// How each kind of comment starts and ends.
    pub comments: &'static [(&'static str, &'static str)],
    /// Whether a quote inside a text is written `\'` rather than doubled.
    pub backslash_escapes: bool,
    /// Whether `if … then … else …` is an operand.
    pub if_then_else: bool,
    /// Whether `name[row]` and `name[loop: row]` are operands.
    pub rows: bool,
    /// Whether `a < b < c` is allowed, as `(a < b) < c`.
    pub chained_comparisons: bool,
    /// Advice for a syntax error, by the text that was found.
    pub hints: &'static [(&'static str, &'static str)],
}

impl Grammar {
    pub const PLAIN: Self = Self {
        levels: &[],
        comments: &[],
        backslash_escapes: false,
        if_then_else: false,
        rows: false,
        chained_comparisons: true,
        hints: &[],
    };
}

/// Operators that bind equally, by their spellings.
pub type Level = &'static [(&'static str, Operator)];

/// In both of the usual spellings.
pub const COMPARISONS: Level = &[
    ("=", Operator::Compare(Comparison::Equal)),
    ("==", Operator::Compare(Comparison::Equal)),
    ("<>", Operator::Compare(Comparison::NotEqual)),
    ("!=", Operator::Compare(Comparison::NotEqual)),
    ("<", Operator::Compare(Comparison::Less)),
    ("<=", Operator::Compare(Comparison::AtMost)),
    (">", Operator::Compare(Comparison::Greater)),
    (">=", Operator::Compare(Comparison::AtLeast)),
];

pub const SUMS: Level = &[
    ("+", Operator::Arithmetic(Arithmetic::Add)),
    ("-", Operator::Arithmetic(Arithmetic::Subtract)),
];

pub const PRODUCTS: Level = &[
    ("*", Operator::Arithmetic(Arithmetic::Multiply)),
    ("/", Operator::Arithmetic(Arithmetic::Divide)),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Or,
    And,
    Not,
    Compare(Comparison),
    In,
    NotIn,
    Arithmetic(Arithmetic),
    /// Short for a function of its two sides.
    Call(&'static str),
}

/// An expression as it was written.
#[derive(Clone, Debug)]
pub struct Tree<'t> {
    pub syntax: Syntax<'t>,
    /// Without the brackets around it.
    pub span: Span,
    depth: usize,
}

#[derive(Clone, Debug)]
pub enum Syntax<'t> {
    /// With its spelling.
    Number(f64, String),
    Text(String),
    Name(&'t str),
    /// A name and its rows, each with the name of its loop if that was written.
    Rows(Box<Tree<'t>>, Vec<(Option<Tree<'t>>, Tree<'t>)>),
    Call(&'t str, Vec<Tree<'t>>),
    Not(Box<Tree<'t>>),
    And(Vec<Tree<'t>>),
    Or(Vec<Tree<'t>>),
    Compare(Comparison, Box<Tree<'t>>, Box<Tree<'t>>),
    In(Box<Tree<'t>>, Vec<Tree<'t>>),
    Arithmetic(Arithmetic, Box<Tree<'t>>, Box<Tree<'t>>),
}

impl<'t> Tree<'t> {
    pub fn children(&self) -> Vec<&Self> {
        match &self.syntax {
            Syntax::Number(..) | Syntax::Text(_) | Syntax::Name(_) => Vec::new(),
            Syntax::Rows(_, rows) => rows.iter().map(|(_, row)| row).collect(),
            Syntax::Call(_, all) | Syntax::And(all) | Syntax::Or(all) => all.iter().collect(),
            Syntax::Not(one) => vec![one],
            Syntax::Compare(_, left, right) | Syntax::Arithmetic(_, left, right) => {
                vec![left, right]
            }
            Syntax::In(value, list) => std::iter::once(&**value).chain(list).collect(),
        }
    }

    pub fn name(&self) -> Option<&'t str> {
        if let Syntax::Name(name) = self.syntax { Some(name) } else { None }
    }

    /// A quoted text, or a number as it was spelt.
    pub fn literal(&self) -> Option<&str> {
        match &self.syntax {
            Syntax::Number(_, text) | Syntax::Text(text) => Some(text),
            _ => None,
        }
    }
}

/// What is wrong with an expression: a finding that has no item yet.
#[derive(Clone, Debug)]
pub struct Fault(Box<Finding>);

impl Fault {
    pub fn new(rule: Rule, span: Span, message: impl Into<String>) -> Self {
        Self(Box::new(Finding::error(rule, None, span, message)))
    }

    pub fn broken(span: Span, message: impl Into<String>) -> Self {
        Self::new(Rule::BrokenExpression, span, message)
    }

    /// `what` may be fine, but we cannot work it out.
    pub fn not_modelled(span: Span, what: impl std::fmt::Display) -> Self {
        let message = format!("{what} is not modelled, so any outcome is taken as possible");
        Self(Box::new(Finding::warning(Rule::NotModelled, None, span, message)))
    }

    #[must_use]
    pub fn help(self, text: impl Into<String>) -> Self {
        Self(Box::new(self.0.help(text)))
    }

    #[must_use]
    pub fn suggest(self, nearest: Option<&str>) -> Self {
        Self(Box::new(self.0.suggest(nearest)))
    }

    pub fn is_error(&self) -> bool {
        self.0.rule != Rule::NotModelled
    }

    pub fn is_over_limit(&self) -> bool {
        super::limits::is_exceeded(&self.0)
    }

    pub fn on(self, item: impl Into<Option<ItemId>>) -> Finding {
        Finding { item: item.into(), ..*self.0 }
    }
}

/// The length of the word that a text starts with: a letter or `_`, then also digits and dots.
pub fn word_length(text: &str) -> usize {
    if !text.starts_with(|first: char| first.is_alphabetic() || first == '_') {
        return 0;
    }
    text.find(|c: char| !goes_on_in_word(c)).unwrap_or(text.len())
}

/// Many scripts join their letters with marks that are not alphabetic: accents, the signs of Indic
/// and South-East Asian scripts, the Persian non-joiner, and the Catalan and Japanese middle dots.
pub fn goes_on_in_word(c: char) -> bool {
    let is_mark =
        matches!(c, '\u{300}'..='\u{5ff}' | '\u{900}'..='\u{167f}' | '\u{1700}'..='\u{1fff}');
    let is_joiner = matches!(c, '·' | '\u{200c}' | '\u{200d}' | '\u{3099}' | '\u{309a}' | '・');
    c.is_alphanumeric() || c == '_' || c == '.' || is_mark || is_joiner
}
