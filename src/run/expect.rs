//! What the model expects of an interview, and where an instrument does otherwise.

use rustc_hash::FxHashMap;

use super::others::Others;
use super::values::{self, Computed};
use super::{Instrument, Names, Reply, Request, RunError};
use crate::model::Type;
use crate::trace::{Action, Interview, Interviewer, Step, TODAY, Trace, screen, spelt};

/// A questionnaire that is ready to judge an instrument. Threads can share it.
pub struct Model<'f> {
    pub interviewer: Interviewer<'f>,
    pub(super) others: Others,
    pub(super) computed: Vec<Computed>,
    /// The place of each of those, by the instrument's name for it.
    places: FxHashMap<String, usize>,
    names: Names,
    pub(super) today: String,
}

impl<'f> Model<'f> {
    pub fn new(interviewer: Interviewer<'f>, names: Names) -> Self {
        let today = spelt(Type::Date, interviewer.circuit.setting.today.day());
        let (others, computed) =
            (Others::new(&interviewer.circuit), values::computed(&interviewer));
        let places = computed.iter().map(|one| names.theirs(&one.name)).zip(0..).collect();
        Self { interviewer, others, computed, places, names, today }
    }

    /// An interview that works out the computed values.
    pub(super) fn interview(&self) -> Interview<'_, 'f> {
        let (mut interview, circuit) = (self.interviewer.interview(), &self.interviewer.circuit);
        let values = self.computed.iter().map(|one| circuit.cell(one.cell).value);
        interview.include(values.flat_map(|value| [value.term, value.code]));
        interview
    }
}

/// The first thing that an instrument does otherwise than the model.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Mismatch {
    /// `None` is the end of the interview.
    Screen {
        expected: Option<String>,
        found: Option<String>,
    },
    Refused {
        question: String,
    },
    Accepted {
        question: String,
    },
    Value {
        name: String,
        expected: String,
        found: String,
    },
    Error(String),
}

impl Mismatch {
    /// Whether two look like one fault.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Screen { expected, found }, Self::Screen { expected: one, found: two }) => {
                expected == one || found == two
            }
            (Self::Value { name, .. }, Self::Value { name: other, .. }) => name == other,
            (Self::Error(_), Self::Error(_)) => true,
            _ => self == other,
        }
    }
}

impl std::fmt::Display for Mismatch {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Screen { expected, found } => {
                write!(
                    out,
                    "the instrument goes to {}, and the questionnaire to {}",
                    screen(found.as_deref()),
                    screen(expected.as_deref())
                )
            }
            Self::Refused { question } => {
                write!(out, "the instrument refuses a valid answer to `{question}`")
            }
            Self::Accepted { question } => {
                write!(out, "the instrument accepts an invalid answer to `{question}`")
            }
            Self::Value { name, expected, found } => {
                write!(
                    out,
                    "`{name}` is '{found}' in the instrument, and '{expected}' in the questionnaire"
                )
            }
            Self::Error(error) => write!(out, "the instrument breaks down: {error}"),
        }
    }
}

/// A model and one instrument.
pub struct Tester<'a, 'f> {
    pub(super) model: &'a Model<'f>,
    pub(super) interview: Interview<'a, 'f>,
    instrument: &'a mut dyn Instrument,
}

/// A mismatch, with how many steps lead to it.
pub type Verdict = Option<(usize, Mismatch)>;

impl<'a, 'f> Tester<'a, 'f> {
    pub fn new(model: &'a Model<'f>, instrument: &'a mut dyn Instrument) -> Self {
        Self { model, interview: model.interview(), instrument }
    }

    pub fn test(&mut self, trace: &Trace) -> Result<Verdict, RunError> {
        self.send(std::slice::from_ref(trace));
        self.judge(trace)
    }

    /// Has the instrument take some traces, each of which must then be [judged](Tester::judge).
    pub(super) fn send(&mut self, traces: &[Trace]) {
        let (Model { names, today, .. }, mut requests) = (self.model, Vec::new());
        for Trace { given, steps } in traces {
            let today = given.get(TODAY).unwrap_or(today).clone();
            let given =
                given.iter().map(|(name, value)| (names.theirs(name), names.value(name, value)));
            requests.push(Request::Start { today, given: given.collect() });
            requests.extend(steps.iter().map(|step| match step.action {
                Action::Back => Request::Back,
                _ => Request::Answer {
                    question: names.theirs(&step.question),
                    answer: names.value(&step.question, &step.answer),
                },
            }));
        }
        self.instrument.send(requests);
    }

    pub(super) fn judge(&mut self, trace: &Trace) -> Result<Verdict, RunError> {
        self.interview.start(&trace.given);
        let mut verdict = None;
        let steps = std::iter::once(None).chain(trace.steps.iter().map(Some));
        for (taken, step) in steps.enumerate() {
            if let Some(step) = step {
                self.interview.replay_step(taken - 1, step)?;
            }
            let reply = self.instrument.receive().map_err(|cause| RunError::driver(cause, step))?;
            verdict = verdict.or_else(|| Some((taken, self.mismatch(step, reply)?)));
        }
        Ok(verdict)
    }

    /// In the reply to a step that the model has just taken, or else to the start.
    fn mismatch(&self, step: Option<&Step>, reply: Reply) -> Option<Mismatch> {
        let Model { names, computed, places, .. } = self.model;
        if let Some(error) = reply.error {
            return Some(Mismatch::Error(error));
        }
        if let Some(step) = step.filter(|step| step.action != Action::Back) {
            let question = || step.question.clone();
            match (reply.refused, step.action == Action::Refused) {
                (true, false) => return Some(Mismatch::Refused { question: question() }),
                (false, true) => return Some(Mismatch::Accepted { question: question() }),
                _ => {}
            }
        }
        let expected = self.interview.prompt().map(|prompt| prompt.name);
        if expected.map(|name| names.theirs(name)) != reply.question {
            let found = reply.question.map(|name| names.ours(&name));
            return Some(Mismatch::Screen { expected: expected.map(Into::into), found });
        }
        let told =
            reply.values.iter().filter_map(|(name, value)| Some((*places.get(name)?, value)));
        let settled = told.filter(|&(nth, _)| computed[nth].from <= self.interview.line());
        let wrong = settled.filter_map(|(nth, value)| {
            let (Computed { cell, name, .. }, found) = (&computed[nth], values::text_of(value));
            let expected = names.value(name, &self.interview.value(*cell));
            (!values::is_same(&expected, &found))
                .then(|| (nth, Mismatch::Value { name: name.clone(), expected, found }))
        });
        wrong.min_by_key(|&(nth, _)| nth).map(|(_, mismatch)| mismatch)
    }
}
