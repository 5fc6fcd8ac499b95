//! What can be asked of `generate`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use crate::api::{Error, MissingCodes, Result};
use crate::data::{Arrangement, Conventions};

/// Row numbers up to here are exact in every file format.
const MOST_ROWS: u64 = 1 << 48;

/// The options of [`Survey::generate`](crate::Survey::generate).
#[derive(Clone, Debug, Default, Args)]
pub struct GenerateOptions {
    /// How many respondents [default: 1000, or one per line of --inputs]
    #[arg(short = 'n', long, value_name = "N")]
    pub rows: Option<u64>,
    /// Start after this many respondents, to split a job; needs --seed.
    #[arg(long, value_name = "N", requires = "seed")]
    pub offset: Option<u64>,
    /// A sample file (CSV) with preloaded values, ids, strata and weights.
    #[arg(long, value_name = "FILE")]
    pub inputs: Option<PathBuf>,
    /// Plant one fault in this share of the rows, from 0 to 1.
    #[arg(long, value_name = "RATE")]
    pub inject: Option<f64>,
    /// List the planted faults here [default: NAME.key.csv beside the data]
    #[arg(long, value_name = "FILE", requires = "inject")]
    pub key: Option<PathBuf>,
    /// Show a progress bar on standard error, if that is a terminal.
    #[arg(skip)]
    pub progress: bool,
    /// How answers are dealt out to files and columns.
    #[command(flatten)]
    pub layout: LayoutOptions,
    /// The file format, and the files that go with the data.
    #[command(flatten)]
    pub files: FileOptions,
}

impl GenerateOptions {
    pub(super) fn validate(&self) -> Result<()> {
        if !self.inject.is_none_or(|rate| (0.0..=1.0).contains(&rate)) {
            return Err(Error::usage("--inject: give a share from 0 to 1, such as 0.05"));
        }
        if self.rows.max(self.offset) >= Some(MOST_ROWS) {
            return Err(Error::usage(format!("--rows and --offset must be under {MOST_ROWS}")));
        }
        Ok(())
    }
}

/// How generated answers are dealt out to files and columns.
#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Layout")]
pub struct LayoutOptions {
    /// The shape of the tables.
    #[arg(long, value_enum, default_value_t)]
    pub layout: Layout,
    /// Write the labels of choices, not their codes.
    #[arg(long)]
    pub labels: bool,
    /// Give each option of a multiple choice a column of 0 and 1.
    #[arg(long)]
    pub split_multiple: bool,
    /// The codes for what has no real answer.
    #[command(flatten)]
    pub missing: MissingCodes,
}

impl LayoutOptions {
    pub(super) fn conventions(&self) -> Conventions {
        let arrangement = match self.layout {
            Layout::Wide => Arrangement::Wide,
            Layout::Long => Arrangement::Long,
            Layout::Central => Arrangement::Central,
            Layout::Redcap => Arrangement::Redcap,
        };
        let (labels, split, missing) = (self.labels, self.split_multiple, self.missing.stated());
        Conventions { arrangement, labels, split, missing }
    }
}

/// The shape of generated tables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Layout {
    /// One row per respondent.
    #[default]
    Wide,
    /// One file per loop level, with keys.
    Long,
    /// As ODK Central exports.
    Central,
    /// As REDCap imports.
    Redcap,
}

/// The format of generated data, and the files that go with it.
#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Files")]
pub struct FileOptions {
    /// The file format [default: by the name of the output, or else csv]
    #[arg(long, value_enum, value_name = "FORMAT")]
    pub to: Option<FileFormat>,
    /// What stands between the fields of CSV: `,`, `;`, `|` or `tab`.
    #[arg(long, value_name = "SIGN")]
    pub separator: Option<String>,
    /// CSV that Excel opens well, and in which no text is taken for a formula.
    #[arg(long)]
    pub excel: bool,
    /// Describe each column in this CSV file.
    #[arg(long, value_name = "FILE")]
    pub codebook: Option<PathBuf>,
    /// A script that reads and labels the CSV data: .sps, .R or .do; may be repeated.
    #[arg(long = "script", value_name = "FILE")]
    pub scripts: Vec<PathBuf>,
}

/// A format in which data is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum FileFormat {
    /// Delimited text.
    Csv,
    /// A JSON object on each line.
    Jsonl,
    /// Apache Parquet.
    Parquet,
    /// An Excel workbook.
    Xlsx,
    /// ODK submission XML: a new folder with a file for each respondent.
    Odk,
}
