//! Every interview of two small questionnaires, for what the solver leaves undecided.
//!
//! The solver follows jumps back for only a few rounds. Where answers fall into few classes, there
//! are only so many states that both can be in together, and each is visited once.

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};

use super::influence::mattering;
use super::lockstep::{Answers, Lockstep, part};
use super::{Both, Difference, Kind, Matching, NEW, OLD, Reaction};
use crate::circuit::{Circuit, Origin, Setting, SlotId};
use crate::model::{ItemId, Step, Witness};
use crate::sample::Sampler;
use crate::states::{Answer, Domain, Uses, domains};
use crate::trace::{ADD_ROW, Cue, Interviewer, NO_MORE_ROWS, spelt};

/// The answers that may be tried in all, and the size from which it is not worth starting.
const MOST_TRIES: usize = 50_000;
const MOST_ITEMS: usize = 100;
/// Of a multiple choice, whose every combination is tried, and every order if that matters.
const MOST_TICKS: usize = 6;
const MOST_ORDERED: usize = 4;

/// By prompt: answers that stand for all, in both questionnaires.
type Menus = FxHashMap<String, BTreeSet<String>>;

pub enum Verdict {
    Same,
    Differs(Box<Difference>),
}

/// `None` if there are too many interviews to try.
pub fn try_all(matching: &Matching, settings: Both<Setting<'_>>) -> Option<Verdict> {
    let mut loops = matching.forms.iter().flat_map(|form| form.items());
    let is_open = loops.any(|(_, item)| item.as_loop().is_some_and(|own| own.max.is_none()));
    if is_open || matching.form.item_count() > MOST_ITEMS {
        return None;
    }
    let matters = matching.forms.each_ref().map(mattering);
    let mut interviewers =
        [OLD, NEW].map(|side| Interviewer::new(&matching.forms[side], settings[side].clone()));
    let mut menus = Menus::default();
    for side in [OLD, NEW] {
        add_menus(&mut interviewers[side], &matters[side], &mut menus)?;
    }
    let start = Lockstep::start(&interviewers, &Default::default());
    let (mut open, mut seen, mut tries) = (VecDeque::from([vec![]]), FxHashSet::default(), 0);
    while let Some(path) = open.pop_front() {
        let mut here = start.clone();
        path.iter().for_each(|&answer| _ = here.answer(answer));
        if here.has_parted() {
            return difference(matching, &interviewers, start, &path);
        }
        let answers = match &here.reactions[NEW] {
            Reaction::Asks(name) => menus.get(name)?.iter().map(String::as_str).collect(),
            Reaction::Shows(_) => vec![""],
            Reaction::Ends | Reaction::Refuses => Vec::new(),
        };
        tries += answers.len();
        if tries > MOST_TRIES {
            return None;
        }
        for answer in answers {
            let mut next = here.clone();
            let state = |next: &Lockstep<'_, '_>| {
                [OLD, NEW].map(|side| next.interviews[side].state(&matters[side]))
            };
            let is_new = next.answer(answer).is_some()
                && (next.has_parted()
                    || next.reactions[NEW] != Reaction::Refuses && seen.insert(state(&next)));
            open.extend(is_new.then(|| [&path[..], &[answer]].concat()));
        }
    }
    Some(Verdict::Same)
}

/// `None` if no few answers stand for all, or something is given from outside.
fn add_menus(interviewer: &mut Interviewer<'_>, matters: &[bool], to: &mut Menus) -> Option<()> {
    let Interviewer { circuit, script } = interviewer;
    let carried = circuit.carries.iter().filter(|(slot, _)| {
        circuit.first_readers.get(slot).is_none_or(|&cell| matters[circuit.cell(cell).item.index()])
    });
    let read = script.terms().chain(carried.map(|&(_, next)| next)).chain([circuit.goes_on]);
    let uses = Uses::new(circuit, read);
    let sampler = Sampler::unconditional(circuit);
    let domains = domains(circuit, &sampler, &uses);
    for line in &script.lines {
        match line.cue {
            Cue::Ask(slot, _) => {
                let menu = to.entry(line.name.clone()).or_default();
                add_answers(circuit, slot, &domains[slot.index()], &uses, menu)?;
            }
            Cue::Take(slot) if circuit.slot(slot).origin != Origin::Carried => return None,
            _ => {}
        }
    }
    Some(())
}

fn add_answers(
    circuit: &Circuit<'_>,
    id: SlotId,
    domain: &Domain,
    uses: &Uses,
    menu: &mut BTreeSet<String>,
) -> Option<()> {
    let (slot, leaves) = (circuit.slot(id), circuit.terms.leaves(id));
    if matches!(slot.origin, Origin::AnotherRow(_)) {
        menu.extend([ADD_ROW, NO_MORE_ROWS].map(String::from));
        return Some(());
    }
    // Going over the codes once gives every combination, and doing so again and again every order.
    let rounds = match (leaves.several, domain.is_exact, leaves.codes.len()) {
        (false, true, _) | (true, true, ..=MOST_TICKS) => 1,
        (true, false, count @ ..=MOST_ORDERED) => count,
        _ => return None,
    };
    menu.insert(String::new());
    for &code in (0..rounds).flat_map(|_| leaves.codes.iter()) {
        let code = circuit.terms.as_text(code)?;
        let lacking = menu.iter().filter(|ticks| ticks.split(' ').all(|tick| tick != code));
        let longer = lacking.filter(|ticks| leaves.several || ticks.is_empty());
        let longer: Vec<_> = longer.map(|ticks| format!("{ticks} {code}").trim().into()).collect();
        menu.extend(longer);
    }
    // Under a pattern, one answer that this side accepts says nothing of what the other does.
    let is_picky = leaves.typed.is_some_and(|typed| uses.of(typed).is_picky);
    for candidate in &domain.candidates {
        let [low, high] = candidate.numbers;
        match &candidate.answer {
            Answer::Blank | Answer::Picks(_) => {}
            _ if is_picky && low != high => return None,
            Answer::Text(text) => _ = menu.insert(text.to_string()),
            // The other side's classes may cut this one, and each piece then has an end of either.
            &Answer::Number(inner) => {
                let numbers = [low - 1.0, low, inner, high, high + 1.0].into_iter();
                let ty = slot.answer.value_type();
                menu.extend(numbers.filter(|n| n.is_finite()).map(|n| spelt(ty, n)));
            }
        }
    }
    Some(())
}

/// What the last of some answers shows.
fn difference(
    matching: &Matching,
    interviewers: &Both<Interviewer<'_>>,
    mut both: Lockstep<'_, '_>,
    path: &[&str],
) -> Option<Verdict> {
    let at = |both: &Lockstep<'_, '_>, side: usize| -> Option<ItemId> {
        Some(matching.place(side, both.interviews[side].prompt()?.item))
    };
    let (mut answers, mut steps, mut last) = (Answers::default(), Vec::new(), None);
    for &answer in path {
        last = at(&both, NEW);
        if let Reaction::Asks(column) = both.reactions[NEW].clone() {
            answers.prompted.entry(column.clone()).or_default().push_back(answer.into());
            steps.push(Step::Answer { item: last, column, value: answer.into() });
        }
        both.answer(answer)?;
    }
    let (item, kind) = match (&both.reactions, [OLD, NEW].map(|side| at(&both, side))) {
        ([_, Reaction::Refuses], _) => (last?, Kind::NewlyRefused),
        ([Reaction::Refuses, _], _) => (last?, Kind::NoLongerRefused),
        // The earlier of two screens is the one that the other side passes over.
        (_, [Some(old), new]) if new.is_none_or(|new| old < new) => (old, Kind::NoLongerAsked),
        (_, [_, new]) => (new?, Kind::NewlyAsked),
    };
    let witness = Witness { steps, ..Witness::default() };
    let difference = Difference::new(item, kind, witness, part(interviewers, answers));
    Some(Verdict::Differs(Box::new(difference)))
}
