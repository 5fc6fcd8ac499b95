use std::path::PathBuf;

use clap::Args;
use routeproof::{Result, Settings, StatsOptions, Style, Survey, files};

use super::terminal::{deliver, pretty};
use super::{Format, Status};

/// Count the routes, and say how long interviews are and who is asked what
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  routeproof stats survey.xlsx
  routeproof stats survey.xlsx --profile profile.xml --sample 2500 --all")]
pub struct Arguments {
    /// A questionnaire in any supported format
    form: PathBuf,
    /// How to write the results
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Write the results here, not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Show every section and question
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    options: StatsOptions,
    #[command(flatten)]
    settings: Settings,
}

pub fn run(
    Arguments { form, format, output, all, options, settings }: Arguments,
) -> Result<Status> {
    let survey = Survey::read(form, &settings)?;
    files::protect(&output, survey.files())?;
    let (stats, output) = (survey.stats(&options), output.as_deref());
    let is_json =
        format == Format::Json || output.is_some_and(|path| files::ending(path) == "json");
    let style = Style { all, ..Style::default() };
    deliver(output, if is_json { pretty(&stats.json()) } else { stats.text(style) })?;
    Ok(Status::Fine)
}
