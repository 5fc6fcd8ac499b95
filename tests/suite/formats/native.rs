//! The rules of `docs/format.md`.

use std::io::Write;

use routeproof::model::{Kind, Questionnaire, Rule};
use routeproof::read::ReadOptions;

use super::{accepts, answer, findings, read, refusal};

fn xml(items: &str) -> String {
    format!("<questionnaire name='t' format='1'>{items}</questionnaire>")
}

const QUESTIONS: &str = r#"
    <question name="n" type="integer" required="false"><choice code="-9" missing="true"/></question>
    <question name="one" type="single" required="false"><choice code="1"/><choice code="01"/><choice code="a"/></question>
    <question name="many" type="multiple" required="false"><choice code="1"/><choice code="2"/></question>
    <question name="day" type="date" required="false"/>
    <loop name="person" count="n" max="3"><question name="age" type="integer" required="false"/></loop>"#;

fn computing(expression: &str) -> Questionnaire {
    read(xml(&format!(r#"{QUESTIONS}<compute name="result" value="{expression}"/>"#)))
}

fn value(expression: &str, answers: &str) -> String {
    let form = computing(expression);
    assert_eq!(findings(&form), "");
    answer(&form, answers).value("result")
}

#[test]
fn operators_bind_as_in_arithmetic_and_not_binds_looser_than_a_comparison() {
    assert_eq!(value("1 + 2 * 3 - 8 / 4 - 7 mod 4", ""), "2");
    assert_eq!(value("-(1 + 2) * -2", ""), "6");
    assert_eq!(value("true or true and false", ""), "1");
    assert_eq!(value("not n = 1 and false", "n=2"), "0");
    assert_eq!(value("round(2.345, 1) + min(4, n) + length('it''s')", "n=1"), "7.3");
}

#[test]
fn a_code_matches_by_its_spelling() {
    assert_eq!(value("one = 1", "one=1"), "1");
    assert_eq!(value("one = 1", "one=01"), "0");
    assert_eq!(value("01 = one", "one=01"), "1");
    assert_eq!(value("one in (01, 'a')", "one=01"), "1");
    assert_eq!(value("selected(many, 2) and count(many) = 2", "many=1+2"), "1");
}

#[test]
fn a_comparison_with_a_blank_is_false_and_a_missing_code_only_equals() {
    assert_eq!(value("n != 1", ""), "0");
    assert_eq!(value("not (n = 1)", ""), "1");
    assert_eq!(value("n = -9 and missing(n) and answered(n)", "n=-9"), "1");
    assert_eq!(value("n lt 0", "n=-9"), "0");
}

#[test]
fn rows_are_read_by_number_or_all_together() {
    let answers = "n=2 age[1]=40 age[2]=7";
    assert_eq!(value("age[n]", answers), "7");
    assert_eq!(value("age[3]", answers), "");
    assert_eq!(value("sum(person, age) + count(person) + count(person, age ge 18)", answers), "50");
    assert_eq!(value("join(person, index(person), '-', age lt 99)", answers), "1-2");
}

#[test]
fn dates_are_literals_or_made_of_parts() {
    assert_eq!(value("years(day, today())", "day=2000-06-16"), "29");
    assert_eq!(
        value("day = date('2000-06-16') and day = date(2000, 6, 16)", "day=2000-06-16"),
        "1"
    );
    let form = read(xml("<question name='day' type='date' min='2020-01-01' max='today()'/>"));
    assert!(accepts(&form, "day=2020-01-01") && !accepts(&form, "day=2019-12-31"));
}

#[test]
fn a_chosen_choices_jump_comes_before_the_questions_own() {
    let form = read(xml("<question name='q' type='single'>
           <choice code='1' goto='b'/><choice code='2'/><goto to='end' outcome='refused'/>
         </question>
         <statement name='a'/><statement name='b'/>"));
    assert!(answer(&form, "q=1").asked("b") && !answer(&form, "q=1").asked("a"));
    assert!(!answer(&form, "q=2").asked("b"));
}

#[test]
fn the_missing_list_goes_to_every_question_that_does_not_decline_it() {
    let form = read(xml("<missing><choice code='-8'>Don't know</choice></missing>
         <question name='a' type='integer' min='0'/>
         <question name='b' type='integer' min='0' missing='false'/>"));
    assert!(accepts(&form, "a=-8 b=0") && !accepts(&form, "a=0 b=-8"));
}

#[test]
fn a_loop_goes_over_ticked_codes_or_a_list_or_an_earlier_loop() {
    let form = read(xml(
        "<choices name='pets'><choice code='cat'>Cat</choice><choice code='dog'>Dog</choice></choices>
         <question name='owned' type='multiple' choices='pets'/>
         <loop name='pet' over='owned'><compute name='kind' value='label(pet)'/></loop>
         <loop name='each' over='pets'><compute name='own_one' value='selected(owned, code(each))'/></loop>
         <loop name='again' over='pet'><compute name='echo' value='kind'/></loop>",
    ));
    let interview = answer(&form, "owned=dog");
    let values = ["kind[cat]", "echo[dog]", "own_one[cat]", "own_one[dog]"]
        .map(|column| interview.value(column));
    assert_eq!(values, ["", "Dog", "0", "1"]);
}

#[test]
fn texts_are_read_in_the_language_asked_for() {
    let text = xml("<title>Hello</title><title xml:lang='fr'>Bonjour</title>");
    let title = |language: &str| {
        let options = ReadOptions { language: Some(language.to_owned()), ..ReadOptions::default() };
        read::questionnaire_from(text.as_bytes(), "form".as_ref(), &options).map(|form| form.title)
    };
    assert_eq!(read(&text).title, "Hello");
    assert_eq!(title("FR").unwrap(), "Bonjour");
    assert_eq!(title("de").unwrap_err().help.unwrap(), "its languages are fr");
}

#[test]
fn a_fault_in_an_expression_is_a_finding_with_its_place_and_a_fix() {
    let slips = [
        "onee = 1 or mny = 2",
        "one = a",
        "one == 1",
        "one = 1 or 2",
        "1 lt n lt 5",
        "(n gt 1",
        "n gt 1)",
        "one = 'a",
        "one = ‘a’",
        "n gt 1 &amp;&amp; n lt 3",
        "n +",
        "age gt 1",
        "index(person)",
        "n[1]",
        "person",
        "answerd(n)",
        "years(day)",
        "sum(age)",
        "selected(n, 1)",
        "day gt '2020-01-01'",
        "date('2020-02-30')",
    ];
    let report = slips.map(|slip| format!("{slip}\n{}", findings(&computing(slip))));
    insta::assert_snapshot!(report.join("\n"));
}

#[test]
fn a_jump_to_nowhere_or_into_a_block_is_reported_and_dropped() {
    let form = read(xml(
        "<statement name='first'><goto to='lsat'/><goto to='inner'/><goto next='block'/></statement>
         <section name='block'><statement name='inner'/></section><statement name='last'/>",
    ));
    assert!(answer(&form, "").asked("inner"));
    insta::assert_snapshot!(findings(&form));
}

#[test]
fn what_the_format_does_not_have_is_refused_with_its_place_and_a_fix() {
    let slips = [
        "<qestion name='a' type='text'/>",
        "<question name='a' type='text' requierd='false'/>",
        "<question name='a' type='singel'/>",
        "<question name='a'/>",
        "<question name='a' type='text'>Name?</question>",
        "<question name='a' type='single' max='2'/>",
        "<loop name='a' count='2'/>",
        "<loop count='2' until='true' max='2'/>",
        "<split><otherwise/><when if='true'/></split>",
        "<statement allow='dead-ends'/>",
        "<goto/>",
        "<statement if='1 < 2'/>",
        "<statement>",
        "<choices name='a'/><choices name='a'/>",
    ];
    insta::assert_snapshot!(slips.map(|slip| format!("{slip}\n{}", refusal(xml(slip)))).join("\n"));
}

#[test]
fn long_and_deep_expressions_inside_the_limit_have_no_findings() {
    assert_eq!(findings(&computing(&("n = 1 or ".repeat(20_000) + "true"))), "");
    assert_eq!(findings(&computing(&("if(n = 1, 1, ".repeat(390) + "0" + &")".repeat(390)))), "");
}

#[test]
fn a_rules_file_adds_rules_universes_and_allowances() {
    let mut form = computing("1");
    let mut file = tempfile::NamedTempFile::new().unwrap();
    let rules = "<rules format='1'>
        <never name='old' for='person' if='age gt 100'/>
        <universe question='day' is='n gt 0'/>
        <allow rule='dead-end' item='one'>On purpose.</allow>
        <never name='slip' if='agee gt 1'/></rules>";
    file.write_all(rules.as_bytes()).unwrap();
    read::rules(file.path(), &mut form).unwrap();
    assert!(accepts(&form, "n=2 age[2]=100") && !accepts(&form, "n=2 age[2]=101"));
    assert!(!accepts(&form, "n=0"), "`day` is asked outside its universe");
    assert_eq!(
        (form.allowances[0].rule, form.allowances[0].item),
        (Rule::DeadEnd, form.find("one"))
    );
    assert!(findings(&form).contains("did you mean `age`?"));
    assert!(!matches!(form[form.find("slip").unwrap()].kind, Kind::Invariant(_)));
}

#[test]
fn a_fault_in_a_condition_from_the_command_line_is_an_error() {
    let error = read::condition("n gt 1 and oen = 1", "--where", &mut computing("1")).unwrap_err();
    assert_eq!(error.to_string(), "--where:1:12: nothing is called `oen`");
}
