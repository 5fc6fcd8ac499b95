//! `learn`, on data whose truth is known.

use std::io::Write;
use std::path::Path;

use routeproof::audit::Options;
use routeproof::circuit::Today;
use routeproof::generate::{self, generate};
use routeproof::learn::{Learned, learn};
use routeproof::model::{Profile, Questionnaire, Weighted};
use routeproof::{convert, read};
use tempfile::NamedTempFile;

use crate::diffs::form;

const INSURANCE: &str = include_str!("../../questionnaires/insurance.xml");

fn learnt(form: &Questionnaire, csv: &[u8]) -> Learned {
    let mut data = NamedTempFile::with_suffix(".csv").unwrap();
    data.write_all(csv).unwrap();
    learn(form, data.path(), &Options::new(Today::Fixed(0.0))).unwrap()
}

fn rows(form: &Questionnaire, profile: Option<&Profile>, rows: u64) -> Vec<u8> {
    let mut csv = Vec::new();
    generate(form, &generate::Options { rows, seed: 1, today: 0.0, profile, only: None }, &mut csv)
        .unwrap();
    csv
}

#[test]
fn the_insurance_rule_is_recovered() {
    let form = form(INSURANCE);
    let learned = learnt(&form, &rows(&form, None, 2_000));
    let denied = learned.routing.iter().find(|routing| routing.column == "denied").unwrap();
    let groups = denied.tree.leaves.iter().filter(|leaf| leaf.is_mostly_hits());
    assert_eq!(
        groups.map(|leaf| leaf.tests.join(", ")).collect::<Vec<_>>(),
        ["age is not over 25, gender is man"]
    );
    assert!(learned.routing.iter().all(|one| one.tree.misses() == 0 && one.departures.is_empty()));
}

#[test]
fn data_from_another_rule_shows_who_was_routed_otherwise() {
    let fielded = form(&INSURANCE.replace("gt 25", "gt 30"));
    let learned = learnt(&form(INSURANCE), &rows(&fielded, None, 2_000));
    let denied = learned.routing.iter().find(|routing| routing.column == "denied").unwrap();
    let [departure] = &denied.departures[..] else { panic!("{denied:?}") };
    let mut tests = departure.who.tests.clone();
    tests.sort();
    assert!(departure.was_asked);
    assert_eq!(tests, ["age is not over 30", "age is over 25", "gender is man"]);
}

#[test]
fn a_question_that_nobody_answered_differs_only_if_it_is_required() {
    let form = form(
        r#"<questionnaire name="q" format="1"><question name="must" type="integer"/>
        <question name="may" type="text" required="false"/><question name="last" type="integer"/></questionnaire>"#,
    );
    let learned = learnt(&form, format!("must,may,last\n{}", ",,1\n".repeat(20)).as_bytes());
    let departures: Vec<usize> = learned.routing.iter().map(|one| one.departures.len()).collect();
    assert_eq!(departures, [1, 0, 0]);
}

#[test]
fn the_weights_of_a_profile_are_recovered_within_sampling_error() {
    let mut form = form(include_str!("../../questionnaires/marital.xml"));
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("questionnaires/marital.profile.xml");
    let profile = read::profile(&path, &mut form).unwrap();
    let learned = learnt(&form, &rows(&form, Some(&profile), 10_000)).profile;
    let is_near = |found: f64, truth: f64, count: f64| {
        (found - truth).abs() < 3.0 * (truth * (1.0 - truth) / count).sqrt()
    };
    let is_child = |range: &Weighted| matches!(range, Weighted::Range { max, .. } if *max < 17.0);
    let children = learned.answers[0].weights.iter().filter(|(range, _)| is_child(range));
    assert!(is_near(children.map(|(_, weight)| weight).sum(), 0.7, 10_000.0), "{learned:?}");
    assert_eq!(learned.answers[1].weights.len(), 4);
    for (found, truth) in learned.answers[1].weights.iter().zip(&profile.answers[1].weights) {
        assert!(found.0 == truth.0 && is_near(found.1, truth.1, 3_000.0), "{found:?}");
    }
}

#[test]
fn a_profile_holds_no_free_text_and_nothing_that_under_five_respondents_gave() {
    let form = form(
        r#"<questionnaire name="q" format="1"><question name="name" type="text"/><question name="pay" type="integer"/><question name="phone" type="integer"/>
        <loop name="visit" count="6" max="6"><question name="dose" type="integer"/><question name="drug" type="single"><choice code="usual"/><choice code="rare"/></question></loop>
        </questionnaire>"#,
    );
    let visits: String = (1..=6).map(|row| format!(",dose[{row}],drug[{row}]")).collect();
    let mut csv =
        format!("name,pay,phone{visits}\nSecret,987654,712345678{}\n", ",4321,rare".repeat(6));
    let phone = |n: u64| 700_000_001 + n * 2_718_281;
    csv.extend(
        (10..39).map(|n| format!("Secret,{n},{}{}\n", phone(n), format!(",{n},usual").repeat(6))),
    );
    let profile = convert::profile(&form, &learnt(&form, csv.as_bytes()).profile);
    assert!(profile.contains(r#""usual" weight="1""#) && profile.contains("<range"), "{profile}");
    let private = ["Secret", "rare", "987654", "4321"].map(String::from).into_iter();
    let mut private = private.chain((10..39).map(|n| phone(n).to_string()));
    assert_eq!(private.find(|private| profile.contains(private)), None, "{profile}");
}

#[test]
fn break_offs_and_the_sizes_of_a_loop_are_recovered() {
    let mut form = form(
        r#"<questionnaire name="q" format="1"><question name="a" type="integer"/>
        <loop name="trip" at-will="true" max="9"><question name="km" type="integer"/></loop>
        <question name="pay" type="integer"/><question name="b" type="integer"/></questionnaire>"#,
    );
    let file = NamedTempFile::new().unwrap();
    let truth = r#"<profile format="1"><answers question="pay" break-off="0.2"/>
        <loop name="trip"><range min="0" max="0" weight="1"/><range min="7" max="7" weight="3"/></loop></profile>"#;
    std::fs::write(&file, truth).unwrap();
    let truth = read::profile(file.path(), &mut form).unwrap();
    let learned = learnt(&form, &rows(&form, Some(&truth), 4_000)).profile;
    let of = |name| learned.answers.iter().find(|own| Some(own.item) == form.find(name)).unwrap();
    assert!((of("pay").rates.break_off.unwrap() - 0.2).abs() < 0.02, "{learned:?}");
    let [(none, _), (seven, share)] = &of("trip").weights[..] else { panic!("{learned:?}") };
    assert_eq!([none, seven], [0, 1].map(|nth| &truth.answers[1].weights[nth].0));
    assert!((share - 0.75).abs() < 0.02, "{learned:?}");
}

#[test]
fn a_value_worked_out_from_an_answer_is_no_reason_why_that_is_blank() {
    let form = form(
        r#"<questionnaire name="q" format="1" evaluation="live"><compute name="age" value="2030 - born"/>
        <question name="born" type="integer" min="1950" max="2020" required="false"/></questionnaire>"#,
    );
    let csv = format!("respondent_id,age,born\n{}{}", "1,30,2000\n".repeat(90), "2,,\n".repeat(10));
    assert!(learnt(&form, csv.as_bytes()).routing.iter().all(|one| one.departures.is_empty()));
}
