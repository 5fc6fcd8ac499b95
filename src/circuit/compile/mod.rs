//! Runs a questionnaire symbolically. Each file is one part of the same [`Compiler`].

mod aggregate;
mod expression;
mod jumps;
mod live;
mod loops;
mod passes;
mod question;
mod walk;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{
    Arguments, Cause, Cell, CellId, Circuit, Datum, Moment, Operand, Origin, Probe, Reading,
    Requirement, Row, Setting, Slot, SlotId, Sort, Term, Terms, Visit, types,
};
use crate::model::{AnswerType, Evaluation, ItemId, Questionnaire, Site, TextFormat, Type};

/// One row of each of some nested loops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct PathId(u32);

const TOP: PathId = PathId(0);

#[derive(Debug)]
struct Path {
    scope: Scope,
    rows: Arc<[Row]>,
}

/// The current row of a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Binding {
    roster: ItemId,
    position: u32,
}

/// Innermost last.
type Scope = SmallVec<[Binding; 3]>;

/// What the compiler knows of a cell so far, beside [`Cell`].
#[derive(Debug)]
struct State {
    path: PathId,
    /// When in a pass the walk last came to it.
    position: u32,
    live: live::Memo,
}

struct Compiler<'f> {
    form: &'f Questionnaire,
    circuit: Circuit<'f>,
    states: Vec<State>,
    cell_at: FxHashMap<(ItemId, PathId), CellId>,
    paths: Vec<Path>,
    path_at: FxHashMap<(PathId, ItemId, u32), PathId>,
    /// By item: the rosters around it.
    rosters_around: Vec<Vec<ItemId>>,
    /// The inputs and items with defaults, by the innermost loop around them.
    preset: FxHashMap<Option<ItemId>, Vec<ItemId>>,
    /// By the loop's own cell.
    rosters: FxHashMap<CellId, loops::Roster>,
    has_missing_codes: bool,
    moment: Moment,
    position: u32,
    visits: u32,
    /// What statements on shared pages require when the interview ends.
    held_stops: Vec<(CellId, Term)>,
    /// Outside values, by name and arguments.
    outside: FxHashMap<(Arc<str>, Type, Arguments), Term>,
    /// The items read by the operand that is being compiled.
    readings: Vec<Reading>,
    jumps: jumps::Jumps,
    passes: passes::Passes,
    live: live::Live,
    questions: question::Questions,
}

pub fn compile<'f>(form: &'f Questionnaire, setting: Setting<'f>) -> Circuit<'f> {
    let mut compiler = Compiler::new(form, setting);
    compiler.interview();
    compiler.circuit.jumps_back = !compiler.jumps.cycles.is_empty();
    compiler.circuit.requirements.sort_by_key(|requirement| requirement.moment);
    compiler.circuit
}

impl<'f> Compiler<'f> {
    fn new(form: &'f Questionnaire, setting: Setting<'f>) -> Self {
        let circuit = Circuit {
            form,
            setting,
            terms: Terms::default(),
            types: types::of_items(form),
            names: form.column_names(),
            cells: Vec::new(),
            cells_of: vec![Vec::new(); form.item_count()],
            slots: Vec::new(),
            requirements: Vec::new(),
            visits: vec![Vec::new(); form.item_count()],
            probes: vec![Vec::new(); form.item_count()],
            worded: vec![Vec::new(); form.item_count()],
            ceilings: FxHashMap::default(),
            jumps_back: false,
            first_readers: FxHashMap::default(),
            stands_for: FxHashMap::default(),
            read_beyond: Vec::new(),
            extents: FxHashMap::default(),
            sizes: FxHashMap::default(),
            goes_on: Term::FALSE,
            carries: Vec::new(),
            last_pass: Moment(0),
            in_last_pass: Term::TRUE,
            uncertain: Vec::new(),
            outcomes: Vec::new(),
        };
        Self {
            form,
            states: Vec::new(),
            cell_at: FxHashMap::default(),
            paths: vec![Path { scope: Scope::new(), rows: Arc::default() }],
            path_at: FxHashMap::default(),
            rosters_around: form.items().map(|(id, _)| form.rosters_around(id)).collect(),
            preset: walk::preset_items(form),
            rosters: FxHashMap::default(),
            has_missing_codes: form
                .items()
                .filter_map(|(_, item)| item.question())
                .any(|q| q.choices.iter().any(|c| c.missing || !q.answer.is_choice())),
            moment: Moment(0),
            position: 0,
            visits: 0,

            held_stops: Vec::new(),
            outside: FxHashMap::default(),
            readings: Vec::new(),
            jumps: jumps::Jumps::new(form),
            passes: passes::Passes::default(),
            live: live::Live::default(),
            questions: question::Questions::new(&circuit.setting),
            circuit,
        }
    }

    fn terms(&mut self) -> &mut Terms {
        &mut self.circuit.terms
    }

    fn is_live(&self) -> bool {
        self.form.evaluation == Evaluation::Live
    }

    fn cell_mut(&mut self, cell: CellId) -> &mut Cell {
        &mut self.circuit.cells[cell.index()]
    }

    fn cell(&mut self, item: ItemId, path: PathId) -> CellId {
        let new = CellId(self.states.len() as u32);
        let cell = *self.cell_at.entry((item, path)).or_insert(new);
        if cell == new {
            let rows = self.paths[path.0 as usize].rows.clone();
            let is_loop = self.form[item].as_loop().is_some();
            let value =
                Datum::blank(if is_loop { Type::Number } else { self.circuit.types[item.index()] });
            self.circuit.cells.push(Cell {
                item,
                rows,
                asked: Term::FALSE,
                value,
                slots: Vec::new(),
            });
            self.circuit.cells_of[item.index()].push(cell);
            self.states.push(State { path, position: u32::MAX, live: live::Memo::default() });
            self.carry_in(cell);
        }
        cell
    }

    fn scope_of(&self, cell: CellId) -> Scope {
        self.paths[self.states[cell.index()].path.0 as usize].scope.clone()
    }

    /// The rows in which an item is read from a scope, if the scope has a row for each of its loops.
    fn locate(&self, item: ItemId, scope: &[Binding]) -> Option<PathId> {
        let rosters = &self.rosters_around[item.index()];
        rosters.iter().enumerate().try_fold(TOP, |path, (depth, &roster)| {
            // A loop may stand inside another over the same roster; then each has its own row.
            let inner = rosters[depth + 1..].iter().filter(|&&other| other == roster).count();
            let binding =
                scope.iter().rev().filter(|binding| binding.roster == roster).nth(inner)?;
            self.path_at.get(&(path, roster, binding.position)).copied()
        })
    }

    fn tick(&mut self) -> Moment {
        let now = self.moment;
        self.moment = now.next();
        now
    }

    fn require(&mut self, holds: Term, cause: Cause) {
        if holds != Term::TRUE {
            let moment = self.tick();
            self.circuit.requirements.push(Requirement { holds, cause, moment });
        }
    }

    fn add_slot(&mut self, origin: Origin, answer: AnswerType, asked: Term) {
        let (moment, offers, profile) = (self.tick(), Vec::new(), Vec::new());
        let (required, passes) = (Term::FALSE, Term::TRUE);
        self.circuit.slots.push(Slot {
            origin,
            answer,
            moment,
            asked,
            required,
            passes,
            offers,
            default: None,
            profile,
        });
    }

    /// A slot that takes any value of a type, or none, and the term that reads it.
    fn open_slot(&mut self, origin: Origin, ty: Type, asked: Term) -> (SlotId, Term) {
        let certain = matches!(origin, Origin::Today | Origin::Clock | Origin::Random);
        let answer = match ty {
            Type::Bool => AnswerType::Single,
            Type::Number => AnswerType::Decimal,
            Type::Date => AnswerType::Date,
            Type::DateTime => AnswerType::DateTime,
            Type::Time => AnswerType::Time,
            Type::Text => AnswerType::Text(TextFormat::Plain),
        };
        let typed = Some(Sort::from(ty)).filter(|&sort| sort != Sort::Bool);
        let codes =
            if typed.is_none() { Arc::from([self.terms().text("true")]) } else { Arc::default() };
        let slot = self.terms().declare(codes, false, typed, certain);
        self.add_slot(origin, answer, asked);
        let state = &mut self.circuit.slots[slot.index()];
        state.required = Term::from_bool(certain);
        state
            .offers
            .extend(typed.is_none().then_some(super::Offer { offered: Term::TRUE, choice: None }));
        let leaves = self.circuit.terms.leaves(slot);
        (slot, leaves.typed.unwrap_or(leaves.given))
    }

    /// The moment from which a revisit can happen: as soon as what it reads is answered.
    fn moment_for(&self, cell: CellId, terms: [Term; 2]) -> Moment {
        let first = self.states[cell.index()].live.first_moment.filter(|_| self.live.revisiting());
        first.map_or(self.moment, |first| {
            terms.iter().map(|&term| self.circuit.known_at(term)).fold(first, Moment::max)
        })
    }

    fn record_visit(&mut self, cell: CellId, arrives: Term, entered: Term) {
        let (moment, again) = (self.moment_for(cell, [arrives, entered]), self.live.revisiting());
        let item = self.circuit.cell(cell).item;
        self.visits += 1;
        self.circuit.visits[item.index()].push(Visit {
            cell,
            moment,
            turn: self.moment,
            arrives,
            entered,
            again,
            order: self.visits,
        });
        self.states[cell.index()].live.first_moment.get_or_insert(moment);
    }

    fn record_probe(&mut self, cell: CellId, site: Site, when: Term, test: Operand<'f>) {
        let moment = self.moment_for(cell, [when, test.term]);
        let item = self.circuit.cell(cell).item;
        self.circuit.probes[item.index()].push(Probe {
            cell,
            site,
            moment,
            pass: self.passes.current,
            when,
            test,
        });
    }
}
