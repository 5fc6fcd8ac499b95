//! Verifies survey routing, and makes synthetic respondents, test plans and coverage reports.
//!
//! Read a [`Survey`], and ask it for a job:
//!
//! ```
//! use routeproof::{CheckOptions, Settings, Survey};
//!
//! let survey = Survey::read("questionnaires/marital.xml", &Settings::default())?;
//! for finding in survey.check(&CheckOptions::default()).findings() {
//!     println!("{}: {}", finding.location, finding.message);
//! }
//! # Ok::<(), routeproof::Error>(())
//! ```
//!
//! | Job | Gives |
//! |---|---|
//! | [`Survey::check`] | Unreachable questions, dead ends and broken rules |
//! | [`Survey::generate`], [`Survey::generate_to`] | Synthetic respondents |
//! | [`Survey::audit`] | Violations and coverage of collected data |
//! | [`Survey::report`] | A page, flowchart or table for reviewers |
//! | [`Survey::plan`] | Test interviews |
//! | [`Survey::stats`] | Routes, lengths and chances |
//! | [`Survey::diff`] | Who is routed differently by another version |
//! | [`Survey::run`], [`Survey::play`] | Tests of the real instrument; an interview |
//! | [`Survey::learn`] | A profile, and the routing that pilot data shows |
//! | [`Survey::convert`] | Native XML |
//!
//! The `routeproof` command is built on this API alone. A field of a job's options is the command's
//! option of the same name, and messages call it that (`--rules`). A result has its main facts as
//! Rust values, and everything as the command's text and JSON.

#![warn(missing_docs)]

/// What the API is made of. `docs/architecture.md` is the map.
#[path = ""]
#[cfg_attr(feature = "internals", allow(missing_docs))]
// `Rule::RuleViolated` is named after the rule.
#[allow(clippy::enum_variant_names)]
mod layers {
    pub mod audit;
    pub mod check;
    pub mod circuit;
    pub mod convert;
    pub mod coverage;
    pub mod data;
    pub mod describe;
    pub mod diff;
    pub mod generate;
    pub mod interview;
    pub mod learn;
    pub mod model;
    pub mod plan;
    pub mod read;
    pub mod render;
    pub mod report;
    pub mod routing;
    pub mod run;
    pub mod sample;
    pub mod solve;
    pub mod states;
    pub mod stats;
    pub mod steer;
    pub mod trace;
}

#[cfg(not(feature = "internals"))]
use layers::*;
// For this package's own tests and benchmarks.
#[cfg(feature = "internals")]
#[doc(hidden)]
pub use layers::*;

mod api;

pub use api::*;
