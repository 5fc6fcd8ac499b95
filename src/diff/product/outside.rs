//! The values that nobody answers: the date, random and unknown ones, and what a proof leaves free.
//!
//! Two are one if their operation and arguments are the same. Where the arguments are only written
//! differently, that is a [`Lookalike`] for the solver to settle.

use rustc_hash::FxHashMap;

use super::differ::differ;
use super::slots::places;
use super::{Settled, Weaver};
use crate::circuit::{Arguments, Origin, SlotId, Term};
use crate::diff::translation::Holder;
use crate::diff::{Both, NEW, OLD};
use crate::model::Type;
use crate::solve::Goal;
use crate::trace::Line;

type Key = (String, Type, Arguments);

#[derive(Debug, Default)]
pub struct Outside {
    slots: FxHashMap<Key, SlotId>,
    /// How many of each name a side has had, of those that have no arguments to tell them apart.
    counts: Both<FxHashMap<String, u32>>,
    /// The old side's since the last screen, each with its slot there, that the new has not taken.
    pub unmatched: Vec<(Key, SlotId)>,
}

/// One operation on both sides, on arguments that may mean the same.
#[derive(Debug)]
pub struct Lookalike {
    /// Its slot on each side.
    pub slots: Both<SlotId>,
    /// Somebody for whom they do not.
    pub goal: Goal,
}

impl Weaver<'_, '_, '_> {
    pub(super) fn take_outside(&mut self, side: usize, line: &Line, when: Term, settled: &Settled) {
        let (from, Some(slot)) = (self.sides[side].circuit, line.slot()) else { return };
        let own = from.slot(slot);
        let (key, asked) = self.key(side, line, slot, when);
        let known = match settled.values.get(&slot).filter(|_| side == NEW) {
            Some(old) => Some(self.sides[OLD].translation.holders[old.index()][0].slot),
            None => self.outside.slots.get(&key).copied(),
        };
        let known = known.filter(|&known| self.circuit.slot(known).answer == own.answer);
        if side == NEW {
            self.pair_up(&key, slot, known, when);
        } else if known.is_none() {
            self.outside.unmatched.push((key.clone(), slot));
        }
        let codes = self.codes(side, slot);
        let id = known.unwrap_or_else(|| self.declare(side, slot, &codes, asked));
        let (when, options) =
            (if when == asked { Term::TRUE } else { when }, places(&codes, &codes));
        self.sides[side].translation.holders.push(vec![Holder { slot: id, when, options }]);
        self.outside.slots.insert(key, id);
        if known.is_none() {
            let passes = self.translate(side, own.passes);
            let state = &mut self.circuit.slots[id.index()];
            (state.passes, state.required) = (passes, own.required);
            state.offers.clone_from(&own.offers);
        }
        self.product.given[side].extend((!line.name.is_empty()).then(|| (line.name.clone(), id)));
    }

    /// What a value is known by on both sides, and who has it.
    fn key(&mut self, side: usize, line: &Line, slot: SlotId, when: Term) -> (Key, Term) {
        let from = self.sides[side].circuit;
        let (own, operation) = (from.slot(slot), from.stands_for.get(&slot));
        let ty = own.answer.value_type();
        if let Some((name, arguments)) = operation
            && (!arguments.is_empty() || !matches!(own.origin, Origin::Random | Origin::Free))
        {
            let arguments = arguments.iter().map(|&term| self.translate(side, term)).collect();
            return ((name.to_string(), ty, arguments), when);
        }
        let name = match own.origin {
            Origin::Resumed(cell) => format!("resumed at {}", from.column_name(cell)),
            Origin::Free => format!("free before screen {}", self.screens.len()),
            _ => line.name.clone(),
        };
        let nth = self.outside.counts[side].entry(name.clone()).or_default();
        *nth += 1;
        ((format!("{name} {nth}"), ty, Arguments::new()), Term::TRUE)
    }

    /// Takes the old side's counterpart of a value of the new.
    fn pair_up(&mut self, key: &Key, new: SlotId, known: Option<SlotId>, when: Term) {
        let (holders, unmatched) =
            (&self.sides[OLD].translation.holders, &mut self.outside.unmatched);
        let is_counterpart = |((name, ty, arguments), old): &(Key, SlotId)| match known {
            Some(known) => holders[old.index()][0].slot == known,
            None => (name, *ty, arguments.len()) == (&key.0, key.1, key.2.len()),
        };
        let Some(nth) = unmatched.iter().position(is_counterpart) else { return };
        let ((.., arguments), old) = unmatched.remove(nth);
        if known.is_none() {
            let was = self.circuit.slot(holders[old.index()][0].slot).asked;
            let terms = &mut self.circuit.terms;
            let goal =
                Goal::at(self.moment, [terms.or(was, when), differ(terms, &arguments, &key.2)]);
            self.product.lookalikes.push(Lookalike { slots: [old, new], goal });
        }
    }
}
