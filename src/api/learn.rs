//! `learn`: what pilot data says of its respondents and its routing.

use std::path::Path;

use serde_json::Value;

use super::{DataOptions, Error, Result, Style, Survey};
use crate::learn::{self, FEWEST};
use crate::{convert, render};

/// What [`Survey::learn`] found.
#[derive(Debug)]
pub struct Learned {
    learned: learn::Learned,
    profile: String,
}

/// A group whom the data has routed otherwise than the questionnaire does.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Departure<'a> {
    /// The question's column.
    pub question: &'a str,
    /// They were asked though they should not have been, rather than the reverse.
    pub was_asked: bool,
    /// How many they are.
    pub respondents: u32,
    /// What they have in common.
    pub conditions: &'a [String],
}

impl Survey {
    /// Fits a profile to pilot data, and finds where the data was routed otherwise than the form
    /// says.
    ///
    /// ```
    /// use routeproof::{DataOptions, GenerateOptions, Settings, Survey};
    ///
    /// let folder = tempfile::tempdir()?;
    /// let (data, settings) = (folder.path().join("pilot.csv"), Settings::default());
    /// let fielded = Survey::read("questionnaires/marital.xml", &settings)?;
    /// fielded.generate(&GenerateOptions::default(), &data)?;
    ///
    /// let intended = Survey::read("questionnaires/marital-fixed.xml", &settings)?;
    /// let learned = intended.learn(&data, &DataOptions::default())?;
    /// let divorced = learned.departures().next().unwrap();
    /// assert!(divorced.question == "spouse_age" && divorced.was_asked);
    /// assert!(learned.profile().contains(r#"<answers question="marital""#));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn learn(&self, data: impl AsRef<Path>, options: &DataOptions) -> Result<Learned> {
        let (data, options) = (data.as_ref(), self.auditing(options)?);
        self.work(|| {
            let learned = learn::learn(&self.form, data, &options)?;
            if learned.interviews < FEWEST {
                let data = data.display();
                return Err(Error::job(format!(
                    "{data} has under {FEWEST} interviews to learn from"
                )));
            }
            Ok(Learned { profile: convert::profile(&self.form, &learned.profile), learned })
        })
    }
}

impl Learned {
    /// How many interviews it rests on.
    pub fn interviews(&self) -> u32 {
        self.learned.interviews
    }

    /// The profile as XML, for [`Settings::profile`](super::Settings::profile).
    pub fn profile(&self) -> &str {
        &self.profile
    }

    /// In document order.
    pub fn departures(&self) -> impl Iterator<Item = Departure<'_>> {
        self.learned.routing.iter().flat_map(|routing| {
            routing.departures.iter().map(|one| Departure {
                question: &routing.column,
                was_asked: one.was_asked,
                respondents: one.who.hits,
                conditions: &one.who.tests,
            })
        })
    }

    /// Who was asked each question, and the departures.
    pub fn text(&self, style: Style) -> String {
        render::learn::text(&self.learned, style.ink())
    }

    /// Everything.
    pub fn json(&self) -> Value {
        render::learn::json(&self.learned, &self.profile)
    }
}
