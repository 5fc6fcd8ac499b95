//! Expressions that read other rows.

use super::expression::{Blanks, Context};
use super::loops::RosterRow;
use super::{Binding, Compiler};
use crate::circuit::{Arguments, Datum, Order, Origin, Reading, Term, types};
use crate::model::{Aggregate, Arithmetic, Comparison, Expr, Function, ItemId, Type};

/// The rows so far of a loop.
pub struct Rows {
    /// Each row's context, and whether the loop has entered it.
    pub each: Vec<(Context, Term)>,
    /// There may be rows past these, so what depends on them is left free.
    pub beyond: Term,
}

impl<'f> Compiler<'f> {
    /// A loop's rows, within every row of those loops around it in which `at` does not stand.
    pub(super) fn rows(&mut self, over: ItemId, at: &Context) -> Rows {
        let roster = self.form.roster(over);
        let unbound = |around: &&ItemId| !at.scope.iter().any(|binding| binding.roster == **around);
        let outer = match self.rosters_around[roster.index()].iter().rev().find(unbound) {
            Some(&around) => self.rows(around, at),
            None => Rows { each: vec![(at.clone(), Term::TRUE)], beyond: Term::FALSE },
        };
        let mut rows = Rows { each: Vec::new(), beyond: outer.beyond };
        for (at, _) in outer.each {
            let (count, beyond) =
                self.roster(roster, &at).map_or((0, Term::FALSE), |r| (r.rows.len(), r.beyond));
            rows.beyond = self.terms().or(rows.beyond, beyond);
            for position in 0..count as u32 {
                let at = at.with(Binding { roster, position });
                let entered = self.read_here(over, &at).asked;
                rows.each.push((at, entered));
            }
        }
        rows
    }

    /// Something about the current row of a loop.
    pub(super) fn row_value(
        &mut self,
        repeat: ItemId,
        at: &Context,
        pick: impl Fn(&RosterRow) -> Datum,
    ) -> Datum {
        let roster = self.form.roster(repeat);
        let binding = at.scope.iter().rev().find(|binding| binding.roster == roster);
        let row = binding
            .and_then(|binding| self.roster(roster, at)?.rows.get(binding.position as usize));
        row.map_or(Datum::BLANK, pick)
    }

    /// Reads an item in the rows that some values name.
    pub(super) fn read_in_rows(
        &mut self,
        item: ItemId,
        named: &[(ItemId, Datum)],
        at: &Context,
    ) -> Reading {
        let Some((&(repeat, name), inner)) = named.split_first() else {
            return self.read_here(item, at);
        };
        let roster = self.form.roster(repeat);
        let Some(known) = self.roster(roster, at).cloned() else { return self.unread(item) };
        let mut result = self.unread(item);
        let mut unrolled = Vec::new();
        for (position, row) in
            known.rows.iter().enumerate().rev().filter(|(_, row)| !row.row.generic)
        {
            let key = if known.by_code {
                Datum::new(Type::Text, row.code)
            } else {
                Datum::new(Type::Number, row.index)
            };
            let (is_it, _) = name.compare(Comparison::Equal, key, self.terms());
            unrolled.push(is_it);
            if is_it != Term::FALSE {
                let there = self.read_in_rows(
                    item,
                    inner,
                    &at.with(Binding { roster, position: position as u32 }),
                );
                result.asked = self.terms().choose(is_it, there.asked, result.asked);
                result.value = Datum::choose(is_it, there.value, result.value, self.terms());
            }
        }
        let elsewhere = [known.beyond, !self.terms().any(unrolled), name.answered(self.terms())];
        let elsewhere = self.terms().all(elsewhere);
        self.circuit.read_beyond.extend((elsewhere != Term::FALSE).then_some(item));
        let key = format!("row of {}", self.circuit.names[item.index()]);
        let rows: Arguments = named.iter().map(|(_, name)| name.term).collect();
        let asked = Datum::new(Type::Bool, result.asked);
        result.asked = self.free_where(elsewhere, &key, &rows, asked).term;
        result.value = self.free_where(elsewhere, &key, &rows, result.value);
        result
    }

    /// `exact`, but any value at all where `free` holds. Its name and `of` tell it from others.
    pub(super) fn free_where(
        &mut self,
        free: Term,
        name: &str,
        of: &[Term],
        exact: Datum,
    ) -> Datum {
        if free == Term::FALSE {
            return exact;
        }
        let mut any = |ty, term| {
            let arguments = [free, term].iter().chain(of).copied().collect();
            self.outside_value(name, Origin::Free, ty, arguments, free)
        };
        let code = if exact.code.is_blank() { exact.code } else { any(Type::Text, exact.code) };
        let anything = Datum { term: any(exact.ty, exact.term), code, ty: exact.ty };
        Datum::choose(free, anything, exact, self.terms())
    }

    pub(super) fn aggregate(
        &mut self,
        how: &Aggregate,
        over: ItemId,
        value: &'f Expr,
        filter: Option<&'f Expr>,
        at: &Context,
        blanks: Blanks,
    ) -> Datum {
        let outer = std::mem::take(&mut self.readings);
        let Rows { mut each, beyond } = self.rows(over, at);
        let entered: Vec<Term> = each.iter().map(|&(_, entered)| entered).collect();
        for (at, counts) in &mut each {
            let kept = filter.map_or(Term::TRUE, |filter| self.holds(filter, at));
            *counts = self.terms().and(*counts, kept);
        }
        let exact = match how {
            Aggregate::Count | Aggregate::Any | Aggregate::All => {
                self.quantify(how, value, &each, blanks)
            }
            Aggregate::Join(separator) => self.join(separator, value, &each),
            Aggregate::Sum | Aggregate::Min | Aggregate::Max => {
                self.summarise(how, over, value, &each)
            }
        };
        self.readings = outer;
        // Counting every row gives the loop's own count, however many are unrolled.
        if *how == Aggregate::Count
            && let Some(so_far) = self.roster(over, at).and_then(|roster| roster.rows_so_far)
            && let Some(&is_generic) = entered.last()
            && exact.term == self.terms().count_of(entered)
        {
            return Datum::new(Type::Number, self.terms().choose(is_generic, so_far, exact.term));
        }
        let free = self.free_where(beyond, &format!("{how:?}"), &[], exact);
        // More rows can only add to a count, and only make `any` true or `all` false.
        let terms = self.terms();
        let term = match how {
            _ if beyond == Term::FALSE => exact.term,
            Aggregate::Count => {
                let whole = terms.apply(Function::Floor, &[free.term]);
                let is_more = terms.compare(Order::Less, exact.term, whole);
                let is_more = terms.and(beyond, is_more);
                terms.choose(is_more, whole, exact.term)
            }
            Aggregate::Any => terms.or(exact.term, free.term),
            Aggregate::All => terms.and(exact.term, free.term),
            _ => free.term,
        };
        Datum::new(exact.ty, term)
    }

    fn quantify(
        &mut self,
        how: &Aggregate,
        test: &'f Expr,
        rows: &[(Context, Term)],
        blanks: Blanks,
    ) -> Datum {
        let all = *how == Aggregate::All;
        let hits = rows.iter().map(|(at, counts)| {
            let holds = self.operand(test, at, blanks).term;
            self.terms().and(*counts, holds.is(!all))
        });
        let hits: Vec<Term> = hits.collect();
        match how {
            Aggregate::Count => Datum::new(Type::Number, self.terms().count_of(hits)),
            _ => Datum::new(Type::Bool, self.terms().any(hits).is(!all)),
        }
    }

    fn join(&mut self, separator: &str, value: &'f Expr, rows: &[(Context, Term)]) -> Datum {
        let separator = self.terms().text(separator);
        let (mut parts, mut started) = (Arguments::from_elem(Term::NO_TEXT, 1), Term::FALSE);
        for (at, counts) in rows {
            let text = self.value(value, at).spelt(self.terms());
            let terms = self.terms();
            let follows = terms.and(started, *counts);
            parts.push(terms.choose(follows, separator, Term::NO_TEXT));
            parts.push(terms.choose(*counts, text, Term::NO_TEXT));
            started = terms.or(started, *counts);
        }
        Datum::new(Type::Text, self.terms().apply(Function::Concat, &parts))
    }

    fn summarise(
        &mut self,
        how: &Aggregate,
        over: ItemId,
        value: &'f Expr,
        rows: &[(Context, Term)],
    ) -> Datum {
        let roster = self.form.roster(over);
        let nothing =
            if *how == Aggregate::Sum { self.terms().number(0.0) } else { Term::NO_NUMBER };
        let (mut numbers, mut gaps, mut ty) =
            (Arguments::from_elem(nothing, 1), Vec::new(), Type::Number);
        for (at, counts) in rows {
            self.readings.clear();
            let value = self.value(value, at);
            ty = types::numeric(value.ty);
            let in_row =
                |reading: &&Reading| self.rosters_around[reading.item.index()].contains(&roster);
            let mut gap: Vec<Term> =
                self.readings.iter().filter(in_row).map(|reading| reading.asked).collect();
            let terms = self.terms();
            let number = value.number(terms);
            let answered = terms.answered(number);
            let adds = terms.and(*counts, answered);
            numbers.push(terms.choose(adds, number, nothing));
            gap.extend([*counts, !answered]);
            gaps.push(terms.all(gap));
        }
        let terms = self.terms();
        let result = match how {
            Aggregate::Min => terms.apply(Function::Least, &numbers),
            Aggregate::Max => terms.apply(Function::Greatest, &numbers),
            _ => {
                ty = Type::Number;
                numbers
                    .iter()
                    .fold(nothing, |sum, &number| terms.arithmetic(Arithmetic::Add, sum, number))
            }
        };
        let has_gap = terms.any(gaps);
        Datum::new(ty, terms.choose(has_gap, Term::NO_NUMBER, result))
    }
}
