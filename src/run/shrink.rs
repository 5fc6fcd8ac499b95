//! A failing interview, made as short as it will go.
//!
//! Stretches are cut out and answers changed, for as long as that helps. The model fills the gaps,
//! so every candidate is an interview that somebody could have. Last, where the questions are
//! single choices, every shorter interview is tried, which proves the result the shortest.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::{Mismatch, RunError, Tester};
use crate::trace::{Action, Step, Trace};

/// The interviews that the instrument may be given to shorten one failure, and then to prove it.
const MOST_RUNS: usize = 400;
const MOST_SHORTER: usize = 1_000;
/// The other answers that are tried at one step.
const MOST_OTHERS: usize = 12;

#[derive(Clone, Debug)]
pub struct Shrunk {
    /// It ends with the step that fails.
    pub trace: Trace,
    pub mismatch: Mismatch,
    /// Every interview with fewer steps has been tried.
    pub is_shortest: bool,
}

struct Shrinker<'t, 'a, 'f> {
    tester: &'t mut Tester<'a, 'f>,
    best: &'t mut Shrunk,
    tried: FxHashSet<Trace>,
}

/// If the instrument stops working, `failure` is still as short as it has got.
pub fn shrink(tester: &mut Tester<'_, '_>, failure: &mut Shrunk) -> Result<(), RunError> {
    let mut shrinker = Shrinker { tester, best: failure, tried: FxHashSet::default() };
    loop {
        let length = shrinker.best.trace.steps.len();
        shrinker.cut_stretches()?;
        shrinker.change_answers()?;
        if shrinker.best.trace.steps.len() == length {
            return shrinker.try_all_shorter();
        }
    }
}

fn move_of(step: &Step) -> Option<&str> {
    (step.action != Action::Back).then_some(&step.answer)
}

impl Shrinker<'_, '_, '_> {
    fn steps(&self) -> &[Step] {
        &self.best.trace.steps
    }

    fn others(&self) -> (Vec<String>, bool) {
        let model = self.tester.model;
        model.others.at(&model.interviewer.circuit, &self.tester.interview)
    }

    /// Follows some steps as far as the model lets it, in fewer than the best so far.
    fn retake(&mut self, mut wanted: &[Step]) -> Trace {
        let mut trace = Trace { given: self.best.trace.given.clone(), steps: Vec::new() };
        self.tester.interview.start(&trace.given);
        while trace.steps.len() + 1 < self.steps().len() {
            let Some(prompt) = self.tester.interview.prompt() else { break };
            let mut step = None;
            if let Some(nth) = wanted.iter().position(|step| step.question == prompt.name) {
                let is_meant = |step: &Step| {
                    step.action != Action::Refused || wanted[nth].action == Action::Refused
                };
                step = self.tester.interview.step(move_of(&wanted[nth])).filter(is_meant);
                wanted = &wanted[nth + 1..];
            }
            let step = step.or_else(|| {
                let mut others = self.others().0.into_iter().rev().take(MOST_OTHERS);
                others.find_map(|other| {
                    self.tester
                        .interview
                        .step(Some(&other))
                        .filter(|step| step.action != Action::Refused)
                })
            });
            let Some(step) = step else { break };
            trace.steps.push(step);
        }
        trace
    }

    /// Whether a trace gets to where the failure might show.
    fn is_promising(&self, trace: &Trace) -> bool {
        let last = self.steps().last();
        let shows = |step: &Step| match &self.best.mismatch {
            Mismatch::Screen { expected, .. } if step.next == *expected => true,
            Mismatch::Value { .. } => true,
            _ => last.is_some_and(|last| last.question == step.question),
        };
        trace.steps.iter().any(shows)
    }

    /// Gives whether it fails in the same way, and so is the new best.
    fn attempt(&mut self, mut trace: Trace) -> Result<bool, RunError> {
        let verdict = self.tester.test(&trace)?;
        let Some((length, mismatch)) =
            verdict.filter(|(_, found)| found.is_like(&self.best.mismatch))
        else {
            return Ok(false);
        };
        trace.steps.truncate(length);
        *self.best = Shrunk { trace, mismatch, is_shortest: false };
        Ok(true)
    }

    fn consider(&mut self, wanted: &[Step]) -> Result<bool, RunError> {
        if self.tried.len() >= MOST_RUNS {
            return Ok(false);
        }
        let trace = self.retake(wanted);
        Ok(self.is_promising(&trace) && self.tried.insert(trace.clone()) && self.attempt(trace)?)
    }

    /// Cuts out what lies between two visits to one question, longest first.
    fn cut_stretches(&mut self) -> Result<(), RunError> {
        let mut from = 0;
        while from < self.steps().len() {
            let (steps, mut is_cut) = (self.steps().to_vec(), false);
            for to in (from + 1..steps.len())
                .rev()
                .filter(|&to| steps[to].question == steps[from].question)
            {
                is_cut = is_cut || self.consider(&[&steps[..from], &steps[to..]].concat())?;
            }
            from += usize::from(!is_cut);
        }
        Ok(())
    }

    fn change_answers(&mut self) -> Result<(), RunError> {
        let mut nth = 0;
        while nth + 1 < self.steps().len() {
            let mut wanted = self.steps().to_vec();
            let before =
                Trace { given: self.best.trace.given.clone(), steps: wanted[..nth].to_vec() };
            self.tester.interview.replay(&before)?;
            for other in self.others().0.into_iter().rev().take(MOST_OTHERS) {
                (wanted[nth].answer, wanted[nth].action) = (other, Action::Answer);
                self.consider(&wanted)?;
            }
            nth += 1;
        }
        Ok(())
    }

    fn try_all_shorter(&mut self) -> Result<(), RunError> {
        let has = |action| self.steps().iter().any(|step| step.action == action);
        let (goes_back, is_refused) = (has(Action::Back), has(Action::Refused));
        let start = Trace { given: self.best.trace.given.clone(), steps: Vec::new() };
        let (mut open, mut all) = (VecDeque::from([start]), Vec::new());
        while let Some(trace) =
            open.pop_front().filter(|trace| trace.steps.len() + 1 < self.steps().len())
        {
            self.tester.interview.replay(&trace)?;
            let (others, is_all) = self.others();
            if !is_all || all.len() > MOST_SHORTER {
                return Ok(());
            }
            for answer in
                others.iter().map(|other| Some(other.as_str())).chain(goes_back.then_some(None))
            {
                self.tester.interview.replay(&trace)?;
                let step = self.tester.interview.step(answer);
                let Some(step) = step.filter(|step| is_refused || step.action != Action::Refused)
                else {
                    continue;
                };
                let mut longer = trace.clone();
                longer.steps.push(step);
                open.push_back(longer.clone());
                all.push(longer);
            }
        }
        for trace in all {
            if self.attempt(trace)? {
                break;
            }
        }
        self.best.is_shortest = true;
        Ok(())
    }
}
