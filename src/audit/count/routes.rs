//! The routes that interviews took, through the whole questionnaire and through each section.
//!
//! Every question, in every row of a loop, has a random 64-bit key. A route is known by the
//! exclusive-or of the keys of its questions, so routes of different circuits can be compared.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::circuit::{CellId, Circuit, Term};
use crate::coverage::routes::Count;
use crate::data::Rows;
use crate::interview::{Batch, LANES, Lanes, each_lane, has_lane};
use crate::model::{ItemId, Questionnaire};
use crate::sample::mix;

/// So many different routes are told apart, for the whole and for each section.
const MOST_DISTINCT: usize = 10_000;
/// The commonest routes are looked for among the first so many that differ.
const MOST_TRACKED: usize = 2_000;
const COMMONEST: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct Routes {
    pub whole: Taken,
    /// Those of two or more questions that lie in no loop, in document order.
    pub sections: Vec<SectionRoutes>,
    pub commonest: Vec<Route>,
    /// By the number of questions asked: how many interviews.
    pub lengths: Vec<u64>,
}

impl Routes {
    /// Adds how many there are to take.
    pub fn set_feasible(&mut self, counts: crate::coverage::routes::Routes) {
        let taken = self.sections.iter_mut().map(|section| &mut section.taken);
        let each = taken.zip(counts.sections.into_iter().map(|(_, count)| count));
        for (taken, count) in each.chain([(&mut self.whole, counts.whole)]) {
            taken.feasible = match count {
                // A bound that simulated respondents reach is the number itself.
                Count::AtMost(most) if most == taken.simulated.into() => Count::Exact(most),
                // Interviews of another day may have had other routes.
                Count::AtMost(most) | Count::Exact(most) if most < taken.distinct.into() => {
                    Count::Unknown
                }
                count => count,
            };
        }
    }
}

#[derive(Clone, Debug)]
pub struct SectionRoutes {
    pub item: ItemId,
    /// How many of the listed sections are around it.
    pub depth: usize,
    pub taken: Taken,
}

#[derive(Clone, Debug, Default)]
pub struct Taken {
    /// Different routes.
    pub distinct: usize,
    /// Those that finished interviews can take.
    pub feasible: Count,
    /// There are more than were told apart.
    pub is_capped: bool,
    /// The share of the profile's respondents whose route some interview took, from a sample.
    pub probability: Option<f64>,
    /// The different routes in that sample.
    simulated: usize,
}

#[derive(Clone, Debug)]
pub struct Route {
    pub count: u64,
    /// In document order, once for each row of a loop.
    pub items: Vec<ItemId>,
}

/// The questions under one condition that lie between two borders of sections.
#[derive(Clone, Debug)]
struct Stretch {
    asked: Term,
    /// The first of them.
    cell: CellId,
    key: u64,
    items: Vec<ItemId>,
}

#[derive(Clone, Debug)]
pub struct RouteKeys {
    stretches: Vec<Stretch>,
    /// The stretches of the whole questionnaire, and then of each section.
    scopes: Vec<Range<usize>>,
    /// The keys of each lane's route up to each stretch.
    so_far: Vec<[u64; LANES]>,
}

pub fn sections(form: &Questionnaire) -> Vec<ItemId> {
    let is_listed = |&id: &ItemId| {
        let inside = (id.0..=form.last_inside(id).0).map(|inner| &form[ItemId(inner)]);
        form.rosters_around(id).is_empty() && inside.filter(|item| item.is_shown()).nth(1).is_some()
    };
    crate::coverage::routes::sections(form).filter(is_listed).collect()
}

impl RouteKeys {
    pub fn new(circuit: &Circuit<'_>) -> Self {
        let form = circuit.form;
        let spans =
            sections(form).into_iter().map(|id| id.index()..form.last_inside(id).index() + 1);
        let spans: Vec<_> = std::iter::once(0..form.item_count()).chain(spans).collect();
        let borders: FxHashSet<usize> =
            spans.iter().flat_map(|span| [span.start, span.end]).collect();
        let (mut stretches, mut open) = (Vec::<Stretch>::new(), FxHashMap::default());
        let mut starts = Vec::new();
        for (id, item) in form.items() {
            starts.push(stretches.len());
            if borders.contains(&id.index()) {
                open.clear();
            }
            for &first in circuit.cells_of[id.index()].iter().filter(|_| item.is_shown()) {
                let cell = circuit.cell(first);
                let nth = *open.entry(cell.asked).or_insert_with(|| {
                    stretches.push(Stretch {
                        asked: cell.asked,
                        cell: first,
                        key: 0,
                        items: Vec::new(),
                    });
                    stretches.len() - 1
                });
                let rows = cell.rows.iter().map(|row| u64::from(row.position));
                stretches[nth].key ^= rows.fold(mix(mix(1, 1), id.0.into()), mix);
                stretches[nth].items.push(id);
            }
        }
        starts.push(stretches.len());
        let scopes = spans.iter().map(|span| starts[span.start]..starts[span.end]).collect();
        Self { so_far: vec![[0; LANES]; stretches.len() + 1], stretches, scopes }
    }

    /// What a batch must work out.
    pub fn terms(&self) -> impl Iterator<Item = Term> {
        self.stretches.iter().map(|stretch| stretch.asked)
    }

    /// Reads the routes of a batch, and gives the lanes that were asked each stretch.
    pub fn read(&mut self, batch: &Batch, unreached: impl Fn(CellId) -> Lanes) -> Vec<Lanes> {
        let asked: Vec<Lanes> = self
            .stretches
            .iter()
            .map(|stretch| batch.holds(stretch.asked) & !unreached(stretch.cell))
            .collect();
        for (nth, (stretch, &lanes)) in self.stretches.iter().zip(&asked).enumerate() {
            self.so_far[nth + 1] = self.so_far[nth];
            each_lane(lanes).for_each(|lane| self.so_far[nth + 1][lane] ^= stretch.key);
        }
        asked
    }

    /// For the whole and for each section, the key of each lane's route; 0 if it skipped all.
    pub fn keys(&self) -> impl Iterator<Item = [u64; LANES]> {
        self.scopes.iter().map(|scope| {
            std::array::from_fn(|lane| {
                self.so_far[scope.start][lane] ^ self.so_far[scope.end][lane]
            })
        })
    }
}

/// What one thread has seen.
#[derive(Clone, Debug)]
pub struct RouteCounter {
    keys: RouteKeys,
    /// By scope: how many of a sample of the profile's respondents take each route.
    expected: Vec<FxHashMap<u64, u32>>,
    seen: Vec<FxHashSet<u64>>,
    lengths: Vec<u64>,
}

/// The whole routes of one batch.
#[derive(Clone, Debug)]
pub struct BatchRoutes {
    lanes: Lanes,
    /// Each lane's row in the file.
    numbers: [u64; LANES],
    keys: [u64; LANES],
    asked: Vec<Lanes>,
}

impl RouteCounter {
    pub fn new(circuit: &Circuit<'_>, mut expected: Vec<FxHashMap<u64, u32>>) -> Self {
        let keys = RouteKeys::new(circuit);
        expected.resize_with(keys.scopes.len(), FxHashMap::default);
        Self {
            seen: vec![FxHashSet::default(); expected.len()],
            expected,
            keys,
            lengths: Vec::new(),
        }
    }

    pub fn terms(&self) -> impl Iterator<Item = Term> {
        self.keys.terms()
    }

    /// A route of the `suspect` lanes may be one that no valid interview takes. It is counted as
    /// covered only if a simulated respondent took it too.
    pub fn add(
        &mut self,
        batch: &Batch,
        [lanes, suspect]: [Lanes; 2],
        unreached: impl Fn(CellId) -> Lanes,
        rows: &Rows,
    ) -> BatchRoutes {
        let (asked, mut lengths) = (self.keys.read(batch, unreached), [0; LANES]);
        for (stretch, &asked) in self.keys.stretches.iter().zip(&asked) {
            each_lane(asked & lanes).for_each(|lane| lengths[lane] += stretch.items.len());
        }
        for length in each_lane(lanes).map(|lane| lengths[lane]) {
            self.lengths.resize(self.lengths.len().max(length + 1), 0);
            self.lengths[length] += 1;
        }
        for ((keys, seen), expected) in self.keys.keys().zip(&mut self.seen).zip(&self.expected) {
            for (lane, key) in each_lane(lanes).map(|lane| (lane, keys[lane])) {
                if seen.len() <= MOST_DISTINCT && !has_lane(suspect, lane)
                    || expected.contains_key(&key)
                {
                    seen.insert(key);
                }
            }
        }
        let numbers = std::array::from_fn(|lane| rows.row(0, lane));
        BatchRoutes { lanes, numbers, keys: self.keys.keys().next().unwrap_or([0; LANES]), asked }
    }

    pub fn merge(&mut self, other: &Self) {
        self.seen.iter_mut().zip(&other.seen).for_each(|(own, other)| own.extend(other));
        self.lengths.resize(self.lengths.len().max(other.lengths.len()), 0);
        self.lengths.iter_mut().zip(&other.lengths).for_each(|(own, other)| *own += other);
    }

    pub fn finish(self, form: &Questionnaire, tracker: RouteTracker) -> Routes {
        let mut taken = self.seen.iter().zip(&self.expected).map(|(seen, expected)| {
            let met = expected.iter().filter(|(key, _)| seen.contains(key));
            let (met, all): (u32, u32) =
                (met.map(|(_, count)| count).sum(), expected.values().sum());
            let probability = (all > 0).then(|| f64::from(met) / f64::from(all));
            Taken {
                distinct: seen.len().min(MOST_DISTINCT),
                feasible: Count::Unknown,
                is_capped: seen.len() > MOST_DISTINCT,
                probability,
                simulated: expected.len(),
            }
        });
        let (whole, listed) = (taken.next().unwrap_or_default(), sections(form));
        let sections = listed.iter().zip(taken).map(|(&item, taken)| {
            let depth = form.ancestors(item).filter(|id| listed.binary_search(id).is_ok()).count();
            SectionRoutes { item, depth, taken }
        });
        let mut tracked: Vec<Tracked> = tracker.0.into_values().collect();
        tracked.sort_by_key(|route| (std::cmp::Reverse(route.count), route.first_row));
        let commonest =
            tracked.into_iter().take(COMMONEST).map(|Tracked { count, asked, .. }| {
                let stretches = self.keys.stretches.iter().zip(asked).filter(|&(_, asked)| asked);
                let mut items: Vec<ItemId> =
                    stretches.flat_map(|(stretch, _)| stretch.items.clone()).collect();
                items.sort_unstable();
                Route { count, items }
            });
        Routes {
            whole,
            sections: sections.collect(),
            commonest: commonest.collect(),
            lengths: self.lengths,
        }
    }
}

#[derive(Debug)]
struct Tracked {
    count: u64,
    first_row: u64,
    /// By stretch.
    asked: Vec<bool>,
}

/// Counts whole routes. It must be given the batches in order.
#[derive(Debug, Default)]
pub struct RouteTracker(FxHashMap<u64, Tracked>);

impl RouteTracker {
    pub fn add(&mut self, routes: &BatchRoutes) {
        for lane in each_lane(routes.lanes) {
            if let Some(route) = self.0.get_mut(&routes.keys[lane]) {
                route.count += 1;
            } else if self.0.len() < MOST_TRACKED {
                let asked = routes.asked.iter().map(|&lanes| has_lane(lanes, lane)).collect();
                self.0.insert(
                    routes.keys[lane],
                    Tracked { count: 1, first_row: routes.numbers[lane], asked },
                );
            }
        }
    }
}
