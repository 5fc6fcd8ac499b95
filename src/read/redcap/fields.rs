//! Fields as items: first what kind each is, and then what reads other fields.

use super::Reader;
use super::logic::{self, literal_moment};
use super::project::Field;
use super::tags::Tags;
use crate::model::{
    AnswerType, Check, Choice, Comparison, Expr, ExprKind, ItemId, Kind, Located, Question, Role,
    Rule, Span, Statement, TextFormat, Type, Wording, nearest, parse_number,
};
use crate::read::build;
use crate::read::draft::{Dialect, Lowered, plain_text};
use crate::read::syntax::{Fault, Syntax};

const KINDS: &[&str] = &[
    "text",
    "notes",
    "radio",
    "dropdown",
    "checkbox",
    "yesno",
    "truefalse",
    "calc",
    "file",
    "slider",
    "descriptive",
    "sql",
];

/// The tags that change who is asked what, if an `@IF` applies them.
const ROUTING_TAGS: &[&str] =
    &["@HIDDEN", "@HIDECHOICE", "@SHOWCHOICE", "@NONEOF", "@MAXCHECKED", "@CALC"];

impl Field<'_> {
    fn kind(&self) -> String {
        self.kind.text.trim().to_lowercase()
    }

    /// Its expression, with the tag that holds it unless it is a calculated field.
    fn formula<'t>(&'t self, tags: &'t Tags<'_>) -> Option<(&'static str, &'t Located<'t>)> {
        let tagged =
            ["CALCTEXT", "CALCDATE"].into_iter().find_map(|tag| Some((tag, tags.get(tag)?)));
        match &*self.kind() {
            "calc" => Some(("", &self.calculation)),
            kind => tagged.filter(|_| kind == "text"),
        }
    }
}

impl Reader<'_> {
    pub(super) fn declare(
        &mut self,
        parent: ItemId,
        field: &Field<'_>,
        missing_codes: &[Choice],
    ) -> ItemId {
        let (span, tags) = (field.name.span, Tags::of(&field.annotation));
        let blank = ExprKind::Blank.at(span);
        let id = self.draft.add(
            Some(parent),
            field.name.text.trim(),
            span,
            Kind::Compute(blank.clone()),
        );
        self.fields.entry(field.name.text.trim().to_lowercase()).or_insert(id);
        self.draft.at = Some(id);
        let wordings = vec![Wording::plain(plain_text(&field.label))];
        if field.kind() == "descriptive" {
            let statement = Statement {
                wordings,
                value: blank,
                stops: None,
                universe: None,
                jumps: Vec::new(),
            };
            self.draft.form[id].kind = Kind::Statement(statement);
        } else if field.formula(&tags).is_none() {
            let question = Question { wordings, ..self.question(field, &tags, missing_codes) };
            self.draft.form[id].kind = Kind::Question(question.into());
        }
        id
    }

    fn question(
        &mut self,
        field: &Field<'_>,
        tags: &Tags<'_>,
        missing_codes: &[Choice],
    ) -> Question {
        let span = field.kind.span;
        let pair = |yes, no| vec![Choice::new("1", yes, span), Choice::new("0", no, span)];
        let (answer, mut choices) = match &*field.kind() {
            "yesno" => (AnswerType::Single, pair("Yes", "No")),
            "truefalse" => (AnswerType::Single, pair("True", "False")),
            kind => (self.answer_type(kind, field), field.choices.clone()),
        };
        for choice in &mut choices {
            let is_shown = tags
                .lists("SHOWCHOICE", &choice.code)
                .or(tags.lists("HIDECHOICE", &choice.code).map(|hidden| !hidden));
            choice.condition =
                (is_shown == Some(false)).then(|| ExprKind::Bool(false).at(field.annotation.span));
            choice.exclusive = tags.lists("NONEOFTHEABOVE", &choice.code) == Some(true);
        }
        let missing_codes = missing_codes.iter().filter(|_| !tags.has("NOMISSING"));
        choices.extend(missing_codes.map(|code| Choice {
            missing: true,
            weight: Some(0.05),
            ..code.clone()
        }));
        // Nobody has to fill what they cannot see or change, but an import may have.
        let may_be_closed =
            ["@HIDDEN", "@READONLY"].iter().any(|tag| field.annotation.text.contains(tag));
        let limit =
            tags.get(if answer == AnswerType::Multiple { "MAXCHECKED" } else { "CHARLIMIT" });
        let limit = limit.filter(|_| matches!(answer, AnswerType::Multiple | AnswerType::Text(_)));
        let places =
            field.validation.split('_').find_map(|part| part.strip_suffix("dp")?.parse().ok());
        let question = Question::new(answer, field.required && !may_be_closed, field.name.span);
        Question {
            role: if tags.has("HIDDEN") { Role::Input } else { Role::Asked },
            default: default(tags, answer, &choices),
            choices: choices.into(),
            max: limit.and_then(|limit| {
                Some(build::number(Type::Number.parse(&limit.text)?, limit.span))
            }),
            decimals: places.filter(|&places| answer == AnswerType::Decimal && places < 10),
            ..question
        }
    }

    fn answer_type(&mut self, kind: &str, field: &Field<'_>) -> AnswerType {
        let broken = |message| Fault::new(Rule::BrokenItem, field.kind.span, message);
        let fault = match kind {
            "text" => {
                let kinds = ["integer", "number", "date", "datetime", "time"];
                let written = field.validation.split('_').next().unwrap_or_default();
                match nearest(written, kinds) {
                    Some(meant) if !kinds.contains(&written) => {
                        let message = format!("there is no validation `{}`", field.validation);
                        Fault::new(Rule::BrokenItem, field.name.span, message).suggest(Some(meant))
                    }
                    _ => return validated_type(&field.validation),
                }
            }
            "notes" | "textarea" => return AnswerType::Text(TextFormat::Plain),
            "file" => return AnswerType::Text(TextFormat::File),
            "slider" => return AnswerType::Integer,
            "sql" => {
                Fault::not_modelled(field.kind.span, "a list of choices that an SQL query gives")
            }
            "radio" | "dropdown" | "select" | "checkbox" if field.choices.is_empty() => {
                broken(format!("`{}` has no choices", field.name.text))
            }
            "radio" | "dropdown" | "select" => return AnswerType::Single,
            "checkbox" => return AnswerType::Multiple,
            _ => broken(format!("there is no field type `{kind}`"))
                .suggest(nearest(kind, KINDS.iter().copied())),
        };
        self.draft.report(fault);
        AnswerType::Text(TextFormat::Unlisted)
    }

    pub(super) fn define_formula(&mut self, id: ItemId, field: &Field<'_>) {
        let tags = Tags::of(&field.annotation);
        let Some((tag, written)) = field.formula(&tags) else { return };
        let (lowered, ty) = match tag {
            _ if written.text.trim().is_empty() => {
                (Ok(ExprKind::Blank.at(written.span)), Type::Number)
            }
            "CALCDATE" => (self.calculated_date(written), Type::Date),
            "CALCTEXT" => (self.value(written), Type::Text),
            _ => (self.value(written).map(|value| self.draft.to_number(value)), Type::Number),
        };
        let formula = self.draft.recover(lowered, ty, written.span);
        self.draft.set_formula(id, formula);
    }

    fn value(&mut self, written: &Located<'_>) -> Lowered {
        self.lower(&logic::parse(written)?)
    }

    fn calculated_date(&mut self, written: &Located<'_>) -> Lowered {
        // With a name before them, the bracketed arguments parse as a call.
        let mut call = Located::new("", Span { end: written.span.start, ..written.span });
        call.push("date", call.span);
        call.append(written);
        match logic::parse(&call)?.syntax {
            Syntax::Call(_, arguments) => self.later_date(&arguments, written.span),
            _ => self.later_date(&[], written.span),
        }
    }

    /// A calculation is stored whether it is shown or not, so its logic is read only for faults.
    pub(super) fn define_condition(&mut self, id: ItemId, field: &Field<'_>) {
        let (written, tags) = (&field.branching, Tags::of(&field.annotation));
        let blanks_before = self.expected_blank.len();
        let is_comment = |line: &str| line.trim().is_empty() || line.trim().starts_with(['#', '/']);
        let mut condition = (!written.text.lines().all(is_comment)).then(|| {
            let lowered = logic::parse(written).map(|tree| self.condition(&tree));
            self.draft.recover(lowered, Type::Bool, written.span)
        });
        if let Some(choice) =
            tags.get("IF").filter(|choice| ROUTING_TAGS.iter().any(|tag| choice.text.contains(tag)))
        {
            self.draft.report(Fault::not_modelled(choice.span, "a tag that `@IF` applies"));
        }
        match self.draft.form[id].kind {
            Kind::Compute(_) => condition = None,
            Kind::Statement(_) if tags.has("HIDDEN") => {
                condition = Some(ExprKind::Bool(false).at(field.annotation.span))
            }
            _ => {}
        }
        // An answer and its "don't know" that hide each other are how REDCap offers either one.
        let item = &mut self.draft.form[id];
        let waits = self.expected_blank[blanks_before..].iter().any(|&other| other > id);
        item.allow.extend((waits && item.is_shown()).then_some(Rule::DependencyCycle));
        item.condition = condition;
    }

    /// A limit that reads other fields becomes a soft check, in the item `check`.
    pub(super) fn define_limits(&mut self, id: ItemId, field: &Field<'_>, check: Option<ItemId>) {
        let Some(answer) = self.draft.form[id].question().map(|question| question.answer) else {
            return;
        };
        if answer.value_type() == Type::Text {
            return;
        }
        let mut tests = Vec::new();
        for (written, side, slider_end) in
            [(&field.min, Comparison::AtLeast, 0.0), (&field.max, Comparison::AtMost, 100.0)]
        {
            let slider_end =
                (field.kind() == "slider").then(|| build::number(slider_end, field.kind.span));
            let limit = self.limit(written, answer.value_type()).or(slider_end);
            match (limit, self.draft.question_mut(id)) {
                (Some(limit), _) if check.is_some() && written.text.contains('[') => {
                    tests.push(build::compare(
                        side,
                        build::item(id, written.span),
                        limit,
                        written.span,
                    ));
                }
                (limit, Some(question)) if side == Comparison::AtLeast => question.min = limit,
                (limit, Some(question)) => question.max = limit,
                _ => {}
            }
        }
        if let Some(check) = check.filter(|_| !tests.is_empty()) {
            let require = build::all(tests, field.name.span);
            self.draft.form[check].kind =
                Kind::Check(Check { require, hard: false, wordings: Vec::new() });
        }
    }

    fn limit(&mut self, written: &Located<'_>, ty: Type) -> Option<Expr> {
        let text = Some(written.text.trim()).filter(|text| !text.is_empty())?;
        let literal = match ty {
            Type::Number => ty
                .parse(text)
                .or(Some(parse_number(text)))
                .filter(|limit| limit.is_finite())
                .map(ExprKind::Number),
            Type::Time => ty.parse(&format!("{text:0>5}")).map(ExprKind::Number),
            // A spreadsheet saves dates in its own order, and REDCap reads the month first.
            _ => literal_moment(text, "mdy").or_else(|| literal_moment(text, "dmy")),
        };
        let limit = match literal {
            Some(literal) => Ok(literal.at(written.span)),
            None if !text.contains('[') => {
                Err(Fault::not_modelled(written.span, format!("the limit `{text}`")))
            }
            None if ty == Type::Number => self.value(written),
            None => self.value(written).map(|limit| self.draft.to_date(limit)),
        };
        limit.map_err(|fault| self.draft.report(fault)).ok()
    }
}

fn validated_type(validation: &str) -> AnswerType {
    match validation.split('_').next().unwrap_or_default() {
        "integer" | "int" => AnswerType::Integer,
        "number" | "float" => AnswerType::Decimal,
        "date" => AnswerType::Date,
        "datetime" => AnswerType::DateTime,
        "time" if validation != "time_mm_ss" => AnswerType::Time,
        "email" => AnswerType::Text(TextFormat::Email),
        "phone" => AnswerType::Text(TextFormat::Phone),
        "zipcode" | "mrn" | "ssn" => AnswerType::Text(TextFormat::Digits),
        _ => AnswerType::Text(TextFormat::Plain),
    }
}

/// A default that pipes in other values is left out, which leaves the field free.
fn default(tags: &Tags<'_>, answer: AnswerType, choices: &[Choice]) -> Option<Expr> {
    let written = ["DEFAULT", "SETVALUE", "PREFILL"].into_iter().find_map(|tag| tags.get(tag))?;
    let text = Some(written.text.trim()).filter(|text| !text.is_empty() && !text.contains('['))?;
    let is_code = |code: &str| choices.iter().any(|choice| choice.code == code.trim());
    let kind = match answer.value_type() {
        Type::Text if !answer.is_choice() => ExprKind::Text(text.to_owned()),
        Type::Text => ExprKind::Text(
            text.split(',').all(is_code).then(|| build::collapse_space(&text.replace(',', " ")))?,
        ),
        ty @ (Type::Date | Type::DateTime) => ExprKind::Date(ty.parse(text)?),
        ty => ExprKind::Number(ty.parse(text)?),
    };
    Some(kind.at(written.span))
}
