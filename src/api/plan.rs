//! `plan`: test interviews that cover what is asked for.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use clap::Args;
use serde_json::Value;

use super::{Criterion, DataOptions, Error, Result, Share, Strength, Style, Survey, Trace, files};
use crate::model::{Questionnaire, Sources};
use crate::plan::{self, Existing, Plan, PlanError, Statement};
use crate::read::{ReadError, TextFile};
use crate::render::plan::Shown;
use crate::trace::{Interviewer, read_tests};
use crate::{audit, describe, render};

/// The options of [`Survey::plan`].
#[derive(Clone, Debug, Default, Args)]
pub struct PlanOptions {
    /// What to cover: one or more criteria [default: answers,boundaries,conditions]
    #[arg(long, value_name = "CRITERION", value_delimiter = ',', value_parser = criterion)]
    pub cover: Vec<Criterion>,
    /// Plan only what these tests miss: their data, or an earlier plan as .json
    #[arg(long, value_name = "DATA")]
    pub given: Option<PathBuf>,
    /// The options that go with one criterion.
    #[command(flatten)]
    pub tuning: CriterionOptions,
    /// How to read the data of the given tests.
    #[command(flatten)]
    pub reading: DataOptions,
}

/// Options that each go with one [`Criterion`].
#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "For one criterion")]
pub struct CriterionOptions {
    /// answers: leave out those that only return to the same question.
    #[arg(long)]
    pub skip_self_loops: bool,
    /// pairs: how many answers to combine, or `all` [default: 2]
    #[arg(long, value_name = "N", value_parser = strength)]
    pub strength: Option<Strength>,
    /// paths: only those with at most so many questions.
    #[arg(long, value_name = "N")]
    pub max_length: Option<usize>,
    /// paths: one interview per route, not per sequence of answers.
    #[arg(long)]
    pub per_route: bool,
    /// likely: stop once the ways have this probability together.
    #[arg(long, value_name = "P", value_parser = probability)]
    pub probability: Option<f64>,
    /// likely: rank by probability per answer, so that cheap tests come first.
    #[arg(long)]
    pub by_cost: bool,
    /// likely, paths, random: the most interviews [default: 20; all paths]
    #[arg(short = 'n', long, value_name = "N")]
    pub limit: Option<NonZeroU32>,
    /// around: the failing interviews, as `plan` and `run` save them.
    #[arg(long, value_name = "FILE.json")]
    pub around: Option<PathBuf>,
}

fn criterion(text: &str) -> std::result::Result<Criterion, String> {
    let named = Criterion::NAMED.iter().find(|(name, _)| name.eq_ignore_ascii_case(text.trim()));
    named.map(|&(_, criterion)| criterion).ok_or_else(|| {
        format!("the criteria are {}", Criterion::NAMED.map(|(name, _)| name).join(", "))
    })
}

fn strength(text: &str) -> std::result::Result<Strength, &'static str> {
    let size = text.parse().ok().map(Strength::Of);
    size.or((text == "all").then_some(Strength::All)).ok_or("give a number, or `all`")
}

fn probability(text: &str) -> std::result::Result<f64, std::num::ParseFloatError> {
    text.strip_suffix('%')
        .map_or_else(|| text.parse(), |percent| percent.parse().map(|n: f64| n / 100.0))
}

impl CriterionOptions {
    /// Refuses an option that would have no effect.
    fn fit(&self, criteria: &[Criterion]) -> Result<()> {
        use Criterion::{Answers, Around, Likely, Pairs, Paths, Random};
        let criteria = if criteria.is_empty() { &Criterion::DEFAULT } else { criteria };
        let options: [(&str, bool, &[Criterion]); 8] = [
            ("--skip-self-loops", self.skip_self_loops, &[Answers]),
            ("--strength", self.strength.is_some(), &[Pairs]),
            ("--max-length", self.max_length.is_some(), &[Paths]),
            ("--per-route", self.per_route, &[Paths]),
            ("--probability", self.probability.is_some(), &[Likely]),
            ("--by-cost", self.by_cost, &[Likely]),
            ("--limit", self.limit.is_some(), &[Likely, Paths, Random]),
            ("--around", self.around.is_some(), &[Around]),
        ];
        let idle = options
            .iter()
            .find(|(_, is_set, own)| *is_set && !own.iter().any(|one| criteria.contains(one)));
        Err(Error::usage(match idle {
            Some((option, _, own)) => {
                let names: Vec<&str> = own.iter().map(|one| one.name()).collect();
                format!("{option} goes with --cover {}", describe::list(&names, "or"))
            }
            None if criteria.contains(&Around) && self.around.is_none() => {
                "--cover around needs the failing interviews: give --around FILE.json".into()
            }
            None if self.strength == Some(Strength::Of(0)) => {
                "--strength: give a number from 1 up, or `all`".into()
            }
            None if !self.probability.is_none_or(|share| share > 0.0 && share <= 1.0) => {
                "--probability: give a probability above 0 and up to 1, such as 0.9".into()
            }
            None => return Ok(()),
        }))
    }
}

/// Tests of which there are only the data.
struct Collected<'a>(&'a Questionnaire, PathBuf, audit::Options<'a>);

impl Existing for Collected<'_> {
    fn meet(
        &self,
        _: &Interviewer<'_>,
        conditions: Statement<'_>,
    ) -> std::result::Result<Vec<bool>, ReadError> {
        let counts = audit::covered(self.0, &*self.1, &self.2, conditions)?;
        Ok(counts.into_iter().map(|count| count > 0).collect())
    }
}

pub(super) fn saved_tests(path: &Path) -> Result<Vec<Trace>> {
    let file = TextFile::open(path, &mut Sources::default())?;
    Ok(read_tests(&file.text).map_err(|error| ReadError::in_file(path, error.to_string()))?)
}

/// What [`Survey::plan`] made.
#[derive(Debug)]
pub struct Planned<'a> {
    survey: &'a Survey,
    plan: Plan<'a>,
}

impl Survey {
    /// Plans a few test interviews that provably cover the questionnaire.
    ///
    /// ```
    /// use routeproof::{Criterion, PlanOptions, Settings, Survey};
    ///
    /// let survey = Survey::read("questionnaires/marital.xml", &Settings::default())?;
    /// let options = PlanOptions { cover: vec![Criterion::Answers], ..PlanOptions::default() };
    /// let plan = survey.plan(&options)?;
    /// assert_eq!(plan.coverage().covered, plan.coverage().feasible);
    /// assert_eq!(plan.interviews().len(), 5);
    /// assert!(plan.interviews().all(|interview| interview.steps[0].question == "age"));
    /// # Ok::<(), routeproof::Error>(())
    /// ```
    pub fn plan(&self, options: &PlanOptions) -> Result<Planned<'_>> {
        let PlanOptions { cover, given, tuning, reading } = options;
        let is_around = cover.is_empty() && tuning.around.is_some();
        let criteria = if is_around { &[Criterion::Around] } else { &cover[..] };
        tuning.fit(criteria)?;
        let failing = tuning.around.as_deref().map(saved_tests).transpose()?.unwrap_or_default();
        let plan = self.work(|| {
            let given: Option<Rc<dyn Existing>> = match given {
                Some(path) if files::ending(path) == "json" => Some(Rc::new(saved_tests(path)?)),
                Some(path) => {
                    Some(Rc::new(Collected(&self.form, path.clone(), self.auditing(reading)?)))
                }
                None => None,
            };
            let is_random = criteria.contains(&Criterion::Random);
            self.planned(&plan::Options {
                seed: if is_random { self.seed() } else { self.steady_seed() },
                given,
                skip_self_loops: tuning.skip_self_loops,
                strength: tuning.strength.unwrap_or(Strength::Of(2)),
                max_length: tuning.max_length,
                per_route: tuning.per_route,
                probability: tuning.probability,
                by_cost: tuning.by_cost,
                limit: tuning.limit.map(|limit| limit.get() as usize),
                failing,
                ..self.planning(criteria)
            })
        })?;
        Ok(Planned { survey: self, plan })
    }

    pub(super) fn planning(&self, criteria: &[Criterion]) -> plan::Options<'_> {
        let (profile, only) = (self.profile.as_ref(), self.only.as_ref());
        plan::Options { profile, only, ..plan::Options::new(criteria, self.today.day()) }
    }

    pub(super) fn planned<'a>(&'a self, options: &plan::Options<'a>) -> Result<Plan<'a>> {
        plan::plan(&self.form, options).map_err(|error| match error {
            PlanError::Given(error) => error.into(),
            PlanError::Generate(error) => self.not_generated(None, error),
            other => Error::job(other),
        })
    }
}

impl Planned<'_> {
    /// Each with its answers, and the screen that must follow each answer.
    pub fn interviews(&self) -> impl ExactSizeIterator<Item = &Trace> {
        self.plan.interviews.iter().map(|planned| &planned.trace)
    }

    /// Over the criteria that were asked for.
    pub fn coverage(&self) -> Share {
        self.plan.total()
    }

    fn write<T: Send>(&self, write: impl FnOnce(&Plan<'_>) -> T + Send) -> T {
        self.survey.work(|| write(&self.plan))
    }

    /// What is covered and what cannot be, without the interviews.
    pub fn summary(&self, style: Style) -> String {
        self.write(|plan| render::plan::text(plan, Shown::Summary, style.all))
    }

    /// The interviews step by step, and the summary.
    pub fn text(&self, style: Style) -> String {
        self.write(|plan| render::plan::text(plan, Shown::Steps, style.all))
    }

    /// Everything. It is also a file of saved tests for [`Survey::run`].
    pub fn json(&self) -> Value {
        self.write(render::plan::json)
    }

    /// The interviews as rows of data.
    pub fn csv(&self) -> Result<Vec<u8>> {
        self.write(render::plan::data).map_err(Error::rendering)
    }

    /// A script for testers, as a page with tick boxes.
    pub fn html(&self) -> Result<String> {
        self.write(render::plan::page).map_err(Error::rendering)
    }

    /// A script for testers, as a workbook.
    pub fn xlsx(&self) -> Result<Vec<u8>> {
        self.write(|plan| render::plan::script(plan).xlsx()).map_err(Error::rendering)
    }

    /// A decision table, and the summary.
    pub fn decisions_text(&self, style: Style) -> String {
        self.write(|plan| render::plan::text(plan, Shown::Decisions, style.all))
    }

    /// A decision table, as CSV.
    pub fn decisions_csv(&self) -> Result<Vec<u8>> {
        self.write(|plan| render::plan::decision_table(&plan.decisions()).csv())
            .map_err(Error::rendering)
    }

    /// A decision table, as a workbook.
    pub fn decisions_xlsx(&self) -> Result<Vec<u8>> {
        self.write(|plan| render::plan::decision_table(&plan.decisions()).xlsx())
            .map_err(Error::rendering)
    }
}
