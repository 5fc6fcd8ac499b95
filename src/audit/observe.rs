//! A dataset's answers, beside whom the questionnaire would have asked.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::case::Case;
use super::judge::Judge;
use super::{Kind, Options, binding};
use crate::circuit::{CellId, Row};
use crate::data::{Chunk, DataFile, Dataset, Rows};
use crate::interview::{Lanes, each_lane};
use crate::model::{ItemId, Questionnaire};
use crate::read::ReadError;

/// One column. Interviews are numbered by batch and lane, 64 to a batch.
#[derive(Clone, Debug)]
pub struct Observed {
    pub item: ItemId,
    pub name: String,
    /// Its row in each loop around it.
    pub rows: Arc<[Row]>,
    /// By batch: who certainly should have been asked, and who certainly should not.
    pub asked: Vec<Lanes>,
    pub skipped: Vec<Lanes>,
    pub filled: Vec<Lanes>,
    /// By batch: who gave up here.
    pub broke_off: Vec<Lanes>,
    /// Each value as the data layout spells it, with the interviews that have it.
    pub values: FxHashMap<String, Vec<u32>>,
}

/// Every column that the data has, in the questionnaire's order. Then, as if they were columns with no
/// values, each loop and each of its rows.
pub fn observe(
    form: &Questionnaire,
    data: impl Into<DataFile>,
    options: &Options<'_>,
) -> Result<Vec<Observed>, ReadError> {
    let data = Dataset::open(form, &data.into(), &options.reading)?;
    let mut case = Case::new(binding::circuit_for(form, &data, options)?, &data, options)?;
    let is_loop = |&cell: &CellId| form[case.circuit.cell(cell).item].as_loop().is_some();
    let loops: Vec<CellId> = case.circuit.cell_ids().filter(is_loop).collect();
    let mut judge = Judge::new(&case, loops.iter().map(|&cell| case.circuit.cell(cell).asked));
    case.settle(&mut judge)?;
    let cells = case
        .binding
        .valued
        .iter()
        .filter_map(|&cell| Some((cell, Some(case.binding.field(cell)?))));
    let mut columns: Vec<_> = cells
        .chain(loops.into_iter().map(|cell| (cell, None)))
        .map(|(cell, field)| {
            let (item, name) = (case.circuit.cell(cell).item, case.circuit.column_name(cell));
            let rows = Arc::clone(&case.circuit.cell(cell).rows);
            let (asked, skipped, filled, broke_off, values) = Default::default();
            (cell, field, Observed { item, name, rows, asked, skipped, filled, broke_off, values })
        })
        .collect();
    let (mut chunks, mut chunk, mut rows) = (data.chunks()?, Chunk::default(), Rows::default());
    while chunks.next(&mut chunk)? {
        rows.load(&data, &chunk)?;
        case.cleaner.clean(&mut rows)?;
        judge.judge(&case, &rows);
        let considered = judge.considered(&case, &rows);
        for (cell, field, column) in &mut columns {
            let (asked, first) = (case.circuit.cell(*cell).asked, 64 * column.filled.len());
            let known = considered
                & !judge.replay.doubt(&case, asked)
                & !judge.faults.states[cell.index()].unreached;
            let (asked, marks) = (judge.replay.batch.holds(asked), rows.marks(*field));
            column.asked.push(known & asked);
            column.skipped.push(known & !asked);
            column.filled.push(considered & marks.filled);
            let own = judge.faults.all.iter().filter(|fault| fault.cell == Some(*cell));
            let breaks = own.filter(|fault| fault.kind == Kind::BrokeOff);
            column.broke_off.push(considered & breaks.fold(0, |lanes, fault| lanes | fault.lanes));
            for lane in each_lane(considered & marks.filled & !marks.unknown) {
                let value = rows.text(*field, lane).to_owned();
                column.values.entry(value).or_default().push((first + lane) as u32);
            }
        }
    }
    Ok(columns.into_iter().map(|(.., column)| column).collect())
}
