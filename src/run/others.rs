//! Other answers that a question might take.

use rustc_hash::FxHashMap;

use crate::circuit::{Circuit, Origin};
use crate::coverage::classes;
use crate::model::{AnswerType, ExprKind, ItemId, Type};
use crate::trace::{ADD_ROW, Interview, NO_MORE_ROWS, spelt};

pub struct Others {
    /// By question: its limits, and both sides of each threshold.
    edges: FxHashMap<ItemId, Vec<f64>>,
}

impl Others {
    pub fn new(circuit: &Circuit<'_>) -> Self {
        let (classes, mut edges) = (classes(circuit), FxHashMap::default());
        for (id, question) in
            circuit.form.items().filter_map(|(id, item)| Some((id, item.question()?)))
        {
            let cuts = classes.get(&id).into_iter().flatten().map(|class| class.high.floor());
            let mut own: Vec<f64> = cuts.collect();
            for limit in [&question.min, &question.max, &question.valid].into_iter().flatten() {
                limit.walk(&mut |expr| {
                    if let ExprKind::Number(limit) | ExprKind::Date(limit) = expr.kind {
                        own.extend([limit - 1.0, limit]);
                    }
                });
            }
            let mut own: Vec<f64> = own
                .iter()
                .filter(|cut| cut.is_finite())
                .flat_map(|cut| [*cut, cut + 1.0])
                .collect();
            own.sort_by(f64::total_cmp);
            own.dedup();
            edges.insert(id, own);
        }
        Self { edges }
    }

    /// For what is on the screen, with whether a choice could be nothing else. Not all are valid.
    pub fn at(&self, circuit: &Circuit<'_>, interview: &Interview<'_, '_>) -> (Vec<String>, bool) {
        let Some((prompt, slot)) =
            interview.prompt().and_then(|at| Some((at, circuit.slot(at.slot?))))
        else {
            return (vec![String::new()], true);
        };
        if matches!(slot.origin, Origin::AnotherRow(_)) {
            return (vec![NO_MORE_ROWS.into(), ADD_ROW.into()], true);
        }
        let mut all: Vec<String> = interview.offered().into_iter().map(|(code, _)| code).collect();
        match slot.answer.value_type() {
            Type::Text => all.extend((!slot.answer.is_choice()).then(|| "x".into())),
            ty => {
                let edges = self.edges.get(&prompt.item).into_iter().flatten().copied();
                let usual = if ty == Type::Number { 1.0 } else { circuit.setting.today.day() };
                all.extend(edges.chain([usual]).map(|edge| spelt(ty, edge)));
            }
        }
        all.push(String::new());
        (all, slot.answer == AnswerType::Single)
    }
}
