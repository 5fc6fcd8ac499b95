//! DDI Lifecycle. `docs/formats/ddi.md` says how far these values are confirmed.

use routeproof::model::Questionnaire;

use super::{accepts, answer, can_reach, findings, read};

fn reference(name: &str, id: &str) -> String {
    format!("<{name}Reference><ID>{id}</ID></{name}Reference>")
}

pub fn sequence(id: &str, constructs: &str) -> String {
    let references: String =
        constructs.split(' ').map(|id| reference("ControlConstruct", id)).collect();
    format!("<Sequence><ID>{id}</ID>{references}</Sequence>")
}

/// The construct `name-QC`, which asks the variable `name`.
pub fn question(name: &str, domain: &str, details: &str) -> String {
    format!(
        "<QuestionConstruct><ID>{name}-QC</ID>{}</QuestionConstruct>
         <QuestionItem><ID>{name}-Q</ID>
           <OutParameter><ID>{name}-OUT</ID><ParameterName><String>{name}</String></ParameterName></OutParameter>
           <{domain}Domain>{details}</{domain}Domain></QuestionItem>",
        reference("Question", &format!("{name}-Q")),
    )
}

/// A command in which `{a}` is a parameter that is bound to the variable `a`.
fn command(language: &str, content: &str) -> String {
    let (mut content, mut parameters) =
        (content.replace('&', "&amp;").replace('<', "&lt;"), String::new());
    for (name, id) in [("a", "7-IP-1"), ("n", "7-IP-10"), ("age", "7-IP-2"), ("c", "7-IP-3")] {
        content = content.replace(&format!("{{{name}}}"), id);
        let (source, target) = (
            reference("SourceParameter", &format!("{name}-OUT")),
            reference("TargetParameter", id),
        );
        parameters +=
            &format!("<InParameter><ID>{id}</ID></InParameter><Binding>{source}{target}</Binding>");
    }
    format!(
        "<Command><ProgramLanguage>{language}</ProgramLanguage>{parameters}<CommandContent>{content}</CommandContent></Command>"
    )
}

/// An instrument that asks `a` and `n`, and then the `constructs`. `x` and `y` are there to be asked.
pub fn text(constructs: &str, definitions: &str) -> String {
    let questions = [
        question("a", "Code", &reference("CodeList", "codes")),
        question(
            "n",
            "Numeric",
            "<NumberRange><Low>0</Low><High>9</High></NumberRange><NumericTypeCode>Integer</NumericTypeCode>",
        ),
        question("age", "Numeric", ""),
        question("x", "Text", ""),
        question("y", "Text", ""),
    ];
    format!(
        "<DDIInstance><Instrument><ID>i</ID>{}</Instrument>{}{}{definitions}
         <CodeList><ID>codes</ID><Code><Value>1</Value></Code><Code><Value>2</Value></Code></CodeList></DDIInstance>",
        reference("ControlConstruct", "all"),
        sequence("all", format!("a-QC n-QC {constructs}").trim()),
        questions.concat(),
    )
}

pub fn filter(language: &str, condition: &str, more: &str) -> String {
    let (condition, then) = (command(language, condition), reference("ThenConstruct", "x-QC"));
    format!(
        "<IfThenElse><ID>filter</ID><IfCondition>{condition}</IfCondition>{then}{more}</IfThenElse>"
    )
}

fn filtered(language: &str, condition: &str) -> Questionnaire {
    read(text("filter", &filter(language, condition, "")))
}

fn shows(language: &str, condition: &str, answers: &str) -> bool {
    let form = filtered(language, condition);
    assert_eq!(findings(&form), "");
    answer(&form, answers).asked("x")
}

fn calculated(content: &str) -> String {
    format!(
        "<Variable><ID>v</ID><VariableName><String>c</String></VariableName>
           <VariableRepresentation>{}</VariableRepresentation></Variable>
         <GenerationInstruction><ID>g</ID><CommandCode>{}<OutParameter><ID>c-OUT</ID></OutParameter></CommandCode>
         </GenerationInstruction>",
        reference("ProcessingInstruction", "g"),
        command("vtl", content),
    )
}

fn value(content: &str, answers: &str) -> String {
    let form = read(text("", &calculated(content)));
    assert_eq!(findings(&form), "");
    answer(&form, answers).value("c")
}

#[test]
fn operands_with_hyphens_are_found_longest_first() {
    assert_eq!(value("{n}-cast({a}, integer)-1", "a=2 n=9"), "6");
}

#[test]
fn vtl_is_three_valued() {
    let table = [
        ("{n} = 1 and false", "0"),
        ("{n} = 1 and true", ""),
        ("{n} = 1 or true", "1"),
        ("{n} = 1 or false", ""),
    ];
    for (content, expected) in
        table.into_iter().chain([("not({n} = 1)", ""), ("{n} + 1", ""), ("isnull({n})", "1")])
    {
        assert_eq!(value(content, ""), expected, "{content}");
    }
    assert_eq!(value("if {n} > 1 then 1 else 2", ""), "2");
    assert_eq!(value("if not({n} > 1) then 1 else 2", ""), "2");
    assert_eq!(value("nvl({n}, 5) + 1", ""), "6");
    assert_eq!(value("nvl({a}, \"\") = \"\"", ""), "1");
    assert_eq!(value("{a} in {\"1\", \"3\"} and between({n}, 2, 4)", "a=1 n=4"), "1");
}

#[test]
fn a_null_filter_shows_what_it_guards() {
    assert!(shows("vtl", "{a} = \"1\"", "") && shows("vtl", "not({a} = \"1\")", ""));
    assert!(!shows("vtl", "{a} = \"1\"", "a=2") && !shows("vtl", "{a} = \"1\" and {n} > 3", "n=1"));
    assert!(
        !shows("vtl", "nvl({a}, \"\") = \"1\"", "") && shows("vtl", "nvl({a}, \"\") <> \"1\"", "")
    );
}

#[test]
fn a_filter_reads_a_calculated_variable_wherever_it_is_defined() {
    let form =
        read(text("filter", &(filter("vtl", "{c} > 5", "") + &calculated("nvl({n}, 0) * 2"))));
    assert!(
        answer(&form, "n=3").asked("x")
            && !answer(&form, "n=2").asked("x")
            && !answer(&form, "").asked("x")
    );
}

#[test]
fn in_xpath_an_unanswered_variable_is_an_empty_text() {
    assert!(
        !shows("xpath", "{a} = '1'", "")
            && shows("xpath", "{a} != '1'", "")
            && shows("xpath", "{n} = ''", "")
    );
    assert!(shows("xpath", "number(if ({n} = '') then '0' else {n}) < 1", ""));
    assert!(shows("xpath", "string-length({a}) = 1 and not({n} div 2 > 1)", "a=1 n=2"));
}

#[test]
fn the_first_branch_that_holds_is_taken() {
    let more = format!(
        "<ElseIf><IfCondition>{}</IfCondition>{}</ElseIf>{}",
        command("", "n > 1"),
        reference("ThenConstruct", "y-QC"),
        reference("ElseConstruct", "age-QC"),
    );
    let form = read(text("filter", &filter("", "a == 1 && (n == 2 || n == 3)", &more)));
    let asked = |answers| ["x", "y", "age"].map(|column| answer(&form, answers).asked(column));
    assert_eq!(
        ["a=1 n=2", "a=2 n=2", "a=1 n=0"].map(asked),
        [[true, false, false], [false, true, false], [false, false, true]]
    );
}

#[test]
fn a_condition_in_prose_is_free_and_named() {
    for prose in ["If she's married", "a&&n"] {
        let form = filtered("", prose);
        assert!(
            findings(&form).contains(&format!("`{prose}` is not modelled")),
            "{}",
            findings(&form)
        );
        assert!(can_reach(&form, "x", "not answered(a)"));
    }
}

#[test]
fn a_broken_filter_is_an_error_on_its_construct() {
    assert_eq!(
        findings(&filtered("vtl", "({a} = \"1\"))")),
        "Error broken-expression on `filter` at `)`: this `)` has no `(` before it\n"
    );
    assert!(findings(&read(text("gone", ""))).contains("`gone`, which is not in the file"));
    assert!(findings(&read(text("all", ""))).contains("`all` contains itself"));
}

#[test]
fn a_check_objects_when_its_command_is_true() {
    let check = format!(
        "<ComputationItem><ID>check</ID><TypeOfComputationItem>stumblingblock</TypeOfComputationItem>
         <CommandCode>{}</CommandCode></ComputationItem>",
        command("vtl", "{n} > 5"),
    );
    let form = read(text("check", &check));
    assert!(accepts(&form, "n=5") && accepts(&form, "a=1") && !accepts(&form, "n=6"));
}

#[test]
fn loops_of_one_variable_group_share_their_rows() {
    let count = command("vtl", "{n}");
    let definitions = format!(
        "<Loop><ID>people</ID><InitialValue>{count}</InitialValue><LoopWhile>{count}</LoopWhile>{}</Loop>
         <Loop><ID>adults</ID>{}</Loop>{}
         <VariableGroup><ID>group</ID><BasedOnObject>{}{}</BasedOnObject></VariableGroup>{}",
        reference("ControlConstruct", "age-QC"),
        reference("ControlConstruct", "filter"),
        filter("vtl", "{age} >= 18", ""),
        reference("BasedOn", "people"),
        reference("BasedOn", "adults"),
        calculated("sum({age}) + first_value({age} over())"),
    );
    let interview = answer(&read(text("people adults", &definitions)), "n=2 age[1]=7 age[2]=40");
    assert_eq!(
        (interview.asked("x[1]"), interview.asked("x[2]"), &*interview.value("c")),
        (false, true, "54")
    );
}

#[test]
fn a_grid_has_a_variable_for_each_row() {
    let grid = format!(
        "<QuestionGrid><ID>grid</ID><GridDimension rank='1'><CodeDomain>{}</CodeDomain></GridDimension>
         <NumericDomain><NumberRange><High>3</High></NumberRange></NumericDomain></QuestionGrid>",
        reference("CodeList", "codes"),
    );
    let form = read(text("grid", &grid));
    assert!(accepts(&form, "grid_1=3 grid_2=3") && !accepts(&form, "grid_2=4"));
}

#[test]
fn constructs_that_unfold_without_end_are_refused() {
    let doubling: String =
        (0..40).map(|n| sequence(&format!("s{n}"), &format!("s{0} s{0}", n + 1))).collect();
    assert!(
        super::refusal(text("s0", &(doubling + "<Sequence><ID>s40</ID></Sequence>")))
            .contains("unfolds to more than")
    );
}

#[test]
fn a_condition_with_no_command_is_named_by_its_description() {
    let described = filter("pseudo-code", "", "")
        .replace("<IfCondition>", "<IfCondition><Description>If married</Description>");
    assert!(findings(&read(text("filter", &described))).contains("`If married` is not modelled"));
}

#[test]
fn a_choice_that_is_cast_to_be_tested_is_a_test_of_its_code() {
    let form = filtered("vtl", "cast({a}, integer) = 7 and not(isnull({n}))");
    let condition = form[form.find("filter").unwrap()].condition.as_ref().unwrap();
    assert_eq!(
        routeproof::convert::expression(&form, condition),
        "(a = '7' or not answered(number(a))) and answered(n)"
    );
}
