//! From constraints on answers and gates to the set of routes, one gate at a time.
//!
//! A *state* is what the gates so far reveal about the variables that are still to be read. Routes
//! that reveal the same have the same continuations, so they go on together. Where there are too
//! many states, the variables that are not needed for longest are forgotten. That can only add
//! routes, so every questionnaire gets a bound within the budget.

use rustc_hash::FxHashMap;

use super::diagram::{Diagrams, Set};

/// One constraint, or the two that go with a gate's being false and true.
struct Step {
    gate: Option<u32>,
    sides: [Set; 2],
}

/// By state: the state that each side leads to, if any.
struct Layer {
    gate: Option<u32>,
    onward: Vec<[Option<u32>; 2]>,
}

struct Sweep<'a> {
    diagrams: &'a mut Diagrams,
    /// By variable: the steps that read it, in order.
    readers: FxHashMap<u32, Vec<usize>>,
    states: Vec<Set>,
    layers: Vec<Layer>,
}

/// The values of `gates`, which are in order, that some constraints allow, and whether it is those
/// only. While the result can still be exact, a step may spend most of the budget.
pub fn sweep(
    diagrams: &mut Diagrams,
    constraints: Vec<Set>,
    gates: &[u32],
    are_exact: bool,
) -> (Set, bool) {
    let mut budget = diagrams.budget;
    let (steps, mut readers) = (steps(diagrams, constraints, gates), FxHashMap::default());
    for (nth, step) in steps.iter().enumerate() {
        for level in diagrams.levels(&step.sides) {
            readers.entry(level).or_insert_with(Vec::new).push(nth);
        }
    }
    let mut sweep = Sweep { diagrams, readers, states: vec![Set::ALL], layers: Vec::new() };
    let mut is_exact = true;
    for (nth, step) in steps.iter().enumerate() {
        let (rivals, leeway) =
            if is_exact && are_exact { (2, 1) } else { (2 + (steps.len() - nth) / 3, 5) };
        let share = (budget / rivals).max(LEAST_SHARE);
        sweep.diagrams.budget = leeway * share;
        let is_taken = sweep.take(nth, step);
        let mut spent = leeway * share - sweep.diagrams.budget;
        is_exact &= is_taken && spent <= share;
        if !is_taken {
            sweep.start_afresh(step.gate);
        } else if spent > share {
            spent += sweep.thin(nth, share as f64 / spent as f64);
        }
        budget = budget.saturating_sub(spent);
    }
    (sweep.routes(), is_exact)
}

/// What a step may spend even when the budget has run out.
const LEAST_SHARE: usize = 25;

fn steps(diagrams: &mut Diagrams, mut constraints: Vec<Set>, gates: &[u32]) -> Vec<Step> {
    // What is done here is in proportion to the constraints, which have been paid for.
    diagrams.budget = usize::MAX;
    constraints.sort_by_key(|&constraint| diagrams.deepest(constraint));
    without_private_answers(diagrams, &mut constraints, gates);
    constraints.retain(|&constraint| constraint != Set::ALL);
    constraints.sort_by_key(|&constraint| diagrams.deepest(constraint));
    let (mut constraints, mut steps) = (constraints.into_iter().peekable(), Vec::new());
    let alone = |constraint| Step { gate: None, sides: [constraint, Set::NONE] };
    for &gate in gates {
        while let Some(earlier) = constraints.next_if(|&next| diagrams.deepest(next) < gate) {
            steps.push(alone(earlier));
        }
        let own = constraints.next_if(|&next| diagrams.deepest(next) == gate).unwrap_or(Set::ALL);
        let holds = diagrams.split(gate, [Set::NONE, Set::ALL]);
        let sides = [diagrams.choose(holds, Set::NONE, own), diagrams.and(holds, own)];
        steps.push(Step { gate: Some(gate), sides });
    }
    steps.extend(constraints.map(alone));
    steps
}

/// An answer that only one constraint reads can be whatever suits it. Most constraints then go.
fn without_private_answers(diagrams: &mut Diagrams, constraints: &mut [Set], gates: &[u32]) {
    let mut readers: FxHashMap<u32, u32> = gates.iter().map(|&gate| (gate, 1)).collect();
    let levels: Vec<Vec<u32>> = constraints.iter().map(|&one| diagrams.levels(&[one])).collect();
    levels.iter().flatten().for_each(|&level| *readers.entry(level).or_default() += 1);
    for (constraint, levels) in constraints.iter_mut().zip(levels).rev() {
        diagrams.budget = 20 * diagrams.parts(&[*constraint]).len();
        let without = diagrams.forget(&[*constraint], &|level| readers[&level] == 1)[0];
        if diagrams.is_sound() {
            *constraint = without;
            let left = diagrams.levels(&[without]);
            let gone = levels.into_iter().filter(|level| left.binary_search(level).is_err());
            gone.for_each(|level| *readers.entry(level).or_default() -= 1);
        }
    }
    diagrams.budget = usize::MAX;
}

impl Sweep<'_> {
    /// Gives false, and changes nothing, if the budget runs out.
    fn take(&mut self, nth: usize, step: &Step) -> bool {
        let each = self.states.iter().flat_map(|&state| step.sides.map(|side| (state, side)));
        let each: Vec<Set> = each.map(|(state, side)| self.diagrams.and(side, state)).collect();
        let mut done = self.diagrams.levels(&step.sides);
        done.retain(|level| self.readers[level].last() == Some(&nth));
        let onward = self.diagrams.forget_some(&each, &done);
        let is_taken = self.diagrams.spend(each.len());
        if is_taken {
            self.go_on(step.gate, onward);
        }
        is_taken
    }

    /// `onward` has two sets for each state.
    fn go_on(&mut self, gate: Option<u32>, onward: Vec<Set>) {
        let mut places = FxHashMap::default();
        self.states.clear();
        let mut place = |set: Set| {
            (set != Set::NONE).then(|| {
                *places.entry(set).or_insert_with(|| {
                    self.states.push(set);
                    self.states.len() as u32 - 1
                })
            })
        };
        let onward = onward.chunks(2).map(|sides| [place(sides[0]), place(sides[1])]).collect();
        self.layers.push(Layer { gate, onward });
    }

    /// Forgets everything, and lets a gate go either way.
    fn start_afresh(&mut self, gate: Option<u32>) {
        self.go_on(gate, vec![Set::ALL; 2 * self.states.len()]);
    }

    /// Forgets variables until less than a share of the states' size is left. Gives the steps that took.
    fn thin(&mut self, nth: usize, share: f64) -> usize {
        let mut states = self.states.clone();
        let size = |diagrams: &Diagrams, states: &[Set]| diagrams.parts(states).len();
        let before = size(self.diagrams, &states);
        self.diagrams.budget = 20 * before;
        while size(self.diagrams, &states) > (before as f64 * share * 0.7) as usize + 2 {
            let mut levels = self.diagrams.levels(&states);
            levels.sort_by_key(|level| {
                let readers = &self.readers[level];
                std::cmp::Reverse(readers.get(readers.partition_point(|&reader| reader <= nth)))
            });
            levels.truncate(levels.len().div_ceil(10));
            levels.sort_unstable();
            states = self.diagrams.forget_some(&states, &levels);
            if !self.diagrams.is_sound() {
                self.start_afresh(None);
                return 20 * before;
            }
        }
        self.go_on(None, states.into_iter().flat_map(|state| [state, Set::NONE]).collect());
        20 * before - self.diagrams.budget
    }

    fn routes(self) -> Set {
        let mut later = vec![Set::ALL; self.states.len()];
        for Layer { gate, onward } in self.layers.into_iter().rev() {
            let each = onward.into_iter().map(|sides| {
                let sides = sides.map(|next| next.map_or(Set::NONE, |next| later[next as usize]));
                gate.map_or(sides[0], |gate| self.diagrams.split(gate, sides))
            });
            later = each.collect();
        }
        later[0]
    }
}
