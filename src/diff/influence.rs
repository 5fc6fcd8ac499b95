//! Which items bear on which, as they are written.

use crate::model::{Item, ItemId, Kind, Passes, Questionnaire, Site};

/// Whether an expression judges answers, or else routes. `None` if it does neither.
pub fn judges(item: &Item, site: Site) -> Option<bool> {
    match site {
        Site::Universe | Site::Wording(_) | Site::Fill => None,
        Site::Required | Site::Valid | Site::Test | Site::Stops | Site::Bound => Some(true),
        Site::Filter | Site::Choice(_) => Some(item.question().is_some()),
        _ => Some(false),
    }
}

/// By item: the items that it reads or is set by, each with whether that is to judge an answer.
pub fn sources(form: &Questionnaire) -> Vec<Vec<(ItemId, bool)>> {
    let mut all = vec![Vec::new(); form.item_count()];
    for (id, item) in form.items() {
        let own = &mut all[id.index()];
        for (site, expr) in form.expressions(id) {
            let Some(judging) = judges(item, site) else { continue };
            own.extend(expr.reads().into_iter().map(|(read, _)| (read, judging)));
        }
        match &item.kind {
            Kind::Set { target, .. } => all[target.index()].push((id, false)),
            Kind::Question(question) => own.extend(question.rows.iter().map(|of| (of.over, true))),
            Kind::Loop(repeat) => {
                if let Passes::Rows(source) | Passes::Ticked(source) = repeat.passes {
                    own.push((source, false));
                }
            }
            _ => {}
        }
    }
    all
}

/// By item: whether what it holds can change what is later shown or accepted.
pub fn mattering(form: &Questionnaire) -> Vec<bool> {
    let (sources, mut matters) = (sources(form), vec![false; form.item_count()]);
    let mut open: Vec<ItemId> = Vec::new();
    for (id, item) in form.items() {
        match &item.kind {
            Kind::Compute(_) | Kind::Set { .. } | Kind::Invariant(_) => {}
            Kind::Question(question)
                if question.locked.is_none()
                    && item.jumps().next().is_none()
                    && sources[id.index()].iter().all(|&(_, judging)| !judging) =>
            {
                open.extend(sources[id.index()].iter().map(|&(source, _)| source));
            }
            _ => open.push(id),
        }
    }
    while let Some(id) = open.pop() {
        if !std::mem::replace(&mut matters[id.index()], true) {
            open.extend(sources[id.index()].iter().map(|&(source, _)| source));
        }
    }
    matters
}
