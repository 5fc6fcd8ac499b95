//! The product's slots: answers that the sides share.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Weaver, cell_of};
use crate::circuit::{Datum, Offer, Origin, Slot, SlotId, Sort, Term};
use crate::diff::Kind;
use crate::diff::translation::Holder;
use crate::model::{AnswerType, Type};
use crate::trace::Line;

/// Questions of one shape can hold the same answers.
pub fn shape(answer: AnswerType) -> (Type, bool, bool) {
    (answer.value_type(), answer.is_choice(), answer.takes_several())
}

/// The place of each of some codes among others. A code that comes twice takes two places.
pub fn places(codes: &[Term], among: &[Term]) -> Vec<Option<usize>> {
    let mut free: FxHashMap<Term, Vec<usize>> = FxHashMap::default();
    among.iter().enumerate().rev().for_each(|(nth, &code)| free.entry(code).or_default().push(nth));
    codes.iter().map(|code| free.get_mut(code)?.pop()).collect()
}

/// A side, its line, and who gets to that.
type Asker<'c> = (usize, &'c Line, Term);

impl<'c> Weaver<'c, '_, '_> {
    pub(super) fn codes(&mut self, side: usize, slot: SlotId) -> Vec<Term> {
        let codes = &self.sides[side].circuit.terms.leaves(slot).codes;
        codes.iter().map(|&code| self.translate(side, code)).collect()
    }

    /// A slot like one of a side's, which as yet offers nothing and accepts anything.
    pub(super) fn declare(
        &mut self,
        side: usize,
        like: SlotId,
        codes: &[Term],
        asked: Term,
    ) -> SlotId {
        let from = self.sides[side].circuit;
        let (own, leaves) = (from.slot(like), from.terms.leaves(like));
        let typed: Option<Sort> = leaves.typed.map(|typed| from.terms.sort(typed));
        let id = self.circuit.terms.declare(codes.into(), leaves.several, typed, leaves.certain);
        let mut origin = own.origin.clone();
        if let Origin::Question { cell, .. } | Origin::AnotherRow(cell) | Origin::Resumed(cell) =
            &mut origin
        {
            *cell = self.add_cell(self.item(side, *cell), Arc::clone(&from.cell(*cell).rows));
            self.circuit.cells[cell.index()].slots.push(id);
        }
        let default = own.default.map(|Datum { ty, term, code }| Datum {
            ty,
            term: self.translate(side, term),
            code: self.translate(side, code),
        });
        let offers = vec![Offer { offered: Term::FALSE, choice: None }; codes.len()];
        let (moment, required, passes) = (self.tick(), Term::FALSE, Term::TRUE);
        let (answer, profile) = (own.answer, Vec::new());
        let slot =
            Slot { origin, answer, moment, asked, required, passes, offers, default, profile };
        self.circuit.slots.push(slot);
        id
    }

    /// Asks a question for one side or both. Whoever has answered it in `earlier` keeps that answer.
    pub(super) fn ask(&mut self, askers: &[Asker<'c>], earlier: Option<SlotId>) -> SlotId {
        let slots: Vec<SlotId> = askers.iter().filter_map(|(_, line, _)| line.slot()).collect();
        let own_codes: Vec<Vec<Term>> =
            askers.iter().zip(&slots).map(|(&(side, ..), &slot)| self.codes(side, slot)).collect();
        let mut codes = Vec::new();
        for own in &own_codes {
            let lacking = own.iter().zip(places(own, &codes)).filter(|(_, place)| place.is_none());
            codes.extend(lacking.map(|(&code, _)| code));
        }
        let answered = earlier.map_or(Term::FALSE, |earlier| self.circuit.slot(earlier).asked);
        let terms = &mut self.circuit.terms;
        let wanted = terms.any(askers.iter().map(|&(.., when)| when));
        let asked = terms.and(wanted, !answered);
        let (first, line, _) = askers[0];
        let Some(cell) = cell_of(self.sides[first].circuit, line) else { return SlotId(0) };
        let item = self.item(first, cell);
        let answers: Vec<AnswerType> = askers
            .iter()
            .zip(&slots)
            .map(|(a, &s)| self.sides[a.0].circuit.slot(s).answer)
            .collect();
        let is_retyped = answers
            .iter()
            .any(|own| std::mem::discriminant(own) != std::mem::discriminant(&answers[0]));
        if is_retyped {
            self.point(item, Kind::Retyped, [askers[0].2, askers[1].2]);
        }
        let id = self.declare(first, slots[0], &codes, asked);
        if answers.contains(&AnswerType::Integer) {
            self.circuit.slots[id.index()].answer = AnswerType::Integer;
        }

        let (mut accepted, mut required) = (Vec::new(), Vec::new());
        for ((&(side, line, when), &slot), own_codes) in askers.iter().zip(&slots).zip(&own_codes) {
            // The slot is blank where it is not asked, so it needs no guard if only this side asks.
            let here = if when == wanted { Term::TRUE } else { when };
            let mut holders =
                vec![Holder { slot: id, when: here, options: places(own_codes, &codes) }];
            let terms = &mut self.circuit.terms;
            holders.extend(earlier.map(|slot| Holder {
                slot,
                when: terms.and(when, answered),
                options: places(own_codes, &terms.leaves(slot).codes),
            }));
            let foreign: Vec<Term> =
                holders.iter().map(|holder| holder.is_foreign(terms)).collect();
            let (foreign, options) = (terms.any(foreign), holders[0].options.clone());
            self.sides[side].translation.holders.push(holders);
            let own = self.sides[side].circuit.slot(slot);
            let (passes, needed) =
                (self.translate(side, own.passes), self.translate(side, own.required));
            for (offer, option) in own.offers.iter().zip(options.into_iter().flatten()) {
                let offered = self.translate(side, offer.offered);
                let (terms, slots) = (&mut self.circuit.terms, &mut self.circuit.slots);
                let joint = &mut slots[id.index()].offers[option];
                joint.offered = terms.or(joint.offered, offered);
                joint.choice = joint.choice.or(offer.choice.filter(|_| side == first));
            }
            let terms = &mut self.circuit.terms;
            accepted.push((here, terms.and(passes, !foreign)));
            required.push(terms.implies(here, needed));
            match line.shown() {
                Some(_) if side == first => self.product.prompts.push((line.name.clone(), id)),
                Some(_) => {}
                None => {
                    let holding = earlier.into_iter().chain([id]);
                    self.product.given[side].extend(holding.map(|slot| (line.name.clone(), slot)));
                }
            }
        }
        let terms = &mut self.circuit.terms;
        let ways: Vec<Term> =
            accepted.iter().map(|&(here, passes)| terms.and(here, passes)).collect();
        let state = &mut self.circuit.slots[id.index()];
        (state.passes, state.required) = (terms.any(ways), terms.all(required));
        let both = terms.all(askers.iter().map(|&(.., when)| when));
        let is_disputed = accepted.iter().any(|&(_, passes)| passes != accepted[0].1);
        if is_disputed || earlier.is_some() {
            let judged = if is_disputed { both } else { terms.and(both, answered) };
            for (&(side, ..), (_, passes)) in askers.iter().zip(accepted) {
                self.sides[side].refusals.push((item, terms.and(judged, !passes)));
            }
        }
        id
    }
}
