//! `generate`: synthetic respondents, in files or a stream.

mod destination;
mod options;

use std::io::Write;
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub use options::{FileFormat, FileOptions, GenerateOptions, Layout, LayoutOptions};

use super::files::{self, Draft};
use super::{Result, Survey};
use crate::data::write::{Csv, JsonLines, Out, Parquet, Submissions, Workbook};
use crate::generate::{self, Delivery, Job, SampleFile};
use crate::render::{self, counted};
use destination::Destination;

const USUAL_ROWS: u64 = 1_000;

/// What [`Survey::generate`] wrote.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Generated {
    /// How many respondents.
    pub rows: u64,
    /// How many columns they have.
    pub columns: usize,
    /// Those whom the solver had to lead to the end. They are valid, but not representative.
    pub steered: u64,
    /// How many faults were planted.
    pub planted: u64,
    /// The list of those.
    pub key: Option<PathBuf>,
    /// The data: the main file, then one for each loop if the layout has them.
    pub files: Vec<PathBuf>,
    notes: String,
}

impl Generated {
    /// Where the data departs from the profile and why, and what was written.
    pub fn text(&self) -> String {
        let mut text = self.notes.clone();
        if let Some(key) = &self.key {
            text += &format!(
                "planted {}, listed in {}\n",
                counted(self.planted, "fault"),
                key.display()
            );
        }
        if !self.files.is_empty() {
            let files: Vec<_> = self.files.iter().map(|path| path.to_string_lossy()).collect();
            let (rows, columns) = (counted(self.rows, "row"), counted(self.columns, "column"));
            text += &format!("wrote {rows} and {columns} to {}\n", files.join(", "));
        }
        text
    }
}

impl Survey {
    /// Writes synthetic respondents who obey the routing, constraints and hard checks. The files
    /// appear together and whole, and never in place of an input.
    ///
    /// ```
    /// use routeproof::{GenerateOptions, Layout, Settings, Survey};
    ///
    /// let survey = Survey::read("questionnaires/household.xml", &Settings::default())?;
    /// let mut options = GenerateOptions { rows: Some(50), ..GenerateOptions::default() };
    /// options.layout.layout = Layout::Long;
    /// let folder = tempfile::tempdir()?;
    /// let generated = survey.generate(&options, folder.path().join("rows.parquet"))?;
    /// assert!(generated.files.len() > 1 && generated.files.iter().all(|file| file.exists()));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn generate(&self, options: &GenerateOptions, path: impl AsRef<Path>) -> Result<Generated> {
        let path = path.as_ref();
        self.work(|| self.deliver(options, Some(path), None))
    }

    /// Like [`generate`](Self::generate), for one table of CSV or JSON lines in a stream.
    ///
    /// ```
    /// use routeproof::{GenerateOptions, Settings, Survey};
    ///
    /// let settings = Settings { seed: Some(7), ..Settings::default() };
    /// let survey = Survey::read("questionnaires/marital.xml", &settings)?;
    /// let mut csv = Vec::new();
    /// survey.generate_to(&GenerateOptions { rows: Some(3), ..Default::default() }, &mut csv)?;
    /// let csv = String::from_utf8(csv)?;
    /// assert!(csv.starts_with("respondent_id,age,marital,spouse_age\n") && csv.lines().count() == 4);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn generate_to(
        &self,
        options: &GenerateOptions,
        mut stream: impl Write + Send,
    ) -> Result<Generated> {
        self.work(|| self.deliver(options, None, Some(&mut stream)))
    }

    /// To a path, or else to a stream.
    fn deliver(
        &self,
        options: &GenerateOptions,
        path: Option<&Path>,
        stream: Option<Out<'_>>,
    ) -> Result<Generated> {
        options.validate()?;
        let sample = options.inputs.as_deref().map(SampleFile::read).transpose()?;
        let offset = options.offset.unwrap_or(0);
        let listed = sample.as_ref().map(|sample| sample.respondents().saturating_sub(offset));
        let rows = options.rows.or(listed).unwrap_or(USUAL_ROWS);
        let (destination, respondents) =
            (Destination::new(options, path, rows)?, self.respondents(rows));
        let delivery = Delivery {
            offset,
            conventions: options.layout.conventions(),
            sample: sample.as_ref(),
            inject: options.inject,
            keyed: destination.format == FileFormat::Odk,
        };
        let job = Job::new(&self.form, &respondents, &delivery)
            .map_err(|error| self.not_generated(path, error))?;
        let mut data = destination.data_paths(&job)?;
        let companions = destination.companions(&job, &data)?;
        data.truncate(if destination.format == FileFormat::Xlsx { 1 } else { usize::MAX });
        let outputs = data.iter().chain(&destination.key).map(PathBuf::as_path);
        let outputs = outputs.chain(companions.iter().map(|&(path, _)| path));
        files::protect(outputs, self.files().chain(options.inputs.clone()))?;

        let companions = companions.iter().map(|(path, text)| Draft::with(path, text.as_bytes()));
        let companions = companions.collect::<Result<Vec<_>>>()?;
        let mut key = destination.key.as_deref().map(Draft::open).transpose()?;
        let bar = if options.progress { progress_bar(rows) } else { ProgressBar::hidden() };
        let writing = Writing { survey: self, job: &job, destination: &destination, bar };
        let (made, tables) = writing.run(&data, stream, key.as_mut().map(Draft::out))?;
        Draft::commit(tables.into_iter().chain(companions).chain(key))?;

        let notes = render::generate::notes(&self.form, &respondents, &job.copied(), &made);
        let generate::Generated { columns, steered, planted, .. } = made;
        Ok(Generated { rows, columns, steered, planted, key: destination.key, files: data, notes })
    }
}

fn progress_bar(rows: u64) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{bar:30} {human_pos} of {human_len} rows, {eta} left");
    ProgressBar::new(rows)
        .with_finish(ProgressFinish::AndClear)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

struct Writing<'a, 'f> {
    survey: &'a Survey,
    job: &'a Job<'f>,
    destination: &'a Destination<'a>,
    bar: ProgressBar,
}

impl Writing<'_, '_> {
    /// Gives the drafts of the tables too.
    fn run(
        self,
        paths: &[PathBuf],
        stream: Option<Out<'_>>,
        key: Option<Out<'_>>,
    ) -> Result<(generate::Generated, Vec<Draft>)> {
        let &Destination { main, format, dialect, .. } = self.destination;
        let (job, sheets, progress) = (self.job, self.job.sheets(), &|rows| self.bar.inc(rows));
        let failed = |error| self.survey.not_generated(main, error);
        if let (FileFormat::Odk, [folder]) = (format, paths) {
            return files::write_folder(folder, |draft| {
                let writer = Submissions::new(job.circuit(), sheets, draft.to_owned());
                Ok((job.run(writer, key, progress).map_err(failed)?, Vec::new()))
            });
        }
        let mut drafts = paths.iter().map(|path| Draft::open(path)).collect::<Result<Vec<_>>>()?;
        let mut outs: Vec<Out<'_>> = drafts.iter_mut().map(Draft::out).collect();
        outs.extend(stream.map(|stream| -> Out<'_> { stream }));
        let write = || match format {
            FileFormat::Jsonl => job.run(JsonLines::new(sheets, outs), key, progress),
            FileFormat::Parquet => job.run(Parquet::new(sheets, outs)?, key, progress),
            FileFormat::Xlsx => job.run(Workbook::new(sheets, outs.remove(0))?, key, progress),
            FileFormat::Csv | FileFormat::Odk => {
                job.run(Csv::new(sheets, dialect, outs)?, key, progress)
            }
        };
        Ok((write().map_err(failed)?, drafts))
    }
}
