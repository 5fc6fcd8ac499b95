//! One guess at one respondent's answer.
//!
//! Early attempts follow the odds, so that refusing some leaves the rest in proportion. Later ones
//! try anything that might pass.

use rand::seq::SliceRandom;

use super::choices::Picks;
use super::drawing::{FARSIGHTED, Numbers, open_in};
use super::numbers::Measure;
use super::odds::Odds;
use super::recipe::Recipe;
use super::sampler::Round;
use super::spread::Scale;
use super::texts::{self, Matcher};
use super::{Dice, Manner, Pin};
use crate::circuit::{Circuit, Origin, Range};
use crate::interview::{Batch, has_lane};
use crate::model::{AnswerType, TextFormat, Type, Value, write_number};

/// From this attempt on, a blank or a code is as likely as anything else.
const DESPERATE: u32 = 9;
/// From this attempt on, the profile and the choices' weights are set aside.
pub const UNWEIGHTED: u32 = 16;

pub struct Guess<'a, 'f, 'n> {
    pub manner: Manner,
    pub circuit: &'a Circuit<'f>,
    pub recipe: &'a Recipe,
    pub odds: &'a Odds,
    pub round: &'a Round<'a>,
    pub pin: &'a Pin,
    /// Those on offer.
    pub options: &'a [usize],
    pub lane: usize,
    pub dice: Dice,
    pub text: &'a mut String,
    pub numbers: &'a mut Numbers<'n>,
}

impl Guess<'_, '_, '_> {
    /// Gives false if there is nothing to try.
    pub fn answer(&mut self, batch: &mut Batch, is_optional: bool) -> bool {
        let (id, lane, pin, attempt) = (self.round.slot, self.lane, self.pin, self.round.attempt);
        let slot = self.circuit.slot(id);
        let is_first = self.round.pin.is_none() && attempt == 0 && !self.is_redoing();
        let is_unsaid = match slot.origin {
            Origin::Free | Origin::Resumed(_) => return true,
            Origin::Today | Origin::Clock if pin.value.is_none() => {
                let today = self.circuit.setting.today.day();
                batch.set_number(id, lane, if slot.origin == Origin::Today { today } else { 0.5 });
                return true;
            }
            Origin::TurnsBack(_) => pin.given != Some(true),
            Origin::Unknown(_) => is_first && slot.answer != AnswerType::Single,
            _ => {
                let is_unlisted = slot.answer == AnswerType::Text(TextFormat::Unlisted);
                is_first && is_optional && is_unlisted && self.odds.texts.is_empty()
            }
        };
        let is_plain = self.circuit.setting.is_plain && attempt == 0 && pin.value.is_none();
        let is_unsaid = is_unsaid || is_plain && self.circuit.is_made_up(id);
        if is_unsaid || (is_first || is_plain && self.recipe.must_keep) && self.keep_default(batch)
        {
            return true;
        }
        let must_pick = pin.given == Some(true) || !pin.picked.is_empty();
        let must_type = pin.typed == Some(true) || pin.value.is_some();
        // A later check may count the blanks.
        let is_checked = self.is_redoing() || attempt > 1 && self.recipe.is_checked();
        let is_coin = matches!(slot.origin, Origin::Unknown(_))
            || is_checked && self.manner == Manner::Natural;
        if is_optional && !must_pick && !must_type && self.evades(self.odds.blank, is_coin) {
            return true;
        }
        let may_pick = pin.given != Some(false) && !must_type && !self.options.is_empty();
        let must_pick = must_pick || pin.typed == Some(false) && !is_optional;
        match slot.answer {
            AnswerType::Multiple | AnswerType::Rank if may_pick => self.tick(batch),
            AnswerType::Single if may_pick => self.pick(batch),
            _ if may_pick && (must_pick || self.evades(self.odds.options.sum, false)) => {
                self.pick(batch)
            }
            answer if answer.is_choice() || pin.typed == Some(false) => false,
            _ => self.enter(batch) || may_pick && self.pick(batch),
        }
    }

    fn is_redoing(&self) -> bool {
        has_lane(self.round.redoing, self.lane)
    }

    /// Whether to give a blank or a code. Somebody whose answer was refused tries another first.
    fn evades(&mut self, rate: f64, is_coin: bool) -> bool {
        self.dice.chance(match self.round.attempt {
            attempt if is_coin || attempt >= DESPERATE => 0.5,
            attempt if attempt == 0 || self.manner == Manner::Exploring => rate,
            _ => 0.0,
        })
    }

    /// Gives whether it did. Those who explore do so only half the time.
    fn keep_default(&mut self, batch: &mut Batch) -> bool {
        let (id, lane, terms) = (self.round.slot, self.lane, &self.circuit.terms);
        let slot = self.circuit.slot(id);
        let is_kept = self.recipe.keeps_default && self.recipe.is_usual(self.odds);
        let Some(default) = slot.default.filter(|_| is_kept) else { return false };
        if self.manner == Manner::Exploring && !self.recipe.must_keep && self.dice.chance(0.5) {
            return false;
        }
        match batch.value(terms, default.term, lane) {
            Value::Text(codes) if slot.answer.is_choice() => {
                let is_default = |&&option: &&usize| {
                    let code = batch.value(terms, terms.leaves(id).codes[option], lane);
                    codes.split(' ').any(|wanted| wanted == code.text())
                };
                let picks: Picks = self.options.iter().filter(is_default).copied().collect();
                batch.pick_several(terms, id, lane, &picks);
            }
            Value::Text(_) => batch.set_text(id, lane, batch.text_id(terms, default.term, lane)),
            number => batch.set_number(id, lane, number.number()),
        }
        true
    }

    fn pick(&mut self, batch: &mut Batch) -> bool {
        let option = match self.pin.picked.first() {
            Some(&pinned) => Some(pinned),
            None if self.round.attempt >= UNWEIGHTED => self.dice.one_of(self.options).copied(),
            None => self.odds.options.among(self.options, &mut self.dice),
        };
        option.inspect(|&option| batch.pick(self.round.slot, self.lane, option)).is_some()
    }

    fn tick(&mut self, batch: &mut Batch) -> bool {
        let (attempt, odds) = (self.round.attempt, self.odds);
        let is_rank = self.circuit.slot(self.round.slot).answer == AnswerType::Rank;
        let mut picks = Picks::from_slice(if is_rank { self.options } else { &self.pin.picked });
        if let Some(rates) = odds.ticks.as_ref().filter(|_| picks.is_empty()) {
            picks = rates.draw(self.options, &odds.alone, &mut self.dice);
        }
        if !is_rank && (odds.ticks.is_none() || picks.is_empty()) {
            let (mut count, more) = (1, if attempt < 2 { 0.45 } else { 0.25 });
            while count < self.options.len() && self.dice.chance(more) {
                count += 1;
            }
            if attempt % 2 == 1 && self.recipe.ranges.iter().any(|range| !range.lows.is_empty()) {
                count = self.count(batch, &self.recipe.ranges, 0.25).unwrap_or(count);
            }
            // A test may want a don't-know code beside others, unless the form forbids that itself.
            let none = (attempt >= UNWEIGHTED).then(|| vec![false; odds.alone.len()]);
            let alone = none.as_ref().filter(|_| attempt % 2 == 1).unwrap_or(&odds.alone);
            odds.options.add_to(&mut picks, self.options, count, alone, &mut self.dice);
            picks.sort_unstable();
        }
        if is_rank || self.manner == Manner::Exploring && self.is_redoing() {
            picks.shuffle(&mut self.dice);
        }
        batch.pick_several(&self.circuit.terms, self.round.slot, self.lane, &picks);
        true
    }

    fn enter(&mut self, batch: &mut Batch) -> bool {
        let (id, lane) = (self.round.slot, self.lane);
        if let Some(value) = &self.pin.value {
            batch.set_value(id, lane, value);
            return true;
        }
        self.text.clear();
        let is_shaped = self.shape(batch);
        if let AnswerType::Text(format) = self.circuit.slot(id).answer {
            if !is_shaped {
                self.spell(batch, format);
            }
            batch.set_value(id, lane, &self.text.as_str().into());
            return true;
        }
        let spelt = is_shaped.then(|| Type::Number.parse(self.text)).flatten();
        let number =
            spelt.filter(|spelt| spelt.fract() == 0.0 || self.recipe.measure.scale.step < 1.0);
        let number = number.or_else(|| self.number(batch));
        number.inspect(|&number| batch.set_number(id, lane, number)).is_some()
    }

    /// Whether to try what other conditions compare the answer with.
    fn is_curious(&mut self) -> bool {
        let is_searching = self.manner == Manner::Exploring || self.has_struggled();
        is_searching && self.dice.chance(0.4)
    }

    fn has_struggled(&self) -> bool {
        let patience = if self.odds.numbers.is_empty() { FARSIGHTED } else { DESPERATE };
        self.round.attempt > patience || has_lane(self.round.struggling, self.lane)
    }

    /// How far beyond the usual to guess, which grows as guesses fail.
    fn reach(&mut self) -> f64 {
        let is_searching = match self.manner {
            Manner::Exploring => {
                self.round.attempt > 2 || self.is_redoing() || self.dice.chance(0.3)
            }
            Manner::Natural => self.has_struggled(),
        };
        if is_searching { f64::from(10_u32.pow(self.dice.below(6) as u32)) } else { 1.0 }
    }

    fn number(&mut self, batch: &Batch) -> Option<f64> {
        let Recipe { measure, used, .. } = self.recipe;
        if !used.landmarks.is_empty() && self.round.attempt != 1 && self.is_curious() {
            let landmark = *self.dice.one_of(&used.landmarks)?;
            return Some(measure.scale.near(landmark, &mut self.dice));
        }
        let reach = self.reach();
        self.numbers.draw(batch, self.lane, reach, &mut self.dice)
    }

    /// A number of ticks or letters.
    fn count(&mut self, batch: &Batch, ranges: &[Range], reach: f64) -> Option<usize> {
        let spread =
            Measure::COUNT.usual(&open_in(batch, self.lane, &Measure::COUNT, ranges), reach);
        spread.draw(&mut self.dice).map(|count| count.max(1.0) as usize)
    }

    /// Writes a text that the profile gives, or that fits a pattern, a length or another answer if
    /// the tests ask for one.
    fn shape(&mut self, batch: &Batch) -> bool {
        let (recipe, pin, attempt) = (self.recipe, self.pin, self.round.attempt);
        let texts = &self.odds.texts;
        let hints = if self.is_curious() { &recipe.used } else { &recipe.tested };
        let partner = pin.copies.or_else(|| {
            let partners = Some(&hints.partners).filter(|partners| !partners.is_empty())?;
            self.dice.one_of(partners).copied().filter(|_| self.dice.chance(0.5))
        });
        if !texts.is_empty()
            && pin.copies.is_none()
            && pin.pattern.is_none()
            && pin.length.is_none()
        {
            let place = self.dice.weighted(texts.iter().map(|&(_, weight)| weight));
            self.text.extend(place.map(|place| &*texts[place].0));
        } else if let Some(partner) = partner {
            self.text.push_str(batch.value(&self.circuit.terms, partner, self.lane).text());
        } else if let Some(matcher) = pin.pattern.as_ref().and_then(Matcher::new) {
            matcher.write(&mut self.dice, self.text);
        } else if !hints.patterns.is_empty() && attempt % 4 != 3 && self.write_match() {
        } else if pin.length.is_some() || attempt > 0 && !recipe.lengths.is_empty() {
            let is_text = matches!(self.circuit.slot(self.round.slot).answer, AnswerType::Text(_));
            let is_numeric = recipe.tested.number.is_some() || !is_text;
            let is_wanted = !is_numeric || self.dice.chance(0.5);
            let drawn = self.count(batch, &recipe.lengths, 1.0).filter(|_| is_wanted);
            let in_digits = is_numeric || attempt % 2 == 1;
            let write = if in_digits { texts::write_digits } else { texts::write_letters };
            write(pin.length.or(drawn).unwrap_or(0).min(10_000), &mut self.dice, self.text);
        }
        !self.text.is_empty()
    }

    fn write_match(&mut self) -> bool {
        let Recipe { matchers, used, .. } = self.recipe;
        let matchers =
            matchers.get_or_init(|| used.patterns.iter().filter_map(Matcher::new).collect());
        let matcher = self.dice.one_of(matchers);
        matcher.inspect(|matcher| matcher.write(&mut self.dice, self.text)).is_some()
    }

    fn spell(&mut self, batch: &Batch, format: TextFormat) {
        let Recipe { tested, used, .. } = self.recipe;
        let is_counted = used.number.is_some() && self.dice.chance(0.9);
        let number = match () {
            () if tested.number.is_some() && self.round.attempt % 4 != 3 => self.number(batch),
            () if is_counted && self.is_curious() => {
                let landmark = self.dice.one_of(&used.landmarks);
                landmark.map(|&landmark| Scale::WHOLE.near(landmark, &mut self.dice))
            }
            () => is_counted.then(|| self.dice.below(20) as f64),
        };
        match number {
            Some(number) => write_number(number, self.text),
            None if format == TextFormat::Plain && self.round.attempt % 3 == 2 => {
                texts::write(TextFormat::Digits, &mut self.dice, self.text);
            }
            None => texts::write(format, &mut self.dice, self.text),
        }
    }
}
