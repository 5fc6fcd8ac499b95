//! `diff`, on small edits and against trying every interview.

use std::collections::{HashSet, VecDeque};
use std::path::Path;

use routeproof::circuit::Today;
use routeproof::diff::{Comparison, Kind, Matching, compare};
use routeproof::model::Questionnaire;
use routeproof::read::{self, Engine, ReadOptions};
use routeproof::render::Style;
use routeproof::render::diff::Compared;
use routeproof::sample::Dice;

use crate::brute::{self, Features, Form, Stepper, Test, seeds};

pub const MARITAL: &str = r#"<questionnaire name="marital" format="1">
<question name="age" type="integer" min="0" max="120"><text>Age?</text><goto if="age lt 17" to="end"/></question>
<question name="marital" type="single"><text>Status?</text>
<choice code="single" goto="end"/><choice code="married"/><choice code="divorced"/></question>
<question name="spouse_age" type="integer" min="16" max="120"><text>Spouse's age?</text></question>
<question name="gap" type="integer" if="spouse_age gt age"/>
</questionnaire>"#;

pub fn form(text: &str) -> Questionnaire {
    read::questionnaire_from(text.as_bytes(), Path::new("form.xml"), &Default::default()).unwrap()
}

fn compared(forms: [Questionnaire; 2], renames: &[(String, String)]) -> (Matching, Comparison) {
    let matching = Matching::new(forms, renames).unwrap();
    let comparison = compare(&matching, Today::Fixed(20_000.0), [None, None]);
    (matching, comparison)
}

fn told(new: &str) -> String {
    let (matching, comparison) = compared([form(MARITAL), form(new)], &[]);
    let files = ["old".into(), "new".into()];
    Compared { matching: &matching, comparison: &comparison, files: &files }.text(Style::default())
}

fn kinds(old: &str, new: &str) -> Vec<(String, Kind)> {
    let (matching, comparison) = compared([form(old), form(new)], &[]);
    assert_eq!(comparison.undecided, []);
    let differences = comparison.differences.iter();
    differences.map(|one| (matching.form[one.item].name.clone(), one.kind)).collect()
}

#[test]
fn an_edit_is_shown_with_a_respondent_and_what_follows_from_it() {
    let edits = [
        (r#""divorced"/>"#, r#""divorced" goto="end"/>"#),
        (r#"min="16""#, r#"min="18""#),
        (r#"<choice code="married"/>"#, r#"<choice code="wed"/>"#),
        ("Status?", "Are you married?"),
    ];
    insta::assert_snapshot!(edits.map(|(old, new)| told(&MARITAL.replace(old, new))).join("---\n"));
}

#[test]
fn a_condition_rewritten_to_mean_the_same_is_no_difference() {
    let rewritten =
        MARITAL.replace("age lt 17", "not(age + 1 gt 17)").replace(r#" goto="end""#, "");
    let rewritten = rewritten.replace(r#"min="16""#, r#"min="16" if="marital != 'single'""#);
    assert_eq!(kinds(MARITAL, &rewritten), []);
}

#[test]
fn a_renamed_question_is_the_same_one_once_it_is_mapped() {
    let renamed = MARITAL.replace("spouse_age", "partner");
    assert!(kinds(MARITAL, &renamed).contains(&("partner".into(), Kind::NewlyAsked)));
    assert!(told(&renamed).contains("use --map spouse_age=partner"));
    let map = [("spouse_age".into(), "partner".into())];
    assert!(compared([form(MARITAL), form(&renamed)], &map).1.is_equivalent());
}

#[test]
fn a_question_that_takes_another_type_of_answer_is_retyped() {
    for ty in ["text", "decimal"] {
        let new = MARITAL.replace(r#""gap" type="integer""#, &format!(r#""gap" type="{ty}""#));
        assert_eq!(kinds(MARITAL, &new), [("gap".into(), Kind::Retyped)]);
    }
}

#[test]
fn the_page_has_the_respondent_and_keeps_wordings_as_text() {
    let new = MARITAL.replace("age lt 17", "age lt 18").replace("Age?", "&lt;script>x&lt;/script>");
    let (matching, comparison) = compared([form(MARITAL), form(&new)], &[]);
    let files = ["<i>".into(), "new".into()];
    let page =
        Compared { matching: &matching, comparison: &comparison, files: &files }.html().unwrap();
    assert!(page.contains("age = 17") && page.contains("script"), "{page}");
    assert!(!page.contains("<script") && !page.contains("<i>"), "{page}");
}

#[test]
fn a_move_matters_only_if_somebody_sees_it() {
    let order = |first: &str, second: &str| {
        format!(
            r#"<questionnaire name="q" format="1"><question name="n" type="integer"/>{first}{second}</questionnaire>"#
        )
    };
    let [low, high, big] = [("low", "n lt 5"), ("high", "n ge 5"), ("big", "n ge 50")]
        .map(|(name, test)| format!(r#"<question name="{name}" type="integer" if="{test}"/>"#));
    assert_eq!(kinds(&order(&low, &high), &order(&high, &low)), []);
    assert_eq!(kinds(&order(&big, &high), &order(&high, &big))[0].1, Kind::Reordered);
}

#[test]
fn a_difference_that_needs_many_rows_is_found() {
    let old = r#"<questionnaire name="q" format="1"><question name="n" type="integer" min="0" max="99"/>
        <loop name="person" count="n" max="99"><question name="age" type="integer"/></loop>
        <question name="crowded" type="integer" if="count(person, age gt 60) ge 4"/></questionnaire>"#;
    assert_eq!(
        kinds(old, &old.replace("gt 60", "gt 61")),
        [("crowded".into(), Kind::NoLongerAsked)]
    );
}

#[test]
fn so_is_one_that_needs_just_so_many_rows_to_be_added() {
    let old = r#"<questionnaire name="q" format="1"><loop name="person" at-will="true" max="none">
        <question name="age" type="integer"/></loop><question name="crowded" type="integer" if="count(person) gt 1"/></questionnaire>"#;
    assert_eq!(kinds(old, &old.replace("gt 1", "gt 2")), [("crowded".into(), Kind::NoLongerAsked)]);
}

#[test]
fn a_hard_calculation_is_the_same_if_what_it_starts_from_is() {
    let old = r#"<questionnaire name="q" format="1"><question name="k" type="integer" min="0" max="2"/>
        <question name="a" type="integer" if="k lt 2"/><question name="b" type="integer"/><compute name="days" value="if(k = 0, b, 7) - a"/>
        <question name="school" type="integer" if="12 * floor(days / 365.25) + floor((days mod 365.25) / 30.4375) ge 48"/></questionnaire>"#;
    assert_eq!(kinds(old, &old.replace("k = 0", "k != 1")), []);
}

#[test]
fn where_a_long_loop_ends_is_compared_too() {
    let with = |passes: &str| {
        format!(
            r#"<questionnaire name="q" format="1"><question name="n" type="integer" min="0" max="60"/>
            <loop name="row" {passes}><question name="a" type="integer"/></loop></questionnaire>"#
        )
    };
    let last_shared = |old, new| {
        let comparison = compared([form(&with(old)), form(&with(new))], &[]).1;
        assert_eq!(comparison.undecided, []);
        let parting = comparison.differences.first()?.parting.as_ref();
        Some(parting.unwrap().traces[0].steps.last().unwrap().question.clone())
    };
    for (old, new, last) in [
        ("count='n' max='99'", "count='n' max='50'", Some("a[50]")),
        ("count='n' max='99'", "count='n' max='none'", None),
        ("count='n' max='99'", "count='min(n, 20)' max='99'", Some("a[20]")),
        ("count='n' max='99'", "count='if(n gt 70, 0, n)' max='99'", None),
        ("at-will='true' max='10'", "at-will='true' max='none'", Some("a[10]")),
        ("until='a = 0' max='99'", "until='a = 0 or index(row) = 20' max='99'", Some("a[20]")),
    ] {
        assert_eq!(last_shared(old, new).as_deref(), last, "{old} and {new}");
    }
}

const ROSTER: &str = r#"<questionnaire name="q" format="1"><question name="n" type="integer" min="0" max="99"/>
    <loop name="person" count="n" max="99"><question name="age" type="integer"/>
    <compute name="late" value="if(index(person) gt 5, 1, 0)"/></loop><question name="k" type="integer"/>
    <question name="crowded" type="integer" if="count(person, age gt 60) ge 4 or sum(person, if(age lt 5, 2, 0)) gt 9"/>
    <question name="last" type="integer" if="late[k] = 1"/></questionnaire>"#;

#[test]
fn a_total_over_any_number_of_rows_may_be_rewritten() {
    assert_eq!(kinds(ROSTER, &ROSTER.replace("gt 60", "ge 61").replace("lt 5,", "le 4,")), []);
}

#[test]
fn an_edit_to_a_late_row_shows_where_that_row_is_read_by_number() {
    let new = ROSTER.replace("gt 5,", "gt 6,");
    assert_eq!(kinds(ROSTER, &new), [("last".into(), Kind::NoLongerAsked)]);
}

const ROUNDS: &str = r#"<questionnaire name="q" format="1"><compute name="tries" value="0"/><compute name="score" value="0"/>
    <question name="again" type="single"><choice code="yes"/><choice code="no"/></question>
    <set name="tries" value="tries + 1"/><set name="score" value="score + 2"/>
    <goto if="again = 'yes' and tries lt 40" to="again"/><question name="tired" type="text" if="tries gt 30"/></questionnaire>"#;

#[test]
fn an_edit_that_shows_only_after_many_jumps_back_is_found_and_blamed() {
    let (matching, comparison) = compared(
        [form(ROUNDS), form(&ROUNDS.replace("tries + 1", "if(tries = 20, 22, tries + 1)"))],
        &[],
    );
    let [difference] = &comparison.differences[..] else { panic!("{comparison:?}") };
    assert_eq!(
        (&*matching.form[difference.item].name, difference.kind),
        ("tired", Kind::NewlyAsked)
    );
    assert_eq!((difference.witness.steps.len(), difference.edits[0].part), (30, "calculation"));
}

#[test]
fn a_changed_jump_back_is_blamed_only_where_somebody_takes_it() {
    let old = r#"<questionnaire name="q" format="1"><question name="a" type="integer"/><question name="b" type="integer"/>
        <question name="c" type="integer" if="b gt 5"/><question name="ok" type="integer"><goto if="ok = 0" to="a"/></question></questionnaire>"#;
    let new = old.replace("gt 5", "gt 6").replace(r#"to="a""#, r#"to="b""#);
    let (matching, comparison) = compared([form(old), form(&new)], &[]);
    let blamed = |name| {
        let own = comparison.differences.iter().rfind(|one| matching.form[one.item].name == name);
        own.unwrap().edits.iter().map(|edit| edit.part).collect::<Vec<_>>()
    };
    assert_eq!([blamed("a"), blamed("c")], [["jump"], ["condition"]]);
}

#[test]
fn a_counter_that_routes_nobody_may_change_in_an_endless_questionnaire() {
    let endless = ROUNDS.replace(" and tries lt 40", "");
    assert_eq!(kinds(&endless, &endless.replace("score + 2", "score + 3")), []);
}

#[test]
fn a_mapping_is_read_however_it_was_saved() {
    let read = |text: &str| {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        read::mapping::renames(file.path()).map_err(|error| error.cause)
    };
    let pairs = [("age", "Q1"), ("name", "Q2")].map(|(old, new)| (old.to_owned(), new.to_owned()));
    for text in [
        "age,Q1\nname,Q2",
        "Wave 2\n\nage\tQ1\t\nname\tQ2\t\n",
        "\u{feff}sep=;\r\nNames, wave 2;;\r\nQuestion;New Name;OLD_NAME\r\nAge, in years;Q1;age\r\n;;\r\n;Q2;name\r\n",
        "Instrument|Note|Question\nQ1|kept|age\n|dropped|pets\nQ9|added|\nQ2||name",
    ] {
        assert_eq!(read(text).unwrap(), pairs, "{text}");
    }
    assert_eq!(read("age,Q1\nname").unwrap_err(), "row 2 is not a name and its other name");
    let twice = "`Q1` goes with `age` in row 2, and with `name` in row 3";
    assert_eq!(read("old,new\nage,Q1\nname,Q1").unwrap_err(), twice);
}

#[test]
fn two_engines_part_over_a_number_used_as_a_condition() {
    let xform = r#"<h:html xmlns="http://www.w3.org/2002/xforms" xmlns:h="http://www.w3.org/1999/xhtml"><h:head><model>
        <instance><data id="d"><n/><more/></data></instance><bind nodeset="/data/n" type="int" required="true()"/>
        <bind nodeset="/data/more" relevant="/data/n"/></model></h:head>
        <h:body><input ref="/data/n"/><input ref="/data/more"/></h:body></h:html>"#;
    let forms = [Engine::JavaRosa, Engine::Enketo].map(|engine| {
        let options = ReadOptions { engine, ..Default::default() };
        read::questionnaire_from(xform.as_bytes(), Path::new("form.xml"), &options).unwrap()
    });
    let difference = &compared(forms, &[]).1.differences[0];
    let steps = &difference.parting.as_ref().unwrap().traces[0].steps;
    assert_eq!((difference.kind, &*steps[0].answer), (Kind::NewlyAsked, "0"));
}

fn edit_test(test: &mut Test, dice: &mut Dice) {
    match test {
        Test::Compare(operator, ..) => *operator = ["lt", "ge", "gt", "="][dice.below(4)],
        Test::Code(_, _, code) | Test::Selected(_, code) => *code = 1 + dice.below(2) as u8,
        Test::And(left, right) if dice.chance(0.5) => *test = Test::Or(left.clone(), right.clone()),
        Test::And(left, _) | Test::Or(left, _) | Test::Not(left) => *test = (**left).clone(),
        &mut Test::Answered(item) => *test = Test::Asked(item),
        &mut Test::Asked(item) => *test = Test::Answered(item),
    }
}

fn edited(old: &Form, dice: &mut Dice) -> Form {
    let mut new = old.clone();
    while new.xml() == old.xml() {
        let item = &mut new.items[dice.below(old.items.len())];
        match (dice.below(8), &mut item.kind) {
            (0..=3, _) => item.condition.iter_mut().for_each(|test| edit_test(test, dice)),
            (4, _) => item.jumps.iter_mut().for_each(|(test, _)| edit_test(test, dice)),
            (5, _) => item.on_first = None,
            (_, brute::Kind::Question { valid: Some(test), .. } | brute::Kind::Check(test)) => {
                edit_test(test, dice)
            }
            (6, brute::Kind::Question { required, .. }) if dice.chance(0.2) => *required ^= true,
            _ => {}
        }
    }
    new
}

/// Gives both every answer at every screen that they get to together.
fn can_be_told_apart(old: &Form, new: &Form) -> bool {
    let [mut old, mut new] = [old, new].map(Stepper::new);
    let (mut open, mut seen) = (VecDeque::from([(old.start(), new.start())]), HashSet::new());
    while let Some((one, other)) = open.pop_front() {
        if one.as_ref().map(|at| old.screen(at)) != other.as_ref().map(|at| new.screen(at)) {
            return true;
        }
        if let Some(both) = one.zip(other).filter(|both| seen.insert(both.clone())) {
            open.extend(old.answers(&both.0).into_iter().zip(new.answers(&both.1)));
        }
    }
    false
}

fn agrees_with_brute_force(features: Features, cases: u64) {
    let mut verdicts = [0_u32; 2];
    for seed in seeds(cases) {
        let old = Form::random(seed, features);
        let new = edited(&old, &mut Dice::new(seed));
        let comparison = compared([form(&old.xml()), form(&new.xml())], &[]).1;
        let differs = !comparison.differences.is_empty();
        verdicts[usize::from(differs)] += 1;
        assert!(
            comparison.is_equivalent() != differs && differs == can_be_told_apart(&old, &new),
            "seed {seed}\n{}\n{}\n{comparison:?}",
            old.xml(),
            new.xml()
        );
    }
    println!("the same, different: {verdicts:?}");
    assert!(verdicts[0] > 0 && verdicts[1] > 0);
}

const FORWARD: Features =
    Features { items: 6, loops: true, jumps_back: false, keeps_answers: false };

#[test]
fn one_random_edit_is_judged_as_by_trying_every_interview() {
    agrees_with_brute_force(FORWARD, 150);
}

#[test]
fn so_is_one_in_a_questionnaire_that_jumps_back() {
    agrees_with_brute_force(Features { loops: false, jumps_back: true, ..FORWARD }, 80);
}
