//! The real questionnaires, and the other engines.

use std::path::{Path, PathBuf};

pub const FORMATS: [&str; 5] = ["xforms", "xlsforms", "redcap", "ddi", "limesurvey"];

/// Without consent, a WHO interview ends after a few questions.
pub const CONSENTING: [&str; 6] =
    ["--where", "Id10013 = 'yes'", "--seed", "1", "--today", "2030-01-01"];

pub fn shared(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared").join(path)
}

pub fn who() -> PathBuf {
    shared("corpus/xforms/who-va-2022.xml")
}

/// In order of their names.
pub fn forms(format: &str) -> Vec<PathBuf> {
    let files = shared("corpus").join(format).read_dir().unwrap().map(|file| file.unwrap().path());
    let mut forms: Vec<_> = files.filter(|file| !name(file).ends_with(".records.csv")).collect();
    forms.sort();
    forms
}

pub fn name(file: &Path) -> String {
    file.file_name().unwrap().display().to_string()
}
