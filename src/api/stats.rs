//! `stats`: routes, lengths and chances.

use clap::{Args, value_parser};
use serde_json::Value;

use super::{Count, Figure, Style, Survey};
use crate::{render, stats};

/// The options of [`Survey::stats`].
#[derive(Clone, Debug, Args)]
pub struct StatsOptions {
    /// The number of interviews for which to give each question's expected base.
    #[arg(short = 'n', long, default_value_t = StatsOptions::default().sample, value_name = "N")]
    pub sample: u64,
    /// How many interviews to simulate, where the figures cannot be exact.
    #[arg(long, default_value_t = StatsOptions::default().simulate, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    pub simulate: u64,
}

impl Default for StatsOptions {
    fn default() -> Self {
        Self { sample: 1000, simulate: 10_000 }
    }
}

/// What [`Survey::stats`] worked out.
#[derive(Debug)]
pub struct Statistics<'a> {
    survey: &'a Survey,
    stats: stats::Stats,
    sample: u64,
}

impl Survey {
    /// Counts the routes, and says how long interviews are and who is asked what.
    ///
    /// ```
    /// use routeproof::{Count, Settings, StatsOptions, Survey};
    ///
    /// let profile = Some("questionnaires/marital.profile.xml".into());
    /// let survey = Survey::read("questionnaires/marital.xml", &Settings { profile, ..Settings::default() })?;
    /// let stats = survey.stats(&StatsOptions::default());
    /// assert_eq!(stats.routes(), &Count::Exact(3_u32.into()));
    /// assert_eq!((stats.shortest(), stats.longest()), (Some(1), Some(3)));
    /// assert!((stats.chance_of("spouse_age").unwrap().value - 0.15).abs() < 1e-9);
    /// # Ok::<(), routeproof::Error>(())
    /// ```
    pub fn stats(&self, options: &StatsOptions) -> Statistics<'_> {
        let asked = stats::Options {
            seed: self.steady_seed(),
            profile: self.profile.as_ref(),
            only: self.only.as_ref(),
            interviews: options.simulate.max(1),
            ..stats::Options::new(self.today.day())
        };
        let stats = self.work(|| stats::stats(&self.form, &asked));
        Statistics { survey: self, stats, sample: options.sample }
    }
}

impl Statistics<'_> {
    /// How many different sequences of questions a finished interview can have.
    pub fn routes(&self) -> &Count {
        &self.stats.routes.whole
    }

    /// The questions of the shortest interview that was found, if anybody finishes.
    pub fn shortest(&self) -> Option<usize> {
        self.stats.shortest.as_ref().map(|extreme| extreme.questions)
    }

    /// The questions of the longest that was found, unless there is no limit to them.
    pub fn longest(&self) -> Option<usize> {
        self.stats.longest.as_ref().map(|extreme| extreme.questions)
    }

    /// The mean number of questions, if anybody finishes.
    pub fn expected_questions(&self) -> Option<Figure> {
        self.stats.respondents.first().map(|everybody| everybody.mean)
    }

    /// The chance that a respondent is asked a question, if there is one of that name.
    pub fn chance_of(&self, question: &str) -> Option<Figure> {
        let item = self.survey.form.find(question)?;
        self.stats.respondents.first()?.asked.get(item.index()).copied()
    }

    /// The figures, in tables.
    pub fn text(&self, style: Style) -> String {
        let Self { survey, stats, sample } = self;
        survey.work(|| render::stats::text(&survey.form, stats, *sample, style.all))
    }

    /// Everything.
    pub fn json(&self) -> Value {
        self.survey.work(|| render::stats::json(&self.survey.form, &self.stats, self.sample))
    }
}
