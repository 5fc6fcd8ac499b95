//! Loops, unrolled row by row.
//!
//! Where a loop can have more rows than are unrolled, a [`Cause::Depth`] requirement says so. For
//! proofs one generic row follows it, which stands for any later row.

use super::expression::{Blanks, Context};
use super::jumps::Label;
use super::live::Aspect;
use super::{Binding, Compiler, Path, PathId};
use crate::circuit::{Cause, CellId, Datum, Node, Order, Origin, Purpose, Row, Term, ranges};
use crate::model::{
    Arithmetic, Choice, Expr, Function, ItemId, Kind, Loop, Passes, Site, Target, Type,
};

/// A loop with a maximum is always unrolled in full if that gives at most this many rows.
const FEW_ROWS: u32 = 30;
/// No loop is unrolled further than this.
const MOST_ROWS: u32 = 1_000;

#[derive(Clone, Debug)]
pub struct Roster {
    pub rows: Vec<RosterRow>,
    pub by_code: bool,
    /// It has more rows than were unrolled.
    pub beyond: Term,
    /// Where it has, how many rows there are so far, if that can be said.
    pub rows_so_far: Option<Term>,
    /// Under live evaluation: the count as it stood when the loop was last left.
    left_with: Option<Term>,
}

#[derive(Clone, Debug)]
pub struct RosterRow {
    pub row: Row,
    pub index: Term,
    pub code: Term,
    pub label: Term,
}

/// A loop that is being walked.
#[derive(Clone, Copy)]
struct Walk<'f> {
    cell: CellId,
    repeat: &'f Loop,
    /// Where the loop is on the route.
    gate: Term,
}

impl<'f> Compiler<'f> {
    /// The rows that a loop has made, as seen from `at`.
    pub(super) fn roster(&mut self, roster: ItemId, at: &Context) -> Option<&Roster> {
        let cell = self.cell(roster, self.locate(roster, &at.scope)?);
        self.note_reader(cell, Aspect::Value);
        self.rosters.get(&cell)
    }

    fn own_roster(&mut self, cell: CellId) -> &mut Roster {
        let empty = || Roster {
            rows: Vec::new(),
            by_code: false,
            beyond: Term::FALSE,
            rows_so_far: None,
            left_with: None,
        };
        self.rosters.entry(cell).or_insert_with(empty)
    }

    pub(super) fn repeat(&mut self, cell: CellId, repeat: &'f Loop, entered: Term, gate: Term) {
        let walk = Walk { cell, repeat, gate };
        match &repeat.passes {
            &Passes::Rows(first) => {
                let (roster, at) = (self.form.roster(first), self.context(cell));
                let rows =
                    self.roster(roster, &at).map(|roster| roster.rows.clone()).unwrap_or_default();
                for (position, row) in rows.iter().enumerate() {
                    let exists = self
                        .read_here(first, &at.with(Binding { roster, position: position as u32 }))
                        .asked;
                    self.row(walk, &row.row, exists);
                }
            }
            Passes::List(_, choices) => self.over_codes(walk, choices, None),
            &Passes::Ticked(question) => {
                let choices =
                    self.form[question].question().map_or(&[][..], |question| &question.choices);
                let asked = self
                    .locate(question, &self.scope_of(cell))
                    .map(|path| self.cell(question, path));
                self.over_codes(walk, if asked.is_some() { choices } else { &[] }, asked);
            }
            Passes::Count(_) | Passes::Until(_) | Passes::AtWill => self.numbered(walk, entered),
        }
    }

    fn over_codes(&mut self, walk: Walk<'f>, choices: &'f [Choice], ticked_in: Option<CellId>) {
        self.own_roster(walk.cell).by_code = true;
        let mut earlier = Vec::new();
        let mut seen = rustc_hash::FxHashSet::default();
        for (position, choice) in
            choices.iter().filter(|choice| !choice.missing && seen.insert(&choice.code)).enumerate()
        {
            let ticked =
                ticked_in.map_or(Term::TRUE, |question| self.has_code(question, &choice.code));
            let at = self.context(walk.cell);
            let offered = choice
                .condition
                .as_ref()
                .filter(|_| ticked_in.is_none())
                .map_or(Term::TRUE, |c| self.holds(c, &at));
            let terms = self.terms();
            let index = terms.count_of(earlier.iter().copied().chain([Term::TRUE]));
            let (code, label, exists) =
                (terms.text(&choice.code), terms.text(&choice.label), terms.and(ticked, offered));
            let row = Row {
                position: position as u32,
                label: choice.code.as_str().into(),
                generic: false,
            };
            self.add_row(walk.cell, RosterRow { row: row.clone(), index, code, label });
            self.row(walk, &row, exists);
            earlier.push(exists);
        }
    }

    fn add_row(&mut self, cell: CellId, row: RosterRow) {
        let rows = &mut self.own_roster(cell).rows;
        match rows.get_mut(row.row.position as usize) {
            Some(known) => *known = row,
            None => {
                rows.push(row);
                self.changed(cell);
            }
        }
    }

    fn count(&mut self, cell: CellId, count: &'f Expr) -> Term {
        self.value(count, &self.context(cell)).number(self.terms())
    }

    fn numbered(&mut self, walk: Walk<'f>, entered: Term) {
        let Walk { cell, repeat, .. } = walk;
        let id = self.circuit.cell(cell).item;
        let count = if let Passes::Count(count) = &repeat.passes { Some(count) } else { None };
        let at_entry = count.map(|count| self.count(cell, count));
        if let (Some(count), Some(number)) = (count, at_entry) {
            self.note_count(walk, count, number, entered);
        }
        let is_settled = self.live.revisiting()
            && entered == Term::FALSE
            && self.own_roster(cell).left_with == at_entry;
        let known = self.own_roster(cell).rows.iter().filter(|row| !row.row.generic).count() as u32;
        let unrolled = if known > 0 && self.is_live() {
            known
        } else {
            self.rows_to_unroll(id, repeat, at_entry)
        };
        let mut goes_on = if is_settled { Term::FALSE } else { Term::TRUE };
        let mut in_the_end = None;
        for position in 0..=unrolled {
            if repeat.max.is_some_and(|max| position >= max) {
                break;
            }
            let mut index = self.terms().number(f64::from(position + 1));
            let row = Row {
                position,
                label: (position + 1).to_string().into(),
                generic: position == unrolled,
            };
            let sizes = self.profile(cell, &self.context(cell));
            let mut exists = self.wants_row(walk, &row, index, goes_on);
            let is_known = (position as usize) < self.own_roster(cell).rows.len();
            if exists == Term::FALSE && !is_known && position > 0 {
                break;
            }
            if row.generic {
                let here = self.flow(walk.gate);
                let beyond = self.terms().and(here, exists);
                self.require(!beyond, Cause::Depth(Some(id)));
                if matches!(self.circuit.setting.purpose, Purpose::Run | Purpose::Audit) {
                    break;
                }
                let total;
                (index, exists, total) = self.generic_row(walk, index, beyond);
                if !is_settled {
                    let total = total.filter(|_| !is_known && repeat.filter.is_none());
                    (self.own_roster(cell).rows_so_far, in_the_end) = (total.map(|_| index), total);
                }
            }
            let code = self.terms().apply(Function::Spell(Type::Number), &[index]);
            self.add_row(cell, RosterRow { row: row.clone(), index, code, label: code });
            let row_cell = self.row(walk, &row, exists);
            if row.generic {
                let unheeded =
                    count.filter(|count| self.is_live() && self.reads_own_rows(cell, count));
                let after = unheeded.map_or(Term::NO_NUMBER, |count| self.count(cell, count));
                self.circuit.extents.insert(row_cell, [index, after]);
            }
            if !sizes.is_empty() {
                self.circuit.sizes.entry(row_cell).or_insert(sizes);
            }
            if !is_settled {
                goes_on = self.circuit.cell(row_cell).value.holds(self.terms());
            }
        }
        if in_the_end.is_some() {
            self.own_roster(cell).rows_so_far = in_the_end;
            self.changed(cell);
        }
        if self.is_live() {
            self.own_roster(cell).left_with = count.map(|count| self.count(cell, count));
        }
    }

    /// Keeps the count for later passes, and records whether the maximum cuts it short.
    fn note_count(&mut self, walk: Walk<'f>, count: &'f Expr, number: Term, entered: Term) {
        if !self.is_live() {
            let when =
                if self.circuit.cell(walk.cell).value.is_blank() { Term::TRUE } else { entered };
            self.store(walk.cell, when, Datum::new(Type::Number, number));
        }
        if let Some(max) = walk.repeat.max {
            let over = self.terms().number(f64::from(max) + 1.0);
            let term = !self.terms().compare(Order::AtMost, over, number);
            let test = crate::circuit::Operand {
                expr: Some(count),
                term,
                shape: crate::circuit::Shape::Atom(Vec::new()),
            };
            self.record_probe(walk.cell, Site::Count, entered, test);
        }
    }

    /// Whether a numbered loop starts a row, given that it did not stop after the one before.
    fn wants_row(&mut self, walk: Walk<'f>, row: &Row, index: Term, goes_on: Term) -> Term {
        let wanted = match &walk.repeat.passes {
            _ if goes_on == Term::FALSE => Term::FALSE,
            Passes::Count(count) => {
                let kept = self.circuit.cell(walk.cell).value.term;
                let count = if self.is_live() { self.count(walk.cell, count) } else { kept };
                self.terms().compare(Order::AtMost, index, count)
            }
            Passes::AtWill
                if row.generic
                    && matches!(self.circuit.setting.purpose, Purpose::Run | Purpose::Audit) =>
            {
                Term::FALSE
            }
            Passes::AtWill => {
                let (row_cell, here) = (self.row_cell(walk.cell, row).0, self.flow(walk.gate));
                let made = self.circuit.cell(row_cell).asked;
                let asked = self.terms().all([here, goes_on, !made]);
                let origin = if row.generic { Origin::Free } else { Origin::AnotherRow(row_cell) };
                self.open_slot(origin, Type::Bool, asked).1
            }
            _ => Term::TRUE,
        };
        self.terms().and(goes_on, wanted)
    }

    /// The number of the row that stands for all from `first` on, whether there is one, and then how
    /// many rows the loop has in all.
    fn generic_row(
        &mut self,
        walk: Walk<'f>,
        first: Term,
        beyond: Term,
    ) -> (Term, Term, Option<Term>) {
        let earlier = self.own_roster(walk.cell).beyond;
        let beyond = self.terms().or(earlier, beyond);
        self.own_roster(walk.cell).beyond = beyond;
        let name = format!("row of {:?}", walk.cell);
        let free =
            self.outside_value(&name, Origin::Free, Type::Number, [].as_slice().into(), Term::TRUE);
        let terms = self.terms();
        let whole = terms.apply(Function::Floor, &[free]);
        let index = terms.apply(Function::Greatest, &[first, whole]);
        let count = match &walk.repeat.passes {
            // A count that reads the loop's own rows may have been any number when this row began.
            Passes::Count(count)
                if !self.is_live()
                    || self.own_roster(walk.cell).rows.is_empty()
                    || !self.reads_own_rows(walk.cell, count) =>
            {
                if self.is_live() {
                    self.count(walk.cell, count)
                } else {
                    self.circuit.cell(walk.cell).value.term
                }
            }
            _ => Term::NO_NUMBER,
        };
        let terms = self.terms();
        let max = terms.number(walk.repeat.max.map_or(f64::NAN, f64::from));
        let too_far =
            [terms.compare(Order::Less, count, index), terms.compare(Order::Less, max, index)];
        let too_far = terms.any(too_far);
        let whole = terms.apply(Function::Floor, &[count]);
        let total = (!count.is_blank()).then(|| terms.apply(Function::Least, &[whole, max]));
        (terms.choose(too_far, first, index), beyond, total)
    }

    fn reads_own_rows(&mut self, cell: CellId, count: &'f Expr) -> bool {
        let entered = self.states[cell.index()].live.first_moment;
        let count = self.count(cell, count);
        entered.is_some_and(|entered| self.circuit.known_at(count) > entered)
    }

    fn rows_to_unroll(&mut self, id: ItemId, repeat: &Loop, count: Option<Term>) -> u32 {
        let setting = &self.circuit.setting;
        let is_proof = matches!(setting.purpose, Purpose::Prove { .. } | Purpose::GoBack);
        let is_nested = !self.rosters_around[id.index()].is_empty();
        let usual = if is_nested && !is_proof { setting.rows.div_ceil(2) } else { setting.rows };
        let asked_for = setting.rows_of.get(&id).copied();
        let ceiling = count.map_or(f64::INFINITY, |count| self.ceiling(count, 0));
        if ceiling.is_finite() {
            let known = self.circuit.ceilings.entry(id).or_default();
            *known = (ceiling as u32).max(*known);
        }
        let rows = match repeat.max {
            Some(max) if !is_proof || max <= FEW_ROWS || self.reaches_out(id) => {
                return max.min(MOST_ROWS);
            }
            _ if count.is_some_and(|count| self.is_fixed(count)) => ceiling as u32,
            _ => usual.min(ceiling as u32),
        };
        asked_for
            .map_or(rows, |asked| if is_proof { asked.max(rows) } else { asked })
            .clamp(1, MOST_ROWS)
    }

    /// Whether a count is one of a few constants.
    fn is_fixed(&self, count: Term) -> bool {
        match self.circuit.terms.node(count) {
            Node::If([_, then, otherwise]) => {
                [then, otherwise].iter().all(|&&branch| self.circuit.terms.is_constant(branch))
            }
            node => matches!(node, Node::Number(_)),
        }
    }

    /// What a count is not expected to exceed.
    fn ceiling(&mut self, count: Term, depth: u32) -> f64 {
        let most = |compiler: &mut Self, terms: &[Term]| {
            terms.iter().map(|&term| compiler.ceiling(term, depth + 1)).fold(0.0, f64::max)
        };
        match self.circuit.terms.node(count).clone() {
            Node::Number(bits) => f64::from_bits(bits).max(0.0),
            _ if depth > 6 => f64::INFINITY,
            Node::If([_, then, otherwise]) => most(self, &[then, otherwise]),
            Node::Cases(_, values) => most(self, &values),
            Node::Apply(Function::Floor | Function::Truncate, inner) => most(self, &inner),
            Node::Arithmetic(Arithmetic::Add, [left, right]) => {
                most(self, &[left]) + most(self, &[right])
            }
            Node::Ticks(slot) => self.circuit.terms.leaves(slot).codes.len() as f64,
            Node::Typed(slot) => {
                let passes = self.circuit.slot(slot).passes;
                let terms = self.terms();
                let ranges = ranges(terms, passes, count);
                let highs = |range: &crate::circuit::Range| {
                    range
                        .highs
                        .iter()
                        .filter_map(|high| terms.as_number(high.term))
                        .fold(f64::INFINITY, f64::min)
                };
                ranges.iter().map(highs).fold(0.0, f64::max)
            }
            _ => f64::INFINITY,
        }
    }

    /// Whether a row can change what happens outside the loop, which a generic row cannot stand for.
    fn reaches_out(&self, id: ItemId) -> bool {
        let is_outside = |item: ItemId| item == id || !self.form.encloses(id, item);
        (id.0..=self.form.last_inside(id).0).map(|inner| &self.form[ItemId(inner)]).any(|item| {
            matches!(item.kind, Kind::Set { target, .. } if is_outside(target))
                || item.jumps().any(|(_, jump)| match jump.target {
                    Target::Item(target) => is_outside(target),
                    Target::Next(repeat) => repeat != id && is_outside(repeat),
                    Target::End { .. } => true,
                })
        })
    }

    fn row_cell(&mut self, cell: CellId, row: &Row) -> (CellId, PathId) {
        let (id, outer) = (self.circuit.cell(cell).item, self.states[cell.index()].path);
        let binding = Binding { roster: self.form.roster(id), position: row.position };
        let new = PathId(self.paths.len() as u32);
        let path = *self.path_at.entry((outer, binding.roster, row.position)).or_insert(new);
        if path == new {
            let Path { scope, rows } = &self.paths[outer.0 as usize];
            let (scope, rows) =
                (scope.iter().copied().chain([binding]), rows.iter().chain([row]).cloned());
            self.paths.push(Path { scope: scope.collect(), rows: rows.collect() });
        }
        (self.cell(id, path), path)
    }

    /// Walks one row. The row's cell is left holding whether another row may follow.
    fn row(&mut self, walk: Walk<'f>, row: &Row, exists: Term) -> CellId {
        let id = self.circuit.cell(walk.cell).item;
        let (cell, path) = self.row_cell(walk.cell, row);
        self.position += 1;
        self.states[cell.index()].position = self.position;
        let here = self.flow(walk.gate);
        let arrives = self.terms().and(here, exists);
        let filter = walk.repeat.filter.as_ref().filter(|_| !self.is_live());
        let kept = filter.map_or(Term::TRUE, |filter| {
            self.probe(cell, Site::Filter, arrives, filter, Blanks::False)
        });
        let (before, entered) = (self.circuit.cell(cell).asked, self.terms().and(arrives, kept));
        let made = self.mark_asked(cell, entered);
        if made != before || !self.live.revisiting() {
            self.changed(cell);
            self.note_news();
            self.record_visit(cell, here, entered);
        }
        if !self.live.revisiting() || before == Term::FALSE {
            self.preset(Some(id), path, made);
        }
        self.block(Some(id), path, made);
        self.land(Label::EndOfRow(cell), made);
        let stops = match &walk.repeat.passes {
            Passes::Until(until) => {
                let at_end = self.flow(made);
                let holds = self.probe(cell, Site::Until, at_end, until, Blanks::False);
                self.terms().and(made, holds)
            }
            _ => Term::FALSE,
        };
        let terms = self.terms();
        let begun = terms.or(made, arrives);
        let goes_on = terms.and(begun, !stops);
        self.cell_mut(cell).value = Datum::new(Type::Number, self.terms().count_of([goes_on]));
        cell
    }
}
