//! Finding items by what they are called.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::model::{Item, ItemId, Kind, Questionnaire, Rule, Span};
use crate::read::suggestion::meant;
use crate::read::syntax::Fault;

#[derive(Default)]
pub struct Names {
    /// Names and paths, each with its items in document order.
    items: FxHashMap<String, SmallVec<[ItemId; 1]>>,
    /// Whether a name that several items have is refused, rather than taken for the latest of them.
    must_be_unique: bool,
}

impl Names {
    /// For a file beside a questionnaire, which has no place in it to settle a name used twice.
    pub fn of(form: &Questionnaire) -> Self {
        let mut names = Self { must_be_unique: true, ..Self::default() };
        for (id, item) in form.items().filter(|(_, item)| !matches!(item.kind, Kind::Set { .. })) {
            names.add(&item.name, id);
            names.add(item.path.as_deref().unwrap_or_default(), id);
        }
        names
    }

    pub fn add(&mut self, name: &str, id: ItemId) {
        let items = self.items.entry(name.to_owned()).or_default();
        if !name.is_empty() && items.last() != Some(&id) {
            items.push(id);
        }
    }

    /// Everything that is called `name`.
    pub fn all(&self, name: &str) -> &[ItemId] {
        self.items.get(name).map_or(&[], |items| items)
    }

    /// Of several items with the name, those that `fit` come first.
    pub fn find(
        &self,
        form: &Questionnaire,
        (name, span): (&str, Span),
        from: Option<ItemId>,
        fits: impl Fn(&Item) -> bool,
    ) -> Result<ItemId, Fault> {
        let all = self.all(name);
        let fitting = |id: &&ItemId| fits(&form[**id]);
        let mut rivals = all.iter().filter(fitting);
        if self.must_be_unique
            && let (Some(first), Some(_)) = (rivals.next(), rivals.next())
        {
            let fault = Fault::new(
                Rule::BrokenReference,
                span,
                format!("several items are called `{name}`"),
            );
            return Err(match &form[*first].path {
                Some(path) => fault.help(format!("write the path, such as `{path}`, in backticks")),
                None => fault,
            });
        }
        let (before, after) = all.split_at(all.partition_point(|&id| Some(id) <= from));
        let found = before.iter().rfind(fitting).or_else(|| after.iter().find(fitting));
        found.or(all.first()).copied().ok_or_else(|| {
            Fault::new(Rule::BrokenReference, span, format!("nothing is called `{name}`"))
                .suggest(meant(form, name, fits))
        })
    }
}
