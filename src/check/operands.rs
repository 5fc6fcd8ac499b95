//! The operands of a condition, and when each one decides it.

use crate::circuit::{Node, Operand, Probe, Shape, Term, Terms};
use crate::model::{Expr, ExprKind, Span};
use crate::solve::Goal;

/// A longer list was written by a program, and each operand would be weighed against all others.
const MOST_OPERANDS: usize = 1_000;

/// One operand in its place.
#[derive(Clone, Debug)]
pub struct Placed<'a, 'f> {
    pub operand: &'a Operand<'f>,
    pub expr: &'f Expr,
    /// The `and` or `or` that it stands in, through any `not`: true for an `and`.
    pub in_all: Option<bool>,
    /// The condition holds when it does, rather than when it does not.
    pub is_positive: bool,
    /// What the operands around it must be for it to decide the condition, outermost first.
    pub others: Vec<(Span, Term)>,
    /// How many of those stand in its own `and` or `or`.
    pub siblings: usize,
    pub depth: usize,
}

impl Placed<'_, '_> {
    pub fn is_atom(&self) -> bool {
        matches!(self.operand.shape, Shape::Atom(_))
    }

    /// The condition is tested, this operand decides it, and some more holds.
    pub fn decides(&self, probe: &Probe<'_>, also: impl IntoIterator<Item = Term>) -> Goal {
        Goal::at(
            probe.moment,
            also.into_iter().chain(self.others.iter().map(|&(_, term)| term)).chain([probe.when]),
        )
    }
}

/// The whole condition and every operand in it, parents first.
pub fn placed<'a, 'f>(test: &'a Operand<'f>) -> Vec<Placed<'a, 'f>> {
    let mut all = Vec::new();
    if let Some(expr) = test.expr {
        gather(
            Placed {
                operand: test,
                expr,
                in_all: None,
                is_positive: true,
                others: Vec::new(),
                siblings: 0,
                depth: 0,
            },
            &mut all,
        );
    }
    all
}

fn gather<'a, 'f>(outer: Placed<'a, 'f>, all: &mut Vec<Placed<'a, 'f>>) {
    all.push(outer.clone());
    let (parts, is_all) = (outer.operand.parts(), matches!(outer.operand.shape, Shape::And(_)));
    for (n, operand) in parts.iter().enumerate().filter(|_| parts.len() <= MOST_OPERANDS) {
        let Some(expr) = operand.expr else { continue };
        let mut inner = Placed { operand, expr, depth: outer.depth + 1, ..outer.clone() };
        if matches!(outer.operand.shape, Shape::Not(_)) {
            (inner.is_positive, inner.in_all) = (!outer.is_positive, None);
        } else {
            let siblings = parts.iter().enumerate().filter(|&(other, _)| other != n);
            inner
                .others
                .extend(siblings.filter_map(|(_, sibling)| {
                    Some((sibling.expr?.span, sibling.term.is(is_all)))
                }));
            (inner.in_all, inner.siblings) = (Some(is_all), parts.len() - 1);
        }
        gather(inner, all);
    }
}

/// Whether a test only makes sure that there is a value: answered, or not "NaN".
pub fn is_guard(test: &Expr) -> bool {
    match &test.kind {
        ExprKind::Answered(_) | ExprKind::Asked(_) => true,
        ExprKind::Not(inner) | ExprKind::Holds(inner) => is_guard(inner),
        ExprKind::And(parts) => parts.iter().all(is_guard),
        _ => test.children().iter().any(|part| {
            ["NaN", "Invalid Date"].iter().any(|&word| part.kind == ExprKind::Text(word.into()))
        }),
    }
}

/// Whether each part of a condition is, word for word, a part of what is known.
pub fn restates(terms: &Terms, known: Term, condition: Term) -> bool {
    let parts = |term: Term| {
        if let (Node::And(parts), false) = (terms.node(term), term.is_negated()) {
            &parts[..]
        } else {
            &[]
        }
    };
    let mut open = vec![known];
    while let Some(part) = open.pop() {
        if part == condition && part != Term::TRUE {
            return true;
        }
        open.extend(parts(part));
    }
    !parts(condition).is_empty()
        && parts(condition).iter().all(|&part| restates(terms, known, part))
}
