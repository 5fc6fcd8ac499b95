//! What a plan can cover: one file per criterion.
//!
//! Most criteria list [aims](super::aim::Aim), which share interviews. The others make interviews
//! of their own.

mod around;
mod backtracks;
mod basis;
mod boundaries;
mod conditions;
mod likely;
mod limits;
mod loops;
mod pairs;
mod paths;
mod random;
mod slips;
mod switches;
pub mod targets;
mod wordings;

pub use pairs::routing_answers;

use super::aim::Aims;
use super::{Made, PlanError, Planner};

/// What a plan covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Criterion {
    /// Each question and statement is shown.
    Questions,
    /// Each choice is picked, and each class of number entered.
    Answers,
    /// Each condition holds and fails, and each jump is taken.
    Branches,
    /// Each answer, followed by each answer to the next question.
    Switches,
    /// Under, at and over each threshold; invalid answers are refused.
    Boundaries,
    /// Each operand decides its condition, both ways.
    Conditions,
    /// Each variant of a text is shown.
    Wordings,
    /// Each two routing answers.
    Pairs,
    /// None, one and two passes, and the maximum.
    Loops,
    /// A wrong question or a dropped code in a condition would show.
    Slips,
    /// McCabe's independent paths.
    Basis,
    /// Every way through.
    Paths,
    /// The most probable ways, in order.
    Likely,
    /// Fresh draws from the profile.
    Random,
    /// Go back, change an answer that routes, and go on.
    Backtracks,
    /// The nearest neighbours of failing interviews.
    Around,
}

impl Criterion {
    /// What is covered if none is named.
    pub const DEFAULT: [Self; 3] = [Self::Answers, Self::Boundaries, Self::Conditions];

    /// All of them, with their names.
    pub const NAMED: [(&str, Self); 16] = [
        ("questions", Self::Questions),
        ("answers", Self::Answers),
        ("branches", Self::Branches),
        ("switches", Self::Switches),
        ("boundaries", Self::Boundaries),
        ("conditions", Self::Conditions),
        ("wordings", Self::Wordings),
        ("pairs", Self::Pairs),
        ("loops", Self::Loops),
        ("slips", Self::Slips),
        ("basis", Self::Basis),
        ("paths", Self::Paths),
        ("likely", Self::Likely),
        ("random", Self::Random),
        ("backtracks", Self::Backtracks),
        ("around", Self::Around),
    ];

    /// As `--cover` spells it.
    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }

    /// None for a criterion that makes interviews of its own.
    pub(super) fn aims(self, planner: &mut Planner<'_, '_>) -> Result<Aims, PlanError> {
        let (options, circuit) = (planner.options, planner.solver.circuit_mut(0));
        Ok(match self {
            Self::Questions => targets::questions(circuit),
            Self::Answers => targets::answers(circuit, options.skip_self_loops),
            Self::Branches => targets::branches(circuit),
            Self::Switches => switches::aims(planner)?,
            Self::Boundaries => {
                boundaries::aims(circuit).into_iter().chain(limits::aims(circuit)).collect()
            }
            Self::Conditions => conditions::aims(circuit),
            Self::Wordings => wordings::aims(circuit),
            Self::Pairs => pairs::aims(circuit, options.strength)?,
            Self::Loops => loops::aims(circuit),
            Self::Slips => slips::aims(circuit),
            _ => Vec::new(),
        })
    }

    /// `None` for a criterion that lists aims.
    pub(super) fn interviews(
        self,
        planner: &mut Planner<'_, '_>,
    ) -> Result<Option<Made>, PlanError> {
        Ok(Some(match self {
            Self::Basis => basis::interviews(planner),
            Self::Paths => paths::interviews(planner)?,
            Self::Likely => likely::interviews(planner),
            Self::Random => random::interviews(planner)?,
            Self::Backtracks => backtracks::interviews(planner),
            Self::Around => around::interviews(planner)?,
            _ => return Ok(None),
        }))
    }
}
