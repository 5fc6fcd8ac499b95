//! Interviews, step by step.

use std::path::Path;

use routeproof::circuit::{Purpose, Setting, Today};
use routeproof::model::Questionnaire;
use routeproof::read;
use routeproof::trace::{Given, Interview, Interviewer, Refusal, Standing, Trace, read_tests};

pub fn form(items: &str) -> Questionnaire {
    let xml = format!(r#"<questionnaire name="test" format="1">{items}</questionnaire>"#);
    read::questionnaire_from(xml.as_bytes(), Path::new("test.xml"), &Default::default()).unwrap()
}

pub fn example(name: &str) -> Questionnaire {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("questionnaires").join(name);
    read::questionnaire(&path, &Default::default()).unwrap()
}

pub fn interviewer(form: &Questionnaire) -> Interviewer<'_> {
    Interviewer::new(form, Setting::new(Purpose::Run, Today::Fixed(20_000.0)))
}

fn screens(interview: &mut Interview<'_, '_>, answers: &[&str]) -> Vec<String> {
    answers.iter().map(|answer| interview.step(Some(answer)).unwrap().question).collect()
}

#[test]
fn a_refused_answer_leaves_the_interview_where_it_was() {
    let form = example("marital.xml");
    let interviewer = interviewer(&form);
    let mut interview = interviewer.interview();
    let refusals = ["", "121", "old", "1.5"].map(|answer| interview.answer(answer).unwrap_err());
    use Refusal::*;
    assert_eq!(refusals, [Required, Invalid, Unreadable, Unreadable]);
    assert_eq!(screens(&mut interview, &["17", "single"]), ["age", "marital"]);
    assert_eq!(interview.standing(), Standing::Finished);
}

#[test]
fn a_backward_jump_asks_again_and_going_back_undoes_it() {
    let form = example("phone.xml");
    let interviewer = interviewer(&form);
    let mut interview = interviewer.interview();
    screens(&mut interview, &["pick_up", "dial_ready", "party_picks_up", "party_hangs_up"]);
    assert_eq!(interview.prompt().unwrap().name, "dial_tone");
    assert_eq!(interview.back().unwrap(), "party_hangs_up");
    assert_eq!(screens(&mut interview, &["hang_up"]), ["talking"]);
    assert_eq!(interview.standing(), Standing::Finished);
}

#[test]
fn a_hard_check_refuses_the_answer_before_it_and_fills_are_worked_out() {
    let form = form(
        r#"<input name="limit" type="integer" min="1" max="9"/>
        <question name="n" type="integer"><text>At most {limit}</text></question>
        <check name="small" require="n le limit"><text>Too many</text></check>
        <compute name="twice" value="2 * n"/>
        <statement name="bye"><text>That makes {twice}.</text></statement>"#,
    );
    let interviewer = interviewer(&form);
    let mut interview = interviewer.interview();
    assert_eq!(interview.prompt().unwrap().name, "limit");
    interview.keep_everything();
    interview.start(&Given::from([("limit".into(), "3".into())]));
    assert_eq!(interview.wording().unwrap(), "At most 3");
    assert_eq!(interview.answer("4"), Err(Refusal::Check(form.find("small").unwrap())));
    interview.answer("3").unwrap();
    assert_eq!(interview.wording().unwrap(), "That makes 6.");
}

#[test]
fn a_test_saved_in_format_1_opens_and_replays() {
    let saved = r#"{"format": 1, "interviews": [{"probability": 0.1, "steps": [
        {"question": "age", "answer": "121", "action": "refused", "next": "age"},
        {"question": "age", "answer": "17", "next": "marital"},
        {"question": "marital", "answer": "", "action": "back", "next": "age"},
        {"question": "age", "answer": "16", "next": null}]}]}"#;
    let [mut trace]: [Trace; 1] = read_tests(saved).unwrap().try_into().unwrap();
    let form = example("marital.xml");
    let interviewer = interviewer(&form);
    let mut interview = interviewer.interview();
    assert_eq!(interview.replay(&trace), Ok(()));
    trace.steps[3].answer = "18".into();
    let found = interview.replay(&trace).unwrap_err().to_string();
    assert_eq!(found, "at step 4, expected the end but found `marital`");
    assert!(read_tests(&saved.replace(": 1,", ": 2,")).unwrap_err().to_string().contains("later"));
}

#[test]
fn a_typed_test_needs_no_quotes_and_keeps_its_day() {
    let typed = r#"{"today": "2030-01-01", "interviews": [{"steps": [
        {"question": "age", "answer": 17}, {"question": "marital", "answer": "single"}]}]}"#;
    let (trace, form) = (&read_tests(typed).unwrap()[0], example("marital.xml"));
    assert_eq!(trace.given["today()"], "2030-01-01");
    assert_eq!(interviewer(&form).interview().replay(trace), Ok(()));
}

#[test]
fn a_statement_that_a_later_answer_reveals_waits_its_turn_as_a_question_does() {
    let xml = r#"<questionnaire name="test" format="1" evaluation="live">
        <statement name="note" if="a = 1"><text>Note</text></statement><question name="why" type="integer" if="a = 1"/>
        <question name="a" type="integer"/><question name="b" type="integer"/></questionnaire>"#;
    let form = crate::diffs::form(xml);
    let seen = screens(&mut interviewer(&form).interview(), &["1", "2", "", "3"]);
    assert_eq!(seen, ["a", "b", "note", "why"]);
}
