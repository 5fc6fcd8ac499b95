//! Answers that make no difference to the model, tried in case they do to the instrument.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Mismatch, RunError, Tester};
use crate::model::{AnswerType, ItemId, Type};
use crate::trace::{Trace, spelt};

/// The routes on which each answer of a question is varied, and the interviews that may be spent.
const MOST_ROUTES: usize = 6;
const MOST_RUNS: usize = 5_000;
const MOST_CODES: usize = 12;
/// How far from a number others are tried, in both directions.
const DISTANCES: [f64; 14] = [1., 2., 3., 5., 8., 13., 20., 30., 50., 100., 300., 1e3, 1e4, 1e6];

/// The instrument tells apart two answers that the model does not.
#[derive(Clone, Debug)]
pub struct Surprise {
    pub question: String,
    /// The instrument agrees with the model on the first, and not on the second.
    pub answers: [String; 2],
    /// They are neighbouring numbers or dates.
    pub is_threshold: bool,
    pub trace: Trace,
    pub mismatch: Mismatch,
}

#[derive(Clone, Debug, Default)]
pub struct Probed {
    pub runs: usize,
    /// It ran out of interviews before all questions were varied.
    pub is_cut_short: bool,
    pub surprises: Vec<Surprise>,
}

struct Prober<'t, 'a, 'f> {
    tester: &'t mut Tester<'a, 'f>,
    probed: &'t mut Probed,
}

/// Varies one answer at a time, in interviews that pass.
pub fn probe(
    tester: &mut Tester<'_, '_>,
    traces: &[Trace],
    probed: &mut Probed,
) -> Result<(), RunError> {
    let mut prober = Prober { tester, probed };
    let (mut varied, mut surprising): (FxHashMap<&str, usize>, _) =
        (FxHashMap::default(), FxHashSet::default());
    for trace in traces {
        if prober.tester.test(trace)?.is_some() {
            continue;
        }
        for (nth, step) in
            trace.steps.iter().enumerate().filter(|(_, step)| step.action.is_answer())
        {
            let times = varied.entry(&step.question).or_default();
            if *times >= MOST_ROUTES || surprising.contains(&step.question) {
                continue;
            }
            *times += 1;
            if prober.probed.runs >= MOST_RUNS {
                prober.probed.is_cut_short = true;
                return Ok(());
            }
            if let Some(surprise) = prober.vary(trace, nth)? {
                surprising.insert(&step.question);
                prober.probed.surprises.push(surprise);
            }
        }
    }
    Ok(())
}

impl Prober<'_, '_, '_> {
    /// The interview with another answer, if the model routes it the same and the instrument not.
    fn attempt(
        &mut self,
        trace: &Trace,
        nth: usize,
        answer: &str,
    ) -> Result<Option<Surprise>, RunError> {
        let mut trace = trace.clone();
        let answers =
            [std::mem::replace(&mut trace.steps[nth].answer, answer.into()), answer.into()];
        if answers[0] == answer || self.tester.interview.replay(&trace).is_err() {
            return Ok(None);
        }
        self.probed.runs += 1;
        let question = trace.steps[nth].question.clone();
        Ok(self.tester.test(&trace)?.map(|(length, mismatch)| {
            trace.steps.truncate(length);
            Surprise { question, answers, is_threshold: false, trace, mismatch }
        }))
    }

    fn vary(&mut self, trace: &Trace, nth: usize) -> Result<Option<Surprise>, RunError> {
        let (model, interview) = (self.tester.model, &mut self.tester.interview);
        interview
            .replay(&Trace { given: trace.given.clone(), steps: trace.steps[..nth].to_vec() })?;
        let circuit = &model.interviewer.circuit;
        let mut others = model.others.at(circuit, interview).0;
        let kind = |item: ItemId| circuit.form[item].question().map(|question| question.answer);
        let answer = interview.prompt().and_then(|prompt| kind(prompt.item));
        let ty = answer.map_or(Type::Text, AnswerType::value_type);
        let number =
            |text: &str| ty.parse(text).filter(|_| matches!(ty, Type::Number | Type::Date));
        let own = number(&trace.steps[nth].answer);
        match own {
            Some(own) => others.extend(
                DISTANCES.iter().flat_map(|far| [own + far, own - far]).map(|n| spelt(ty, n)),
            ),
            None => others.truncate(MOST_CODES),
        }
        for other in others {
            let Some(mut surprise) = self.attempt(trace, nth, &other)? else { continue };
            let Some((mut passes, mut fails)) = own.zip(number(&other)) else {
                return Ok(Some(surprise));
            };
            let parts = if answer == Some(AnswerType::Decimal) { 100.0 } else { 1.0 };
            loop {
                let middle = ((passes + fails) / 2.0 * parts).round() / parts;
                if middle <= passes.min(fails) || middle >= passes.max(fails) {
                    let answers = [passes, fails].map(|number| spelt(ty, number));
                    return Ok(Some(Surprise { answers, is_threshold: true, ..surprise }));
                }
                match self.attempt(trace, nth, &spelt(ty, middle))? {
                    Some(nearer) => (surprise, fails) = (nearer, middle),
                    None => passes = middle,
                }
            }
        }
        Ok(None)
    }
}
