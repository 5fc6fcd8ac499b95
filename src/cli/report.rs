use std::path::PathBuf;

use clap::Args;
use routeproof::{
    Error, ErrorKind, ReportOptions, Reported, Result, Settings, Severity, Survey, files,
};

use super::Status;
use super::terminal::{counted, note, note_seed, say};

/// Write one page for reviewers: findings, flowchart, who is asked what, coverage
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  routeproof report survey.xlsx -o report.html
  routeproof report survey.xlsx --data pilot.csv -o report.html
  routeproof report survey.xlsx --section health -o health.svg")]
pub struct Arguments {
    /// A questionnaire in any supported format
    form: PathBuf,
    /// .html for the report; .svg, .dot or .mmd for its flowchart; .csv or .xlsx for its table
    #[arg(short, long, value_name = "FILE", default_value = "report.html")]
    output: PathBuf,
    #[command(flatten)]
    options: ReportOptions,
    #[command(flatten)]
    settings: Settings,
}

pub fn run(Arguments { form, output, options, settings }: Arguments) -> Result<Status> {
    let write: fn(&Reported<'_>) -> Result<Vec<u8>> = match &*files::ending(&output) {
        "html" | "htm" => |report| report.html().map(String::into_bytes),
        "svg" => |report| Ok(report.svg().into()),
        "dot" | "gv" => |report| Ok(report.dot().into()),
        "mmd" => |report| Ok(report.mermaid().into()),
        "csv" => |report| report.csv(),
        "xlsx" => |report| report.xlsx(),
        _ => {
            let cause =
                format!("{} must end in .html, .svg, .dot, .mmd, .csv or .xlsx", output.display());
            return Err(Error::new(ErrorKind::Usage, cause));
        }
    };
    let survey = Survey::read(form, &settings)?;
    let data = options.data.iter().flat_map(|data| survey.data_files(data, &options.reading));
    files::protect(options.save_data.iter().chain([&output]), survey.files().chain(data))?;
    if options.data.is_none() {
        note_seed(&settings, &survey);
    }
    let report = survey.report(&options)?;
    if let Some(why) = report.obstacle() {
        note(format!("no respondents were simulated: {why}"));
    }
    files::save(&output, write(&report)?)?;
    say(format!(
        "wrote {}: {}, {}, {}\n",
        output.display(),
        counted(report.checked().count(Severity::Error), "error"),
        counted(report.checked().count(Severity::Warning), "warning"),
        counted(report.interviews(), "interview"),
    ));
    Ok(Status::Fine)
}
