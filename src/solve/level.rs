//! The search for one goal, in one unrolling of the questionnaire.

use std::cell::Cell;

use super::encode::{Encoder, Encoding};
use super::pool::Pool;
use super::query::{Hope, Query, Reason};
use super::refine::{learn, loosened, suspects};
use super::support::{Arithmetic, Support};
use super::{Doubt, Goal};
use crate::circuit::{Cause, Circuit, Moment, Requirement, SlotId, Sort, Term};
use crate::interview::each_lane;
use crate::model::ItemId;
use crate::sample::{Course, Obstacle};

/// Models that the simplex may refute, and replays that may fail, for one goal.
const MOST_MODELS: u32 = 400;
/// A proof that needs more is not worth its time for a warning.
const MOST_MODELS_TO_REFUTE: u32 = 10;
const MOST_REPLAYS: u32 = 80;
/// Failed replays allowed where texts take part, of which there are too many to learn one by one.
const MOST_TEXT_REPLAYS: u32 = 6;

/// Batches that search for a goal which the solver gave up on.
const CHANCES: u32 = 4;

pub enum Finding {
    /// By its place in the pool, and its lane.
    Found(usize, usize),
    Impossible(Vec<Reason>),
    /// There may be a respondent, but only with more rows of these loops. `None` stands for passes.
    TooShallow(Vec<Option<ItemId>>),
    /// No replay bore the model out. A text that is joined from these loops may need more rows.
    Unconfirmed(Vec<Option<ItemId>>),
    Undecided(Doubt),
    /// Answers that may meet the goal, not yet tried.
    Sketch(Course),
}

/// What a search is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    Decide,
    /// A proof comes with a minimal set of reasons.
    Explain,
    /// Only a proof is of interest, so a model is not replayed. It holds beyond plain interviews.
    Refute,
    /// A model is not replayed, but given as a course.
    Sketch,
}

enum Model {
    Found(Support),
    Impossible,
    Undecided,
}

pub struct Level<'f> {
    pub circuit: Circuit<'f>,
    pub pool: Pool,
    pub effort: Cell<u64>,
    /// What stopped replays in one row of a loop. The same goal in the next row starts with it.
    pub obstacles: Vec<Reason>,
    known: Encoding,
    /// By slot: the requirements that its answer settles. Those that no answer does come last.
    settled_by: Vec<Vec<usize>>,
    /// No interview needs more passes than are unrolled.
    has_all_passes: bool,
}

impl<'f> Level<'f> {
    pub fn new(mut circuit: Circuit<'f>) -> Self {
        let mut settled_by = vec![Vec::new(); circuit.slots.len() + 1];
        for (n, requirement) in circuit.requirements.iter().enumerate() {
            let stage = circuit.terms.stage(requirement.holds);
            settled_by[stage.checked_sub(1).unwrap_or(circuit.slots.len())].push(n);
        }
        let pool = Pool::new(&mut circuit);
        let mut level = Self {
            circuit,
            pool,
            effort: Cell::new(0),
            obstacles: Vec::new(),
            known: Encoding::default(),
            settled_by,
            has_all_passes: false,
        };
        if level.circuit.in_last_pass != Term::TRUE {
            let last_pass =
                Goal { holds: vec![level.circuit.in_last_pass], before: level.circuit.last_pass };
            level.has_all_passes =
                matches!(level.search(&last_pass, Aim::Decide), Finding::Impossible(_));
        }
        level
    }

    /// Where the arithmetic is too much for the solver, respondents who keep going back may succeed.
    fn by_chance(&mut self, goal: &Goal) -> Finding {
        let course = Course { wishes: goal.holds.clone(), until: goal.before, ..Course::default() };
        self.pool.include(&self.circuit, &[], &course);
        for _ in 0..CHANCES {
            let run = self.pool.run(&self.circuit, course.clone(), true);
            if let Some(lane) = each_lane(run.reaching(goal.before)).next() {
                return Finding::Found(self.pool.keep(&self.circuit, run), lane);
            }
        }
        Finding::Undecided(Doubt::TooHard)
    }

    /// Sends respondents after many goals at once, wherever their answers do not conflict.
    /// On their way they meet many a neighbouring goal, so a few are sent first.
    pub fn pursue(&mut self, goals: &[Goal]) {
        let terms = goals.iter().flat_map(|goal| goal.holds.iter().copied());
        self.pool.include(&self.circuit, &terms.collect::<Vec<_>>(), &Course::default());
        for stride in [8, 1] {
            self.send_after(goals.iter().rev().step_by(stride));
        }
    }

    fn send_after<'a>(&mut self, goals: impl Iterator<Item = &'a Goal>) {
        let mut courses: Vec<Course> = Vec::new();
        for goal in goals {
            if self.pool.meeting(&self.circuit, goal).next().is_some() {
                continue;
            }
            let Finding::Sketch(Course { pins, .. }) = self.search(goal, Aim::Sketch) else {
                continue;
            };
            let agrees = |course: &&mut Course| {
                pins.iter()
                    .all(|(slot, pin)| course.pins.get(slot).is_none_or(|known| known == pin))
            };
            match courses.iter_mut().find(agrees) {
                Some(course) => course.pins.extend(pins),
                None => {
                    courses.push(Course { pins, wishes: vec![Term::TRUE], ..Course::default() })
                }
            }
        }
        for course in courses {
            self.pool.include(&self.circuit, &[], &course);
            let run = self.pool.run(&self.circuit, course, false);
            self.pool.keep(&self.circuit, run);
        }
    }

    pub fn search(&mut self, goal: &Goal, aim: Aim) -> Finding {
        let explains = aim == Aim::Explain;
        // What happens before the last pass is also what some interview does in its first passes.
        let is_early =
            goal.before <= self.circuit.last_pass && self.circuit.in_last_pass != Term::TRUE;
        let mut query = Query::new(
            &self.settled_by,
            &self.effort,
            goal.before,
            self.has_all_passes || is_early,
            explains,
        );
        query.ignores_plainness = aim == Aim::Refute;
        let mut encoder = Encoder { circuit: &mut self.circuit, known: &mut self.known };
        let requirements = &encoder.circuit.requirements;
        let is_global = |&n: &usize| {
            matches!(requirements[n].cause, Cause::Only | Cause::Unrolling | Cause::Depth(None))
        };
        let always = (0..requirements.len())
            .filter(is_global)
            .chain(self.settled_by.last().into_iter().flatten().copied());
        let always =
            always.filter(|&n| requirements[n].moment < goal.before).map(Reason::Requirement);
        let mut roots: Vec<Reason> =
            goal.holds.iter().map(|&holds| Reason::Goal(holds)).chain(always).collect();
        let met =
            self.obstacles.iter().flat_map(|&met| in_every_row(encoder.circuit, met, goal.before));
        for reason in roots.iter().copied().chain(met).collect::<Vec<_>>() {
            query.add(&mut encoder, reason);
        }

        let (mut is_exact, mut outgrown, mut text_replays) = (true, Vec::new(), 0);
        let mut has_read_text = false;
        let models = if aim == Aim::Refute { MOST_MODELS_TO_REFUTE } else { MOST_MODELS };
        for replay in 0..MOST_REPLAYS {
            let support =
                match model(&mut query, &mut encoder, &roots, models, &mut is_exact, &mut outgrown)
                {
                    Model::Found(_) if aim == Aim::Refute => {
                        return Finding::Undecided(Doubt::Opaque);
                    }
                    Model::Found(support) => support,
                    Model::Impossible if is_exact => {
                        return Finding::Impossible(if explains {
                            minimal(&mut query, &mut encoder)
                        } else {
                            Vec::new()
                        });
                    }
                    Model::Impossible | Model::Undecided if aim == Aim::Decide => {
                        return self.by_chance(goal);
                    }
                    Model::Impossible | Model::Undecided => {
                        return Finding::Undecided(Doubt::TooHard);
                    }
                };
            let course = Course {
                pins: support.pins(encoder.circuit, encoder.known),
                wishes: goal.holds.clone(),
                until: goal.before,
            };
            if aim == Aim::Sketch {
                return Finding::Sketch(course);
            }
            let suspects = suspects(&support, encoder.known);
            self.pool.include(encoder.circuit, &suspects, &course);
            let run =
                self.pool.run(encoder.circuit, course.clone(), !suspects.is_empty() && replay > 0);
            if let Some(lane) = each_lane(run.reaching(goal.before))
                .min_by_key(|&lane| std::cmp::Reverse(run.stop(lane)))
            {
                return Finding::Found(self.pool.keep(encoder.circuit, run), lane);
            }
            let mut has_news = learn(&mut query, &mut encoder, &support, self.pool.batch(), &run);
            for obstacle in run.obstacles() {
                let reason = match obstacle {
                    Obstacle::Answer(slot) => Reason::Passes(slot),
                    Obstacle::Requirement(n) => Reason::Requirement(n),
                    Obstacle::Wish(_) | Obstacle::Endless => continue,
                };
                let alike = in_every_row(encoder.circuit, reason, goal.before);
                if !alike.is_empty() && !query.reasons.contains_key(&reason) {
                    self.obstacles.push(reason);
                }
                [reason].into_iter().chain(alike).for_each(|one| _ = query.add(&mut encoder, one));
                has_news |= !roots.contains(&reason);
                roots.push(reason);
            }
            if !suspects.is_empty() && matches!(replay, 1 | 4) && outgrown.is_empty() {
                let run = self.pool.run(
                    encoder.circuit,
                    loosened(encoder.circuit, course, &suspects),
                    true,
                );
                if let Some(lane) = each_lane(run.reaching(goal.before)).next() {
                    return Finding::Found(self.pool.keep(encoder.circuit, run), lane);
                }
            }
            let terms = &encoder.circuit.terms;
            let reads_text = |&term: &Term| {
                terms
                    .cone([term], terms.stage(term))
                    .iter()
                    .any(|&part| terms.sort(part) == Sort::Text)
            };
            let has_text = suspects.iter().any(reads_text);
            has_read_text |= has_text;
            text_replays += u32::from(has_text || !has_news);
            if text_replays > MOST_TEXT_REPLAYS || !outgrown.is_empty() && (!has_news || replay > 8)
            {
                break;
            }
        }
        if !outgrown.is_empty() {
            return Finding::TooShallow(outgrown);
        }
        let hopes = query.hopes.iter().filter(|_| has_read_text);
        let loops = hopes.filter_map(|&(hope, _)| match hope {
            Hope::Shallow(repeat @ Some(_)) => Some(repeat),
            _ => None,
        });
        Finding::Unconfirmed(loops.collect())
    }
}

/// An obstacle in a loop, in each of its rows. No replay meets it in the generic row.
fn in_every_row(circuit: &Circuit<'_>, obstacle: Reason, before: Moment) -> Vec<Reason> {
    let item_of = |reason: Reason| {
        let cell = match reason {
            Reason::Passes(slot) => circuit.question(slot)?.0,
            Reason::Requirement(n) => match circuit.requirements[n] {
                Requirement { cause: Cause::Plain, holds, .. } => {
                    circuit.question(SlotId(circuit.terms.stage(holds).checked_sub(1)? as u32))?.0
                }
                Requirement { cause, .. } => cause.cell()?,
            },
            Reason::Goal(_) | Reason::Asked(_) => return None,
        };
        Some(circuit.cell(cell)).filter(|cell| !cell.rows.is_empty()).map(|cell| cell.item)
    };
    let Some(item) = item_of(obstacle) else { return Vec::new() };
    let slots = circuit.cells_of[item.index()].iter().flat_map(|&cell| &circuit.cell(cell).slots);
    let answers =
        slots.filter(|&&slot| circuit.slot(slot).moment < before).map(|&slot| Reason::Passes(slot));
    let required =
        (0..circuit.requirements.len()).filter(|&n| circuit.requirements[n].moment < before);
    let required = required.map(Reason::Requirement).filter(|&other| item_of(other) == Some(item));
    answers.chain(required).collect()
}

/// Looks for a model whose arithmetic holds, giving up hopes as it must.
fn model(
    query: &mut Query<'_>,
    encoder: &mut Encoder<'_, '_>,
    roots: &[Reason],
    most: u32,
    is_exact: &mut bool,
    outgrown: &mut Vec<Option<ItemId>>,
) -> Model {
    for _ in 0..most {
        match query.solve(encoder) {
            None => break,
            Some(false) => match query.abandon_hope() {
                None => return Model::Impossible,
                Some(Hope::Shallow(repeat)) => outgrown.push(repeat),
                Some(_) => {}
            },
            Some(true) => {
                let mut support = Support::of(query, encoder.circuit, encoder.known, roots);
                let clash = match support.solve(encoder.circuit, encoder.known) {
                    Arithmetic::Solved => return Model::Found(support),
                    Arithmetic::Clash(bits) => bits,
                    Arithmetic::GaveUp(_) if !*is_exact => break,
                    Arithmetic::GaveUp(bits) => {
                        *is_exact = false;
                        bits
                    }
                };
                query.assert_any(clash.into_iter().map(|bit| !bit));
            }
        }
    }
    Model::Undecided
}

/// After a proof: drops its reasons one by one, and keeps those without which it fails.
fn minimal(query: &mut Query<'_>, encoder: &mut Encoder<'_, '_>) -> Vec<Reason> {
    query.keep_needed();
    let mut needed = Vec::new();
    while let Some(place) = query.assumed.iter().rposition(|(reason, _)| !needed.contains(reason)) {
        let dropped = query.assumed.remove(place);
        let roots: Vec<Reason> = query.assumed.iter().map(|&(reason, _)| reason).collect();
        if matches!(
            model(query, encoder, &roots, MOST_MODELS, &mut false, &mut Vec::new()),
            Model::Impossible
        ) {
            query.keep_needed();
        } else {
            query.assumed.insert(place, dropped);
            needed.push(dropped.0);
        }
    }
    query.assumed.iter().map(|&(reason, _)| reason).collect()
}
