//! How deep the calculations go that read each other, which decides how much stack a job needs.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::Unrolled;
use crate::model::{Evaluation, Expr, ExprKind, ItemId, Kind, Questionnaire, Site};
use crate::read::limits;

/// Going from one item to the next takes as much stack as so many levels of an expression.
const STEP: f64 = 3.0;

/// What must be worked out to know each item's value. An answer given earlier ends a chain.
pub struct Chains<'f> {
    form: &'f Questionnaire,
    unrolled: &'f Unrolled,
    /// A node for each item.
    graph: DiGraph<Link, ()>,
}

struct Link {
    levels: f64,
    /// How often a circle through it can be gone round, by passing from row to row of a loop.
    rounds: f64,
}

fn node(id: ItemId) -> NodeIndex {
    NodeIndex::new(id.index())
}

impl<'f> Chains<'f> {
    pub fn new(form: &'f Questionnaire, unrolled: &'f Unrolled) -> Self {
        let mut graph = DiGraph::default();
        for (id, item) in form.items() {
            graph.add_node(Link { levels: STEP, rounds: 1.0 });
            if let Some(parent) = item.parent {
                graph.add_edge(node(id), node(parent), ());
            }
        }
        Self { form, unrolled, graph }
    }

    pub fn add(&mut self, id: ItemId, site: Site, expr: &Expr) {
        if matches!(site, Site::Value | Site::Condition) {
            self.follow(id, expr, STEP + 1.0);
        }
        if let Kind::Set { target, .. } = self.form[id].kind {
            let [own, targets] = [id, target].map(|id| self.unrolled.copies[id.index()]);
            self.goes_round(id, own / targets);
            self.graph.add_edge(node(target), node(id), ());
        }
    }

    fn goes_round(&mut self, id: ItemId, rounds: f64) {
        let link = &mut self.graph[node(id)];
        link.rounds = link.rounds.max(rounds);
    }

    fn follow(&mut self, id: ItemId, expr: &Expr, levels: f64) {
        if let ExprKind::Item(read) | ExprKind::Asked(read) = &expr.kind {
            let is_later = self.form.evaluation == Evaluation::Live && read.item > id;
            let is_set = matches!(self.form[id].kind, Kind::Set { .. });
            if self.form[read.item].question().is_none() || is_later || is_set {
                self.graph.add_edge(node(id), node(read.item), ());
                let rows = read.rows.iter().map(|(over, _)| self.unrolled.rows[over.index()]);
                self.goes_round(id, rows.product());
                self.graph[node(id)].levels = self.graph[node(id)].levels.max(levels);
            }
        }
        if let ExprKind::Aggregate { over, .. } = expr.kind {
            self.goes_round(id, self.unrolled.rows[over.index()]);
        }
        expr.children().into_iter().for_each(|child| self.follow(id, child, levels + 1.0));
    }

    pub fn too_long(&self) -> Option<ItemId> {
        let mut depths = vec![0.0; self.graph.node_count()];
        // Items that read each other are one circle, which comes after all else that it reads.
        for circle in kosaraju_scc(&self.graph) {
            let read = circle.iter().flat_map(|&item| self.graph.neighbors(item));
            let below = read.map(|read| depths[read.index()]).fold(0.0, f64::max);
            let links = circle.iter().map(|&item| &self.graph[item]);
            let is_closed = circle.len() > 1 || self.graph.contains_edge(circle[0], circle[0]);
            let rounds =
                links.clone().filter(|_| is_closed).map(|link| link.rounds).fold(1.0, f64::max);
            let depth = below + rounds * links.map(|link| link.levels).sum::<f64>();
            if depth > limits::CHAIN_DEPTH as f64 {
                return Some(ItemId(circle[0].index() as u32));
            }
            circle.iter().for_each(|item| depths[item.index()] = depth);
        }
        None
    }
}
