//! Answers one slot for many lanes at once.

use std::sync::Arc;

use super::drawing::{self, Numbers};
use super::guess::{Guess, UNWEIGHTED};
use super::odds::Odds;
use super::recipe::{Recipe, recipes};
use super::spread::Spread;
use super::texts::WORDS;
use super::{Dice, Pin, mix};
use crate::circuit::{Circuit, Moment, Origin, Range, SlotId, Term};
use crate::interview::{Batch, LANES, Lanes, each_lane, has_lane};
use crate::model::{AnswerType, TextFormat, Type};

/// Guesses at an answer that aim to meet later requirements too.
const FORESIGHTED_ATTEMPTS: u32 = 5;
/// Guesses that aim to keep a later count within reach.
const HOPEFUL_ATTEMPTS: u32 = 12;

/// What the respondents are for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manner {
    /// Believable data.
    Natural,
    /// Getting everywhere: blanks, special codes and thresholds are common.
    Exploring,
}

#[derive(Clone, Debug)]
pub struct Sampler {
    pub(super) manner: Manner,
    recipes: Vec<Recipe>,
    /// What a plain text may be, as constants, which cost nothing to keep or write.
    words: Vec<Term>,
    /// Respondents try to meet [`Setting::only`](crate::circuit::Setting::only).
    pub(super) heeds_only: bool,
}

/// One round of guesses at a slot.
#[derive(Clone, Copy)]
pub(super) struct Round<'a> {
    pub slot: SlotId,
    pub lanes: Lanes,
    pub keys: &'a [u64; LANES],
    /// The same for every attempt.
    pub salt: u64,
    pub attempt: u32,
    /// The lanes that have come back to answer differently, and those that have often.
    pub redoing: Lanes,
    pub struggling: Lanes,
    pub pin: Option<&'a Pin>,
}

/// Space that rounds reuse.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    text: String,
    /// By lane: the options on offer, unless all are.
    options: Vec<Vec<usize>>,
    /// The numbers from 0.
    every: Vec<usize>,
    picks: Vec<Lanes>,
}

impl Sampler {
    pub fn new(circuit: &mut Circuit<'_>, manner: Manner) -> Self {
        Self::with(circuit, manner, true)
    }

    /// Believable respondents who pay no heed to [`Setting::only`](crate::circuit::Setting::only).
    /// Those of them who meet it are a true conditional sample.
    pub fn unconditional(circuit: &mut Circuit<'_>) -> Self {
        Self::with(circuit, Manner::Natural, false)
    }

    fn with(circuit: &mut Circuit<'_>, manner: Manner, heeds_only: bool) -> Self {
        let words = WORDS.iter().filter(|_| manner == Manner::Natural);
        let words = words.map(|word| circuit.terms.text(word)).collect();
        Self { manner, recipes: recipes(circuit, manner, heeds_only), words, heeds_only }
    }

    /// A batch that works out all that the sampler reads.
    pub fn batch(&self, circuit: &Circuit<'_>) -> Batch {
        let mut batch = Batch::new(circuit);
        batch.include(&circuit.terms, self.recipes.iter().flat_map(Recipe::terms));
        batch.include(&circuit.terms, circuit.uncertain.iter().copied());
        batch
    }

    /// Every term that is read to answer a slot.
    pub fn reads(&self, circuit: &Circuit<'_>, slot: SlotId) -> Vec<Term> {
        Batch::reads(circuit, slot).chain(self.recipes[slot.index()].terms()).collect()
    }

    /// A slot's odds, each with its condition: the first that holds is used. They follow
    /// [`Slot::profile`](crate::circuit::Slot::profile), and the last always holds.
    pub fn odds(&self, slot: SlotId) -> &[(Term, Arc<Odds>)] {
        &self.recipes[slot.index()].odds
    }

    /// Whether its odds are all there is to how a slot is answered.
    pub fn follows_odds(&self, circuit: &Circuit<'_>, id: SlotId) -> bool {
        let (recipe, slot) = (&self.recipes[id.index()], circuit.slot(id));
        let is_left_blank = matches!(slot.origin, Origin::Unknown(_)) && !slot.answer.is_choice()
            || slot.answer == AnswerType::Text(crate::model::TextFormat::Unlisted);
        !recipe.keeps_default && recipe.ending.is_none() && !is_left_blank
    }

    /// The numbers that are typed in under some of a slot's odds, unless they depend on earlier
    /// answers. Of these, a test that is no mere range (`x mod 2 = 0`) may still refuse some.
    pub fn numbers(&self, circuit: &Circuit<'_>, slot: SlotId, odds: &Odds) -> Option<Spread> {
        let Recipe { measure, ranges, farsighted, .. } = &self.recipes[slot.index()];
        let ranges = if farsighted.is_empty() { ranges } else { farsighted };
        // A guard that merely says that the slot is asked holds wherever it is answered.
        let asked = circuit.slot(slot).asked;
        let is_fixed =
            |term: Term| circuit.terms.is_constant(term) || term.positive() == asked.positive();
        ranges.iter().flat_map(Range::terms).all(is_fixed).then(|| {
            let number = |bound| circuit.terms.as_number(bound).unwrap_or(f64::NAN);
            let open = measure.open(ranges, |guard| guard == asked || guard == Term::TRUE, number);
            drawing::spread(measure, odds, &open, 1.0)
        })
    }

    /// The step between a slot's numbers.
    pub fn step(&self, slot: SlotId) -> f64 {
        self.recipes[slot.index()].measure.scale.step
    }

    /// Answers a slot in some lanes, where it is blank. Gives those for which there is nothing to try.
    pub(super) fn draw(
        &self,
        circuit: &Circuit<'_>,
        batch: &mut Batch,
        round: Round<'_>,
        scratch: &mut Scratch,
    ) -> Lanes {
        let all = &self.recipes[round.slot.index()].odds;
        let skipped = if round.attempt >= UNWEIGHTED { all.len() - 1 } else { 0 };
        let (mut left, mut hopeless) = (round.lanes, 0);
        for (applies, odds) in &all[skipped..] {
            let lanes = if *applies == Term::TRUE { left } else { left & batch.holds(*applies) };
            left &= !lanes;
            let lanes =
                lanes & !self.draw_plainly(circuit, batch, Round { lanes, ..round }, odds, scratch);
            if lanes != 0 {
                hopeless |= self.guess(circuit, batch, &Round { lanes, ..round }, odds, scratch);
            }
        }
        hopeless
    }

    /// Most answers are a first guess that has nothing to heed but its odds and its bounds, and
    /// those are made in tight loops. Gives the lanes that it answered.
    #[inline]
    fn draw_plainly(
        &self,
        circuit: &Circuit<'_>,
        batch: &mut Batch,
        round: Round<'_>,
        odds: &Odds,
        scratch: &mut Scratch,
    ) -> Lanes {
        let (recipe, slot) = (&self.recipes[round.slot.index()], circuit.slot(round.slot));
        let is_plain = round.attempt == 0
            && round.pin.is_none()
            && !recipe.is_filtered
            && !recipe.keeps_default
            && matches!(slot.origin, Origin::Question { .. } | Origin::AnotherRow(_));
        let is_shapeless = self.manner == Manner::Natural
            && recipe.tested.partners.is_empty()
            && recipe.tested.patterns.is_empty()
            && odds.texts.is_empty();
        let has_come_back = if self.manner == Manner::Natural { round.redoing } else { 0 };
        let required = batch.holds(slot.required);
        let lanes = round.lanes & !(has_come_back & !required);
        let round = match slot.answer {
            _ if !is_plain => return 0,
            AnswerType::Single if odds.options.sum > 0.0 => {
                pick_plainly(batch, &Round { lanes, ..round }, odds, required, &mut scratch.picks);
                return lanes;
            }
            _ => Round { lanes: lanes & !round.struggling, ..round },
        };
        let is_word =
            slot.answer == AnswerType::Text(TextFormat::Plain) && recipe.used.number.is_none();
        if !is_shapeless || !is_word && slot.answer.value_type() == Type::Text {
            return 0;
        }
        let mut numbers = Numbers::new(recipe, odds, batch, &round);
        for lane in each_lane(round.lanes) {
            let mut dice = Dice::new(round.keys[lane] ^ round.salt);
            if !has_lane(required, lane) && dice.chance(odds.blank) {
                continue;
            }
            if dice.chance(odds.options.sum) {
                batch.pick(round.slot, lane, odds.options.any((dice.bits() >> 32) as u32));
            } else if is_word {
                let word = self.words[dice.below(self.words.len())];
                batch.set_text(round.slot, lane, batch.text_id(&circuit.terms, word, lane));
            } else if let Some(number) = numbers.draw(batch, lane, 1.0, &mut dice) {
                batch.set_number(round.slot, lane, number);
            }
        }
        round.lanes
    }

    fn guess(
        &self,
        circuit: &Circuit<'_>,
        batch: &mut Batch,
        round: &Round<'_>,
        odds: &Odds,
        Scratch { text, options, every, .. }: &mut Scratch,
    ) -> Lanes {
        let (recipe, slot) = (&self.recipes[round.slot.index()], circuit.slot(round.slot));
        let unpinned = Pin::default();
        let pin = round.pin.unwrap_or(&unpinned);
        let is_sifted = recipe.is_filtered || !pin.unpicked.is_empty();
        every.extend(every.len()..slot.offers.len());
        let every = match pin.picked.first() {
            Some(pinned) if !slot.answer.takes_several() => std::slice::from_ref(pinned),
            _ => &every[..slot.offers.len()],
        };
        if is_sifted {
            options.resize(LANES, Vec::new());
            each_lane(round.lanes).for_each(|lane| options[lane].clear());
            for &option in every {
                let lanes = round.lanes & batch.holds(slot.offers[option].offered);
                if lanes != 0 && !pin.unpicked.contains(&option) {
                    each_lane(lanes).for_each(|lane| options[lane].push(option));
                }
            }
        }
        let (optional, salt) = (!batch.holds(slot.required), mix(round.salt, round.attempt.into()));
        let (mut numbers, mut hopeless) = (Numbers::new(recipe, odds, batch, round), 0);
        for lane in each_lane(round.lanes) {
            let mut guess = Guess {
                manner: self.manner,
                circuit,
                recipe,
                odds,
                round,
                pin,
                options: if is_sifted { &options[lane] } else { every },
                lane,
                dice: Dice::new(round.keys[lane] ^ salt),
                text,
                numbers: &mut numbers,
            };
            if !guess.answer(batch, has_lane(optional, lane)) && !has_lane(optional, lane) {
                hopeless |= 1 << lane;
            }
        }
        hopeless
    }

    /// The lanes whose answer, if it is accepted, need not be tried again for the sake of what
    /// follows. Requirements count only if they are `heeded`.
    #[inline]
    pub(super) fn content(
        &self,
        batch: &Batch,
        round: &Round<'_>,
        heeded: impl Fn(Moment) -> bool,
    ) -> Lanes {
        let Recipe { foreseen, hoped, ending, .. } = &self.recipes[round.slot.index()];
        let hoped = hoped.iter().filter(|_| round.attempt < HOPEFUL_ATTEMPTS);
        let mut content = hoped.fold(Lanes::MAX, |content, &holds| content & batch.holds(holds));
        if round.attempt < FORESIGHTED_ATTEMPTS {
            let foreseen = foreseen.iter().filter(|&&(moment, _)| heeded(moment));
            content = foreseen.fold(content, |content, &(_, holds)| content & batch.holds(holds));
        }
        let Some((ends, chances)) = ending.as_ref().filter(|_| round.attempt < UNWEIGHTED) else {
            return content;
        };
        for lane in each_lane(round.lanes) {
            let chance = chances.iter().find(|(applies, _)| has_lane(batch.holds(*applies), lane));
            let mut dice = Dice::new(mix(round.keys[lane], round.salt));
            if chance.is_some_and(|&(_, chance)| {
                dice.chance(chance) != has_lane(batch.holds(*ends), lane)
            }) {
                content &= !(1 << lane);
            }
        }
        content
    }
}

/// Picks a single choice with one random number for each lane.
#[inline]
fn pick_plainly(
    batch: &mut Batch,
    round: &Round<'_>,
    odds: &Odds,
    required: Lanes,
    picks: &mut Vec<Lanes>,
) {
    let bits = |lane: usize| Dice::new(round.keys[lane] ^ round.salt).bits();
    let blank_below = (odds.blank * 4_294_967_296.0) as u64;
    let optional = if blank_below == 0 { 0 } else { round.lanes & !required };
    let blanks =
        each_lane(optional).map(|lane| Lanes::from(bits(lane) & 0xFFFF_FFFF < blank_below) << lane);
    let lanes = round.lanes & !blanks.sum::<Lanes>();
    odds.options.deal(lanes, |lane| (bits(lane) >> 32) as u32, picks);
    for (option, &lanes) in picks.iter().enumerate() {
        batch.pick_in(round.slot, lanes, option);
    }
}
