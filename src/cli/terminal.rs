//! Standard output and standard error, either of which may have been closed.

use std::io::{self, Write};
use std::path::Path;

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use routeproof::{Error, ErrorKind, Result, Settings, Style, Survey, files};

use super::Status;

/// Colour is for terminals, unless `NO_COLOR` or `CLICOLOR_FORCE` says otherwise.
fn style_of(stream: impl RawStream) -> Style {
    // Making the stream also has a Windows console obey the codes.
    let colour = AutoStream::auto(stream).current_choice() == ColorChoice::AlwaysAnsi;
    Style { colour, all: false }
}

/// The style of results, which go to a file if there is one.
pub fn style(path: Option<&Path>) -> Style {
    if path.is_some() { Style::default() } else { style_of(io::stdout()) }
}

/// A reader that stops, as `head` does, changes neither the other outputs nor the exit status.
pub fn print(content: impl AsRef<[u8]>) -> Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(content.as_ref()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(ErrorKind::Output, format!("cannot write standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// To a file, or else to standard output.
pub fn deliver(path: Option<&Path>, content: impl AsRef<[u8]>) -> Result<()> {
    match path {
        Some(path) => files::save(path, content),
        None => print(content),
    }
}

pub fn pretty(json: &serde_json::Value) -> String {
    format!("{json:#}\n")
}

/// On standard error.
pub fn say(text: impl AsRef<[u8]>) {
    _ = io::stderr().write_all(text.as_ref());
}

pub fn note(text: impl std::fmt::Display) {
    say(format!("note: {text}\n"));
}

pub fn note_seed(settings: &Settings, survey: &Survey) {
    if settings.seed.is_none() {
        note(format!("--seed {} repeats this run", survey.seed()));
    }
}

pub fn fail(error: &Error) -> Status {
    say(error.text(style_of(io::stderr())));
    Status::NotDone
}

/// "1 error", "2 errors".
pub fn counted(count: impl std::fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}
