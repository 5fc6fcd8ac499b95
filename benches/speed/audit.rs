//! Auditing rows against generating them, and its memory as the rows grow.

use crate::corpus::{CONSENTING, who};
use crate::timing::{command, cost, seconds};

pub fn run() {
    let folder = tempfile::tempdir().unwrap();
    let generate = |rows: &str| {
        let mut generate = command(folder.path(), "generate", &who());
        generate.args(CONSENTING).args(["-n", rows, "-o", "rows.csv"]);
        generate
    };
    let mut audit = command(folder.path(), "audit", &who());
    audit.arg("rows.csv");
    let [generating, auditing] = seconds([&mut generate("100000"), &mut audit]);
    println!(
        "100,000 WHO rows: generate {generating:.3} s, audit {auditing:.3} s, ratio {:.2}",
        auditing / generating
    );
    for rows in ["100000", "1000000"] {
        assert!(generate(rows).status().unwrap().success());
        let peak = cost(&mut audit, f64::INFINITY).unwrap().megabytes;
        println!("audit of {rows} rows: {peak:.0} MB");
    }
}
