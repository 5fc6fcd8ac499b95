//! How many different routes finished interviews can take, where nothing jumps back.
//!
//! The conditions under which things are shown are [encoded](encode) as decision
//! [diagrams](diagram), and a [sweep] over them leaves the set of routes.

mod diagram;
mod encode;
mod order;
mod set;
mod sweep;

pub use set::RouteSet;

use num_bigint::BigUint;

use crate::circuit::{Circuit, Origin, Setting, Term};
use crate::model::{ItemId, Kind, Passes, Questionnaire};
use crate::solve::{Goal, Solver};
use crate::trace::{Cue, Interviewer, Line, Script};
use encode::{Detail, Material};

/// The rows with which the routes are counted of a loop that can have any number.
pub const OPEN_ROWS: u32 = 2;
/// A loop whose count can be higher than this is as good as open.
const MOST_ROWS: u32 = 100;
/// With a smaller budget, there is no hope of taking everything into account.
const STEPS_PER_SLOT: usize = 1_000;

/// A number of routes, which may outgrow 64 bits.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Count {
    /// Just so many.
    Exact(BigUint),
    /// No more than this.
    AtMost(BigUint),
    /// Where only loops without a maximum make it so: at most how many have up to two rows.
    Unbounded(Option<BigUint>),
    /// It jumps back, and its states were not followed.
    #[default]
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Routes {
    pub whole: Count,
    /// For each section and loop: the different things that are shown of it, nothing included.
    pub sections: Vec<(ItemId, Count)>,
}

/// Something that may be shown.
pub struct Showing {
    pub item: ItemId,
    pub when: Term,
    pub is_question: bool,
}

/// In document order.
pub fn showings(circuit: &Circuit<'_>, script: &Script) -> Vec<Showing> {
    let adds_row = |line: &&Line| matches!(line.cue, Cue::Ask(slot, _) if matches!(circuit.slot(slot).origin, Origin::AnotherRow(_)));
    let showing = |line: &Line| {
        let item = circuit.cell(line.shown()?).item;
        Some(Showing { item, when: line.when, is_question: line.slot().is_some() })
    };
    let mut all: Vec<Showing> =
        script.lines.iter().filter(|line| !adds_row(line)).filter_map(showing).collect();
    all.sort_by_key(|showing| showing.item);
    all
}

/// The sections and loops that show something.
pub fn sections(form: &Questionnaire) -> impl Iterator<Item = ItemId> {
    let shows =
        |id: &ItemId| (id.0..=form.last_inside(*id).0).any(|inner| form[ItemId(inner)].is_shown());
    form.items()
        .filter(|(_, item)| matches!(item.kind, Kind::Section { .. } | Kind::Loop(_)))
        .map(|(id, _)| id)
        .filter(shows)
}

/// A questionnaire with room for all the rows that its loops can have.
pub struct Unrolled<'f> {
    pub interviewer: Interviewer<'f>,
    /// The loops that can have any number of rows. They have [`OPEN_ROWS`].
    pub open: Vec<ItemId>,
}

impl<'f> Unrolled<'f> {
    pub fn new(solver: &mut Solver<'f>, mut setting: Setting<'f>) -> Self {
        let (form, mut open) = (solver.circuit(0).form, Vec::new());
        for (id, item) in form.items() {
            if item.as_loop().is_some_and(|repeat| {
                repeat.max.is_none()
                    && matches!(repeat.passes, Passes::Count(_) | Passes::Until(_) | Passes::AtWill)
            }) {
                let most = most_rows(solver, id);
                open.extend(most.is_none().then_some(id));
                setting.rows_of.insert(id, most.unwrap_or(OPEN_ROWS));
            }
        }
        Self { interviewer: Interviewer::new(form, setting), open }
    }

    /// The routes through the whole and through some sections, and the set of the former. A larger
    /// `budget`, in steps, makes more counts exact and bounds tighter.
    pub fn count(&mut self, sections: &[ItemId], budget: usize) -> (Routes, RouteSet) {
        let Interviewer { circuit, script } = &mut self.interviewer;
        let (form, shown) = (circuit.form, showings(circuit, script));
        let within = |id: ItemId| {
            let [start, end] = [id.0, form.last_inside(id).0 + 1]
                .map(|border| shown.partition_point(|showing| showing.item.0 < border));
            shown[start..end].iter().map(|showing| showing.when).collect::<Vec<Term>>()
        };
        // Two routes that differ in when a revealed question comes up may show the same sequence.
        let is_again = |origin: &Origin| matches!(origin, Origin::Question { again: true, .. });
        let has_revisits = circuit.slots.iter().any(|slot| is_again(&slot.origin));
        let counted = |count: BigUint, is_exact: bool| {
            if is_exact && !has_revisits { Count::Exact(count) } else { Count::AtMost(count) }
        };
        let (material, size) = (Material::new(circuit, script), circuit.slots.len());
        let all: Vec<Term> = shown.iter().map(|showing| showing.when).collect();
        let mut set = |detail| RouteSet::new(circuit, &material, &all, detail, budget / 3);
        // Where the sweep must forget, hard checks cost more than they tell.
        let detailed = (size * STEPS_PER_SLOT <= budget).then(|| set(Detail::Everything));
        let mut whole = match detailed {
            Some(detailed) if detailed.is_swept => detailed,
            Some(detailed) => {
                std::cmp::min_by_key(detailed, set(Detail::Conditions), RouteSet::count)
            }
            None => set(Detail::Conditions),
        };
        let share = budget / 3 / sections.len().max(1);
        let sections = sections.iter().map(|&id| {
            let own = within(id);
            let exact = whole.is_exact.then(|| whole.count_of(&own, 4 * share)).flatten();
            let count = exact.map(|count| counted(count, true)).unwrap_or_else(|| {
                let alone = RouteSet::new(circuit, &material, &own, Detail::Conditions, share);
                counted(alone.count().min(whole.count()), false)
            });
            (id, count)
        });
        let sections = sections.collect();
        let mut routes = Routes { whole: counted(whole.count(), whole.is_exact), sections };
        self.mark_open(&mut routes);
        (routes, whole)
    }

    fn mark_open(&self, routes: &mut Routes) {
        let form = self.interviewer.circuit.form;
        let loops = form.items().filter(|(_, item)| item.as_loop().is_some());
        let open: Vec<ItemId> =
            loops.map(|(id, _)| id).filter(|&id| self.open.contains(&form.roster(id))).collect();
        let each = routes.sections.iter_mut().map(|(id, count)| (Some(*id), count));
        for (section, count) in each.chain([(None, &mut routes.whole)]) {
            let (Count::Exact(within) | Count::AtMost(within)) = count else { continue };
            let touches = |&id: &ItemId| {
                section.is_none_or(|own| form.encloses(own, id) || form.encloses(id, own))
            };
            if open.iter().any(touches) {
                *count = Count::Unbounded(Some(within.clone()));
            }
        }
    }
}

/// The rows that a loop without a stated maximum is known to stay within.
fn most_rows(solver: &mut Solver<'_>, id: ItemId) -> Option<u32> {
    if let Some(&ceiling) = solver.circuit(0).ceilings.get(&id) {
        return (ceiling <= MOST_ROWS).then_some(ceiling);
    }
    let circuit = solver.circuit(0);
    let visits = circuit.visits[id.index()].iter();
    let beyond =
        visits.filter(|visit| circuit.cell(visit.cell).rows.last().is_some_and(|row| row.generic));
    let goals = beyond.map(|visit| Goal::finishing([visit.entered])).collect();
    solver.find_at(0, goals).is_impossible().then_some(OPEN_ROWS)
}
