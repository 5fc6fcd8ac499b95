//! A profile that can be shared: it holds no free text, and nothing that too few respondents gave.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::is_required;
use super::ranges::{Sample, ranges};
use super::split::numbers;
use super::tally::{Tally, interviews, share};
use crate::audit::Observed;
use crate::circuit::Setting;
use crate::coverage::Class;
use crate::interview::{Lanes, has_lane};
use crate::model::{
    AnswerType, Answers, ItemId, Passes, Profile, Question, Questionnaire, Rates, Type, Weighted,
};

/// A number's answers are put in about so many ranges, and more where conditions divide them.
const RANGES: usize = 10;

/// Gives how many answers were left out too.
pub fn fit(
    form: &Questionnaire,
    columns: &[Observed],
    classes: &FxHashMap<ItemId, Vec<Class>>,
    respondents: usize,
) -> (Profile, usize) {
    let mut by_item: BTreeMap<ItemId, Vec<&Observed>> = BTreeMap::new();
    columns.iter().for_each(|column| by_item.entry(column.item).or_default().push(column));
    let (mut profile, mut suppressed) = (Profile::default(), 0);
    let mut scattered = Tally::default();
    let unfinished =
        columns.iter().flat_map(|column| interviews(column.broke_off.clone())).collect();
    for (id, columns) in by_item {
        let mut answers = Answers::new(id, form[id].span);
        if let Some(question) = form[id].question() {
            let classes = classes.get(&id).map_or(&[Class::ALL][..], Vec::as_slice);
            suppressed += fit_question(question, &columns, classes, &mut answers);
        }
        let gave_up = || columns.iter().flat_map(|column| interviews(column.broke_off.clone()));
        let here: Tally = gave_up().collect();
        if here.is_enough() && form[id].question().is_some() {
            let went_on = columns.iter().flat_map(|column| interviews(column.asked.clone()));
            answers.rates.break_off = Some(here.share(here.answers + went_on.count()));
        } else {
            scattered.add(gave_up());
        }
        // The rows of any other loop follow from the answers.
        if let Some(repeat) = form[id].as_loop()
            && matches!(repeat.passes, Passes::AtWill | Passes::Until(_))
        {
            let sizes = sizes(&columns, form.rosters_around(id).len(), &unfinished);
            answers.weights = shares(ranges(&sizes, 0));
            let most = answers.weights.last().and_then(|(range, _)| match range {
                &Weighted::Range { max, .. } => Some(max as u32),
                Weighted::Code(_) => None,
            });
            let most = most.filter(|&most| repeat.max.is_none() && most > Setting::DATA_ROWS / 2);
            profile.most_rows.extend(most.map(|most| (id, most)));
        }
        let says_something = !answers.weights.is_empty()
            || !answers.ticks.is_empty()
            || answers.rates != Rates::default();
        profile.answers.extend(says_something.then_some(answers));
    }
    profile.rates.break_off = scattered.is_enough().then(|| scattered.share(respondents));
    (profile, suppressed)
}

/// Shares of what is kept, from which what is not cannot be worked out.
fn shares(counts: Vec<(Weighted, usize)>) -> Vec<(Weighted, f64)> {
    let whole = counts.iter().map(|(_, count)| count).sum();
    counts.into_iter().map(|(what, count)| (what, share(count, whole))).collect()
}

/// How many rows a loop had each time that a finished interview reached it, in order. It lies so deep
/// in others.
fn sizes(columns: &[&Observed], depth: usize, unfinished: &FxHashSet<u32>) -> Vec<Sample> {
    let mut all = Vec::new();
    for whole in columns.iter().filter(|column| column.rows.len() == depth) {
        let is_inside =
            |row: &&&Observed| row.rows.len() > depth && row.rows.starts_with(&whole.rows);
        let rows: Vec<_> = columns.iter().filter(is_inside).collect();
        let size = |who| rows.iter().filter(|row| has(&row.asked, who)).count() as f64;
        let finished = interviews(whole.asked.clone()).filter(|who| !unfinished.contains(who));
        all.extend(finished.map(|who| (size(who), who)));
    }
    all.sort_by(|one, other| one.0.total_cmp(&other.0));
    all
}

fn has(batches: &[Lanes], interview: u32) -> bool {
    has_lane(batches[interview as usize / 64], interview as usize % 64)
}

/// Those of some interviews that were meant to be asked.
fn on_route<'a>(column: &'a Observed, who: &'a [u32]) -> impl Iterator<Item = u32> + 'a {
    who.iter().copied().filter(|&one| !has(&column.skipped, one))
}

/// Every answer as it is spelt, with the interview that gave it.
fn given<'a>(columns: &[&'a Observed]) -> impl Iterator<Item = (&'a str, u32)> {
    let values =
        columns.iter().flat_map(|&column| column.values.iter().map(move |own| (column, own)));
    values.flat_map(|(column, (value, who))| on_route(column, who).map(move |one| (&**value, one)))
}

/// Gives how many answers were left out.
fn fit_question(
    question: &Question,
    columns: &[&Observed],
    classes: &[Class],
    answers: &mut Answers,
) -> usize {
    let all: Tally = given(columns).map(|(_, who)| who).collect();
    if !all.is_enough() {
        return all.answers;
    }
    let blanks = columns.iter().flat_map(|column| {
        interviews(column.asked.iter().zip(&column.filled).map(|(asked, filled)| asked & !filled))
    });
    let blank: Tally = blanks.collect();
    let blank_rate = if blank.is_enough() { blank.share(blank.answers + all.answers) } else { 0.0 };
    answers.rates.blank = (!is_required(question)).then_some(blank_rate);

    let (codes, mut left_out) = codes(question, columns);
    if question.answer.takes_several() {
        for (code, ticked) in codes {
            // A rate just short of all would single out those who did not tick it.
            let lacking =
                given(columns).filter(|(value, _)| value.split(' ').all(|own| own != code));
            let is_safe = lacking.map(|(_, who)| who).collect::<Tally>().is_enough();
            answers.ticks.push((code, if is_safe { share(ticked, all.answers) } else { 1.0 }));
        }
        return left_out;
    }
    let mut counts: Vec<_> = codes.into_iter().map(|(code, n)| (Weighted::Code(code), n)).collect();
    let values = plain_numbers(question, columns);
    for class in classes {
        let [from, to] =
            [class.low, class.high].map(|end| values.partition_point(|&(number, _)| number <= end));
        let ranges = ranges(&values[from..to], values.len() / RANGES);
        left_out += if ranges.is_empty() { to - from } else { 0 };
        counts.extend(ranges);
    }
    answers.weights = shares(counts);
    left_out
}

/// Those that enough respondents gave, each with its count, and the count of the rest.
fn codes(question: &Question, columns: &[&Observed]) -> (Vec<(String, usize)>, usize) {
    // Weights on the codes of a text would leave none for its words, and a ranking has every code.
    if matches!(question.answer, AnswerType::Text(_) | AnswerType::Rank) || question.rows.is_some()
    {
        return (Vec::new(), 0);
    }
    let mut tallies: FxHashMap<&str, Tally> = FxHashMap::default();
    for (value, who) in given(columns) {
        let own = value.split(|letter| question.answer.takes_several() && letter == ' ');
        own.for_each(|code| tallies.entry(code).or_default().add([who]));
    }
    let choices = question.choices.iter();
    let counted = choices.filter_map(|choice| tallies.remove_entry(&*choice.code));
    let (kept, rare): (Vec<_>, Vec<_>) = counted.partition(|(_, tally)| tally.is_enough());
    let kept = kept.into_iter().map(|(code, tally)| (code.to_owned(), tally.answers));
    (kept.collect(), rare.iter().map(|(_, tally)| tally.answers).sum())
}

/// The numbers or dates that are not codes, in order.
fn plain_numbers(question: &Question, columns: &[&Observed]) -> Vec<Sample> {
    let (ty, mut values) = (question.answer.value_type(), Vec::new());
    for column in columns.iter().filter(|_| ty != Type::Text) {
        for (number, text, who) in numbers(ty, column) {
            if question.choice(text).is_none() {
                values.extend(on_route(column, who).map(|one| (number, one)));
            }
        }
    }
    values.sort_by(|one, other| one.0.total_cmp(&other.0));
    values
}
