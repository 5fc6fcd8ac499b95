//! How long and how tangled a questionnaire is.
//!
//! Where its [state graph](crate::states) fits, everything is exact: [counts](small) and
//! [chances](chain). Otherwise routes come from a [decision diagram](crate::coverage::routes), and chances from
//! [simulation](simulate).

mod chain;
mod duration;
mod extremes;
mod figure;
mod simulate;
mod small;

pub use figure::{Figure, Respondents};

pub use crate::coverage::routes::{Count, Routes};

use num_bigint::BigUint;

use crate::circuit::{Purpose, Setting, Today};
use crate::coverage::routes::{RouteSet, Unrolled, sections};
use crate::coverage::{self, Criterion};
use crate::model::{Expr, ItemId, Profile, Questionnaire};
use crate::plan::aim::{Aim, Aims};
use crate::plan::criteria::targets;
use crate::plan::tour::marks;
use crate::routing::RoutingGraph;
use crate::solve::{Goal, Solver};
use crate::states::StateGraph;
use crate::trace::{Interviewer, Trace};

/// The outcome of an interview for which no jump names one.
pub const COMPLETE: &str = "complete";
/// Steps for counting routes.
const BUDGET: usize = 6_000_000;

#[derive(Clone, Debug)]
pub struct Options<'a> {
    pub today: f64,
    pub seed: u64,
    pub profile: Option<&'a Profile>,
    pub only: Option<&'a Expr>,
    /// How many to simulate, where chances cannot be exact.
    pub interviews: u64,
}

impl Options<'_> {
    pub fn new(today: f64) -> Self {
        Self { today, seed: 0, profile: None, only: None, interviews: 10_000 }
    }
}

/// The shortest or the longest interview.
#[derive(Clone, Debug)]
pub struct Extreme {
    /// Of the example.
    pub questions: usize,
    /// No interview goes beyond this. If it differs, the truth lies between the two.
    pub bound: usize,
    pub ways: Option<BigUint>,
    pub example: Trace,
}

#[derive(Clone, Debug)]
pub struct Rarest {
    pub words: String,
    /// That an interview takes it.
    pub chance: Figure,
    /// Feasible branches that no simulated interview took.
    pub unseen: usize,
}

impl Rarest {
    /// How many random interviews see it with 95% certainty, and whether it takes even more.
    pub fn interviews(&self) -> (f64, bool) {
        let chance = self
            .chance
            .interval
            .filter(|_| self.unseen > 0)
            .map_or(self.chance.value, |[_, high]| high);
        ((0.05_f64.ln() / (-chance).ln_1p()).ceil().max(1.0), self.unseen > 0)
    }
}

#[derive(Clone, Debug)]
pub struct Stats {
    /// McCabe's, for the whole and then for each section of `routes`.
    pub complexity: Vec<usize>,
    pub routes: Routes,
    /// `None` if nobody is known to finish; for the longest, also if routes are not bounded.
    pub shortest: Option<Extreme>,
    pub longest: Option<Extreme>,
    /// Everybody, and then each outcome if there are several. Empty if nobody finishes.
    pub respondents: Vec<Respondents>,
    pub rarest: Option<Rarest>,
    /// How many interviews the chances rest on, unless they are exact.
    pub simulated: Option<u64>,
}

/// What the figures are worked out from.
struct Counter<'f> {
    unrolled: Unrolled<'f>,
    solver: Solver<'f>,
    branches: Aims,
    graph: Option<StateGraph>,
    /// Where there is no graph, and nothing jumps back.
    routes: Option<RouteSet>,
}

impl<'f> Counter<'f> {
    fn new(form: &'f Questionnaire, options: &Options<'f>) -> Self {
        let purpose = Purpose::Prove { passes: 0 };
        let setting = Setting {
            profile: options.profile,
            only: options.only,
            ..Setting::new(purpose, Today::Fixed(options.today))
        };
        let mut solver = Solver::new(form, setting.clone());
        let mut unrolled = Unrolled::new(&mut solver, setting);
        let Unrolled { interviewer, open } = &mut unrolled;
        let circuit = &mut interviewer.circuit;
        let branches = targets::branches(circuit);
        let classes: Vec<_> = targets::of(circuit, Criterion::Answers)
            .filter(|answer| matches!(answer, coverage::Target::Value(..)))
            .collect();
        let marks = marks(
            circuit,
            branches.iter().map(|aim| &**aim).chain(classes.iter().map(|class| class as &dyn Aim)),
        );
        let graph = open.is_empty().then(|| StateGraph::whole(interviewer, &marks)).flatten();
        Self { unrolled, solver, branches, graph, routes: None }
    }

    fn routes(&mut self) -> Routes {
        let circuit = &self.unrolled.interviewer.circuit;
        let form = circuit.form;
        let counted = |graph: &StateGraph| {
            let within = |items: std::ops::RangeInclusive<ItemId>| {
                small::routes(graph, |cell| items.contains(&circuit.cell(cell).item))
            };
            let each = sections(form).map(|id| Some((id, within(id..=form.last_inside(id))?)));
            Some(Routes {
                whole: within(ItemId(0)..=ItemId(u32::MAX))?,
                sections: each.collect::<Option<_>>()?,
            })
        };
        if let Some(routes) = self.graph.as_ref().and_then(counted) {
            return routes;
        } else if circuit.jumps_back {
            let goes_round = StateGraph::likeliest(&mut self.unrolled.interviewer, &[]).has_cycle();
            let whole = if goes_round { Count::Unbounded(None) } else { Count::Unknown };
            return Routes {
                whole,
                sections: sections(form).map(|id| (id, Count::Unknown)).collect(),
            };
        }
        let (routes, set) = self.unrolled.count(&sections(form).collect::<Vec<_>>(), BUDGET);
        self.routes = Some(set);
        routes
    }

    fn extremes(
        &mut self,
        is_bounded: bool,
        mut seen: [Option<(usize, Trace)>; 2],
    ) -> [Option<Extreme>; 2] {
        if let Some(graph) = &self.graph {
            return [
                small::shortest(&self.unrolled.interviewer, graph),
                small::longest(&self.unrolled.interviewer, graph),
            ];
        }
        let Interviewer { circuit, script } = &self.unrolled.interviewer;
        let mut solver = self.routes.is_some().then(|| Solver::of(circuit.clone()));
        [false, true].map(|is_longest| {
            if is_longest && !is_bounded {
                return None;
            }
            let (bound, found) =
                self.routes.as_mut().zip(solver.as_mut()).map_or((0, None), |(routes, solver)| {
                    extremes::extreme(routes, solver, script, is_longest)
                });
            let (questions, example) = match found {
                Some(found) => return Some(found),
                None => seen[usize::from(is_longest)].take()?,
            };
            Some(Extreme {
                questions,
                bound: if is_longest { bound } else { bound.min(questions) },
                ways: None,
                example,
            })
        })
    }

    fn exact_chances(&self, seconds: &[f64]) -> Option<(Vec<Respondents>, Option<Rarest>)> {
        let (circuit, graph) = (
            &self.unrolled.interviewer.circuit,
            self.graph.as_ref().filter(|graph| graph.has_exact_chances())?,
        );
        if graph.edges().next().is_none() {
            return Some((Vec::new(), None));
        }
        let mut chances = Vec::new();
        for (branch, mark) in self
            .branches
            .iter()
            .zip(0..)
            .filter(|(_, mark)| graph.edges().any(|(_, edge)| edge.marks.contains(mark)))
        {
            chances.push((chain::chance_of(graph, |_, edge| edge.marks.contains(&mark))?, branch));
        }
        let rarest = chances.into_iter().min_by(|one, other| one.0.total_cmp(&other.0));
        let rarest = rarest.map(|(chance, branch)| Rarest {
            words: branch.describe(circuit.form),
            chance: Figure::exact(chance),
            unseen: 0,
        });
        Some((chain::by_outcome(circuit, graph, seconds)?, rarest))
    }

    /// From how many of some interviews took each branch.
    fn rarest(&mut self, counts: &[u64], interviews: u64) -> Option<Rarest> {
        let form = self.unrolled.interviewer.circuit.form;
        let feasible = self.branches.iter().zip(counts).filter(|&(branch, &count)| {
            count > 0
                || self
                    .solver
                    .find(|circuit| branch.ways(circuit).into_iter().map(Goal::finishing).collect())
                    .found()
                    .is_some()
        });
        let feasible: Vec<_> = feasible.collect();
        let &(branch, &count) = feasible.iter().min_by_key(|(_, count)| **count)?;
        let unseen = feasible.iter().filter(|(_, count)| **count == 0).count();
        Some(Rarest {
            words: branch.describe(form),
            chance: Figure::share(count as f64, interviews as f64),
            unseen,
        })
    }
}

pub fn stats<'f>(form: &'f Questionnaire, options: &Options<'f>) -> Stats {
    let mut counter = Counter::new(form, options);
    let (routes, graph) = (counter.routes(), RoutingGraph::new(form));
    let complexity = [None]
        .into_iter()
        .chain(sections(form).map(Some))
        .map(|section| graph.complexity(form, section))
        .collect();
    let seconds: Vec<f64> = form.items().map(|(_, item)| duration::seconds(item)).collect();
    let (mut simulated, mut seen) = (None, [None, None]);
    let (respondents, rarest) = counter.exact_chances(&seconds).unwrap_or_else(|| {
        let Ok(run) = simulate::simulate(form, options, &counter.branches, &seconds) else {
            return (Vec::new(), None);
        };
        (simulated, seen) = (Some(options.interviews), run.extremes);
        (run.respondents, counter.rarest(&run.branches, options.interviews))
    });
    let [shortest, longest] =
        counter.extremes(matches!(routes.whole, Count::Exact(_) | Count::AtMost(_)), seen);
    Stats { complexity, routes, shortest, longest, respondents, rarest, simulated }
}
