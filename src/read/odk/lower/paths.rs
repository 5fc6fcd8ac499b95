//! Which nodes of the record a path selects.

use super::build::{self, compare, number};
use super::lists::Cells;
use super::value::{Ty, Val};
use super::{Focus, Lowering};
use crate::model::{Comparison, Expr, ExprKind, Finding, Rule, Span};
use crate::read::odk::Engine;
use crate::read::odk::form::{NodeId, ROOT};
use crate::read::odk::xpath::{Axis, Path, Start, Step, Syntax, XPath};

pub enum Selection<'x> {
    Nodes(Nodes),
    Cells(Cells<'x>),
    /// One cell of the row that a filter is judging, or one unknown value.
    Value(Val),
    Nothing,
}

/// One node, in some rows of the repeats around it.
pub struct Nodes {
    pub node: NodeId,
    /// The repeats that it is not simply read in the current row of, outermost first.
    pub levels: Vec<Level>,
    /// Predicates on steps outside those repeats.
    pub guards: Vec<Expr>,
    /// It starts from the expression's own row, while a predicate is judging other rows.
    pub own_row: bool,
}

pub struct Level {
    pub repeat: NodeId,
    /// The number of the one row that is meant.
    pub row: Option<Expr>,
    pub filters: Vec<Expr>,
}

impl Nodes {
    pub fn is_single(&self) -> bool {
        self.levels.iter().all(|level| level.row.is_some() && level.filters.is_empty())
    }

    /// The level of a repeat, which is added if the path had none.
    pub fn level(&mut self, repeat: NodeId) -> &mut Level {
        let at = self.levels.partition_point(|level| level.repeat < repeat);
        if self.levels.get(at).is_none_or(|level| level.repeat != repeat) {
            self.levels.insert(at, Level { repeat, row: None, filters: Vec::new() });
        }
        &mut self.levels[at]
    }
}

impl Lowering<'_> {
    /// Whether `side` is a bare word that was most likely meant as a code to compare `other` with.
    /// SurveyCTO's `null` is meant to name nothing.
    pub(super) fn lacks_quotes(&self, side: &XPath, other: &XPath) -> bool {
        let stray = |word: &str| match &self.scope.focus {
            Focus::Node(node) => self.form.child(*node, word).is_none(),
            Focus::Row(list, _) => {
                list.column(word).is_none()
                    && other.as_word().is_some_and(|other| list.column(other).is_some())
            }
        };
        side.as_word()
            .is_some_and(|word| stray(word) && word != "null" && !self.named.contains_key(word))
    }

    pub(super) fn select<'x>(&mut self, path: &'x Path, span: Span) -> Selection<'x> {
        let mut steps = &path.steps[..];
        let node = match (&path.start, &self.scope.focus) {
            (Start::Instance(id), _) => return self.select_cells(id, path, span),
            (Start::Context, Focus::Row(..)) => return self.select_in_row(path, span),
            (Start::Context, &Focus::Node(node)) => node,
            (Start::Current, _) => self.scope.own,
            (Start::Named(name), _) if name.starts_with("last-saved#") => {
                return Selection::Value(self.outside_value(path, span));
            }
            (Start::Named(name), _) => match self.node_named(name, span) {
                Some(node) => node,
                None => return Selection::Value(self.anything(span)),
            },
            (Start::Root, _) => match steps.split_first() {
                Some((root, rest))
                    if root.name() == Some(&self.form[ROOT].name)
                        || self.form.any_root
                            && root
                                .name()
                                .is_some_and(|name| self.form.child(ROOT, name).is_none()) =>
                {
                    steps = rest;
                    ROOT
                }
                _ => return self.no_such_node(path, span),
            },
        };
        let from_own_row = matches!(path.start, Start::Current | Start::Named(_));
        let mut nodes = Nodes { node, levels: Vec::new(), guards: Vec::new(), own_row: false };
        for step in steps {
            let next = match &step.axis {
                Axis::Stay => Some(nodes.node),
                Axis::Parent => self.form[nodes.node].parent,
                Axis::Child(name) if name == "*" => {
                    return Selection::Value(self.left_free("`*` in a path", span));
                }
                Axis::Child(name) => self.form.child(nodes.node, name),
            };
            let Some(next) = next else { return self.no_such_node(path, span) };
            nodes.node = next;
            nodes.levels.retain(|level| self.form.encloses(level.repeat, next));
            // An absolute path keeps to the current row, but one that climbs out and back does not.
            let enters = path.start != Start::Root && step.name().is_some();
            if self.form[next].repeats && (enters || !step.predicates.is_empty()) {
                nodes.level(next);
            }
            self.add_predicates(&mut nodes, step);
        }
        self.open_levels(&mut nodes);
        nodes.own_row = from_own_row
            && self.scope.judging.iter().any(|&repeat| {
                self.form.encloses(repeat, self.scope.within)
                    && self.form.encloses(repeat, nodes.node)
            });
        Selection::Nodes(nodes)
    }

    /// Adds a level for each repeat around the node that has no current row.
    fn open_levels(&self, nodes: &mut Nodes) {
        for repeat in self.form.repeats_around(nodes.node) {
            if !self.form.encloses(repeat, self.scope.within)
                && !self.scope.judging.contains(&repeat)
            {
                nodes.level(repeat);
            }
        }
    }

    fn add_predicates(&mut self, nodes: &mut Nodes, step: &Step) {
        for predicate in &step.predicates {
            self.open_levels(nodes);
            let node = nodes.node;
            if self.form[node].repeats
                && nodes.level(node).filters.is_empty()
                && let Some(row) = self.row_number(predicate, node)
            {
                nodes.level(node).row = Some(self.number(row).expr);
                continue;
            }
            let test = self.judging(nodes, |lowering| lowering.predicate(predicate));
            nodes
                .levels
                .last_mut()
                .map_or(&mut nodes.guards, |level| &mut level.filters)
                .push(test);
        }
    }

    /// Lowers something as read from each of these nodes.
    pub(super) fn judging<T>(&mut self, nodes: &Nodes, lower: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.scope.judging.len();
        self.scope.judging.extend(nodes.levels.iter().map(|level| level.repeat));
        let focus = std::mem::replace(&mut self.scope.focus, Focus::Node(nodes.node));
        let lowered = lower(self);
        self.scope.focus = focus;
        self.scope.judging.truncate(depth);
        lowered
    }

    /// The `n` of `[position() = n]`, if it is the same whichever row is being judged.
    fn row_number<'x>(&self, predicate: &'x XPath, repeat: NodeId) -> Option<&'x XPath> {
        let is_position = |side: &XPath| side.as_call("position").is_some_and(<[_]>::is_empty);
        let row = match &predicate.syntax {
            Syntax::Number(_) if self.engine != Engine::JavaRosa => predicate,
            Syntax::Compare(Comparison::Equal, left, right) if is_position(left) => right,
            Syntax::Compare(Comparison::Equal, left, right) if is_position(right) => left,
            _ => return None,
        };
        let inside = |node: &NodeId| self.form.encloses(repeat, *node);
        let enters_repeat = |path: &Path| match &path.start {
            Start::Root => {
                path.steps.iter().any(|step| step.name() == Some(&self.form[repeat].name))
            }
            Start::Named(name) => {
                !inside(&self.scope.within)
                    && self.named.get(name.as_str()).is_some_and(|nodes| nodes.iter().any(inside))
            }
            _ => false,
        };
        let varies = row.reads_context()
            || row.contains(&mut |part| part.as_path().is_some_and(enters_repeat));
        (!varies).then_some(row)
    }

    /// Whether the node or row in focus passes a predicate.
    pub(super) fn predicate(&mut self, predicate: &XPath) -> Expr {
        let span = predicate.span;
        if self.engine != Engine::JavaRosa && predicate.as_path().is_some() {
            return self.condition(predicate);
        }
        self.value(predicate).collapse(&mut |typed| match (typed.ty, self.engine) {
            (Ty::Bool | Ty::Flag | Ty::Unknown, _) => self.engine.truth(Val::One(typed)),
            (_, Engine::JavaRosa) => {
                let message = "this filter gives a value and not a yes or no, so in ODK Collect \
                               nothing passes it";
                let finding = Finding::warning(Rule::WrongType, None, span, message);
                self.report(finding.help("compare it with something, as in `position() = 1`"));
                build::boolean(false, span)
            }
            (Ty::Number(..), _) => compare(Comparison::Equal, self.position(span), typed.expr),
            _ => self.engine.truth(Val::One(typed)),
        })
    }

    /// `position()`.
    pub(super) fn position(&self, span: Span) -> Expr {
        match self.scope.focus {
            Focus::Node(node) if self.form[node].repeats => {
                ExprKind::Index(self.item_of(node)).at(span)
            }
            Focus::Node(_) => number(1.0, span),
            Focus::Row(_, row) => number(row as f64 + 1.0, span),
        }
    }

    /// The node of `${name}`. Of several, the one that shares most groups with the expression's.
    pub(super) fn node_named(&mut self, name: &str, span: Span) -> Option<NodeId> {
        let (form, own) = (self.form, self.scope.own);
        let Some(nodes) = self.named.get(name) else {
            let near = self.meant(name, span, form.nodes.iter().skip(1).map(|node| &*node.name));
            let message = format!("there is no question named `{name}`");
            self.report(Finding::error(Rule::BrokenReference, None, span, message).suggest(near));
            return None;
        };
        if let [only] = nodes[..] {
            return Some(only);
        }
        let shared = |node| form.lineage(node).filter(|&around| form.encloses(around, own)).count();
        // Nodes are in document order, so the closest is the last before or the first after.
        let after = nodes.partition_point(|&node| node <= own);
        let beside = nodes[after.saturating_sub(1)..].iter().take(2).copied();
        let closest = beside.max_by_key(|&node| (shared(node), node <= own));
        let message = format!("`${{{name}}}` could mean any of {} rows of that name", nodes.len());
        let mut finding = Finding::error(Rule::BrokenReference, None, span, message)
            .label(span, "read here")
            .help("give each a name of its own");
        finding
            .labels
            .extend(nodes.iter().take(3).map(|&node| (form[node].span, "one".to_owned())));
        self.report_once(finding);
        closest
    }

    fn no_such_node<'x>(&mut self, path: &Path, span: Span) -> Selection<'x> {
        let name = path.steps.iter().rev().find_map(Step::name).unwrap_or("..");
        if name == "null" {
            self.for_another_app = true;
            return Selection::Nothing;
        }
        let written = self.model.sources.text(span);
        let message = format!("there is no field at `{written}`, so it is always blank");
        let finding = Finding::error(Rule::BrokenReference, None, span, message);
        let in_workbook = self.model.sources.get(span.source).cell.is_some();
        let names = self.form.nodes.iter().map(|node| &*node.name);
        let meant = Some(name).filter(|name| self.named.contains_key(name));
        let meant =
            meant.or_else(|| self.meant(name, span, names)).and_then(|name| self.named.get(name));
        let meant = match meant.and_then(|nodes| nodes.first()) {
            _ if matches!(name, "true" | "false" | "today" | "now") => Some(format!("{name}()")),
            Some(&node) if in_workbook => Some(format!("${{{}}}", self.form[node].name)),
            other => other.map(|&node| self.form.path(node)),
        };
        self.report(finding.suggest(meant.as_deref()));
        Selection::Nothing
    }
}
