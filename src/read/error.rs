//! Why a file could not be read at all. Faults that leave the rest usable are findings instead.

use std::path::Path;

use crate::model::{Finding, Location, Sources, Span};

#[derive(Clone, Debug, thiserror::Error)]
#[error("{}: {cause}", self.location().map_or_else(|| self.file.clone(), |place| place.to_string()))]
pub struct ReadError {
    pub file: String,
    pub cause: String,
    pub help: Option<String>,
    pub place: Option<Box<(Sources, Span)>>,
}

impl ReadError {
    /// A fault of the file as a whole.
    pub fn in_file(path: &Path, cause: impl Into<String>) -> Self {
        Self { file: path.display().to_string(), cause: cause.into(), help: None, place: None }
    }

    pub fn io(path: &Path, error: &std::io::Error) -> Self {
        Self::in_file(path, format!("cannot read this file: {error}"))
    }

    pub fn at(sources: &Sources, span: Span, cause: impl Into<String>) -> Self {
        let file = sources.get(span.source).file.to_string();
        Self {
            file,
            cause: cause.into(),
            help: None,
            place: Some(Box::new((sources.clone(), span))),
        }
    }

    /// For a finding that cannot be read past.
    pub(super) fn of(sources: &Sources, finding: &Finding) -> Self {
        Self { help: finding.help.clone(), ..Self::at(sources, finding.span, &finding.message) }
    }

    #[must_use]
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub fn location(&self) -> Option<Location> {
        self.place.as_deref().map(|(sources, span)| sources.locate(*span))
    }
}
