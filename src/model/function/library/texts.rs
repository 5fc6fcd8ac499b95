//! Searching, cutting and changing texts.

use super::LibraryFunction as F;
use crate::model::Type::{Bool, Number, Text};
use crate::model::{Function, Pattern, Value};

pub static ALL: &[&F] = &[
    &SUBSTR,
    &AFTER,
    &REPLACE,
    &LOWER,
    &NORMALIZE_SPACE,
    &MATCHES_TEXT,
    &COUNT_ITEMS,
    &F::new("contains", &[Text, Text], Bool, |x| x[0].text().contains(x[1].text()).into()),
    &F::new("starts_with", &[Text, Text], Bool, |x| x[0].text().starts_with(x[1].text()).into()),
    &F::new("ends_with", &[Text, Text], Bool, |x| x[0].text().ends_with(x[1].text()).into()),
    &F::new("substring_before", &[Text, Text], Text, |x| {
        owned(x[0].text().split_once(x[1].text()).map(|(before, _)| before))
    }),
    // -1, 0 or 1 as the first sorts before, with or after the second; blank if either is.
    &F::new("text_order", &[Text, Text], Number, |x| match (x[0].text(), x[1].text()) {
        ("", _) | (_, "") => f64::NAN.into(),
        (first, second) => f64::from(first.cmp(second) as i8).into(),
    }),
    &F::new("trim", &[Text], Text, |x| owned(Some(x[0].text().trim_ascii()))),
    &F::new("upper", &[Text], Text, |x| x[0].text().to_uppercase().into()),
    &F::new("translate", &[Text, Text, Text], Text, |x| {
        let swap = |old| match x[1].text().chars().position(|from| from == old) {
            Some(at) => x[2].text().chars().nth(at),
            None => Some(old),
        };
        x[0].text().chars().filter_map(swap).collect::<String>().into()
    }),
    &F::new("item_at", &[Text, Text, Number], Text, |x| {
        owned(items(x).nth(x[2].number() as usize).filter(|_| x[2].number() >= 0.0))
    }),
    &F::new("item_present", &[Text, Text, Text], Bool, |x| {
        items(x).any(|item| item == x[2].text()).into()
    }),
    &F::new("de_duplicate", &[Text, Text], Text, |x| {
        let mut seen = std::collections::HashSet::new();
        items(x).filter(|item| seen.insert(*item)).collect::<Vec<_>>().join(x[0].text()).into()
    }),
];

/// From one position up to another, both from 0. A negative one counts from the end.
pub static SUBSTR: F = F::new("substr", &[Text, Number, Number], Text, |x| {
    let length = x[0].text().chars().count() as f64;
    let position = |at: f64| if at < 0.0 { at + length } else { at } as usize;
    let (start, end) = (position(x[1].number()), position(x[2].number()));
    x[0].text().chars().take(end).skip(start).collect::<String>().into()
});

pub static AFTER: F = F::new("substring_after", &[Text, Text], Text, |x| {
    owned(x[0].text().split_once(x[1].text()).map(|(_, after)| after))
});

pub static REPLACE: F = F::new("replace", &[Text, Text, Text], Text, |x| match x[1].text() {
    "" => owned(Some(x[0].text())),
    old if x[0].text().matches(old).count() * x[2].text().len() > Function::LONGEST_TEXT => {
        owned(None)
    }
    old => x[0].text().replace(old, x[2].text()).into(),
});

pub static LOWER: F = F::new("lower", &[Text], Text, |x| x[0].text().to_lowercase().into());

pub static NORMALIZE_SPACE: F = F::new("normalize_space", &[Text], Text, |x| {
    x[0].text().split_ascii_whitespace().collect::<Vec<_>>().join(" ").into()
});

/// Whether a whole text matches a pattern that is only known during the interview.
pub static MATCHES_TEXT: F = F::new("matches_text", &[Text, Text], Bool, |x| {
    Pattern::new(x[1].text()).is_ok_and(|pattern| pattern.matches(x[0].text())).into()
});

pub static COUNT_ITEMS: F =
    F::new("count_items", &[Text, Text], Number, |x| (items(x).count() as f64).into());

/// The items of a list, given a separator and then the list.
fn items<'v>(arguments: &'v [Value<'_>]) -> impl Iterator<Item = &'v str> {
    let list = arguments[1].text();
    list.split(arguments[0].text()).filter(move |_| !list.is_empty())
}

fn owned(text: Option<&str>) -> Value<'static> {
    text.unwrap_or_default().to_owned().into()
}
