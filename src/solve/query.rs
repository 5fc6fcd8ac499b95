//! One question put to the SAT solver.
//!
//! A query holds only what its goal reads: those slots, when each is asked, what each accepts, and
//! so on backwards. Leaving the rest out can only add respondents, and keeps a query small however
//! long the questionnaire is. A replay that gets stuck elsewhere brings that obstacle in.

use std::cell::Cell;
use std::collections::BTreeMap;

use batsat::{Callbacks, ClauseKind, Lit, SolverInterface, lbool};
use rustc_hash::{FxHashMap, FxHashSet};

use super::encode::{Chain, Encoder};
use super::logic::{Bit, Gate};
use super::simplex::Fraction;
use crate::circuit::{Cause, Moment, Node, Order, Origin, SlotId, Term};
use crate::model::ItemId;

/// Conflicts allowed in one query.
const BUDGET: u32 = 20_000;

/// Something that a proof can rest on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Reason {
    /// One of the goal's conditions.
    Goal(Term),
    /// A slot has an answer only where it is asked.
    Asked(SlotId),
    /// Where a slot is asked, its answer is accepted.
    Passes(SlotId),
    /// By its place among the circuit's requirements.
    Requirement(usize),
}

/// What a query assumes until it proves an obstacle, in the order in which they are given up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hope {
    /// A calculation has the arguments for which a replay showed its result.
    Repeated,
    /// Values that a replay is likely to agree with.
    Replayable,
    /// The interview takes place today.
    Today,
    /// The interview fits in what was unrolled of a loop, or of backward jumps.
    Shallow(Option<ItemId>),
}

#[derive(Default)]
struct Budget(u32);

impl Callbacks for Budget {
    fn on_new_clause(&mut self, _: &[Lit], kind: ClauseKind) {
        self.0 += u32::from(matches!(kind, ClauseKind::Learnt));
    }

    fn stop(&self) -> bool {
        self.0 > BUDGET
    }
}

/// Bits of which at most one holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Group {
    Options(SlotId),
    Spellings(Term),
}

pub struct Query<'a> {
    sat: batsat::Solver<Budget>,
    /// By slot: the requirements that its answer settles.
    settled_by: &'a [Vec<usize>],
    /// Grows by the size of each problem that is solved, and the work that it took.
    effort: &'a Cell<u64>,
    before: Moment,
    /// Whether the unrolled passes are all that need be considered.
    is_deep_enough: bool,
    /// Whether reasons are assumed rather than asserted, so that a proof names them.
    explains: bool,
    pub ignores_plainness: bool,
    literals: FxHashMap<Bit, Lit>,
    unexpanded: Vec<Bit>,
    chains: FxHashMap<Chain, BTreeMap<Fraction, Lit>>,
    /// For each group, a literal that holds if any of its members so far does.
    groups: FxHashMap<Group, Lit>,
    options: FxHashMap<SlotId, Vec<Lit>>,
    /// How many of each term's axioms are asserted.
    axioms: FxHashMap<Term, usize>,
    slots: FxHashSet<SlotId>,
    /// For the date and the time: whether they are the usual ones.
    usual: FxHashMap<SlotId, Bit>,
    pub reasons: BTreeMap<Reason, Bit>,
    pub assumed: Vec<(Reason, Lit)>,
    pub hopes: Vec<(Hope, Bit)>,
}

impl<'a> Query<'a> {
    pub fn new(
        settled_by: &'a [Vec<usize>],
        effort: &'a Cell<u64>,
        before: Moment,
        is_deep_enough: bool,
        explains: bool,
    ) -> Self {
        Self {
            sat: batsat::Solver::new(batsat::SolverOpts::default(), Budget::default()),
            settled_by,
            effort,
            before,
            is_deep_enough,
            explains,
            ignores_plainness: false,
            literals: FxHashMap::default(),
            unexpanded: Vec::new(),
            chains: FxHashMap::default(),
            groups: FxHashMap::default(),
            options: FxHashMap::default(),
            axioms: FxHashMap::default(),
            slots: FxHashSet::default(),
            usual: FxHashMap::default(),
            reasons: BTreeMap::new(),
            assumed: Vec::new(),
            hopes: Vec::new(),
        }
    }

    fn fresh(&mut self) -> Lit {
        Lit::new(self.sat.new_var(lbool::UNDEF, true), true)
    }

    fn literal(&mut self, bit: Bit) -> Lit {
        let literal = self.literals.get(&bit.positive()).copied().unwrap_or_else(|| {
            let literal = self.fresh();
            self.literals.insert(bit.positive(), literal);
            self.unexpanded.push(bit.positive());
            literal
        });
        if bit.is_negated() { !literal } else { literal }
    }

    fn clause(&mut self, literals: impl IntoIterator<Item = Lit>) {
        self.sat.add_clause_reuse(&mut literals.into_iter().collect());
    }

    /// Asserts that one of the bits holds.
    pub fn assert_any(&mut self, bits: impl IntoIterator<Item = Bit>) {
        let literals: Vec<Lit> = bits.into_iter().map(|bit| self.literal(bit)).collect();
        self.clause(literals);
    }

    /// Adds a reason, and gives whether it is new.
    pub fn add(&mut self, encoder: &mut Encoder<'_, '_>, reason: Reason) -> bool {
        if self.reasons.contains_key(&reason) {
            return false;
        }
        let circuit = &mut *encoder.circuit;
        let holds = match reason {
            Reason::Goal(holds) => holds,
            Reason::Requirement(n) => circuit.requirements[n].holds,
            Reason::Passes(slot) => {
                let slot = circuit.slot(slot);
                let (asked, passes) = (slot.asked, slot.passes);
                circuit.terms.implies(asked, passes)
            }
            Reason::Asked(slot) => {
                let (leaves, asked) =
                    (circuit.terms.leaves(slot).clone(), circuit.slot(slot).asked);
                let typed = leaves.typed.map_or(Term::FALSE, |typed| circuit.terms.answered(typed));
                let filled = circuit.terms.or(leaves.given, typed);
                circuit.terms.implies(filled, asked)
            }
        };
        let bit = encoder.bit(holds);
        self.reasons.insert(reason, bit);
        let literal = self.literal(bit);
        let cause = if let Reason::Requirement(n) = reason {
            Some(encoder.circuit.requirements[n].cause)
        } else {
            None
        };
        match cause {
            Some(Cause::Depth(repeat)) if repeat.is_some() || !self.is_deep_enough => {
                self.hopes.push((Hope::Shallow(repeat), bit))
            }
            Some(Cause::Plain) if self.ignores_plainness => {}
            _ if self.explains => {
                let selector = self.fresh();
                self.clause([!selector, literal]);
                self.assumed.push((reason, selector));
            }
            _ => self.clause([literal]),
        }
        true
    }

    fn touch(&mut self, encoder: &mut Encoder<'_, '_>, slot: SlotId) {
        if !self.slots.insert(slot) {
            return;
        }
        self.add(encoder, Reason::Asked(slot));
        if encoder.circuit.slot(slot).moment < self.before {
            self.add(encoder, Reason::Passes(slot));
        }
        for &n in &self.settled_by[slot.index()] {
            if encoder.circuit.requirements[n].moment < self.before {
                self.add(encoder, Reason::Requirement(n));
            }
        }
        let usual = match encoder.circuit.slot(slot).origin {
            Origin::Today => encoder.circuit.setting.today.day(),
            Origin::Clock => 0.5,
            _ => return,
        };
        let terms = &mut encoder.circuit.terms;
        let (typed, usual) =
            (terms.leaves(slot).typed.unwrap_or(Term::NO_NUMBER), terms.number(usual));
        let is_usual = terms.compare(Order::Equal, typed, usual);
        let is_usual = encoder.bit(is_usual);
        self.usual.insert(slot, is_usual);
        self.hope(Hope::Today, is_usual);
    }

    /// What the query says of a slot: the bits that hold with its reasons and hopes.
    pub fn facts_about(&self, slot: SlotId) -> impl Iterator<Item = Bit> {
        let settled = self.settled_by[slot.index()].iter().map(|&n| Reason::Requirement(n));
        let reasons = settled.chain([Reason::Asked(slot), Reason::Passes(slot)]);
        reasons.filter_map(|reason| self.reasons.get(&reason)).chain(self.usual.get(&slot)).copied()
    }

    pub fn hope(&mut self, hope: Hope, bit: Bit) {
        self.literal(bit);
        self.hopes.push((hope, bit));
    }

    /// Asserts what is known of a term and not asserted yet.
    pub fn learn(&mut self, encoder: &Encoder<'_, '_>, term: Term) {
        let known = encoder.known.axioms.get(&term).map_or(&[][..], Vec::as_slice);
        let asserted = self.axioms.insert(term, known.len());
        if let (None, Some(&likely)) = (asserted, encoder.known.preferences.get(&term)) {
            self.hope(Hope::Replayable, likely);
        }
        known[asserted.unwrap_or(0)..].iter().for_each(|&axiom| self.assert_any([axiom]));
    }

    fn join(&mut self, group: Group, member: Lit) {
        let Some(earlier) = self.groups.insert(group, member) else { return };
        let any = self.fresh();
        self.groups.insert(group, any);
        for clause in [[!earlier, !member], [!earlier, any], [!member, any]] {
            self.clause(clause);
        }
    }

    fn expand(&mut self, encoder: &mut Encoder<'_, '_>) {
        while let Some(bit) = self.unexpanded.pop() {
            let own = self.literal(bit);
            match encoder.known.logic.gate(bit).clone() {
                Gate::True => self.clause([own]),
                Gate::And(all) => {
                    let parts: Vec<Lit> = all.iter().map(|&part| self.literal(part)).collect();
                    parts.iter().for_each(|&part| self.clause([!own, part]));
                    self.clause(parts.iter().map(|&part| !part).chain([own]));
                }
                Gate::Answer(term) => self.expand_answer(encoder, term, own),
                Gate::Opaque(test) => self.learn(encoder, test),
                Gate::Spells(test, text) => {
                    self.join(Group::Spellings(text), own);
                    self.learn(encoder, test);
                }
                Gate::AtMost(atom) => self.expand_atom(encoder, atom, own),
            }
        }
    }

    fn expand_answer(&mut self, encoder: &mut Encoder<'_, '_>, term: Term, own: Lit) {
        let terms = &encoder.circuit.terms;
        let node = terms.node(term).clone();
        let Some(slot) = node.slot().or_else(|| terms.node(node.children()[0]).slot()) else {
            return;
        };
        let leaves = terms.leaves(slot).clone();
        let given = encoder.bit(leaves.given);
        let given = self.literal(given);
        match node {
            Node::Given(_) if leaves.codes.is_empty() => self.clause([!own]),
            Node::Given(_) => {}
            Node::Picked(..) => {
                self.clause([!own, given]);
                if !leaves.several {
                    self.join(Group::Options(slot), own);
                }
                // An option that the query never mentions stands for itself: it is `given` alone.
                let mentioned = self.options.entry(slot).or_default();
                mentioned.push(own);
                if mentioned.len() == leaves.codes.len() {
                    let all = std::mem::take(mentioned);
                    self.clause(all.into_iter().chain([!given]));
                }
            }
            _ => self.clause([!own, !given]),
        }
        self.touch(encoder, slot);
    }

    fn expand_atom(&mut self, encoder: &mut Encoder<'_, '_>, atom: usize, own: Lit) {
        let atom = encoder.known.atoms[atom].clone();
        let chain = self.chains.entry(atom.chain).or_default();
        let is_first = chain.is_empty();
        let below = chain.range(..atom.rank).next_back().map(|(_, &below)| [!below, own]);
        let above = chain.range(atom.rank..).next().map(|(_, &above)| [!own, above]);
        chain.insert(atom.rank, own);
        below.into_iter().chain(above).for_each(|clause| self.clause(clause));
        if !is_first {
            return;
        }
        if let Chain::Rounded(term) = atom.chain {
            self.learn(encoder, term);
        }
        let Some(&(sum, ..)) = atom.certain.iter().flatten().next() else { return };
        for (variable, _) in encoder.known.sums[sum].clone() {
            let term = encoder.known.variables[variable].term;
            self.learn(encoder, term);
            if let Node::Typed(slot) = *encoder.circuit.terms.node(term) {
                self.touch(encoder, slot);
            }
        }
    }

    /// Whether all that was added can hold together. `None` if the budget runs out.
    pub fn solve(&mut self, encoder: &mut Encoder<'_, '_>) -> Option<bool> {
        self.expand(encoder);
        let hopes: Vec<Lit> =
            self.hopes.clone().into_iter().map(|(_, bit)| self.literal(bit)).collect();
        let assumptions: Vec<Lit> =
            self.assumed.iter().map(|&(_, selector)| selector).chain(hopes).collect();
        let propagated = self.sat.num_propagations();
        let result = self.sat.solve_limited(&assumptions);
        self.effort.update(|effort| {
            effort + self.literals.len() as u64 + (self.sat.num_propagations() - propagated) / 4
        });
        (result != lbool::UNDEF).then_some(result == lbool::TRUE)
    }

    /// After a yes: whether a bit of the query holds.
    pub fn holds(&self, bit: Bit) -> bool {
        self.literals
            .get(&bit.positive())
            .is_some_and(|&literal| self.sat.value_lit(literal) == lbool::TRUE)
            != bit.is_negated()
    }

    /// After a no: gives up the least of the hopes that stood in the way, if any did.
    pub fn abandon_hope(&mut self) -> Option<Hope> {
        let is_blamed = |bit: Bit| {
            self.literals
                .get(&bit.positive())
                .is_some_and(|literal| self.sat.unsat_core_contains_var(literal.var()))
        };
        let blamed: Vec<(Hope, Bit)> =
            self.hopes.iter().copied().filter(|&(_, bit)| is_blamed(bit)).collect();
        let least = blamed.iter().map(|&(hope, _)| hope).min()?;
        self.hopes.retain(|entry| entry.0 != least || !blamed.contains(entry));
        Some(least)
    }

    /// After a no: stops assuming the reasons that the proof did not need.
    pub fn keep_needed(&mut self) {
        self.assumed.retain(|(_, selector)| self.sat.unsat_core_contains_var(selector.var()));
    }
}
