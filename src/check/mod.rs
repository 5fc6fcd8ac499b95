//! Proves or refutes: who can be asked what, and which rules can be broken.

mod bands;
mod causes;
mod checker;
mod circumstances;
mod escape;
mod going_back;
mod operands;
mod rules;
mod witnesses;

pub use rules::documentation;
pub use witnesses::Witnesses;

use crate::circuit::{Purpose, Setting, Today};
use crate::describe::who_is_asked;
use crate::model::{Expr, Finding, ItemId, OnBack, Questionnaire, Severity};
use crate::solve::Doubt;
use checker::Checker;

#[derive(Clone, Debug)]
pub struct Options<'a> {
    pub today: Today,
    /// Consider only respondents for whom this holds.
    pub only: Option<&'a Expr>,
    /// Overrides what the questionnaire says.
    pub on_back: Option<OnBack>,
    /// Whether to make [`Checked::witnesses`].
    pub witnesses: bool,
}

impl Options<'_> {
    pub fn new(today: Today) -> Self {
        Self { today, only: None, on_back: None, witnesses: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The evaluator has taken a respondent there.
    Reached,
    /// Proved.
    Unreachable,
    Undecided(Doubt),
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Reached => "reached",
            Self::Unreachable => "unreachable",
            Self::Undecided(_) => "undecided",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Checked {
    /// For everything that can be shown, in document order.
    pub verdicts: Vec<(ItemId, Verdict)>,
    /// For each of those: who is asked, in plain words.
    pub who_is_asked: Vec<String>,
    /// Errors first, each kind in document order.
    pub findings: Vec<Finding>,
    /// Findings that the author has accepted with `allow`.
    pub allowed: Vec<Finding>,
    /// What a reader should know about how far the check went.
    pub notes: Vec<String>,
    pub witnesses: Option<Witnesses>,
}

impl Checked {
    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }
}

pub fn check(form: &Questionnaire, options: &Options<'_>) -> Checked {
    let setting =
        Setting { only: options.only, ..Setting::new(Purpose::Prove { passes: 0 }, options.today) };
    let mut checker = Checker::new(form, setting, options.on_back.unwrap_or(form.on_back));
    let verdicts: Vec<_> = form
        .items()
        .filter(|(_, item)| item.is_shown())
        .map(|(id, _)| (id, checker.verdict(id)))
        .collect();
    rules::run(&mut checker);
    let mut who_is_asked = who_is_asked(form, verdicts.iter().map(|&(id, _)| id), &checker.settled);
    for (who, _) in who_is_asked
        .iter_mut()
        .zip(&verdicts)
        .filter(|(_, (_, verdict))| *verdict == Verdict::Unreachable)
    {
        *who = "nobody".into();
    }
    let witnesses = options.witnesses.then(|| Witnesses::gather(&mut checker));
    let (allowed, mut findings): (Vec<_>, Vec<_>) =
        checker.findings.into_iter().partition(|finding| is_allowed(form, finding));
    findings.sort_by_key(|finding| (finding.severity, finding.item, finding.span));
    Checked { verdicts, who_is_asked, findings, allowed, notes: checker.notes, witnesses }
}

fn is_allowed(form: &Questionnaire, finding: &Finding) -> bool {
    let around: Vec<ItemId> =
        finding.item.into_iter().flat_map(|item| form.ancestors(item).chain([item])).collect();
    around.iter().any(|&item| form[item].allow.contains(&finding.rule))
        || form.allowances.iter().any(|allowed| {
            allowed.rule == finding.rule && allowed.item.is_none_or(|item| around.contains(&item))
        })
}
