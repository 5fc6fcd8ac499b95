//! How far the sheets of an `.xls` file reach. calamine fills the whole rectangle around the cells.

use std::io::{Cursor, Read, Write};

use cfb::{CompoundFile, Version};

use super::Unusable;
use crate::read::limits;

// The kinds of record, as [MS-XLS] numbers them.
const BEGIN: u16 = 0x0809;
const END: u16 = 0x000A;
const SHEET: u16 = 0x0085;
const DIMENSIONS: u16 = 0x0200;
/// These start with a row and a column. A run of numbers ends with its last column.
const VALUES: [u16; 7] = [0x0006, 0x00D6, 0x00FD, 0x0203, 0x0204, 0x0205, 0x027E];
const RUN_OF_NUMBERS: u16 = 0x00BD;

/// The same workbook in a container that is known to be sound, without the sizes that its sheets
/// state, which are often wrong.
pub(super) fn measured(bytes: &[u8]) -> Result<Cursor<Vec<u8>>, Unusable> {
    let (mut file, mut book) = (CompoundFile::open(Cursor::new(bytes))?, Vec::new());
    let name =
        if file.is_stream("Book") && !file.is_stream("Workbook") { "Book" } else { "Workbook" };
    file.open_stream(name)?.take(bytes.len() as u64).read_to_end(&mut book)?;
    let sheets = records(&book, 0).filter(|&(_, kind, _)| kind == SHEET);
    let starts = sheets.filter_map(|(.., data)| Some(u32::from_le_bytes(*data.first_chunk()?)));
    let (mut cells, mut stated) = (0, Vec::new());
    for start in starts {
        let (mut rows, mut columns, mut count) = (0, 0, 0);
        for (at, kind, data) in records(&book, start as usize) {
            stated.extend((kind == DIMENSIONS).then_some(at));
            let column = match kind {
                RUN_OF_NUMBERS => word(data, data.len().saturating_sub(2)),
                _ => word(data, 2).filter(|_| VALUES.contains(&kind)),
            };
            if let Some((row, column)) = word(data, 0).zip(column) {
                rows = rows.max(u64::from(row) + 1);
                columns = columns.max(u64::from(column) + 1);
                count += 1;
            }
        }
        cells += (rows * columns).max(count);
        if cells > limits::CELLS as u64 {
            return Err(Unusable::OverLimit(format!(
                "this .xls file spans more than {} cells, with a sheet of {rows} rows and \
                 {columns} columns",
                limits::CELLS
            )));
        }
    }
    // No record is of kind 0, so these are passed over.
    stated.into_iter().for_each(|at| book[at..at + 2].fill(0));
    let mut sound = CompoundFile::create_with_version(Version::V3, Cursor::new(Vec::new()))?;
    let mut stream = sound.create_stream(name)?;
    stream.write_all(&book)?;
    stream.flush()?;
    drop(stream);
    Ok(Cursor::new(sound.into_inner().into_inner()))
}

fn word(bytes: &[u8], at: usize) -> Option<u16> {
    Some(u16::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

/// The place, kind and data of each record of the part that starts at `at`. A sheet may hold charts,
/// which are parts of their own.
fn records(book: &[u8], mut at: usize) -> impl Iterator<Item = (usize, u16, &[u8])> {
    let mut open = 0;
    std::iter::from_fn(move || {
        let (start, kind, length) = (at, word(book, at)?, word(book, at + 2)?);
        at += 4 + usize::from(length);
        open += i32::from(kind == BEGIN) - i32::from(kind == END);
        (kind != END || open > 0).then_some((start, kind, book.get(start + 4..at)?))
    })
}
