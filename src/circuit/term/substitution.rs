//! What a term would be with other answers.

use rustc_hash::FxHashMap;

use super::{Arguments, Node, SlotId, Term, Terms};
use crate::model::Function;

/// Replacements, given in order of their stages, and all that has been worked out from them.
#[derive(Clone, Debug)]
pub struct Substitution {
    new: FxHashMap<Term, Term>,
    /// Terms of an earlier stage stay as they are.
    first: usize,
    /// So do terms that were made before this one.
    oldest: Term,
}

impl Default for Substitution {
    fn default() -> Self {
        Self { new: FxHashMap::default(), first: usize::MAX, oldest: Term::TRUE }
    }
}

impl Substitution {
    /// Replaces one number or text.
    pub fn of(terms: &Terms, old: Term, new: Term) -> Self {
        Self {
            new: FxHashMap::from_iter([(old, new)]),
            first: terms.stage(old),
            oldest: old.positive(),
        }
    }

    /// Gives a slot another answer: whether each option is picked, and its number or text.
    pub fn answer(&mut self, terms: &mut Terms, slot: SlotId, picks: &[Term], typed: Option<Term>) {
        let leaves = terms.leaves(slot).clone();
        (self.first, self.oldest) = (self.first.min(slot.stage()), Term::TRUE);
        self.new.extend(leaves.picks().zip(picks.iter().copied()));
        self.new.insert(leaves.given, terms.any(picks.iter().copied()));
        let Some(old) = leaves.typed else { return };
        let mut joined = || {
            let (space, mut parts, mut started) =
                (terms.text(" "), Arguments::from_elem(Term::NO_TEXT, 1), Term::FALSE);
            for (&picked, &code) in picks.iter().zip(leaves.codes.iter()) {
                let follows = terms.and(started, picked);
                parts.extend([
                    terms.choose(follows, space, Term::NO_TEXT),
                    terms.choose(picked, code, Term::NO_TEXT),
                ]);
                started = terms.or(started, picked);
            }
            terms.apply(Function::Concat, &parts)
        };
        let new = match typed {
            Some(typed) => typed,
            None if leaves.several => joined(),
            None => Term::blank(terms.sort(old)),
        };
        self.new.insert(old, new);
    }

    fn get(&self, term: Term) -> Term {
        self.new.get(&term.positive()).map_or(term, |new| new.is(!term.is_negated()))
    }

    pub fn apply(&mut self, terms: &mut Terms, term: Term) -> Term {
        if terms.stage(term) < self.first
            || term < self.oldest
            || self.new.contains_key(&term.positive())
        {
            return self.get(term);
        }
        let node = terms.node(term).clone();
        let children: Arguments =
            node.children().iter().map(|&child| self.apply(terms, child)).collect();
        let new = match node {
            Node::Cases(slot, _) | Node::Ticks(slot)
                if self.new.contains_key(&terms.leaves(slot).given) =>
            {
                let picks: Vec<Term> =
                    terms.leaves(slot).picks().map(|picked| self.get(picked)).collect();
                match children.last() {
                    Some(&none) => {
                        terms.first_of(picks.into_iter().zip(children.iter().copied()), none)
                    }
                    None => terms.count_of(picks),
                }
            }
            _ if children.as_slice() == node.children() => term.positive(),
            _ => terms.make(node.with_children(&children)),
        };
        self.new.insert(term.positive(), new);
        self.get(term)
    }
}

impl Terms {
    /// `root` with one positive term replaced.
    pub fn replace(&mut self, root: Term, old: Term, new: Term) -> Term {
        Substitution::of(self, old, new).apply(self, root)
    }

    /// `root` with another [answer](Substitution::answer) to one slot.
    pub fn with_answer(
        &mut self,
        root: Term,
        slot: SlotId,
        picks: &[Term],
        typed: Option<Term>,
    ) -> Term {
        let mut substitution = Substitution::default();
        substitution.answer(self, slot, picks, typed);
        substitution.apply(self, root)
    }
}
