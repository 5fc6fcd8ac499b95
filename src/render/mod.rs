//! Results as text, JSON, pages and diagrams. Nothing here decides anything about routing.

pub mod audit;
pub mod check;
pub mod diff;
pub mod flowchart;
pub mod generate;
pub mod learn;
mod numbers;
pub mod plan;
pub mod report;
mod routes;
pub mod rules;
pub mod run;
pub mod sarif;
mod snippet;
mod spreadsheet;
pub mod stats;

use numbers::{percent, thousands};
pub use snippet::{Style, read_error};

/// "1 question", "2 questions".
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A user's text on one short line, without what would steer a terminal.
fn brief(text: &str, most: usize) -> String {
    let letters = text.chars().map(|letter| if letter.is_control() { ' ' } else { letter });
    let cut = text.chars().nth(most).map(|_| '…');
    letters.take(most - usize::from(cut.is_some())).chain(cut).collect()
}

fn table(
    headers: impl IntoIterator<Item = impl Into<String>>,
    rows: impl Iterator<Item = Vec<String>>,
) -> String {
    let mut table = tabled::builder::Builder::from_iter([headers]);
    rows.for_each(|row| table.push_record(row));
    format!("{}\n", table.build().with(tabled::settings::Style::sharp()))
}

/// A message in pieces, each with whether it stood between backticks.
fn pieces(message: &str) -> impl Iterator<Item = (bool, &str)> {
    message.split('`').enumerate().map(|(nth, piece)| (nth % 2 == 1, piece))
}
