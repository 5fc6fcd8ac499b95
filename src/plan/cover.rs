//! Interviews that between them meet some aims.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fixedbitset::FixedBitSet;

use super::aim::Aim;
use crate::trace::Trace;

#[derive(Clone, Debug)]
pub struct Found {
    pub trace: Trace,
    /// By aim.
    pub met: FixedBitSet,
}

#[derive(Clone, Debug, Default)]
pub struct Cover {
    pub interviews: Vec<Found>,
    /// The aims that are proved to be so.
    pub infeasible: Vec<usize>,
    /// No fewer interviews can meet the same aims.
    pub lower_bound: usize,
    /// No fewer answers can.
    pub is_minimal: bool,
}

impl Cover {
    /// Adds what `cover` makes of the aims that are not met. Its word on which are infeasible counts.
    pub fn completed(mut self, aims: &[&dyn Aim], cover: impl FnOnce(&[&dyn Aim]) -> Self) -> Self {
        let mut met = FixedBitSet::with_capacity(aims.len());
        self.interviews.iter().for_each(|found| met.union_with(&found.met));
        let open: Vec<usize> = met.zeroes().collect();
        let rest = cover(&open.iter().map(|&aim| aims[aim]).collect::<Vec<_>>());
        self.interviews.extend(rest.interviews.into_iter().map(|found| {
            let mut met = FixedBitSet::with_capacity(aims.len());
            met.extend(found.met.ones().map(|nth| open[nth]));
            Found { met, ..found }
        }));
        self.infeasible = rest.infeasible.into_iter().map(|nth| open[nth]).collect();
        Self { lower_bound: self.lower_bound.max(rest.lower_bound), is_minimal: false, ..self }
    }
}

/// Few of some interviews that meet all that any does: `start` and greedy additions, or a greedy
/// choice from nothing if that is smaller. None of them can be left out.
pub fn fewest(found: &[Found], start: Vec<usize>) -> Vec<usize> {
    let [kept, fresh] =
        [start, Vec::new()].map(|start| without_redundant(found, completed(found, start)));
    if fresh.len() < kept.len() { fresh } else { kept }
}

fn completed(found: &[Found], mut chosen: Vec<usize>) -> Vec<usize> {
    let mut met = FixedBitSet::with_capacity(found.first().map_or(0, |first| first.met.len()));
    chosen.iter().for_each(|&nth| met.union_with(&found[nth].met));
    let merit = |nth: usize, met: &FixedBitSet| {
        (found[nth].met.difference_count(met), Reverse(found[nth].trace.steps.len()), Reverse(nth))
    };
    // A gain only shrinks, so one that is still the best when looked at again is the best.
    let mut gains: BinaryHeap<_> = (0..found.len()).map(|nth| merit(nth, &met)).collect();
    while let Some(promised @ (1.., _, Reverse(nth))) = gains.pop() {
        match merit(nth, &met) {
            now if now == promised => {
                met.union_with(&found[nth].met);
                chosen.push(nth);
            }
            now => gains.push(now),
        }
    }
    chosen
}

fn without_redundant(found: &[Found], mut chosen: Vec<usize>) -> Vec<usize> {
    let mut counts = vec![0_u32; found.first().map_or(0, |first| first.met.len())];
    chosen.iter().flat_map(|&nth| found[nth].met.ones()).for_each(|aim| counts[aim] += 1);
    chosen.reverse();
    chosen.retain(|&nth| {
        let is_needed = found[nth].met.ones().any(|aim| counts[aim] == 1);
        found[nth].met.ones().filter(|_| !is_needed).for_each(|aim| counts[aim] -= 1);
        is_needed
    });
    chosen.reverse();
    chosen
}
