//! Random respondents.
//!
//! A [`Sampler`] knows how to guess an answer for each slot, and a [`Walk`] takes a batch through
//! the questionnaire with those guesses, going back where it gets stuck. Every draw is keyed by the
//! respondent, the slot and the attempt, so a respondent does not depend on who shares the batch.

mod choices;
mod dice;
mod drawing;
mod foresight;
mod guess;
mod hints;
mod meaning;
mod numbers;
mod odds;
mod pin;
mod recipe;
mod sampler;
mod spread;
mod texts;
mod walk;

pub use dice::{Dice, mix};
pub use odds::{Odds, USUAL_RATES};
pub use pin::{Course, Pin, Preset};
pub use recipe::sizes;
pub use sampler::{Manner, Sampler};
pub use spread::{EVERYWHERE, Interval, Spread, overlap};
pub use texts::write as write_text;
pub use walk::{Obstacle, Patience, Walk, Watch};
