//! The names in an expression: `Q_SQ.NAOK`, `123X4X56`, `self.sq_1`, `that.Q`, `TOKEN:NAME`.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::cells::Part;
use super::{Reader, Variable};
use crate::model::{
    AnswerType, Choice, Expr, ExprKind, Function, Item, Rule, Span, Table, TextFormat, nearest,
};
use crate::read::build;
use crate::read::draft::Lowered;
use crate::read::suggestion::meant;
use crate::read::syntax::Fault;

/// What every survey knows without asking.
const BUILT_IN: &str = "SID SAVEDID GID QID SGQ TOKEN LANG SURVEYLANGUAGE SURVEYNAME GROUPNAME \
    QUESTION_CODE ASSESSMENT_CURRENT_TOTAL SEED";

/// The length of the name that a text starts with. Only a numeric name starts with a digit.
pub fn name_length(text: &str) -> usize {
    let length =
        text.find(|c: char| !c.is_alphanumeric() && !"_.:#".contains(c)).unwrap_or(text.len());
    let is_name = text.starts_with(|first: char| first.is_alphabetic() || first == '_');
    if is_name || without_survey(&text[..length]).is_some() { length } else { 0 }
}

/// A numeric name without the survey's number, which changes when a survey is copied.
pub fn without_survey(name: &str) -> Option<&str> {
    let (survey, rest) = name.split_once('X')?;
    (survey.parse::<u64>().is_ok() && rest.contains('X')).then_some(rest)
}

impl<'r> Reader<'r, '_> {
    pub(super) fn position(&self, name: &str) -> Option<usize> {
        match name {
            "this" => self.this,
            _ => {
                self.by_name.get(name).or_else(|| self.by_name.get(without_survey(name)?)).copied()
            }
        }
    }

    fn find(&self, name: &str, span: Span) -> Result<&Variable<'r>, Fault> {
        self.position(name).map(|position| &self.variables[position]).ok_or_else(|| {
            let fault =
                Fault::new(Rule::BrokenReference, span, format!("there is no variable `{name}`"));
            match self.by_code.get(name).and_then(|&question| self.variables_of(question).first()) {
                Some(part) => fault.help(format!(
                    "name a subquestion, as in `{}`",
                    self.draft.form[part.item].name
                )),
                None => fault.suggest(meant(self.draft.form, name, Item::has_value)),
            }
        })
    }

    /// The values that a name stands for: several for `self` and `that`, and otherwise one.
    pub(super) fn expand(&mut self, written: &str, span: Span) -> Result<Vec<Expr>, Fault> {
        if let Some(name) = written.strip_prefix("INSERTANS:") {
            return self.expand(&format!("{name}.shown"), span);
        }
        let mut parts = written.split('.');
        let name = parts.next().unwrap_or_default();
        let question = match name {
            "self" => self.current,
            "that" => parts.next().and_then(|code| self.by_code.get(code).copied()),
            _ if name.starts_with("TOKEN:")
                || !self.by_name.contains_key(name)
                    && BUILT_IN.split_whitespace().any(|known| known == name) =>
            {
                return Ok(vec![self.draft.optional_input(
                    name,
                    AnswerType::Text(TextFormat::Plain),
                    span,
                )]);
            }
            _ => {
                return Ok(vec![self.read(&self.find(name, span)?.clone(), parts.next(), span)?]);
            }
        };
        let missing =
            || Fault::new(Rule::BrokenReference, span, format!("`{written}` names no variable"));
        let (mut variables, mut suffix) =
            (self.variables_of(question.ok_or_else(missing)?).to_vec(), None);
        for part in parts {
            let has = |variable: &Variable<'_>, code| variable.cell.numeric_suffix.contains(code);
            match (part, part.split_once('_')) {
                ("comments", _) => variables.retain(|variable| has(variable, "comment")),
                ("nocomments", _) => variables.retain(|variable| !has(variable, "comment")),
                (_, Some(("sq", code))) => variables.retain(|variable| has(variable, code)),
                (_, Some(("nosq", code))) => variables.retain(|variable| !has(variable, code)),
                _ => suffix = Some(part),
            }
        }
        if variables.is_empty() {
            return Err(missing());
        }
        variables.iter().map(|variable| self.read(variable, suffix, span)).collect()
    }

    /// Reading a variable without `NAOK` makes the whole condition depend on its relevance.
    pub(super) fn read(
        &mut self,
        variable: &Variable<'r>,
        suffix: Option<&str>,
        span: Span,
    ) -> Lowered {
        let value = build::item(variable.item, span);
        if matches!(suffix, None | Some("code" | "value")) && variable.may_be_irrelevant {
            self.must_be_relevant.push((variable.relevance, variable.item));
        }
        let answers =
            || self.tables.answers(self.questions[variable.question].row, variable.cell.scale);
        match suffix.unwrap_or("code") {
            "relevanceStatus" => Ok(ExprKind::Asked(variable.relevance.into()).at(span)),
            "value" | "valueNAOK" if answers().next().is_some() => {
                let values = answers().map(|row| {
                    (row.get("code").to_owned(), row.get("assessment_value").to_owned())
                });
                Ok(self.draft.to_number(self.look_up("values", variable, values.collect(), span)))
            }
            "shown" if !variable.cell.choices.is_empty() => {
                let label = |choice: &Choice| match variable
                    .cell
                    .row
                    .filter(|_| variable.cell.part == Part::Tick)
                {
                    Some(row) => self.tables.label(row, "qid", "question"),
                    None => choice.label.clone(),
                };
                let labels =
                    variable.cell.choices.iter().map(|choice| (choice.code.clone(), label(choice)));
                Ok(self.look_up("labels", variable, labels.collect(), span))
            }
            "code" | "NAOK" | "value" | "valueNAOK" | "shown" => Ok(value),
            other => Err(match nearest(other, ["NAOK", "shown", "value", "valueNAOK"]) {
                None => Fault::not_modelled(span, format!("the suffix `.{other}`")),
                meant => {
                    Fault::broken(span, format!("there is no suffix `.{other}`")).suggest(meant)
                }
            }),
        }
    }

    fn look_up(
        &self,
        what: &str,
        variable: &Variable<'_>,
        values: BTreeMap<String, String>,
        span: Span,
    ) -> Expr {
        let table =
            Table { name: format!("{what} of {}", self.draft.form[variable.item].name), values };
        build::call(Function::Lookup(Arc::new(table)), [build::item(variable.item, span)], span)
    }
}
