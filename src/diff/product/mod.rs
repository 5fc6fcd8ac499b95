//! Two circuits woven into one, screen by screen.
//!
//! A respondent of the product is asked what either side asks, and gets as far as both accept.

mod differ;
mod drift;
mod outside;
mod slots;

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::lockstep::Answers;
use super::order::{kept, numbered};
use super::translation::Translation;
use super::{Both, Kind, Matching, NEW, OLD};
use crate::circuit::{
    Cause, Cell, CellId, Circuit, Datum, Moment, Requirement, Setting, SlotId, Term,
};
use crate::interview::{Batch, has_lane};
use crate::model::{ItemId, Questionnaire};
use crate::solve::{Goal, Respondent};
use crate::trace::{Cue, Line, Script, spell};

static NOTHING: std::sync::LazyLock<Questionnaire> = std::sync::LazyLock::new(Default::default);

/// What has been proved the same on both sides, though it is written differently.
#[derive(Debug, Default)]
pub struct Settled {
    /// Who is shown these screens, by number.
    pub screens: FxHashSet<usize>,
    /// Outside values: the new side's slot, and the old side's.
    pub values: FxHashMap<SlotId, SlotId>,
}

/// A place where the sides may differ.
#[derive(Debug)]
pub struct Point {
    pub item: ItemId,
    pub kind: Kind,
    pub screen: usize,
    pub goal: Goal,
}

#[derive(Debug, Default)]
pub struct Product {
    pub points: Vec<Point>,
    /// The screens that both have under other conditions, with the kinds of their points.
    pub screens_apart: FxHashMap<usize, Vec<Kind>>,
    pub lookalikes: Vec<outside::Lookalike>,
    /// Ways in which a pass or a row may end in another state on each side, without that showing.
    pub drifts: Vec<Term>,
    /// What a person is prompted for, in order.
    prompts: Vec<(String, SlotId)>,
    /// What each side is given.
    given: Both<Vec<(String, SlotId)>>,
}

/// One questionnaire, as far as it has been woven in.
struct Side<'c, 'f> {
    circuit: &'c Circuit<'f>,
    lines: &'c [Line],
    next: usize,
    /// By line: the line of the other side that stands for the same.
    twins: Vec<Option<usize>>,
    translation: Translation<'c>,
    /// Why it may refuse to go on from the current screen.
    refusals: Vec<(ItemId, Term)>,
    /// By line, for those that are not in step with their twin: its screen, and its slot.
    met: FxHashMap<usize, (usize, Option<SlotId>)>,
    goes_on: Term,
}

struct Weaver<'c, 'f, 'm> {
    matching: &'m Matching,
    circuit: Circuit<'m>,
    sides: Both<Side<'c, 'f>>,
    product: Product,
    moment: Moment,
    /// Who is shown each screen so far, on either side.
    screens: Vec<Term>,
    outside: outside::Outside,
}

/// The cell of a line that is matched by name: a screen or an input.
fn cell_of(circuit: &Circuit<'_>, line: &Line) -> Option<CellId> {
    line.shown().or_else(|| Some(circuit.question(line.slot()?)?.0))
}

fn twins(circuits: &Both<Circuit<'_>>, scripts: &Both<Script>) -> Vec<(usize, usize)> {
    let [old, new] = [OLD, NEW].map(|side| {
        let (circuit, mut number) = (&circuits[side], numbered());
        let lines = scripts[side].lines.iter().enumerate();
        lines.filter(|(_, line)| cell_of(circuit, line).is_some()).map(move |(nth, line)| {
            let shape = line.slot().map(|slot| slots::shape(circuit.slot(slot).answer));
            (number((&line.name, line.shown().is_some(), shape)), nth)
        })
    });
    let new: FxHashMap<_, _> = new.collect();
    old.filter_map(|(key, nth)| Some((nth, *new.get(&key)?))).collect()
}

impl Product {
    pub fn weave<'m>(
        matching: &'m Matching,
        circuits: &Both<Circuit<'_>>,
        scripts: &Both<Script>,
        settled: &Settled,
    ) -> (Circuit<'m>, Self) {
        let mut sides = [OLD, NEW].map(|side| Side {
            circuit: &circuits[side],
            lines: &scripts[side].lines,
            next: 0,
            twins: vec![None; scripts[side].lines.len()],
            translation: Translation::new(&circuits[side].terms),
            refusals: Vec::new(),
            met: FxHashMap::default(),
            goes_on: Term::FALSE,
        });
        let twins = twins(circuits, scripts);
        for &(old, new) in &twins {
            (sides[OLD].twins[old], sides[NEW].twins[new]) = (Some(new), Some(old));
        }
        let (form, setting) = (&matching.form, &circuits[NEW].setting);
        let circuit = Circuit {
            form,
            names: form.column_names(),
            visits: vec![Vec::new(); form.item_count()],
            ..Circuit::new(&NOTHING, Setting::new(setting.purpose, setting.today))
        };
        let (product, screens, outside) = Default::default();
        let mut weaver =
            Weaver { matching, circuit, sides, product, moment: Moment(0), screens, outside };
        let ends = (scripts[OLD].lines.len(), scripts[NEW].lines.len());
        for (old, new) in kept(&twins).into_iter().chain([ends]) {
            loop {
                weaver.finish_screen(settled);
                match [weaver.sides[OLD].next < old, weaver.sides[NEW].next < new] {
                    [false, false] => break,
                    [is_old, _] => weaver.alone(if is_old { OLD } else { NEW }),
                }
            }
            if (old, new) != ends {
                weaver.together(settled);
            }
        }
        weaver.note_drifts();
        (weaver.circuit, weaver.product)
    }

    /// All that a respondent answered and was given, up to their goal.
    pub fn answers(&self, circuit: &Circuit<'_>, batch: &Batch, who: &Respondent) -> Answers {
        let value = |(name, slot): &(String, SlotId)| {
            let own = circuit.slot(*slot);
            let is_asked = own.moment < who.stop && has_lane(batch.holds(own.asked), who.lane);
            is_asked.then(|| (name.clone(), spell(circuit, batch, *slot, who.lane)))
        };
        let mut prompted: FxHashMap<String, VecDeque<String>> = FxHashMap::default();
        for (name, answer) in self.prompts.iter().filter_map(value) {
            prompted.entry(name).or_default().push_back(answer);
        }
        let given = self.given.each_ref().map(|given| {
            let mut number = numbered();
            let values = given.iter().filter_map(value).map(|(name, value)| match number(name) {
                (name, 1) => (name, value),
                (name, nth) => (format!("{name}#{nth}"), value),
            });
            values.collect()
        });
        Answers { prompted, given }
    }
}

impl<'c> Weaver<'c, '_, '_> {
    fn translate(&mut self, side: usize, term: Term) -> Term {
        self.sides[side].translation.of(&mut self.circuit.terms, term)
    }

    fn take_line(&mut self, side: usize) -> &'c Line {
        let side = &mut self.sides[side];
        side.next += 1;
        &side.lines[side.next - 1]
    }

    fn item(&self, side: usize, cell: CellId) -> ItemId {
        self.matching.place(side, self.sides[side].circuit.cell(cell).item)
    }

    fn add_cell(&mut self, item: ItemId, rows: Arc<[crate::circuit::Row]>) -> CellId {
        let (asked, value, slots) = (Term::TRUE, Datum::BLANK, Vec::new());
        self.circuit.cells.push(Cell { item, rows, asked, value, slots });
        CellId(self.circuit.cells.len() as u32 - 1)
    }

    fn tick(&mut self) -> Moment {
        let next = self.moment.next();
        std::mem::replace(&mut self.moment, next)
    }

    fn require(&mut self, holds: Term, cause: Cause) {
        if holds != Term::TRUE {
            let moment = self.tick();
            self.circuit.requirements.push(Requirement { holds, cause, moment });
        }
    }

    /// Gives whether there may be somebody for whom the conditions hold.
    fn point(&mut self, item: ItemId, kind: Kind, holds: [Term; 2]) -> bool {
        let is_open = self.circuit.terms.all(holds) != Term::FALSE;
        let (screen, goal) = (self.screens.len(), Goal::at(self.moment, holds));
        self.product.points.extend(is_open.then_some(Point { item, kind, screen, goal }));
        is_open
    }

    fn compare_shown(&mut self, item: ItemId, [old, new]: Both<Term>) -> Vec<Kind> {
        let ways = [(Kind::NewlyAsked, [new, !old]), (Kind::NoLongerAsked, [old, !new])];
        let [was, is] = [OLD, NEW].map(|side| {
            let own = &self.matching.forms[side][self.matching.pair(item)[side]?];
            Some(slots::shape(own.question().filter(|_| own.is_shown())?.answer))
        });
        // Each side then has a screen of its own for it.
        let is_retyped = was.zip(is).is_some_and(|(was, is)| was != is);
        let ways = ways.map(|(kind, holds)| (if is_retyped { Kind::Retyped } else { kind }, holds));
        let open = ways.into_iter().filter(|&(kind, holds)| self.point(item, kind, holds));
        open.map(|(kind, _)| kind).collect()
    }

    /// A screen or input that both sides have next.
    fn together(&mut self, settled: &Settled) {
        let lines = [OLD, NEW].map(|side| self.take_line(side));
        let mut when = [OLD, NEW].map(|side| self.translate(side, lines[side].when));
        if settled.screens.contains(&self.screens.len()) {
            when[NEW] = when[OLD];
            self.sides[NEW].translation.replace(lines[NEW].when, when[OLD]);
        }
        if let Some(cell) = lines[NEW].shown().filter(|_| when[OLD] != when[NEW]) {
            let kinds = self.compare_shown(self.item(NEW, cell), when);
            self.product.screens_apart.insert(self.screens.len(), kinds);
        }
        if lines[NEW].slot().is_some() {
            self.ask(&[NEW, OLD].map(|side| (side, lines[side], when[side])), None);
        }
        let shown = if lines[NEW].shown().is_some() { when } else { [Term::FALSE; 2] };
        self.screens.push(self.circuit.terms.any(shown));
    }

    /// One that the other side lacks, or has elsewhere.
    fn alone(&mut self, side: usize) {
        let nth = self.sides[side].next;
        let (line, twin) = (self.take_line(side), self.sides[side].twins[nth]);
        let mut when = [Term::FALSE; 2];
        when[side] = self.translate(side, line.when);
        let earlier = twin.and_then(|twin| Some((twin, *self.sides[1 - side].met.get(&twin)?)));
        if let Some((twin, _)) = earlier {
            when[1 - side] = self.translate(1 - side, self.sides[1 - side].lines[twin].when);
        }
        if let Some(cell) = line.shown().filter(|_| twin.is_none() || earlier.is_some()) {
            let item = self.item(side, cell);
            self.compare_shown(item, when);
            if let Some((_, (screen, _))) = earlier {
                let terms = &mut self.circuit.terms;
                let between = terms.any(self.screens[screen + 1..].iter().copied());
                let both = terms.all(when);
                self.point(item, Kind::Reordered, [both, between]);
            }
        }
        let shared = earlier.and_then(|(_, (_, slot))| slot);
        let slot = line.slot().map(|_| self.ask(&[(side, line, when[side])], shared));
        self.sides[side].met.insert(nth, (self.screens.len(), slot));
        self.screens.push(if line.shown().is_some() { when[side] } else { Term::FALSE });
    }

    /// Takes in all that happens before either side's next screen, and compares what they refuse.
    fn finish_screen(&mut self, settled: &Settled) {
        self.outside.unmatched.clear();
        for side in [OLD, NEW] {
            let Side { circuit, lines, .. } = self.sides[side];
            while lines.get(self.sides[side].next).is_some_and(|l| cell_of(circuit, l).is_none()) {
                let line = self.take_line(side);
                let when = self.translate(side, line.when);
                match line.cue {
                    Cue::Fail(nth) => self.fail(side, circuit.requirements[nth].cause, when),
                    _ => self.take_outside(side, line, when, settled),
                }
            }
        }
        let refusals = self.sides.each_mut().map(|side| std::mem::take(&mut side.refusals));
        let terms = &mut self.circuit.terms;
        let refuses = refusals.each_ref().map(|all| terms.any(all.iter().map(|&(_, when)| when)));
        for (side, kind) in [(NEW, Kind::NewlyRefused), (OLD, Kind::NoLongerRefused)] {
            let others = &refusals[1 - side];
            for &(item, when) in &refusals[side] {
                if others.iter().all(|&(_, other)| other != when) {
                    self.point(item, kind, [when, !refuses[1 - side]]);
                }
            }
        }
        let mut seen = FxHashSet::default();
        for (item, when) in refusals.into_iter().flatten().filter(|&(_, when)| seen.insert(when)) {
            let cell = self.add_cell(item, Arc::default());
            self.require(!when, Cause::Check(cell));
        }
    }

    fn fail(&mut self, side: usize, cause: Cause, when: Term) {
        match cause {
            Cause::Check(cell) | Cause::Stop(cell) | Cause::Answer(cell) => {
                let item = self.item(side, cell);
                self.sides[side].refusals.push((item, when));
            }
            Cause::Depth(repeat) => {
                let repeat = repeat.map(|repeat| self.matching.place(side, repeat));
                self.require(!when, Cause::Depth(repeat));
            }
            Cause::Only | Cause::Plain => self.require(!when, cause),
            // Leaving these out only adds respondents. The last says whether the interview goes on.
            Cause::Unrolling => self.sides[side].goes_on = when,
        }
    }
}
