//! Text to [`XPath`]. There is no separate lexer, because what a word means depends on where it
//! stands: after a value, `and.<=5` starts with an operator, and elsewhere `div` is a name.

use std::fmt::Display;

use super::{Axis, Path, Start, Step, Syntax, XPath};
use crate::model::{Arithmetic, Comparison, Located, Span};
use crate::read::limits::{self, EXPRESSION_DEPTH};
use crate::read::syntax::{Fault, goes_on_in_word};

type Parsed<T> = Result<T, Fault>;

#[derive(Clone, Copy, PartialEq)]
enum Operator {
    Or,
    And,
    Compare(Comparison),
    Arithmetic(Arithmetic),
    Union,
}

/// Each with how tightly it binds. A spelling comes before those that it starts with.
const OPERATORS: &[(&str, u8, Operator)] = &[
    ("or", 1, Operator::Or),
    ("and", 2, Operator::And),
    ("=", 3, Operator::Compare(Comparison::Equal)),
    ("!=", 3, Operator::Compare(Comparison::NotEqual)),
    ("<=", 4, Operator::Compare(Comparison::AtMost)),
    (">=", 4, Operator::Compare(Comparison::AtLeast)),
    ("<", 4, Operator::Compare(Comparison::Less)),
    (">", 4, Operator::Compare(Comparison::Greater)),
    ("+", 5, Operator::Arithmetic(Arithmetic::Add)),
    ("-", 5, Operator::Arithmetic(Arithmetic::Subtract)),
    ("*", 6, Operator::Arithmetic(Arithmetic::Multiply)),
    ("div", 6, Operator::Arithmetic(Arithmetic::Ratio)),
    ("mod", 6, Operator::Arithmetic(Arithmetic::Modulo)),
    ("|", 8, Operator::Union),
];
const NEGATION: u8 = 7;

pub fn parse(source: &Located<'_>) -> Parsed<XPath> {
    let mut parser = Parser { source, at: 0, end: 0, depth: 0 };
    parser.advance(0);
    let expression = parser.expression(0)?;
    match parser.rest().chars().next() {
        // Chains inside brackets inside chains are deeper than the parser ever was.
        None if expression.is_deeper_than(EXPRESSION_DEPTH) => Err(limits::too_deep(source.span)),
        None => Ok(expression),
        Some(')') => Err(parser.error(parser.at, "this `)` closes no bracket")),
        Some(_) => Err(parser.unexpected("an operator such as `and`, `or` or `=`")),
    }
}

pub fn is_name(text: &str) -> bool {
    name_length(text) == Some(text.len())
}

/// The length of the name, with its prefix, that a text starts with.
fn name_length(text: &str) -> Option<usize> {
    let part = |text: &str| {
        let starts = |c: char| c.is_alphabetic() || c == '_';
        let goes_on = |c: char| goes_on_in_word(c) || c == '-';
        text.starts_with(starts).then(|| text.find(|c| !goes_on(c)).unwrap_or(text.len()))
    };
    let first = part(text)?;
    let second = text[first..].strip_prefix(':').and_then(part);
    Some(second.map_or(first, |second| first + 1 + second))
}

struct Parser<'s> {
    source: &'s Located<'s>,
    /// Where the next token starts, and where the last one ended.
    at: usize,
    end: usize,
    depth: usize,
}

impl<'s> Parser<'s> {
    fn rest(&self) -> &'s str {
        &self.source.text[self.at..]
    }

    fn advance(&mut self, bytes: usize) {
        self.end = self.at + bytes;
        self.at = self.source.text.len() - self.source.text[self.end..].trim_start().len();
    }

    fn take(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        if found {
            self.advance(token.len());
        }
        found
    }

    fn since(&self, start: usize) -> Span {
        self.source.span_of(start..self.end)
    }

    fn descend(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > EXPRESSION_DEPTH {
            Err(limits::too_deep(self.place(self.at)))
        } else {
            Ok(())
        }
    }

    /// Operators that bind at least as tightly as `loosest`.
    fn expression(&mut self, loosest: u8) -> Parsed<XPath> {
        let (start, depth) = (self.at, self.depth);
        self.descend()?;
        let mut left = self.operand()?;
        while let Some(&(token, binds, operator)) =
            OPERATORS.iter().find(|(token, ..)| self.rest().starts_with(token))
            && binds >= loosest
        {
            self.advance(token.len());
            left = self.operation(left, token, binds, operator)?;
            left.span = self.since(start);
            self.descend()?;
        }
        self.depth = depth;
        Ok(left)
    }

    fn operation(&mut self, left: XPath, token: &str, binds: u8, how: Operator) -> Parsed<XPath> {
        let (span, right) = (left.span, self.expression(binds + 1)?);
        let syntax = match how {
            Operator::Or | Operator::And => {
                let mut all = vec![left, right];
                while self.take(token) {
                    all.push(self.expression(binds + 1)?);
                }
                if how == Operator::Or { Syntax::Or(all) } else { Syntax::And(all) }
            }
            Operator::Compare(how) => Syntax::Compare(how, left.into(), right.into()),
            Operator::Arithmetic(how) => Syntax::Arithmetic(how, left.into(), right.into()),
            Operator::Union => Syntax::Unsupported("`|`"),
        };
        Ok(XPath { syntax, span })
    }

    fn operand(&mut self) -> Parsed<XPath> {
        let start = self.at;
        let syntax = if self.take("-") {
            Syntax::Negate(self.expression(NEGATION)?.into())
        } else if self.take("(") {
            let inner = self.expression(0)?;
            self.close(")", start)?;
            if !self.path_goes_on() {
                return Ok(inner);
            }
            self.continued(inner.syntax)?
        } else if let Some(name) = self.function_name() {
            self.call(name)?
        } else {
            self.literal_or_path()?
        };
        Ok(XPath { syntax, span: self.since(start) })
    }

    fn literal_or_path(&mut self) -> Parsed<Syntax> {
        let (start, rest) = (self.at, self.rest());
        let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
        if let Some(quote) = rest.chars().next().filter(|first| matches!(first, '\'' | '"')) {
            let unclosed = || self.error(start, "this quote is never closed");
            let length = rest[1..].find(quote).ok_or_else(unclosed)?;
            self.advance(length + 2);
            Ok(Syntax::Text(rest[1..=length].to_owned()))
        } else if digits(rest.strip_prefix('.').unwrap_or(rest)) > 0 {
            let whole = digits(rest);
            let length = rest[whole..].strip_prefix('.').map_or(whole, |f| whole + 1 + digits(f));
            self.advance(length);
            Ok(Syntax::Number(rest[..length].parse().unwrap_or(f64::NAN)))
        } else if let Some(inside) = rest.strip_prefix("${") {
            let length = inside.find(['}', '$', '{']).filter(|&at| inside[at..].starts_with('}'));
            let length = length.ok_or_else(|| self.error(start, "this `${` has no `}`"))?;
            self.advance(length + 3);
            let start = Start::Named(inside[..length].trim().to_owned());
            self.continued(Syntax::Path(Path { start, steps: Vec::new() }))
        } else if rest.starts_with('/') {
            self.steps(Path { start: Start::Root, steps: Vec::new() }, false)
        } else {
            self.steps(Path { start: Start::Context, steps: Vec::new() }, true)
        }
    }

    /// The name that comes next, with its prefix.
    fn name(&self) -> Option<&'s str> {
        let rest = self.rest();
        name_length(rest).map(|length| &rest[..length])
    }

    fn function_name(&self) -> Option<&'s str> {
        self.name().filter(|name| self.rest()[name.len()..].trim_start().starts_with('('))
    }

    fn call(&mut self, name: &str) -> Parsed<Syntax> {
        self.advance(name.len());
        let open = self.at;
        self.advance(1);
        let mut arguments = Vec::new();
        if !self.rest().starts_with(')') {
            arguments.push(self.expression(0)?);
            while self.take(",") {
                arguments.push(self.expression(0)?);
            }
        }
        self.close(")", open)?;
        let start = match (name, &arguments[..]) {
            ("current", []) => Start::Current,
            ("instance", [XPath { syntax: Syntax::Text(id), .. }]) => Start::Instance(id.clone()),
            _ => return self.continued(Syntax::Call(name.to_owned(), arguments)),
        };
        self.continued(Syntax::Path(Path { start, steps: Vec::new() }))
    }

    fn path_goes_on(&self) -> bool {
        self.rest().starts_with(['/', '['])
    }

    /// The steps and predicates, if any, that follow `head`.
    fn continued(&mut self, head: Syntax) -> Parsed<Syntax> {
        match head {
            _ if !self.path_goes_on() => Ok(head),
            Syntax::Path(path) => self.steps(path, false),
            _ if self.rest().starts_with('/') => Err(self.slash_for_division(self.at)),
            _ => {
                self.steps(Path { start: Start::Context, steps: Vec::new() }, false)?;
                Ok(Syntax::Unsupported("a filter on the result of a function"))
            }
        }
    }

    fn steps(&mut self, mut path: Path, mut step_is_due: bool) -> Parsed<Syntax> {
        let mut unsupported = None;
        loop {
            let start = self.at;
            if step_is_due {
                let axis = self.axis(&mut unsupported)?;
                path.steps.push(Step::new(axis));
                step_is_due = false;
            } else if self.take("[") {
                let predicate = self.expression(0)?;
                self.close("]", start)?;
                match path.steps.last_mut() {
                    Some(step) => step.predicates.push(predicate),
                    None => path.steps.push(Step { predicates: vec![predicate], axis: Axis::Stay }),
                }
            } else if self.take("/") {
                if self.take("/") {
                    unsupported = Some("`//`");
                }
                if self.rest().starts_with(|c: char| c.is_ascii_digit() || c == '$' || c == '(') {
                    return Err(self.slash_for_division(start));
                }
                step_is_due = true;
            } else {
                return Ok(unsupported.map_or(Syntax::Path(path), Syntax::Unsupported));
            }
        }
    }

    fn axis(&mut self, unsupported: &mut Option<&'static str>) -> Parsed<Axis> {
        if self.take("..") {
            return Ok(Axis::Parent);
        } else if self.take(".") {
            return Ok(Axis::Stay);
        }
        if let Some(axis) = self.name().filter(|name| self.rest()[name.len()..].starts_with("::")) {
            self.advance(axis.len() + 2);
            if axis != "child" {
                *unsupported = Some("a named axis");
            }
        }
        let mark = if self.take("@") { "@" } else { "" };
        if self.take("*") {
            return Ok(Axis::Child("*".to_owned()));
        }
        let name = self.name().ok_or_else(|| self.unexpected("a value"))?;
        self.advance(name.len());
        if matches!(name, "text" | "node") && self.take("()") {
            *unsupported = Some("a node test");
        }
        Ok(Axis::Child([mark, name.rsplit(':').next().unwrap_or(name)].concat()))
    }

    fn close(&mut self, bracket: &str, opened: usize) -> Parsed<()> {
        if self.take(bracket) {
            Ok(())
        } else if self.rest().is_empty() {
            Err(self.error(opened, "this bracket is never closed"))
        } else {
            Err(self.unexpected(&format!("an operator or `{bracket}`")))
        }
    }

    /// The character at `at`, or the last one if the text ends there.
    fn place(&self, at: usize) -> Span {
        let mut characters = self.source.text.trim_end().char_indices();
        let (at, character) = characters.rfind(|&(start, _)| start <= at).unwrap_or((0, ' '));
        self.source.span_of(at..at + character.len_utf8())
    }

    fn error(&self, at: usize, cause: impl Display) -> Fault {
        unreadable(self.place(at), cause)
    }

    fn slash_for_division(&self, at: usize) -> Fault {
        self.error(at, "`/` does not divide").help("write `div`")
    }

    fn unexpected(&self, expected: &str) -> Fault {
        let Some(first) = self.rest().chars().next() else {
            return self.error(self.at, format!("it ends where {expected} should follow"));
        };
        let found = self.name().unwrap_or(&self.rest()[..first.len_utf8()]);
        let span = self.source.span_of(self.at..self.at + found.len());
        let error = unreadable(span, format!("`{found}` stands where {expected} should"));
        let before = self.source.text[..self.end].chars().next_back();
        let help = match (before, found.to_lowercase().as_str()) {
            (_, "and" | "or" | "div" | "mod") => Some("operators are written in lower case"),
            (Some('='), "=") => Some("write one `=`"),
            (Some('='), "<" | ">") => Some("write `<=` or `>=`"),
            (Some('<'), ">") => Some("write `!=` for \"is not\""),
            (_, "&") => Some("write `and`"),
            (_, "|") => Some("write `or`"),
            (_, "!") => Some("write `!=` or `not(…)`"),
            (_, "/") => Some("write `div` to divide"),
            (_, "‘" | "’" | "“" | "”" | "`") => Some("use straight quotes"),
            (_, "$" | "{") if expected == "a value" => Some("a question is written `${name}`"),
            _ => None,
        };
        help.into_iter().fold(error, Fault::help)
    }
}

fn unreadable(span: Span, cause: impl Display) -> Fault {
    Fault::broken(span, format!("this expression cannot be read: {cause}"))
}
