//! REDCap data dictionaries and project XML, as `docs/formats/redcap.md` describes.
//!
//! One interview is one record at one event, and each instrument is a page.

mod dictionary;
mod fields;
mod logic;
mod odm;
mod project;
mod soft;
mod tags;
mod variables;

use rustc_hash::{FxHashMap, FxHashSet};

use super::draft::Draft;
use super::syntax::Fault;
use super::xml::Element;
use super::{ReadError, TextFile, build, slips};
use crate::model::{
    AnswerType, Choice, Evaluation, ExprKind, ItemId, Kind, Loop, Passes, Question, Questionnaire,
    Role,
};
use project::{Field, Instrument, Project};
use tags::Tags;
use variables::EVENT;

/// `None` if the file is not a data dictionary.
pub fn dictionary(file: &TextFile, form: &mut Questionnaire) -> Option<Result<(), ReadError>> {
    let shape = dictionary::shape(file)?;
    Some(dictionary::read(file, shape, &form.sources).map(|project| lower(&project, form)))
}

pub fn project_xml(root: &Element<'_>, form: &mut Questionnaire) -> Result<(), ReadError> {
    form.findings = slips::find(root, odm::VOCABULARY, "ClinicalData");
    odm::read(root, &form.sources).map(|project| lower(&project, form))
}

struct Reader<'f> {
    draft: Draft<'f>,
    /// By their names in lower case.
    fields: FxHashMap<String, ItemId>,
    events: Vec<String>,
    /// The event of the instrument that is being read, if it has just one.
    only_event: Option<String>,
    /// Fields that some logic tests for being blank.
    expected_blank: Vec<ItemId>,
    /// Fields whose range REDCap enforces.
    forced: FxHashSet<ItemId>,
}

/// A field with its item, and the item for the check on its range if it needs one.
struct Declared<'p> {
    instrument: &'p Instrument<'p>,
    field: &'p Field<'p>,
    id: ItemId,
    check: Option<ItemId>,
}

fn lower(project: &Project<'_>, form: &mut Questionnaire) {
    form.evaluation = Evaluation::Live;
    form.title.clone_from(&project.title);
    let mut reader = Reader {
        draft: Draft::new(form),
        fields: FxHashMap::default(),
        events: project.events.iter().map(|event| event.code.clone()).collect(),
        only_event: None,
        expected_blank: Vec::new(),
        forced: FxHashSet::default(),
    };
    for &(span, feature) in &project.not_modelled {
        reader.draft.report(Fault::not_modelled(span, feature));
    }
    let declared = reader.declare_all(project);
    // Calculations come first, since comparisons depend on their types.
    for one in &declared {
        reader.enter(one);
        reader.define_formula(one.id, one.field);
    }
    for one in &declared {
        reader.enter(one);
        reader.define_condition(one.id, one.field);
        reader.define_limits(one.id, one.field, one.check);
    }
    declared.iter().for_each(|one| reader.embed(one));
    reader.loosen_what_the_logic_looks_past();
}

impl Reader<'_> {
    fn enter(&mut self, one: &Declared<'_>) {
        self.draft.at = Some(one.id);
        self.only_event =
            one.instrument.events.first().filter(|_| one.instrument.events.len() == 1).cloned();
    }

    fn declare_all<'p>(&mut self, project: &'p Project<'p>) -> Vec<Declared<'p>> {
        if let Some(first) = project.events.first() {
            let event = Question::new(AnswerType::Single, true, first.span);
            let event =
                Question { role: Role::Input, choices: project.events.clone().into(), ..event };
            let id = self.draft.add(None, EVENT, first.span, Kind::Question(event.into()));
            self.fields.insert(EVENT.to_owned(), id);
        }
        let mut declared = Vec::new();
        for instrument in &project.instruments {
            let (page, status) = (self.page(instrument), format!("{}_complete", instrument.name));
            for field in instrument.fields.iter().filter(|field| field.name.text != status) {
                let id = self.declare(page, field, &project.missing_codes);
                let is_forced =
                    Tags::of(&field.annotation).has("FORCE-MINMAX") || field.kind.text == "slider";
                self.forced.extend(is_forced.then_some(id));
                let is_piped =
                    [&field.min, &field.max].iter().any(|limit| limit.text.contains('['));
                let check = (is_piped && !is_forced && self.draft.form[id].question().is_some())
                    .then(|| {
                        let (name, nothing) = (
                            format!("{}.range", field.name.text.trim()),
                            Kind::Section { title: String::new(), page: false },
                        );
                        self.draft.add(Some(page), &name, field.name.span, nothing)
                    });
                declared.push(Declared { instrument, field, id, check });
            }
            self.add_status(page, &status, instrument);
        }
        declared
    }

    /// Instruments have names of their own, which a field may share.
    fn page(&mut self, instrument: &Instrument<'_>) -> ItemId {
        let (span, name) = (instrument.span, format!("form.{}", instrument.name));
        let title = if instrument.title.is_empty() { &instrument.name } else { &instrument.title };
        let repeat = instrument.repeats.then(|| {
            let repeat =
                Loop { title: title.clone(), passes: Passes::AtWill, max: None, filter: None };
            self.draft.add(None, &format!("{name}.instances"), span, Kind::Loop(repeat))
        });
        let page =
            self.draft.add(repeat, &name, span, Kind::Section { title: title.clone(), page: true });
        if let Some(&event) =
            self.fields.get(EVENT).filter(|_| instrument.events.len() < self.events.len())
        {
            let events = instrument.events.iter().map(String::as_str);
            self.draft.form[repeat.unwrap_or(page)].condition =
                Some(build::is_among(build::item(event, span), events, span));
        }
        page
    }

    /// The status that REDCap adds to each instrument.
    fn add_status(&mut self, page: ItemId, name: &str, instrument: &Instrument<'_>) {
        let span = instrument.span;
        let choices = [("0", "Incomplete"), ("1", "Unverified"), ("2", "Complete")];
        let status = Question {
            role: Role::Input,
            choices: choices.map(|(code, label)| Choice::new(code, label, span)).into(),
            ..Question::new(AnswerType::Single, false, span)
        };
        let id = self.draft.add(Some(page), name, span, Kind::Question(status.into()));
        self.fields.entry(name.to_lowercase()).or_insert(id);
    }

    /// A field that another embeds as `{name}` is shown only while that one is.
    fn embed(&mut self, host: &Declared<'_>) {
        let (form, field) = (&mut *self.draft.form, host.field);
        if form[host.id].condition.is_none() || !form[host.id].is_shown() {
            return;
        }
        let texts = [&field.label, &field.note]
            .into_iter()
            .chain(field.choices.iter().map(|choice| &choice.label));
        let names =
            texts.flat_map(|text| text.split('{').skip(1)).filter_map(|rest| rest.split_once('}'));
        let names: FxHashSet<_> =
            names.filter_map(|(inside, _)| inside.split(':').next()).collect();
        for &id in names.into_iter().filter_map(|name| self.fields.get(name)) {
            let is_beside = id != host.id && form[id].parent == form[host.id].parent;
            if is_beside && form[id].is_shown() {
                let own = form[id].condition.take();
                let span = own.as_ref().map_or(form[id].span, |own| own.span);
                let shown = ExprKind::Asked(host.id.into()).at(span);
                form[id].condition = Some(build::all(std::iter::once(shown).chain(own), span));
            }
        }
    }
}
