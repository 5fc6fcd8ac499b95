//! Which language's texts are read.

use super::{ReadError, ReadOptions};
use crate::model::{Questionnaire, Span};

/// Notes a questionnaire's languages and the one to read. `fr` also picks `fr-FR`, and `fr` or
/// `french` picks `French (fr)`.
pub fn choose<'l>(
    form: &mut Questionnaire,
    languages: impl IntoIterator<Item = &'l str>,
    default: Option<&str>,
    options: &ReadOptions,
    root: Span,
) -> Result<(), ReadError> {
    let mut seen = rustc_hash::FxHashSet::default();
    form.languages =
        languages.into_iter().filter(|&each| seen.insert(each)).map(str::to_owned).collect();
    let Some(wanted) = &options.language else {
        form.language = default.map(str::to_owned);
        return Ok(());
    };
    let exact = form.languages.iter().find(|known| known.eq_ignore_ascii_case(wanted));
    let regional = |known: &&String| {
        let mut parts = known.split('-').take(1).chain(known.split(['(', ')']));
        parts.any(|part| part.trim().eq_ignore_ascii_case(wanted))
    };
    form.language = exact.or_else(|| form.languages.iter().find(regional)).cloned();
    if form.language.is_some() {
        return Ok(());
    }
    let help = match &form.languages[..] {
        [] => "it states no languages".to_owned(),
        all => format!("its languages are {}", all.join(", ")),
    };
    let cause = format!("this questionnaire has no texts in `{wanted}`");
    Err(ReadError::at(&form.sources, root, cause).help(help))
}
