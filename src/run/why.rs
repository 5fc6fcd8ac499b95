//! Why an interview passed an item over.

use crate::circuit::{CellId, Circuit, Term};
use crate::describe;
use crate::interview::deciding_slots;
use crate::model::{ItemId, Passes, Site, Span, Step};
use crate::routing::{Gate, Gates};
use crate::solve::step;
use crate::trace::Interview;

/// What stood in the way.
pub struct Obstacle {
    pub words: String,
    /// Where it is written.
    pub span: Span,
    /// The answers that decided it.
    pub answers: Vec<Step>,
}

/// For an item in some rows, such as `[2]`, or else in the latest. `None` if nothing has stood in its
/// way so far. The interview must [include](Interview::include) the terms of all probes and cells.
pub fn why_skipped(
    circuit: &Circuit<'_>,
    interview: &Interview<'_, '_>,
    item: ItemId,
    rows: &str,
) -> Option<Obstacle> {
    let inquiry = Inquiry { circuit, interview, rows };
    let (words, span, decider) =
        Gates::new(circuit.form).of(item).into_iter().find_map(|gate| inquiry.closed(gate))?;
    let slots = deciding_slots(circuit, interview.batch(), 0, &[decider]).into_iter();
    let answers = slots.filter_map(|slot| step(circuit, interview.batch(), 0, slot)).collect();
    Some(Obstacle { words, span, answers })
}

struct Inquiry<'a> {
    circuit: &'a Circuit<'a>,
    interview: &'a Interview<'a, 'a>,
    rows: &'a str,
}

impl Inquiry<'_> {
    /// Whether a cell lies in the rows that are asked about, and the answers so far settle some terms.
    fn is_settled(&self, cell: CellId, terms: &[Term]) -> bool {
        let cell = self.circuit.cell(cell);
        let own: String = cell.rows.iter().map(|row| format!("[{}]", row.label)).collect();
        let stage = terms.iter().map(|&term| self.circuit.terms.stage(term)).max();
        (self.rows.starts_with(&own) || own.starts_with(self.rows))
            && stage <= Some(self.interview.stage())
    }

    /// How a gate is closed, where that is written, and the term that decides it.
    fn closed(&self, gate: Gate) -> Option<(String, Span, Term)> {
        let Self { circuit, interview, .. } = self;
        let (form, at) = (circuit.form, gate.item());
        let (site, blocks) = match gate {
            Gate::Holds(_) => (Site::Condition, false),
            Gate::Fails(_) => (Site::Condition, true),
            Gate::NotTaken(_, nth) => (Site::Jump(nth), true),
            Gate::Row(_) => return self.lacks_row(at),
        };
        let probes = circuit.probes_at(at, site).filter(|probe| {
            self.is_settled(probe.cell, &[probe.when, probe.test.term])
                && interview.holds(probe.when)
        });
        let test = &probes.last().filter(|probe| interview.holds(probe.test.term) == blocks)?.test;
        if let Gate::NotTaken(_, nth) = gate {
            let from = Some(&form[at].name).filter(|name| !name.is_empty());
            let from = from.map(|name| format!(" from `{name}`")).unwrap_or_default();
            let words = format!("a jump{from} passed over it");
            return Some((words, form[at].jumps().nth(nth)?.1.span, test.term));
        }
        let lead =
            if blocks { "an earlier branch was taken, since" } else { "it is asked only if" };
        let words = format!("{lead} {}", describe::condition(form, test.expr?));
        Some((words, test.expr?.span, test.term))
    }

    fn lacks_row(&self, repeat: ItemId) -> Option<(String, Span, Term)> {
        let (circuit, item) = (self.circuit, &self.circuit.form[repeat]);
        let depth = circuit.form.rosters_around(repeat).len();
        let rows = circuit.cells_of[repeat.index()].iter().copied();
        let rows =
            rows.filter(|&id| circuit.cell(id).rows.len() > depth && self.is_settled(id, &[]));
        let rows: Vec<(CellId, Term)> = rows.map(|id| (id, circuit.cell(id).asked)).collect();
        let is_absent = |&(id, made): &(CellId, Term)| {
            self.is_settled(id, &[made]) && !self.interview.holds(made)
        };
        // Where rows are added one by one, there is none after a first that is declined.
        let is_serial = matches!(item.as_loop()?.passes, Passes::AtWill | Passes::Until(_));
        let deciding = if is_serial && depth == 0 { rows.get(..1)? } else { &rows[..] };
        let which = if rows.len() == 1 { "that row" } else { "any row" };
        let words = format!("the loop `{}` does not have {which}", item.name);
        deciding.iter().all(is_absent).then_some((words, item.span, rows.first()?.1))
    }
}
