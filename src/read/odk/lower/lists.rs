//! Paths into lists: `instance('name')/root/item[…]/column` and `pulldata`.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::build::{self, all, apply, only_if, unknown};
use super::fold::fold;
use super::paths::Selection;
use super::value::{Spelling, Ty, Val};
use super::{Focus, Lowering};
use crate::model::{
    Comparison, Expr, ExprKind, Finding, Function, Rule, Span, Table, Type, format_number,
    parse_number,
};
use crate::read::limits;
use crate::read::odk::form::Instance;
use crate::read::odk::list::{List, beside};
use crate::read::odk::xpath::{Axis, Path, Start, Step, Syntax, XPath};

/// A row that a filter may let through takes as much memory as so many more operations.
const KEPT_ROW: usize = 6;

/// Stands between the parts of a key that is made of several columns.
const KEY_SEPARATOR: &str = "|";

#[derive(Default)]
pub struct Lists {
    /// `None` for a file that is absent or unreadable.
    files: FxHashMap<String, Option<Rc<List>>>,
    tables: FxHashMap<String, (Arc<Table>, Spelling)>,
    texts: Option<Arc<Table>>,
}

/// One column of those rows of a list that pass some predicates.
pub struct Cells<'x> {
    pub list: Rc<List>,
    pub tag: &'x str,
    pub predicates: Vec<&'x XPath>,
    pub column: Option<usize>,
}

/// A column that must equal a value.
struct Key {
    column: usize,
    value: Expr,
    numeric: bool,
}

impl Lowering<'_> {
    /// `None` for a list that we do not have. If that is a fault, it is reported.
    pub(super) fn list(&mut self, id: &str, span: Span) -> Option<Rc<List>> {
        match self.form.instances.get(id) {
            Some(Instance::Rows(list)) => Some(list.clone()),
            Some(Instance::File(file)) => self.file(file, span),
            Some(Instance::ItemsetsFile) => {
                let every = self.file("itemsets.csv", span)?;
                let list = self.lists.files.entry(format!("itemsets.csv/{id}"));
                list.or_insert_with(|| Some(Rc::new(every.part("list_name", id)))).clone()
            }
            Some(Instance::App) => None,
            // The Community Health Toolkit supplies these without their being declared.
            None if id.ends_with("contact-summary") => None,
            None => {
                let known = self.form.instances.keys().map(String::as_str);
                let message = format!("there is no list named `{id}`");
                let finding = Finding::error(Rule::BrokenReference, None, span, message);
                self.report(finding.suggest(self.meant(id, span, known)));
                None
            }
        }
    }

    pub(super) fn file(&mut self, name: &str, span: Span) -> Option<Rc<List>> {
        if let Some(known) = self.lists.files.get(name) {
            return known.clone();
        }
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let read = match beside(self.path, name) {
            Ok(path) => List::from_file(stem, &path, &mut self.model.sources)
                .map_err(|error| (format!("cannot be read ({error})"), error.help)),
            Err(help) => Err(("is not beside the form".to_owned(), Some(help.to_owned()))),
        };
        if let Err((why, help)) = read.as_ref().map_err(Clone::clone) {
            let message = format!("`{name}` {why}, so what comes from it may be anything");
            self.report_once(Finding {
                help,
                ..Finding::warning(Rule::MissingFile, None, span, message)
            });
        }
        let list = read.ok().map(Rc::new);
        self.lists.files.insert(name.to_owned(), list.clone());
        list
    }

    pub(super) fn select_cells<'x>(
        &mut self,
        id: &str,
        path: &'x Path,
        span: Span,
    ) -> Selection<'x> {
        let Some(list) = self.list(id, span) else {
            return Selection::Value(self.outside_value(path, span));
        };
        if let [root, row, inside @ ..] = &path.steps[..]
            && let (true, Some(tag), Some(column)) =
                (root.predicates.is_empty(), row.name(), column_name(inside))
        {
            let column =
                if inside.is_empty() { list.column("") } else { self.column(&list, &column, span) };
            let predicates = row.predicates.iter().collect();
            return Selection::Cells(Cells { list, tag, predicates, column });
        }
        self.not_modelled("a path of this shape into a list", span);
        Selection::Value(self.outside_value(path, span))
    }

    /// A relative path, in a predicate on a list.
    pub(super) fn select_in_row<'x>(&mut self, path: &Path, span: Span) -> Selection<'x> {
        let (Focus::Row(list, row), Some(name)) =
            (self.scope.focus.clone(), column_name(&path.steps))
        else {
            return Selection::Value(self.left_free("a path that leaves its row of a list", span));
        };
        let column = if name == "null" { None } else { self.column(&list, &name, span) };
        Selection::Value(Val::text(list.rows[row].text(column), span))
    }

    pub(super) fn column(&mut self, list: &List, name: &str, span: Span) -> Option<usize> {
        let column = list.column(name);
        if column.is_none()
            && !list.rows.is_empty()
            && !self.reported.contains(&(Rule::BrokenReference, span))
        {
            let message =
                format!("no row of the list `{}` has a `{name}`, so it is always blank", list.name);
            let near = self.meant(name, span, list.columns().iter().map(String::as_str));
            // A column that other lists fill is no slip, and this list may be meant to leave it empty.
            let has_it = |other: &Instance| matches!(other, Instance::Rows(other) if other.column(name).is_some());
            let finding = if self.form.instances.values().any(has_it) {
                Finding::warning(Rule::BrokenReference, None, span, message)
            } else {
                Finding::error(Rule::BrokenReference, None, span, message)
            };
            self.report(finding.suggest(near));
        }
        column
    }

    /// What a path into data that we do not have gives: the same, if its predicates read the same.
    pub(super) fn outside_value(&mut self, path: &Path, span: Span) -> Val {
        let mut read = Vec::new();
        for predicate in path.predicates() {
            predicate.contains(&mut |part| {
                let starts =
                    |path: &Path| !matches!(path.start, Start::Context | Start::Instance(_));
                read.extend(part.as_path().is_some_and(starts).then_some(part));
                false
            });
        }
        let arguments = read.into_iter().map(|part| self.text(part)).collect();
        let name: String = self.model.sources.text(span).split_whitespace().collect();
        Ty::Unknown.of(unknown(name, Type::Text, arguments, span))
    }

    /// The rows that may be selected, each with the condition under which it is.
    pub(super) fn each_row(&mut self, cells: &Cells<'_>) -> Vec<(usize, Option<Expr>)> {
        let focus = self.scope.focus.clone();
        let mut rows = Vec::new();
        for row in
            (0..cells.list.rows.len()).filter(|&row| cells.list.rows[row].is_named(cells.tag))
        {
            if self.operations > limits::OPERATIONS {
                break;
            }
            self.scope.focus = Focus::Row(cells.list.clone(), row);
            let tests: Vec<_> = cells.predicates.iter().map(|test| self.predicate(test)).collect();
            match all(tests).map(fold) {
                Some(Expr { kind: ExprKind::Bool(false), .. }) => {}
                Some(Expr { kind: ExprKind::Bool(true), .. }) => rows.push((row, None)),
                condition => rows.push((row, condition)),
            }
        }
        self.scope.focus = focus;
        if let Some(predicate) = cells.predicates.first() {
            self.spend(rows.len() * KEPT_ROW, predicate.span);
        }
        rows
    }

    pub(super) fn each_cell(&mut self, cells: &Cells<'_>, span: Span) -> Vec<(Option<Expr>, Val)> {
        let cell = |row: usize| Val::text(cells.list.rows[row].text(cells.column), span);
        self.each_row(cells).into_iter().map(|(row, there)| (there, cell(row))).collect()
    }

    /// The first of the cells.
    pub(super) fn look_up(&mut self, cells: &Cells<'_>, span: Span) -> Val {
        if let Some(keys) = self.keys(cells) {
            return self.by_keys(cells, keys, span);
        }
        let engine = self.engine;
        let mut found = self.each_cell(cells, span);
        match found.first() {
            None => Val::text("", span),
            Some((None, _)) => found.swap_remove(0).1,
            Some(_) => {
                let texts =
                    found.into_iter().map(|(there, cell)| only_if(there, engine.text(cell)));
                Ty::TEXT.of(ExprKind::Coalesce(texts.collect()).at(span))
            }
        }
    }

    /// The predicates as keys, if each only tests a column against something from outside the row.
    fn keys(&mut self, cells: &Cells<'_>) -> Option<Vec<Key>> {
        let tests = cells.predicates.iter().flat_map(|predicate| match &predicate.syntax {
            Syntax::And(all) => &all[..],
            _ => std::slice::from_ref(*predicate),
        });
        let mut sides = Vec::new();
        for test in tests {
            let Syntax::Compare(Comparison::Equal, left, right) = &test.syntax else { return None };
            let (column, value) =
                if left.as_word().is_some() { (left, right) } else { (right, left) };
            sides.push((
                cells.list.column(column.as_word()?)?,
                Some(value).filter(|v| !v.reads_context())?,
            ));
        }
        let mut keys = Vec::new();
        for (column, value) in sides {
            let value = self.value(value);
            let numeric = matches!(value.ty(), Some(Ty::Number(..)));
            let value = match value {
                Val::One(number) if numeric => apply(Function::Spell(Type::Number), number.expr),
                other => self.engine.text(other),
            };
            keys.push(Key { column, value, numeric });
        }
        (!keys.is_empty()).then_some(keys)
    }

    fn by_keys(&mut self, cells: &Cells<'_>, keys: Vec<Key>, span: Span) -> Val {
        let Cells { list, tag, column, .. } = cells;
        let key_names = keys.iter().map(|key| {
            format!(
                "{}{}",
                list.columns()[key.column],
                if key.numeric { " as a number" } else { "" }
            )
        });
        let key_names = key_names.collect::<Vec<_>>().join(" and ");
        let column_name = column.map_or("", |column| &list.columns()[column]);
        let name = format!("{column_name} by {key_names} in {}", list.name);
        let (table, spelling) = self.lists.tables.entry(name).or_insert_with_key(|name| {
            let mut values = BTreeMap::new();
            for row in list.rows.iter().filter(|row| row.is_named(tag)) {
                let parts = keys.iter().map(|key| match row.text(Some(key.column)) {
                    text if key.numeric && !parse_number(text).is_nan() => {
                        format_number(parse_number(text))
                    }
                    text => text.to_owned(),
                });
                let key = parts.collect::<Vec<_>>().join(KEY_SEPARATOR);
                values.entry(key).or_insert_with(|| row.text(*column).to_owned());
            }
            let spelling = Spelling::of_all(values.values().map(String::as_str));
            (Arc::new(Table { name: name.clone(), values }), spelling)
        });
        let parts = keys.into_iter().flat_map(|key| [build::text(KEY_SEPARATOR, span), key.value]);
        let key = build::concat(parts.skip(1).collect(), span);
        Ty::Text(*spelling).of(build::call(Function::Lookup(table.clone()), vec![key], span))
    }

    /// Every translated text by its id.
    pub(super) fn translated_texts(&mut self) -> Arc<Table> {
        let texts = self.form.texts.iter().map(|(id, label)| (id.to_string(), label.plain()));
        let table = || Arc::new(Table { name: "texts".to_owned(), values: texts.collect() });
        self.lists.texts.get_or_insert_with(table).clone()
    }

    /// `pulldata(file, column, key column, key)`.
    pub(super) fn pull_data(&mut self, arguments: &[XPath], span: Span) -> Val {
        let texts: Vec<_> = arguments.iter().map(|argument| self.text(argument)).collect();
        let names: Vec<_> = arguments[..3].iter().map_while(XPath::as_text).collect();
        let list = names.first().and_then(|&name| match self.form.instances.get(name) {
            Some(Instance::Rows(_) | Instance::File(_)) => self.list(name, span),
            _ => self.file(&format!("{}.csv", name.trim_end_matches(".csv")), span),
        });
        let (Some(list), &[_, wanted, key]) = (&list, &names[..]) else {
            if list.is_some() || names.is_empty() {
                self.not_modelled("`pulldata()` with a calculated file or column name", span);
            }
            return Ty::TEXT.of(unknown("pulldata", Type::Text, texts, span));
        };
        // Collect's `pulldata` does not mind the letter case of column names.
        let mut find = |name: &str, argument: usize| {
            let alike = list.columns().iter().position(|column| column.eq_ignore_ascii_case(name));
            alike.or_else(|| self.column(list, name, arguments[argument].span))
        };
        let (column @ Some(_), Some(key)) = (find(wanted, 1), find(key, 2)) else {
            return Val::text("", span);
        };
        let cells = Cells { list: list.clone(), tag: "*", predicates: Vec::new(), column };
        let keys = vec![Key { column: key, value: texts[3].clone(), numeric: false }];
        self.by_keys(&cells, keys, span)
    }
}

/// The column that some steps from a row lead to, if they only go down.
fn column_name(steps: &[Step]) -> Option<String> {
    let moves = steps.iter().filter(|step| step.axis != Axis::Stay);
    let names = moves.map(|step| step.name().filter(|_| step.predicates.is_empty()));
    Some(names.collect::<Option<Vec<_>>>()?.join("/"))
}
