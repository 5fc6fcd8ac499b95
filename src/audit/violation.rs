//! What can be wrong in a row.

use serde::Serialize;

use crate::model::ItemId;

/// What is wrong with a cell or an interview.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// A question that the routing skips has an answer.
    AnsweredOffRoute,
    /// A required question was asked, and has no answer.
    RequiredMissing,
    /// The answer is not among the choices on offer.
    InvalidCode,
    /// The answer is not of the question's type.
    InvalidValue,
    /// The question does not accept the answer.
    ConstraintBroken,
    /// A hard check does not hold.
    CheckFailed,
    /// A rule about the whole interview does not hold.
    RuleViolated,
    /// Who was asked differs from the stated universe.
    UniverseMismatch,
    /// A computed value differs from what its calculation gives.
    WrongCalculation,
    /// Nothing is answered from here to the end.
    BrokeOff,
    /// A loop should have this row, and nothing in it is answered.
    RowMissing,
    /// The answers lead back to an earlier question, so the interview cannot have ended.
    Unfinished,
    /// Only a warning, which an interviewer may pass.
    SoftCheckFailed,
}

impl Kind {
    /// As the JSON spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::AnsweredOffRoute => "answered-off-route",
            Self::RequiredMissing => "required-missing",
            Self::InvalidCode => "invalid-code",
            Self::InvalidValue => "invalid-value",
            Self::ConstraintBroken => "constraint-broken",
            Self::CheckFailed => "check-failed",
            Self::RuleViolated => "rule-violated",
            Self::UniverseMismatch => "universe-mismatch",
            Self::WrongCalculation => "wrong-calculation",
            Self::BrokeOff => "broke-off",
            Self::RowMissing => "row-missing",
            Self::Unfinished => "unfinished",
            Self::SoftCheckFailed => "soft-check-failed",
        }
    }
}

impl Serialize for Kind {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Violation {
    /// Among the main file's data rows, from 1.
    pub row: u64,
    /// As the default layout names it. For a check or rule, its name.
    pub column: String,
    pub kind: Kind,
    pub value: String,
    /// What a calculation gives.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<String>,
    /// The interview's identifier, if the data has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// Its value in the column that violations are split by.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    #[serde(skip)]
    pub item: Option<ItemId>,
}

/// The violations of one kind at one item.
#[derive(Clone, Debug)]
pub struct Group {
    pub item: Option<ItemId>,
    pub kind: Kind,
    pub count: u64,
    /// The first few.
    pub examples: Vec<Violation>,
}

/// The interviews of one interviewer, site or the like.
#[derive(Clone, Debug, Default)]
pub struct Stratum {
    pub value: String,
    pub interviews: u64,
    pub faulty_interviews: u64,
    /// Each item and kind with its count, the commonest first.
    pub groups: Vec<(Option<ItemId>, Kind, u64)>,
}

impl Stratum {
    pub fn violation_count(&self) -> u64 {
        self.groups.iter().map(|&(.., count)| count).sum()
    }
}
