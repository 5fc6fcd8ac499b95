//! What a failed replay teaches about the terms that the encoding left free.

use super::encode::{Encoder, Encoding};
use super::linear::to_float;
use super::logic::Gate;
use super::pool::Run;
use super::query::{Hope, Query};
use super::support::Support;
use crate::circuit::{Circuit, Node, Origin, Sort, Term, Terms};
use crate::interview::{Batch, each_lane, has_lane};
use crate::model::Arithmetic as Operation;
use crate::sample::Course;

/// The terms for which the model may claim what the evaluator will not give.
pub fn suspects(support: &Support, known: &Encoding) -> Vec<Term> {
    let tests = support.opaque.iter().filter_map(|&bit| match *known.logic.gate(bit) {
        Gate::Opaque(test) | Gate::Spells(test, _) => Some(test),
        _ => None,
    });
    let loose = support
        .values
        .keys()
        .map(|&variable| &known.variables[variable])
        .filter(|variable| variable.is_loose);
    tests
        .chain(loose.map(|variable| variable.term))
        .chain(support.rounded.iter().copied())
        .collect()
}

/// The same course, with the typed answers that some terms read left to chance.
pub fn loosened(circuit: &Circuit<'_>, mut course: Course, suspects: &[Term]) -> Course {
    for slot in circuit.terms.support(suspects.iter().copied()) {
        if let Some(pin) = course
            .pins
            .get_mut(&slot)
            .filter(|_| !matches!(circuit.slot(slot).origin, Origin::Today | Origin::Clock))
        {
            pin.value = None;
        }
    }
    course
}

/// Teaches the encoding what a failed replay found where the model was wrong. Gives whether it was.
pub fn learn(
    query: &mut Query<'_>,
    encoder: &mut Encoder<'_, '_>,
    support: &Support,
    batch: &Batch,
    run: &Run,
) -> bool {
    let Some(lane) = each_lane(run.lanes).max_by_key(|&lane| run.stop(lane)) else { return false };
    let (known, circuit) = (&*encoder.known, &*encoder.circuit);
    let mut wrong: Vec<Term> = Vec::new();
    for &bit in support.opaque.iter().chain(&support.bounds) {
        match *known.logic.gate(bit) {
            Gate::Opaque(test) | Gate::Spells(test, _)
                if has_lane(batch.holds(test), lane) == bit.is_negated() =>
            {
                wrong.push(test)
            }
            Gate::AtMost(atom) => wrong.extend(
                known.atoms[atom].disagrees(!bit.is_negated(), |term| batch.numbers(term)[lane]),
            ),
            _ => {}
        }
    }
    for (&variable, &claimed) in &support.values {
        let variable = &known.variables[variable];
        if variable.is_loose
            && variable.is_value
            && (batch.numbers(variable.term)[lane] - to_float(claimed)).abs() > 1e-6
        {
            wrong.push(variable.term);
        }
    }
    wrong.retain(|&term| circuit.known_at(term) <= run.stop(lane).next());
    wrong.sort_unstable();
    wrong.dedup();
    let mut has_news = false;
    for term in wrong {
        if encoder.circuit.terms.sort(term) == Sort::Number {
            encoder.tie_at(term, batch.numbers(term)[lane]);
            query.learn(encoder, term);
        }
        let (when, then) = lemma(encoder.circuit, batch, lane, term);
        let (when, then) = (encoder.bit(when), encoder.bit(then));
        // With the same arguments again, the next model will be right about it.
        query.hope(Hope::Repeated, when);
        let lemma = encoder.known.logic.implies(when, then);
        if !encoder.known.axioms.get(&term).is_some_and(|known| known.contains(&lemma)) {
            encoder.assume(term, lemma);
            query.learn(encoder, term);
            has_news = true;
        }
    }
    has_news
}

/// "If its arguments are as in this lane, so is it", as a premise and a conclusion.
fn lemma(circuit: &mut Circuit<'_>, batch: &Batch, lane: usize, term: Term) -> (Term, Term) {
    let terms = &mut circuit.terms;
    let constant = |terms: &mut Terms, term: Term| {
        let value = batch.value(terms, term, lane).into_owned();
        terms.constant(&value)
    };
    let call = if let Node::Answered([value]) = *terms.node(term) { value } else { term };
    let node = terms.node(call).clone();
    // With its right side fixed, a product is linear for every left side.
    if let Node::Arithmetic(
        operation
        @ (Operation::Multiply | Operation::Divide | Operation::Ratio | Operation::Modulo),
        [left, right],
    ) = node
        && call == term
        && !terms.is_constant(left)
        && !terms.is_constant(right)
        && terms.sort(right) == Sort::Number
        && batch.numbers(right)[lane] != 0.0
    {
        let (fixed, value) = (constant(terms, right), constant(terms, left));
        let linear = terms.arithmetic(operation, left, fixed);
        let (agrees, at_left, result) =
            (terms.same(term, linear), terms.same(left, value), constant(terms, term));
        let is_result = terms.same(term, result);
        let point = terms.implies(at_left, is_result);
        return (terms.same(right, fixed), terms.and(agrees, point));
    }
    let mut as_here = |term: Term| {
        let value = constant(terms, term);
        terms.same(term, value)
    };
    let then = as_here(term);
    let premises: Vec<Term> = node.children().iter().map(|&argument| as_here(argument)).collect();
    (terms.all(premises), then)
}
