//! Finding a constant in a long list of choices without reading the list each time.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Node, Term, Terms};

/// Shorter lists are simply read.
const LONG: usize = 24;

/// By constant: the options that have it.
pub type Index = FxHashMap<Term, SmallVec<[u32; 1]>>;

impl Terms {
    /// That an option is picked whose value is a constant which is not blank. `list` is a table of
    /// cases or a multiple choice's text. `None` unless it is long and made of plain constants.
    pub(super) fn look_up(&mut self, list: Term, constant: Term) -> Option<Term> {
        let (slot, values, is_multiple) = match self.node(list) {
            Node::Cases(slot, values) => (*slot, values, false),
            _ => self.as_multiple(list).map(|slot| (slot, &self.leaves(slot).codes, true))?,
        };
        let has_space = |terms: &Self, value| {
            is_multiple
                && terms.as_text(value).is_some_and(|text| text.contains(char::is_whitespace))
        };
        let is_plain = |value| self.is_constant(value) && !has_space(self, value);
        if values.len() < LONG || !is_plain(constant) || constant.is_blank() {
            return None;
        }
        let index = (!self.indexes.contains_key(&list)).then(|| {
            let mut index = Index::default();
            values.iter().zip(0..).for_each(|(&value, n)| index.entry(value).or_default().push(n));
            (list, values.iter().all(|&value| is_plain(value)).then_some(index))
        });
        self.indexes.extend(index);
        let (index, leaves) = (self.indexes[&list].as_ref()?, self.leaves(slot));
        let options = index.get(&constant).map_or(&[][..], |options| options);
        // The last case is that nothing is picked, and all options together are better told as that.
        let count = leaves.codes.len();
        if options.len() >= count || options.last().is_some_and(|&last| last as usize == count) {
            return None;
        }
        let picks: Vec<Term> =
            options.iter().map(|&option| leaves.picked(option as usize)).collect();
        Some(self.any(picks))
    }
}
