//! LimeSurvey's `.lss` files, as `docs/formats/limesurvey.md` describes.

mod cells;
mod conditions;
mod items;
mod script;
mod tables;
mod validation;
mod variables;

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::draft::Draft;
use super::syntax::Fault;
use super::xml::Element;
use super::{ReadError, ReadOptions, language, slips};
use crate::model::{Evaluation, ItemId, Kind, Questionnaire, Rule};
use cells::Cell;
use tables::{Row, Tables, rows};

const VOCABULARY: slips::Vocabulary = &[
    ("document", "groups questions subquestions answers conditions question_attributes"),
    ("row", "relevance grelevance mandatory parent_qid scenario attribute"),
];

pub fn read<'r>(
    root: &'r Element<'r>,
    form: &mut Questionnaire,
    options: &ReadOptions,
) -> Result<(), ReadError> {
    let survey = rows(root, "surveys").next();
    let languages =
        || root.child("languages").into_iter().flat_map(Element::elements).map(Element::text);
    let default = survey
        .map(|survey| survey.get("language"))
        .filter(|base| !base.is_empty())
        .or(languages().next());
    language::choose(form, languages(), default, options, root.span)?;
    let language = form.language.clone().unwrap_or_default();
    let tables = Tables::of(root, &language);
    if tables.groups.is_empty() {
        return Err(ReadError::at(
            &form.sources,
            root.span,
            "this LimeSurvey file has no question groups",
        )
        .help("export the whole survey, as \"Survey structure (.lss)\""));
    }
    let settings =
        rows(root, "surveys_languagesettings").find(|row| row.get("surveyls_language") == language);
    form.title = settings.map_or("", |settings| settings.get("surveyls_title")).to_owned();
    form.evaluation = Evaluation::Live;
    form.findings = slips::find(root, VOCABULARY, "");
    let mut reader = Reader::new(tables, form);
    if let Some(quota) = rows(root, "quota").next() {
        reader.draft.report(Fault::not_modelled(quota.span("name"), "a quota"));
    }
    for stray in reader.tables.strays() {
        let message =
            format!("`{}` is in no group of this survey, so it is left out", stray.get("title"));
        reader.draft.report(Fault::new(Rule::BrokenReference, stray.span("gid"), message));
    }
    let groups = reader.declare_groups(survey.map_or("", |survey| survey.get("format")), root);
    // Equations come first, since comparisons depend on their types.
    (0..reader.questions.len()).for_each(|question| reader.define_equation(question));
    for (item, group) in groups {
        (reader.current, reader.draft.at) = (None, Some(item));
        reader.draft.form[item].condition =
            group.relevance().map(|written| reader.relevance(written));
    }
    (0..reader.questions.len()).for_each(|question| reader.define(question));
    Ok(())
}

#[derive(Clone)]
struct Declared<'r> {
    row: Row<'r>,
    /// The item that has the question's relevance.
    item: ItemId,
    variables: Range<usize>,
    check: Option<ItemId>,
}

#[derive(Clone)]
struct Variable<'r> {
    item: ItemId,
    question: usize,
    cell: Cell<'r>,
    /// The item that is on the route when LimeSurvey takes the variable as relevant.
    relevance: ItemId,
    may_be_irrelevant: bool,
}

/// Questions and variables are known by their positions in their lists.
struct Reader<'r, 'f> {
    draft: Draft<'f>,
    tables: Tables<'r>,
    questions: Vec<Declared<'r>>,
    by_code: FxHashMap<&'r str, usize>,
    variables: Vec<Variable<'r>>,
    by_name: FxHashMap<String, usize>,
    by_item: FxHashMap<ItemId, usize>,
    /// What `self` and `this` stand for.
    current: Option<usize>,
    this: Option<usize>,
    /// The variables that the current condition reads without `NAOK`, each after its `relevance`.
    must_be_relevant: Vec<(ItemId, ItemId)>,
    has_error: bool,
}

impl<'r, 'f> Reader<'r, 'f> {
    fn new(tables: Tables<'r>, form: &'f mut Questionnaire) -> Self {
        Self {
            draft: Draft::new(form),
            tables,
            questions: Vec::new(),
            by_code: FxHashMap::default(),
            variables: Vec::new(),
            by_name: FxHashMap::default(),
            by_item: FxHashMap::default(),
            current: None,
            this: None,
            must_be_relevant: Vec::new(),
            has_error: false,
        }
    }

    fn variables_of(&self, question: usize) -> &[Variable<'r>] {
        &self.variables[self.questions[question].variables.clone()]
    }

    /// A page holds all questions, one group or one question, as the survey's `format` says.
    fn declare_groups(&mut self, format: &str, root: &Element<'_>) -> Vec<(ItemId, Row<'r>)> {
        let page = Kind::Section { title: String::new(), page: true };
        let survey = (format == "A").then(|| self.draft.add(None, "", root.span, page));
        let mut groups = Vec::new();
        for (n, group) in self.tables.groups.clone().into_iter().enumerate() {
            let section = Kind::Section {
                title: self.tables.label(group, "gid", "group_name"),
                page: !matches!(format, "A" | "S"),
            };
            let item =
                self.draft.add(survey, &format!("group.{}", n + 1), group.span("gid"), section);
            for question in self.tables.questions(group).to_vec() {
                if self.draft.has_room_for(self.tables.size(question), question.span("title")) {
                    self.declare(item, group, question);
                }
            }
            groups.push((item, group));
        }
        for question in self.questions.iter().filter(|_| format == "S") {
            if let Kind::Section { page, .. } = &mut self.draft.form[question.item].kind {
                *page = true;
            }
        }
        groups
    }
}
