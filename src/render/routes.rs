//! Counts of routes, which outgrow any integer.

use num_bigint::BigUint;
use serde_json::{Map, Value, json};

use super::thousands;
use crate::coverage::routes::{Count, OPEN_ROWS};

/// In full up to a trillion, and then as a power of ten that is no less.
pub fn large(number: &BigUint) -> String {
    match number.to_string() {
        digits if digits.len() <= 12 => thousands(digits),
        digits => format!(
            "{:.2}e{}",
            (digits[..3].parse().unwrap_or(0.0) + 1.0) / 100.0,
            digits.len() - 1
        ),
    }
}

pub fn count(count: &Count) -> String {
    match count {
        Count::Exact(count) if count.bits() > 39 => format!("about {}", large(count)),
        Count::Exact(count) => large(count),
        Count::AtMost(count) => format!("at most {}", large(count)),
        Count::Unbounded(None) => "unbounded".into(),
        Count::Unbounded(Some(within)) => {
            format!("unbounded (at most {} within {OPEN_ROWS} rows)", large(within))
        }
        Count::Unknown => "too many to count".into(),
    }
}

/// The count, and of what kind it is.
pub fn count_json(count: &Count) -> Map<String, Value> {
    let (number, kind, within) = match count {
        Count::Exact(count) => (count.to_string(), "exact", None),
        Count::AtMost(count) => (count.to_string(), "at-most", None),
        Count::Unbounded(within) => ("unbounded".into(), "unbounded", within.as_ref()),
        Count::Unknown => ("unknown".into(), "unknown", None),
    };
    let within = within.map(|within| ("routes_within_two_rows".into(), json!(within.to_string())));
    [("routes".into(), json!(number)), ("routes_are".into(), json!(kind))]
        .into_iter()
        .chain(within)
        .collect()
}
