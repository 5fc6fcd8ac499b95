//! What passes between `run` and a driver, a JSON object to a line: `schemas/driver.schema.json`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::trace::Given;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "lowercase")]
pub enum Request {
    Start {
        #[serde(default)]
        today: String,
        #[serde(default)]
        given: Given,
    },
    /// Refused if another question is on the screen.
    Answer {
        question: String,
        #[serde(default)]
        answer: String,
    },
    Back,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reply {
    /// What is on the screen now; `None` at the end. The key must be there.
    #[serde(deserialize_with = "Option::deserialize")]
    pub question: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub refused: bool,
    /// Any computed values, as they stand.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub values: BTreeMap<String, serde_json::Value>,
    /// The instrument broke down in this interview.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}
