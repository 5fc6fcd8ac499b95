//! Making terms. Each rewrite is exact, so the evaluator and the solver can both rely on it.
//!
//! The main one lifts an operation over a choice: `number(q) < 3` becomes "option 1 or option 2 is
//! picked", and `if(c, 'a', 'b') = 'a'` becomes `c`. Most of a real form ends up as plain logic.

use smallvec::smallvec;

use super::{Arguments, Node, Order, SlotId, Sort, Term, Terms, calculate};
use crate::model::{Arithmetic, Function, Type, Value};

impl Terms {
    pub fn and(&mut self, left: Term, right: Term) -> Term {
        self.all([left, right])
    }

    pub fn or(&mut self, left: Term, right: Term) -> Term {
        !self.all([!left, !right])
    }

    pub fn implies(&mut self, left: Term, right: Term) -> Term {
        !self.all([left, !right])
    }

    pub fn differ(&mut self, left: Term, right: Term) -> Term {
        self.choose(left, !right, right)
    }

    pub fn any(&mut self, terms: impl IntoIterator<Item = Term>) -> Term {
        !self.all(terms.into_iter().map(|term| !term))
    }

    pub fn all(&mut self, terms: impl IntoIterator<Item = Term>) -> Term {
        let mut all: Arguments = terms.into_iter().filter(|&term| term != Term::TRUE).collect();
        all.sort_unstable();
        all.dedup();
        match all[..] {
            [] => Term::TRUE,
            [one] => one,
            [Term::FALSE, ..] => Term::FALSE,
            _ if all.windows(2).any(|pair| pair[0] == !pair[1]) => Term::FALSE,
            _ => self.intern(Node::And(all), |terms, node| terms.push(node, Sort::Bool)),
        }
    }

    /// `then` where the condition holds, else `otherwise`, of any one sort.
    pub fn choose(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        if condition.is_negated() {
            return self.choose(!condition, otherwise, then);
        }
        let branch = |term: Term, taken: usize| match self.node(term) {
            Node::If(parts) if parts[0] == condition => parts[taken],
            _ => term,
        };
        let (then, otherwise) = (branch(then, 1), branch(otherwise, 2));
        if condition == Term::TRUE || then == otherwise {
            return then;
        }
        match (self.sort(then), then, otherwise) {
            (Sort::Bool, Term::TRUE, _) => self.or(condition, otherwise),
            (Sort::Bool, _, Term::TRUE) => self.or(!condition, then),
            (Sort::Bool, ..) => {
                let (then, otherwise) =
                    (self.and(condition, then), self.and(!condition, otherwise));
                self.or(then, otherwise)
            }
            (sort, ..) => self.intern(Node::If([condition, then, otherwise]), |terms, node| {
                terms.push(node, sort)
            }),
        }
    }

    /// The value of the first case whose condition holds.
    pub fn first_of(
        &mut self,
        cases: impl DoubleEndedIterator<Item = (Term, Term)>,
        none: Term,
    ) -> Term {
        cases.rev().fold(none, |rest, (condition, value)| self.choose(condition, value, rest))
    }

    /// How many of the conditions hold.
    pub fn count_of(&mut self, conditions: impl IntoIterator<Item = Term>) -> Term {
        let (zero, one) = (self.number(0.0), self.number(1.0));
        conditions.into_iter().fold(zero, |sum, condition| {
            let counted = self.choose(condition, one, zero);
            self.arithmetic(Arithmetic::Add, sum, counted)
        })
    }

    pub fn answered(&mut self, value: Term) -> Term {
        self.make(Node::Answered([value]))
    }

    pub fn compare(&mut self, order: Order, left: Term, right: Term) -> Term {
        let swap = order == Order::Equal && right < left;
        self.make(Node::Compare(order, if swap { [right, left] } else { [left, right] }))
    }

    pub fn arithmetic(&mut self, operation: Arithmetic, left: Term, right: Term) -> Term {
        self.make(Node::Arithmetic(operation, [left, right]))
    }

    pub fn apply(&mut self, function: Function, arguments: &[Term]) -> Term {
        self.make(Node::Apply(function, arguments.into()))
    }

    /// Whether two terms of one sort have the same value, two blanks included.
    pub fn same(&mut self, left: Term, right: Term) -> Term {
        match self.sort(left) {
            Sort::Bool => !self.differ(left, right),
            Sort::Text => self.apply(Function::Same, &[left.min(right), left.max(right)]),
            Sort::Number => {
                let blanks = [!self.answered(left), !self.answered(right)];
                let (blank, equal) = (self.all(blanks), self.compare(Order::Equal, left, right));
                self.or(blank, equal)
            }
        }
    }

    /// The code of a single choice's picked option.
    pub fn picked_code(&mut self, slot: SlotId) -> Term {
        let values = self.leaves(slot).codes.iter().copied().chain([Term::NO_TEXT]).collect();
        self.make(Node::Cases(slot, values))
    }

    fn intern(&mut self, node: Node, build: impl FnOnce(&mut Self, Node) -> Term) -> Term {
        if let Some(&term) = self.known.get(&node) {
            return term;
        }
        let term = build(self, node.clone());
        self.known.insert(node, term);
        term
    }

    /// The simplest term for a node that is not a slot's own.
    pub fn make(&mut self, node: Node) -> Term {
        let sort = match &node {
            Node::And(all) => return self.all(all.iter().copied()),
            Node::If([condition, then, otherwise]) => {
                return self.choose(*condition, *then, *otherwise);
            }
            Node::Cases(slot, values) if self.sort(values[0]) == Sort::Bool => {
                return self.any_case(*slot, values);
            }
            Node::Cases(_, values) if values.iter().all(|&value| value == values[0]) => {
                return values[0];
            }
            Node::Cases(_, values) => self.sort(values[0]),
            Node::Answered(_) | Node::Compare(..) => Sort::Bool,
            Node::Apply(function, _) => function.signature().result.into(),
            _ => Sort::Number,
        };
        if let Some(value) = self.fold(&node) {
            return self.constant(&value);
        }
        self.intern(node, |terms, node| {
            let simpler = terms.rewrite(&node).or_else(|| terms.lift(&node, sort));
            simpler.unwrap_or_else(|| terms.push(node, sort))
        })
    }

    fn any_case(&mut self, slot: SlotId, values: &[Term]) -> Term {
        let leaves = self.leaves(slot).clone();
        let (&none, values) = values.split_last().unwrap_or((&Term::FALSE, &[]));
        if none == Term::TRUE {
            let opposite: Vec<Term> =
                values.iter().map(|&value| !value).chain([Term::FALSE]).collect();
            return !self.any_case(slot, &opposite);
        }
        let mut cases: Arguments = smallvec![self.and(!leaves.given, none)];
        if values.iter().all(|&value| value == Term::TRUE) {
            cases.push(leaves.given);
        } else {
            let possible = leaves.picks().zip(values).filter(|(_, value)| **value != Term::FALSE);
            cases.extend(possible.map(|(picked, &value)| self.and(picked, value)));
        }
        self.any(cases)
    }

    fn fold(&self, node: &Node) -> Option<Value<'static>> {
        if !node.children().iter().all(|&child| self.is_constant(child)) {
            return None;
        }
        Some(match node {
            Node::Answered([value]) => (!value.is_blank()).into(),
            Node::Compare(order, [a, b]) => {
                order.holds(self.as_number(*a)?, self.as_number(*b)?).into()
            }
            Node::Arithmetic(how, [a, b]) => {
                calculate(*how, self.as_number(*a)?, self.as_number(*b)?).into()
            }
            Node::Apply(function, arguments) => {
                let values: Option<Vec<_>> =
                    arguments.iter().map(|&argument| self.as_value(argument)).collect();
                function.apply(&values?)
            }
            _ => return None,
        })
    }

    fn rewrite(&mut self, node: &Node) -> Option<Term> {
        match *node {
            Node::Compare(_, [a, b]) if a.is_blank() || b.is_blank() => Some(Term::FALSE),
            Node::Compare(Order::Less, [a, b]) if a == b => Some(Term::FALSE),
            Node::Compare(_, [a, b]) if a == b => Some(self.answered(a)),
            Node::Compare(Order::Equal, [a, b]) => {
                self.look_up(a, b).or_else(|| self.look_up(b, a))
            }
            Node::Arithmetic(_, [a, b]) if a.is_blank() || b.is_blank() => Some(Term::NO_NUMBER),
            Node::Arithmetic(Arithmetic::Add, [a, b]) if self.as_number(a) == Some(0.0) => Some(b),
            Node::Arithmetic(Arithmetic::Add | Arithmetic::Subtract, [a, b])
                if self.as_number(b) == Some(0.0) =>
            {
                Some(a)
            }
            Node::Answered([value]) => self.rewrite_answered(value),
            Node::Apply(ref function, ref arguments) => self.rewrite_call(function, arguments),
            _ => None,
        }
    }

    fn rewrite_answered(&mut self, value: Term) -> Option<Term> {
        match self.node(value).clone() {
            Node::Typed(slot) if self.leaves(slot).several => Some(self.leaves(slot).given),
            Node::Typed(slot) if self.leaves(slot).certain => Some(Term::TRUE),
            Node::Ticks(_) | Node::Apply(Function::Length | Function::CountSelected, _) => {
                Some(Term::TRUE)
            }
            Node::Apply(Function::Concat | Function::Least | Function::Greatest, parts) => {
                let answered: Arguments = parts.iter().map(|&part| self.answered(part)).collect();
                Some(self.any(answered))
            }
            Node::Apply(function, one) if function.keeps_blanks() => Some(self.answered(one[0])),
            _ => None,
        }
    }

    /// The slot, if the term is a multiple choice's text.
    pub fn as_multiple(&self, term: Term) -> Option<SlotId> {
        if let Node::Typed(slot) = *self.node(term) {
            self.leaves(slot).several.then_some(slot)
        } else {
            None
        }
    }

    fn rewrite_call(&mut self, function: &Function, arguments: &[Term]) -> Option<Term> {
        let first = *arguments.first()?;
        let spelt = match self.node(first) {
            Node::Apply(Function::Spell(ty), number) => Some((*ty, number[0])),
            _ => None,
        };
        match (function, arguments, spelt) {
            (Function::Cast(_), ..)
            | (Function::Concat | Function::Least | Function::Greatest, [_], _) => Some(first),
            (Function::Number, _, Some((Type::Number, number))) => Some(number),
            (Function::Number, ..) => {
                // Two codes with a space between them spell no number.
                let slot =
                    self.as_multiple(first).filter(|&slot| self.leaves(slot).codes.len() <= 200)?;
                let (leaves, ticks, one) =
                    (self.leaves(slot).clone(), self.make(Node::Ticks(slot)), self.number(1.0));
                let numbers: Vec<Term> = leaves
                    .codes
                    .iter()
                    .map(|&code| self.apply(Function::Number, &[code]))
                    .collect();
                let number = self.first_of(
                    leaves.picks().collect::<Vec<_>>().into_iter().zip(numbers),
                    Term::NO_NUMBER,
                );
                let is_alone = self.compare(Order::AtMost, ticks, one);
                Some(self.choose(is_alone, number, Term::NO_NUMBER))
            }
            (_, _, Some((Type::DateTime, moment))) if function.reads_a_date() => Some(moment),
            (_, _, Some((Type::Date, day))) if function.reads_a_date() => {
                Some(self.apply(Function::Floor, &[day]))
            }
            (Function::Concat, ..) if arguments.contains(&Term::NO_TEXT) => {
                let parts: Arguments =
                    arguments.iter().copied().filter(|part| !part.is_blank()).collect();
                Some(self.apply(Function::Concat, &parts))
            }
            (Function::Near, &[a, b], _) => {
                let gap = self.arithmetic(Arithmetic::Subtract, a, b);
                let (low, high) = (self.number(-Function::NEAR), self.number(Function::NEAR));
                let within =
                    [self.compare(Order::Less, low, gap), self.compare(Order::Less, gap, high)];
                Some(self.all(within))
            }
            (Function::Days, &[from, to], _) => {
                let [from, to] = [from, to].map(|date| self.apply(Function::Floor, &[date]));
                Some(self.arithmetic(Arithmetic::Subtract, to, from))
            }
            (Function::Same, &[a, b], _) => {
                self.rewrite_same(a, b).or_else(|| self.rewrite_same(b, a))
            }
            (Function::CountSelected, ..) => {
                self.as_multiple(first).map(|slot| self.make(Node::Ticks(slot)))
            }
            (Function::Selected, &[list, code], _) => {
                let plain = self.as_text(code).is_some_and(|code| !code.contains(' '));
                let leaves = self.leaves(self.as_multiple(list).filter(|_| plain)?).clone();
                if let Some(ticked) = self.look_up(list, code) {
                    return Some(ticked);
                }
                let holds = leaves.picks().zip(leaves.codes.iter()).map(|(picked, &option)| {
                    let has_code = self.apply(Function::Selected, &[option, code]);
                    self.and(picked, has_code)
                });
                let holds: Arguments = holds.filter(|&term| term != Term::FALSE).collect();
                Some(self.any(holds))
            }
            _ => None,
        }
    }

    fn rewrite_same(&mut self, value: Term, other: Term) -> Option<Term> {
        if value == other {
            return Some(Term::TRUE);
        }
        if other.is_blank() {
            return Some(!self.answered(value));
        }
        let text = self.as_text(other)?;
        match *self.node(value) {
            Node::Cases(..) => self.look_up(value, other),
            Node::Apply(Function::Spell(ty @ (Type::Number | Type::Date)), ref number) => {
                let number = number[0];
                let spelt_so =
                    |parsed: &f64| Function::Spell(ty).apply(&[(*parsed).into()]).text() == text;
                let parsed = self.number(ty.parse(text).filter(spelt_so).unwrap_or(f64::NAN));
                let number =
                    if ty == Type::Date { self.apply(Function::Floor, &[number]) } else { number };
                Some(self.compare(Order::Equal, number, parsed))
            }
            _ => None,
        }
    }

    /// Moves an operation whose other arguments are constant inside an `If` or `Cases`.
    fn lift(&mut self, node: &Node, sort: Sort) -> Option<Term> {
        let mut varying =
            node.children().iter().enumerate().filter(|(_, child)| !self.is_constant(**child));
        let (position, &child) = varying.next().filter(|_| !matches!(node, Node::Cases(..)))?;
        if varying.next().is_some() {
            return None;
        }
        let mut arguments: Arguments = node.children().into();
        let mut on = |terms: &mut Self, value: Term| {
            arguments[position] = value;
            terms.make(node.with_children(&arguments))
        };
        let converts = match node {
            Node::Apply(Function::Number | Function::CountSelected, _) => true,
            Node::Apply(function, _) => function.reads_a_date(),
            _ => false,
        };
        match self.node(child).clone() {
            Node::If([condition, then, otherwise])
                if sort == Sort::Bool
                    || converts
                    || self.is_constant(then)
                    || self.is_constant(otherwise) =>
            {
                let (then, otherwise) = (on(self, then), on(self, otherwise));
                Some(self.choose(condition, then, otherwise))
            }
            Node::Cases(slot, values) => {
                let values = values.iter().map(|&value| on(self, value)).collect();
                Some(self.make(Node::Cases(slot, values)))
            }
            _ => None,
        }
    }
}
