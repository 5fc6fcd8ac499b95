//! The edits behind a difference: the nearest to its item, among all that the item depends on.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::influence::{judges, sources};
use super::{Both, Difference, Kind, Matching, NEW, OLD};
use crate::convert::expression;
use crate::model::{Item, ItemId, Questionnaire, Site, Span, Target};
use crate::routing::{Gate, Gates};
use crate::trace::{Action, Trace};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edit {
    /// In [`Matching::form`].
    pub item: ItemId,
    /// Such as "condition". Empty if the item as a whole was added or removed.
    pub part: &'static str,
    /// Where it is written on each side, and how the native format spells it.
    pub versions: Both<Option<(Span, String)>>,
}

/// By the name of each part of an item: whether it judges answers, and its pieces.
type Parts = BTreeMap<(&'static str, bool), Vec<(Span, String)>>;

fn parts(form: &Questionnaire, id: ItemId) -> Parts {
    let (item, mut parts) = (&form[id], Parts::new());
    for (site, expr) in form.expressions(id) {
        let Some(judging) = judges(item, site) else { continue };
        let part = match site {
            Site::Condition => "condition",
            Site::Value if item.question().is_some() => "default",
            Site::Value => "calculation",
            Site::Count | Site::Until => "number of rows",
            Site::Locked => "read-only condition",
            Site::Filter | Site::Choice(_) => "filter",
            Site::Required => "need for an answer",
            Site::Valid | Site::Test | Site::Stops => "constraint",
            Site::Bound => "range",
            Site::Jump(_) | Site::Universe | Site::Wording(_) | Site::Fill => continue,
        };
        parts.entry((part, judging)).or_default().push((expr.span, expression(form, expr)));
    }
    for (choice, jump) in item.jumps() {
        let to = match jump.target {
            Target::Item(target) => form[target].name.as_str(),
            Target::Next(_) => "the next row",
            Target::End { .. } => "the end",
        };
        let when = jump.condition.as_ref().map(|test| format!(" if {}", expression(form, test)));
        let on = choice.map(|choice| format!(" on '{}'", choice.code));
        let words = format!("to {to}{}", on.or(when).unwrap_or_default());
        parts.entry(("jump", false)).or_default().push((jump.span, words));
    }
    if let Some(question) = item.question() {
        let codes = question.choices.iter().map(|choice| (choice.span, choice.code.clone()));
        parts.insert(("codes", true), codes.collect());
        let ty = format!("{:?}", question.answer).to_lowercase();
        parts.insert(("type", true), vec![(item.span, ty.split('(').take(1).collect())]);
    }
    let most = item.as_loop().and_then(|repeat| repeat.max);
    parts.extend(most.map(|most| (("most rows", false), vec![(item.span, most.to_string())])));
    let around =
        item.parent.map(|parent| form[parent].name.clone()).filter(|name| !name.is_empty());
    parts.extend(around.map(|name| (("section", false), vec![(item.span, name)])));
    parts
}

fn jumps_back(id: ItemId, item: &Item) -> bool {
    item.jumps().any(|(_, jump)| matches!(jump.target, Target::Item(target) if target <= id))
}

/// Whether the last step leads to a screen that has been passed before.
fn comes_round(trace: &Trace) -> bool {
    let next = trace.steps.last().filter(|last| last.action != Action::Refused);
    let next = next.and_then(|last| last.next.as_ref());
    trace.steps.iter().any(|step| Some(&step.question) == next)
}

pub struct Blame<'m> {
    matching: &'m Matching,
    gates: Both<Gates<'m>>,
    sources: Both<Vec<Vec<(ItemId, bool)>>>,
    /// The items that jump back, on either side.
    returns: Vec<ItemId>,
    edits: FxHashMap<(ItemId, bool), Vec<Edit>>,
}

impl<'m> Blame<'m> {
    pub fn new(matching: &'m Matching) -> Self {
        let forms = matching.forms.each_ref();
        let (gates, sources) = (forms.map(Gates::new), forms.map(sources));
        let returns = matching.form.items().map(|(id, _)| id).filter(|&id| {
            let mut sides = matching.pair(id).into_iter().zip(forms);
            sides.any(|(own, form)| own.is_some_and(|own| jumps_back(own, &form[own])))
        });
        Self { matching, gates, sources, returns: returns.collect(), edits: FxHashMap::default() }
    }

    /// An item's edits to what it accepts, or else to the rest of it.
    pub fn own(&mut self, item: ItemId, judging: bool) -> &[Edit] {
        let matching = self.matching;
        self.edits.entry((item, judging)).or_insert_with(|| {
            let [Some(old), Some(new)] = matching.pair(item) else {
                let versions = [OLD, NEW].map(|side| {
                    let own = &matching.forms[side][matching.pair(item)[side]?];
                    Some((own.span, own.name.clone()))
                });
                return vec![Edit { item, part: "", versions }];
            };
            let both = [parts(&matching.forms[OLD], old), parts(&matching.forms[NEW], new)];
            let mut names: Vec<_> =
                both.iter().flat_map(Parts::keys).filter(|key| key.1 == judging).collect();
            names.sort_unstable();
            names.dedup();
            let edits = names.into_iter().map(|name| {
                let versions = [OLD, NEW].map(|side| {
                    let others: FxHashSet<_> = both[1 - side]
                        .get(name)
                        .into_iter()
                        .flatten()
                        .map(|(_, words)| words)
                        .collect();
                    let own =
                        both[side].get(name)?.iter().filter(|(_, words)| !others.contains(words));
                    let (spans, words): (Vec<Span>, Vec<String>) = own.cloned().unzip();
                    Some((*spans.first()?, words.join(", ")))
                });
                Edit { item, part: name.0, versions }
            });
            edits.filter(|edit| edit.versions != [None, None]).collect()
        })
    }

    /// What decides whether an item is on the route, outermost first, and then the item.
    fn gates(&self, item: ItemId) -> Vec<ItemId> {
        let sides =
            [NEW, OLD].into_iter().filter_map(|side| Some((side, self.matching.pair(item)[side]?)));
        let gates = sides.flat_map(|(side, own)| {
            let gates = self.gates[side].of(own).into_iter().map(Gate::item);
            gates.map(move |gate| self.matching.place(side, gate))
        });
        gates.filter(|&gate| gate != item).chain([item]).collect()
    }

    /// What an item reads to route, and perhaps to judge its answer too.
    fn reads(&self, item: ItemId, judging: bool) -> impl Iterator<Item = ItemId> {
        [OLD, NEW].into_iter().flat_map(move |side| {
            let own = self.matching.pair(item)[side].into_iter();
            let read = own.flat_map(move |own| &self.sources[side][own.index()]);
            let read = read.filter(move |&&(_, judges)| judging || !judges);
            read.map(move |&(read, _)| self.matching.place(side, read))
        })
    }

    fn edits_behind(&mut self, difference: &Difference) -> Vec<Edit> {
        let Difference { item, kind, .. } = *difference;
        let is_lone = self.matching.pair(item).contains(&None);
        let judging = matches!(kind, Kind::NewlyRefused | Kind::NoLongerRefused | Kind::Retyped);
        if kind == Kind::Reordered || (is_lone || judging) && !self.own(item, judging).is_empty() {
            return self.own(item, judging).to_vec();
        }
        let (returns, mut edits) = (self.returns.clone(), Vec::new());
        if difference.parting.iter().flat_map(|parting| &parting.traces).any(comes_round) {
            returns.iter().for_each(|&from| edits.extend_from_slice(self.own(from, false)));
        }
        for (starts, judged) in [(vec![item], judging.then_some(item)), (returns, None)] {
            if edits.is_empty() {
                edits = self.nearest(starts, judged);
            }
        }
        edits
    }

    /// To some items, or else to what they read, and so on.
    fn nearest(&mut self, mut layer: Vec<ItemId>, judged: Option<ItemId>) -> Vec<Edit> {
        let mut seen = FxHashSet::default();
        while !layer.is_empty() {
            let gates = layer.iter().flat_map(|&item| self.gates(item));
            let near: Vec<ItemId> = gates.filter(|&gate| seen.insert(gate)).collect();
            let edits: Vec<Edit> =
                near.iter().flat_map(|&near| self.own(near, false).to_vec()).collect();
            if !edits.is_empty() {
                return edits;
            }
            layer = near.iter().flat_map(|&near| self.reads(near, judged == Some(near))).collect();
            layer.retain(|read| !seen.contains(read));
        }
        Vec::new()
    }

    /// Blames each difference, and puts first those whose edits cause no earlier one.
    pub fn arrange(&mut self, differences: Vec<Difference>) -> Vec<Difference> {
        let (mut roots, mut followers): (Vec<Difference>, Vec<_>) = Default::default();
        let mut first_of: FxHashMap<Vec<Edit>, usize> = FxHashMap::default();
        for difference in differences {
            let edits = self.edits_behind(&difference);
            let first = *first_of.entry(edits.clone()).or_insert(roots.len());
            let is_own =
                edits.iter().any(|edit| edit.item == difference.item && edit.part != "jump");
            let is_behind = |root: &Difference| !is_own || root.item == difference.item;
            let follows = roots.get(first).is_some_and(is_behind) && !edits.is_empty();
            let follows = follows.then_some(first);
            let list = if follows.is_some() { &mut followers } else { &mut roots };
            list.push(Difference { edits, follows, ..difference });
        }
        roots.extend(followers);
        roots
    }
}
