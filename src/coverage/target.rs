//! The things that an interview can cover.

use rustc_hash::FxHashSet;

use super::{Class, classes};
use crate::circuit::{CellId, Circuit, Datum, Term};
use crate::model::{AnswerType, ItemId, Questionnaire, Site, Target as Landing, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Criterion {
    Questions,
    Answers,
    Branches,
}

impl Criterion {
    pub const ALL: [Self; 3] = [Self::Questions, Self::Answers, Self::Branches];

    pub fn name(self) -> &'static str {
        match self {
            Self::Questions => "questions",
            Self::Answers => "answers",
            Self::Branches => "branches",
        }
    }
}

/// Each is covered if it is met in any row of the loops around its item.
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// A question or statement is shown.
    Shown(ItemId),
    /// A question's nth choice is picked.
    Choice(ItemId, usize),
    /// A number in a class is entered; for other typed answers and rows of a roster, any.
    Value(ItemId, Class),
    /// One of an item's conditions is tested, with this result.
    Branch(ItemId, Site, bool),
}

/// In document order.
pub fn targets(circuit: &Circuit<'_>) -> Vec<Target> {
    let classes = classes(circuit);
    let mut all = Vec::new();
    for (id, item) in circuit.form.items() {
        all.extend(item.is_shown().then_some(Target::Shown(id)));
        if let Some(question) = item.question().filter(|_| item.is_shown()) {
            let mut codes = FxHashSet::default();
            let choices = question
                .choices
                .iter()
                .enumerate()
                .filter(|(_, choice)| codes.insert(&choice.code));
            all.extend(choices.map(|(n, _)| Target::Choice(id, n)));
            if !question.answer.is_choice() || question.rows.is_some() {
                let classes =
                    classes.get(&id).filter(|_| !matches!(question.answer, AnswerType::Text(_)));
                all.extend(
                    classes
                        .map_or(&[Class::ALL][..], Vec::as_slice)
                        .iter()
                        .map(|&class| Target::Value(id, class)),
                );
            }
        }
        let is_routed =
            item.is_shown() || !item.children.is_empty() || item.jumps().next().is_some();
        let mut both =
            |site| all.extend([true, false].map(|holds| Target::Branch(id, site, holds)));
        if item.condition.is_some() && is_routed {
            both(Site::Condition);
        }
        for (site, _) in
            circuit.form.expressions(id).into_iter().filter(|_| item.as_loop().is_some())
        {
            if matches!(site, Site::Until | Site::Filter) {
                both(site);
            }
        }
        for (n, (choice, jump)) in item.jumps().enumerate() {
            // A jump back clears the answer that took it, so no finished row shows it.
            let is_forward = !matches!(jump.target, Landing::Item(target) if target <= id);
            all.extend(
                (is_forward && (choice.is_some() || jump.condition.is_some()))
                    .then_some(Target::Branch(id, Site::Jump(n), true)),
            );
            all.extend(jump.condition.as_ref().map(|_| Target::Branch(id, Site::Jump(n), false)));
        }
    }
    all
}

impl Target {
    pub fn item(&self) -> ItemId {
        let (Self::Shown(item)
        | Self::Choice(item, _)
        | Self::Value(item, _)
        | Self::Branch(item, ..)) = *self;
        item
    }

    pub fn criterion(&self) -> Criterion {
        match self {
            Self::Shown(_) => Criterion::Questions,
            Self::Choice(..) | Self::Value(..) => Criterion::Answers,
            Self::Branch(..) => Criterion::Branches,
        }
    }

    /// The ways in which a finished interview meets it: all the terms of any one hold.
    pub fn ways(&self, circuit: &mut Circuit<'_>) -> Vec<Vec<Term>> {
        let id = self.item();
        if let Self::Branch(_, site, holds) = *self {
            return circuit
                .probes_at(id, site)
                .map(|probe| vec![probe.when, probe.test.term.is(holds)])
                .collect();
        }
        let cells = circuit.cells_of[id.index()].clone();
        cells.into_iter().map(|cell| self.in_cell(circuit, cell)).collect()
    }

    /// That a cell of its question is shown, or holds this answer.
    pub fn in_cell(&self, circuit: &mut Circuit<'_>, cell: CellId) -> Vec<Term> {
        let (asked, value) = (circuit.cell(cell).asked, circuit.cell(cell).value);
        let terms = &mut circuit.terms;
        match (self, circuit.form[self.item()].question()) {
            (&Self::Choice(_, n), Some(question)) => {
                let (code, several) = (&question.choices[n].code, question.answer.takes_several());
                vec![value.has_code(code, several, terms)]
            }
            (Self::Value(_, class), _) if value.ty != Type::Text => {
                class.holds(terms, value.term).to_vec()
            }
            (Self::Value(..), _) => vec![Datum::new(Type::Text, value.term).answered(terms)],
            _ => vec![asked],
        }
    }

    /// Whether an answer to its question, as the data layout spells it, is this one.
    pub fn is_spelt(&self, form: &Questionnaire, answer: &str) -> bool {
        let Some(question) = form[self.item()].question() else { return false };
        match *self {
            Self::Choice(_, n) => {
                let (code, several) = (&question.choices[n].code, question.answer.takes_several());
                answer == code || several && answer.split(' ').any(|one| one == code)
            }
            _ if answer.is_empty() || question.choice(answer).is_some() => false,
            Self::Value(_, class) => {
                let number = question.answer.value_type().parse(answer);
                class == Class::ALL || number.is_some_and(|n| class.low < n && n <= class.high)
            }
            _ => false,
        }
    }

    /// Whether an interview meets it.
    #[cfg(feature = "internals")]
    pub fn term(&self, circuit: &mut Circuit<'_>) -> Term {
        let ways: Vec<Term> =
            self.ways(circuit).into_iter().map(|way| circuit.terms.all(way)).collect();
        circuit.terms.any(ways)
    }
}
