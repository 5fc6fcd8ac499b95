//! Runs every command that the README, `docs/` and `--help` show, in a shell and in a copy of the
//! files that they name.
//!
//! A block marked `sh` has commands, which must do their job. One marked `console` has commands
//! after `$ `, each followed by what it prints, in which `…` stands for anything.
#![cfg(unix)]
#![allow(clippy::unwrap_used)]

mod page;
mod reader;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use page::Shown;
use reader::Reader;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// These build the package, so they cannot run inside its tests. `.ci/run` does their jobs.
const BUILDS: [&str; 5] = ["cargo install", "cargo test", "cargo doc", "cargo bench", "cargo fuzz"];

fn pages_in(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { pages_in(&path) } else { vec![path] }).collect()
}

/// Each page's name and commands.
fn pages() -> Vec<(String, Vec<Shown>)> {
    let paths = pages_in(&Path::new(ROOT).join("docs")).into_iter();
    let read = |path: PathBuf| {
        let name = path.strip_prefix(ROOT).unwrap().display().to_string();
        let mut commands = page::commands(&std::fs::read_to_string(path).unwrap());
        commands.retain(|shown| !BUILDS.iter().any(|build| shown.command.contains(build)));
        (name, commands)
    };
    paths.chain([Path::new(ROOT).join("README.md")]).map(read).collect()
}

fn needs_more_than_rust(shown: &Shown) -> bool {
    ["python3 ", "drivers/"].iter().any(|tool| shown.command.contains(tool))
}

fn is_for_newcomers(page: &str) -> bool {
    page == "README.md" || page.starts_with("docs/tutorials/")
}

#[test]
fn the_readme_and_the_tutorials_work_in_a_fresh_clone() {
    let pages: Vec<_> = pages().into_iter().filter(|(name, _)| is_for_newcomers(name)).collect();
    assert_eq!(pages.len(), 4);
    for (name, commands) in pages {
        assert!(commands.iter().any(|shown| shown.output.is_some()), "{name} shows no output");
        Reader::with_a_clone().follow(&name, &commands);
    }
}

#[test]
fn the_commands_of_the_reference_pages_work() {
    let mut count = 0;
    for (name, mut commands) in pages().into_iter().filter(|(name, _)| !is_for_newcomers(name)) {
        commands.retain(|shown| !needs_more_than_rust(shown));
        count += commands.len();
        if !commands.is_empty() {
            Reader::with_own_files().follow(&name, &commands);
        }
    }
    assert!(count > 25, "only {count} commands were found");
}

#[test]
#[ignore = "needs Python and a JDK"]
fn the_commands_that_use_the_shipped_drivers_work() {
    let mut commands: Vec<Shown> = pages().into_iter().flat_map(|(_, commands)| commands).collect();
    commands.retain(needs_more_than_rust);
    assert!(!commands.is_empty());
    Reader::with_own_files().follow("docs", &commands);
}

#[test]
fn every_command_has_examples_in_its_help_and_they_work() {
    let mut reader = Reader::with_own_files();
    let overview = reader.run("routeproof --help");
    let listed = overview.split("Commands:\n").nth(1).unwrap().lines();
    let names = listed.map_while(|line| line.split_whitespace().next());
    for name in names.filter(|&name| name != "help").chain([""]) {
        let command = format!("routeproof {name} --help");
        let help = reader.run(&command);
        let examples = help.lines().filter(|line| line.starts_with("  routeproof "));
        let examples: Vec<_> =
            examples.map(|line| Shown { command: line.trim().into(), output: None }).collect();
        assert!(!examples.is_empty(), "{command} has no example");
        reader.follow(&command, &examples);
    }
}

#[test]
fn the_pages_name_only_options_that_exist() {
    let options_in = |text: &str| -> BTreeSet<String> {
        let words = text.split(|letter: char| !letter.is_ascii_lowercase() && letter != '-');
        let is_option = |word: &&str| word.starts_with("--") && !word.ends_with('-');
        words.filter(is_option).map(Into::into).collect()
    };
    let known = options_in(&Reader::with_a_clone().run("routeproof man").replace("\\-", "-"));
    let pages = pages_in(&Path::new(ROOT).join("docs")).into_iter();
    let text: String = pages.map(|page| std::fs::read_to_string(page).unwrap()).collect();
    let is_ours =
        |line: &&str| !["cargo ", "python3 ", "--path"].iter().any(|it| line.contains(it));
    let named = options_in(&text.lines().filter(is_ours).collect::<Vec<_>>().join("\n"));
    assert!(named.len() > 40);
    assert_eq!(Vec::from_iter(named.difference(&known)), [""; 0]);
}

#[test]
fn every_link_between_pages_leads_somewhere() {
    let root = Path::new(ROOT);
    let others = ["README.md", "examples/README.md"].map(|page| root.join(page));
    for page in pages_in(&root.join("docs")).into_iter().chain(others) {
        let text = std::fs::read_to_string(&page).unwrap();
        let prose: String = text.split('`').step_by(2).collect();
        for link in prose.split("](").skip(1).filter(|link| !link.starts_with("http")) {
            let file = link.split([')', '#']).next().unwrap();
            assert!(page.with_file_name(file).exists(), "{} links to {file}", page.display());
        }
    }
}
