use std::path::PathBuf;

use clap::Args;
use routeproof::{
    Criterion, Error, ErrorKind, PlanOptions, Result, Settings, Style, Survey, files,
};

use super::terminal::{deliver, note_seed, pretty, print, say};
use super::{Format, Status};

/// Plan a few test interviews that provably cover the questionnaire
#[derive(Debug, Args)]
#[command(after_help = "Criteria:
  To walk the whole questionnaire
    questions   each question and statement is shown
    answers     each choice is picked, and each class of number entered
    branches    each condition holds and fails, and each jump is taken
    wordings    each variant of a text is shown
  To catch mistakes in conditions
    boundaries  under, at and over each threshold; invalid answers are refused
    conditions  each operand decides its condition, both ways
    slips       a wrong question or a dropped code in a condition would show
    loops       none, one and two passes, and the maximum
  To try answers together
    switches    each answer, followed by each answer to the next question
    pairs       each two routing answers (see --strength)
    basis       McCabe's independent paths
    paths       every way through (see --max-length)
  To test as people answer
    likely      the most probable ways, in order (see --probability and --limit)
    random      fresh draws from the profile (see --limit)
    backtracks  go back, change an answer that routes, and go on
  After a failure
    around      the nearest neighbours of the interviews in --around

Examples:
  routeproof plan survey.xlsx -o script.html
  routeproof plan survey.xlsx --cover branches --given pilot.csv -o tests.json
  routeproof plan survey.xlsx --cover likely --profile profile.xml --probability 0.9")]
pub struct Arguments {
    /// A questionnaire in any supported format
    form: PathBuf,
    /// How to write the results
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Write the plan here: .json, .csv (as data), .html or .xlsx (a script with tick boxes), or .txt
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Give a decision table in place of the steps, as text, .csv or .xlsx
    #[arg(long)]
    decision_table: bool,
    /// List all infeasible targets, up to 1,000 for each criterion
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    options: PlanOptions,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Product {
    Text,
    Json,
    Csv,
    Page,
    Workbook,
}

fn product(arguments: &Arguments) -> Result<Product> {
    let refuse = |cause: &str| Err(Error::new(ErrorKind::Usage, cause));
    let product = match arguments.output.as_deref().map(files::ending).as_deref() {
        Some("json") => Product::Json,
        Some("csv") => Product::Csv,
        Some("html" | "htm") => Product::Page,
        Some("xlsx") => Product::Workbook,
        _ if arguments.format == Format::Json => Product::Json,
        None | Some("txt" | "") => Product::Text,
        Some(other) => {
            return refuse(&format!(
                "a plan is written as .json, .csv, .html, .xlsx or .txt, not as .{other}"
            ));
        }
    };
    if arguments.decision_table && matches!(product, Product::Json | Product::Page) {
        return refuse("a decision table is written as text, .csv or .xlsx");
    }
    Ok(product)
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let product = product(&arguments)?;
    let Arguments { form, format, output, decision_table, all, options, settings } = arguments;
    let survey = Survey::read(form, &settings)?;
    let given = options.given.iter().flat_map(|given| survey.data_files(given, &options.reading));
    files::protect(&output, survey.files().chain(options.tuning.around.clone()).chain(given))?;
    if options.cover.contains(&Criterion::Random) {
        note_seed(&settings, &survey);
    }
    let (plan, style) = (survey.plan(&options)?, Style { all, ..Style::default() });
    let bytes = match product {
        Product::Text if decision_table => plan.decisions_text(style).into(),
        Product::Csv if decision_table => plan.decisions_csv()?,
        Product::Workbook if decision_table => plan.decisions_xlsx()?,
        Product::Text => plan.text(style).into(),
        Product::Json => pretty(&plan.json()).into(),
        Product::Csv => plan.csv()?,
        Product::Workbook => plan.xlsx()?,
        Product::Page => plan.html()?.into(),
    };
    deliver(output.as_deref(), bytes)?;
    match output {
        Some(_) if format == Format::Json && product != Product::Json => {
            print(pretty(&plan.json()))?
        }
        Some(path) => say(format!("{}wrote {}\n", plan.summary(style), path.display())),
        None => {}
    }
    Ok(Status::Fine)
}
