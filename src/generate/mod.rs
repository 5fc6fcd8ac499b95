//! Synthetic respondents, streamed from all cores. Row `k` depends only on the seed and `k`.
//!
//! A [`Source`] makes finished respondents. A [`Job`] adds what a run asks for (a sample file,
//! start times, break-offs, planted faults) and hands them to a [writer](crate::data::write).

mod break_off;
mod follow;
mod inject;
mod job;
mod ordered;
mod sample_file;
mod shares;
mod source;
mod starter;
mod wary;

pub use job::{Delivery, Job};
pub use sample_file::SampleFile;
pub use shares::{Deviation, Why};
pub use source::Source;
pub use starter::starting_profile;
pub use wary::Unlisted;

use crate::data::NestedLoop;
use crate::data::write::{Collision, Csv, CsvDialect, Out, WriteError};
use crate::model::{Expr, ItemId, Profile, Questionnaire};
use crate::read::ReadError;

#[derive(Clone, Debug)]
pub struct Options<'a> {
    pub rows: u64,
    pub seed: u64,
    /// The day of the interviews.
    pub today: f64,
    pub profile: Option<&'a Profile>,
    /// Only respondents for whom this holds.
    pub only: Option<&'a Expr>,
}

#[derive(Clone, Debug, Default)]
pub struct Generated {
    pub columns: usize,
    /// Rows that the solver had to lead to the end. They are valid, but not representative.
    pub steered: u64,
    pub unlisted: Option<Unlisted>,
    /// Faults planted on purpose.
    pub planted: u64,
    pub deviations: Vec<Deviation>,
}

#[derive(Debug, thiserror::Error)]
pub enum GenerateError {
    /// With the items that stand in the way, and whether [`Options::only`] does too.
    #[error("nobody can finish this questionnaire")]
    Impossible { items: Vec<ItemId>, only: bool },
    /// With the item at which respondents stopped, unless they went round for ever.
    #[error("no way to finish this questionnaire was found")]
    Stuck(Option<ItemId>),
    #[error("the sample file has ids for only {0} respondents")]
    SampleTooSmall(u64),
    #[error(transparent)]
    Sample(#[from] ReadError),
    #[error(transparent)]
    Layout(#[from] NestedLoop),
    #[error(transparent)]
    Collision(#[from] Collision),
    #[error(transparent)]
    Write(#[from] std::io::Error),
}

impl From<WriteError> for GenerateError {
    fn from(error: WriteError) -> Self {
        match error {
            WriteError::Io(error) => error.into(),
            WriteError::Collision(collision) => collision.into(),
        }
    }
}

/// Writes respondents as CSV, in the default layout.
pub fn generate(
    form: &Questionnaire,
    options: &Options<'_>,
    out: Out<'_>,
) -> Result<Generated, GenerateError> {
    let job = Job::new(form, options, &Delivery::default())?;
    job.run(Csv::new(job.sheets(), CsvDialect::default(), vec![out])?, None, &|_| {})
}
