//! What is wrong with a questionnaire, as plain data.

use serde::Serialize;

use super::{ItemId, Span};

macro_rules! rules {
    ($($variant:ident $name:literal,)*) => {
        /// A kind of finding. Each is documented in its own file under `check/rules/`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Rule {
            $($variant,)*
        }

        impl Rule {
            pub const ALL: &[Rule] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

rules! {
    BrokenExpression "broken-expression",
    BrokenReference "broken-reference",
    BrokenItem "broken-item",
    MissingQuotes "missing-quotes",
    MissingFile "missing-file",
    NotModelled "not-modelled",
    DuplicateName "duplicate-name",
    DuplicateCode "duplicate-code",
    WrongType "wrong-type",
    NoSuchCode "no-such-code",
    MultipleEquals "multiple-equals",
    DependencyCycle "dependency-cycle",
    SelfReference "self-reference",
    ReadsLaterAnswer "reads-later-answer",
    UnreachableQuestion "unreachable-question",
    UnreachableSection "unreachable-section",
    UnreachableBranch "unreachable-branch",
    UnreachableJump "unreachable-jump",
    UnreachableChoice "unreachable-choice",
    DeadEnd "dead-end",
    EndlessLoop "endless-loop",
    LoopCutShort "loop-cut-short",
    RuleViolated "rule-violated",
    UniverseMismatch "universe-mismatch",
    AlwaysTrue "always-true",
    DeadOperand "dead-operand",
    ShadowedJump "shadowed-jump",
    NeverFails "never-fails",
    HoldsWhenSkipped "holds-when-skipped",
    FallsThrough "falls-through",
    SpecialCodeAsNumber "special-code-as-number",
    EmptyFill "empty-fill",
    NoWording "no-wording",
    ThresholdGap "threshold-gap",
    BandOverlap "band-overlap",
    BandGap "band-gap",
    Undecided "undecided",
}

impl Rule {
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|rule| rule.name() == name)
    }
}

impl Serialize for Rule {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// How sure it is that a finding is a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Certainly wrong.
    Error,
    /// Probably not what was meant.
    Warning,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: Rule,
    pub severity: Severity,
    pub item: Option<ItemId>,
    /// One line for a survey designer, in lower case and without a full stop.
    pub message: String,
    pub span: Span,
    /// The places that cause it, each with a few words. Without any, `span` is shown.
    pub labels: Vec<(Span, String)>,
    pub help: Option<String>,
    pub witness: Option<Witness>,
    /// Other items that have the same fault for the same cause.
    pub also: Vec<ItemId>,
}

impl Finding {
    pub fn error(
        rule: Rule,
        item: impl Into<Option<ItemId>>,
        span: Span,
        message: impl Into<String>,
    ) -> Self {
        Self {
            rule,
            severity: Severity::Error,
            item: item.into(),
            message: message.into(),
            span,
            labels: Vec::new(),
            help: None,
            witness: None,
            also: Vec::new(),
        }
    }

    pub fn warning(
        rule: Rule,
        item: impl Into<Option<ItemId>>,
        span: Span,
        message: impl Into<String>,
    ) -> Self {
        Self { severity: Severity::Warning, ..Self::error(rule, item, span, message) }
    }

    #[must_use]
    pub fn label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.labels.push((span, text.into()));
        self
    }

    #[must_use]
    pub fn help(mut self, text: impl Into<String>) -> Self {
        self.help = Some(text.into());
        self
    }

    /// Adds "did you mean …?" if there is something to suggest.
    #[must_use]
    pub fn suggest(self, nearest: Option<&str>) -> Self {
        match nearest {
            Some(nearest) => self.help(format!("did you mean `{nearest}`?")),
            None => self,
        }
    }

    #[must_use]
    pub fn witness(mut self, witness: Witness) -> Self {
        self.witness = Some(witness);
        self
    }
}

/// A respondent who shows a finding.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Witness {
    /// Only the answers that matter, in the order given.
    pub steps: Vec<Step>,
    /// Every question and statement that the respondent saw, in order.
    pub route: Vec<ItemId>,
    /// The jumps that they took: an item, and a place among its jumps.
    pub jumps: Vec<(ItemId, usize)>,
    /// Whether the route goes on to the end of the interview.
    pub finishes: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// `column` and `value` are as in the data layout; `item` is `None` for an outside value.
    Answer { item: Option<ItemId>, column: String, value: String },
    /// Goes back to an earlier question.
    Back { to: String },
}
