//! Many interviews, dealt out to several instruments.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use super::expect::Verdict;
use super::{Instrument, Mismatch, Model, Probed, RunError, Shrunk, Tester, probe, shrink};
use crate::model::Arrivals;
use crate::trace::Trace;

/// About so many steps are sent ahead of the replies, which saves most of the waiting on pipes.
const STEPS_AHEAD: usize = 256;
/// Later kinds of failure are only cut off at the step that fails.
const MOST_SHRUNK: usize = 10;

/// Interviews start as a profile's arrival curve has them, with the whole curve in some time.
#[derive(Clone, Copy, Debug)]
pub struct Pace<'a> {
    pub arrivals: &'a Arrivals,
    pub interviews: u64,
    pub over: Duration,
}

impl Pace<'_> {
    pub fn start_of(self, nth: u64) -> Duration {
        let shares = [0.0, nth as f64 / self.interviews.max(1) as f64, 1.0];
        let [first, own, last] = shares.map(|share| self.arrivals.quantile(share, 0.0));
        self.over.mul_f64(((own - first) / (last - first).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0))
    }
}

/// One kind of failure.
#[derive(Clone, Debug)]
pub struct Failed {
    pub example: Shrunk,
    /// The steps of the first such interview up to its failure, before it was shrunk.
    pub first_length: usize,
    /// The interviews that fail so, numbered from 1.
    pub interviews: Vec<u64>,
}

#[derive(Debug, Default)]
pub struct Results {
    /// The day of the interviews that name none.
    pub today: String,
    /// Numbered from 1.
    pub passed: Vec<u64>,
    pub failed: Vec<Failed>,
    pub steps: u64,
    pub probed: Option<Probed>,
    /// Why it ended early.
    pub error: Option<RunError>,
}

impl Results {
    pub fn failures(&self) -> u64 {
        self.failed.iter().map(|failed| failed.interviews.len() as u64).sum()
    }

    pub fn interviews(&self) -> u64 {
        self.passed.len() as u64 + self.failures()
    }

    fn add_failure(&mut self, number: u64, trace: &Trace, length: usize, mismatch: Mismatch) {
        match self.failed.iter_mut().find(|known| known.example.mismatch.is_like(&mismatch)) {
            Some(known) => known.interviews.push(number),
            None => {
                let trace =
                    Trace { given: trace.given.clone(), steps: trace.steps[..length].to_vec() };
                let example = Shrunk { trace, mismatch, is_shortest: false };
                self.failed.push(Failed {
                    example,
                    first_length: length,
                    interviews: vec![number],
                });
            }
        }
    }
}

pub struct Session<'a, 'f, I> {
    model: &'a Model<'f>,
    instruments: Vec<I>,
    pace: Option<(Pace<'a>, Instant)>,
    dealt: u64,
    pub results: Results,
}

impl<'a, 'f, I: Instrument + Send> Session<'a, 'f, I> {
    pub fn new(model: &'a Model<'f>, instruments: Vec<I>, pace: Option<Pace<'a>>) -> Self {
        let pace = pace.map(|pace| (pace, Instant::now()));
        let results = Results { today: model.today.clone(), ..Results::default() };
        Self { model, instruments, pace, dealt: 0, results }
    }

    /// Runs some more interviews. An error stops all instruments, and is kept with the results.
    pub fn run(&mut self, traces: &[Trace]) {
        let (model, pace, dealt, next) = (self.model, self.pace, self.dealt, AtomicUsize::new(0));
        let steps: usize = traces.iter().map(|trace| trace.steps.len() + 1).sum();
        let share = traces.len() / (4 * self.instruments.len());
        let ahead = (STEPS_AHEAD * traces.len() / steps.max(1)).min(share).max(1);
        let ahead = if pace.is_some() { 1 } else { ahead };
        let work = |instrument: &mut I, verdicts: &mut Vec<(usize, Verdict)>| {
            let mut tester = Tester::new(model, instrument);
            loop {
                let first = next.fetch_add(ahead, Ordering::Relaxed);
                if first >= traces.len() {
                    return Ok(());
                }
                if let Some((pace, began)) = pace {
                    std::thread::sleep(
                        pace.start_of(dealt + first as u64).saturating_sub(began.elapsed()),
                    );
                }
                let own = &traces[first..traces.len().min(first + ahead)];
                tester.send(own);
                for (nth, trace) in (first..).zip(own) {
                    let verdict = tester.judge(trace).map_err(|error| {
                        next.store(traces.len(), Ordering::Relaxed);
                        RunError::In(dealt + nth as u64 + 1, Box::new(error))
                    });
                    verdicts.push((nth, verdict?));
                }
            }
        };
        let mut outcomes: Vec<(Vec<_>, Result<(), RunError>)> =
            self.instruments.iter().map(|_| (Vec::new(), Ok(()))).collect();
        std::thread::scope(|scope| {
            for (instrument, (verdicts, ending)) in self.instruments.iter_mut().zip(&mut outcomes) {
                scope.spawn(|| *ending = work(instrument, verdicts));
            }
        });
        let (results, mut verdicts) = (&mut self.results, Vec::new());
        for (own, ending) in outcomes {
            verdicts.extend(own);
            results.error = results.error.take().or(ending.err());
        }
        verdicts.sort_by_key(|&(nth, _)| nth);
        for (nth, verdict) in verdicts {
            let number = dealt + nth as u64 + 1;
            results.steps +=
                verdict.as_ref().map_or(traces[nth].steps.len(), |failed| failed.0) as u64;
            match verdict {
                None => results.passed.push(number),
                Some((length, mismatch)) => {
                    results.add_failure(number, &traces[nth], length, mismatch)
                }
            }
        }
        self.dealt += traces.len() as u64;
    }

    /// Varies the answers of some interviews, unless there has been an error.
    pub fn probe(&mut self, traces: &[Trace]) {
        self.unless_broken(|tester, results| {
            probe(tester, traces, results.probed.get_or_insert_default())
        });
    }

    /// Shrinks the failures, unless there has been an error.
    pub fn shrink(&mut self) {
        self.unless_broken(|tester, results| {
            results
                .failed
                .iter_mut()
                .take(MOST_SHRUNK)
                .try_for_each(|failed| shrink(tester, &mut failed.example))
        });
        let mut distinct: Vec<Failed> = Vec::new();
        for failed in std::mem::take(&mut self.results.failed) {
            match distinct
                .iter_mut()
                .find(|known| known.example.mismatch.is_like(&failed.example.mismatch))
            {
                Some(known) => known.interviews.extend(failed.interviews),
                None => distinct.push(failed),
            }
        }
        self.results.failed = distinct;
    }

    fn unless_broken(
        &mut self,
        work: impl FnOnce(&mut Tester<'_, '_>, &mut Results) -> Result<(), RunError>,
    ) {
        if let (None, Some(instrument)) = (&self.results.error, self.instruments.first_mut()) {
            self.results.error =
                work(&mut Tester::new(self.model, instrument), &mut self.results).err();
        }
    }
}
