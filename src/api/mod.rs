//! The public face of the library: a file per job, with its options, its method on [`Survey`] and
//! its result.

mod audit;
mod check;
mod convert;
mod data;
mod diff;
mod error;
mod explain;
pub mod files;
mod generate;
mod learn;
mod plan;
mod play;
mod report;
mod run;
mod stats;
mod survey;

pub use audit::{AuditOptions, Audited, Coverage, Violation};
pub use check::{CheckOptions, Checked, Finding, OnBack, Question, Verdict, sarif};
pub use data::{DataOptions, DateOrder, DecimalMark, MissingCodes};
pub use diff::{Compared, DiffOptions, Difference};
pub use error::{Error, ErrorKind, Result};
pub use explain::{explain, rule_list, rule_reference};
pub use generate::{FileFormat, FileOptions, GenerateOptions, Generated, Layout, LayoutOptions};
pub use learn::{Departure, Learned};
pub use plan::{CriterionOptions, PlanOptions, Planned};
pub use play::PlayOptions;
pub use report::{ReportOptions, Reported};
pub use run::{Failure, RunOptions, Tested};
pub use stats::{Statistics, StatsOptions};
pub use survey::{Engine, Settings, Survey};

pub use crate::audit::Kind as ViolationKind;
pub use crate::coverage::Share;
pub use crate::diff::Kind as DifferenceKind;
pub use crate::model::{Location, Severity};
pub use crate::plan::{Criterion, Strength};
pub use crate::stats::{Count, Figure};
pub use crate::trace::{Action, Step, Trace};

/// How a result is written as text.
#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    /// With a terminal's colours.
    pub colour: bool,
    /// With long lists in full.
    pub all: bool,
}

impl Style {
    fn ink(self) -> crate::render::Style {
        crate::render::Style { colour: self.colour }
    }
}

/// The answers that matter of a respondent who shows something: each column with its value.
pub type Respondent<'a> = Vec<(&'a str, &'a str)>;

fn respondent(witness: &crate::model::Witness) -> Respondent<'_> {
    let answers = witness.steps.iter().filter_map(|step| match step {
        crate::model::Step::Answer { column, value, .. } => Some((&**column, &**value)),
        crate::model::Step::Back { .. } => None,
    });
    answers.collect()
}
