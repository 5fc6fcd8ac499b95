use std::path::{Path, PathBuf};

use clap::Args;
use routeproof::{Result, RunOptions, Settings, Survey, files};

use super::terminal::{self, note, note_seed, pretty, print};
use super::{Format, Status};

/// Play test interviews against the real instrument, and shrink what fails
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  routeproof run survey.xlsx --driver \"routeproof play instrument.xlsx --protocol\" -o failures.json
  routeproof run survey.xlsx --driver ./driver --tests failures.json
  routeproof run survey.xlsx --driver ./driver -n 3000 --profile profile.xml --junit results.xml")]
pub struct Arguments {
    /// The specification: a questionnaire in any supported format
    form: PathBuf,
    /// The command that works the instrument (docs/run.md describes its protocol)
    #[arg(long, value_name = "COMMAND")]
    driver: String,
    /// How to write the results
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Save the shrunk failures here [default: a new file, FORM.failures.json, in this folder]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write the results as JUnit XML too
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    options: RunOptions,
    #[command(flatten)]
    settings: Settings,
}

/// A name in this folder that no file has.
fn fresh_name(form: &Path) -> Option<PathBuf> {
    let stem = form.file_stem()?.to_string_lossy();
    let names = (1..).map(|nth| {
        if nth == 1 {
            format!("{stem}.failures.json")
        } else {
            format!("{stem}.failures-{nth}.json")
        }
    });
    names.map(PathBuf::from).find(|name| !name.exists())
}

/// Whatever a driver's command may name, such as the instrument's own form.
fn named_in(command: &str) -> impl Iterator<Item = PathBuf> {
    let phrases = command.split(['"', '\'']);
    phrases.flat_map(|phrase| phrase.split([' ', '=']).chain([phrase])).map(PathBuf::from)
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let Arguments { form, driver, format, output, junit, options, settings } = arguments;
    let survey = Survey::read(&form, &settings)?;
    let inputs = survey.files().chain(options.files()).chain(named_in(&driver));
    files::protect(output.iter().chain(&junit), inputs)?;
    if options.interviews.is_some() {
        note_seed(&settings, &survey);
    }
    if let Some(over) = survey.pace(&options) {
        note(format!("following the profile's arrival curve for {over:?}; --over sets that time"));
    }
    let tested = survey.run(&driver, &options)?;
    match format {
        Format::Text => print(tested.text(terminal::style(None)))?,
        Format::Json => print(pretty(&tested.json()))?,
    }
    junit.iter().try_for_each(|path| files::save(path, tested.junit()))?;
    let is_new = tested.has_failures() && options.tests.is_empty();
    // A run that was cut short has not shown that earlier failures are gone.
    let output = output.filter(|_| tested.has_failures() || tested.interruption().is_none());
    if let Some(path) = output.or_else(|| fresh_name(&form).filter(|_| is_new)) {
        files::save(&path, pretty(&tested.saved_failures()))?;
        if tested.has_failures() {
            note(format!("`--tests {}` replays the failures", path.display()));
        }
    }
    tested.interruption().map_or(Ok(Status::errors_if(tested.has_failures())), Err)
}
