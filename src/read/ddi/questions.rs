//! Questions and grids: one item for each response.

use std::sync::Arc;

use super::Reader;
use super::index::{Node, id, place};
use crate::model::{
    AnswerType, Choice, Expr, ExprKind, Function, ItemId, Kind, Loop, Part, Passes, Question, Span,
    Statement, TextFormat, Type, Wording,
};
use crate::read::syntax::Fault;
use crate::read::{build, limits};

/// What a response domain or a variable's representation is of, such as `Code` or `Numeric`.
fn domain_kind<'r>(element: Node<'r>) -> Option<&'r str> {
    let name = element.name.trim_start_matches("Managed").trim_end_matches("Reference");
    let kind = name.strip_suffix("Domain").or(name.strip_suffix("Representation"))?;
    (!kind.contains("Response") && !matches!(kind, "" | "Variable" | "MissingValues"))
        .then_some(kind)
}

pub fn representation(variable: Node<'_>) -> Option<Node<'_>> {
    variable.descendants().find(|element| domain_kind(element).is_some())
}

/// A response domain, and the element around it that says where it is attached.
#[derive(Clone, Copy)]
struct Response<'r> {
    domain: Node<'r>,
    holder: Node<'r>,
}

fn responses<'r>(holder: Node<'r>, found: &mut Vec<Response<'r>>) {
    for element in holder.elements() {
        if domain_kind(element).is_some() {
            found.push(Response { domain: element, holder });
        } else if element.name.contains("ResponseDomain") {
            responses(element, found);
        }
    }
}

impl<'r> Response<'r> {
    /// The position, from 1, or the code of the one row or column of a grid that it is in.
    fn coordinate(self, rank: &str) -> Option<&'r str> {
        let selections = self.holder.child("GridAttachment")?.descendants();
        let mut selections = selections.filter(|element| element.get("rank") == Some(rank));
        let selection = selections.find(|selection| selection.get("allValues") != Some("true"))?;
        let position = selection
            .get("rangeMinimum")
            .filter(|&first| Some(first) == selection.get("rangeMaximum"));
        selection.get("specificValue").or(position)
    }
}

impl<'r> Reader<'r, '_> {
    /// `construct` is the name of the construct that asks it.
    pub(super) fn ask(&mut self, parent: Option<ItemId>, question: Node<'r>, construct: &str) {
        let mut found = Vec::new();
        responses(question, &mut found);
        let own_name = self.index.text(question, &format!("{}Name", question.name));
        let variable = self.variable_of_question.get(id(question)).filter(|_| found.len() == 1);
        let names = [variable.map_or("", String::as_str), construct, &own_name, id(question)]
            .map(str::to_owned);
        let name = names
            .iter()
            .find(|name| !name.is_empty() && !name.contains(' '))
            .cloned()
            .unwrap_or_default();
        let wordings = self.wording(question, "QuestionText");
        if found.is_empty() {
            return self.show(parent, &name, place(question), wordings);
        }
        let (parent, rows) = self.rows(parent, question);
        let (mut first, mut coded) = (None, Vec::new());
        for (n, &response) in found.iter().enumerate() {
            if !self.draft.has_room_for(rows.len(), place(question)) {
                return;
            }
            let is_in_one_row = rows.is_empty() || response.coordinate("1").is_some();
            let rows = if is_in_one_row { vec![None] } else { rows.iter().map(Some).collect() };
            for row in rows {
                let parts = [
                    Some(name.clone()),
                    row.map(|row| row.code.clone()),
                    (found.len() > 1).then(|| (n + 1).to_string()),
                ];
                let name = parts.into_iter().flatten().collect::<Vec<_>>().join("_");
                let wordings = self.cell_wording(&wordings, question, response, row);
                let item = self.respond(parent, question, response, name, wordings);
                coded.extend((domain_kind(response.domain) == Some("Code")).then_some(item));
                let first = *first.get_or_insert(item);
                self.draft.form[item].condition =
                    attachment(response, first).filter(|_| first != item);
            }
        }
        self.declare_calculations(parent, id(question));
        // By its own name a question means its one response, or its one list of codes.
        let main = if found.len() == 1 { first } else { coded.pop().filter(|_| coded.is_empty()) };
        if let Some(only) = main.filter(|_| rows.is_empty()) {
            names.iter().for_each(|name| self.know(name, only));
        }
    }

    pub(super) fn show(
        &mut self,
        parent: Option<ItemId>,
        name: &str,
        span: Span,
        wordings: Vec<Wording>,
    ) {
        let value = ExprKind::Blank.at(span);
        let statement =
            Statement { wordings, value, stops: None, universe: None, jumps: Vec::new() };
        self.add_named(parent, name, span, Kind::Statement(statement));
    }

    fn dimension(&mut self, grid: Node<'r>, rank: &str) -> Arc<[Choice]> {
        let dimension =
            grid.children("GridDimension").find(|dimension| dimension.get("rank") == Some(rank));
        dimension
            .and_then(|dimension| dimension.child("CodeDomain"))
            .map(|domain| self.choices(domain))
            .unwrap_or_default()
    }

    /// Where a question's responses go, and its rows if it is a grid. Rows that the respondent
    /// adds are a loop, unless each has responses of its own.
    fn rows(
        &mut self,
        parent: Option<ItemId>,
        question: Node<'r>,
    ) -> (Option<ItemId>, Arc<[Choice]>) {
        let roster =
            question.children("GridDimension").find_map(|dimension| dimension.child("Roster"));
        let has_second_row = || {
            question
                .descendants()
                .any(|cell| cell.get("rank") == Some("1") && cell.get("rangeMinimum") == Some("2"))
        };
        let Some(roster) = roster.filter(|_| !has_second_row()) else {
            return (parent, self.dimension(question, "1"));
        };
        let max = roster
            .get("maximumAllowed")
            .and_then(|max| max.parse().ok())
            .filter(|max| (1..=limits::PASSES).contains(max));
        let repeat = Loop {
            title: self.label(question, "QuestionText"),
            passes: Passes::AtWill,
            max,
            filter: None,
        };
        (Some(self.open_loop(parent, question, id(question), repeat)), Arc::default())
    }

    fn cell_wording(
        &mut self,
        shared: &[Wording],
        grid: Node<'r>,
        response: Response<'r>,
        row: Option<&Choice>,
    ) -> Vec<Wording> {
        let mut wordings = shared.to_vec();
        for rank in ["1", "2"] {
            let codes = self.dimension(grid, rank);
            let at = response
                .coordinate(rank)
                .and_then(|position| codes.get(position.parse::<usize>().ok()?.checked_sub(1)?));
            if let (Some(wording), Some(heading)) =
                (wordings.first_mut(), row.filter(|_| rank == "1").or(at))
            {
                wording.parts.push(Part::Text(format!(" – {}", heading.label)));
            }
        }
        wordings
    }

    /// The question's output parameter that is bound to the response names it, if there is one.
    fn respond(
        &mut self,
        parent: Option<ItemId>,
        question: Node<'r>,
        response: Response<'r>,
        name: String,
        wordings: Vec<Wording>,
    ) -> ItemId {
        let source = response.domain.child("OutParameter").map_or("", id);
        let end = |binding: Node<'r>, name| binding.child(name).map_or("", id);
        let binding = question
            .children("Binding")
            .find(|binding| end(binding, "SourceParameterReference") == source);
        let lone = question.child("OutParameter").filter(|_| {
            question.children("OutParameter").count() == 1 && question.name == "QuestionItem"
        });
        let parameter = binding
            .map(|binding| end(binding, "TargetParameterReference"))
            .or(lone.map(id))
            .unwrap_or_default();
        let name = self.parameter_names.get(parameter).cloned().unwrap_or(name);
        let span = self.index.get(parameter).map_or(place(question), place);
        let asked = Question { wordings, ..self.question_for(Some(response.domain), span) };
        let item = self.add_named(parent, &name, span, Kind::Question(asked.into()));
        [source, parameter, &name].iter().for_each(|key| self.know(key, item));
        item
    }

    /// A question that takes the answers of a domain or a representation. Any may be left blank
    /// unless it says otherwise.
    pub(super) fn question_for(&mut self, domain: Option<Node<'r>>, span: Span) -> Question {
        let text = |format| Question::new(AnswerType::Text(format), false, span);
        let Some(written) = domain else { return text(TextFormat::Plain) };
        let domain = self
            .index
            .get(id(written))
            .filter(|_| written.name.ends_with("Reference"))
            .unwrap_or(written);
        let responses =
            |bound| written.child("ResponseCardinality")?.get(bound)?.parse::<f64>().ok();
        let is_required = responses("minimumResponses").is_some_and(|least| least >= 1.0);
        let question = match domain_kind(domain).unwrap_or_default() {
            "Code" | "Category" => match self.choices(domain) {
                none if none.is_empty() => text(TextFormat::Unlisted),
                choices => {
                    let most = responses("maximumResponses").filter(|&most| most > 1.0);
                    let answer =
                        if most.is_some() { AnswerType::Multiple } else { AnswerType::Single };
                    let list = ["CodeListReference", "CodeSchemeReference"]
                        .into_iter()
                        .find_map(|list| domain.child(list));
                    let (max, list) = (
                        most.map(|most| build::number(most, span)),
                        list.map(|list| id(list).to_owned()),
                    );
                    Question { choices, list, max, ..Question::new(answer, false, span) }
                }
            },
            "Nominal" => {
                let choices =
                    [Choice::new("1", "Ticked", span), Choice::new("0", "Not ticked", span)];
                Question {
                    choices: choices.into(),
                    ..Question::new(AnswerType::Single, false, span)
                }
            }
            "Numeric" | "Scale" => number(domain, span),
            "DateTime" => moment(domain, span),
            _ => {
                let max = domain.get("maxLength").and_then(|length| length.parse().ok());
                Question { max: max.map(|max| build::number(max, span)), ..text(TextFormat::Plain) }
            }
        };
        Question { required: ExprKind::Bool(is_required).at(span), ..question }
    }

    /// The codes of a domain's list, without the headings of a hierarchy.
    fn choices(&mut self, domain: Node<'r>) -> Arc<[Choice]> {
        let Some(reference) = ["CodeListReference", "CodeSchemeReference"]
            .into_iter()
            .find_map(|list| domain.child(list))
        else {
            return Arc::default();
        };
        if let Some(known) = self.code_lists.get(id(reference)) {
            return Arc::clone(known);
        }
        let list = self.index.follow(reference).map_err(|_| {
            self.draft.report(Fault::not_modelled(place(reference), "a code list in another file"))
        });
        let codes = list.into_iter().flat_map(|list| list.descendants());
        let choices = codes
            .filter(|code| code.name == "Code" && code.child("Code").is_none())
            .filter_map(|code| {
                let value = code.child("Value")?;
                let label = self
                    .index
                    .target(code, "CategoryReference")
                    .map(|category| self.label(category, "Label"));
                Some(Choice::new(value.text(), label.unwrap_or_default(), value.located()?.span))
            });
        let choices: Arc<[Choice]> = choices.collect();
        self.code_lists.insert(id(reference), Arc::clone(&choices));
        choices
    }
}

/// "Please specify" is asked when the `first` response has the code that it is attached to.
fn attachment(response: Response<'_>, first: ItemId) -> Option<Expr> {
    let value = response
        .holder
        .child("AttachmentLocation")?
        .child("DomainSpecificValue")?
        .child("Value")?;
    let span = value.located()?.span;
    Some(build::call(
        Function::Selected,
        [build::item(first, span), build::text(value.text(), span)],
        span,
    ))
}

/// An end of a domain's range, if it has just one range.
fn bound(domain: Node<'_>, names: [&str; 2], ty: Type) -> Option<Expr> {
    let mut ends = domain.descendants().filter(|element| names.contains(&element.name));
    let written = ends.next().filter(|_| ends.next().is_none())?.located()?;
    let value = ty.parse(&written.text)?;
    Some(
        if ty == Type::Number { ExprKind::Number(value) } else { ExprKind::Date(value) }
            .at(written.span),
    )
}

fn with_range(answer: AnswerType, domain: Node<'_>, span: Span) -> Question {
    let [min, max] = [["Low", "MinimumValue"], ["High", "MaximumValue"]]
        .map(|names| bound(domain, names, answer.value_type()));
    Question { min, max, ..Question::new(answer, false, span) }
}

/// Insee calls every number a decimal, and gives decimal places to those that are.
fn number(domain: Node<'_>, span: Span) -> Question {
    let places = domain.get("decimalPositions").and_then(|places| places.parse::<u8>().ok());
    let code = domain.child("NumericTypeCode");
    let is_insee = code.is_some_and(|code| {
        code.attributes.iter().any(|source| source.value.text.starts_with("INSEE"))
    });
    let ty = code.map(|code| code.text()).or(domain.get("type")).unwrap_or_default().to_lowercase();
    let is_whole = ["int", "long", "short", "count"].iter().any(|whole| ty.contains(whole));
    match places.map_or(is_insee || is_whole, |places| places == 0) {
        true => with_range(AnswerType::Integer, domain, span),
        false => Question {
            decimals: places.filter(|&places| places < 10),
            ..with_range(AnswerType::Decimal, domain, span)
        },
    }
}

fn moment(domain: Node<'_>, span: Span) -> Question {
    let ty = domain
        .child("DateTypeCode")
        .map(|code| code.text())
        .or(domain.get("type"))
        .unwrap_or("date");
    match &*ty.to_lowercase() {
        "date" => with_range(AnswerType::Date, domain, span),
        "datetime" => with_range(AnswerType::DateTime, domain, span),
        "gyear" | "year" => with_range(AnswerType::Integer, domain, span),
        "time" => Question::new(AnswerType::Time, false, span),
        _ => Question::new(AnswerType::Text(TextFormat::Plain), false, span),
    }
}
