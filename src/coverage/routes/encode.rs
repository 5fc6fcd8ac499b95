//! A questionnaire without jumps back, as constraints in decision diagrams.
//!
//! Each condition under which something is shown has a variable, and so has each answer. Numbers
//! and texts are worked out case by case. Whatever has too many cases, or takes too many steps, is
//! left free, which can only add routes.

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::diagram::{Diagrams, Set};
use super::order::{self, Subject};
use crate::circuit::{Circuit, Node, SlotId, Sort, Term};
use crate::model::format_number;
use crate::sample::Sampler;
use crate::states::{Answer, Domain, Uses, domains, keeps_classes, pieces};
use crate::trace::Script;

const MOST_CASES: usize = 1_200;
const MOST_COMBINATIONS: usize = 20_000;
/// What a term may spend even when the budget has run out.
const LEAST_SHARE: usize = 300;

/// How much of the questionnaire is taken into account.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Everything,
    /// Not the hard checks, nor the tests of an answer that read other answers.
    Conditions,
}

/// A number or text: each constant that it can be, and where.
#[derive(Clone)]
struct Cases {
    each: Rc<[(Term, Set)]>,
    /// The constants are its values, not just one of each class.
    are_values: bool,
}

pub struct Encoded {
    pub diagrams: Diagrams,
    pub constraints: Vec<Set>,
    /// The conditions that make a route, by level.
    pub gates: Vec<(u32, Term)>,
    pub is_exact: bool,
}

struct Encoder<'a, 'f> {
    circuit: &'a mut Circuit<'f>,
    domains: &'a [Domain],
    uses: &'a Uses,
    /// Steps that are left for all terms.
    budget: usize,
    levels: FxHashMap<Subject, Range<u32>>,
    diagrams: Diagrams,
    sets: FxHashMap<Term, Set>,
    cases: FxHashMap<Term, Cases>,
    is_exact: bool,
}

fn bits(count: usize) -> u32 {
    count.next_power_of_two().trailing_zeros()
}

/// What is known of a circuit before any of it is encoded.
pub struct Material {
    domains: Vec<Domain>,
    uses: Uses,
    /// By slot: whether its test reads no other answer.
    is_self_contained: Vec<bool>,
}

impl Material {
    pub fn new(circuit: &mut Circuit<'_>, script: &Script) -> Self {
        let (uses, sampler) = (Uses::new(circuit, script.terms()), Sampler::unconditional(circuit));
        let (domains, terms) = (domains(circuit, &sampler, &uses), &circuit.terms);
        let is_self_contained = circuit.slot_ids().map(|id| {
            let own = terms.cone([circuit.slot(id).passes], id.stage());
            let mut read = own.iter().flat_map(|&term| terms.node(term).children());
            read.all(|&part| [0, id.stage()].contains(&terms.stage(part)))
        });
        Self { is_self_contained: is_self_contained.collect(), domains, uses }
    }
}

/// What ties the `shown` conditions to each other.
pub fn encode(
    circuit: &mut Circuit<'_>,
    Material { domains, uses, is_self_contained }: &Material,
    shown: &[Term],
    detail: Detail,
    budget: usize,
) -> Encoded {
    let is_tested = |slot: SlotId| detail == Detail::Everything || is_self_contained[slot.index()];
    let mut roots = shown.to_vec();
    let mut required: Vec<Term> = Vec::new();
    if detail == Detail::Everything {
        required.extend(circuit.requirements.iter().map(|required| required.holds));
        roots.extend(circuit.slot_ids().map(|slot| circuit.terms.leaves(slot).given));
    }
    roots.extend(&required);
    // Each term takes a few steps, so a section cannot afford to look all the way back.
    let most = if detail == Detail::Everything { usize::MAX } else { roots.len() + budget / 10 };
    let (terms, slots, cut) = closure(circuit, roots, &is_tested, most);
    let asked = slots.iter().map(|&slot| circuit.slot(slot).asked);
    let gates: FxHashSet<Term> = shown.iter().copied().chain(asked).map(Term::positive).collect();
    let width = |subject| match subject {
        Subject::Gate(_) => 1,
        Subject::Answer(slot) if circuit.terms.leaves(slot).several => 0,
        Subject::Answer(slot) => bits(domains[slot.index()].candidates.len()),
        Subject::Free(term) => match (circuit.terms.node(term), circuit.terms.sort(term)) {
            (Node::Given(_), _) => 0,
            (&Node::Picked(slot, _), _) => circuit.terms.leaves(slot).several.into(),
            (_, Sort::Bool) => 1,
            _ => bits(2 * uses.of(term).cuts.len() + uses.of(term).texts.len() + 3),
        },
    };
    let levels = order::levels(circuit, &terms, |term| gates.contains(&term), width, is_tested);
    let (diagrams, sets, cases) =
        (Diagrams::new(usize::MAX), FxHashMap::default(), FxHashMap::default());
    let mut encoder = Encoder {
        circuit,
        domains,
        uses,
        budget,
        levels,
        diagrams,
        sets,
        cases,
        is_exact: detail == Detail::Everything,
    };
    let mut constraints: Vec<Set> =
        terms.iter().filter_map(|&term| encoder.define(term, cut.contains(&term))).collect();
    constraints.extend(required.iter().map(|&holds| encoder.set(holds)));
    for slot in slots.into_iter().filter(|&slot| is_tested(slot)) {
        let accepted = encoder.attempt(|encoder| {
            let slot = encoder.circuit.slot(slot);
            let [asked, passes] = [slot.asked, slot.passes].map(|term| encoder.set(term));
            Some(encoder.diagrams.choose(asked, passes, Set::ALL))
        });
        constraints.extend(accepted);
    }
    let level = |term: &Term| {
        Some((encoder.levels.get(&Subject::Gate(term.positive()))?.start, term.positive()))
    };
    let mut gates: Vec<(u32, Term)> = shown.iter().filter_map(level).collect();
    gates.sort_unstable();
    gates.dedup();
    Encoded { diagrams: encoder.diagrams, constraints, gates, is_exact: encoder.is_exact }
}

/// The terms and slots that some terms rest on, in an order in which they can be worked out. After
/// the nearest `most`, conditions are cut off from what they read; those come third.
fn closure(
    circuit: &Circuit<'_>,
    roots: Vec<Term>,
    is_tested: &impl Fn(SlotId) -> bool,
    most: usize,
) -> (Vec<Term>, BTreeSet<SlotId>, FxHashSet<Term>) {
    let (terms, mut open) = (&circuit.terms, VecDeque::from(roots));
    let (mut seen, mut slots, mut cut) =
        (FxHashSet::default(), BTreeSet::new(), FxHashSet::default());
    while let Some(term) = open.pop_front() {
        if terms.is_constant(term) || !seen.insert(term.positive()) {
            continue;
        }
        if seen.len() > most && matches!(terms.node(term), Node::And(_) | Node::Compare(..)) {
            cut.insert(term.positive());
            continue;
        }
        open.extend(terms.node(term).children());
        if let Some(id) = terms.node(term).slot().filter(|&id| slots.insert(id)) {
            let slot = circuit.slot(id);
            open.extend(terms.leaves(id).picks().chain([slot.asked]));
            open.extend(is_tested(id).then_some(slot.passes));
        }
    }
    let mut all: Vec<Term> = seen.into_iter().collect();
    all.sort_unstable_by_key(|&term| {
        (terms.stage(term), !matches!(terms.node(term), Node::Picked(..)), term)
    });
    (all, slots, cut)
}

impl Encoder<'_, '_> {
    fn set(&mut self, condition: Term) -> Set {
        let set = self.sets.get(&condition.positive()).copied().unwrap_or(Set::ALL);
        if condition.is_negated() { self.diagrams.not(set) } else { set }
    }

    fn cases(&self, value: Term) -> Cases {
        self.cases
            .get(&value)
            .cloned()
            .unwrap_or_else(|| Cases { each: Rc::new([(value, Set::ALL)]), are_values: true })
    }

    /// Where a subject's variables spell `nth` of `count`. Spare spellings mean the first few again.
    fn spelling(&mut self, subject: Subject, nth: usize, count: usize) -> Set {
        let levels = self.levels.get(&subject).cloned().unwrap_or_default();
        let codes = (nth..1 << levels.len()).step_by(count);
        codes.fold(Set::NONE, |any, code| {
            let one = levels.clone().rev().enumerate().fold(Set::ALL, |rest, (bit, level)| {
                self.diagrams.split(
                    level,
                    if code >> bit & 1 == 1 { [Set::NONE, rest] } else { [rest, Set::NONE] },
                )
            });
            self.diagrams.or(any, one)
        })
    }

    /// Where a slot is asked and given its nth candidate.
    fn candidate(&mut self, slot: SlotId, nth: usize) -> Set {
        let count = self.domains[slot.index()].candidates.len();
        let (asked, spelt) = (
            self.set(self.circuit.slot(slot).asked),
            self.spelling(Subject::Answer(slot), nth, count),
        );
        self.diagrams.and(asked, spelt)
    }

    /// Does something that may be left out, unless it takes more than its share of the budget.
    fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let share = (self.budget / if self.is_exact { 2 } else { 16 }).max(LEAST_SHARE);
        self.diagrams.budget = share;
        let result = work(self).filter(|_| self.diagrams.is_sound());
        self.budget = self.budget.saturating_sub(share - self.diagrams.budget);
        self.diagrams.budget = usize::MAX;
        self.is_exact &= result.is_some();
        result
    }

    /// Works a term out. For a gate, gives what ties its variable to its condition.
    fn define(&mut self, term: Term, is_cut_off: bool) -> Option<Set> {
        let is_leaf = matches!(self.circuit.terms.node(term), Node::Given(_) | Node::Picked(..));
        if self.circuit.terms.sort(term) != Sort::Bool {
            let is_few = |cases: &Cases| cases.each.len() <= MOST_CASES;
            let cases = self.attempt(|encoder| encoder.value(term).filter(is_few));
            let cases = cases.unwrap_or_else(|| self.any_value(term));
            self.cases.insert(term, cases);
            return None;
        }
        let set = match is_leaf {
            true => self.condition(term),
            false => self.attempt(|encoder| (!is_cut_off).then(|| encoder.condition(term))?),
        };
        let set = set.unwrap_or_else(|| {
            self.is_exact = false;
            self.spelling(Subject::Free(term), 1, 2)
        });
        let gate = self
            .levels
            .contains_key(&Subject::Gate(term))
            .then(|| self.spelling(Subject::Gate(term), 1, 2));
        self.sets.insert(term, gate.unwrap_or(set));
        let otherwise = self.diagrams.not(set);
        gate.map(|gate| self.diagrams.choose(gate, set, otherwise))
    }

    fn all(&mut self, parts: impl IntoIterator<Item = Term>) -> Set {
        let mut sets: Vec<Set> = parts.into_iter().map(|part| self.set(part)).collect();
        sets.sort_by_key(|&set| std::cmp::Reverse(self.diagrams.test(set).level));
        sets.into_iter().fold(Set::ALL, |all, set| self.diagrams.and(set, all))
    }

    fn condition(&mut self, term: Term) -> Option<Set> {
        Some(match self.circuit.terms.node(term).clone() {
            Node::And(parts) => self.all(parts),
            Node::Given(slot) => {
                let none = self.all(self.circuit.terms.leaves(slot).picks().map(|pick| !pick));
                self.diagrams.not(none)
            }
            Node::Picked(slot, _) if self.circuit.terms.leaves(slot).several => {
                let (asked, ticked) = (
                    self.set(self.circuit.slot(slot).asked),
                    self.spelling(Subject::Free(term), 1, 2),
                );
                self.diagrams.and(asked, ticked)
            }
            Node::Picked(slot, option) => {
                let candidates = &self.domains[slot.index()].candidates;
                let first =
                    candidates.iter().position(|one| matches!(one.answer, Answer::Picks(_)))?;
                self.candidate(slot, first + option as usize)
            }
            _ => self
                .operation(term)?
                .each
                .iter()
                .find(|(result, _)| *result == Term::TRUE)
                .map_or(Set::NONE, |&(_, set)| set),
        })
    }

    fn merged(&mut self, each: Vec<(Term, Set)>, are_values: bool) -> Cases {
        let mut merged = std::collections::BTreeMap::new();
        for (value, set) in each.into_iter().filter(|&(_, set)| set != Set::NONE) {
            let known = merged.entry(value).or_insert(Set::NONE);
            *known = self.diagrams.or(*known, set);
        }
        Cases { each: merged.into_iter().collect(), are_values }
    }

    /// Each of some values, where it applies.
    fn either(&mut self, values: Vec<(Set, Term)>) -> Cases {
        let (mut each, mut are_values) = (Vec::new(), true);
        for (applies, value) in values {
            let cases = self.cases(value);
            each.extend(
                cases
                    .each
                    .iter()
                    .map(|&(constant, set)| (constant, self.diagrams.and(applies, set))),
            );
            are_values &= cases.are_values;
        }
        self.merged(each, are_values)
    }

    fn value(&mut self, term: Term) -> Option<Cases> {
        match self.circuit.terms.node(term).clone() {
            Node::Typed(slot) if self.circuit.terms.leaves(slot).several => None,
            Node::Typed(slot) => {
                let (domain, blank) =
                    (&self.domains[slot.index()], Term::blank(self.circuit.terms.sort(term)));
                let mut each = vec![(blank, self.set(!self.circuit.slot(slot).asked))];
                for (nth, candidate) in domain.candidates.iter().enumerate() {
                    let value = match &candidate.answer {
                        Answer::Number(number) => self.circuit.terms.number(*number),
                        Answer::Text(text) => self.circuit.terms.text(text),
                        Answer::Blank | Answer::Picks(_) => blank,
                    };
                    each.push((value, self.candidate(slot, nth)));
                }
                Some(self.merged(each, domain.is_exact))
            }
            Node::Ticks(slot) => {
                let mut counts = vec![Set::ALL];
                for pick in
                    self.circuit.terms.leaves(slot).picks().collect::<Vec<_>>().into_iter().rev()
                {
                    let (pick, at) = (self.set(pick), |count: usize| {
                        counts.get(count).copied().unwrap_or(Set::NONE)
                    });
                    counts = (0..=counts.len())
                        .map(|n| self.diagrams.choose(pick, at(n.wrapping_sub(1)), at(n)))
                        .collect();
                }
                let each = counts
                    .into_iter()
                    .zip(0..)
                    .map(|(set, count)| (self.circuit.terms.number(f64::from(count)), set));
                Some(Cases { each: each.collect(), are_values: true })
            }
            Node::Cases(slot, values) => {
                let leaves = self.circuit.terms.leaves(slot).clone();
                let none = self.all(leaves.picks().map(|pick| !pick));
                let picks: Vec<Set> = leaves.picks().map(|pick| self.set(pick)).collect();
                Some(
                    self.either(
                        picks.into_iter().chain([none]).zip(values.iter().copied()).collect(),
                    ),
                )
            }
            Node::If([test, then, otherwise]) => {
                let values = vec![(self.set(test), then), (self.set(!test), otherwise)];
                Some(self.either(values))
            }
            _ => self.operation(term),
        }
    }

    /// An operation on every combination of its arguments' cases.
    fn operation(&mut self, term: Term) -> Option<Cases> {
        let node = self.circuit.terms.node(term).clone();
        let (mut combinations, mut are_values) = (vec![(Vec::new(), Set::ALL)], true);
        let is_plain = keeps_classes(&self.circuit.terms, term);
        for &argument in node.children() {
            let cases = match self.circuit.terms.sort(argument) {
                Sort::Bool => Cases {
                    each: Rc::new([
                        (Term::TRUE, self.set(argument)),
                        (Term::FALSE, self.set(!argument)),
                    ]),
                    are_values: true,
                },
                _ => self.cases(argument),
            };
            are_values &= cases.are_values;
            let size = combinations.len() * cases.each.len();
            let is_possible = is_plain || are_values && size <= MOST_COMBINATIONS;
            if !is_possible || !self.diagrams.spend(size) {
                return None;
            }
            let both = combinations
                .iter()
                .flat_map(|so_far| cases.each.iter().map(move |case| (so_far, case)));
            let both = both.map(|((values, set), &(value, applies))| {
                ([values, &[value][..]].concat(), self.diagrams.and(*set, applies))
            });
            combinations = both.filter(|&(_, set)| set != Set::NONE).collect();
        }
        let each = combinations
            .into_iter()
            .map(|(values, set)| (self.circuit.terms.make(node.with_children(&values)), set));
        let each = each.collect();
        Some(self.merged(each, are_values))
    }

    /// One value of each class that is told apart, chosen freely.
    fn any_value(&mut self, term: Term) -> Cases {
        let (used, terms) = (self.uses.of(term), &mut self.circuit.terms);
        let is_text = terms.sort(term) == Sort::Text;
        let mut values = vec![Term::blank(terms.sort(term))];
        for piece in pieces(&used.cuts, &[1.0, 0.1, 1e-3, 1e-6]) {
            let Answer::Number(number) = piece.answer else { continue };
            values.push(if is_text {
                terms.text(&format_number(number))
            } else {
                terms.number(number)
            });
        }
        values.extend(
            is_text
                .then(|| terms.text("some other text"))
                .into_iter()
                .chain(used.texts.iter().copied()),
        );
        self.is_exact = false;
        let each = values
            .iter()
            .enumerate()
            .map(|(nth, &value)| (value, self.spelling(Subject::Free(term), nth, values.len())));
        let each = each.collect();
        self.merged(each, false)
    }
}
