//! What the sides must agree on where the unrolling stops, if they are to agree beyond it.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::Weaver;
use super::differ::differ;
use crate::circuit::{Cell, Origin, Term};
use crate::diff::influence::mattering;
use crate::diff::{Both, NEW, OLD};
use crate::model::ItemId;

impl Weaver<'_, '_, '_> {
    pub(super) fn note_drifts(&mut self) {
        self.compare_extents();
        self.compare_states();
    }

    /// Which rows a generic one can stand for, and whether another may follow it.
    fn compare_extents(&mut self) {
        let mut extents: BTreeMap<_, Both<Option<[Term; 4]>>> = BTreeMap::new();
        for side in [OLD, NEW] {
            let circuit = self.sides[side].circuit;
            for (&row, &[number, count]) in &circuit.extents {
                let Cell { asked, value, ref rows, .. } = *circuit.cell(row);
                let extent =
                    [asked, number, count, value.term].map(|term| self.translate(side, term));
                extents.entry((self.item(side, row), rows)).or_default()[side] = Some(extent);
            }
        }
        let terms = &mut self.circuit.terms;
        for (old, new) in extents.into_values().filter_map(|[old, new]| old.zip(new)) {
            let parts = [old[0], new[0], differ(terms, &old[1..], &new[1..])];
            self.product
                .drifts
                .extend(Some(terms.all(parts)).filter(|&drift| drift != Term::FALSE));
        }
    }

    /// What the last pass leaves to the next, and the generic rows that are read by number.
    fn compare_states(&mut self) {
        let (mut carried, mut read_beyond) = (FxHashSet::default(), FxHashSet::default());
        let goes_round = self.sides.each_ref().map(|side| {
            side.circuit.slots.iter().any(|slot| matches!(slot.origin, Origin::Resumed(_)))
        });
        for side in [OLD, NEW] {
            let circuit = self.sides[side].circuit;
            let matters = mattering(circuit.form);
            let place = |id: ItemId| matters[id.index()].then(|| self.matching.place(side, id));
            carried.extend(
                circuit
                    .form
                    .items()
                    .filter(|_| goes_round == [true; 2])
                    .flat_map(|(id, _)| place(id)),
            );
            read_beyond.extend(circuit.read_beyond.iter().flat_map(|&id| place(id)));
        }
        let mut states: BTreeMap<String, Both<Option<[Term; 3]>>> = BTreeMap::new();
        for side in [OLD, NEW] {
            let circuit = self.sides[side].circuit;
            for id in circuit.cell_ids() {
                let Cell { item, asked, value, ref rows, .. } = *circuit.cell(id);
                let place = self.matching.place(side, item);
                let is_generic = rows.iter().any(|row| row.generic);
                if circuit.form[item].has_value()
                    && (carried.contains(&place) || is_generic && read_beyond.contains(&place))
                {
                    let state = [asked, value.term, value.code];
                    let state = state.map(|term| self.translate(side, term));
                    states.entry(circuit.column_name(id)).or_default()[side] = Some(state);
                }
            }
        }
        let shared = states.into_values().filter_map(|[old, new]| Some(old?.into_iter().zip(new?)));
        let goes_on =
            goes_round.contains(&true).then(|| self.sides.each_ref().map(|side| side.goes_on));
        let pairs = shared.flatten().chain(goes_on.map(|[old, new]| (old, new)));
        let terms = &mut self.circuit.terms;
        for (old, new) in pairs.filter(|(old, new)| old != new) {
            let is_alike = terms.sort(old) == terms.sort(new);
            self.product.drifts.push(if is_alike { !terms.same(old, new) } else { Term::TRUE });
        }
    }
}
