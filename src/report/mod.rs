//! What a reviewer is told, as plain data: findings, a flowchart, the questionnaire as
//! documentation, and coverage by section.

pub mod chart;
mod entries;
mod evidence;
pub mod words;

pub use entries::Entry;

use crate::audit::{Audit, SectionRoutes, Taken};
use crate::check::Checked;
use crate::coverage::{Criterion, Share, Status};
use crate::model::{ItemId, Questionnaire};
use chart::{Chart, EdgeId};
use evidence::Evidence;

/// Whose answers the counts are of.
#[derive(Clone, Debug)]
pub enum Interviews {
    /// With the name of the data file.
    Collected(String, Audit),
    /// With the seed.
    Simulated(u64, Audit),
    /// With the reason, such as that nobody can finish.
    None(String),
}

impl Interviews {
    pub fn audit(&self) -> Option<&Audit> {
        if let Self::Collected(_, audit) | Self::Simulated(_, audit) = self {
            Some(audit)
        } else {
            None
        }
    }
}

#[derive(Clone, Debug)]
pub struct Report<'a> {
    pub form: &'a Questionnaire,
    pub checked: &'a Checked,
    pub interviews: &'a Interviews,
    pub chart: Chart,
    /// By finding: the edges that its respondent took.
    pub paths: Vec<Vec<EdgeId>>,
    pub entries: Vec<Entry>,
    pub sections: Vec<SectionCoverage>,
}

#[derive(Clone, Debug)]
pub struct SectionCoverage {
    pub title: String,
    /// How many sections are around it.
    pub depth: usize,
    /// Questions, answers and branches.
    pub shares: [Share; 3],
    pub routes: Taken,
}

/// The criteria that a report shows.
pub const CRITERIA: [Criterion; 3] = Criterion::ALL;

impl<'a> Report<'a> {
    /// With `within`, the chart and the entries are those of one section.
    pub fn new(
        form: &'a Questionnaire,
        checked: &'a Checked,
        interviews: &'a Interviews,
        within: Option<ItemId>,
    ) -> Self {
        let evidence = Evidence::new(form, checked, interviews.audit());
        let (chart, nobody) = (chart::chart(&evidence, within), Default::default());
        let witnesses =
            checked.findings.iter().map(|found| found.witness.as_ref().unwrap_or(&nobody));
        let mut entries = entries::entries(&evidence);
        entries.retain(|entry| within.is_none_or(|section| form.encloses(section, entry.item)));
        let (paths, sections) = (chart.paths(witnesses), sections(&evidence));
        Self { form, checked, interviews, chart, paths, entries, sections }
    }

    pub fn title(&self) -> &str {
        if self.form.title.is_empty() { &self.form.name } else { &self.form.title }
    }
}

fn sections(evidence: &Evidence<'_>) -> Vec<SectionCoverage> {
    let form = evidence.form;
    let sections = evidence.audit.iter().flat_map(|audit| &audit.routes.sections);
    let section = |&SectionRoutes { item: id, depth, ref taken }: &SectionRoutes| {
        let mut shares = [Share::default(); 3];
        for (tally, _) in
            (id.0..=form.last_inside(id).0).flat_map(|id| evidence.tallies(ItemId(id)))
        {
            let Some(nth) = CRITERIA.iter().position(|&each| each == tally.target.criterion())
            else {
                continue;
            };
            shares[nth].covered += usize::from(tally.status == Status::Covered);
            shares[nth].feasible +=
                usize::from(matches!(tally.status, Status::Covered | Status::Gap));
        }
        SectionCoverage { title: words::title(&form[id]), depth, shares, routes: taken.clone() }
    };
    sections.map(section).collect()
}
