//! One pass over the items, in document order.

use rustc_hash::FxHashMap;

use super::expression::{Blanks, Context};
use super::jumps::Label;
use super::{Compiler, PathId};
use crate::circuit::{
    Cause, CellId, Datum, Moment, Offer, Operand, Origin, Purpose, Requirement, Shape, Term, Worded,
};
use crate::model::{AnswerType, Expr, ExprKind, Item, ItemId, Kind, Questionnaire, Role, Site};

/// What has a value before the interview gets to it, by the loop whose rows it is in.
pub fn preset_items(form: &Questionnaire) -> FxHashMap<Option<ItemId>, Vec<ItemId>> {
    let mut preset: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (id, item) in form.items() {
        let is_preset =
            item.question().is_some_and(|q| q.role == Role::Input || q.default.is_some());
        if is_preset || remembers(id, item) {
            preset
                .entry(form.ancestors(id).find(|&around| form[around].as_loop().is_some()))
                .or_default()
                .push(id);
        }
    }
    preset
}

/// Whether a computed value reads itself, and so depends on when it was worked out.
fn remembers(id: ItemId, item: &Item) -> bool {
    let itself = ExprKind::Item(id.into());
    let reads_itself = |kind: &ExprKind| *kind == itself;
    item.formula().is_some_and(|formula| formula.contains(&reads_itself))
}

impl<'f> Compiler<'f> {
    /// Gives inputs and defaults their values, at the start of the interview or of a row.
    pub(super) fn preset(&mut self, around: Option<ItemId>, path: PathId, entered: Term) {
        let items = self.preset.get(&around).cloned().unwrap_or_default();
        for &id in &items {
            let cell = self.cell(id, path);
            match self.form[id].question() {
                Some(question) if question.role == Role::Input => {
                    self.take_input(cell, question, entered)
                }
                Some(question) if self.is_live() && !self.passes.is_retaking => {
                    let default = question
                        .default
                        .as_ref()
                        .map(|default| self.value(default, &self.context(cell)));
                    self.store(cell, Term::TRUE, default.unwrap_or(Datum::BLANK));
                }
                _ => {}
            }
        }
        if self.is_live() {
            for &id in items.iter().filter(|&&id| self.form[id].formula().is_some()) {
                let cell = self.cell(id, path);
                self.keep_current(cell);
            }
        }
    }

    /// Walks the items inside `parent`, which is entered where `gate` holds.
    pub(super) fn block(&mut self, parent: Option<ItemId>, path: PathId, gate: Term) {
        let mut untaken = gate;
        for &id in self.form.children(parent) {
            let cell = self.cell(id, path);
            self.position += 1;
            self.states[cell.index()].position = self.position;
            self.land(Label::Before(cell), gate);
            if matches!(self.form[id].kind, Kind::Branch) {
                let entered = self.item(cell, path, untaken);
                untaken = self.terms().and(untaken, !entered);
            } else {
                self.item(cell, path, gate);
            }
        }
    }

    /// Gives whether the item is on the route.
    fn item(&mut self, cell: CellId, path: PathId, gate: Term) -> Term {
        let id = self.circuit.cell(cell).item;
        let item = &self.form[id];
        let is_input = item.question().is_some_and(|question| question.role == Role::Input);
        if matches!(item.kind, Kind::Invariant(_)) || is_input && !self.is_live() {
            return Term::FALSE;
        }
        if item.is_shown() || matches!(item.kind, Kind::Check(_)) {
            self.offer_way_back(cell, gate);
        }
        let (entered, on_route) =
            if self.is_live() { self.enter_live(cell) } else { self.enter(cell, gate) };
        match &item.kind {
            Kind::Section { page, .. } => {
                self.block(Some(id), path, on_route);
                if *page {
                    self.leave_page(id, path);
                }
            }
            Kind::Split | Kind::Branch => self.block(Some(id), path, on_route),
            Kind::Loop(repeat) => self.repeat(cell, repeat, entered, on_route),
            _ if entered == Term::FALSE && self.live.revisiting() => {}
            Kind::Question(_) if is_input => {}
            Kind::Question(question) => self.ask(cell, question, entered),
            Kind::Statement(_) | Kind::Compute(_) if self.is_live() => {
                self.current_value(cell);
            }
            Kind::Statement(_) | Kind::Compute(_) => {
                let value = self.formula_value(cell);
                self.store(cell, entered, value);
            }
            Kind::Set { target, value } => {
                let at = self.context(cell);
                let value = self.value(value, &at);
                if let Some(path) = self.locate(*target, &at.scope) {
                    let target = self.cell(*target, path);
                    self.store(target, entered, value);
                }
            }
            Kind::Check(_) | Kind::Goto(_) | Kind::Invariant(_) => {}
        }
        if entered != Term::FALSE || !self.live.revisiting() {
            self.probe_wordings(cell, entered);
            self.stop_or_check(cell, entered);
            self.jump(cell, entered);
        }
        on_route
    }

    /// Whether the item is entered in this pass, and whether it is on the route at all.
    fn enter(&mut self, cell: CellId, gate: Term) -> (Term, Term) {
        let arrives = self.flow(gate);
        let condition = self.form[self.circuit.cell(cell).item].condition.as_ref();
        let holds = condition
            .map_or(Term::TRUE, |c| self.probe(cell, Site::Condition, arrives, c, Blanks::False));
        let entered = self.terms().and(arrives, holds);
        self.record_visit(cell, arrives, entered);
        (entered, self.mark_asked(cell, entered))
    }

    pub(super) fn mark_asked(&mut self, cell: CellId, entered: Term) -> Term {
        let before = self.circuit.cell(cell).asked;
        let asked = self.terms().or(before, entered);
        self.cell_mut(cell).asked = asked;
        asked
    }

    /// Writes a value where `when` holds.
    pub(super) fn store(&mut self, cell: CellId, when: Term, value: Datum) {
        let old = self.circuit.cell(cell).value;
        let value = value.to(old.ty, self.terms());
        let new = Datum::choose(when, value, old, self.terms());
        self.cell_mut(cell).value = new.to(old.ty, self.terms());
        self.changed(cell);
    }

    /// What a computed item's or a statement's expression gives now.
    pub(super) fn formula_value(&mut self, cell: CellId) -> Datum {
        let id = self.circuit.cell(cell).item;
        let Some(formula) = self.form[id].formula() else { return Datum::BLANK };
        let ty = self.circuit.types[id.index()];
        let computed = self.value(formula, &self.context(cell)).to(ty, self.terms());
        let is_fixed =
            [computed.term, computed.code].iter().all(|&term| self.circuit.terms.is_constant(term));
        if self.circuit.setting.records && !is_fixed {
            self.unless_recorded(cell, computed)
        } else {
            computed
        }
    }

    /// A computed value, or where the slot's one option is picked, the slot's own.
    fn unless_recorded(&mut self, cell: CellId, computed: Datum) -> Datum {
        let key = (
            format!("{cell:?}").into(),
            computed.ty,
            [computed.term, computed.code].as_slice().into(),
        );
        let known = self.outside.get(&key).and_then(|&given| self.circuit.terms.node(given).slot());
        let slot = known.unwrap_or_else(|| {
            let slot = self.terms().declare(
                [Term::NO_TEXT].into(),
                false,
                Some(computed.ty.into()),
                false,
            );
            self.add_slot(Origin::Recorded(cell), AnswerType::Single, Term::TRUE);
            let state = &mut self.circuit.slots[slot.index()];
            (state.default, state.offers) =
                (Some(computed), vec![Offer { offered: Term::TRUE, choice: None }]);
            self.outside.insert(key, self.circuit.terms.leaves(slot).given);
            slot
        });
        let leaves = self.circuit.terms.leaves(slot);
        let (is_recorded, recorded) =
            (leaves.given, Datum::new(computed.ty, leaves.typed.unwrap_or(computed.term)));
        Datum::choose(is_recorded, recorded, computed, self.terms())
    }

    fn probe_wordings(&mut self, cell: CellId, shown: Term) {
        if !self.circuit.setting.wordings
            && !matches!(self.circuit.setting.purpose, Purpose::Prove { .. })
        {
            return;
        }
        let (id, mut unworded) = (self.circuit.cell(cell).item, shown);
        for (n, wording) in self.form[id].wordings().iter().enumerate() {
            let test = |c| self.probe(cell, Site::Wording(n), unworded, c, Blanks::False);
            let holds = wording.condition.as_ref().map_or(Term::TRUE, test);
            let used = self.terms().and(unworded, holds);
            unworded = self.terms().and(unworded, !holds);
            let mut fills = Vec::new();
            for fill in wording.fills() {
                self.readings.clear();
                let value = self.value(fill, &self.context(cell));
                fills.push(value);
                let term = value.answered(self.terms());
                let shape = Shape::Atom(std::mem::take(&mut self.readings));
                self.record_probe(
                    cell,
                    Site::Fill,
                    used,
                    Operand { expr: Some(fill), term, shape },
                );
            }
            self.circuit.worded[id.index()].push(Worded { cell, nth: n, used, fills });
        }
    }

    /// Adds what a hard check or a stopping statement requires.
    pub(super) fn stop_or_check(&mut self, cell: CellId, entered: Term) {
        let (site, test, blanks, cause) = match &self.form[self.circuit.cell(cell).item].kind {
            Kind::Check(check) => (
                Site::Test,
                Some(&check.require),
                Blanks::Pass(true),
                check.hard.then_some(Cause::Check(cell)),
            ),
            Kind::Statement(statement) => {
                (Site::Stops, statement.stops.as_ref(), Blanks::False, Some(Cause::Stop(cell)))
            }
            _ => return,
        };
        let Some(test) = test else { return };
        let holds =
            self.judging(cell, |compiler| compiler.probe(cell, site, entered, test, blanks));
        let holds = self.terms().implies(entered, holds.is(site == Site::Test));
        match cause {
            Some(Cause::Stop(_)) if self.is_on_page(cell) => self.held_stops.push((cell, holds)),
            Some(cause) => self.require(holds, cause),
            None => {}
        }
    }

    fn is_on_page(&self, cell: CellId) -> bool {
        let mut around = self.form.ancestors(self.circuit.cell(cell).item);
        around.any(|around| matches!(self.form[around].kind, Kind::Section { page: true, .. }))
    }

    /// On a shared page, some engines let a stopping statement pass until the interview is saved.
    /// So it hides no later question, but nobody finishes while it holds.
    pub(super) fn release_stops(&mut self) {
        if self.is_live() {
            let mut cells: Vec<CellId> = self.held_stops.drain(..).map(|(cell, _)| cell).collect();
            cells.sort_unstable();
            cells.dedup();
            for cell in cells {
                let relevant = self.is_on_route(cell);
                self.stop_or_check(cell, relevant);
            }
        }
        for (cell, holds) in std::mem::take(&mut self.held_stops) {
            // Whoever has turned back has not saved.
            let holds = if self.passes.may_turn_back { Term::TRUE } else { holds };
            self.require(holds, Cause::Stop(cell));
        }
    }

    /// Records the rules and universes, which speak of the finished interview.
    pub(super) fn conclude(&mut self) {
        for (id, item) in self.form.items() {
            let for_each =
                self.form.ancestors(id).find(|&around| self.form[around].as_loop().is_some());
            match &item.kind {
                Kind::Invariant(rule) => {
                    let blanks = if rule.never { Blanks::False } else { Blanks::Pass(true) };
                    self.conclude_in_rows(
                        id,
                        rule.for_each.or(for_each),
                        Site::Test,
                        &rule.test,
                        blanks,
                    );
                }
                _ => {
                    let Some(universe) = item.universe() else { continue };
                    self.conclude_in_rows(id, for_each, Site::Universe, universe, Blanks::False);
                }
            }
        }
        for test in &self.form.uncertain {
            let holds = self.holds(test, &Context::top());
            self.circuit.uncertain.push(holds);
        }
        let only = self.circuit.setting.only.map(|only| self.holds(only, &Context::top()));
        let certain = self.circuit.uncertain.iter().filter(|_| self.circuit.setting.is_certain);
        for holds in certain.map(|&uncertain| !uncertain).chain(only).collect::<Vec<_>>() {
            let moment = Moment(self.circuit.known_at(holds).0.saturating_sub(1));
            self.circuit.requirements.push(Requirement { holds, cause: Cause::Only, moment });
        }
    }

    fn conclude_in_rows(
        &mut self,
        id: ItemId,
        for_each: Option<ItemId>,
        site: Site,
        test: &'f Expr,
        blanks: Blanks,
    ) {
        let top = Context::top();
        let rows = for_each
            .map_or_else(|| vec![(top.clone(), Term::TRUE)], |over| self.rows(over, &top).each);
        let item = &self.form[id];
        for (at, mut when) in rows {
            let path = at.scope.iter().try_fold(super::TOP, |path, row| {
                self.path_at.get(&(path, row.roster, row.position)).copied()
            });
            let Some(path) = self.locate(id, &at.scope).filter(|_| item.parent.is_some()).or(path)
            else {
                continue;
            };
            let cell = self.cell(id, path);
            let at = Context { own: Some(cell), ..at };
            if site == Site::Test {
                let entered =
                    item.parent.map_or(Term::TRUE, |parent| self.read_here(parent, &at).asked);
                let applies = item
                    .condition
                    .as_ref()
                    .map_or(Term::TRUE, |condition| self.holds(condition, &at));
                when = self.terms().all([when, entered, applies]);
            }
            let test = self.operand(test, &at, blanks);
            self.circuit.probes[id.index()].push(crate::circuit::Probe {
                cell,
                site,
                moment: Moment::END,
                pass: 0,
                when,
                test,
            });
        }
    }
}
