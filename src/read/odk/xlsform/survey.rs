//! The `survey` sheet, row by row.

use rustc_hash::FxHashMap;

use super::choices::Wanted;
use super::sheet::{Column, Sheet};
use super::types::{self, Block, From, RowType};
use super::{Reader, is_disabled};
use crate::model::{Finding, Located, Rule, Span, nearest};
use crate::read::limits;
use crate::read::odk::form::{
    Action, Bind, Control, DataType, Element, Group, Instance, Label, Node, NodeId, Piece, ROOT,
    Select, Widget,
};
use crate::read::odk::xpath::{self, Syntax};
use crate::read::workbook::Cell;

struct Survey<'s> {
    sheet: &'s Sheet,
    /// Where to look for a row's text, best first.
    labels: Vec<&'s Column>,
    open: Vec<Open>,
    /// Each `trigger` cell, with the action that it sets off.
    triggers: Vec<(Located<'static>, Action<'static>)>,
    audit: Option<Node<'static>>,
}

/// A group or repeat whose end has not come yet.
struct Open {
    block: Block,
    group: Group<'static>,
    /// The list that its rated rows share.
    list: Option<Located<'static>>,
}

/// A row and its type.
#[derive(Clone, Copy)]
struct Row<'r> {
    cells: &'r [Cell],
    kind: RowType<'r>,
    type_cell: &'r Cell,
}

impl Reader<'_> {
    /// Gives the node of an `audit` row, which belongs in `meta`.
    pub(super) fn add_survey(&mut self, sheet: &Sheet) -> Option<Node<'static>> {
        let (labels, open, triggers) = (self.label_columns(sheet), Vec::new(), Vec::new());
        let mut survey = Survey { sheet, labels, open, triggers, audit: None };
        for cells in &sheet.rows {
            if !is_disabled(sheet, cells)
                && let Some(row) = self.typed(sheet, cells)
            {
                self.add_row(&mut survey, row);
            }
        }
        while let Some(Open { group, .. }) = survey.open.last() {
            let name = &self.form[group.node.unwrap_or(ROOT)].name;
            let finding =
                Finding::error(Rule::BrokenItem, None, group.span, format!("`{name}` never ends"));
            self.report(group.node, finding.help("add a row of type `end_group` or `end_repeat`"));
            self.close(&mut survey);
        }
        let names = self.nodes_by_name();
        for (trigger, action) in std::mem::take(&mut survey.triggers) {
            self.add_triggered(&trigger, &action, &names);
        }
        survey.audit
    }

    /// `None` for a row without a type, which is a comment. An unknown type is read as a text.
    fn typed<'r>(&mut self, sheet: &Sheet, cells: &'r [Cell]) -> Option<Row<'r>> {
        let Some(type_cell) = sheet.cell(cells, "type") else {
            let name = sheet.cell(cells, "name")?;
            let message = format!("`{}` has no type, so its row is left out", name.text);
            let span = sheet.span(name, self.sources);
            self.report(None, Finding::warning(Rule::BrokenItem, None, span, message));
            return None;
        };
        let kind = RowType::parse(&type_cell.text).unwrap_or_else(|| {
            let first = type_cell.text.split_whitespace().next().unwrap_or_default();
            let near =
                nearest(&type_cell.text, types::spellings()).or(nearest(first, types::spellings()));
            let message = format!("there is no question type `{}`", type_cell.text);
            let span = sheet.span(type_cell, self.sources);
            let next = NodeId(self.form.nodes.len());
            self.report(next, Finding::error(Rule::BrokenItem, None, span, message).suggest(near));
            RowType::Input(DataType::Text)
        });
        Some(Row { cells, kind, type_cell })
    }

    fn add_row(&mut self, survey: &mut Survey<'_>, row: Row<'_>) {
        let sheet = survey.sheet;
        match row.kind {
            RowType::Begin(block) => self.begin(survey, row, block),
            RowType::End(block) => self.end(survey, row, block),
            RowType::External(extension) => {
                let name = sheet.text(row.cells, "name");
                let file = Instance::File(format!("{name}.{extension}"));
                self.form.instances.insert(name.to_owned(), file);
            }
            RowType::Audit => {
                let bind = Bind { data: DataType::File, ..Bind::default() };
                let span = sheet.span(row.type_cell, self.sources);
                survey.audit =
                    Some(Node { name: "audit".to_owned(), span, bind, ..Node::default() });
            }
            _ => self.add_question(survey, row),
        }
    }

    fn expression(&mut self, sheet: &Sheet, row: Row<'_>, key: &str) -> Option<Located<'static>> {
        Some(sheet.expression(sheet.cell(row.cells, key)?, self.sources))
    }

    /// The row's node, which is not added yet.
    fn node(&mut self, survey: &Survey<'_>, row: Row<'_>) -> Node<'static> {
        let sheet = survey.sheet;
        let cell = sheet.cell(row.cells, "name");
        let span = sheet.span(cell.unwrap_or(row.type_cell), self.sources);
        let number = u64::from(row.type_cell.row) + 1;
        let (name, fault) = match cell.map(|cell| cell.text.clone()) {
            None if row.kind == RowType::Note => (format!("generated_note_name_{number}"), None),
            None => (format!("row_{number}"), Some("this row has no name".to_owned())),
            Some(name) if xpath::is_name(&name) => (name, None),
            Some(name) => (name.clone(), Some(format!("`{name}` cannot be a name"))),
        };
        if let Some(fault) = fault {
            let help = "a name starts with a letter or `_`, and has only letters, digits, `_`, `-` and `.`";
            self.report(None, Finding::error(Rule::BrokenItem, None, span, fault).help(help));
        }
        let bind = Bind {
            relevant: self.expression(sheet, row, "relevant"),
            read_only: self.expression(sheet, row, "read_only"),
            ..Bind::default()
        };
        let parent = survey.open.iter().rev().find_map(|open| open.group.node).or(Some(ROOT));
        Node { name, span, parent, bind, ..Node::default() }
    }

    fn begin(&mut self, survey: &mut Survey<'_>, row: Row<'_>, block: Block) {
        let (sheet, mut node) = (survey.sheet, self.node(survey, row));
        let span = node.span;
        if survey.open.len() >= limits::NESTING {
            let cause = format!("groups are nested more than {} deep", limits::NESTING);
            self.report(None, limits::exceeded(span, cause).on(None));
            self.close(survey);
            node.parent = node.parent.and_then(|parent| self.form[parent].parent);
        }
        node.repeats = block == Block::Repeat;
        let count = self.expression(sheet, row, "repeat_count").filter(|_| node.repeats);
        let count = count.map(|count| self.count(&node, count));
        let node = self.form.add_node(node);
        if block == Block::Matrix {
            let message = "this block is shown once per choice, but is modelled only once";
            self.report(node, Finding::warning(Rule::NotModelled, None, span, message));
        }
        let appearance = sheet.text(row.cells, "appearance");
        let group = Group {
            node: Some(node),
            span,
            label: self.label(sheet, &survey.labels, row.cells).unwrap_or_default(),
            one_page: ["field-list", "table-list"].iter().any(|page| appearance.contains(page))
                || matches!(block, Block::Rating(_)),
            count,
            children: Vec::new(),
        };
        let list = if let Block::Rating(key) = block { sheet.cell(row.cells, key) } else { None };
        let list = list.map(|cell| Located::new(cell.text.clone(), sheet.span(cell, self.sources)));
        survey.open.push(Open { block, group, list });
    }

    /// A count that is more than one `${name}` is kept in a calculation of its own.
    fn count(&mut self, repeat: &Node<'_>, count: Located<'static>) -> Located<'static> {
        let inside = count.text.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
        if inside.is_some_and(xpath::is_name) {
            return count;
        }
        let (name, span) = (format!("{}_count", repeat.name), count.span);
        let path = Located::new(format!("../{name}"), span);
        // With the name taken, or no name, there is nothing that a path could point to.
        let taken = repeat.parent.is_some_and(|parent| self.form.child(parent, &name).is_some());
        if taken || !xpath::is_name(&name) {
            return count;
        }
        let bind = Bind { calculate: Some(count), ..Bind::default() };
        self.form.add_node(Node { name, span, parent: repeat.parent, bind, ..Node::default() });
        path
    }

    fn end(&mut self, survey: &mut Survey<'_>, row: Row<'_>, block: Block) {
        let written = &row.type_cell.text;
        let fault = match survey.open.last() {
            None => Some(format!("this `{written}` has no beginning")),
            Some(open) if open.block != block => {
                let name = &self.form[open.group.node.unwrap_or(ROOT)].name;
                Some(format!("`{written}` does not fit `{name}`, which is still open"))
            }
            Some(_) => None,
        };
        if let Some(fault) = fault {
            let span = survey.sheet.span(row.type_cell, self.sources);
            self.report(None, Finding::error(Rule::BrokenItem, None, span, fault));
        }
        self.close(survey);
    }

    fn close(&mut self, survey: &mut Survey<'_>) {
        if let Some(open) = survey.open.pop() {
            self.show(survey, Element::Group(open.group));
        }
    }

    fn show(&mut self, survey: &mut Survey<'_>, element: Element<'static>) {
        survey
            .open
            .last_mut()
            .map_or(&mut self.form.body, |open| &mut open.group.children)
            .push(element);
    }

    fn add_question(&mut self, survey: &mut Survey<'_>, row: Row<'_>) {
        let (sheet, mut node) = (survey.sheet, self.node(survey, row));
        let span = node.span;
        node.bind.constraint = self.expression(sheet, row, "constraint");
        node.bind.required = self.expression(sheet, row, "required");
        match row.kind {
            RowType::Input(data) | RowType::Hidden(data) => node.bind.data = data,
            RowType::Preload(data, what) => {
                (node.bind.data, node.bind.preload) = (data, Some(what))
            }
            RowType::Note => _ = node.bind.read_only.get_or_insert(Located::new("true()", span)),
            _ => {}
        }
        let node = self.form.add_node(node);
        let calculation = self.expression(sheet, row, "calculation");
        let label = self.label(sheet, &survey.labels, row.cells);
        let trigger = self.expression(sheet, row, "trigger");
        // Without a label, a question that is calculated is not shown.
        let shown = label.is_some() || calculation.is_none() && trigger.is_none();
        let widget = self.widget(survey, row, node).filter(|_| shown);
        self.add_default(sheet, row, node);
        match trigger {
            Some(_) if matches!(row.kind, RowType::Hidden(DataType::Point)) => {}
            Some(trigger) => {
                let literal = calculation.is_none();
                let value = calculation.unwrap_or(Located::new("", trigger.span));
                survey
                    .triggers
                    .push((trigger, Action { trigger: None, target: node, value, literal }));
            }
            None => self.form[node].bind.calculate = calculation,
        }
        let Some(widget) = widget else { return };
        let label = label.unwrap_or(Label { pieces: Vec::new(), span });
        let appearance = sheet.text(row.cells, "appearance").to_owned();
        self.show(survey, Element::Control(Control { node, label, appearance, widget }));
        if let RowType::Select { list, or_other: true, .. } = row.kind {
            let span = sheet.span(row.type_cell, self.sources);
            self.add_other(list, span);
            self.add_other_question(survey, node, span);
        }
    }

    fn widget(
        &mut self,
        survey: &Survey<'_>,
        row: Row<'_>,
        node: NodeId,
    ) -> Option<Widget<'static>> {
        let sheet = survey.sheet;
        let parameters = parameters(sheet.text(row.cells, "parameters"));
        let parameter = |key: &str| {
            parameters
                .iter()
                .find(|(name, _)| name.eq_ignore_ascii_case(key))
                .map(|&(_, value)| value)
        };
        let (how, from, list) = match row.kind {
            RowType::Input(_) | RowType::Note => return Some(Widget::Input),
            RowType::Acknowledge => return Some(Widget::Trigger),
            RowType::Range => {
                let span = self.form[node].span;
                let mut number = |key, default| {
                    self.form.range_part(node, key, parameter(key), span).unwrap_or(default)
                };
                let [start, end, step]: [f64; 3] =
                    [number("start", 1.0), number("end", 10.0), number("step", 1.0)];
                let whole = [start, end, step].iter().all(|number| number.fract() == 0.0);
                self.form[node].bind.data =
                    if whole { DataType::Integer } else { DataType::Decimal };
                return Some(Widget::Range { start, end, step });
            }
            RowType::Select { how, from, list, .. } => {
                let cell = sheet.span(row.type_cell, self.sources);
                let start = list.as_ptr().addr() - row.type_cell.text.as_ptr().addr();
                let span = Span::new(cell.source, start..start + list.len());
                (
                    how,
                    from,
                    Located::new(list.to_owned(), if list.is_empty() { cell } else { span }),
                )
            }
            RowType::Rated => {
                let list = survey.open.last().and_then(|open| open.list.clone());
                (Select::One, From::Choices, list.unwrap_or(Located::new("", self.form[node].span)))
            }
            _ => return None,
        };
        let filter = self.expression(sheet, row, "choice_filter");
        let (code_column, label_column) = (parameter("value"), parameter("label"));
        let wanted = Wanted { list, from, filter, code_column, label_column };
        Some(Widget::Select(how, self.choices(node, wanted)))
    }

    /// A default is a plain value unless it reads a question, calls a function or does arithmetic.
    fn add_default(&mut self, sheet: &Sheet, row: Row<'_>, target: NodeId) {
        let Some(cell) = sheet.cell(row.cells, "default") else { return };
        let value = sheet.expression(cell, self.sources);
        let is_number =
            matches!(self.form[target].bind.data, DataType::Integer | DataType::Decimal);
        let written = Located::new(cell.text.as_str(), value.span);
        let computes = xpath::parse(&written).is_ok_and(|parsed| {
            parsed.contains(&mut |part| match &part.syntax {
                Syntax::Call(..) => true,
                Syntax::Arithmetic(..) => is_number,
                Syntax::Path(path) => matches!(path.start, xpath::Start::Instance(_)),
                _ => false,
            })
        });
        if computes || cell.text.contains("${") {
            self.form.actions.push(Action { trigger: None, target, value, literal: false });
        } else {
            self.form[target].initial = cell.text.clone();
        }
    }

    fn add_other_question(&mut self, survey: &mut Survey<'_>, select: NodeId, span: Span) {
        let Node { name, parent, .. } = &self.form[select];
        let relevant = Some(Located::new(format!("selected(../{name}, 'other')"), span));
        let (name, bind) = (format!("{name}_other"), Bind { relevant, ..Bind::default() });
        let node =
            self.form.add_node(Node { name, span, parent: *parent, bind, ..Node::default() });
        let label = Label { pieces: vec![Piece::Text("Specify other.".into())], span };
        let control = Control { node, label, appearance: String::new(), widget: Widget::Input };
        self.show(survey, Element::Control(control));
    }

    /// Adds an action for each question that a `trigger` cell names.
    fn add_triggered(
        &mut self,
        triggers: &Located<'_>,
        action: &Action<'static>,
        names: &FxHashMap<String, NodeId>,
    ) {
        for written in triggers.text.split(',').map(str::trim) {
            let name = written.trim_start_matches("${").trim_end_matches('}');
            let trigger = names.get(name).copied();
            if trigger.is_some() {
                self.form.actions.push(Action { trigger, value: action.value.clone(), ..*action });
                continue;
            }
            let near = self.node_meant(name);
            let message = format!("the trigger `{written}` is not a question");
            let finding = Finding::error(Rule::BrokenReference, None, triggers.span, message);
            self.report(action.target, finding.suggest(near));
        }
    }
}

/// The pairs in `start=1 end=5`, which commas or semicolons may also separate.
fn parameters(text: &str) -> Vec<(&str, &str)> {
    let is_separator = |c: char| c.is_whitespace() || matches!(c, ',' | ';');
    let parts: Vec<_> = text.split('=').map(str::trim).collect();
    let pairs = parts.windows(2).filter_map(|pair| {
        Some((pair[0].rsplit(is_separator).next()?, pair[1].split(is_separator).next()?))
    });
    pairs.collect()
}
