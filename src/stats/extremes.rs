//! The shortest and the longest interview of a questionnaire that is too large for a state graph.

use rustc_hash::FxHashMap;

use super::Extreme;
use crate::circuit::Term;
use crate::coverage::routes::{RouteSet, showings};
use crate::solve::{Goal, Outcome, Reason, Solver};
use crate::trace::Script;

/// Routes that the solver may refute, and its steps, before an extreme is left as a range.
const MOST_REFUTED: usize = 40;
const MOST_EFFORT: u64 = 1_500_000;
/// Steps for dropping a refuted route from the set.
const BUDGET: usize = 200_000;

/// The least or the most questions that no interview goes beyond, and one that has as many.
pub fn extreme(
    routes: &mut RouteSet,
    solver: &mut Solver<'_>,
    script: &Script,
    is_longest: bool,
) -> (usize, Option<Extreme>) {
    let mut weights: FxHashMap<Term, i64> = FxHashMap::default();
    for question in showings(solver.circuit(0), script).iter().filter(|one| one.is_question) {
        *weights.entry(question.when).or_default() += if is_longest { -1 } else { 1 };
    }
    let weight = |term: Term| weights.get(&term).copied().unwrap_or(0);
    let (mut bound, most_effort) = (0, solver.effort() + MOST_EFFORT);
    for _ in 0..MOST_REFUTED {
        let Some(route) = routes.lightest(&weight) else { break };
        let length: i64 = route.iter().chain(&[Term::TRUE]).map(|&term| weight(term)).sum();
        bound = length.unsigned_abs() as usize;
        // What adds nothing either way is left to the solver.
        let goal = Goal::finishing(route.into_iter().filter(|&term| weight(term) != weight(!term)));
        match solver.find_at(0, vec![goal.clone()]) {
            Outcome::Found(respondent) => {
                let (circuit, batch) = solver.replay(&respondent, script.terms());
                let example = script.trace(circuit, batch, respondent.lane);
                return (bound, Some(Extreme { questions: bound, bound, ways: None, example }));
            }
            Outcome::Impossible(_) if solver.effort() < most_effort => {}
            Outcome::Impossible(_) | Outcome::Undecided(_) => break,
        }
        let reasons = solver.reasons(0, &goal);
        if !routes.exclude(|term| reasons.contains(&Reason::Goal(term)), BUDGET) {
            break;
        }
    }
    (bound, None)
}
