//! A whole report, with its simulated respondents, against generating those alone.

use crate::corpus::{CONSENTING, who};
use crate::timing::{command, seconds};

pub fn run() {
    let folder = tempfile::tempdir().unwrap();
    let [mut generate, mut report] =
        [("generate", "rows.csv"), ("report", "page.html")].map(|(name, file)| {
            let mut command = command(folder.path(), name, &who());
            command.args(CONSENTING).args(["-n", "100000", "-o", file]);
            command
        });
    let [generating, reporting] = seconds([&mut generate, &mut report]);
    println!(
        "WHO with 100,000 respondents: generate {generating:.3} s, report {reporting:.3} s, ratio {:.2}",
        reporting / generating
    );
}
