//! Bytes to text.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};

use super::{ReadError, limits};
use crate::model::{Source, SourceId, Sources, Span};

/// A decoded file that has been added to a questionnaire's sources.
#[derive(Clone, Debug)]
pub struct TextFile {
    pub text: Arc<str>,
    pub source: SourceId,
}

pub fn bytes_of(path: &Path) -> Result<Vec<u8>, ReadError> {
    let unreadable = |error| ReadError::io(path, &error);
    let file = File::open(path).map_err(unreadable)?;
    let stated = file.metadata().map_err(unreadable)?.len();
    within_limit(stated, path)?;
    // A pipe or a device states no size.
    let mut bytes = Vec::with_capacity(stated as usize);
    file.take(limits::BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    within_limit(bytes.len() as u64, path).map(|()| bytes)
}

pub fn within_limit(bytes: u64, path: &Path) -> Result<(), ReadError> {
    if bytes > limits::BYTES {
        let cause = format!("this file has more than {} MB", limits::BYTES >> 20);
        return Err(ReadError::in_file(path, limits::over(cause)));
    }
    Ok(())
}

impl TextFile {
    pub fn open(path: &Path, sources: &mut Sources) -> Result<Self, ReadError> {
        Self::decode(&bytes_of(path)?, path, sources)
    }

    /// The encoding is that of the byte-order mark or the XML declaration, or else UTF-8.
    pub fn decode(bytes: &[u8], path: &Path, sources: &mut Sources) -> Result<Self, ReadError> {
        let (text, encoding, malformed) = declared_encoding(bytes).unwrap_or(UTF_8).decode(bytes);
        let file = Self::new(&path.display().to_string(), &text, sources);
        if malformed || text.contains('\0') {
            let at = text.find([char::REPLACEMENT_CHARACTER, '\0']).unwrap_or_default();
            let cause = format!("this is not {} text", encoding.name());
            let help = match file.is_xml() {
                true => {
                    "save the file as UTF-8, or name its encoding in its first line, such as \
                         `<?xml version=\"1.0\" encoding=\"windows-1252\"?>`"
                }
                false => "save the file as UTF-8 (in Excel: \"CSV UTF-8\")",
            };
            return Err(ReadError::at(sources, file.span(at..at), cause).help(help));
        }
        Ok(file)
    }

    pub fn new(name: &str, text: &str, sources: &mut Sources) -> Self {
        let text: Arc<str> = text.into();
        Self { source: sources.add(Source::file(name, Arc::clone(&text))), text }
    }

    pub fn span(&self, bytes: std::ops::Range<usize>) -> Span {
        Span::new(self.source, bytes)
    }

    pub fn is_xml(&self) -> bool {
        self.text.trim_start().starts_with('<')
    }
}

fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let declaration = bytes.strip_prefix(b"<?xml")?.split(|&byte| byte == b'>').next()?;
    let (_, value) = std::str::from_utf8(declaration).ok()?.split_once("encoding")?;
    let label = value.split(['"', '\'']).nth(1)?;
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    Encoding::for_label(label.as_bytes()).map(Encoding::output_encoding)
}
