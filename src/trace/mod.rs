//! One interview at a time, as a person goes through it.
//!
//! A [`Trace`] is what happened: answers and backs, by column name. It is what a saved test holds,
//! and a data row is its projection. An [`Interview`] takes the steps one by one on the evaluator,
//! in the order of a circuit's [`Script`].

mod answer;
mod file;
mod interview;
mod script;

pub use answer::{enter, spelt};
pub use file::{FORMAT, read_tests};
pub use interview::{Disagreement, Interview, Interviewer, Prompt, Refusal, Standing, screen};
pub use script::{Cue, Line, Recorder, Script, spell};

use std::collections::BTreeMap;

/// The answers to the prompt for a loop's next row, which is named like `person[2]`.
pub const ADD_ROW: &str = "yes";
pub const NO_MORE_ROWS: &str = "no";

/// The name of the interview's date among what is given.
pub const TODAY: &str = "today()";

/// Values that no respondent gives, by name: inputs, random draws, `today()`, unknown values.
pub type Given = BTreeMap<String, String>;

/// One interview, as a test saves it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Trace {
    /// Values that no respondent gives, by name.
    #[serde(default, skip_serializing_if = "Given::is_empty")]
    pub given: Given,
    /// What is done at each screen, in order.
    pub steps: Vec<Step>,
}

/// What is done at one screen, and where that leads.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Step {
    /// What is on the screen, by its column's name.
    pub question: String,
    /// As the data layout spells it. Empty for a blank, a statement or a step back.
    #[serde(default, deserialize_with = "file::typed_answer")]
    pub answer: String,
    /// What is done with the answer.
    #[serde(default, skip_serializing_if = "Action::is_answer")]
    pub action: Action,
    /// What must be on the screen afterwards; `None` at the end.
    #[serde(default)]
    pub next: Option<String>,
}

/// The kinds of step.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    /// Give the answer, which must be accepted.
    #[default]
    Answer,
    /// Give the answer, which must be refused.
    Refused,
    /// Go on from a statement or a read-only question.
    Read,
    /// Return to the screen before.
    Back,
}

impl Action {
    /// Whether it gives an answer that is accepted.
    pub fn is_answer(&self) -> bool {
        *self == Self::Answer
    }
}

impl Trace {
    /// How many answers are accepted.
    pub fn answers(&self) -> usize {
        self.steps.iter().filter(|step| step.action.is_answer()).count()
    }

    /// The steps that still stand at the end: not refused, and not taken back.
    pub fn standing(&self) -> Vec<&Step> {
        let mut standing = Vec::new();
        for step in &self.steps {
            match step.action {
                Action::Answer | Action::Read => standing.push(step),
                Action::Back => _ = standing.pop(),
                Action::Refused => {}
            }
        }
        standing
    }
}

/// A column's name, and its rows in brackets.
pub fn split_rows(column: &str) -> (&str, &str) {
    column.split_at(column.find('[').unwrap_or(column.len()))
}
