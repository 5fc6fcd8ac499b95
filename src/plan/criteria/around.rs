//! `around`: a failing interview and its nearest neighbours, which differ from it in one routing
//! answer and in whatever that makes necessary.

use crate::coverage::Status;
use crate::model::{AnswerType, Type};
use crate::plan::bank::Bank;
use crate::plan::{Made, PlanError, Planner, replay};
use crate::trace::{Disagreement, Step, Trace};

pub fn interviews(planner: &mut Planner<'_, '_>) -> Result<Made, PlanError> {
    replay::make_room(&mut planner.interviewer, &planner.options.failing);
    let bank = Bank::new(planner);
    let (form, mut interview) = (planner.interviewer.circuit.form, planner.interviewer.interview());
    let mut made = Made::default();
    for (nth, failing) in planner.options.failing.iter().enumerate() {
        interview.replay(failing).map_err(|why: Disagreement| PlanError::Misfit(nth + 1, why))?;
        // A failure that was shrunk stops where it shows.
        let rest = bank.finish(&mut interview, &[]).unwrap_or_default();
        let whole =
            Trace { given: failing.given.clone(), steps: [&failing.steps[..], &rest].concat() };
        let standing = whole.standing();
        made.traces.push(whole.clone());
        interview.start(&failing.given);
        for (place, step) in standing.iter().enumerate().take(failing.standing().len()) {
            let Some(item) = interview.prompt().map(|prompt| prompt.item) else { break };
            let Some(classes) = bank.routing.get(&item) else {
                interview.step(Some(&step.answer));
                continue;
            };
            let answer = form[item].question().map(|question| question.answer);
            let mut others: Vec<String> =
                next_to(answer, &step.answer).chain(classes.iter().cloned()).collect();
            others.sort_unstable();
            others.dedup();
            for other in others.iter().filter(|other| **other != step.answer) {
                let mut neighbour = interview.clone();
                let Some(changed) =
                    neighbour.step(Some(other)).filter(|step| step.action.is_answer())
                else {
                    continue;
                };
                let before = standing[..place].iter().map(|&step| step.clone()).chain([changed]);
                match bank.finish(&mut neighbour, &standing[place + 1..]) {
                    Some(after) => made.traces.push(Trace {
                        given: failing.given.clone(),
                        steps: before.chain(after).collect::<Vec<Step>>(),
                    }),
                    None => made.left_out.push((
                        item,
                        Status::Undecided,
                        format!("{} is {other} instead", step.question),
                    )),
                }
            }
            interview.step(Some(&step.answer));
        }
    }
    Ok(Made { undecided: made.left_out.len(), ..made })
}

/// The whole numbers or days on either side of an answer.
fn next_to(answer: Option<AnswerType>, spelt: &str) -> impl Iterator<Item = String> {
    let ty = answer
        .filter(|answer| matches!(answer, AnswerType::Integer | AnswerType::Date))
        .map(AnswerType::value_type);
    let number = ty.and_then(|ty| ty.parse(spelt));
    number.into_iter().flat_map(|number| [number - 1.0, number + 1.0]).map(move |number| {
        let mut text = String::new();
        ty.unwrap_or(Type::Number).write(number, &mut text);
        text
    })
}
