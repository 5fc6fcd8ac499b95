//! `diff`: who is routed differently by two versions.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use serde_json::Value;

use super::{DifferenceKind, Error, Respondent, Result, Style, Survey, respondent};
use crate::diff::{Both, Comparison, Matching, compare};
use crate::read::mapping;
use crate::render;

/// The options of [`Survey::diff`].
#[derive(Clone, Debug, Default, Args)]
pub struct DiffOptions {
    /// Renamed questions: OLD=NEW, or a table (CSV or workbook) of the two names.
    #[arg(long, value_name = "NAMES")]
    pub map: Vec<String>,
}

impl DiffOptions {
    /// The files that they may name.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.map.iter().map(PathBuf::from)
    }

    fn renames(&self) -> Result<Vec<(String, String)>> {
        let mut all = Vec::new();
        for names in &self.map {
            match names.split_once('=').filter(|_| !Path::new(names).exists()) {
                Some((old, new)) => all.push((old.trim().into(), new.trim().into())),
                None => all.extend(mapping::renames(Path::new(names))?),
            }
        }
        Ok(all)
    }
}

/// What [`Survey::diff`] found.
#[derive(Debug)]
pub struct Compared<'a> {
    old: &'a Survey,
    matching: Matching,
    comparison: Comparison,
    names: Both<String>,
}

/// A question at which somebody is treated differently.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference<'a> {
    /// Its name, in the new version if that has it.
    pub item: &'a str,
    /// What changes there.
    pub kind: DifferenceKind,
    /// For whom.
    pub respondent: Respondent<'a>,
}

impl Survey {
    /// Proves that a new version routes everybody alike, or shows who is routed differently. The
    /// two may be in different formats.
    ///
    /// ```
    /// use routeproof::{DiffOptions, DifferenceKind, Settings, Survey};
    ///
    /// let old = Survey::read("questionnaires/marital.xml", &Settings::default())?;
    /// let new = Survey::read("questionnaires/marital-fixed.xml", &Settings::default())?;
    /// let compared = old.diff(&new, &DiffOptions::default())?;
    /// let change = compared.differences().next().unwrap();
    /// assert_eq!((change.item, change.kind), ("spouse_age", DifferenceKind::NoLongerAsked));
    /// assert!(change.respondent.contains(&("marital", "divorced")));
    /// # Ok::<(), routeproof::Error>(())
    /// ```
    pub fn diff(&self, new: &Self, options: &DiffOptions) -> Result<Compared<'_>> {
        let (mut names, engine) = ([self.name(), new.name()], new.settings.engine);
        if let Some(engine) = engine.to_possible_value().filter(|_| engine != self.settings.engine)
        {
            names[1] += &format!(" in {}", engine.get_name());
        }
        self.work(|| {
            let matching =
                Matching::new([self.form.clone(), new.form.clone()], &options.renames()?)
                    .map_err(|error| Error::usage(format!("--map: {error}")))?;
            let comparison =
                compare(&matching, self.today, [self.only.as_ref(), new.only.as_ref()]);
            Ok(Compared { old: self, matching, comparison, names })
        })
    }
}

impl Compared<'_> {
    /// Whether it is proved that nobody is routed differently. With no proof and no differences,
    /// it is undecided.
    pub fn is_equivalent(&self) -> bool {
        self.comparison.is_equivalent()
    }

    /// Root causes first.
    pub fn differences(&self) -> impl ExactSizeIterator<Item = Difference<'_>> {
        self.comparison.differences.iter().map(|one| Difference {
            item: &self.matching.form[one.item].name,
            kind: one.kind,
            respondent: respondent(&one.witness),
        })
    }

    fn view(&self) -> render::diff::Compared<'_> {
        let Self { matching, comparison, names, .. } = self;
        render::diff::Compared { matching, comparison, files: names }
    }

    /// Each difference with its respondent and the edits that cause it, then other changes.
    pub fn text(&self, style: Style) -> String {
        self.old.work(|| self.view().text(style.ink()))
    }

    /// Everything. It is also a file of saved tests for [`Survey::run`].
    pub fn json(&self) -> Value {
        self.old.work(|| self.view().json())
    }

    /// The same as a page.
    pub fn html(&self) -> Result<String> {
        self.old.work(|| self.view().html()).map_err(Error::rendering)
    }
}
