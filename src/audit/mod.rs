//! Data against the routing: what is wrong in it, and what it never tried.
//!
//! A [`Case`] binds a dataset's fields to a circuit's cells. Each thread has a [`Judge`], which
//! [replays](replay) a batch of rows in the evaluator, lists the [`faults`] where the two differ, and
//! folds those of a [break-off](unreached) into one. A [ledger](ledger) and [counters](count) keep
//! the totals.

mod binding;
mod case;
mod compare;
mod count;
mod day;
// The tests take interviews through it.
#[cfg_attr(not(feature = "internals"), allow(dead_code))]
mod enter;
mod faults;
mod hints;
mod judge;
mod ledger;
mod menu;
mod observe;
mod replay;
mod stream;
mod unreached;
mod violation;

pub use count::{Route, Routes, SectionRoutes, Taken};
#[cfg(feature = "internals")]
pub use enter::{Entered, enter};
pub use observe::{Observed, observe};
pub use violation::{Group, Kind, Stratum, Violation};

use crate::circuit::{Circuit, Purpose, Setting, Term, Today};
use crate::coverage::{self, Coverage, Status, Target, targets};
use crate::data::{DataFile, Dataset, ReadingOptions};
use crate::model::{Expr, Profile, Questionnaire, Witness};
use crate::read::ReadError;
use crate::solve::Solver;
use case::Case;
use count::{RouteCounter, TargetCounter};
use judge::Judge;
use stream::Worker;

#[derive(Clone, Debug)]
pub struct Options<'a> {
    /// The day of the interviews, for rows that do not record theirs.
    pub today: Today,
    /// Only rows for which this holds.
    pub only: Option<&'a Expr>,
    /// Says how likely each route is.
    pub profile: Option<&'a Profile>,
    pub reading: ReadingOptions,
    /// The column with each interview's date, if it is not one of the usual ones.
    pub date_column: Option<String>,
    /// The column by whose values the violations are split.
    pub by: Option<String>,
    /// Whether to fill [`Audit::violations`], which takes memory in proportion to them.
    pub lists: bool,
}

impl Options<'_> {
    pub fn new(today: Today) -> Self {
        let reading = ReadingOptions::default();
        Self { today, only: None, profile: None, reading, date_column: None, by: None, lists: true }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Audit {
    /// Of the main file. They outnumber the interviews if some are instances of an instrument.
    pub rows: u64,
    pub interviews: u64,
    /// Those with a violation.
    pub faulty_interviews: u64,
    /// In order of rows.
    pub violations: Vec<Violation>,
    /// In document order.
    pub groups: Vec<Group>,
    /// Soft checks that failed. They are not violations.
    pub warnings: Vec<Group>,
    /// By the values of [`Options::by`], in order.
    pub strata: Vec<Stratum>,
    /// Cells that could not be judged, for want of a value that the data does not hold.
    pub unjudged: u64,
    /// Questions that have no column, and columns that have no item.
    pub absent_columns: Vec<String>,
    pub extra_columns: Vec<String>,
    /// What was assumed in reading the data.
    pub notes: Vec<String>,
    pub coverage: Coverage,
    /// By tally of the coverage: how often it was met, counting every row of a loop.
    pub times: Vec<u64>,
    /// By item, counting every row too.
    pub answered: Vec<u64>,
    pub gaps: Vec<Gap>,
    pub routes: Routes,
}

/// Something that no interview met, and one that would.
#[derive(Clone, Debug)]
pub struct Gap {
    pub target: Target,
    /// Only the answers that matter.
    pub witness: Witness,
}

impl Audit {
    pub fn violation_count(&self) -> u64 {
        self.groups.iter().map(|group| group.count).sum()
    }
}

pub fn audit(
    form: &Questionnaire,
    data: impl Into<DataFile>,
    options: &Options<'_>,
) -> Result<Audit, ReadError> {
    let data = Dataset::open(form, &data.into(), &options.reading)?;
    let mut circuit = binding::circuit_for(form, &data, options)?;
    let targets = targets(&circuit);
    let counter = TargetCounter::new(&mut circuit, &targets);
    let judged = || {
        let routes = RouteCounter::new(&circuit, count::expected_routes(form, options));
        run(circuit, &data, options, counter, routes)
    };
    let (judged, feasible) = rayon::join(judged, || count::feasible_routes(form, options));
    let (mut audit, counter) = judged?;
    feasible.into_iter().for_each(|counts| audit.routes.set_feasible(counts));

    let setting = Setting::new(Purpose::Prove { passes: 0 }, Today::Fixed(options.today.day()));
    let mut solver = Solver::new(form, Setting { only: options.only, is_certain: true, ..setting });
    audit.coverage = Coverage::new(&mut solver, targets.into_iter().zip(counter.interviews));
    audit.gaps = gaps(&mut solver, &audit.coverage);
    Ok(Audit { times: counter.times, answered: counter.answered, ..audit })
}

/// Questions first, then answers, then branches.
fn gaps(solver: &mut Solver<'_>, coverage: &Coverage) -> Vec<Gap> {
    let open = coverage.tallies.iter().filter(|tally| tally.status == Status::Gap);
    let found = open.filter_map(|tally| {
        Some((tally.target.clone(), coverage::find(solver, &tally.target).found()?))
    });
    let (targets, respondents): (Vec<_>, Vec<_>) = found.unzip();
    let witnesses = solver
        .steps_of(&respondents)
        .into_iter()
        .map(|steps| Witness { steps, ..Witness::default() });
    let mut gaps: Vec<Gap> = targets
        .into_iter()
        .zip(witnesses)
        .map(|(target, witness)| Gap { target, witness })
        .collect();
    gaps.sort_by_key(|gap| gap.target.criterion() as u8);
    gaps
}

/// How many of a file's interviews meet each of some conditions, which are stated for the circuit
/// that fits the file.
pub fn covered(
    form: &Questionnaire,
    data: impl Into<DataFile>,
    options: &Options<'_>,
    conditions: impl FnOnce(&mut Circuit<'_>) -> Vec<Term>,
) -> Result<Vec<u64>, ReadError> {
    let data = Dataset::open(form, &data.into(), &options.reading)?;
    let mut circuit = binding::circuit_for(form, &data, options)?;
    let counter = TargetCounter::of_conditions(&conditions(&mut circuit));
    let routes = RouteCounter::new(&circuit, Vec::new());
    Ok(run(circuit, &data, options, counter, routes)?.1.interviews)
}

/// An audit but for its coverage, and the counts for that.
fn run<'a>(
    circuit: Circuit<'a>,
    data: &'a Dataset<'a>,
    options: &'a Options<'a>,
    counter: TargetCounter,
    routes: RouteCounter,
) -> Result<(Audit, TargetCounter), ReadError> {
    let by = options.by.as_ref().map(|by| data.field_named(by, "--by")).transpose()?;
    let mut case = Case::new(circuit, data, options)?;
    let judge = Judge::new(&case, counter.terms().chain(routes.terms()));
    let ledger = ledger::Ledger::new(by, options.lists);
    let mut worker = Worker { judge, ledger, counter, routes };
    case.settle(&mut worker.judge)?;
    let (Worker { ledger, counter, routes, .. }, tracker) = stream::judge_all(&case, worker)?;
    let routes = routes.finish(case.circuit.form, tracker);
    Ok((Audit { routes, ..ledger.into_audit(&case) }, counter))
}
