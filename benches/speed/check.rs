//! All of `check` against Z3's reachability alone.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::corpus::{forms, shared};
use crate::timing::{PROGRAM, once};

const ROUNDS: usize = 3;

/// The processor time of all finished child processes, in seconds. Only Linux tells.
fn children_seconds() -> f64 {
    let status = std::fs::read_to_string("/proc/self/stat").unwrap();
    let fields = status.rsplit_once(')').unwrap().1.split_whitespace();
    fields.skip(13).take(2).map(|ticks| ticks.parse::<f64>().unwrap() / 100.0).sum()
}

/// The mean processor time of running a program on each file.
fn each(program: &Path, verb: &str, files: &[PathBuf]) -> f64 {
    let before = children_seconds();
    for file in files.iter().cycle().take(ROUNDS * files.len()) {
        once(Command::new(program).arg(verb).arg(file).stdout(Stdio::null()).stderr(Stdio::null()));
    }
    (children_seconds() - before) / ROUNDS as f64
}

pub fn run() {
    let files = forms("xforms");
    let ours = each(Path::new(PROGRAM), "check", &files);
    let z3 = each(&shared("tools/reference"), "reach", &files);
    println!(
        "{} XForms: {ours:.2} s of processor time, Z3 {z3:.2} s, ratio {:.3}",
        files.len(),
        ours / z3
    );
}
