//! One hash-consed graph of terms over the answers. The evaluator runs it and the solver encodes it.

mod lookup;
mod simplify;
mod substitution;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub use substitution::Substitution;

use crate::model::{Arithmetic, Function, Type, Value};

/// A node of the graph. A condition carries its negation in the lowest bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(u32);

impl Term {
    pub const TRUE: Term = Term(0);
    pub const FALSE: Term = Term(1);
    pub const NO_NUMBER: Term = Term(2);
    pub const NO_TEXT: Term = Term(4);

    pub fn from_bool(holds: bool) -> Self {
        if holds { Self::TRUE } else { Self::FALSE }
    }

    pub fn blank(sort: Sort) -> Self {
        match sort {
            Sort::Bool => Self::FALSE,
            Sort::Number => Self::NO_NUMBER,
            Sort::Text => Self::NO_TEXT,
        }
    }

    pub fn is_blank(self) -> bool {
        self == Self::NO_NUMBER || self == Self::NO_TEXT
    }

    #[inline]
    pub fn index(self) -> usize {
        (self.0 >> 1) as usize
    }

    #[inline]
    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    #[must_use]
    pub fn positive(self) -> Self {
        Self(self.0 & !1)
    }

    /// This condition if `holds`, and otherwise its negation.
    #[must_use]
    pub fn is(self, holds: bool) -> Self {
        Self(self.0 ^ u32::from(!holds))
    }
}

impl std::ops::Not for Term {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// A place where an answer or another outside value enters, numbered in the order of asking.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SlotId(pub u32);

impl SlotId {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// The [stage](Terms::stage) of the terms that can be worked out once this is answered.
    #[inline]
    pub fn stage(self) -> usize {
        self.index() + 1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    Bool,
    Number,
    Text,
}

impl From<Type> for Sort {
    fn from(ty: Type) -> Self {
        match ty {
            Type::Bool => Self::Bool,
            Type::Text => Self::Text,
            Type::Number | Type::Date | Type::DateTime | Type::Time => Self::Number,
        }
    }
}

/// A comparison of numbers, false if either is unanswered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    Less,
    AtMost,
    Equal,
}

impl Order {
    #[inline]
    pub fn holds(self, left: f64, right: f64) -> bool {
        match self {
            Self::Less => left < right,
            Self::AtMost => left <= right,
            Self::Equal => left == right,
        }
    }
}

#[inline]
pub fn calculate(operation: Arithmetic, left: f64, right: f64) -> f64 {
    match operation {
        Arithmetic::Add => left + right,
        Arithmetic::Subtract => left - right,
        Arithmetic::Multiply => left * right,
        Arithmetic::Divide if right == 0.0 => f64::NAN,
        Arithmetic::Divide | Arithmetic::Ratio => left / right,
        Arithmetic::Modulo => left % right,
    }
}

pub type Arguments = SmallVec<[Term; 4]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    True,
    /// The bits of a constant.
    Number(u64),
    /// A constant, by its place in [`Terms::texts`].
    Text(u32),
    /// Whether any of a slot's options is picked.
    Given(SlotId),
    Picked(SlotId, u32),
    /// A slot's number or text. For a multiple choice, the picked codes joined by spaces.
    Typed(SlotId),
    /// How many options are picked.
    Ticks(SlotId),
    /// A value for each option of a single choice, and last the value if none is picked.
    Cases(SlotId, Arc<[Term]>),
    And(Arguments),
    /// Over numbers or texts.
    If([Term; 3]),
    Answered([Term; 1]),
    Compare(Order, [Term; 2]),
    Arithmetic(Arithmetic, [Term; 2]),
    Apply(Function, Arguments),
}

impl Node {
    pub fn children(&self) -> &[Term] {
        match self {
            Self::And(all) | Self::Apply(_, all) => all,
            Self::Cases(_, values) => values,
            Self::If(three) => three,
            Self::Answered(one) => one,
            Self::Compare(_, two) | Self::Arithmetic(_, two) => two,
            _ => &[],
        }
    }

    /// The slot that this node reads directly.
    pub fn slot(&self) -> Option<SlotId> {
        match *self {
            Self::Given(slot) | Self::Picked(slot, _) | Self::Typed(slot) => Some(slot),
            Self::Ticks(slot) | Self::Cases(slot, _) => Some(slot),
            _ => None,
        }
    }

    /// The same operation on other terms.
    #[must_use]
    pub fn with_children(&self, new: &[Term]) -> Self {
        match self {
            Self::And(_) => Self::And(new.into()),
            Self::Apply(function, _) => Self::Apply(function.clone(), new.into()),
            Self::Cases(slot, _) => Self::Cases(*slot, new.into()),
            Self::If(_) => Self::If([new[0], new[1], new[2]]),
            Self::Answered(_) => Self::Answered([new[0]]),
            Self::Compare(order, _) => Self::Compare(*order, [new[0], new[1]]),
            Self::Arithmetic(operation, _) => Self::Arithmetic(*operation, [new[0], new[1]]),
            leaf => leaf.clone(),
        }
    }
}

/// The terms through which a slot is read. All are blank or false where it was not asked.
#[derive(Clone, Debug)]
pub struct Leaves {
    /// Each option's code.
    pub codes: Arc<[Term]>,
    pub several: bool,
    /// Its number or text, if it has one.
    pub typed: Option<Term>,
    /// The options' terms follow this one.
    pub given: Term,
    /// The typed value is never blank.
    pub certain: bool,
}

impl Leaves {
    pub fn picked(&self, option: usize) -> Term {
        Term(self.given.0 + 2 * (option as u32 + 1))
    }

    pub fn picks(&self) -> impl Iterator<Item = Term> + use<> {
        let given = self.given;
        (1..=self.codes.len() as u32).map(move |option| Term(given.0 + 2 * option))
    }
}

#[derive(Clone, Debug)]
struct Entry {
    node: Node,
    sort: Sort,
    stage: u32,
}

#[derive(Clone, Debug)]
pub struct Terms {
    entries: Vec<Entry>,
    /// What each node that was ever asked for simplified to.
    known: FxHashMap<Node, Term>,
    leaves: Vec<Leaves>,
    texts: Vec<Arc<str>>,
    text_terms: FxHashMap<Arc<str>, Term>,
    /// For each long list that has been searched.
    indexes: FxHashMap<Term, Option<lookup::Index>>,
}

impl Default for Terms {
    fn default() -> Self {
        let mut terms = Self {
            entries: Vec::new(),
            known: FxHashMap::default(),
            leaves: Vec::new(),
            texts: Vec::new(),
            text_terms: FxHashMap::default(),
            indexes: FxHashMap::default(),
        };
        terms.push(Node::True, Sort::Bool);
        terms.push(Node::Number(f64::NAN.to_bits()), Sort::Number);
        terms.text("");
        terms
    }
}

impl Terms {
    pub fn count(&self) -> usize {
        self.entries.len()
    }

    /// Every term from the nth on, each after its children.
    pub fn from(&self, first: usize) -> impl Iterator<Item = Term> + use<> {
        (first..self.count()).map(|index| Term(2 * index as u32))
    }

    #[inline]
    pub fn node(&self, term: Term) -> &Node {
        &self.entries[term.index()].node
    }

    pub fn sort(&self, term: Term) -> Sort {
        self.entries[term.index()].sort
    }

    /// How many slots must have been passed before the term can be worked out.
    #[inline]
    pub fn stage(&self, term: Term) -> usize {
        self.entries[term.index()].stage as usize
    }

    #[inline]
    pub fn leaves(&self, slot: SlotId) -> &Leaves {
        &self.leaves[slot.index()]
    }

    /// The constant texts. The first is the blank.
    #[inline]
    pub fn texts(&self) -> &[Arc<str>] {
        &self.texts
    }

    fn push(&mut self, node: Node, sort: Sort) -> Term {
        let own = node.slot().map_or(0, SlotId::stage);
        let stage =
            node.children().iter().map(|&child| self.stage(child)).fold(own, usize::max) as u32;
        self.entries.push(Entry { node, sort, stage });
        Term(2 * (self.entries.len() as u32 - 1))
    }

    /// Adds the next slot.
    pub fn declare(
        &mut self,
        codes: Arc<[Term]>,
        several: bool,
        typed: Option<Sort>,
        certain: bool,
    ) -> SlotId {
        let slot = SlotId(self.leaves.len() as u32);
        let typed = typed.map(|sort| self.push(Node::Typed(slot), sort));
        let given = self.push(Node::Given(slot), Sort::Bool);
        for option in 0..codes.len() as u32 {
            self.push(Node::Picked(slot, option), Sort::Bool);
        }
        self.leaves.push(Leaves { codes, several, typed, given, certain });
        slot
    }

    pub fn number(&mut self, number: f64) -> Term {
        // Adding zero makes -0 and 0 one term.
        if number.is_nan() {
            Term::NO_NUMBER
        } else {
            self.make(Node::Number((number + 0.0).to_bits()))
        }
    }

    pub fn text(&mut self, text: &str) -> Term {
        if let Some(&term) = self.text_terms.get(text) {
            return term;
        }
        let term = self.push(Node::Text(self.texts.len() as u32), Sort::Text);
        let text: Arc<str> = text.into();
        self.texts.push(text.clone());
        self.text_terms.insert(text, term);
        term
    }

    pub fn constant(&mut self, value: &Value<'_>) -> Term {
        match value {
            Value::Bool(holds) => Term::from_bool(*holds),
            Value::Number(number) => self.number(*number),
            Value::Text(text) => self.text(text),
        }
    }

    #[inline]
    pub fn is_constant(&self, term: Term) -> bool {
        self.stage(term) == 0
    }

    pub fn as_value(&self, term: Term) -> Option<Value<'_>> {
        match *self.node(term) {
            Node::True => Some((term == Term::TRUE).into()),
            Node::Number(bits) => Some(f64::from_bits(bits).into()),
            Node::Text(text) => Some((&*self.texts[text as usize]).into()),
            _ => None,
        }
    }

    pub fn as_number(&self, term: Term) -> Option<f64> {
        if let Node::Number(bits) = *self.node(term) { Some(f64::from_bits(bits)) } else { None }
    }

    pub fn as_text(&self, term: Term) -> Option<&str> {
        if let Node::Text(text) = *self.node(term) {
            Some(&self.texts[text as usize])
        } else {
            None
        }
    }

    /// The terms that `roots` are made of, children first, down to those of an earlier `stage`.
    pub fn cone(&self, roots: impl IntoIterator<Item = Term>, stage: usize) -> Vec<Term> {
        let mut seen = FxHashSet::default();
        let mut open: Vec<Term> = roots.into_iter().collect();
        while let Some(term) = open.pop() {
            if self.stage(term) >= stage && seen.insert(term.positive()) {
                open.extend(self.node(term).children());
            }
        }
        let mut cone: Vec<Term> = seen.into_iter().collect();
        cone.sort_unstable();
        cone
    }

    /// The slots that `roots` read, in order.
    pub fn support(&self, roots: impl IntoIterator<Item = Term>) -> Vec<SlotId> {
        let mut slots: Vec<_> =
            self.cone(roots, 1).iter().filter_map(|&term| self.node(term).slot()).collect();
        slots.sort_unstable();
        slots.dedup();
        slots
    }
}
