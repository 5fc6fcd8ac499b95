//! ODK forms. Expected values are those that the engines gave (see `tests/corpus`), or that the
//! XLSForm and ODK XForms documentation states.

mod engines;
mod faults;
mod functions;
mod lists;
mod repeats;
mod workbooks;
mod xforms;

use std::path::Path;

use routeproof::audit::{Entered, enter};
use routeproof::generate::{Options, generate};
use routeproof::model::{Questionnaire, calendar};
use routeproof::read::{self, Engine, ReadOptions};

/// A workbook from text: `# name` starts a sheet, and `|` stands between cells.
pub fn workbook(sheets: &str) -> Vec<u8> {
    let mut book = rust_xlsxwriter::Workbook::new();
    for sheet in format!("\n{}", sheets.trim()).replace("\n        ", "\n").split("\n# ").skip(1) {
        let mut lines = sheet.lines();
        let sheet = book.add_worksheet().set_name(lines.next().unwrap().trim()).unwrap();
        for (row, line) in (0..).zip(lines) {
            for (column, cell) in (0..).zip(line.split('|')) {
                match cell.trim().parse::<f64>() {
                    Ok(number) => sheet.write(row, column, number),
                    Err(_) => sheet.write(row, column, cell),
                }
                .unwrap();
            }
        }
    }
    book.save_to_buffer().unwrap()
}

fn read_as(engine: Engine, bytes: &[u8], path: &Path) -> Questionnaire {
    read::questionnaire_from(bytes, path, &ReadOptions { engine, language: None }).unwrap()
}

fn xlsform_in(engine: Engine, sheets: &str) -> Questionnaire {
    read_as(engine, &workbook(sheets), Path::new("form.xlsx"))
}

fn xlsform(sheets: &str) -> Questionnaire {
    xlsform_in(Engine::JavaRosa, sheets)
}

pub fn xform_text(fields: &str, model: &str, body: &str) -> String {
    format!(
        "<h:html><h:head><model><instance><data id='t'>{fields}</data></instance>{model}</model>\
         </h:head><h:body>{body}</h:body></h:html>"
    )
}

fn xform(fields: &str, model: &str, body: &str) -> Questionnaire {
    read_as(Engine::JavaRosa, xform_text(fields, model, body).as_bytes(), Path::new("form.xml"))
}

/// An interview on 15 June 2030.
fn answer(form: &Questionnaire, answers: &[(&str, &str)]) -> Entered {
    enter(form, calendar::parse("2030-06-15").unwrap(), answers)
}

/// Fifty respondents. The first column is their number.
fn generated(form: &Questionnaire) -> Vec<csv::StringRecord> {
    let (options, mut rows) =
        (Options { rows: 50, seed: 1, today: 0.0, profile: None, only: None }, Vec::new());
    generate(form, &options, &mut rows).unwrap();
    csv::Reader::from_reader(&rows[..]).into_records().map(Result::unwrap).collect()
}

fn accepts(form: &Questionnaire, answers: &[(&str, &str)]) -> bool {
    answer(form, answers).violations.is_empty()
}

/// What the reader found wrong, a line each.
fn findings(form: &Questionnaire) -> String {
    let lines = form.findings.iter().map(|finding| {
        format!(
            "{:?} {} at {} `{}`: {}{}\n",
            finding.severity,
            finding.rule.name(),
            form.sources.locate(finding.span).to_string().trim_start_matches("form.xlsx, "),
            form.sources.text(finding.span),
            finding.message,
            finding.help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default(),
        )
    });
    lines.collect()
}

/// An expression's value as text, for one respondent who has left `blank` and `hidden` unanswered.
fn evaluate(engine: Engine, expression: &str) -> String {
    let form = xlsform_in(
        engine,
        &format!(
            "# survey
        type|name|label|relevant|default|calculation
        integer|blank|Blank
        integer|zero|Zero
        integer|hidden|Hidden|${{zero}} = 1|7
        decimal|half|Half
        text|word|Word
        date|day|Day
        select_one codes|one|One
        select_multiple codes|many|Many
        begin_repeat|row|Row
        integer|size|Size
        end_repeat
        calculate|result||||string({expression})
        # choices
        list_name|name|label
        codes|1|First
        codes|2|Second
        codes|3|Third"
        ),
    );
    let answers = [
        ("zero", "0"),
        ("half", "0.5"),
        ("word", "abc123"),
        ("day", "2020-06-15"),
        ("one", "1"),
        ("many", "1 3"),
        ("size[1]", "2"),
        ("size[3]", "4"),
    ];
    answer(&form, &answers).value("result")
}
