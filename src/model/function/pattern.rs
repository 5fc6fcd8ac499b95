//! Regular expressions.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use fancy_regex::{Regex, RegexBuilder};

const MOST_BYTES: usize = 50_000;
/// For one text. Only a pattern that looks around or refers back takes any.
const MOST_STEPS_BACK: usize = 20_000;

/// A regular expression that a whole text must match.
#[derive(Clone, Debug)]
pub struct Pattern(Arc<(String, Regex)>);

impl Pattern {
    /// The error says what is wrong with `source`.
    pub fn new(source: &str) -> Result<Self, String> {
        if source.len() > MOST_BYTES {
            return Err(format!("it is over the limit of {MOST_BYTES} bytes"));
        }
        let regex = RegexBuilder::new(&format!("^(?:{source})$"))
            .backtrack_limit(MOST_STEPS_BACK)
            .build()
            .map_err(|error| error.to_string())?;
        Ok(Self(Arc::new((source.to_owned(), regex))))
    }

    pub fn source(&self) -> &str {
        &self.0.0
    }

    /// A text that exhausts the matcher's backtracking budget does not match.
    pub fn matches(&self, text: &str) -> bool {
        self.0.1.is_match(text).unwrap_or(false)
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.source() == other.source()
    }
}

impl Eq for Pattern {}

impl Hash for Pattern {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.source().hash(state);
    }
}
