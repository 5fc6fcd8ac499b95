//! A short list of test interviews that provably covers what was asked for.
//!
//! A [criterion](criteria) lists [aims](aim). A small questionnaire gets the fewest answers that
//! meet them, as a [tour] of its state graph; a large one gets [packed](pack) interviews. Either
//! way each interview is then [replayed](replay) step by step, and only what survives that counts.

pub(crate) mod aim;
mod bank;
mod cover;
pub(crate) mod criteria;
mod given;
mod pack;
mod replay;
pub(crate) mod tour;
mod views;

pub use criteria::Criterion;
pub use given::{Existing, Statement};
pub use replay::make_room;
pub use views::{Decisions, Screen};

use std::rc::Rc;

use crate::circuit::{Purpose, Setting, Today};
use crate::coverage::{Share, Status};
use crate::model::{Expr, ItemId, Profile, Questionnaire};
use crate::solve::Solver;
use crate::states::StateGraph;
use crate::trace::{Interviewer, Trace};
use aim::Aim;
use cover::Cover;

const MOST_AIMS: usize = 2_000_000;
/// The rows of a loop without a maximum, and the jumps back, that a packed interview may use.
const PACKED_ROWS: u32 = 3;
const PACKED_PASSES: u32 = 6;

/// How many answers `pairs` combines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strength {
    /// Combinations of this many answers.
    Of(usize),
    /// Combinations of all the routing answers.
    All,
}

#[derive(Clone)]
pub struct Options<'a> {
    /// None stands for [`Criterion::DEFAULT`].
    pub criteria: Vec<Criterion>,
    pub today: f64,
    pub seed: u64,
    pub profile: Option<&'a Profile>,
    pub only: Option<&'a Expr>,
    /// Tests that exist already. What they cover is not planned again.
    pub given: Option<Rc<dyn Existing + 'a>>,
    /// Leave out the answers that only return to the same question.
    pub skip_self_loops: bool,
    pub strength: Strength,
    /// For `paths`: the most questions in one, and whether one way per route will do.
    pub max_length: Option<usize>,
    pub per_route: bool,
    /// For `likely`: the share of respondents to account for, and whether to rank by cost too.
    pub probability: Option<f64>,
    pub by_cost: bool,
    /// The most interviews of `likely`, `paths` and `random`.
    pub limit: Option<usize>,
    /// For `around`.
    pub failing: Vec<Trace>,
}

impl Options<'_> {
    pub fn new(criteria: &[Criterion], today: f64) -> Self {
        Self {
            criteria: criteria.to_vec(),
            today,
            seed: 0,
            profile: None,
            only: None,
            given: None,
            skip_self_loops: false,
            strength: Strength::Of(2),
            max_length: None,
            per_route: false,
            probability: None,
            by_cost: false,
            limit: None,
            failing: Vec::new(),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum PlanError {
    #[error("there are too many {0} to plan; {1}")]
    TooMany(&'static str, &'static str),
    #[error("interview {0} of those to plan around does not fit this questionnaire: {1}")]
    Misfit(usize, crate::trace::Disagreement),
    #[error(transparent)]
    Generate(#[from] crate::generate::GenerateError),
    #[error(transparent)]
    Given(#[from] crate::read::ReadError),
}

#[derive(Debug)]
pub struct Plan<'f> {
    /// Those that were asked for. `shares` has those too that come with them.
    pub criteria: Vec<Criterion>,
    pub shares: Vec<(Criterion, Share)>,
    /// What is infeasible or undecided.
    pub left_out: Vec<LeftOut>,
    /// How many aims the existing tests meet. They count as covered.
    pub given: usize,
    pub interviews: Vec<Planned>,
    /// No fewer interviews can cover the same.
    pub lower_bound: Option<usize>,
    /// No fewer answers can.
    pub is_minimal: bool,
    pub notes: Vec<&'static str>,
    /// Has room for every interview.
    pub interviewer: Interviewer<'f>,
}

#[derive(Clone, Debug)]
pub struct Planned {
    pub trace: Trace,
    /// Of a respondent's going this way, where that is known.
    pub probability: Option<f64>,
    /// As a jump to the end names it.
    pub outcome: Option<String>,
}

#[derive(Clone, Debug)]
pub struct LeftOut {
    pub criterion: Criterion,
    pub item: ItemId,
    pub status: Status,
    pub words: String,
}

impl Plan<'_> {
    /// Over the criteria that were asked for.
    pub fn total(&self) -> Share {
        let asked = self.shares.iter().filter(|(criterion, _)| self.criteria.contains(criterion));
        asked.fold(Share::default(), |sum, (_, share)| Share {
            covered: sum.covered + share.covered,
            feasible: sum.feasible + share.feasible,
            infeasible: sum.infeasible + share.infeasible,
            undecided: sum.undecided + share.undecided,
        })
    }

    pub fn answers(&self) -> usize {
        self.interviews.iter().map(|planned| planned.trace.answers()).sum()
    }
}

/// What a criterion that makes interviews of its own has made.
#[derive(Debug, Default)]
pub(crate) struct Made {
    traces: Vec<Trace>,
    /// By trace, if they are known.
    probabilities: Vec<f64>,
    infeasible: usize,
    undecided: usize,
    left_out: Vec<(ItemId, Status, String)>,
    /// How many targets the traces cover, if not one each.
    covered: Option<usize>,
    note: Option<&'static str>,
}

/// What the criteria share.
pub(crate) struct Planner<'a, 'f> {
    options: &'a Options<'f>,
    solver: Solver<'f>,
    interviewer: Interviewer<'f>,
}

impl Planner<'_, '_> {
    fn cover(&mut self, aims: &[&dyn Aim]) -> Cover {
        if aims.is_empty() {
            return Cover::default();
        }
        let (seed, circuit) = (self.options.seed, self.solver.circuit_mut(0));
        if circuit.plainness().is_empty() {
            let tour = tour::tour(&mut self.interviewer, aims);
            return tour.unwrap_or_else(|| pack::pack(&mut self.solver, aims, seed));
        }
        // Codes are made up, and calculations overruled, only for what cannot be met otherwise.
        let setting = Setting { is_plain: true, ..circuit.setting.clone() };
        let mut solver = Solver::starting_with(circuit.form, setting, PACKED_ROWS, PACKED_PASSES);
        pack::pack(&mut solver, aims, seed)
            .completed(aims, |rest| pack::pack(&mut self.solver, rest, seed))
    }

    /// Marks that give each choice, and each class of numbers, an edge of its own.
    fn answer_marks(&mut self) -> Vec<(crate::circuit::Term, u32)> {
        let answers = criteria::targets::answers(&self.interviewer.circuit, false);
        tour::marks(&mut self.interviewer.circuit, answers.iter().map(|aim| &**aim))
    }
}

/// The criteria that were asked for, and all that are covered. Loops come with any that is about
/// routing, and slips with the default.
fn criteria_of(form: &Questionnaire, options: &Options<'_>) -> (Vec<Criterion>, Vec<Criterion>) {
    let mut asked = if options.criteria.is_empty() {
        Criterion::DEFAULT.to_vec()
    } else {
        options.criteria.clone()
    };
    asked.sort_unstable();
    asked.dedup();
    let is_routing =
        asked.iter().any(|one| matches!(one, Criterion::Branches | Criterion::Boundaries));
    let has_loops = form.items().any(|(_, item)| item.as_loop().is_some());
    let more = [
        (is_routing && has_loops, Criterion::Loops),
        (options.criteria.is_empty(), Criterion::Slips),
    ];
    let more = more.into_iter().filter(|(comes, more)| *comes && !asked.contains(more));
    let all = asked.iter().copied().chain(more.map(|(_, more)| more)).collect();
    (asked, all)
}

pub fn plan<'f>(form: &'f Questionnaire, options: &Options<'f>) -> Result<Plan<'f>, PlanError> {
    let setting = Setting {
        profile: options.profile,
        only: options.only,
        is_certain: true,
        ..Setting::new(Purpose::Run, Today::Fixed(options.today))
    };
    let solver = Solver::starting_with(form, setting.clone(), PACKED_ROWS, PACKED_PASSES);
    let mut planner = Planner { options, solver, interviewer: Interviewer::new(form, setting) };
    let (asked, all) = criteria_of(form, options);
    let mut aims = Vec::new();
    for &criterion in &all {
        aims.extend(criterion.aims(&mut planner)?.into_iter().map(|aim| (criterion, aim)));
    }
    let is_given = given::met(
        options.given.as_deref(),
        &mut planner.interviewer,
        &aims.iter().map(|(_, aim)| &**aim).collect::<Vec<_>>(),
    )?;
    let open: Vec<usize> = (0..aims.len()).filter(|&aim| !is_given[aim]).collect();
    let wanted: Vec<&dyn Aim> = open.iter().map(|&aim| &*aims[aim].1).collect();
    let cover = planner.cover(&wanted);
    let (traces, is_met) = replay::confirm(&mut planner.interviewer, &cover.interviews, &wanted);

    let mut statuses = vec![Status::Covered; aims.len()];
    open.iter()
        .zip(is_met)
        .filter(|(_, is_met)| !is_met)
        .for_each(|(&aim, _)| statuses[aim] = Status::Undecided);
    cover.infeasible.iter().for_each(|&nth| statuses[open[nth]] = Status::Infeasible);
    let is_intact = traces.len() == cover.interviews.len();
    let mut parts = vec![Made { traces, ..Made::default() }];
    let (mut shares, mut left_out) = (Vec::new(), Vec::new());
    for &criterion in &all {
        let own = aims.iter().zip(&statuses).filter(|((own, _), _)| *own == criterion);
        let mut made = criterion
            .interviews(&mut planner)?
            .unwrap_or_else(|| tally(form, own.map(|((_, aim), &status)| (&**aim, status))));
        let covered = made.covered.unwrap_or(made.traces.len());
        shares.push((
            criterion,
            Share {
                covered,
                feasible: covered,
                infeasible: made.infeasible,
                undecided: made.undecided,
            },
        ));
        left_out.extend(made.left_out.drain(..).map(|(item, status, words)| LeftOut {
            criterion,
            item,
            status,
            words,
        }));
        parts.push(made);
    }
    let is_cover =
        parts[1..].iter().all(|made| made.traces.is_empty()) && is_intact && !wanted.is_empty();
    let notes = parts.iter().filter_map(|made| made.note).collect();
    let interviews = planned(&mut planner, parts);
    Ok(Plan {
        criteria: asked,
        shares,
        left_out,
        given: aims.len() - open.len(),
        interviews,
        lower_bound: is_cover.then_some(cover.lower_bound),
        is_minimal: is_cover && cover.is_minimal,
        notes,
        interviewer: planner.interviewer,
    })
}

fn tally<'a>(form: &Questionnaire, aims: impl Iterator<Item = (&'a dyn Aim, Status)>) -> Made {
    /// Of one criterion. Infeasible pairs can run to millions.
    const MOST_LISTED: usize = 1_000;
    let (mut made, mut covered) = (Made::default(), 0);
    for (aim, status) in aims {
        let count = match status {
            Status::Covered => &mut covered,
            Status::Infeasible => &mut made.infeasible,
            Status::Gap | Status::Undecided => &mut made.undecided,
        };
        *count += 1;
        if status == Status::Undecided || status == Status::Infeasible && *count <= MOST_LISTED {
            made.left_out.push((aim.item(), status, aim.describe(form)));
        }
    }
    Made { covered: Some(covered), ..made }
}

/// The interviews of all criteria, each with its probability and outcome.
fn planned(planner: &mut Planner<'_, '_>, parts: Vec<Made>) -> Vec<Planned> {
    let marks = planner.answer_marks();
    let ways =
        StateGraph::whole(&mut planner.interviewer, &marks).filter(StateGraph::has_exact_answers);
    let interviewer = &planner.interviewer;
    let mut interview = interviewer.interview();
    interview.include(interviewer.circuit.outcomes.iter().map(|&(_, ends)| ends));
    let each = parts.into_iter().flat_map(|made| {
        made.traces
            .into_iter()
            .zip(made.probabilities.into_iter().map(Some).chain(std::iter::repeat(None)))
    });
    let planned = each.map(|(trace, known)| {
        let chance = |ways: &StateGraph| Some(ways.chance(&ways.way_of(interviewer, &trace)?));
        let has_outcome =
            !interviewer.circuit.outcomes.is_empty() && interview.replay(&trace).is_ok();
        let outcome = has_outcome.then(|| interview.outcome()).flatten().map(str::to_owned);
        Planned { probability: known.or_else(|| ways.as_ref().and_then(chance)), outcome, trace }
    });
    planned.collect()
}
