//! Plans of real questionnaires, against `audit` and JavaRosa.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use routeproof::model::{AnswerType, TextFormat};
use serde_json::Value;

use crate::formats::{corpus, package};
use crate::odk::{TODAY, load};

fn json(folder: &Path, job: &str, form: &Path, options: &str) -> Value {
    let mut command = Command::new(env!("CARGO_BIN_EXE_routeproof"));
    command.current_dir(folder).arg(job).arg(form).args(options.split(' '));
    let output = command.args(["--today", TODAY, "--format", "json"]).output().unwrap();
    assert!(output.status.success(), "{command:?}\n{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

fn questionnaires() -> Vec<PathBuf> {
    corpus(&["xforms", "xlsforms", "redcap", "ddi", "limesurvey"])
}

#[test]
#[ignore = "needs the corpus"]
fn audit_finds_each_plan_valid_and_measures_the_same_coverage() {
    let folder = tempfile::tempdir().unwrap();
    for form in questionnaires() {
        for criterion in ["answers", "branches"] {
            let options = format!("--cover {criterion} -o plan.csv");
            let plan = json(folder.path(), "plan", &form, &options);
            let audit = json(folder.path(), "audit", &form, "plan.csv");
            assert_eq!(audit["coverage"][criterion], plan["criteria"][criterion], "{form:?}");
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn branches_take_a_tenth_of_the_random_interviews_and_little_more_than_their_bound() {
    let folder = tempfile::tempdir().unwrap();
    let (mut planned, mut bound, mut random) = (0, 0, 0);
    for form in questionnaires() {
        let plan = json(folder.path(), "plan", &form, "--cover branches");
        planned += plan["interviews"].as_array().unwrap().len() as u64;
        bound += plan["lower_bound"].as_u64().unwrap_or(1);
        // The rarest branch alone takes so many on average, or more than were simulated.
        let rarest = &json(folder.path(), "stats", &form, "--simulate 2000")["rarest_branch"];
        random += (1.0 / rarest["probability"].as_f64().unwrap_or(1.0).max(1.0 / 2000.0)) as u64;
    }
    println!("{planned} interviews, lower bound {bound}, at least {random} random ones");
    assert!(10 * planned <= random && 2 * planned <= 3 * bound);
}

#[test]
#[ignore = "needs the corpus and JavaRosa"]
fn javarosa_accepts_the_planned_interviews() {
    let folder = tempfile::tempdir().unwrap();
    let listed = std::fs::read_to_string(package("../shared/corpus/javarosa.tsv")).unwrap();
    let objections = listed.lines().filter_map(|line| {
        let form = package(&format!("../shared/corpus/{}", line.split_once("\tyes")?.0));
        let plan = json(folder.path(), "plan", &form, "--cover answers,branches -o plan.csv");
        let mut replay = Command::new(package("../shared/tools/reference"));
        replay.current_dir(folder.path()).arg(format!("-Dtoday={TODAY}"));
        let output = replay.arg("replay").arg(&form).arg("plan.csv").output().unwrap();
        let told = String::from_utf8_lossy(&output.stdout).into_owned();
        assert_eq!(output.status.success(), told.is_empty(), "{form:?}");
        // JavaRosa lacks the same lists as we do, so it refuses any code from one.
        let (model, made_up) = (load(&form), AnswerType::Text(TextFormat::Unlisted));
        let needs_a_list = |objection: &[&str]| {
            let name = objection[2].split('[').next();
            let mut items = model.items().filter(|(_, item)| Some(&*item.name) == name);
            items.any(|(_, item)| item.question().is_some_and(|asked| asked.answer == made_up))
        };
        let told: Vec<Vec<&str>> = told.lines().map(|line| line.split('\t').collect()).collect();
        let excused: BTreeSet<&str> =
            told.iter().filter(|one| needs_a_list(one)).map(|one| one[0]).collect();
        assert!(10 * excused.len() <= plan["interviews"].as_array().unwrap().len(), "{form:?}");
        told.iter().find(|one| !excused.contains(one[0])).map(|one| format!("{form:?} {one:?}\n"))
    });
    assert_eq!(objections.collect::<String>(), "");
}

#[test]
#[ignore = "slow without optimisation"]
fn the_438_quickest_wins_of_chutes_and_ladders_are_planned() {
    let folder = tempfile::tempdir().unwrap();
    let form = package("questionnaires/chutes-and-ladders.xml");
    let plan = json(folder.path(), "plan", &form, "--cover paths --max-length 7");
    assert_eq!(plan["interviews"].as_array().unwrap().len(), 438);
}
