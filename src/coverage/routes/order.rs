//! The order of a decision diagram's variables, on which its size depends.
//!
//! Each variable stands just after the last one that it depends on. So all that hangs on one
//! answer is dealt with together, wherever it comes in the questionnaire, and then forgotten.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::circuit::{Circuit, Node, SlotId, Term};

/// What some neighbouring variables stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    /// Whether a condition holds under which something is asked or shown.
    Gate(Term),
    /// Which of a slot's candidates would be given, if it were asked.
    Answer(SlotId),
    /// The result of a term that cannot be worked out, or an option of a multiple choice.
    Free(Term),
}

struct Place {
    subject: Subject,
    /// Its number of variables.
    width: u32,
    /// The places above it, from the root, and then itself.
    path: Vec<u32>,
}

/// Below this depth a place's descendants stand beside it, in the order in which they are met.
const MOST_DEPTH: usize = 200;

#[derive(Default)]
struct Tree {
    places: Vec<Place>,
    /// By term: the last place that it depends on.
    last: FxHashMap<Term, usize>,
}

impl Tree {
    fn latest(&self, places: impl IntoIterator<Item = usize>) -> Option<usize> {
        places.into_iter().max_by_key(|&place| &self.places[place].path)
    }

    fn after(&self, terms: &[Term]) -> Option<usize> {
        self.latest(terms.iter().filter_map(|term| self.last.get(&term.positive()).copied()))
    }

    fn add(&mut self, subject: Subject, width: u32, parent: Option<usize>) -> usize {
        let above = parent.map_or(&[][..], |parent| &self.places[parent].path);
        let path = [&above[..above.len().min(MOST_DEPTH)], &[self.places.len() as u32]].concat();
        self.places.push(Place { subject, width, path });
        self.places.len() - 1
    }
}

/// The levels of each subject. `terms` come by stage, children first.
pub fn levels(
    circuit: &Circuit<'_>,
    terms: &[Term],
    is_gate: impl Fn(Term) -> bool,
    width: impl Fn(Subject) -> u32,
    is_tested: impl Fn(SlotId) -> bool,
) -> FxHashMap<Subject, Range<u32>> {
    let (mut tree, mut slots) = (Tree::default(), FxHashMap::default());
    for &term in terms {
        let node = circuit.terms.node(term);
        let own = node.slot().map(|id| {
            *slots.entry(id).or_insert_with(|| {
                let slot = circuit.slot(id);
                let tests = circuit.terms.cone(is_tested(id).then_some(slot.passes), id.stage());
                let read = tests.iter().flat_map(|&test| circuit.terms.node(test).children());
                let parent = tree.after(&read.copied().chain([slot.asked]).collect::<Vec<_>>());
                tree.add(Subject::Answer(id), width(Subject::Answer(id)), parent)
            })
        });
        let mut last = tree.latest(own.into_iter().chain(tree.after(node.children())));
        if let Node::Given(slot) | Node::Ticks(slot) = *node {
            last = tree.latest(
                last.into_iter()
                    .chain(tree.after(&circuit.terms.leaves(slot).picks().collect::<Vec<_>>())),
            );
        }
        for subject in [Some(Subject::Free(term)), is_gate(term).then_some(Subject::Gate(term))]
            .into_iter()
            .flatten()
        {
            last = Some(width(subject))
                .filter(|&width| width > 0)
                .map(|width| tree.add(subject, width, last))
                .or(last);
        }
        tree.last.extend(last.map(|last| (term, last)));
    }
    tree.places.sort_unstable_by(|one, other| one.path.cmp(&other.path));
    let ranges = tree.places.into_iter().scan(0, |next, Place { subject, width, .. }| {
        *next += width;
        Some((subject, *next - width..*next))
    });
    ranges.collect()
}
