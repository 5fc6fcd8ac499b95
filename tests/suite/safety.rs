//! No command loses a file: not an input, and not an earlier output.

use std::collections::BTreeMap;
use std::fs;

use crate::audit::Folder;

/// It has a loop, and a list beside it.
const FORM: &str = r#"<h:html xmlns="http://www.w3.org/2002/xforms" xmlns:h="http://www.w3.org/1999/xhtml">
<h:head><model>
  <instance><data id="a"><town/><kid><age/></kid></data></instance>
  <instance id="towns" src="jr://file-csv/towns.csv"/>
  <bind nodeset="/data/kid/age" type="int" required="true()"/>
</model></h:head>
<h:body>
  <select1 ref="/data/town"><label>Town</label>
    <itemset nodeset="instance('towns')/root/item"><value ref="name"/><label ref="label"/></itemset>
  </select1>
  <repeat nodeset="/data/kid"><input ref="/data/kid/age"><label>Age</label></input></repeat>
</h:body></h:html>"#;

const EVERY_COMMAND_READS: &str = "form.xml towns.csv rules.xml profile.xml";

/// Each way to write a file, whose name `OUT` starts; and what else that command reads.
const WRITERS: [(&str, &str); 20] = [
    ("check form.xml other.xml -o OUT.txt", "other.xml"),
    ("check form.xml --witnesses OUT.csv", ""),
    ("generate form.xml --inputs sample.csv -o OUT.csv", "sample.csv"),
    ("generate form.xml -n 9 -o OUT.parquet", ""),
    ("generate form.xml -n 9 -o OUT.xlsx", ""),
    ("generate form.xml -n 9 -o rows.csv --codebook OUT.csv", ""),
    ("generate form.xml -n 9 -o rows.csv --script OUT.do", ""),
    ("generate form.xml -n 9 --inject 0.5 --key OUT.csv", ""),
    ("audit form.xml data.csv -o OUT.csv", "data.csv data-kid.csv"),
    ("audit form.xml data.csv --loop-file kids.csv -o OUT.xlsx", "kids.csv"),
    ("report form.xml --data data.csv -o OUT.csv", "data.csv data-kid.csv"),
    ("report form.xml -n 9 --save-data OUT.csv", ""),
    ("plan form.xml --given data.csv -o OUT.csv", "data.csv data-kid.csv"),
    ("plan form.xml --around tests.json -o OUT.json", "tests.json"),
    ("stats form.xml --simulate 9 -o OUT.txt", ""),
    ("diff form.xml other.xml --map map.csv -o OUT.html", "other.xml map.csv"),
    ("run form.xml --driver ./failing --tests tests.json -o OUT.json", "tests.json"),
    ("run form.xml --driver ./driver --map map.csv --junit OUT.xml", "map.csv driver"),
    ("learn form.xml data.csv -o OUT.xml", "data.csv data-kid.csv"),
    ("convert form.xml -o OUT.xml", ""),
];

fn writers() -> impl Iterator<Item = (String, Vec<&'static str>)> {
    let all = WRITERS.into_iter().chain([("play form.xml -o OUT.json", "")]);
    let all = all.filter(|(line, _)| cfg!(unix) || !line.contains("./failing"));
    let with_all = all.map(|(line, own)| {
        let inputs = EVERY_COMMAND_READS.split(' ').chain(own.split_whitespace());
        (format!("{line} --rules rules.xml --profile profile.xml"), inputs.collect())
    });
    let starter = "generate form.xml --rules rules.xml --write-profile OUT.xml";
    with_all.chain([(starter.into(), vec!["form.xml", "towns.csv", "rules.xml"])])
}

/// The output's name, if it starts with `stem`.
fn output_of(line: &str, stem: &str) -> String {
    line.split(' ').find(|word| word.starts_with("OUT")).unwrap().replace("OUT", stem)
}

fn folder() -> Folder {
    let folder = Folder::with(&[
        ("form.xml", FORM),
        ("other.xml", FORM),
        ("towns.csv", "name,label\na,A\nb,B\n"),
        ("rules.xml", "<rules format='1'/>"),
        ("profile.xml", "<profile format='1'/>"),
        ("sample.csv", "town\na\n"),
        ("map.csv", "town,town\n"),
        ("driver", "not a program"),
        ("failing", "#!/bin/sh\nwhile read -r _; do echo '{\"question\": null}'; done\n"),
    ]);
    #[cfg(unix)]
    fs::set_permissions(
        folder.path("failing"),
        std::os::unix::fs::PermissionsExt::from_mode(0o755),
    )
    .unwrap();
    folder.succeed("generate form.xml -n 20 --seed 1 --layout long -o data.csv");
    folder.succeed("plan form.xml --cover questions -o tests.json");
    fs::copy(folder.path("data-kid.csv"), folder.path("kids.csv")).unwrap();
    folder
}

/// Everything in it, with each file's content.
fn contents(folder: &Folder) -> BTreeMap<String, Option<Vec<u8>>> {
    let entries = folder.path("").read_dir().unwrap().map(Result::unwrap);
    entries.map(|one| (one.file_name().into_string().unwrap(), fs::read(one.path()).ok())).collect()
}

fn assert_refused(folder: &Folder, line: &str, cause: &str) {
    let before = contents(folder);
    let (status, _, errors) = folder.run(line);
    assert!(status == 2 && errors.contains(cause), "{line}: {errors}");
    assert!(contents(folder) == before, "{line} changed a file");
}

#[test]
fn no_command_overwrites_an_input_under_any_name() {
    let folder = folder();
    for (line, inputs) in writers() {
        let link = folder.path(&output_of(&line, "link"));
        for input in inputs {
            let cause = format!("{input} is an input");
            if let Some(stem) = input.strip_suffix(&output_of(&line, "")) {
                assert_refused(&folder, &line.replace("OUT", &format!("./{stem}")), &cause);
            }
            fs::hard_link(folder.path(input), &link).unwrap();
            assert_refused(&folder, &line.replace("OUT", "link"), &cause);
            fs::remove_file(&link).unwrap();
            #[cfg(unix)]
            {
                std::os::unix::fs::symlink(input, &link).unwrap();
                assert_refused(&folder, &line.replace("OUT", "link"), &cause);
                fs::remove_file(&link).unwrap();
            }
        }
    }
}

#[test]
fn an_output_with_a_derived_name_spares_the_inputs_too() {
    let folder = folder();
    for (sample, options) in [("a-kid.csv", "--layout long"), ("a.key.csv", "--inject 0.1")] {
        fs::copy(folder.path("sample.csv"), folder.path(sample)).unwrap();
        let line = format!("generate form.xml --inputs {sample} {options} -o a.csv");
        assert_refused(&folder, &line, "is an input");
    }
    let save = "play form.xml --rules rules.xml";
    let said = crate::command::typed_into(&folder.path(""), save, ":save towns.csv\n");
    assert!(said.contains("towns.csv is an input") && folder.read("towns.csv").starts_with("name"));
}

#[test]
fn an_earlier_output_is_replaced_even_if_it_is_named_like_a_loop_file() {
    let folder = folder();
    for (line, _) in writers() {
        let output = folder.path(&output_of(&line, "data-out"));
        fs::write(&output, "earlier").unwrap();
        let (_, _, errors) = folder.run(&line.replace("OUT", "data-out"));
        assert_ne!(fs::read(output).unwrap(), b"earlier", "{line}: {errors}");
    }
}

#[test]
fn outputs_that_clash_or_have_no_folder_are_refused_before_the_work() {
    let folder = folder();
    for line in [
        "check form.xml -o a.csv --witnesses ./a.csv",
        "generate form.xml -o a.csv --codebook ./a.csv",
        "generate form.xml --layout long -o a.csv --codebook a-kid.csv",
        "report form.xml -o a.csv --save-data ./a.csv",
        "run form.xml --driver false -o a.xml --junit ./a.xml",
    ] {
        assert_refused(&folder, line, "two of the outputs");
    }
    assert_refused(
        &folder,
        "run form.xml --driver false --junit no/a.xml",
        "there is no folder no",
    );
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::PermissionsExt;
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, Stdio};

    use super::*;

    fn shell(folder: &Folder, before: &str, line: &str) -> Command {
        let mut shell = Command::new("sh");
        let script = format!("{before} exec \"$0\" {line}");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_routeproof")]).current_dir(folder.path(""));
        shell.env("TMPDIR", folder.path("")).stdin(Stdio::null());
        shell
    }

    /// No file may grow, so the first write fails, or else kills the process.
    #[test]
    fn a_command_that_fails_or_dies_while_it_writes_leaves_the_earlier_output() {
        let folder = folder();
        for (line, _) in writers() {
            let (output, line) = (output_of(&line, "kept"), line.replace("OUT", "kept"));
            fs::write(folder.path(&output), "earlier").unwrap();
            let before = contents(&folder);
            let failed = shell(&folder, "trap '' XFSZ; ulimit -f 0;", &line).output().unwrap();
            assert_eq!(failed.status.code(), Some(2), "{line}");
            assert!(contents(&folder) == before, "{line} changed or left a file");
            let died = shell(&folder, "ulimit -c 0; ulimit -f 0;", &line).output().unwrap();
            assert!(died.status.signal().is_some(), "{line}");
            assert_eq!(folder.read(&output), "earlier", "{line}");
        }
    }

    #[test]
    fn a_command_that_is_told_to_stop_leaves_everything_as_it_was() {
        let folder = folder();
        for (signal, line) in [
            (2, "generate form.xml --layout long -o data.csv --codebook kids.csv"),
            (15, "generate form.xml -o data.csv --to parquet"),
            (15, "generate form.xml -o submissions --to odk"),
            (2, "report form.xml -o data.csv"),
        ] {
            let (before, line) = (contents(&folder), format!("{line} --seed 1 -n 1000000000"));
            let mut child = shell(&folder, "", &line).spawn().unwrap();
            while folder.path("").read_dir().unwrap().count() == before.len() {
                assert!(child.try_wait().unwrap().is_none(), "{line} has ended");
                std::thread::sleep(std::time::Duration::from_millis(20));
            }
            let kill = format!("kill -{signal} {}", child.id());
            Command::new("sh").args(["-c", &kill]).status().unwrap();
            assert_eq!(child.wait().unwrap().signal(), Some(signal), "{line}");
            assert!(contents(&folder) == before, "{line} changed or left a file");
        }
    }

    #[test]
    fn an_output_that_is_a_link_stays_one() {
        let folder = folder();
        std::os::unix::fs::symlink("new.xml", folder.path("link.xml")).unwrap();
        for (line, written) in [("convert", "<questionnaire"), ("check", "0 errors")] {
            folder.succeed(&format!("{line} form.xml -o link.xml"));
            assert!(
                folder.path("link.xml").is_symlink() && folder.read("new.xml").contains(written)
            );
        }
    }

    #[test]
    fn a_private_output_stays_private_and_a_read_only_one_is_refused() {
        let folder = folder();
        let (output, line) = (folder.path("kids.csv"), "audit form.xml data.csv -o kids.csv");
        fs::set_permissions(&output, fs::Permissions::from_mode(0o600)).unwrap();
        folder.succeed(line);
        assert_eq!(output.metadata().unwrap().permissions().mode() & 0o777, 0o600);
        fs::set_permissions(&output, fs::Permissions::from_mode(0o400)).unwrap();
        assert_refused(&folder, line, "read-only");
    }
}
