//! `audit` against `generate`: nothing in clean rows, and every planted fault.

use std::collections::BTreeSet;

use super::{FAMILY, Folder, VISIT, native};

const CODES: &str = "--not-asked -1 --blank -2 --dont-know -3 --refused -4";

#[test]
fn every_layout_and_spelling_of_clean_rows_gives_the_same_clean_audit() {
    let spellings = [
        ("wide.csv", "", ""),
        ("long.csv", "--layout long", ""),
        ("central.csv", "--layout central --split-multiple", ""),
        ("redcap.csv", "--layout redcap", ""),
        ("labels.csv", "--labels --separator ;", ""),
        ("book.xlsx", "--layout long --labels --split-multiple", ""),
        ("coded.csv", "--split-multiple", CODES),
    ];
    let folder = Folder::with(&[("visit.xml", &native(VISIT))]);
    for form in ["@household.xml", "visit.xml"] {
        let audits = spellings.map(|(file, layout, codes)| {
            folder.succeed(&format!(
                "generate {form} -n 100 --seed 1 --today 2030-01-01 {layout} {codes} -o {file}"
            ));
            folder.json(&format!("audit {form} {file} --today 2030-01-01 {codes}"))
        });
        for (audit, (file, ..)) in audits.iter().zip(spellings) {
            assert_eq!(
                (&audit["groups"], &audit["unjudged"]),
                (&serde_json::json!([]), &0.into()),
                "{form} {file}"
            );
            assert_eq!(audit["coverage"], audits[0]["coverage"], "{form} {file}");
        }
    }
}

/// The planted faults that the audit misses, and the rows without one that it objects to.
fn disagreements(folder: &Folder, form: &str) -> Vec<String> {
    folder.succeed(&format!(
        "generate {form} -n 500 --seed 1 --today 2030-01-01 --inject 0.5 --key key.csv -o dirty.csv"
    ));
    let audit = folder.json(&format!("audit {form} dirty.csv --today 2030-01-01"));
    let found = audit["violations"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|found| found["kind"] != "rule-violated");
    let found: BTreeSet<_> = found
        .map(|found| (found["row"].to_string(), found["column"].as_str().unwrap().to_owned()))
        .collect();
    let key =
        csv::Reader::from_path(folder.path("key.csv")).unwrap().into_records().map(Result::unwrap);
    let planted: BTreeSet<_> =
        key.map(|entry| (entry[0].to_owned(), entry[4].to_owned())).collect();
    assert!(planted.len() > 100, "{form}");
    let missed = planted.difference(&found).map(|fault| format!("missed {fault:?}"));
    let false_alarms =
        found.iter().filter(|(row, _)| planted.iter().all(|(dirty, _)| dirty != row));
    missed.chain(false_alarms.map(|fault| format!("false alarm {fault:?}"))).collect()
}

#[test]
fn every_planted_fault_is_found_and_no_clean_row_is_blamed() {
    let prose =
        format!(r#"{VISIT}<question name="km" type="integer" if="unknown_condition('drives')"/>"#);
    let folder = Folder::with(&[
        ("visit.xml", &native(VISIT)),
        ("family.xml", &native(FAMILY)),
        ("prose.xml", &native(&prose)),
    ]);
    for form in
        ["@household.xml", "@marital.xml", "@insurance.xml", "visit.xml", "family.xml", "prose.xml"]
    {
        assert_eq!(disagreements(&folder, form), [""; 0], "{form}");
    }
}

#[test]
fn the_result_is_the_same_on_any_number_of_threads() {
    let folder = Folder::with(&[]);
    folder
        .succeed("generate @household.xml -n 700 --seed 1 --inject 0.3 --key key.csv -o rows.csv");
    let [one, several] = [1, 5].map(|threads| {
        folder.json(&format!("audit @household.xml rows.csv --by wave --threads {threads}"))
    });
    assert!(one == several && one["rows"] == 700);
}
