//! `slips`: interviews that would go another way if a programmer had made a common slip in a
//! condition which `conditions` alone may miss.

use super::conditions::{Atom, Occasion, atoms};
use crate::circuit::{Circuit, Node, SlotId, Term};
use crate::model::{ItemId, Questionnaire};
use crate::plan::aim::{Aim, Aims, Ways, boxed};

/// An operand that is made of more tests than this is left to `conditions`.
const MOST_LEAVES: usize = 16;
/// The questions, nearest first, that one may be mistaken for.
const LOOKALIKES: usize = 4;
/// The items after a condition in which its effect is looked for.
const WATCHED: usize = 6;

#[derive(Clone, Copy, Debug)]
enum Slip {
    /// The nth code of a list, or test of a calculation, always has this result.
    Stuck(usize, bool),
    /// The nth lookalike is read instead of the answer.
    Misread(usize),
    /// The operand always has this result, and other routing may hide that.
    Hidden(bool),
}

struct Caught(Atom, Slip);

pub fn aims(circuit: &mut Circuit<'_>) -> Aims {
    let mut all = Vec::new();
    for atom in atoms(circuit) {
        let leaves = atom.occasions(circuit).iter().map(|at| at.leaves(&circuit.terms).len()).max();
        let leaves = leaves.filter(|leaves| (2..=MOST_LEAVES).contains(leaves)).unwrap_or(0);
        let stuck = (0..leaves).flat_map(|nth| [true, false].map(|holds| Slip::Stuck(nth, holds)));
        let slips =
            stuck.chain((0..LOOKALIKES).map(Slip::Misread)).chain([true, false].map(Slip::Hidden));
        let caught = slips.map(|slip| Caught(atom.clone(), slip));
        all.extend(
            caught.filter(|caught| {
                caught.ways(circuit).iter().any(|way| !way.contains(&Term::FALSE))
            }),
        );
    }
    boxed(all)
}

/// The atom as it would be if it read an answer of the same kind, given before it is worked out.
fn misread(circuit: &mut Circuit<'_>, occasion: &Occasion, nth: usize) -> Option<Term> {
    let [reading] = occasion.readings[..] else { return None };
    let own =
        circuit.terms.stage(reading.value.term).checked_sub(1).map(|slot| SlotId(slot as u32))?;
    let item = |slot: SlotId| circuit.question(slot).map(|(cell, _)| circuit.cell(cell).item);
    let leaves = circuit.terms.leaves(own).clone();
    let is_alike = |&other: &SlotId| {
        let (slot, codes) = (circuit.slot(other), &circuit.terms.leaves(other).codes);
        let shares_codes = !slot.answer.is_choice()
            || codes.iter().take(8).any(|code| leaves.codes.contains(code));
        slot.moment < occasion.moment
            && slot.answer == circuit.slot(own).answer
            && shares_codes
            && item(other).is_some_and(|other| other != reading.item)
    };
    let around = (1..=40).flat_map(|gap| [own.0.checked_sub(gap), Some(own.0 + gap)]).flatten();
    let other = around
        .map(SlotId)
        .filter(|slot| slot.index() < circuit.slots.len())
        .filter(is_alike)
        .nth(nth);
    let theirs = circuit.terms.leaves(other.filter(|_| item(own) == Some(reading.item))?).clone();
    let pick = |code| {
        theirs
            .codes
            .iter()
            .take(100)
            .position(|their| their == code)
            .map_or(Term::FALSE, |n| theirs.picked(n))
    };
    let picks: Vec<Term> = leaves.codes.iter().map(pick).collect();
    Some(circuit.terms.with_answer(occasion.term, own, &picks, theirs.typed))
}

/// Whether other items would be shown if the whole condition had the other result.
fn shows(circuit: &mut Circuit<'_>, atom: &Atom, occasion: &Occasion) -> Term {
    let form = circuit.form;
    if form[atom.item].is_shown() && atom.site == crate::model::Site::Condition
        || circuit.jumps_back
    {
        return Term::TRUE;
    }
    let later =
        (atom.item.0 + 1..form.item_count() as u32).map(ItemId).filter(|&id| form[id].is_shown());
    let next = later.take(WATCHED).filter_map(|id| {
        circuit.visits[id.index()].iter().find(|visit| visit.moment >= occasion.moment)
    });
    let next: Vec<Term> = next.map(|visit| visit.entered).collect();
    let (terms, test) = (&mut circuit.terms, occasion.test.positive());
    if matches!(terms.node(test), Node::True) {
        return Term::TRUE;
    }
    let differs = next.into_iter().map(|entered| {
        let [with, without] =
            [Term::TRUE, Term::FALSE].map(|value| terms.replace(entered, test, value));
        terms.differ(with, without)
    });
    let differs: Vec<Term> = differs.collect();
    Some(terms.any(differs)).filter(|&differs| differs != Term::FALSE).unwrap_or(Term::TRUE)
}

impl Aim for Caught {
    fn item(&self) -> ItemId {
        self.0.item
    }

    fn describe(&self, form: &Questionnaire) -> String {
        let slip = match self.1 {
            Slip::Stuck(nth, holds) => format!("with its part {} always {holds}", nth + 1),
            Slip::Misread(nth) => format!("asked of similar question {}", nth + 1),
            Slip::Hidden(holds) => format!("always being {holds}"),
        };
        format!("“{}” {slip} would show, in {}", self.0.words, self.0.place(form))
    }

    fn ways(&self, circuit: &mut Circuit<'_>) -> Ways {
        let ways = self.0.occasions(circuit).into_iter().filter_map(|occasion| {
            let slipped = match self.1 {
                Slip::Stuck(nth, holds) => {
                    let leaf = *occasion.leaves(&circuit.terms).get(nth)?;
                    circuit.terms.replace(occasion.term, leaf, Term::from_bool(holds))
                }
                Slip::Misread(nth) => misread(circuit, &occasion, nth)?,
                Slip::Hidden(holds) => Term::from_bool(holds),
            };
            let shows = shows(circuit, &self.0, &occasion);
            if shows == Term::TRUE && matches!(self.1, Slip::Hidden(_)) {
                return None;
            }
            Some(occasion.way([shows, circuit.terms.differ(occasion.term, slipped)]))
        });
        ways.collect()
    }
}
