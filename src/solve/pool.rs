//! The respondents met so far. Most goals are met by one of them, with no solving at all.

use super::Goal;
use crate::circuit::{Circuit, Moment, Node, Origin, SlotId, Term};
use crate::interview::{Batch, LANES, Lanes, Truths, each_lane, first_lanes, lanes_where};
use crate::sample::{Course, Manner, Obstacle, Patience, Pin, Preset, Sampler, Walk, mix};

/// Batches of random respondents to start with.
const OPENING_RUNS: usize = 3;

/// Respondents who are sent after one goal, unless they have to search for it.
const AIMED_LANES: usize = 12;

/// One batch of respondents, which can be run again from its course and keys.
pub struct Run {
    course: Course,
    pub lanes: Lanes,
    keys: [u64; LANES],
    /// An answer that differs from lane to lane.
    preset: Option<Preset>,
    patience: Patience,
    stops: [Option<(Moment, Obstacle)>; LANES],
}

impl Run {
    /// The first moment that a lane did not get past.
    pub fn stop(&self, lane: usize) -> Moment {
        self.stops[lane].map_or(Moment::END, |(moment, _)| moment)
    }

    /// The lanes that met their wishes and passed all before a moment.
    pub fn reaching(&self, before: Moment) -> Lanes {
        self.lanes
            & lanes_where(|lane| {
                self.stop(lane) >= before
                    && !matches!(self.stops[lane], Some((_, Obstacle::Wish(_))))
            })
    }

    pub fn obstacles(&self) -> Vec<Obstacle> {
        let mut obstacles: Vec<Obstacle> =
            self.stops.iter().flatten().map(|&(_, obstacle)| obstacle).collect();
        obstacles.sort_unstable();
        obstacles.dedup();
        obstacles
    }
}

struct Kept {
    run: Run,
    /// `None` if its respondents serve only the goal that they were made for.
    truths: Option<Truths>,
}

pub struct Pool {
    sampler: Sampler,
    batch: Batch,
    kept: Vec<Kept>,
    runs: u64,
}

impl Pool {
    pub fn new(circuit: &mut Circuit<'_>) -> Self {
        let sampler = Sampler::new(circuit, Manner::Exploring);
        let mut batch = sampler.batch(circuit);
        let terms = &circuit.terms;
        let probes = circuit.probes.iter().flatten().flat_map(|probe| {
            probe.test.flatten().into_iter().map(|part| part.term).chain([probe.when])
        });
        let visits =
            circuit.visits.iter().flatten().flat_map(|visit| [visit.arrives, visit.entered]);
        batch.include(
            terms,
            probes.chain(visits).chain(circuit.cells.iter().map(|cell| cell.asked)),
        );
        let is_answered = |&term: &Term| match terms.node(term) {
            Node::Answered([value]) => terms.node(*value).slot().is_some(),
            _ => false,
        };
        batch.include(terms, terms.from(0).filter(is_answered));
        let mut pool = Self { sampler, batch, kept: Vec::new(), runs: 0 };
        for _ in 0..OPENING_RUNS {
            let run = pool.run(circuit, Course::default(), false);
            pool.keep(circuit, run);
        }
        pool
    }

    /// As the last run left it.
    pub fn batch(&self) -> &Batch {
        &self.batch
    }

    /// Has later runs work out these terms, and those that a course needs.
    pub fn include(&mut self, circuit: &Circuit<'_>, terms: &[Term], course: &Course) {
        let copied = course.pins.values().filter_map(|pin| pin.copies);
        self.batch
            .include(&circuit.terms, terms.iter().chain(&course.wishes).copied().chain(copied));
    }

    /// Runs new respondents. Those who `search` go back many times to meet their wishes.
    pub fn run(&mut self, circuit: &Circuit<'_>, course: Course, search: bool) -> Run {
        self.runs += 1;
        let patience = Patience { attempts: 16, returns: if search { 8 } else { 2 }, restarts: 0 };
        let lanes =
            first_lanes(if search || course.wishes.is_empty() { LANES } else { AIMED_LANES });
        let keys = std::array::from_fn(|lane| mix(self.runs, lane as u64));
        self.walked(
            circuit,
            Run { course, lanes, keys, preset: None, patience, stops: [None; LANES] },
        )
    }

    /// Runs twins of a kept respondent, each of whom picks another of some options.
    pub fn twins(
        &mut self,
        circuit: &Circuit<'_>,
        (place, lane): (usize, usize),
        slot: SlotId,
        options: &[usize],
    ) -> Run {
        let model = &self.kept[place].run;
        let pin = |lane| Pin {
            picked: options.get(lane).into_iter().copied().collect(),
            ..Pin::default()
        };
        let run = Run {
            course: model.course.clone(),
            lanes: first_lanes(options.len()),
            keys: [model.keys[lane]; LANES],
            preset: Some((slot, Box::new(std::array::from_fn(pin)))),
            ..*model
        };
        self.walked(circuit, run)
    }

    fn walked(&mut self, circuit: &Circuit<'_>, mut run: Run) -> Run {
        run.stops = walk(circuit, &self.sampler, &mut self.batch, &run, run.lanes).stops;
        run
    }

    /// Keeps the last run, and gives its place.
    pub fn keep(&mut self, circuit: &Circuit<'_>, run: Run) -> usize {
        let is_unusual =
            run.course.pins.iter().any(|(&slot, pin)| match circuit.slot(slot).origin {
                Origin::Today => pin
                    .value
                    .as_ref()
                    .is_some_and(|day| day.number() != circuit.setting.today.day()),
                Origin::Clock => pin.value.as_ref().is_some_and(|time| time.number() != 0.5),
                _ => false,
            });
        self.kept.push(Kept { run, truths: (!is_unusual).then(|| self.batch.truths()) });
        self.kept.len() - 1
    }

    /// For each run: its place, and its lanes that meet a goal.
    pub fn meeting<'a>(
        &'a self,
        circuit: &'a Circuit<'_>,
        goal: &'a Goal,
    ) -> impl DoubleEndedIterator<Item = (usize, Lanes)> + 'a {
        self.kept.iter().enumerate().filter_map(move |(place, Kept { run, truths })| {
            let truths = truths.as_ref()?;
            let lanes = goal.holds.iter().fold(run.lanes, |lanes, &holds| {
                self.batch.held(&circuit.terms, truths, holds, lanes)
            });
            let lanes = each_lane(lanes)
                .filter(|&lane| run.stop(lane) >= goal.before)
                .fold(0, |lanes, lane| lanes | 1 << lane);
            (lanes != 0).then_some((place, lanes))
        })
    }

    pub fn stop(&self, place: usize, lane: usize) -> Moment {
        self.kept[place].run.stop(lane)
    }

    /// Runs some kept respondents again, with some more terms worked out.
    pub fn replay(
        &mut self,
        circuit: &Circuit<'_>,
        place: usize,
        lanes: Lanes,
        terms: impl IntoIterator<Item = Term>,
    ) -> &Batch {
        self.batch.include(&circuit.terms, terms);
        let walk = walk(circuit, &self.sampler, &mut self.batch, &self.kept[place].run, lanes);
        each_lane(lanes).for_each(|lane| walk.take_back_refused(&mut self.batch, lane));
        &self.batch
    }
}

fn walk<'a, 'f>(
    circuit: &'a Circuit<'f>,
    sampler: &'a Sampler,
    batch: &mut Batch,
    run: &'a Run,
    lanes: Lanes,
) -> Walk<'a, 'f> {
    let mut walk = Walk::new(circuit, sampler, &run.course, run.patience);
    batch.reset();
    walk.presets.extend(run.preset.clone());
    walk.run(batch, lanes, run.keys);
    walk
}
