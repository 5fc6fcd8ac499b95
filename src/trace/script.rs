//! What can happen in one pass of a circuit, in the order in which a person meets it.

use rustc_hash::FxHashMap;

use super::{ADD_ROW, Action, NO_MORE_ROWS, Step, TODAY, Trace};
use crate::circuit::{CellId, Circuit, Moment, Origin, SlotId, Term, Visit};
use crate::interview::{Batch, has_lane};
use crate::model::Role;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    /// A question, or whether to add the row that the cell stands for.
    Ask(SlotId, CellId),
    /// A value that no respondent gives.
    Take(SlotId),
    /// A statement or a read-only question.
    Show(CellId),
    /// A requirement fails, by its place in the circuit.
    Fail(usize),
}

#[derive(Clone, Debug)]
pub struct Line {
    pub cue: Cue,
    /// Whether it happens. It reads only the slots of earlier lines.
    pub when: Term,
    /// As a trace names it.
    pub name: String,
    place: Place,
}

/// Lines are sorted by how many slots come first, then by moment, and a slot after all else.
type Place = (usize, bool, Moment, u32);

/// Of something other than a slot, which reads some terms.
fn place(circuit: &Circuit<'_>, moment: Moment, order: u32, reads: &[Term]) -> Place {
    let passed = circuit.slots.partition_point(|slot| slot.moment < moment);
    let stage = reads.iter().map(|&term| circuit.terms.stage(term)).fold(passed, usize::max);
    (stage, false, moment, order)
}

impl Line {
    pub fn slot(&self) -> Option<SlotId> {
        if let Cue::Ask(slot, _) | Cue::Take(slot) = self.cue { Some(slot) } else { None }
    }

    /// What it puts on the screen.
    pub fn shown(&self) -> Option<CellId> {
        if let Cue::Ask(_, cell) | Cue::Show(cell) = self.cue { Some(cell) } else { None }
    }
}

/// Every slot has a line, in the slots' order.
#[derive(Clone, Debug)]
pub struct Script {
    pub lines: Vec<Line>,
}

impl Script {
    pub fn new(circuit: &mut Circuit<'_>) -> Self {
        let mut lines = Vec::new();
        let shown = passive(circuit).into_iter();
        let shown = shown.map(|(moment, order, cell, when)| (moment, order, Cue::Show(cell), when));
        let failing = circuit.requirements.iter().enumerate().map(|(n, requirement)| {
            (requirement.moment, u32::MAX, Cue::Fail(n), !requirement.holds)
        });
        for (moment, order, cue, when) in shown.chain(failing) {
            let name =
                if let Cue::Show(cell) = cue { circuit.column_name(cell) } else { "".into() };
            lines.push(Line { cue, when, name, place: place(circuit, moment, order, &[when]) });
        }
        let mut uses = FxHashMap::default();
        for (id, slot) in circuit.slot_ids().zip(&circuit.slots) {
            let (cue, name) = cue_of(circuit, id, &mut uses);
            let place = (id.index(), true, slot.moment, 0);
            lines.push(Line { cue, when: slot.asked, name, place });
        }
        lines.sort_by_key(|line| line.place);
        Self { lines }
    }

    /// The first line that comes after a visit, and at which some terms are known.
    pub fn line_after(&self, circuit: &Circuit<'_>, visit: &Visit, terms: &[Term]) -> usize {
        let place = place(circuit, visit.turn, visit.order, terms);
        self.lines.partition_point(|line| line.place <= place)
    }

    /// What a batch must [include](Batch::include) to follow the script.
    pub fn terms(&self) -> impl Iterator<Item = Term> {
        self.lines.iter().map(|line| line.when)
    }

    /// What a finished lane did. The circuit must hold the whole interview in one pass.
    pub fn trace(&self, circuit: &Circuit<'_>, batch: &Batch, lane: usize) -> Trace {
        let mut recorder = Recorder::default();
        self.record(circuit, batch, lane, &mut recorder);
        recorder.trace
    }

    /// Adds what a lane did in one pass.
    pub fn record(&self, circuit: &Circuit<'_>, batch: &Batch, lane: usize, to: &mut Recorder) {
        for line in self.lines.iter().filter(|line| has_lane(batch.holds(line.when), lane)) {
            let is_told = !line.name.is_empty();
            let answer =
                line.slot().filter(|_| is_told).map(|slot| spell(circuit, batch, slot, lane));
            to.note(circuit, line, answer.unwrap_or_default());
        }
    }
}

/// Builds a trace from what happens.
#[derive(Clone, Debug, Default)]
pub struct Recorder {
    pub trace: Trace,
    draws: Draws,
}

impl Recorder {
    pub fn note(&mut self, circuit: &Circuit<'_>, line: &Line, answer: String) {
        match line.cue {
            Cue::Ask(..) => self.show(line.name.clone(), Some(answer)),
            Cue::Show(_) => self.show(line.name.clone(), None),
            Cue::Take(slot) if !line.name.is_empty() => {
                let name = self.draws.name(circuit, slot, &line.name);
                if !answer.is_empty() || circuit.slot(slot).default.is_some() {
                    self.trace.given.insert(name, answer);
                }
            }
            Cue::Take(_) | Cue::Fail(_) => {}
        }
    }

    pub fn show(&mut self, question: String, answer: Option<String>) {
        if let Some(last) = self.trace.steps.last_mut() {
            last.next = Some(question.clone());
        }
        let action = if answer.is_some() { Action::Answer } else { Action::Read };
        let answer = answer.unwrap_or_default();
        self.trace.steps.push(Step { question, answer, action, next: None });
    }
}

/// A slot's answer as a trace spells it.
pub fn spell(circuit: &Circuit<'_>, batch: &Batch, slot: SlotId, lane: usize) -> String {
    match circuit.slot(slot).origin {
        Origin::AnotherRow(_) if has_lane(batch.filled(slot), lane) => ADD_ROW.into(),
        Origin::AnotherRow(_) => NO_MORE_ROWS.into(),
        _ => batch.spell_answer(circuit, slot, lane),
    }
}

/// How often each random item has been drawn, since a jump back draws it again.
#[derive(Clone, Debug, Default)]
pub struct Draws(FxHashMap<CellId, u32>);

impl Draws {
    /// The name of a slot's value among what is given, this time that it is taken.
    pub fn name(&mut self, circuit: &Circuit<'_>, slot: SlotId, name: &str) -> String {
        let Some((cell, _)) = circuit.question(slot) else { return name.into() };
        numbered(name, *self.0.entry(cell).and_modify(|nth| *nth += 1).or_insert(1))
    }
}

fn numbered(name: &str, nth: u32) -> String {
    if nth == 1 { name.into() } else { format!("{name}#{nth}") }
}

fn cue_of(circuit: &Circuit<'_>, id: SlotId, uses: &mut FxHashMap<String, u32>) -> (Cue, String) {
    let mut outside = |what: &str| {
        let reader = circuit.first_readers.get(&id).map(|&cell| circuit.column_name(cell));
        let name = reader
            .filter(|reader| !reader.is_empty() && reader != what)
            .map_or_else(|| what.to_owned(), |reader| format!("{what} in {reader}"));
        numbered(&name, *uses.entry(name.clone()).and_modify(|nth| *nth += 1).or_insert(1))
    };
    let is_asked = circuit.question(id).is_none_or(|(_, question)| question.role == Role::Asked);
    let name = match &circuit.slot(id).origin {
        &(Origin::Question { cell, .. } | Origin::AnotherRow(cell)) if is_asked => {
            return (Cue::Ask(id, cell), circuit.column_name(cell));
        }
        &Origin::Question { cell, .. } => circuit.column_name(cell),
        Origin::Today => TODAY.into(),
        Origin::Clock => "time of day".into(),
        Origin::Random => outside("random()"),
        Origin::Unknown(name) => outside(name),
        _ => String::new(),
    };
    (Cue::Take(id), name)
}

/// Each time that something may be shown which takes no answer.
fn passive(circuit: &mut Circuit<'_>) -> Vec<(Moment, u32, CellId, Term)> {
    let Circuit { form, terms, visits, cells, slots, .. } = circuit;
    let mut all = Vec::new();
    for (id, item) in form.items().filter(|(_, item)| item.is_shown()) {
        if item.question().is_some_and(|question| question.locked.is_none()) {
            continue;
        }
        for visit in visits[id.index()].iter().filter(|visit| visit.entered != Term::FALSE) {
            let own = cells[visit.cell.index()].slots.iter().map(|slot| &slots[slot.index()]);
            let slot = own.filter(|slot| slot.moment >= visit.moment).find(|slot| {
                slot.asked == visit.entered
                    || terms.node(slot.asked).children().contains(&visit.entered)
                    || visit.entered == Term::TRUE
            });
            let when = terms.and(visit.entered, !slot.map_or(Term::FALSE, |slot| slot.asked));
            all.extend((when != Term::FALSE).then_some((
                visit.turn,
                visit.order,
                visit.cell,
                when,
            )));
        }
    }
    all
}
