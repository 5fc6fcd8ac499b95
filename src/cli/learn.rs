use std::path::PathBuf;

use clap::Args;
use routeproof::{DataOptions, Result, Settings, Survey, files};

use super::terminal::{self, note, pretty, print, say};
use super::{Format, Status};

/// Fit a profile to pilot data, and show where the data was routed otherwise than the form says
#[derive(Debug, Args)]
#[command(after_help = "Example:
  routeproof learn survey.xlsx pilot.csv -o pilot.profile.xml")]
pub struct Arguments {
    /// A questionnaire in any supported format
    form: PathBuf,
    /// Its data, as CSV or a workbook
    data: PathBuf,
    /// How to write the results
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Write the profile here
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    options: DataOptions,
    #[command(flatten)]
    settings: Settings,
}

pub fn run(
    Arguments { form, data, format, output, options, settings }: Arguments,
) -> Result<Status> {
    let survey = Survey::read(form, &settings)?;
    files::protect(&output, survey.files().chain(survey.data_files(&data, &options)))?;
    let learned = survey.learn(data, &options)?;
    if let Some(path) = &output {
        files::save(path, learned.profile())?;
        say(format!("wrote the profile to {}\n", path.display()));
    }
    match format {
        Format::Json => print(pretty(&learned.json()))?,
        Format::Text => print(learned.text(terminal::style(None)))?,
    }
    if output.is_none() && format == Format::Text {
        note("-o FILE.xml saves the profile");
    }
    Ok(Status::errors_if(learned.departures().count() > 0))
}
