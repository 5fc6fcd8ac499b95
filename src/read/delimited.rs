//! Small CSV files, in which every cell knows where it was written.

use csv::{ReaderBuilder, StringRecord};

use super::{ReadError, TextFile};
use crate::model::{Located, Sources, Span, parse_number};

pub const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// The header is looked for among so many rows.
pub const MOST_TITLES: usize = 30;

/// Never blank.
pub struct Row<'a> {
    pub span: Span,
    pub cells: Vec<Located<'a>>,
    /// A quotation mark that opens a cell and so swallows the lines after it.
    unclosed: Option<Span>,
}

impl Row<'_> {
    /// Without the space around them.
    pub fn texts(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator + Clone {
        self.cells.iter().map(|cell| cell.text.trim())
    }

    /// The number of cells up to the last that is filled.
    pub fn width(&self) -> usize {
        self.texts().rposition(|text| !text.is_empty()).map_or(0, |last| last + 1)
    }
}

/// Where a file's table is.
#[derive(Clone, Copy)]
pub struct Shape {
    pub separator: u8,
    /// The rows above the header.
    pub titles: usize,
}

pub struct Table<'a> {
    pub header: Row<'a>,
    pub rows: Vec<Row<'a>>,
}

impl Shape {
    /// Of a table whose headers may be anything: the separator that gives most rows as many cells
    /// as the header, which is the first row of words across most of the table.
    pub fn of(file: &TextFile) -> Self {
        let tried = SEPARATORS.map(|separator| {
            let first: Vec<_> = rows(file, separator).take(MOST_TITLES).collect();
            let mut widths: Vec<_> = first.iter().map(Row::width).collect();
            widths.sort_unstable();
            let usual = widths.get(widths.len() / 2).copied().unwrap_or(0);
            let is_header = |row: &Row<'_>| {
                let filled = row.texts().filter(|text| !text.is_empty());
                2 * filled.clone().count() > usual
                    && filled.map(parse_number).any(|number| number.is_nan())
            };
            let titles = first.iter().position(is_header).unwrap_or(0);
            let cells = first.get(titles).map_or(0, |header| header.cells.len());
            let alike = first.iter().filter(|row| cells > 1 && row.cells.len() == cells);
            ((alike.count(), cells), Self { separator, titles })
        });
        let best = tried.into_iter().rev().max_by_key(|&(merit, _)| merit);
        best.map_or(Self { separator: b',', titles: 0 }, |(_, shape)| shape)
    }

    /// Refuses rows whose cells cannot be trusted to stand under their headers.
    pub fn table<'a>(self, file: &'a TextFile, sources: &Sources) -> Result<Table<'a>, ReadError> {
        let mut rows = rows(file, self.separator).skip(self.titles);
        let empty = || ReadError::at(sources, file.span(0..0), "this file is empty");
        let table = Table { header: rows.next().ok_or_else(empty)?, rows: rows.collect() };
        let headers = table.header.cells.len();
        for row in std::iter::once(&table.header).chain(&table.rows) {
            if let Some(quote) = row.unclosed {
                return Err(ReadError::at(sources, quote, "this quotation mark is never closed")
                    .help("close it, and write a quotation mark inside a value twice"));
            }
            if row.width() > headers {
                let cells = row.width();
                let cause = format!("this line has {cells} fields, but the header has {headers}");
                return Err(ReadError::at(sources, row.span, cause)
                    .help("a value that holds the separator must stand in quotation marks"));
            }
        }
        Ok(table)
    }
}

pub fn rows(file: &TextFile, separator: u8) -> impl Iterator<Item = Row<'_>> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(separator);
    // With text in memory and rows of any length, nothing can fail.
    let records = builder.from_reader(file.text.as_bytes()).into_records().flatten();
    records.map(|record| located(file, &record)).filter(|row| row.width() > 0)
}

/// The parser gives only the row's place, so the quotes are retraced.
fn located<'a>(file: &'a TextFile, record: &StringRecord) -> Row<'a> {
    let text = &*file.text;
    let start = record.position().map_or(0, |position| position.byte() as usize);
    let start =
        text.len() - text.get(start..).unwrap_or_default().trim_start_matches(['\r', '\n']).len();
    let (mut at, mut is_lost, mut unclosed) = (start, false, None);
    let is_quote = |at: usize| text.as_bytes().get(at) == Some(&b'"');
    let cell = |value: &str| {
        let quotes = usize::from(is_quote(at));
        let first = at + quotes;
        let end = first + value.len() + quotes * value.matches('"').count();
        at = end + quotes + 1;
        match text.get(first..end).filter(|_| quotes == 0 || is_quote(end)) {
            Some(written) if written == value => Located::new(written, file.span(first..end)),
            Some(written) if written.replace("\"\"", "\"") == value => {
                undoubled(file, value, first)
            }
            _ => {
                if !std::mem::replace(&mut is_lost, true) && value.contains(['\n', '\r']) {
                    unclosed = Some(file.span(first - quotes..first));
                }
                Located::new(value.to_owned(), file.span(start..start))
            }
        }
    };
    let cells = record.iter().map(cell).collect();
    let line = text[start..].find(['\r', '\n']).map_or(text.len(), |length| start + length);
    Row { span: file.span(start..line), cells, unclosed }
}

/// A value whose quotation marks are each written twice, from `start` on.
fn undoubled(file: &TextFile, value: &str, start: usize) -> Located<'static> {
    let mut decoded = Located::new("", file.span(start..start));
    for piece in value.split_inclusive('"') {
        let from = decoded.span.end as usize;
        decoded
            .push(piece, file.span(from..from + piece.len() + usize::from(piece.ends_with('"'))));
    }
    decoded
}
