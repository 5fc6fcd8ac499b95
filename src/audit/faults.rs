//! Where rows differ from what the evaluator makes of their answers.

use super::Kind;
use super::binding::Holding;
use super::case::Case;
use super::compare::{is_number, is_text};
use super::replay::{Replay, is_outside};
use crate::circuit::{Cause, Cell, CellId, Circuit, Moment, Origin, Probe, SlotId, Term};
use crate::data::Rows;
use crate::interview::{Batch, Lanes, TextId, each_lane};
use crate::model::{AnswerType, Evaluation, Kind as ItemKind, Role, Site, Type};

/// A violation in some lanes.
#[derive(Clone, Copy, Debug)]
pub struct Fault {
    pub cell: Option<CellId>,
    pub kind: Kind,
    pub lanes: Lanes,
}

/// A cell has at most one fault in a lane.
#[derive(Clone, Debug, Default)]
pub struct Faults {
    pub all: Vec<Fault>,
    /// By cell.
    pub states: Vec<CellState>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct CellState {
    pub faulty: Lanes,
    /// Those of the faulty lanes in which a required answer is missing.
    pub missing: Lanes,
    pub unjudged: Lanes,
    /// The interview never got this far.
    pub unreached: Lanes,
}

/// Whether a cell holds nothing but the answer in its one slot.
fn is_just_an_answer(circuit: &Circuit<'_>, cell: &Cell) -> bool {
    cell.slots.len() == 1 && circuit.terms.node(cell.value.term).slot().is_some()
}

/// The rules and universes, and the last test of each soft check.
fn tests<'c, 'f>(circuit: &'c Circuit<'f>) -> impl Iterator<Item = &'c Probe<'f>> {
    let is_last = |probes: &[Probe<'_>], nth: usize| {
        probes[nth + 1..]
            .iter()
            .all(|later| (later.cell, later.site) != (probes[nth].cell, Site::Test))
    };
    circuit.form.items().flat_map(move |(id, item)| {
        let (probes, is_soft) = (
            &circuit.probes[id.index()],
            matches!(&item.kind, ItemKind::Check(check) if !check.hard),
        );
        let wanted = probes.iter().enumerate().filter(move |&(nth, probe)| {
            probe.moment == Moment::END
                || is_soft && probe.site == Site::Test && is_last(probes, nth)
        });
        wanted.map(|(_, probe)| probe)
    })
}

/// Has a batch work out all that [`Faults::find`] reads.
pub fn prepare(case: &Case<'_>, batch: &mut Batch) -> Vec<Test> {
    let circuit = &case.circuit;
    batch.include(&circuit.terms, circuit.cells.iter().map(|cell| cell.asked));
    let valued = case.binding.valued.iter().map(|&cell| circuit.cell(cell));
    let worked_out = valued.filter(|cell| !is_just_an_answer(circuit, cell));
    batch.include(&circuit.terms, worked_out.flat_map(|cell| [cell.value.term, cell.value.code]));
    let tests: Vec<Test> = tests(circuit)
        .map(|probe| Test { cell: probe.cell, when: probe.when, holds: probe.test.term })
        .collect();
    batch.include(&circuit.terms, tests.iter().flat_map(|test| [test.when, test.holds]));
    tests
}

/// A rule, universe or soft check in one row.
#[derive(Clone, Copy, Debug)]
pub struct Test {
    cell: CellId,
    when: Term,
    holds: Term,
}

impl Faults {
    pub fn find(&mut self, case: &Case<'_>, rows: &Rows, replay: &mut Replay, tests: &[Test]) {
        self.all.clear();
        self.states.clear();
        self.states.resize(case.circuit.cells.len(), CellState::default());
        let mut finder = Finder { case, rows, replay, faults: self };
        case.circuit.slot_ids().for_each(|slot| finder.slot(slot));
        case.binding.valued.iter().for_each(|&cell| finder.column(cell));
        finder.requirements();
        tests.iter().for_each(|test| finder.test(test));
    }

    /// Without the warnings.
    pub fn violations(&self) -> impl Iterator<Item = &Fault> {
        self.all.iter().filter(|fault| fault.kind != Kind::SoftCheckFailed)
    }

    pub fn faulty(&self) -> Lanes {
        self.violations().fold(0, |lanes, fault| lanes | fault.lanes)
    }
}

struct Finder<'a> {
    case: &'a Case<'a>,
    rows: &'a Rows,
    replay: &'a mut Replay,
    faults: &'a mut Faults,
}

impl Finder<'_> {
    #[inline]
    fn holds(&self, condition: Term) -> Lanes {
        self.replay.batch.holds(condition) & self.rows.lanes()
    }

    /// Reports an apparent fault in those lanes where all that it rests on is known.
    #[inline]
    fn report(&mut self, cell: Option<CellId>, kind: Kind, apparent: Lanes, rests_on: &[Term]) {
        if apparent == 0 {
            return;
        }
        let doubtful =
            rests_on.iter().fold(0, |lanes, &term| lanes | self.replay.doubt(self.case, term));
        let mut lanes = apparent & !doubtful;
        if let Some(state) = cell.map(|cell| &mut self.faults.states[cell.index()]) {
            lanes &= !state.faulty;
            state.faulty |= lanes;
            state.missing |= if kind == Kind::RequiredMissing { lanes } else { 0 };
            state.unjudged |= if kind == Kind::SoftCheckFailed { 0 } else { apparent & doubtful };
        }
        self.faults.all.extend((lanes != 0).then_some(Fault { cell, kind, lanes }));
    }

    /// Counts a cell as unjudged where a term depends on a value that the data lacks.
    #[inline]
    fn note_unknown(&mut self, cell: CellId, among: Lanes, term: Term) {
        self.faults.states[cell.index()].unjudged |= among & self.replay.unknown(self.case, term);
    }

    fn slot(&mut self, id: SlotId) {
        let (case, odd) = (self.case, self.replay.odd[id.index()]);
        let slot = case.circuit.slot(id);
        if let Origin::Recorded(cell) = slot.origin
            && odd != 0
            && !is_outside(case, cell)
        {
            self.faults.states[cell.index()].unjudged |=
                odd & self.holds(case.circuit.cell(cell).asked);
        }
        let Some((cell, question)) = case.circuit.question(id) else { return };
        let (field, is_input) = (case.binding.field(cell), question.role == Role::Input);
        // An answer that a later one has made irrelevant is gone from the data.
        let is_kept = is_input && case.circuit.form.evaluation == Evaluation::InOrder;
        let stays = if is_kept { slot.asked } else { case.circuit.cell(cell).asked };
        let judged = self.holds(slot.asked) & self.holds(stays);
        match case.binding.holding(cell) {
            Holding::Absent | Holding::Blank if is_input => return,
            Holding::Absent => return self.faults.states[cell.index()].unjudged |= judged,
            _ => {}
        }
        self.note_unknown(cell, self.rows.lanes(), stays);
        self.note_unknown(cell, judged, slot.passes);
        let kind = if question.answer.is_choice() { Kind::InvalidCode } else { Kind::InvalidValue };
        // What is no answer is wrong whether or not the question was on the route.
        self.report(Some(cell), kind, odd, &[]);
        let (refused, filled) = (judged & !self.holds(slot.passes), self.rows.filled(field));
        let rests_on = [slot.asked, slot.passes, stays];
        self.report(Some(cell), Kind::RequiredMissing, refused & !filled, &rests_on);
        if refused & filled != 0 {
            let future = self.in_the_future(id, refused & filled, field);
            self.report(Some(cell), Kind::ConstraintBroken, future, &[slot.asked, stays]);
            self.report(Some(cell), Kind::ConstraintBroken, refused & filled & !odd, &rests_on);
        }
    }

    /// A refused date that is still to come was no better on any earlier day, or at another hour.
    fn in_the_future(&mut self, id: SlotId, lanes: Lanes, field: Option<usize>) -> Lanes {
        let (day, slot) = (&self.case.day, self.case.circuit.slot(id));
        let is_later = |&lane: &usize| {
            let date = Type::Date.parse(self.rows.text(field, lane));
            date.is_some_and(|date| date > day.recorded(self.rows, lane).unwrap_or(day.usual))
        };
        let is_date = matches!(slot.answer, AnswerType::Date | AnswerType::DateTime);
        let later = each_lane(if is_date { lanes } else { 0 })
            .filter(is_later)
            .fold(0, |all, lane| all | 1 << lane);
        later & !self.replay.unknown(self.case, slot.passes)
    }

    /// Compares a column with what it should hold wherever nobody answered it.
    fn column(&mut self, id: CellId) {
        let (circuit, field) = (&self.case.circuit, self.case.binding.field(id));
        let (cell, marks) = (circuit.cell(id), self.rows.marks(field));
        let Cell { asked, value, .. } = *cell;
        let filled = marks.filled & !marks.maybe_blank;
        if is_just_an_answer(circuit, cell) {
            let asked = circuit.slot(cell.slots[0]).asked;
            return self.report(
                Some(id),
                Kind::AnsweredOffRoute,
                filled & !self.holds(asked),
                &[asked],
            );
        }
        let on_route = self.holds(asked);
        let answered =
            cell.slots.iter().fold(0, |lanes, &slot| lanes | self.holds(circuit.slot(slot).asked));
        // Most exports have nothing for a statement that was shown.
        let is_shown = matches!(circuit.form[cell.item].kind, ItemKind::Statement(_));
        let compared = match field {
            Some(_) if is_shown => filled,
            Some(_) => self.rows.lanes() & !(answered & on_route) & (on_route | !marks.maybe_blank),
            None => 0,
        };
        if compared == 0 {
            return;
        }
        let (batch, codes) = (&self.replay.batch, self.replay.batch.texts(value.code));
        let differs = each_lane(compared & !(marks.unknown & on_route)).filter(|&lane| {
            let text = self.rows.text(field, lane);
            match value.ty {
                _ if codes[lane] != TextId::BLANK => {
                    !is_text(text, batch.text(codes[lane]), self.case.day.usual)
                }
                Type::Text => {
                    !is_text(text, batch.text(batch.texts(value.term)[lane]), self.case.day.usual)
                }
                Type::Bool => !is_number(
                    text,
                    batch.value(&circuit.terms, value.term, lane),
                    Type::Number,
                    0.0,
                ),
                ty => !is_number(
                    text,
                    batch.numbers(value.term)[lane].into(),
                    ty,
                    self.case.day.usual,
                ),
            }
        });
        let differs = differs.fold(0, |all, lane| all | 1 << lane);
        self.note_unknown(id, compared, value.term);
        self.report(
            Some(id),
            Kind::AnsweredOffRoute,
            differs & filled & !on_route,
            &[asked, value.term],
        );
        self.report(
            Some(id),
            Kind::WrongCalculation,
            differs & (on_route | !filled),
            &[asked, value.term, value.code],
        );
    }

    fn requirements(&mut self) {
        for requirement in &self.case.circuit.requirements {
            let (holds, cell) = (requirement.holds, requirement.cause.cell());
            let (broken, filled) = (
                self.holds(!holds),
                self.rows.filled(cell.and_then(|cell| self.case.binding.field(cell))),
            );
            cell.into_iter().for_each(|cell| self.note_unknown(cell, self.rows.lanes(), holds));
            match requirement.cause {
                Cause::Check(_) | Cause::Stop(_) => {
                    self.report(cell, Kind::CheckFailed, broken, &[holds])
                }
                Cause::Answer(_) => {
                    self.report(cell, Kind::RequiredMissing, broken & !filled, &[holds]);
                    self.report(cell, Kind::ConstraintBroken, broken & filled, &[holds]);
                }
                Cause::Unrolling => self.report(cell, Kind::Unfinished, broken, &[holds]),
                Cause::Depth(_) | Cause::Only | Cause::Plain => {}
            }
        }
    }

    fn test(&mut self, &Test { cell, when, holds }: &Test) {
        let Cell { item, asked, .. } = *self.case.circuit.cell(cell);
        let (kind, broken, asked) = match &self.case.circuit.form[item].kind {
            ItemKind::Invariant(rule) => {
                (Kind::RuleViolated, self.holds(holds.is(rule.never)), Term::TRUE)
            }
            ItemKind::Check(_) => (Kind::SoftCheckFailed, self.holds(!holds), Term::TRUE),
            _ => (Kind::UniverseMismatch, self.holds(holds) ^ self.holds(asked), asked),
        };
        if kind != Kind::SoftCheckFailed {
            self.note_unknown(cell, self.holds(when), holds);
        }
        self.report(Some(cell), kind, self.holds(when) & broken, &[when, holds, asked]);
    }
}
