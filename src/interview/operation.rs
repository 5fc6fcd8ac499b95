//! Terms as operations on registers of 64 lanes.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{LANES, Lanes, TextId, by_lane, each_lane, has_lane, lanes_where};
use crate::circuit::{Node, Order, Sort, Term, Terms, calculate};
use crate::model::{Arithmetic, Function, Value};

/// So many lanes are worked out faster one by one than all together.
const FEW_LANES: u32 = 8;

/// A register, negated or not if it holds a condition.
#[derive(Clone, Copy, Debug)]
pub struct Wire(u32);

impl Wire {
    #[inline]
    pub fn new(register: u32, negated: bool) -> Self {
        Self(register << 1 | u32::from(negated))
    }

    #[inline]
    pub fn register(self) -> usize {
        (self.0 >> 1) as usize
    }
}

#[derive(Clone, Debug, Default)]
pub struct Registers {
    pub conditions: Vec<Lanes>,
    pub numbers: Vec<[f64; LANES]>,
    pub texts: Vec<[TextId; LANES]>,
    pub constants: Vec<Arc<str>>,
    /// The texts made in this run, end to end, and where each lies.
    made: String,
    spans: Vec<(u32, u32)>,
}

impl Registers {
    /// A new register, holding the node's value if it is a constant and otherwise a blank.
    pub fn add(&mut self, sort: Sort, node: &Node) -> usize {
        fn push<T>(registers: &mut Vec<T>, value: T) -> usize {
            registers.push(value);
            registers.len() - 1
        }
        match (sort, node) {
            (Sort::Bool, _) => {
                push(&mut self.conditions, if *node == Node::True { Lanes::MAX } else { 0 })
            }
            (Sort::Number, _) => push(&mut self.numbers, [number_of(node); LANES]),
            (Sort::Text, _) => push(&mut self.texts, [text_of(node); LANES]),
        }
    }

    #[inline]
    pub fn holds(&self, wire: Wire) -> Lanes {
        self.conditions[wire.register()] ^ 0u64.wrapping_sub(u64::from(wire.0 & 1))
    }

    #[inline]
    pub fn text(&self, id: TextId) -> &str {
        match id.constant() {
            Some(constant) => &self.constants[constant],
            None => &self.made[self.span(id)],
        }
    }

    #[inline]
    pub fn keep(&mut self, text: &str) -> TextId {
        let start = self.made.len();
        self.made.push_str(text);
        self.made_since(start)
    }

    /// The texts with spaces between.
    pub fn join(&mut self, parts: &[TextId]) -> TextId {
        let start = self.made.len();
        for &part in parts {
            if self.made.len() > start {
                self.made.push(' ');
            }
            self.append(part);
        }
        self.made_since(start)
    }

    #[inline]
    fn append(&mut self, text: TextId) {
        match text.constant() {
            Some(0) => {}
            Some(constant) => self.made.push_str(&self.constants[constant]),
            None => self.made.extend_from_within(self.span(text)),
        }
    }

    /// A lane that is not in use may still hold a text that has been forgotten.
    #[inline]
    fn span(&self, made: TextId) -> std::ops::Range<usize> {
        let span = self.spans.get((made.0 - TextId::MADE) as usize);
        span.map_or(0..0, |&(start, end)| start as usize..end as usize)
    }

    fn made_since(&mut self, start: usize) -> TextId {
        if self.made.len() == start {
            return TextId::BLANK;
        }
        self.spans.push((start as u32, self.made.len() as u32));
        TextId(TextId::MADE + self.spans.len() as u32 - 1)
    }

    pub fn forget_texts(&mut self) {
        self.made.clear();
        self.spans.clear();
    }

    #[inline]
    fn bits(&self, (sort, wire): (Sort, Wire), lane: usize) -> u64 {
        match sort {
            Sort::Bool => self.holds(wire) >> lane & 1,
            Sort::Number => self.numbers[wire.register()][lane].to_bits(),
            Sort::Text => self.texts[wire.register()][lane].0.into(),
        }
    }

    fn read(&self, sort: Sort, wire: Wire) -> [u64; LANES] {
        match sort {
            Sort::Bool => {
                let holds = self.holds(wire);
                by_lane(|lane| holds >> lane & 1)
            }
            Sort::Number => {
                let numbers = &self.numbers[wire.register()];
                by_lane(|lane| numbers[lane].to_bits())
            }
            Sort::Text => {
                let texts = &self.texts[wire.register()];
                by_lane(|lane| texts[lane].0.into())
            }
        }
    }

    #[inline]
    fn value(&self, sort: Sort, bits: u64) -> Value<'_> {
        match sort {
            Sort::Bool => (bits == 1).into(),
            Sort::Number => f64::from_bits(bits).into(),
            Sort::Text => self.text(TextId(bits as u32)).into(),
        }
    }

    fn write(&mut self, sort: Sort, to: usize, bits: &[u64; LANES]) {
        match sort {
            Sort::Bool => self.conditions[to] = lanes_where(|lane| bits[lane] == 1),
            Sort::Number => self.numbers[to] = by_lane(|lane| f64::from_bits(bits[lane])),
            Sort::Text => self.texts[to] = by_lane(|lane| TextId(bits[lane] as u32)),
        }
    }
}

fn number_of(node: &Node) -> f64 {
    if let Node::Number(bits) = *node { f64::from_bits(bits) } else { f64::NAN }
}

fn text_of(node: &Node) -> TextId {
    if let Node::Text(constant) = *node { TextId(constant) } else { TextId::BLANK }
}

#[derive(Clone, Copy, Debug)]
enum Case {
    /// The bits of a number, or a text's id.
    Constant(u64),
    Varying(Wire),
}

#[derive(Clone, Debug)]
pub struct Operation {
    to: u32,
    sort: Sort,
    what: What,
}

#[derive(Clone, Debug)]
enum What {
    And(SmallVec<[Wire; 4]>),
    If([Wire; 3]),
    Answered(Sort, Wire),
    Compare(Order, [Wire; 2]),
    Arithmetic(Arithmetic, [Wire; 2]),
    /// With the register of the first option.
    Cases(u32, Box<[Case]>),
    Ticks {
        first: u32,
        options: u32,
    },
    Apply(Box<(Function, Vec<(Sort, Wire)>)>),
}

impl Operation {
    /// `None` for a constant or a slot's own term. `picks` is where the node's slot keeps its options.
    pub fn new(
        terms: &Terms,
        term: Term,
        to: usize,
        picks: usize,
        wire: impl Fn(Term) -> Wire,
    ) -> Option<Self> {
        let case = |&value: &Term| match terms.node(value) {
            Node::Number(bits) => Case::Constant(*bits),
            Node::Text(constant) => Case::Constant((*constant).into()),
            _ => Case::Varying(wire(value)),
        };
        let what = match terms.node(term) {
            Node::And(all) => What::And(all.iter().map(|&part| wire(part)).collect()),
            Node::If(parts) => What::If(parts.map(&wire)),
            Node::Answered([value]) => What::Answered(terms.sort(*value), wire(*value)),
            Node::Compare(order, sides) => What::Compare(*order, sides.map(&wire)),
            Node::Arithmetic(operation, sides) => What::Arithmetic(*operation, sides.map(&wire)),
            Node::Cases(_, values) => What::Cases(picks as u32, values.iter().map(case).collect()),
            Node::Ticks(slot) => {
                What::Ticks { first: picks as u32, options: terms.leaves(*slot).codes.len() as u32 }
            }
            Node::Apply(function, arguments) => {
                let arguments =
                    arguments.iter().map(|&argument| (terms.sort(argument), wire(argument)));
                What::Apply(Box::new((function.clone(), arguments.collect())))
            }
            _ => return None,
        };
        Some(Self { to: to as u32, sort: terms.sort(term), what })
    }

    #[inline]
    pub fn run(&self, registers: &mut Registers, lanes: Lanes) {
        if let What::And(all) = &self.what {
            registers.conditions[self.to as usize] =
                all.iter().fold(Lanes::MAX, |held, &part| held & registers.holds(part));
        } else {
            self.run_on_values(registers, lanes);
        }
    }

    fn run_on_values(&self, registers: &mut Registers, lanes: Lanes) {
        let to = self.to as usize;
        match &self.what {
            What::And(_) => {}
            What::If([condition, then, otherwise]) => {
                let (holds, branches) =
                    (registers.holds(*condition), [then.register(), otherwise.register()]);
                match self.sort {
                    Sort::Text => blend(&mut registers.texts, to, holds, branches, lanes),
                    _ => blend(&mut registers.numbers, to, holds, branches, lanes),
                }
            }
            What::Answered(Sort::Text, value) => {
                let texts = &registers.texts[value.register()];
                registers.conditions[to] = lanes_where(|lane| texts[lane] != TextId::BLANK);
            }
            What::Answered(_, value) => {
                let numbers = &registers.numbers[value.register()];
                registers.conditions[to] = lanes_where(|lane| !numbers[lane].is_nan());
            }
            What::Compare(order, sides) if lanes.count_ones() <= FEW_LANES => {
                let [left, right] = sides.map(|side| &registers.numbers[side.register()]);
                let holds = each_lane(lanes)
                    .map(|lane| Lanes::from(order.holds(left[lane], right[lane])) << lane);
                registers.conditions[to] = registers.conditions[to] & !lanes | holds.sum::<Lanes>();
            }
            What::Compare(order, sides) => {
                let [left, right] = sides.map(|side| &registers.numbers[side.register()]);
                registers.conditions[to] = match order {
                    Order::Less => lanes_where(|lane| Order::Less.holds(left[lane], right[lane])),
                    Order::AtMost => {
                        lanes_where(|lane| Order::AtMost.holds(left[lane], right[lane]))
                    }
                    Order::Equal => lanes_where(|lane| Order::Equal.holds(left[lane], right[lane])),
                };
            }
            What::Arithmetic(operation, sides) => {
                let [left, right] = sides.map(|side| &registers.numbers[side.register()]);
                // One loop for each operation lets the compiler vectorise it.
                #[inline(always)]
                fn by(how: Arithmetic, [left, right]: [&[f64; LANES]; 2]) -> [f64; LANES] {
                    by_lane(|lane| calculate(how, left[lane], right[lane]))
                }
                registers.numbers[to] = match operation {
                    Arithmetic::Add => by(Arithmetic::Add, [left, right]),
                    Arithmetic::Subtract => by(Arithmetic::Subtract, [left, right]),
                    Arithmetic::Multiply => by(Arithmetic::Multiply, [left, right]),
                    Arithmetic::Ratio => by(Arithmetic::Ratio, [left, right]),
                    other => by(*other, [left, right]),
                };
            }
            What::Ticks { first, options } => {
                let mut ticks = [0.0; LANES];
                for &picked in &registers.conditions[*first as usize..][..*options as usize] {
                    each_lane(picked).for_each(|lane| ticks[lane] += 1.0);
                }
                registers.numbers[to] = ticks;
            }
            What::Cases(first, cases) => {
                let picks = &registers.conditions[*first as usize - 1..][..cases.len()];
                let mut bits = [0; LANES];
                for (&lanes, case) in picks[1..].iter().chain(&[!picks[0]]).zip(cases) {
                    each_lane(lanes).for_each(|lane| {
                        bits[lane] = match *case {
                            Case::Constant(constant) => constant,
                            Case::Varying(wire) => registers.bits((self.sort, wire), lane),
                        };
                    });
                }
                registers.write(self.sort, to, &bits);
            }
            What::Apply(call) => match (call.0.on_a_number(), &call.1[..]) {
                (Some(function), [(_, number)]) => {
                    let numbers = registers.numbers[number.register()];
                    let results = &mut registers.numbers[to];
                    each_lane(lanes).for_each(|lane| {
                        let number = numbers[lane];
                        results[lane] = if number.is_nan() { number } else { function(number) };
                    });
                }
                _ => {
                    let mut results = registers.read(self.sort, Wire::new(self.to, false));
                    apply(&call.0, &call.1, registers, lanes, &mut results);
                    registers.write(self.sort, to, &results);
                }
            },
        }
    }
}

#[inline]
fn blend<T: Copy>(
    registers: &mut [[T; LANES]],
    to: usize,
    holds: Lanes,
    [then, otherwise]: [usize; 2],
    lanes: Lanes,
) {
    if lanes.count_ones() <= FEW_LANES {
        for lane in each_lane(lanes) {
            registers[to][lane] =
                registers[if has_lane(holds, lane) { then } else { otherwise }][lane];
        }
        return;
    }
    let (most, rest, lanes) =
        if holds.count_ones() > 32 { (then, otherwise, !holds) } else { (otherwise, then, holds) };
    registers[to] = registers[most];
    each_lane(lanes).for_each(|lane| registers[to][lane] = registers[rest][lane]);
}

/// Lanes often have the same arguments, blank ones above all, and then share one call.
fn apply(
    function: &Function,
    arguments: &[(Sort, Wire)],
    registers: &mut Registers,
    lanes: Lanes,
    results: &mut [u64; LANES],
) {
    let mut hashes = [0_u64; LANES];
    for &(sort, wire) in arguments {
        for (hash, bits) in hashes.iter_mut().zip(registers.read(sort, wire)) {
            *hash = (hash.rotate_left(23) ^ bits).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        }
    }
    let (mut last_with_hash, mut hashes_seen) = ([0_u8; LANES], 0);
    for lane in each_lane(lanes) {
        let hash = (hashes[lane] >> 58) as usize;
        let twin = usize::from(last_with_hash[hash]) % LANES;
        let is_twin = |&argument| registers.bits(argument, lane) == registers.bits(argument, twin);
        if has_lane(hashes_seen, hash)
            && hashes[lane] == hashes[twin]
            && arguments.iter().all(is_twin)
        {
            results[lane] = results[twin];
            continue;
        }
        last_with_hash[hash] = lane as u8;
        hashes_seen |= 1 << hash;
        let value =
            |&argument: &(Sort, Wire)| registers.value(argument.0, registers.bits(argument, lane));
        let result = match (function, arguments) {
            (Function::Concat, _) => {
                let start = registers.made.len();
                for &part in arguments {
                    registers.append(TextId(registers.bits(part, lane) as u32));
                    if registers.made.len() - start > Function::LONGEST_TEXT {
                        registers.made.truncate(start);
                        break;
                    }
                }
                results[lane] = registers.made_since(start).0.into();
                continue;
            }
            (_, [one]) => function.apply(&[value(one)]),
            (_, [one, other]) => function.apply(&[value(one), value(other)]),
            _ => function.apply(&arguments.iter().map(value).collect::<Vec<_>>()),
        };
        results[lane] = match result {
            Value::Bool(holds) => holds.into(),
            Value::Number(number) => number.to_bits(),
            Value::Text(text) => registers.keep(&text).0.into(),
        };
    }
}
