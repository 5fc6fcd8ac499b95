//! Writing results without losing anything: no input is overwritten, and a file appears whole or
//! not at all.
//!
//! ```
//! use routeproof::{Settings, Survey, files};
//!
//! let survey = Survey::read("questionnaires/marital.xml", &Settings::default())?;
//! assert!(files::protect(["questionnaires/../questionnaires/marital.xml"], survey.files()).is_err());
//!
//! let folder = tempfile::tempdir()?;
//! let copy = folder.path().join("copy.xml");
//! files::protect([&copy], survey.files())?;
//! files::save(&copy, survey.convert())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod draft;

use std::path::{Path, PathBuf};

pub use draft::discard_drafts;
pub(super) use draft::{Draft, Scratch, write_folder};

use super::{Error, ErrorKind, Result};

/// Refuses outputs that are inputs or each other, under whatever name or link, and those whose
/// folder does not exist. The inputs are looked at only if an output exists already.
pub fn protect(
    outputs: impl IntoIterator<Item = impl AsRef<Path>>,
    inputs: impl IntoIterator<Item = PathBuf>,
) -> Result<()> {
    let (mut places, mut existing) = (Vec::new(), Vec::new());
    for output in outputs {
        let (path, name) = (output.as_ref(), output.as_ref().display());
        if draft::is_special(path) {
            continue;
        }
        let (folder, target) = draft::resolve(path);
        let Ok(folder) = folder.canonicalize() else {
            let cause = format!("cannot write {name}: there is no folder {}", folder.display());
            return Err(Error::new(ErrorKind::Output, cause));
        };
        // Windows and macOS take no notice of letter case.
        let place = (folder, target.file_name().map(|name| name.to_string_lossy().to_lowercase()));
        if places.contains(&place) {
            return Err(Error::usage(format!("two of the outputs would be written to {name}")));
        }
        places.push(place);
        existing.extend(same_file::Handle::from_path(path));
    }
    if existing.is_empty() {
        return Ok(());
    }
    // Opening a pipe would wait for its writer.
    let mut files = inputs.into_iter().filter(|input| input.is_file());
    let is_output = |input: &PathBuf| {
        same_file::Handle::from_path(input).is_ok_and(|input| existing.contains(&input))
    };
    files.find(is_output).map_or(Ok(()), |input| {
        Err(Error::usage(format!(
            "{} is an input of this command; choose another name for the output",
            input.display()
        )))
    })
}

/// Writes a file. An earlier one stays as it is until the new one is whole.
pub fn save(path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Result<()> {
    Draft::with(path.as_ref(), content.as_ref()).and_then(|draft| Draft::commit([draft]))
}

/// A file's extension, in lower case.
pub fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
