//! Saved tests. Every later release must open a file of any earlier `format`.

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::{TODAY, Trace};

/// The version of the files that this release writes.
pub const FORMAT: u32 = 1;

#[derive(Debug, thiserror::Error)]
pub enum TestsError {
    #[error("these are not saved interviews, such as `plan -o FILE.json` writes: {0}")]
    Json(#[from] serde_json::Error),
    #[error("it has format {0}, from a later release of routeproof; this one reads up to {FORMAT}")]
    Later(u32),
}

/// The interviews of a saved plan or failure. Keys that are not part of a trace are passed over.
/// Each is given the day that the file was made for.
pub fn read_tests(json: &str) -> Result<Vec<Trace>, TestsError> {
    #[derive(Deserialize)]
    struct Version {
        format: Option<u32>,
    }
    #[derive(Deserialize)]
    struct Tests {
        today: Option<String>,
        interviews: Vec<Trace>,
    }
    let Version { format } = serde_json::from_str(json)?;
    if let Some(format) = format.filter(|&format| format > FORMAT) {
        return Err(TestsError::Later(format));
    }
    let Tests { today, mut interviews } = serde_json::from_str(json)?;
    for Trace { given, steps } in &mut interviews {
        if let Some(today) = &today {
            given.entry(TODAY.into()).or_insert_with(|| today.clone());
        }
        for nth in 1..steps.len() {
            let question = steps[nth].question.clone();
            steps[nth - 1].next.get_or_insert(question);
        }
    }
    Ok(interviews)
}

/// An answer that somebody has typed into the file may be a bare number, or null for a blank.
pub fn typed_answer<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    match Value::deserialize(from)? {
        Value::String(text) => Ok(text),
        Value::Number(number) => Ok(number.to_string()),
        Value::Null => Ok(String::new()),
        other => Err(D::Error::custom(format!("the answer {other} is not a text or a number"))),
    }
}
