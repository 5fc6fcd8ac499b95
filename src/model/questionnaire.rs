//! A whole questionnaire: its items in document order.

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;

use super::{Expr, Finding, Item, ItemId, Kind, Passes, Rule, Sources};

#[derive(Clone, Debug, Default)]
pub struct Questionnaire {
    pub name: String,
    pub title: String,
    /// What ODK submissions must quote.
    pub version: Option<String>,
    /// The language of the texts that were read, and all that the file has.
    pub language: Option<String>,
    pub languages: Vec<String>,
    pub evaluation: Evaluation,
    pub on_back: OnBack,
    /// Findings accepted in a rules file.
    pub allowances: Vec<Allowance>,
    /// What the reader found wrong. A broken expression stands in the items as an unknown value.
    pub findings: Vec<Finding>,
    /// Finished interviews that the real instrument may route otherwise. Generated respondents avoid
    /// them where they can.
    pub uncertain: Vec<Expr>,
    pub sources: Sources,
    items: Vec<Item>,
    top: Vec<ItemId>,
}

/// When conditions and computed values are worked out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Evaluation {
    /// Once, when the interview gets there.
    #[default]
    InOrder,
    /// Whenever what they read changes, as in a spreadsheet. They may read later answers, an item
    /// whose condition stops holding reads as blank, and the interview goes back for questions that
    /// a later answer reveals. Such a questionnaire has no jumps.
    Live,
}

/// What the fielded instrument does with answers that fall off the route after going back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OnBack {
    #[default]
    Clear,
    Keep,
}

#[derive(Clone, Debug)]
pub struct Allowance {
    pub rule: Rule,
    /// `None` accepts the rule's findings everywhere.
    pub item: Option<ItemId>,
}

/// Which of an item's expressions one is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Site {
    Condition,
    /// The condition of the item's nth jump, counting those on choices.
    Jump(usize),
    /// The condition of the nth choice.
    Choice(usize),
    Filter,
    Required,
    Valid,
    Bound,
    Locked,
    Stops,
    /// A computed, set or default value, or a row's code.
    Value,
    /// A check's or a rule's test.
    Test,
    Count,
    Until,
    Universe,
    Wording(usize),
    Fill,
}

impl Questionnaire {
    /// The first column of the data layout.
    pub const ID_COLUMN: &str = "respondent_id";

    /// Appends an item. Items must be added in document order, a parent before its children.
    pub fn add(&mut self, parent: Option<ItemId>, item: Item) -> ItemId {
        let id = ItemId(self.items.len() as u32);
        self.items.push(Item { parent, ..item });
        match parent {
            Some(parent) => self[parent].children.push(id),
            None => self.top.push(id),
        }
        id
    }

    /// For a reader that starts again.
    #[must_use]
    pub fn without_items(self) -> Self {
        Self {
            items: Vec::new(),
            top: Vec::new(),
            findings: Vec::new(),
            uncertain: Vec::new(),
            ..self
        }
    }

    pub fn item_count(&self) -> usize {
        self.items.len()
    }

    pub fn items(&self) -> impl DoubleEndedIterator<Item = (ItemId, &Item)> + Clone {
        self.items.iter().enumerate().map(|(index, item)| (ItemId(index as u32), item))
    }

    /// The items directly inside `parent`, or at the top.
    pub fn children(&self, parent: Option<ItemId>) -> &[ItemId] {
        parent.map_or(&self.top, |parent| &self[parent].children)
    }

    /// The first item with this name or path.
    pub fn find(&self, name: &str) -> Option<ItemId> {
        let mut items = self.items();
        items
            .find(|(_, item)| item.name == name || item.path.as_deref() == Some(name))
            .map(|(id, _)| id)
    }

    /// Each item's name in the data layout: its path if another column has the same name.
    pub fn column_names(&self) -> Vec<String> {
        let mut uses: FxHashMap<&str, usize> = FxHashMap::from_iter([(Self::ID_COLUMN, 1)]);
        for item in self.items.iter().filter(|item| item.has_value()) {
            *uses.entry(&item.name).or_default() += 1;
        }
        let mut taken: FxHashMap<&str, usize> = FxHashMap::from_iter([(Self::ID_COLUMN, 1)]);
        let names = self.items.iter().map(|item| {
            if !item.has_value() || uses[item.name.as_str()] == 1 {
                return item.name.clone();
            }
            let name = item.path.as_ref().unwrap_or(&item.name);
            let nth = taken.entry(name).and_modify(|nth| *nth += 1).or_insert(1);
            if *nth == 1 { name.clone() } else { format!("{name}#{nth}") }
        });
        names.collect()
    }

    /// The items around one, innermost first.
    pub fn ancestors(&self, id: ItemId) -> impl Iterator<Item = ItemId> {
        std::iter::successors(self[id].parent, |&parent| self[parent].parent)
    }

    /// The last item inside one, or the item itself.
    pub fn last_inside(&self, id: ItemId) -> ItemId {
        self[id].children.last().map_or(id, |&last| self.last_inside(last))
    }

    /// Whether an item, or anything inside it, can be shown.
    pub fn shows_anything(&self, id: ItemId) -> bool {
        (id.0..=self.last_inside(id).0).any(|inner| self[ItemId(inner)].is_shown())
    }

    /// Whether `inner` is `outer` or lies inside it.
    pub fn encloses(&self, outer: ItemId, inner: ItemId) -> bool {
        (outer..=self.last_inside(outer)).contains(&inner)
    }

    /// The loop that made the rows which a loop passes over: itself, unless it is a second pass.
    pub fn roster(&self, id: ItemId) -> ItemId {
        match self[id].as_loop().map(|repeat| &repeat.passes) {
            Some(&Passes::Rows(first)) if first < id => self.roster(first),
            _ => id,
        }
    }

    /// The rosters that give an item one instance per row, outermost first.
    pub fn rosters_around(&self, id: ItemId) -> Vec<ItemId> {
        let loops = self.ancestors(id).filter(|&around| self[around].as_loop().is_some());
        let mut rosters: Vec<_> = loops.map(|around| self.roster(around)).collect();
        rosters.reverse();
        rosters
    }

    /// Every expression on an item.
    pub fn expressions(&self, id: ItemId) -> Vec<(Site, &Expr)> {
        let item = &self[id];
        let mut all =
            vec![(Site::Condition, item.condition.as_ref()), (Site::Universe, item.universe())];
        match &item.kind {
            Kind::Question(question) => {
                all.extend([
                    (Site::Filter, question.filter.as_ref()),
                    (Site::Required, Some(&question.required)),
                    (Site::Valid, question.valid.as_ref()),
                    (Site::Bound, question.min.as_ref()),
                    (Site::Bound, question.max.as_ref()),
                    (Site::Locked, question.locked.as_ref()),
                    (Site::Value, question.default.as_ref()),
                    (Site::Value, question.rows.as_ref().and_then(|rows| rows.code.as_ref())),
                ]);
                let choices =
                    question.choices.iter().enumerate().filter(|(_, c)| c.condition.is_some());
                all.extend(choices.map(|(n, choice)| (Site::Choice(n), choice.condition.as_ref())));
            }
            Kind::Statement(statement) => {
                all.extend([
                    (Site::Value, Some(&statement.value)),
                    (Site::Stops, statement.stops.as_ref()),
                ]);
            }
            Kind::Compute(value) | Kind::Set { value, .. } => all.push((Site::Value, Some(value))),
            Kind::Check(check) => all.push((Site::Test, Some(&check.require))),
            Kind::Invariant(invariant) => all.push((Site::Test, Some(&invariant.test))),
            Kind::Loop(repeat) => {
                all.push((Site::Filter, repeat.filter.as_ref()));
                match &repeat.passes {
                    Passes::Count(count) => all.push((Site::Count, Some(count))),
                    Passes::Until(until) => all.push((Site::Until, Some(until))),
                    _ => {}
                }
            }
            Kind::Section { .. } | Kind::Split | Kind::Branch | Kind::Goto(_) => {}
        }
        all.extend(
            item.jumps().enumerate().map(|(n, (_, jump))| (Site::Jump(n), jump.condition.as_ref())),
        );
        for (n, wording) in item.wordings().iter().enumerate() {
            all.push((Site::Wording(n), wording.condition.as_ref()));
            all.extend(wording.fills().map(|fill| (Site::Fill, Some(fill))));
        }
        all.into_iter().filter_map(|(site, expr)| Some((site, expr?))).collect()
    }
}

impl Index<ItemId> for Questionnaire {
    type Output = Item;

    fn index(&self, id: ItemId) -> &Item {
        &self.items[id.index()]
    }
}

impl IndexMut<ItemId> for Questionnaire {
    fn index_mut(&mut self, id: ItemId) -> &mut Item {
        &mut self.items[id.index()]
    }
}
