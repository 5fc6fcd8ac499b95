//! XForms: the XML that ODK apps run.

mod body;

use std::path::Path;
use std::rc::Rc;

use super::form::{Action, DataType, Form, Instance, Node, NodeId, Preload, ROOT};
use super::list::List;
use super::lower;
use crate::model::{Finding, Located, Questionnaire, Rule, Sources, Span, nearest};
use crate::read::xml::Element;
use crate::read::{ReadError, ReadOptions, language, slips, suggestion};

const VOCABULARY: slips::Vocabulary = &[
    ("html", "head body"),
    ("model", "instance bind itext setvalue submission"),
    (
        "bind",
        "nodeset ref type relevant calculate constraint required readonly preload requiredMsg",
    ),
    ("setvalue", "ref event value"),
    (
        "body group repeat input select select1 rank range trigger upload secret",
        "group repeat input select select1 rank range trigger upload secret setvalue item itemset \
         label hint ref nodeset count appearance query",
    ),
    ("item itemset", "nodeset label value"),
];

/// Reads the form whose `<h:html>` is `html`.
pub fn read(
    html: &Element<'_>,
    mut questionnaire: Questionnaire,
    path: &Path,
    options: &ReadOptions,
) -> Result<Questionnaire, ReadError> {
    let lacks = |what: &str| {
        ReadError::at(
            &questionnaire.sources,
            html.span,
            format!("this is not an XForm: it has no {what}"),
        )
    };
    let head = html.child("head").ok_or_else(|| lacks("`<h:head>`"))?;
    let model = head.child("model").ok_or_else(|| lacks("`<model>`"))?;
    let record = model.child("instance").and_then(|instance| instance.elements().next());
    let record = record.ok_or_else(|| lacks("`<instance>` with the record's fields"))?;

    questionnaire.title = head.child("title").map_or("", Element::text).to_owned();
    questionnaire.name = record.get("id").unwrap_or(record.name).to_owned();
    questionnaire.version = record.get("version").map(str::to_owned);
    let translations = model.children("itext").flat_map(|itext| itext.children("translation"));
    let default = translations.clone().find(|translation| translation.get("default").is_some());
    let default = default.or(translations.clone().next()).and_then(|default| default.get("lang"));
    let languages = translations.clone().filter_map(|translation| translation.get("lang"));
    language::choose(&mut questionnaire, languages, default, options, html.span)?;

    let mut reader = Reader { form: Form::default(), sources: &questionnaire.sources };
    reader.form.version = record.get("version").unwrap_or_default().to_owned();
    let slips = slips::find(html, VOCABULARY, "instance");
    reader.form.findings.extend(slips.into_iter().map(|slip| (None, slip)));
    reader.add_node(None, record, false);
    model.children("instance").skip(1).for_each(|instance| reader.add_instance(instance));
    translations
        .filter(|translation| translation.get("lang") == questionnaire.language.as_deref())
        .for_each(|translation| reader.add_texts(translation));
    let binds = reader.add_binds(model);
    reader.add_actions(model, ROOT, None);
    if let Some(body) = html.child("body") {
        reader.form.body = reader.elements(body, ROOT, &binds)?;
    }
    let form = reader.form;
    Ok(lower::lower(&form, questionnaire, path, options.engine))
}

struct Reader<'a, 's> {
    form: Form<'a>,
    sources: &'s Sources,
}

/// The node of each bind that has an id.
type Binds<'e> = rustc_hash::FxHashMap<&'e str, NodeId>;

impl<'a> Reader<'a, '_> {
    fn add_node(&mut self, parent: Option<NodeId>, element: &Element<'a>, in_template: bool) {
        // A repeat's template and its first rows are one node, which the template describes best.
        let known = parent.and_then(|parent| self.form.child(parent, element.name));
        let (name, span) = (element.name.to_owned(), element.span);
        let node = known
            .unwrap_or_else(|| self.form.add_node(Node { name, span, parent, ..Node::default() }));
        if known.is_none() {
            self.form[node].initial = element.text().to_owned();
            for attribute in element.attributes.iter().filter(|each| each.name != "template") {
                self.form.add_node(Node {
                    name: format!("@{}", attribute.name),
                    span: attribute.span,
                    parent: Some(node),
                    initial: attribute.value.text.to_string(),
                    ..Node::default()
                });
            }
        }
        let in_template = in_template || element.get("template").is_some();
        if !in_template {
            self.form[node].in_first_rows.push(element.text().to_owned());
        }
        element.elements().for_each(|child| self.add_node(Some(node), child, in_template));
    }

    fn add_instance(&mut self, element: &Element<'a>) {
        let Some(id) = element.get("id") else { return };
        let file = element.get("src").and_then(|src| match src.strip_prefix("jr://") {
            Some(address) => address.strip_prefix("file")?.rsplit('/').next(),
            None => Some(src).filter(|src| !src.is_empty()),
        });
        let content = element.elements().next().filter(|root| root.elements().next().is_some());
        let instance = match (file, content) {
            (Some(file), _) => Instance::File(file.to_owned()),
            (None, Some(root)) => Instance::Rows(Rc::new(List::from_xml(id, root))),
            (None, None) => Instance::App,
        };
        self.form.instances.insert(id.to_owned(), instance);
    }

    fn add_texts(&mut self, translation: &Element<'a>) {
        for text in translation.children("text") {
            let plain = text.children("value").find(|value| value.get("form").is_none());
            let long = || text.children("value").find(|value| value.get("form") == Some("long"));
            if let (Some(id), Some(value)) = (text.attribute("id"), long().or(plain)) {
                self.form.texts.insert(id.text.clone(), body::label_in(value));
            }
        }
    }

    fn add_binds<'e>(&mut self, model: &'e Element<'a>) -> Binds<'e> {
        let mut ids = Binds::default();
        for element in model.elements().filter(|element| element.name == "bind") {
            let target = element.attribute("nodeset").or(element.attribute("ref"));
            if target.is_none() {
                let message = "this `<bind>` has no `nodeset`, so it has no effect";
                let finding = Finding::warning(Rule::BrokenItem, None, element.span, message);
                self.form.findings.push((None, finding));
            }
            let Some(node) = target.and_then(|target| self.node_at(target, ROOT)) else { continue };
            ids.extend(element.get("id").map(|id| (id, node)));
            if let Some(target) = target {
                self.form[node].span = last_step(target);
            }
            let Node { name: node_name, bind, .. } = &mut self.form[node];
            let mut faults = Vec::new();
            for (name, slot) in [
                ("relevant", &mut bind.relevant),
                ("calculate", &mut bind.calculate),
                ("constraint", &mut bind.constraint),
                ("required", &mut bind.required),
                ("readonly", &mut bind.read_only),
            ] {
                let written = element.attribute(name).filter(|value| !value.text.trim().is_empty());
                let Some(written) = written else { continue };
                let differs = |old: &Located<'_>| {
                    !old.text.split_whitespace().eq(written.text.split_whitespace())
                };
                if let Some(old) = slot.replace(written.clone()).filter(differs) {
                    let message = format!(
                        "`{node_name}` has two binds with a different `{name}`, and the apps differ over which counts"
                    );
                    let finding = Finding::warning(Rule::BrokenItem, None, written.span, message)
                        .label(old.span, "one")
                        .label(written.span, "the other")
                        .help("was one meant for another field?");
                    faults.push((Some(node), finding));
                    if name == "relevant" {
                        bind.rival_relevant = Some(old);
                    }
                }
            }
            if let Some(written) = element.attribute("type") {
                let (data, slip) = data_type(written);
                bind.data = data;
                faults.extend(slip.map(|slip| (Some(node), slip)));
            }
            if let Some(kind) = element.get("preload") {
                let parameter = element.get("preloadParams").unwrap_or_default();
                bind.preload = Some(Preload::named(kind, parameter));
            }
            self.form.findings.append(&mut faults);
        }
        ids
    }

    /// Adds the actions directly inside `holder`, which is the control of `question` if any.
    fn add_actions(&mut self, holder: &Element<'a>, context: NodeId, question: Option<NodeId>) {
        for action in holder.children("setvalue") {
            let target = action.attribute("ref").and_then(|target| self.node_at(target, context));
            let Some(target) = target else { continue };
            let expression =
                action.attribute("value").filter(|value| !value.text.trim().is_empty());
            let text = || Located::new(action.text().to_owned(), action.span);
            for event in action.get("event").unwrap_or_default().split_whitespace() {
                let trigger = match event {
                    "xforms-value-changed" if question.is_some() => question,
                    "odk-instance-first-load"
                    | "odk-instance-load"
                    | "xforms-ready"
                    | "odk-new-repeat"
                    | "jr-insert" => None,
                    _ => {
                        let message = format!("a `setvalue` on `{event}` is not modelled");
                        let finding =
                            Finding::warning(Rule::NotModelled, None, action.span, message);
                        self.form.findings.push((Some(target), finding));
                        continue;
                    }
                };
                let value = expression.cloned().unwrap_or_else(text);
                let literal = expression.is_none();
                self.form.actions.push(Action { trigger, target, value, literal });
            }
        }
    }

    /// The node that a `ref` or `nodeset` names. If there is none, that is reported.
    fn node_at(&mut self, written: &Located<'_>, context: NodeId) -> Option<NodeId> {
        let path = written.text.trim();
        let (mut node, steps) = match path.strip_prefix('/') {
            Some(absolute) => (None, absolute),
            None => (Some(context), path),
        };
        for step in steps.split('/').map(str::trim) {
            let name = step.rsplit(':').next().unwrap_or(step);
            let name =
                if step.starts_with('@') && name != step { &format!("@{name}") } else { name };
            let next = match (node, name) {
                (None, _) => (self.form[ROOT].name == name).then_some(ROOT),
                (Some(node), "." | "current()") => Some(node),
                (Some(node), "..") => self.form[node].parent,
                (Some(node), _) => self.form.child(node, name),
            };
            if next.is_none() {
                let siblings = node.iter().flat_map(|&node| &self.form[node].children);
                let names = siblings.map(|&child| &*self.form[child].name);
                let near = suggestion::among(self.form.findings.len(), name, names);
                let message = format!("the form's instance has no `{path}`");
                let finding = Finding::error(Rule::BrokenReference, None, written.span, message);
                self.form.findings.push((None, finding.suggest(near)));
                return None;
            }
            node = next;
        }
        node
    }
}

/// Where the last name of a path was written.
fn last_step(path: &Located<'_>) -> Span {
    let text = path.text.trim_end();
    path.span_of(text.rfind('/').map_or(0, |slash| slash + 1)..text.len())
}

const DATA_TYPES: &[(&str, DataType)] = &[
    ("string", DataType::Text),
    ("int", DataType::Integer),
    ("integer", DataType::Integer),
    ("long", DataType::Integer),
    ("decimal", DataType::Decimal),
    ("double", DataType::Decimal),
    ("float", DataType::Decimal),
    ("boolean", DataType::Boolean),
    ("date", DataType::Date),
    ("dateTime", DataType::DateTime),
    ("time", DataType::Time),
    ("geopoint", DataType::Point),
    ("geotrace", DataType::Line),
    ("geoshape", DataType::Shape),
    ("binary", DataType::File),
];

/// The apps take any other type as a text, so one that is nearly known gets a warning.
fn data_type(written: &Located<'_>) -> (DataType, Option<Finding>) {
    let name = written.text.rsplit(':').next().unwrap_or_default();
    if let Some(&(_, data)) = DATA_TYPES.iter().find(|(known, _)| *known == name) {
        return (data, None);
    }
    let slip = nearest(name, DATA_TYPES.iter().map(|&(known, _)| known)).map(|meant| {
        let message = format!("there is no type `{name}`, so this is a text");
        Finding::warning(Rule::BrokenItem, None, written.span, message).suggest(Some(meant))
    });
    (DataType::Text, slip)
}
