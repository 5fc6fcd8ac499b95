//! Tables that say what questions and codes are called elsewhere.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::workbook::{Workbook, is_workbook};
use super::{ReadError, TextFile, bytes_of};
use crate::model::Sources;

/// What may head the name, the other name, the code and the other code, the clearest first. Only
/// letters count, and `name` or `variable` may follow.
const HEADINGS: [&[&str]; 4] = [
    &["old", "oldquestion", "specification", "spec", "model", "from", "", "question"],
    &["new", "newquestion", "instrument", "instrumentquestion", "to"],
    &["oldcode", "specificationcode", "speccode", "modelcode", "questioncode", "code"],
    &["newcode", "instrumentcode"],
];
const HELP: &str = "head the columns `old` and `new`, or `question`, `instrument`, `code` and \
                    `instrument code`";

/// A row's number from 1, and its cells without the empty ones at the end.
type Row = (u64, Vec<String>);
/// The place of each column, in the order of [`HEADINGS`].
type Columns = [Option<usize>; 4];

/// A question's other name and, with it, the other spelling of one of its codes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub names: (String, String),
    pub codes: Option<(String, String)>,
}

fn row<'a>(number: u64, cells: impl Iterator<Item = &'a str>) -> Option<Row> {
    let mut cells: Vec<String> = cells.map(|cell| cell.trim().to_owned()).collect();
    cells.truncate(cells.iter().rposition(|cell| !cell.is_empty())? + 1);
    Some((number, cells))
}

/// The ways to read a file: each sheet of a workbook, or a text with each separator.
fn tables(path: &Path) -> Result<Vec<Vec<Row>>, ReadError> {
    let bytes = bytes_of(path)?;
    if is_workbook(&bytes) {
        let mut book = Workbook::open(&bytes, path)?;
        let sheets = book.sheet_names().into_iter().map(|name| {
            let mut cells = book.cells(&name)?;
            cells.sort_by_key(|cell| (cell.row, cell.column));
            let rows = cells.chunk_by(|one, other| one.row == other.row).filter_map(|cells| {
                let text = |column| cells.iter().find(|cell| cell.column == column);
                let columns = 0..=cells.last()?.column;
                let texts = columns.map(|column| text(column).map_or("", |cell| &cell.text));
                row(u64::from(cells[0].row) + 1, texts)
            });
            Ok(rows.collect())
        });
        return sheets.collect();
    }
    let text = TextFile::decode(&bytes, path, &mut Sources::default())?.text;
    let split_by = |&separator: &u8| {
        let mut reader = csv::ReaderBuilder::new();
        reader.delimiter(separator).has_headers(false).flexible(true);
        // With text in memory and rows of any length, nothing can fail.
        let records = reader.from_reader(text.as_bytes()).into_records().flatten();
        records.filter_map(|cells| row(cells.position()?.line(), cells.iter())).collect()
    };
    Ok(b",;\t|".iter().map(split_by).collect())
}

/// `None` unless these are headings, for both names or both codes.
fn columns(cells: &[String]) -> Option<Columns> {
    let words = cells.iter().map(|cell| {
        let letters = cell.to_lowercase().replace(|letter: char| !letter.is_alphabetic(), "");
        let stem = letters.trim_end_matches("name").trim_end_matches("variable");
        (!letters.is_empty()).then(|| stem.to_owned())
    });
    let words: Vec<Option<String>> = words.collect();
    let place = |heading: &&str| words.iter().position(|word| word.as_deref() == Some(heading));
    let columns = HEADINGS.map(|headings| headings.iter().find_map(place));
    matches!(columns, [Some(_), Some(_), ..] | [Some(_), _, Some(_), Some(_)]).then_some(columns)
}

/// The rows below the headings or the title, in the order of [`HEADINGS`].
fn body(path: &Path) -> Result<Vec<(u64, [String; 4])>, ReadError> {
    let tables = tables(path)?;
    if tables.iter().all(Vec::is_empty) {
        return Err(ReadError::in_file(path, "this file is empty"));
    }
    let headed = tables.iter().find_map(|rows| {
        let mut all = rows.iter().enumerate();
        all.find_map(|(nth, (_, cells))| Some((columns(cells)?, &rows[nth..])))
    });
    let (places, rows) = match headed {
        Some(headed) => headed,
        None => {
            let pairs = |rows: &&Vec<Row>| rows.iter().filter(|(_, cells)| cells.len() > 1).count();
            let rows = tables.iter().rev().max_by_key(pairs).map_or(&[][..], Vec::as_slice);
            let first = rows.iter().position(|(_, cells)| cells.len() > 1);
            let rows = &rows[first.unwrap_or(0)..];
            if let Some((number, _)) = rows.iter().find(|(_, cells)| !matches!(cells.len(), 2 | 4))
            {
                let cause = format!("row {number} is not a name and its other name");
                return Err(ReadError::in_file(path, cause).help(HELP));
            }
            ([0, 1, 2, 3].map(Some), rows)
        }
    };
    if places[2].is_none() && places[3].is_some() {
        return Err(ReadError::in_file(path, "it has no column of our own codes").help(HELP));
    }
    let rows = rows.iter().filter(|(_, cells)| columns(cells).is_none());
    let cell = |cells: &[String], place: Option<usize>| cells.get(place?).cloned();
    let picked = |cells| places.map(|place| cell(cells, place).unwrap_or_default());
    Ok(rows.map(|(number, cells)| (*number, picked(cells))).collect())
}

/// Reads a CSV file or workbook. What has no other name or code keeps its own, and a code without a
/// name belongs to the question above.
pub fn entries(path: &Path) -> Result<Vec<Entry>, ReadError> {
    let (mut all, mut above) = (Vec::new(), String::new());
    let mut earlier: FxHashMap<(bool, String), (String, u64)> = FxHashMap::default();
    for (number, [name, other, code, theirs]) in body(path)? {
        let codes = (!code.is_empty() && !theirs.is_empty()).then_some((code, theirs));
        let name = if name.is_empty() && codes.is_some() { above.clone() } else { name };
        above.clone_from(&name);
        if name.is_empty() || other.is_empty() && codes.is_none() {
            continue;
        }
        let ways = [(true, &name, &other), (false, &other, &name)];
        for (is_ours, one, two) in ways.into_iter().filter(|_| !other.is_empty()) {
            let (known, row) =
                earlier.entry((is_ours, one.clone())).or_insert((two.clone(), number));
            if known != two {
                let cause = format!(
                    "`{one}` goes with `{known}` in row {row}, and with `{two}` in row {number}"
                );
                return Err(ReadError::in_file(path, cause));
            }
        }
        let other = if other.is_empty() { name.clone() } else { other };
        all.push(Entry { names: (name, other), codes });
    }
    Ok(all)
}

/// Old names, each with its new one.
pub fn renames(path: &Path) -> Result<Vec<(String, String)>, ReadError> {
    let names = entries(path)?.into_iter().map(|Entry { names, codes }| match codes {
        Some((old, new)) if old != new => {
            let cause = format!("`diff` matches names, and not codes such as `{old}` and `{new}`");
            Err(ReadError::in_file(path, cause))
        }
        _ => Ok(names),
    });
    names.collect()
}
