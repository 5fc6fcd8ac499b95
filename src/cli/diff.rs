use std::path::PathBuf;

use clap::{Args, ValueEnum};
use routeproof::{
    DiffOptions, Engine, Error, ErrorKind, Result, Settings, Severity, Survey, files,
};

use super::Status;
use super::terminal::{self, deliver, note, pretty};

/// Prove that two versions route everybody alike, or show who is routed differently
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  routeproof diff draft.xlsx survey.xlsx
  routeproof diff survey.xlsx instrument.xlsx -o changes.html
  routeproof diff survey.xlsx --engine javarosa --new-engine enketo")]
pub struct Arguments {
    /// A questionnaire in any supported format
    old: PathBuf,
    /// Another version of it, in any supported format
    #[arg(required_unless_present = "new_engine")]
    new: Option<PathBuf>,
    /// Read the new ODK form, or else the same one again, as this program does
    #[arg(long, value_enum, value_name = "ENGINE", ignore_case = true)]
    new_engine: Option<Engine>,
    /// How to write the comparison [default: as the output's name ends, or else text]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write the comparison here, not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    options: DiffOptions,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Format {
    Text,
    Json,
    #[value(alias = "htm")]
    Html,
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let Arguments { old, new, new_engine, format, output, options, settings } = arguments;
    let (paths, output) = ([&old, new.as_ref().unwrap_or(&old)], output.as_deref());
    let old = Survey::read(paths[0], &settings)?;
    let engine = new_engine.unwrap_or(settings.engine);
    let new = Survey::read(paths[1], &Settings { engine, ..settings })?;
    files::protect(output, old.files().chain(new.files()).chain(options.files()))?;
    for (path, survey) in paths.iter().zip([&old, &new]) {
        if survey.unknowns(Severity::Error) > 0 {
            let file = path.display();
            note(format!(
                "{file} has faults that `check` lists; what is broken may hold any value"
            ));
        }
    }
    let compared = old.diff(&new, &options)?;
    let by_name = || Format::from_str(&files::ending(output?), true).ok();
    let written = match format.or_else(by_name).unwrap_or(Format::Text) {
        Format::Text => compared.text(terminal::style(output)),
        Format::Json => pretty(&compared.json()),
        Format::Html => compared.html()?,
    };
    deliver(output, written)?;
    if compared.differences().len() == 0 && !compared.is_equivalent() {
        let cause = "the two could be neither told apart nor proved the same";
        return Err(Error::new(ErrorKind::Job, cause));
    }
    Ok(Status::errors_if(!compared.is_equivalent()))
}
