//! Branching logic and calculations.

use super::Reader;
use super::variables::name_length;
use crate::model::{
    Arithmetic, Comparison, Expr, ExprKind, Function, Located, Span, Type, calendar, parse_number,
};
use crate::read::build;
use crate::read::draft::{Dialect, Draft, Lowered, holds_between, unknown_function};
use crate::read::syntax::{self, Fault, Grammar, Operator, Syntax, Tree};

const GRAMMAR: Grammar = Grammar {
    levels: &[
        &[("or", Operator::Or), ("||", Operator::Or)],
        &[("and", Operator::And), ("&&", Operator::And)],
        syntax::COMPARISONS,
        syntax::SUMS,
        syntax::PRODUCTS,
        &[("^", Operator::Call("pow"))],
        &[("!", Operator::Not), ("not", Operator::Not)],
    ],
    comments: &[("//", "\n"), ("#", "\n")],
    hints: &[("[", "is its closing `]` missing?")],
    ..Grammar::PLAIN
};

const FUNCTIONS: &str = "if datediff round roundup rounddown sqrt abs exponential min max mean \
    median sum stdev log isnumber isinteger contains not_contain starts_with ends_with left right \
    length find replace_text mid concat concat_ws upper lower trim year month day mod \
    isblankormissingcode";

/// The days in each unit of `datediff` and `@CALCDATE`, as a fraction.
const UNITS: &[(&str, f64, f64)] = &[
    ("y", 365.2425, 1.0),
    ("M", 30.44, 1.0),
    ("d", 1.0, 1.0),
    ("h", 1.0, 24.0),
    ("m", 1.0, 1_440.0),
    ("s", 1.0, 86_400.0),
];

pub fn parse<'t>(written: &'t Located<'_>) -> Result<Tree<'t>, Fault> {
    syntax::parse(written, &GRAMMAR, &name_length).map_err(|fault| {
        let is_script = ["$(", "document.", ";"].iter().any(|sign| written.text.contains(sign));
        if is_script && !fault.is_over_limit() {
            Fault::not_modelled(written.span, "JavaScript in a calculation")
        } else {
            fault
        }
    })
}

impl<'f> Dialect<'f> for Reader<'f> {
    fn draft(&mut self) -> &mut Draft<'f> {
        &mut self.draft
    }

    fn term(&mut self, tree: &Tree<'_>) -> Lowered {
        match &tree.syntax {
            Syntax::Name("NaN") => Ok(ExprKind::Blank.at(tree.span)),
            Syntax::Name(name) => self.variable(name, tree.span),
            Syntax::Call(name, arguments) => self.call(&name.to_lowercase(), arguments, tree.span),
            Syntax::Compare(comparison, left, right) => {
                let (left, right) = (self.lower(left)?, self.lower(right)?);
                self.compare(*comparison, left, right, tree.span)
            }
            Syntax::Arithmetic(operation, left, right) => {
                let (left, right) = (self.lower(left)?, self.lower(right)?);
                Ok(self.draft.arithmetic(*operation, left, right, tree.span))
            }
            _ => Err(Fault::broken(tree.span, "this is not REDCap logic")),
        }
    }

    /// Whether the code 0 by itself is true differs between the browser and the server.
    fn truth(&mut self, value: Expr) -> Lowered {
        let has_zero =
            self.draft.single_choice(&value).is_some_and(|question| question.choice("0").is_some());
        let open = has_zero.then(|| build::is_code(value.clone(), "0", value.span));
        Ok(self.draft.unless_open(value, Vec::from_iter(open), "for the code 0"))
    }
}

impl Reader<'_> {
    fn compare(&mut self, comparison: Comparison, left: Expr, right: Expr, span: Span) -> Lowered {
        if !matches!(comparison, Comparison::Equal | Comparison::NotEqual) {
            return match left.kind {
                ExprKind::Number(_) | ExprKind::Text(_) => {
                    self.order(comparison.mirrored(), right, left, span)
                }
                _ => self.order(comparison, left, right, span),
            };
        }
        // Older projects write "NaN" for a blank.
        let is_nan = matches!(&right.kind, ExprKind::Text(text) if text == "NaN");
        let right = if is_nan { ExprKind::Blank.at(right.span) } else { right };
        if comparison == Comparison::Equal && right.kind == ExprKind::Blank {
            self.expected_blank.extend(left.as_item());
        }
        self.draft.equality(comparison, left, right, span)
    }

    /// It is open whether a blank is 0, an empty text or neither, and whether a quoted number
    /// makes the order that of texts. The outcome is free only where those readings differ.
    fn order(&mut self, comparison: Comparison, value: Expr, other: Expr, span: Span) -> Lowered {
        let draft = &self.draft;
        let mut open = Vec::new();
        let constant = match &other.kind {
            ExprKind::Number(number) => Some(*number),
            ExprKind::Text(quoted) if parse_number(quoted).is_finite() => {
                open = draft.differs_as_text(comparison, &value, quoted, span)?;
                Some(parse_number(quoted))
            }
            _ => None,
        };
        let blank_is_false = constant.is_some_and(|constant| {
            matches!(comparison, Comparison::Greater | Comparison::AtLeast)
                && !holds_between(comparison, &0.0, &constant)
        });
        for side in
            [&value, &other].into_iter().filter(|side| !blank_is_false && draft.may_be_blank(side))
        {
            open.push(draft.is_blank(side, span)?);
        }
        Ok(draft.unless_open(
            draft.ordering(comparison, value, other, span),
            open,
            "on a blank or as texts",
        ))
    }

    fn call(&mut self, name: &str, trees: &[Tree<'_>], span: Span) -> Lowered {
        match (name, trees) {
            ("if", [condition, then, otherwise]) => {
                return self.choose(condition, then, otherwise, span);
            }
            ("if", _) => return Err(Fault::broken(span, "`if` needs a condition and two values")),
            ("datediff", [from, to, unit, options @ ..]) => {
                return self.date_difference([from, to, unit], options, span);
            }
            _ => {}
        }
        let mut arguments = self.lower_all(trees)?;
        let draft = &self.draft;
        match (name, arguments.len()) {
            ("sum", 1..) => draft.total_or_blank(arguments, span),
            ("mean", 1..) => {
                let count = build::sum(draft.each_answered(&arguments, span)?, span);
                Ok(build::arithmetic(Arithmetic::Divide, draft.total(arguments, span), count, span))
            }
            ("min", 1..) => Ok(draft.call(Function::Least, arguments, span)),
            ("max", 1..) => Ok(draft.call(Function::Greatest, arguments, span)),
            ("concat", 1..) => Ok(draft.call(Function::Concat, arguments, span)),
            ("abs", 1) => Ok(draft.call(Function::Abs, arguments, span)),
            ("length", 1) => Ok(draft.call(Function::Length, arguments, span)),
            ("year", 1) => Ok(draft.call(Function::Year, arguments, span)),
            ("month", 1) => Ok(draft.call(Function::Month, arguments, span)),
            ("day", 1) => Ok(draft.call(Function::Day, arguments, span)),
            ("round", 1 | 2) => draft.round(Some(Function::Round), arguments, span),
            ("rounddown", 1 | 2) => draft.round(Some(Function::Floor), arguments, span),
            ("roundup", 1 | 2) => draft.round(None, arguments, span),
            ("pow", 2) => draft.power(arguments, span),
            ("mod", 2) => Ok(draft.arithmetic(
                Arithmetic::Modulo,
                arguments.remove(0),
                arguments.remove(0),
                span,
            )),
            ("sqrt" | "log", 1) => draft.library(name, arguments, span),
            ("exponential", 1) => draft.library("exp", arguments, span),
            ("upper" | "lower" | "trim", 1) => draft.library(name, arguments, span),
            ("contains" | "not_contain" | "starts_with" | "ends_with", 2) => {
                let lower =
                    arguments.into_iter().map(|text| draft.library("lower", vec![text], span));
                let search = if name == "not_contain" { "contains" } else { name };
                let found = draft.library(search, lower.collect::<Result<_, _>>()?, span)?;
                Ok(if search == name { found } else { build::not(found, span) })
            }
            ("isnumber", 1) => Ok(build::answered(draft.to_number(arguments.remove(0)), span)),
            ("isblankormissingcode", 1) => {
                let blank = draft.is_blank(&arguments[0], span)?;
                self.expected_blank.extend(arguments[0].as_item());
                Ok(build::any(
                    [blank, ExprKind::Missing(arguments.remove(0).into()).at(span)],
                    span,
                ))
            }
            _ => Err(unknown_function(name, FUNCTIONS, span)),
        }
    }

    /// The `options` are the format of literal dates, and whether the result keeps its sign.
    fn date_difference(
        &mut self,
        [from, to, unit]: [&Tree<'_>; 3],
        options: &[Tree<'_>],
        span: Span,
    ) -> Lowered {
        let words = || options.iter().filter_map(|option| option.literal().or(option.name()));
        let order = words().find(|word| ["ymd", "mdy", "dmy"].contains(word)).unwrap_or("ymd");
        let (from, to) = (self.moment(from, order)?, self.moment(to, order)?);
        let mut days = build::arithmetic(Arithmetic::Subtract, to, from, span);
        if !words().any(|word| word.eq_ignore_ascii_case("true") || word == "1") {
            days = build::call(Function::Abs, [days], span);
        }
        let (long, short) = days_in(unit)?;
        Ok(scale(days, short, long))
    }

    /// The arguments of `@CALCDATE`.
    pub(super) fn later_date(&mut self, arguments: &[Tree<'_>], span: Span) -> Lowered {
        let [date, amount, unit] = arguments else {
            return Err(Fault::broken(span, "`@CALCDATE` needs a date, a number and a unit"));
        };
        let (date, amount, (long, short)) =
            (self.moment(date, "ymd")?, self.lower(amount)?, days_in(unit)?);
        let (ty, days) = (self.draft.ty(&date), scale(self.draft.to_number(amount), long, short));
        let is_whole = ty != Some(Type::Date)
            || matches!(days.kind, ExprKind::Number(days) if days.fract() == 0.0);
        let days = if is_whole { days } else { build::call(Function::Floor, [days], span) };
        Ok(build::arithmetic(Arithmetic::Add, date, days, span))
    }

    fn moment(&mut self, tree: &Tree<'_>, order: &str) -> Lowered {
        match tree.literal().or(tree.name().filter(|name| !name.starts_with('['))) {
            Some("") => Ok(ExprKind::Blank.at(tree.span)),
            Some(text) => literal_moment(text, order)
                .map(|kind| kind.at(tree.span))
                .ok_or_else(|| Fault::not_modelled(tree.span, format!("the date `{text}`"))),
            None => self.lower(tree).map(|value| self.draft.to_date(value)),
        }
    }
}

/// `today`, `now`, an ISO date, or one whose parts are in an `order` such as `mdy`.
pub fn literal_moment(text: &str, order: &str) -> Option<ExprKind> {
    let in_order = || {
        let parts: Vec<_> = text.split(['-', '/', '.']).map(parse_number).collect();
        let part = |letter| parts.get(order.find(letter)?).copied();
        Some(calendar::from_parts(
            part('y').filter(|&year| year >= 1000.0)?,
            part('m')?,
            part('d')?,
        ))
    };
    match &*text.to_lowercase() {
        "today" => Some(ExprKind::Today),
        "now" => Some(ExprKind::Now),
        _ => calendar::parse(text)
            .or_else(in_order)
            .filter(|days| !days.is_nan())
            .map(ExprKind::Date),
    }
}

fn days_in(unit: &Tree<'_>) -> Result<(f64, f64), Fault> {
    let known = UNITS.iter().find(|(name, ..)| unit.literal() == Some(name));
    known
        .map(|&(_, long, short)| (long, short))
        .ok_or_else(|| Fault::not_modelled(unit.span, "this unit of time"))
}

fn scale(value: Expr, times: f64, over: f64) -> Expr {
    let span = value.span;
    let steps = [(Arithmetic::Multiply, times), (Arithmetic::Divide, over)]
        .into_iter()
        .filter(|&(_, by)| by != 1.0);
    steps.fold(value, |value, (operation, by)| {
        build::arithmetic(operation, value, build::number(by, span), span)
    })
}
