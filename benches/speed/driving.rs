//! Fresh interviews through the protocol, with `play` as the instrument.

use std::process::{Command, Stdio};
use std::time::Instant;

use crate::timing::PROGRAM;

pub fn run() {
    let mut run = Command::new(PROGRAM);
    run.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/questionnaires")).stdout(Stdio::null());
    run.args([
        "run",
        "marital.xml",
        "--profile",
        "marital.profile.xml",
        "-n",
        "500000",
        "--seed",
        "1",
    ]);
    run.arg("--driver").arg(format!("{PROGRAM} play marital.xml --protocol"));
    let start = Instant::now();
    assert!(run.status().unwrap().success());
    println!("500,000 marital interviews: {:.1} s", start.elapsed().as_secs_f64());
}
