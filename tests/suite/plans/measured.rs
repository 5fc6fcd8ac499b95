//! `audit` measures a plan's rows as `plan` does, and counts routes as `stats` does.

use calamine::Reader;
use routeproof::circuit::{Purpose, Setting, Today};
use routeproof::coverage::routes::{Count, Unrolled, sections};
use routeproof::solve::Solver;
use serde_json::{Value, json};

use super::TODAY;
use crate::audit::{Folder, VISIT, native};
use crate::traces::form;

/// The plan, after checking that its rows are valid and cover all that is feasible.
fn agreed(questionnaire: &str, criterion: &str) -> Value {
    let folder = Folder::with(&[("form.xml", questionnaire)]);
    let plan =
        folder.json(&format!("plan form.xml --cover {criterion} --today 2030-01-01 -o plan.csv"));
    let audit = folder.json("audit form.xml plan.csv --today 2030-01-01");
    assert_eq!(audit["violations"], json!([]));
    assert_eq!(audit["coverage"][criterion], plan["criteria"][criterion]);
    assert_eq!(plan["undecided"], 0);
    plan
}

#[test]
fn a_loops_count_is_none_one_or_more_however_many_rows_the_data_has() {
    let plan = agreed(
        &native(
            r#"<question name="n" type="integer" min="0"/>
            <loop name="kid" count="n" max="none"><question name="age" type="integer"/></loop>
            <statement name="note" if="any(kid, age gt 17)"/>"#,
        ),
        "answers",
    );
    assert_eq!(plan["covered"], 3 + 2);
}

#[test]
fn a_branch_that_only_a_late_row_takes_is_planned() {
    let items = r#"<question name="n" type="integer" min="0"/>
        <loop name="kid" count="n" max="none"><question name="why" type="text" if="index(kid) = 7"/></loop>"#;
    assert_eq!(agreed(&native(items), "branches")["covered"], 2);
}

#[test]
fn a_choice_that_a_text_joined_from_five_rows_offers_is_planned() {
    let items = r#"<question name="n" type="integer" min="0"/>
        <loop name="kid" count="n" max="none"><compute name="id" value="index(kid)"/></loop>
        <question name="pick" type="single"><choice code="0"/>
          <choice code="5" if="selected(join(kid, id, ' '), '5')"/></question>"#;
    assert!(
        agreed(&native(items), "answers")["interviews"]
            .to_string()
            .contains(r#""pick","answer":"5""#)
    );
}

#[test]
fn each_gap_in_a_long_filtered_list_comes_with_answers_that_close_it() {
    let villages = (0..90).map(|n| format!("<choice code='v{n}' if='region = {}'/>", n % 3));
    let items = format!(
        "<question name='region' type='integer' min='0' max='1'/>
        <question name='village' type='single'>{}</question>",
        villages.collect::<String>()
    );
    let folder =
        Folder::with(&[("form.xml", &native(&items)), ("rows.csv", "region,village\n0,v0\n")]);
    let audit = folder.json("audit form.xml rows.csv");
    let gaps = audit["gaps"].as_array().unwrap().iter().filter(|gap| gap["item"] == "village");
    let closing: Vec<_> = gaps.map(|gap| gap["witness"].clone()).collect();
    let open = (1..90).filter(|n| n % 3 < 2);
    let expected = open.map(|n| json!({"region": (n % 3).to_string(), "village": format!("v{n}")}));
    assert_eq!(closing, expected.collect::<Vec<_>>());
}

#[test]
fn codes_are_made_up_and_calculations_overruled_only_where_nothing_else_will_do() {
    let sites: String = (1..9).map(|code| format!("<choice code='{code}'/>")).collect();
    let items = format!(
        r#"<question name="site" type="single">{sites}</question>
        <question name="place" type="text" format="unlisted" required="false"/>
        <question name="born" type="integer" min="1950" max="2020"/>
        <question name="age" type="integer" default="2030 - born"/>
        <statement name="adult" if="age ge 18"/><statement name="baby" if="age lt 1"/>"#
    );
    let plan = agreed(&native(&items), "answers");
    let is_plain = |interview: &&Value| {
        let answer =
            |nth: usize| interview["steps"][nth]["answer"].as_str().unwrap().parse::<i32>();
        interview["steps"][1]["answer"] == "" && answer(2).unwrap() + answer(3).unwrap() == 2030
    };
    let interviews = plan["interviews"].as_array().unwrap();
    assert_eq!((interviews.iter().filter(is_plain).count(), interviews.len()), (8, 9));
}

#[test]
fn an_answer_shows_that_all_parts_of_a_condition_in_prose_held() {
    let items = r#"<question name="pay" type="integer"
        if="unknown_condition('works') and unknown_condition('is paid')"/>"#;
    assert_eq!(agreed(&native(items), "branches")["covered"], 2);
}

#[test]
fn the_start_of_a_planned_interview_is_on_the_day_that_it_is_planned_for() {
    let choices: String = (1..30).map(|code| format!("<choice code='{code}'/>")).collect();
    let items = format!(
        r#"<input name="start" type="datetime" default="now()"/>
        <input name="x" type="integer"/><input name="y" type="integer" valid="y gt x"/>
        <question name="day" type="date" valid="day = today()"/>
        <question name="site" type="single">{choices}</question>"#
    );
    agreed(&native(&items), "answers");
}

#[test]
fn no_interview_is_planned_whose_route_is_uncertain() {
    let items = r#"<question name="a" type="single"><choice code="1"/><choice code="2"/><choice code="3"/></question>
        <uncertain if="a = 2"/>"#;
    let plan = agreed(&native(items), "answers");
    assert_eq!((&plan["covered"], &plan["infeasible"]), (&json!(2), &json!(1)));
}

#[test]
fn routes_are_given_out_of_the_feasible() {
    let rows = "age,job,pay,seen\n30,2,,2025-01-01\n9,,,2025-01-01\n30,,,2025-01-01\n";
    // Only the last row, whose required answer is missing, is shown this.
    let items = format!(r#"{VISIT}<statement name="odd" if="age ge 16 and not answered(job)"/>"#);
    let folder = Folder::with(&[("form.xml", &native(&items)), ("rows.csv", rows)]);
    let coverage = &folder.json("audit form.xml rows.csv")["coverage"];
    for routes in [&coverage["routes"], &coverage["sections"][0]["routes"]] {
        let told = [&routes["covered"], &routes["feasible"], &routes["feasible_is"]];
        assert_eq!(told, [&json!(2), &json!("3"), &json!("exact")]);
    }
    assert!(folder.run("audit form.xml rows.csv").1.contains("2 of 3"));
}

#[test]
fn a_smaller_budget_only_loosens_the_bound_on_routes() {
    // Each later question is asked under two answers, so 2^12 routes hang on answers far apart.
    let ask = |n, test: String| {
        format!(
            "<question name='q{n}' type='single' {test}><choice code='1'/><choice code='2'/></question>"
        )
    };
    let first = (0..12).map(|n| ask(n, String::new()));
    let each = (0..12).map(|n| ask(12 + n, format!("if='q{n} = 1'")));
    let pairs = (0..12).map(|n| ask(24 + n, format!("if='q{n} = 1 and q{} = 2'", (n + 5) % 12)));
    let form = form(&first.chain(each).chain(pairs).collect::<String>());
    let setting = Setting::new(Purpose::Prove { passes: 0 }, Today::Fixed(TODAY));
    let mut unrolled = Unrolled::new(&mut Solver::new(&form, setting.clone()), setting);
    let mut count = |budget| unrolled.count(&sections(&form).collect::<Vec<_>>(), budget).0.whole;
    assert_eq!(count(3_000_000), Count::Exact(4_096_u32.into()));
    let bounds = [0, 3_000, 30_000].map(|budget| match count(budget) {
        Count::AtMost(most) | Count::Exact(most) => most,
        other => panic!("{other:?}"),
    });
    assert!(
        bounds[0] > 4_096_u32.into() && bounds.iter().all(|most| *most >= 4_096_u32.into()),
        "{bounds:?}"
    );
}

#[test]
fn given_data_and_the_plan_for_the_rest_cover_everything_between_them() {
    let pilot = "age,job,pay,pets,seen\n30,1,900,cat,2025-01-01\n";
    let folder = Folder::with(&[("form.xml", &native(VISIT)), ("pilot.csv", pilot)]);
    let covered =
        |data| folder.json(&format!("audit form.xml {data}"))["coverage"]["answers"].clone();
    let rest = folder.json("plan form.xml --cover answers --given pilot.csv -o rest.csv");
    assert_eq!(rest["covered_already"], covered("pilot.csv")["covered"]);
    let both = folder.read("rest.csv") + "99,30,1,900,10800,cat,2025-01-01\n";
    std::fs::write(folder.path("both.csv"), both).unwrap();
    assert_eq!(covered("both.csv"), rest["criteria"]["answers"]);
    assert_ne!(covered("rest.csv"), rest["criteria"]["answers"]);
}

#[test]
fn the_script_in_a_workbook_has_every_step_and_a_formula_stays_text() {
    let items = r#"<question name="a" type="single"><text>=1+1</text>
        <choice code="1">Yes</choice><choice code="2">No</choice></question>"#;
    let folder = Folder::with(&[("form.xml", &native(items))]);
    folder.succeed("plan form.xml --cover answers -o script.xlsx");
    let mut book = calamine::open_workbook_auto(folder.path("script.xlsx")).unwrap();
    let sheet = book.worksheet_range_at(0).unwrap().unwrap();
    let steps: Vec<String> = sheet.rows().skip(1).map(|row| format!("{row:?}")).collect();
    assert!(
        steps.len() == 2 && steps.iter().all(|step| step.contains(r#"String("=1+1")"#)),
        "{steps:?}"
    );
    assert!(["Yes", "No"].iter().all(|label| steps.concat().contains(label)), "{steps:?}");
}
