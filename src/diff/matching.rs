//! Which item of the old questionnaire is which of the new.

use std::mem::discriminant;

use rustc_hash::{FxHashMap, FxHashSet};

use super::order::numbered;
use super::{Both, NEW, OLD};
use crate::model::{Item, ItemId, Kind, Questionnaire, nearest};

#[derive(Debug)]
pub struct Matching {
    /// The old one has its items under their new names.
    pub forms: Both<Questionnaire>,
    /// The new questionnaire with the choices of both, followed by what only the old one has.
    pub form: Questionnaire,
    /// Each renamed item, with its old name.
    pub renamed: Vec<(ItemId, String)>,
    /// By old item.
    places: Vec<ItemId>,
    /// By item of `form`.
    old_items: Vec<Option<ItemId>>,
}

#[derive(Debug, thiserror::Error)]
#[error("the {version} questionnaire has no `{name}`{}", nearest.as_ref().map(|name| format!("; did you mean `{name}`?")).unwrap_or_default())]
pub struct UnknownName {
    version: &'static str,
    name: String,
    nearest: Option<String>,
}

impl Matching {
    /// Items match by name. `renames` has old names, each with its new one.
    pub fn new(
        mut forms: Both<Questionnaire>,
        renames: &[(String, String)],
    ) -> Result<Self, UnknownName> {
        let find = |side: usize, name: &String| {
            forms[side].find(name).ok_or_else(|| UnknownName {
                version: ["old", "new"][side],
                name: name.clone(),
                nearest: nearest(name, forms[side].items().map(|(_, item)| item.name.as_str()))
                    .map(Into::into),
            })
        };
        let mut seen = FxHashSet::default();
        let renames = renames.iter().filter(|&(old, new)| old != new && seen.insert((old, new)));
        let pairs = renames.map(|(old, new)| Ok((find(OLD, old)?, find(NEW, new)?)));
        let mut renamed = Vec::new();
        for (old, new) in pairs.collect::<Result<Vec<_>, _>>()? {
            let Item { name, path, .. } = forms[NEW][new].clone();
            forms[OLD][old].path = path;
            renamed.push((new, std::mem::replace(&mut forms[OLD][old].name, name)));
        }
        let by_key: FxHashMap<_, _> = keys(&forms[NEW]).collect();
        let mut form = forms[NEW].clone();
        let (mut places, mut old_items) = (Vec::new(), vec![None; form.item_count()]);
        for (key, id) in keys(&forms[OLD]) {
            let old = &forms[OLD][id];
            let place = by_key.get(&key).copied().unwrap_or_else(|| {
                old_items.push(None);
                form.add(None, Item { children: Vec::new(), ..old.clone() })
            });
            if let (Kind::Question(both), Some(old)) = (&mut form[place].kind, old.question()) {
                let codes: FxHashSet<_> = both.choices.iter().map(|c| &c.code).collect();
                let lost = old.choices.iter().filter(|choice| !codes.contains(&choice.code));
                let choices = both.choices.iter().chain(lost).cloned().collect();
                (both.choices, both.decimals) = (choices, both.decimals.max(old.decimals));
                both.step = both.step.filter(|_| both.step == old.step);
            }
            old_items[place.index()] = Some(id);
            places.push(place);
        }
        Ok(Self { forms, form, renamed, places, old_items })
    }

    /// Where an item of one side is in [`Matching::form`].
    pub fn place(&self, side: usize, item: ItemId) -> ItemId {
        if side == OLD { self.places[item.index()] } else { item }
    }

    /// What an item of [`Matching::form`] is on each side.
    pub fn pair(&self, item: ItemId) -> Both<Option<ItemId>> {
        let is_in_new = item.index() < self.forms[NEW].item_count();
        [self.old_items[item.index()], is_in_new.then_some(item)]
    }
}

/// An item without a name is known by its kind, and the last name before it.
fn keys(form: &Questionnaire) -> impl Iterator<Item = (impl std::hash::Hash + Eq + use<>, ItemId)> {
    let (mut number, mut last) = (numbered(), String::new());
    form.items().zip(form.column_names()).map(move |((id, item), name)| {
        let is_named = !name.is_empty();
        if is_named {
            last = name;
        }
        let kind = (!item.has_value()).then(|| discriminant(&item.kind));
        (number((last.clone(), is_named, kind)), id)
    })
}
