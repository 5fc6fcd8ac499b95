//! The same questions in each outside format.

use rust_xlsxwriter::Workbook;

use super::{Question, takes_number};

type Writer = fn(&[Question]) -> Vec<u8>;

/// Each with a file name.
pub const FORMATS: [(&str, &str, Writer); 5] = [
    ("XForm", "xform.xml", xform),
    ("XLSForm", "form.xlsx", xlsform),
    ("REDCap", "dictionary.csv", redcap),
    ("DDI", "ddi.xml", ddi),
    ("LimeSurvey", "survey.lss", limesurvey),
];

const CODES: [&str; 3] = ["1", "2", "3"];

fn each(questions: &[Question], write: impl Fn(&Question, usize) -> String) -> String {
    questions.iter().map(|question| write(question, question.number) + "\n").collect()
}

fn xform(questions: &[Question]) -> Vec<u8> {
    let nodes = each(questions, |_, n| format!("<q{n}/>"));
    let binds = each(questions, |question, n| {
        let relevant = question.condition(|read| format!("/data/q{read}"), "=", "'");
        let ty = if takes_number(n) {
            r#""int" constraint=". >= 0 and 99 >= .""#
        } else {
            r#""string""#
        };
        format!(r#"<bind nodeset="/data/q{n}" required="true()" relevant="{relevant}" type={ty}/>"#)
    });
    let items =
        CODES.map(|code| format!("<item><label>{code}</label><value>{code}</value></item>"));
    let body = each(questions, |_, n| match takes_number(n) {
        true => format!("<input ref='/data/q{n}'><label>q</label></input>"),
        false => format!("<select1 ref='/data/q{n}'><label>q</label>{}</select1>", items.concat()),
    });
    let model =
        format!("<model><instance><data id='long'>{nodes}</data></instance>{binds}</model>");
    format!("<html><head><title>long</title>{model}</head><body>{body}</body></html>").into()
}

fn xlsform(questions: &[Question]) -> Vec<u8> {
    let mut book = Workbook::new();
    let survey = book.add_worksheet().set_name("survey").unwrap();
    survey
        .write_row(0, 0, ["type", "name", "label", "relevant", "constraint", "required"])
        .unwrap();
    for (question, row) in questions.iter().zip(1..) {
        let (ty, constraint) = match takes_number(question.number) {
            true => ("integer", ". >= 0 and . <= 99"),
            false => ("select_one codes", ""),
        };
        let relevant = question.condition(|read| format!("${{q{read}}}"), "=", "'");
        let name = format!("q{}", question.number);
        survey.write_row(row, 0, [ty, &name, "q", &relevant, constraint, "yes"]).unwrap();
    }
    let choices = book.add_worksheet().set_name("choices").unwrap();
    choices.write_row(0, 0, ["list_name", "name", "label"]).unwrap();
    choices.write_row_matrix(1, 0, CODES.map(|code| ["codes", code, code])).unwrap();
    book.save_to_buffer().unwrap()
}

fn redcap(questions: &[Question]) -> Vec<u8> {
    let header = "field_name,form_name,field_type,field_label,select_choices_or_calculations,\
        text_validation_type_or_show_slider_number,text_validation_min,text_validation_max,\
        branching_logic,required_field\nrecord_id,visit,text,id,,,,,,\n";
    let fields = each(questions, |question, n| {
        let ty = if takes_number(n) {
            "text,q,,integer,0,99"
        } else {
            "radio,q,\"1, a | 2, b | 3, c\",,,"
        };
        format!("q{n},visit,{ty},{},y", question.condition(|read| format!("[q{read}]"), "=", "'"))
    });
    format!("{header}{fields}").into()
}

fn ddi(questions: &[Question]) -> Vec<u8> {
    let reference =
        |kind: &str, id: String| format!("<{kind}Reference><ID>{id}</ID></{kind}Reference>");
    let steps = each(questions, |question, n| {
        reference(
            "ControlConstruct",
            format!("{}{n}", if question.tests.is_empty() { "ask" } else { "if" }),
        )
    });
    let constructs = each(questions, |question, n| {
        let domain = match takes_number(n) {
            true => "<NumericDomain><NumberRange><Low>0</Low><High>99</High></NumberRange>\
                <NumericTypeCode>Integer</NumericTypeCode></NumericDomain>"
                .to_owned(),
            false => format!("<CodeDomain>{}</CodeDomain>", reference("CodeList", "codes".into())),
        };
        let filter = format!(
            "<IfThenElse><ID>if{n}</ID><IfCondition><Command><ProgramLanguage>vtl</ProgramLanguage>\
             <CommandContent>{}</CommandContent></Command></IfCondition>{}</IfThenElse>",
            question.condition(|read| format!("q{read}"), "=", "\""),
            reference("ThenConstruct", format!("ask{n}")),
        );
        format!(
            "{}<QuestionConstruct><ID>ask{n}</ID>{}</QuestionConstruct><QuestionItem><ID>item{n}</ID>\
             <OutParameter><ID>out{n}</ID><ParameterName><String>q{n}</String></ParameterName>\
             </OutParameter>{domain}</QuestionItem>",
            if question.tests.is_empty() { "" } else { &filter },
            reference("Question", format!("item{n}")),
        )
    });
    let codes = CODES.map(|code| format!("<Code><Value>{code}</Value></Code>")).concat();
    format!(
        "<DDIInstance><Sequence><ID>all</ID>{steps}</Sequence>{constructs}\
         <CodeList><ID>codes</ID>{codes}</CodeList></DDIInstance>"
    )
    .into()
}

fn limesurvey(questions: &[Question]) -> Vec<u8> {
    let rows = each(questions, |question, n| {
        format!(
            "<row><qid>{}</qid><gid>1</gid><title>q{n}</title><type>{}</type><mandatory>Y</mandatory>\
             <question_order>{n}</question_order><relevance>{}</relevance></row>",
            n + 1,
            if takes_number(n) { "N" } else { "L" },
            question.condition(|read| format!("q{read}.NAOK"), "==", "'"),
        )
    });
    let answers = each(questions, |_, n| {
        let codes = CODES.iter().filter(|_| !takes_number(n));
        codes.map(|code| format!("<row><qid>{}</qid><code>{code}</code></row>", n + 1)).collect()
    });
    format!(
        "<document><LimeSurveyDocType>Survey</LimeSurveyDocType>\
         <groups><rows><row><gid>1</gid></row></rows></groups>\
         <questions><rows>{rows}</rows></questions><answers><rows>{answers}</rows></answers></document>"
    )
    .into()
}
