//! Measures a questionnaire before any job unfolds it: a short file can describe a vast interview.

mod chains;

use rustc_hash::FxHashMap;

use super::{ReadError, limits};
use crate::model::{Arithmetic, Expr, ExprKind, ItemId, Loop, Passes, Questionnaire};
use chains::Chains;

/// The rows that data has for a loop with no stated maximum: by itself, and inside another.
const OPEN_ROWS: [f64; 2] = [10.0, 5.0];
/// No job unrolls a loop further.
const MOST_ROWS: f64 = 1_000.0;

/// Refuses a questionnaire that is over a limit. `given` are the rows that a profile or data gives loops.
pub fn check(form: &Questionnaire, given: &[(ItemId, u32)]) -> Result<(), ReadError> {
    if let Some(finding) = form.findings.iter().find(|finding| limits::is_exceeded(finding)) {
        return Err(ReadError::of(&form.sources, finding));
    }
    let unrolled = Unrolled::of(form, given);
    let (mut items, mut operations, mut chains) = (0.0, 0.0, Chains::new(form, &unrolled));
    for (id, item) in form.items() {
        let copies = unrolled.copies[id.index()];
        for (site, expr) in form.expressions(id) {
            operations += unrolled.operations(expr, copies);
            chains.add(id, site, expr);
        }
        items += copies;
        let cause = if items > limits::ITEMS as f64 {
            limits::too_many_items()
        } else if operations > limits::OPERATIONS as f64 {
            limits::too_many_operations()
        } else {
            continue;
        };
        let help = match copies {
            1.0 => "split the questionnaire, or simplify its largest expressions".to_owned(),
            _ => {
                format!("the loops around this item repeat it {copies} times; give them fewer rows")
            }
        };
        return Err(ReadError::at(&form.sources, item.span, cause).help(help));
    }
    chains.too_long().map_or(Ok(()), |id| {
        let cause = format!(
            "this reads a chain of calculations that is more than {} levels deep",
            limits::CHAIN_DEPTH
        );
        Err(ReadError::at(&form.sources, form[id].span, limits::over(cause)))
    })
}

/// For a condition that is no part of the questionnaire.
pub fn check_condition(form: &Questionnaire, condition: &Expr) -> Result<(), ReadError> {
    if Unrolled::of(form, &[]).operations(condition, 1.0) > limits::OPERATIONS as f64 {
        return Err(ReadError::at(&form.sources, condition.span, limits::too_many_operations()));
    }
    Ok(())
}

/// By item.
struct Unrolled {
    /// 1 for what is no loop.
    rows: Vec<f64>,
    /// The product of the rows of the loops around it, and of its own.
    copies: Vec<f64>,
}

impl Unrolled {
    fn of(form: &Questionnaire, given: &[(ItemId, u32)]) -> Self {
        let mut all = Self { rows: vec![0.0; form.item_count()], copies: Vec::new() };
        let given = FxHashMap::from_iter(given.iter().copied());
        for (id, item) in form.items() {
            let around = item.parent.map_or(1.0, |parent| all.copies[parent.index()]);
            let open =
                given.get(&id).map_or(OPEN_ROWS[usize::from(around > 1.0)], |&rows| rows.into());
            let rows = item.as_loop().map_or(1.0, |repeat| all.rows_of(form, repeat, open));
            all.rows[id.index()] = rows.max(1.0);
            all.copies.push(around * all.rows[id.index()]);
        }
        all
    }

    /// Of an expression that is worked out so many `times`.
    fn operations(&self, expr: &Expr, mut times: f64) -> f64 {
        if let ExprKind::Aggregate { over, .. } = expr.kind {
            times *= self.rows[over.index()];
        }
        expr.children().into_iter().fold(times, |sum, child| sum + self.operations(child, times))
    }

    /// It has `open` rows if the questionnaire does not say how many.
    fn rows_of(&self, form: &Questionnaire, repeat: &Loop, open: f64) -> f64 {
        let fixed = match &repeat.passes {
            Passes::Rows(first) => return self.rows[first.index()],
            Passes::List(_, choices) => return choices.len() as f64,
            &Passes::Ticked(id) => {
                return form[id].question().map_or(0, |question| question.choices.len()) as f64;
            }
            Passes::Count(count) => largest(form, count, 8),
            Passes::Until(_) | Passes::AtWill => None,
        };
        let rows = repeat.max.map(f64::from).into_iter().chain(fixed).reduce(f64::min);
        rows.unwrap_or(open).floor().min(MOST_ROWS)
    }
}

/// What a count comes to, if it is plainly made of constants.
fn largest(form: &Questionnaire, count: &Expr, steps: u8) -> Option<f64> {
    let of = |part| largest(form, part, steps.checked_sub(1)?);
    match &count.kind {
        ExprKind::Number(number) => Some(*number),
        ExprKind::Item(reference) => of(form[reference.item].formula()?),
        ExprKind::If(_, then, otherwise) => Some(of(then)?.max(of(otherwise)?)),
        ExprKind::Arithmetic(Arithmetic::Add, left, right) => Some(of(left)? + of(right)?),
        ExprKind::Arithmetic(Arithmetic::Multiply, left, right) => Some(of(left)? * of(right)?),
        ExprKind::Call(function, one) if function.keeps_blanks() => of(one.first()?),
        _ => None,
    }
}
