//! What the REDCap, DDI and LimeSurvey readers share: a questionnaire under construction, and the
//! operations that their loosely typed languages have in common.

mod compare;
mod markup;
mod numbers;

use rustc_hash::{FxHashMap, FxHashSet};

pub use compare::holds_between;
pub use markup::plain_text;

use super::syntax::{Fault, Syntax, Tree};
use super::types::Types;
use super::{build, limits};
use crate::model::{
    AnswerType, Expr, ExprKind, Function, Item, ItemId, Kind, LibraryFunction, Question,
    Questionnaire, Role, Rule, Span, Type, nearest,
};

pub type Lowered = Result<Expr, Fault>;

/// The most operations that are copied to spell out one of a dialect's own.
const COPY_LIMIT: usize = 20_000;

pub struct Draft<'f> {
    pub form: &'f mut Questionnaire,
    pub types: Types,
    /// The item whose expressions are being read.
    pub at: Option<ItemId>,
    inputs: FxHashMap<String, ItemId>,
    /// What has been reported: by its words if it is not modelled, and otherwise by its place too.
    reported: FxHashSet<(String, Option<Span>)>,
}

impl<'f> Draft<'f> {
    pub fn new(form: &'f mut Questionnaire) -> Self {
        let (types, inputs, reported) = Default::default();
        Self { form, types, at: None, inputs, reported }
    }

    /// What holds a value has a column, and so needs a name.
    pub fn add(&mut self, parent: Option<ItemId>, name: &str, span: Span, kind: Kind) -> ItemId {
        let mut item = Item::new(name.trim(), span, kind);
        if item.name.is_empty() && item.has_value() {
            item.name = format!("unnamed_{}", self.form.item_count() + 1);
        }
        self.form.add(parent, item)
    }

    /// Whether so many more items stay within the limit. If not, that is reported.
    pub fn has_room_for(&mut self, items: usize, span: Span) -> bool {
        let has_room = self.form.item_count().saturating_add(items) <= limits::ITEMS;
        if !has_room {
            self.report(Fault::broken(span, limits::too_many_items()));
        }
        has_room
    }

    pub fn question_mut(&mut self, id: ItemId) -> Option<&mut Question> {
        if let Kind::Question(question) = &mut self.form[id].kind { Some(question) } else { None }
    }

    pub fn set_formula(&mut self, id: ItemId, formula: Expr) {
        self.form[id].kind = Kind::Compute(formula);
        self.types.settle(self.form, id);
    }

    /// A value from outside the interview, which is added at the end when it is first read.
    pub fn input(&mut self, name: &str, question: Question, span: Span) -> Expr {
        let id = self.inputs.get(name).copied().unwrap_or_else(|| {
            let input = Kind::Question(Question { role: Role::Input, ..question }.into());
            self.add(None, name, span, input)
        });
        self.inputs.insert(name.to_owned(), id);
        build::item(id, span)
    }

    pub fn optional_input(&mut self, name: &str, answer: AnswerType, span: Span) -> Expr {
        self.input(name, Question::new(answer, false, span), span)
    }

    pub fn ty(&self, expr: &Expr) -> Option<Type> {
        self.types.of(self.form, expr)
    }

    pub fn report(&mut self, fault: Fault) {
        let finding = fault.on(self.at);
        let place = (finding.rule != Rule::NotModelled).then_some(finding.span);
        if self.reported.insert((finding.message.clone(), place)) {
            self.form.findings.push(finding);
        }
    }

    /// Reports a fault, and leaves the value free: the same words on another item may differ.
    pub fn recover(&mut self, lowered: Lowered, ty: Type, span: Span) -> Expr {
        lowered.unwrap_or_else(|fault| {
            self.report(fault);
            let item = self.at.map(|at| format!("at {}", self.form[at].name));
            self.free(&item.unwrap_or_default(), ty, span)
        })
    }

    /// A value that cannot be worked out, named after what was written and the `case` of it.
    pub fn free(&self, case: &str, ty: Type, span: Span) -> Expr {
        let name = format!("{} {case}", self.form.sources.text(span));
        build::free(self.form, self.at, &name, ty, span)
    }

    /// Copies inside copies grow exponentially, so their size is limited.
    pub fn copy(&self, expr: &Expr) -> Lowered {
        let mut size = 0;
        expr.walk(&mut |_| size += 1);
        match size > COPY_LIMIT {
            true => Err(Fault::not_modelled(expr.span, "an expression of this size")),
            false => Ok(expr.clone()),
        }
    }

    pub fn is_blank(&self, expr: &Expr, span: Span) -> Lowered {
        Ok(build::blank(self.copy(expr)?, span))
    }

    /// Calls a function of the library, with the arguments converted to its types.
    pub fn library(&self, name: &str, arguments: Vec<Expr>, span: Span) -> Lowered {
        let function =
            LibraryFunction::named(name).filter(|found| found.signature.accepts(arguments.len()));
        let function =
            function.ok_or_else(|| Fault::not_modelled(span, format!("this use of `{name}`")))?;
        Ok(self.call(Function::Library(function), arguments, span))
    }

    /// Calls a function, with the arguments converted to its types.
    pub fn call(&self, function: Function, arguments: Vec<Expr>, span: Span) -> Expr {
        let signature = function.signature();
        let converted =
            arguments.into_iter().enumerate().map(|(n, argument)| match signature.parameter(n) {
                Type::Text => self.to_text(argument),
                Type::Date | Type::DateTime => self.to_date(argument),
                Type::Number | Type::Time => self.to_number(argument),
                Type::Bool => argument,
            });
        build::call(function, converted.collect::<Vec<_>>(), span)
    }
}

/// An expression language. Literals mean the same in all of them.
pub trait Dialect<'f> {
    fn draft(&mut self) -> &mut Draft<'f>;

    /// A name, a call, a comparison or arithmetic.
    fn term(&mut self, tree: &Tree<'_>) -> Lowered;

    /// Whether a value counts as true.
    fn truth(&mut self, value: Expr) -> Lowered;

    fn lower(&mut self, tree: &Tree<'_>) -> Lowered {
        let kind = match &tree.syntax {
            Syntax::Number(number, _) => ExprKind::Number(*number),
            Syntax::Text(text) if text.is_empty() => ExprKind::Blank,
            Syntax::Text(text) => ExprKind::Text(text.clone()),
            Syntax::Name(name) if name.eq_ignore_ascii_case("true") => ExprKind::Bool(true),
            Syntax::Name(name) if name.eq_ignore_ascii_case("false") => ExprKind::Bool(false),
            Syntax::Not(_) | Syntax::And(_) | Syntax::Or(_) => return self.logic(tree),
            _ => return self.term(tree),
        };
        Ok(kind.at(tree.span))
    }

    /// A `not`, an `and` or an `or`.
    fn logic(&mut self, tree: &Tree<'_>) -> Lowered {
        let operands = tree.children().into_iter().map(|operand| self.condition(operand));
        Ok(build::logic(tree, operands.collect()))
    }

    fn lower_all(&mut self, trees: &[Tree<'_>]) -> Result<Vec<Expr>, Fault> {
        trees.iter().map(|tree| self.lower(tree)).collect()
    }

    /// A fault leaves this condition free, and those around it as they are.
    fn condition(&mut self, tree: &Tree<'_>) -> Expr {
        let lowered = self.lower(tree).and_then(|value| self.truth(value));
        self.draft().recover(lowered, Type::Bool, tree.span)
    }

    fn choose(
        &mut self,
        condition: &Tree<'_>,
        then: &Tree<'_>,
        otherwise: &Tree<'_>,
        span: Span,
    ) -> Lowered {
        let condition = self.condition(condition);
        Ok(build::choose(condition, self.lower(then)?, self.lower(otherwise)?, span))
    }
}

/// A call of one of the dialect's `known` functions that we do not lower, or else a slip.
pub fn unknown_function(name: &str, known: &str, span: Span) -> Fault {
    if known.split_whitespace().any(|function| function == name) {
        return Fault::not_modelled(span, format!("this use of `{name}`"));
    }
    match nearest(name, known.split_whitespace()) {
        None => Fault::not_modelled(span, format!("the function `{name}`")),
        meant => Fault::broken(span, format!("there is no function `{name}`")).suggest(meant),
    }
}
