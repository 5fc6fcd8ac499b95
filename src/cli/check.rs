use std::path::PathBuf;

use clap::{Args, ValueEnum};
use routeproof::{CheckOptions, Error, ErrorKind, Result, Settings, Severity, Survey, files};

use super::Status;
use super::terminal::{self, deliver, note, pretty};

/// Find questions that nobody can reach, dead ends, broken rules and other routing faults
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  routeproof check survey.xlsx
  routeproof check draft.xlsx --rules rules.xml --witnesses witnesses.csv")]
pub struct Arguments {
    /// Questionnaires in any supported format
    #[arg(required = true, value_name = "FORM")]
    forms: Vec<PathBuf>,
    /// How to write the results
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Write the results here, not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write a few interviews that between them reach every question that can be reached
    #[arg(long, value_name = "FILE.csv")]
    witnesses: Option<PathBuf>,
    /// List who is asked each question, in plain words
    #[arg(long)]
    who: bool,
    /// Exit with 1 on warnings too
    #[arg(long)]
    deny_warnings: bool,
    #[command(flatten)]
    options: CheckOptions,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    /// For code hosts that show findings beside a change
    Sarif,
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let Arguments { forms, format, output, witnesses, settings, .. } = arguments;
    if witnesses.is_some() && forms.len() > 1 {
        return Err(Error::new(ErrorKind::Usage, "--witnesses takes one questionnaire at a time"));
    }
    let outputs = || output.iter().chain(&witnesses);
    files::protect(outputs(), settings.files().chain(forms.clone()))?;
    let options = CheckOptions { with_witnesses: witnesses.is_some(), ..arguments.options };
    let (mut text, mut json, mut status, mut has_results) =
        (String::new(), Vec::new(), Status::Fine, false);
    for path in &forms {
        let Ok(survey) = Survey::read(path, &settings).map_err(|error| terminal::fail(&error))
        else {
            status = Status::NotDone;
            continue;
        };
        files::protect(outputs(), survey.files())?;
        let checked = survey.check(&options);
        let denied = if arguments.deny_warnings { checked.count(Severity::Warning) } else { 0 };
        status = status.max(Status::errors_if(checked.count(Severity::Error) + denied > 0));
        has_results = true;
        if arguments.who {
            text += &checked.who_is_asked();
        }
        match format {
            Format::Text => text += &checked.text(terminal::style(output.as_deref())),
            Format::Json => json.push(checked.json()),
            Format::Sarif => json.extend(checked.sarif_results()),
        }
        if let Some(path) = &witnesses {
            files::save(path, checked.witnesses()?)?;
            let names = checked.unrepeatable().join(", ");
            if !names.is_empty() {
                note(format!("the witnesses of {names} need values from outside the form"));
            }
        }
    }
    let results = match format {
        _ if !has_results => return Ok(status),
        Format::Text => text,
        Format::Json if forms.len() == 1 => pretty(&json[0]),
        Format::Json => pretty(&json.into()),
        Format::Sarif => pretty(&routeproof::sarif(json)),
    };
    deliver(output.as_deref(), results).map(|()| status)
}
