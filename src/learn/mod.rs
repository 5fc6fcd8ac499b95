//! What pilot data says of its respondents, and of the routing that they met.

mod profile;
mod ranges;
mod split;
mod tally;
mod tree;

pub use tree::{Leaf, Tree};

use crate::audit::{self, Observed};
use crate::circuit::{Circuit, Purpose, Setting};
use crate::coverage::classes;
use crate::data::DataFile;
use crate::interview::Lanes;
use crate::model::{ExprKind, Kind, Profile, Question, Questionnaire};
use crate::read::ReadError;
use split::{Split, Splits, count};

/// Nothing that is learnt rests on fewer respondents.
pub const FEWEST: u32 = 5;
/// The trees are grown on so many batches of 64 interviews.
const MOST_BATCHES: usize = 320;
/// Blanks are put down to routing only if the chance that all chose to give none is below this.
const BY_CHANCE: f64 = 1e-4;

#[derive(Clone, Debug)]
pub struct Learned {
    pub interviews: u32,
    pub profile: Profile,
    /// The answers that were left out of the profile, since too few gave them.
    pub suppressed: usize,
    pub routing: Vec<Routing>,
}

/// Who was asked a question, in its first row if it is in a loop.
#[derive(Clone, Debug)]
pub struct Routing {
    pub column: String,
    pub tree: Tree,
    pub departures: Vec<Departure>,
}

/// A group whom the data has routed otherwise than the questionnaire does.
#[derive(Clone, Debug)]
pub struct Departure {
    /// They were asked though they should not have been, rather than the reverse.
    pub was_asked: bool,
    pub who: Leaf,
}

pub fn learn(
    form: &Questionnaire,
    data: impl Into<DataFile>,
    options: &audit::Options<'_>,
) -> Result<Learned, ReadError> {
    let columns = audit::observe(form, data, options)?;
    let circuit =
        Circuit::new(form, Setting { rows: 1, ..Setting::new(Purpose::Run, options.today) });
    let judged = |column: &Observed| {
        count(&column.asked) + count(&column.skipped) + count(&column.broke_off)
    };
    let interviews = columns.iter().map(judged).max().unwrap_or(0);
    let (profile, suppressed) =
        profile::fit(form, &columns, &classes(&circuit), interviews as usize);
    let (mut splits, mut routing, mut seen) =
        (Splits::default(), Vec::new(), rustc_hash::FxHashSet::default());
    for column in columns.iter().filter(|column| seen.insert(column.item)) {
        let item = &form[column.item];
        // Most formats keep no trace of a statement that was shown.
        let is_untraced = matches!(item.kind, Kind::Statement(_)) && count(&column.filled) == 0;
        if item.is_shown() && !is_untraced {
            routing.push(routing_of(
                column,
                &splits.candidates(form, column.item),
                item.question().is_none_or(is_required),
            ));
        }
        // What is worked out from a later answer follows from it, and cannot be why it is missing.
        let reads = item.formula().map(|formula| formula.reads()).unwrap_or_default();
        if !matches!(item.kind, Kind::Statement(_))
            && reads.iter().all(|&(read, _)| read <= column.item)
        {
            splits.add(form, column, MOST_BATCHES);
        }
    }
    Ok(Learned { interviews, profile, suppressed, routing })
}

fn is_required(question: &Question) -> bool {
    question.required.kind == ExprKind::Bool(true)
}

fn routing_of(column: &Observed, splits: &[&Split], is_required: bool) -> Routing {
    let lanes = |of: fn(Lanes, Lanes, Lanes) -> Lanes| -> Vec<Lanes> {
        let batches = 0..column.filled.len().min(MOST_BATCHES);
        batches.map(|n| of(column.asked[n], column.skipped[n], column.filled[n])).collect()
    };
    let (everyone, filled) =
        (lanes(|asked, skipped, _| asked | skipped), lanes(|_, _, filled| filled));
    let (asked, blank) = (lanes(|asked, _, _| asked), lanes(|asked, _, filled| asked & !filled));
    let blank_rate = f64::from(count(&blank)) / f64::from(count(&asked).max(1));
    let mut departures = Vec::new();
    for (was_asked, wrong) in [(true, lanes(|_, skipped, filled| skipped & filled)), (false, blank)]
    {
        let leaves = Tree::grow(splits, &everyone, &wrong).leaves.into_iter();
        let is_routed = |leaf: &Leaf| {
            let is_chance = (blank_rate < 1.0 || !is_required)
                && blank_rate.powf(leaf.hits.into()) * splits.len().max(1) as f64 > BY_CHANCE;
            leaf.hits >= FEWEST
                && 20 * leaf.hits >= 19 * leaf.respondents
                && (was_asked || !is_chance)
        };
        departures.extend(leaves.filter(is_routed).map(|who| Departure { was_asked, who }));
    }
    let tree = Tree::grow(splits, &everyone, &filled);
    Routing { column: column.name.clone(), tree, departures }
}
