use std::io::{stdin, stdout};
use std::path::PathBuf;

use clap::Args;
use routeproof::{PlayOptions, Result, Settings, Survey};

use super::Status;

/// Take the interview in the terminal
#[derive(Debug, Args)]
#[command(after_help = format!("{}

Examples:
  routeproof play survey.xlsx
  routeproof play survey.xlsx -o interview.json", PlayOptions::HELP))]
pub struct Arguments {
    /// A questionnaire in any supported format
    form: PathBuf,
    /// Act as a driver for `run`, on standard input and output
    #[arg(long, conflicts_with_all = ["output", "input"])]
    protocol: bool,
    #[command(flatten)]
    options: PlayOptions,
    #[command(flatten)]
    settings: Settings,
}

pub fn run(Arguments { form, protocol, options, settings }: Arguments) -> Result<Status> {
    let survey = Survey::read(form, &settings)?;
    if protocol {
        survey.serve(stdin(), stdout())?;
    } else {
        survey.play(&options, stdin(), stdout())?;
    }
    Ok(Status::Fine)
}
