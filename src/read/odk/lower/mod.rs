//! A [`Form`] to the model, with an engine's coercions spelt out as operations.
//!
//! [`layout`] gives every node its item, [`nodes`] works out what each node holds, and [`items`]
//! fills the items in. Expressions go through [`expression`], which gives a typed [`value::Val`].

mod build;
mod choices;
mod compare;
mod convert;
mod dates;
mod expression;
mod fold;
mod functions;
mod items;
mod labels;
mod layout;
mod lists;
mod nodes;
mod outside;
mod paths;
mod pattern;

mod set_functions;
mod sets;
mod texts;
mod value;

use std::path::Path;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Engine;
use super::form::{Action, Control, Form, NodeId, ROOT};
use super::list::List;
use crate::model::{Evaluation, Finding, ItemId, OnBack, Pattern, Questionnaire, Rule, Span};
use crate::read::suggestion;

/// Adds the form's items to `model`. `path` is the form's own, and locates the files beside it.
pub fn lower(form: &Form<'_>, model: Questionnaire, path: &Path, engine: Engine) -> Questionnaire {
    // JavaRosa cannot even open a form of the Community Health Toolkit, which runs them in Enketo.
    let is_for_enketo = engine == Engine::JavaRosa && outside::toolkit_inputs(form).is_some();
    let engine = if is_for_enketo { Engine::Enketo } else { engine };
    let first = Lowering::new(form, model, path, engine).run();
    let dates = first.outside_dates();
    if dates.is_empty() {
        return first.model;
    }
    let mut again = Lowering::new(form, first.model.without_items(), path, engine);
    dates.into_iter().for_each(|node| again.nodes[node.0].holds_date = true);
    again.run().model
}

struct Lowering<'f> {
    form: &'f Form<'f>,
    engine: Engine,
    path: &'f Path,
    model: Questionnaire,
    nodes: Vec<NodeFacts<'f>>,
    named: FxHashMap<&'f str, Vec<NodeId>>,
    node_of: FxHashMap<ItemId, NodeId>,
    scope: Scope,
    /// Calculations that were read before their type was known.
    unsettled: Vec<NodeId>,
    /// Items whose text is given to a function of dates.
    read_as_dates: Vec<ItemId>,
    lists: lists::Lists,
    offers: choices::Offers<'f>,
    patterns: FxHashMap<String, Result<Pattern, String>>,
    reported: FxHashSet<(Rule, Span)>,
    /// Things that are reported once however often the form uses them.
    mentioned: FxHashSet<String>,
    /// Faults in ODK Collect alone. They are withdrawn if the form turns out to be for another app.
    collect_faults: FxHashSet<(Rule, Span)>,
    for_another_app: bool,
    /// How many have been lowered in the whole form.
    operations: usize,
}

#[derive(Default)]
struct NodeFacts<'f> {
    item: Option<ItemId>,
    control: Option<&'f Control<'f>>,
    is_group: bool,
    /// The action that gives it its first value.
    start: Option<&'f Action<'f>>,
    /// Whether another question's action writes to it.
    written: bool,
    /// It lies in a group that the app fills before the form opens.
    preloaded: bool,
    /// It is a text from outside the interview that the form reads as a date.
    holds_date: bool,
    /// Where an expression first reads it.
    read_at: Option<Span>,
    formula: nodes::Formula,
}

/// What an expression's paths are relative to.
#[derive(Clone)]
struct Scope {
    /// The item that findings are about.
    item: Option<ItemId>,
    /// `current()`.
    own: NodeId,
    /// The repeats around this node, itself included, have a current row.
    within: NodeId,
    /// `.`
    focus: Focus,
    /// The repeats whose rows the predicates around are going through.
    judging: Vec<NodeId>,
    /// It is part of another question, and is read to find one of its labels.
    is_labelling: bool,
    /// The operations in the largest part that has been lowered.
    largest: usize,
    is_too_large: bool,
}

#[derive(Clone)]
enum Focus {
    Node(NodeId),
    Row(Rc<List>, usize),
}

impl Scope {
    fn on(node: NodeId, item: Option<ItemId>) -> Self {
        let (focus, judging) = (Focus::Node(node), Vec::new());
        Self {
            item,
            own: node,
            within: node,
            focus,
            judging,
            is_labelling: false,
            largest: 0,
            is_too_large: false,
        }
    }
}

impl<'f> Lowering<'f> {
    fn new(form: &'f Form<'f>, mut model: Questionnaire, path: &'f Path, engine: Engine) -> Self {
        model.evaluation = Evaluation::Live;
        model.on_back = if engine == Engine::Enketo { OnBack::Keep } else { OnBack::Clear };
        let mut named = FxHashMap::<_, Vec<_>>::default();
        for (index, node) in form.nodes.iter().enumerate().skip(1) {
            named.entry(node.name.as_str()).or_default().push(NodeId(index));
        }
        Self {
            form,
            engine,
            path,
            model,
            named,
            nodes: form.nodes.iter().map(|_| NodeFacts::default()).collect(),
            node_of: FxHashMap::default(),
            scope: Scope::on(ROOT, None),
            unsettled: Vec::new(),
            read_as_dates: Vec::new(),
            lists: lists::Lists::default(),
            offers: choices::Offers::default(),
            patterns: FxHashMap::default(),
            reported: FxHashSet::default(),
            mentioned: FxHashSet::default(),
            collect_faults: FxHashSet::default(),
            for_another_app: false,
            operations: 0,
        }
    }

    fn run(mut self) -> Self {
        let placed = self.lay_out();
        self.settle_formulas();
        placed.into_iter().for_each(|placed| self.fill(placed));
        self.report_unfilled();
        for (node, finding) in &self.form.findings {
            self.scope.item = node.and_then(|node| self.nodes[node.0].item);
            self.report(finding.clone());
        }
        if self.for_another_app {
            let faults = &self.collect_faults;
            self.model.findings.retain(|finding| !faults.contains(&(finding.rule, finding.span)));
        }
        self
    }

    fn enter(&mut self, node: NodeId) {
        self.scope = Scope::on(node, self.nodes[node.0].item);
    }

    /// The loop of a repeat.
    fn item_of(&self, node: NodeId) -> ItemId {
        self.nodes[node.0].item.unwrap_or(ItemId(0))
    }

    /// Adds a finding on the current item, unless its place has one of that kind already.
    fn report(&mut self, finding: Finding) {
        if self.reported.insert((finding.rule, finding.span)) {
            self.model.findings.push(Finding { item: self.scope.item, ..finding });
        }
    }

    /// The name that was probably meant. A filter meets the same slip again in each row of its list.
    fn meant<'n>(
        &self,
        written: &str,
        span: Span,
        names: impl IntoIterator<Item = &'n str>,
    ) -> Option<&'n str> {
        let is_new = !self.reported.contains(&(Rule::BrokenReference, span));
        is_new.then(|| suggestion::among(self.reported.len(), written, names)).flatten()
    }

    fn report_for_collect(&mut self, finding: Finding) {
        self.collect_faults.insert((finding.rule, finding.span));
        self.report(finding);
    }

    fn report_once(&mut self, finding: Finding) {
        if self.mentioned.insert(finding.message.clone()) {
            self.report(finding);
        }
    }

    fn not_modelled(&mut self, what: &str, span: Span) {
        let message = format!("{what} is not modelled, so it may give any value");
        self.report_once(Finding::warning(Rule::NotModelled, None, span, message));
    }
}
