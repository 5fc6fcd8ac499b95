//! Misspelt names in XML that other programs define. They allow names that we do not know, so only
//! one that is a letter or two from a name that routing depends on can be taken for a slip.

use rustc_hash::FxHashMap;

use super::xml::Element;
use crate::model::{Finding, Rule};

/// The names of some elements, and those of their attributes and children, with spaces between.
pub type Vocabulary = &'static [(&'static str, &'static str)];

/// Looks at `root` and all inside it, except for what is inside elements called `opaque`.
pub fn find(root: &Element<'_>, vocabulary: Vocabulary, opaque: &str) -> Vec<Finding> {
    let known = vocabulary
        .iter()
        .flat_map(|&(names, words)| names.split_whitespace().map(move |name| (name, words)));
    let known: FxHashMap<_, _> = known.collect();
    let (mut pending, mut findings, mut judged) = (vec![root], Vec::new(), FxHashMap::default());
    while let Some(element) = pending.pop() {
        pending.extend(element.elements().rev().filter(|child| child.name != opaque));
        let Some(words) = known.get(element.name) else { continue };
        let attributes = element.attributes.iter().map(|each| (each.name, each.span, "attribute"));
        let children = element.elements().map(|each| (each.name, each.span, "element"));
        for (name, span, kind) in attributes.chain(children) {
            let meant = judged.entry((element.name, name)).or_insert_with(|| meant(name, words));
            findings.extend(meant.map(|meant| {
                let message =
                    format!("`<{}>` has no {kind} `{name}`, so this has no effect", element.name);
                Finding::warning(Rule::BrokenItem, None, span, message).suggest(Some(meant))
            }));
        }
    }
    findings
}

fn meant(name: &str, words: &'static str) -> Option<&'static str> {
    let slips = |word: &str| {
        let allowed = if word.len() < 8 { 1 } else { 2 };
        (name.len().abs_diff(word.len()) <= allowed)
            .then(|| strsim::osa_distance(&name.to_lowercase(), &word.to_lowercase()))
            .filter(|&slips| slips <= allowed)
    };
    let close =
        words.split_whitespace().filter_map(|word| Some((slips(word)?, word != name, word)));
    close.min().filter(|&(_, differs, _)| differs).map(|(.., word)| word)
}
