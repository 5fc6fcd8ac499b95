use std::io::{IsTerminal, stdout};
use std::path::PathBuf;

use clap::Args;
use routeproof::{GenerateOptions, Result, Settings, Survey, files};

use super::Status;
use super::terminal::{note_seed, say};

/// Make synthetic respondents who obey the routing, constraints and hard checks
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  routeproof generate survey.xlsx -n 100000 -o rows.csv
  routeproof generate survey.xlsx -n 500 --seed 7 --where \"consent = 'yes'\"
  routeproof generate survey.xlsx --write-profile mine.xml
  routeproof generate survey.xlsx --profile profile.xml --layout long -o rows.parquet
  routeproof generate survey.xlsx -o rows.csv --not-asked -7 --script labels.sps")]
pub struct Arguments {
    /// A questionnaire in any supported format
    form: PathBuf,
    /// Write the data here, not to standard output: .csv, .tsv, .jsonl, .parquet or .xlsx
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write a profile to start editing from, and no data
    #[arg(long, value_name = "FILE", conflicts_with_all = ["output", "rows", "profile"])]
    write_profile: Option<PathBuf>,
    #[command(flatten)]
    options: GenerateOptions,
    #[command(flatten)]
    settings: Settings,
}

pub fn run(
    Arguments { form, output, write_profile, options, settings }: Arguments,
) -> Result<Status> {
    let survey = Survey::read(form, &settings)?;
    if let Some(path) = write_profile {
        files::protect([&path], survey.files().chain(options.inputs))?;
        files::save(&path, survey.starting_profile())?;
        say(format!("wrote {0}; edit it, and give it as --profile {0}\n", path.display()));
        return Ok(Status::Fine);
    }
    note_seed(&settings, &survey);
    // A bar would get mixed up with rows on the screen.
    let progress = output.is_some() || !stdout().is_terminal();
    let options = GenerateOptions { progress, ..options };
    let generated = match output {
        Some(path) => survey.generate(&options, path)?,
        None => survey.generate_to(&options, stdout())?,
    };
    say(generated.text());
    Ok(Status::Fine)
}
