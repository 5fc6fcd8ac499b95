//! A set of routes, each told by which of some conditions hold.

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::diagram::{Diagrams, Set};
use super::encode::{Detail, Encoded, Material, encode};
use super::sweep::sweep;
use crate::circuit::{Circuit, Term};

/// It holds every route of a finished interview.
pub struct RouteSet {
    diagrams: Diagrams,
    routes: Set,
    /// The conditions that make a route, by level.
    gates: Vec<(u32, Term)>,
    count: BigUint,
    /// The sweep forgot nothing.
    pub(super) is_swept: bool,
    /// It holds no others.
    pub is_exact: bool,
}

impl RouteSet {
    pub(super) fn new(
        circuit: &mut Circuit<'_>,
        material: &Material,
        shown: &[Term],
        detail: Detail,
        budget: usize,
    ) -> Self {
        let Encoded { mut diagrams, constraints, gates, is_exact } =
            encode(circuit, material, shown, detail, budget / 4);
        diagrams.budget = budget;
        let levels: Vec<u32> = gates.iter().map(|&(level, _)| level).collect();
        let (routes, is_swept) = sweep(&mut diagrams, constraints, &levels, is_exact);
        let count = count(&diagrams, routes, &gates);
        Self { diagrams, routes, gates, count, is_swept, is_exact: is_exact && is_swept }
    }

    pub fn count(&self) -> BigUint {
        self.count.clone()
    }

    /// The routes that differ in some of the conditions, unless that takes more than the budget.
    pub fn count_of(&mut self, conditions: &[Term], budget: usize) -> Option<BigUint> {
        let conditions: rustc_hash::FxHashSet<Term> =
            conditions.iter().map(|one| one.positive()).collect();
        let mut kept = self.gates.clone();
        kept.retain(|(_, gate)| conditions.contains(gate));
        self.diagrams.budget = budget;
        let is_other = |level| kept.binary_search_by_key(&level, |gate| gate.0).is_err();
        let part = self.diagrams.forget(&[self.routes], &is_other)[0];
        self.diagrams.is_sound().then(|| count(&self.diagrams, part, &kept))
    }

    /// Drops the routes on which all the conditions hold that are `needed`. Gives false, and drops
    /// none, if that takes more than the budget.
    pub fn exclude(&mut self, needed: impl Fn(Term) -> bool, budget: usize) -> bool {
        let excluded = self.gates.iter().rev().fold(Set::ALL, |rest, &(level, gate)| {
            match (needed(gate), needed(!gate)) {
                (false, false) => rest,
                (true, _) => self.diagrams.split(level, [Set::NONE, rest]),
                (false, true) => self.diagrams.split(level, [rest, Set::NONE]),
            }
        });
        self.diagrams.budget = budget;
        let left = self.diagrams.choose(excluded, Set::NONE, self.routes);
        if self.diagrams.is_sound() {
            self.routes = left;
        }
        self.diagrams.is_sound()
    }

    /// Each condition or its opposite, on a route for which their weights come to the least.
    pub fn lightest(&self, weight: &impl Fn(Term) -> i64) -> Option<Vec<Term>> {
        let (diagrams, set, gates) = (&self.diagrams, self.routes, &self.gates[..]);
        // By set: the least weight, beyond what each gate has at best.
        let excess = |term: Term| weight(term) - weight(term).min(weight(!term));
        let mut least = FxHashMap::from_iter([(Set::ALL, 0)]);
        let best_side = |least: &FxHashMap<Set, i64>, part: Set| {
            let (gate, sides) =
                (gates.get(place(diagrams, part, gates))?.1, diagrams.test(part).sides);
            [!gate, gate]
                .into_iter()
                .zip(sides)
                .filter_map(|(term, side)| Some((excess(term) + least.get(&side)?, term, side)))
                .min_by_key(|side| side.0)
        };
        for part in diagrams.parts(&[set]) {
            least.extend(best_side(&least, part).map(|(weight, ..)| (part, weight)));
        }
        let mut at = Some(set).filter(|set| least.contains_key(set))?;
        let route = gates.iter().map(|&(level, gate)| {
            match best_side(&least, at).filter(|_| diagrams.test(at).level == level) {
                Some((_, term, side)) => {
                    at = side;
                    term
                }
                None => gate.is(excess(gate) == 0),
            }
        });
        Some(route.collect())
    }
}

/// The place among the gates of the first that a set tests.
fn place(diagrams: &Diagrams, set: Set, gates: &[(u32, Term)]) -> usize {
    gates.partition_point(|&(level, _)| level < diagrams.test(set).level)
}

fn count(diagrams: &Diagrams, set: Set, gates: &[(u32, Term)]) -> BigUint {
    let mut counts =
        FxHashMap::from_iter([(Set::NONE, BigUint::ZERO), (Set::ALL, BigUint::from(1_u8))]);
    for part in
        diagrams.parts(&[set]).into_iter().filter(|part| ![Set::NONE, Set::ALL].contains(part))
    {
        let next = place(diagrams, part, gates) + 1;
        let sum = diagrams
            .test(part)
            .sides
            .iter()
            .map(|side| &counts[side] << (place(diagrams, *side, gates) - next))
            .sum();
        counts.insert(part, sum);
    }
    &counts[&set] << place(diagrams, set, gates)
}
