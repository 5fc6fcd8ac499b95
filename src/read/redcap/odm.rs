//! The project XML: CDISC ODM with REDCap's own attributes.

use rustc_hash::FxHashMap;

use super::project::{Field, Instrument, Project, choices};
use crate::model::{Choice, Located, Sources};
use crate::read::draft::plain_text;
use crate::read::xml::Element;
use crate::read::{ReadError, limits, slips};

pub const VOCABULARY: slips::Vocabulary = &[
    ("MetaDataVersion", "FormDef ItemGroupDef ItemDef CodeList StudyEventDef"),
    ("FormDef ItemGroupDef StudyEventDef", "ItemGroupRef ItemRef FormRef"),
    (
        "ItemDef",
        "Variable FieldType TextValidationType BranchingLogic Calculation RequiredField \
         FieldAnnotation RangeCheck CodeListRef",
    ),
];

const NOT_MODELLED: &[(&str, &str)] = &[
    ("FormDisplayLogicConditions", "form display logic"),
    ("SurveysQueue", "the survey queue"),
    ("Randomization", "randomization"),
];

struct Definitions<'r, 's> {
    /// By their element's name and their OID.
    by_oid: FxHashMap<(&'r str, &'r str), &'r Element<'r>>,
    sources: &'s Sources,
}

pub fn read<'r>(root: &'r Element<'r>, sources: &Sources) -> Result<Project<'r>, ReadError> {
    let study = root.child("Study");
    let Some((study, metadata)) =
        study.and_then(|study| Some((study, study.child("MetaDataVersion")?)))
    else {
        return Err(ReadError::at(sources, root.span, "this ODM file has no metadata")
            .help("in REDCap, download the project as \"metadata only\" or \"metadata & data\""));
    };
    let by_oid = metadata
        .elements()
        .filter_map(|element| Some(((element.name, element.get("OID")?), element)));
    let definitions = Definitions { by_oid: by_oid.collect(), sources };
    let mut project = Project::default();
    let mut items = 0;
    for form in metadata.children("FormDef") {
        project.instruments.push(definitions.instrument(form, &mut items)?);
    }
    let named = project.instruments.iter().enumerate();
    let by_name: FxHashMap<_, _> = named.map(|(nth, each)| (each.name.clone(), nth)).collect();
    for event in metadata.children("StudyEventDef") {
        let name = event.get("UniqueEventName").or(event.get("OID")).unwrap_or_default();
        project.events.push(Choice::new(name, event.get("Name").unwrap_or(name), event.span));
        for form in event.children("FormRef") {
            let form = form_name(definitions.of(form, "Form")?);
            if let Some(&nth) = by_name.get(form) {
                project.instruments[nth].events.push(name.to_owned());
            }
        }
    }
    study
        .child("GlobalVariables")
        .into_iter()
        .flat_map(Element::descendants)
        .for_each(|setting| apply(setting, &mut project, &by_name));
    let stop = metadata.children("ItemDef").find_map(|item| item.attribute("StopActions"));
    project.not_modelled.extend(stop.map(|stop| (stop.span, "a survey's stop action")));
    Ok(project)
}

fn apply(setting: &Element<'_>, project: &mut Project<'_>, by_name: &FxHashMap<String, usize>) {
    match setting.name {
        "StudyName" => project.title = setting.text().to_owned(),
        "MissingDataCodes" => {
            project.missing_codes = setting.located().map(choices).unwrap_or_default()
        }
        "RepeatingInstrument" => {
            if let Some(&nth) = setting.get("RepeatInstrument").and_then(|name| by_name.get(name)) {
                project.instruments[nth].repeats = true;
            }
        }
        "PreventBranchingEraseValues" if setting.text() == "1" => {
            project.not_modelled.push((setting.span, "keeping the values of hidden fields"));
        }
        name => {
            let feature = NOT_MODELLED.iter().find(|(element, _)| *element == name);
            project.not_modelled.extend(feature.map(|&(_, what)| (setting.span, what)));
        }
    }
}

fn form_name<'e>(form: &'e Element<'_>) -> &'e str {
    form.get("FormName").or(form.get("OID")).unwrap_or_default()
}

impl<'r> Definitions<'r, '_> {
    /// What a `FormRef`, an `ItemRef` or the like refers to.
    fn of(&self, reference: &Element<'_>, kind: &str) -> Result<&'r Element<'r>, ReadError> {
        let oid = reference.get(&format!("{kind}OID")).unwrap_or_default();
        let name = if kind == "CodeList" { kind.to_owned() } else { format!("{kind}Def") };
        let by_oid: &FxHashMap<(&str, &str), &'r Element<'r>> = &self.by_oid;
        by_oid.get(&(&*name, oid)).copied().ok_or_else(|| {
            ReadError::at(
                self.sources,
                reference.span,
                format!("there is no `{name}` with the OID `{oid}`"),
            )
        })
    }

    /// Many references can lead to one group, so the `items` so far are counted.
    fn instrument(
        &self,
        form: &'r Element<'r>,
        items: &mut usize,
    ) -> Result<Instrument<'r>, ReadError> {
        let mut fields: Vec<Field<'_>> = Vec::new();
        for group in form.children("ItemGroupRef") {
            for reference in self.of(group, "ItemGroup")?.children("ItemRef") {
                *items += 1;
                if *items > limits::ITEMS {
                    return Err(ReadError::at(self.sources, group.span, limits::too_many_items()));
                }
                let field = self.field(self.of(reference, "Item")?)?;
                // A checkbox has an item for each of its options.
                if fields.last().is_none_or(|last| last.name.text != field.name.text) {
                    let required = field.required || reference.get("Mandatory") == Some("Yes");
                    fields.push(Field { required, ..field });
                }
            }
        }
        let (name, title) =
            (form_name(form).to_owned(), form.get("Name").unwrap_or_default().to_owned());
        Ok(Instrument { name, title, span: form.span, fields, ..Instrument::default() })
    }

    fn field(&self, item: &'r Element<'r>) -> Result<Field<'r>, ReadError> {
        let nothing = || Located::new("", item.span);
        let attribute = |name| item.attribute(name).cloned().unwrap_or_else(nothing);
        let bound = |comparator| {
            let check = item
                .children("RangeCheck")
                .find(|check| check.get("Comparator") == Some(comparator));
            check
                .and_then(|check| check.child("CheckValue")?.located().cloned())
                .unwrap_or_else(nothing)
        };
        let list = item.child("CodeListRef").map(|list| self.of(list, "CodeList")).transpose()?;
        let plain_kind = || Located::new(if list.is_some() { "radio" } else { "text" }, item.span);
        let validation = item
            .get("TextValidationType")
            .or(item.get("DataType").filter(|_| item.get("FieldType").is_none()));
        Ok(Field {
            name: item.attribute("Variable").cloned().unwrap_or_else(|| attribute("OID")),
            kind: item.attribute("FieldType").cloned().unwrap_or_else(plain_kind),
            label: item
                .child("Question")
                .and_then(|question| question.elements().next())
                .map(Element::deep_text)
                .unwrap_or_default(),
            note: attribute("FieldNote").text.into_owned(),
            choices: list.map(code_list).unwrap_or_default(),
            calculation: attribute("Calculation"),
            validation: validation.unwrap_or_default().to_owned(),
            min: bound("GE"),
            max: bound("LE"),
            branching: attribute("BranchingLogic"),
            required: item.get("RequiredField") == Some("y"),
            annotation: attribute("FieldAnnotation"),
        })
    }
}

fn code_list(list: &Element<'_>) -> Vec<Choice> {
    let choice = |entry: &Element<'_>| {
        let code = entry.attribute("CodedValue")?;
        let label = entry.child("Decode").and_then(|decode| decode.elements().next());
        Some(Choice::new(&*code.text, plain_text(label.map_or("", Element::text)), code.span))
    };
    list.attribute("CheckboxChoices")
        .map_or_else(|| list.elements().filter_map(choice).collect(), choices)
}
