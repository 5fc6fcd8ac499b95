//! Messages with the lines that cause them.

use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError,
    MietteSpanContents, SourceCode, SourceSpan, SpanContents,
};

use crate::model::{Severity, Source, SourceId, Sources, Span};
use crate::read::ReadError;

/// Lines can be a whole file long, so this much is shown around a place, and this much of it.
const AROUND: usize = 50;
const LONGEST: usize = 150;

#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    pub colour: bool,
}

impl Style {
    /// Text in one of the terminal's colours, in bold.
    pub fn paint(self, code: u8, text: &str) -> String {
        if self.colour { format!("\x1b[1;{code}m{text}\x1b[0m") } else { text.to_owned() }
    }
}

/// The sources that a message points into, laid end to end.
#[derive(Debug)]
struct Excerpts<'a>(Vec<(usize, SourceId, &'a Source)>);

impl SourceCode for Excerpts<'_> {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let &(base, _, source) = self
            .0
            .iter()
            .rfind(|&&(base, ..)| base <= span.offset())
            .ok_or(MietteError::OutOfBounds)?;
        let (start, text) = (span.offset() - base, &*source.text);
        let (line, bytes) = source.line_at(start);
        // Refusing to join two far places makes miette show each by itself.
        if start + span.len() > bytes.end || span.len() > LONGEST + AROUND {
            return Err(MietteError::OutOfBounds);
        }
        let indented = bytes.end - text[bytes.clone()].trim_start().len();
        let from = text.floor_char_boundary(start.saturating_sub(AROUND).max(indented.min(start)));
        let to = text.floor_char_boundary((start + span.len() + AROUND).min(bytes.end));
        let name = source.cell.as_ref().map_or_else(
            || source.file.to_string(),
            |(sheet, cell)| format!("{}, sheet {sheet}, cell {cell}", source.file),
        );
        let (shown, column) = (text[from..to].trim_end_matches('\r'), source.column_at(start));
        Ok(Box::new(MietteSpanContents::new_named(
            name,
            shown.as_bytes(),
            (base + from, shown.len()).into(),
            line - 1,
            column,
            0,
        )))
    }
}

#[derive(Debug, thiserror::Error)]
#[error("")]
struct Snippet<'a> {
    excerpts: Excerpts<'a>,
    labels: Vec<LabeledSpan>,
}

impl Diagnostic for Snippet<'_> {
    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(&self.excerpts)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.labels.iter().cloned()))
    }
}

/// The lines that some places are on, with a few words under each.
pub fn snippet(sources: &Sources, places: &[(Span, String)], style: Style) -> String {
    let mut snippet = Snippet { excerpts: Excerpts(Vec::new()), labels: Vec::new() };
    let mut places: Vec<_> = places.iter().collect();
    places.sort_by_key(|(span, _)| *span);
    for (span, words) in places {
        let (source, laid) = (sources.get(span.source), &mut snippet.excerpts.0);
        if laid.last().is_none_or(|&(_, id, _)| id != span.source) {
            laid.push((
                laid.last().map_or(0, |&(base, _, last)| base + last.text.len() + 1),
                span.source,
                source,
            ));
        }
        let start = source.text.floor_char_boundary(span.start as usize);
        let end = source.text.floor_char_boundary(
            (span.end as usize).min(source.line_at(start).1.end).min(start + LONGEST),
        );
        let (base, words) = (
            laid.last().map_or(0, |&(base, ..)| base),
            Some(words.clone()).filter(|words| !words.is_empty()),
        );
        snippet.labels.push(LabeledSpan::new(
            words,
            base + start,
            source.text[start..end.max(start)].trim_end().len(),
        ));
    }
    let theme =
        if style.colour { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
    let mut drawn = String::new();
    let _ = GraphicalReportHandler::new_themed(theme)
        .with_context_lines(0)
        .render_report(&mut drawn, &snippet);
    // The first line is miette's own heading, for which we have ours.
    joined(drawn.trim_start_matches('\n').lines().skip(1))
}

/// Makes one box of those that follow each other in one file.
fn joined<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let (mut kept, mut opened): (Vec<String>, _) = (Vec::new(), None);
    for line in lines {
        // The gutter and the file, without the line and column.
        let opens = line.trim_start().starts_with("╭─[").then(|| line.rsplitn(3, ':').last());
        match (opens, kept.last_mut()) {
            (Some(file), Some(closing)) if opened == file => {
                *closing = closing.replace("╰────", "⋮")
            }
            // A cell is place enough.
            (Some(Some(cell)), _) if cell.contains(", cell ") => kept.push(format!("{cell}]")),
            _ => kept.push(line.to_owned()),
        }
        opened = opens.unwrap_or(opened);
    }
    kept.into_iter().map(|line| line + "\n").collect()
}

pub fn heading(severity: Severity, rule: Option<&str>, message: &str, style: Style) -> String {
    let (colour, word) = if severity == Severity::Error { (31, "error") } else { (33, "warning") };
    let kind = rule.map_or_else(|| word.to_owned(), |rule| format!("{word}[{rule}]"));
    format!("{}: {message}\n", style.paint(colour, &kind))
}

pub fn read_error(error: &ReadError, style: Style) -> String {
    let mut text = heading(Severity::Error, None, &error.to_string(), style);
    if let Some((sources, span)) = error.place.as_deref() {
        text += &snippet(sources, &[(*span, String::new())], style);
    }
    text.extend(error.help.iter().map(|help| format!("  help: {help}\n")));
    text
}
