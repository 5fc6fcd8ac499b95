//! `run`: test interviews against the real instrument.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, value_parser};
use serde_json::Value;

use super::plan::saved_tests;
use super::{Criterion, Error, Result, Style, Survey, Trace};
use crate::circuit::{Purpose, Setting, Today};
use crate::plan::{self, Plan};
use crate::read::mapping;
use crate::render::run::Ran;
use crate::run::{Costs, Driver, Model, Names, Pace, Reliability, Results, Session};
use crate::sample::mix;
use crate::trace::Interviewer;

/// Fresh interviews are drawn so many at a time.
const DRAWN_AT_ONCE: u64 = 4_096;
const MINUTE: Duration = Duration::from_secs(60);

/// The options of [`Survey::run`].
#[derive(Clone, Debug, Default, Args)]
pub struct RunOptions {
    /// Saved interviews, from `plan`, `play`, `diff` or an earlier run [default: a fresh plan]
    #[arg(long, alias = "plan", value_name = "FILE", conflicts_with = "interviews")]
    pub tests: Vec<PathBuf>,
    /// Draw so many respondents at random, by the profile if there is one.
    #[arg(short = 'n', long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    pub interviews: Option<u64>,
    /// A table (CSV or workbook) of the instrument's names and codes, where they differ.
    #[arg(long, value_name = "FILE")]
    pub map: Option<PathBuf>,
    /// Also vary the answers that should make no difference.
    #[arg(long)]
    pub probe: bool,
    /// How many drivers to run at once [default: 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub jobs: Option<u16>,
    /// The time into which the profile's arrival curve is fitted [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub over: Option<Duration>,
    /// How long the driver may take over one reply [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// The share of interviews that should pass in the field [default: 99.9%]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    pub target: Option<f64>,
    /// How sure the statement of reliability must be [default: 95%]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    pub confidence: Option<f64>,
    /// The cost of one test interview, to decide whether to stop.
    #[arg(long, value_name = "COST", requires_all = ["failure_cost", "interviews"])]
    pub test_cost: Option<f64>,
    /// The cost of a fault that is found only in the field.
    #[arg(long, value_name = "COST", requires = "test_cost")]
    pub failure_cost: Option<f64>,
}

fn seconds(text: &str) -> std::result::Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|time| Duration::try_from_secs_f64(time).ok());
    time.ok_or("give a number of seconds")
}

fn share(text: &str) -> std::result::Result<f64, std::num::ParseFloatError> {
    let number: f64 = text.trim_end_matches('%').parse()?;
    Ok(if number > 1.0 || text.ends_with('%') { number / 100.0 } else { number })
}

impl RunOptions {
    /// The files that they name.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.tests.iter().chain(&self.map).cloned()
    }

    fn validate(&self) -> Result<()> {
        let (share, cost) = ("a share below 100%, such as 99.5% or 0.995", "a number above 0");
        let bounds = [
            ("--target", self.target, 1.0, share),
            ("--confidence", self.confidence, 1.0, share),
            ("--test-cost", self.test_cost, f64::INFINITY, cost),
            ("--failure-cost", self.failure_cost, f64::INFINITY, cost),
        ];
        let fits = |value: Option<f64>, top| value.is_none_or(|value| value > 0.0 && value < top);
        match bounds.into_iter().find(|&(_, value, top, _)| !fits(value, top)) {
            Some((option, .., wanted)) => Err(Error::usage(format!("{option}: give {wanted}"))),
            None => Ok(()),
        }
    }
}

/// What [`Survey::run`] found.
#[derive(Debug)]
pub struct Tested {
    name: String,
    results: Results,
    options: RunOptions,
}

/// One way in which the instrument departs from the questionnaire.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Failure<'a> {
    /// What the instrument did, and what it should have.
    pub message: String,
    /// A short interview that fails so at its last step.
    pub interview: &'a Trace,
    /// How many of the interviews fail so.
    pub count: usize,
}

fn traces(plan: &mut Plan<'_>) -> Vec<Trace> {
    plan.interviews.drain(..).map(|planned| planned.trace).collect()
}

impl Survey {
    /// Plays test interviews against the real instrument, and shrinks what fails. `driver` is a
    /// command for the system's shell that works the instrument, as `docs/run.md` describes.
    ///
    /// ```standalone_crate
    /// use routeproof::{RunOptions, Settings, Survey};
    ///
    /// // This program is its own driver: started again, it stands in for a faulty instrument.
    /// let settings = Settings::default();
    /// if std::env::args().any(|argument| argument == "--driver") {
    ///     let instrument = Survey::read("questionnaires/marital.xml", &settings)?;
    ///     return Ok(instrument.serve(std::io::stdin(), std::io::stdout())?);
    /// }
    /// let driver = format!("\"{}\" --driver", std::env::current_exe()?.display());
    ///
    /// let specification = Survey::read("questionnaires/marital-fixed.xml", &settings)?;
    /// let tested = specification.run(&driver, &RunOptions::default())?;
    /// assert!(tested.has_failures() && tested.interruption().is_none());
    /// let last = tested.failures().next().unwrap().interview.steps.last().unwrap();
    /// assert_eq!((&*last.question, &*last.answer), ("marital", "divorced"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn run(&self, driver: &str, options: &RunOptions) -> Result<Tested> {
        options.validate()?;
        let results = self.work(|| self.test(driver, options))?;
        Ok(Tested { name: self.name(), results, options: options.clone() })
    }

    /// The time over which [`run`](Self::run) spreads its interviews, if the profile has an
    /// arrival curve.
    pub fn pace(&self, options: &RunOptions) -> Option<Duration> {
        self.profile.as_ref()?.arrivals.as_ref().map(|_| options.over.unwrap_or(MINUTE))
    }

    /// The next random interviews, of so many in all.
    fn drawn(&self, first: u64, all: u64) -> Result<Plan<'_>> {
        self.planned(&plan::Options {
            seed: if first == 0 { self.seed() } else { mix(self.seed(), first) },
            limit: Some(DRAWN_AT_ONCE.min(all - first) as usize),
            ..self.planning(&[Criterion::Random])
        })
    }

    /// The interviews to start with, and an interviewer with room for them.
    fn first_tests(&self, options: &RunOptions) -> Result<(Vec<Trace>, Interviewer<'_>)> {
        if options.tests.is_empty() {
            let mut plan = match options.interviews {
                Some(all) => self.drawn(0, all)?,
                None => self.planned(&self.planning(&[]))?,
            };
            return Ok((traces(&mut plan), plan.interviewer));
        }
        let saved = options.tests.iter().map(|path| saved_tests(path));
        let saved = saved.collect::<Result<Vec<_>>>()?.concat();
        let setting = Setting::new(Purpose::Run, Today::Likely(self.today.day()));
        let mut interviewer = Interviewer::new(&self.form, setting);
        plan::make_room(&mut interviewer, &saved);
        Ok((saved, interviewer))
    }

    fn test(&self, driver: &str, options: &RunOptions) -> Result<Results> {
        let entries = options.map.as_deref().map(mapping::entries).transpose()?;
        let names = Names::new(&self.form, entries.unwrap_or_default())
            .map_err(|cause| Error::usage(format!("--map: {cause}")))?;
        let (first, interviewer) = self.first_tests(options)?;
        if first.is_empty() {
            return Err(Error::job("there are no interviews to run"));
        }
        let (model, patience) = (Model::new(interviewer, names), options.timeout.unwrap_or(MINUTE));
        let drivers =
            (0..options.jobs.unwrap_or(1).max(1)).map(|_| Driver::start(driver, patience));
        let drivers = drivers.collect::<std::result::Result<_, _>>().map_err(Error::job)?;
        let arrivals = self.profile.as_ref().and_then(|profile| profile.arrivals.as_ref());
        let interviews = options.interviews.unwrap_or(first.len() as u64);
        let pace = arrivals.zip(self.pace(options)).map(|(arrivals, over)| Pace {
            arrivals,
            interviews,
            over,
        });
        let mut session = Session::new(&model, drivers, pace);
        session.run(&first);
        let all = options.interviews.unwrap_or(0);
        for from in (DRAWN_AT_ONCE..all).step_by(DRAWN_AT_ONCE as usize) {
            if session.results.error.is_some() {
                break;
            }
            session.run(&traces(&mut self.drawn(from, all)?));
        }
        session.shrink();
        if options.probe {
            session.probe(&first);
        }
        Ok(std::mem::take(&mut session.results))
    }
}

impl Tested {
    fn view(&self) -> Ran<'_> {
        let Self { name, results, options } = self;
        let (runs, failures) = (results.interviews(), results.failures());
        let confidence = options.confidence.unwrap_or(0.95);
        let is_sample = options.interviews.is_some() && results.error.is_none();
        let costs = options.test_cost.zip(options.failure_cost);
        Ran {
            name,
            results,
            reliability: is_sample.then(|| {
                (Reliability { runs, failures, confidence }, options.target.unwrap_or(0.999))
            }),
            costs: costs.map(|(test, failure)| Costs { test, failure }),
        }
    }

    /// How many interviews passed.
    pub fn passed(&self) -> usize {
        self.results.passed.len()
    }

    /// Whether an interview failed, or a probe found a surprise.
    pub fn has_failures(&self) -> bool {
        self.view().has_failures()
    }

    /// One for each kind of failure.
    pub fn failures(&self) -> impl ExactSizeIterator<Item = Failure<'_>> {
        self.results.failed.iter().map(|failed| Failure {
            message: failed.example.mismatch.to_string(),
            interview: &failed.example.trace,
            count: failed.interviews.len(),
        })
    }

    /// Why the run ended early, as when the driver died. The results are of what ran until then.
    pub fn interruption(&self) -> Option<Error> {
        self.results.error.as_ref().map(Error::job)
    }

    /// The share of interviews that pass is at least this, if they were drawn at random.
    pub fn reliability(&self) -> Option<f64> {
        self.view().reliability.map(|(reliability, _)| reliability.at_least())
    }

    /// Each failure step by step, and the totals.
    pub fn text(&self, style: Style) -> String {
        self.view().text(style.ink())
    }

    /// Everything.
    pub fn json(&self) -> Value {
        self.view().json()
    }

    /// The failures as saved tests, for [`RunOptions::tests`].
    pub fn saved_failures(&self) -> Value {
        self.view().failures()
    }

    /// The results as JUnit XML.
    pub fn junit(&self) -> String {
        self.view().junit()
    }
}
