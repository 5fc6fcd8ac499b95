//! Faults planted on purpose, at most one in a row, with a key to them.

use crate::circuit::{CellId, Circuit, Origin, SlotId, Substitution, Term, ranges};
use crate::data::write::{CsvDialect, Planted, Respondents};
use crate::data::{Content, Conventions, Portion, Table};
use crate::interview::{Batch, Doubts, LANES, Lanes, each_lane, has_lane};
use crate::model::{AnswerType, Question, Role, Type};
use crate::sample::{Dice, mix, write_text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fault {
    /// An answer to a question that was skipped.
    OffRoute,
    /// A number or date outside its bounds, or a code that is not in the list.
    OutOfRange,
    /// No answer to a required question.
    Missing,
}

const FAULTS: [(Fault, &str); 3] = [
    (Fault::OffRoute, "skip-violation"),
    (Fault::OutOfRange, "out-of-range"),
    (Fault::Missing, "missing-answer"),
];

/// A question with a column of its own.
struct Target {
    cell: CellId,
    slot: SlotId,
    /// The loop's row that its line needs.
    row: Option<CellId>,
    /// Where the key says that it is: its table, its rows and its column.
    place: [String; 3],
    /// Values that it could hold, and that it could not.
    fair: Vec<String>,
    foul: Vec<String>,
}

pub struct Injector {
    rate: f64,
    targets: Vec<Target>,
    /// Values that come from outside the questionnaire and have no column.
    outside: Vec<SlotId>,
}

/// A planted fault, as the key tells it.
pub struct Entry<'a> {
    lane: usize,
    kind: &'static str,
    target: &'a Target,
    original: String,
    value: String,
}

impl Injector {
    pub const KEY_HEADER: [&str; 7] =
        ["respondent_id", "kind", "loop", "row", "column", "original", "planted"];

    pub fn new(
        circuit: &mut Circuit<'_>,
        tables: &[Table],
        conventions: &Conventions,
        rate: f64,
    ) -> Self {
        let mut targets = Vec::new();
        for (table, line) in
            tables.iter().flat_map(|table| table.lines.iter().map(move |line| (table, line)))
        {
            for (field, cell) in table.fields.iter().zip(&line.cells) {
                let (Content::Value(item, Portion::Whole), Some(cell)) = (&field.content, *cell)
                else {
                    continue;
                };
                let (Some(question), &[slot]) =
                    (circuit.form[*item].question(), &circuit.cell(cell).slots[..])
                else {
                    continue;
                };
                if question.role == Role::Asked && question.locked.is_none() {
                    let rows: Vec<&str> = line.rows.iter().map(|row| &*row.label).collect();
                    let place = [table.name.clone(), rows.join(" "), field.name.clone()];
                    let [fair, foul] = values(circuit, slot, question, conventions);
                    targets.push(Target {
                        cell,
                        slot,
                        row: line.entered.first().copied(),
                        place,
                        fair,
                        foul,
                    });
                }
            }
        }
        let is_outside = |slot: &SlotId| matches!(circuit.slot(*slot).origin, Origin::Unknown(_));
        Self { rate, targets, outside: circuit.slot_ids().filter(is_outside).collect() }
    }

    /// What a batch must work out.
    pub fn terms(&self, circuit: &Circuit<'_>) -> Vec<Term> {
        let terms = self.targets.iter().flat_map(|target| {
            let cell = circuit.cell(target.cell);
            let row = target.row.map_or(Term::TRUE, |row| circuit.cell(row).asked);
            [cell.asked, cell.value.term, cell.value.code, row]
        });
        terms.collect()
    }

    /// Chooses the faults of a batch. `unreached` is by cell, or empty.
    pub fn choose(
        &self,
        circuit: &Circuit<'_>,
        batch: &Batch,
        lanes: Lanes,
        keys: &[u64; LANES],
        unreached: &[Lanes],
    ) -> Vec<Entry<'_>> {
        // No data shows whether a condition given in prose held, so breaking it is no fault.
        let (mut entries, mut doubts) = (Vec::new(), Doubts::default());
        self.outside.iter().for_each(|&slot| doubts.add(slot, Lanes::MAX));
        let asked = self.targets.iter().map(|target| circuit.cell(target.cell).asked);
        let in_doubt: Vec<Lanes> = asked.map(|asked| doubts.about(circuit, batch, asked)).collect();
        for lane in each_lane(lanes) {
            let mut dice = Dice::new(mix(keys[lane], u64::MAX - 1));
            if !dice.chance(self.rate) {
                continue;
            }
            let holds = |term| has_lane(batch.holds(term), lane);
            let suits = |fault: Fault, target: &Target, in_doubt: Lanes| {
                let is_answered = has_lane(batch.filled(target.slot), lane);
                let is_asked = holds(circuit.cell(target.cell).asked);
                let suits = match fault {
                    Fault::OffRoute => !is_asked && !is_answered && !target.fair.is_empty(),
                    Fault::OutOfRange => is_answered && is_asked && !target.foul.is_empty(),
                    Fault::Missing => {
                        is_answered && is_asked && holds(circuit.slot(target.slot).required)
                    }
                };
                suits
                    && (fault == Fault::OutOfRange || !has_lane(in_doubt, lane))
                    && target.row.is_none_or(|row| holds(circuit.cell(row).asked))
                    && !unreached
                        .get(target.cell.index())
                        .is_some_and(|&ended| has_lane(ended, lane))
            };
            let faults = FAULTS.iter().cycle().skip(dice.below(FAULTS.len())).take(FAULTS.len());
            let chosen = faults.into_iter().find_map(|&(fault, kind)| {
                let suitable = self
                    .targets
                    .iter()
                    .zip(&in_doubt)
                    .filter(|&(target, &doubt)| suits(fault, target, doubt));
                let suitable: Vec<&Target> = suitable.map(|(target, _)| target).collect();
                let target = *dice.one_of(&suitable)?;
                let value = match fault {
                    Fault::OffRoute => dice.one_of(&target.fair)?,
                    Fault::OutOfRange => dice.one_of(&target.foul)?,
                    Fault::Missing => "",
                };
                let original = batch.spell(&circuit.terms, circuit.cell(target.cell).value, lane);
                Some(Entry { lane, kind, target, original, value: value.to_owned() })
            });
            entries.extend(chosen);
        }
        entries
    }
}

impl Entry<'_> {
    pub fn planted(&self) -> Planted {
        Planted { cell: self.target.cell, lane: self.lane, value: self.value.clone() }
    }

    /// Its line of the key.
    pub fn line(&self, respondents: &Respondents<'_>) -> String {
        let [table, rows, column] = &self.target.place;
        let id = respondents.id(self.lane);
        CsvDialect::default().line([
            &*id,
            self.kind,
            table,
            rows,
            column,
            &self.original,
            &self.value,
        ])
    }
}

/// Values that a question could hold, and values that it refuses whatever else was answered.
fn values(
    circuit: &mut Circuit<'_>,
    slot: SlotId,
    question: &Question,
    conventions: &Conventions,
) -> [Vec<String>; 2] {
    let is_free = |value: &String| {
        question.choice(value).is_none()
            && conventions.missing.each().all(|(code, _)| code != value)
    };
    let ordinary = question.choices.iter().filter(|choice| choice.special().is_none()).take(20);
    let listed: Vec<String> = ordinary.map(|choice| conventions.spell(choice).to_owned()).collect();
    let ty = match question.answer {
        AnswerType::Single if question.rows.is_none() => {
            let unlisted = [9, 0, 99, 77, 999].map(|code| code.to_string());
            return [listed, unlisted.into_iter().filter(is_free).take(2).collect()];
        }
        AnswerType::Text(format) => {
            let mut text = String::new();
            write_text(format, &mut Dice::new(slot.0.into()), &mut text);
            return [vec![text], Vec::new()];
        }
        answer if answer.is_choice() => return [listed, Vec::new()],
        answer => answer.value_type(),
    };
    let (passes, today) = (circuit.slot(slot).passes, circuit.setting.today.day());
    let terms = &mut circuit.terms;
    let leaves = terms.leaves(slot).clone();
    let Some(typed) = leaves.typed else { return Default::default() };
    let bounds = ranges(terms, passes, typed)
        .into_iter()
        .flat_map(|range| [range.lows, range.highs].concat());
    let bounds: Vec<f64> = bounds.filter_map(|bound| terms.as_number(bound.term)).collect();
    let usual = match ty {
        Type::Number => 1.0,
        Type::Time => 0.5,
        _ => today,
    };
    let near = bounds.iter().filter(|_| ty != Type::Time).take(8);
    let near = near.flat_map(|bound| [-10.0, -1.0, 0.0, 1.0, 10.0].map(|off| bound.round() + off));
    let mut values: [Vec<String>; 2] = Default::default();
    for number in near.chain([usual]) {
        let (value, mut answer) = (terms.number(number), Substitution::default());
        answer.answer(terms, slot, &vec![Term::FALSE; leaves.codes.len()], Some(value));
        let mut spelt = String::new();
        ty.write(number, &mut spelt);
        let is_refused = answer.apply(terms, passes) == Term::FALSE;
        values[usize::from(is_refused)].extend(Some(spelt).filter(is_free));
    }
    values
}
