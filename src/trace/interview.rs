//! An interview, step by step.

use super::script::{Draws, spell};
use super::{Action, Cue, Given, Script, Step, Trace, enter};
use crate::circuit::{Cause, CellId, Circuit, Origin, Purpose, Setting, SlotId, Term};
use crate::interview::{Batch, has_lane};
use crate::model::{Choice, ItemId, Part, Questionnaire};

/// An interview that jumps back this often without showing anything goes round for ever.
const MOST_SILENT_PASSES: u32 = 10_000;

/// A questionnaire that is ready for interviews. Threads can share it.
#[derive(Debug)]
pub struct Interviewer<'f> {
    pub circuit: Circuit<'f>,
    pub script: Script,
}

/// What is on the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Prompt<'a> {
    pub name: &'a str,
    /// A question, a statement, a loop that offers another row, or an input that was not given.
    pub item: ItemId,
    pub cell: CellId,
    /// `None` if it takes no answer.
    pub slot: Option<SlotId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing<'a> {
    At(Prompt<'a>),
    Finished,
    /// What was given lets the interview not even start.
    Stuck(Refusal),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("an answer is required")]
    Required,
    #[error("that is not one of the codes, or not a value of the right type")]
    Unreadable,
    #[error("that answer is not accepted")]
    Invalid,
    /// A hard check, a stopping statement, or an earlier answer that is judged again.
    #[error("a check does not let the interview go on")]
    Check(ItemId),
    /// The loop needs a higher [`Setting::rows_of`].
    #[error("the loop has more rows than there is room for")]
    TooManyRows(ItemId),
    #[error("the interview would go round for ever")]
    Endless,
    #[error("the respondent is not one of those to be considered")]
    Excluded,
    #[error("the interview is over")]
    Over,
}

/// The first step at which a questionnaire does not do what a trace expects.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("at step {}, expected {expected} but found {found}", step + 1)]
pub struct Disagreement {
    /// From 0.
    pub step: usize,
    pub expected: String,
    pub found: String,
}

/// What is on the screen, in a message.
pub fn screen(name: Option<&str>) -> String {
    name.map_or("the end".into(), |name| format!("`{name}`"))
}

impl<'f> Interviewer<'f> {
    /// The setting's purpose is always [`Purpose::Run`].
    pub fn new(form: &'f Questionnaire, setting: Setting<'f>) -> Self {
        let setting = Setting { purpose: Purpose::Run, wordings: true, ..setting };
        let mut circuit = Circuit::new(form, setting);
        Self { script: Script::new(&mut circuit), circuit }
    }

    /// An interview to [start](Interview::start), any number of times.
    pub fn interview(&self) -> Interview<'_, 'f> {
        let (circuit, mut batch) = (&self.circuit, Batch::new(&self.circuit));
        batch.include(&circuit.terms, self.script.terms());
        let mut interview = Interview {
            circuit,
            script: &self.script,
            batch,
            given: Given::new(),
            draws: Draws::default(),
            line: 0,
            stuck: None,
            taken: Vec::new(),
            watched: Vec::new(),
        };
        interview.restart();
        interview
    }
}

/// Going back clears the answers that it passes, and asks them afresh.
#[derive(Clone, Debug)]
pub struct Interview<'a, 'f> {
    circuit: &'a Circuit<'f>,
    script: &'a Script,
    /// Only lane 0 is used.
    batch: Batch,
    given: Given,
    draws: Draws,
    line: usize,
    stuck: Option<Refusal>,
    /// The answer at each screen so far.
    taken: Vec<String>,
    /// Conditions, each with whether it has held at the end of a pass.
    watched: Vec<(Term, bool)>,
}

impl<'a, 'f> Interview<'a, 'f> {
    /// Starts afresh. An input that needs a value, and has none here or by default, is prompted for.
    pub fn start(&mut self, given: &Given) {
        self.given.clone_from(given);
        self.restart();
    }

    /// From the next start on, also works out each cell, wording and outcome. That costs time.
    pub fn keep_everything(&mut self) {
        let circuit = self.circuit;
        let cells = circuit.cells.iter().flat_map(|c| [c.asked, c.value.term, c.value.code]);
        let worded = circuit.worded.iter().flatten().flat_map(|worded| {
            worded.fills.iter().flat_map(|fill| [fill.term, fill.code]).chain([worded.used])
        });
        self.include(cells.chain(worded).chain(circuit.outcomes.iter().map(|&(_, ends)| ends)));
    }

    /// From the next start on, also works out these terms.
    pub fn include(&mut self, terms: impl IntoIterator<Item = Term>) {
        self.batch.include(&self.circuit.terms, terms);
    }

    /// From the next start on, notes whether each of these conditions holds in any pass.
    pub fn watch(&mut self, conditions: &[Term]) {
        self.include(conditions.iter().copied());
        self.watched = conditions.iter().map(|&condition| (condition, false)).collect();
    }

    /// For each watched condition, whether it has held.
    pub fn seen(&self) -> impl Iterator<Item = bool> {
        self.watched.iter().map(|&(_, seen)| seen)
    }

    /// The evaluator, in whose lane 0 the terms that the interview has passed can be read.
    pub fn batch(&self) -> &Batch {
        &self.batch
    }

    pub fn holds(&self, condition: Term) -> bool {
        has_lane(self.batch.holds(condition), 0)
    }

    pub fn standing(&self) -> Standing<'a> {
        let Some(line) = self.script.lines.get(self.line) else {
            return self.stuck.map_or(Standing::Finished, Standing::Stuck);
        };
        let input = || self.circuit.question(line.slot()?).map(|(cell, _)| cell);
        match (self.stuck, line.shown().or_else(input)) {
            (None, Some(cell)) => {
                let item = self.circuit.cell(cell).item;
                Standing::At(Prompt { name: &line.name, item, cell, slot: line.slot() })
            }
            (stuck, _) => Standing::Stuck(stuck.unwrap_or(Refusal::Invalid)),
        }
    }

    pub fn prompt(&self) -> Option<Prompt<'a>> {
        if let Standing::At(prompt) = self.standing() { Some(prompt) } else { None }
    }

    /// Whether the screen asks if a loop is to have another row.
    pub fn offers_row(&self) -> bool {
        self.prompt().is_some_and(|prompt| self.circuit.form[prompt.item].as_loop().is_some())
    }

    /// Answers what is on the screen, and goes on. A statement takes the empty answer. After a
    /// refusal the interview is where it was.
    pub fn answer(&mut self, answer: &str) -> Result<(), Refusal> {
        self.accept(answer)?;
        match self.advance() {
            Ok(()) => self.taken.push(answer.to_owned()),
            Err(refusal) => {
                self.retake();
                return Err(refusal);
            }
        }
        Ok(())
    }

    /// Returns to the screen before, and gives what was answered there. `None` at the first.
    pub fn back(&mut self) -> Option<String> {
        let undone = self.taken.pop()?;
        self.retake();
        Some(undone)
    }

    /// Answers or goes back, and tells what happened as a step. `None` if nothing is on the screen.
    pub fn step(&mut self, answer: Option<&str>) -> Option<Step> {
        self.try_step(answer).map(|(step, _)| step)
    }

    /// Like [`Interview::step`], and says why an answer was refused.
    pub fn try_step(&mut self, answer: Option<&str>) -> Option<(Step, Option<Refusal>)> {
        let prompt = self.prompt()?;
        let (action, refusal) = match answer.map(|answer| self.answer(answer)) {
            Some(Ok(())) if prompt.slot.is_some() => (Action::Answer, None),
            Some(Ok(())) => (Action::Read, None),
            Some(Err(why)) => (Action::Refused, Some(why)),
            None => {
                self.back();
                (Action::Back, None)
            }
        };
        let (question, answer) = (prompt.name.into(), answer.unwrap_or("").into());
        let next = self.prompt().map(|next| next.name.to_owned());
        Some((Step { question, answer, action, next }, refusal))
    }

    /// Takes a trace's steps from the start, for as long as all goes as it expects.
    pub fn replay(&mut self, trace: &Trace) -> Result<(), Disagreement> {
        self.start(&trace.given);
        trace.steps.iter().enumerate().try_for_each(|(nth, step)| self.replay_step(nth, step))
    }

    /// Takes the nth step of a trace.
    pub fn replay_step(&mut self, nth: usize, step: &Step) -> Result<(), Disagreement> {
        let differs = |expected, found| Err(Disagreement { step: nth, expected, found });
        let shown = self.prompt().map(|prompt| prompt.name);
        if shown != Some(&step.question) {
            return differs(screen(Some(&step.question)), screen(shown));
        }
        let result = match step.action {
            Action::Back => Ok(_ = self.back()),
            _ => self.answer(&step.answer),
        };
        let next = self.prompt().map(|prompt| prompt.name);
        match (result, step.action) {
            (Ok(()), Action::Refused) => differs("a refusal".into(), "none".into()),
            (Err(why), Action::Answer | Action::Read) => {
                differs("to go on".into(), format!("that {why}"))
            }
            _ if next == step.next.as_deref() => Ok(()),
            _ => differs(screen(step.next.as_deref()), screen(next)),
        }
    }

    /// Its place in the script. At the end, that is past the last line.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The terms up to this [stage](crate::circuit::Terms::stage) have been worked out.
    pub fn stage(&self) -> usize {
        let passed = self.script.lines[..self.line].iter().rev().find_map(|line| line.slot());
        passed.map_or(0, SlotId::stage)
    }

    /// Two interviews with one state have one future, given by item what `matters` to that.
    pub fn state(&self, matters: &[bool]) -> (usize, Vec<String>) {
        let circuit = self.circuit;
        let passed = self.script.lines[..self.line].iter().filter_map(|line| line.slot());
        let held = passed.filter(|slot| {
            let asked = circuit.question(*slot).map(|(cell, _)| cell);
            let cell = asked.or(circuit.first_readers.get(slot).copied());
            cell.is_none_or(|cell| matters[circuit.cell(cell).item.index()])
        });
        (self.line, held.map(|slot| spell(circuit, &self.batch, slot, 0)).collect())
    }

    /// The codes on offer, each with its choice unless it is a row of a roster.
    pub fn offered(&self) -> Vec<(String, Option<&'f Choice>)> {
        let Some(id) = self.prompt().and_then(|prompt| prompt.slot) else { return Vec::new() };
        let (circuit, terms) = (self.circuit, &self.circuit.terms);
        let Some((_, question)) = circuit.question(id) else { return Vec::new() };
        let options = circuit.slot(id).offers.iter().zip(terms.leaves(id).codes.iter());
        let offered =
            options.filter(|(offer, _)| self.holds(offer.offered)).map(|(offer, &code)| {
                let code = self.batch.value(terms, code, 0).text().to_owned();
                (code, offer.choice.map(|n| &question.choices[n]))
            });
        offered.collect()
    }

    /// The text on the screen, with its fills. Needs [`Interview::keep_everything`].
    pub fn wording(&self) -> Option<String> {
        let (prompt, terms) = (self.prompt()?, &self.circuit.terms);
        let is_known = |term| terms.stage(term) <= self.stage();
        let worded = self.circuit.worded[prompt.item.index()].iter();
        let mut own = worded.filter(|worded| worded.cell == prompt.cell);
        let used = own.clone().find(|worded| is_known(worded.used) && self.holds(worded.used));
        // A variant that reads the question's own answer cannot be chosen yet.
        let used = used.or_else(|| own.rfind(|worded| !is_known(worded.used)))?;
        let mut fills = used.fills.iter().map(|&fill| match is_known(fill.term) {
            true => self.batch.spell(terms, fill, 0),
            false => String::new(),
        });
        let parts = self.circuit.form[prompt.item].wordings()[used.nth].parts.iter();
        let spelt = parts.map(|part| match part {
            Part::Text(text) => text.clone(),
            Part::Fill(_) => fills.next().unwrap_or_default(),
        });
        Some(spelt.collect())
    }

    /// A cell that the interview has passed, as the data layout spells it. Needs
    /// [`Interview::keep_everything`].
    pub fn value(&self, cell: CellId) -> String {
        self.batch.spell(&self.circuit.terms, self.circuit.cell(cell).value, 0)
    }

    /// The outcome that a finished interview's last jump names. Needs
    /// [`Interview::keep_everything`].
    pub fn outcome(&self) -> Option<&'f str> {
        self.circuit.outcomes.iter().find(|&&(_, ends)| self.holds(ends)).map(|&(name, _)| name)
    }

    fn restart(&mut self) {
        self.batch.reset();
        self.taken.clear();
        self.watched.iter_mut().for_each(|(_, seen)| *seen = false);
        (self.line, self.draws) = (0, Draws::default());
        self.stuck = self.advance().err();
    }

    /// Takes the answers so far once more, which forgets all that came after them.
    fn retake(&mut self) {
        let taken = std::mem::take(&mut self.taken);
        self.restart();
        for answer in &taken {
            self.stuck = self.accept(answer).and_then(|()| self.advance()).err();
        }
        self.taken = taken;
    }

    fn accept(&mut self, answer: &str) -> Result<(), Refusal> {
        match self.standing() {
            Standing::At(Prompt { slot: Some(slot), .. }) => self.fill(slot, answer)?,
            Standing::At(_) if answer.is_empty() => {}
            Standing::At(_) => return Err(Refusal::Unreadable),
            Standing::Finished => return Err(Refusal::Over),
            Standing::Stuck(why) => return Err(why),
        }
        self.line += 1;
        Ok(())
    }

    fn fill(&mut self, slot: SlotId, answer: &str) -> Result<(), Refusal> {
        self.batch.clear(slot, 1);
        if !enter(self.circuit, &mut self.batch, slot, 0, answer) {
            return Err(Refusal::Unreadable);
        }
        self.batch.settle(slot);
        match self.holds(self.circuit.slot(slot).passes) {
            true => Ok(()),
            false if answer.is_empty() => Err(Refusal::Required),
            false => Err(Refusal::Invalid),
        }
    }

    /// Goes on to the next screen, or the end.
    fn advance(&mut self) -> Result<(), Refusal> {
        for _ in 0..MOST_SILENT_PASSES {
            while let Some(line) = self.script.lines.get(self.line) {
                match (line.cue, self.holds(line.when)) {
                    (Cue::Ask(..) | Cue::Show(_), true) => return Ok(()),
                    (Cue::Fail(n), true) => return Err(self.refusal(n)),
                    (Cue::Take(slot), _) if self.circuit.slot(slot).origin == Origin::Carried => {
                        self.batch.settle(slot);
                    }
                    (Cue::Take(slot), true) => match self.take(slot, &line.name) {
                        Err(Refusal::Required) if self.circuit.question(slot).is_some() => {
                            return Ok(());
                        }
                        taken => taken?,
                    },
                    (Cue::Ask(slot, _) | Cue::Take(slot), false) => {
                        self.batch.clear(slot, 1);
                        self.batch.settle(slot);
                    }
                    (Cue::Show(_) | Cue::Fail(_), false) => {}
                }
                self.line += 1;
            }
            for (condition, seen) in &mut self.watched {
                *seen |= has_lane(self.batch.holds(*condition), 0);
            }
            if !self.holds(self.circuit.goes_on) {
                return Ok(());
            }
            self.batch.carry(&self.circuit.carries, 1);
            self.line = 0;
        }
        Err(Refusal::Endless)
    }

    /// Fills a slot from what is given, or else with its usual value.
    fn take(&mut self, id: SlotId, name: &str) -> Result<(), Refusal> {
        let (circuit, slot) = (self.circuit, self.circuit.slot(id));
        let given = self.given.get(&self.draws.name(circuit, id, name)).cloned();
        let value = given.unwrap_or_else(|| {
            let usual = match slot.origin {
                Origin::Today => circuit.setting.today.day(),
                Origin::Clock | Origin::Random => 0.5,
                _ => f64::NAN,
            };
            self.batch.clear(id, 1);
            self.batch.set_number(id, 0, usual);
            let default = slot.default.map(|default| self.batch.spell(&circuit.terms, default, 0));
            default.unwrap_or_else(|| spell(circuit, &self.batch, id, 0))
        });
        match self.fill(id, &value) {
            // Only a proof keeps to days that are still to come.
            Err(Refusal::Invalid) if slot.origin == Origin::Today => Ok(()),
            filled => filled,
        }
    }

    fn refusal(&self, requirement: usize) -> Refusal {
        match self.circuit.requirements[requirement].cause {
            Cause::Check(cell) | Cause::Stop(cell) | Cause::Answer(cell) => {
                Refusal::Check(self.circuit.cell(cell).item)
            }
            Cause::Depth(Some(repeat)) => Refusal::TooManyRows(repeat),
            Cause::Depth(None) | Cause::Unrolling => Refusal::Endless,
            Cause::Only | Cause::Plain => Refusal::Excluded,
        }
    }
}
