//! Interviews that anybody can repeat from their rows.

use super::{Circuit, Origin, SlotId, Term};
use crate::model::{AnswerType, TextFormat};

impl Circuit<'_> {
    /// What the instrument itself puts in a typed answer, from other answers.
    pub fn worked_out(&self, slot: SlotId) -> Option<Term> {
        let is_an_answer =
            |&read: &SlotId| matches!(self.slot(read).origin, Origin::Question { .. });
        let default = self.terms.leaves(slot).typed.and(self.slot(slot).default)?.term;
        self.terms.support([default]).iter().any(is_an_answer).then_some(default)
    }

    /// Whether a slot takes a code from a list that we lack, or another value that is not known.
    pub fn is_made_up(&self, slot: SlotId) -> bool {
        let state = self.slot(slot);
        self.terms.leaves(slot).typed.is_some()
            && (matches!(state.origin, Origin::Unknown(_))
                || state.answer == AnswerType::Text(TextFormat::Unlisted))
    }

    /// What makes an interview *plain*: nothing is made up, and no answer changed that is worked out.
    pub fn plainness(&mut self) -> Vec<Term> {
        let slots = self.slot_ids();
        let need = |id: SlotId| {
            let typed = self.terms.leaves(id).typed?;
            if self.is_made_up(id) {
                return Some(!self.terms.answered(typed));
            }
            let (worked_out, slot, terms) =
                (self.worked_out(id)?, &self.slots[id.index()], &mut self.terms);
            let (is_there, is_kept) = (terms.answered(worked_out), terms.same(typed, worked_out));
            let must_be_typed = if slot.required == Term::FALSE { Term::FALSE } else { !is_there };
            Some(terms.any([!slot.asked, is_kept, must_be_typed]))
        };
        slots.filter_map(need).collect()
    }
}
