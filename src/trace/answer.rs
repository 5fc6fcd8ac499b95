//! An answer as it is spelt, into the evaluator.

use smallvec::SmallVec;

use super::{ADD_ROW, NO_MORE_ROWS};
use crate::circuit::{Circuit, Origin, SlotId};
use crate::interview::{Batch, has_lane};
use crate::model::{AnswerType, Type};

/// A number, date or time as an answer spells it.
pub fn spelt(ty: Type, number: f64) -> String {
    let mut text = String::new();
    ty.write(number, &mut text);
    text
}

/// Fills a blank slot in one lane. Gives false if the text is no value of the slot's type.
pub fn enter(
    circuit: &Circuit<'_>,
    batch: &mut Batch,
    id: SlotId,
    lane: usize,
    text: &str,
) -> bool {
    let (slot, terms) = (circuit.slot(id), &circuit.terms);
    if matches!(slot.origin, Origin::AnotherRow(_)) {
        if text == ADD_ROW {
            batch.pick(id, lane, 0);
        }
        return matches!(text, ADD_ROW | NO_MORE_ROWS | "");
    }
    if text.is_empty() {
        return true;
    }
    // Two rows of a roster may have one code, and only one of them be on offer.
    let option = |batch: &Batch, code: &str| {
        let codes = terms.leaves(id).codes.iter().enumerate();
        let spelt_so =
            codes.filter(|&(_, &own)| batch.text(batch.text_id(terms, own, lane)) == code);
        spelt_so
            .map(|(option, _)| option)
            .min_by_key(|&option| !has_lane(batch.holds(slot.offers[option].offered), lane))
    };
    match (slot.answer, option(batch, text)) {
        (answer, whole) if answer.takes_several() => {
            let options: Option<SmallVec<[usize; 16]>> = match whole {
                Some(option) => Some([option].as_slice().into()),
                None => text.split_whitespace().map(|code| option(batch, code)).collect(),
            };
            let Some(options) = options else { return false };
            if (1..options.len()).any(|n| options[..n].contains(&options[n])) {
                return false;
            }
            batch.pick_several(terms, id, lane, &options);
        }
        (_, Some(option)) => batch.pick(id, lane, option),
        (AnswerType::Single, None) => return false,
        (AnswerType::Text(_), None) => batch.set_value(id, lane, &text.into()),
        (answer, None) => {
            let fits =
                |n: &f64| n.is_finite() && (answer != AnswerType::Integer || n.fract() == 0.0);
            let Some(number) = answer.value_type().parse(text).filter(fits) else { return false };
            batch.set_number(id, lane, number);
        }
    }
    true
}
