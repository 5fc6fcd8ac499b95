//! `audit`: data against the routing.

use std::path::Path;

use clap::Args;
use serde_json::Value;

use super::{DataOptions, Error, Result, Share, Style, Survey, ViolationKind};
use crate::coverage::Criterion;
use crate::{audit, render};

/// The options of [`Survey::audit`].
#[derive(Clone, Debug, Default, Args)]
pub struct AuditOptions {
    /// Split the violations by this column, such as the interviewer or the site.
    #[arg(long, value_name = "COLUMN")]
    pub by: Option<String>,
    /// Count the violations and do not list them, so that they take no memory.
    #[arg(skip)]
    pub count_only: bool,
    /// How to read the data.
    #[command(flatten)]
    pub reading: DataOptions,
}

/// What [`Survey::audit`] found.
#[derive(Debug)]
pub struct Audited<'a> {
    survey: &'a Survey,
    audit: audit::Audit,
    by: Option<String>,
}

/// A cell or an interview that the questionnaire does not allow.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Violation<'a> {
    /// Among the main file's data rows, from 1.
    pub row: u64,
    /// The column, or the name of the check or rule.
    pub column: &'a str,
    /// What is wrong.
    pub kind: ViolationKind,
    /// What the cell holds.
    pub value: &'a str,
}

/// How much of a questionnaire some interviews have tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Coverage {
    /// Questions and statements shown.
    pub questions: Share,
    /// Choices picked, and classes of numbers entered.
    pub answers: Share,
    /// Conditions that held and failed, and jumps taken.
    pub branches: Share,
}

impl Coverage {
    pub(super) fn of(audit: &audit::Audit) -> Self {
        let [questions, answers, branches] =
            [Criterion::Questions, Criterion::Answers, Criterion::Branches]
                .map(|criterion| audit.coverage.share(criterion));
        Self { questions, answers, branches }
    }

    /// Those of the three, by name, of which less than a percentage of the feasible is covered.
    pub fn under(self, percent: f64) -> impl Iterator<Item = (&'static str, Share)> {
        [("questions", self.questions), ("answers", self.answers), ("branches", self.branches)]
            .into_iter()
            .filter(move |(_, share)| {
                100.0 * share.covered as f64 + 1e-9 < percent * share.feasible as f64
            })
    }
}

impl Survey {
    /// Compares collected or generated data, as CSV or a workbook, with the routing.
    ///
    /// ```
    /// use routeproof::{AuditOptions, Settings, Survey, ViolationKind};
    ///
    /// let folder = tempfile::tempdir()?;
    /// let data = folder.path().join("pilot.csv");
    /// std::fs::write(&data, "age,marital,spouse_age\n40,married,38\n12,single,\n")?;
    ///
    /// let survey = Survey::read("questionnaires/marital.xml", &Settings::default())?;
    /// let audited = survey.audit(&data, &AuditOptions::default())?;
    /// let child = audited.violations().next().unwrap();
    /// assert_eq!((child.row, child.column), (2, "marital"));
    /// assert_eq!(child.kind, ViolationKind::AnsweredOffRoute);
    /// assert_eq!(audited.coverage().questions.covered, 3);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn audit(&self, data: impl AsRef<Path>, options: &AuditOptions) -> Result<Audited<'_>> {
        let (data, by, lists) = (data.as_ref(), options.by.clone(), !options.count_only);
        let options = audit::Options { by, lists, ..self.auditing(&options.reading)? };
        let audit = self.work(|| audit::audit(&self.form, data, &options))?;
        Ok(Audited { survey: self, audit, by: options.by })
    }
}

impl Audited<'_> {
    /// How many interviews were judged.
    pub fn interviews(&self) -> u64 {
        self.audit.interviews
    }

    /// How many violations there are, listed or not.
    pub fn violation_count(&self) -> u64 {
        self.audit.violation_count()
    }

    /// In order of rows. Empty under [`AuditOptions::count_only`].
    pub fn violations(&self) -> impl ExactSizeIterator<Item = Violation<'_>> {
        self.audit.violations.iter().map(|one| Violation {
            row: one.row,
            column: &one.column,
            kind: one.kind,
            value: &one.value,
        })
    }

    /// How much the interviews have tried.
    pub fn coverage(&self) -> Coverage {
        Coverage::of(&self.audit)
    }

    /// The violations in groups, the coverage, and what was never tried.
    pub fn text(&self, style: Style) -> String {
        let Self { survey, audit, by } = self;
        survey.work(|| render::audit::text(&survey.form, audit, by.as_deref(), style.all))
    }

    /// Everything.
    pub fn json(&self) -> Value {
        self.survey.work(|| render::audit::json(&self.survey.form, &self.audit))
    }

    /// The list of violations, as CSV.
    pub fn csv(&self) -> Result<Vec<u8>> {
        render::audit::list(&self.audit, self.by.as_deref()).csv().map_err(Error::rendering)
    }

    /// The list of violations, as a workbook.
    pub fn xlsx(&self) -> Result<Vec<u8>> {
        render::audit::list(&self.audit, self.by.as_deref()).xlsx().map_err(Error::rendering)
    }
}
