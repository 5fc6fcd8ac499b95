//! A questionnaire with the files beside it, ready for any job.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use jiff::civil::Date;

use super::{Error, Result};
use crate::circuit::Today;
use crate::generate::{self, GenerateError};
use crate::model::{Expr, Profile, Questionnaire, calendar};
use crate::read::{self, ReadError, ReadOptions};
use crate::render;

/// Chains of calculations are walked recursively. The longest that `docs/limits.md` allows takes
/// about 70 MB, and four times as much without optimisation.
const STACK: usize = if cfg!(debug_assertions) { 384 << 20 } else { 128 << 20 };

/// What holds for every job on a [`Survey`].
#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Common options")]
pub struct Settings {
    /// More rules, universes and accepted findings.
    #[arg(long, value_name = "FILE")]
    pub rules: Option<PathBuf>,
    /// How respondents tend to answer.
    #[arg(long, value_name = "FILE")]
    pub profile: Option<PathBuf>,
    /// Consider only respondents for whom this holds, such as "age ge 15".
    #[arg(long = "where", value_name = "EXPR")]
    pub only: Option<String>,
    /// The day of the interviews [default: today]
    #[arg(long, value_name = "YYYY-MM-DD", value_parser = date)]
    pub today: Option<Date>,
    /// The same seed gives the same respondents [default: a fresh one]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// The language of the labels [default: the questionnaire's own]
    #[arg(long)]
    pub language: Option<String>,
    /// The program whose reading of an ODK form to follow.
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub engine: Engine,
    /// How many threads to use [default: one per core]
    #[arg(from_global)]
    pub threads: Option<usize>,
}

fn date(text: &str) -> std::result::Result<Date, &'static str> {
    text.parse().map_err(|_| "write the date as YYYY-MM-DD, such as 2030-01-31")
}

impl Settings {
    /// The files that they name.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.rules.iter().chain(&self.profile).cloned()
    }
}

/// A program that runs ODK forms. They differ over blanks, dates and skipped questions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Engine {
    /// ODK Collect and KoboCollect.
    #[default]
    #[value(name = "javarosa", alias = "collect")]
    JavaRosa,
    /// ODK Web Forms.
    #[value(alias = "webforms")]
    WebForms,
    /// Enketo, in KoboToolbox, ODK Central and the Community Health Toolkit.
    Enketo,
}

/// A questionnaire, read under some [`Settings`]. Each job is a method.
///
/// Jobs run on the survey's own threads, so the size of the caller's stack does not matter.
pub struct Survey {
    pub(super) path: PathBuf,
    pub(super) settings: Settings,
    pub(super) form: Questionnaire,
    pub(super) profile: Option<Profile>,
    pub(super) only: Option<Expr>,
    /// Without a stated day, a proof must hold on any.
    pub(super) today: Today,
    seed: u64,
    threads: rayon::ThreadPool,
}

impl std::fmt::Debug for Survey {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Survey").field("path", &self.path).finish_non_exhaustive()
    }
}

impl Survey {
    /// Reads a questionnaire in any supported format, which is recognised by its content.
    ///
    /// ```
    /// use routeproof::{Settings, Survey};
    ///
    /// let settings = Settings {
    ///     rules: Some("questionnaires/marital.rules.xml".into()),
    ///     only: Some("age ge 17".into()),
    ///     today: Some("2030-01-31".parse()?),
    ///     ..Settings::default()
    /// };
    /// let survey = Survey::read("questionnaires/marital.xml", &settings)?;
    /// assert_eq!(survey.title(), "Age, marital status and spouse's age");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn read(path: impl AsRef<Path>, settings: &Settings) -> Result<Self> {
        Self::with(path.as_ref(), settings, read::questionnaire)
    }

    /// Like [`read`](Self::read), for content in memory. `path` names it in messages, and says
    /// where the lists are that it reads.
    pub fn from_bytes(bytes: &[u8], path: impl AsRef<Path>, settings: &Settings) -> Result<Self> {
        let read = |path: &Path, options: &_| read::questionnaire_from(bytes, path, options);
        Self::with(path.as_ref(), settings, read)
    }

    fn with(
        path: &Path,
        settings: &Settings,
        read: impl FnOnce(&Path, &ReadOptions) -> std::result::Result<Questionnaire, ReadError> + Send,
    ) -> Result<Self> {
        let threads = rayon::ThreadPoolBuilder::new()
            .num_threads(settings.threads.unwrap_or(0))
            .stack_size(STACK)
            .build()
            .map_err(|error| Error::job(format!("cannot start the threads: {error}")))?;
        let engine = match settings.engine {
            Engine::JavaRosa => read::Engine::JavaRosa,
            Engine::WebForms => read::Engine::WebForms,
            Engine::Enketo => read::Engine::Enketo,
        };
        let (form, profile, only) = threads.install(|| -> Result<_> {
            let mut form =
                read(path, &ReadOptions { language: settings.language.clone(), engine })?;
            settings.rules.iter().try_for_each(|rules| read::rules(rules, &mut form))?;
            let profile = settings.profile.as_ref().map(|path| read::profile(path, &mut form));
            let profile = profile.transpose()?;
            let only =
                settings.only.as_ref().map(|only| read::condition(only, "--where", &mut form));
            Ok((form, profile, only.transpose()?))
        })?;
        let today = match settings.today {
            Some(day) => Today::Fixed(calendar::from_civil(day)),
            None => Today::Likely(calendar::from_civil(jiff::ZonedDateTime::now().date())),
        };
        let seed = settings.seed.unwrap_or_else(|| rand::random::<u32>().into());
        let (path, settings) = (path.to_owned(), settings.clone());
        Ok(Self { path, settings, form, profile, only, today, seed, threads })
    }

    /// Its title, or else its name.
    pub fn title(&self) -> &str {
        if self.form.title.is_empty() { &self.form.name } else { &self.form.title }
    }

    /// The seed of random respondents: that of the settings, or one chosen on reading.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Every file that was read for it: the questionnaire, its lists, the rules and the profile.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let read = std::iter::once_with(|| self.form.sources.files().collect::<BTreeSet<_>>());
        let named = self.settings.files().chain([self.path.clone()]);
        named.chain(read.flatten().map(PathBuf::from))
    }

    pub(super) fn work<T: Send>(&self, job: impl FnOnce() -> T + Send) -> T {
        self.threads.install(job)
    }

    /// What messages call it.
    pub(super) fn name(&self) -> String {
        self.path.display().to_string()
    }

    /// For results that should not change from run to run.
    pub(super) fn steady_seed(&self) -> u64 {
        self.settings.seed.unwrap_or(0)
    }

    pub(super) fn respondents(&self, rows: u64) -> generate::Options<'_> {
        let (profile, only) = (self.profile.as_ref(), self.only.as_ref());
        generate::Options { rows, seed: self.seed, today: self.today.day(), profile, only }
    }

    pub(super) fn not_generated(&self, output: Option<&Path>, error: GenerateError) -> Error {
        match error {
            GenerateError::Write(error) => Error::writing(output, &error),
            GenerateError::Sample(error) => error.into(),
            error => Error::job(render::generate::error(&self.form, &error)),
        }
    }
}
