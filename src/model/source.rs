//! Where things were written, so that a message can point at them.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde::Serialize;

/// One of a questionnaire's [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SourceId(u32);

/// A range of bytes in a source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub source: SourceId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(source: SourceId, bytes: Range<usize>) -> Self {
        Self { source, start: bytes.start as u32, end: bytes.end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn overlaps(self, other: Span) -> bool {
        self.source == other.source && self.start < other.end && other.start < self.end
    }

    /// From the start of this span to the end of a later one in the same source.
    #[must_use]
    pub fn to(self, last: Span) -> Span {
        if last.source == self.source { Span { end: last.end.max(self.end), ..self } } else { self }
    }
}

const BLOCK: usize = 1 << 10;

/// A text that spans point into: a whole file, or one cell of a workbook.
#[derive(Clone, Debug)]
pub struct Source {
    pub file: Arc<str>,
    /// The sheet's name and the cell's address, such as `("survey", "F12")`.
    pub cell: Option<(Arc<str>, String)>,
    pub text: Arc<str>,
    line_starts: OnceLock<Vec<u32>>,
    /// The characters before each [`BLOCK`] of bytes, since a line can be a whole file long.
    characters: OnceLock<Vec<usize>>,
}

impl Source {
    pub fn file(file: impl Into<Arc<str>>, text: impl Into<Arc<str>>) -> Self {
        let (line_starts, characters) = Default::default();
        Self { file: file.into(), cell: None, text: text.into(), line_starts, characters }
    }

    pub fn cell(file: Arc<str>, sheet: Arc<str>, address: String, text: &str) -> Self {
        Self { cell: Some((sheet, address)), ..Self::file(file, text) }
    }

    /// The number of the line that holds a byte, from 1, and that line's bytes.
    pub fn line_at(&self, offset: usize) -> (usize, Range<usize>) {
        let starts = self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let breaks = memchr::memchr2_iter(b'\n', b'\r', bytes)
                .filter(|&at| !bytes[at..].starts_with(b"\r\n"))
                .map(|at| at as u32 + 1);
            std::iter::once(0).chain(breaks).collect()
        });
        let line = starts.partition_point(|&start| start as usize <= offset);
        let end = starts.get(line).map_or(self.text.len(), |&next| next as usize - 1);
        (line, starts[line - 1] as usize..end)
    }

    /// How many characters stand before a byte on its line.
    pub fn column_at(&self, offset: usize) -> usize {
        let (bytes, offset) = (self.text.as_bytes(), offset.min(self.text.len()));
        let count = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count();
        let start = self.line_at(offset).1.start;
        if offset - start < BLOCK {
            return count(&bytes[start..offset]);
        }
        let blocks = self.characters.get_or_init(|| {
            let sums = bytes.chunks(BLOCK).scan(0, |sum, block| {
                *sum += count(block);
                Some(*sum)
            });
            std::iter::once(0).chain(sums).collect()
        });
        let before = |at: usize| blocks[at / BLOCK] + count(&bytes[at - at % BLOCK..at]);
        before(offset) - before(start)
    }
}

/// Every text that a questionnaire and the files beside it were read from.
#[derive(Clone, Debug, Default)]
pub struct Sources(Vec<Source>);

impl Sources {
    pub fn add(&mut self, source: Source) -> SourceId {
        self.0.push(source);
        SourceId(self.0.len() as u32 - 1)
    }

    pub fn get(&self, id: SourceId) -> &Source {
        &self.0[id.0 as usize]
    }

    /// The file of each source.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|source| &*source.file)
    }

    /// The span's text as it stands in the file.
    pub fn text(&self, span: Span) -> &str {
        self.get(span.source).text.get(span.range()).unwrap_or_default()
    }

    pub fn locate(&self, span: Span) -> Location {
        let source = self.get(span.source);
        let file = source.file.to_string();
        if let Some((sheet, cell)) = &source.cell {
            return Location::Cell { file, sheet: sheet.to_string(), cell: cell.clone() };
        }
        let start = span.start as usize;
        Location::Line { file, line: source.line_at(start).0, column: source.column_at(start) + 1 }
    }
}

/// A place as a person would look it up.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Location {
    /// In a text file.
    Line {
        /// As it was named.
        file: String,
        /// From 1.
        line: usize,
        /// In characters, from 1.
        column: usize,
    },
    /// In a workbook.
    Cell {
        /// As it was named.
        file: String,
        /// The sheet's name.
        sheet: String,
        /// Such as `F12`.
        cell: String,
    },
}

impl std::fmt::Display for Location {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Line { file, line, column } => write!(out, "{file}:{line}:{column}"),
            Self::Cell { file, sheet, cell } => write!(out, "{file}, sheet {sheet}, cell {cell}"),
        }
    }
}

/// Decoded text (`<` for `&lt;`) that remembers where each of its bytes was written.
#[derive(Clone, Debug, Default)]
pub struct Located<'a> {
    pub text: std::borrow::Cow<'a, str>,
    pub span: Span,
    /// Pairs of an offset in `text` and its offset in the source, wherever the two drift apart.
    anchors: Vec<(u32, u32)>,
}

impl<'a> Located<'a> {
    /// Text that stands in the source exactly as it is.
    pub fn new(text: impl Into<std::borrow::Cow<'a, str>>, span: Span) -> Self {
        Self { text: text.into(), span, anchors: Vec::new() }
    }

    /// Appends the decoded form of what was written at `written`.
    pub fn push(&mut self, decoded: &str, written: Span) {
        self.anchors.push((self.text.len() as u32, written.start));
        self.text.to_mut().push_str(decoded);
        self.anchors.push((self.text.len() as u32, written.end));
        self.span = self.span.to(written);
    }

    /// Appends text that was written later in the same source.
    pub fn append(&mut self, later: &Located<'_>) {
        let length = self.text.len() as u32;
        self.anchors.push((length, later.span.start));
        self.anchors.extend(later.anchors.iter().map(|&(at, written)| (length + at, written)));
        self.text.to_mut().push_str(&later.text);
        self.span = self.span.to(later.span);
    }

    /// A part of the text.
    pub fn slice(&self, bytes: Range<usize>) -> Located<'_> {
        let before = |end: usize| self.anchors.partition_point(|&(at, _)| at as usize <= end);
        let inside = &self.anchors[before(bytes.start)..before(bytes.end)];
        Located {
            text: self.text[bytes.clone()].into(),
            anchors: inside
                .iter()
                .map(|&(at, written)| (at - bytes.start as u32, written))
                .collect(),
            span: self.span_of(bytes),
        }
    }

    /// Where a part of the decoded text was written.
    pub fn span_of(&self, bytes: Range<usize>) -> Span {
        let written = |offset: usize| {
            let after = self.anchors.partition_point(|&(at, _)| at as usize <= offset);
            let (at, source) =
                after.checked_sub(1).map_or((0, self.span.start), |i| self.anchors[i]);
            (source + offset as u32 - at).min(self.span.end)
        };
        Span { source: self.span.source, start: written(bytes.start), end: written(bytes.end) }
    }
}
