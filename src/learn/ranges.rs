//! Numbers as ranges that give away nobody's own answer.

use super::tally::Tally;
use crate::model::{Curve, Weighted};

/// A number, and the interview that gave it.
pub type Sample = (f64, u32);

/// Cuts sorted values into ranges of at least some size, each with its count. Without enough
/// respondents there are none.
pub fn ranges(values: &[Sample], size: usize) -> Vec<(Weighted, usize)> {
    let Some((low, high)) = inner_end(values.iter()).zip(inner_end(values.iter().rev())) else {
        return Vec::new();
    };
    // With under nine respondents the two ends may cross.
    let median = values[values.len() / 2].0;
    let (low, high) = if low <= high { (low, high) } else { (median, median) };
    let runs: Vec<&[Sample]> = values.chunk_by(|one, other| one.0 == other.0).collect();
    let mut ranges: Vec<(f64, f64, Tally)> = Vec::new();
    for run in &runs {
        if ranges.last().is_none_or(|(.., tally)| tally.is_enough() && tally.answers >= size) {
            ranges.push((run[0].0, run[0].0, Tally::default()));
        }
        if let Some((_, max, tally)) = ranges.last_mut() {
            *max = run[0].0;
            tally.add(run.iter().map(|&(_, who)| who));
        }
    }
    if let Some((.., rest)) = ranges.pop_if(|(.., tally)| !tally.is_enough()) {
        ranges.last_mut().into_iter().for_each(|(.., tally)| tally.answers += rest.answers);
    }
    let mut reached = f64::NEG_INFINITY;
    let shown = |(min, max, tally): (f64, f64, Tally)| {
        let [min, max] = [min, max].map(|end| blurred(&runs, end.clamp(low, high)));
        let min = min.max(reached);
        reached = max.max(min);
        (Weighted::Range { min, max: reached, curve: Curve::Even }, tally.answers)
    };
    ranges.into_iter().map(shown).collect()
}

/// The first value by which there are enough respondents.
fn inner_end<'a>(mut values: impl Iterator<Item = &'a Sample>) -> Option<f64> {
    let mut tally = Tally::default();
    values.find_map(|&(value, who)| {
        tally.add([who]);
        tally.is_enough().then_some(value)
    })
}

/// A value that too few gave, without the digits that tell it from those around it. A telephone
/// number loses many, and an age among others none.
fn blurred(runs: &[&[Sample]], value: f64) -> f64 {
    let nth = runs.partition_point(|run| run[0].0 < value);
    if runs[nth].iter().map(|&(_, who)| who).collect::<Tally>().is_enough() {
        return value;
    }
    let [below, above] =
        [nth.saturating_sub(2), (nth + 2).min(runs.len() - 1)].map(|n| runs[n][0].0);
    let gaps = [value - below, above - value].into_iter().filter(|&gap| gap > 0.0);
    let places = -gaps.fold(f64::INFINITY, f64::min).log10().floor() as i32;
    let (scale, step) = (10_f64.powi(places.max(0)), 10_f64.powi(-places.min(0)));
    let rounded =
        [f64::round, f64::floor, f64::ceil].map(|round| round(value * scale / step) * step / scale);
    rounded.into_iter().find(|near| (below..=above).contains(near)).unwrap_or(value)
}
