//! The `choices` sheet, and the lists that select questions name.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Reader;
use super::sheet::Sheet;
use super::types::From;
use crate::model::{Finding, Located, Rule, Span};
use crate::read::odk::form::{Choices, Instance, Itemset, Label, NodeId, Piece, Rows};
use crate::read::odk::list::List;
use crate::read::suggestion;

/// The column of a list that holds the id of each choice's label.
const LABEL_ID: &str = "itextId";

/// What the survey sheet says about a select question's choices.
pub struct Wanted<'w> {
    pub list: Located<'static>,
    pub from: From,
    pub filter: Option<Located<'static>>,
    pub code_column: Option<&'w str>,
    pub label_column: Option<&'w str>,
}

impl Reader<'_> {
    pub(super) fn add_lists(&mut self, sheet: &Sheet, top: Span) {
        let (Some(list_name), Some(code)) = (sheet.column("list_name"), sheet.column("name"))
        else {
            if !sheet.rows.is_empty() {
                let message = "the sheet of choices needs the columns `list_name` and `name`";
                self.report(None, Finding::error(Rule::BrokenItem, None, top, message));
            }
            return;
        };
        let labels = sheet.translations("label", self.language.as_deref());
        let others = sheet.columns.iter().filter(|column| {
            let ours = [list_name, code].iter().any(|c| c.header.column == column.header.column);
            !ours && column.key != "label" && column.language.is_none()
        });
        let mut lists = FxHashMap::<&str, List>::default();
        for row in &sheet.rows {
            let (name, code) = match (list_name.cell(row), code.cell(row)) {
                (Some(name), Some(code)) => (&name.text, code),
                (Some(name), None) if labels.iter().any(|label| label.cell(row).is_some()) => {
                    let message =
                        format!("this choice of `{}` has no name, so it is left out", name.text);
                    let span = sheet.span(name, self.sources);
                    self.report(None, Finding::warning(Rule::BrokenItem, None, span, message));
                    continue;
                }
                _ => continue,
            };
            let span = sheet.span(code, self.sources);
            let list = lists.entry(name).or_insert_with(|| List::named(name));
            let label = self.label(sheet, &labels, row).unwrap_or_default();
            self.add_choice(list, &code.text, label, span);
            for column in others.clone() {
                if let Some(cell) = column.cell(row) {
                    list.put(&column.header.text, &cell.text, span);
                }
            }
        }
        for (name, list) in lists {
            self.form.instances.entry(name.to_owned()).or_insert(Instance::Rows(Rc::new(list)));
        }
    }

    fn add_choice(&mut self, list: &mut List, code: &str, label: Label<'static>, span: Span) {
        let id = self.form.texts.len().to_string();
        list.add_row();
        list.put("name", code, span);
        list.put("label", &label.plain(), span);
        list.put(LABEL_ID, &id, span);
        self.form.texts.insert(id.into(), label);
    }

    /// `or_other` adds the choice to the list itself, and so to every question that uses it.
    pub(super) fn add_other(&mut self, name: &str, span: Span) {
        let Some(Instance::Rows(shared)) = self.form.instances.get(name) else { return };
        if shared.rows.iter().all(|row| row.text(shared.column("name")) != "other") {
            let mut list = List::clone(shared);
            let label = Label { pieces: vec![Piece::Text("Other".into())], span };
            self.add_choice(&mut list, "other", label, span);
            self.form.instances.insert(name.to_owned(), Instance::Rows(Rc::new(list)));
        }
    }

    pub(super) fn choices(&mut self, node: NodeId, wanted: Wanted<'_>) -> Choices<'static> {
        let Wanted { list, from, filter, code_column, label_column } = wanted;
        let (name, span) = (list.text.to_string(), list.span);
        let (mut code, mut label, mut translated) = ("name", "label", false);
        let rows = match (from, self.form.instances.get(&name)) {
            _ if name.starts_with("${") => Rows::Answers(list),
            (From::File, _) if name.contains('.') => {
                if name.ends_with(".geojson") {
                    (code, label) = ("id", "title");
                }
                (code, label) = (code_column.unwrap_or(code), label_column.unwrap_or(label));
                let id = name.rsplit_once('.').map_or(&*name, |(stem, _)| stem).to_owned();
                self.form.instances.entry(id).or_insert(Instance::File(name.clone()));
                self.form.instances.insert(name.clone(), Instance::File(name.clone()));
                Rows::Instance(name, span)
            }
            (_, Some(Instance::Rows(_))) => {
                (label, translated) = (LABEL_ID, true);
                Rows::Instance(name, span)
            }
            (From::ExternalChoices, _) => {
                self.form.instances.insert(name.clone(), Instance::ItemsetsFile);
                Rows::Instance(name, span)
            }
            _ => {
                let known = self.form.instances.keys().map(String::as_str);
                let near = suggestion::among(self.form.findings.len(), &name, known);
                let message = match from {
                    _ if name.is_empty() => "this select question names no list".to_owned(),
                    From::File => format!("`{name}` needs its ending: .csv, .xml or .geojson"),
                    _ => format!("the choices sheet has no list `{name}`"),
                };
                let finding = Finding::error(Rule::BrokenReference, None, span, message);
                self.report(node, finding.suggest(near));
                return Choices::Broken;
            }
        };
        let (code, label) = (code.to_owned(), label.to_owned());
        Choices::Itemset(Box::new(Itemset { rows, filter, code, label, translated }))
    }
}
