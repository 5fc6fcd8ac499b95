//! The native format, its printer, the readers of REDCap, DDI and LimeSurvey, and what holds for
//! every reader.

mod convert;
mod damaged;
mod ddi;
mod fuzz;
mod invented;
mod limesurvey;
mod limits;
mod native;
mod readers;
mod redcap;
mod samples;
mod saved;
mod slips;

use std::path::Path;

use routeproof::audit::{Entered, enter};
use routeproof::check::{self, Verdict};
use routeproof::circuit::Today;
use routeproof::model::{Questionnaire, calendar};
use routeproof::read::{self, ReadError, ReadOptions};

fn try_read(text: impl AsRef<[u8]>) -> Result<Questionnaire, ReadError> {
    read::questionnaire_from(text.as_ref(), Path::new("form"), &ReadOptions::default())
}

fn read(text: impl AsRef<[u8]>) -> Questionnaire {
    try_read(text).unwrap()
}

fn today() -> f64 {
    calendar::parse("2030-06-15").unwrap()
}

/// An interview from answers written `a=1 b=2`, with `+` for a space.
fn answer(form: &Questionnaire, answers: &str) -> Entered {
    let pairs = answers.split_whitespace().map(|pair| pair.split_once('=').unwrap());
    let owned: Vec<_> = pairs.map(|(column, value)| (column, value.replace('+', " "))).collect();
    let pairs: Vec<_> = owned.iter().map(|(column, value)| (*column, value.as_str())).collect();
    enter(form, today(), &pairs)
}

fn accepts(form: &Questionnaire, answers: &str) -> bool {
    answer(form, answers).violations.is_empty()
}

/// Whether some respondent for whom a native condition holds is shown an item.
fn can_reach(form: &Questionnaire, name: &str, only: &str) -> bool {
    let mut form = form.clone();
    let (item, only) =
        (form.find(name).unwrap(), read::condition(only, "--where", &mut form).unwrap());
    let options =
        check::Options { only: Some(&only), ..check::Options::new(Today::Fixed(today())) };
    match check::check(&form, &options).verdicts.into_iter().find(|&(id, _)| id == item).unwrap().1
    {
        Verdict::Undecided(doubt) => panic!("undecided: {doubt:?}"),
        verdict => verdict == Verdict::Reached,
    }
}

/// What the reader found wrong, a line each.
fn findings(form: &Questionnaire) -> String {
    let lines = form.findings.iter().map(|finding| {
        format!(
            "{:?} {} on `{}` at `{}`: {}{}\n",
            finding.severity,
            finding.rule.name(),
            finding.item.map_or("", |item| &form[item].name),
            form.sources.text(finding.span),
            finding.message,
            finding.help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default(),
        )
    });
    lines.collect()
}

fn refusal(text: impl AsRef<[u8]>) -> String {
    let error = try_read(text).unwrap_err();
    format!("{error}{}\n", error.help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default())
}
