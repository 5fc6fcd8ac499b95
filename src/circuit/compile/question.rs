//! Asking a question, and judging the answer.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Compiler;
use super::expression::{Blanks, Context};
use crate::circuit::{
    Cause, CellId, Datum, Node, Offer, Order, Origin, Purpose, Setting, SlotId, Sort, Term, Terms,
};
use crate::model::{
    AnswerType, Arithmetic, Choice, Function, ItemId, Question, Site, Type, parse_number,
};

#[derive(Debug, Default)]
pub struct Questions {
    /// The profile's `answers` for each question.
    profiled: FxHashMap<ItemId, Vec<usize>>,
    /// For each slot, what can be judged without `valid` and the bounds.
    basics: FxHashMap<SlotId, Term>,
}

impl Questions {
    pub fn new(setting: &Setting<'_>) -> Self {
        let mut questions = Self::default();
        for (n, answers) in setting.profile.iter().flat_map(|profile| &profile.answers).enumerate()
        {
            questions.profiled.entry(answers.item).or_default().push(n);
        }
        questions
    }
}

/// What a question offers at one time.
struct Menu {
    codes: Vec<Term>,
    offers: Vec<Offer>,
    required: Term,
    /// It offers rows past those that were unrolled.
    beyond: Term,
}

/// On a number, a choice that is not a missing code just labels one value.
fn labels_a_number(question: &Question, choice: &Choice) -> bool {
    let numeric = matches!(question.answer, AnswerType::Integer | AnswerType::Decimal);
    numeric && !choice.missing && !parse_number(&choice.code).is_nan()
}

impl<'f> Compiler<'f> {
    pub(super) fn take_input(&mut self, cell: CellId, question: &'f Question, entered: Term) {
        let taken = self.circuit.cell(cell).asked;
        let fresh = self.terms().and(entered, !taken);
        if fresh != Term::FALSE {
            self.mark_asked(cell, fresh);
            self.ask(cell, question, fresh);
        }
    }

    pub(super) fn ask(&mut self, cell: CellId, question: &'f Question, shown: Term) {
        let at = self.context(cell);
        let locked = question.locked.as_ref().map_or(Term::FALSE, |locked| self.holds(locked, &at));
        let asked = self.terms().and(shown, !locked);
        let menu = self.judging(cell, |compiler| compiler.menu(cell, question, asked, &at));
        let default = question.default.as_ref().map(|default| self.value(default, &at));
        let default = default.map(|default| default.to(question.answer.value_type(), self.terms()));
        let profile = self.profile(cell, &at);

        let typed = (question.answer != AnswerType::Single)
            .then(|| Sort::from(question.answer.value_type()));
        let slot = self.terms().declare(
            menu.codes.as_slice().into(),
            question.answer.takes_several(),
            typed,
            false,
        );
        let again = !self.circuit.cell(cell).slots.is_empty();
        self.add_slot(Origin::Question { cell, again }, question.answer, asked);
        self.cell_mut(cell).slots.push(slot);
        let answer = self.answer(slot, question, &menu);
        let answer = self.free_where(menu.beyond, "row picked", &[], answer);
        self.store_answer(cell, asked, answer);

        let picks: Vec<Term> = self.circuit.terms.leaves(slot).picks().collect();
        let given = self.circuit.terms.leaves(slot).given;
        let basic = self.fits_menu(question, &menu, answer, &picks, given);
        let valid = self.judging(cell, |compiler| compiler.is_valid(cell, question, asked, answer));
        self.questions.basics.insert(slot, basic);
        // `valid` may have met an outside value that depends on this answer, and so comes after it.
        let can_judge = self.circuit.terms.stage(valid) <= slot.stage();
        let passes = if can_judge { self.terms().and(basic, valid) } else { basic };
        let state = &mut self.circuit.slots[slot.index()];
        (state.passes, state.required, state.offers) = (passes, menu.required, menu.offers);
        (state.default, state.profile) = (default, profile);
        if !can_judge {
            let holds = self.terms().implies(asked, valid);
            self.require(holds, Cause::Answer(cell));
        }
        if locked != Term::FALSE {
            let held = self.current_value(cell).answered(self.terms());
            let stuck = self.terms().all([shown, locked, menu.required, !held]);
            self.require(!stuck, Cause::Stop(cell));
        }
    }

    /// A slot is blank where it is not asked, so a first answer needs no condition around it.
    fn store_answer(&mut self, cell: CellId, asked: Term, answer: Datum) {
        let is_first = self.circuit.cell(cell).value.is_blank();
        self.store(cell, if is_first { Term::TRUE } else { asked }, answer);
    }

    pub(super) fn profile(&mut self, cell: CellId, at: &Context) -> Vec<(Term, usize)> {
        let Some(profile) = self.circuit.setting.profile else { return Vec::new() };
        let entries =
            self.questions.profiled.get(&self.circuit.cell(cell).item).cloned().unwrap_or_default();
        let applies = |n: usize| profile.answers[n].condition.as_ref();
        entries
            .into_iter()
            .map(|n| (applies(n).map_or(Term::TRUE, |test| self.holds(test, at)), n))
            .collect()
    }

    fn menu(&mut self, cell: CellId, question: &'f Question, asked: Term, at: &Context) -> Menu {
        let required = self.holds(&question.required, at);
        let mut menu =
            Menu { codes: Vec::new(), offers: Vec::new(), required, beyond: Term::FALSE };
        let id = self.circuit.cell(cell).item;
        let is_short = question.choices.len() <= Self::MOST_PROBED_CHOICES;
        let probes = is_short && matches!(self.circuit.setting.purpose, Purpose::Prove { .. });
        let mut options: FxHashMap<Term, usize> = FxHashMap::default();
        for (n, choice) in
            question.choices.iter().enumerate().filter(|(_, c)| !labels_a_number(question, c))
        {
            let mut offered = match &choice.condition {
                Some(condition) if probes => {
                    self.probe(cell, Site::Choice(n), asked, condition, Blanks::False)
                }
                Some(condition) => self.holds(condition, at),
                None => Term::TRUE,
            };
            if let Some(filter) =
                question.filter.as_ref().filter(|_| question.rows.is_none() && !choice.missing)
            {
                let kept = self.holds(filter, &Context { choice: Some((id, n)), ..at.clone() });
                offered = self.terms().and(offered, kept);
            }
            let code = self.terms().text(&choice.code);
            let option = *options.entry(code).or_insert(menu.codes.len());
            match menu.offers.get_mut(option) {
                Some(twin) => twin.offered = self.terms().or(twin.offered, offered),
                None => {
                    menu.codes.push(code);
                    menu.offers.push(Offer { offered, choice: Some(n) });
                }
            }
        }
        self.readings.clear();
        let Some(from) = &question.rows else { return menu };
        let rows = self.rows(from.over, at);
        menu.beyond = self.terms().and(rows.beyond, asked);
        for (at, exists) in rows.each {
            let code = match &from.code {
                Some(code) => self.value(code, &at).spelt(self.terms()),
                None => self.row_value(from.over, &at, |row| Datum::new(Type::Text, row.code)).term,
            };
            let kept =
                question.filter.as_ref().map_or(Term::TRUE, |filter| self.holds(filter, &at));
            let parts = [exists, kept, self.terms().answered(code)];
            menu.codes.push(code);
            menu.offers.push(Offer { offered: self.terms().all(parts), choice: None });
        }
        menu
    }

    /// Longer lists are places and the like, whose filters nobody wrote one by one.
    const MOST_PROBED_CHOICES: usize = 60;

    /// What expressions see of a slot.
    fn answer(&mut self, slot: SlotId, question: &Question, menu: &Menu) -> Datum {
        let is_missing = |offer: &Offer| offer.choice.is_some_and(|n| question.choices[n].missing);
        let terms = self.terms();
        let leaves = terms.leaves(slot).clone();
        let cases = |terms: &mut Terms, missing: bool| {
            let codes = menu.codes.iter().zip(&menu.offers);
            let codes = codes.map(
                |(&code, offer)| if is_missing(offer) == missing { code } else { Term::NO_TEXT },
            );
            terms.make(Node::Cases(slot, codes.chain([Term::NO_TEXT]).collect::<Arc<[_]>>()))
        };
        let ty = question.answer.value_type();
        match leaves.typed {
            None => Datum { ty, term: cases(terms, false), code: cases(terms, true) },
            Some(typed) if leaves.several => {
                let special = leaves
                    .picks()
                    .zip(&menu.codes)
                    .zip(&menu.offers)
                    .filter(|(_, offer)| is_missing(offer));
                let special: Vec<_> = special.map(|((picked, &code), _)| (picked, code)).collect();
                let code = terms.first_of(special.into_iter(), Term::NO_TEXT);
                let missing = terms.answered(code);
                Datum { ty, term: terms.choose(missing, Term::NO_TEXT, typed), code }
            }
            Some(typed) => Datum { ty, term: typed, code: terms.picked_code(slot) },
        }
    }

    /// Whether the answer is there if it must be, and made of choices that are on offer.
    fn fits_menu(
        &mut self,
        question: &Question,
        menu: &Menu,
        answer: Datum,
        picks: &[Term],
        given: Term,
    ) -> Term {
        let terms = self.terms();
        let answered = if question.answer.is_choice() { given } else { answer.answered(terms) };
        let mut needs = vec![terms.implies(menu.required, answered)];
        let mut alone = Vec::new();
        for ((&picked, offer), &code) in picks.iter().zip(&menu.offers).zip(&menu.codes) {
            needs.push(terms.implies(picked, offer.offered));
            let choice = offer.choice.map(|n| &question.choices[n]);
            match question.answer {
                AnswerType::Rank => needs.push(!terms.all([given, offer.offered, !picked])),
                AnswerType::Multiple => {
                    alone.extend(choice.filter(|c| c.exclusive || c.missing).map(|_| picked))
                }
                AnswerType::Single => {}
                // In the data, a value that is spelt like a code would be that code.
                _ => {
                    let code = Datum::new(Type::Text, code).to(answer.ty, terms).term;
                    let is_code = [terms.answered(code), terms.same(answer.term, code)];
                    needs.push(!terms.all(is_code));
                }
            }
        }
        if !alone.is_empty() {
            let (list, one) = (answer.spelt(terms), terms.number(1.0));
            let ticks = match terms.node(given).slot() {
                Some(slot) => terms.make(Node::Ticks(slot)),
                None => terms.apply(Function::CountSelected, &[list]),
            };
            let (lone, single) = (terms.any(alone), terms.compare(Order::AtMost, ticks, one));
            needs.push(terms.implies(lone, single));
        }
        let fits = terms.all(needs);
        terms.or(fits, menu.beyond)
    }

    /// Whether the answer keeps the bounds and `valid`. Blanks and missing codes do.
    fn is_valid(
        &mut self,
        cell: CellId,
        question: &'f Question,
        asked: Term,
        answer: Datum,
    ) -> Term {
        let at = self.context(cell);
        let terms = self.terms();
        let measure = match question.answer {
            _ if question.min.is_none() && question.max.is_none() => answer.term,
            AnswerType::Multiple | AnswerType::Rank => {
                terms.apply(Function::CountSelected, &[answer.term])
            }
            AnswerType::Text(_) => terms.apply(Function::Length, &[answer.term]),
            _ => answer.number(terms),
        };
        let mut exempt = vec![!terms.answered(answer.term)];
        for choice in question.choices.iter().filter(|choice| labels_a_number(question, choice)) {
            let labelled = terms.number(parse_number(&choice.code));
            exempt.push(terms.compare(Order::Equal, answer.term, labelled));
        }
        let exempt = terms.any(exempt);
        let ty = crate::circuit::types::numeric(answer.ty);
        let [min, max] = [&question.min, &question.max].map(|bound| {
            bound
                .as_ref()
                .map_or(Term::NO_NUMBER, |bound| self.value(bound, &at).to(ty, self.terms()).term)
        });
        let terms = self.terms();
        let mut needs = vec![
            !terms.compare(Order::Less, measure, min),
            !terms.compare(Order::Less, max, measure),
        ];
        if let Some(step) = question
            .step
            .filter(|&step| step > 0.0 && (step != 1.0 || question.answer != AnswerType::Integer))
        {
            needs.push(is_on_step(terms, measure, [min, max], step));
        }
        if let Some(valid) = &question.valid {
            let mut tested = vec![asked, !exempt];
            tested.extend(&needs);
            let tested = self.terms().all(tested);
            needs.push(self.probe(cell, Site::Valid, tested, valid, Blanks::Pass(true)));
        }
        let valid = self.terms().all(needs);
        self.terms().or(exempt, valid)
    }

    /// Judges a cell's answer again, now that something which its tests read has changed.
    /// On a page, that replaces the first judgement.
    pub(super) fn judge_again(&mut self, cell: CellId, question: &'f Question, replaces: bool) {
        let slots = self.circuit.cell(cell).slots.clone();
        let Some(&last) = slots.last() else { return };
        let (on_route, answer, at) =
            (self.is_on_route(cell), self.current_value(cell), self.context(cell));
        let taken: Vec<Term> = slots.iter().map(|&slot| self.circuit.slot(slot).asked).collect();
        let taken = self.terms().any(taken);
        let asked = self.terms().and(on_route, taken);
        let menu = self.judging(cell, |compiler| compiler.menu(cell, question, asked, &at));
        let terms = self.terms();
        let mut either = |leaf: &dyn Fn(&crate::circuit::Leaves) -> Option<Term>| {
            let all: Vec<Term> =
                slots.iter().filter_map(|&slot| leaf(terms.leaves(slot))).collect();
            terms.any(all)
        };
        let picks: Vec<Term> = (0..menu.codes.len())
            .map(|n| either(&|l| (n < l.codes.len()).then(|| l.picked(n))))
            .collect();
        let given = either(&|leaves| Some(leaves.given));
        let basic = self.fits_menu(question, &menu, answer, &picks, given);
        let valid = self.judging(cell, |compiler| compiler.is_valid(cell, question, asked, answer));
        let passes = self.terms().and(basic, valid);
        if passes == self.circuit.slot(last).passes && slots.len() == 1 {
            return;
        }
        if let Some(&basic) = self.questions.basics.get(&last).filter(|_| replaces) {
            self.circuit.slots[last.index()].passes = basic;
        }
        let holds = self.terms().implies(asked, passes);
        self.require(holds, Cause::Answer(cell));
    }
}

/// Whether a number is the minimum plus a whole number of steps.
fn is_on_step(terms: &mut Terms, number: Term, [min, max]: [Term; 2], step: f64) -> Term {
    let start = terms.as_number(min).filter(|start| !start.is_nan()).unwrap_or(0.0);
    let steps = terms.as_number(max).map_or(f64::NAN, |end| ((end - start) / step + 1e-9).floor());
    if steps <= 20.0 && !min.is_blank() {
        let stops = (0..=steps as i64).map(|n| {
            let stop = terms.number(((start + n as f64 * step) * 1e9).round() / 1e9);
            terms.compare(Order::Equal, number, stop)
        });
        let stops: Vec<Term> = stops.collect();
        return terms.any(stops);
    }
    let [start, step, slack] = [start, step, 1e-7].map(|constant| terms.number(constant));
    let along = terms.arithmetic(Arithmetic::Subtract, number, start);
    let steps = terms.arithmetic(Arithmetic::Divide, along, step);
    let whole = terms.apply(Function::Round, &[steps]);
    let off = terms.arithmetic(Arithmetic::Subtract, steps, whole);
    let off = terms.apply(Function::Abs, &[off]);
    terms.compare(Order::Less, off, slack)
}
