//! What data does not state but only suggests: that a loop has a row, that the interview came back
//! to an item, or that a condition given in prose held.

use rustc_hash::{FxHashMap, FxHashSet};

use super::binding::Binding;
use crate::circuit::{Cell, CellId, Circuit, Node, Origin, SlotId, Term, Terms};
use crate::data::Rows;
use crate::interview::Lanes;
use crate::model::{ItemId, Site};

pub struct Hint {
    pub slot: SlotId,
    /// Any of these being filled suggests that the slot holds.
    fields: Vec<usize>,
    /// So does a record of any of these blocks.
    blocks: Vec<usize>,
}

impl Hint {
    pub fn suggested(&self, rows: &Rows) -> Lanes {
        let filled = self.fields.iter().map(|&field| rows.filled(Some(field)));
        filled
            .chain(self.blocks.iter().map(|&block| rows.having(block)))
            .fold(0, |all, lanes| all | lanes)
    }
}

/// In order of their slots.
pub fn hints(
    circuit: &Circuit<'_>,
    binding: &Binding,
    overwritten: &FxHashSet<ItemId>,
) -> Vec<Hint> {
    let conditions = circuit.probes.iter().flatten().filter(|probe| probe.site == Site::Condition);
    let mut guarded: FxHashMap<Term, Vec<CellId>> = FxHashMap::default();
    for probe in conditions {
        for needed in conjuncts(&circuit.terms, probe.test.term) {
            guarded.entry(needed).or_default().push(probe.cell);
        }
    }
    let hint = |slot: SlotId| {
        let origin = &circuit.slot(slot).origin;
        let starts = match origin {
            Origin::AnotherRow(start) | Origin::Resumed(start) => std::slice::from_ref(start),
            Origin::Unknown(_) => guarded.get(&circuit.terms.leaves(slot).given)?,
            _ => return None,
        };
        // Only somebody's own answer shows that a condition held.
        let is_evidence = |item: &ItemId| {
            let is_answer =
                circuit.form[*item].is_shown() && circuit.form[*item].question().is_some();
            is_answer && !overwritten.contains(item) || !matches!(origin, Origin::Unknown(_))
        };
        let cells = starts.iter().map(|&start| circuit.cell(start)).flat_map(|start| {
            // A later row implies this one.
            let last_row =
                start.rows.split_last().filter(|_| matches!(origin, Origin::AnotherRow(_)));
            let suggests = move |cell: &Cell| match last_row {
                Some((row, outer)) => {
                    cell.rows.starts_with(outer)
                        && cell
                            .rows
                            .get(outer.len())
                            .is_some_and(|own| own.position >= row.position)
                }
                None => cell.rows.starts_with(&start.rows),
            };
            let inside = (start.item.0..=circuit.form.last_inside(start.item).0).map(ItemId);
            let cells = inside.filter(is_evidence).flat_map(|item| &circuit.cells_of[item.index()]);
            cells.filter(move |&&cell| suggests(circuit.cell(cell)))
        });
        let blocks = cells.clone().filter_map(|cell| binding.blocks.get(cell).copied()).collect();
        Some(Hint { slot, fields: cells.filter_map(|&cell| binding.field(cell)).collect(), blocks })
    };
    circuit.slot_ids().filter_map(hint).collect()
}

/// The conditions that must all hold for one to.
fn conjuncts(terms: &Terms, condition: Term) -> Vec<Term> {
    match terms.node(condition) {
        Node::And(all) if !condition.is_negated() => {
            all.iter().flat_map(|&part| conjuncts(terms, part)).collect()
        }
        _ => vec![condition],
    }
}
