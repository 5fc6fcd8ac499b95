use std::path::PathBuf;

use clap::Args;
use routeproof::{Result, Settings, Severity, Survey, files};

use super::Status;
use super::terminal::{counted, deliver, note};

/// Write a questionnaire of any format as native XML with the same routing
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  routeproof convert survey.xlsx -o survey.xml
  routeproof convert survey.xlsx --rules rules.xml -o with-rules.xml")]
pub struct Arguments {
    /// A questionnaire in any supported format
    form: PathBuf,
    /// Write the XML here, not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
}

pub fn run(Arguments { form, output, settings }: Arguments) -> Result<Status> {
    let survey = Survey::read(form, &settings)?;
    files::protect(&output, survey.files())?;
    deliver(output.as_deref(), survey.convert())?;
    let unknowns = survey.unknowns(Severity::Error) + survey.unknowns(Severity::Warning);
    if unknowns > 0 {
        note(format!(
            "the original has {} about what is broken or not modelled, which `routeproof check` \
             shows for the original only; look for `unknown_` in the result",
            counted(unknowns, "finding")
        ));
    }
    Ok(Status::Fine)
}
