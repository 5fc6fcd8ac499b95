//! An XForm's body: groups, repeats, controls and their labels.

use std::borrow::Cow;

use super::{Binds, Reader, last_step};
use crate::model::{Finding, Located, Rule};
use crate::read::ReadError;
use crate::read::odk::form::{
    self, Choices, Control, DataType, Group, Itemset, Label, NodeId, Piece, Rows, Select, Widget,
};
use crate::read::xml::{Element, Node};

/// Where in the body an element stands.
#[derive(Clone, Copy)]
struct Place {
    /// The node that relative references start from.
    context: NodeId,
    repeat: Option<NodeId>,
}

impl<'a> Reader<'a, '_> {
    pub(super) fn elements(
        &mut self,
        body: &Element<'a>,
        context: NodeId,
        binds: &Binds<'_>,
    ) -> Result<Vec<form::Element<'a>>, ReadError> {
        for repeat in body.descendants().filter(|element| element.name == "repeat") {
            let absolute = repeat.attribute("nodeset").filter(|path| path.text.starts_with('/'));
            if let Some(node) = absolute.and_then(|path| self.node_at(path, context)) {
                self.form[node].repeats = true;
            }
        }
        let mut elements = Vec::new();
        self.add_children(body, Place { context, repeat: None }, binds, &mut elements)?;
        Ok(elements)
    }

    fn add_children(
        &mut self,
        parent: &Element<'a>,
        place: Place,
        binds: &Binds<'_>,
        into: &mut Vec<form::Element<'a>>,
    ) -> Result<(), ReadError> {
        self.add_actions(parent, place.context, None);
        for element in parent.elements() {
            self.report_misplaced_logic(element);
            match element.name {
                "group" | "repeat" => {
                    into.push(form::Element::Group(self.group(element, place, binds)?));
                }
                "input" | "secret" | "upload" | "trigger" | "range" | "select1" | "select"
                | "rank" => {
                    into.extend(self.control(element, place, binds)?.map(form::Element::Control));
                }
                "label" | "hint" | "setvalue" => {}
                _ => self.add_children(element, place, binds, into)?,
            }
        }
        Ok(())
    }

    fn report_misplaced_logic(&mut self, element: &Element<'a>) {
        let logic = ["relevant", "constraint", "calculate", "required", "readonly"];
        for attribute in element.attributes.iter().filter(|each| logic.contains(&each.name)) {
            let message = format!("`{}` has no effect on `<{}>`", attribute.name, element.name);
            let finding = Finding::warning(Rule::BrokenItem, None, attribute.span, message);
            self.form.findings.push((None, finding.help("move it to the field's `<bind>`")));
        }
    }

    fn bound(&mut self, element: &Element<'a>, place: Place, binds: &Binds<'_>) -> Option<NodeId> {
        match element.attribute("ref").or(element.attribute("nodeset")) {
            Some(path) => {
                let node = self.node_at(path, place.context)?;
                self.form[node].span = last_step(path);
                Some(node)
            }
            None => binds.get(element.get("bind")?).copied(),
        }
    }

    /// The apps refuse a body whose repeats do not nest as the instance's do.
    fn check_nesting(
        &self,
        around: Option<NodeId>,
        node: NodeId,
        place: Place,
    ) -> Result<(), ReadError> {
        if around == place.repeat {
            return Ok(());
        }
        let name = &self.form[node].name;
        let cause = format!("`{name}` is in different repeats in the body and in the instance");
        Err(ReadError::at(self.sources, self.form[node].span, cause))
    }

    fn group(
        &mut self,
        element: &Element<'a>,
        place: Place,
        binds: &Binds<'_>,
    ) -> Result<Group<'a>, ReadError> {
        let node = self.bound(element, place, binds);
        let mut inside = Place { context: node.unwrap_or(place.context), ..place };
        if let (Some(node), "repeat") = (node, element.name) {
            self.form[node].repeats = true;
            self.check_nesting(self.form.repeats_around(node).nth(1), node, place)?;
            inside.repeat = Some(node);
        }
        let mut group = Group {
            node,
            span: node.map_or(element.span, |node| self.form[node].span),
            label: self.label(element),
            one_page: element.get("appearance").is_some_and(|looks| looks.contains("field-list")),
            count: element
                .attribute("count")
                .filter(|count| !count.text.trim().is_empty())
                .cloned(),
            children: Vec::new(),
        };
        self.add_children(element, inside, binds, &mut group.children)?;
        if element.name == "repeat" || node.is_some_and(|node| !self.form[node].repeats) {
            return Ok(group);
        }
        // A repeat is wrapped in a group that holds its label.
        if let [form::Element::Group(repeat)] = &mut group.children[..]
            && repeat.node.is_some_and(|repeat| self.form[repeat].repeats)
        {
            let (label, one_page) = (group.label, group.one_page || repeat.one_page);
            return Ok(Group { label, one_page, ..std::mem::take(repeat) });
        }
        Ok(Group { node: None, ..group })
    }

    fn control(
        &mut self,
        element: &Element<'a>,
        place: Place,
        binds: &Binds<'_>,
    ) -> Result<Option<Control<'a>>, ReadError> {
        let Some(node) = self.bound(element, place, binds) else {
            if element.attribute("ref").is_none() {
                let message =
                    format!("this `<{}>` names no field to keep its answer", element.name);
                let finding = Finding::error(Rule::BrokenItem, None, element.span, message);
                self.form.findings.push((None, finding.help("give it a `ref`")));
            }
            return Ok(None);
        };
        self.check_nesting(self.form.repeats_around(node).next(), node, place)?;
        self.add_actions(element, node, Some(node));

        let widget = match element.name {
            "select1" => Widget::Select(Select::One, self.choices(element)),
            "select" => Widget::Select(Select::Many, self.choices(element)),
            "rank" => Widget::Select(Select::Rank, self.choices(element)),
            "input" if element.get("query").is_some() => {
                Widget::Select(Select::One, self.choices(element))
            }
            "trigger" => Widget::Trigger,
            "range" => {
                let mut number = |name, default| {
                    self.form
                        .range_part(node, name, element.get(name), element.span)
                        .unwrap_or(default)
                };
                Widget::Range {
                    start: number("start", 1.0),
                    end: number("end", 10.0),
                    step: number("step", 1.0),
                }
            }
            "upload" => {
                self.form[node].bind.data = DataType::File;
                Widget::Input
            }
            _ => Widget::Input,
        };
        let appearance = element.get("appearance").unwrap_or_default().to_owned();
        Ok(Some(Control { node, label: self.label(element), appearance, widget }))
    }

    fn choices(&mut self, select: &Element<'a>) -> Choices<'a> {
        let itemset = select.child("itemset");
        let rows = itemset.and_then(|itemset| itemset.attribute("nodeset"));
        let Some(rows) = rows.or(select.attribute("query")) else {
            let items = select.descendants().filter(|element| element.name == "item");
            let coded = items.map(|item| {
                let value = item.child("value").unwrap_or(item);
                let span = value.located().map_or(value.span, |text| text.span);
                (Located::new(value.text().to_owned(), span), self.label(item))
            });
            return Choices::Inline(coded.collect());
        };
        if let Some(query) = select.get("query")
            && let Some(id) = query.split('\'').nth(1)
        {
            self.form.instances.entry(id.to_owned()).or_insert(form::Instance::ItemsetsFile);
        }
        let column = |name| Some(itemset?.child(name)?.get("ref")?.trim());
        let label = column("label").unwrap_or("label");
        Choices::Itemset(Box::new(Itemset {
            rows: Rows::Path(rows.clone()),
            filter: None,
            code: column("value").unwrap_or("name").trim_start_matches("./").to_owned(),
            label: text_id(label).unwrap_or(label).trim_start_matches("./").to_owned(),
            translated: text_id(label).is_some(),
        }))
    }

    /// An element's label or, failing that, its hint.
    fn label(&self, owner: &Element<'a>) -> Label<'a> {
        let read = |label: &Element<'a>| match label.get("ref") {
            Some(reference) => self.form.texts.get(text_id(reference)?).cloned(),
            None => Some(label_in(label)),
        };
        let mut labels = ["label", "hint"].into_iter().filter_map(|name| read(owner.child(name)?));
        let empty = Label { pieces: Vec::new(), span: owner.span };
        labels.find(|label| !label.pieces.is_empty()).unwrap_or(empty)
    }
}

/// The argument of `jr:itext(…)`, without its quotes.
fn text_id(reference: &str) -> Option<&str> {
    let argument = reference.trim().strip_prefix("jr:itext(")?.strip_suffix(')')?;
    Some(argument.trim().trim_matches(['\'', '"']))
}

/// The text and outputs in an element, without the space around them.
pub(super) fn label_in<'a>(element: &Element<'a>) -> Label<'a> {
    let mut pieces = Vec::new();
    add_pieces(element, &mut pieces);
    let trim = |piece: Option<&mut Piece<'a>>, trim: fn(&str) -> &str| match piece {
        Some(Piece::Text(Cow::Borrowed(text))) => *text = trim(text),
        Some(Piece::Text(Cow::Owned(text))) => *text = trim(text).to_owned(),
        _ => {}
    };
    trim(pieces.first_mut(), str::trim_ascii_start);
    trim(pieces.last_mut(), str::trim_ascii_end);
    pieces.retain(|piece| !matches!(piece, Piece::Text(text) if text.is_empty()));
    Label { pieces, span: element.located().map_or(element.span, |text| text.span) }
}

fn add_pieces<'a>(element: &Element<'a>, pieces: &mut Vec<Piece<'a>>) {
    for node in &element.nodes {
        match node {
            Node::Text(text) => pieces.push(Piece::Text(text.text.clone())),
            Node::Element(output) if output.name == "output" => {
                let value = output.attribute("value").or(output.attribute("ref"));
                pieces.extend(value.cloned().map(Piece::Output));
            }
            Node::Element(markup) => add_pieces(markup, pieces),
        }
    }
}
