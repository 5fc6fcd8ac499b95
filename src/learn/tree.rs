//! A small decision tree, grown greedily on sets of respondents.

use std::sync::LazyLock;

use super::split::{Split, count};
use super::{FEWEST, MOST_BATCHES};
use crate::interview::{LANES, Lanes};

const MOST_DEPTH: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Leaf {
    /// The tests on the way to it, all of which hold.
    pub tests: Vec<String>,
    pub respondents: u32,
    /// Those of them who have what the tree looks for.
    pub hits: u32,
}

impl Leaf {
    pub fn is_mostly_hits(&self) -> bool {
        2 * self.hits > self.respondents
    }
}

#[derive(Clone, Debug, Default)]
pub struct Tree {
    pub leaves: Vec<Leaf>,
}

fn both(one: &[Lanes], other: &[Lanes], holds: bool) -> Vec<Lanes> {
    one.iter().zip(other).map(|(one, other)| one & if holds { *other } else { !other }).collect()
}

fn count_both(one: &[Lanes], other: &[Lanes]) -> u32 {
    one.iter().zip(other).map(|(one, other)| (one & other).count_ones()).sum()
}

/// The entropy of a group, times its size.
fn disorder(hits: u32, all: u32) -> f64 {
    static TIMES_LOG: LazyLock<Vec<f64>> = LazyLock::new(|| {
        let sizes = (0..=(MOST_BATCHES * LANES) as u32).map(f64::from);
        sizes.map(|size| size * size.max(1.0).ln()).collect()
    });
    TIMES_LOG[all as usize] - TIMES_LOG[hits as usize] - TIMES_LOG[(all - hits) as usize]
}

impl Tree {
    /// Tells the `hits` among some respondents from the rest.
    pub fn grow(splits: &[&Split], among: &[Lanes], hits: &[Lanes]) -> Self {
        Self { leaves: leaves(splits, among, hits, Vec::new()) }
    }

    /// How many respondents it is wrong about.
    pub fn misses(&self) -> u32 {
        self.leaves.iter().map(|leaf| leaf.hits.min(leaf.respondents - leaf.hits)).sum()
    }
}

fn leaves(splits: &[&Split], among: &[Lanes], hits: &[Lanes], tests: Vec<String>) -> Vec<Leaf> {
    let hits = both(among, hits, true);
    let whole = Leaf { tests, respondents: count(among), hits: count(&hits) };
    let before = disorder(whole.hits, whole.respondents);
    if before == 0.0 || whole.tests.len() == MOST_DEPTH {
        return vec![whole];
    }
    let scored = splits.iter().filter_map(|split| {
        let (passing, found) = (count_both(among, &split.passes), count_both(&hits, &split.passes));
        let after =
            disorder(found, passing) + disorder(whole.hits - found, whole.respondents - passing);
        (passing.min(whole.respondents - passing) >= FEWEST).then_some((after, split))
    });
    // The best of many tests gains about the logarithm of their number by luck alone.
    let luck = (splits.len() as f64).ln() + 2.0;
    let best = scored.min_by(|one, other| one.0.total_cmp(&other.0));
    let Some((_, split)) = best.filter(|&(after, _)| before - after > luck) else {
        return vec![whole];
    };
    let parts = [true, false].into_iter().flat_map(|holds| {
        let tests = [&whole.tests[..], &[split.words[usize::from(holds)].clone()]].concat();
        leaves(splits, &both(among, &split.passes, holds), &hits, tests)
    });
    let parts: Vec<Leaf> = parts.collect();
    if parts.iter().all(|part| part.is_mostly_hits() == whole.is_mostly_hits()) {
        vec![whole]
    } else {
        parts
    }
}
