//! Workbooks as cells of text. Each is measured first, since calamine trusts the sizes in a file.

mod xls;
mod xlsx;

use std::io::Cursor;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::Once;

use calamine::{Data, Reader, Xls, Xlsx};

use super::{ReadError, limits};
use crate::model::{calendar, format_number};

pub struct Workbook<'b> {
    path: &'b Path,
    book: Book<'b>,
}

enum Book<'b> {
    Xlsx(Box<Xlsx<Cursor<&'b [u8]>>>),
    Xls(Box<Xls<Cursor<Vec<u8>>>>),
}

/// Never empty. Rows and columns count from 0.
#[derive(Clone)]
pub struct Cell {
    pub row: u32,
    pub column: u32,
    pub text: String,
}

enum Unusable {
    Damaged(String),
    OverLimit(String),
}

impl<E: std::error::Error> From<E> for Unusable {
    fn from(error: E) -> Self {
        Self::Damaged(error.to_string())
    }
}

/// Whether the bytes start as a zip archive (`.xlsx`) or a compound file (`.xls`) does.
pub fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xD0\xCF\x11\xE0")
}

impl<'b> Workbook<'b> {
    pub fn open(bytes: &'b [u8], path: &'b Path) -> Result<Self, ReadError> {
        let book = guarded(path, || {
            Ok(if bytes.starts_with(b"PK") {
                xlsx::measure(bytes)?;
                Book::Xlsx(Xlsx::new(Cursor::new(bytes))?.into())
            } else {
                Book::Xls(Xls::new(xls::measured(bytes)?)?.into())
            })
        })?;
        Ok(Self { path, book })
    }

    pub fn path(&self) -> &Path {
        self.path
    }

    pub fn sheet_names(&self) -> Vec<String> {
        match &self.book {
            Book::Xlsx(book) => book.sheet_names(),
            Book::Xls(book) => book.sheet_names(),
        }
    }

    /// A sheet's cells, row by row.
    pub fn cells(&mut self, sheet: &str) -> Result<Vec<Cell>, ReadError> {
        let mut cells = guarded(self.path, || self.book.cells(sheet))?;
        cells.sort_by_key(|cell| (cell.row, cell.column));
        cells.dedup_by_key(|cell| (cell.row, cell.column));
        Ok(cells)
    }
}

impl Book<'_> {
    /// An `.xlsx` is read cell by cell, since the size that it declares may be wrong or huge.
    fn cells(&mut self, sheet: &str) -> Result<Vec<Cell>, Unusable> {
        // Many cells can share one long text.
        let (mut cells, mut bytes) = (Vec::new(), 0);
        let mut add = |(row, column), value: Data| {
            let text = spell(value);
            bytes += text.len() as u64;
            cells.extend((!text.is_empty()).then_some(Cell { row, column, text }));
            if cells.len() > limits::CELLS {
                let cause = format!("the sheet `{sheet}` has more than {} cells", limits::CELLS);
                return Err(Unusable::OverLimit(cause));
            }
            if bytes > limits::BYTES { Err(too_large()) } else { Ok(()) }
        };
        match self {
            Self::Xlsx(book) => {
                let mut reader = book.worksheet_cells_reader(sheet)?;
                while let Some(cell) = reader.next_cell()? {
                    add(cell.get_position(), cell.get_value().clone().into())?;
                }
            }
            Self::Xls(book) => {
                let range = book.worksheet_range(sheet)?;
                let (top, left) = range.start().unwrap_or_default();
                for (row, column, value) in range.used_cells() {
                    add((top + row as u32, left + column as u32), value.clone())?;
                }
            }
        }
        Ok(cells)
    }
}

fn too_large() -> Unusable {
    Unusable::OverLimit(format!("this workbook unpacks to more than {} MB", limits::BYTES >> 20))
}

/// calamine panics on some damaged files. That becomes an error, and is not printed as a crash.
fn guarded<T>(path: &Path, read: impl FnOnce() -> Result<T, Unusable>) -> Result<T, ReadError> {
    thread_local!(static IS_GUARDED: std::cell::Cell<bool> = const { std::cell::Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_GUARDED.get() {
                usual(panic);
            }
        }));
    });
    IS_GUARDED.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(read));
    IS_GUARDED.set(false);
    let result = result.unwrap_or_else(|_| Err(Unusable::Damaged("it is damaged".to_owned())));
    result.map_err(|unusable| match unusable {
        Unusable::Damaged(cause) => {
            ReadError::in_file(path, format!("this is not a workbook that can be opened: {cause}"))
                .help("open it in a spreadsheet program and save it as .xlsx, without a password")
        }
        Unusable::OverLimit(cause) => ReadError::in_file(path, limits::over(cause))
            .help("delete the sheets and cells that are not needed; data can be saved as CSV"),
    })
}

/// A cell as its author sees it, without the space around it.
fn spell(value: Data) -> String {
    let is_space = |c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}');
    match value {
        Data::String(text) if text.trim_matches(is_space).len() == text.len() => text,
        Data::String(text) => text.trim_matches(is_space).to_owned(),
        Data::Float(number) => format_number(number),
        Data::Bool(holds) => if holds { "TRUE" } else { "FALSE" }.to_owned(),
        Data::DateTime(moment) => {
            let (serial, mut text) = (moment.as_f64(), String::new());
            let days = serial - calendar::EXCEL_EPOCH;
            match serial {
                ..1.0 => calendar::write_time(serial, &mut text),
                _ if serial.fract() == 0.0 => calendar::write_date(days, &mut text),
                _ => calendar::write_date_time(days, &mut text),
            }
            text
        }
        other => other.to_string(),
    }
}
