//! Every job on every real questionnaire, and through the library on each format's extremes.

use std::path::PathBuf;
use std::time::Instant;

use crate::corpus::{FORMATS, forms, name, who};
use crate::jobs::JOBS;
use crate::timing::{command, cost, once};

/// In seconds.
const PATIENCE: f64 = 10.0;

pub fn run() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let mut times = JOBS.map(|_| Vec::new());
    let mut pairs = JOBS.map(|_| (0.0, 0.0));
    for format in FORMATS {
        let mut forms: Vec<PathBuf> = forms(format);
        forms.sort_by_key(|form| form.metadata().unwrap().len());
        for (nth, form) in forms.iter().enumerate() {
            for ((job, times), (by_command, by_library)) in
                JOBS.iter().zip(&mut times).zip(&mut pairs)
            {
                let cost = cost(&mut job.command(folder, form), PATIENCE);
                let seconds = cost.map_or(f64::INFINITY, |cost| cost.seconds);
                times.push((seconds, name(form)));
                if cost.is_some() && (nth == 0 || nth + 1 == forms.len()) {
                    let start = Instant::now();
                    job.call(folder, form);
                    (*by_command, *by_library) =
                        (*by_command + seconds, *by_library + start.elapsed().as_secs_f64());
                }
            }
        }
    }
    println!("| Job | Median | Slowest | On | Library / command |\n|---|---|---|---|---|");
    for ((job, mut times), (by_command, by_library)) in JOBS.iter().zip(times).zip(pairs) {
        times.sort_by(|one, other| one.0.total_cmp(&other.0));
        let (median, (longest, form)) = (times[times.len() / 2].0, &times[times.len() - 1]);
        let ratio = by_library / by_command;
        let slowest = match times.iter().filter(|(seconds, _)| seconds.is_infinite()).count() {
            0 => format!("{longest:.2} s | {form}"),
            stopped => format!("over {PATIENCE} s | {stopped} files"),
        };
        println!("| `{}` | {median:.2} s | {slowest} | {ratio:.2} |", job.name);
    }
    let pairs = once(command(folder, "plan", &who()).args(["--cover", "pairs", "-o", "plan.csv"]));
    println!("\npairs on WHO: {pairs:.1} s");
}
