//! Each reader as a function from a file's bytes to all that comes of them.

use std::path::PathBuf;

use routeproof::audit;
use routeproof::circuit::Today;
use routeproof::convert::to_native;
use routeproof::generate::{Options, generate};
use routeproof::model::{Profile, Questionnaire};
use routeproof::read::{ReadError, ReadOptions};
use tempfile::TempDir;

use super::samples::{NATIVE, TOWNS_CSV, TOWNS_XML, XLSFORM};
use super::{findings, read, today, try_read};
use crate::audit::Folder;
use crate::odk::workbook;

pub type Outcome = Result<String, String>;
pub type Reader = fn(&[u8]) -> Outcome;

fn described(form: &Questionnaire) -> String {
    findings(form) + &to_native(form)
}

pub fn words(error: ReadError) -> String {
    format!("{error} ({})", error.help.as_deref().unwrap_or_default())
}

fn saved(name: &str, bytes: &[u8]) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    (folder, path)
}

pub fn generated(form: &Questionnaire, profile: Option<&Profile>) -> Outcome {
    let (options, mut rows) =
        (Options { rows: 8, seed: 1, today: today(), profile, only: None }, Vec::new());
    generate(form, &options, &mut rows).map_err(|error| error.to_string())?;
    Ok(String::from_utf8(rows).unwrap())
}

pub fn questionnaire(bytes: &[u8]) -> Outcome {
    try_read(bytes).map(|form| described(&form)).map_err(words)
}

pub fn rules(bytes: &[u8]) -> Outcome {
    let (mut form, (_folder, path)) = (read(NATIVE), saved("rules.xml", bytes));
    routeproof::read::rules(&path, &mut form).map(|()| described(&form)).map_err(words)
}

pub fn profile(bytes: &[u8]) -> Outcome {
    let (mut form, (_folder, path)) = (read(NATIVE), saved("profile.xml", bytes));
    let profile = routeproof::read::profile(&path, &mut form).map_err(words)?;
    generated(&form, Some(&profile))
}

/// A workbook with the sample lists beside it.
pub fn with_lists(book: &[u8], csv: &[u8], xml: &[u8]) -> Result<Questionnaire, ReadError> {
    let (folder, _) = saved("towns.csv", csv);
    std::fs::write(folder.path().join("towns.xml"), xml).unwrap();
    routeproof::read::questionnaire_from(
        book,
        &folder.path().join("form.xlsx"),
        &ReadOptions::default(),
    )
}

pub fn csv_list(bytes: &[u8]) -> Outcome {
    with_lists(&workbook(XLSFORM), bytes, TOWNS_XML.as_bytes())
        .map(|form| described(&form))
        .map_err(words)
}

pub fn xml_list(bytes: &[u8]) -> Outcome {
    with_lists(&workbook(XLSFORM), TOWNS_CSV.as_bytes(), bytes)
        .map(|form| described(&form))
        .map_err(words)
}

pub fn audited(form: &Questionnaire, bytes: &[u8]) -> Result<audit::Audit, String> {
    audit::audit(form, bytes, &audit::Options::new(Today::Fixed(today()))).map_err(words)
}

pub fn data(bytes: &[u8]) -> Outcome {
    let audit = audited(&read(NATIVE), bytes)?;
    let found = audit.violations.iter().map(|found| format!("{} {}", found.row, found.column));
    Ok(format!("{} rows: {}", audit.rows, found.collect::<Vec<_>>().join(", ")))
}

fn written(bytes: &[u8], arguments: &str) -> Outcome {
    let folder = Folder::with(&[("form.xml", NATIVE)]);
    std::fs::write(folder.path("file.csv"), bytes).unwrap();
    match folder.run(&format!("{arguments} -o out --seed 1 --today 2030-06-15")) {
        (0, ..) => Ok(folder.read("out")),
        (_, _, errors) if errors.contains("error") && !errors.contains("panicked") => Err(errors),
        crash => panic!("{crash:?}"),
    }
}

pub fn pilot(bytes: &[u8]) -> Outcome {
    written(bytes, "learn form.xml file.csv")
}

pub fn sample_file(bytes: &[u8]) -> Outcome {
    written(bytes, "generate form.xml --inputs file.csv --to csv")
}
