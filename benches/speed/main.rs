//! Times the command and the library, beside baselines in the same run. `cargo bench -- NAME` runs
//! one module. The real questionnaires are in `../shared`.
#![allow(clippy::unwrap_used)]

mod audit;
mod check;
mod corpus;
mod driving;
mod generate;
mod jobs;
mod real;
mod report;
mod scale;
mod synthetic;
mod timing;
mod versions;

fn main() {
    let wanted: Vec<String> =
        std::env::args().skip(1).filter(|one| !one.starts_with('-')).collect();
    let modules: [(&str, fn()); 8] = [
        ("check", check::run),
        ("generate", generate::run),
        ("audit", audit::run),
        ("report", report::run),
        ("diff", versions::run),
        ("run", driving::run),
        ("real", real::run),
        ("scale", scale::run),
    ];
    for (name, run) in modules {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            println!("\n## {name}");
            run();
        }
    }
}
