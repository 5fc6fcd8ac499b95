//! What `audit` found.

mod json;
mod text;

pub use json::json;
pub use text::text;

use super::spreadsheet::{Entry, Spreadsheet};
use crate::audit::{Audit, Gap, Kind, Taken};
use crate::coverage::routes::Count;
use crate::model::Questionnaire;

pub fn cause(kind: Kind) -> &'static str {
    match kind {
        Kind::AnsweredOffRoute => "answered, but not on the route",
        Kind::RequiredMissing => "required, but blank",
        Kind::InvalidCode => "not one of the codes",
        Kind::InvalidValue => "not a value of its type",
        Kind::ConstraintBroken => "an answer that should be refused",
        Kind::CheckFailed => "a hard check fails",
        Kind::RuleViolated => "the rule is broken",
        Kind::UniverseMismatch => "not asked of its universe",
        Kind::WrongCalculation => "differs from its calculation",
        Kind::BrokeOff => "the interview broke off here",
        Kind::RowMissing => "a row of the loop is missing",
        Kind::Unfinished => "the answers lead back to an earlier question",
        Kind::SoftCheckFailed => "a soft check fails",
    }
}

/// The answers that would close a gap.
pub fn closing(form: &Questionnaire, gap: &Gap) -> String {
    let answers = super::check::respondent(form, &gap.witness);
    if answers.is_empty() { "any".to_owned() } else { answers }
}

/// Such as "3 of 12".
pub fn routes(taken: &Taken) -> String {
    let over = if taken.is_capped { "over " } else { "" };
    let feasible = match &taken.feasible {
        Count::Unknown => String::new(),
        Count::Unbounded(_) => " of any number".into(),
        count => format!(" of {}", super::routes::count(count)),
    };
    format!("{over}{}{feasible}", super::thousands(taken.distinct))
}

/// It comes from a sample, so it is given in whole points.
pub fn probability(taken: &Taken) -> String {
    taken.probability.map(|share| format!("{:.0}%", 100.0 * share)).unwrap_or_default()
}

/// Every violation, a row each. `by` is the column that they are split by.
pub fn list<'a>(audit: &'a Audit, by: Option<&'a str>) -> Spreadsheet<'a> {
    let mut columns = vec![
        ("row", 8),
        ("id", 16),
        ("column", 24),
        ("kind", 20),
        ("cause", 32),
        ("value", 20),
        ("expected", 16),
    ];
    columns.extend(by.map(|by| (by, 16)));
    let rows = audit.violations.iter().map(|violation| {
        let (id, expected) = (
            violation.id.as_deref().unwrap_or_default(),
            violation.expected.as_deref().unwrap_or_default(),
        );
        let texts = [
            id,
            &violation.column,
            violation.kind.name(),
            cause(violation.kind),
            &violation.value,
            expected,
        ];
        let texts =
            texts.into_iter().chain(violation.by.as_deref()).map(|text| Entry::Text(text.into()));
        std::iter::once(Entry::Count(violation.row)).chain(texts).collect()
    });
    Spreadsheet { name: "Violations", columns, rows: Box::new(rows) }
}
