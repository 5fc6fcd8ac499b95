//! A respondent as a reader would want them told.

use super::level::Level;
use super::{Respondent, Solver};
use crate::circuit::{Circuit, Moment, Origin, SlotId, Term};
use crate::interview::{Batch, deciding_slots, has_lane};
use crate::model::{ItemId, Site, Step, Witness};

impl Solver<'_> {
    /// The answers that make a respondent meet their goal, and that decide some other terms.
    pub fn witness(&mut self, respondent: &Respondent, also: &[Term]) -> Witness {
        let (circuit, batch) = self.replay(respondent, also.iter().copied());
        let roots = [&respondent.goal.holds[..], also].concat();
        let until = respondent.goal.before.min(respondent.stop);
        Witness {
            steps: deciding_steps(circuit, batch, respondent.lane, &roots),
            route: route(circuit, batch, respondent.lane, until),
            jumps: jumps(circuit, batch, respondent.lane),
            finishes: until == Moment::END,
        }
    }

    /// Just the steps of many witnesses, with those that make them acceptable.
    /// Those who were run together are replayed together.
    pub fn steps_of(&mut self, respondents: &[Respondent]) -> Vec<Vec<Step>> {
        let mut order: Vec<usize> = (0..respondents.len()).collect();
        order.sort_by_key(|&nth| respondents[nth].id());
        let mut steps = vec![Vec::new(); respondents.len()];
        let run_of = |nth: usize| (respondents[nth].level, respondents[nth].run);
        for same in order.chunk_by(|&one, &other| run_of(one) == run_of(other)) {
            let goals = same.iter().flat_map(|&nth| respondents[nth].goal.holds.iter().copied());
            let lanes = same.iter().fold(0, |lanes, &nth| lanes | 1 << respondents[nth].lane);
            let (level, run) = run_of(same[0]);
            let Level { circuit, pool, .. } = &mut self.levels[level];
            let batch = pool.replay(circuit, run, lanes, goals);
            for &nth in same {
                let Respondent { lane, goal, .. } = &respondents[nth];
                let accepted = deciding_slots(circuit, batch, *lane, &goal.holds)
                    .into_iter()
                    .flat_map(|slot| acceptance(circuit, batch, *lane, slot));
                let roots: Vec<Term> = goal.holds.iter().copied().chain(accepted).collect();
                steps[nth] = deciding_steps(circuit, batch, *lane, &roots);
            }
        }
        steps
    }
}

/// What lets a lane's answer through. Of a long list, only what offers the options that it picked.
fn acceptance(circuit: &Circuit<'_>, batch: &Batch, lane: usize, id: SlotId) -> Vec<Term> {
    const LONG: usize = 60;
    let slot = circuit.slot(id);
    let picked =
        slot.offers.iter().zip(batch.picks(id)).filter(|(_, lanes)| has_lane(**lanes, lane));
    match has_lane(batch.filled(id), lane) {
        false => Vec::new(),
        true if slot.offers.len() > LONG => picked.map(|(offer, _)| offer.offered).collect(),
        true => vec![slot.passes],
    }
}

fn deciding_steps(circuit: &Circuit<'_>, batch: &Batch, lane: usize, roots: &[Term]) -> Vec<Step> {
    let slots = deciding_slots(circuit, batch, lane, roots);
    slots.into_iter().filter_map(|slot| step(circuit, batch, lane, slot)).collect()
}

/// What a lane answered in a slot, unless that goes without saying.
pub fn step(circuit: &Circuit<'_>, batch: &Batch, lane: usize, slot: SlotId) -> Option<Step> {
    let value = batch.spell_answer(circuit, slot, lane);
    let (item, column) = match &circuit.slot(slot).origin {
        Origin::Question { cell, .. } => {
            (Some(circuit.cell(*cell).item), circuit.column_name(*cell))
        }
        Origin::AnotherRow(cell) if !value.is_empty() => {
            return Some(Step::Answer {
                item: None,
                column: circuit.column_name(*cell),
                value: "added".into(),
            });
        }
        Origin::Today => (None, "today()".into()),
        Origin::Clock if !value.starts_with("12:00:00") => (None, "time of day".into()),
        Origin::Random => (None, "random()".into()),
        Origin::Unknown(name) => (None, name.to_string()),
        _ => return None,
    };
    Some(Step::Answer { item, column, value })
}

/// What a lane was shown up to a moment.
pub fn route(circuit: &Circuit<'_>, batch: &Batch, lane: usize, until: Moment) -> Vec<ItemId> {
    let shown = circuit.form.items().filter(|(_, item)| item.is_shown());
    let visits =
        shown.flat_map(|(id, _)| circuit.visits[id.index()].iter().map(move |visit| (id, visit)));
    let mut seen: Vec<_> = visits
        .filter(|(_, visit)| visit.moment <= until && has_lane(batch.holds(visit.entered), lane))
        .collect();
    seen.sort_by_key(|(_, visit)| visit.order);
    seen.into_iter().map(|(id, _)| id).collect()
}

fn jumps(circuit: &Circuit<'_>, batch: &Batch, lane: usize) -> Vec<(ItemId, usize)> {
    let taken = circuit.probes.iter().flatten().filter_map(|probe| {
        let Site::Jump(n) = probe.site else { return None };
        has_lane(batch.holds(probe.when) & batch.holds(probe.test.term), lane)
            .then(|| (circuit.cell(probe.cell).item, n))
    });
    taken.collect()
}
