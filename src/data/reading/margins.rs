//! The rows of a sheet that are no interviews: units or wordings under the headers, and totals.

use std::sync::{Arc, OnceLock};

use super::headers::Matcher;
use super::records::{Records, cells};
use crate::model::{AnswerType, ItemId, Questionnaire};
use crate::read::margins;

/// A row of units is told by the figures in so many rows below it.
const ROWS_BELOW: usize = 20;

#[derive(Clone, Debug, Default)]
pub struct Margins {
    /// The records between the headers and the first interview.
    pub subheads: usize,
    /// The columns in which a word such as "total" may be an answer.
    wordy: Vec<bool>,
    /// Known once the sheet has been read to its end.
    totals: Arc<OnceLock<String>>,
}

impl Margins {
    /// `records` start below the `headers`.
    pub fn of(
        headers: &[String],
        mut records: Records,
        separator: u8,
        matcher: &Matcher<'_>,
    ) -> Self {
        let mut rows = Vec::new();
        // A fault in these rows is reported when they are read as interviews.
        while rows.len() < ROWS_BELOW
            && let Ok(Some((_, record))) = records.next()
        {
            rows.push(cells(record, separator));
        }
        let items: Vec<_> = headers.iter().map(|header| matcher.item(header)).collect();
        let worded = items
            .iter()
            .flatten()
            .filter(|&&item| !matcher.form[item].wordings().is_empty())
            .count();
        let is_wordings = |row: &[String]| {
            let again = row
                .iter()
                .zip(&items)
                .filter(|(text, item)| item.is_some_and(|item| matcher.is_wording_of(text, item)));
            2 * again.count() > worded.max(2)
        };
        let is_subhead = |&nth: &usize| {
            is_wordings(&rows[nth]) || margins::is_units(&rows[nth], &rows[nth + 1..])
        };
        let subheads = (0..rows.len().min(2)).take_while(is_subhead).count();
        let wordy = items.iter().map(|item| item.is_some_and(|item| is_wordy(matcher.form, item)));
        Self { subheads, wordy: wordy.collect(), totals: Arc::default() }
    }

    /// Whether a row at the end of the sheet holds totals. If so, that is noted.
    pub fn takes_totals(&self, row: &[String]) -> bool {
        let label = margins::totals_label(row).filter(|&at| self.wordy.get(at) == Some(&false));
        label.inspect(|&at| _ = self.totals.set(row[at].clone())).is_some()
    }

    pub fn notes(&self) -> impl Iterator<Item = String> {
        let subheads = (self.subheads > 0)
            .then(|| "the units or wordings under the headers were passed over".to_owned());
        let totals =
            self.totals.get().map(|label| format!("the row `{label}` at the end was passed over"));
        subheads.into_iter().chain(totals)
    }
}

fn is_wordy(form: &Questionnaire, item: ItemId) -> bool {
    form[item].question().is_none_or(|question| match question.answer {
        AnswerType::Text(_) => true,
        _ => question
            .choices
            .iter()
            .flat_map(|choice| [&choice.code, &choice.label])
            .any(|text| margins::is_totals_word(text)),
    })
}
