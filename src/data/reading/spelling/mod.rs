//! Respells cells as the default layout would have them.
//!
//! Some cells can be read in two ways, so the first that is not plain makes us [survey](habits)
//! the whole file. A cell that means nothing is left as it is, for the audit to report.

mod choices;
mod dates;
mod habits;
mod numbers;

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

pub use dates::{DateOrder, dates_spelt};
pub use numbers::{DecimalMark, numbers_spelt};

use super::{DataColumn, Dataset, ReadingOptions, Rows};
use crate::data::Portion;
use crate::interview::each_lane;
use crate::model::{AnswerType, ItemId, Question, Special, Type};
use crate::read::ReadError;
use choices::{Meant, Vocabulary};
use habits::Habits;

/// What statistics packages, databases and spreadsheets write for a missing value.
const BLANK_WORDS: [&str; 9] = ["NA", "N/A", "NaN", "NULL", ".", "#N/A", "#NULL!", "<NA>", "NaT"];
const TICKED: [&str; 6] = ["1", "true", "yes", "y", "checked", "x"];
const UNTICKED: [&str; 5] = ["0", "false", "no", "n", "unchecked"];

pub struct Cleaner<'a> {
    data: &'a Dataset<'a>,
    options: &'a ReadingOptions,
    today: f64,
    spellers: Vec<Speller<'a>>,
    habits: OnceLock<Result<Habits, ReadError>>,
    /// Even a cell that looks plain may mean something else.
    is_wary: bool,
    is_always_needed: bool,
}

/// What one field should hold.
struct Speller<'f> {
    field: usize,
    ty: Type,
    question: Option<(ItemId, &'f Question)>,
    is_computed: bool,
    vocabulary: Arc<Vocabulary<'f>>,
}

enum Cleaned {
    Same,
    Text(String),
    /// Answered, but the data does not say how.
    Unknown,
    /// An answer, or the file's word for none.
    MaybeBlank,
}

impl Speller<'_> {
    fn is_free_text(&self) -> bool {
        self.ty == Type::Text
            && self.question.is_none_or(|(_, question)| !question.answer.is_choice())
    }

    /// Whether a text is spelt as we would spell it, and can mean nothing else.
    fn is_plain(&self, text: &str) -> bool {
        let answer = self.question.map(|(_, question)| question.answer);
        let is_word = || BLANK_WORDS.iter().any(|word| word.eq_ignore_ascii_case(text));
        match self.ty {
            _ if text.trim().len() < text.len() || is_word() => false,
            _ if self.vocabulary.has_code(text) => true,
            Type::Text if self.is_free_text() => !text.starts_with('\''),
            Type::Text => {
                answer != Some(AnswerType::Single)
                    && text.split(' ').all(|code| self.vocabulary.has_code(code))
            }
            Type::Number | Type::Bool => {
                text.parse::<f64>().is_ok()
                    && (answer != Some(AnswerType::Integer) || !text.contains('.'))
            }
            Type::Date => text.len() == "2000-01-01".len() && self.ty.parse(text).is_some(),
            Type::DateTime | Type::Time => text.ends_with('Z') && self.ty.parse(text).is_some(),
        }
    }
}

impl<'a> Cleaner<'a> {
    /// `types` are the items'. `date` is a field that holds dates, and may be no item's.
    pub fn new(
        data: &'a Dataset<'a>,
        options: &'a ReadingOptions,
        types: &[Type],
        date: Option<usize>,
        today: f64,
    ) -> Self {
        let mut vocabularies = FxHashMap::default();
        let speller = |&DataColumn { ref place, field, .. }: &DataColumn| {
            let question = data.form[place.item].question();
            let choices = question.map_or(&[][..], |question| &question.choices);
            let vocabulary = vocabularies
                .entry((choices.as_ptr(), choices.len()))
                .or_insert_with(|| Arc::new(Vocabulary::new(choices)));
            Speller {
                field,
                ty: types[place.item.index()],
                question: question.map(|question| (place.item, question)),
                is_computed: question.is_none() && date != Some(field),
                vocabulary: Arc::clone(vocabulary),
            }
        };
        let mut spellers: Vec<Speller<'_>> = data.columns.iter().map(speller).collect();
        if let Some(field) =
            date.filter(|&date| spellers.iter().all(|speller| speller.field != date))
        {
            spellers.push(Speller {
                field,
                ty: Type::Date,
                question: None,
                is_computed: false,
                vocabulary: Arc::default(),
            });
        }
        Self {
            data,
            options,
            today,
            spellers,
            habits: OnceLock::new(),
            is_wary: false,
            is_always_needed: false,
        }
    }

    /// Cleans the first rows of the file, and goes by them for how much the others need.
    pub fn settle(&mut self, first: &mut Rows) -> Result<(), ReadError> {
        self.is_wary = self.is_told() || self.data.main.separator == b';';
        self.is_wary |= self.respell(first)?;
        self.assemble(first);
        self.is_always_needed =
            self.is_wary || self.data.columns.iter().any(|column| !column.parts.is_empty());
        Ok(())
    }

    /// Whether rows can be misread, and not just look faulty, unless they are cleaned.
    pub fn is_always_needed(&self) -> bool {
        self.is_always_needed
    }

    fn is_told(&self) -> bool {
        self.options.missing.each().next().is_some() || self.options.decimal.is_some()
    }

    /// What the user should know about how cells were read.
    pub fn notes(&self) -> Vec<String> {
        let habits =
            self.habits.get().into_iter().flatten().flat_map(|habits| habits.notes.clone());
        self.data.main.margins.notes().chain(habits).collect()
    }

    fn habits(&self) -> Result<&Habits, ReadError> {
        self.habits.get_or_init(|| habits::survey(self)).as_ref().map_err(Clone::clone)
    }

    /// Gives whether any cell has changed.
    pub fn clean(&self, rows: &mut Rows) -> Result<bool, ReadError> {
        Ok(self.respell(rows)? | self.assemble(rows))
    }

    fn respell(&self, rows: &mut Rows) -> Result<bool, ReadError> {
        let is_plain = |speller: &Speller<'_>| {
            each_lane(rows.filled(Some(speller.field)))
                .all(|lane| speller.is_plain(rows.text(Some(speller.field), lane)))
        };
        let mut has_changed = false;
        if self.is_wary || !self.spellers.iter().all(is_plain) {
            let habits = self.habits()?;
            for speller in &self.spellers {
                for lane in each_lane(rows.filled(Some(speller.field))) {
                    let cleaned = self.cell(speller, habits, rows.text(Some(speller.field), lane));
                    has_changed |= apply(rows, speller.field, lane, cleaned);
                }
            }
        }
        Ok(has_changed)
    }

    fn assemble(&self, rows: &mut Rows) -> bool {
        let mut has_changed = false;
        for (column, speller) in self.data.columns.iter().zip(&self.spellers) {
            let parts =
                column.parts.iter().fold(0, |lanes, &(_, field)| lanes | rows.filled(Some(field)));
            for lane in each_lane(parts & !rows.filled(Some(column.field))) {
                let cleaned = self.assembled(column, speller, rows, lane);
                has_changed |= apply(rows, column.field, lane, cleaned);
            }
        }
        has_changed
    }

    /// What one of the user's own missing codes stands for.
    fn missing_code(&self, speller: &Speller<'_>, text: &str) -> Option<Cleaned> {
        let missing = &self.options.missing;
        let is = |code: &Option<String>| {
            code.as_deref().is_some_and(|code| {
                let number = || {
                    text.starts_with(&code[..code.floor_char_boundary(1)])
                        .then(|| code.parse::<f64>().ok())
                        .flatten()
                };
                code == text
                    || number().is_some_and(|number| numbers_spelt(text).contains(&Some(number)))
            })
        };
        if is(&missing.not_asked) || is(&missing.blank) {
            return Some(if speller.vocabulary.has_code(text) {
                Cleaned::MaybeBlank
            } else {
                Cleaned::Text(String::new())
            });
        }
        let special =
            [(&missing.dont_know, Special::DontKnow), (&missing.refused, Special::Refused)];
        let (_, special) = special.into_iter().find(|(code, _)| is(code))?;
        let choices = speller.question.iter().flat_map(|(_, question)| question.choices.iter());
        let mut own = choices.filter(|choice| choice.special() == Some(special));
        Some(match (own.next(), own.next()) {
            (Some(only), None) => Cleaned::Text(only.code.clone()),
            _ if speller.vocabulary.has_code(text) => Cleaned::Same,
            _ => Cleaned::Unknown,
        })
    }

    fn cell(&self, speller: &Speller<'_>, habits: &Habits, padded: &str) -> Cleaned {
        let text = padded.trim();
        if let Some(cleaned) = self.missing_code(speller, text) {
            return cleaned;
        }
        let is_labelled = speller.question.is_some_and(|(item, _)| habits.labelled.contains(&item));
        let is_comma_number =
            speller.ty == Type::Number && habits.decimal == Some(DecimalMark::Comma);
        if !is_labelled && !is_comma_number && speller.is_plain(padded) {
            return Cleaned::Same;
        }
        let is_blank_word = habits.blank_words.iter().any(|word| word.eq_ignore_ascii_case(text));
        let respelt =
            |new: &str| if new == padded { Cleaned::Same } else { Cleaned::Text(new.to_owned()) };
        match self.choices(speller, text, is_labelled) {
            Some(Meant::Codes(codes)) if is_blank_word && codes == text => Cleaned::MaybeBlank,
            Some(Meant::Codes(codes)) => respelt(&codes),
            Some(Meant::Unclear) => Cleaned::Unknown,
            None if is_blank_word || text.is_empty() => Cleaned::Text(String::new()),
            None if speller.is_free_text() => {
                // An apostrophe keeps a spreadsheet from taking a text for a formula.
                let text = if habits.is_padded { text } else { padded };
                respelt(
                    text.strip_prefix('\'')
                        .filter(|rest| rest.starts_with(['=', '+', '-', '@']))
                        .unwrap_or(text),
                )
            }
            None => {
                let mut spelt = String::new();
                self.number(speller, habits, text)
                    .into_iter()
                    .for_each(|number| speller.ty.write(number, &mut spelt));
                respelt(if spelt.is_empty() { text } else { &spelt })
            }
        }
    }

    fn choices(&self, speller: &Speller<'_>, text: &str, is_labelled: bool) -> Option<Meant> {
        let (_, question) = speller.question?;
        let several = question.answer.takes_several();
        if several && self.is_told() {
            // A list may hold one of the user's codes among the questionnaire's own.
            let joiner = if is_labelled { "; " } else { " " };
            let own = |part: &str| match self.missing_code(speller, part) {
                Some(Cleaned::Text(code)) => Some(code),
                _ => self.choice(speller, part, is_labelled),
            };
            if let Some(codes) = text.split(joiner).map(own).collect::<Option<Vec<String>>>() {
                return Some(Meant::Codes(codes.join(" ")));
            }
        }
        let read = |as_labels| speller.vocabulary.read(text, as_labels, several);
        let as_row = || {
            numbers_spelt(text)
                .into_iter()
                .flatten()
                .next()
                .filter(|_| question.rows.is_some() && !several)
        };
        // LimeSurvey's exports with labels say "Yes" or "No" of a tick box.
        let says = |word: &str| {
            matches!(&*question.choices, [only] if only.label == "Ticked")
                && text.eq_ignore_ascii_case(word)
        };
        let found = if is_labelled { read(true).or_else(|| read(false)) } else { read(false) };
        found
            .or_else(|| as_row().map(|row| Meant::Codes(crate::model::format_number(row))))
            .or_else(|| says("yes").then(|| Meant::Codes(question.choices[0].code.clone())))
            .or_else(|| says("no").then(|| Meant::Codes(String::new())))
    }

    fn choice(&self, speller: &Speller<'_>, text: &str, as_label: bool) -> Option<String> {
        if let Meant::Codes(code) = speller.vocabulary.read(text, as_label, false)? {
            Some(code)
        } else {
            None
        }
    }

    fn number(&self, speller: &Speller<'_>, habits: &Habits, text: &str) -> Option<f64> {
        let either = |[first, second]: [Option<f64>; 2], is_second: Option<bool>| match is_second {
            Some(false) => first,
            Some(true) => second,
            None if first.is_some() && second.is_some() => first.filter(|_| first == second),
            None => first.or(second),
        };
        match speller.ty {
            Type::Date | Type::DateTime => {
                let order =
                    habits.orders.get(&speller.field).map(|&order| order == DateOrder::MonthFirst);
                either(dates_spelt(text, self.today), order)
            }
            Type::Time => dates::split_time(text)?.0,
            Type::Number | Type::Bool => {
                let [point, comma] = numbers_spelt(text);
                let is_whole = speller
                    .question
                    .is_some_and(|(_, question)| question.answer == AnswerType::Integer);
                // Nobody gives a whole number three decimals, so `1.234` has thousands.
                let grouped = point
                    .zip(comma)
                    .map(|(point, comma)| if point.abs() > comma.abs() { point } else { comma });
                let is_grouped = is_whole
                    && habits.decimal.is_none()
                    && (text.contains(',') || self.data.main.separator == b';');
                let usual = if habits.decimal == Some(DecimalMark::Comma) {
                    comma.or(point)
                } else {
                    point.or(comma)
                };
                grouped.filter(|_| is_grouped).or(usual)
            }
            Type::Text => None,
        }
    }

    /// A whole value from its ticks or coordinates.
    fn assembled(
        &self,
        column: &DataColumn,
        speller: &Speller<'_>,
        rows: &Rows,
        lane: usize,
    ) -> Cleaned {
        let mut values: Vec<(usize, String)> = Vec::new();
        for (nth, (portion, field)) in column.parts.iter().enumerate() {
            let text = rows.text(Some(*field), lane).trim();
            if text.is_empty()
                || text == "0" && matches!(portion, Portion::Tick(_))
                || is_among(&BLANK_WORDS, text)
            {
                continue;
            }
            let number = numbers_spelt(text).into_iter().flatten().next();
            match (portion, self.missing_code(speller, text)) {
                (_, Some(Cleaned::MaybeBlank)) => return Cleaned::Same,
                (_, Some(cleaned)) if text != "1" => return cleaned,
                (Portion::Tick(_), _) if number == Some(0.0) || is_among(&UNTICKED, text) => {}
                // REDCap can put a ticked choice's label in its column.
                (Portion::Tick(code), _)
                    if number == Some(1.0)
                        || is_among(&TICKED, text)
                        || self.choice(speller, text, true).as_ref() == Some(code) =>
                {
                    values.push((nth, code.clone()));
                }
                (Portion::Tick(code), _) => values.push((nth, format!("{code}={text}"))),
                (&Portion::Coordinate(nth), _) => values.push((nth, text.replace(',', "."))),
                (Portion::Whole, _) => {}
            }
        }
        values.sort_by_key(|&(nth, _)| nth);
        let values: Vec<String> = values.into_iter().map(|(_, value)| value).collect();
        if values.is_empty() { Cleaned::Same } else { Cleaned::Text(values.join(" ")) }
    }
}

fn is_among(words: &[&str], text: &str) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// Gives whether that changes anything.
fn apply(rows: &mut Rows, field: usize, lane: usize, cleaned: Cleaned) -> bool {
    match cleaned {
        Cleaned::Same => return false,
        Cleaned::Text(text) => rows.set(field, lane, &text),
        Cleaned::MaybeBlank => rows.marks[field].maybe_blank |= 1 << lane,
        Cleaned::Unknown => {
            let text = rows.text(Some(field), lane).to_owned();
            rows.set(field, lane, if text.is_empty() { "?" } else { &text });
            rows.marks[field].unknown |= 1 << lane;
        }
    }
    true
}
