//! The command line: which file a result goes to, and the exit status. One file per command.

mod audit;
mod check;
mod convert;
mod diff;
mod explain;
mod generate;
mod learn;
mod manual;
mod plan;
mod play;
mod report;
mod run;
#[cfg(unix)]
mod signals;
mod stats;
mod terminal;

use std::process::ExitCode;

use clap::{Parser, Subcommand, ValueEnum};
use routeproof::{ErrorKind, Result};

/// Windows gives the main thread only 1 MB.
const STACK: usize = 16 << 20;

/// Verifies survey routing: finds questions that nobody can reach and rules that can be broken,
/// makes synthetic respondents, and audits collected data.
#[derive(Debug, Parser)]
#[command(
    version,
    after_help = "FORM is an ODK XForm, an XLSForm, a REDCap dictionary or project, a DDI Lifecycle
instrument, a LimeSurvey file, or routeproof's own XML.

Examples:
  routeproof check survey.xlsx
  routeproof report survey.xlsx -o report.html
  routeproof help generate

Exit status: 0 nothing wrong, 1 errors found, 2 the job could not be done.
Set NO_COLOR to turn colours off."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How many threads to use [default: one per core]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<usize>,
}

#[derive(Debug, Subcommand)]
enum Command {
    Check(check::Arguments),
    Generate(generate::Arguments),
    Audit(audit::Arguments),
    Report(report::Arguments),
    Plan(plan::Arguments),
    Stats(stats::Arguments),
    Diff(diff::Arguments),
    Run(run::Arguments),
    Play(play::Arguments),
    Learn(learn::Arguments),
    Convert(convert::Arguments),
    Explain(explain::Arguments),
    Completions(manual::Completions),
    Man(manual::Man),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

/// How a command ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Fine = 0,
    ErrorsFound = 1,
    NotDone = 2,
}

impl Status {
    fn errors_if(found: bool) -> Self {
        if found { Self::ErrorsFound } else { Self::Fine }
    }
}

pub fn main() -> ExitCode {
    #[cfg(unix)]
    signals::discard_drafts_when_stopped();
    let working = std::thread::Builder::new().stack_size(STACK).spawn(|| match run(Cli::parse()) {
        Ok(status) => status,
        Err(error) if error.kind() == ErrorKind::ClosedPipe => Status::Fine,
        Err(error) => terminal::fail(&error),
    });
    let ended = working.map_err(|error| terminal::say(format!("error: {error}\n")));
    let status = ended.ok().and_then(|thread| thread.join().ok());
    ExitCode::from(status.unwrap_or(Status::NotDone) as u8)
}

fn run(cli: Cli) -> Result<Status> {
    match cli.command {
        Command::Check(arguments) => check::run(arguments),
        Command::Generate(arguments) => generate::run(arguments),
        Command::Audit(arguments) => audit::run(arguments),
        Command::Report(arguments) => report::run(arguments),
        Command::Plan(arguments) => plan::run(arguments),
        Command::Stats(arguments) => stats::run(arguments),
        Command::Diff(arguments) => diff::run(arguments),
        Command::Run(arguments) => run::run(arguments),
        Command::Play(arguments) => play::run(arguments),
        Command::Learn(arguments) => learn::run(arguments),
        Command::Convert(arguments) => convert::run(arguments),
        Command::Explain(arguments) => explain::run(arguments),
        Command::Completions(arguments) => manual::completions(&arguments),
        Command::Man(_) => manual::man(),
    }
}
