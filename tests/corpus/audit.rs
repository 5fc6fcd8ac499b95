//! `audit` on real exports, against JavaRosa, and on faults planted in rows of real forms.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use routeproof::audit::{Audit, Kind, Options, audit};
use routeproof::circuit::Today;
use routeproof::data::dates_spelt;
use routeproof::model::calendar;
use routeproof::read::{self, ReadOptions};

use crate::odk::corpus;

fn audited(form: &Path, data: &Path, today: Today) -> Audit {
    let form = read::questionnaire(form, &ReadOptions::default()).unwrap();
    audit(&form, data, &Options::new(today)).unwrap()
}

fn today() -> f64 {
    calendar::parse("2030-06-15").unwrap()
}

/// An export as the oracle reads it: bare names, ISO dates and no other columns.
fn plain_copy(export: &Path, extra: &[String], copy: &Path) {
    let (mut reader, mut writer) =
        (csv::Reader::from_path(export).unwrap(), csv::Writer::from_path(copy).unwrap());
    let headers = reader.headers().unwrap().clone();
    let kept = || {
        headers.iter().enumerate().filter(|(_, header)| !extra.iter().any(|extra| extra == header))
    };
    writer
        .write_record(kept().map(|(_, header)| header.rsplit(['-', ':']).next().unwrap()))
        .unwrap();
    for record in reader.records().map(Result::unwrap) {
        let plain = |text: &str| match dates_spelt(text, today())[0] {
            Some(day) if text.contains("00:00:00") => calendar::format_date(day),
            Some(moment) if text.contains("UTC") => {
                format!("{}T12:00:00.000Z", calendar::format_date(moment))
            }
            _ => text.to_owned(),
        };
        writer.write_record(kept().map(|(field, _)| plain(&record[field]))).unwrap();
    }
}

#[test]
#[ignore]
fn javarosa_objects_to_the_same_cells_of_real_exports() {
    let exports = [
        ("who-va-2022", "2022-pycrossva"),
        ("who-va-2016-v152", "151-smartva"),
        ("who-va-2016-v152", "151-pipeline"),
    ];
    for (form, export) in exports {
        let (form, export) =
            (corpus(&format!("xforms/{form}.xml")), corpus(&format!("data/who-va-{export}.csv")));
        let (audit, copy) = (
            audited(&form, &export, Today::Likely(today())),
            tempfile::NamedTempFile::new().unwrap(),
        );
        plain_copy(&export, &audit.extra_columns, copy.path());
        let mut replay = Command::new(corpus("../tools/reference"));
        let output = replay
            .args(["-Dignore=Id10012", "replay"])
            .arg(&form)
            .arg(copy.path())
            .output()
            .unwrap();
        assert!(
            String::from_utf8_lossy(&output.stderr).contains(&format!("{} rows", audit.rows)),
            "{output:?}"
        );
        // The oracle takes an absent column as blank, fills in the start and end times itself, has
        // one date for all rows, and goes on from an invalid code as from a blank.
        let is_compared = |column: &str| {
            !audit.absent_columns.iter().any(|absent| absent == column)
                && !["Id10011", "Id10481", "Id10024", "Id10173"].contains(&column)
        };
        let lines = String::from_utf8(output.stdout).unwrap();
        let theirs = lines.lines().filter_map(|line| {
            let [row, kind, path, ..] = line.split('\t').collect::<Vec<_>>()[..] else {
                return None;
            };
            let kind = match kind {
                "ANSWERED_NOT_RELEVANT" => Kind::AnsweredOffRoute,
                "REQUIRED_BUT_EMPTY" => Kind::RequiredMissing,
                "CALCULATE_DIFFERS" => Kind::WrongCalculation,
                "NOT_A_CHOICE" => Kind::InvalidCode,
                _ => Kind::ConstraintBroken,
            };
            Some((row.parse::<u64>().ok()?, path.rsplit('/').next()?, kind))
        });
        let ours =
            audit.violations.iter().map(|found| (found.row, found.column.as_str(), found.kind));
        let ours: BTreeSet<_> = ours.filter(|found| is_compared(found.1)).collect();
        let theirs: BTreeSet<_> = theirs.filter(|found| is_compared(found.1)).collect();
        assert_eq!(
            ours.symmetric_difference(&theirs).take(9).collect::<Vec<_>>(),
            [&(0, "", Kind::BrokeOff); 0],
            "{export:?}"
        );
    }
}

#[test]
#[ignore]
fn real_redcap_exports_have_the_violations_that_their_dictionaries_imply() {
    let found = |form: &str, data: &str| {
        let audit = audited(
            &corpus(&format!("redcap/{form}")),
            &corpus(&format!("redcap/{data}.records.csv")),
            Today::Likely(today()),
        );
        (
            audit.rows,
            audit.violations.iter().map(|found| (found.row, found.kind)).collect::<Vec<_>>(),
        )
    };
    let off = Kind::AnsweredOffRoute;
    assert_eq!(
        found("redcapdm-example.csv", "redcapdm-example"),
        (34, vec![(1, off), (13, Kind::ConstraintBroken), (24, off), (26, off)])
    );
    assert_eq!(found("redcapr-longitudinal.csv", "redcapr-longitudinal"), (18, Vec::new()));
    assert_eq!(found("redcapr-longitudinal.xml", "redcapr-longitudinal"), (18, Vec::new()));
}

/// `None` if nobody can finish the form.
fn planting_faults(form: &Path, layout: &str) -> Option<Vec<String>> {
    let folder = tempfile::tempdir().unwrap();
    let mut generate = Command::new(env!("CARGO_BIN_EXE_routeproof"));
    let options =
        "-n 256 --seed 1 --today 2030-06-15 --inject 0.5 --key key.csv -o rows.csv --layout";
    generate.arg("generate").arg(form).args(options.split(' ')).arg(layout).current_dir(&folder);
    generate.output().unwrap().status.success().then_some(())?;
    let audit = audited(form, &folder.path().join("rows.csv"), Today::Fixed(today()));
    let key = csv::Reader::from_path(folder.path().join("key.csv")).unwrap().into_records();
    let planted: BTreeSet<u64> = key.map(|entry| entry.unwrap()[0].parse().unwrap()).collect();
    let found: BTreeSet<u64> = audit.violations.iter().map(|found| found.row).collect();
    let false_alarms = audit
        .violations
        .iter()
        .filter(|found| !planted.contains(&found.row))
        .map(|found| format!("{found:?}"));
    Some(
        planted
            .difference(&found)
            .map(|row| format!("missed row {row}"))
            .chain(false_alarms)
            .collect(),
    )
}

#[test]
#[ignore]
fn in_every_real_form_the_faulty_rows_are_those_with_a_planted_fault() {
    let folders =
        ["xforms", "redcap", "ddi", "limesurvey"].map(|folder| corpus(folder).read_dir().unwrap());
    let forms = folders.into_iter().flatten().map(|entry| entry.unwrap().path());
    let (mut tried, mut faults) = (0, Vec::new());
    for form in forms.filter(|form| !form.to_string_lossy().ends_with(".records.csv")) {
        for layout in ["wide", "long"] {
            let Some(found) = planting_faults(&form, layout) else { continue };
            tried += 1;
            faults.extend(
                found
                    .first()
                    .map(|first| format!("{form:?} {layout}: {} such as {first}", found.len())),
            );
        }
    }
    assert!(tried > 70 && faults.is_empty(), "{tried} tried: {faults:#?}");
}
