//! What is written differently, whether or not anybody is routed differently for it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::order::kept;
use super::{Matching, NEW, OLD};
use crate::describe::list;
use crate::model::{Item, ItemId, Part, Question};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ChangeKind {
    Added,
    Removed,
    Renamed,
    Moved,
    Reworded,
    Recoded,
}

impl ChangeKind {
    pub fn name(self) -> &'static str {
        ["added", "removed", "renamed", "moved", "reworded", "recoded"][self as usize]
    }
}

#[derive(Clone, Debug)]
pub struct Change {
    /// In [`Matching::form`].
    pub item: ItemId,
    pub kind: ChangeKind,
    pub detail: String,
}

/// Of questions and statements, kind by kind.
pub fn changes(matching: &Matching) -> Vec<Change> {
    let (mut all, mut pairs) = (Vec::new(), Vec::new());
    let mut note = |item, kind, detail: String| all.push(Change { item, kind, detail });
    let old_only = matching.form.items().skip(matching.forms[NEW].item_count());
    let removed: FxHashMap<String, &str> =
        old_only.map(|(_, item)| (text(item), item.name.as_str())).collect();
    for (id, _) in matching.form.items() {
        let pair = matching.pair(id);
        let shown = |side: usize| Some(&matching.forms[side][pair[side]?]).filter(|i| i.is_shown());
        match (shown(OLD), shown(NEW)) {
            (Some(old), Some(new)) => {
                pairs.extend(pair[OLD].map(|old| (id, old)));
                if text(old) != text(new) {
                    note(
                        id,
                        ChangeKind::Reworded,
                        format!("“{}” is now “{}”", text(old), text(new)),
                    );
                }
                let codes =
                    old.question().zip(new.question()).and_then(|(old, new)| codes(old, new));
                codes.into_iter().for_each(|detail| note(id, ChangeKind::Recoded, detail));
            }
            (Some(old), None) => note(id, ChangeKind::Removed, text(old)),
            (None, Some(new)) => {
                let text = text(new);
                let twin = removed.get(&text).filter(|_| !text.is_empty());
                let hint =
                    twin.map(|old| format!("(if it was `{old}`, use --map {old}={}) ", new.name));
                note(id, ChangeKind::Added, hint.unwrap_or_default() + &text);
            }
            (None, None) => {}
        }
    }
    let in_place: FxHashSet<_> = kept(&pairs).into_iter().collect();
    for (nth, pair) in pairs.iter().enumerate().filter(|(_, pair)| !in_place.contains(pair)) {
        let before = nth.checked_sub(1).map(|before| &matching.form[pairs[before].0].name);
        let detail = before.map_or("now first".into(), |before| format!("now after `{before}`"));
        note(pair.0, ChangeKind::Moved, detail);
    }
    for (id, name) in &matching.renamed {
        note(*id, ChangeKind::Renamed, format!("was `{name}`"));
    }
    all.sort_by_key(|change| change.kind);
    all
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn text(item: &Item) -> String {
    let variants = item.wordings().iter().map(|wording| {
        let parts = wording.parts.iter();
        squeezed(
            &parts
                .map(|part| if let Part::Text(text) = part { text } else { "…" })
                .collect::<String>(),
        )
    });
    variants.collect::<Vec<_>>().join(" / ")
}

fn codes(old: &Question, new: &Question) -> Option<String> {
    let [was, is] = [old, new].map(|question| {
        let labels = question.choices.iter().map(|choice| (&choice.code, &choice.label));
        labels.collect::<FxHashMap<_, _>>()
    });
    let named = |verb: &str, question: &Question, test: &dyn Fn(&String) -> bool| {
        let codes = question.choices.iter().map(|choice| &choice.code).filter(|code| test(code));
        let codes: Vec<String> = codes.map(|code| format!("`{code}`")).collect();
        (!codes.is_empty()).then(|| format!("{verb} {}", list(&codes, "and")))
    };
    let is_relabelled =
        |code: &String| was.get(code).is_some_and(|label| squeezed(label) != squeezed(is[code]));
    let parts = [
        named("gains", new, &|code| !was.contains_key(code)),
        named("loses", old, &|code| !is.contains_key(code)),
        named("relabels", new, &is_relabelled),
    ];
    let parts: Vec<String> = parts.into_iter().flatten().collect();
    (!parts.is_empty()).then(|| parts.join("; "))
}
