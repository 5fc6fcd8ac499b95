//! `run` with the drivers that ship with it, and the JSON that it and its kin write.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::odk::corpus;

pub const PACKAGE: &str = env!("CARGO_MANIFEST_DIR");

fn run(form: &Path, driver: &str, options: &[&str]) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_routeproof"));
    command.current_dir(folder.path()).arg("run").arg(form).args(options);
    command.args([
        "--driver",
        driver,
        "--format",
        "json",
        "--today",
        "2030-01-01",
        "--timeout",
        "300",
    ]);
    let output = command.stderr(Stdio::inherit()).output().unwrap();
    let results: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(results["error"].is_null(), "{results}");
    results
}

#[test]
#[ignore = "needs ../shared and a JDK"]
fn javarosa_passes_the_who_plan_until_a_condition_is_changed() {
    let who = corpus("xforms/who-va-2022.xml");
    let on =
        |copy: &Path| run(&who, &format!("{PACKAGE}/drivers/javarosa/run {}", copy.display()), &[]);
    let results = on(&who);
    println!("{} interviews and {} steps pass", results["passed"], results["steps"]);
    assert_eq!(results["failed"], 0, "{}", results["interviews"][0]["failure"]);

    let text = std::fs::read_to_string(&who).unwrap();
    let bind =
        text.lines().find(|line| line.contains("<bind") && line.contains("/Id10155\"")).unwrap();
    let copy = tempfile::NamedTempFile::with_suffix(".xml").unwrap();
    std::fs::write(&copy, text.replace(bind, &bind.replacen("'yes'", "'no'", 1))).unwrap();
    let failure = &on(copy.path())["interviews"][0];
    let (steps, before) =
        (failure["steps"].as_array().unwrap().len(), failure["shrunk_from"].as_u64().unwrap());
    println!("{}: shrunk from {before} steps to {steps}", failure["failure"]);
    assert!(failure["failure"].as_str().unwrap().contains("Id10155") && (steps as u64) < before);
}

#[test]
#[ignore = "needs Python"]
fn the_insurance_service_passes_until_it_has_a_rule_of_its_own() {
    let probed = |options: &[&str]| {
        let mut service = Command::new("python3");
        service.arg(format!("{PACKAGE}/drivers/http/insurance.py")).args(options);
        let (mut service, mut url) =
            (service.stdout(Stdio::piped()).spawn().unwrap(), String::new());
        BufReader::new(service.stdout.take().unwrap()).read_line(&mut url).unwrap();
        let driver = format!("python3 {PACKAGE}/drivers/http/driver.py {url}");
        let results =
            run(&Path::new(PACKAGE).join("questionnaires/insurance.xml"), &driver, &["--probe"]);
        service.kill().and_then(|()| service.wait()).unwrap();
        results["interviews"].as_array().unwrap().clone()
    };
    assert_eq!(probed(&[]), [] as [Value; 0]);
    let found = probed(&["--refuse-over", "70"]);
    assert!(
        found.iter().any(|one| one["probe"]["passes"] == "70" && one["probe"]["fails"] == "71"),
        "{found:?}"
    );
}

#[test]
#[ignore = "needs check-jsonschema in the Python that PYTHON names"]
fn what_is_printed_and_what_passes_to_a_driver_follow_their_schemas() {
    let folder = tempfile::tempdir().unwrap();
    let script = r#"
        set -e
        valid() { schema=$1; shift; "$PYTHON" -m check_jsonschema --schemafile "$0/schemas/$schema.schema.json" "$@"; }
        cp "$0"/questionnaires/*.xml .
        sed 's/gt 25/gt 25 and age lt 71/' insurance.xml >capped.xml
        "$1" plan household.xml -o plan.json
        "$1" plan marital.xml --cover backtracks,boundaries -o backs.json
        "$1" diff marital.xml marital-fixed.xml -o diff.json || true
        "$1" diff marital.xml household.xml -o unlike.json || true
        "$1" run insurance.xml -n 50 --seed 1 --probe --test-cost 1 --failure-cost 9 --format json \
            -o failures.json --driver "$1 play capped.xml --protocol" >run.json || true
        "$1" run marital.xml --tests backs.json --driver "tee sent | $1 play marital.xml --protocol | tee got"
        echo '{"do": "start"}' | "$1" play chutes-and-ladders.xml --protocol >>got
        "$1" generate capped.xml -n 900 --seed 1 -o rows.csv
        "$1" learn insurance.xml rows.csv --format json >learn.json || true
        cat sent got | sort -u | split -l 1 --additional-suffix .json - line-
        grep -q shrunk_from run.json; grep -q threshold run.json; grep -q message learn.json; grep -q back sent
        valid plan plan.json backs.json failures.json
        valid diff diff.json unlike.json
        valid run run.json failures.json
        valid learn learn.json
        valid driver line-*
        if valid run plan.json >/dev/null; then exit 1; fi
    "#;
    let mut shell = Command::new("sh");
    shell.args(["-c", script, PACKAGE, env!("CARGO_BIN_EXE_routeproof")]).current_dir(&folder);
    shell.env("PYTHON", std::env::var_os("PYTHON").unwrap_or("python3".into()));
    assert!(shell.status().unwrap().success());
}
