//! The ranges of numbers that choices stand for.

use rustc_hash::FxHashSet;

use super::checker::Checker;
use crate::model::{AnswerType, Choice, Finding, ItemId, Questionnaire, Rule, format_number};

#[derive(Clone, Copy, Debug)]
pub struct Band<'f> {
    pub choice: &'f Choice,
    pub min: f64,
    pub max: f64,
    /// The last decimal place that its edges use.
    pub unit: f64,
    /// The choice states it, and it is not read from the label.
    pub is_stated: bool,
}

impl<'f> Band<'f> {
    fn new(choice: &'f Choice, min: f64, max: f64, is_stated: bool) -> Self {
        let places = [min, max]
            .map(|edge| format_number(edge).split_once('.').map_or(0, |(_, places)| places.len()));
        Self { choice, min, max, unit: 0.1_f64.powi(places[0].max(places[1]) as i32), is_stated }
    }

    fn stated(choice: &'f Choice) -> Option<Self> {
        choice.min.or(choice.max)?;
        Some(Self::new(
            choice,
            choice.min.unwrap_or(f64::NEG_INFINITY),
            choice.max.unwrap_or(f64::INFINITY),
            true,
        ))
    }

    /// From a label such as "18-24 years", with the words after the numbers.
    fn labelled(choice: &'f Choice) -> Option<(Self, &'f str)> {
        let number = |text: &'f str| {
            let (digits, rest) = text
                .split_at(text.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(text.len()));
            Some((digits.parse::<f64>().ok()?, rest.trim_start()))
        };
        let (min, rest) = number(choice.label.trim())?;
        let (max, words) = number(
            ["-", "–", "to "].iter().find_map(|dash| rest.strip_prefix(dash))?.trim_start(),
        )?;
        let is_plain = min < max
            && !words.contains(|letter: char| letter.is_ascii_digit() || "%:/".contains(letter));
        // One hour ends as the next begins, so such bands may touch.
        let is_clock = ["am", "pm", "h"].contains(&words.to_lowercase().as_str());
        (is_plain && !is_clock).then(|| (Self::new(choice, min, max, false), words))
    }
}

/// Each band of each list with the next one up, and the first question that has them.
pub fn neighbours(form: &Questionnaire) -> Vec<(ItemId, Band<'_>, Band<'_>)> {
    let (mut lists, mut pairs) = (FxHashSet::default(), Vec::new());
    for (id, item) in form.items() {
        let Some(question) =
            item.question().filter(|question| question.answer == AnswerType::Single)
        else {
            continue;
        };
        if !question
            .choices
            .first()
            .is_some_and(|first| lists.insert((first.span, question.choices.len())))
        {
            continue;
        }
        let mut stated: Vec<Band<'_>> = question.choices.iter().filter_map(Band::stated).collect();
        stated.sort_by(|one, other| one.min.total_cmp(&other.min));
        // A band is compared with the one that reaches furthest of those below it.
        let furthest = stated.iter().scan(None::<Band<'_>>, |so_far, &band| {
            Some(*so_far.insert(so_far.filter(|known| known.max > band.max).unwrap_or(band)))
        });
        pairs.extend(
            furthest
                .zip(stated.iter().skip(1))
                .filter(|(low, high)| low.choice.condition == high.choice.condition)
                .map(|(low, &high)| (id, low, high)),
        );
        let labelled = question
            .choices
            .windows(2)
            .filter(|_| stated.is_empty())
            .filter_map(|two| Band::labelled(&two[0]).zip(Band::labelled(&two[1])));
        let alike = labelled.filter(|((low, words), (high, same))| {
            words == same && low.min < high.min && low.choice.condition == high.choice.condition
        });
        pairs.extend(alike.map(|((low, _), (high, _))| (id, low, high)));
    }
    pairs
}

/// Warns that the numbers between two `edges` are `in_bands`, such as "in no band".
pub fn report(
    checker: &mut Checker<'_>,
    rule: Rule,
    id: ItemId,
    [low, high]: [Band<'_>; 2],
    edges: [f64; 2],
    in_bands: &str,
) {
    let [from, to] = edges.map(format_number);
    let numbers = if from == to { format!("{from} is") } else { format!("{from} to {to} are") };
    let message = format!("{numbers} {in_bands} of `{}`", checker.form[id].name);
    let finding = Finding::warning(rule, id, high.choice.span, message)
        .label(low.choice.span, low.choice.label.clone())
        .label(high.choice.span, high.choice.label.clone());
    checker.report_once(format!("{id:?} {}", if low.is_stated { &from } else { "" }), finding);
}
