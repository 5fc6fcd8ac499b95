//! A sample file: one line per respondent, with what is known of them before the interview.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::circuit::{CellId, Circuit, SlotId};
use crate::data::write::Kind;
use crate::data::{dates_spelt, numbers_spelt, words_key};
use crate::interview::LANES;
use crate::model::{AnswerType, Questionnaire, Sources, Span, Type, Value, nearest, parse_number};
use crate::read::delimited::{Row, Shape};
use crate::read::{ReadError, TextFile, margins};
use crate::sample::{Pin, Preset};

pub struct SampleFile {
    sources: Sources,
    header: Line,
    lines: Vec<Line>,
    /// The field with the respondents' ids.
    id: Option<usize>,
    separator: u8,
}

struct Line {
    span: Span,
    fields: Vec<String>,
}

/// A sample file's columns, matched with a questionnaire.
pub struct Sample<'a> {
    pub file: &'a SampleFile,
    /// In order: the slots that it answers, each with its field.
    slots: Vec<(SlotId, usize)>,
    /// The fields that are merely copied to the data.
    copied: Vec<usize>,
    /// By field and line, as the data would spell them.
    columns: Vec<Vec<String>>,
}

impl SampleFile {
    /// Reads CSV, as it was typed or as a spreadsheet saved it.
    pub fn read(path: &Path) -> Result<Self, ReadError> {
        let mut sources = Sources::default();
        let file = TextFile::open(path, &mut sources)?;
        let shape = Shape::of(&file);
        let table = shape.table(&file, &sources)?;
        let line = |row: &Row<'_>| Line {
            span: row.span,
            fields: row.texts().map(str::to_owned).collect(),
        };
        let (mut header, lines) = (line(&table.header), table.rows.iter().map(line).collect());
        header.fields.truncate(table.header.width());
        let id = header
            .fields
            .iter()
            .position(|name| words_key(name) == words_key(Questionnaire::ID_COLUMN));
        let mut sample = Self { sources, header, lines, id, separator: shape.separator };
        sample.leave_out_margins();
        sample.check().map(|()| sample)
    }

    fn leave_out_margins(&mut self) {
        let first: Vec<_> = self.lines.iter().take(20).map(|line| line.fields.clone()).collect();
        if first.split_first().is_some_and(|(row, below)| margins::is_units(row, below)) {
            self.lines.remove(0);
        }
        // A stratum may be called "Total", but then its weight is hardly the sum of the others.
        while let Some((last, others)) = self.lines.split_last()
            && let Some(label) = margins::totals_label(&last.fields)
            && (Some(label) == self.id || adds_up(last, others))
        {
            self.lines.pop();
        }
    }

    fn check(&self) -> Result<(), ReadError> {
        if self.lines.is_empty() {
            return Err(self.error_at(
                &self.header,
                "a sample file needs a header and at least one respondent",
            ));
        }
        let mut names = FxHashSet::default();
        if let Some(name) =
            self.header.fields.iter().find(|name| name.is_empty() || !names.insert(*name))
        {
            let cause = match &**name {
                "" => "a column has no name".to_owned(),
                name => format!("there are two columns `{name}`"),
            };
            return Err(self.error_at(&self.header, cause));
        }
        let mut ids = FxHashSet::default();
        for line in &self.lines {
            let (fields, columns) = (&line.fields, self.header.fields.len());
            if fields.len() < columns || fields[columns..].iter().any(|field| !field.is_empty()) {
                let cause =
                    format!("this line has {} fields, but the header has {columns}", fields.len());
                return Err(self.error_at(line, cause));
            }
            if self.id.is_some_and(|id| fields[id].is_empty() || !ids.insert(&fields[id])) {
                return Err(
                    self.error_at(line, "this line's `respondent_id` is empty or was used before")
                );
            }
        }
        Ok(())
    }

    fn error_at(&self, line: &Line, cause: impl Into<String>) -> ReadError {
        ReadError::at(&self.sources, line.span, cause)
    }

    /// A fault of the line that a row, counted from 0, is made from.
    pub fn error(&self, row: u64, cause: impl Into<String>) -> ReadError {
        self.error_at(&self.lines[self.line(row)], cause)
    }

    pub fn respondents(&self) -> u64 {
        self.lines.len() as u64
    }

    /// With ids, a line can be used only once. Otherwise the lines are used again and again.
    pub fn has_ids(&self) -> bool {
        self.id.is_some()
    }

    fn line(&self, row: u64) -> usize {
        (row % self.respondents()) as usize
    }

    fn typed(&self, field: usize) -> impl Iterator<Item = &str> + Clone {
        self.lines.iter().map(move |line| &*line.fields[field])
    }

    /// A column of numbers or dates as the data spells them, if its values show how they are meant.
    /// `ty` is that of its question.
    fn respelt(&self, field: usize, ty: Option<Type>, today: f64) -> Option<Vec<String>> {
        let filled = self.typed(field).filter(|text| !text.is_empty());
        let is_date = matches!(ty, Some(Type::Date | Type::DateTime));
        let has_commas = filled.clone().any(|text| text.contains(','));
        match ty {
            Some(Type::Text | Type::Time) => return None,
            Some(ty) if filled.clone().all(|text| ty.parse(text).is_some()) => return None,
            None if !has_commas || Some(field) == self.id => return None,
            _ => {}
        }
        let read = |text| if is_date { dates_spelt(text, today) } else { numbers_spelt(text) };
        let readings: Vec<_> = filled.map(read).collect();
        let way = match [0, 1].map(|way| readings.iter().all(|both| both[way].is_some())) {
            [true, false] => 0,
            [false, true] => 1,
            [true, true] if readings.iter().all(|[one, other]| one == other) => 0,
            // Spreadsheets separate by semicolons where a comma marks decimals.
            [true, true] if !is_date && self.separator == b';' => 1,
            _ => return None,
        };
        let spell = |text| {
            let mut spelt = String::new();
            match (ty, read(text)[way]) {
                (Some(ty), Some(value)) => ty.write(value, &mut spelt),
                // A copy keeps its digits.
                _ => {
                    spelt = text
                        .replace([[',', '.'][way], ' ', '\u{a0}', '\u{202f}', '\'', '’'], "")
                        .replace(',', ".")
                }
            }
            spelt
        };
        Some(self.typed(field).map(spell).collect())
    }
}

/// Whether one of a line's numbers is the sum of those above it.
fn adds_up(last: &Line, others: &[Line]) -> bool {
    let number =
        |line: &Line, field| line.fields.get(field).map_or(0.0, |text: &String| parse_number(text));
    let sum =
        |field| others.iter().map(|line| number(line, field)).filter(|n| !n.is_nan()).sum::<f64>();
    others.len() > 1
        && (0..last.fields.len()).any(|field| (sum(field) / number(last, field) - 1.0).abs() < 1e-6)
}

impl<'a> Sample<'a> {
    pub fn new(file: &'a SampleFile, circuit: &Circuit<'_>) -> Result<Self, ReadError> {
        let cells =
            circuit.cell_ids().filter(|&cell| circuit.form[circuit.cell(cell).item].has_value());
        let exact: FxHashMap<String, CellId> =
            cells.map(|cell| (circuit.column_name(cell), cell)).collect();
        let loose: FxHashMap<String, CellId> =
            exact.iter().map(|(name, &cell)| (name.to_lowercase(), cell)).collect();
        let named = |name: &String| exact.get(name).or_else(|| loose.get(&name.to_lowercase()));
        let is_header = |line: &Line| {
            line.fields.iter().any(|name| named(name).is_some() || name == Questionnaire::ID_COLUMN)
        };
        if file.id.is_none() && !is_header(&file.header) && is_header(&file.lines[0]) {
            return Err(file
                .error_at(&file.header, "this line stands above the header")
                .help("remove it"));
        }
        let mut sample = Self { file, slots: Vec::new(), copied: Vec::new(), columns: Vec::new() };
        for (field, name) in file.header.fields.iter().enumerate() {
            let cell =
                named(name).filter(|_| Some(field) != file.id).map(|&cell| circuit.cell(cell));
            let question = cell.and_then(|cell| circuit.form[cell.item].question());
            let ty = question.map(|question| question.answer.value_type());
            let respelt = file.respelt(field, ty, circuit.setting.today.day());
            sample
                .columns
                .push(respelt.unwrap_or_else(|| file.typed(field).map(str::to_owned).collect()));
            match (cell, question) {
                (None, _) => sample.copied.extend((Some(field) != file.id).then_some(field)),
                (Some(cell), Some(_)) => {
                    sample.slots.extend(cell.slots.iter().map(|&slot| (slot, field)))
                }
                (Some(_), None) => {
                    let cause = format!(
                        "`{name}` is worked out by the questionnaire, so it cannot be given"
                    );
                    return Err(file
                        .error_at(&file.header, cause)
                        .help("rename the column to have it copied to the data"));
                }
            }
        }
        sample.slots.sort_unstable();
        for (nth, line) in file.lines.iter().enumerate() {
            for &(slot, field) in &sample.slots {
                pin(circuit, slot, &sample.columns[field][nth]).map_err(|(expected, help)| {
                    let cause = format!(
                        "`{}` is not {expected} `{}`",
                        line.fields[field], file.header.fields[field]
                    );
                    ReadError { help, ..file.error_at(line, cause) }
                })?;
            }
        }
        Ok(sample)
    }

    fn text(&self, field: usize, row: u64) -> &str {
        &self.columns[field][self.file.line(row)]
    }

    fn column(&self, field: usize, first: u64) -> [&str; LANES] {
        std::array::from_fn(|lane| self.text(field, first + lane as u64))
    }

    fn kind(&self, field: usize) -> Kind {
        Kind::Integer.widened_for(self.columns[field].iter().map(String::as_str))
    }

    pub fn answers(&self, slot: SlotId) -> bool {
        self.slots.iter().any(|&(own, _)| own == slot)
    }

    pub fn presets(&self, circuit: &Circuit<'_>, rows: &[u64; LANES]) -> Vec<Preset> {
        let presets = self.slots.iter().map(|&(slot, field)| {
            let pins =
                rows.map(|row| pin(circuit, slot, self.text(field, row)).unwrap_or_default());
            (slot, Box::new(pins))
        });
        presets.collect()
    }

    /// The names and kinds of the columns that are merely copied.
    pub fn copied(&self) -> impl Iterator<Item = (&'a str, Kind)> {
        self.copied.iter().map(|&field| (&*self.file.header.fields[field], self.kind(field)))
    }

    /// Those columns, for the rows from `first` on.
    pub fn copies(&self, first: u64) -> impl Iterator<Item = [&str; LANES]> {
        self.copied.iter().map(move |&field| self.column(field, first))
    }

    pub fn ids(&self, first: u64) -> Option<[&str; LANES]> {
        self.file.id.map(|field| self.column(field, first))
    }

    pub fn id_kind(&self) -> Kind {
        self.file.id.map_or(Kind::Integer, |field| self.kind(field))
    }
}

/// The answer that a field spells. An error says what was expected, and may have a suggestion.
fn pin(
    circuit: &Circuit<'_>,
    slot: SlotId,
    text: &str,
) -> Result<Pin, (&'static str, Option<String>)> {
    let (terms, answer) = (&circuit.terms, circuit.slot(slot).answer);
    let codes =
        || terms.leaves(slot).codes.iter().map(|&code| terms.as_text(code).unwrap_or_default());
    let option = |code: &str| codes().position(|own| own == code);
    let unknown = |code: &str| {
        ("a code of", nearest(code, codes()).map(|meant| format!("did you mean `{meant}`?")))
    };
    let picked: Vec<usize> = match answer {
        _ if text.is_empty() => Vec::new(),
        AnswerType::Single => vec![option(text).ok_or_else(|| unknown(text))?],
        _ if answer.takes_several() => text
            .split_whitespace()
            .map(|code| option(code).ok_or_else(|| unknown(code)))
            .collect::<Result<_, _>>()?,
        _ => option(text).into_iter().collect(),
    };
    let value = match (answer.value_type(), picked.is_empty() && !text.is_empty()) {
        (_, false) => None,
        (Type::Text, _) => Some(Value::from(text.to_owned())),
        (ty, _) => {
            let fits = |number: &f64| {
                number.is_finite() && (answer != AnswerType::Integer || number.fract() == 0.0)
            };
            let expected = match answer {
                AnswerType::Integer => "a whole number, as is needed for",
                AnswerType::Decimal => "a number with a decimal point, as is needed for",
                AnswerType::Time => "a time such as 14:30, as is needed for",
                _ => "a date such as 2030-01-31, as is needed for",
            };
            Some(ty.parse(text).filter(fits).ok_or((expected, None))?.into())
        }
    };
    let others =
        (0..codes().len()).filter(|option| answer.takes_several() && !picked.contains(option));
    let (given, typed) = (Some(!picked.is_empty()), Some(value.is_some()));
    Ok(Pin { given, typed, unpicked: others.collect(), picked, value, ..Pin::default() })
}
