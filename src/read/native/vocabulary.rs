//! Which elements and attributes exist, so that a misspelt one is never passed over.

use rustc_hash::FxHashSet;

use crate::model::{Rates, Sources, nearest};
use crate::read::ReadError;
use crate::read::xml::{Element, Node};

type Words = &'static [&'static str];

pub const ITEMS: Words = &[
    "question",
    "statement",
    "compute",
    "set",
    "check",
    "section",
    "split",
    "loop",
    "goto",
    "input",
    "random",
    "never",
    "always",
];
const ON_ITEMS: Words = &["name", "if", "allow", "id", "path"];
const ON_QUESTIONS: Words = &[
    "type", "format", "choices", "rows", "code", "where", "min", "max", "decimals", "step",
    "required", "valid", "default", "locked", "universe", "missing",
];
const ON_CHOICES: Words =
    &["code", "if", "goto", "next", "outcome", "weight", "exclusive", "missing", "min", "max"];
const CURVES: Words = &["range", "normal", "lognormal", "poisson"];
const ON_JUMPS: Words = &["to", "next", "outcome"];
/// Among an element's children, stands for its own text.
const TEXT: &str = "";

/// The attributes and the children that an element may have.
fn allowed(parent: &str, name: &str) -> ([Words; 2], [Words; 2]) {
    let (own, children): (Words, Words) = match (parent, name) {
        (_, "questionnaire") => (
            &["name", "format", "on-back", "evaluation", "lang"],
            &["title", "choices", "missing", "table", "allow", "uncertain"],
        ),
        (_, "rules") => (&["format"], &["never", "always", "universe", "allow"]),
        (_, "profile") => (&["format"], &["answers", "loop", "rates", "arrivals"]),
        (_, "rates") => (&Rates::NAMES, &[]),
        (_, "answers") => return ([&["question", "if"], &Rates::NAMES], [&["choice"], CURVES]),
        ("profile", "loop") => return ([&["name", "if", "max"], &[]], [&[], CURVES]),
        ("answers", "choice") => (&["code", "weight", "rate"], &[]),
        (_, "range") => (&["min", "max", "weight"], &[]),
        (_, "normal") => (&["mean", "sd", "min", "max", "weight"], &[]),
        (_, "lognormal") => (&["median", "sigma", "min", "max", "weight"], &[]),
        (_, "poisson") => (&["mean", "min", "max", "weight"], &[]),
        (_, "arrivals") => (&[], &["point"]),
        (_, "point") => (&["at", "weight"], &[]),
        (_, "uncertain") => (&["if"], &[]),
        (_, "universe") => (&["question", "is"], &[]),
        (_, "allow") => (&["rule", "item"], &[TEXT]),
        (_, "title" | "label") => (&["lang"], &[TEXT]),
        (_, "text") => (&["lang", "if"], &[TEXT]),
        (_, "choices") => (&["name"], &["choice"]),
        (_, "missing") => (&[], &["choice"]),
        (_, "choice") => (ON_CHOICES, &[TEXT, "label"]),
        (_, "table") => (&["name"], &["entry"]),
        (_, "entry") => (&["key", "value"], &[]),
        (_, "question" | "input" | "random") => (ON_QUESTIONS, &["text", "choice", "goto"]),
        (_, "statement") => (&["universe", "value", "stops"], &["text", "goto"]),
        ("question" | "input" | "random" | "statement", "goto") => {
            return ([&["if"], ON_JUMPS], [&[], &[]]);
        }
        (_, "goto") => (ON_JUMPS, &[]),
        (_, "compute" | "set") => (&["value"], &[]),
        (_, "check") => (&["require", "severity"], &["text"]),
        (_, "section") => (&["page"], &["title"]),
        (_, "split") => (&[], &["when", "otherwise"]),
        (_, "otherwise") => (&["name", "allow", "id", "path"], &[]),
        (_, "loop") => (
            &["count", "until", "over", "choices", "at-will", "max", "where"],
            &["title", "choice"],
        ),
        (_, "never") => (&["for", "where"], &[]),
        (_, "always") => (&["for", "require"], &[]),
        _ => (&[], &[]),
    };
    let is_item = ITEMS.contains(&name) || name == "when";
    let holds_items = matches!(name, "questionnaire" | "section" | "loop" | "when" | "otherwise");
    ([own, if is_item { ON_ITEMS } else { &[] }], [children, if holds_items { ITEMS } else { &[] }])
}

pub fn check(element: &Element<'_>, parent: &str, sources: &Sources) -> Result<(), ReadError> {
    let name = element.name;
    let (attributes, children) = allowed(parent, name);
    let among = |words: [Words; 2], word: &str| words.iter().any(|words| words.contains(&word));
    for (nth, attribute) in element.attributes.iter().enumerate() {
        let points_at_schema =
            !attribute.prefix.is_empty() && attribute.name.ends_with("chemaLocation");
        if !among(attributes, attribute.name) && !points_at_schema {
            let cause = format!("`<{name}>` has no attribute `{}`", attribute.name);
            return Err(ReadError::at(sources, attribute.span, cause)
                .help(advice(attribute.name, &attributes.concat())));
        }
        if element.attributes[..nth].iter().any(|earlier| earlier.name == attribute.name) {
            return Err(ReadError::at(sources, attribute.span, "this attribute is given twice"));
        }
    }
    one_caption(element, sources)?;
    for node in &element.nodes {
        match node {
            Node::Element(child) if among(children, child.name) => check(child, name, sources)?,
            Node::Element(child) => {
                let cause = format!("`<{}>` cannot stand inside `<{name}>`", child.name);
                return Err(ReadError::at(sources, child.span, cause)
                    .help(advice(child.name, &children.concat())));
            }
            Node::Text(text) if among(children, TEXT) || text.text.trim().is_empty() => {}
            Node::Text(text) => {
                let start = text.text.len() - text.text.trim_start().len();
                let span = text.span_of(start..text.text.trim_end().len());
                let help = match among(children, "text") {
                    true => "put it inside `<text>…</text>`",
                    false => "make it a comment: `<!-- … -->`",
                };
                let cause = format!("text cannot stand directly inside `<{name}>`");
                return Err(ReadError::at(sources, span, cause).help(help));
            }
        }
    }
    Ok(())
}

/// A second title or label in one language would never be shown.
fn one_caption(element: &Element<'_>, sources: &Sources) -> Result<(), ReadError> {
    let mut languages = FxHashSet::default();
    for caption in element.elements().filter(|child| matches!(child.name, "title" | "label")) {
        if !languages.insert(caption.get("lang")) {
            let cause = format!("there is already a `<{}>` in this language", caption.name);
            return Err(ReadError::at(sources, caption.span, cause)
                .help("remove it, or give it an `xml:lang` of its own"));
        }
    }
    Ok(())
}

/// The word that was probably meant, or else all that are possible.
pub fn advice(written: &str, possible: &[&str]) -> String {
    let possible = possible.iter().copied().filter(|word| *word != TEXT);
    if let Some(meant) = nearest(written, possible.clone()) {
        return format!("did you mean `{meant}`?");
    }
    match possible.map(|word| format!("`{word}`")).collect::<Vec<_>>() {
        none if none.is_empty() => "remove it".to_owned(),
        words => format!("possible here: {}", words.join(", ")),
    }
}
