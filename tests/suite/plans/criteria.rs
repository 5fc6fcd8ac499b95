//! What each criterion plans.

use routeproof::plan::{Criterion, Options, Strength};
use routeproof::render;
use routeproof::trace::{Action, Trace, read_tests};

use super::{TODAY, answers, planned, planned_with};
use crate::traces::{example, form};

#[test]
fn a_loop_gets_none_one_two_and_its_most_passes() {
    let form = form(
        r#"<question name="n" type="integer" min="0" max="5"/>
        <loop name="kid" count="n" max="5"><question name="age" type="integer"/></loop>"#,
    );
    assert_eq!(
        answers(&planned(&form, Criterion::Loops), "n", Action::Answer),
        ["0", "1", "2", "5"]
    );
}

#[test]
fn each_wording_is_shown_and_one_that_cannot_be_is_proved_so() {
    let form = form(
        r#"<question name="n" type="integer" min="0" max="5"/>
        <statement name="s"><text if="n gt 9">Many</text><text if="n = 1">One</text><text>&lt;b&gt;{n}</text></statement>"#,
    );
    let plan = planned(&form, Criterion::Wordings);
    assert_eq!((plan.total().covered, plan.total().infeasible, plan.interviews.len()), (2, 1, 2));
    let page = render::plan::page(&plan).unwrap();
    assert!(page.contains(">One<") && page.contains("&#60;b&#62;"), "{page}");
}

#[test]
fn four_pairs_of_three_questions_fit_in_four_interviews_and_all_combinations_take_eight() {
    let each = ["a", "b", "c"].map(|name| {
        format!(
            r#"<question name="{name}" type="single"><choice code="1"/><choice code="2"/></question>
        <statement name="{name}_is_1" if="{name} = 1"><text>Yes</text></statement>"#
        )
    });
    let form = form(&each.concat());
    assert_eq!(planned(&form, Criterion::Pairs).interviews.len(), 4);
    let options = Options { strength: Strength::All, ..Options::new(&[Criterion::Pairs], TODAY) };
    assert_eq!(planned_with(&form, &options).interviews.len(), 8);
    assert_eq!(planned(&form, Criterion::Basis).interviews.len(), 4);
    assert_eq!(planned(&example("phone.xml"), Criterion::Basis).interviews.len(), 5);
}

#[test]
fn a_backtrack_answers_a_question_that_then_falls_off_the_route() {
    let form = example("marital.xml");
    let plan = planned(&form, Criterion::Backtracks);
    assert_eq!((plan.total().covered, plan.total().undecided), (2, 0));
    assert!(!answers(&plan, "spouse_age", Action::Back).is_empty());
}

#[test]
fn the_neighbours_of_a_failure_differ_from_it_in_one_answer() {
    let saved = r#"{"interviews": [{"steps": [{"question": "age", "answer": "17", "next": "marital"},
        {"question": "marital", "answer": "divorced", "next": "spouse_age"}]}]}"#;
    let (form, failing) = (example("marital.xml"), read_tests(saved).unwrap());
    let plan =
        planned_with(&form, &Options { failing, ..Options::new(&[Criterion::Around], TODAY) });
    let ages = answers(&plan, "age", Action::Answer);
    assert!(["16", "17", "18"].iter().all(|age| ages.contains(&age.to_string())), "{ages:?}");
    assert_eq!(answers(&plan, "marital", Action::Answer).len(), 4);
    let is_near = |trace: &Trace| {
        trace.steps[0].answer == "17"
            || trace.steps.get(1).is_none_or(|step| step.answer == "divorced")
    };
    assert!(plan.interviews.iter().all(|planned| is_near(&planned.trace)));
}

#[test]
fn a_saved_plan_leaves_nothing_more_to_plan() {
    for form in ["phone.xml", "insurance.xml"].map(example) {
        let options = Options::new(&[], TODAY);
        let first = planned_with(&form, &options);
        let saved = read_tests(&render::plan::json(&first).to_string()).unwrap();
        let second =
            planned_with(&form, &Options { given: Some(std::rc::Rc::new(saved)), ..options });
        assert_eq!((second.interviews.len(), second.total()), (0, first.total()));
    }
}

#[test]
fn random_interviews_follow_jumps_back() {
    let form = example("clock.xml");
    let plan = planned(&form, Criterion::Random);
    assert_eq!(plan.interviews.len(), 20);
    assert!(plan.interviews.iter().any(|planned| planned.trace.answers() > 8));
}

#[test]
fn the_saved_plan_has_the_keys_of_its_schema() {
    let schema: serde_json::Value =
        serde_json::from_str(include_str!("../../../schemas/plan.schema.json")).unwrap();
    let form = example("insurance.xml");
    let saved = render::plan::json(&planned(&form, Criterion::Boundaries));
    let keys = |object: &serde_json::Value| {
        object.as_object().unwrap().keys().cloned().collect::<Vec<_>>()
    };
    assert_eq!(keys(&saved), keys(&schema["properties"]));
    assert_eq!(keys(&saved["interviews"][0]), keys(&schema["$defs"]["interview"]["properties"]));
}
