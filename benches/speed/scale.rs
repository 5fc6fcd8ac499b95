//! How each job's time and memory grow with the questionnaire.

use std::path::{Path, PathBuf};

use crate::jobs::{JOBS, Job};
use crate::synthetic::{self, Shape};
use crate::timing::{Cost, cost};

const SIZES: [usize; 3] = [1_000, 10_000, 20_000];
/// In seconds. A job that is stopped is not tried on a larger size.
const PATIENCE: f64 = 20.0;

/// Each size gets a folder, since jobs leave files for the later ones.
fn write(folder: &Path, name: &str, content: impl Fn(usize) -> Vec<u8>) -> [PathBuf; 3] {
    SIZES.map(|size| {
        let own = folder.join(size.to_string());
        std::fs::create_dir_all(&own).unwrap();
        std::fs::write(own.join(name), content(size)).unwrap();
        own.join(name)
    })
}

fn row(title: &str, job: &Job, forms: &[PathBuf; 3]) {
    let measure = |form: &PathBuf| {
        let run = || cost(&mut job.command(form.parent().unwrap(), form), PATIENCE);
        // A short time is mostly noise, unless it is the best of a few.
        let first = run()?;
        let more = (0..if first.seconds < 0.5 { 2 } else { 0 }).filter_map(|_| run());
        more.chain([first]).min_by(|one, other| one.seconds.total_cmp(&other.seconds))
    };
    let costs: Vec<Cost> = forms.iter().map_while(measure).collect();
    let cells = (0..SIZES.len()).map(|nth| match costs.get(nth) {
        Some(Cost { seconds, megabytes }) => format!("{seconds:.2} s, {megabytes:.0} MB"),
        None => format!("over {PATIENCE} s"),
    });
    let growth = match costs[..] {
        [small, large, ..] => {
            format!(
                "{:.0}, {:.0}",
                large.seconds / small.seconds,
                large.megabytes / small.megabytes
            )
        }
        _ => String::new(),
    };
    println!("| `{}` | {title} | {} | {growth} |", job.name, cells.collect::<Vec<_>>().join(" | "));
}

pub fn run() {
    let folder = tempfile::tempdir().unwrap();
    println!(
        "| Job | Questionnaire | 1,000 | 10,000 | 20,000 | Growth |\n|---|---|---|---|---|---|"
    );
    for shape in Shape::ALL {
        let forms = write(folder.path(), "long.xml", |size| synthetic::native(shape, size).into());
        // The other plans grow with their own length: 20,000 choices need 20,000 interviews.
        let jobs = JOBS.iter().filter(|job| !matches!(job.name, "plan" | "plan answers"));
        jobs.for_each(|job| row(shape.name(), job, &forms));
    }
    for (format, name, content) in synthetic::FORMATS {
        let forms = write(folder.path(), name, |size| content(&synthetic::questions(size)));
        row(format, &JOBS[0], &forms);
    }
}
