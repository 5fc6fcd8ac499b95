//! The computed values that an instrument can be held to, and from when.

use serde_json::Value;

use crate::circuit::{CellId, Circuit, Origin, Visit};
use crate::model::{Evaluation, ItemId, Kind, Questionnaire, calendar};
use crate::trace::Interviewer;

#[derive(Clone, Debug)]
pub struct Computed {
    pub cell: CellId,
    pub name: String,
    /// The line of the script from which it is settled. Before that, instruments may differ.
    pub from: usize,
}

/// In the order in which they are settled. None reads what differs from run to run, as the clock does.
pub fn computed(interviewer: &Interviewer<'_>) -> Vec<Computed> {
    let Interviewer { circuit, script } = interviewer;
    let (varies, awaited) = (varying(circuit), awaited(circuit.form));
    let each = circuit.cell_ids().filter_map(|id| {
        let (cell, end) = (circuit.cell(id), script.lines.len());
        if !matches!(circuit.form[cell.item].kind, Kind::Compute(_))
            || varies[cell.value.term.index()]
        {
            return None;
        }
        let after = |visit: Option<&Visit>| {
            let terms = [cell.value.term, cell.value.code];
            visit.map_or(end, |visit| script.line_after(circuit, visit, &terms))
        };
        let visits =
            |item: ItemId| circuit.visits[item.index()].iter().filter(|visit| !visit.again);
        let own = after(visits(cell.item).find(|visit| visit.cell == id));
        // If that is a question, its own line is the one after its visit.
        let other = awaited[cell.item.index()].map_or(0, |item| {
            after(visits(item).next_back()) + usize::from(circuit.form[item].question().is_some())
        });
        Some(Computed { cell: id, name: circuit.column_name(id), from: own.max(other).min(end) })
    });
    let mut all: Vec<Computed> = each.collect();
    all.sort_by_key(|computed| computed.from);
    all
}

/// By term.
fn varying(circuit: &Circuit<'_>) -> Vec<bool> {
    let (terms, mut varies) = (&circuit.terms, Vec::new());
    for node in terms.from(0).map(|term| terms.node(term)) {
        let origin = node.slot().map(|slot| &circuit.slot(slot).origin);
        let own = matches!(origin, Some(Origin::Clock | Origin::Random | Origin::Unknown(_)));
        varies.push(own || node.children().iter().any(|child| varies[child.index()]));
    }
    varies
}

/// By item: the last other one that must be passed before its value stands. That is one that sets it
/// or, under live evaluation, the end of whatever it rests on.
fn awaited(form: &Questionnaire) -> Vec<Option<ItemId>> {
    let mut awaited = vec![None; form.item_count()];
    let last = form.items().next_back().map(|(id, _)| id);
    for (id, item) in form.items() {
        if let Kind::Set { target, .. } = item.kind {
            awaited[target.index()] = awaited[target.index()].max(Some(id));
        }
    }
    for (id, item) in form.items().filter(|_| form.evaluation == Evaluation::Live) {
        let reads = item.condition.iter().chain(item.formula()).flat_map(|expr| expr.reads());
        let sources = reads.map(|(source, _)| source).chain(item.parent);
        let ends = sources.map(|source| if source > id { last } else { awaited[source.index()] });
        // An engine makes a loop's rows only as it gets to them.
        let own = item.as_loop().map(|_| form.last_inside(id));
        awaited[id.index()] = ends.fold(own.max(awaited[id.index()]), Option::max);
    }
    awaited
}

pub fn text_of(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

/// Numbers, truths and dates may be spelt otherwise.
pub fn is_same(expected: &str, found: &str) -> bool {
    let number = |text: &str| match text {
        "true" => Some(1.0),
        "false" => Some(0.0),
        _ => text.parse::<f64>().ok().or_else(|| calendar::parse(text)),
    };
    let is_near = |(one, other): (f64, f64)| (one - other).abs() <= 1e-9 * one.abs().max(1e-3);
    expected == found || number(expected).zip(number(found)).is_some_and(is_near)
}
