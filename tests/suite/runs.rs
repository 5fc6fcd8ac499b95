//! `run` and `play`, with one questionnaire as the instrument for another.

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Duration;

use routeproof::circuit::{Purpose, Setting, Today};
use routeproof::model::{Arrivals, Questionnaire};
use routeproof::run::{Mismatch, Model, Names, Pace, Player, Results, Session};
use routeproof::sample::Dice;
use routeproof::trace::{Interviewer, Trace};
use tempfile::TempDir;

use crate::diffs::{MARITAL, form};

const CLOCK: &str = include_str!("../../questionnaires/clock.xml");
const INSURANCE: &str = include_str!("../../questionnaires/insurance.xml");

fn model(form: &Questionnaire) -> Model<'_> {
    Model::new(
        Interviewer::new(form, Setting::new(Purpose::Run, Today::Fixed(0.0))),
        Names::default(),
    )
}

/// Runs one interview, given as its answers. `<` goes back.
fn run(specification: &str, instrument: &str, answers: &[&str]) -> Results {
    let forms = [specification, instrument].map(form);
    let [specification, instrument] = forms.each_ref().map(model);
    let mut interview = specification.interviewer.interview();
    let steps =
        answers.iter().map(|&answer| interview.step(Some(answer).filter(|&one| one != "<")));
    let traces = [Trace { steps: steps.map(Option::unwrap).collect(), ..Trace::default() }];
    let mut session = Session::new(&specification, vec![Player::new(&instrument)], None);
    session.run(&traces);
    session.shrink();
    session.probe(&traces);
    assert!(session.results.error.is_none());
    session.results
}

fn answers(trace: &Trace) -> Vec<&str> {
    trace.steps.iter().map(|step| step.answer.as_str()).collect()
}

#[test]
fn a_long_walk_on_a_clock_that_forgets_its_display_shrinks_to_the_minimum() {
    let forgetful =
        CLOCK.replace(r#"code="start" goto="on_digital""#, r#"code="start" goto="on_analog""#);
    for seed in 0..10 {
        let mut dice = Dice::new(seed);
        let mut walk = vec!["start"];
        walk.extend((0..80).map(|_| ["analog", "digital"][dice.below(2)]));
        walk.extend(["digital", "stop", "start", "analog", "stop"]);
        let failed = &run(CLOCK, &forgetful, &walk).failed[0];
        assert_eq!((failed.first_length, failed.example.is_shortest), (84, true));
        assert_eq!(answers(&failed.example.trace), ["start", "digital", "stop", "start"]);
    }
}

#[test]
fn shrinking_changes_answers_so_that_needless_questions_are_skipped() {
    let old = r#"<questionnaire name="q" format="1"><question name="n" type="integer" min="0" max="9"/>
        <loop name="row" count="n" max="9"><question name="x" type="integer"/></loop>
        <question name="age" type="integer"/><question name="job" type="integer" if="age gt 15"/></questionnaire>"#;
    let results = run(old, &old.replace("gt 15", "gt 16"), &["3", "1", "1", "1", "16", "1"]);
    assert_eq!(answers(&results.failed[0].example.trace), ["0", "16"]);
}

#[test]
fn refusals_steps_back_and_computed_values_are_compared() {
    let twice = MARITAL
        .replace("</questionnaire>", r#"<compute name="twice" value="age * 2"/></questionnaire>"#);
    let walk = ["121", "40", "married", "<", "divorced", "16"];
    let failure = |instrument: String| {
        run(&twice, &instrument, &walk).failed.pop().map(|one| one.example.mismatch)
    };
    assert_eq!(failure(twice.clone()), None);
    assert_eq!(
        failure(twice.replace("120", "130")),
        Some(Mismatch::Accepted { question: "age".into() })
    );
    let stricter = twice.replace(r#"min="16""#, r#"min="17""#);
    assert_eq!(failure(stricter), Some(Mismatch::Refused { question: "spouse_age".into() }));
    assert!(matches!(failure(twice.replace("* 2", "* 3")), Some(Mismatch::Value { .. })));
}

#[test]
fn a_computed_value_is_compared_at_the_step_that_settles_it() {
    let old = r#"<questionnaire name="q" format="1"><question name="a" type="integer"/>
        <compute name="twice" value="a * 2"/><compute name="flag" value="0"/><question name="b" type="integer"/>
        <statement name="note"><text>Note</text></statement><set name="flag" value="1"/>
        <question name="c" type="integer"/></questionnaire>"#;
    let failing_step = |new: &str| {
        run(old, new, &["1", "2", "", "3"]).failed.first().map(|failed| failed.first_length)
    };
    assert_eq!(failing_step(old), None);
    assert_eq!(failing_step(&old.replace("* 2", "* 3")), Some(1));
    assert_eq!(failing_step(&old.replace(r#"value="1""#, r#"value="2""#)), Some(3));
}

#[test]
fn interviews_start_at_the_pace_of_the_arrival_curve() {
    let arrivals = Arrivals { points: vec![(0.25, 0.0), (0.75, 1.0)], dated: false };
    let pace = Pace { arrivals: &arrivals, interviews: 100, over: Duration::from_secs(60) };
    let starts = [0, 1, 25, 100].map(|nth| pace.start_of(nth).as_secs_f64().round());
    assert_eq!(starts, [0.0, 6.0, 30.0, 60.0]);
}

#[test]
fn probing_finds_a_threshold_and_a_dependency_that_the_model_lacks() {
    let found = |instrument: &str, walk: &[&str]| {
        let results = run(INSURANCE, instrument, walk);
        let surprises = results.probed.unwrap().surprises.into_iter();
        surprises
            .map(|one| format!("{} {}", one.question, one.answers.join(" ")))
            .collect::<Vec<_>>()
    };
    assert!(found(INSURANCE, &["man", "30", ""]).is_empty());
    let capped = INSURANCE.replace("age gt 25", "(age gt 25 and age lt 71)");
    assert_eq!(found(&capped, &["man", "30", ""]), ["age 70 71"]);
    assert_eq!(found(&capped, &["woman", "80", ""]), ["gender woman man"]);
}

/// A folder with a specification, and an instrument that skips the divorced.
fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let fixed = MARITAL.replace(r#""divorced"/>"#, r#""divorced" goto="end"/>"#);
    let renamed = MARITAL.replace("spouse_age", "SP").replace(r#""married""#, r#""2""#);
    let map = "Instrument code;Code;Question;Instrument\r\n;;spouse_age;SP\r\n;;marital;\r\n2;married;;\r\n";
    for (name, text) in
        [("spec.xml", MARITAL), ("fixed.xml", &fixed), ("renamed.xml", &renamed), ("map.csv", map)]
    {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

/// The exit status, and all that is printed.
fn command(folder: &TempDir, arguments: &[&str], typed: &str) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_routeproof"));
    command.current_dir(folder.path()).args(arguments);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(typed.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

fn driver(form: &str) -> String {
    format!("{} play {form} --protocol", env!("CARGO_BIN_EXE_routeproof"))
}

#[test]
fn a_failure_is_saved_and_fails_again_until_it_is_mended() {
    let (folder, [faulty, mended]) = (folder(), ["fixed.xml", "spec.xml"].map(driver));
    let (status, said) =
        command(&folder, &["run", "spec.xml", "--driver", &faulty, "--junit", "out.xml"], "");
    assert!(status == 1 && said.contains("2. marital = divorced"), "{said}");
    let junit = std::fs::read_to_string(folder.path().join("out.xml")).unwrap();
    assert!(junit.contains("<failure message=\"the instrument goes to the end"), "{junit}");
    let again = |driver| {
        command(
            &folder,
            &["run", "spec.xml", "--driver", driver, "--tests", "spec.failures.json"],
            "",
        )
        .0
    };
    command(&folder, &["run", "spec.xml", "--driver", "exit 1", "-o", "spec.failures.json"], "");
    assert_eq!([again(&faulty), again(&mended)], [1, 0]);
}

#[test]
fn a_plan_is_replayed_as_on_the_day_that_it_was_made() {
    let folder = folder();
    let dated = r#"<questionnaire name="q" format="1"><question name="born" type="date"/>
        <question name="job" type="integer" if="today() - born gt 6000"/></questionnaire>"#;
    std::fs::write(folder.path().join("dated.xml"), dated).unwrap();
    command(&folder, &["plan", "dated.xml", "--today", "2001-01-01", "-o", "plan.json"], "");
    let arguments = ["run", "dated.xml", "--tests", "plan.json", "--driver", &driver("dated.xml")];
    let (status, said) = command(&folder, &arguments, "");
    assert_eq!(status, 0, "{said}");
}

#[test]
fn clean_runs_through_a_mapping_give_a_reliability_and_advice() {
    let driver = driver("renamed.xml");
    let options =
        "-n 299 --seed 1 --jobs 2 --map map.csv --test-cost 1 --failure-cost 500".split(' ');
    let arguments: Vec<&str> =
        ["run", "spec.xml", "--driver", &driver].into_iter().chain(options).collect();
    let (status, said) = command(&folder(), &arguments, "");
    let wanted = ["299 passed", "at least 99.003%", "needs 2,696 more", "go on: 199 more"];
    assert!(status == 0 && wanted.iter().all(|words| said.contains(words)), "{said}");
}

#[cfg(unix)]
#[test]
fn a_driver_that_hangs_dies_or_prints_rubbish_loses_no_results() {
    let folder = folder();
    let child = r#"{"steps": [{"question": "age", "answer": "5"}]}"#;
    std::fs::write(
        folder.path().join("two.json"),
        format!(r#"{{"interviews": [{child}, {child}]}}"#),
    )
    .unwrap();
    for (then, words) in [
        ("sleep 3600; true", "no reply within"),
        ("exit 3", "stopped before"),
        ("echo {}", "not a reply"),
    ] {
        let driver =
            format!(r#"echo '{{"question": "age"}}'; echo '{{"question": null}}'; {then}"#);
        let (status, said) = command(
            &folder,
            &["run", "spec.xml", "--tests", "two.json", "--timeout", "3", "--driver", &driver],
            "",
        );
        let wanted = ["1 passed", "in interview 2, when it was to start", words];
        assert!(status == 2 && wanted.iter().all(|words| said.contains(words)), "{said}");
    }
}

#[test]
fn a_skip_is_explained_for_the_row_that_is_named_and_labels_may_be_typed() {
    let folder = folder();
    let roster = r#"<questionnaire name="q" format="1"><loop name="child" at-will="true" max="5"><question name="age" type="integer"/>
        <question name="likes" type="multiple" if="age ge 5"><choice code="1">Art</choice><choice code="2">Sport</choice></question></loop>
        <question name="last" type="integer"/></questionnaire>"#;
    std::fs::write(folder.path().join("roster.xml"), roster).unwrap();
    let typed = "Y\n3\ny\n7\nsport, ART\nn\n:why likes[1]\n:why likes[2]\n:why age[3]\n";
    let (_, said) = command(&folder, &["play", "roster.xml"], typed);
    let wanted = [
        "`likes[1]` is skipped: it is asked only if age is 5 or more",
        "No condition or jump has kept `likes[2]`",
        "the loop `child` does not have that row",
    ];
    assert!(wanted.iter().all(|words| said.contains(words)) && !said.contains("Refused"), "{said}");
}

#[test]
fn a_played_interview_explains_a_skip_and_becomes_a_test() {
    let folder = folder();
    let typed = "abc\n200\n40\nmarried\n:back\ndivorced\n:why spouse_age\n:save mine.json\n\n";
    let (_, said) = command(&folder, &["play", "fixed.xml"], typed);
    assert!(
        said.contains("a jump from `marital` passed over it") && said.contains("Saved 5 steps"),
        "{said}"
    );
    let on = |form| {
        command(
            &folder,
            &["run", "fixed.xml", "--tests", "mine.json", "--driver", &driver(form)],
            "",
        )
        .0
    };
    assert_eq!([on("fixed.xml"), on("spec.xml")], [0, 1]);
}
