//! Runs random inputs. `FUZZ_TIMES=100` runs a hundred times as many, and `FUZZ_SEED=2` others.

use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};

use rand::SeedableRng;
use routeproof::check::{self, Options};
use routeproof::circuit::Today;
use routeproof::convert::to_native;
use routeproof::model::{Questionnaire, Span};

use super::{read, readers, today};

pub type Dice = rand::rngs::Xoshiro256PlusPlus;

fn setting(name: &str) -> u64 {
    std::env::var(name).map_or(1, |value| value.parse().unwrap())
}

/// `accepts` gives whether an input was read, as some must be for the run to mean anything.
pub fn rounds<T: Debug>(count: u64, make: impl Fn(&mut Dice) -> T, accepts: impl Fn(&T) -> bool) {
    let (mut dice, mut accepted) = (Dice::seed_from_u64(setting("FUZZ_SEED")), 0);
    for _ in 0..count * setting("FUZZ_TIMES") {
        let input = make(&mut dice);
        let outcome = catch_unwind(AssertUnwindSafe(|| accepts(&input)));
        accepted += u64::from(outcome.unwrap_or_else(|_| panic!("the input was {input:?}")));
    }
    assert!(accepted > 0);
}

/// What was read points into its files, and can be converted, checked, generated and audited.
pub fn exercise(form: Questionnaire) {
    let is_inside = |span: Span| form.sources.get(span.source).text.get(span.range()).is_some();
    assert!(form.findings.iter().all(|finding| is_inside(finding.span)), "{:?}", form.findings);
    assert_eq!(read(to_native(&form)).column_names(), form.column_names());
    check::check(&form, &Options::new(Today::Fixed(today())));
    if let Ok(rows) = readers::generated(&form, None) {
        let _ = readers::audited(&form, rows.as_bytes());
    }
}
