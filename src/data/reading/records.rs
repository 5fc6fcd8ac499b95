//! Finds the records of delimited text, and the cells of a record.
//!
//! The two steps are apart so that one thread can find records while others split them. Most
//! cells of a survey are empty, and splitting passes over those eight at a time.

use std::io::Read;
use std::ops::Range;
use std::path::PathBuf;

use memchr::{memchr, memchr_iter, memchr3, memrchr2};

use super::margins::Margins;
use crate::read::ReadError;

const READ_SIZE: usize = 1 << 18;
/// So much is read ahead, so that the totals at the end are known before they are given out.
const AHEAD: usize = 1 << 16;
const LONGEST_RECORD: usize = 32 << 20;
/// What must follow a record in memory, so that it can be read a word at a time.
pub const PADDING: &str = "\0\0\0\0\0\0\0\0";

pub struct Records {
    input: Box<dyn Read + Send>,
    path: PathBuf,
    separator: u8,
    buffer: Vec<u8>,
    /// The part of the buffer that has been filled and not yet given out.
    unread: Range<usize>,
    is_exhausted: bool,
    /// A repeat of this record, as in files pasted together, is passed over.
    header: Vec<u8>,
    row: u64,
    margins: Margins,
}

impl Records {
    pub fn new(input: Box<dyn Read + Send>, path: PathBuf, separator: u8) -> Self {
        let (buffer, header, margins) = Default::default();
        Self {
            input,
            path,
            separator,
            buffer,
            unread: 0..0,
            is_exhausted: false,
            header,
            row: 0,
            margins,
        }
    }

    /// Passes over so many records, the header and the margins, and counts rows from the next.
    pub fn below_header(mut self, titles: usize, margins: Margins) -> Result<Self, ReadError> {
        for _ in 0..titles {
            self.next()?;
        }
        self.header = self.next()?.map(|(_, header)| header.to_vec()).unwrap_or_default();
        for _ in 0..margins.subheads {
            self.next()?;
        }
        (self.row, self.margins) = (0, margins);
        self.leave_out_totals();
        Ok(self)
    }

    /// The next record that is not blank, and its number from 1.
    pub fn next(&mut self) -> Result<Option<(u64, &[u8])>, ReadError> {
        loop {
            let unread = &self.buffer[self.unread.clone()];
            let length = match record_length(unread, self.separator) {
                Ok(length) if self.is_exhausted || length + AHEAD < unread.len() => length,
                _ if !self.is_exhausted && unread.len() < LONGEST_RECORD => {
                    self.read_more()?;
                    continue;
                }
                Ok(length) => length,
                Err(Unfinished::Plain) if unread.is_empty() => return Ok(None),
                Err(Unfinished::Plain) if self.is_exhausted => unread.len(),
                Err(unfinished) => {
                    let fault = match unfinished {
                        Unfinished::Quoted => "opens a quotation mark that is never closed",
                        Unfinished::Plain => "does not end",
                    };
                    return Err(ReadError::in_file(
                        &self.path,
                        format!("row {} {fault}", self.row + 1),
                    ));
                }
            };
            let record = self.unread.start..self.unread.start + length;
            self.unread.start = self.unread.end.min(record.end + 1);
            let bytes = &self.buffer[record.clone()];
            let is_filler =
                |&byte: &u8| byte == self.separator || matches!(byte, b'"' | b' ' | b'\t' | 0x1a);
            if !bytes.iter().all(is_filler) && bytes != self.header {
                self.row += 1;
                return Ok(Some((self.row, &self.buffer[record])));
            }
        }
    }

    fn read_more(&mut self) -> Result<(), ReadError> {
        self.buffer.copy_within(self.unread.clone(), 0);
        self.unread = 0..self.unread.len();
        self.buffer.resize(self.buffer.len().max(2 * self.unread.end + READ_SIZE), 0);
        while self.unread.end < self.buffer.len() && !self.is_exhausted {
            let read = self.input.read(&mut self.buffer[self.unread.end..]);
            let read = read.map_err(|error| ReadError::io(&self.path, &error))?;
            (self.unread.end, self.is_exhausted) = (self.unread.end + read, read == 0);
        }
        self.leave_out_totals();
        Ok(())
    }

    fn leave_out_totals(&mut self) {
        while self.is_exhausted && !self.unread.is_empty() {
            let unread = &self.buffer[self.unread.clone()];
            let start = memrchr2(b'\n', b'\r', unread).map_or(0, |end| end + 1);
            let row = cells(&unread[start..], self.separator);
            // Otherwise the line is the end of a longer record.
            let is_whole = memchr_iter(b'"', &unread[start..]).count().is_multiple_of(2);
            if !is_whole || !(row.iter().all(String::is_empty) || self.margins.takes_totals(&row)) {
                return;
            }
            self.unread.end = self.unread.start + start.saturating_sub(1);
        }
    }
}

enum Unfinished {
    Plain,
    Quoted,
}

/// A quotation mark opens a quotation only at the start of a cell.
fn record_length(bytes: &[u8], separator: u8) -> Result<usize, Unfinished> {
    let mut at = 0;
    loop {
        at += memchr3(b'\n', b'\r', b'"', &bytes[at..]).ok_or(Unfinished::Plain)?;
        if bytes[at] != b'"' {
            return Ok(at);
        }
        let before = bytes[..at].iter().rfind(|&&byte| byte != b' ');
        at = match before.is_none_or(|&byte| byte == separator) {
            true => closing_quote(bytes, at).ok_or(Unfinished::Quoted)? + 1,
            false => at + 1,
        };
    }
}

fn closing_quote(bytes: &[u8], opening: usize) -> Option<usize> {
    let mut at = opening + 1;
    loop {
        at += memchr(b'"', &bytes[at..])?;
        if bytes.get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        at += 2;
    }
}

#[inline]
fn word_at(text: &[u8], at: usize) -> u64 {
    text[at..].first_chunk().map_or(0, |&bytes| u64::from_le_bytes(bytes))
}

/// Calls `found` with the place and bytes of each cell that is not empty, and whether it is still
/// in its quotation marks. Gives the number of cells. [`PADDING`] must follow the record.
#[inline]
pub fn split(
    text: &[u8],
    record: Range<usize>,
    separator: u8,
    mut found: impl FnMut(usize, Range<usize>, bool),
) -> usize {
    const ONES: u64 = u64::MAX / 255;
    let separators = ONES * u64::from(separator);
    let (mut at, mut cell) = (record.start, 0);
    while at < record.end {
        let differences = word_at(text, at) ^ separators;
        let empty = differences.trailing_zeros() as usize / 8;
        (at, cell) = (at + empty, cell + empty);
        if differences == 0 || at >= record.end {
            continue;
        }
        let start = at;
        let mut is_quoted = false;
        if matches!(text[at], b'"' | b' ') {
            let opening = record.end - text[at..record.end].trim_ascii_start().len();
            is_quoted = text[opening] == b'"' && !text[at..opening].contains(&separator);
            if is_quoted {
                at = closing_quote(&text[..record.end], opening).unwrap_or(record.end);
            }
        }
        while at < record.end {
            let differences = word_at(text, at) ^ separators;
            let hits = differences.wrapping_sub(ONES) & !differences & ONES << 7;
            at += hits.trailing_zeros() as usize / 8;
            if hits != 0 {
                break;
            }
        }
        at = at.min(record.end);
        found(cell, start..at, is_quoted);
    }
    cell + 1
}

/// A cell without its quotation marks.
pub fn unquoted(cell: &str) -> std::borrow::Cow<'_, str> {
    let inside = cell.trim_start().strip_prefix('"').unwrap_or(cell);
    match inside.trim_end().strip_suffix('"') {
        Some(whole) if !whole.contains('"') => whole.into(),
        Some(whole) => whole.replace("\"\"", "\"").into(),
        None => cell.into(),
    }
}

/// All cells of one record, without the space around them.
pub fn cells(record: &[u8], separator: u8) -> Vec<String> {
    let (padded, mut cells) = ([record, PADDING.as_bytes()].concat(), Vec::new());
    let count = split(&padded, 0..record.len(), separator, |cell, bytes, is_quoted| {
        let text = String::from_utf8_lossy(&padded[bytes]);
        cells.resize(cell, String::new());
        cells.push(if is_quoted {
            unquoted(&text).trim().to_owned()
        } else {
            text.trim().to_owned()
        });
    });
    cells.resize(count, String::new());
    cells
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::seq::IndexedRandom;
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn read(bytes: Vec<u8>, separator: u8) -> Result<Vec<Vec<String>>, ReadError> {
        let mut records =
            Records::new(Box::new(std::io::Cursor::new(bytes)), "t".into(), separator);
        let mut all = Vec::new();
        while let Some((_, record)) = records.next()? {
            all.push(cells(record, separator));
        }
        Ok(all)
    }

    #[test]
    fn whatever_the_csv_crate_writes_is_read_back() {
        let mut dice = Xoshiro256PlusPlus::seed_from_u64(1);
        let texts = [
            "",
            "",
            "",
            "",
            "1",
            "a,b;c\td",
            "5\" nail",
            "\"é\"",
            "two\r\nlines",
            "a longer answer",
        ];
        for (round, &separator) in b",;\t".iter().cycle().take(12).enumerate() {
            let mut row = |n: usize| -> Vec<String> {
                let cells = (0..dice.random_range(0..40))
                    .map(|_| texts.choose(&mut dice).unwrap().to_string());
                std::iter::once(n.to_string()).chain(cells).collect()
            };
            let rows: Vec<_> = (0..2_000).map(&mut row).collect();
            let quoting = [csv::QuoteStyle::Necessary, csv::QuoteStyle::Always][round % 2];
            let ending = [csv::Terminator::CRLF, csv::Terminator::Any(b'\n')][round / 6];
            let mut builder = csv::WriterBuilder::new();
            builder.flexible(true).delimiter(separator).quote_style(quoting).terminator(ending);
            let mut writer = builder.from_writer(Vec::new());
            rows.iter().for_each(|row| writer.write_record(row).unwrap());
            assert!(
                read(writer.into_inner().unwrap(), separator).unwrap() == rows,
                "round {round}"
            );
        }
    }

    #[test]
    fn a_quotation_mark_inside_a_cell_is_text_and_an_unclosed_one_is_an_error() {
        assert_eq!(
            read(b"5\" nail,x\n,,\r\ny".into(), b',').unwrap(),
            [vec!["5\" nail", "x"], vec!["y"]]
        );
        let error = read(b"a,b\n1,\"two\n3,4\n".into(), b',').unwrap_err();
        assert_eq!(error.cause, "row 2 opens a quotation mark that is never closed");
    }
}
