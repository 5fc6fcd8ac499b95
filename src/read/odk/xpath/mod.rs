//! XPath as ODK forms write it, with XLSForm's `${name}`.

mod parse;

pub use parse::{is_name, parse};

use crate::model::{Arithmetic, Comparison, Span};

#[derive(Clone, Debug)]
pub struct XPath {
    pub syntax: Syntax,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Syntax {
    Number(f64),
    Text(String),
    Or(Vec<XPath>),
    And(Vec<XPath>),
    Compare(Comparison, Box<XPath>, Box<XPath>),
    Arithmetic(Arithmetic, Box<XPath>, Box<XPath>),
    Negate(Box<XPath>),
    Call(String, Vec<XPath>),
    Path(Path),
    /// Sound XPath that lies outside the ODK specification, such as a union. It says what.
    Unsupported(&'static str),
}

#[derive(Clone, Debug)]
pub struct Path {
    pub start: Start,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Start {
    Root,
    /// The node that the expression is on, or the one that a predicate is judging.
    Context,
    /// `current()`: the node that the expression is on, even inside a predicate.
    Current,
    Instance(String),
    /// `${name}`.
    Named(String),
}

#[derive(Clone, Debug)]
pub struct Step {
    pub axis: Axis,
    pub predicates: Vec<XPath>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Axis {
    Stay,
    Parent,
    /// An attribute's name starts with `@`, and `*` is any name.
    Child(String),
}

impl XPath {
    pub fn as_path(&self) -> Option<&Path> {
        if let Syntax::Path(path) = &self.syntax { Some(path) } else { None }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Syntax::Text(text) = &self.syntax { Some(text) } else { None }
    }

    /// The arguments, if this is a call of that function.
    pub fn as_call(&self, function: &str) -> Option<&[XPath]> {
        match &self.syntax {
            Syntax::Call(name, arguments) if name == function => Some(arguments),
            _ => None,
        }
    }

    /// The name, if this is nothing but a child of the context: `name` or `./name`.
    pub fn as_word(&self) -> Option<&str> {
        let path = self.as_path().filter(|path| path.start == Start::Context)?;
        let mut moves = path.steps.iter().filter(|step| step.axis != Axis::Stay);
        match (moves.next(), moves.next()) {
            (Some(Step { axis: Axis::Child(name), predicates }), None) => {
                predicates.is_empty().then_some(name)
            }
            _ => None,
        }
    }

    /// Whether `test` holds for this or for anything in it, predicates included.
    pub fn contains<'x>(&'x self, test: &mut impl FnMut(&'x XPath) -> bool) -> bool {
        test(self) || self.children().any(|child| child.contains(test))
    }

    fn is_deeper_than(&self, levels: usize) -> bool {
        levels == 0 || self.children().any(|child| child.is_deeper_than(levels - 1))
    }

    /// Its operands, arguments or predicates.
    fn children(&self) -> impl Iterator<Item = &XPath> {
        let (all, sides, path): (&[XPath], [Option<&XPath>; 2], _) = match &self.syntax {
            Syntax::Number(_) | Syntax::Text(_) | Syntax::Unsupported(_) => (&[], [None; 2], None),
            Syntax::Or(all) | Syntax::And(all) | Syntax::Call(_, all) => (all, [None; 2], None),
            Syntax::Compare(_, left, right) | Syntax::Arithmetic(_, left, right) => {
                (&[], [Some(left), Some(right)], None)
            }
            Syntax::Negate(operand) => (&[], [Some(operand), None], None),
            Syntax::Path(path) => (&[], [None; 2], Some(path)),
        };
        let predicates = path.into_iter().flat_map(Path::predicates);
        all.iter().chain(sides.into_iter().flatten()).chain(predicates)
    }

    /// Whether it reads the node that a predicate around it is judging, by a relative path or its
    /// position.
    pub fn reads_context(&self) -> bool {
        self.contains(&mut |part| {
            part.as_path().is_some_and(|path| path.start == Start::Context)
                || part.as_call("position").is_some_and(<[_]>::is_empty)
        })
    }
}

impl Path {
    pub fn predicates(&self) -> impl Iterator<Item = &XPath> {
        self.steps.iter().flat_map(|step| &step.predicates)
    }
}

impl Step {
    pub fn new(axis: Axis) -> Self {
        Self { axis, predicates: Vec::new() }
    }

    pub fn name(&self) -> Option<&str> {
        if let Axis::Child(name) = &self.axis { Some(name) } else { None }
    }
}
