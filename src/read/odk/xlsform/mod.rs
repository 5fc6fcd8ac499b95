//! XLSForms: workbooks with a `survey` sheet. They give the form that pyxform would convert them
//! to, and what pyxform would refuse them for becomes findings.

mod choices;
mod sheet;
mod survey;
mod types;

use std::ops::Range;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use sheet::{Column, Sheet};

use super::form::{Form, Label, Node, NodeId, Piece, Preload, ROOT};
use super::lower;
use crate::model::{Finding, Located, Questionnaire, Rule, Sources, Span, nearest};
use crate::read::workbook::{Cell, Workbook};
use crate::read::{ReadError, ReadOptions, language, suggestion};

/// The columns whose loss would change the routing.
const LOGIC: &[&str] = &[
    "relevant",
    "constraint",
    "calculation",
    "required",
    "choice_filter",
    "repeat_count",
    "read_only",
    "default",
    "trigger",
];

const TEXTS: &[&str] =
    &["label", "hint", "guidance_hint", "constraint_message", "required_message"];

/// What pyxform calls the language of a plain `label` column beside translated ones.
const PLAIN: &str = "default";

pub fn read(bytes: &[u8], path: &Path, options: &ReadOptions) -> Result<Questionnaire, ReadError> {
    let mut book = Workbook::open(bytes, path)?;
    let survey = survey_sheet(&mut book, path)?;
    let settings = Sheet::read(
        &mut book,
        "settings",
        &["form_title", "form_id", "default_language", "version"],
    )?;
    let setting = |key| {
        let sheet = settings.as_ref()?;
        Some((sheet, sheet.cell(sheet.rows.first()?, key)?))
    };
    let text = |key| setting(key).map(|(_, cell)| cell.text.clone());

    let mut model = Questionnaire::default();
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    model.name = text("form_id").unwrap_or(stem);
    model.version = text("version");
    model.title = text("form_title").unwrap_or_default();
    let top = survey.span(&survey.columns[0].header, &mut model.sources);
    let labels = survey.translations("label", None);
    let translated = labels.iter().any(|column| column.language.is_some());
    let languages = labels.iter().map(|column| column.language.as_deref().unwrap_or(PLAIN));
    let languages = languages.filter(|_| translated);
    let named = text("default_language").unwrap_or_default().to_lowercase();
    let default = languages.clone().find(|language| language.to_lowercase().starts_with(&named));
    let default = default.or(languages.clone().next());
    language::choose(&mut model, languages, default, options, top)?;

    let language = model.language.clone().filter(|language| language != PLAIN);
    let mut reader = Reader { form: Form::default(), sources: &mut model.sources, language };
    reader.form.version = text("version").unwrap_or_default();
    reader.form.any_root = true;
    let name = text("name").unwrap_or_else(|| "data".to_owned());
    reader.form.add_node(Node { name, span: top, ..Node::default() });
    reader.check_headers(&survey);
    for name in ["choices", "external_choices"] {
        if let Some(sheet) = Sheet::read(&mut book, name, &["list_name"])? {
            reader.add_lists(&sheet, top);
        }
    }
    let audit = reader.add_survey(&survey);
    reader.check_texts(&survey);
    let title =
        setting("instance_name").map(|(sheet, cell)| sheet.expression(cell, reader.sources));
    reader.add_meta(audit, title, top);
    let form = reader.form;
    Ok(lower::lower(&form, model, path, options.engine))
}

/// The sheet named `survey`, or a workbook's only sheet.
fn survey_sheet(book: &mut Workbook<'_>, path: &Path) -> Result<Sheet, ReadError> {
    let names = book.sheet_names();
    let name = if let [only] = &names[..] { only } else { "survey" };
    let Some(sheet) = Sheet::read(book, name, &["type"])? else {
        return Err(ReadError::in_file(
            path,
            "this workbook is not an XLSForm: it has no `survey` sheet",
        )
        .help(format!("its sheets are: {}", names.join(", "))));
    };
    match ["type", "name"].into_iter().find(|key| sheet.column(key).is_none()) {
        Some(key) => {
            let cause = format!(
                "this workbook is not an XLSForm: its sheet `{name}` has no `{key}` column"
            );
            Err(ReadError::in_file(path, cause))
        }
        None => Ok(sheet),
    }
}

fn is_disabled(survey: &Sheet, row: &[Cell]) -> bool {
    matches!(&*survey.text(row, "disabled").to_lowercase(), "yes" | "true" | "true()")
}

/// Where each `${name}` stands in a text.
fn outputs(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + text[at..].find("${")?;
        at = start + text[start..].find('}')? + 1;
        Some(start..at)
    })
}

struct Reader<'s> {
    form: Form<'static>,
    sources: &'s mut Sources,
    language: Option<String>,
}

impl Reader<'_> {
    fn report(&mut self, node: impl Into<Option<NodeId>>, finding: Finding) {
        self.form.findings.push((node.into(), finding));
    }

    /// The first node of each name.
    fn nodes_by_name(&self) -> FxHashMap<String, NodeId> {
        let nodes = self.form.nodes.iter().enumerate().rev();
        nodes.map(|(nth, node)| (node.name.clone(), NodeId(nth))).collect()
    }

    fn node_meant(&self, written: &str) -> Option<&str> {
        let names = self.form.nodes.iter().map(|node| &*node.name);
        suggestion::among(self.form.findings.len(), written, names)
    }

    /// A column of logic under a misspelt or repeated header has no effect, and nothing else says so.
    fn check_headers(&mut self, survey: &Sheet) {
        for column in survey.columns.iter().filter(|column| column.language.is_none()) {
            let header = &column.header;
            let absent = LOGIC.iter().copied().filter(|key| survey.column(key).is_none());
            let meant = nearest(&column.key, absent);
            let used = survey.column(&column.key).is_some_and(|c| c.header.column == header.column);
            let why = match meant {
                _ if !used && LOGIC.contains(&column.key.as_str()) => "repeats another",
                Some(_) => "is not one of XLSForm's",
                None => continue,
            };
            if survey.rows.iter().all(|row| column.cell(row).is_none()) {
                continue;
            }
            let message = format!("the column `{}` {why}, so it has no effect", header.text);
            let span = survey.span(header, self.sources);
            self.report(
                None,
                Finding::warning(Rule::BrokenItem, None, span, message).suggest(meant),
            );
        }
    }

    /// Checks each `${name}` in the texts that are not otherwise read: hints, messages, and labels in
    /// other languages.
    fn check_texts(&mut self, survey: &Sheet) {
        let names = self.nodes_by_name();
        let labels = self.label_columns(survey);
        let texts = survey.columns.iter().filter(|column| TEXTS.contains(&column.key.as_str()));
        let mut reported = FxHashSet::default();
        for row in survey
            .rows
            .iter()
            .filter(|row| survey.cell(row, "type").is_some() && !is_disabled(survey, row))
        {
            let shown = labels.iter().find_map(|column| column.cell(row)).map(|cell| cell.column);
            let cells = texts.clone().filter_map(|column| column.cell(row));
            for cell in cells.filter(|cell| Some(cell.column) != shown) {
                for output in outputs(&cell.text) {
                    let name = cell.text[output.start + 2..output.end - 1].trim();
                    if names.contains_key(name)
                        || name.starts_with("last-saved#")
                        || !reported.insert((cell.row, name))
                    {
                        continue;
                    }
                    let span = Span::new(survey.span(cell, self.sources).source, output);
                    let near = self.node_meant(name);
                    let message = format!("there is no question named `{name}`");
                    let finding =
                        Finding::error(Rule::BrokenReference, None, span, message).suggest(near);
                    self.report(names.get(survey.text(row, "name")).copied(), finding);
                }
            }
        }
    }

    /// Where to look for a row's text, best first.
    fn label_columns<'c>(&self, survey: &'c Sheet) -> Vec<&'c Column> {
        ["label", "hint"].map(|key| survey.translations(key, self.language.as_deref())).concat()
    }

    /// The first of these columns that the row fills, as a label.
    fn label(
        &mut self,
        sheet: &Sheet,
        columns: &[&Column],
        row: &[Cell],
    ) -> Option<Label<'static>> {
        let cell = columns.iter().find_map(|column| column.cell(row))?;
        let span = sheet.span(cell, self.sources);
        let (mut pieces, mut at) = (Vec::new(), 0);
        let text = |from: usize, to| {
            (from < to).then(|| Piece::Text(cell.text[from..to].to_owned().into()))
        };
        for Range { start, end } in outputs(&cell.text) {
            pieces.extend(text(at, start));
            let written = Span::new(span.source, start..end);
            pieces.push(Piece::Output(Located::new(cell.text[start..end].to_owned(), written)));
            at = end;
        }
        pieces.extend(text(at, cell.text.len()));
        Some(Label { pieces, span })
    }

    /// The `meta` group that every converted form ends with.
    fn add_meta(
        &mut self,
        audit: Option<Node<'static>>,
        title: Option<Located<'static>>,
        top: Span,
    ) {
        let node = |name: &str, parent| Node {
            name: name.to_owned(),
            span: top,
            parent: Some(parent),
            ..Node::default()
        };
        let meta = self.form.child(ROOT, "meta");
        let meta = meta.unwrap_or_else(|| self.form.add_node(node("meta", ROOT)));
        if let Some(audit) = audit {
            self.form.add_node(Node { parent: Some(meta), ..audit });
        }
        if self.form.child(meta, "instanceID").is_none() {
            let id = self.form.add_node(node("instanceID", meta));
            self.form[id].bind.preload = Some(Preload::Uuid);
        }
        if let Some(title) = title {
            let name = self.form.add_node(Node { span: title.span, ..node("instanceName", meta) });
            self.form[name].bind.calculate = Some(title);
        }
    }
}
