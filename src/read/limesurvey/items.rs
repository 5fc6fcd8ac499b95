//! Questions as items: first their variables, and then who is asked them.

use super::cells::{Cell, OTHER, Part, cells};
use super::conditions::Filter;
use super::tables::Row;
use super::{Declared, Reader, Variable};
use crate::model::{
    AnswerType, Choice, Expr, ExprKind, Function, ItemId, Kind, Question, Role, Rule, Statement,
    Type, Wording,
};
use crate::read::build;
use crate::read::syntax::Fault;

fn section(title: String) -> Kind {
    Kind::Section { title, page: false }
}

impl<'r> Reader<'r, '_> {
    /// A question with more than a variable is a section around its variables and its check.
    pub(super) fn declare(&mut self, parent: ItemId, group: Row<'r>, row: Row<'r>) {
        let (code, span, question) = (row.get("title"), row.span("title"), self.questions.len());
        let cells = cells(&self.tables, row, &self.draft.form.languages).unwrap_or_else(|| {
            self.draft.at = Some(parent);
            self.draft.report(Fault::not_modelled(
                row.span("type"),
                format!("the question type `{}`", row.get("type")),
            ));
            vec![Cell::unlisted()]
        });
        let text = self.tables.label(row, "qid", "question");
        let is_bare = cells.len() == 1
            && cells[0].suffix.is_empty()
            && self.tables.attribute(row, "em_validation_q").is_none();
        let name = if cells.iter().any(|cell| cell.suffix.is_empty()) {
            format!("{code}.question")
        } else {
            code.to_owned()
        };
        let around =
            (!is_bare).then(|| self.draft.add(Some(parent), &name, span, section(text.clone())));
        let has_filter = ["array_filter", "array_filter_exclude"]
            .iter()
            .any(|name| self.tables.attribute(row, name).is_some());
        let is_conditional = group.relevance().or(row.relevance()).is_some()
            || !self.tables.conditions(row).is_empty();
        let first = self.variables.len();
        for cell in cells {
            let (name, place) =
                (format!("{code}{}", cell.suffix), cell.row.map_or(span, |row| row.span("title")));
            let kind = self.kind(row, &cell, &text);
            let item = self.draft.add(around.or(Some(parent)), &name, place, kind);
            let is_row = cell.row.is_some() && cell.part != Part::Comment;
            let is_row_conditional =
                is_row && (has_filter || cell.row.and_then(Row::relevance).is_some());
            for name in
                [name, format!("{}X{}{}", row.get("gid"), row.get("qid"), cell.numeric_suffix)]
            {
                self.by_name.entry(name).or_insert(self.variables.len());
            }
            self.by_item.insert(item, self.variables.len());
            let relevance = around.filter(|_| !is_row).unwrap_or(item);
            self.variables.push(Variable {
                item,
                question,
                cell,
                relevance,
                may_be_irrelevant: is_conditional || is_row_conditional,
            });
        }
        let item = around.unwrap_or_else(|| self.variables[first].item);
        self.by_code.entry(code).or_insert(question);
        self.questions.push(Declared {
            row,
            item,
            variables: first..self.variables.len(),
            check: None,
        });
        if around.is_some() && self.needs_check(question) {
            self.questions[question].check = Some(self.draft.add(
                around,
                &format!("{code}.validation"),
                span,
                section(String::new()),
            ));
        }
        self.report_if_empty(question);
    }

    fn report_if_empty(&mut self, question: usize) {
        let (row, variables) = (self.questions[question].row, self.variables_of(question));
        let is_unlisted =
            variables.first().is_some_and(|first| first.cell.answer == Cell::unlisted().answer);
        let lacks = match row.get("type") {
            _ if variables.is_empty() => "subquestions",
            "L" | "!" | "O" | "F" | "H" | "1" if is_unlisted => "answer options",
            _ => return,
        };
        self.draft.at = Some(self.questions[question].item);
        self.draft.report(Fault::new(
            Rule::BrokenItem,
            row.span("title"),
            format!("`{}` has no {lacks}", row.get("title")),
        ));
    }

    /// A hidden question keeps what a link or an equation gives it, so it is an input.
    fn kind(&self, row: Row<'r>, cell: &Cell<'r>, text: &str) -> Kind {
        let (span, is_hidden) = (row.span("title"), self.tables.is_set(row, "hidden"));
        let headings = [cell.row, cell.column]
            .into_iter()
            .flatten()
            .map(|heading| self.tables.label(heading, "qid", "question"));
        let wordings = vec![Wording::plain(
            std::iter::once(text.to_owned()).chain(headings).collect::<Vec<_>>().join(" – "),
        )];
        let value = ExprKind::Blank.at(span);
        if cell.part == Part::Display {
            return match is_hidden || row.get("type") == "*" {
                true => Kind::Compute(value),
                false => Kind::Statement(Statement {
                    wordings,
                    value,
                    stops: None,
                    universe: None,
                    jumps: Vec::new(),
                }),
            };
        }
        let has_exclusive_row = self.tables.attribute(row, "exclude_all_others").is_some();
        let is_needed = cell.part == Part::Answer && !has_exclusive_row
            || cell.part == Part::Rank && cell.suffix == "_1";
        let question = Question {
            role: if is_hidden { Role::Input } else { Role::Asked },
            wordings,
            choices: cell.choices.clone(),
            default: self.default(row, cell),
            ..Question::new(
                cell.answer,
                row.get("mandatory") == "Y" && is_needed && !is_hidden,
                span,
            )
        };
        Kind::Question(question.into())
    }

    /// A default that is an expression is left out, which leaves the variable free.
    fn default(&self, row: Row<'r>, cell: &Cell<'r>) -> Option<Expr> {
        let is_answer = matches!(cell.part, Part::Answer | Part::Tick) && cell.scale == 0;
        let written = self
            .tables
            .default(row, cell.row)
            .filter(|written| is_answer && !written.text.contains('{'))?;
        let text = written.text.trim();
        let kind = match cell.answer.value_type() {
            Type::Text
                if cell.answer == AnswerType::Single
                    && cell.choices.iter().all(|choice| choice.code != text) =>
            {
                return None;
            }
            Type::Text => ExprKind::Text(text.to_owned()),
            Type::Number => ExprKind::Number(Type::Number.parse(text)?),
            ty => ExprKind::Date(ty.parse(text)?),
        };
        Some(kind.at(written.span))
    }

    pub(super) fn define_equation(&mut self, question: usize) {
        let (row, first) = (self.questions[question].row, self.questions[question].variables.start);
        if row.get("type") == "*" {
            let item = self.variables[first].item;
            (self.current, self.draft.at) = (Some(question), Some(item));
            let value = self.equation(question);
            let formula = self.draft.recover(value, Type::Text, row.span("title"));
            self.draft.set_formula(item, formula);
        }
    }

    pub(super) fn define(&mut self, question: usize) {
        let Declared { row, item, variables, .. } = self.questions[question].clone();
        (self.current, self.draft.at) = (Some(question), Some(item));
        let relevance = match row.relevance() {
            Some(written) => Some(self.relevance(written)),
            None => self.scenarios(&self.tables.conditions(row)),
        };
        let filters = self.filters(question);
        for position in variables {
            self.draft.at = Some(self.variables[position].item);
            self.define_variable(position, &filters);
            self.restrict(position);
        }
        self.draft.at = Some(item);
        let span = relevance.as_ref().map_or(row.span("title"), |relevance| relevance.span);
        let conditions: Vec<_> =
            relevance.into_iter().chain(self.draft.form[item].condition.take()).collect();
        self.draft.form[item].condition =
            (!conditions.is_empty()).then(|| build::all(conditions, span));
        self.define_check(question);
    }

    fn define_variable(&mut self, position: usize, filters: &[Filter]) {
        let Variable { item, cell, question, .. } = self.variables[position].clone();
        let span = self.draft.form[item].span;
        let before = position
            .checked_sub(1)
            .map(|before| &self.variables[before])
            .filter(|before| before.question == question);
        let previous =
            before.map(|before| (before.cell.row.is_none(), build::item(before.item, span)));
        let mut conditions = match (cell.part, previous) {
            (Part::Other, Some((true, list))) => vec![build::is_code(list, OTHER, span)],
            (Part::Comment, Some((false, ticked))) | (Part::Rank, Some((_, ticked))) => {
                vec![build::answered(ticked, span)]
            }
            _ => cell.row_code().map(|code| self.passes(filters, code)).unwrap_or_default(),
        };
        if let Some(written) =
            cell.row.and_then(Row::relevance).filter(|_| cell.part != Part::Comment)
        {
            conditions.insert(0, self.relevance(written));
        }
        if cell.row.is_none() && !filters.is_empty() && cell.answer == AnswerType::Single {
            conditions.push(self.filter_choices(item, &cell.choices, filters));
        }
        if cell.part == Part::Rank {
            let earlier = &self.variables[self.questions[question].variables.start..position];
            let same = |earlier: &Variable<'_>| {
                build::call(
                    Function::Same,
                    [item, earlier.item].map(|item| build::item(item, span)),
                    span,
                )
            };
            let valid = (!earlier.is_empty())
                .then(|| build::not(build::any(earlier.iter().map(same), span), span));
            self.draft
                .question_mut(item)
                .into_iter()
                .for_each(|question| question.valid.clone_from(&valid));
        }
        conditions.retain(|condition| condition.kind != ExprKind::Bool(true));
        let span = conditions.first().map_or(span, |first| first.span);
        self.draft.form[item].condition =
            (!conditions.is_empty()).then(|| build::all(conditions, span));
    }

    /// Gives whether any choice is left, without which the question is hidden.
    fn filter_choices(&mut self, item: ItemId, choices: &[Choice], filters: &[Filter]) -> Expr {
        let span = self.draft.form[item].span;
        let filtered = choices.iter().map(|choice| {
            let tests =
                self.passes(filters, if choice.code == OTHER { "other" } else { &choice.code });
            Choice {
                condition: tests
                    .first()
                    .map(|first| first.span)
                    .map(|span| build::all(tests, span)),
                ..choice.clone()
            }
        });
        let choices: Vec<_> = filtered.collect();
        let offered: Option<Vec<_>> =
            choices.iter().map(|choice| choice.condition.clone()).collect();
        if let Some(question) = self.draft.question_mut(item) {
            question.choices = choices.into();
        }
        offered.map_or(ExprKind::Bool(true).at(span), |offered| build::any(offered, span))
    }
}
