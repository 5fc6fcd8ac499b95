//! A questionnaire as a function of its answers.
//!
//! Compiling runs the interview once symbolically, with loops unrolled. Each time a question may be
//! asked becomes a [`Slot`], and everything else (who is asked, what is refused, each computed
//! value) becomes a [`Term`] over the slots. What an interview means is decided here and only
//! here: the evaluator and the solver just read terms.

mod compile;
mod datum;
mod plain;
mod ranges;
mod term;
mod types;

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use datum::Datum;
pub use ranges::{Bound, Range, ranges};
pub use term::{
    Arguments, Leaves, Node, Order, SlotId, Sort, Substitution, Term, Terms, calculate,
};

use crate::model::{AnswerType, Expr, ItemId, Profile, Questionnaire, Site, Type};

/// How to compile.
#[derive(Clone, Debug)]
pub struct Setting<'f> {
    pub purpose: Purpose,
    pub today: Today,
    /// The rows to unroll of a loop that has no small maximum; nested loops get fewer.
    pub rows: u32,
    /// Other row counts for particular loops.
    pub rows_of: FxHashMap<ItemId, u32>,
    /// Each computed value gets an [`Origin::Recorded`] slot.
    pub records: bool,
    /// Work out which variant of each text is shown, and its fills. A proof always does.
    pub wordings: bool,
    pub profile: Option<&'f Profile>,
    /// Consider only respondents for whom this holds.
    pub only: Option<&'f Expr>,
    /// Consider only respondents whose route is not [uncertain](Questionnaire::uncertain).
    pub is_certain: bool,
    /// Consider only [plain](Circuit::plainness) interviews.
    pub is_plain: bool,
}

impl Setting<'_> {
    /// The rows that generated data has for a loop with no stated maximum.
    pub const DATA_ROWS: u32 = 10;

    pub fn new(purpose: Purpose, today: Today) -> Self {
        Self {
            purpose,
            today,
            records: purpose == Purpose::Audit,
            wordings: false,
            rows: Self::DATA_ROWS,
            rows_of: FxHashMap::default(),
            profile: None,
            only: None,
            is_certain: false,
            is_plain: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// One pass, which the evaluator repeats with [`Circuit::carries`] after a backward jump.
    Run,
    /// One pass over a finished row, which may have come back to the target of any backward jump.
    Audit,
    /// Backward jumps are followed for so many more passes. Without its [`Cause::Depth`]
    /// requirements the circuit covers every longer interview too, by leaving values free.
    Prove { passes: u32 },
    /// An interview that is broken off and taken again, on an instrument that keeps old answers.
    GoBack,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Today {
    Fixed(f64),
    /// A slot: interviews take place on this day unless a later one is needed, or another recorded.
    Likely(f64),
}

impl Today {
    pub fn day(self) -> f64 {
        let (Self::Fixed(day) | Self::Likely(day)) = self;
        day
    }
}

/// A point in the interview: how many slots and requirements have been passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Moment(pub u32);

impl Moment {
    pub const END: Self = Self(u32::MAX);

    #[must_use]
    pub fn next(self) -> Self {
        Self(self.0.saturating_add(1))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CellId(pub u32);

impl CellId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An item in one row of each loop around it, as it stands when the interview ends.
#[derive(Clone, Debug)]
pub struct Cell {
    pub item: ItemId,
    /// A loop has a cell for itself, and one for each of its rows.
    pub rows: Arc<[Row]>,
    /// On the route: shown, computed or entered.
    pub asked: Term,
    pub value: Datum,
    pub slots: Vec<SlotId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Row {
    /// From 0.
    pub position: u32,
    /// What stands between the brackets of a column's name: its number or code.
    pub label: Arc<str>,
    /// Stands for any row past those that were unrolled.
    pub generic: bool,
}

#[derive(Clone, Debug)]
pub struct Slot {
    pub origin: Origin,
    pub answer: AnswerType,
    pub moment: Moment,
    /// Where it is asked. Elsewhere it is blank.
    pub asked: Term,
    pub required: Term,
    /// Whether what was answered is accepted, if it was asked.
    pub passes: Term,
    /// By option, in the order of [`Leaves::codes`].
    pub offers: Vec<Offer>,
    /// What it holds unless somebody changes it.
    pub default: Option<Datum>,
    /// The profile's `answers` for it, each with its condition.
    pub profile: Vec<(Term, usize)>,
}

#[derive(Clone, Copy, Debug)]
pub struct Offer {
    pub offered: Term,
    /// The question's choice; `None` for a roster's row.
    pub choice: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    /// A question, input or random draw. `again` is set when the interview has come back to it.
    Question {
        cell: CellId,
        again: bool,
    },
    /// Whether the interviewer adds this row.
    AnotherRow(CellId),
    Today,
    /// The time of day.
    Clock,
    Random,
    Unknown(Arc<str>),
    /// Lets an audit put the value in the data in place of a computed one, which is its default.
    Recorded(CellId),
    /// Whether the interview comes back to this item by a backward jump.
    Resumed(CellId),
    /// Whether the respondent goes back instead of answering this question.
    TurnsBack(CellId),
    /// A value that a proof leaves free. It is blank in a real interview.
    Free,
    /// What the previous pass left.
    Carried,
}

/// Something that must hold for the interview to go on, other than an answer being accepted.
#[derive(Clone, Debug)]
pub struct Requirement {
    pub holds: Term,
    pub cause: Cause,
    pub moment: Moment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// A hard check.
    Check(CellId),
    /// A statement that stops the interview.
    Stop(CellId),
    /// An answer, judged again once what it depends on is known.
    Answer(CellId),
    /// The interview fits in what was unrolled of this loop, or of backward jumps.
    Depth(Option<ItemId>),
    /// Keeps the passes of an unrolled interview in step.
    Unrolling,
    /// [`Setting::only`] and [`Setting::is_certain`].
    Only,
    /// [`Setting::is_plain`].
    Plain,
}

impl Cause {
    pub fn cell(self) -> Option<CellId> {
        if let Self::Check(cell) | Self::Stop(cell) | Self::Answer(cell) = self {
            Some(cell)
        } else {
            None
        }
    }
}

/// One time that the interview may come to an item.
#[derive(Clone, Debug)]
pub struct Visit {
    pub cell: CellId,
    /// What must have been passed to get here.
    pub moment: Moment,
    /// When a person does. That is later for what a later answer reveals, which waits for the end.
    pub turn: Moment,
    /// The interview gets here, whatever the item's own condition says.
    pub arrives: Term,
    pub entered: Term,
    /// Only a later answer brings the interview back here.
    pub again: bool,
    /// Its place among all visits.
    pub order: u32,
}

/// One time that a variant of an item's text may be shown.
#[derive(Clone, Debug)]
pub struct Worded {
    pub cell: CellId,
    /// Its place among the item's wordings.
    pub nth: usize,
    pub used: Term,
    pub fills: Vec<Datum>,
}

/// One time that one of an item's expressions may be worked out.
#[derive(Clone, Debug)]
pub struct Probe<'f> {
    pub cell: CellId,
    pub site: Site,
    pub moment: Moment,
    /// Which pass it is in, from 0, where backward jumps are unrolled.
    pub pass: u32,
    pub when: Term,
    pub test: Operand<'f>,
}

/// A condition as its author built it from `and`, `or` and `not`.
#[derive(Clone, Debug)]
pub struct Operand<'f> {
    /// `None` for a jump without a condition.
    pub expr: Option<&'f Expr>,
    pub term: Term,
    pub shape: Shape<'f>,
}

#[derive(Clone, Debug)]
pub enum Shape<'f> {
    /// With the items that it reads directly.
    Atom(Vec<Reading>),
    Not(Box<Operand<'f>>),
    And(Vec<Operand<'f>>),
    Or(Vec<Operand<'f>>),
}

#[derive(Clone, Copy, Debug)]
pub struct Reading {
    pub item: ItemId,
    pub asked: Term,
    pub value: Datum,
}

impl<'f> Operand<'f> {
    pub fn parts(&self) -> &[Operand<'f>] {
        match &self.shape {
            Shape::Atom(_) => &[],
            Shape::Not(inner) => std::slice::from_ref(inner),
            Shape::And(parts) | Shape::Or(parts) => parts,
        }
    }

    /// This operand and all inside it, parents first.
    pub fn flatten(&self) -> Vec<&Operand<'f>> {
        let mut all = vec![self];
        all.extend(self.parts().iter().flat_map(Self::flatten));
        all
    }

    pub fn readings(&self) -> &[Reading] {
        if let Shape::Atom(readings) = &self.shape { readings } else { &[] }
    }
}

#[derive(Clone, Debug)]
pub struct Circuit<'f> {
    pub form: &'f Questionnaire,
    pub setting: Setting<'f>,
    pub terms: Terms,
    /// Each item's type.
    pub types: Vec<Type>,
    /// Each item's name in the data layout.
    pub names: Vec<String>,
    pub cells: Vec<Cell>,
    /// By item.
    pub cells_of: Vec<Vec<CellId>>,
    pub slots: Vec<Slot>,
    /// In order of their moments.
    pub requirements: Vec<Requirement>,
    /// By item.
    pub visits: Vec<Vec<Visit>>,
    /// By item.
    pub probes: Vec<Vec<Probe<'f>>>,
    /// By item, under [`Setting::wordings`].
    pub worded: Vec<Vec<Worded>>,
    /// The highest count that each loop is expected to have, where one can be read off.
    pub ceilings: FxHashMap<ItemId, u32>,
    /// Some jump leads back.
    pub jumps_back: bool,
    /// For each random or unknown value, the cell whose expression first reads it; for a carried
    /// one, the cell that it is carried into.
    pub first_readers: FxHashMap<SlotId, CellId>,
    /// For each value that cannot be worked out, the operation and arguments that it stands for.
    pub stands_for: FxHashMap<SlotId, (Arc<str>, Arguments)>,
    /// The items that may be read by number in a row past those that were unrolled.
    pub read_beyond: Vec<ItemId>,
    /// By generic row: its number, and the loop's count after it if that number does not heed the count.
    pub extents: FxHashMap<CellId, [Term; 2]>,
    /// By a loop's row: the profile's entries for the loop's size, each with its condition.
    pub sizes: FxHashMap<CellId, Vec<(Term, usize)>>,
    /// Under [`Purpose::Run`]: whether the pass ends in a backward jump.
    pub goes_on: Term,
    /// Under [`Purpose::Run`]: what each carried slot holds in the next pass.
    pub carries: Vec<(SlotId, Term)>,
    /// Where the last unrolled pass starts.
    pub last_pass: Moment,
    /// Whether the interview gets to that pass.
    pub in_last_pass: Term,
    /// [`Questionnaire::uncertain`].
    pub uncertain: Vec<Term>,
    /// Each way to end by a jump that names an outcome.
    pub outcomes: Vec<(&'f str, Term)>,
}

impl<'f> Circuit<'f> {
    pub fn new(form: &'f Questionnaire, setting: Setting<'f>) -> Self {
        let mut circuit = compile::compile(form, setting);
        for holds in if circuit.setting.is_plain { circuit.plainness() } else { Vec::new() } {
            let moment = Moment(circuit.known_at(holds).0.saturating_sub(1));
            circuit.requirements.push(Requirement { holds, cause: Cause::Plain, moment });
        }
        circuit
    }

    pub fn cell(&self, cell: CellId) -> &Cell {
        &self.cells[cell.index()]
    }

    #[inline]
    pub fn slot(&self, slot: SlotId) -> &Slot {
        &self.slots[slot.index()]
    }

    pub fn slot_ids(&self) -> impl DoubleEndedIterator<Item = SlotId> + use<> {
        (0..self.slots.len() as u32).map(SlotId)
    }

    pub fn cell_ids(&self) -> impl Iterator<Item = CellId> + use<> {
        (0..self.cells.len() as u32).map(CellId)
    }

    /// The question that a slot asks, and its cell.
    pub fn question(&self, slot: SlotId) -> Option<(CellId, &'f crate::model::Question)> {
        let Origin::Question { cell, .. } = self.slot(slot).origin else { return None };
        Some((cell, self.form[self.cell(cell).item].question()?))
    }

    /// A cell's name in the data layout, such as `age[2]`.
    pub fn column_name(&self, cell: CellId) -> String {
        let cell = self.cell(cell);
        cell.rows.iter().fold(self.names[cell.item.index()].clone(), |name, row| {
            format!("{name}[{}]", row.label)
        })
    }

    /// The first moment at which a term is known.
    pub fn known_at(&self, term: Term) -> Moment {
        self.terms
            .stage(term)
            .checked_sub(1)
            .map_or(Moment(0), |slot| self.slots[slot].moment.next())
    }

    pub fn probes_at(&self, item: ItemId, site: Site) -> impl Iterator<Item = &Probe<'f>> {
        self.probes[item.index()].iter().filter(move |probe| probe.site == site)
    }
}
