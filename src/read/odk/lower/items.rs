//! Fills in each item that [`super::layout`] placed.

use super::build::{self, all, answered, blank, boolean, number, or_else};
use super::layout::{Placed, What};
use super::nodes::Formula;
use super::outside::toolkit_inputs;
use super::value::{Precision, Ty};
use super::{Lowering, Scope};
use crate::model::{
    AnswerType, Choice, Expr, ExprKind, ItemId, Kind, Loop, Part, Passes, Question, Role,
    Statement, TextFormat, Type, Wording,
};
use crate::read::odk::Engine;
use crate::read::odk::form::{
    Action, Control, DataType, Group, Label, NodeId, Piece, Preload, ROOT, Widget,
};

impl<'f> Lowering<'f> {
    pub(super) fn fill(&mut self, Placed { item, what, gates }: Placed<'f>) {
        let mut conditions = Vec::new();
        for gate in gates {
            let relevant = self.form[gate].bind.relevant.as_ref();
            if let Some(relevant) = relevant.filter(|_| !self.nodes[gate.0].preloaded) {
                self.scope = Scope::on(gate, Some(item));
                let condition = self.condition_of(relevant);
                conditions.push(self.with_rival(gate, condition, &conditions));
            }
        }
        let kind = match what {
            What::Group(Some(node), group) if self.form[node].repeats => {
                self.repeat(node, item, group, &mut conditions)
            }
            What::Group(_, group) => Kind::Section {
                title: group.map(|group| group.label.plain()).unwrap_or_default(),
                page: group.is_some_and(|group| group.one_page),
            },
            What::Leaf(node) => self.leaf(node),
            What::Recalculation(node) => {
                self.enter(node);
                let value = self.first_value(node).unwrap_or_else(|| self.nothing_in(node));
                Kind::Set { target: self.item_of(node), value }
            }
            What::Action(trigger, action) => self.action(trigger, action, &mut conditions),
        };
        (self.model[item].kind, self.model[item].condition) = (kind, all(conditions));
    }

    /// Of two `relevant` binds for one node, JavaRosa obeys whichever it happened to work out last.
    fn with_rival(&mut self, node: NodeId, condition: Expr, outer: &[Expr]) -> Expr {
        let (bind, span) = (&self.form[node].bind, condition.span);
        let Some(rival) = bind.rival_relevant.as_ref().filter(|_| self.engine == Engine::JavaRosa)
        else {
            return condition;
        };
        let rival = self.condition_of(rival);
        if self.form.repeats_around(node).next().is_none() {
            let around = self.scope.item.and_then(|item| self.model[item].parent);
            let around = around.map(|group| ExprKind::Asked(group.into()).at(span));
            let differ = build::choose(condition.clone(), build::not(rival.clone()), rival.clone());
            let matters = all(around.into_iter().chain(outer.iter().cloned()).chain([differ]));
            self.model.uncertain.extend(matters);
        }
        let name = format!("the last bind of {} counts", self.form[node].name);
        build::choose(build::unknown(name, Type::Bool, Vec::new(), span), condition, rival)
    }

    /// A repeat's relevance is tested per row, so what reads the row moves to the loop's filter.
    fn repeat(
        &mut self,
        node: NodeId,
        item: ItemId,
        group: Option<&Group<'_>>,
        conditions: &mut Vec<Expr>,
    ) -> Kind {
        let reads_row = |kind: &ExprKind| match kind {
            ExprKind::Index(over) => *over == item,
            ExprKind::Item(read) | ExprKind::Asked(read) => self.model.encloses(item, read.item),
            _ => false,
        };
        let filter = all(conditions.extract_if(.., |condition| condition.contains(&reads_row)));
        let within = self.form[node].parent.unwrap_or(ROOT);
        self.scope = Scope { within, ..Scope::on(node, Some(item)) };
        let count = group.and_then(|group| group.count.as_ref()).map(|count| self.value_of(count));
        let passes = count.map_or(Passes::AtWill, |n| Passes::Count(self.engine.integer(n).expr));
        let title = group.map(|group| group.label.plain()).unwrap_or_default();
        Kind::Loop(Loop { title, passes, max: None, filter })
    }

    fn action(&mut self, trigger: NodeId, action: &Action<'_>, conditions: &mut Vec<Expr>) -> Kind {
        let (form, span) = (self.form, action.value.span);
        self.scope =
            Scope { within: trigger, ..Scope::on(action.target, self.nodes[trigger.0].item) };
        let in_reach =
            form.repeats_around(action.target).all(|repeat| form.encloses(repeat, trigger));
        let target = self.nodes[action.target.0].item.filter(|_| form.is_leaf(action.target));
        let Some(target) = target.filter(|_| in_reach) else {
            self.not_modelled("a value set in every row of a repeat, or on a group,", span);
            return Kind::Section { title: String::new(), page: false };
        };
        conditions.push(answered(ExprKind::Item(self.item_of(trigger).into()).at(span)));
        let value = self.value_of_action(action);
        Kind::Set { target, value: self.stored_in(action.target, value) }
    }

    fn leaf(&mut self, node: NodeId) -> Kind {
        self.enter(node);
        let facts = &mut self.nodes[node.0];
        let calculated = match &mut facts.formula {
            Formula::Settled(_, expr) => expr.take(),
            _ => None,
        };
        let (control, written) = (facts.control.filter(|_| !facts.preloaded), facts.written);
        match (control, calculated) {
            (None, Some(calculated)) => Kind::Compute(calculated),
            (None, None) => self.hidden(node),
            (Some(control), None) if written || !self.is_read_only(node) => {
                Kind::Question(self.question(node, control).into())
            }
            (Some(control), calculated) => {
                let value = calculated.or_else(|| self.fixed_value(node));
                self.statement(node, control, value)
            }
        }
    }

    /// A node's first value, kept from then on.
    fn fixed_value(&mut self, node: NodeId) -> Option<Expr> {
        let value = self.first_value(node)?;
        let own = ExprKind::Item(self.item_of(node).into()).at(value.span);
        Some(if value.reads().is_empty() { value } else { or_else(own, value) })
    }

    fn hidden(&mut self, node: NodeId) -> Kind {
        let (written, facts) = (&self.form[node], &self.nodes[node.0]);
        let (preload, span) = (written.bind.preload, written.span);
        let in_repeat = self.form.repeats_around(node).next().is_some();
        let by_form = facts.written || facts.start.is_some() || in_repeat && preload.is_none();
        if by_form || preload == Some(Preload::Today) {
            return Kind::Compute(self.fixed_value(node).unwrap_or_else(|| self.nothing_in(node)));
        }
        let always_there = matches!(preload, Some(Preload::Timestamp | Preload::Uuid));
        let mut input = self.typed_question(node, "");
        input.role = Role::Input;
        input.default = self.first_value(node);
        // An app may put another value in place of the form's own, but does not take it away.
        let is_literal = |value: &Expr| {
            matches!(&value.kind, ExprKind::Number(_))
                || matches!(&value.kind, ExprKind::Text(text) if !text.is_empty())
        };
        input.required =
            boolean(always_there || input.default.as_ref().is_some_and(is_literal), span);
        Kind::Question(input.into())
    }

    /// A blank of the node's type.
    fn nothing_in(&mut self, node: NodeId) -> Expr {
        let span = self.form[node].span;
        match self.type_of(node) {
            Some(Ty::Moment(kind, _)) => build::cast(kind, ExprKind::Blank.at(span)),
            Some(Ty::Number(..) | Ty::Flag) => build::cast(Type::Number, ExprKind::Blank.at(span)),
            _ => build::text("", span),
        }
    }

    fn statement(&mut self, node: NodeId, control: &Control<'_>, value: Option<Expr>) -> Kind {
        let span = self.form[node].span;
        let required =
            self.required(node).filter(|required| required.kind != ExprKind::Bool(false));
        // The Community Health Toolkit takes `required` off every note.
        let required = required.filter(|_| value.is_some() || toolkit_inputs(self.form).is_none());
        let own = ExprKind::Item(self.item_of(node).into()).at(span);
        let empty = value.is_some().then(|| blank(own));
        Kind::Statement(Statement {
            wordings: self.wordings(&control.label),
            value: value.unwrap_or(ExprKind::Blank.at(span)),
            stops: required.and_then(|required| all([required].into_iter().chain(empty))),
            universe: None,
            jumps: Vec::new(),
        })
    }

    fn required(&mut self, node: NodeId) -> Option<Expr> {
        self.form[node].bind.required.as_ref().map(|required| self.condition_of(required))
    }

    fn question(&mut self, node: NodeId, control: &'f Control<'f>) -> Question {
        let (form, span) = (self.form, self.form[node].span);
        let mut question = self.typed_question(node, &control.appearance);
        match &control.widget {
            Widget::Input => {}
            Widget::Trigger => {
                question.answer = AnswerType::Single;
                question.choices = [Choice::new("OK", "OK", span)].into();
            }
            &Widget::Range { start, end, step } => {
                let step = if step.abs() > 0.0 { step.abs() } else { 1.0 };
                // Steps are counted from the start, which may be the high end.
                let reach = ((start - end) / step + 1e-9).floor().max(0.0) * step;
                let lowest = ((start - reach) * 1e9).round() / 1e9;
                question.min = Some(number(lowest, span));
                question.max = Some(number(start.max(end), span));
                question.step = Some(step);
            }
            Widget::Select(how, _) => self.add_choices(node, *how, &mut question),
        }
        question.wordings = self.wordings(&control.label);
        question.default = self.first_value(node);
        question.required = self.required(node).unwrap_or(question.required);
        question.valid = form[node].bind.constraint.as_ref().map(|constraint| {
            let test = self.condition_of(constraint);
            let span = test.span;
            ExprKind::Holds(test.into()).at(span)
        });
        let mut locks = Vec::new();
        for holder in form.lineage(node) {
            let Some(read_only) = &form[holder].bind.read_only else { continue };
            self.scope = Scope::on(holder, self.scope.item);
            locks.push(self.condition_of(read_only));
        }
        locks.retain(|lock| lock.kind != ExprKind::Bool(false));
        question.locked =
            if locks.len() > 1 { Some(ExprKind::Or(locks).at(span)) } else { locks.pop() };
        question
    }

    /// An optional question whose answers are of the node's type.
    fn typed_question(&mut self, node: NodeId, appearance: &str) -> Question {
        let (bind, span) = (&self.form[node].bind, self.form[node].span);
        let ty = self.type_of(node).unwrap_or(Ty::TEXT);
        let answer = match ty {
            Ty::Flag | Ty::Number(Precision::Whole, _) => AnswerType::Integer,
            Ty::Number(..) => AnswerType::Decimal,
            Ty::Moment(Type::Date, _) => AnswerType::Date,
            Ty::Moment(Type::Time, _) => AnswerType::Time,
            Ty::Moment(..) => AnswerType::DateTime,
            _ => AnswerType::Text(match (bind.data, bind.preload) {
                (DataType::Point, _) => TextFormat::Point,
                (DataType::Line, _) => TextFormat::Line,
                (DataType::Shape, _) => TextFormat::Shape,
                (DataType::File, _) => TextFormat::File,
                (_, Some(Preload::Uuid)) => TextFormat::Uuid,
                (_, Some(Preload::Phone)) => TextFormat::Phone,
                (_, Some(Preload::Email)) => TextFormat::Email,
                _ if appearance.contains("numbers") => TextFormat::Digits,
                _ => TextFormat::Plain,
            }),
        };
        let mut question = Question::new(answer, false, span);
        if ty == Ty::Flag {
            (question.min, question.max) = (Some(number(0.0, span)), Some(number(1.0, span)));
        }
        question
    }

    fn wordings(&mut self, label: &Label<'_>) -> Vec<Wording> {
        let mut parts = Vec::with_capacity(label.pieces.len());
        for piece in &label.pieces {
            parts.push(match piece {
                Piece::Text(text) => Part::Text(text.to_string()),
                Piece::Output(output) => Part::Fill(self.fill_of(output)),
            });
        }
        let wording = Wording { condition: None, parts };
        if wording.parts.is_empty() { Vec::new() } else { vec![wording] }
    }
}
