//! Files to the [model](crate::model): one folder per format. Nothing downstream asks which it was.

mod build;
mod ddi;
pub(crate) mod delimited;
mod draft;
mod error;
mod language;
mod limesurvey;
pub(crate) mod limits;
pub mod mapping;
pub(crate) mod margins;
pub(crate) mod native;
mod odk;
mod redcap;
pub(crate) mod size;
mod slips;
mod suggestion;
pub(crate) mod syntax;
mod text;
mod types;
pub(crate) mod workbook;
pub mod xml;

use std::path::Path;

pub(crate) use build::collapse_space;
pub use error::ReadError;
pub use odk::Engine;

pub use text::TextFile;
pub(crate) use text::{bytes_of, within_limit};

use crate::model::{Expr, Profile, Questionnaire, nearest};

/// Choices about how to read a questionnaire.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The language of the labels; by default, the questionnaire's own default.
    pub language: Option<String>,
    /// The program whose reading of an ODK form is wanted.
    pub engine: Engine,
}

/// Reads a questionnaire in any supported format, which is recognised by its content.
pub fn questionnaire(path: &Path, options: &ReadOptions) -> Result<Questionnaire, ReadError> {
    questionnaire_from(&text::bytes_of(path)?, path, options)
}

/// Like [`questionnaire`], for content in memory. `path` names it and locates the files beside it.
pub fn questionnaire_from(
    bytes: &[u8],
    path: &Path,
    options: &ReadOptions,
) -> Result<Questionnaire, ReadError> {
    within_limit(bytes.len() as u64, path)?;
    let form = in_its_format(bytes, path, options)?;
    size::check(&form, &[]).map(|()| form)
}

fn in_its_format(
    bytes: &[u8],
    path: &Path,
    options: &ReadOptions,
) -> Result<Questionnaire, ReadError> {
    if workbook::is_workbook(bytes) {
        return odk::xlsform::read(bytes, path, options);
    }
    let mut form = Questionnaire::default();
    let file = TextFile::decode(bytes, path, &mut form.sources)?;
    form.name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    if file.text.trim().is_empty() {
        return Err(ReadError::in_file(path, "this file is empty"));
    } else if !file.is_xml() {
        redcap::dictionary(&file, &mut form).ok_or_else(|| unknown_format(path))??;
        return Ok(form);
    }
    let root = xml::parse(&file, &form.sources)?;
    match root.name {
        "questionnaire" => native::questionnaire(&root, &mut form, options)?,
        "html" => return odk::xforms::read(&root, form, path, options),
        "ODM" => redcap::project_xml(&root, &mut form)?,
        "DDIInstance" | "FragmentInstance" => ddi::read(&root, &mut form, options)?,
        "document" if root.child("LimeSurveyDocType").is_some() => {
            limesurvey::read(&root, &mut form, options)?
        }
        "rules" | "profile" => {
            let help = format!("give the questionnaire, and this file after `--{}`", root.name);
            return Err(unknown_format(path).help(help));
        }
        other => {
            let error = ReadError::at(
                &form.sources,
                root.span,
                format!("no questionnaire starts with `<{other}>`"),
            );
            return Err(match nearest(other, ["questionnaire", "html", "ODM", "DDIInstance"]) {
                Some(meant) => error.help(format!("did you mean `{meant}`?")),
                None => ReadError { place: error.place, ..unknown_format(path) },
            });
        }
    }
    Ok(form)
}

fn unknown_format(path: &Path) -> ReadError {
    ReadError::in_file(path, "this is not a questionnaire in a format that routeproof reads").help(
        "it reads its own XML, XForms, XLSForms, REDCap dictionaries and project XML, DDI \
         Lifecycle, and LimeSurvey .lss files",
    )
}

/// Adds the rules, universes and allowances of a rules file.
pub fn rules(path: &Path, form: &mut Questionnaire) -> Result<(), ReadError> {
    let file = TextFile::open(path, &mut form.sources)?;
    native::rules(&xml::parse(&file, &form.sources)?, form)?;
    size::check(form, &[])
}

/// Reads a profile, whose source is added to the questionnaire's.
pub fn profile(path: &Path, form: &mut Questionnaire) -> Result<Profile, ReadError> {
    let file = TextFile::open(path, &mut form.sources)?;
    let profile = native::profile(&xml::parse(&file, &form.sources)?, form)?;
    size::check(form, &profile.most_rows).map(|()| profile)
}

/// Reads a native condition about a whole interview. `origin` names it in messages (`--where`).
pub fn condition(text: &str, origin: &str, form: &mut Questionnaire) -> Result<Expr, ReadError> {
    let condition = native::condition(&TextFile::new(origin, text, &mut form.sources), form)?;
    size::check_condition(form, &condition).map(|()| condition)
}
