//! A lower bound: aims of which no two can be met in one interview each need their own.

use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Encoded, Packer};
use crate::circuit::{Circuit, Node, SlotId, Term};
use crate::plan::aim::{Ways, either};
use crate::solve::Goal;

/// The aims from which a set of rivals is grown.
const SEEDS: usize = 12;
/// Steps in which the packer may try to fit pairs together, and the solver to prove that none does.
const MOST_TRYING: u64 = 3_000_000;
const MOST_PROVING: u64 = 1_500_000;

/// The options of single choices that an aim cannot do without.
fn picks(circuit: &Circuit<'_>, ways: &Ways) -> Vec<(SlotId, u32)> {
    let ([way], mut picks) = (&ways[..], Vec::new()) else { return Vec::new() };
    let (mut open, mut seen) = (way.clone(), FxHashSet::default());
    while let Some(term) = open.pop() {
        match *circuit.terms.node(term) {
            _ if term.is_negated() || !seen.insert(term) => {}
            Node::And(ref parts) => open.extend(parts),
            Node::Picked(slot, option) => {
                picks.extend((!circuit.terms.leaves(slot).several).then_some((slot, option)));
                open.push(circuit.slot(slot).asked);
            }
            _ => {}
        }
    }
    picks
}

/// An aim for each option of the single choice of which the most are needed.
fn widest_choice<'a>(needs: impl Iterator<Item = (usize, &'a [(SlotId, u32)])>) -> Vec<usize> {
    let mut picks: Vec<(SlotId, u32, usize)> = needs
        .flat_map(|(aim, picks)| picks.iter().map(move |&(slot, option)| (slot, option, aim)))
        .collect();
    picks.sort_unstable();
    picks.dedup_by_key(|&mut (slot, option, _)| (slot, option));
    let widest = picks.chunk_by(|one, other| one.0 == other.0).max_by_key(|options| options.len());
    widest.into_iter().flatten().map(|&(.., aim)| aim).collect()
}

impl Packer<'_, '_> {
    /// `order` has the hardest aims first. There is no point in looking for more than `enough`.
    pub(super) fn lower_bound(
        &mut self,
        encoded: &mut Encoded,
        order: &[usize],
        enough: usize,
    ) -> usize {
        let circuit = self.solver.circuit(0);
        if circuit.jumps_back || enough <= 1 {
            return enough.min(1);
        }
        let mut met_by = vec![FixedBitSet::with_capacity(self.found.len()); self.aims.len()];
        for (nth, found) in self.found.iter().enumerate() {
            found.met.ones().for_each(|aim| met_by[aim].insert(nth));
        }
        // Two aims in a loop can be met in two later rows, for which a proof has only one.
        let is_open = |aim: usize| {
            let mut cells = circuit.cells_of[self.aims[aim].item().index()].iter();
            cells.any(|&cell| circuit.cell(cell).rows.iter().any(|row| row.generic))
                && self.aims[aim].extent() != crate::plan::aim::Extent::Row
        };
        let candidates: Vec<usize> =
            order.iter().copied().filter(|&aim| !met_by[aim].is_clear()).take(20_000).collect();
        let facts: FxHashMap<usize, _> = candidates
            .iter()
            .map(|&aim| (aim, (picks(circuit, &self.ways[aim]), is_open(aim))))
            .collect();
        let plainly_clash = |one: usize, other: usize| {
            let differ =
                |a: &(SlotId, u32)| facts[&other].0.iter().any(|b| a.0 == b.0 && a.1 != b.1);
            facts[&one].0.iter().any(differ)
        };
        let mut best = widest_choice(facts.iter().map(|(&aim, (picks, _))| (aim, &picks[..])));
        let (mut trials, mut seeds) = (FxHashMap::default(), Vec::new());
        let most_trying = encoded.demands.search.effort + MOST_TRYING;
        let most_proving = self.solver.effort() + MOST_PROVING;
        for round in 0..SEEDS {
            if best.len() >= enough {
                break;
            }
            let is_new = |aim: &&usize| {
                seeds.iter().all(|&seed: &usize| met_by[seed] != met_by[**aim])
                    && !best.contains(*aim)
            };
            let Some(&seed) = candidates.iter().skip(round * round).find(is_new) else { break };
            seeds.push(seed);
            let (mut rivals, mut taken) = (vec![seed], met_by[seed].clone());
            // The answers to the seed's own question are its likeliest rivals.
            let (own, others): (Vec<usize>, Vec<usize>) =
                candidates.iter().partition(|&&aim| round % 2 == 0 && plainly_clash(seed, aim));
            for aim in own.into_iter().chain(others) {
                let mut clash = |rival: usize| {
                    let is_affordable = encoded.demands.search.effort < most_trying
                        && !(facts[&aim].1 && facts[&rival].1);
                    let both = [&encoded.wishes[rival], &encoded.wishes[aim]];
                    let search = &mut encoded.demands.search;
                    let fit = || {
                        search.solve(&both, &mut self.dice)
                            && both.iter().all(|wish| search.grants(wish))
                    };
                    plainly_clash(aim, rival)
                        || is_affordable
                            && !*trials.entry((aim.min(rival), aim.max(rival))).or_insert_with(fit)
                };
                if taken.is_disjoint(&met_by[aim]) && rivals.iter().all(|&rival| clash(rival)) {
                    taken.union_with(&met_by[aim]);
                    rivals.push(aim);
                }
            }
            if rivals.len() > best.len() {
                best = std::cmp::max_by_key(
                    self.proved(rivals, &plainly_clash, most_proving),
                    best,
                    Vec::len,
                );
            }
        }
        best.len()
    }

    /// Those of some aims that the solver proves to exclude each other.
    fn proved(
        &mut self,
        rivals: Vec<usize>,
        plainly_clash: &impl Fn(usize, usize) -> bool,
        most_effort: u64,
    ) -> Vec<usize> {
        let mut kept: Vec<(usize, Term)> = Vec::new();
        for aim in rivals {
            let met = either(self.solver.circuit_mut(0), &self.ways[aim]);
            let excludes = |&(rival, other): &(usize, Term)| {
                plainly_clash(aim, rival)
                    || self.solver.effort() < most_effort
                        && self.solver.refutes(vec![Goal::finishing([met, other])])
            };
            if kept.iter().all(excludes) {
                kept.push((aim, met));
            }
        }
        kept.into_iter().map(|(aim, _)| aim).collect()
    }
}
