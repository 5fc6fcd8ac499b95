//! What it takes to make a condition hold, as clauses over demands.
//!
//! A demand is "this condition is to hold". Its negation is not the opposite demand but
//! indifference, so a model pins only the answers that matter and leaves the rest to chance.
//! Choices are reasoned about. Numbers and texts are borrowed from the [stock](super::stock): a test
//! of one answer takes a value for which it held, and a calculation takes all that it read from
//! one respondent. So the clauses allow too little rather than too much, and prove nothing.

use rustc_hash::FxHashMap;

use super::search::{Literal, Search};
use super::stock::Member;
use crate::circuit::{Cause, Circuit, Node, Order, Origin, SlotId, Sort, Term};
use crate::model::Value;
use crate::plan::aim::at_least;
use crate::sample::{Course, Dice, Obstacle, Pin};

/// The respondents from whom one result of a calculation may be borrowed.
const MOST_LENDERS: usize = 12;
/// A count of ticks is reasoned about up to here.
const MOST_TICKS: f64 = 8.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Demand {
    Holds(Term),
    /// As far as choices and blanks go. The walk is left to find numbers and texts that fit.
    Roughly(Term),
    /// A value is what it was for a member of the stock.
    Borrowed(Term, usize),
    /// A slot is not asked, or its answer is accepted.
    Accepted(SlotId),
}

/// The values of a slot that its own tests do not tell apart.
struct Class {
    demand: Literal,
    members: Vec<usize>,
}

#[derive(Default)]
struct Typed {
    tests: Vec<Term>,
    classes: Option<Vec<Class>>,
    values: Vec<(Value<'static>, Literal)>,
    rivals: Option<u32>,
}

pub struct Demands {
    pub search: Search,
    known: FxHashMap<Demand, Literal>,
    /// Those whose clauses are still to be made.
    open: Vec<(Demand, Literal)>,
    /// For the terms that read nothing but one typed answer.
    sole: FxHashMap<Term, SlotId>,
    typed: FxHashMap<SlotId, Typed>,
    /// By slot: the group of its options and its typed answer.
    rivals: FxHashMap<SlotId, u32>,
    /// The demands on slots' own terms.
    leaves: Vec<(Term, Literal)>,
}

/// What the clauses are made from.
pub struct Material<'a, 'f> {
    pub circuit: &'a mut Circuit<'f>,
    /// The later ones lend first.
    pub stock: &'a [Member],
}

impl Demands {
    /// `read` is all that may be demanded, children first.
    pub fn new(from: &mut Material<'_, '_>, read: &[Term]) -> Self {
        let (known, open, sole, typed, rivals, leaves) = Default::default();
        let mut demands = Self { search: Search::new(), known, open, sole, typed, rivals, leaves };
        let terms = &from.circuit.terms;
        for &term in read {
            let varying =
                terms.node(term).children().iter().filter(|&&child| !terms.is_constant(child));
            let slot = match *terms.node(term) {
                Node::Typed(slot) => Some(slot)
                    .filter(|_| !terms.leaves(slot).several && kept(from.circuit, slot).is_none()),
                Node::And(_) | Node::If(_) | Node::Cases(..) => None,
                _ => varying
                    .map(|child| demands.sole.get(child).copied())
                    .reduce(|a, b| a.filter(|_| a == b))
                    .flatten(),
            };
            demands.sole.extend(slot.map(|slot| (term, slot)));
            if let Some(slot) = slot.filter(|_| terms.sort(term) == Sort::Bool) {
                demands.typed.entry(slot).or_default().tests.push(term);
            }
        }
        for requirement in from.circuit.requirements.clone() {
            let is_strict =
                matches!(requirement.cause, Cause::Depth(_) | Cause::Unrolling | Cause::Only);
            let demand = if is_strict { Demand::Holds } else { Demand::Roughly };
            let always = demands.literal(demand(requirement.holds));
            demands.search.add(vec![always]);
        }
        demands.complete(from);
        demands
    }

    pub fn demand(&mut self, from: &mut Material<'_, '_>, condition: Term) -> Literal {
        let literal = self.literal(Demand::Holds(condition));
        self.complete(from);
        literal
    }

    /// Stops leaving to the walk what it could not get past. Gives whether that is news.
    pub fn heed(&mut self, from: &mut Material<'_, '_>, obstacle: Obstacle) -> bool {
        let holds = match obstacle {
            Obstacle::Answer(id) => {
                let slot = &from.circuit.slots[id.index()];
                from.circuit.terms.implies(slot.asked, slot.passes)
            }
            Obstacle::Requirement(n) => from.circuit.requirements[n].holds,
            _ => return false,
        };
        let always = self.demand(from, holds);
        let is_news = !self.search.is_certain(always);
        self.search.add(vec![always]);
        is_news
    }

    /// The answers that the last search demands.
    pub fn course(&self, from: &Material<'_, '_>, dice: &mut Dice) -> Course {
        let (terms, mut course) = (&from.circuit.terms, Course::default());
        for &(term, _) in self.leaves.iter().filter(|&&(_, demand)| self.search.holds(demand)) {
            let Some(slot) = terms.node(term).slot().or(self.sole.get(&term.positive()).copied())
            else {
                continue;
            };
            let pin: &mut Pin = course.pins.entry(slot).or_default();
            match *terms.node(term) {
                Node::Picked(_, option) if term.is_negated() => pin.unpicked.push(option as usize),
                Node::Picked(_, option) => pin.picked.push(option as usize),
                Node::Given(_) => pin.given = Some(!term.is_negated()),
                _ => pin.typed = Some(!term.is_negated()),
            }
        }
        for (&slot, typed) in &self.typed {
            let Some(class) =
                typed.classes.iter().flatten().find(|class| self.search.holds(class.demand))
            else {
                continue;
            };
            let exact = typed
                .values
                .iter()
                .find(|(_, demand)| self.search.holds(*demand))
                .map(|(value, _)| value);
            let any = dice
                .one_of(&class.members)
                .and_then(|&member| from.stock[member].values.get(&slot));
            course.pins.entry(slot).or_default().value = exact.or(any).cloned();
        }
        course
    }

    fn literal(&mut self, demand: Demand) -> Literal {
        match demand {
            Demand::Holds(Term::TRUE) | Demand::Roughly(Term::TRUE) => Literal::TRUE,
            Demand::Holds(Term::FALSE) | Demand::Roughly(Term::FALSE) => Literal::FALSE,
            _ => *self.known.entry(demand).or_insert_with(|| {
                let literal = self.search.variable();
                self.open.push((demand, literal));
                literal
            }),
        }
    }

    fn all(&mut self, own: Literal, demands: impl IntoIterator<Item = Demand>) {
        for demand in demands {
            let part = self.literal(demand);
            self.search.implies(own, part);
        }
    }

    fn any(&mut self, own: Literal, demands: impl IntoIterator<Item = Demand>) {
        let options = demands.into_iter().map(|demand| self.literal(demand)).collect();
        self.search.implies_any(own, options);
    }

    fn complete(&mut self, from: &mut Material<'_, '_>) {
        while let Some((demand, own)) = self.open.pop() {
            match demand {
                Demand::Holds(term) => {
                    if let Some(&opposite) = self.known.get(&Demand::Holds(!term)) {
                        self.search.implies(own, !opposite);
                    }
                    self.condition(from, own, term, true);
                }
                Demand::Roughly(term) => self.condition(from, own, term, false),
                Demand::Borrowed(term, member) => self.borrow(from, own, term, member),
                Demand::Accepted(id) => {
                    let slot = from.circuit.slot(id);
                    self.any(own, [Demand::Roughly(slot.passes), Demand::Roughly(!slot.asked)]);
                }
            }
        }
    }

    fn condition(
        &mut self,
        from: &mut Material<'_, '_>,
        own: Literal,
        term: Term,
        is_strict: bool,
    ) {
        let part = if is_strict { Demand::Holds } else { Demand::Roughly };
        let terms = &from.circuit.terms;
        let is_filled = matches!(terms.node(term), Node::Answered([value]) if matches!(terms.node(*value), Node::Typed(_)));
        let sole = self.sole.get(&term.positive()).copied();
        match (terms.node(term).clone(), sole) {
            (Node::And(all), _) if term.is_negated() => {
                self.any(own, all.iter().map(|&one| part(!one)))
            }
            (Node::And(all), _) => self.all(own, all.iter().map(|&one| part(one))),
            (Node::Picked(..) | Node::Given(_), _) if !is_strict => {
                self.all(own, [Demand::Holds(term)])
            }
            _ if is_filled && !is_strict && sole.is_some() => self.all(own, [Demand::Holds(term)]),
            (Node::Picked(slot, _) | Node::Given(slot), _) => self.leaf(from, own, term, slot),
            (_, Some(slot)) if is_filled => self.leaf(from, own, term, slot),
            _ => match (ticks(from.circuit, term), sole) {
                (Some(counted), _) => self.all(own, [part(counted)]),
                _ if !is_strict => {}
                (_, Some(slot)) => self.test_of(from, own, term, slot),
                _ => {
                    let lenders =
                        (0..from.stock.len()).rev().filter(|&nth| from.stock[nth].holds(term));
                    self.any(
                        own,
                        lenders
                            .take(MOST_LENDERS)
                            .map(|nth| Demand::Borrowed(term.positive(), nth)),
                    );
                }
            },
        }
    }

    /// That an option is picked, that any is, or that something is typed in; or the opposite.
    fn leaf(&mut self, from: &mut Material<'_, '_>, own: Literal, term: Term, id: SlotId) {
        let (slot, leaves) = (from.circuit.slot(id), from.circuit.terms.leaves(id));
        self.leaves.push((term, own));
        if term.is_negated() {
            return self.all(own, [Demand::Accepted(id)]);
        } else if matches!(slot.origin, Origin::Free | Origin::Resumed(_)) {
            return self.search.add(vec![!own]);
        }
        self.all(own, [Demand::Holds(slot.asked), Demand::Roughly(slot.passes)]);
        if term == leaves.given {
            return self.any(own, leaves.picks().map(Demand::Holds));
        } else if from.circuit.terms.node(term).slot().is_some() {
            self.all(own, [Demand::Holds(leaves.given)]);
        }
        if !leaves.several {
            // A demand may hold already, so a new variable stands for it among its rivals.
            let (group, member) = (
                *self.rivals.entry(id).or_insert_with(|| self.search.group()),
                self.search.variable(),
            );
            self.search.join(group, member);
            self.search.implies(own, member);
        }
    }

    /// A test of one typed answer holds.
    fn test_of(&mut self, from: &mut Material<'_, '_>, own: Literal, test: Term, slot: SlotId) {
        let Some(typed) = from.circuit.terms.leaves(slot).typed else { return };
        let fits = |class: &&Class| from.stock[class.members[0]].holds(test);
        self.classify(from, slot, typed);
        let classes =
            self.typed.get(&slot).and_then(|typed| typed.classes.as_ref()).into_iter().flatten();
        let (fitting, others): (Vec<&Class>, Vec<&Class>) = classes.partition(fits);
        let (mut options, others): (Vec<_>, Vec<_>) =
            (fitting.iter().map(|c| c.demand).collect(), others.iter().map(|c| c.demand).collect());
        others.into_iter().for_each(|other| self.search.implies(own, !other));
        let terms = &mut from.circuit.terms;
        if terms.replace(test, typed, Term::blank(terms.sort(typed))) == Term::TRUE {
            options.push(self.literal(Demand::Holds(!terms.answered(typed))));
        }
        self.search.implies_any(own, options);
    }

    fn classify(&mut self, from: &mut Material<'_, '_>, slot: SlotId, typed: Term) {
        let filled = self.literal(Demand::Holds(from.circuit.terms.answered(typed)));
        let known = self.typed.entry(slot).or_default();
        if known.classes.is_some() {
            return;
        }
        let (mut places, mut classes, group) =
            (FxHashMap::default(), Vec::new(), self.search.group());
        for (nth, member) in
            from.stock.iter().enumerate().filter(|(_, member)| member.values.contains_key(&slot))
        {
            let results: Vec<bool> = known.tests.iter().map(|&test| member.holds(test)).collect();
            let place = *places.entry(results).or_insert_with(|| {
                let demand = self.search.variable();
                self.search.join(group, demand);
                self.search.implies(demand, filled);
                classes.push(Class { demand, members: Vec::new() });
                classes.len() - 1
            });
            classes[place].members.push(nth);
        }
        known.classes = Some(classes);
    }

    fn borrow(&mut self, from: &mut Material<'_, '_>, own: Literal, term: Term, nth: usize) {
        let (terms, member) = (&from.circuit.terms, &from.stock[nth]);
        let as_there = |part: Term| match terms.sort(part) {
            _ if terms.is_constant(part) => Demand::Holds(Term::TRUE),
            Sort::Bool => Demand::Holds(part.is(member.holds(part))),
            _ => Demand::Borrowed(part, nth),
        };
        match *terms.node(term) {
            Node::If([test, then, otherwise]) => {
                self.all(
                    own,
                    [test, if member.holds(test) { then } else { otherwise }].map(as_there),
                );
            }
            Node::Cases(slot, ref values) => {
                let leaves = terms.leaves(slot);
                let picked = leaves.picks().position(|pick| member.holds(pick));
                let pick = picked.map_or(leaves.given, |option| leaves.picked(option));
                self.all(own, [pick, values[picked.unwrap_or(values.len() - 1)]].map(as_there));
            }
            Node::Typed(slot) | Node::Ticks(slot) if terms.leaves(slot).several => {
                self.all(own, terms.leaves(slot).picks().map(as_there));
            }
            Node::Typed(slot) => match kept(from.circuit, slot) {
                Some(default) => {
                    self.all(own, [default, from.circuit.slot(slot).asked].map(as_there))
                }
                None => self.borrow_value(from, own, term, slot, nth),
            },
            ref node => self.all(own, node.children().iter().map(|&part| as_there(part))),
        }
    }

    fn borrow_value(
        &mut self,
        from: &mut Material<'_, '_>,
        own: Literal,
        typed: Term,
        slot: SlotId,
        nth: usize,
    ) {
        let Some(value) = from.stock[nth].values.get(&slot) else {
            return self.all(own, [Demand::Holds(!from.circuit.terms.answered(typed))]);
        };
        self.classify(from, slot, typed);
        let known = self.typed.entry(slot).or_default();
        let exact = known.values.iter().find(|(other, _)| other == value).map(|&(_, exact)| exact);
        let exact = exact.unwrap_or_else(|| {
            let exact = self.search.variable();
            let rivals = *known.rivals.get_or_insert_with(|| self.search.group());
            self.search.join(rivals, exact);
            let class = known
                .classes
                .iter()
                .flatten()
                .find(|class| class.members.binary_search(&nth).is_ok());
            self.search.implies(exact, class.map_or(Literal::FALSE, |class| class.demand));
            known.values.push((value.clone(), exact));
            exact
        });
        self.search.implies(own, exact);
    }
}

/// In a plain interview, an answer that is worked out counts as that calculation.
fn kept(circuit: &Circuit<'_>, slot: SlotId) -> Option<Term> {
    circuit.setting.is_plain.then(|| circuit.worked_out(slot)).flatten()
}

/// A comparison of the number of ticks with a small constant, in terms of the options.
fn ticks(circuit: &mut Circuit<'_>, test: Term) -> Option<Term> {
    let terms = &mut circuit.terms;
    let &Node::Compare(order, [left, right]) = terms.node(test) else { return None };
    let is_left = terms.is_constant(right);
    let (count, limit) =
        if is_left { (left, terms.as_number(right)?) } else { (right, terms.as_number(left)?) };
    let (&Node::Ticks(slot), true) = (terms.node(count), limit <= MOST_TICKS) else { return None };
    let picks: Vec<Term> = terms.leaves(slot).picks().collect();
    let reaches = at_least(terms, &picks, limit.ceil().max(0.0) as usize);
    let exceeds = at_least(terms, &picks, (limit.floor() + 1.0).max(0.0) as usize);
    let holds = match (order, is_left) {
        (Order::Equal, _) => terms.and(reaches, !exceeds),
        (Order::Less, true) => !reaches,
        (Order::AtMost, true) => !exceeds,
        (Order::Less, false) => exceeds,
        (Order::AtMost, false) => reaches,
    };
    Some(holds.is(!test.is_negated()))
}
