//! XPath's literals and operators.

use super::build::{self, number, unknown};
use super::value::{Gap, Precision, Spelling, Ty, Typed, Val};
use super::{Focus, Lowering};
use crate::model::{Arithmetic, Comparison, Expr, ExprKind, Finding, Located, Rule, Span, Type};
use crate::read::odk::Engine;
use crate::read::odk::xpath::{self, Syntax, XPath};
use crate::read::{collapse_space, limits};

/// Lowering repeats some operands, so nesting can double an expression's size at every level.
const LARGEST: usize = 2_000_000;
/// An expression of no more characters than this has no room to double often.
const SHORT: usize = 40;

impl Lowering<'_> {
    /// `None` if the text is at fault, which is then reported.
    pub(super) fn parse(&mut self, source: &Located<'_>) -> Option<XPath> {
        xpath::parse(source).map_err(|fault| self.report(fault.on(None))).ok()
    }

    pub(super) fn value_of(&mut self, source: &Located<'_>) -> Val {
        match self.parse(source) {
            Some(parsed) => self.value(&parsed),
            None => self.anything(source.span),
        }
    }

    pub(super) fn condition_of(&mut self, source: &Located<'_>) -> Expr {
        match self.parse(source) {
            Some(parsed) => self.condition(&parsed),
            None => self.engine.truth(self.anything(source.span)),
        }
    }

    /// What an output in a label shows.
    pub(super) fn fill_of(&mut self, source: &Located<'_>) -> Expr {
        match self.value_of(source) {
            Val::One(Typed { expr, ty: Ty::Number(..) | Ty::Moment(..) }) => expr,
            other => self.engine.text(other),
        }
    }

    /// An unknown value of its own for this place and row.
    pub(super) fn anything(&self, span: Span) -> Val {
        let written = collapse_space(self.model.sources.text(span));
        let own = &self.form[self.scope.own].name;
        let repeats = self.form.repeats_around(self.scope.within);
        let mut rows: Vec<_> =
            repeats.map(|repeat| ExprKind::Index(self.item_of(repeat)).at(span)).collect();
        if let Focus::Row(_, row) = self.scope.focus {
            rows.push(number(row as f64 + 1.0, span));
        }
        Ty::Unknown.of(unknown(format!("{written} in {own}"), Type::Text, rows, span))
    }

    pub(super) fn broken(&mut self, finding: Finding, whole: Span) -> Val {
        self.report(finding);
        self.anything(whole)
    }

    pub(super) fn left_free(&mut self, what: &str, span: Span) -> Val {
        self.not_modelled(what, span);
        self.anything(span)
    }

    pub(super) fn condition(&mut self, xpath: &XPath) -> Expr {
        match &xpath.syntax {
            // In the browser engines a path holds if there is such a node, whatever is in it.
            Syntax::Path(path) if self.engine != Engine::JavaRosa => {
                let selection = self.select(path, xpath.span);
                self.exists(selection, xpath.span)
            }
            _ => self.engine.truth(self.value(xpath)),
        }
    }

    pub(super) fn text(&mut self, xpath: &XPath) -> Expr {
        self.engine.text(self.value(xpath))
    }

    pub(super) fn number(&mut self, xpath: &XPath) -> Typed {
        self.engine.number(self.value(xpath))
    }

    pub(super) fn value(&mut self, xpath: &XPath) -> Val {
        let span = xpath.span;
        if !self.spend(1, span) {
            return self.anything(span);
        } else if self.scope.is_too_large {
            return self.left_free("an expression of this size", span);
        }
        let value = match &xpath.syntax {
            &Syntax::Number(value) => return Val::number(value, span),
            Syntax::Text(text) => return self.literal(text, span),
            Syntax::Or(all) | Syntax::And(all) => return self.junction(xpath, all),
            Syntax::Negate(operand) => return self.negation(operand, span),
            Syntax::Arithmetic(how, left, right) => return self.operation(*how, left, right, span),
            Syntax::Call(name, arguments) if name == "if" => {
                return self.call(name, arguments, span);
            }
            Syntax::Unsupported(what) => return self.left_free(what, span),
            Syntax::Compare(how, left, right) => {
                Ty::Bool.of(self.comparison(*how, left, right, span))
            }
            Syntax::Call(name, arguments) => self.call(name, arguments, span),
            Syntax::Path(path) => self.read(path, span),
        };
        let parts = if span.range().len() > SHORT { size(&value) } else { 0 };
        // What is only wrapped in one more operation was counted before.
        self.spend(parts.saturating_sub(self.scope.largest), span);
        self.scope.largest = self.scope.largest.max(parts);
        if parts > LARGEST {
            self.scope.is_too_large = true;
            return self.left_free("an expression of this size", span);
        }
        value
    }

    /// Counts operations towards the form's limit, and gives whether it is still within that.
    pub(super) fn spend(&mut self, operations: usize, span: Span) -> bool {
        let was_within = self.operations <= limits::OPERATIONS;
        self.operations += operations;
        if was_within && self.operations > limits::OPERATIONS {
            let finding =
                Finding::error(Rule::BrokenExpression, None, span, limits::too_many_operations());
            self.model.findings.push(finding.help("a filter counts once for each row of its list"));
        }
        self.operations <= limits::OPERATIONS
    }

    fn literal(&mut self, text: &str, span: Span) -> Val {
        let name = text.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
        if let Some(name) = name.filter(|name| self.named.contains_key(name)) {
            let message = format!("in quotes this is a fixed text, not the answer to `{name}`");
            self.report(
                Finding::warning(Rule::WrongType, None, span, message).help("remove the quotes"),
            );
        }
        Val::text(text, span)
    }

    fn junction(&mut self, whole: &XPath, operands: &[XPath]) -> Val {
        let conditions = operands.iter().map(|each| self.condition(each)).collect();
        let join =
            if matches!(whole.syntax, Syntax::And(_)) { ExprKind::And } else { ExprKind::Or };
        Ty::Bool.of(join(conditions).at(whole.span))
    }

    fn negation(&mut self, operand: &XPath, span: Span) -> Val {
        let Typed { expr, ty } = self.number(operand);
        match expr.kind {
            ExprKind::Number(value) => Val::number(0.0 - value, span),
            _ => ty.of(build::negative(expr).kind.at(span)),
        }
    }

    fn operation(&mut self, how: Arithmetic, left: &XPath, right: &XPath, span: Span) -> Val {
        let (left, right) = (self.number(left), self.number(right));
        let safe_divisor = matches!(right.expr.kind, ExprKind::Number(divisor) if divisor != 0.0);
        let whole = left.ty.precision().max(right.ty.precision()) == Precision::Whole;
        let precision =
            if whole && how != Arithmetic::Ratio { Precision::Whole } else { Precision::Computed };
        let divides = matches!(how, Arithmetic::Ratio | Arithmetic::Modulo);
        let total = left.ty.gap() == Gap::Never
            && right.ty.gap() == Gap::Never
            && (safe_divisor || !divides);
        let how = if how == Arithmetic::Ratio && safe_divisor { Arithmetic::Divide } else { how };
        Ty::Number(precision, if total { Gap::Never } else { Gap::NotANumber })
            .of(ExprKind::Arithmetic(how, left.expr.into(), right.expr.into()).at(span))
    }

    fn comparison(&mut self, how: Comparison, left: &XPath, right: &XPath, span: Span) -> Expr {
        if self.engine != Engine::JavaRosa {
            return self.compare_sets(how, left, right, span);
        }
        let (one, two) = (self.operand(left, right), self.operand(right, left));
        if !matches!(how, Comparison::Equal | Comparison::NotEqual) {
            [&one, &two].into_iter().for_each(|side| self.warn_of_quoted_date(side));
        }
        self.engine.compare(how, one, two, span)
    }

    /// One side of a comparison, where a bare word was most likely meant as a code.
    pub(super) fn operand(&mut self, xpath: &XPath, other: &XPath) -> Val {
        let Some(word) = xpath.as_word().filter(|_| self.lacks_quotes(xpath, other)) else {
            return self.value(xpath);
        };
        let message = format!("`{word}` has no quotes, so it is read as a field, which is blank");
        let help = match word {
            "true" | "false" => format!("write `{word}()`, or `'{word}'` for a code"),
            _ => format!("write `'{word}'` for a code"),
        };
        self.report(Finding::error(Rule::MissingQuotes, None, xpath.span, message).help(help));
        Val::text("", xpath.span)
    }

    fn warn_of_quoted_date(&mut self, side: &Val) {
        if let (Some(date), Some(Ty::Text(Spelling::Date))) = (side.literal(), side.ty())
            && matches!(self.scope.focus, Focus::Node(_))
        {
            let message = format!("ODK Collect reads '{date}' as a text, so this never holds");
            let finding = Finding::warning(Rule::WrongType, None, side.span(), message);
            self.report_for_collect(finding.help(format!("write `date('{date}')`")));
        }
    }

    /// In the browser engines a comparison with several nodes holds if it holds for any.
    fn compare_sets(&mut self, how: Comparison, left: &XPath, right: &XPath, span: Span) -> Expr {
        let (how, set, other) = match (left.as_path(), right.as_path()) {
            (None, Some(_)) => (how.mirrored(), right, left),
            _ => (how, left, right),
        };
        let Some(path) = set.as_path().filter(|_| !self.lacks_quotes(set, other)) else {
            let (one, two) = (self.operand(set, other), self.operand(other, set));
            return self.engine.compare(how, one, two, span);
        };
        let (engine, other) = (self.engine, self.operand(other, set));
        let selection = self.select(path, set.span);
        if other.ty() == Some(Ty::Bool) {
            let exists = Ty::Bool.of(self.exists(selection, set.span));
            return engine.compare(how, exists, other, span);
        }
        self.holds_for_any(selection, set.span, &|value| {
            engine.compare(how, value, other.clone(), span)
        })
    }

    /// `string(a or 3)` shows that Web Forms gives the last operand itself, not its truth.
    pub(super) fn last_operand(&mut self, xpath: &XPath) -> Option<Val> {
        let Syntax::Or(operands) = &xpath.syntax else { return None };
        let (last, others) = operands.split_last()?;
        (self.engine == Engine::WebForms && matches!(last.syntax, Syntax::Number(_))).then(|| {
            let others = others.iter().map(|each| self.condition(each)).collect();
            let yes = Ty::Bool.of(build::boolean(true, xpath.span));
            Val::choose(ExprKind::Or(others).at(xpath.span), yes, self.value(last), xpath.span)
        })
    }
}

fn size(value: &Val) -> usize {
    let mut parts = 0;
    match value {
        Val::One(typed) => typed.expr.walk(&mut |_| parts += 1),
        Val::Either(condition, then, otherwise) => {
            condition.walk(&mut |_| parts += 1);
            parts += size(then) + size(otherwise);
        }
    }
    parts
}
