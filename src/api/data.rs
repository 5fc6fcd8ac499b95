//! What a data file cannot say of itself.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use encoding_rs::Encoding;

use super::{Error, Result, Survey};
use crate::audit;
use crate::data::{self, Dataset, ReadingOptions};

/// What stands in a cell of the data that has no real answer.
#[derive(Clone, Debug, Default, Args)]
pub struct MissingCodes {
    /// The code for a question that was skipped [default: empty]
    #[arg(long, value_name = "CODE", allow_hyphen_values = true)]
    pub not_asked: Option<String>,
    /// The code for a question that was asked and left blank [default: empty]
    #[arg(long, value_name = "CODE", allow_hyphen_values = true)]
    pub blank: Option<String>,
    /// The code for "don't know" [default: each question's own]
    #[arg(long, value_name = "CODE", allow_hyphen_values = true)]
    pub dont_know: Option<String>,
    /// The code for "refused" [default: each question's own]
    #[arg(long, value_name = "CODE", allow_hyphen_values = true)]
    pub refused: Option<String>,
}

impl MissingCodes {
    /// An empty code is none.
    pub(super) fn stated(&self) -> data::MissingCodes {
        let [not_asked, blank, dont_know, refused] =
            [&self.not_asked, &self.blank, &self.dont_know, &self.refused]
                .map(|code| code.clone().filter(|code| !code.is_empty()));
        data::MissingCodes { not_asked, blank, dont_know, refused }
    }
}

/// How to read collected data.
#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Reading the data")]
pub struct DataOptions {
    /// Its codes for what has no real answer.
    #[command(flatten)]
    pub missing: MissingCodes,
    /// How to read 03/04/2020 [default: as the file's other dates show]
    #[arg(long, value_enum, value_name = "ORDER")]
    pub dates: Option<DateOrder>,
    /// The decimal mark [default: as the file's numbers show]
    #[arg(long, value_enum, value_name = "MARK")]
    pub decimal: Option<DecimalMark>,
    /// The encoding of a CSV file that is not UTF-8, such as windows-1252.
    #[arg(long, value_name = "NAME")]
    pub encoding: Option<String>,
    /// The column with each interview's date [default: the one that the form or export has]
    #[arg(long, value_name = "COLUMN")]
    pub date_column: Option<String>,
    /// The rows of a loop [default: DATA-LOOP.csv beside the data, or its other sheets]
    #[arg(long = "loop-file", value_name = "FILE")]
    pub loop_files: Vec<PathBuf>,
}

/// What 03/04/2020 means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum DateOrder {
    /// The 3rd of April.
    #[value(alias = "dmy")]
    DayFirst,
    /// The 4th of March.
    #[value(alias = "mdy")]
    MonthFirst,
}

/// What stands before the fraction of a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum DecimalMark {
    /// As in 1.5
    #[value(alias = ".")]
    Point,
    /// As in 1,5
    #[value(alias = ",")]
    Comma,
}

impl DataOptions {
    fn reading(&self) -> Result<ReadingOptions> {
        let encoding = self.encoding.as_ref().map(|name| {
            Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(|| {
                Error::usage(format!(
                    "--encoding: `{name}` is not known; give a name such as windows-1252, \
                     shift_jis or utf-16le"
                ))
            })
        });
        Ok(ReadingOptions {
            missing: self.missing.stated(),
            dates: self.dates.map(|order| match order {
                DateOrder::DayFirst => data::DateOrder::DayFirst,
                DateOrder::MonthFirst => data::DateOrder::MonthFirst,
            }),
            decimal: self.decimal.map(|mark| match mark {
                DecimalMark::Point => data::DecimalMark::Point,
                DecimalMark::Comma => data::DecimalMark::Comma,
            }),
            encoding: encoding.transpose()?,
            loop_files: self.loop_files.iter().map(|path| path.as_path().into()).collect(),
        })
    }
}

impl Survey {
    /// A data file and the loop files that go with it. It is opened only if the loop files that
    /// lie beside it are asked for, which come last.
    pub fn data_files(&self, data: &Path, options: &DataOptions) -> impl Iterator<Item = PathBuf> {
        let beside = move || {
            let reading = options.reading().ok().filter(|_| data.is_file())?;
            self.work(|| Some(Dataset::open(&self.form, &data.into(), &reading).ok()?.files()))
        };
        let named = options.loop_files.iter().cloned().chain([data.to_owned()]);
        named.chain(std::iter::once_with(beside).flatten().flatten())
    }

    /// For an audit that counts the violations and does not list them.
    pub(super) fn auditing(&self, options: &DataOptions) -> Result<audit::Options<'_>> {
        Ok(audit::Options {
            only: self.only.as_ref(),
            profile: self.profile.as_ref(),
            reading: options.reading()?,
            date_column: options.date_column.clone(),
            lists: false,
            ..audit::Options::new(self.today)
        })
    }
}
