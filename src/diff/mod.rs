//! Who is routed differently by two questionnaires.
//!
//! Both are compiled, and [woven](product) into one circuit in which a question that both have is
//! answered once. What has not changed then becomes the very same term. Wherever the two terms for
//! "this is shown" or "this is refused" are not the same, the solver looks for a respondent who
//! tells them apart, and that respondent is [taken through both](lockstep) questionnaires.
//! What that leaves open in small ones is settled by [trying every interview](exhaustive).

mod blame;
mod cases;
mod changes;
mod depth;
mod exhaustive;
mod influence;
mod lockstep;
mod matching;
mod order;
mod product;
mod search;
mod translation;

pub use blame::Edit;
pub use changes::{Change, ChangeKind};
pub use lockstep::{Parting, Reaction};
pub use matching::Matching;
pub use search::compare;

use crate::model::{ItemId, Witness};
use crate::solve::Doubt;

/// One thing for the old questionnaire, and one for the new.
pub type Both<T> = [T; 2];
pub const OLD: usize = 0;
pub const NEW: usize = 1;

/// How somebody fares otherwise at an item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// Only the new version shows it to them.
    NewlyAsked,
    /// Only the old version does.
    NoLongerAsked,
    /// Only the new version refuses their answer.
    NewlyRefused,
    /// Only the old version does.
    NoLongerRefused,
    /// They get it in another order with some other item.
    Reordered,
    /// It takes another type of answer.
    Retyped,
}

#[derive(Clone, Debug)]
pub struct Difference {
    /// In [`Matching::form`], like the items of the witness.
    pub item: ItemId,
    pub kind: Kind,
    pub witness: Witness,
    /// The same respondent's whole interview, up to where the two first part.
    pub parting: Option<Parting>,
    pub edits: Vec<Edit>,
    /// The place of an earlier difference that the same edits cause.
    pub follows: Option<usize>,
}

impl Difference {
    /// Not yet blamed on any edit.
    fn new(item: ItemId, kind: Kind, witness: Witness, parting: Option<Parting>) -> Self {
        Self { item, kind, witness, parting, edits: Vec::new(), follows: None }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Comparison {
    /// Root causes first.
    pub differences: Vec<Difference>,
    /// Where neither a respondent nor a proof was found. `None` is the interview as a whole.
    pub undecided: Vec<(Option<ItemId>, Doubt)>,
    pub changes: Vec<Change>,
}

impl Comparison {
    /// Whether it is proved that nobody is routed differently.
    pub fn is_equivalent(&self) -> bool {
        self.differences.is_empty() && self.undecided.is_empty()
    }
}
