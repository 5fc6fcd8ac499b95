//! Finds a respondent who meets a goal, or proves that there is none.
//!
//! Take "`spouse_age` is asked, and `marital` is divorced".
//!
//! 1. The [pool](pool) of respondents met so far is searched. That settles most goals.
//! 2. Otherwise the goal is [encoded](encode) with the slots that it reads: `marital` is answered
//!    only if asked, which needs `age >= 17`, and `age` lies from 0 to 120. Choices are bits, and so
//!    are bounds on numbers. The SAT solver picks bits, and the [simplex] checks that the bounds
//!    among them can hold. If nothing can, that is a proof: the encoding only ever leaves things out.
//! 3. The answers that [support](support) the goal are pinned, and the evaluator runs 64 random
//!    respondents with them. Only one who really gets there counts as found.
//! 4. If none does, the obstacle that they met, or the true result of a function that was left
//!    free, is added to the encoding, and the search goes on within a budget of steps.
//!
//! Loops and backward jumps are unrolled a little at first, and further only for goals that need it.

mod encode;
mod level;
mod linear;
mod logic;
mod pool;
mod query;
mod refine;
mod simplex;
mod support;
mod witness;

use std::collections::BTreeMap;

use level::{Aim, Finding, Level};
pub use query::Reason;
pub use witness::step;

use crate::circuit::{Cause, Circuit, Moment, Purpose, Setting, SlotId, Term};
use crate::interview::{Batch, LANES, Lanes, each_lane, has_lane};
use crate::model::{ItemId, Passes, Questionnaire};

/// How many rows of a loop are unrolled, step by step, and how many further passes.
const ROWS: [u32; 4] = [2, 5, 13, 40];
const PASSES: [u32; 4] = [0, 1, 3, 8];
/// How often loops are unrolled further merely because a text may need more rows.
const MOST_HUNCHES: usize = 2;
/// No more unrollings are made once they have this many cells between them.
const MOST_CELLS: usize = 30_000;

/// Slots from which a questionnaire counts as long.
const LONG: usize = 800;

/// The step that each loop has been unrolled to, where it is not the first. `None` is for passes.
type Depth = BTreeMap<Option<ItemId>, usize>;

/// An interview in which all of `holds` do, and which passes everything `before` a moment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Goal {
    pub holds: Vec<Term>,
    pub before: Moment,
}

impl Goal {
    pub fn at(before: Moment, holds: impl IntoIterator<Item = Term>) -> Self {
        Self { holds: holds.into_iter().collect(), before }
    }

    pub fn finishing(holds: impl IntoIterator<Item = Term>) -> Self {
        Self::at(Moment::END, holds)
    }
}

#[derive(Clone, Debug)]
pub enum Outcome {
    Found(Respondent),
    Impossible(Proof),
    Undecided(Doubt),
}

impl Outcome {
    pub fn found(self) -> Option<Respondent> {
        if let Self::Found(respondent) = self { Some(respondent) } else { None }
    }

    pub fn is_impossible(&self) -> bool {
        matches!(self, Self::Impossible(_))
    }
}

/// Somebody whom the evaluator has taken to a goal. [`Solver::replay`] shows their answers.
#[derive(Clone, Debug)]
pub struct Respondent {
    pub level: usize,
    run: usize,
    pub lane: usize,
    /// The goal that they meet.
    pub goal: Goal,
    /// The first moment that they do not get past.
    pub stop: Moment,
}

impl Respondent {
    /// The same for the same person, whatever goal they were found for.
    pub fn id(&self) -> (usize, usize, usize) {
        (self.level, self.run, self.lane)
    }
}

/// Goals that nobody meets. [`Solver::reasons`] says why.
#[derive(Clone, Debug)]
pub struct Proof {
    pub level: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    Opaque,
    TooHard,
    TooDeep,
}

impl std::fmt::Display for Doubt {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(match self {
            Self::Opaque => {
                "it depends on a calculation that can be tried out but not reasoned about"
            }
            Self::TooHard => "its conditions took more steps than the budget allows",
            Self::TooDeep => "it may need more rows or more jumps back than were tried",
        })
    }
}

pub struct Solver<'f> {
    form: &'f Questionnaire,
    setting: Setting<'f>,
    levels: Vec<Level<'f>>,
    /// By level.
    depths: Vec<Depth>,
    /// The rows, and the further passes, of the first unrolling.
    least: (u32, u32),
}

impl<'f> Solver<'f> {
    /// The setting's rows and passes are the solver's to choose.
    pub fn new(form: &'f Questionnaire, setting: Setting<'f>) -> Self {
        Self::starting_with(form, setting, ROWS[0], PASSES[0])
    }

    /// A solver whose first unrolling has room for more than the usual.
    pub fn starting_with(
        form: &'f Questionnaire,
        setting: Setting<'f>,
        rows: u32,
        passes: u32,
    ) -> Self {
        let least = (rows, passes);
        let mut solver = Self { form, setting, levels: Vec::new(), depths: Vec::new(), least };
        solver.unroll(Depth::new());
        solver
    }

    /// A solver for one circuit as it is, which must not be one that the evaluator repeats.
    pub fn of(circuit: Circuit<'f>) -> Self {
        Self {
            form: circuit.form,
            setting: circuit.setting.clone(),
            levels: vec![Level::new(circuit)],
            depths: Vec::new(),
            least: (0, 0),
        }
    }

    /// A level with at least some depth, if it can be had.
    fn unroll(&mut self, depth: Depth) -> Option<usize> {
        let covers = |known: &Depth| {
            known.get(&None) == depth.get(&None)
                && depth.iter().all(|(repeat, step)| known.get(repeat) >= Some(step))
        };
        if let Some(known) = self.depths.iter().position(covers) {
            return Some(known);
        }
        let size: usize = self
            .levels
            .iter()
            .map(|level| level.circuit.cells.len().max(level.circuit.slots.len()))
            .sum();
        let at_step = |steps: [u32; 4], least: u32, step: usize| {
            [least].into_iter().chain(steps.into_iter().filter(|&more| more > least)).nth(step)
        };
        let (rows, passes) = self.least;
        let passes = at_step(PASSES, passes, depth.get(&None).copied().unwrap_or(0))
            .filter(|_| size < MOST_CELLS)?;
        let purpose = if self.setting.purpose == Purpose::GoBack {
            Purpose::GoBack
        } else {
            Purpose::Prove { passes }
        };
        let rows_of = depth.iter().filter_map(|(&repeat, &step)| Some((repeat?, step)));
        let rows_of = rows_of
            .map(|(repeat, step)| Some((repeat, at_step(ROWS, rows, step)?)))
            .collect::<Option<_>>()?;
        let setting = Setting { purpose, rows, rows_of, ..self.setting.clone() };
        self.levels.push(Level::new(Circuit::new(self.form, setting)));
        self.depths.push(depth);
        Some(self.levels.len() - 1)
    }

    /// A level that follows backward jumps for one more pass, if there are such jumps.
    pub fn going_round(&mut self) -> Option<usize> {
        let goes_round = self
            .circuit(0)
            .requirements
            .iter()
            .any(|requirement| requirement.cause == Cause::Depth(None));
        if goes_round { self.deepen(0, vec![None]) } else { None }
    }

    /// The level after one at which some loops had too few rows.
    fn deepen(&mut self, level: usize, mut outgrown: Vec<Option<ItemId>>) -> Option<usize> {
        let mut depth = self.depths.get(level)?.clone();
        // Loops with one count grow together.
        let count = |id: ItemId| {
            if let Some(Passes::Count(count)) = self.form[id].as_loop().map(|repeat| &repeat.passes)
            {
                Some(count)
            } else {
                None
            }
        };
        let counts: Vec<_> = outgrown.iter().filter_map(|&repeat| count(repeat?)).collect();
        outgrown.extend(
            self.form
                .items()
                .map(|(id, _)| id)
                .filter(|&id| count(id).is_some_and(|own| counts.contains(&own)))
                .map(Some),
        );
        outgrown.sort_unstable();
        outgrown.dedup();
        outgrown.into_iter().for_each(|repeat| *depth.entry(repeat).or_default() += 1);
        self.unroll(depth)
    }

    pub fn circuit(&self, level: usize) -> &Circuit<'f> {
        &self.levels[level].circuit
    }

    pub fn circuit_mut(&mut self, level: usize) -> &mut Circuit<'f> {
        &mut self.levels[level].circuit
    }

    /// Finds a respondent who meets any of some goals, which are stated anew for each unrolling:
    /// typically one for each row or pass in which an item can come up.
    pub fn find(&mut self, mut state: impl FnMut(&mut Circuit<'f>) -> Vec<Goal>) -> Outcome {
        let (mut level, mut doubt, mut hunches) = (Some(0), Doubt::TooDeep, 0);
        while let Some(this) = level {
            let (goals, mut outgrown) = (state(self.circuit_mut(this)), Vec::new());
            match self.search(this, goals, Aim::Decide, &mut outgrown) {
                Outcome::Undecided(Doubt::TooDeep) => level = self.deepen(this, outgrown),
                Outcome::Undecided(Doubt::Opaque)
                    if !outgrown.is_empty() && hunches < MOST_HUNCHES =>
                {
                    (level, doubt, hunches) =
                        (self.deepen(this, outgrown), Doubt::Opaque, hunches + 1);
                }
                outcome => return outcome,
            }
        }
        Outcome::Undecided(doubt)
    }

    /// Like [`Solver::find`], within one unrolling.
    pub fn find_at(&mut self, level: usize, goals: Vec<Goal>) -> Outcome {
        self.search(level, goals, Aim::Decide, &mut Vec::new())
    }

    /// Whether the first unrolling proves that nobody meets any of some goals. This is quicker than
    /// [`Solver::find`], since it runs no interviews, but misses proofs that need what a replay teaches.
    pub fn refutes(&mut self, goals: Vec<Goal>) -> bool {
        self.search(0, goals, Aim::Refute, &mut Vec::new()).is_impossible()
    }

    fn search(
        &mut self,
        level: usize,
        goals: Vec<Goal>,
        aim: Aim,
        outgrown: &mut Vec<Option<ItemId>>,
    ) -> Outcome {
        let Level { circuit, pool, .. } = &self.levels[level];
        let found = |pool: &pool::Pool, goal: &Goal, run, lane| {
            Outcome::Found(Respondent {
                level,
                run,
                lane,
                goal: goal.clone(),
                stop: pool.stop(run, lane),
            })
        };
        for goal in &goals {
            if let Some((run, lanes)) = pool.meeting(circuit, goal).next() {
                return found(pool, goal, run, lanes.trailing_zeros() as usize);
            }
        }
        let (this, mut doubt) = (&mut self.levels[level], None);
        this.obstacles.clear();
        let goes_round = this.circuit.in_last_pass != Term::TRUE;
        for nth in 0..goals.len() {
            // Where the interview goes round, look for the first time that a goal is met.
            let is_earlier = |earlier: &&Goal| {
                goes_round && doubt.is_none() && earlier.before < goals[nth].before
            };
            let earlier: Vec<Term> = goals[..nth]
                .iter()
                .filter(is_earlier)
                .map(|goal| !this.circuit.terms.all(goal.holds.iter().copied()))
                .collect();
            let goal = Goal::at(goals[nth].before, goals[nth].holds.iter().copied().chain(earlier));
            if goal.holds.contains(&Term::FALSE) {
                continue;
            }
            match this.search(&goal, aim) {
                Finding::Found(run, lane) => return found(&this.pool, &goals[nth], run, lane),
                Finding::Impossible(_) => {}
                Finding::Sketch(_) => return Outcome::Undecided(Doubt::Opaque),
                Finding::TooShallow(loops) => {
                    outgrown.extend(loops);
                    doubt = doubt.or(Some(Doubt::TooDeep));
                }
                Finding::Unconfirmed(loops) => {
                    outgrown.extend(loops);
                    return Outcome::Undecided(Doubt::Opaque);
                }
                // What is too hard in one row is no easier in the next.
                Finding::Undecided(why) => return Outcome::Undecided(why),
            }
        }
        doubt.map_or(Outcome::Impossible(Proof { level }), Outcome::Undecided)
    }

    /// Prepares for many goals of the first unrolling. An interview costs as much as the questionnaire
    /// is long, so on a long one it pays to meet several goals with each.
    pub fn expect(&mut self, goals: impl FnOnce(&Circuit<'f>) -> Vec<Goal>) {
        if self.circuit(0).slots.len() > LONG {
            let goals = goals(self.circuit(0));
            self.levels[0].pursue(&goals);
        }
    }

    /// Prepares for goals that some options of a slot are picked. A query is as large as the list is
    /// long, so whoever is offered one of them has twins who pick each that they are offered.
    pub fn expect_picks(&mut self, slot: SlotId, mut options: Vec<usize>) {
        while let Some(&next) = options.first() {
            let state = self.circuit(0).slot(slot);
            let offered = state.offers[next].offered;
            let Some(model) =
                self.find_at(0, vec![Goal::finishing([state.asked, offered])]).found()
            else {
                let offers = &self.circuit(0).slot(slot).offers;
                options.retain(|&option| offers[option].offered != offered);
                continue;
            };
            let (circuit, batch) = self.replay(&model, []);
            let is_offered = |option: &mut usize| {
                *option == next
                    || has_lane(batch.holds(circuit.slot(slot).offers[*option].offered), model.lane)
            };
            let own: Vec<usize> = options.extract_if(.., is_offered).collect();
            let Level { circuit, pool, .. } = &mut self.levels[0];
            for some in own.chunks(LANES) {
                let run = pool.twins(circuit, (model.run, model.lane), slot, some);
                pool.keep(circuit, run);
            }
        }
    }

    /// A measure of the work done so far, in steps.
    pub fn effort(&self) -> u64 {
        self.levels.iter().map(|level| level.effort.get()).sum()
    }

    /// Somebody else who meets the same goal, with the plainest numbers that do.
    pub fn plainer(&mut self, respondent: Respondent) -> Respondent {
        let level = &mut self.levels[respondent.level];
        let Finding::Found(run, lane) = level.search(&respondent.goal, Aim::Decide) else {
            return respondent;
        };
        Respondent { run, lane, stop: level.pool.stop(run, lane), ..respondent }
    }

    /// A minimal set of reasons why nobody meets one of a proof's goals.
    pub fn reasons(&mut self, level: usize, goal: &Goal) -> Vec<Reason> {
        match self.levels[level].search(goal, Aim::Explain) {
            Finding::Impossible(reasons) => reasons,
            _ => goal.holds.iter().map(|&holds| Reason::Goal(holds)).collect(),
        }
    }

    /// Everybody met so far who meets a goal: each run's place, and its lanes.
    pub fn meeting(&self, level: usize, goal: &Goal) -> Vec<(usize, Lanes)> {
        let Level { circuit, pool, .. } = &self.levels[level];
        pool.meeting(circuit, goal).collect()
    }

    /// Those of a run's lanes, as respondents who meet a goal.
    pub fn respondents(
        &self,
        level: usize,
        goal: &Goal,
        (run, lanes): (usize, Lanes),
    ) -> impl Iterator<Item = Respondent> {
        let stop = move |lane| self.levels[level].pool.stop(run, lane);
        each_lane(lanes).map(move |lane| Respondent {
            level,
            run,
            lane,
            goal: goal.clone(),
            stop: stop(lane),
        })
    }

    /// Takes a respondent through the interview again, in their lane, working out `terms` too.
    pub fn replay(
        &mut self,
        respondent: &Respondent,
        terms: impl IntoIterator<Item = Term>,
    ) -> (&Circuit<'f>, &Batch) {
        let Level { circuit, pool, .. } = &mut self.levels[respondent.level];
        let terms = terms.into_iter().chain(respondent.goal.holds.iter().copied());
        (circuit, pool.replay(circuit, respondent.run, 1 << respondent.lane, terms))
    }
}
