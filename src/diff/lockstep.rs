//! One respondent in both questionnaires at once. Only who really tells them apart is reported.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::{Both, NEW, OLD};
use crate::trace::{Given, Interview, Interviewer, NO_MORE_ROWS, Refusal, Standing, Step, Trace};

#[derive(Default)]
pub struct Answers {
    /// By prompt, for each time that it comes.
    pub prompted: FxHashMap<String, VecDeque<String>>,
    pub given: Both<Given>,
}

/// What a questionnaire does with an answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reaction {
    Asks(String),
    Shows(String),
    Ends,
    Refuses,
}

#[derive(Clone, Debug)]
pub struct Parting {
    /// The same answers, with what each questionnaire makes of them.
    pub traces: Both<Trace>,
    /// To the last of them.
    pub reactions: Both<Reaction>,
}

fn reaction(interview: &Interview<'_, '_>) -> Reaction {
    match interview.standing() {
        Standing::At(prompt) if prompt.slot.is_some() => Reaction::Asks(prompt.name.into()),
        Standing::At(prompt) => Reaction::Shows(prompt.name.into()),
        Standing::Finished => Reaction::Ends,
        Standing::Stuck(_) => Reaction::Refuses,
    }
}

#[derive(Clone)]
pub struct Lockstep<'a, 'f> {
    pub interviews: Both<Interview<'a, 'f>>,
    /// To the last answer.
    pub reactions: Both<Reaction>,
}

impl<'a, 'f> Lockstep<'a, 'f> {
    pub fn start(interviewers: &'a Both<Interviewer<'f>>, given: &Both<Given>) -> Self {
        let mut interviews = interviewers.each_ref().map(Interviewer::interview);
        interviews.iter_mut().zip(given).for_each(|(interview, given)| interview.start(given));
        Self { reactions: interviews.each_ref().map(reaction), interviews }
    }

    pub fn has_parted(&self) -> bool {
        self.reactions[OLD] != self.reactions[NEW]
    }

    /// Answers what both have on the screen. `None` if either cannot tell what follows.
    pub fn answer(&mut self, answer: &str) -> Option<Both<Step>> {
        let [old, new] = [OLD, NEW].map(|side| {
            let interview = &mut self.interviews[side];
            let (step, refusal) = interview.try_step(Some(answer))?;
            self.reactions[side] = match refusal {
                None => reaction(interview),
                Some(Refusal::TooManyRows(_) | Refusal::Excluded) => return None,
                Some(_) => Reaction::Refuses,
            };
            Some(step)
        });
        Some([old?, new?])
    }
}

/// `None` if the two agree for as long as there are answers.
pub fn part(interviewers: &Both<Interviewer<'_>>, mut answers: Answers) -> Option<Parting> {
    let mut both = Lockstep::start(interviewers, &answers.given);
    let mut traces = answers.given.map(|given| Trace { given, steps: Vec::new() });
    while !both.has_parted() {
        let answer = match &both.reactions[NEW] {
            Reaction::Asks(name) => {
                match answers.prompted.get_mut(name).and_then(VecDeque::pop_front) {
                    Some(answer) => answer,
                    // The row after those that were unrolled is offered too.
                    None if both.interviews[NEW].offers_row() => NO_MORE_ROWS.into(),
                    None => return None,
                }
            }
            Reaction::Shows(_) => String::new(),
            Reaction::Ends | Reaction::Refuses => return None,
        };
        traces
            .iter_mut()
            .zip(both.answer(&answer)?)
            .for_each(|(trace, step)| trace.steps.push(step));
    }
    Some(Parting { traces, reactions: both.reactions })
}
