//! A goal that is too hard as a whole, case by case.
//!
//! Where a long calculation starts from a value that each side chooses differently, the solver sees two
//! calculations. In each case of those choices they become one term, or plainly differ.

use std::collections::BTreeSet;

use crate::circuit::{Node, Term, Terms};
use crate::solve::{Doubt, Goal, Outcome, Solver};

/// Each doubles the cases.
const MOST_CHOICES: usize = 4;

pub fn find(solver: &mut Solver<'_>, goal: &Goal) -> Outcome {
    let outcome = solver.find_at(0, vec![goal.clone()]);
    let (Outcome::Undecided(Doubt::TooHard | Doubt::Opaque), &[one, other]) =
        (&outcome, &goal.holds[..])
    else {
        return outcome;
    };
    let terms = &mut solver.circuit_mut(0).terms;
    let [one, other] = [one, other].map(|side| choices(terms, side));
    let unshared: Vec<Term> = one.symmetric_difference(&other).copied().collect();
    if !(1..=MOST_CHOICES).contains(&unshared.len()) {
        return outcome;
    }
    let cases = (0..1 << unshared.len()).map(|case: usize| {
        let mut holds = goal.holds.clone();
        // The last is made of the earlier ones, and so must be replaced before they are.
        for (bit, &test) in unshared.iter().enumerate().rev() {
            let is_met = case >> bit & 1 == 1;
            holds
                .iter_mut()
                .for_each(|own| *own = terms.replace(*own, test, Term::from_bool(is_met)));
            holds.push(test.is(is_met));
        }
        Goal::at(goal.before, holds)
    });
    let cases = cases.collect();
    solver.find_at(0, cases)
}

/// The conditions by which a term chooses between numbers or texts.
fn choices(terms: &Terms, term: Term) -> BTreeSet<Term> {
    let tests = terms.cone([term], 1).into_iter().filter_map(|part| match terms.node(part) {
        &Node::If([test, ..]) => Some(test),
        _ => None,
    });
    tests.collect()
}
