//! Test interviews against the real instrument.
//!
//! A [`Tester`] works out what the model expects of a trace, has an [`Instrument`] take the same
//! steps, and gives the first [`Mismatch`]. A [`Session`] does that for many traces on several
//! instruments, and [shrinks](shrink) what fails. The model is an instrument too: a [`Player`].

mod driver;
mod expect;
mod names;
mod others;
mod player;
mod probe;
mod protocol;
mod reliability;
mod session;
mod shell;
mod shrink;
mod typed;
mod values;
mod why;

pub use driver::{Driver, DriverError, Instrument};
pub use expect::{Mismatch, Model, Tester};
pub use names::Names;
pub use player::Player;
pub use probe::{Probed, Surprise, probe};
pub use protocol::{Reply, Request};
pub use reliability::{Costs, Reliability};
pub use session::{Failed, Pace, Results, Session};
pub use shrink::{Shrunk, shrink};
pub use typed::meant;
pub use why::{Obstacle, why_skipped};

use crate::trace::{Action, Disagreement, Step};

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error("when it was to {request}, {cause}")]
    Driver { request: String, cause: DriverError },
    #[error("the test does not fit the questionnaire itself: {0}")]
    Misfit(#[from] Disagreement),
    /// Numbered from 1.
    #[error("in interview {0}, {1}")]
    In(u64, Box<RunError>),
}

impl RunError {
    /// At a step, or else at the start.
    fn driver(cause: DriverError, step: Option<&Step>) -> Self {
        let request =
            step.map_or("start".into(), |Step { question, answer, action, .. }| match action {
                Action::Back => format!("go back from `{question}`"),
                _ => format!("answer `{question}` with '{answer}'"),
            });
        Self::Driver { request, cause }
    }
}
