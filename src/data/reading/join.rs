//! Gathers the records of each interview, from loop files or from REDCap's rows for instances.
//! These are held in memory, since they may come in any order.

use std::ops::Range;
use std::path::PathBuf;

use rustc_hash::FxHashMap;

use super::headers::{Matcher, Place, RowKey, words_key};
use super::records::cells;
use super::rows::{Rows, too_long};
use super::sheet::{Sheet, not_text};
use super::{Block, Dataset, ReadingOptions};
use crate::data::Portion;
use crate::model::{ItemId, Passes, Questionnaire};
use crate::read::ReadError;

/// The header of a line's own key and of its parent's: ODK's and SurveyCTO's, then Kobo's.
const KEYS: [(&str, &str); 2] = [("KEY", "PARENT_KEY"), ("_index", "_parent_index")];

#[derive(Debug, Default)]
pub struct Joined {
    /// The loop files and sheets that were read.
    pub files: Vec<PathBuf>,
    bytes: Vec<u8>,
    /// By interview: each record's block, row and bytes.
    interviews: Vec<Vec<(usize, u64, Range<usize>)>>,
}

impl Joined {
    pub fn records(&self, interview: usize) -> impl Iterator<Item = (usize, u64, &[u8])> {
        let records = self.interviews.get(interview).into_iter().flatten();
        records.map(|(block, row, bytes)| (*block, *row, &self.bytes[bytes.clone()]))
    }

    /// Keeps a sheet's records, and calls `each` with the row, bytes and cells of every one.
    fn read(
        &mut self,
        sheet: &Sheet,
        mut each: impl FnMut(&mut Self, u64, Range<usize>, &[String]),
    ) -> Result<(), ReadError> {
        let mut records = sheet.records()?;
        while let Some((row, record)) = records.next()? {
            std::str::from_utf8(record)
                .map_err(|_| not_text(&sheet.path, &format!("row {row}")))?;
            let (mut cells, start) = (cells(record, sheet.separator), self.bytes.len());
            if cells.iter().skip(sheet.headers.len()).any(|cell| !cell.is_empty()) {
                return Err(too_long(&sheet.path, row, cells.len(), sheet.headers.len()));
            }
            cells.resize(sheet.headers.len(), String::new());
            self.bytes.extend_from_slice(record);
            each(self, row, start..self.bytes.len(), &cells);
        }
        Ok(())
    }
}

fn field(sheet: &Sheet, header: &str) -> Option<usize> {
    sheet.headers.iter().position(|each| each.eq_ignore_ascii_case(header))
}

/// The field that numbers a loop's rows in the long layout.
fn row_field(sheet: &Sheet, form: &Questionnaire, roster: ItemId) -> Option<usize> {
    let name = format!("{}_row", form[roster].name);
    let is_it = |header: &String| header.trim_end_matches('_').eq_ignore_ascii_case(&name);
    sheet.headers.iter().position(|header| is_it(header) && form.find(header).is_none())
}

/// Whether a sheet's lines are rows of a loop. Kobo's main sheet may have `_parent_index` too.
pub fn has_parents(sheet: &Sheet, form: &Questionnaire) -> bool {
    let mut loops = form.items().filter(|(_, item)| item.as_loop().is_some());
    field(sheet, "PARENT_KEY").is_some()
        || field(sheet, "_parent_index").is_some() && field(sheet, "_uuid").is_none()
        || loops.any(|(id, _)| row_field(sheet, form, id).is_some())
}

/// Each chain of loops inside one another, outer ones first.
fn levels(matcher: &Matcher<'_>) -> Vec<Vec<ItemId>> {
    let loops = matcher
        .form
        .items()
        .filter(|&(id, item)| item.as_loop().is_some() && matcher.form.roster(id) == id);
    let mut levels: Vec<Vec<ItemId>> =
        loops.map(|(id, _)| [matcher.rosters(id), &[id]].concat()).collect();
    levels.sort_by_key(Vec::len);
    levels
}

/// The lines of one loop in one sheet.
struct Level {
    rosters: Vec<ItemId>,
    sheet: Sheet,
    meanings: Vec<Option<(Place, Portion)>>,
    is_inline: bool,
    blocks: FxHashMap<Vec<RowKey>, usize>,
}

impl Level {
    fn new(rosters: Vec<ItemId>, sheet: &Sheet, matcher: &Matcher<'_>, is_inline: bool) -> Self {
        let meanings = matcher.meanings(&sheet.headers, &rosters);
        Self { rosters, sheet: sheet.clone(), meanings, is_inline, blocks: FxHashMap::default() }
    }

    /// The block for one row of the loop, which gets fields of its own.
    fn block(&mut self, data: &mut Dataset<'_>, rows: &[RowKey]) -> usize {
        if let Some(&block) = self.blocks.get(rows) {
            return block;
        }
        let (mut fields, mut added) = (Vec::new(), Vec::new());
        for (header, meaning) in self.sheet.headers.iter().zip(&self.meanings) {
            fields.push(meaning.as_ref().map_or(Rows::IGNORED, |(place, portion)| {
                let place = Place { item: place.item, rows: [rows, &place.rows].concat() };
                added.push(((place, portion.clone()), data.headers.len()));
                data.headers.push(header.clone());
                data.headers.len() as u32 - 1
            }));
        }
        data.add_columns(added);
        let place = self.rosters.last().map(|&item| Place { item, rows: rows.to_vec() });
        data.blocks.push(Block {
            place,
            is_inline: self.is_inline,
            separator: self.sheet.separator,
            fields,
        });
        self.blocks.insert(rows.to_vec(), data.blocks.len() - 1);
        data.blocks.len() - 1
    }

    /// Gives the loop its columns even if no line turns up, so that they do not count as absent.
    fn declare(&mut self, data: &mut Dataset<'_>) {
        if self.blocks.is_empty() {
            self.block(data, &vec![RowKey::Position(1); self.rosters.len()]);
        }
    }
}

/// `None` if every interview is one record of the main sheet.
pub fn join(
    data: &mut Dataset<'_>,
    mut sheets: Vec<Sheet>,
    matcher: &Matcher<'_>,
    options: &ReadingOptions,
) -> Result<Option<Joined>, ReadError> {
    if let Some(instrument) = data.instrument_field() {
        return instances(data, instrument, matcher).map(Some);
    }
    let (form, mut levels) = (data.form, levels(matcher));
    levels.retain(|rosters| {
        !data.columns.iter().any(|column| matcher.rosters(column.place.item) == rosters)
    });
    let mut named = Vec::new();
    for file in &options.loop_files {
        for text in file.texts()? {
            named.push(Sheet::find(&text, matcher, options)?);
        }
    }
    sheets.splice(0..0, named.iter().cloned());
    let siblings = if levels.is_empty() { Vec::new() } else { data.main.file.siblings() };
    // A file that merely has a similar name need not be readable.
    sheets.extend(siblings.iter().filter_map(|file| Sheet::find(file, matcher, options).ok()));
    let mut tables: Vec<Level> = Vec::new();
    for sheet in sheets.iter().filter(|sheet| has_parents(sheet, form)) {
        let candidates =
            levels.iter().map(|rosters| Level::new(rosters.clone(), sheet, matcher, false));
        let merit = |level: &Level| {
            let name = level
                .rosters
                .last()
                .map(|&roster| words_key(&form[roster].name))
                .unwrap_or_default();
            let path = words_key(sheet.path.to_string_lossy().trim_end_matches(".csv"));
            2 * level.meanings.iter().flatten().count() + usize::from(path.ends_with(&name))
        };
        let best = candidates
            .rev()
            .filter(|level| tables.iter().all(|table| table.rosters != level.rosters));
        tables.extend(best.max_by_key(merit).filter(|level| merit(level) > 0));
    }
    let is_used = |sheet: &&Sheet| tables.iter().any(|table| table.sheet.path == sheet.path);
    if let Some(unused) = named.iter().find(|sheet| !is_used(sheet)) {
        return Err(ReadError::in_file(&unused.path, "this is not the file of a loop that the main file lacks")
            .help("a loop file has that loop's columns, and `PARENT_KEY`, `_parent_index`, or `respondent_id` and `LOOP_row`"));
    }
    tables.sort_by_key(|table| table.rosters.len());
    if tables.is_empty() { Ok(None) } else { loop_files(data, tables).map(Some) }
}

/// By a loop (none for the main sheet) and a line's key: its interview and its rows.
type Keys = FxHashMap<(Option<ItemId>, String), (usize, Vec<RowKey>)>;

fn loop_files(data: &mut Dataset<'_>, tables: Vec<Level>) -> Result<Joined, ReadError> {
    let (form, mut joined, mut keys) = (data.form, Joined::default(), Keys::default());
    let style = KEYS.iter().find(|(_, parent)| field(&tables[0].sheet, parent).is_some());
    let (own, parent) = *style.unwrap_or(&(Questionnaire::ID_COLUMN, Questionnaire::ID_COLUMN));
    let lacks = |sheet: &Sheet, header: &str| {
        ReadError::in_file(
            &sheet.path,
            format!("it has no column `{header}`, by which the loop files are joined"),
        )
    };
    let main = data.main.clone();
    let (key, mut repeated) = (
        main.headers
            .iter()
            .rposition(|header| header == own)
            .or(field(&main, own))
            .ok_or_else(|| lacks(&main, own))?,
        None,
    );
    joined.read(&main, |joined, row, bytes, cells| {
        let earlier =
            keys.insert((None, whole(&cells[key])), (joined.interviews.len(), Vec::new()));
        repeated = repeated.take().or(earlier.filter(|_| !cells[key].is_empty()).map(|_| row));
        joined.interviews.push(vec![(0, row, bytes)]);
    })?;
    if let Some(row) = repeated {
        let cause = format!(
            "row {row} has the `{own}` of an earlier row, so the loop files cannot be joined to it"
        );
        return Err(ReadError::in_file(&main.path, cause));
    }
    for mut table in tables {
        let (sheet, rosters) = (table.sheet.clone(), table.rosters.clone());
        let (own, parent) =
            (field(&sheet, own), field(&sheet, parent).ok_or_else(|| lacks(&sheet, parent))?);
        let numbers: Option<Vec<usize>> =
            rosters.iter().map(|&roster| row_field(&sheet, form, roster)).collect();
        let numbers = numbers.filter(|_| style.is_none());
        let outer = rosters.iter().rev().nth(1).copied().filter(|_| numbers.is_none());
        let (mut counts, mut left_out) = (FxHashMap::<String, u32>::default(), Vec::new());
        joined.read(&sheet, |joined, row, bytes, cells| {
            let Some((interview, mut rows)) = keys.get(&(outer, whole(&cells[parent]))).cloned()
            else {
                return left_out.push(row);
            };
            if let Some(numbers) = &numbers {
                rows = numbers.iter().map(|&number| RowKey::Label(whole(&cells[number]))).collect();
            } else {
                let key = own.map(|own| whole(&cells[own])).unwrap_or_default();
                let stated =
                    key.strip_suffix(']').and_then(|key| key.rsplit_once('[')?.1.parse().ok());
                let count = counts
                    .entry(cells[parent].clone())
                    .and_modify(|count| *count += 1)
                    .or_insert(1);
                rows.push(RowKey::Position(stated.unwrap_or(*count)));
                keys.insert((rosters.last().copied(), key), (interview, rows.clone()));
            }
            let (block, records) = (table.block(data, &rows), &mut joined.interviews[interview]);
            match records.iter().any(|&(known, ..)| known == block) {
                true => left_out.push(row),
                false => records.push((block, row, bytes)),
            }
        })?;
        table.declare(data);
        joined.files.push(sheet.path.clone());
        data.notes.extend(sheet.margins.notes());
        let name = sheet.path.file_name().unwrap_or_default().to_string_lossy();
        data.notes.push(format!(
            "the rows of `{}` were read from {name}",
            form[rosters[rosters.len() - 1]].name
        ));
        data.notes.extend(left_out.first().map(|first| {
            format!("{} of the rows of {name} belong to no interview or repeat another, and were left out; the first is row {first}", left_out.len())
        }));
    }
    Ok(joined)
}

/// A key without the decimals that a spreadsheet may have given it.
fn whole(key: &str) -> String {
    key.strip_suffix(".0").unwrap_or(key).to_owned()
}

/// An instance of an instrument that the questionnaire knows to repeat is a row of its loop. Any
/// other is an interview of its own, which reads the record's main row for the other instruments.
fn instances(
    data: &mut Dataset<'_>,
    instrument: usize,
    matcher: &Matcher<'_>,
) -> Result<Joined, ReadError> {
    let (form, main, mut joined) = (data.form, data.main.clone(), Joined::default());
    let event = field(&main, "redcap_event_name").or_else(|| field(&main, "Event Name"));
    let number = field(&main, "redcap_repeat_instance").or_else(|| field(&main, "Repeat Instance"));
    let loops = levels(matcher).into_iter().filter(|rosters| rosters.len() == 1);
    let mut loops: Vec<Level> =
        loops.map(|rosters| Level::new(rosters, &main, matcher, true)).collect();
    let mut lines = Vec::new();
    joined.read(&main, |_, row, bytes, cells| {
        let cell =
            |field: Option<usize>| field.map(|field| whole(&cells[field])).unwrap_or_default();
        let name =
            Some(words_key(&cells[instrument])).filter(|name| !name.is_empty() && name != "na");
        lines.push((row, bytes, (cell(Some(0)), cell(event)), name, cell(number)));
    })?;
    let mut bases = FxHashMap::default();
    for (row, bytes, record, ..) in lines.iter().filter(|(.., name, _)| name.is_none()) {
        bases.entry(record).or_insert((joined.interviews.len(), *row, bytes));
        joined.interviews.push(vec![(0, *row, bytes.clone())]);
    }
    for (row, bytes, record, name, number) in &lines {
        let Some(name) = name else { continue };
        let is_named = |level: &&mut Level| {
            let repeat = &form[level.rosters[0]];
            let own = repeat.name.trim_start_matches("form.").trim_end_matches(".instances");
            words_key(own) == *name
                || repeat.as_loop().is_some_and(|repeat| words_key(&repeat.title) == *name)
        };
        let Some(level) = loops.iter_mut().find(is_named) else {
            let base = bases.get(record).map(|&(_, row, bytes)| (0, row, bytes.clone()));
            joined.interviews.push(base.into_iter().chain([(0, *row, bytes.clone())]).collect());
            continue;
        };
        let &mut (interview, ..) = bases.entry(record).or_insert_with(|| {
            joined.interviews.push(vec![(0, *row, bytes.clone())]);
            (joined.interviews.len() - 1, *row, bytes)
        });
        let records = &mut joined.interviews[interview];
        // A deleted instance leaves a gap in REDCap's numbers, but not in a loop.
        let key = match form[level.rosters[0]].as_loop().map(|repeat| &repeat.passes) {
            Some(Passes::AtWill) => {
                let is_own = |block: usize| {
                    data.blocks[block]
                        .place
                        .as_ref()
                        .is_some_and(|place| place.item == level.rosters[0])
                };
                RowKey::Position(
                    1 + records.iter().filter(|record| is_own(record.0)).count() as u32,
                )
            }
            _ => number.parse().map_or_else(|_| RowKey::Label(number.clone()), RowKey::Position),
        };
        records.push((level.block(data, &[key]), *row, bytes.clone()));
    }
    data.extra.retain(|header| !header.starts_with("redcap_repeat_"));
    for level in &mut loops {
        level.declare(data);
        let known =
            level.meanings.iter().zip(&main.headers).filter(|(meaning, _)| meaning.is_some());
        let known: rustc_hash::FxHashSet<&String> = known.map(|(_, header)| header).collect();
        data.extra.retain(|header| !known.contains(header));
    }
    joined
        .interviews
        .sort_by_key(|records| records.iter().rfind(|record| record.0 == 0).map(|record| record.1));
    Ok(joined)
}
