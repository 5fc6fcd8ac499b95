//! An answer as a person types it.

use crate::circuit::Circuit;
use crate::trace::{ADD_ROW, Interview, NO_MORE_ROWS};

/// As a trace spells it. A choice may be named by its code or label in any letter case, and several
/// may have commas between them. What names no one choice is left as it is.
pub fn meant(circuit: &Circuit<'_>, interview: &Interview<'_, '_>, typed: &str) -> String {
    let Some(slot) = interview.prompt().and_then(|prompt| prompt.slot) else { return typed.into() };
    let answer = circuit.slot(slot).answer;
    let offered: Vec<(String, &str)> = if interview.offers_row() {
        vec![(ADD_ROW.into(), "y"), (NO_MORE_ROWS.into(), "n")]
    } else {
        let offered = interview.offered().into_iter().filter(|_| answer.is_choice());
        offered.map(|(code, choice)| (code, choice.map_or("", |one| one.label.trim()))).collect()
    };
    let code = |word: &str| {
        let is_it = |own: &str| !own.is_empty() && own.to_lowercase() == word.to_lowercase();
        let mut near = offered.iter().filter(|(code, label)| is_it(code) || is_it(label));
        let only = near.next().filter(|_| near.next().is_none());
        offered.iter().find(|(code, _)| code == word).or(only).map(|(code, _)| code.as_str())
    };
    let each = |separator: char| {
        let words = typed.split(separator).map(str::trim).filter(|word| !word.is_empty());
        let codes: Option<Vec<&str>> = words.map(code).collect();
        codes.filter(|_| answer.takes_several()).map(|codes| codes.join(" "))
    };
    let whole = code(typed).map(String::from);
    whole.or_else(|| each(',')).or_else(|| each(' ')).unwrap_or_else(|| typed.into())
}
