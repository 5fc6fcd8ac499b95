//! REDCap. `docs/formats/redcap.md` says which of these values its guides confirm.

use routeproof::check::{Options, check};
use routeproof::circuit::Today;
use routeproof::model::{Questionnaire, Rule};

use super::{accepts, answer, can_reach, findings, read, refusal};

pub const HEADER: &str = "field_name,form_name,field_type,field_label,select_choices_or_calculations,\
    text_validation_type_or_show_slider_number,text_validation_min,text_validation_max,\
    branching_logic,required_field,field_annotation";

/// A dictionary from rows of `name;type;details;validation;min;max;logic;required;tags;label`.
pub fn text(fields: &str) -> String {
    let rows = fields.trim().lines().map(|line| {
        let mut cells: Vec<_> = line
            .split(';')
            .map(|cell| format!("\"{}\"", cell.trim().replace('"', "\"\"")))
            .collect();
        cells.resize(10, String::new());
        format!("{},visit,{},{},{}\n", cells[0], cells[1], cells[9], cells[2..9].join(","))
    });
    format!("{HEADER}\n{}", rows.collect::<String>())
}

pub const FIELDS: &str = "
    n; text; ; number
    m; text; ; integer
    one; radio; 0, No | 1, Yes | 10, Ten, or so | a, A
    many; checkbox; 1, One | 2, Two | 9, None; ; ; ; ; ; @NONEOFTHEABOVE='9'
    day; text; ; date_mdy";

fn with(field: &str) -> Questionnaire {
    read(text(&format!("{FIELDS}\n{field}")))
}

fn guarded(logic: &str) -> Questionnaire {
    with(&format!("x; text; ; ; ; ; {logic}"))
}

fn shows(logic: &str, answers: &str) -> bool {
    let form = guarded(logic);
    assert_eq!(findings(&form), "");
    answer(&form, answers).asked("x")
}

fn value(calculation: &str, answers: &str) -> String {
    let form = with(&format!("x; calc; {calculation}"));
    assert_eq!(findings(&form), "");
    answer(&form, answers).value("x")
}

#[test]
fn and_binds_tighter_than_or_in_any_letter_case() {
    assert!(shows("[n] = 1 OR [n] = 2 And [m] = 3", "n=1"));
    assert!(!shows("([n] = 1 || [n] = 2) && [m] = 3 // a comment", "n=1"));
}

#[test]
fn a_blank_is_the_empty_text_and_not_zero() {
    assert!(shows("[n] = ''", "") && shows("[n] <> 0", "") && shows("[n] = [m]", ""));
    assert!(shows("[n] = 'NaN'", "") && value("if([n] = 1, 1, NaN)", "n=2").is_empty());
    assert!(!shows("[n] = 0", "") && !shows("[n] = \"\"", "n=0"));
}

#[test]
fn codes_are_texts_whether_quoted_or_not() {
    assert!(
        shows("[one] = 1", "one=1") && shows("[one] = '1'", "one=1") && shows("[n] = '1'", "n=1")
    );
    assert!(shows("[one] = 'a'", "one=a") && !shows("[one] = 'A'", "one=a"));
}

#[test]
fn an_option_of_a_checkbox_is_0_or_1_and_never_blank() {
    assert!(shows("[many(2)] = '1'", "many=1+2") && shows("[many(2)] = '0'", ""));
    assert!(!shows("[many(2)] = ''", ""));
    assert_eq!(value("[many(1)] + [many(2)]", "many=2"), "1");
}

#[test]
fn a_hidden_field_is_cleared_but_a_hidden_calculation_is_stored() {
    let form = with("x; text; ; ; ; ; [n] = 1\n y; calc; [n] * 2; ; ; ; [n] = 1");
    assert!(accepts(&form, "n=1 x=a") && !accepts(&form, "n=2 x=a"));
    assert_eq!(answer(&form, "n=2").value("y"), "4");
}

#[test]
fn ordering_a_blank_is_free_only_where_the_readings_differ() {
    let blank = "not answered(n)";
    assert!(
        can_reach(&guarded("[n] < 5"), "x", blank) && can_reach(&guarded("!([n] < 5)"), "x", blank)
    );
    assert!(
        !can_reach(&guarded("[n] > 5"), "x", blank)
            && !can_reach(&guarded("[n] < 5"), "x", "n = 5")
    );
}

#[test]
fn ordering_against_a_quoted_number_is_free_only_where_texts_sort_otherwise() {
    assert!(
        can_reach(&guarded("[n] > '5'"), "x", "n = 10")
            && can_reach(&guarded("!([n] > '5')"), "x", "n = 10")
    );
    assert!(
        !can_reach(&guarded("[n] > '5'"), "x", "n = 4")
            && !can_reach(&guarded("!([n] >= '1')"), "x", "n = 10")
    );
}

#[test]
fn logic_may_read_a_later_field_and_an_embedded_field_hides_with_its_host() {
    let form = read(text(
        "early; text; ; ; ; ; [late] = '1'
         table; descriptive; ; ; ; ; [late] = '0'; ; ; <td>{inside:icons}</td>
         inside; text
         late; yesno",
    ));
    assert!(answer(&form, "late=1").asked("early") && !answer(&form, "late=1").asked("inside"));
    assert!(answer(&form, "late=0").asked("inside"));
}

#[test]
fn an_answer_and_its_dont_know_may_hide_each_other() {
    let rules = |fields| {
        let checked = check(&read(text(fields)), &Options::new(Today::Fixed(super::today())));
        checked.findings.iter().map(|finding| finding.rule).collect::<Vec<_>>()
    };
    assert_eq!(
        rules("age; text; ; ; ; ; [dk] = ''; ; ; Age\n dk; yesno; ; ; ; ; [age] = ''; ; ; Unknown"),
        []
    );
    assert!(rules("a; calc; [b] + 1\n b; calc; [a] + 1").contains(&Rule::DependencyCycle));
}

#[test]
fn another_events_value_is_an_input() {
    let form = guarded("[baseline_arm_1][one] = '1' and [event-name] <> 'baseline_arm_1'");
    assert!(answer(&form, "one=0 baseline_arm_1.one=1 redcap_event_name=later").asked("x"));
    assert!(!answer(&form, "one=1 baseline_arm_1.one=0 redcap_event_name=later").asked("x"));
}

#[test]
fn functions_pass_over_blanks_and_arithmetic_does_not() {
    assert_eq!(value("sum([n], [m], 1)", "n=2"), "3");
    assert_eq!(value("sum([n], [m])", ""), "");
    assert_eq!(value("mean([n], [m], 1)", "n=2"), "1.5");
    assert_eq!(value("min([n], [m])", "n=2"), "2");
    assert_eq!(value("[n] + [m]", "n=2"), "");
    assert_eq!(value("if([one] = '1', '', 4)", "one=0"), "4");
}

#[test]
fn rounding_and_powers_give_the_guides_examples() {
    let values =
        ["round(14.384,1)", "roundup(14.384,1)", "rounddown(14.384,1)", "(4)^(3)", "abs(-7.1)"];
    assert_eq!(
        values.map(|calculation| value(calculation, "")),
        ["14.4", "14.4", "14.3", "64", "7.1"]
    );
}

#[test]
fn datediff_has_no_sign_unless_asked_and_a_year_of_365_2425_days() {
    assert_eq!(value("datediff('today', [day], 'd')", "day=2030-06-05"), "10");
    assert_eq!(value("datediff('06-15-2030', [day], 'h', 'mdy', true)", "day=2030-06-14"), "-24");
    assert_eq!(value("rounddown(datediff([day], 'today', 'y'))", "day=2029-06-15"), "0");
}

#[test]
fn action_tags_hide_limit_and_calculate() {
    let form = with(
        "secret; text; ; ; ; ; ; y; @HIDDEN
         pick; checkbox; 1, A | 2, B | 3, C | 4, D; ; ; ; ; ; @HIDECHOICE='3' @MAXCHECKED=2
         word; text; ; ; ; ; ; ; @CALCTEXT(if([n] = 1, 'one (1)', 'other')) @HIDDEN
         due; text; ; date_ymd; ; ; ; ; @CALCDATE([day], 7, 'd')
         start; radio; 1, A | 2, B; ; ; ; ; ; @DEFAULT='2' @HIDDEN",
    );
    let interview = answer(&form, "n=1 day=2030-01-30");
    assert_eq!(
        ["word", "due", "start"].map(|column| interview.value(column)),
        ["one (1)", "2030-02-06", "2"]
    );
    assert!(!form[form.find("secret").unwrap()].is_shown());
    assert!(accepts(&form, "pick=1+2 many=9"));
    assert!(["pick=3", "pick=1+2+4", "many=1+9"].iter().all(|answers| !accepts(&form, answers)));
}

#[test]
fn a_range_or_a_required_answer_binds_unless_the_logic_looks_past_it() {
    let age = "age; text; ; integer; 0; 120; ; y";
    assert!(
        accepts(&with(age), "age=120")
            && !accepts(&with(age), "age=121")
            && !accepts(&with(age), "n=1")
    );
    let form = with(&format!("{age}\n x; descriptive; ; ; ; ; [age] = 999 or [age] = ''"));
    assert!(accepts(&form, "age=999") && accepts(&form, "n=1") && !accepts(&form, "age=-1"));
}

#[test]
fn slips_in_logic_are_shown_in_their_cell_with_a_fix() {
    let slips = [
        "[one] = \"1\" and [mamy(1)] = \"1\"",
        "[many] = '1'",
        "[one(1)] = '1'",
        "[many___1] = '1'",
        "one = '1'",
        "[one] = a",
        "([one] = '1'",
        "[one = '1'",
        "[one] = '1' [n] = 2",
        "rond([n]) = 1",
        "median([n], [m]) = 1",
    ];
    insta::assert_snapshot!(
        slips.map(|slip| format!("{slip}\n{}", findings(&guarded(slip)))).join("\n")
    );
}

#[test]
fn a_dictionary_without_its_logic_column_is_refused() {
    assert!(
        refusal(text(FIELDS).replace("branching_logic", "logic"))
            .contains("no column \"Branching Logic\"")
    );
}

#[test]
fn project_xml_has_an_item_for_each_option_and_says_when_instruments_are_filled() {
    let form = read(
        r#"<ODM xmlns:r="https://projectredcap.org"><Study>
        <GlobalVariables><r:RepeatingInstrument r:RepeatInstrument="dose"/></GlobalVariables>
        <MetaDataVersion>
          <StudyEventDef OID="E1" r:UniqueEventName="start"><FormRef FormOID="F1"/></StudyEventDef>
          <StudyEventDef OID="E2" r:UniqueEventName="later"><FormRef FormOID="F2"/></StudyEventDef>
          <FormDef OID="F1" r:FormName="intake"><ItemGroupRef ItemGroupOID="G1"/></FormDef>
          <FormDef OID="F2" r:FormName="dose"><ItemGroupRef ItemGroupOID="G2"/></FormDef>
          <ItemGroupDef OID="G1"><ItemRef ItemOID="pets___1"/><ItemRef ItemOID="pets___2"/></ItemGroupDef>
          <ItemGroupDef OID="G2"><ItemRef ItemOID="mg"/><ItemRef ItemOID="rise"/></ItemGroupDef>
          <ItemDef OID="pets___1" r:Variable="pets" r:FieldType="checkbox"><CodeListRef CodeListOID="L"/></ItemDef>
          <ItemDef OID="pets___2" r:Variable="pets" r:FieldType="checkbox"><CodeListRef CodeListOID="L"/></ItemDef>
          <ItemDef OID="mg" r:FieldType="text" r:TextValidationType="int">
            <RangeCheck Comparator="LE"><CheckValue>50</CheckValue></RangeCheck></ItemDef>
          <ItemDef OID="rise" r:FieldType="calc" r:Calculation="[mg] - [mg][previous-instance]"/>
          <CodeList OID="L" r:CheckboxChoices="1, Cat | 2, Dog"/>
        </MetaDataVersion></Study></ODM>"#,
    );
    assert!(
        accepts(&form, "redcap_event_name=start pets=1+2")
            && !accepts(&form, "redcap_event_name=later pets=1")
    );
    assert_eq!(answer(&form, "redcap_event_name=later mg[1]=10 mg[2]=25").value("rise[2]"), "15");
    assert!(!accepts(&form, "redcap_event_name=later mg[1]=51"));
}
