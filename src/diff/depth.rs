//! How far the two questionnaires are unrolled.

use super::{Both, Matching, NEW, OLD};
use crate::circuit::Setting;
use crate::model::ItemId;

/// The rows of a loop, and the further passes after a jump back, that are tried in turn.
pub const DEPTHS: [(u32, u32); 4] = [(2, 0), (2, 1), (5, 3), (13, 7)];
/// The rows that are tried last, where there is nothing else to go on and no jump back.
pub const MOST_ROWS: u32 = 40;
/// Nothing deeper is tried once a circuit has this many cells.
pub const MOST_CELLS: usize = 8_000;
/// A changed maximum is followed up to so many rows, in a loop by itself and in one inside another.
const MOST_TO_MAXIMUM: [u32; 2] = [200, 30];

/// Unrolls a loop whose maximum has changed to one row past the lower, where the change shows.
pub fn reach_maxima(matching: &Matching, settings: &mut Both<Setting<'_>>) {
    for (id, _) in matching.form.items().filter(|(_, item)| item.as_loop().is_some()) {
        let [Some(old), Some(new)] = matching.pair(id) else { continue };
        let max = |side: usize, own: ItemId| matching.forms[side][own].as_loop()?.max;
        let maxima = [max(OLD, old), max(NEW, new)];
        let most = MOST_TO_MAXIMUM[usize::from(!matching.form.rosters_around(id).is_empty())];
        let lower = maxima.into_iter().flatten().min().filter(|&lower| lower <= most);
        if let Some(lower) = lower.filter(|_| maxima[OLD] != maxima[NEW]) {
            settings[OLD].rows_of.insert(old, lower + 1);
            settings[NEW].rows_of.insert(new, lower + 1);
        }
    }
}

/// For interviews with all the rows of a proof, and the offer of one more.
pub fn with_room<'f>(proof: &Setting<'f>) -> Setting<'f> {
    let rows_of = proof.rows_of.iter().map(|(&repeat, rows)| (repeat, rows + 1)).collect();
    // A loop inside another gets half as many.
    Setting { rows: 2 * (proof.rows + 1), rows_of, ..proof.clone() }
}
