//! Test plans and statistics.

mod criteria;
mod figures;
mod measured;
mod properties;

use routeproof::model::Questionnaire;
use routeproof::plan::{Criterion, Options, Plan, plan};
use routeproof::trace::{Action, Standing};

const TODAY: f64 = 20_000.0;

/// Also checks that each interview replays to the end.
fn planned_with<'f>(form: &'f Questionnaire, options: &Options<'f>) -> Plan<'f> {
    let plan = plan(form, options).unwrap();
    let mut interview = plan.interviewer.interview();
    for planned in &plan.interviews {
        assert_eq!(interview.replay(&planned.trace), Ok(()));
        assert_eq!(interview.standing(), Standing::Finished);
    }
    plan
}

fn planned(form: &Questionnaire, criterion: Criterion) -> Plan<'_> {
    planned_with(form, &Options::new(&[criterion], TODAY))
}

/// The different answers to a question, in order.
fn answers(plan: &Plan<'_>, question: &str, action: Action) -> Vec<String> {
    let steps = plan.interviews.iter().flat_map(|planned| &planned.trace.steps);
    let own = steps.filter(|step| step.question == question && step.action == action);
    let own: std::collections::BTreeSet<String> = own.map(|step| step.answer.clone()).collect();
    own.into_iter().collect()
}
