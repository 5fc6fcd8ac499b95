//! The routes that respondents can take, and those that they take under the profile.

use rustc_hash::FxHashMap;

use super::routes::{RouteKeys, sections};
use crate::audit::Options;
use crate::circuit::{Purpose, Setting, Today};
use crate::coverage::routes::{Routes, Unrolled};
use crate::generate::{self, Source};
use crate::interview::{LANES, Lanes};
use crate::model::Questionnaire;
use crate::solve::Solver;

/// Enough for shares that are right to about two points.
const SAMPLE: u64 = 40 * LANES as u64;

/// For the whole and for each section, how many of a sample take each route. There are none if
/// nobody can finish.
pub fn expected_routes(form: &Questionnaire, options: &Options<'_>) -> Vec<FxHashMap<u64, u32>> {
    // No user's seed should be this one, or generated data would be compared with itself.
    let (seed, today) = (u64::MAX, options.today.day());
    let sampling = generate::Options {
        rows: SAMPLE,
        seed,
        today,
        profile: options.profile,
        only: options.only,
    };
    let Ok(source) = Source::new(form, &sampling) else { return Vec::new() };
    let (mut routes, mut batch) = (RouteKeys::new(source.circuit()), source.batch());
    batch.include(&source.circuit().terms, routes.terms());
    let mut expected = vec![FxHashMap::default(); routes.keys().count()];
    for first in (0..SAMPLE).step_by(LANES) {
        if source.fill(&mut batch, first, Lanes::MAX).is_err() {
            return Vec::new();
        }
        routes.read(&batch, |_| 0);
        for (keys, counts) in routes.keys().zip(&mut expected) {
            keys.into_iter().for_each(|key| *counts.entry(key).or_default() += 1);
        }
    }
    expected
}

/// Steps for counting routes. `stats` takes more, and so may have tighter bounds.
const BUDGET: usize = 1_000_000;

/// `None` where the interview jumps back, since data shows only the end of such a route.
pub fn feasible_routes(form: &Questionnaire, options: &Options<'_>) -> Option<Routes> {
    let setting = Setting::new(Purpose::Prove { passes: 0 }, Today::Fixed(options.today.day()));
    let setting = Setting { only: options.only, ..setting };
    let mut unrolled = Unrolled::new(&mut Solver::new(form, setting.clone()), setting);
    (!unrolled.interviewer.circuit.jumps_back).then(|| unrolled.count(&sections(form), BUDGET).0)
}
