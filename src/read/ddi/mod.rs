//! DDI Lifecycle 3.1 to 3.3, as `docs/formats/ddi.md` describes.

mod command;
mod flow;
mod index;
mod loose;
mod operands;
mod questions;
mod tasks;
mod vtl;
mod wording;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::draft::Draft;
use super::{ReadError, ReadOptions, language, slips};
use crate::model::{Choice, Evaluation, Finding, ItemId, Kind, Questionnaire, Rule, Span};
use command::Language;
use index::{Index, Node, id, place};
use tasks::Task;

const VOCABULARY: slips::Vocabulary = &[
    (
        "Instrument Sequence IfThenElse ElseIf Loop RepeatUntil RepeatWhile QuestionConstruct",
        "ControlConstructReference IfCondition ThenConstructReference ElseConstructReference ElseIf \
         InitialValue LoopWhile UntilCondition WhileCondition UntilConstructReference \
         WhileConstructReference QuestionReference",
    ),
    ("ComputationItem", "CommandCode AssignedVariableReference TypeOfComputationItem"),
    ("Command", "ProgramLanguage InParameter Binding CommandContent"),
];

pub fn read<'r>(
    root: Node<'r>,
    form: &mut Questionnaire,
    options: &ReadOptions,
) -> Result<(), ReadError> {
    let languages = root.descendants().filter_map(|element| element.get("lang"));
    language::choose(form, languages, None, options, root.span)?;
    form.findings = slips::find(root, VOCABULARY, "");
    let mut index = Index::of(root);
    index.language.clone_from(&form.language);
    let instrument = instrument(&index, root, form)?;
    form.title = index.text(instrument, "Label");
    let mut reader = Reader::new(index, form);
    match instrument.name {
        "Instrument" => reader.enter(None, instrument, "ControlConstructReference")?,
        _ => reader.construct(None, instrument, root)?,
    }
    let mut scopes: Vec<_> = reader.calculations.keys().copied().collect();
    scopes.sort_unstable();
    scopes.into_iter().for_each(|scope| reader.declare_calculations(None, scope));
    // Insee's instruments are reactive, and those that assign variables step by step are not.
    let is_insee = |(_, task): &(ItemId, Task<'_>)| match task {
        Task::Condition(command) | Task::Formula(command, _) => command.language != Language::Other,
        _ => false,
    };
    let assigns = reader
        .index
        .all("ComputationItem")
        .any(|item| item.child("AssignedVariableReference").is_some());
    if reader.tasks.iter().any(is_insee) && !assigns {
        reader.draft.form.evaluation = Evaluation::Live;
    }
    reader.read_commands();
    Ok(())
}

/// The first instrument; without any, the first sequence that is inside no other construct.
fn instrument<'r>(
    index: &Index<'r>,
    root: Node<'r>,
    form: &mut Questionnaire,
) -> Result<Node<'r>, ReadError> {
    let start = |instrument: Node<'r>| instrument.child("ControlConstructReference").map(id);
    let mut instruments = index.all("Instrument").filter(|instrument| start(instrument).is_some());
    let Some(first) = instruments.next() else {
        let inner: FxHashSet<_> = root
            .descendants()
            .filter(|element| element.name.ends_with("ConstructReference"))
            .map(id)
            .collect();
        return index.all("Sequence").find(|sequence| !inner.contains(id(sequence))).ok_or_else(
            || {
                ReadError::at(
                    &form.sources,
                    root.span,
                    "this DDI file has no instrument or sequence, and so no routing",
                )
            },
        );
    };
    if let Some(other) = instruments.find(|other| start(other) != start(first)) {
        let message = format!(
            "the file has several instruments, and only the first, `{}`, is read",
            id(first)
        );
        form.findings.push(Finding::warning(Rule::NotModelled, None, place(other), message));
    }
    Ok(first)
}

struct Reader<'r, 'f> {
    draft: Draft<'f>,
    index: Index<'r>,
    /// Variables by their names and identifiers.
    variables: FxHashMap<String, Node<'r>>,
    /// The name of a question's variable, by the question's identifier.
    variable_of_question: FxHashMap<&'r str, String>,
    parameter_names: FxHashMap<&'r str, String>,
    /// Variables with their generation instructions, by the identifier of their scope.
    calculations: FxHashMap<&'r str, Vec<(Node<'r>, Node<'r>)>>,
    /// The variable group that each loop belongs to.
    groups: FxHashMap<&'r str, Node<'r>>,
    /// The first loop of each variable group.
    first_passes: FxHashMap<&'r str, ItemId>,
    code_lists: FxHashMap<&'r str, Arc<[Choice]>>,
    /// Items by every name and identifier that a command may use for them.
    values: FxHashMap<String, Vec<ItemId>>,
    /// How many items wanted each name.
    names: FxHashMap<String, usize>,
    never_null: FxHashSet<ItemId>,
    /// The constructs around the current one, and how many references have been followed.
    path: Vec<&'r str>,
    followed: usize,
    tasks: Vec<(ItemId, Task<'r>)>,
}

impl<'r, 'f> Reader<'r, 'f> {
    fn new(index: Index<'r>, form: &'f mut Questionnaire) -> Self {
        let groups = index.all("VariableGroup").flat_map(|group| {
            let loops = group
                .child("BasedOnObject")
                .into_iter()
                .flat_map(|based| based.children("BasedOnReference"));
            loops.map(move |repeat| (id(repeat), group))
        });
        let names = index
            .all("OutParameter")
            .map(|parameter| (id(parameter), index.text(parameter, "ParameterName")));
        let mut reader = Self {
            draft: Draft::new(form),
            groups: groups.collect(),
            parameter_names: names.filter(|(_, name)| !name.is_empty()).collect(),
            index,
            variables: FxHashMap::default(),
            variable_of_question: FxHashMap::default(),
            calculations: FxHashMap::default(),
            first_passes: FxHashMap::default(),
            code_lists: FxHashMap::default(),
            values: FxHashMap::default(),
            names: FxHashMap::default(),
            never_null: FxHashSet::default(),
            path: Vec::new(),
            followed: 0,
            tasks: Vec::new(),
        };
        let variables: Vec<_> = reader.index.all("Variable").collect();
        variables.into_iter().for_each(|variable| reader.note_variable(variable));
        reader
    }

    fn note_variable(&mut self, variable: Node<'r>) {
        let name = self.index.text(variable, "VariableName");
        if let Some(question) = variable.child("QuestionReference") {
            self.variable_of_question.entry(id(question)).or_insert_with(|| name.clone());
        }
        let representation = variable.child("VariableRepresentation");
        if let Some(instruction) =
            representation.and_then(|it| self.index.target(it, "ProcessingInstructionReference"))
        {
            let scope = instruction.child("ControlConstructReference").map_or("", id);
            self.calculations.entry(scope).or_default().push((variable, instruction));
            let outputs =
                instruction.descendants().filter(|element| element.name == "OutParameter");
            self.parameter_names.extend(outputs.map(|output| (id(output), name.clone())));
        }
        self.variables.extend([(id(variable).to_owned(), variable), (name, variable)]);
    }

    /// DDI may use one construct in several places, so a name that is taken gets a number.
    fn add_named(&mut self, parent: Option<ItemId>, name: &str, span: Span, kind: Kind) -> ItemId {
        let uses = self.names.entry(name.to_owned()).and_modify(|uses| *uses += 1).or_insert(1);
        let name = if *uses == 1 { name.to_owned() } else { format!("{name}.{uses}") };
        self.draft.add(parent, &name, span, kind)
    }

    fn know(&mut self, key: &str, item: ItemId) {
        if !key.is_empty() {
            let items = self.values.entry(key.to_owned()).or_default();
            items.extend(Some(item).filter(|item| items.last() != Some(item)));
        }
    }
}
