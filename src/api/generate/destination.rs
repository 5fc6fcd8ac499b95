//! Which files a run of `generate` writes, and in what format.

use std::path::{Path, PathBuf};

use super::{FileFormat, FileOptions, GenerateOptions};
use crate::api::files::ending;
use crate::api::{Error, Result};
use crate::data::Conventions;
use crate::data::write::{self, CsvDialect, Language, Workbook};
use crate::generate::Job;

pub struct Destination<'a> {
    /// `None` for a stream.
    pub main: Option<&'a Path>,
    pub format: FileFormat,
    pub dialect: CsvDialect,
    /// The list of planted faults.
    pub key: Option<PathBuf>,
    options: &'a FileOptions,
}

fn refuse<T>(cause: &str) -> Result<T> {
    Err(Error::usage(cause))
}

/// Refuses options that the format would pass over.
fn format(options: &GenerateOptions, main: Option<&Path>, rows: u64) -> Result<FileFormat> {
    let FileOptions { to, separator, excel, scripts, codebook } = &options.files;
    let format = match (to, main.map(ending).as_deref()) {
        (Some(format), _) => *format,
        (_, Some("jsonl" | "ndjson")) => FileFormat::Jsonl,
        (_, Some("parquet")) => FileFormat::Parquet,
        (_, Some("xlsx")) => FileFormat::Xlsx,
        (_, Some(other @ ("xls" | "sav" | "dta" | "rds" | "json" | "xml" | "gz" | "zip"))) => {
            return refuse(&format!(
                ".{other} files are not written; use .csv (with --script for SPSS, R or Stata), \
                 .jsonl, .parquet or .xlsx, or `--to odk` for submission XML"
            ));
        }
        _ => FileFormat::Csv,
    };
    match format {
        _ if main.is_none() && (codebook.is_some() || !scripts.is_empty()) => {
            refuse("--codebook and --script need -o, since they name the data file")
        }
        FileFormat::Csv => Ok(format),
        _ if separator.is_some() || *excel || !scripts.is_empty() => {
            refuse("--separator, --excel and --script are for CSV data")
        }
        FileFormat::Jsonl => Ok(format),
        _ if main.is_none() => refuse("this format needs -o with the name to write to"),
        FileFormat::Xlsx if rows > Workbook::MOST_ROWS => {
            refuse("a worksheet holds at most 1,048,575 rows; use .csv or .parquet")
        }
        FileFormat::Odk if options.layout.conventions() != Conventions::default() => {
            refuse("ODK submissions have a layout of their own, so the layout options do not apply")
        }
        _ => Ok(format),
    }
}

impl<'a> Destination<'a> {
    pub fn new(options: &'a GenerateOptions, main: Option<&'a Path>, rows: u64) -> Result<Self> {
        let separator = match options.files.separator.as_deref() {
            Some("tab" | "\t" | "\\t") => b'\t',
            Some(sign @ ("," | ";" | "|")) => sign.as_bytes()[0],
            Some(_) => return refuse("--separator: give `,`, `;`, `|` or `tab`"),
            None if main.is_some_and(|path| ending(path) == "tsv") => b'\t',
            None => b',',
        };
        let key = match (&options.key, main) {
            _ if options.inject.is_none() => None,
            (Some(key), _) => Some(key.clone()),
            (_, Some(main)) => Some(main.with_extension("key.csv")),
            _ => return refuse("--inject needs -o or --key, for the list of what it plants"),
        };
        let dialect = CsvDialect { separator, excel: options.files.excel };
        Ok(Self {
            main,
            format: format(options, main, rows)?,
            dialect,
            key,
            options: &options.files,
        })
    }

    /// The file of each of a job's sheets. Empty for a stream.
    pub fn data_paths(&self, job: &Job<'_>) -> Result<Vec<PathBuf>> {
        let sheets = &job.sheets().sheets;
        let Some(main) = self.main else {
            return match sheets.len() {
                1 => Ok(Vec::new()),
                _ => refuse("this layout has a file for each loop, so it needs -o"),
            };
        };
        let path = |sheet: &write::Sheet| {
            if sheet.table.name.is_empty() || self.format == FileFormat::Xlsx {
                return main.to_owned();
            }
            let is_odd = |letter: char| !letter.is_alphanumeric() && !"_-.~".contains(letter);
            let mut name = main.file_stem().unwrap_or_default().to_owned();
            name.push(format!("-{}", sheet.table.name.replace(is_odd, "_")));
            main.extension().into_iter().for_each(|ending| name.extend([".".as_ref(), ending]));
            main.with_file_name(name)
        };
        Ok(sheets.iter().map(path).collect())
    }

    /// The codebook and the scripts, each with its text.
    pub fn companions(&self, job: &Job<'_>, data: &[PathBuf]) -> Result<Vec<(&'a Path, String)>> {
        let files: Vec<String> = data.iter().map(|path| path.display().to_string()).collect();
        let (form, sheets, dialect) = (job.circuit().form, job.sheets(), self.dialect);
        let codebook = self.options.codebook.iter().map(|path| match &*ending(path) {
            "csv" => Ok((&**path, write::codebook(form, sheets, &files, dialect.separator))),
            _ => refuse("the name of the codebook must end in .csv"),
        });
        let scripts = self.options.scripts.iter().map(|path| {
            let language = match &*ending(path) {
                "sps" => Language::Spss,
                "r" => Language::R,
                "do" => Language::Stata,
                _ => return refuse("the name of a script must end in .sps, .R or .do"),
            };
            Ok((&**path, write::script(language, sheets, &files, dialect)))
        });
        codebook.chain(scripts).collect()
    }
}
