//! A small questionnaire as an explicit graph: a state for each point at which something is asked
//! and each thing that the earlier answers can still mean there, and an edge for each answer.
//!
//! A number has an edge for each class that the conditions [tell apart](uses). Two respondents
//! share a state if they have the same [outlook]. Backward jumps are cycles like any other, so the
//! graph gives exact counts, probabilities and shortest tours wherever it fits in the budget.

mod chance;
mod domain;
mod explore;
mod outlook;
mod reduce;
mod uses;

pub use domain::{Answer, Domain, domains, pieces};
pub use uses::{Uses, keeps_classes};

use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use crate::circuit::{CellId, Origin, Term};
use crate::model::Passes;
use crate::sample::{Interval, Sampler};
use crate::trace::{Action, Cue, Interviewer, Recorder, Trace};
use explore::{Explorer, Landing, Point};

const MOST_STEPS: usize = 12_000_000;
const MOST_SLOTS: usize = 300;
const MOST_EDGES: usize = 60_000;

pub const START: usize = 0;
pub const END: usize = 1;

#[derive(Clone, Debug)]
pub struct Edge {
    pub to: usize,
    /// As a trace spells it.
    pub answer: String,
    /// The statements that are shown after it.
    pub shown: Vec<CellId>,
    /// The marks that it meets, as often as it does.
    pub marks: Vec<u32>,
    /// By its place among the circuit's outcomes.
    pub outcome: Option<usize>,
    /// Among those who finish.
    pub chance: f64,
    /// How many combinations of choices it stands for.
    pub ways: u128,
    is_typed: bool,
    numbers: Vec<Interval>,
}

impl Default for Edge {
    fn default() -> Self {
        let (answer, shown, marks, numbers) = Default::default();
        Self {
            to: END,
            answer,
            shown,
            marks,
            outcome: None,
            chance: 1.0,
            ways: 1,
            is_typed: false,
            numbers,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct State {
    /// Its line in the script. The start, which has at most one edge, and the end have none.
    pub line: Option<usize>,
    /// The question that is asked; not an input, nor whether to add a row.
    pub question: Option<CellId>,
    /// Somebody has to answer.
    pub takes_answer: bool,
    pub edges: Vec<Edge>,
    is_rough: bool,
}

/// Every state lies on the way of some finished interview.
#[derive(Clone, Debug)]
pub struct StateGraph {
    pub states: Vec<State>,
    /// It has every interview. Otherwise it has only some likely ones.
    pub is_whole: bool,
}

/// An interview: each state, with the place of the edge that is taken from it.
pub type Way = Vec<(usize, usize)>;

impl StateGraph {
    /// The whole graph, if it is small enough. An edge has a mark where its term comes to hold.
    pub fn whole(interviewer: &mut Interviewer<'_>, marks: &[(Term, u32)]) -> Option<Self> {
        Self::explore(interviewer, marks, false)
    }

    /// The whole graph or, failing that, the part of it that is likeliest at each question.
    pub fn likeliest(interviewer: &mut Interviewer<'_>, marks: &[(Term, u32)]) -> Self {
        let empty = || Self { states: vec![State::default(); 2], is_whole: false };
        Self::whole(interviewer, marks)
            .or_else(|| Self::explore(interviewer, marks, true))
            .unwrap_or_else(empty)
    }

    fn explore(
        interviewer: &mut Interviewer<'_>,
        marks: &[(Term, u32)],
        in_part: bool,
    ) -> Option<Self> {
        let Interviewer { circuit, script } = interviewer;
        let mut loops = circuit.form.items().filter_map(|(_, item)| item.as_loop());
        let is_endless =
            loops.any(|repeat| repeat.max.is_none() && matches!(repeat.passes, Passes::AtWill));
        // An outside value keeps its value from pass to pass, which no state records.
        let forgets = !circuit.carries.is_empty()
            && circuit.slots.iter().any(|slot| {
                matches!(slot.origin, Origin::Unknown(_) | Origin::Random | Origin::Clock)
            });
        let asked = circuit.slots.iter().filter(|slot| slot.origin != Origin::Carried).count();
        if !in_part && (is_endless || forgets || asked > MOST_SLOTS) {
            return None;
        }
        let sampler = Sampler::unconditional(circuit);
        let questions =
            circuit.slots.iter().map(|slot| matches!(slot.origin, Origin::Question { .. }));
        let questions: Vec<bool> = questions.collect();
        let mut explorer = Explorer::new(circuit, script, &sampler, marks);
        if !in_part && !explorer.is_exact() {
            return None;
        }
        let per_line = if in_part {
            (3 * MOST_STEPS / explorer.size().max(1) / asked.max(1)).clamp(2, 200)
        } else {
            usize::MAX
        };
        let (mut states, mut edges) = (vec![State::default(); 2], 0);
        let (mut known, mut explored) = (FxHashMap::default(), vec![0; script.lines.len()]);
        let mut points = FxHashMap::from_iter([(START, Point::default())]);
        // By the surprise of getting there: the bits of a number from 0 up are in its order.
        let mut open = BinaryHeap::from([(std::cmp::Reverse(0_u64), START)]);
        while let Some((std::cmp::Reverse(surprise), from)) = open.pop() {
            let Some(point) = points.remove(&from) else { continue };
            if let Some(line) = point.line {
                explored[line] += 1;
                if !in_part
                    && (explorer.is_cut || explorer.steps > MOST_STEPS || edges > MOST_EDGES)
                {
                    return None;
                } else if explored[line] > per_line {
                    continue;
                }
            }
            let (moves, is_rough) = explorer.moves(&point);
            (states[from].is_rough, edges) = (is_rough, edges + moves.len());
            for (mut edge, landing) in moves {
                if let Landing::At(next, fingerprint) = landing {
                    edge.to = *known.entry((next.line, fingerprint)).or_insert(states.len());
                    if edge.to == states.len() {
                        let asks = next.line.and_then(|line| {
                            if let Cue::Ask(slot, cell) = script.lines[line].cue {
                                Some((slot, cell))
                            } else {
                                None
                            }
                        });
                        let question =
                            asks.filter(|(slot, _)| questions[slot.index()]).map(|(_, cell)| cell);
                        states.push(State {
                            line: next.line,
                            question,
                            takes_answer: asks.is_some(),
                            ..State::default()
                        });
                        points.insert(edge.to, next);
                    }
                    let surprise = f64::from_bits(surprise) - edge.chance.clamp(1e-30, 1.0).ln();
                    open.push((std::cmp::Reverse(surprise.to_bits()), edge.to));
                } else if !matches!(landing, Landing::End) {
                    continue;
                }
                states[from].edges.push(edge);
            }
        }
        let is_whole = !in_part && !explorer.is_cut;
        (is_whole || in_part).then(|| Self { states, is_whole }.reduced())
    }

    pub fn edges(&self) -> impl Iterator<Item = (usize, &Edge)> {
        let states = self.states.iter().enumerate();
        states.flat_map(|(from, state)| state.edges.iter().map(move |edge| (from, edge)))
    }

    pub fn edge(&self, (from, nth): (usize, usize)) -> &Edge {
        &self.states[from].edges[nth]
    }

    /// Whether the chances of all routes are exact: where those of answers are not, none routes.
    pub fn has_exact_chances(&self) -> bool {
        let effect = |edge: &Edge| (edge.to, edge.shown.clone(), edge.outcome);
        let is_harmless =
            |state: &State| state.edges.windows(2).all(|two| effect(&two[0]) == effect(&two[1]));
        self.is_whole && self.states.iter().all(|state| !state.is_rough || is_harmless(state))
    }

    /// Whether the chances of all ways are.
    pub fn has_exact_answers(&self) -> bool {
        self.is_whole && self.states.iter().all(|state| !state.is_rough)
    }

    pub fn chance(&self, way: &Way) -> f64 {
        way.iter().map(|&step| self.edge(step).chance).product()
    }

    pub fn trace(&self, interviewer: &Interviewer<'_>, way: &Way) -> Trace {
        let Interviewer { circuit, script } = interviewer;
        let mut recorder = Recorder::default();
        for &(from, nth) in way {
            let edge = self.edge((from, nth));
            if let Some(line) = self.states[from].line {
                recorder.note(circuit, &script.lines[line], edge.answer.clone());
            }
            edge.shown.iter().for_each(|&cell| recorder.show(circuit.column_name(cell), None));
        }
        recorder.trace
    }

    /// The way that a trace takes, if the graph has one that is plainly the same.
    pub fn way_of(&self, interviewer: &Interviewer<'_>, trace: &Trace) -> Option<Way> {
        let Interviewer { circuit, script } = interviewer;
        let mut answers = trace.standing().into_iter().filter(|step| step.action == Action::Answer);
        let (mut way, mut at) = (vec![(START, 0)], self.states[START].edges.first()?.to);
        while let Some(line) = self.states[at].line.map(|line| &script.lines[line]) {
            let answer = match line.cue {
                Cue::Ask(..) => &answers.next()?.answer,
                _ if way.iter().any(|&(earlier, _)| earlier == at) => return None,
                _ => trace.given.get(&line.name).map_or("", String::as_str),
            };
            let number =
                circuit.slot(line.slot()?).answer.value_type().parse(answer).unwrap_or(f64::NAN);
            let edges = &self.states[at].edges;
            let has_number = |edge: &Edge| {
                edge.numbers.iter().any(|&[low, high]| (low..=high).contains(&number))
            };
            let is_only_text = |edge: &Edge| {
                edge.is_typed && edges.iter().filter(|edge| edge.is_typed).count() == 1
            };
            let nth = edges.iter().position(|edge| edge.answer == answer);
            let nth = nth
                .or_else(|| edges.iter().position(|edge| has_number(edge) || is_only_text(edge)))?;
            way.push((at, nth));
            at = edges[nth].to;
        }
        Some(way)
    }
}
