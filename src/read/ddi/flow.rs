//! The control constructs, from the instrument down. Their commands are read afterwards.

use super::command::{Command, Language};
use super::index::{Node, id, place};
use super::questions::representation;
use super::{Reader, Task};
use crate::model::{AnswerType, Check, ExprKind, ItemId, Kind, Loop, Passes, Question, Role, Rule};
use crate::read::syntax::Fault;
use crate::read::{ReadError, build, limits};

impl<'r> Reader<'r, '_> {
    /// Follows those of an element's children that are references of that name.
    pub(super) fn enter(
        &mut self,
        parent: Option<ItemId>,
        element: Node<'r>,
        name: &'r str,
    ) -> Result<(), ReadError> {
        for reference in element.children(name) {
            self.draft.at = parent;
            self.followed += 1;
            // Constructs refer to each other, so a small file could unfold without end.
            let refusal =
                |cause| Err(ReadError::at(&self.draft.form.sources, place(reference), cause));
            if self.path.len() > limits::NESTING {
                let cause = format!("constructs are nested more than {} deep", limits::NESTING);
                return refusal(limits::over(cause));
            } else if self.followed.max(self.draft.form.item_count()) > limits::ITEMS {
                return refusal(limits::too_many_items());
            } else if self.index.given.get() > limits::BYTES {
                let cause = format!("this unfolds to more than {} MB of text", limits::BYTES >> 20);
                return refusal(limits::over(cause));
            }
            match self.index.follow(reference) {
                Err(fault) => self.draft.report(fault),
                Ok(_) if self.path.contains(&id(reference)) => {
                    let message = format!("`{}` contains itself", id(reference));
                    self.draft.report(Fault::new(Rule::BrokenReference, place(reference), message));
                }
                Ok(construct) => {
                    self.path.push(id(reference));
                    self.construct(parent, construct, element)?;
                    self.path.pop();
                }
            }
        }
        Ok(())
    }

    pub(super) fn construct(
        &mut self,
        parent: Option<ItemId>,
        construct: Node<'r>,
        referrer: Node<'r>,
    ) -> Result<(), ReadError> {
        match construct.name {
            "Sequence" => {
                let title = self.label(construct, "Label");
                let is_titled = !title.is_empty() && referrer.name != "Instrument";
                let section = is_titled.then(|| {
                    self.add_block(parent, construct, Kind::Section { title, page: false })
                });
                self.enter(section.or(parent), construct, "ControlConstructReference")?;
            }
            "IfThenElse" => self.branches(parent, construct)?,
            "Loop" | "RepeatUntil" | "RepeatWhile" => self.repeat(parent, construct)?,
            "QuestionConstruct" => self.enter(parent, construct, "QuestionReference")?,
            "QuestionItem" | "QuestionGrid" => {
                self.ask(parent, construct, &self.index.text(referrer, "ConstructName"))
            }
            "QuestionBlock" | "MultipleQuestionItem" => {
                let mut parts: Vec<_> = construct
                    .elements()
                    .flat_map(|part| match part.name {
                        "SubQuestions" => part.elements().collect(),
                        _ => vec![part],
                    })
                    .collect();
                parts.retain(|part| {
                    ["QuestionItem", "QuestionGrid"]
                        .contains(&part.name.trim_end_matches("Reference"))
                });
                for part in parts {
                    self.ask(parent, self.index.get(id(part)).unwrap_or(part), "");
                }
            }
            "StatementItem" => self.show(
                parent,
                id(construct),
                place(construct),
                self.wording(construct, "DisplayText"),
            ),
            "ComputationItem" => self.computation(parent, construct),
            other => {
                self.draft.report(Fault::not_modelled(place(construct), format!("`<{other}>`")))
            }
        }
        Ok(())
    }

    fn add_block(&mut self, parent: Option<ItemId>, construct: Node<'r>, kind: Kind) -> ItemId {
        self.add_named(parent, id(construct), place(construct), kind)
    }

    fn name_of(&self, construct: Node<'r>) -> String {
        let name = self.index.text(construct, "ConstructName");
        if name.is_empty() || name.contains(' ') { id(construct).to_owned() } else { name }
    }

    /// The first branch has the construct's name.
    fn branches(&mut self, parent: Option<ItemId>, construct: Node<'r>) -> Result<(), ReadError> {
        let has_else = construct.child("ElseConstructReference").is_some();
        let split = (has_else || construct.child("ElseIf").is_some())
            .then(|| self.draft.add(parent, "", place(construct), Kind::Split));
        for arm in std::iter::once(construct).chain(construct.children("ElseIf")) {
            let kind = match split {
                Some(_) => Kind::Branch,
                None => Kind::Section { title: self.label(construct, "Description"), page: false },
            };
            let branch =
                self.add_named(split.or(parent), &self.name_of(construct), place(construct), kind);
            self.tasks.push((
                branch,
                Task::Condition(Command::inside(arm.child("IfCondition").unwrap_or(arm))),
            ));
            self.enter(Some(branch), arm, "ThenConstructReference")?;
        }
        if has_else {
            let otherwise = self.draft.add(split, "", place(construct), Kind::Branch);
            self.enter(Some(otherwise), construct, "ElseConstructReference")?;
        }
        Ok(())
    }

    fn repeat(&mut self, parent: Option<ItemId>, construct: Node<'r>) -> Result<(), ReadError> {
        let name = &self.name_of(construct);
        let command = |name| construct.child(name).map(Command::inside);
        let is_count = |most: &Command<'_>| {
            most.language != Language::Other && construct.child("LoopVariableReference").is_none()
        };
        let mut repeat =
            Loop { title: String::new(), passes: Passes::AtWill, max: None, filter: None };
        let task = match (
            command("LoopWhile"),
            command("UntilCondition"),
            self.first_pass(construct, parent),
        ) {
            (.., Some(first)) => {
                repeat.passes = Passes::Rows(first);
                None
            }
            (Some(most), ..) if is_count(&most) => {
                Some(self.count(parent, name, command("InitialValue"), most, &mut repeat))
            }
            (_, Some(until), _) => Some((None, Task::Until(until))),
            (condition, ..) => {
                let unread = condition.or_else(|| command("WhileCondition"));
                unread.into_iter().for_each(|condition| self.draft.report(condition.unreadable()));
                None
            }
        };
        let item = self.open_loop(parent, construct, name, repeat);
        self.tasks.extend(task.map(|(on, task)| (on.unwrap_or(item), task)));
        for reference in
            ["ControlConstructReference", "UntilConstructReference", "WhileConstructReference"]
        {
            self.enter(Some(item), construct, reference)?;
        }
        self.declare_calculations(Some(item), id(construct));
        Ok(())
    }

    /// Insee gives the fewest and the most rows. Where they differ the respondent chooses, and
    /// that choice is an item of its own.
    fn count(
        &mut self,
        parent: Option<ItemId>,
        name: &str,
        fewest: Option<Command<'r>>,
        most: Command<'r>,
        repeat: &mut Loop,
    ) -> (Option<ItemId>, Task<'r>) {
        if fewest.as_ref().is_some_and(|fewest| fewest.says_the_same_as(&most)) {
            return (None, Task::Count(most));
        }
        let span = most.content.span;
        let rows =
            Question { role: Role::Random, ..Question::new(AnswerType::Integer, true, span) };
        let rows =
            self.add_named(parent, &format!("{name}_rows"), span, Kind::Question(rows.into()));
        repeat.passes = Passes::Count(build::item(rows, span));
        (Some(rows), Task::Rows(fewest, most))
    }

    /// The earlier loop that shares a variable group with this one.
    fn first_pass(&self, construct: Node<'r>, parent: Option<ItemId>) -> Option<ItemId> {
        let first = *self.first_passes.get(id(self.groups.get(id(construct))?))?;
        parent.is_none_or(|parent| !self.draft.form.encloses(first, parent)).then_some(first)
    }

    /// A group's first loop also holds the group's variables that are known beforehand.
    pub(super) fn open_loop(
        &mut self,
        parent: Option<ItemId>,
        construct: Node<'r>,
        name: &str,
        repeat: Loop,
    ) -> ItemId {
        let item = self.add_named(parent, name, place(construct), Kind::Loop(repeat));
        let Some(group) = self.groups.get(id(construct)).copied() else { return item };
        if *self.first_passes.entry(id(group)).or_insert(item) != item {
            return item;
        }
        let variables: Vec<_> = group
            .children("VariableReference")
            .filter_map(|variable| self.index.get(id(variable)))
            .collect();
        let is_filled = |variable: Node<'r>| {
            variable.descendants().any(|part| {
                matches!(part.name, "QuestionReference" | "ProcessingInstructionReference")
            })
        };
        for variable in variables.into_iter().filter(|variable| !is_filled(variable)) {
            let (name, span) = (self.index.text(variable, "VariableName"), place(variable));
            let input =
                Question { role: Role::Input, ..self.question_for(representation(variable), span) };
            let input = self.add_named(Some(item), &name, span, Kind::Question(input.into()));
            self.know(&name, input);
        }
        item
    }

    /// An assignment, or else one of Insee's checks, whose command says when to object.
    fn computation(&mut self, parent: Option<ItemId>, construct: Node<'r>) {
        let command = Command::inside(construct.child("CommandCode").unwrap_or(construct));
        if let Some(variable) = self.index.target(construct, "AssignedVariableReference") {
            let (name, span) = (self.index.text(variable, "VariableName"), place(construct));
            return match self.items([&name; 2]).first().copied() {
                Some(target) => {
                    let set = self.draft.add(
                        parent,
                        "",
                        span,
                        Kind::Set { target, value: ExprKind::Blank.at(span) },
                    );
                    self.tasks.push((set, Task::Formula(command, variable)));
                }
                None => self.calculate(parent, variable, command, construct),
            };
        }
        if command.language == Language::Other {
            return self.draft.report(command.unreadable());
        }
        let instruction = self.index.target(construct, "InterviewerInstructionReference");
        let check = Check {
            require: ExprKind::Bool(true).at(place(construct)),
            hard: construct
                .child("TypeOfComputationItem")
                .is_some_and(|ty| ty.text() == "stumblingblock"),
            wordings: instruction
                .map(|instruction| self.wording(instruction, "InstructionText"))
                .unwrap_or_default(),
        };
        let item = self.add_block(parent, construct, Kind::Check(check));
        self.tasks.push((item, Task::Objection(command)));
    }

    /// Adds the calculated variables whose scope is the construct of that identifier.
    pub(super) fn declare_calculations(&mut self, parent: Option<ItemId>, scope: &str) {
        for (variable, instruction) in self.calculations.remove(scope).unwrap_or_default() {
            let command = Command::inside(instruction);
            if command.language != Language::Other {
                self.calculate(parent, variable, command, instruction);
            }
        }
    }

    fn calculate(
        &mut self,
        parent: Option<ItemId>,
        variable: Node<'r>,
        command: Command<'r>,
        source: Node<'r>,
    ) {
        let (name, span) = (self.index.text(variable, "VariableName"), place(variable));
        let item = self.add_named(parent, &name, span, Kind::Compute(ExprKind::Blank.at(span)));
        let outputs = source
            .descendants()
            .chain(variable.elements())
            .filter(|element| element.name == "OutParameter");
        outputs.map(id).chain([id(variable), &name]).for_each(|key| self.know(key, item));
        self.tasks.push((item, Task::Formula(command, variable)));
    }
}
