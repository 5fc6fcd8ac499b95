//! Files and worksheets as delimited text, each with its separator and its row of headers.

use std::collections::BTreeSet;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::ReadingOptions;
use super::headers::Matcher;
use super::margins::Margins;
use super::records::{Records, cells};
use crate::read::delimited::{MOST_TITLES, SEPARATORS};
use crate::read::workbook::{Cell, Workbook, is_workbook};
use crate::read::{self, ReadError, limits};

/// A CSV file or a workbook.
#[derive(Clone, Debug)]
pub struct DataFile {
    path: PathBuf,
    /// `None` if it is read from the disk as it is needed.
    content: Option<Arc<[u8]>>,
}

impl From<&Path> for DataFile {
    fn from(path: &Path) -> Self {
        Self { path: path.to_owned(), content: None }
    }
}

impl From<&[u8]> for DataFile {
    fn from(content: &[u8]) -> Self {
        Self { path: "data".into(), content: Some(content.into()) }
    }
}

impl DataFile {
    fn reader(&self) -> Result<Box<dyn Read + Send>, ReadError> {
        Ok(match &self.content {
            Some(content) => Box::new(Cursor::new(Arc::clone(content))),
            None => Box::new(
                std::fs::File::open(&self.path)
                    .map_err(|error| ReadError::io(&self.path, &error))?,
            ),
        })
    }

    /// The file itself, or each sheet of a workbook, as text that can be read more than once.
    pub(super) fn texts(&self) -> Result<Vec<Self>, ReadError> {
        let path = &self.path;
        if self.content.is_none() && !path.is_file() {
            return Self { path: path.clone(), content: Some(read::bytes_of(path)?.into()) }
                .texts();
        }
        let mut start = Vec::new();
        self.reader()?
            .take(4)
            .read_to_end(&mut start)
            .map_err(|error| ReadError::io(path, &error))?;
        let is_zip =
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip"));
        if is_zip || start == b"PAR1" {
            let help =
                if is_zip { "unzip it, and give the main CSV file" } else { "save it as CSV" };
            return Err(
                ReadError::in_file(path, "data is read from CSV files and workbooks").help(help)
            );
        }
        if !is_workbook(&start) {
            return Ok(vec![self.clone()]);
        }
        let bytes = self.content.clone().map_or_else(|| read::bytes_of(path).map(Arc::from), Ok)?;
        let mut book = Workbook::open(&bytes, path)?;
        let sheets = book.sheet_names().into_iter().map(|name| {
            let path = PathBuf::from(format!("{}, sheet {name}", path.display()));
            let text = as_csv(&book.cells(&name)?, &path)?;
            Ok(Self { path, content: Some(text.into_bytes().into()) })
        });
        sheets.collect()
    }

    /// The files named as this one is, with `-` and more before the extension. Short names first.
    pub(super) fn siblings(&self) -> Vec<Self> {
        let Some(stem) = self.path.file_stem().filter(|_| self.content.is_none()) else {
            return Vec::new();
        };
        let folder = self.path.parent().unwrap_or(Path::new(""));
        let listed =
            std::fs::read_dir(if folder.as_os_str().is_empty() { Path::new(".") } else { folder });
        let prefix = format!("{}-", stem.to_string_lossy());
        let names = listed.into_iter().flatten().flatten().map(|entry| entry.file_name());
        let paths = names
            .filter(|name| name.to_string_lossy().starts_with(&prefix))
            .map(|name| folder.join(name));
        let mut paths: Vec<PathBuf> = paths
            .filter(|path| path.extension() == self.path.extension() && path.is_file())
            .collect();
        paths.sort_by_key(|path| (path.as_os_str().len(), path.clone()));
        paths.iter().map(|path| path.as_path().into()).collect()
    }
}

/// Columns with nothing in them are left out, so that a stray cell far away costs little. Every row
/// has all the others. The byte-order mark overrules any `--encoding`.
fn as_csv(cells: &[Cell], path: &Path) -> Result<String, ReadError> {
    let columns = BTreeSet::from_iter(cells.iter().map(|cell| cell.column));
    let (columns, mut text) = (Vec::from_iter(columns), String::from('\u{feff}'));
    for row in cells.chunk_by(|one, other| one.row == other.row) {
        let mut column = 0;
        for cell in row {
            let own = columns.partition_point(|&column| column < cell.column);
            text.extend((column..own).map(|_| ','));
            text.extend(["\"", &cell.text.replace('"', "\"\""), "\""]);
            column = own;
        }
        text.extend((column + 1..columns.len()).map(|_| ',').chain(['\n']));
        read::within_limit(text.len() as u64, path)?;
    }
    Ok(text)
}

#[derive(Clone, Debug)]
pub struct Sheet {
    pub path: PathBuf,
    pub separator: u8,
    pub headers: Vec<String>,
    pub file: DataFile,
    encoding: Option<&'static Encoding>,
    /// The records above the headers.
    titles: usize,
    pub margins: Margins,
}

impl Sheet {
    /// One without rows.
    pub fn headed(headers: Vec<String>) -> Self {
        let file = DataFile::from(&[][..]);
        let (path, margins) = (file.path.clone(), Margins::default());
        Self { path, separator: b',', headers, file, encoding: None, titles: 0, margins }
    }

    pub fn find(
        file: &DataFile,
        matcher: &Matcher<'_>,
        options: &ReadingOptions,
    ) -> Result<Self, ReadError> {
        let sheet = Self::best_headed(file, matcher, options)?;
        let margins = Margins::of(&sheet.headers, sheet.records()?, sheet.separator, matcher);
        Ok(Self { margins, ..sheet })
    }

    /// Takes the separator and the row that give the most headers that mean something.
    fn best_headed(
        file: &DataFile,
        matcher: &Matcher<'_>,
        options: &ReadingOptions,
    ) -> Result<Self, ReadError> {
        let mut tried = Self {
            path: file.path.clone(),
            file: file.clone(),
            encoding: options.encoding,
            ..Self::headed(Vec::new())
        };
        let mut best = (0, tried.clone());
        for separator in SEPARATORS {
            tried.separator = separator;
            let mut records = tried.all_records()?;
            // With the wrong separator, even the quotation marks may make no sense.
            for titles in 0..MOST_TITLES {
                let Ok(Some((_, record))) = records.next() else { break };
                if titles == 0 && record.contains(&0) {
                    return Err(not_text(&file.path, "it"));
                }
                if memchr::memchr_iter(separator, record).count() >= limits::COLUMNS {
                    let cause = format!("this file has more than {} columns", limits::COLUMNS);
                    return Err(ReadError::in_file(&file.path, limits::over(cause)));
                }
                let headers = cells(record, separator);
                let (known, all) = (matcher.count_known(&headers), headers.len());
                if known > best.0 || best.1.headers.is_empty() {
                    if known > 0 && std::str::from_utf8(record).is_err() {
                        return Err(not_text(&file.path, "its row of headers"));
                    }
                    best = (known, Self { headers, titles, ..tried.clone() });
                }
                if known > 1 && 2 * known > all {
                    return Ok(best.1);
                }
            }
        }
        Ok(best.1)
    }

    fn all_records(&self) -> Result<Records, ReadError> {
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(self.encoding).bom_override(true).utf8_passthru(true).strip_bom(true);
        Ok(Records::new(
            Box::new(decoder.build(self.file.reader()?)),
            self.path.clone(),
            self.separator,
        ))
    }

    pub fn records(&self) -> Result<Records, ReadError> {
        self.all_records()?.below_header(self.titles, self.margins.clone())
    }
}

/// The sheet of a file that has a row per interview, and its other sheets.
pub fn main_sheet(
    file: &DataFile,
    matcher: &Matcher<'_>,
    options: &ReadingOptions,
) -> Result<(Sheet, Vec<Sheet>), ReadError> {
    let found = file.texts()?.into_iter().map(|text| Sheet::find(&text, matcher, options));
    let mut sheets = found.collect::<Result<Vec<Sheet>, ReadError>>()?;
    let known = |sheet: &Sheet| matcher.meanings(&sheet.headers, &[]).iter().flatten().count();
    let is_loop_sheet = |sheet: &Sheet| super::join::has_parents(sheet, matcher.form);
    let has_ids =
        |sheet: &Sheet| super::IDS.iter().any(|id| sheet.headers.iter().any(|header| header == id));
    // A questionnaire that is all loops has nothing but identifiers in its main file.
    let is_all_loops = matcher
        .form
        .items()
        .all(|(id, item)| item.question().is_none() || !matcher.form.rosters_around(id).is_empty());
    let scores = sheets.iter().enumerate().filter(|(_, sheet)| !is_loop_sheet(sheet));
    let scores = scores
        .map(|(nth, sheet)| (nth, known(sheet) + usize::from(is_all_loops && has_ids(sheet))));
    if let Some((nth, _)) =
        scores.rev().max_by_key(|&(_, score)| score).filter(|&(_, score)| score > 0)
    {
        return Ok((sheets.remove(nth), sheets));
    }
    Err(match sheets.first() {
        Some(sheet) if is_loop_sheet(sheet) => {
            ReadError::in_file(&file.path, "this holds the rows of a loop")
                .help("give the main file, which has a row per interview")
        }
        Some(Sheet { headers, .. }) if !headers.is_empty() => {
            let first: String = headers.join(", ").chars().take(80).collect();
            ReadError::in_file(&file.path, "none of its columns is a question of this questionnaire")
                .help(format!("columns are known by their questions' names or wordings; this file starts with: {first}"))
        }
        _ => ReadError::in_file(&file.path, "this file is empty"),
    })
}

pub fn not_text(path: &Path, part: &str) -> ReadError {
    ReadError::in_file(path, format!("{part} is not UTF-8 text")).help(
        "save the file as \"CSV UTF-8\", or name its encoding, such as `--encoding windows-1252`",
    )
}
