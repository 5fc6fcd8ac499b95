//! What the reader reports, and what it lets pass.

use super::{answer, findings, xlsform};

fn with_conditions(conditions: &[&str]) -> String {
    let rows =
        conditions.iter().enumerate().map(|(n, test)| format!("\n        text|q{n}|Q|{test}"));
    format!(
        "# survey\n        type|name|label|relevant\n        integer|age|Age\n        date|born|Born{}",
        rows.collect::<String>()
    )
}

#[test]
fn slips_in_expressions_are_shown_in_their_cell_with_a_fix() {
    let form = xlsform(&with_conditions(&[
        "${age} > 1 AND ${age} < 5",
        "${age} == 1",
        "${age} => 1",
        "${age} / 2 > 1",
        "(${age} > 1",
        "${age} > 1)",
        "${age} = 'x",
        "${age > 1",
        "${age} >",
        "${agee} > 1",
        "age > 1",
        "${q0} = yes",
        "selcted(${q0}, 'a')",
        "if(${age} > 1, true())",
        "count(${age} + 1) > 1",
        "${born} > '2020-01-01'",
        "${born} > date('31/01/2020')",
        "regex(${q0}, '[a-')",
        "z-score('a', 'b') > 1",
        "${q0} = '${q1}'",
    ]));
    insta::assert_snapshot!(findings(&form));
}

#[test]
fn the_rest_of_a_form_is_read_after_a_broken_expression() {
    let form = xlsform(&with_conditions(&["${age} >", "${age} > 5"]));
    assert!(answer(&form, &[("age", "6")]).asked("q1"));
    assert!(!answer(&form, &[("age", "5")]).asked("q1"));
}

#[test]
fn deliberate_patterns_and_tight_spelling_are_not_faults() {
    let conditions = [
        "false()",
        "0",
        "1=2",
        "${age} = 'NaN'",
        "${age} != null",
        "${age}>0 and${age}<=5",
        "${q0}=‘a’",
    ];
    assert_eq!(findings(&xlsform(&with_conditions(&conditions))), "");
}

#[test]
fn an_operator_needs_no_space_before_a_dot() {
    let form =
        xlsform("# survey\n        type|name|label|constraint\n        integer|n|N|.>0 and.<=5");
    assert!(super::accepts(&form, &[("n", "5")]));
    assert!(!super::accepts(&form, &[("n", "6")]));
}

#[test]
fn a_fault_in_collect_alone_is_not_held_against_a_surveycto_form() {
    assert!(
        findings(&xlsform(&with_conditions(&["selected(${q1}, 1)", "1"]))).contains("wrong-type")
    );
    assert_eq!(findings(&xlsform(&with_conditions(&["selected(${q1}, 1)", "duration() > 5"]))), "");
}

#[test]
fn explosive_expressions_are_left_free() {
    let short = format!("{}.{}", "max(".repeat(29), ")".repeat(29));
    let explosive = format!("{}${{age}}{}", "max(".repeat(60), ", ${age})".repeat(60));
    let ladder = format!("{}0{} > 0", "if(${age} = 1, 1, ".repeat(200), ")".repeat(200));
    for explosive in [short, explosive] {
        let found = findings(&xlsform(&with_conditions(&[&explosive, &ladder])));
        assert!(found.starts_with("Warning not-modelled") && found.lines().count() == 1, "{found}");
    }
}

#[test]
fn a_long_chain_of_calculations_may_run_backwards() {
    let chain = (0..3000).map(|n| format!("\n        calculate|c{n}|${{c{}}} + 1", n + 1));
    let chain = format!(
        "# survey\n        type|name|calculation{}\n        integer|c3000",
        chain.collect::<String>()
    );
    assert_eq!(findings(&xlsform(&chain)), "");
}
