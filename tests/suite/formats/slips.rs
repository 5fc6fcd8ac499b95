//! What is typed wrongly is shown with its place and a fix, and never passed over.

use std::path::Path;

use routeproof::read::{self, ReadOptions};

use super::readers::{self, Reader};
use super::samples::{self, NATIVE, ODM, PROFILE, RULES, TOWNS_CSV, XFORM};
use super::{findings, readers::words};

/// What is said about each slip in a file, without the folder that it was in.
fn said(reader: Reader, clean: &str, slips: &[(&str, &str)]) -> String {
    let folder = fancy_regex::Regex::new(r"[^\s(]*[/\\](?=\w+\.(xml|csv):)").unwrap();
    let each = slips.iter().map(|(right, wrong)| {
        assert!(clean.contains(right), "{right}");
        let (Ok(text) | Err(text)) = reader(clean.replace(right, wrong).as_bytes());
        let first = text.lines().next().unwrap();
        assert!(!first.starts_with("<?xml"), "nothing is said about `{wrong}`");
        format!("{wrong}\n    {}\n", folder.replace_all(first, ""))
    });
    each.collect()
}

#[test]
fn slips_in_our_own_files() {
    let form = [
        ("âge &gt; 15", "âge < 15"),
        ("âge &gt; 15", "âge > 15 & wave = 1"),
        ("questionnaire", "questionaire"),
        ("at-will=", "if=\"true\" x:if=\"false\" at-will="),
        ("Да<", "<label>a</label><label>b</label><"),
    ];
    let rules = [("&lt;", "<"), ("<universe", "<univers"), (" for=", " fro=")];
    let profile = [("&lt;", "<"), ("<poisson", "<poison"), (" sd=", " SD=")];
    insta::assert_snapshot!(
        said(readers::questionnaire, NATIVE, &form)
            + &said(readers::rules, RULES, &rules)
            + &said(readers::profile, PROFILE, &profile)
    );
}

#[test]
fn slips_in_other_programs_xml() {
    let xform = [
        (". &lt; 120", ". < 120"),
        (" or sum", " && sum"),
        ("relevant=", "relevent="),
        ("end=\"5\"", "end=\"5,5\""),
        ("constraint=", "Constraint="),
        ("<bind nodeset=\"/data/day\"", "<bnd nodeset=\"/data/day\""),
        ("<bind nodeset=\"/data/day\"", "<bind path=\"/data/day\""),
        ("\"decimal\"", "\"decimel\""),
        ("<input ref=\"/data/day\"", "<imput ref=\"/data/day\""),
        ("<input ref=\"/data/day\"", "<input relevant=\"false()\" ref=\"/data/day\""),
    ];
    let reader = readers::questionnaire;
    insta::assert_snapshot!(
        said(reader, XFORM, &xform)
            + &said(reader, ODM, &[("BranchingLogic", "BranchngLogic"), ("&gt;", "<")])
            + &said(reader, &samples::instrument(), &[("ThenConstructRef", "ThenContructRef")])
            + &said(
                reader,
                &samples::survey(),
                &[
                    ("grelevance", "grelevence"),
                    (
                        "n]]></title><type><![CDATA[N]]></type>",
                        "n]]></title><type>N</type><gid>9</gid>"
                    )
                ]
            )
    );
}

#[test]
fn slips_in_tables() {
    let dictionary = [
        ("branching_logic", "brnaching_logic"),
        ("required_field", "requird_field"),
        ("field_type", "feild_type"),
        ("date_ymd", "dat_ymd"),
        ("\"1/2/2000\"", "\"1/2/2000\",\"\",x,y"),
        ("'M')\"\n", "'M')\n"),
    ];
    let clean = samples::dictionary();
    insta::assert_snapshot!(
        said(readers::questionnaire, &clean, &dictionary)
            + &said(readers::csv_list, TOWNS_CSV, &[("Århus", "\"Århus"), ("Århus", "Århus, DK")])
    );
}

/// The findings of a form in `folder` that takes its choices from `address`.
fn listing(folder: &Path, address: &str) -> String {
    let start = XFORM.find("<instance id").unwrap();
    let end = XFORM.rfind("</instance>").unwrap();
    let form = format!("{}<instance id='towns' src='{address}'>{}", &XFORM[..start], &XFORM[end..]);
    let path = folder.join("form.xml");
    let form = read::questionnaire_from(form.as_bytes(), &path, &ReadOptions::default());
    findings(&form.map_err(words).unwrap())
}

#[test]
fn a_form_opens_only_files_beside_it() {
    let outer = tempfile::tempdir().unwrap();
    let (folder, other) = (outer.path().join("form"), outer.path().join("other.csv"));
    std::fs::create_dir(&folder).unwrap();
    std::fs::write(&other, TOWNS_CSV).unwrap();
    std::fs::write(folder.join("towns.csv"), TOWNS_CSV).unwrap();
    assert_eq!(listing(&folder, "jr://file-csv/towns.csv"), "");
    let absolute = other.display().to_string();
    for address in [
        "../other.csv",
        "..\\other.csv",
        "..",
        "jr://file-csv/../other.csv",
        &absolute,
        &format!("jr://file/{absolute}"),
        &format!("file://{absolute}"),
    ] {
        assert!(listing(&folder, address).contains("is not beside the form"), "{address}");
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&other, folder.join("out.csv")).unwrap();
        std::os::unix::fs::symlink("towns.csv", folder.join("in.csv")).unwrap();
        assert!(listing(&folder, "jr://file-csv/out.csv").contains("a link to another folder"));
        assert_eq!(listing(&folder, "jr://file-csv/in.csv"), "");
    }
}

#[test]
fn entities_are_never_expanded() {
    for entity in ["'text'", "SYSTEM 'Cargo.toml'"] {
        let form = format!("<!DOCTYPE q [<!ENTITY e {entity}>]>{}", NATIVE.replace("Да", "&e;"));
        let refusal = readers::questionnaire(form.as_bytes()).unwrap_err();
        assert!(refusal.contains("`&e;` is not one of XML's own entities"), "{refusal}");
    }
}
