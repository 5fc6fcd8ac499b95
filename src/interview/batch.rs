//! The state of 64 interviews.

use super::operation::{Operation, Registers, Wire};
use super::{LANES, Lanes, each_lane, has_lane};
use crate::circuit::{Circuit, Datum, Node, SlotId, Sort, Term, Terms};
use crate::model::{Type, Value};

/// A text: one of the circuit's constants, or one made in this batch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TextId(pub(super) u32);

impl TextId {
    pub const BLANK: Self = Self(0);
    pub(super) const MADE: u32 = 1 << 31;

    /// Its place among the circuit's constant texts, if it is one.
    #[inline]
    pub fn constant(self) -> Option<usize> {
        (self.0 < Self::MADE).then_some(self.0 as usize)
    }
}

const UNUSED: u32 = u32::MAX;

/// Where a slot's terms are kept.
#[derive(Clone, Debug)]
struct Entry {
    /// The register of `Given`; each option's follows.
    given: usize,
    options: usize,
    typed: Option<(Sort, usize)>,
    /// The lanes in which it is not blank.
    filled: Lanes,
}

#[derive(Clone, Debug)]
pub struct Batch {
    registers: Registers,
    /// By term.
    register_of: Vec<u32>,
    /// By stage.
    operations: Vec<Vec<Operation>>,
    slots: Vec<Entry>,
}

/// Every condition of a finished batch, kept to answer later questions without running it again.
#[derive(Clone, Debug)]
pub struct Truths(Vec<Lanes>);

impl Batch {
    /// A batch that works out who is asked and what is accepted. [`Batch::include`] adds more.
    pub fn new(circuit: &Circuit<'_>) -> Self {
        let (mut batch, terms) = (Self::bare(circuit), &circuit.terms);
        batch.include(terms, circuit.slot_ids().flat_map(|slot| Self::reads(circuit, slot)));
        batch.include(terms, circuit.requirements.iter().map(|requirement| requirement.holds));
        let carried = circuit.carries.iter().map(|&(_, next)| next);
        batch.include(terms, carried.chain([circuit.goes_on]));
        batch
    }

    /// A batch that holds answers, and so far works out nothing.
    pub fn bare(circuit: &Circuit<'_>) -> Self {
        let terms = &circuit.terms;
        let operations = vec![Vec::new(); circuit.slots.len() + 1];
        let register_of = vec![UNUSED; terms.count()];
        let mut batch =
            Self { registers: Registers::default(), register_of, operations, slots: Vec::new() };
        for slot in circuit.slot_ids() {
            let leaves = terms.leaves(slot);
            let given = batch.allocate(terms, leaves.given);
            for picked in leaves.picks() {
                batch.allocate(terms, picked);
            }
            let typed = leaves.typed.map(|typed| (terms.sort(typed), batch.allocate(terms, typed)));
            batch.slots.push(Entry { given, options: leaves.codes.len(), typed, filled: 0 });
        }
        batch
    }

    /// The terms that decide whether a slot is asked, what it offers and what it accepts.
    pub fn reads<'a>(circuit: &'a Circuit<'_>, id: SlotId) -> impl Iterator<Item = Term> + 'a {
        let (slot, terms) = (circuit.slot(id), &circuit.terms);
        ([slot.asked, slot.required, slot.passes].into_iter())
            .chain(slot.offers.iter().map(|offer| offer.offered))
            .chain(terms.leaves(id).codes.iter().copied().filter(|&code| !terms.is_constant(code)))
            .chain(slot.default.iter().flat_map(|default| [default.term, default.code]))
            .chain(slot.profile.iter().map(|&(applies, _)| applies))
    }

    fn allocate(&mut self, terms: &Terms, term: Term) -> usize {
        let register = self.registers.add(terms.sort(term), terms.node(term));
        self.register_of[term.index()] = register as u32;
        register
    }

    /// From the next run on, works out these terms too.
    pub fn include(&mut self, terms: &Terms, roots: impl IntoIterator<Item = Term>) {
        self.register_of.resize(terms.count(), UNUSED);
        self.registers
            .constants
            .extend_from_slice(&terms.texts()[self.registers.constants.len()..]);
        let mut open: Vec<(Term, bool)> = Vec::new();
        for root in roots {
            if self.register_of[root.index()] == UNUSED {
                open.push((root, false));
            }
            while let Some((term, is_ready)) = open.pop() {
                if self.register_of[term.index()] != UNUSED {
                    continue;
                }
                if !is_ready {
                    open.push((term, true));
                    let is_table = matches!(terms.node(term), Node::Cases(..));
                    let needed = terms
                        .node(term)
                        .children()
                        .iter()
                        .filter(|&&child| !is_table || !terms.is_constant(child));
                    open.extend(needed.map(|&child| (child, false)));
                    continue;
                }
                let to = self.allocate(terms, term);
                let picks =
                    terms.node(term).slot().map_or(0, |slot| self.slots[slot.index()].given + 1);
                let operation =
                    Operation::new(terms, term.positive(), to, picks, |child| self.wire(child));
                self.operations[terms.stage(term)].extend(operation);
            }
        }
    }

    #[inline]
    fn wire(&self, term: Term) -> Wire {
        Wire::new(self.register_of[term.index()], term.is_negated())
    }

    /// Blanks every answer, for new respondents.
    pub fn reset(&mut self) {
        for slot in 0..self.slots.len() {
            self.clear(SlotId(slot as u32), Lanes::MAX);
        }
        self.forget_texts();
    }

    /// Frees the texts made so far. Whatever holds one must be answered or settled anew.
    pub fn forget_texts(&mut self) {
        self.registers.forget_texts();
    }

    /// Works out every term whose last slot is this one.
    #[inline]
    pub fn settle(&mut self, slot: SlotId) {
        self.settle_in(slot, Lanes::MAX);
    }

    /// Like [`Batch::settle`], but may leave the other lanes as they are.
    #[inline]
    pub fn settle_in(&mut self, slot: SlotId, lanes: Lanes) {
        for operation in &self.operations[slot.stage()] {
            operation.run(&mut self.registers, lanes);
        }
    }

    /// Starts the next pass of the interviews that have jumped back.
    pub fn carry(&mut self, carries: &[(SlotId, Term)], lanes: Lanes) {
        let registers = &self.registers;
        let read = |&(slot, next): &(SlotId, Term)| match self.slots[slot.index()].typed {
            None => (self.holds(next), None, None),
            Some((Sort::Text, _)) => (0, None, Some(Box::new(*self.texts(next)))),
            Some(_) => (0, Some(Box::new(registers.numbers[self.wire(next).register()])), None),
        };
        let values: Vec<_> = carries.iter().map(read).collect();
        for (&(slot, _), (holds, numbers, texts)) in carries.iter().zip(values) {
            self.clear(slot, lanes);
            for lane in each_lane(lanes) {
                match (&numbers, &texts) {
                    (Some(numbers), _) => self.set_number(slot, lane, numbers[lane]),
                    (_, Some(texts)) => self.set_text(slot, lane, texts[lane]),
                    _ if has_lane(holds, lane) => self.pick(slot, lane, 0),
                    _ => {}
                }
            }
        }
    }

    #[inline]
    pub fn clear(&mut self, slot: SlotId, lanes: Lanes) {
        let entry = &mut self.slots[slot.index()];
        let lanes = lanes & entry.filled;
        if lanes == 0 {
            return;
        }
        entry.filled &= !lanes;
        self.registers.conditions[entry.given..=entry.given + entry.options]
            .iter_mut()
            .for_each(|set| *set &= !lanes);
        match entry.typed {
            Some((Sort::Text, to)) => {
                each_lane(lanes).for_each(|lane| self.registers.texts[to][lane] = TextId::BLANK)
            }
            Some((_, to)) => {
                each_lane(lanes).for_each(|lane| self.registers.numbers[to][lane] = f64::NAN)
            }
            None => {}
        }
    }

    #[inline]
    pub fn pick(&mut self, slot: SlotId, lane: usize, option: usize) {
        self.pick_in(slot, 1 << lane, option);
    }

    #[inline]
    pub fn pick_in(&mut self, slot: SlotId, lanes: Lanes, option: usize) {
        let entry = &mut self.slots[slot.index()];
        entry.filled |= lanes;
        self.registers.conditions[entry.given] |= lanes;
        self.registers.conditions[entry.given + 1 + option] |= lanes;
    }

    /// Picks the options of a multiple choice, and spells them in this order.
    pub fn pick_several(&mut self, terms: &Terms, slot: SlotId, lane: usize, options: &[usize]) {
        options.iter().for_each(|&option| self.pick(slot, lane, option));
        let code = |batch: &Self, option: usize| {
            batch.text_id(terms, terms.leaves(slot).codes[option], lane)
        };
        let text = match *options {
            [one] => code(self, one),
            _ => {
                let codes: smallvec::SmallVec<[TextId; 16]> =
                    options.iter().map(|&option| code(self, option)).collect();
                self.registers.join(&codes)
            }
        };
        self.set_text(slot, lane, text);
    }

    #[inline]
    pub fn set_number(&mut self, slot: SlotId, lane: usize, number: f64) {
        let entry = &mut self.slots[slot.index()];
        if let Some((Sort::Number, to)) = entry.typed {
            entry.filled |= 1 << lane;
            self.registers.numbers[to][lane] = number;
        }
    }

    #[inline]
    pub fn set_text(&mut self, slot: SlotId, lane: usize, text: TextId) {
        let entry = &mut self.slots[slot.index()];
        if let Some((Sort::Text, to)) = entry.typed {
            entry.filled |= 1 << lane;
            self.registers.texts[to][lane] = text;
        }
    }

    #[inline]
    pub fn set_value(&mut self, slot: SlotId, lane: usize, value: &Value<'_>) {
        match value {
            Value::Text(text) => {
                let text = self.registers.keep(text);
                self.set_text(slot, lane, text);
            }
            _ => self.set_number(slot, lane, value.number()),
        }
    }

    /// The lanes in which a slot is not blank.
    #[inline]
    pub fn filled(&self, slot: SlotId) -> Lanes {
        self.slots[slot.index()].filled
    }

    /// The lanes in which each of a slot's options is picked.
    #[inline]
    pub fn picks(&self, slot: SlotId) -> &[Lanes] {
        let entry = &self.slots[slot.index()];
        &self.registers.conditions[entry.given + 1..][..entry.options]
    }

    #[inline]
    pub fn holds(&self, condition: Term) -> Lanes {
        self.registers.holds(self.wire(condition))
    }

    #[inline]
    pub fn numbers(&self, term: Term) -> &[f64; LANES] {
        &self.registers.numbers[self.wire(term).register()]
    }

    #[inline]
    pub fn texts(&self, term: Term) -> &[TextId; LANES] {
        &self.registers.texts[self.wire(term).register()]
    }

    #[inline]
    pub fn text(&self, id: TextId) -> &str {
        self.registers.text(id)
    }

    /// A text term's value. A constant need not have been included.
    #[inline]
    pub fn text_id(&self, terms: &Terms, term: Term, lane: usize) -> TextId {
        if let Node::Text(constant) = *terms.node(term) {
            TextId(constant)
        } else {
            self.texts(term)[lane]
        }
    }

    pub fn value<'a>(&'a self, terms: &'a Terms, term: Term, lane: usize) -> Value<'a> {
        terms.as_value(term).unwrap_or_else(|| match terms.sort(term) {
            Sort::Bool => has_lane(self.holds(term), lane).into(),
            Sort::Number => self.numbers(term)[lane].into(),
            Sort::Text => self.text(self.texts(term)[lane]).into(),
        })
    }

    /// A value as the data layout spells it.
    pub fn spell(&self, terms: &Terms, datum: Datum, lane: usize) -> String {
        let mut spelt = self.value(terms, datum.code, lane).text().to_owned();
        match self.value(terms, datum.term, lane) {
            Value::Text(text) => spelt.push_str(&text),
            Value::Number(number) => datum.ty.write(number, &mut spelt),
            Value::Bool(holds) => Type::Number.write(f64::from(u8::from(holds)), &mut spelt),
        }
        spelt
    }

    /// A slot's answer as the data layout spells it.
    pub fn spell_answer(&self, circuit: &Circuit<'_>, slot: SlotId, lane: usize) -> String {
        let leaves = circuit.terms.leaves(slot);
        let picked = self
            .picks(slot)
            .iter()
            .position(|&lanes| has_lane(lanes, lane))
            .filter(|_| !leaves.several);
        let (ty, term) = match picked {
            Some(option) => (Type::Text, leaves.codes[option]),
            None => (circuit.slot(slot).answer.value_type(), leaves.typed.unwrap_or(Term::NO_TEXT)),
        };
        self.spell(&circuit.terms, Datum::new(ty, term), lane)
    }

    pub fn truths(&self) -> Truths {
        Truths(self.registers.conditions.clone())
    }

    /// Those of `among` where a condition held in an earlier run of this batch, as far as that run
    /// can tell.
    pub fn held(&self, terms: &Terms, truths: &Truths, condition: Term, among: Lanes) -> Lanes {
        let register = self
            .register_of
            .get(condition.index())
            .and_then(|&register| truths.0.get(register as usize));
        match (register, terms.node(condition)) {
            _ if among == 0 => 0,
            (Some(&lanes), _) => among & if condition.is_negated() { !lanes } else { lanes },
            (None, Node::And(all)) if condition.is_negated() => all
                .iter()
                .fold(0, |held, &part| held | self.held(terms, truths, !part, among & !held)),
            (None, Node::And(all)) => {
                all.iter().fold(among, |held, &part| self.held(terms, truths, part, held))
            }
            _ => 0,
        }
    }
}
