use std::path::PathBuf;

use clap::Args;
use routeproof::{AuditOptions, Result, Settings, Style, Survey, files};

use super::terminal::{counted, pretty, print, say};
use super::{Format, Status};

/// Compare collected or generated data with the routing: violations and coverage
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  routeproof audit survey.xlsx pilot.csv
  routeproof audit survey.xlsx pilot.csv --by interviewer -o violations.xlsx
  routeproof audit survey.xlsx pilot.csv --not-asked -8 --min-coverage 95")]
pub struct Arguments {
    /// A questionnaire in any supported format
    form: PathBuf,
    /// Its data, as CSV or a workbook
    data: PathBuf,
    /// How to write the results
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// List every violation here: as JSON for .json, as a workbook for .xlsx, and otherwise as CSV
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Exit with 1 unless so much of the feasible questions, answers and branches is covered
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    min_coverage: Option<f64>,
    /// Show every group of violations, section and gap
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    options: AuditOptions,
    #[command(flatten)]
    settings: Settings,
}

/// Whoever asks for 0.9 means 90%, and must not pass with less.
fn percentage(text: &str) -> std::result::Result<f64, &'static str> {
    let number =
        text.trim_end_matches('%').parse().ok().filter(|number| (0.0..=100.0).contains(number));
    let number: f64 = number.ok_or("give a percentage from 0 to 100")?;
    Ok(if number <= 1.0 && !text.ends_with('%') { 100.0 * number } else { number })
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let Arguments { form, data, format, output, min_coverage, all, options, settings } = arguments;
    let survey = Survey::read(form, &settings)?;
    files::protect(&output, survey.files().chain(survey.data_files(&data, &options.reading)))?;
    let is_json = format == Format::Json;
    let audited = survey
        .audit(data, &AuditOptions { count_only: !is_json && output.is_none(), ..options })?;

    let ending = output.as_deref().map(files::ending).unwrap_or_default();
    let is_json_file = ending == "json" || is_json && !["csv", "xlsx"].contains(&&*ending);
    if let Some(path) = &output {
        let list = match &*ending {
            _ if is_json_file => pretty(&audited.json()).into(),
            "xlsx" => audited.xlsx()?,
            _ => audited.csv()?,
        };
        files::save(path, list)?;
        let count = counted(audited.violation_count(), "violation");
        say(format!("wrote {count} to {}\n", path.display()));
    }
    if !is_json {
        print(audited.text(Style { all, ..Style::default() }))?;
    } else if output.is_none() || !is_json_file {
        print(pretty(&audited.json()))?;
    }
    let (least, mut falls_short) = (min_coverage.unwrap_or(0.0), false);
    for (name, share) in audited.coverage().under(least) {
        falls_short = true;
        say(format!(
            "error: {} of {} feasible {name} are covered, which is under {least}%\n",
            share.covered, share.feasible
        ));
    }
    Ok(Status::errors_if(audited.violation_count() > 0 || falls_short))
}
