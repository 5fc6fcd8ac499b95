//! A few interviews that between them reach every question that can be reached.

use rustc_hash::{FxHashMap, FxHashSet};

use super::checker::{Checker, entering};
use crate::circuit::{Circuit, Moment};
use crate::data::Layout;
use crate::model::{ItemId, Questionnaire};
use crate::solve::{Goal, Outcome, Respondent};

/// A table in the data layout.
#[derive(Clone, Debug, Default)]
pub struct Witnesses {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// Questions that only a value from outside the form leads to, such as from a missing file.
    pub unrepeatable: Vec<ItemId>,
}

impl Witnesses {
    pub(super) fn gather(checker: &mut Checker<'_>) -> Self {
        let mut unrepeatable = Vec::new();
        let chosen = choose(checker, &mut unrepeatable);
        let deepest = chosen
            .iter()
            .map(|respondent| respondent.level)
            .max_by_key(|&level| checker.solver.circuit(level).cells.len())
            .unwrap_or(0);
        let mut header: Vec<String> =
            Layout::of(checker.solver.circuit(deepest)).header().map(str::to_owned).collect();
        let mut rows = Vec::new();
        for (respondent, id) in chosen.iter().zip(1_u32..) {
            let circuit = checker.solver.circuit(respondent.level);
            let values: Vec<_> =
                circuit.cells.iter().flat_map(|cell| [cell.value.term, cell.value.code]).collect();
            let (circuit, batch) = checker.solver.replay(respondent, values);
            let cells = Layout::of(circuit).columns.into_iter().map(|column| {
                (
                    column.name,
                    batch.spell(&circuit.terms, circuit.cell(column.cell).value, respondent.lane),
                )
            });
            let mut row: FxHashMap<String, String> =
                cells.filter(|(_, value)| !value.is_empty()).collect();
            row.insert(Questionnaire::ID_COLUMN.into(), id.to_string());
            rows.push(row);
        }
        let known: FxHashSet<String> = header.iter().cloned().collect();
        let mut extra: Vec<String> = rows
            .iter()
            .flat_map(|row| row.keys())
            .filter(|name| !known.contains(*name))
            .cloned()
            .collect();
        extra.sort_unstable();
        extra.dedup();
        header.extend(extra);
        let rows = rows
            .into_iter()
            .map(|mut row| header.iter().map(|name| row.remove(name).unwrap_or_default()).collect())
            .collect();
        Self { header, rows, unrepeatable }
    }
}

/// Greedily, from those who finish wherever somebody can.
fn choose(checker: &mut Checker<'_>, unrepeatable: &mut Vec<ItemId>) -> Vec<Respondent> {
    let shown: Vec<ItemId> =
        checker.form.items().filter(|(_, item)| item.is_shown()).map(|(id, _)| id).collect();
    let mut candidates: FxHashMap<(usize, usize, usize), (Respondent, Vec<ItemId>)> =
        FxHashMap::default();
    let mut left = FxHashSet::default();
    for item in shown {
        let Outcome::Found(first) = checker.reach(item).clone() else { continue };
        left.insert(item);
        let mut find = |finishes: bool| {
            let goals = |circuit: &mut Circuit<'_>| {
                let plain = circuit.plainness();
                let goal = |Goal { holds, before }| {
                    let before = if finishes { Moment::END } else { before };
                    Goal::at(
                        before,
                        plain
                            .iter()
                            .copied()
                            .filter(|&need| circuit.known_at(need) <= before)
                            .chain(holds),
                    )
                };
                entering(circuit, item).into_iter().map(goal).collect()
            };
            checker.solver.find(goals).found()
        };
        let best = find(true).or_else(|| find(false)).unwrap_or_else(|| {
            unrepeatable.push(item);
            first
        });
        let others = checker.solver.meeting(best.level, &best.goal).into_iter();
        let others = others.flat_map(|run| checker.solver.respondents(best.level, &best.goal, run));
        for respondent in others.chain([best.clone()]) {
            candidates
                .entry(respondent.id())
                .or_insert_with(|| (respondent, Vec::new()))
                .1
                .push(item);
        }
    }
    let mut chosen = Vec::new();
    while !left.is_empty() {
        candidates.values_mut().for_each(|(_, items)| items.retain(|item| left.contains(item)));
        let merit = |(id, (respondent, items)): &(&_, &(Respondent, Vec<ItemId>))| {
            (items.len(), respondent.stop == Moment::END, std::cmp::Reverse(**id))
        };
        let Some((_, (respondent, items))) = candidates.iter().max_by_key(merit) else { break };
        items.iter().for_each(|item| _ = left.remove(item));
        chosen.push(respondent.clone());
    }
    chosen
}
