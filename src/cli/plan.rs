use std::path::{Path, PathBuf};

use clap::Args;

use super::common::{Common, Format};
use super::reading::Reading;
use super::{Failure, Status, output};
use crate::model::{Questionnaire, Sources};
use crate::plan::{self, Criterion, Existing, Options, Plan, PlanError, Statement, Strength};
use crate::read::{ReadError, TextFile};
use crate::render::plan::Shown;
use crate::trace::{Interviewer, Trace, read_tests};
use crate::{audit, render};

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
  routeproof plan survey.xml --cover likely --profile adults.xml --probability 0.9")]
pub struct Arguments {
    /// A questionnaire in any supported format
    form: PathBuf,
    /// What to cover: one or more of the criteria below [default: answers,boundaries,conditions]
    #[arg(long, value_name = "CRITERION", value_delimiter = ',', value_parser = criterion)]
    cover: Vec<Criterion>,
    /// Plan only what these tests miss: their data, or an earlier plan as .json
    #[arg(long, value_name = "DATA")]
    given: Option<PathBuf>,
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
    tuning: Tuning,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    common: Common,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "For one criterion")]
struct Tuning {
    /// answers: leave out those that only return to the same question
    #[arg(long)]
    skip_self_loops: bool,
    /// pairs: how many answers to combine, or `all` [default: 2]
    #[arg(long, value_name = "N", value_parser = strength)]
    strength: Option<Strength>,
    /// paths: only those with at most so many questions
    #[arg(long, value_name = "N")]
    max_length: Option<usize>,
    /// paths: one interview per route, not per sequence of answers
    #[arg(long)]
    per_route: bool,
    /// likely: stop once the ways have this probability together
    #[arg(long, value_name = "P", value_parser = probability)]
    probability: Option<f64>,
    /// likely: rank by probability per answer, so that cheap tests come first
    #[arg(long)]
    by_cost: bool,
    /// likely, paths, random: the most interviews [default: 20; all paths]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<std::num::NonZeroU32>,
    /// around: the failing interviews, as `plan` and `run` save them
    #[arg(long, value_name = "FILE.json")]
    around: Option<PathBuf>,
}

fn criterion(text: &str) -> Result<Criterion, String> {
    let named = Criterion::NAMED.iter().find(|(name, _)| name.eq_ignore_ascii_case(text.trim()));
    named.map(|&(_, criterion)| criterion).ok_or_else(|| {
        format!("the criteria are {}", Criterion::NAMED.map(|(name, _)| name).join(", "))
    })
}

fn strength(text: &str) -> Result<Strength, &'static str> {
    let size = text.parse().ok().filter(|&size| size > 0).map(Strength::Of);
    size.or((text == "all").then_some(Strength::All)).ok_or("give a number from 1 up, or `all`")
}

fn probability(text: &str) -> Result<f64, &'static str> {
    let share = text
        .strip_suffix('%')
        .map_or_else(|| text.parse(), |percent| percent.parse().map(|n: f64| n / 100.0));
    share
        .ok()
        .filter(|share| *share > 0.0 && *share <= 1.0)
        .ok_or("give a probability above 0 and up to 1, such as 0.9")
}

impl Tuning {
    /// Refuses an option that would have no effect.
    fn fit(&self, criteria: &[Criterion]) -> Result<(), Failure> {
        use Criterion::{Answers, Around, Likely, Pairs, Paths, Random};
        let criteria = if criteria.is_empty() { &Criterion::DEFAULT } else { criteria };
        let options: [(&str, bool, &[Criterion]); 8] = [
            ("--skip-self-loops", self.skip_self_loops, &[Answers]),
            ("--strength", self.strength.is_some(), &[Pairs]),
            ("--max-length", self.max_length.is_some(), &[Paths]),
            ("--per-route", self.per_route, &[Paths]),
            ("--probability", self.probability.is_some(), &[Likely]),
            ("--by-cost", self.by_cost, &[Likely]),
            ("--limit", self.limit.is_some(), &[Likely, Paths, Random]),
            ("--around", self.around.is_some(), &[Around]),
        ];
        match options
            .iter()
            .find(|(_, is_set, own)| *is_set && !own.iter().any(|one| criteria.contains(one)))
        {
            Some((option, _, own)) => {
                let names: Vec<&str> = own.iter().map(|one| one.name()).collect();
                Err(Failure::Job(format!(
                    "{option} goes with --cover {}",
                    crate::describe::list(&names, "or")
                )))
            }
            None if criteria.contains(&Around) && self.around.is_none() => Err(Failure::Job(
                "--cover around needs the failing interviews: give --around FILE.json".into(),
            )),
            None => Ok(()),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Product {
    Text,
    Json,
    Csv,
    Page,
    Workbook,
}

fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn product(arguments: &Arguments) -> Result<Product, Failure> {
    let product = match arguments.output.as_deref().map(ending).as_deref() {
        Some("json") => Product::Json,
        Some("csv") => Product::Csv,
        Some("html" | "htm") => Product::Page,
        Some("xlsx") => Product::Workbook,
        _ if arguments.format == Format::Json => Product::Json,
        None | Some("txt" | "") => Product::Text,
        Some(other) => {
            return Err(Failure::Job(format!(
                "a plan is written as .json, .csv, .html, .xlsx or .txt, not as .{other}"
            )));
        }
    };
    if arguments.decision_table && matches!(product, Product::Json | Product::Page) {
        return Err(Failure::Job("a decision table is written as text, .csv or .xlsx".into()));
    }
    Ok(product)
}

pub fn saved_tests(path: &Path) -> Result<Vec<Trace>, ReadError> {
    let file = TextFile::open(path, &mut Sources::default())?;
    read_tests(&file.text).map_err(|error| ReadError::in_file(path, error.to_string()))
}

/// Tests of which there are only the data.
struct Collected<'a>(&'a Questionnaire, &'a Path, audit::Options<'a>);

impl Existing for Collected<'_> {
    fn meet(&self, _: &Interviewer<'_>, conditions: Statement<'_>) -> Result<Vec<bool>, ReadError> {
        Ok(audit::covered(self.0, self.1, &self.2, conditions)?
            .into_iter()
            .map(|count| count > 0)
            .collect())
    }
}

pub fn run(arguments: &Arguments) -> Result<Status, Failure> {
    let Arguments { common, tuning, reading, given, .. } = arguments;
    let (destination, product) = (arguments.output.as_deref(), product(arguments)?);
    let criteria = if arguments.cover.is_empty() && tuning.around.is_some() {
        vec![Criterion::Around]
    } else {
        arguments.cover.clone()
    };
    tuning.fit(&criteria)?;
    let inputs =
        [Some(&arguments.form), given.as_ref(), tuning.around.as_ref()].into_iter().flatten();
    output::protect(
        destination,
        common.files().chain(reading.files()).chain(inputs.map(PathBuf::as_path)),
    )?;
    let loaded = common.load(&arguments.form)?;
    let existing: Option<Box<dyn Existing>> = match given {
        Some(path) if ending(path) == "json" => Some(Box::new(saved_tests(path)?)),
        Some(path) => Some(Box::new(Collected(
            &loaded.form,
            path,
            audit::Options { lists: false, ..reading.options(common, &loaded) },
        ))),
        None => None,
    };
    let failing = tuning.around.as_deref().map(saved_tests).transpose()?.unwrap_or_default();
    let options = Options {
        seed: if criteria.contains(&Criterion::Random) {
            common.seed()
        } else {
            common.steady_seed()
        },
        profile: loaded.profile.as_ref(),
        only: loaded.only.as_ref(),
        given: existing.map(Into::into),
        skip_self_loops: tuning.skip_self_loops,
        strength: tuning.strength.unwrap_or(Strength::Of(2)),
        max_length: tuning.max_length,
        per_route: tuning.per_route,
        probability: tuning.probability,
        by_cost: tuning.by_cost,
        limit: tuning.limit.map(|limit| limit.get() as usize),
        failing,
        ..Options::new(&criteria, common.today().day())
    };
    let plan = plan::plan(&loaded.form, &options).map_err(|error| match error {
        PlanError::Given(error) => Failure::Read(error),
        PlanError::Generate(error) => super::generate::failure(&loaded.form, None, error),
        other => Failure::Job(other.to_string()),
    })?;
    write(arguments, product, &plan)?;
    Ok(Status::Fine)
}

fn write(arguments: &Arguments, product: Product, plan: &Plan<'_>) -> Result<(), Failure> {
    let (destination, is_table) = (arguments.output.as_deref(), arguments.decision_table);
    let text = |shown| render::plan::text(plan, shown, arguments.all);
    let bytes = match product {
        Product::Text => Ok(text(if is_table { Shown::Decisions } else { Shown::Steps }).into()),
        Product::Json => Ok(format!("{:#}\n", render::plan::json(plan)).into()),
        Product::Csv if is_table => render::plan::decision_table(&plan.decisions()).csv(),
        Product::Csv => render::plan::data(plan),
        Product::Workbook if is_table => render::plan::decision_table(&plan.decisions()).xlsx(),
        Product::Workbook => render::plan::script(plan).xlsx(),
        Product::Page => {
            render::plan::page(plan).map(String::into_bytes).map_err(std::io::Error::other)
        }
    };
    output::write_bytes(
        destination,
        bytes.map_err(|error| Failure::writing(destination, &error))?,
    )?;
    match destination {
        Some(_) if arguments.format == Format::Json && product != Product::Json => {
            output::write_json(None, &render::plan::json(plan))
        }
        Some(path) => {
            eprintln!("{}wrote {}", text(Shown::Summary), path.display());
            Ok(())
        }
        None => Ok(()),
    }
}
