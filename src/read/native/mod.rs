//! The native format, described in `docs/format.md`.
//!
//! What XML Schema could refuse is an error that stops the reading. A fault in an expression or a
//! name is a finding, and the rest is still read.

mod attributes;
mod beside;
mod expression;
mod functions;
mod items;
mod names;
mod profile;
mod question;
pub mod spelling;
mod vocabulary;
mod wording;

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::syntax::Fault;
use super::types::Types;
use super::xml::Element;
use super::{ReadError, ReadOptions, TextFile};
use crate::model::{
    Choice, Evaluation, Expr, Finding, Item, ItemId, Located, OnBack, Profile, Questionnaire, Span,
    Table, Type,
};
use expression::Scope;
use names::Names;

pub fn questionnaire(
    root: &Element<'_>,
    form: &mut Questionnaire,
    options: &ReadOptions,
) -> Result<(), ReadError> {
    let mut reader = Reader::new(form);
    reader.names = Names::default();
    reader.expect_root(root, "questionnaire")?;
    reader.head(root, options)?;
    reader.definitions(root)?;
    reader.items(root)?;
    for element in root.children("uncertain") {
        let test = reader.required(element, "if")?;
        let test = reader.expression(test, &Scope::default(), Type::Bool);
        reader.form.uncertain.push(test);
    }
    reader.allowances(root)
}

pub fn rules(root: &Element<'_>, form: &mut Questionnaire) -> Result<(), ReadError> {
    let mut reader = Reader::new(form);
    reader.expect_root(root, "rules")?;
    reader.items(root)?;
    reader.universes(root)?;
    reader.allowances(root)
}

pub fn profile(root: &Element<'_>, form: &mut Questionnaire) -> Result<Profile, ReadError> {
    let mut reader = Reader::new(form);
    reader.expect_root(root, "profile")?;
    reader.profile(root)
}

pub fn condition(file: &TextFile, form: &mut Questionnaire) -> Result<Expr, ReadError> {
    let written = Located::new(&*file.text, file.span(0..file.text.len()));
    Reader::new(form).strictly(|reader| reader.expression(&written, &Scope::default(), Type::Bool))
}

struct Reader<'r> {
    form: &'r mut Questionnaire,
    names: Names,
    types: Types,
    /// The language of texts without `xml:lang`.
    default_language: Option<String>,
    lists: BTreeMap<&'r str, &'r Element<'r>>,
    missing: Option<&'r Element<'r>>,
    /// Choices that questions can share, by their list and whether the missing codes follow it.
    shared_choices: FxHashMap<(Option<&'r str>, bool), Arc<[Choice]>>,
    tables: BTreeMap<String, Arc<Table>>,
}

impl<'r> Reader<'r> {
    fn new(form: &'r mut Questionnaire) -> Self {
        let mut types = Types::default();
        form.items().for_each(|(id, _)| types.settle(form, id));
        Self {
            names: Names::of(form),
            form,
            types,
            default_language: None,
            lists: BTreeMap::new(),
            missing: None,
            shared_choices: FxHashMap::default(),
            tables: BTreeMap::new(),
        }
    }

    fn expect_root(&self, root: &Element<'_>, name: &str) -> Result<(), ReadError> {
        if root.name != name {
            return Err(
                self.error(root.span, format!("expected `<{name}>`, but found `<{}>`", root.name))
            );
        }
        self.keyword(root, "format", &[("1", ())])?;
        vocabulary::check(root, "", &self.form.sources)
    }

    fn head(&mut self, root: &Element<'_>, options: &ReadOptions) -> Result<(), ReadError> {
        let on_back = [("clear", OnBack::Clear), ("keep", OnBack::Keep)];
        let evaluation = [("in-order", Evaluation::InOrder), ("live", Evaluation::Live)];
        self.form.on_back = self.keyword(root, "on-back", &on_back)?.unwrap_or_default();
        self.form.evaluation = self.keyword(root, "evaluation", &evaluation)?.unwrap_or_default();
        self.default_language = root.get("lang").map(str::to_owned);
        let languages = root.descendants().filter_map(|element| element.get("lang"));
        super::language::choose(self.form, languages, root.get("lang"), options, root.span)?;
        if let Some(name) = root.get("name") {
            self.form.name = name.to_owned();
        }
        self.form.title = self.caption(root, "title").unwrap_or_default();
        Ok(())
    }

    /// The shared lists, the missing codes and the lookup tables.
    fn definitions(&mut self, root: &'r Element<'r>) -> Result<(), ReadError> {
        for element in root.elements() {
            let is_second = match element.name {
                "choices" => {
                    self.lists.insert(&self.required(element, "name")?.text, element).is_some()
                }
                "missing" => self.missing.replace(element).is_some(),
                "table" => {
                    let table = self.table(element)?;
                    self.tables.insert(table.name.clone(), table.into()).is_some()
                }
                _ => false,
            };
            if is_second {
                let name =
                    element.get("name").map(|name| format!(" name=\"{name}\"")).unwrap_or_default();
                return Err(self.error(
                    element.span,
                    format!("there is already a `<{}{name}>`", element.name),
                ));
            }
        }
        Ok(())
    }

    fn table(&self, element: &Element<'_>) -> Result<Table, ReadError> {
        let mut values = BTreeMap::new();
        for entry in element.elements() {
            let (key, value) = (self.required(entry, "key")?, self.required(entry, "value")?);
            if values.insert(key.text.to_string(), value.text.to_string()).is_some() {
                return Err(
                    self.error(key.span, format!("the table already has the key `{}`", key.text))
                );
            }
        }
        Ok(Table { name: self.required(element, "name")?.text.to_string(), values })
    }

    fn items(&mut self, root: &'r Element<'r>) -> Result<(), ReadError> {
        let mut declared = Vec::new();
        self.declare(root, None, &mut declared)?;
        for &(id, element) in declared.iter().filter(|(_, element)| element.name == "loop") {
            self.link_loop(id, element)?;
        }
        declared.into_iter().try_for_each(|(id, element)| self.define(id, element))
    }

    fn find(
        &self,
        name: &str,
        span: Span,
        from: Option<ItemId>,
        fits: impl Fn(&Item) -> bool,
    ) -> Result<ItemId, Fault> {
        self.names.find(self.form, (name, span), from, fits)
    }

    fn find_loop(&self, name: &Located<'_>, scope: &Scope) -> Result<ItemId, Fault> {
        let id =
            self.find(name.text.trim(), name.span, scope.item, |item| item.as_loop().is_some())?;
        self.need_loop(id, name.span)
    }

    /// Makes a finding of a fault.
    fn report<T>(&mut self, result: Result<T, Fault>, scope: &Scope) -> Option<T> {
        result.map_err(|fault| self.form.findings.push(fault.on(scope.item))).ok()
    }

    /// Reads something that is no part of the questionnaire, so that a fault in it is an error.
    fn strictly<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> Result<T, ReadError> {
        let before = self.form.findings.len();
        let value = read(self);
        let first = self.form.findings.drain(before..).next();
        first.map_or(Ok(value), |finding| Err(self.refusal(finding)))
    }

    fn refusal(&self, finding: Finding) -> ReadError {
        ReadError::of(&self.form.sources, &finding)
    }
}
