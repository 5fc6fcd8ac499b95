//! The command as a user meets it: exit codes, messages and files.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;

struct Ran {
    status: i32,
    output: String,
    errors: String,
}

/// In a folder. `@name` stands for a shipped questionnaire.
fn command(folder: &Path, line: &str) -> Command {
    let arguments = line
        .split(' ')
        .map(|word| word.replace('@', concat!(env!("CARGO_MANIFEST_DIR"), "/questionnaires/")));
    let mut command = Command::new(env!("CARGO_BIN_EXE_routeproof"));
    command.current_dir(folder).args(arguments).stdin(Stdio::null());
    command
}

/// What a command shows to somebody who types this.
pub fn typed_into(folder: &Path, line: &str, typed: &str) -> String {
    let (keyboard, mut keys) = std::io::pipe().unwrap();
    keys.write_all(typed.as_bytes()).unwrap();
    drop(keys);
    String::from_utf8(command(folder, line).stdin(keyboard).output().unwrap().stdout).unwrap()
}

fn run(folder: &Path, line: &str) -> Ran {
    let ran = command(folder, line).output().unwrap();
    let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
    Ran { status: ran.status.code().unwrap(), output: text(ran.stdout), errors: text(ran.stderr) }
}

fn json(folder: &Path, line: &str) -> Value {
    serde_json::from_str(&run(folder, line).output).unwrap()
}

#[test]
fn errors_give_1_and_warnings_only_if_denied() {
    let folder = tempfile::tempdir().unwrap();
    let lines = [
        "marital.xml",
        "marital-fixed.xml",
        "income-bands.xml",
        "income-bands.xml --deny-warnings",
        "marital-fixed.xml --on-back keep",
    ];
    assert_eq!(
        lines.map(|line| run(folder.path(), &format!("check @{line}")).status),
        [1, 0, 0, 1, 1]
    );
}

#[test]
fn check_and_audit_find_the_same_divorced_respondent() {
    let folder = tempfile::tempdir().unwrap();
    let finding = &json(folder.path(), "check @marital.xml --format json")["findings"][0];
    assert_eq!(
        [&finding["rule"], &finding["item"], &finding["witness"]["marital"]],
        ["rule-violated", "divorced_spouse", "divorced"]
    );
    assert_eq!(finding["location"]["line"], 18);
    assert_eq!(
        run(folder.path(), "generate @marital.xml -n 100000 --seed 1 -o rows.csv").status,
        0
    );
    let audit = json(folder.path(), "audit @marital.xml rows.csv --format json");
    let rows = fs::read_to_string(folder.path().join("rows.csv")).unwrap();
    let violations = audit["violations"].as_array().unwrap();
    assert_eq!(violations.len(), rows.matches("divorced").count());
    assert!(
        violations.len() > 10_000
            && violations.iter().all(|violation| violation["column"] == "divorced_spouse")
    );
}

#[test]
fn several_forms_give_one_sarif_log() {
    let log = json(Path::new("."), "check @marital.xml @income-bands.xml --format sarif");
    let results = log["runs"][0]["results"].as_array().unwrap();
    assert_eq!(
        results.iter().map(|result| &result["ruleId"]).collect::<Vec<_>>(),
        ["rule-violated", "band-overlap", "band-gap"]
    );
}

#[test]
fn an_unreadable_file_gives_2_with_the_place_and_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("bad.xml"),
        "<questionnaire name='a' format='1'>\n<qestion name='b'/></questionnaire>",
    )
    .unwrap();
    let ran = run(folder.path(), "check bad.xml");
    assert!(
        ran.status == 2
            && ran.output.is_empty()
            && ran.errors.contains("bad.xml:2:")
            && ran.errors.contains("question"),
        "{}",
        ran.errors
    );
    let ran = run(folder.path(), "check absent.xml @marital.xml");
    assert!(
        ran.status == 2
            && ran.errors.contains("absent.xml")
            && ran.output.contains("divorced_spouse")
    );
}

#[test]
fn a_failed_run_leaves_the_earlier_output_and_no_input_is_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("rows.csv"), "earlier").unwrap();
    let ran = run(folder.path(), "generate @faults/unsat-constraint.xml -o rows.csv");
    assert!(ran.status == 2 && ran.errors.contains("f4"), "{}", ran.errors);
    assert_eq!(fs::read_to_string(folder.path().join("rows.csv")).unwrap(), "earlier");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    assert_eq!(run(folder.path(), "convert @marital.xml -o form.xml").status, 0);
    assert_eq!(run(folder.path(), "check form.xml --witnesses ./form.xml").status, 2);
    assert_eq!(run(folder.path(), "check form.xml").status, 1);
}

#[test]
fn the_witnesses_reach_every_question_of_the_household_survey() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(
        run(folder.path(), "check @household.xml --today 2030-01-01 --witnesses rows.csv").status,
        0
    );
    let audit =
        json(folder.path(), "audit @household.xml rows.csv --today 2030-01-01 --format json");
    assert_eq!(audit["violations"], Value::Array(Vec::new()));
    assert_eq!(audit["coverage"]["questions"]["covered"], 84);
    assert!(audit["rows"].as_u64().unwrap() < 20);
}

#[test]
fn explain_suggests_the_rule_that_was_meant() {
    assert!(run(Path::new("."), "explain dead-end").output.contains("warning[dead-end]"));
    assert!(run(Path::new("."), "explain deadend").errors.contains("did you mean `dead-end`?"));
}

#[test]
fn closed_streams_change_neither_the_exit_status_nor_the_files() {
    let folder = tempfile::tempdir().unwrap();
    for (line, status) in [
        ("generate @marital.xml -n 99 -o rows.csv", 0),
        ("generate @marital.xml -n 1000000000", 0),
        ("generate @marital.xml -n 1000000000 --to jsonl", 0),
        ("check @marital.xml", 1),
        ("check absent.xml", 2),
        ("audit @marital.xml rows.csv", 1),
        ("report @marital.xml -n 9", 0),
        ("plan @marital.xml", 0),
        ("stats @marital.xml", 0),
        ("diff @marital.xml @marital-fixed.xml", 1),
        ("run @marital.xml --driver false --junit results.xml", 2),
        ("play @marital.xml", 0),
        ("learn @marital.xml rows.csv", 0),
        ("convert @marital.xml", 0),
        ("explain", 0),
        ("completions bash", 0),
        ("man", 0),
        ("--help", 0),
    ] {
        let closed = || std::io::pipe().unwrap().1;
        let ended = command(folder.path(), line).stdout(closed()).stderr(closed()).status();
        assert_eq!(ended.unwrap().code(), Some(status), "{line}");
    }
    assert!(["report.html", "results.xml"].iter().all(|file| folder.path().join(file).exists()));
}

#[test]
fn no_color_overrules_everything_and_a_pipe_gets_no_colour() {
    for line in ["check @marital.xml", "check absent.xml", "explain dead-end", "--help", "chek"] {
        let has_colour = |variables: &[&str]| {
            let mut command = command(Path::new("."), line);
            command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
            let ran = command.envs(variables.iter().map(|name| (name, "1"))).output().unwrap();
            [ran.stdout, ran.stderr].concat().contains(&0x1b)
        };
        let settings = [&[][..], &["CLICOLOR_FORCE"], &["CLICOLOR_FORCE", "NO_COLOR"]];
        assert_eq!(settings.map(has_colour), [false, true, false], "{line}");
    }
}

#[test]
fn completions_and_the_man_page_know_each_commands_options() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = run(Path::new("."), &format!("completions {shell}")).output;
        assert!(script.contains("deny-warnings") && script.contains("loop-file"), "{shell}");
    }
    let page = run(Path::new("."), "man").output.replace("\\-", "-");
    for words in
        [".TH routeproof 1", "ROUTEPROOF LEARN", "--deny-warnings", "routeproof plan survey"]
    {
        assert!(page.contains(words), "{words}");
    }
}

#[test]
fn play_does_not_ask_for_the_identifier_of_a_submission() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let shown = typed_into(folder, "play examples/survey.xlsx", "a\n1\nno\n");
    assert!(shown.contains("The interview is over") && !shown.contains("instanceID"), "{shown}");
}
