//! From the SAT solver's model to answers.
//!
//! Only the part of the model that supports the goal is kept: one false part for a false `and`, and
//! so on down. Its bounds go to the simplex, and its answers become pins. All else is left to chance.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::encode::{Chain, Encoding};
use super::linear::{grid, to_float};
use super::logic::{Bit, Gate};
use super::query::{Hope, Query, Reason};
use super::simplex::{self, Fraction, Limit, Solution, Unknown};
use crate::circuit::{Circuit, Node, SlotId, Sort, Term};
use crate::model::{AnswerType, Function, Type, Value};
use crate::sample::Pin;

/// The longest list that is made up for a text whose words are counted.
const MOST_WORDS: f64 = 100.0;

#[derive(Debug, Default)]
pub struct Support {
    /// Each as it holds in the model.
    answers: Vec<Bit>,
    pub bounds: Vec<Bit>,
    pub opaque: Vec<Bit>,
    /// By variable.
    pub values: BTreeMap<usize, Fraction>,
    /// Terms whose rounding the bounds may hinge on.
    pub rounded: Vec<Term>,
}

pub enum Arithmetic {
    Solved,
    /// These bits cannot all hold.
    Clash(Vec<Bit>),
    /// We could not tell whether these bits can all hold.
    GaveUp(Vec<Bit>),
}

impl Support {
    pub fn of(
        query: &Query<'_>,
        circuit: &Circuit<'_>,
        known: &Encoding,
        roots: &[Reason],
    ) -> Self {
        let mut support = Self::default();
        let mut open: Vec<Bit> =
            roots.iter().filter_map(|reason| query.reasons.get(reason)).copied().collect();
        open.extend(
            query.hopes.iter().filter(|(hope, _)| *hope == Hope::Repeated).map(|hope| hope.1),
        );
        let hoped = query.hopes.iter().map(|&(_, bit)| bit).collect::<FxHashSet<_>>();
        let (mut seen, mut explained) = (FxHashSet::default(), FxHashSet::default());
        let mut touched: FxHashSet<SlotId> = FxHashSet::default();
        while let Some(bit) = open.pop() {
            if !query.holds(bit) || !seen.insert(bit) {
                continue;
            }
            let mut about: Vec<Term> = Vec::new();
            match known.logic.gate(bit) {
                Gate::True => {}
                Gate::And(all) if bit.is_negated() => {
                    let failed = all.iter().map(|&part| !part).filter(|&part| query.holds(part));
                    let cost = |part: &Bit| match known.logic.gate(*part) {
                        _ if seen.contains(part) => 0,
                        Gate::Answer(_) => 1,
                        Gate::And(_) => 2,
                        Gate::AtMost(_) => 3,
                        _ => 4,
                    };
                    open.extend(failed.min_by_key(cost));
                }
                Gate::And(all) => open.extend(all),
                &Gate::Answer(term) => {
                    support.answers.push(bit);
                    about
                        .push(circuit.terms.node(term).children().first().copied().unwrap_or(term));
                }
                &Gate::Opaque(test) | &Gate::Spells(test, _) => {
                    support.opaque.push(bit);
                    about.push(test);
                }
                &Gate::AtMost(atom) => {
                    support.bounds.push(bit);
                    let atom = &known.atoms[atom];
                    if let Chain::Rounded(term) = atom.chain {
                        support.rounded.push(term);
                        about.push(term);
                    }
                    let sums = atom
                        .certain
                        .iter()
                        .flatten()
                        .take(1)
                        .flat_map(|&(sum, ..)| &known.sums[sum]);
                    about.extend(sums.map(|&(variable, _)| known.variables[variable].term));
                }
            }
            for term in about.into_iter().filter(|&term| explained.insert(term)) {
                open.extend(known.axioms.get(&term).into_iter().flatten());
                open.extend(known.preferences.get(&term).filter(|likely| hoped.contains(likely)));
                let slot = circuit.terms.node(term).slot().filter(|_| {
                    !matches!(circuit.terms.node(term), Node::Cases(..) | Node::Ticks(_))
                });
                if let Some(slot) = slot.filter(|&slot| touched.insert(slot)) {
                    open.extend(query.facts_about(slot));
                }
            }
        }
        support
    }

    /// Finds values for the variables, as plain as the bounds allow.
    pub fn solve(&mut self, circuit: &Circuit<'_>, known: &Encoding) -> Arithmetic {
        let values = match self.simplex(circuit, known, None) {
            (Solution::Values(values), variables, _) => variables.into_iter().zip(values).collect(),
            (Solution::Clash(places), _, bits) => {
                return Arithmetic::Clash(places.into_iter().map(|place| bits[place]).collect());
            }
            (Solution::GaveUp, _, bits) => {
                // Sums with awkward factors are the likely cause. Without them, a replay may still succeed.
                let count = self.bounds.len();
                let is_exact = |bit: &Bit| match *known.logic.gate(*bit) {
                    Gate::AtMost(atom) => matches!(known.atoms[atom].chain, Chain::Exact(_)),
                    _ => false,
                };
                self.bounds.retain(is_exact);
                return if self.bounds.len() < count {
                    self.solve(circuit, known)
                } else {
                    Arithmetic::GaveUp(bits)
                };
            }
        };
        self.values = values;
        let is_typed = |variable: usize| {
            let term = known.variables[variable].term;
            reads_a_date(circuit, term)
                || matches!(
                    circuit.terms.node(term),
                    Node::Typed(_) | Node::Apply(Function::Number, _)
                )
        };
        let is_plain = self.rounded.is_empty()
            && self
                .values
                .iter()
                .all(|(&variable, value)| !is_typed(variable) || value.is_integer());
        let steps = [1.into(), Fraction::new(1, 100), grid()];
        for step in steps.into_iter().filter(|_| !is_plain) {
            if let (Solution::Values(values), variables, _) =
                self.simplex(circuit, known, Some(&|variable| is_typed(variable).then_some(step)))
            {
                self.values = variables.into_iter().zip(values).collect();
                break;
            }
        }
        Arithmetic::Solved
    }

    /// With `coarse`, looks for values that a replay will agree with, in steps of its choosing.
    fn simplex(
        &self,
        circuit: &Circuit<'_>,
        known: &Encoding,
        coarse: Option<&dyn Fn(usize) -> Option<Fraction>>,
    ) -> (Solution, Vec<usize>, Vec<Bit>) {
        let mut tightest: BTreeMap<(usize, bool), (Fraction, Bit)> = BTreeMap::new();
        for &bit in &self.bounds {
            let Gate::AtMost(atom) = *known.logic.gate(bit) else { continue };
            let atom = &known.atoms[atom];
            let Some((sum, is_upper, value)) =
                if coarse.is_some() { atom.likely } else { atom.certain }
                    [usize::from(!bit.is_negated())]
            else {
                continue;
            };
            let best = tightest.entry((sum, is_upper)).or_insert((value, bit));
            if (value < best.0) == is_upper && value != best.0 {
                *best = (value, bit);
            }
        }
        let mut variables: Vec<usize> = tightest
            .keys()
            .flat_map(|&(sum, _)| &known.sums[sum])
            .map(|&(variable, _)| variable)
            .collect();
        // The simplex moves early unknowns first: let those be the derived ones and the latest answers.
        variables.sort_unstable_by_key(|&variable| {
            std::cmp::Reverse((known.variables[variable].term, variable))
        });
        variables.dedup();
        let place: FxHashMap<usize, usize> =
            variables.iter().enumerate().map(|(place, &variable)| (variable, place)).collect();
        let unknowns = variables.iter().map(|&variable| {
            let own = &known.variables[variable];
            let slot = circuit.terms.node(own.term).slot().map(|slot| circuit.slot(slot).answer);
            let is_date = matches!(slot, Some(AnswerType::Date | AnswerType::DateTime))
                || reads_a_date(circuit, own.term);
            let unit =
                coarse.and_then(|step| step(variable)).map_or(own.unit, |step| step.max(own.unit));
            Unknown {
                start: (if is_date { circuit.setting.today.day() as i128 } else { 1 }).into(),
                unit: (unit != grid()).then_some(unit),
            }
        });
        let (mut sums, mut rows, mut limits, mut bits) =
            (Vec::new(), FxHashMap::default(), Vec::new(), Vec::new());
        for (&(sum, is_upper), &(value, bit)) in &tightest {
            let on = match known.sums[sum][..] {
                [(variable, _)] => place[&variable],
                ref terms => *rows.entry(sum).or_insert_with(|| {
                    sums.push(
                        terms.iter().map(|(variable, factor)| (place[variable], *factor)).collect(),
                    );
                    variables.len() + sums.len() - 1
                }),
            };
            limits.push(Limit { on, is_upper, value });
            bits.push(bit);
        }
        (simplex::solve(&unknowns.collect::<Vec<_>>(), &sums, &limits), variables, bits)
    }

    pub fn pins(&self, circuit: &Circuit<'_>, known: &Encoding) -> FxHashMap<SlotId, Pin> {
        let terms = &circuit.terms;
        let typed =
            |term: Term| if let Node::Typed(slot) = *terms.node(term) { Some(slot) } else { None };
        let mut pins: FxHashMap<SlotId, Pin> = FxHashMap::default();
        for &bit in &self.answers {
            let (Gate::Answer(term), holds) = (known.logic.gate(bit), !bit.is_negated()) else {
                continue;
            };
            match *terms.node(*term) {
                Node::Given(slot) => pins.entry(slot).or_default().given = Some(holds),
                Node::Picked(slot, option) if holds => {
                    pins.entry(slot).or_default().picked.push(option as usize)
                }
                Node::Picked(slot, option) => {
                    pins.entry(slot).or_default().unpicked.push(option as usize)
                }
                Node::Answered([value]) => typed(value)
                    .into_iter()
                    .for_each(|slot| pins.entry(slot).or_default().typed = Some(holds)),
                _ => {}
            }
        }
        let mut spelt_numbers: FxHashSet<Term> = FxHashSet::default();
        for &bit in self.opaque.iter().filter(|bit| !bit.is_negated()) {
            let (Gate::Opaque(test) | Gate::Spells(test, _)) = *known.logic.gate(bit) else {
                continue;
            };
            let (function, arguments) = match terms.node(test) {
                Node::Apply(function, arguments) => (function, arguments),
                node => {
                    spelt_numbers.extend(node.children());
                    continue;
                }
            };
            let latest = arguments.iter().copied().max_by_key(|&argument| terms.stage(argument));
            let Some((latest, slot)) = latest.and_then(|latest| {
                Some((latest, typed(latest).filter(|_| terms.as_multiple(latest).is_none())?))
            }) else {
                continue;
            };
            let other = arguments
                .iter()
                .copied()
                .find(|&argument| argument != latest && terms.sort(argument) == Sort::Text);
            let pin = pins.entry(slot).or_default();
            match (function, other.and_then(|other| terms.as_text(other))) {
                (Function::Same, Some(text)) => pin.value = Some(text.to_owned().into()),
                (Function::Same, None) => pin.copies = other,
                (Function::Matches(pattern), _) => pin.pattern = Some(pattern.clone()),
                (_, Some(text)) if latest == arguments[0] => {
                    let so_far = pin.value.as_ref().map_or("", Value::text);
                    if !so_far.split(' ').any(|code| code == text) {
                        pin.value = Some(format!("{so_far} {text}").trim().to_owned().into());
                    }
                }
                _ => {}
            }
        }
        for (&variable, &value) in &self.values {
            let (term, value) = (known.variables[variable].term, to_float(value));
            match terms.node(term) {
                Node::Typed(slot) => pins.entry(*slot).or_default().value = Some(value.into()),
                Node::Apply(Function::CountSelected, text)
                    if (1.0..=MOST_WORDS).contains(&value) =>
                {
                    if let Some(slot) = typed(text[0]).filter(|&slot| !terms.leaves(slot).several) {
                        let words = (1..=value as usize).map(|nth| format!("code{nth}"));
                        let words = words.collect::<Vec<_>>().join(" ");
                        pins.entry(slot).or_default().value.get_or_insert(words.into());
                    }
                }
                Node::Apply(function, text)
                    if function.reads_a_date()
                        || matches!(function, Function::Number | Function::Length) =>
                {
                    let Some(pin) = typed(text[0]).map(|slot| pins.entry(slot).or_default()) else {
                        continue;
                    };
                    if *function == Function::Length {
                        pin.length = Some(value as usize);
                    } else if spelt_numbers.contains(&term) {
                        let ty = match function {
                            Function::Number => Type::Number,
                            _ if value.fract() == 0.0 => Type::Date,
                            _ => Type::DateTime,
                        };
                        pin.value.get_or_insert_with(|| Function::Spell(ty).apply(&[value.into()]));
                    }
                }
                _ => {}
            }
        }
        for pin in pins.values_mut().filter(|pin| pin.typed == Some(false)) {
            pin.value = None;
        }
        pins
    }
}

fn reads_a_date(circuit: &Circuit<'_>, term: Term) -> bool {
    matches!(circuit.terms.node(term), Node::Apply(function, _) if function.reads_a_date())
}
