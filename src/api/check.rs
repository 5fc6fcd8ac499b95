//! `check`: proofs about the routing.

use clap::{Args, ValueEnum};
use serde_json::Value;

use super::{Error, Location, Respondent, Result, Severity, Style, Survey, respondent};
use crate::{check, model, render};

/// The options of [`Survey::check`].
#[derive(Clone, Debug, Default, Args)]
pub struct CheckOptions {
    /// What the instrument does with answers that fall off the route after going back.
    #[arg(long, value_enum, value_name = "POLICY")]
    pub on_back: Option<OnBack>,
    /// Whether to make [`Checked::witnesses`].
    #[arg(skip)]
    pub with_witnesses: bool,
}

/// What becomes of answers that fall off the route after going back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum OnBack {
    /// They are erased.
    Clear,
    /// They stay in the data.
    Keep,
}

/// What [`Survey::check`] found.
#[derive(Debug)]
pub struct Checked<'a> {
    pub(super) survey: &'a Survey,
    pub(super) checked: check::Checked,
}

/// A fault of a questionnaire.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding<'a> {
    /// Its kind, such as `dead-end`, which [`explain`](super::explain) describes.
    pub rule: &'static str,
    /// Whether it is certainly wrong.
    pub severity: Severity,
    /// The name of the question, section or rule.
    pub item: Option<&'a str>,
    /// One line for a survey designer.
    pub message: &'a str,
    /// Where it is written.
    pub location: Location,
    /// A likely fix.
    pub help: Option<&'a str>,
    /// Somebody who shows it.
    pub respondent: Option<Respondent<'a>>,
}

/// A question or statement, and who gets there.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Question<'a> {
    /// Its name.
    pub name: &'a str,
    /// Whether anybody is asked.
    pub verdict: Verdict,
    /// Who is, in plain words.
    pub who: &'a str,
}

/// Whether anybody is asked a question.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The evaluator has taken a respondent there.
    Reached,
    /// It is proved that nobody is.
    Unreachable,
    /// Neither, for this reason.
    Undecided(String),
}

impl Survey {
    /// Finds questions that nobody can reach, dead ends, broken rules and other routing faults.
    ///
    /// ```
    /// use routeproof::{CheckOptions, Settings, Survey, Verdict};
    ///
    /// let survey = Survey::read("questionnaires/marital.xml", &Settings::default())?;
    /// let checked = survey.check(&CheckOptions::default());
    /// assert!(checked.questions().all(|question| question.verdict == Verdict::Reached));
    ///
    /// let finding = checked.findings().next().unwrap();
    /// assert_eq!((finding.rule, finding.item), ("rule-violated", Some("divorced_spouse")));
    /// assert!(finding.respondent.unwrap().contains(&("marital", "divorced")));
    /// # Ok::<(), routeproof::Error>(())
    /// ```
    pub fn check(&self, options: &CheckOptions) -> Checked<'_> {
        let options = check::Options {
            only: self.only.as_ref(),
            on_back: options.on_back.map(|back| match back {
                OnBack::Clear => model::OnBack::Clear,
                OnBack::Keep => model::OnBack::Keep,
            }),
            witnesses: options.with_witnesses,
            ..check::Options::new(self.today)
        };
        Checked { survey: self, checked: self.work(|| check::check(&self.form, &options)) }
    }
}

impl Checked<'_> {
    /// Errors first, each kind in document order.
    pub fn findings(&self) -> impl ExactSizeIterator<Item = Finding<'_>> {
        let form = &self.survey.form;
        self.checked.findings.iter().map(|found| Finding {
            rule: found.rule.name(),
            severity: found.severity,
            item: found.item.map(|item| &*form[item].name),
            message: &found.message,
            location: form.sources.locate(found.span),
            help: found.help.as_deref(),
            respondent: found.witness.as_ref().map(respondent),
        })
    }

    /// How many findings are errors, or warnings.
    pub fn count(&self, severity: Severity) -> usize {
        self.checked.count(severity)
    }

    /// Everything that can be shown, in document order.
    pub fn questions(&self) -> impl ExactSizeIterator<Item = Question<'_>> {
        let check::Checked { verdicts, who_is_asked, .. } = &self.checked;
        verdicts.iter().zip(who_is_asked).map(|(&(item, verdict), who)| Question {
            name: &self.survey.form[item].name,
            verdict: match verdict {
                check::Verdict::Reached => Verdict::Reached,
                check::Verdict::Unreachable => Verdict::Unreachable,
                check::Verdict::Undecided(why) => Verdict::Undecided(why.to_string()),
            },
            who,
        })
    }

    /// A few interviews, as CSV, that between them reach every question that can be reached. They
    /// need [`CheckOptions::with_witnesses`].
    pub fn witnesses(&self) -> Result<Vec<u8>> {
        let unasked = || Error::usage("the check was made without witnesses");
        let witnesses = self.checked.witnesses.as_ref().ok_or_else(unasked)?;
        let mut writer = csv::Writer::from_writer(Vec::new());
        for row in std::iter::once(&witnesses.header).chain(&witnesses.rows) {
            writer.write_record(row).map_err(Error::rendering)?;
        }
        writer.into_inner().map_err(Error::rendering)
    }

    /// The questions whose witnesses need values from outside the form, as from a missing list.
    pub fn unrepeatable(&self) -> Vec<&str> {
        let items = self.checked.witnesses.iter().flat_map(|witnesses| &witnesses.unrepeatable);
        items.map(|&item| &*self.survey.form[item].name).collect()
    }

    /// Who is asked each question, a line for each.
    pub fn who_is_asked(&self) -> String {
        render::check::who_is_asked(&self.survey.form, &self.checked)
    }

    /// The findings, with the lines that cause them.
    pub fn text(&self, style: Style) -> String {
        render::check::text(&self.survey.form, &self.survey.name(), &self.checked, style.ink())
    }

    /// Everything.
    pub fn json(&self) -> Value {
        render::check::json(&self.survey.form, &self.survey.name(), &self.checked)
    }

    /// The findings as SARIF results, for [`sarif`].
    pub fn sarif_results(&self) -> Vec<Value> {
        render::sarif::results(&self.survey.form, &self.checked)
    }
}

/// One SARIF log of any number of checks' [results](Checked::sarif_results), for code hosts that
/// show findings beside a change.
pub fn sarif(results: Vec<Value>) -> Value {
    render::sarif::log(results)
}
