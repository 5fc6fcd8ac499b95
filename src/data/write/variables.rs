//! What each column is to somebody who analyses it.

use rustc_hash::FxHashSet;

use super::Beside;
use crate::circuit::Circuit;
use crate::data::{Arrangement, Content, Conventions, Field, Portion, Table};
use crate::model::{self, AnswerType, ItemId, Part, Question, Role, Type, format_number};

/// The type that all of a column's values have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Integer,
    Decimal,
    Date,
    DateTime,
    Time,
    Text,
}

impl Kind {
    pub fn is_number(self) -> bool {
        matches!(self, Self::Integer | Self::Decimal)
    }

    pub fn ty(self) -> Type {
        match self {
            Self::Integer | Self::Decimal => Type::Number,
            Self::Date => Type::Date,
            Self::DateTime => Type::DateTime,
            Self::Time => Type::Time,
            Self::Text => Type::Text,
        }
    }

    /// The narrowest kind, from this one on, that keeps some texts as they are spelt: `007` is text.
    pub fn widened_for<'a>(self, texts: impl IntoIterator<Item = &'a str>) -> Self {
        texts.into_iter().filter(|text| !text.is_empty()).fold(self, |kind, text| {
            let number = Type::Number.parse(text).filter(|number| number.is_finite());
            match number.filter(|&number| format_number(number) == text) {
                Some(whole)
                    if kind == Self::Integer && whole.fract() == 0.0 && whole.abs() < 1e15 =>
                {
                    kind
                }
                Some(_) if kind.is_number() => Self::Decimal,
                _ => Self::Text,
            }
        })
    }
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub kind: Kind,
    pub label: String,
    /// Each value that has a label of its own, as the file spells it.
    pub values: Vec<Labelled>,
    /// Its values are all among `values`.
    pub is_closed: bool,
    pub item: Option<ItemId>,
}

#[derive(Clone, Debug)]
pub struct Labelled {
    pub value: String,
    pub label: String,
    pub is_missing: bool,
}

pub struct Describer<'a, 'f> {
    circuit: &'a Circuit<'f>,
    conventions: &'a Conventions,
    beside: &'a Beside,
    /// Questions that a formula can write to, and so may hold anything.
    written: FxHashSet<ItemId>,
    /// By item: the missing codes of other questions that a computed value may pass on.
    passed_on: Vec<Vec<&'a str>>,
}

impl<'a, 'f> Describer<'a, 'f> {
    pub fn new(circuit: &'a Circuit<'f>, conventions: &'a Conventions, beside: &'a Beside) -> Self {
        let written = circuit.form.items().filter_map(|(id, item)| match &item.kind {
            model::Kind::Set { target, .. } => Some(*target),
            model::Kind::Question(question) => question.locked.as_ref().map(|_| id),
            _ => None,
        });
        let written: FxHashSet<ItemId> = written.collect();
        let passed_on = circuit.form.items().map(|(id, item)| {
            let is_copy = item.question().is_none() || written.contains(&id);
            let cells = circuit.cells_of[id.index()].iter().filter(|_| is_copy);
            let codes = circuit.terms.cone(cells.map(|&cell| circuit.cell(cell).value.code), 0);
            codes.into_iter().filter_map(|term| circuit.terms.as_text(term)).collect()
        });
        Self { circuit, conventions, beside, passed_on: passed_on.collect(), written }
    }

    pub fn variable(&self, table: &Table, field: &Field) -> Variable {
        let (kind, label) = match &field.content {
            Content::Value(item, portion) => return self.of_item(field, *item, portion),
            Content::Respondent => (self.beside.id, "Respondent"),
            Content::Row(depth) => {
                let rows = table.lines.iter().filter_map(|line| line.rows.get(*depth));
                (Kind::Integer.widened_for(rows.map(|row| &*row.label)), "Row of the loop")
            }
            Content::Started => (Kind::DateTime, "Start of the interview"),
            Content::Extra(nth) => (self.beside.extras[*nth], ""),
            _ => (Kind::Text, ""),
        };
        let (name, label) = (field.name.clone(), label.to_owned());
        Variable { name, kind, label, values: Vec::new(), is_closed: false, item: None }
    }

    fn of_item(&self, field: &Field, id: ItemId, portion: &Portion) -> Variable {
        let item = &self.circuit.form[id];
        let parts = item.wordings().last().into_iter().flat_map(|wording| &wording.parts);
        let parts = parts.map(|part| if let Part::Text(text) = part { text } else { "…" });
        let mut label = crate::read::collapse_space(&parts.collect::<String>());
        let labelled = |value: &str, label: &str, is_missing| Labelled {
            value: value.to_owned(),
            label: crate::read::collapse_space(label),
            is_missing,
        };
        let mut values = Vec::new();
        let (kind, is_closed) = match (portion, item.question()) {
            (Portion::Coordinate(_), _) => (Kind::Decimal, false),
            (Portion::Tick(code), question) => {
                let choice = question.and_then(|question| question.choice(code));
                label = format!("{}: {label}", choice.map_or(code, |choice| &choice.label));
                values.extend([labelled("0", "Not ticked", false), labelled("1", "Ticked", false)]);
                (Kind::Integer, true)
            }
            (Portion::Whole, Some(question)) => {
                values.extend(question.choices.iter().map(|choice| {
                    labelled(
                        self.conventions.spell(choice),
                        &choice.label,
                        choice.special().is_some(),
                    )
                }));
                self.of_question(id, question)
            }
            (Portion::Whole, None) => (self.of_type(self.circuit.types[id.index()]), false),
        };
        let missing = &self.conventions.missing;
        let unasked = missing.not_asked.iter().map(|code| labelled(code, "Not asked", true));
        let blank = missing.blank.iter().filter(|_| item.question().is_some());
        values.extend(unasked.chain(blank.map(|code| labelled(code, "Left blank", true))));
        let mut seen = FxHashSet::default();
        values.retain(|one| seen.insert(one.value.clone()));
        let passed_on = self.passed_on[id.index()].iter().copied();
        let kind = kind.widened_for(values.iter().map(|one| &*one.value).chain(passed_on));
        Variable { name: field.name.clone(), kind, label, values, is_closed, item: Some(id) }
    }

    fn of_question(&self, id: ItemId, question: &Question) -> (Kind, bool) {
        let is_preset = question.role == Role::Input;
        let is_open = self.written.contains(&id) || question.rows.is_some();
        let is_numbered = question.rows.as_ref().is_some_and(|rows| {
            let passes = self.circuit.form[self.circuit.form.roster(rows.over)].as_loop();
            let is_coded = |passes: &model::Passes| {
                matches!(passes, model::Passes::Ticked(_) | model::Passes::List(..))
            };
            rows.code.is_none() && !passes.is_some_and(|repeat| is_coded(&repeat.passes))
        });
        let is_computed =
            question.default.as_ref().is_some_and(|from| is_preset || !from.reads().is_empty());
        match question.answer {
            AnswerType::Single if !is_open || is_numbered => (Kind::Integer, !is_open),
            AnswerType::Integer if !is_open && !is_computed => (Kind::Integer, false),
            answer => (self.of_type(answer.value_type()), false),
        }
    }

    fn of_type(&self, ty: Type) -> Kind {
        match ty {
            Type::DateTime | Type::Time if self.conventions.arrangement == Arrangement::Redcap => {
                Kind::Text
            }
            Type::Bool | Type::Number => Kind::Decimal,
            Type::Date => Kind::Date,
            Type::DateTime => Kind::DateTime,
            Type::Time => Kind::Time,
            Type::Text => Kind::Text,
        }
    }
}
