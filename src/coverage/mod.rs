//! What interviews can cover, how much of it is feasible, and how much some interviews did.

mod classes;
pub mod routes;
mod target;
pub mod words;

pub use classes::{Class, classes};
pub use target::{Criterion, Target, targets};

use rustc_hash::FxHashSet;

use crate::solve::{Goal, Outcome, Solver};

/// A target, and what is known of it.
#[derive(Clone, Debug)]
pub struct Tally {
    pub target: Target,
    /// The interviews that met it.
    pub count: u64,
    pub status: Status,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Covered,
    /// Some finished interview would cover it.
    Gap,
    /// No finished interview can, so it does not count.
    Infeasible,
    Undecided,
}

/// How many of a criterion's targets are covered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Share {
    /// Those that an interview met.
    pub covered: usize,
    /// Those that some finished interview can meet, covered or not.
    pub feasible: usize,
    /// Those that it is proved none can.
    pub infeasible: usize,
    /// Those of which neither is known.
    pub undecided: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Coverage {
    pub tallies: Vec<Tally>,
}

impl Coverage {
    /// Asks the solver about each target that no interview met.
    pub fn new(solver: &mut Solver<'_>, counts: impl IntoIterator<Item = (Target, u64)>) -> Self {
        let counts: Vec<(Target, u64)> = counts.into_iter().collect();
        prepare(
            solver,
            &counts
                .iter()
                .filter(|(_, count)| *count == 0)
                .map(|(target, _)| target)
                .collect::<Vec<_>>(),
        );
        let tallies = counts.into_iter().map(|(target, count)| {
            let status = match (count == 0).then(|| find(solver, &target)) {
                None => Status::Covered,
                Some(Outcome::Found(_)) => Status::Gap,
                Some(Outcome::Impossible(_)) => Status::Infeasible,
                Some(Outcome::Undecided(_)) => Status::Undecided,
            };
            Tally { target, count, status }
        });
        Self { tallies: tallies.collect() }
    }

    pub fn share(&self, criterion: Criterion) -> Share {
        let count = |status| {
            self.tallies
                .iter()
                .filter(|tally| tally.target.criterion() == criterion && tally.status == status)
                .count()
        };
        let covered = count(Status::Covered);
        Share {
            covered,
            feasible: covered + count(Status::Gap),
            infeasible: count(Status::Infeasible),
            undecided: count(Status::Undecided),
        }
    }
}

/// Has the solver meet many of some targets with each respondent.
fn prepare(solver: &mut Solver<'_>, targets: &[&Target]) {
    /// Fewer choices of one question are as quickly found one by one.
    const MANY: usize = 24;
    let mut goals = Vec::new();
    for own in targets.chunk_by(|one, other| one.item() == other.item()) {
        let choices: FxHashSet<usize> = own
            .iter()
            .filter_map(|target| if let Target::Choice(_, n) = target { Some(*n) } else { None })
            .collect();
        let circuit = solver.circuit_mut(0);
        let cells = circuit.cells_of[own[0].item().index()].iter();
        let first_slot = cells.filter_map(|&cell| circuit.cell(cell).slots.first().copied()).next();
        if let Some(slot) = first_slot.filter(|_| choices.len() >= MANY) {
            let offers = circuit.slot(slot).offers.iter().enumerate();
            let wanted =
                offers.filter(|(_, offer)| offer.choice.is_some_and(|n| choices.contains(&n)));
            let options = wanted.map(|(option, _)| option).collect();
            solver.expect_picks(slot, options);
        } else {
            let ways = own.iter().filter_map(|target| target.ways(circuit).into_iter().next());
            goals.extend(ways.map(Goal::finishing));
        }
    }
    solver.expect(|_| goals);
}

/// A finished interview that covers a target.
pub fn find(solver: &mut Solver<'_>, target: &Target) -> Outcome {
    solver.find(|circuit| target.ways(circuit).into_iter().map(Goal::finishing).collect())
}
