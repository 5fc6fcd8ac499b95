//! Why a job could not be done.

use std::path::Path;

use super::{Location, Style};
use crate::read::ReadError;
use crate::render;

/// What a job gives, or why it could not be done.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a job could not be done. Faults of a questionnaire or of its data are results, not errors.
///
/// ```
/// use routeproof::{ErrorKind, Settings, Survey};
///
/// let misspelt = b"<questionnaire name='a' format='1'>\n<qestion name='b'/></questionnaire>";
/// let error = Survey::from_bytes(misspelt, "a.xml", &Settings::default()).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Input);
/// assert!(error.to_string().starts_with("a.xml:2:"));
/// ```
#[derive(thiserror::Error)]
#[error(transparent)]
pub struct Error(Cause);

/// Without the whole text of the file, which a derived one would print.
impl std::fmt::Debug for Error {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{:?}: {self}", self.kind())
    }
}

#[derive(Debug, thiserror::Error)]
enum Cause {
    #[error(transparent)]
    Read(ReadError),
    #[error("{1}")]
    Other(ErrorKind, String),
}

/// What sort of [`Error`] it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file cannot be read.
    Input,
    /// The options do not fit each other or the questionnaire.
    Usage,
    /// The job has no result: nobody can finish, a limit is met, or a driver has failed.
    Job,
    /// A result cannot be written.
    Output,
    /// Whoever was reading the output has stopped, as `head` does.
    ClosedPipe,
}

impl Error {
    /// An error of the caller's, to be shown as the library's are.
    pub fn new(kind: ErrorKind, cause: impl ToString) -> Self {
        Self(Cause::Other(kind, cause.to_string()))
    }

    pub(super) fn usage(cause: impl ToString) -> Self {
        Self::new(ErrorKind::Usage, cause)
    }

    pub(super) fn job(cause: impl ToString) -> Self {
        Self::new(ErrorKind::Job, cause)
    }

    /// For a result that could not be put into a format.
    pub(super) fn rendering(cause: impl std::fmt::Display) -> Self {
        Self::new(ErrorKind::Output, format!("cannot write the result: {cause}"))
    }

    /// Without a path, it was a stream.
    pub(super) fn writing(path: Option<&Path>, error: &std::io::Error) -> Self {
        let is_closed = error.kind() == std::io::ErrorKind::BrokenPipe;
        let kind = if is_closed { ErrorKind::ClosedPipe } else { ErrorKind::Output };
        let place = path.unwrap_or(Path::new("the output")).display();
        Self::new(kind, format!("cannot write {place}: {error}"))
    }

    /// What sort of error it is.
    pub fn kind(&self) -> ErrorKind {
        match self.0 {
            Cause::Read(_) => ErrorKind::Input,
            Cause::Other(kind, _) => kind,
        }
    }

    /// The place in a file that causes it.
    pub fn location(&self) -> Option<Location> {
        match &self.0 {
            Cause::Read(error) => error.location(),
            Cause::Other(..) => None,
        }
    }

    /// The message, with the lines that cause it and a likely fix.
    pub fn text(&self, style: Style) -> String {
        match &self.0 {
            Cause::Read(error) => render::read_error(error, style.ink()),
            Cause::Other(_, cause) => format!("{}: {cause}\n", style.ink().paint(31, "error")),
        }
    }
}

impl From<ReadError> for Error {
    fn from(error: ReadError) -> Self {
        Self(Cause::Read(error))
    }
}
