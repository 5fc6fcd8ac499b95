//! Suggestions for a name that nothing has.

use crate::model::{Item, Questionnaire, nearest};

/// Each suggestion looks at every name, so a file with more findings than this gets no more.
const MOST: usize = 100;

/// The name that was probably meant, in a file that has so many `findings` already.
pub fn among<'n>(
    findings: usize,
    written: &str,
    names: impl IntoIterator<Item = &'n str>,
) -> Option<&'n str> {
    if findings < MOST { nearest(written, names) } else { None }
}

/// The name that was probably meant, among those of the items that `fit`.
pub fn meant<'f>(
    form: &'f Questionnaire,
    written: &str,
    fits: impl Fn(&Item) -> bool,
) -> Option<&'f str> {
    let names = form.items().filter(|(_, item)| fits(item)).map(|(_, item)| &*item.name);
    among(form.findings.len(), written, names)
}
