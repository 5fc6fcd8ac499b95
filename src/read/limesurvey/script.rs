//! ExpressionScript, as its PHP side evaluates it.

use super::Reader;
use super::variables::name_length;
use crate::model::{
    Arithmetic, Comparison, Expr, ExprKind, Function, ItemId, Located, Pattern, Severity, Span,
    Type, parse_number,
};
use crate::read::draft::{Dialect, Draft, Lowered, holds_between, unknown_function};
use crate::read::syntax::{self, Fault, Grammar, Operator, Syntax, Tree};
use crate::read::{build, limits};

/// The editor may have escaped an operator for HTML, and the engine undoes that.
const GRAMMAR: Grammar = Grammar {
    levels: &[
        &[("=", Operator::Call("=")), ("+=", Operator::Call("=")), ("-=", Operator::Call("="))],
        &[("or", Operator::Or), ("||", Operator::Or)],
        &[("and", Operator::And), ("&&", Operator::And), ("&amp;&amp;", Operator::And)],
        EQUALITIES,
        ORDERINGS,
        syntax::SUMS,
        syntax::PRODUCTS,
        &[("!", Operator::Not)],
    ],
    backslash_escapes: true,
    hints: &[(">", "\"not equal\" is `!=`")],
    ..Grammar::PLAIN
};

const EQUALITIES: syntax::Level = &[
    ("==", Operator::Compare(Comparison::Equal)),
    ("eq", Operator::Compare(Comparison::Equal)),
    ("!=", Operator::Compare(Comparison::NotEqual)),
    ("ne", Operator::Compare(Comparison::NotEqual)),
];

const ORDERINGS: syntax::Level = &[
    ("<", Operator::Compare(Comparison::Less)),
    ("lt", Operator::Compare(Comparison::Less)),
    ("&lt;", Operator::Compare(Comparison::Less)),
    ("<=", Operator::Compare(Comparison::AtMost)),
    ("le", Operator::Compare(Comparison::AtMost)),
    ("&lt;=", Operator::Compare(Comparison::AtMost)),
    (">", Operator::Compare(Comparison::Greater)),
    ("gt", Operator::Compare(Comparison::Greater)),
    ("&gt;", Operator::Compare(Comparison::Greater)),
    (">=", Operator::Compare(Comparison::AtLeast)),
    ("ge", Operator::Compare(Comparison::AtLeast)),
    ("&gt;=", Operator::Compare(Comparison::AtLeast)),
];

const FUNCTIONS: &str = "abs acos addslashes asin atan atan2 ceil checkdate convert_value cos \
    count countif countifop date exp fixnum floatval floor gmdate html_entity_decode htmlentities \
    htmlspecialchars htmlspecialchars_decode idate if implode intval is_empty is_float is_int \
    is_nan is_null is_numeric is_string join list listifop log ltrim max min mktime nl2br \
    number_format pi pow quotemeta rand regexMatch round rtrim sin sprintf sqrt stddev str_pad \
    str_repeat str_replace strcasecmp strcmp strip_tags stripos stripslashes stristr strlen strpos \
    strrev strstr strtolower strtotime strtoupper substr sum sumifop tan time trim ucwords unique";

pub fn comparison_spelt(spelling: &str) -> Option<Comparison> {
    EQUALITIES.iter().chain(ORDERINGS).find_map(|&(known, operator)| match operator {
        Operator::Compare(comparison) if known == spelling.trim() => Some(comparison),
        _ => None,
    })
}

/// Without the braces around it, if it has any.
pub fn unbraced<'t>(written: &'t Located<'_>) -> Option<Located<'t>> {
    let (start, inside) =
        (written.text.find('{')?, written.text.trim().strip_prefix('{')?.strip_suffix('}')?);
    let is_one = inside.split(['"', '\'']).step_by(2).all(|unquoted| !unquoted.contains('}'));
    is_one.then(|| written.slice(start + 1..start + 1 + inside.len()))
}

impl<'f> Dialect<'f> for Reader<'_, 'f> {
    fn draft(&mut self) -> &mut Draft<'f> {
        &mut self.draft
    }

    fn term(&mut self, tree: &Tree<'_>) -> Lowered {
        let lowered = match &tree.syntax {
            Syntax::Name(name) => self.expand(name, tree.span).and_then(|values| {
                let one = <[Expr; 1]>::try_from(values).map(|[one]| one);
                one.map_err(|_| {
                    Fault::not_modelled(tree.span, "a list of variables used as one value")
                })
            }),
            Syntax::Call(name, arguments) => self.call(name, arguments, tree.span),
            Syntax::Compare(comparison, left, right) => {
                let (left, right) = (self.lower(left)?, self.lower(right)?);
                self.compare(*comparison, left, right, tree.span)
            }
            Syntax::Arithmetic(Arithmetic::Add, ..) => self.addition(tree),
            Syntax::Arithmetic(operation, left, right) => {
                let (left, right) = (self.lower(left)?, self.lower(right)?);
                Ok(self.draft.arithmetic(*operation, left, right, tree.span))
            }
            _ => Err(Fault::broken(tree.span, "this is not ExpressionScript")),
        };
        lowered.inspect_err(|fault| self.has_error |= fault.is_error())
    }

    /// To PHP the text `"0"` is false.
    fn truth(&mut self, value: Expr) -> Lowered {
        let has_no_zero =
            self.draft.single_choice(&value).is_some_and(|question| question.choice("0").is_none());
        if self.draft.ty(&value) != Some(Type::Text) || has_no_zero {
            return Ok(value);
        }
        let (span, zero) = (value.span, build::text("0", value.span));
        Ok(build::compare(Comparison::NotEqual, value, zero, span))
    }
}

impl Reader<'_, '_> {
    pub(super) fn value(&mut self, written: &Located<'_>) -> Lowered {
        let inside = unbraced(written);
        self.lower(&syntax::parse(inside.as_ref().unwrap_or(written), &GRAMMAR, &name_length)?)
    }

    /// A whole condition: false if it has an error, or reads an irrelevant variable without `NAOK`.
    pub(super) fn relevance(&mut self, written: &Located<'_>) -> Expr {
        let reported = self.draft.form.findings.len();
        let test = self.test(written);
        if self.has_error {
            let findings = self.draft.form.findings[reported..].iter_mut();
            for error in findings.filter(|finding| {
                finding.severity == Severity::Error && !limits::is_exceeded(finding)
            }) {
                error.message.push_str(", so LimeSurvey takes the whole condition as false");
            }
            return ExprKind::Bool(false).at(written.span);
        }
        let mut needed = std::mem::take(&mut self.must_be_relevant);
        needed.retain(|&(_, item)| !fails_on_blank(&test, item));
        needed.sort_unstable();
        needed.dedup_by_key(|(relevance, _)| *relevance);
        let span = test.span;
        let guards =
            needed.into_iter().map(|(relevance, _)| ExprKind::Asked(relevance.into()).at(span));
        build::all(guards.chain([test]), span)
    }

    /// A condition in which what is broken is left free.
    pub(super) fn test(&mut self, written: &Located<'_>) -> Expr {
        (self.has_error, self.must_be_relevant) = (false, Vec::new());
        let test = self.value(written).and_then(|value| self.truth(value));
        self.has_error |= test.as_ref().is_err_and(Fault::is_error);
        self.draft.recover(test, Type::Bool, written.span)
    }

    pub(super) fn compare(
        &self,
        comparison: Comparison,
        left: Expr,
        right: Expr,
        span: Span,
    ) -> Lowered {
        let draft = &self.draft;
        match (&left.kind, &right.kind) {
            _ if matches!(comparison, Comparison::Equal | Comparison::NotEqual) => {
                draft.equality(comparison, left, right, span)
            }
            (ExprKind::Number(_) | ExprKind::Text(_), ExprKind::Item(_)) => {
                self.compare(comparison.mirrored(), right, left, span)
            }
            _ => {
                let open = self.open_cases(comparison, &left, &right, span)?;
                let is_quoted =
                    [&left, &right].iter().any(|side| matches!(side.kind, ExprKind::Text(_)));
                let is_dated = [&left, &right]
                    .iter()
                    .any(|side| matches!(draft.ty(side), Some(Type::Date | Type::DateTime)));
                let test = match is_quoted && !is_dated {
                    true => draft.textual_ordering(comparison, left, right, span)?,
                    false => draft.ordering(comparison, left, right, span),
                };
                Ok(draft.unless_open(test, open, "on a null"))
            }
        }
    }

    /// An unanswered value fails an ordering, but PHP and JavaScript may take a null for 0 or for
    /// less than anything, and treat a blank against 0 as texts.
    fn open_cases(
        &self,
        comparison: Comparison,
        left: &Expr,
        right: &Expr,
        span: Span,
    ) -> Result<Vec<Expr>, Fault> {
        let constant = match &right.kind {
            ExprKind::Number(number) => Some(*number),
            ExprKind::Text(text) => Some(parse_number(text)),
            _ => None,
        };
        let is_below = matches!(comparison, Comparison::Less | Comparison::AtMost);
        if constant == Some(0.0) && is_below && self.draft.may_be_blank(left) {
            return Ok(vec![self.draft.is_blank(left, span)?]);
        }
        if constant.is_some_and(|constant| !is_below && !holds_between(comparison, &0.0, &constant))
        {
            return Ok(Vec::new());
        }
        let variables = [left, right]
            .into_iter()
            .filter_map(|side| Some(&self.variables[*self.by_item.get(&side.as_item()?)?]));
        let nullable = variables.filter(|it| {
            it.may_be_irrelevant && !self.must_be_relevant.contains(&(it.relevance, it.item))
        });
        Ok(nullable
            .map(|variable| build::not(ExprKind::Asked(variable.relevance.into()).at(span), span))
            .collect())
    }

    /// `+` joins its sides unless both are numbers, so a blank adds nothing. A chain is taken as a
    /// whole, since testing each partial sum for a blank would double it at every step.
    fn addition(&mut self, tree: &Tree<'_>) -> Lowered {
        let (span, mut first, mut later) = (tree.span, tree, Vec::new());
        while let Syntax::Arithmetic(Arithmetic::Add, left, right) = &first.syntax {
            later.push(&**right);
            first = left;
        }
        let trees = std::iter::once(first).chain(later.into_iter().rev());
        let mut numbers = trees.map(|tree| self.lower(tree)).collect::<Result<Vec<_>, _>>()?;
        let is_words = |side: &Expr| {
            matches!(side.kind, ExprKind::Text(_) | ExprKind::Call(Function::Concat, _))
        };
        let words = numbers.split_off(numbers.iter().position(is_words).unwrap_or(numbers.len()));
        if words.is_empty() {
            return self.draft.total_or_blank(numbers, span);
        } else if numbers.len() > 1 {
            numbers = vec![self.draft.total_or_blank(numbers, span)?];
        }
        numbers.extend(words);
        Ok(self.draft.call(Function::Concat, numbers, span))
    }

    fn call(&mut self, name: &str, trees: &[Tree<'_>], span: Span) -> Lowered {
        match (name, trees) {
            ("=", _) => {
                return Err(
                    Fault::not_modelled(span, "an assignment").help("to compare, write `==`")
                );
            }
            ("if", [test, then, otherwise]) => return self.choose(test, then, otherwise, span),
            ("if", [test, then]) => {
                return Ok(build::choose(
                    self.condition(test),
                    self.lower(then)?,
                    ExprKind::Blank.at(span),
                    span,
                ));
            }
            _ => {}
        }
        let mut arguments = Vec::new();
        for tree in trees {
            match tree
                .name()
                .filter(|name| name.starts_with("that.") || name.split('.').next() == Some("self"))
            {
                Some(list) => arguments.extend(self.expand(list, tree.span)?),
                None => arguments.push(self.lower(tree)?),
            }
        }
        self.apply(name, arguments, span)
    }

    fn apply(&self, name: &str, mut arguments: Vec<Expr>, span: Span) -> Lowered {
        let draft = &self.draft;
        let first_text = match arguments.first().map(|first| &first.kind) {
            Some(ExprKind::Text(text)) => text.clone(),
            _ => String::new(),
        };
        match (name, arguments.len()) {
            ("is_empty", 1) => Ok(build::blank(arguments.remove(0), span)),
            ("is_numeric", 1) => Ok(build::answered(draft.to_number(arguments.remove(0)), span)),
            ("count", 1..) => Ok(build::sum(draft.each_answered(&arguments, span)?, span)),
            ("countif", 2..) => self.count_if(Comparison::Equal, arguments, span),
            ("countifop", 3..) => match comparison_spelt(&first_text) {
                Some(comparison) => self.count_if(comparison, arguments.split_off(1), span),
                None => Err(unknown_function(name, FUNCTIONS, span)),
            },
            ("sum", 1..) => Ok(draft.total(arguments, span)),
            ("min", 1..) => Ok(draft.call(Function::Least, arguments, span)),
            ("max", 1..) => Ok(draft.call(Function::Greatest, arguments, span)),
            ("join", 1..) => Ok(draft.call(Function::Concat, arguments, span)),
            ("abs", 1) => Ok(draft.call(Function::Abs, arguments, span)),
            ("strlen", 1) => Ok(draft.call(Function::Length, arguments, span)),
            ("floatval", 1) => Ok(draft.total(arguments, span)),
            ("intval", 1) => {
                Ok(draft.call(Function::Truncate, vec![draft.total(arguments, span)], span))
            }
            ("round", 1 | 2) => draft.round(Some(Function::Round), arguments, span),
            ("floor", 1) => draft.round(Some(Function::Floor), arguments, span),
            ("ceil", 1) => draft.round(None, arguments, span),
            ("pow", 2) => draft.power(arguments, span),
            ("pi", 0) => Ok(build::number(std::f64::consts::PI, span)),
            ("rand", 2) => random_between(&arguments, span),
            ("regexMatch", 2) => self.matches(&first_text, arguments.remove(1), span),
            ("strtolower" | "strtoupper", 1) => {
                draft.library(&name["strto".len()..], arguments, span)
            }
            ("sqrt" | "exp" | "log" | "sin" | "cos" | "tan" | "trim", 1) => {
                draft.library(name, arguments, span)
            }
            _ => Err(unknown_function(name, FUNCTIONS, span)),
        }
    }

    /// The first argument is what the others are compared with.
    fn count_if(&self, comparison: Comparison, mut arguments: Vec<Expr>, span: Span) -> Lowered {
        let against = arguments.remove(0);
        let tests = arguments.into_iter().map(|value| match comparison {
            Comparison::Equal | Comparison::NotEqual => {
                self.draft.equality(comparison, value, self.draft.copy(&against)?, span)
            }
            _ => Ok(self.draft.ordering(comparison, value, self.draft.copy(&against)?, span)),
        });
        Ok(build::sum(tests.collect::<Result<_, _>>()?, span))
    }

    /// Searches a value for a pattern that is written `/pattern/flags`.
    pub(super) fn matches(&self, written: &str, value: Expr, span: Span) -> Lowered {
        let unreadable = || Fault::not_modelled(span, format!("the pattern `{written}`"));
        let (pattern, flags) = written
            .trim()
            .strip_prefix('/')
            .and_then(|rest| rest.rsplit_once('/'))
            .ok_or_else(unreadable)?;
        let whole = pattern
            .strip_prefix('^')
            .and_then(|rest| rest.strip_suffix('$'))
            .filter(|whole| !has_alternatives(whole));
        let pattern = whole.map_or_else(|| format!("(?s:.*)(?:{pattern})(?s:.*)"), str::to_owned);
        let pattern = match &*flags.replace('u', "") {
            "" => pattern,
            flags => format!("(?{flags}){pattern}"),
        };
        let pattern = Pattern::new(&pattern).map_err(|_| unreadable())?;
        Ok(self.draft.call(Function::Matches(pattern), vec![value], span))
    }
}

/// Whether a pattern has a `|` outside all brackets.
fn has_alternatives(pattern: &str) -> bool {
    let (mut depth, mut is_escaped) = (0, false);
    pattern.chars().any(|character| {
        let is_plain = !std::mem::take(&mut is_escaped);
        is_escaped = is_plain && character == '\\';
        depth += i32::from(is_plain && character == '(') - i32::from(is_plain && character == ')');
        is_plain && character == '|' && depth == 0
    })
}

fn random_between(ends: &[Expr], span: Span) -> Lowered {
    let (&ExprKind::Number(low), &ExprKind::Number(high)) = (&ends[0].kind, &ends[1].kind) else {
        return Err(Fault::not_modelled(span, "`rand` between varying numbers"));
    };
    let scaled = build::arithmetic(
        Arithmetic::Multiply,
        ExprKind::Random.at(span),
        build::number(high - low + 1.0, span),
        span,
    );
    Ok(build::arithmetic(
        Arithmetic::Add,
        build::call(Function::Floor, [scaled], span),
        build::number(low, span),
        span,
    ))
}

/// Whether a test is plainly false when an item is blank, and so needs no guard for it.
fn fails_on_blank(test: &Expr, item: ItemId) -> bool {
    match &test.kind {
        ExprKind::And(all) => all.iter().any(|one| fails_on_blank(one, item)),
        ExprKind::Or(all) => all.iter().all(|one| fails_on_blank(one, item)),
        ExprKind::Compare(_, left, right) => {
            [left, right].iter().any(|side| side.as_item() == Some(item))
        }
        ExprKind::Answered(value) | ExprKind::In(value, _) => value.as_item() == Some(item),
        _ => test.as_item() == Some(item),
    }
}
