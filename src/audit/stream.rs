//! Deals the batches of a dataset out to all threads. The totals do not depend on their number.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::case::Case;
use super::count::{BatchRoutes, RouteCounter, RouteTracker, TargetCounter};
use super::judge::Judge;
use super::ledger::Ledger;
use crate::data::{Chunk, Rows};
use crate::read::ReadError;

/// What each thread has a copy of.
#[derive(Clone)]
pub struct Worker {
    pub judge: Judge,
    pub ledger: Ledger,
    pub counter: TargetCounter,
    pub routes: RouteCounter,
}

impl Worker {
    /// Cleaning is left out for as long as the rows look clean, since most files are.
    fn work(&mut self, case: &Case<'_>, rows: &mut Rows) -> Result<BatchRoutes, ReadError> {
        let Self { judge, ledger, counter, routes } = self;
        let is_cleaned = case.cleaner.is_always_needed();
        if is_cleaned {
            case.cleaner.clean(rows)?;
        }
        judge.judge(case, rows);
        let has_strays =
            case.binding.strays.iter().any(|&(field, _)| rows.filled(Some(field)) != 0);
        let is_suspect = judge.faults.faulty() != 0 || judge.replay.has_stumbled || has_strays;
        if !is_cleaned && is_suspect && case.cleaner.clean(rows)? {
            judge.judge(case, rows);
        }
        let considered = judge.considered(case, rows);
        ledger.add(case, rows, judge, considered);
        counter.add(considered, |way| judge.meeting(case, rows, way));
        let faulty = judge.faults.faulty();
        let suspect =
            routes.terms().fold(faulty, |all, asked| all | judge.replay.unknown(case, asked));
        let unreached = |cell: crate::circuit::CellId| judge.faults.states[cell.index()].unreached;
        Ok(routes.add(
            &judge.replay.batch,
            [considered & !judge.broken_off(), suspect],
            unreached,
            rows,
        ))
    }
}

/// Gives the tracker each batch once all before it are in.
#[derive(Default)]
struct InOrder {
    tracker: RouteTracker,
    next: u64,
    waiting: BTreeMap<u64, BatchRoutes>,
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Gives the sum of all workers. Of several errors, it gives the first in the file.
pub fn judge_all(case: &Case<'_>, mut total: Worker) -> Result<(Worker, RouteTracker), ReadError> {
    let (supply, in_order) =
        (Mutex::new(Some((0, case.data.chunks()?))), Mutex::new(InOrder::default()));
    let results = rayon::broadcast(|_| {
        let (mut worker, mut chunk, mut rows) = (None, Chunk::default(), Rows::default());
        loop {
            let (nth, read) = {
                let mut supply = lock(&supply);
                let Some((next, chunks)) = supply.as_mut() else { return Ok(worker) };
                (std::mem::replace(next, *next + 1), chunks.next(&mut chunk))
            };
            let done = match read {
                Ok(false) => return Ok(worker),
                Ok(true) => rows.load(case.data, &chunk).and_then(|()| {
                    worker.get_or_insert_with(|| total.clone()).work(case, &mut rows)
                }),
                Err(error) => Err(error),
            };
            let routes =
                done.inspect_err(|_| *lock(&supply) = None).map_err(|error| (nth, error))?;
            let InOrder { tracker, next, waiting } = &mut *lock(&in_order);
            waiting.insert(nth, routes);
            while let Some(routes) = waiting.remove(next) {
                tracker.add(&routes);
                *next += 1;
            }
        }
    });
    let errors = results
        .iter()
        .filter_map(|result: &Result<Option<Worker>, (u64, ReadError)>| result.as_ref().err());
    if let Some((_, error)) = errors.min_by_key(|(nth, _)| *nth) {
        return Err(error.clone());
    }
    for worker in results.into_iter().flatten().flatten() {
        total.ledger.merge(worker.ledger);
        total.counter.merge(&worker.counter);
        total.routes.merge(&worker.routes);
    }
    Ok((total, std::mem::take(&mut lock(&in_order).tracker)))
}
