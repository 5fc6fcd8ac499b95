//! Counts that know whether enough respondents stand behind them.

use std::collections::BTreeSet;

use super::FEWEST;
use crate::interview::{Lanes, each_lane};

/// The interviews in some batches, by number.
pub fn interviews(batches: impl IntoIterator<Item = Lanes>) -> impl Iterator<Item = u32> {
    let batches = batches.into_iter().enumerate();
    batches.flat_map(|(batch, lanes)| each_lane(lanes).map(move |lane| (64 * batch + lane) as u32))
}

/// The answers in one cell of the profile. In a loop, one respondent may give several.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub answers: usize,
    respondents: BTreeSet<u32>,
}

impl Tally {
    pub fn add(&mut self, interviews: impl IntoIterator<Item = u32>) {
        for interview in interviews {
            self.answers += 1;
            if !self.is_enough() {
                self.respondents.insert(interview);
            }
        }
    }

    pub fn is_enough(&self) -> bool {
        self.respondents.len() >= FEWEST as usize
    }

    pub fn share(&self, whole: usize) -> f64 {
        share(self.answers, whole)
    }
}

pub fn share(part: usize, whole: usize) -> f64 {
    (part as f64 / whole as f64 * 1e5).round().max(1.0) / 1e5
}

impl FromIterator<u32> for Tally {
    fn from_iter<I: IntoIterator<Item = u32>>(interviews: I) -> Self {
        let mut tally = Self::default();
        tally.add(interviews);
        tally
    }
}
