//! `report`: a check and an audit on one page.

use std::path::{Path, PathBuf};

use clap::Args;

use super::files::{self, Draft, Scratch};
use super::{CheckOptions, Checked, Coverage, DataOptions, Error, ErrorKind, Result, Survey};
use crate::circuit::Today;
use crate::model::{ItemId, Kind, Questionnaire, nearest};
use crate::render::{self, flowchart};
use crate::report::{Interviews, Report, words};
use crate::{audit, generate};

const USUAL_ROWS: u64 = 100_000;
/// Fewer respondents are simulated of a questionnaire whose rows would have more cells than this.
const MOST_CELLS: u64 = 100_000_000;

/// The options of [`Survey::report`].
#[derive(Clone, Debug, Default, Args)]
pub struct ReportOptions {
    /// Collected interviews [default: simulate some]
    #[arg(long, value_name = "FILE")]
    pub data: Option<PathBuf>,
    /// How many respondents to simulate [default: 100000, or fewer of a very wide questionnaire]
    #[arg(short = 'n', long, value_name = "N", conflicts_with = "data", value_parser = clap::value_parser!(u64).range(1..))]
    pub rows: Option<u64>,
    /// Keep the simulated respondents.
    #[arg(long, value_name = "FILE.csv", conflicts_with = "data")]
    pub save_data: Option<PathBuf>,
    /// Draw or list only this section or loop, by its name.
    #[arg(long, value_name = "NAME")]
    pub section: Option<String>,
    /// Quote free-text answers from the data in examples of violations.
    #[arg(long)]
    pub show_text: bool,
    /// Split the violations by this column, such as the interviewer or the site.
    #[arg(long, value_name = "COLUMN")]
    pub by: Option<String>,
    /// How to read collected interviews.
    #[command(flatten)]
    pub reading: DataOptions,
}

/// What [`Survey::report`] gathered, to be written in any of its forms.
#[derive(Debug)]
pub struct Reported<'a> {
    checked: Checked<'a>,
    interviews: Interviews,
    section: Option<ItemId>,
    shows_text: bool,
}

impl Survey {
    /// Checks the questionnaire and audits collected or simulated interviews, for reviewers.
    ///
    /// ```
    /// use routeproof::{ReportOptions, Settings, Severity, Survey};
    ///
    /// let survey = Survey::read("questionnaires/marital.xml", &Settings::default())?;
    /// let report = survey.report(&ReportOptions { rows: Some(500), ..ReportOptions::default() })?;
    /// assert_eq!(report.checked().count(Severity::Error), 1);
    /// assert_eq!(report.coverage().unwrap().questions.covered, 3);
    /// assert!(report.html()?.contains("divorced_spouse"));
    /// assert!(report.mermaid().contains("How old is your spouse?"));
    /// # Ok::<(), routeproof::Error>(())
    /// ```
    pub fn report(&self, options: &ReportOptions) -> Result<Reported<'_>> {
        files::protect(&options.save_data, self.files())?;
        let section =
            options.section.as_deref().map(|name| section(&self.form, name)).transpose()?;
        let checked = self.check(&CheckOptions::default());
        let interviews = self.work(|| match &options.data {
            Some(data) => {
                let by = options.by.clone();
                let auditing = audit::Options { by, ..self.auditing(&options.reading)? };
                let audit = audit::audit(&self.form, data.as_path(), &auditing)?;
                Ok(Interviews::Collected(data.display().to_string(), audit))
            }
            None => self.simulate(options),
        })?;
        Ok(Reported { checked, interviews, section, shows_text: options.show_text })
    }

    /// Simulated respondents go through a file and the audit, as collected ones do.
    fn simulate(&self, options: &ReportOptions) -> Result<Interviews> {
        let (form, temporary) = (&self.form, std::env::temp_dir());
        let cells =
            form.items().map(|(id, _)| 10_u64.pow(form.rosters_around(id).len().min(2) as u32));
        let affordable = (MOST_CELLS / cells.sum::<u64>().max(1) / 1000).max(1) * 1000;
        let respondents = self.respondents(options.rows.unwrap_or(USUAL_ROWS.min(affordable)));
        let scratch = Scratch::inside(&temporary)
            .map_err(|error| Error::writing(Some(&temporary), &error))?;
        let path: &Path = options.save_data.as_deref().unwrap_or(scratch.content());
        let mut draft = Draft::open(path)?;
        let generated = generate::generate(form, &respondents, draft.out());
        match generated.map_err(|error| self.not_generated(Some(path), error)) {
            Ok(_) => Draft::commit([draft])?,
            Err(why) if why.kind() == ErrorKind::Job => {
                return Ok(Interviews::None(why.to_string()));
            }
            Err(error) => return Err(error),
        }
        let auditing = audit::Options {
            today: Today::Fixed(respondents.today),
            by: options.by.clone(),
            ..self.auditing(&DataOptions::default())?
        };
        Ok(Interviews::Simulated(respondents.seed, audit::audit(form, path, &auditing)?))
    }
}

fn section(form: &Questionnaire, name: &str) -> Result<ItemId> {
    let sections =
        form.items().filter(|(_, item)| matches!(item.kind, Kind::Section { .. } | Kind::Loop(_)));
    let names = sections.flat_map(|(id, item)| {
        [Some(item.name.clone()), item.path.clone(), Some(words::title(item))]
            .into_iter()
            .flatten()
            .map(move |name| (name, id))
    });
    let names: Vec<(String, ItemId)> = names.collect();
    names.iter().find(|(known, _)| known == name).map(|&(_, id)| id).ok_or_else(|| {
        let near = nearest(name, names.iter().map(|(known, _)| known.as_str()));
        let help = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
        Error::usage(format!("the questionnaire has no section or loop `{name}`{help}"))
    })
}

impl<'a> Reported<'a> {
    /// Its findings.
    pub fn checked(&self) -> &Checked<'a> {
        &self.checked
    }

    /// How many interviews its counts are of.
    pub fn interviews(&self) -> u64 {
        self.interviews.audit().map_or(0, |audit| audit.interviews)
    }

    /// How much they have tried, unless there is an [obstacle](Self::obstacle).
    pub fn coverage(&self) -> Option<Coverage> {
        self.interviews.audit().map(Coverage::of)
    }

    /// Why no respondents could be simulated, such as that nobody can finish.
    pub fn obstacle(&self) -> Option<&str> {
        if let Interviews::None(why) = &self.interviews { Some(why) } else { None }
    }

    fn write<T: Send>(&self, write: impl FnOnce(&Report<'_>) -> T + Send) -> T {
        let Checked { survey, checked } = &self.checked;
        survey.work(|| write(&Report::new(&survey.form, checked, &self.interviews, self.section)))
    }

    /// The whole report, as a page that needs no other file.
    pub fn html(&self) -> Result<String> {
        if self.section.is_some() {
            return Err(Error::usage(
                "a page shows all sections; --section is for a flowchart or a table",
            ));
        }
        let (file, today) = (self.checked.survey.name(), self.checked.survey.today.day());
        self.write(|report| render::report::page(report, &file, today, self.shows_text))
            .map_err(Error::rendering)
    }

    /// The flowchart, as a picture.
    pub fn svg(&self) -> String {
        self.write(|report| flowchart::svg(&report.chart, report.title()))
    }

    /// The flowchart, for Graphviz.
    pub fn dot(&self) -> String {
        self.write(|report| flowchart::dot(&report.chart, report.title()))
    }

    /// The flowchart, for Mermaid.
    pub fn mermaid(&self) -> String {
        self.write(|report| flowchart::mermaid(&report.chart))
    }

    /// The table of questions, as CSV.
    pub fn csv(&self) -> Result<Vec<u8>> {
        self.write(|report| render::report::table(report).csv()).map_err(Error::rendering)
    }

    /// The table of questions, as a workbook.
    pub fn xlsx(&self) -> Result<Vec<u8>> {
        self.write(|report| render::report::table(report).xlsx()).map_err(Error::rendering)
    }
}
