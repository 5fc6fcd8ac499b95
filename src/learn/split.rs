//! The tests by which a tree may divide respondents.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::FEWEST;
use crate::audit::Observed;
use crate::interview::Lanes;
use crate::model::{ItemId, Questionnaire, Type};

/// The thresholds that are tried in one column.
const MOST_THRESHOLDS: usize = 128;
/// The tests from the start of the questionnaire, and from just before a question, that are tried.
const AT_EACH_END: usize = 4_000;

#[derive(Clone, Debug)]
pub struct Split {
    /// For those who fail it, and those who pass.
    pub words: [String; 2],
    pub passes: Vec<Lanes>,
}

/// Those of the columns so far.
#[derive(Debug, Default)]
pub struct Splits {
    all: Vec<Split>,
    places: BTreeMap<ItemId, Range<usize>>,
}

impl Splits {
    pub fn add(&mut self, form: &Questionnaire, column: &Observed, most_batches: usize) {
        let start = self.all.len();
        self.all.extend(splits(form, column, most_batches));
        self.places.insert(column.item, start..self.all.len());
    }

    /// All, or in a very long questionnaire the first, the latest, and those of the columns that an
    /// item's conditions read.
    pub fn candidates(&self, form: &Questionnaire, item: ItemId) -> Vec<&Split> {
        let first = self.all.len().min(AT_EACH_END);
        let middle = first..self.all.len().saturating_sub(AT_EACH_END).max(first);
        let conditions = form.ancestors(item).chain([item]).flat_map(|id| &form[id].condition);
        let read: BTreeSet<ItemId> =
            conditions.flat_map(|test| test.reads()).map(|read| read.0).collect();
        let read = read.iter().filter_map(|id| self.places.get(id).cloned()).flatten();
        let places = (0..first).chain(read.filter(|place| middle.contains(place)));
        places.chain(middle.end..self.all.len()).map(|place| &self.all[place]).collect()
    }
}

pub fn count(lanes: &[Lanes]) -> u32 {
    lanes.iter().map(|lanes| lanes.count_ones()).sum()
}

fn add(lanes: &mut [Lanes], interviews: &[u32]) {
    for &interview in interviews {
        if let Some(batch) = lanes.get_mut(interview as usize / 64) {
            *batch |= 1 << (interview % 64);
        }
    }
}

/// A column's numbers or dates in order, each with its spelling and its interviews.
pub fn numbers(ty: Type, column: &Observed) -> Vec<(f64, &str, &[u32])> {
    let values =
        column.values.iter().filter_map(|(text, who)| Some((ty.parse(text)?, &**text, &**who)));
    let mut numbers: Vec<_> = values.filter(|(number, ..)| number.is_finite()).collect();
    numbers.sort_by(|one, other| one.0.total_cmp(&other.0).then(one.1.cmp(other.1)));
    numbers
}

/// Codes, thresholds and whether there is an answer at all. Free text is never a test.
fn splits(form: &Questionnaire, column: &Observed, most_batches: usize) -> Vec<Split> {
    let (name, batches) = (&column.name, column.filled.len().min(most_batches));
    let question = form[column.item].question();
    let mut codes: BTreeMap<&str, Vec<Lanes>> = BTreeMap::new();
    let several = question.is_some_and(|question| question.answer.takes_several());
    for (value, who) in &column.values {
        let own = value.split(|letter| several && letter == ' ');
        for code in
            own.filter(|code| question.is_some_and(|question| question.choice(code).is_some()))
        {
            add(codes.entry(code).or_insert_with(|| vec![0; batches]), who);
        }
    }
    let verbs = if several { ["lacks", "has"] } else { ["is not", "is"] };
    let codes = codes.into_iter().map(|(code, passes)| Split {
        words: verbs.map(|verb| format!("{name} {verb} {code}")),
        passes,
    });
    let mut all: Vec<Split> = codes.collect();

    let ty = question.map_or(Type::Number, |question| question.answer.value_type());
    let numbers = if ty == Type::Text { Vec::new() } else { numbers(ty, column) };
    let (mut above, every) = (vec![0; batches], numbers.len().div_ceil(MOST_THRESHOLDS).max(1));
    for (nth, &(_, text, who)) in numbers.iter().rev().enumerate() {
        if nth % every == 0 {
            let words = ["is not over", "is over"].map(|verb| format!("{name} {verb} {text}"));
            all.push(Split { words, passes: above.clone() });
        }
        add(&mut above, who);
    }
    let words = ["has no value", "has a value"].map(|verb| format!("{name} {verb}"));
    all.push(Split { words, passes: column.filled[..batches].to_vec() });
    all.retain(|split| count(&split.passes) >= FEWEST);
    all
}
