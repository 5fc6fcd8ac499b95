//! Reads data as it really comes: our own layouts, other systems' exports, and what a spreadsheet
//! has made of either.
//!
//! A file or sheet becomes a [`Sheet`](sheet::Sheet) of delimited records, whose headers are
//! [matched](headers) with items. Loop files are [joined](join) to the main one. Interviews then
//! come as [`Rows`], a batch at a time, which a [`Cleaner`] respells as the default layout would.

mod headers;
mod join;
mod margins;
mod records;
mod rows;
mod sheet;
mod spelling;

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

pub use headers::{Place, RowKey, words_key};
pub use rows::{Chunk, Rows};
pub use sheet::DataFile;
pub use spelling::{Cleaner, DateOrder, DecimalMark, dates_spelt, numbers_spelt};

use super::{MissingCodes, Portion};
use crate::interview::LANES;
use crate::model::{ItemId, Questionnaire, nearest};
use crate::read::{ReadError, size};
use headers::Matcher;
use join::Joined;
use records::Records;
use sheet::Sheet;

/// Columns that identify an interview, in order of preference.
const IDS: [&str; 6] = [Questionnaire::ID_COLUMN, "KEY", "_uuid", "record_id", "instanceID", "id"];

/// What a file cannot say of itself.
#[derive(Clone, Debug, Default)]
pub struct ReadingOptions {
    pub missing: MissingCodes,
    pub dates: Option<DateOrder>,
    pub decimal: Option<DecimalMark>,
    /// Of a text file without a byte-order mark, if it is not UTF-8.
    pub encoding: Option<&'static encoding_rs::Encoding>,
    /// Loop files that do not lie beside the main one under its name.
    pub loop_files: Vec<DataFile>,
}

/// The fields that hold one item's value in one row of its loops.
#[derive(Clone, Debug)]
pub struct DataColumn {
    pub place: Place,
    /// Where the whole value is, once it has been cleaned.
    pub field: usize,
    /// Its ticks or coordinates.
    parts: Vec<(Portion, usize)>,
}

/// One kind of record: the main one, or a loop file's for one row of the loop.
#[derive(Clone, Debug)]
pub struct Block {
    /// The loop and its row. `None` for the main record.
    pub place: Option<Place>,
    /// Its records stand among the main file's rows, as REDCap's instances do.
    pub is_inline: bool,
    separator: u8,
    /// For each cell of a record, its field; [`Rows::IGNORED`] if it has none.
    fields: Vec<u32>,
}

/// A data file and its loop files, matched with a questionnaire.
pub struct Dataset<'f> {
    form: &'f Questionnaire,
    main: Sheet,
    joined: Option<Joined>,
    /// Each field's header.
    pub headers: Vec<String>,
    pub columns: Vec<DataColumn>,
    pub blocks: Vec<Block>,
    /// The headers that are no item's.
    pub extra: Vec<String>,
    /// What the user should know about how it was read.
    pub notes: Vec<String>,
    by_place: FxHashMap<Place, usize>,
    id_field: Option<usize>,
}

impl<'f> Dataset<'f> {
    pub fn open(
        form: &'f Questionnaire,
        file: &DataFile,
        options: &ReadingOptions,
    ) -> Result<Self, ReadError> {
        let matcher = Matcher::new(form);
        let (main, others) = sheet::main_sheet(file, &matcher, options)?;
        let mut data = Self::of(form, main, &matcher);
        data.joined = join::join(&mut data, others, &matcher, options)?;
        data.check_size(&matcher).map(|()| data)
    }

    /// The loops are unrolled as far as the data goes, so one header can ask for a vast interview.
    fn check_size(&self, matcher: &Matcher<'_>) -> Result<(), ReadError> {
        let mut most = FxHashMap::<ItemId, u32>::default();
        for Place { item, rows } in self.by_place.keys() {
            for (&roster, row) in matcher.rosters(*item).iter().zip(rows) {
                let row = match row {
                    RowKey::Position(row) => *row,
                    RowKey::Label(label) => label.parse().unwrap_or(1),
                };
                most.entry(roster).and_modify(|most| *most = row.max(*most)).or_insert(row);
            }
        }
        if most.is_empty() {
            return Ok(());
        }
        size::check(self.form, &Vec::from_iter(most)).map_err(|error| {
            let cause = format!("{}, with the rows that this file gives its loops", error.cause);
            ReadError::in_file(self.path(), cause)
        })
    }

    /// One interview, as pairs of a header and a value.
    pub fn single(form: &'f Questionnaire, answers: &[(&str, &str)]) -> (Self, Rows) {
        let sheet = Sheet::headed(answers.iter().map(|&(header, _)| header.to_owned()).collect());
        let data = Self::of(form, sheet, &Matcher::new(form));
        let mut rows = Rows::blank(&data);
        answers.iter().enumerate().for_each(|(field, (_, answer))| rows.set(field, 0, answer));
        (data, rows)
    }

    fn of(form: &'f Questionnaire, main: Sheet, matcher: &Matcher<'_>) -> Self {
        let (headers, separator) = (main.headers.clone(), main.separator);
        let block = Block {
            place: None,
            is_inline: true,
            separator,
            fields: (0..headers.len() as u32).collect(),
        };
        let (columns, extra, notes, by_place) = Default::default();
        let meanings = matcher.meanings(&headers, &[]);
        let mut data = Self {
            form,
            main,
            joined: None,
            headers,
            columns,
            blocks: vec![block],
            extra,
            notes,
            by_place,
            id_field: None,
        };
        // In REDCap's files the first column identifies the records.
        data.id_field =
            if data.is_redcap() { Some(0) } else { IDS.iter().find_map(|id| data.headed(id)) };
        for (field, meaning) in meanings.iter().enumerate() {
            let header = &data.headers[field];
            if meaning.is_none() && !header.is_empty() && header != Questionnaire::ID_COLUMN {
                data.extra.push(header.clone());
            }
        }
        let known =
            meanings.into_iter().enumerate().filter_map(|(field, meaning)| Some((meaning?, field)));
        data.add_columns(known.collect());
        data
    }

    /// A value that has only parts gets a field of its own for the whole.
    fn add_columns(&mut self, mut meanings: Vec<((Place, Portion), usize)>) {
        meanings.sort_by_key(|((_, portion), _)| *portion != Portion::Whole);
        for ((place, portion), field) in meanings {
            let nth = *self.by_place.entry(place.clone()).or_insert(self.columns.len());
            if nth == self.columns.len() {
                let whole = if portion == Portion::Whole { field } else { self.headers.len() };
                self.headers.resize(self.headers.len().max(whole + 1), String::new());
                self.columns.push(DataColumn { place, field: whole, parts: Vec::new() });
            }
            self.columns[nth].parts.extend((portion != Portion::Whole).then_some((portion, field)));
        }
    }

    pub fn path(&self) -> &Path {
        &self.main.path
    }

    /// The loop files that were joined to it.
    pub fn files(&self) -> Vec<PathBuf> {
        self.joined.iter().flat_map(|joined| joined.files.clone()).collect()
    }

    /// The main record's field with exactly this header, in any letter case.
    pub fn headed(&self, header: &str) -> Option<usize> {
        let headers = || self.main.headers.iter();
        let exact = headers().position(|each| each == header);
        exact.or_else(|| headers().position(|each| each.eq_ignore_ascii_case(header)))
    }

    /// The field of an item outside all loops.
    pub fn field_of(&self, item: ItemId) -> Option<usize> {
        self.by_place.get(&Place { item, rows: Vec::new() }).map(|&nth| self.columns[nth].field)
    }

    /// The codes of a multiple choice that has only ticks, and none for these.
    pub fn absent_ticks(&self, column: &DataColumn) -> Vec<&'f str> {
        let is_ticks = self.headers[column.field].is_empty()
            && column.parts.iter().any(|(portion, _)| matches!(portion, Portion::Tick(_)));
        let choices = self.form[column.place.item]
            .question()
            .filter(|_| is_ticks)
            .map_or(&[][..], |question| &question.choices);
        let has_tick = |code: &str| {
            column
                .parts
                .iter()
                .any(|(portion, _)| matches!(portion, Portion::Tick(tick) if tick == code))
        };
        choices
            .iter()
            .filter(|choice| !choice.missing && !has_tick(&choice.code))
            .map(|choice| choice.code.as_str())
            .collect()
    }

    /// The field that a user means by a header or an item's name, given after an option.
    pub fn field_named(&self, name: &str, option: &str) -> Result<usize, ReadError> {
        self.headed(name).or_else(|| self.field_of(self.form.find(name)?)).ok_or_else(|| {
            let error =
                ReadError::in_file(self.path(), format!("it has no column `{name}` for {option}"));
            let items =
                self.columns.iter().map(|column| self.form[column.place.item].name.as_str());
            match nearest(name, self.main.headers.iter().map(String::as_str).chain(items)) {
                Some(near) => error.help(format!("did you mean `{near}`?")),
                None => error,
            }
        })
    }

    /// The field that identifies each interview.
    pub fn id_field(&self) -> Option<usize> {
        self.id_field
    }

    /// Whether it is in one of the layouts that are routeproof's own.
    pub fn is_native(&self) -> bool {
        self.headed(Questionnaire::ID_COLUMN).is_some()
    }

    pub fn is_redcap(&self) -> bool {
        let has_instruments =
            self.form.items().any(|(_, item)| instrument_name(&item.name).is_some());
        !self.is_native() && (has_instruments || self.instrument_field().is_some())
    }

    /// The field that names the repeating instrument which a REDCap row is an instance of.
    pub fn instrument_field(&self) -> Option<usize> {
        self.headed("redcap_repeat_instrument").or_else(|| self.headed("Repeat Instrument"))
    }

    /// Starts at the first interview.
    pub fn chunks(&self) -> Result<Chunks<'_>, ReadError> {
        Ok(match &self.joined {
            Some(joined) => Chunks::Joined(joined, 0),
            None => Chunks::Streamed(Box::new(self.main.records()?)),
        })
    }
}

/// The instrument that an item is the page of, if it is one of REDCap's.
pub fn instrument_name(item: &str) -> Option<&str> {
    item.strip_prefix("form.").filter(|name| !name.ends_with(".instances"))
}

/// The interviews of a dataset, not yet split into cells.
pub enum Chunks<'d> {
    Streamed(Box<Records>),
    /// With the place of the next interview.
    Joined(&'d Joined, usize),
}

impl Chunks<'_> {
    /// Fills a chunk with up to a batch of interviews, and gives whether there were any.
    pub fn next(&mut self, chunk: &mut Chunk) -> Result<bool, ReadError> {
        chunk.clear();
        for lane in 0..LANES {
            match self {
                Self::Streamed(records) => match records.next()? {
                    Some((row, record)) => chunk.push(lane, 0, row, record),
                    None => break,
                },
                Self::Joined(joined, next) => {
                    joined
                        .records(*next)
                        .for_each(|(block, row, record)| chunk.push(lane, block, row, record));
                    *next += 1;
                }
            }
        }
        Ok(!chunk.is_empty())
    }
}
