//! What `diff` found.

use askama::Template;
use serde_json::{Value, json};

use super::check::{answers_json, respondent};
use super::{Style, counted};
use crate::diff::{Both, Comparison, Difference, Edit, Kind, Matching, NEW, OLD, Reaction};
use crate::model::ItemId;
use crate::trace::FORMAT;

/// So many items are named in one line of the text.
const MOST_NAMED: usize = 12;
/// An edit is cut short after so many characters of the text.
const LONGEST: usize = 240;

#[derive(Template)]
#[template(path = "diff.html")]
pub struct Compared<'a> {
    pub matching: &'a Matching,
    pub comparison: &'a Comparison,
    /// What each side is called.
    pub files: &'a Both<String>,
}

fn short(text: &str) -> String {
    let mut kept: String = text.chars().take(LONGEST).collect();
    kept.extend((kept.len() < text.len()).then_some('…'));
    kept
}

pub(super) fn some_of(names: &[String]) -> String {
    let more = names.len().saturating_sub(MOST_NAMED);
    let named = names[..names.len() - more].join(", ");
    if more == 0 { named } else { format!("{named} and {more} more") }
}

fn verb(kind: Kind) -> &'static str {
    match kind {
        Kind::NewlyAsked => "newly asked",
        Kind::NoLongerAsked => "no longer asked",
        Kind::NewlyRefused => "newly refused at",
        Kind::NoLongerRefused => "no longer refused at",
        Kind::Reordered => "asked at another point",
        Kind::Retyped => "asked for another type of answer to",
    }
}

impl Compared<'_> {
    fn name(&self, item: &ItemId) -> &str {
        Some(self.matching.form[*item].name.as_str())
            .filter(|name| !name.is_empty())
            .unwrap_or("unnamed")
    }

    fn headline(&self, difference: &Difference) -> String {
        format!("somebody is {} `{}`", verb(difference.kind), self.name(&difference.item))
    }

    fn respondent(&self, difference: &Difference) -> String {
        let answers = respondent(&self.matching.form, &difference.witness);
        if answers.is_empty() { "anybody who gets that far".into() } else { answers }
    }

    /// Each root cause, with the differences that follow from it.
    fn roots(&self) -> Vec<(&Difference, Vec<&Difference>)> {
        let mut roots: Vec<(_, Vec<_>)> = Vec::new();
        for difference in &self.comparison.differences {
            match difference.follows {
                Some(root) => roots[root].1.push(difference),
                None => roots.push((difference, Vec::new())),
            }
        }
        roots
    }

    fn edit(&self, edit: &Edit) -> String {
        let name = self.name(&edit.item);
        match (edit.part, &edit.versions) {
            ("", [None, _]) => format!("`{name}` was added"),
            ("", _) => format!("`{name}` was removed"),
            (part, _) => format!("the {part} of `{name}`"),
        }
    }

    /// Each side's name, its words and their place.
    fn versions<'e>(&self, edit: &'e Edit) -> Vec<(&'static str, &'e str, String)> {
        let versions = [OLD, NEW].into_iter().filter_map(|side| {
            let (span, words) = edit.versions[side].as_ref()?;
            let place = self.matching.forms[side].sources.locate(*span).to_string();
            Some((["old", "new"][side], words.as_str(), place))
        });
        versions.collect()
    }

    fn undecided(&self) -> Vec<String> {
        let lines = self.comparison.undecided.iter().map(|(item, why)| match item {
            Some(item) => format!("whether `{}` differs: {why}", self.name(item)),
            None => format!("whether long interviews differ: {why}"),
        });
        lines.collect()
    }

    fn verdict(&self) -> String {
        let Comparison { differences, undecided, .. } = self.comparison;
        let open = Some(undecided.len()).filter(|&open| open > 0);
        let open = open.map(|open| format!("; {open} undecided")).unwrap_or_default();
        match differences.len() {
            0 if open.is_empty() => "the routing is the same for every respondent".into(),
            0 => format!("no difference was found, but that is not a proof{open}"),
            count => {
                let roots = counted(self.roots().len(), "root cause");
                format!("{} in routing, from {roots}{open}", counted(count, "difference"))
            }
        }
    }

    pub fn text(&self, style: Style) -> String {
        let mut text = String::new();
        for (root, followers) in self.roots() {
            text += &format!("{}: {}\n", style.paint(31, "differs"), self.headline(root));
            text += &format!("  respondent: {}\n", self.respondent(root));
            for edit in &root.edits {
                text += &format!("  edit: {}\n", self.edit(edit));
                for (side, words, place) in self.versions(edit) {
                    text += &format!("    {side}: {}  ({place})\n", short(words));
                }
            }
            let follower =
                |one: &&Difference| format!("{} `{}`", verb(one.kind), self.name(&one.item));
            let followers: Vec<String> = followers.iter().map(follower).collect();
            if !followers.is_empty() {
                text += &format!("  for the same reason: {}\n", some_of(&followers));
            }
            text.push('\n');
        }
        for line in self.undecided() {
            text += &format!("{}: {line}\n", style.paint(33, "undecided"));
        }
        for change in &self.comparison.changes {
            let (kind, name) = (change.kind.name(), self.name(&change.item));
            text +=
                format!("{kind} `{name}`: {}", short(&change.detail)).trim_end_matches([':', ' ']);
            text.push('\n');
        }
        text + &format!("{} and {}: {}\n", self.files[OLD], self.files[NEW], self.verdict())
    }

    fn difference_json(&self, difference: &Difference) -> Value {
        let edits = difference.edits.iter().map(|edit| {
            let [old, new] = [OLD, NEW].map(|side| {
                let (span, words) = edit.versions[side].as_ref()?;
                Some(json!({"text": words, "location": self.matching.forms[side].sources.locate(*span)}))
            });
            json!({"item": self.name(&edit.item), "summary": self.edit(edit), "old": old, "new": new})
        });
        let parts = difference.parting.as_ref().map(|parting| {
            let [old, new] = parting.reactions.each_ref().map(|reaction| match reaction {
                Reaction::Asks(name) => format!("asks {name}"),
                Reaction::Shows(name) => format!("shows {name}"),
                Reaction::Ends => "ends".into(),
                Reaction::Refuses => "refuses".into(),
            });
            json!({"after": parting.traces[NEW].steps.last().map(|step| &step.question), "old": old, "new": new})
        });
        json!({
            "item": self.name(&difference.item),
            "kind": difference.kind,
            "message": self.headline(difference),
            "witness": answers_json(&difference.witness),
            "edits": edits.collect::<Value>(),
            "follows": difference.follows,
            "parting": parts,
        })
    }

    /// It is also a file of tests, which the new questionnaire passes and the old one fails.
    pub fn json(&self) -> Value {
        let Comparison { differences, undecided, changes } = self.comparison;
        let undecided = undecided
            .iter()
            .map(|(item, why)| json!({"item": item.as_ref().map(|item| self.name(item)), "why": why.to_string()}));
        let changes = changes.iter().map(|change| {
            json!({"item": self.name(&change.item), "kind": change.kind.name(), "detail": change.detail})
        });
        let mut seen = rustc_hash::FxHashSet::default();
        let traces = self
            .roots()
            .into_iter()
            .filter_map(|(root, _)| Some(&root.parting.as_ref()?.traces[NEW]));
        json!({
            "old": self.files[OLD],
            "new": self.files[NEW],
            "equivalent": self.comparison.is_equivalent(),
            "differences": differences.iter().map(|one| self.difference_json(one)).collect::<Value>(),
            "undecided": undecided.collect::<Value>(),
            "changes": changes.collect::<Value>(),
            "format": FORMAT,
            "interviews": traces.filter(|&trace| seen.insert(trace)).collect::<Vec<_>>(),
        })
    }

    pub fn html(&self) -> Result<String, askama::Error> {
        self.render()
    }
}
