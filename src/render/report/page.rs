//! What the page's templates need, beyond the report itself.

use askama::Template;

use super::excerpt::{Excerpt, excerpts, file_name};
use super::histogram::{Histogram, histogram};
use crate::audit::{Audit, Gap, Group, Route};
use crate::check::Verdict;
use crate::coverage::{Criterion, Share};
use crate::model::{AnswerType, Finding, ItemId, Severity, calendar};
use crate::render::{self, counted, flowchart};
use crate::report::chart::State;
use crate::report::{CRITERIA, Entry, Interviews, Report, words};

/// So many findings stand in the summary, and so many gaps and names in a list.
const MOST_SUMMARISED: usize = 4;
const MOST_GAPS: usize = 300;
const MOST_NAMED: usize = 8;
const MOST_COLUMNS: usize = 40;
const MOST_ANSWERS: usize = 60;

#[derive(Template)]
#[template(path = "report.html", whitespace = "minimize")]
struct Page<'a> {
    report: &'a Report<'a>,
    audit: Option<&'a Audit>,
    file: &'a str,
    today: String,
    shows_text: bool,
}

/// One self-contained page. Only with `shows_text` does it quote free text from collected data.
pub fn page(
    report: &Report<'_>,
    file: &str,
    today: f64,
    shows_text: bool,
) -> Result<String, askama::Error> {
    let (audit, today) = (report.interviews.audit(), calendar::format_date(today));
    Page { report, audit, file: file_name(file), today, shows_text }.render()
}

/// The answer to "is it safe to field?".
struct Headline {
    class: &'static str,
    words: &'static str,
}

impl Page<'_> {
    fn errors(&self) -> usize {
        self.report.checked.count(Severity::Error)
    }

    fn warnings(&self) -> usize {
        self.report.checked.count(Severity::Warning)
    }

    fn verdicts(&self, name: &str) -> usize {
        self.report.checked.verdicts.iter().filter(|(_, verdict)| verdict.name() == name).count()
    }

    fn violations(&self) -> u64 {
        self.audit.map_or(0, Audit::violation_count)
    }

    fn is_collected(&self) -> bool {
        matches!(self.report.interviews, Interviews::Collected(..))
    }

    fn headline(&self) -> Headline {
        let (class, words) = match self.report.interviews {
            _ if self.errors() > 0 => ("error", "Not ready to field"),
            Interviews::None(_) => ("error", "Not ready to field: no interview could be finished"),
            _ if self.violations() > 0 => {
                ("error", "The interviews break the questionnaire's rules")
            }
            _ if self.verdicts("undecided") > 0 => {
                ("warning", "No errors found, but not all could be decided")
            }
            _ if self.warnings() > 0 => {
                ("warning", "No errors found; review the warnings before fielding")
            }
            _ => ("fine", "No routing faults found"),
        };
        Headline { class, words }
    }

    fn interviews(&self) -> String {
        match self.report.interviews {
            Interviews::Collected(file, audit) => {
                format!("{} from {}", self.many(audit.interviews, "interview"), file_name(file))
            }
            Interviews::Simulated(_, audit) => self.many(audit.interviews, "simulated interview"),
            Interviews::None(_) => "no interviews".to_owned(),
        }
    }

    fn number(&self, count: impl ToString) -> String {
        render::thousands(count)
    }

    fn many(&self, count: impl ToString, noun: &str) -> String {
        let number = self.number(count);
        format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
    }

    fn percent(&self, part: &u64, whole: &u64) -> String {
        render::percent(*part, *whole)
    }

    /// A bar's width, in hundredths.
    fn width(&self, part: &u64, whole: &u64) -> u64 {
        (100 * part).div_ceil((*whole).max(1)).min(100)
    }

    fn filled(&self, share: &Share) -> usize {
        (100 * share.covered).checked_div(share.feasible).unwrap_or(100)
    }

    fn summarised(&self) -> &[Finding] {
        let findings = &self.report.checked.findings;
        &findings[..findings.len().min(MOST_SUMMARISED)]
    }

    fn severity(&self, severity: &Severity) -> &'static str {
        if *severity == Severity::Error { "error" } else { "warning" }
    }

    fn state(&self, state: &State) -> &'static str {
        match state {
            State::Dead => "dead",
            State::Untested => "untested",
            State::Live => "live",
        }
    }

    fn excerpts(&self, finding: &Finding) -> Vec<Excerpt> {
        excerpts(&self.report.form.sources, finding)
    }

    fn respondent(&self, finding: &Finding) -> String {
        let respondent = finding
            .witness
            .as_ref()
            .map(|witness| render::check::respondent(self.report.form, witness));
        respondent.unwrap_or_default()
    }

    /// The edges and the boxes of a finding's respondent, for the page's script to light.
    fn path(&self, nth: &usize) -> String {
        self.report.paths[*nth].iter().map(|edge| format!("e{edge}")).collect::<Vec<_>>().join(" ")
    }

    fn boxes(&self, finding: &Finding) -> String {
        let seen = finding.witness.iter().flat_map(|witness| &witness.route);
        let all = seen.chain(&finding.also).chain(&finding.item);
        all.map(|item| format!("n{}", item.0)).collect::<Vec<_>>().join(" ")
    }

    fn listed<'n>(&self, names: impl ExactSizeIterator<Item = &'n str>, most: usize) -> String {
        let more = (names.len() > most).then(|| format!(" and {} more", names.len() - most));
        names.take(most).collect::<Vec<_>>().join(", ") + &more.unwrap_or_default()
    }

    fn names(&self, items: &[ItemId]) -> String {
        self.listed(items.iter().map(|&id| self.name(&Some(id))), MOST_NAMED)
    }

    fn name(&self, item: &Option<ItemId>) -> &str {
        item.map_or("", |id| &self.report.form[id].name)
    }

    /// The id of an item's entry, if it has one.
    fn anchor(&self, item: &Option<ItemId>) -> Option<String> {
        let entries = &self.report.entries;
        item.filter(|id| entries.binary_search_by_key(id, |entry| entry.item).is_ok())
            .map(|id| format!("q{}", id.0))
    }

    fn chart(&self) -> String {
        flowchart::rows(&self.report.chart)
    }

    fn shares(&self, audit: &Audit) -> [(Criterion, Share); 3] {
        CRITERIA.map(|criterion| (criterion, audit.coverage.share(criterion)))
    }

    fn gap(&self, gap: &Gap) -> String {
        words::target(self.report.form, &gap.target)
    }

    /// Columns that one of the questionnaire and the data has, and the other lacks.
    fn columns(&self, names: &[String]) -> String {
        self.listed(names.iter().map(String::as_str), MOST_COLUMNS)
    }

    fn histogram(&self, audit: &Audit) -> Option<Histogram> {
        histogram(&audit.routes.lengths)
    }

    /// The commonest route by its questions, and the others by how they differ from it.
    fn route(&self, audit: &Audit, route: &Route) -> String {
        let first = &audit.routes.commonest[0].items;
        let without = |all: &[ItemId], those: &[ItemId]| {
            let mut items = all.to_vec();
            items.dedup();
            items.retain(|item| those.binary_search(item).is_err());
            items
        };
        if route.items == *first || route.items.len() <= MOST_NAMED {
            return self.names(&without(&route.items, &[]));
        }
        let changes =
            [("with", without(&route.items, first)), ("without", without(first, &route.items))];
        let changes = changes.iter().filter(|(_, items)| !items.is_empty());
        let changes: Vec<String> =
            changes.map(|(word, items)| format!("{word} {}", self.names(items))).collect();
        match changes.is_empty() {
            true => "As the first, in other rows of a loop".to_owned(),
            false => format!("As the first, but {}", changes.join("; ")),
        }
    }

    fn commonest_first<'g>(&self, groups: &'g [Group]) -> Vec<&'g Group> {
        let mut groups: Vec<&Group> = groups.iter().collect();
        groups.sort_by_key(|group| std::cmp::Reverse(group.count));
        groups
    }

    /// Example rows, with their values unless those may be somebody's own words.
    fn examples(&self, group: &Group) -> String {
        let question = group.item.and_then(|id| self.report.form[id].question());
        let examples = group.examples.iter().map(|example| {
            let is_code = |code: &str| question.is_some_and(|asked| asked.choice(code).is_some());
            let is_text = question.is_none_or(|asked| matches!(asked.answer, AnswerType::Text(_)));
            let is_number = !is_text && example.value.parse::<f64>().is_ok();
            let is_safe = self.shows_text
                || !self.is_collected()
                || is_number
                || example.value.split(' ').all(is_code);
            match is_safe && !example.value.is_empty() {
                true => format!("{} ({})", example.row, example.value),
                false => example.row.to_string(),
            }
        });
        examples.collect::<Vec<_>>().join(", ")
    }

    /// The entries, in runs of one section.
    fn chapters(&self) -> Vec<&[Entry]> {
        self.report.entries.chunk_by(|one, other| one.section == other.section).collect()
    }

    fn verdict(&self, entry: &Entry) -> Option<String> {
        match entry.verdict? {
            Verdict::Unreachable => Some("✕ never asked".to_owned()),
            Verdict::Undecided(why) => Some(format!("? undecided: {why}")),
            Verdict::Reached => (entry.state == State::Untested).then(|| "○ untested".to_owned()),
        }
    }

    fn summary(&self) -> String {
        format!("{}, {}", counted(self.errors(), "error"), counted(self.warnings(), "warning"))
    }
}
