//! What the instrument calls the questions and codes.

use rustc_hash::FxHashMap;

use crate::model::{ItemId, Questionnaire, nearest};
use crate::read::mapping::Entry;
use crate::trace::split_rows;

#[derive(Clone, Debug, Default)]
pub struct Names {
    theirs: FxHashMap<String, String>,
    ours: FxHashMap<String, String>,
    /// By question.
    codes: FxHashMap<String, FxHashMap<String, String>>,
}

fn renamed(names: &FxHashMap<String, String>, column: &str) -> String {
    let (name, rows) = split_rows(column);
    let in_any_row = || names.get(name).map(|name| format!("{name}{rows}"));
    names.get(column).cloned().or_else(in_any_row).unwrap_or_else(|| column.to_owned())
}

fn lacking<'a>(whole: &str, part: &str, parts: impl Iterator<Item = &'a String>) -> String {
    let near = nearest(part, parts.map(String::as_str));
    let help = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
    format!("{whole} has no `{part}`{help}")
}

impl Names {
    /// Refuses a name or code that the questionnaire does not have.
    pub fn new(form: &Questionnaire, entries: Vec<Entry>) -> Result<Self, String> {
        let (known, mut all) = (form.column_names(), Self::default());
        for Entry { names: (ours, theirs), codes } in entries {
            let Some(item) = known.iter().position(|known| known == split_rows(&ours).0) else {
                return Err(lacking("the questionnaire", &ours, known.iter()));
            };
            let question = form[ItemId(item as u32)].question();
            let listed = question.filter(|own| own.answer.is_choice() && own.rows.is_none());
            if let Some((question, (code, _))) = listed.zip(codes.as_ref())
                && question.choice(code).is_none()
            {
                let choices = question.choices.iter().map(|choice| &choice.code);
                return Err(lacking(&format!("`{ours}`"), code, choices));
            }
            all.codes.entry(split_rows(&ours).0.into()).or_default().extend(codes);
            if ours != theirs {
                all.ours.insert(theirs.clone(), ours.clone());
                all.theirs.insert(ours, theirs);
            }
        }
        Ok(all)
    }

    pub fn theirs(&self, column: &str) -> String {
        renamed(&self.theirs, column)
    }

    pub fn ours(&self, column: &str) -> String {
        renamed(&self.ours, column)
    }

    /// A value, or each code of a multiple choice, as the instrument spells it.
    pub fn value(&self, column: &str, value: &str) -> String {
        let Some(codes) = self.codes.get(split_rows(column).0) else { return value.to_owned() };
        let each = value.split(' ').map(|code| codes.get(code).map_or(code, String::as_str));
        codes.get(value).cloned().unwrap_or_else(|| each.collect::<Vec<_>>().join(" "))
    }
}
