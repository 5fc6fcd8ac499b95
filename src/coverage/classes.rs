//! The classes of a number that the conditions tell apart.

use rustc_hash::FxHashMap;

use crate::circuit::{Circuit, Node, Order, Purpose, Setting, Term, Terms, Today};
use crate::model::{AnswerType, Arithmetic, Function, ItemId, Site};

/// The numbers above `low`, up to and including `high`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Class {
    pub low: f64,
    pub high: f64,
}

impl Class {
    pub const ALL: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY };

    /// Whether a number lies in it.
    pub fn holds(self, terms: &mut Terms, number: Term) -> [Term; 2] {
        let answered = terms.answered(number);
        [(self.low, false), (self.high, true)].map(|(bound, is_high)| {
            let limit = terms.number(bound);
            match is_high {
                _ if bound.is_infinite() => answered,
                true => terms.compare(Order::AtMost, number, limit),
                false => terms.compare(Order::Less, limit, number),
            }
        })
    }
}

/// The question whose answer a term is, give or take a constant.
fn answer(circuit: &Circuit<'_>, term: Term) -> Option<(ItemId, f64)> {
    match circuit.terms.node(term) {
        Node::Typed(slot) => {
            circuit.question(*slot).map(|(cell, _)| (circuit.cell(cell).item, 0.0))
        }
        Node::Apply(Function::Floor | Function::Truncate, inner) => {
            answer(circuit, inner[0]).filter(|&(item, _)| is_whole(circuit, item))
        }
        Node::Arithmetic(Arithmetic::Subtract, [inner, less]) => {
            let (item, shift) = answer(circuit, *inner)?;
            Some((item, shift + circuit.terms.as_number(*less)?))
        }
        _ => None,
    }
}

fn is_whole(circuit: &Circuit<'_>, item: ItemId) -> bool {
    circuit.form[item]
        .question()
        .is_some_and(|question| matches!(question.answer, AnswerType::Integer | AnswerType::Date))
}

/// By question, for those that routing conditions compare with constants.
///
/// They are the same whatever a circuit was compiled for. Each row of a loop compares its count
/// with a constant, so two rows are looked at: none, one, and more.
pub fn classes(circuit: &Circuit<'_>) -> FxHashMap<ItemId, Vec<Class>> {
    let (form, own) = (circuit.form, &circuit.setting);
    let setting = Setting { rows: 2, ..Setting::new(Purpose::Run, Today::Fixed(own.today.day())) };
    let has_loops = form.items().any(|(_, item)| item.as_loop().is_some());
    match (own.purpose, own.today) == (setting.purpose, setting.today) && !has_loops {
        true => classes_in(circuit),
        false => classes_in(&Circuit::new(form, setting)),
    }
}

fn classes_in(circuit: &Circuit<'_>) -> FxHashMap<ItemId, Vec<Class>> {
    let terms = &circuit.terms;
    let routes = |site: Site| {
        matches!(
            site,
            Site::Condition | Site::Jump(_) | Site::Until | Site::Filter | Site::Choice(_)
        )
    };
    let tests = circuit
        .probes
        .iter()
        .flatten()
        .filter(|probe| routes(probe.site))
        .map(|probe| probe.test.term);
    let mut cuts: FxHashMap<ItemId, Vec<f64>> = FxHashMap::default();
    for term in terms.cone(tests, 1) {
        let &Node::Compare(order, [left, right]) = terms.node(term) else { continue };
        let on_left = answer(circuit, left).zip(terms.as_number(right)).map(|found| (found, true));
        let Some((((item, shift), constant), is_left)) =
            on_left.or_else(|| Some((answer(circuit, right).zip(terms.as_number(left))?, false)))
        else {
            continue;
        };
        // A cut is the last value of a class.
        let at = constant + shift;
        let below = if is_whole(circuit, item) { at.ceil() - 1.0 } else { at.next_down() };
        let at = if is_whole(circuit, item) { at.floor() } else { at };
        cuts.entry(item).or_default().extend(match order {
            Order::Equal => vec![below, at],
            _ if (order == Order::Less) == is_left => vec![below],
            _ => vec![at],
        });
    }
    let between = |mut cuts: Vec<f64>| {
        cuts.extend([f64::NEG_INFINITY, f64::INFINITY]);
        cuts.sort_by(f64::total_cmp);
        cuts.dedup();
        cuts.windows(2).map(|pair| Class { low: pair[0], high: pair[1] }).collect()
    };
    cuts.into_iter().map(|(item, cuts)| (item, between(cuts))).collect()
}
