//! The two ways to hide something without writing an expression: the old conditions table, and
//! array filters.

use std::collections::BTreeMap;

use super::Reader;
use super::cells::Part;
use super::script::comparison_spelt;
use super::tables::Row;
use super::variables::without_survey;
use crate::model::{Comparison, Expr, ExprKind, Rule, Span, Type};
use crate::read::draft::Lowered;
use crate::read::syntax::Fault;
use crate::read::{build, limits, suggestion};

/// A question whose answers filter another's rows.
#[derive(Clone, Copy)]
pub struct Filter {
    source: usize,
    excludes: bool,
    span: Span,
}

impl<'r> Reader<'r, '_> {
    /// Any scenario will do. In one, each variable that it names must meet one of its conditions.
    pub(super) fn scenarios(&mut self, rows: &[Row<'r>]) -> Option<Expr> {
        let span = rows.first()?.span("cfieldname");
        let mut scenarios: BTreeMap<&str, BTreeMap<&str, Vec<Expr>>> = BTreeMap::new();
        for &row in rows {
            let test = self.old_condition(row);
            let test = self.draft.recover(test, Type::Bool, row.span("cfieldname"));
            scenarios
                .entry(row.get("scenario"))
                .or_default()
                .entry(row.get("cfieldname"))
                .or_default()
                .push(test);
        }
        let met = |fields: BTreeMap<_, Vec<Expr>>| {
            build::all(fields.into_values().map(|tests| build::any(tests, span)), span)
        };
        Some(build::any(scenarios.into_values().map(met), span))
    }

    fn old_condition(&mut self, row: Row<'r>) -> Lowered {
        let (field, value, span) = (
            row.get("cfieldname").trim_matches(['+', '{', '}']),
            row.get("value"),
            row.span("cfieldname"),
        );
        // On a multiple choice as a whole, the value is the code of a box.
        let tick = format!("{field}{value}");
        let is_box = self.position(field).is_none()
            && without_survey(&tick).is_some_and(|name| self.by_name.contains_key(name));
        let (field, value) = if is_box { (&*tick, "Y") } else { (field, value) };
        let mut read = |name: &str| {
            self.expand(&format!("{name}.NAOK"), span).map(|mut values| values.remove(0))
        };
        let left = read(field)?;
        let right = match value {
            "" => ExprKind::Blank.at(span),
            _ if value.starts_with(['@', '{']) => read(value.trim_matches(['@', '{', '}']))?,
            _ => {
                Type::Number.parse(value).map_or(build::text(value, row.span("value")), |number| {
                    build::number(number, row.span("value"))
                })
            }
        };
        match row.get("method") {
            "RX" => self.matches(value, left, span),
            method => self.compare(
                comparison_spelt(method).unwrap_or(Comparison::Equal),
                left,
                right,
                span,
            ),
        }
    }

    /// A question's filters, and those of the questions that filter it.
    pub(super) fn filters(&mut self, question: usize) -> Vec<Filter> {
        let mut filters = self.own_filters(question, true);
        let mut next = 0;
        while let Some(&Filter { source, span, .. }) = filters.get(next) {
            if next == limits::NESTING {
                let cause = format!("this inherits more than {} array filters", limits::NESTING);
                self.draft.report(limits::exceeded(span, cause));
                return Vec::new();
            }
            for inherited in self.own_filters(source, false) {
                if inherited.source != question
                    && filters.iter().all(|known| known.source != inherited.source)
                {
                    filters.push(Filter { span, ..inherited });
                }
            }
            next += 1;
        }
        filters
    }

    fn own_filters(&mut self, question: usize, reports: bool) -> Vec<Filter> {
        let mut filters = Vec::new();
        for (attribute, excludes) in [("array_filter", false), ("array_filter_exclude", true)] {
            let Some(list) = self.tables.attribute(self.questions[question].row, attribute) else {
                continue;
            };
            for code in list.text.split(';').map(str::trim).filter(|code| !code.is_empty()) {
                match self.by_code.get(code) {
                    Some(&source) => filters.push(Filter { source, excludes, span: list.span }),
                    None if reports => {
                        let fault = Fault::new(
                            Rule::BrokenReference,
                            list.span,
                            format!("there is no question `{code}` to filter by"),
                        );
                        let codes = self.questions.iter().map(|question| question.row.get("title"));
                        let meant = suggestion::among(self.draft.form.findings.len(), code, codes);
                        self.draft.report(fault.suggest(meant));
                    }
                    None => {}
                }
            }
        }
        filters
    }

    /// What must hold for the row or the choice with a code to be shown. A source that lacks the
    /// code does not filter it.
    pub(super) fn passes(&self, filters: &[Filter], code: &str) -> Vec<Expr> {
        let test = |&Filter { source, excludes, span }: &Filter| {
            let marks = self.variables_of(source).iter().filter_map(|variable| {
                let (cell, value) = (&variable.cell, build::item(variable.item, span));
                match cell.row_code() {
                    _ if cell.part == Part::Comment => None,
                    Some(row) => (row == code).then(|| build::answered(value, span)),
                    None => cell
                        .choices
                        .iter()
                        .any(|choice| choice.code == code)
                        .then(|| build::is_code(value, code, span)),
                }
            });
            let marks: Vec<_> = marks.collect();
            let marked = (!marks.is_empty()).then(|| build::any(marks, span))?;
            Some(if excludes { build::not(marked, span) } else { marked })
        };
        filters.iter().filter_map(test).collect()
    }
}
