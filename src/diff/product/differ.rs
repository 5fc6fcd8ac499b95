//! "These values differ", taken apart so that the solver can mostly refute it by logic alone.

use rustc_hash::FxHashMap;

use crate::circuit::{Node, Sort, Term, Terms};
use crate::model::{Arithmetic, Function};

/// Whether any value differs from its fellow. A total does if any row's part does, since one generic
/// row cannot show that several cancel out.
pub fn differ(terms: &mut Terms, ones: &[Term], others: &[Term]) -> Term {
    Comparer { terms, known: FxHashMap::default() }.any(ones, others)
}

struct Comparer<'t> {
    terms: &'t mut Terms,
    known: FxHashMap<[Term; 2], Term>,
}

impl Comparer<'_> {
    fn any(&mut self, ones: &[Term], others: &[Term]) -> Term {
        let each: Vec<Term> = ones.iter().zip(others).map(|(&a, &b)| self.pair(a, b)).collect();
        self.terms.any(each)
    }

    fn pair(&mut self, one: Term, other: Term) -> Term {
        let known = self.known.get(&[one, other]).copied();
        let differs = known.unwrap_or_else(|| self.work_out(one, other));
        self.known.insert([one, other], differs);
        differs
    }

    fn work_out(&mut self, one: Term, other: Term) -> Term {
        if one == other || self.terms.sort(one) != self.terms.sort(other) {
            return Term::from_bool(one != other);
        }
        let [node, fellow] = [one, other].map(|term| self.terms.node(term).clone());
        let (ones, others, whole) =
            (node.children(), fellow.children(), !self.terms.same(one, other));
        let is_alike = ones.len() == others.len() && node.with_children(others) == fellow;
        if !is_alike || self.terms.sort(one) == Sort::Bool {
            return whole;
        }
        match node {
            Node::Arithmetic(Arithmetic::Add, _) | Node::Apply(Function::Concat, _) => {
                self.any(ones, others)
            }
            Node::If(_) => {
                let [test, then, otherwise] = [0, 1, 2].map(|n| self.pair(ones[n], others[n]));
                let branch = self.terms.choose(ones[0], then, otherwise);
                let parts = self.terms.or(test, branch);
                // With no branch in common, one side may just have them the other way round.
                let is_in_step = ones[1] == others[1] || ones[2] == others[2];
                if is_in_step { parts } else { self.terms.and(parts, whole) }
            }
            _ => {
                let parts = self.any(ones, others);
                self.terms.and(parts, whole)
            }
        }
    }
}
