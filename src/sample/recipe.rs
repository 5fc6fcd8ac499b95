//! What the sampler works out beforehand about each slot.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::Manner;
use super::foresight::{self, Aim};
use super::hints::Hints;
use super::meaning::Meaning;
use super::numbers::{Measure, Quantity};
use super::odds::{Basis, Listed, Odds};
use super::spread::{Scale, Spread};
use super::texts::Matcher;
use crate::circuit::{
    Bound, Cause, CellId, Circuit, Moment, Node, Origin, Range, SlotId, Term, ranges,
};
use crate::model::{AnswerType, Answers, ExprKind, ItemId, Question, Rates, Role, Site, Weighted};

/// The chance that an interviewer adds no further row.
const LAST_ROW: f64 = 0.35;
const MINUTE: f64 = 1.0 / 1440.0;

#[derive(Clone, Debug)]
pub struct Recipe {
    /// The first whose condition holds is used. The last is the usual one, which always does.
    pub odds: Vec<(Term, Arc<Odds>)>,
    /// Some options are offered only to some.
    pub is_filtered: bool,
    /// It is an input, or is filled in from other answers, which people seldom overrule.
    pub keeps_default: bool,
    /// Even those who explore keep its default: the present moment, or all in a plain interview.
    pub must_keep: bool,
    pub measure: Measure,
    /// Of the number, the number that a text spells, or the ticks.
    pub ranges: Vec<Range>,
    /// Those parts of them that leave room for later answers, if that is any different.
    pub farsighted: Vec<Range>,
    pub has_constant_bounds: bool,
    pub lengths: Vec<Range>,
    /// Later requirements that its answer settles, and so had better meet.
    pub foreseen: Vec<(Moment, Term)>,
    /// What keeps later counts within reach.
    pub hoped: Vec<Term>,
    /// If its answer decides whether a loop ends: that it does, and the profile's chances of it.
    pub ending: Option<(Term, Vec<(Term, f64)>)>,
    /// From the tests that the answer must pass, and from everything else that reads it.
    pub tested: Hints,
    pub used: Hints,
    pub matchers: OnceLock<Vec<Matcher>>,
}

impl Recipe {
    /// Whether a later test may want another answer.
    pub fn is_checked(&self) -> bool {
        !self.foreseen.is_empty() || !self.hoped.is_empty()
    }

    pub fn is_usual(&self, odds: &Odds) -> bool {
        self.odds.last().is_some_and(|(_, usual)| std::ptr::eq(odds, &**usual))
    }

    /// What guessing reads, beyond what decides who is asked and what is accepted.
    pub fn terms(&self) -> impl Iterator<Item = Term> {
        let ranges = self.ranges.iter().chain(&self.farsighted).chain(&self.lengths);
        let ending = self
            .ending
            .iter()
            .flat_map(|(ends, chances)| chances.iter().map(|&(applies, _)| applies).chain([*ends]));
        (ranges.flat_map(Range::terms).chain(ending))
            .chain(self.tested.partners.iter().chain(&self.used.partners).copied())
            .chain(self.odds.iter().map(|&(applies, _)| applies))
            .chain(self.hoped.iter().copied())
            .chain(self.foreseen.iter().map(|&(_, holds)| holds))
    }
}

/// By slot. Unless it `heeds_only`, nothing in them depends on [`Cause::Only`].
pub fn recipes(circuit: &mut Circuit<'_>, manner: Manner, heeds_only: bool) -> Vec<Recipe> {
    let hints = Hints::gather(circuit);
    let mut kitchen = Kitchen { circuit, manner, known: FxHashMap::default() };
    let slots = kitchen.circuit.slot_ids().zip(hints);
    let mut recipes: Vec<Recipe> = slots.map(|(slot, used)| kitchen.start(slot, used)).collect();
    let requirements = circuit.requirements.iter();
    let requirements = requirements.filter(|required| heeds_only || required.cause != Cause::Only);
    let mut tests = Vec::new();
    for requirement in requirements {
        tests.push(requirement.holds);
        if let Some(slot) = circuit.terms.stage(requirement.holds).checked_sub(1) {
            recipes[slot].foreseen.push((requirement.moment, requirement.holds));
        }
    }
    let mut wishes = vec![Vec::new(); recipes.len()];
    if manner == Manner::Natural {
        size_loops(circuit, &mut recipes);
        let hopes = foresight::conditions(circuit, &tests, Aim::Counts);
        recipes.iter_mut().zip(hopes).for_each(|(recipe, hoped)| recipe.hoped = hoped);
        let typed = circuit.slots.iter().filter(|slot| !slot.answer.is_choice());
        tests.extend(typed.map(|slot| circuit.terms.implies(slot.asked, slot.passes)));
        wishes = foresight::conditions(circuit, &tests, Aim::Numbers);
        order_dates(circuit, &recipes, &mut wishes);
    }
    for ((slot, recipe), wishes) in circuit.slot_ids().zip(&mut recipes).zip(wishes) {
        bound(circuit, slot, recipe, &wishes);
    }
    recipes
}

/// What the rows of a loop share.
type Shared = (Measure, Vec<Arc<Odds>>);

struct Kitchen<'a, 'f> {
    circuit: &'a Circuit<'f>,
    manner: Manner,
    /// By item and number of options.
    known: FxHashMap<(ItemId, usize), Shared>,
}

impl Kitchen<'_, '_> {
    fn start(&mut self, id: SlotId, used: Hints) -> Recipe {
        let slot = self.circuit.slot(id);
        let item = self.circuit.question(id).map(|(cell, _)| self.circuit.cell(cell).item);
        let key = item.map(|item| (item, slot.offers.len()));
        let known = key.and_then(|key| self.known.get(&key)).cloned();
        let (measure, odds) = known.unwrap_or_else(|| self.odds(id, item));
        self.known.extend(key.map(|key| (key, (measure, odds.clone()))));
        let conditions = slot.profile.iter().map(|&(applies, _)| applies).chain([Term::TRUE]);
        Recipe {
            odds: conditions.zip(odds).collect(),
            is_filtered: slot.offers.iter().any(|offer| offer.offered != Term::TRUE),
            keeps_default: self.circuit.question(id).is_some_and(|(_, question)| {
                let default = question.default.as_ref();
                default.is_some_and(|from| question.role == Role::Input || !from.reads().is_empty())
            }),
            must_keep: self.circuit.setting.is_plain && self.circuit.worked_out(id).is_some()
                || self.circuit.question(id).is_some_and(|(_, question)| {
                    let default =
                        question.default.as_ref().filter(|_| question.role == Role::Input);
                    default.is_some_and(|from| matches!(from.kind, ExprKind::Now | ExprKind::Today))
                }),
            measure,
            ranges: Vec::new(),
            farsighted: Vec::new(),
            has_constant_bounds: true,
            lengths: Vec::new(),
            foreseen: Vec::new(),
            hoped: Vec::new(),
            ending: None,
            tested: Hints::default(),
            used,
            matchers: OnceLock::new(),
        }
    }

    fn odds(&self, id: SlotId, item: Option<ItemId>) -> Shared {
        let Circuit { terms, setting, form, .. } = self.circuit;
        let (slot, question) = (self.circuit.slot(id), item.and_then(|item| form[item].question()));
        let today = setting.today.day();
        let quantity = match slot.answer {
            AnswerType::Date | AnswerType::DateTime => Quantity::Date(today),
            AnswerType::Time => Quantity::Time,
            _ if question.is_some_and(|question| question.role == Role::Random) => Quantity::Lot,
            _ => Quantity::Number,
        };
        let meaning = match item.filter(|_| !slot.answer.is_choice()) {
            Some(item) if self.manner == Manner::Natural => Meaning::of(&form[item], today),
            // That spreads dates over a lifetime.
            _ => Meaning::Birth,
        };
        let scale = match slot.origin {
            Origin::Random => Scale { step: 1e-9, origin: 0.0 },
            _ => scale(slot.answer, question),
        };
        let measure = Measure { scale, quantity, meaning };
        if matches!(slot.origin, Origin::AnotherRow(_)) {
            return (measure, vec![Odds::of_coin(LAST_ROW).into()]);
        }
        let listed = slot.offers.iter().zip(terms.leaves(id).codes.iter()).map(|(offer, &code)| {
            (question.zip(offer.choice).map(|(asked, n)| &asked.choices[n]), terms.as_text(code))
        });
        let listed: Vec<Listed<'_>> = listed.collect();
        let is_asked = question.is_some_and(|question| question.role == Role::Asked);
        let profile = setting.profile.filter(|_| is_asked);
        let basis = Basis {
            manner: self.manner,
            answer: slot.answer,
            scale,
            listed: &listed,
            is_required: slot.required == Term::TRUE,
            rates: profile.map_or(Rates::default(), |profile| profile.rates),
        };
        let entries = slot.profile.iter().map(|&(_, n)| Some(&setting.profile?.answers[n]));
        (measure, entries.chain([None]).map(|answers| Odds::new(&basis, answers).into()).collect())
    }
}

fn scale(answer: AnswerType, question: Option<&Question>) -> Scale {
    if let Some(&Question { step: Some(step), ref min, .. }) = question {
        let min = min.as_ref().map(|min| &min.kind);
        return Scale {
            step,
            origin: if let Some(&ExprKind::Number(min)) = min { min } else { 0.0 },
        };
    }
    let places = question.and_then(|question| question.decimals).unwrap_or(1);
    let step = match answer {
        AnswerType::Decimal => 1.0 / 10_u64.saturating_pow(places.into()) as f64,
        AnswerType::DateTime | AnswerType::Time => MINUTE,
        _ => 1.0,
    };
    Scale { step, origin: 0.0 }
}

/// The numbers of rows that a profile's entry for a loop asks for.
pub fn sizes(answers: &Answers) -> Spread {
    let mut sizes = Spread::default();
    for (what, weight) in &answers.weights {
        if let &Weighted::Range { min, max, curve } = what {
            sizes.add(curve.into(), Scale::WHOLE, [min.max(0.0), max], *weight);
        }
    }
    sizes
}

/// A profile's loop sizes, as the chance to stop at each row.
fn size_loops(circuit: &Circuit<'_>, recipes: &mut [Recipe]) {
    let Some(profile) = circuit.setting.profile else { return };
    let chances = |row: CellId, done: u32| {
        let entries = circuit.sizes.get(&row).into_iter().flatten();
        let rows = f64::from(circuit.cell(row).rows.last().map_or(0, |row| row.position) + done);
        entries.map(move |&(applies, n)| {
            let sizes = sizes(&profile.answers[n]);
            let left = sizes.share([rows, f64::INFINITY]);
            (applies, if left > 0.0 { sizes.share([rows, rows]) / left } else { 1.0 })
        })
    };
    for (slot, recipe) in circuit.slots.iter().zip(&mut *recipes) {
        if let Origin::AnotherRow(row) = slot.origin {
            let coins =
                chances(row, 0).map(|(applies, stops)| (applies, Odds::of_coin(stops).into()));
            recipe.odds.splice(..0, coins);
        }
    }
    let loops = circuit.form.items().filter(|(_, item)| item.as_loop().is_some());
    for probe in loops.flat_map(|(id, _)| circuit.probes_at(id, Site::Until)) {
        let deciding = circuit.terms.stage(probe.test.term).checked_sub(1);
        if let Some(slot) = deciding.filter(|_| circuit.sizes.contains_key(&probe.cell)) {
            recipes[slot].ending = Some((probe.test.term, chances(probe.cell, 1).collect()));
        }
    }
}

/// Has an end follow its start, and keeps the time between two dates that are subtracted positive.
fn order_dates(circuit: &mut Circuit<'_>, recipes: &[Recipe], wishes: &mut [Vec<Term>]) {
    use crate::circuit::Order::Less;
    let mut starts: FxHashMap<_, Term> = FxHashMap::default();
    for (id, recipe) in circuit.slot_ids().zip(recipes) {
        let (Quantity::Date(_), Some(date), Some((cell, _))) =
            (recipe.measure.quantity, circuit.terms.leaves(id).typed, circuit.question(id))
        else {
            continue;
        };
        let meaning = recipe.measure.meaning;
        let key = (circuit.cell(cell).rows.clone(), meaning == Meaning::Timestamp);
        let start = match meaning {
            Meaning::Birth | Meaning::Start => starts.insert(key, date).and(None),
            Meaning::Timestamp => starts.insert(key, date),
            Meaning::End => starts.get(&key).copied(),
            _ => None,
        };
        let terms = &mut circuit.terms;
        let mut pairs: Vec<[Term; 2]> = recipe.used.subtractions.clone();
        pairs.extend(start.map(|start| [start, date]));
        if let Some(start) = start.filter(|_| meaning == Meaning::Timestamp) {
            let longest = terms.number(90.0 * MINUTE);
            pairs.push([date, terms.arithmetic(crate::model::Arithmetic::Add, start, longest)]);
        }
        wishes[id.index()]
            .extend(pairs.iter().map(|&[early, late]| !terms.compare(Less, late, early)));
    }
}

/// Reads where a slot's number, length or ticks may lie off its tests.
fn bound(circuit: &mut Circuit<'_>, id: SlotId, recipe: &mut Recipe, wishes: &[Term]) {
    let Some(typed) = circuit.terms.leaves(id).typed else { return };
    let (answer, passes) = (circuit.slot(id).answer, circuit.slot(id).passes);
    let terms = &mut circuit.terms;
    let test = terms.all(recipe.foreseen.iter().map(|&(_, holds)| holds).chain([passes]));
    recipe.tested = Hints::in_test(terms, test, id);
    let number = match answer {
        AnswerType::Multiple | AnswerType::Rank => Some(terms.make(Node::Ticks(id))),
        AnswerType::Text(_) => recipe.tested.number,
        _ => Some(typed),
    };
    let mut ranges_of = |number: Option<Term>, wishes: &[Term]| {
        let test = terms.all(wishes.iter().copied().chain([test]));
        number.map(|number| ranges(terms, test, number)).unwrap_or_default()
    };
    recipe.ranges = ranges_of(number, &[]);
    recipe.lengths = ranges_of(recipe.tested.length, &[]);
    recipe.farsighted = ranges_of(number.filter(|_| !wishes.is_empty()), wishes);
    if recipe.farsighted == recipe.ranges {
        recipe.farsighted.clear();
    }
    let all = recipe.ranges.iter().chain(&recipe.farsighted);
    let mut bounds = all.flat_map(|range| range.lows.iter().chain(&range.highs));
    recipe.has_constant_bounds = bounds.all(|bound| terms.is_constant(bound.term));
    if answer == AnswerType::Time {
        let last = Bound { term: terms.number(1.0), strict: true };
        recipe
            .ranges
            .iter_mut()
            .chain(&mut recipe.farsighted)
            .for_each(|range| range.highs.push(last));
    }
}
