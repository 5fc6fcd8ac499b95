//! Questions, their choices and their jumps.

use std::sync::Arc;

use super::Reader;
use super::expression::Scope;
use super::spelling::{ANSWER_TYPES, TEXT_FORMATS};
use crate::model::{
    AnswerType, Choice, Evaluation, Expr, ExprKind, ItemId, Jump, Kind, Located, Question, Role,
    RowChoices, Rule, Target, TextFormat, Type,
};
use crate::read::build::collapse_space;
use crate::read::syntax::Fault;
use crate::read::xml::Element;
use crate::read::{ReadError, suggestion};

impl<'r> Reader<'r> {
    /// A question without what needs other items' names.
    pub(super) fn declare_question(&self, element: &Element<'_>) -> Result<Question, ReadError> {
        self.required(element, "type")?;
        let mut answer = self.keyword(element, "type", ANSWER_TYPES)?.unwrap_or(AnswerType::Single);
        self.only_if(element, "format", matches!(answer, AnswerType::Text(_)), "`type=\"text\"`")?;
        self.only_if(element, "decimals", answer == AnswerType::Decimal, "`type=\"decimal\"`")?;
        self.only_if(element, "step", answer.value_type() == Type::Number, "a number's type")?;
        self.only_if(element, "rows", answer.is_choice(), "a type with choices")?;
        self.only_if(element, "code", element.attribute("rows").is_some(), "`rows`")?;
        for bound in ["min", "max"] {
            self.only_if(
                element,
                bound,
                answer != AnswerType::Single,
                "a type other than `single`",
            )?;
        }
        if let Some(format) = self.keyword(element, "format", TEXT_FORMATS)? {
            answer = AnswerType::Text(format);
        }
        Ok(Question {
            role: match element.name {
                "input" => Role::Input,
                "random" => Role::Random,
                _ => Role::Asked,
            },
            list: element.get("choices").map(str::to_owned),
            decimals: self.number(element, "decimals", "a whole number up to 15", |n| *n <= 15)?,
            step: self
                .number(element, "step", "a number above 0", |n: &f64| n.is_finite() && *n > 0.0)?,
            ..Question::new(answer, true, element.span)
        })
    }

    pub(super) fn question(
        &mut self,
        id: ItemId,
        element: &'r Element<'r>,
        scope: &Scope,
    ) -> Result<Kind, ReadError> {
        let mut question = self.declare_question(element)?;
        let takes_missing = self.flag(element, "missing")?.unwrap_or(question.role == Role::Asked);
        question.choices =
            self.choices(element, element.attribute("choices"), takes_missing, scope)?;
        // Its own expressions may test its codes.
        self.form[id].kind = Kind::Question(question.clone().into());
        let rows = element.attribute("rows").map(|name| self.find_loop(name, scope));
        let over = rows.and_then(|over| self.report(over, scope));
        let in_row =
            over.map_or_else(|| scope.clone(), |over| scope.inside(self.form.roster(over)));
        let lost_rows = element.attribute("rows").is_some() && over.is_none();
        if lost_rows || question.list.as_deref().is_some_and(|list| !self.lists.contains_key(list))
        {
            question.answer = AnswerType::Text(TextFormat::Unlisted);
        } else {
            let code =
                element.attribute("code").map(|code| self.expression(code, &in_row, Type::Text));
            question.rows = over.map(|over| RowChoices { over, code });
            question.filter = self.condition(element, "where", &in_row);
        }
        let ty = question.answer.value_type();
        let bound_type = if ty == Type::Text { Type::Number } else { ty };
        question.min = self.typed(element, "min", bound_type, scope);
        question.max = self.typed(element, "max", bound_type, scope);
        question.default = match element.attribute("default") {
            Some(default) if ty == Type::Text => Some(self.value_for(id, default, scope)),
            _ => self.typed(element, "default", ty, scope),
        };
        question.required = self.condition(element, "required", scope).unwrap_or(question.required);
        question.valid = self.condition(element, "valid", scope);
        question.locked = self.condition(element, "locked", scope);
        question.universe = self.condition(element, "universe", scope);
        question.wordings = self.wordings(element, scope);
        question.jumps = self.jumps(element, scope)?;
        Ok(Kind::Question(question.into()))
    }

    /// An expression, or a bare ISO date or time where one of those is expected.
    fn typed(
        &mut self,
        element: &Element<'_>,
        name: &str,
        ty: Type,
        scope: &Scope,
    ) -> Option<Expr> {
        let written = element.attribute(name)?;
        let bare = match ty {
            Type::Date | Type::DateTime => ty.parse(&written.text).map(ExprKind::Date),
            Type::Time if written.text.contains(':') => {
                ty.parse(&written.text).map(ExprKind::Number)
            }
            _ => None,
        };
        Some(bare.map_or_else(|| self.expression(written, scope, ty), |bare| bare.at(written.span)))
    }

    /// The shared list, then the element's own choices, then the missing codes.
    pub(super) fn choices(
        &mut self,
        element: &'r Element<'r>,
        list: Option<&'r Located<'r>>,
        takes_missing: bool,
        scope: &Scope,
    ) -> Result<Arc<[Choice]>, ReadError> {
        let key = (list.map(|list| &*list.text), takes_missing);
        let has_own = element.child("choice").is_some();
        if let Some(shared) = self.shared_choices.get(&key).filter(|_| !has_own) {
            return Ok(Arc::clone(shared));
        }
        let list = list.map(|name| self.find_list(name)).and_then(|list| self.report(list, scope));
        let mut choices = Vec::new();
        for choice in list.into_iter().chain([element]).flat_map(|list| list.children("choice")) {
            choices.push(self.choice(choice, scope)?);
        }
        for choice in
            self.missing.filter(|_| takes_missing).iter().flat_map(|list| list.children("choice"))
        {
            let choice = Choice { missing: true, ..self.choice(choice, scope)? };
            if !choices.iter().any(|own| own.missing && own.code == choice.code) {
                choices.push(choice);
            }
        }
        let choices: Arc<[Choice]> = choices.into();
        let is_plain =
            choices.iter().all(|choice| choice.condition.is_none() && choice.jump.is_none());
        if is_plain && !has_own && list.is_some() == key.0.is_some() {
            self.shared_choices.insert(key, Arc::clone(&choices));
        }
        Ok(choices)
    }

    fn find_list(&self, name: &Located<'_>) -> Result<&'r Element<'r>, Fault> {
        self.lists.get(&*name.text).copied().ok_or_else(|| {
            Fault::new(
                Rule::BrokenReference,
                name.span,
                format!("there is no list `{}`", name.text),
            )
            .suggest(suggestion::among(
                self.form.findings.len(),
                &name.text,
                self.lists.keys().copied(),
            ))
        })
    }

    fn choice(&mut self, element: &Element<'_>, scope: &Scope) -> Result<Choice, ReadError> {
        let code = self.required(element, "code")?;
        let label =
            self.caption(element, "label").unwrap_or_else(|| collapse_space(element.text()));
        Ok(Choice {
            condition: self.condition(element, "if", scope),
            jump: self.jump(element, "goto", scope)?.map(Box::new),
            weight: self.weight(element)?,
            exclusive: self.flag(element, "exclusive")?.unwrap_or_default(),
            missing: self.flag(element, "missing")?.unwrap_or_default(),
            min: self.number(element, "min", "a number", |n: &f64| n.is_finite())?,
            max: self.number(element, "max", "a number", |n: &f64| n.is_finite())?,
            ..Choice::new(&*code.text, label, code.span)
        })
    }

    /// The jumps inside a question or a statement.
    pub(super) fn jumps(
        &mut self,
        element: &Element<'_>,
        scope: &Scope,
    ) -> Result<Vec<Jump>, ReadError> {
        let mut jumps = Vec::new();
        for goto in element.children("goto") {
            let condition = self.condition(goto, "if", scope);
            jumps.extend(self.jump(goto, "to", scope)?.map(|jump| Jump { condition, ..jump }));
        }
        Ok(jumps)
    }

    /// `to` is the attribute that names the target. A broken jump is reported and dropped.
    pub(super) fn jump(
        &mut self,
        element: &Element<'_>,
        to: &str,
        scope: &Scope,
    ) -> Result<Option<Jump>, ReadError> {
        let ends = element.get(to).map(str::trim) == Some("end");
        self.only_if(element, "outcome", ends, &format!("`{to}=\"end\"`"))?;
        let Some((attribute, name)) = self.one_of(element, &[to, "next"])? else {
            return if element.name == "goto" {
                self.required(element, to).map(|_| None)
            } else {
                Ok(None)
            };
        };
        if self.form.evaluation == Evaluation::Live {
            return Err(
                self.error(name.span, "a questionnaire with live evaluation cannot have jumps")
            );
        }
        let target = match attribute {
            _ if ends => Ok(Target::End { outcome: element.get("outcome").map(str::to_owned) }),
            "next" => self.next_pass(name, scope),
            _ => self.landing(name, scope),
        };
        Ok(self.report(target, scope).map(|target| Jump {
            condition: None,
            target,
            span: name.span,
        }))
    }

    fn around(&self, scope: &Scope) -> Vec<ItemId> {
        scope.item.into_iter().flat_map(|id| self.form.ancestors(id)).collect()
    }

    fn next_pass(&self, name: &Located<'_>, scope: &Scope) -> Result<Target, Fault> {
        let named = self.find_loop(name, scope)?;
        let mut around = self.around(scope).into_iter();
        around
            .find(|&id| id == named || self.form.roster(id) == named)
            .map(Target::Next)
            .ok_or_else(|| {
                let message = format!("this jump is not inside the loop `{}`", name.text);
                Fault::new(Rule::BrokenReference, name.span, message)
            })
    }

    fn landing(&self, name: &Located<'_>, scope: &Scope) -> Result<Target, Fault> {
        let target = self.find(name.text.trim(), name.span, scope.item, |_| true)?;
        let around = self.around(scope);
        let entered = self.form.ancestors(target).filter(|block| !around.contains(block)).last();
        let Some(block) =
            entered.or(matches!(self.form[target].kind, Kind::Branch).then_some(target))
        else {
            return Ok(Target::Item(target));
        };
        let (kind, help) = match (&self.form[block].kind, &self.form[block].name) {
            (Kind::Branch, _) => ("branch", "move the target after the split".to_owned()),
            (kind, name) => (
                if matches!(kind, Kind::Loop(_)) {
                    "loop"
                } else if matches!(kind, Kind::Split) {
                    "split"
                } else {
                    "section"
                },
                match name.is_empty() {
                    true => "give it a name and jump to that".to_owned(),
                    false => format!("jump to `{name}` itself, or move the target out of it"),
                },
            ),
        };
        let message = format!("this jump to `{}` would enter a {kind} from outside", name.text);
        Err(Fault::new(Rule::BrokenReference, name.span, message).help(help))
    }
}
