//! Generating rows against polars merely writing them and JavaRosa making them, and the cost of a
//! cell in each file format and questionnaire.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use crate::corpus::{CONSENTING, FORMATS, forms, name, shared, who};
use crate::timing::{Cost, command, cost};

/// The number that a command prints after some words.
fn figure(command: &mut Command, after: &str) -> f64 {
    let output = command.stdout(Stdio::piped()).stderr(Stdio::piped()).output().unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    printed.split_once(after).unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
}

/// The shortest of some runs in seconds, and the columns. Each writes into an empty folder, as
/// polars does: replacing a file makes some file systems wait for the disk.
fn time(form: &Path, rows: u32, runs: usize, options: &[&str]) -> (f64, f64) {
    let runs = (0..runs).map(|_| {
        let folder = tempfile::tempdir().unwrap();
        let mut generate = command(folder.path(), "generate", form);
        generate.args(["-n", &rows.to_string(), "-o", "rows"]).args(options);
        let start = Instant::now();
        let columns = figure(&mut generate, "rows and ");
        (start.elapsed().as_secs_f64(), columns)
    });
    runs.min_by(|one, other| one.0.total_cmp(&other.0)).unwrap()
}

pub fn run() {
    let folder = tempfile::tempdir().unwrap();
    let generate = |rows: &str, output: &str| {
        let mut generate = command(folder.path(), "generate", &who());
        generate.args(CONSENTING).args(["-n", rows, "-o", output]);
        generate
    };
    let reference = || {
        let mut reference = Command::new(shared("tools/reference"));
        reference.current_dir(folder.path());
        reference
    };
    assert!(generate("100000", "rows.csv").status().unwrap().success());
    let (ours, _) = time(&who(), 100_000, 9, &CONSENTING);
    let polars = (0..3).map(|_| figure(reference().args(["write", "rows.csv"]), "wall="));
    let polars = polars.fold(f64::INFINITY, f64::min);
    println!("100,000 WHO rows: {ours:.3} s, polars {polars:.3} s, ratio {:.2}", ours / polars);

    let (mut walk, start) = (reference(), Instant::now());
    walk.args(["-Dpin.Id10013=yes", "walk"]).arg(who());
    assert!(walk.args(["300", "walked.csv"]).output().unwrap().status.success());
    let theirs = start.elapsed().as_secs_f64() / 300.0;
    println!("per row: 1/{:.0} of JavaRosa's time", theirs / (ours / 1e5));

    for rows in ["100000", "10000000"] {
        let Cost { seconds, megabytes } =
            cost(&mut generate(rows, "/dev/null"), f64::INFINITY).unwrap();
        println!("{rows} rows, not kept: {seconds:.2} s, {megabytes:.0} MB");
    }

    println!("\n{:46}ns per cell", "");
    let show = |name: &str, form: &Path, rows: u32, options: &[&str]| {
        let (taken, columns) = time(form, rows, 2, options);
        println!("{name:46}{:11.1}", 1e9 * taken / (f64::from(rows) * columns));
    };
    let formats =
        [("csv", 50_000), ("jsonl", 20_000), ("parquet", 50_000), ("xlsx", 5_000), ("odk", 5_000)];
    for (format, rows) in formats {
        show(format, &who(), rows, &[&CONSENTING[..], &["--to", format]].concat());
    }
    for form in FORMATS.into_iter().flat_map(forms) {
        show(&name(&form), &form, 10_000, &["--seed", "1"]);
    }
}
