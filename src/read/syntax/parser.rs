//! Precedence climbing, straight over the text.

use super::{Fault, Grammar, Operator, Syntax, Tree};
use crate::model::{Arithmetic, Located, Span};
use crate::read::limits::{EXPRESSION_DEPTH, too_deep};

/// `name_length` measures the name that a text starts with, or gives 0.
pub fn parse<'t>(
    written: &'t Located<'_>,
    grammar: &Grammar,
    name_length: &dyn Fn(&str) -> usize,
) -> Result<Tree<'t>, Fault> {
    let mut parser = Parser { written, grammar, name_length, at: 0, end_of_last: 0, nesting: 0 };
    parser.advance(0);
    let tree = parser.expression(0)?;
    match parser.rest() {
        "" => Ok(tree),
        rest if rest.starts_with(')') => {
            Err(Fault::broken(parser.next_span(), "this `)` has no `(` before it"))
        }
        _ => Err(parser.expected("an operator such as `and` or `=`")),
    }
}

struct Parser<'t, 'g> {
    written: &'t Located<'t>,
    grammar: &'g Grammar,
    name_length: &'g dyn Fn(&str) -> usize,
    /// The start of the next token, and the end of the one before it.
    at: usize,
    end_of_last: usize,
    nesting: usize,
}

impl<'t> Parser<'t, '_> {
    /// An expression whose operators are of `lowest` level or above.
    fn expression(&mut self, lowest: usize) -> Result<Tree<'t>, Fault> {
        self.nesting += 1;
        if self.nesting > EXPRESSION_DEPTH {
            return Err(too_deep(self.next_span()));
        }
        let start = self.at;
        let mut left = self.operand()?;
        let mut compared = false;
        while let Some((spelling, operator, level)) = self.operator(false) {
            if level < lowest {
                break;
            }
            let compares = matches!(operator, Operator::Compare(_));
            if compares && compared && !self.grammar.chained_comparisons {
                return Err(Fault::broken(self.next_span(), "comparisons cannot be chained")
                    .help("join two with `and`: `x ge 1 and x le 5`"));
            }
            compared = compares;
            self.advance(spelling.len());
            left = self.operation(start, left, operator, level)?;
        }
        self.nesting -= 1;
        Ok(left)
    }

    fn operation(
        &mut self,
        start: usize,
        left: Tree<'t>,
        operator: Operator,
        level: usize,
    ) -> Result<Tree<'t>, Fault> {
        if matches!(operator, Operator::In | Operator::NotIn) {
            return self.membership(start, left, operator);
        }
        let mut operands = vec![left, self.expression(level + 1)?];
        while matches!(operator, Operator::And | Operator::Or)
            && let Some((spelling, ..)) = self.operator(false).filter(|next| next.1 == operator)
        {
            self.advance(spelling.len());
            operands.push(self.expression(level + 1)?);
        }
        self.tree(start, join(operator, operands))
    }

    fn membership(
        &mut self,
        start: usize,
        value: Tree<'t>,
        operator: Operator,
    ) -> Result<Tree<'t>, Fault> {
        let list = match self.rest().chars().next() {
            Some('(') => self.list(")")?,
            Some('{') => self.list("}")?,
            _ => return Err(self.expected("a list in brackets")),
        };
        let test = self.tree(start, Syntax::In(value.into(), list))?;
        if operator == Operator::In { Ok(test) } else { self.tree(start, Syntax::Not(test.into())) }
    }

    fn operand(&mut self) -> Result<Tree<'t>, Fault> {
        let (start, rest) = (self.at, self.rest());
        let name = &rest[..(self.name_length)(rest)];
        let syntax = if let Some((spelling, _, level)) = self.operator(true) {
            self.advance(spelling.len());
            self.expression(level).map(|operand| Syntax::Not(operand.into()))
        } else if !name.is_empty() {
            self.named(name)
        } else if rest.starts_with('(') {
            return self.bracketed(")");
        } else if self.take("+") {
            return self.expression(usize::MAX);
        } else if rest.starts_with('-') {
            self.negated()
        } else {
            self.literal()
        };
        self.tree(start, syntax?)
    }

    fn bracketed(&mut self, closing: &str) -> Result<Tree<'t>, Fault> {
        let opening = self.at;
        self.advance(1);
        let inner = self.expression(0)?;
        self.close(opening, closing).map(|()| inner)
    }

    fn list(&mut self, closing: &str) -> Result<Vec<Tree<'t>>, Fault> {
        let (opening, mut list) = (self.at, Vec::new());
        self.advance(1);
        while if list.is_empty() { !self.rest().starts_with(closing) } else { self.take(",") } {
            list.push(self.expression(0)?);
        }
        self.close(opening, closing).map(|()| list)
    }

    fn close(&mut self, opening: usize, closing: &str) -> Result<(), Fault> {
        if self.take(closing) {
            Ok(())
        } else if self.rest().is_empty() {
            let span = self.written.span_of(opening..opening + 1);
            Err(Fault::broken(span, "this bracket is never closed")
                .help(format!("add `{closing}`")))
        } else {
            Err(self.expected(&format!("an operator or `{closing}`")))
        }
    }

    fn named(&mut self, name: &'t str) -> Result<Syntax<'t>, Fault> {
        let start = self.at;
        self.advance(name.len());
        if self.grammar.if_then_else && name == "if" {
            self.if_then_else()
        } else if self.rest().starts_with('(') {
            self.list(")").map(|arguments| Syntax::Call(name, arguments))
        } else if self.grammar.rows && self.rest().starts_with('[') {
            self.rows(self.tree(start, Syntax::Name(name))?)
        } else {
            Ok(Syntax::Name(name))
        }
    }

    fn if_then_else(&mut self) -> Result<Syntax<'t>, Fault> {
        let mut parts = vec![self.expression(0)?];
        for keyword in ["then", "else"] {
            if !self.take(keyword) {
                return Err(self.expected(&format!("`{keyword}`")));
            }
            parts.push(self.expression(0)?);
        }
        Ok(Syntax::Call("if", parts))
    }

    fn rows(&mut self, name: Tree<'t>) -> Result<Syntax<'t>, Fault> {
        let mut rows = Vec::new();
        while let (opening, true) = (self.at, self.take("[")) {
            let first = self.expression(0)?;
            rows.push(if self.take(":") {
                (Some(first), self.expression(0)?)
            } else {
                (None, first)
            });
            self.close(opening, "]")?;
        }
        Ok(Syntax::Rows(name.into(), rows))
    }

    fn negated(&mut self) -> Result<Syntax<'t>, Fault> {
        let start = self.at;
        self.advance(1);
        let zero = self.tree(start, Syntax::Number(0.0, "0".into()))?;
        let operand = self.expression(usize::MAX)?;
        Ok(match operand.syntax {
            Syntax::Number(number, spelling) if !spelling.starts_with('-') => {
                Syntax::Number(0.0 - number, format!("-{spelling}"))
            }
            _ => Syntax::Arithmetic(Arithmetic::Subtract, zero.into(), operand.into()),
        })
    }

    fn literal(&mut self) -> Result<Syntax<'t>, Fault> {
        let rest = self.rest();
        if let Some(quote @ ('\'' | '"')) = rest.chars().next() {
            return self.quoted(quote);
        }
        let length = rest.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(rest.len());
        let number = rest[..length].parse().map_err(|_| self.expected("a value"))?;
        self.advance(length);
        Ok(Syntax::Number(number, rest[..length].to_owned()))
    }

    fn quoted(&mut self, quote: char) -> Result<Syntax<'t>, Fault> {
        let escape = if self.grammar.backslash_escapes { '\\' } else { quote };
        let mut characters = self.rest().char_indices().skip(1).peekable();
        let mut text = String::new();
        while let Some((offset, character)) = characters.next() {
            match characters
                .next_if(|&(_, next)| character == escape && [quote, escape].contains(&next))
            {
                Some((_, escaped)) => text.push(escaped),
                None if character == quote => {
                    self.advance(offset + 1);
                    return Ok(Syntax::Text(text));
                }
                None => text.push(character),
            }
        }
        Err(Fault::broken(self.next_span(), "this quote is never closed"))
    }

    /// The longest operator that comes next, with its level.
    fn operator(&self, prefix: bool) -> Option<(&'static str, Operator, usize)> {
        let levels = self.grammar.levels.iter().enumerate();
        let all = levels.flat_map(|(level, all)| all.iter().map(move |&(s, op)| (s, op, level)));
        all.filter(|&(spelling, operator, _)| {
            (operator == Operator::Not) == prefix && self.sees(spelling)
        })
        .max_by_key(|(spelling, ..)| spelling.len())
    }

    fn sees(&self, token: &str) -> bool {
        let in_word = |c: char| c.is_alphanumeric() || c == '_';
        self.rest().split_at_checked(token.len()).is_some_and(|(next, after)| {
            next.eq_ignore_ascii_case(token)
                && !(token.ends_with(in_word) && after.starts_with(in_word))
        })
    }

    fn take(&mut self, token: &str) -> bool {
        let seen = self.sees(token);
        if seen {
            self.advance(token.len());
        }
        seen
    }

    /// Passes a token, and the space and comments after it.
    fn advance(&mut self, length: usize) {
        self.at += length;
        self.end_of_last = self.at;
        let mut rest = self.rest().trim_start();
        while let Some((opening, closing)) =
            self.grammar.comments.iter().find(|c| rest.starts_with(c.0))
        {
            rest = rest[opening.len()..]
                .split_once(closing)
                .map_or("", |(_, after)| after.trim_start());
        }
        self.at = self.written.text.len() - rest.len();
    }

    fn rest(&self) -> &'t str {
        &self.written.text[self.at..]
    }

    fn next_token(&self) -> &'t str {
        let rest = self.rest();
        let first = rest.chars().next().map_or(0, char::len_utf8);
        &rest[..(self.name_length)(rest).max(first)]
    }

    fn next_span(&self) -> Span {
        self.written.span_of(self.at..self.at + self.next_token().len())
    }

    fn tree(&self, start: usize, syntax: Syntax<'t>) -> Result<Tree<'t>, Fault> {
        let mut tree =
            Tree { syntax, span: self.written.span_of(start..self.end_of_last), depth: 0 };
        tree.depth = tree.children().iter().map(|child| child.depth + 1).max().unwrap_or(0);
        if tree.depth > EXPRESSION_DEPTH { Err(too_deep(tree.span)) } else { Ok(tree) }
    }

    fn expected(&self, what: &str) -> Fault {
        let found = self.next_token();
        if found.is_empty() {
            return Fault::broken(
                self.written.span,
                format!("expected {what}, but the expression ends"),
            );
        }
        let fault =
            Fault::broken(self.next_span(), format!("expected {what}, but found `{found}`"));
        match self.grammar.hints.iter().find(|(token, _)| *token == found) {
            Some((_, hint)) => fault.help(*hint),
            None if "‘’“”".contains(found) => {
                fault.help("use straight quotes, not curly ones")
            }
            None => fault,
        }
    }
}

/// `and` and `or` take any number of operands, and the others two.
fn join(operator: Operator, operands: Vec<Tree<'_>>) -> Syntax<'_> {
    let mut flat = Vec::new();
    for operand in operands {
        match (operator, operand.syntax) {
            (Operator::And, Syntax::And(inner)) | (Operator::Or, Syntax::Or(inner)) => {
                flat.extend(inner)
            }
            (_, syntax) => flat.push(Tree { syntax, ..operand }),
        }
    }
    let mut side = || Box::new(flat.remove(0));
    match operator {
        Operator::Compare(comparison) => Syntax::Compare(comparison, side(), side()),
        Operator::Arithmetic(arithmetic) => Syntax::Arithmetic(arithmetic, side(), side()),
        Operator::Call(function) => Syntax::Call(function, flat),
        Operator::And => Syntax::And(flat),
        _ => Syntax::Or(flat),
    }
}
