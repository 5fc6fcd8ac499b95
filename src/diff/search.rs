//! The search for differences, a little deeper each time until nothing is left open.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use super::depth::{self, DEPTHS, MOST_CELLS, MOST_ROWS};
use super::exhaustive::{self, Verdict};
use super::product::{Point, Product, Settled};
use super::{Both, ChangeKind, Comparison, Difference, Kind, Matching, NEW, OLD};
use super::{blame, cases, changes, lockstep};
use crate::circuit::{Cause, Circuit, Purpose, Setting, Today};
use crate::model::{Expr, ItemId};
use crate::solve::{Doubt, Goal, Outcome, Respondent, Solver};
use crate::trace::{Interviewer, Script};

/// How often one depth is woven again, with the screens that have been proved the same.
const MOST_WEAVES: usize = 24;

/// `only` limits the respondents, as read against each questionnaire.
pub fn compare(matching: &Matching, today: Today, only: Both<Option<&Expr>>) -> Comparison {
    let mut search = Search { matching, found: BTreeMap::new(), doubts: BTreeMap::new() };
    let mut has_drifted = false;
    let settings = |purpose| only.map(|only| Setting { only, ..Setting::new(purpose, today) });
    for (rows, passes) in DEPTHS.into_iter().chain([(MOST_ROWS, 0)]) {
        let mut settings = settings(Purpose::Prove { passes }).map(|own| Setting { rows, ..own });
        depth::reach_maxima(matching, &mut settings);
        let mut circuits =
            [OLD, NEW].map(|side| Circuit::new(&matching.forms[side], settings[side].clone()));
        let goes_round = circuits.iter().any(|circuit| {
            circuit.requirements.iter().any(|requirement| requirement.cause == Cause::Depth(None))
        });
        if !goes_round && passes == 1 {
            continue;
        }
        has_drifted |= search.at_depth(&mut circuits, goes_round);
        // One pass proves nothing about where its jumps back land.
        let is_shallow = goes_round && passes == 0
            || has_drifted && search.found.is_empty()
            || search.doubts.values().any(|&doubt| doubt == Doubt::TooDeep);
        let is_large = passes > 0 && circuits.iter().any(|one| one.cells.len() > MOST_CELLS);
        let is_enough =
            DEPTHS.ends_with(&[(rows, passes)]) && (goes_round || !search.found.is_empty());
        if !is_shallow || is_large || is_enough {
            break;
        }
    }
    search.conclude(has_drifted, settings(Purpose::Run))
}

struct Search<'m> {
    matching: &'m Matching,
    found: BTreeMap<(ItemId, Kind), Difference>,
    doubts: BTreeMap<(ItemId, Kind), Doubt>,
}

impl Search<'_> {
    /// Gives whether the two may go on, past what is unrolled, with different values in hand.
    fn at_depth(&mut self, circuits: &mut Both<Circuit<'_>>, goes_round: bool) -> bool {
        let scripts = circuits.each_mut().map(Script::new);
        let interviewers = LazyCell::new(|| {
            circuits
                .each_ref()
                .map(|one| Interviewer::new(one.form, depth::with_room(&one.setting)))
        });
        let (mut settled, mut first_screen) = (Settled::default(), 0);
        self.doubts.clear();
        'weaving: loop {
            let (circuit, product) = Product::weave(self.matching, circuits, &scripts, &settled);
            if product.points.is_empty() && product.drifts.is_empty() {
                return false;
            }
            let (mut solver, mut open) = (Solver::of(circuit), product.screens_apart.clone());
            let known = settled.values.len();
            for lookalike in &product.lookalikes {
                if solver.refutes(vec![lookalike.goal.clone()]) {
                    settled.values.insert(lookalike.slots[NEW], lookalike.slots[OLD]);
                }
            }
            if settled.values.len() > known {
                continue;
            }
            for point in &product.points {
                if point.screen < first_screen || self.found.contains_key(&(point.item, point.kind))
                {
                    continue;
                }
                match cases::find(&mut solver, &point.goal) {
                    Outcome::Undecided(doubt) => self.doubt(point, doubt),
                    Outcome::Found(respondent) => {
                        match confirmed(&mut solver, respondent, &product, point, &interviewers) {
                            Some(found) => _ = self.found.insert((point.item, point.kind), found),
                            None if goes_round => self.doubt(point, Doubt::TooDeep),
                            None => self.doubt(point, Doubt::Opaque),
                        }
                    }
                    Outcome::Impossible(_) => {
                        let Some(kinds) = open.get_mut(&point.screen) else { continue };
                        kinds.retain(|&kind| kind != point.kind);
                        // With one term for both, all that follows from this screen is one too.
                        if kinds.is_empty() && settled.screens.len() < MOST_WEAVES {
                            settled.screens.insert(point.screen);
                            first_screen = point.screen + 1;
                            continue 'weaving;
                        }
                    }
                }
            }
            let differing: BTreeSet<ItemId> = self.found.keys().map(|&(item, _)| item).collect();
            self.doubts.retain(|(item, _), _| !differing.contains(item));
            let drifts = product.drifts.iter().map(|&drifts| Goal::finishing([drifts]));
            return !solver.find_at(0, drifts.collect()).is_impossible();
        }
    }

    fn doubt(&mut self, point: &Point, doubt: Doubt) {
        let known = self.doubts.entry((point.item, point.kind)).or_insert(doubt);
        *known = if doubt == Doubt::TooDeep { doubt } else { *known };
    }

    fn conclude(self, has_drifted: bool, settings: Both<Setting<'_>>) -> Comparison {
        let mut undecided: Vec<_> =
            self.doubts.into_iter().map(|((item, _), doubt)| (Some(item), doubt)).collect();
        undecided.dedup_by_key(|&mut (item, _)| item);
        let changes = changes::changes(self.matching);
        let mut blame = blame::Blame::new(self.matching);
        let mut found: Vec<Difference> = self.found.into_values().collect();
        if found.is_empty() {
            undecided.extend(has_drifted.then_some((None, Doubt::TooDeep)));
            // A moved question is answered under the rules of the version that asks it first.
            let moved = changes.iter().filter(|change| change.kind == ChangeKind::Moved);
            let unsure = moved.filter(|change| !blame.own(change.item, true).is_empty());
            undecided.extend(unsure.map(|change| (Some(change.item), Doubt::Opaque)));
        }
        if found.is_empty()
            && !undecided.is_empty()
            && let Some(verdict) = exhaustive::try_all(self.matching, settings)
        {
            undecided.clear();
            if let Verdict::Differs(difference) = verdict {
                found.push(*difference);
            }
        }
        Comparison { differences: blame.arrange(found), undecided, changes }
    }
}

/// The difference that a respondent shows, if they really do.
fn confirmed(
    solver: &mut Solver<'_>,
    respondent: Respondent,
    product: &Product,
    &Point { item, kind, .. }: &Point,
    interviewers: &Both<Interviewer<'_>>,
) -> Option<Difference> {
    let respondent = solver.plainer(respondent);
    let (circuit, batch) = solver.replay(&respondent, []);
    let parting = lockstep::part(interviewers, product.answers(circuit, batch, &respondent));
    (parting.is_some() || kind == Kind::Retyped).then(|| {
        let witness = solver.witness(&respondent, &[]);
        Difference::new(item, kind, witness, parting)
    })
}
