//! Items, in two steps: all are declared first, so that any may be named from anywhere.

use super::Reader;
use super::expression::Scope;
use super::vocabulary::ITEMS;
use crate::model::{
    Check, Evaluation, ExprKind, Invariant, Item, ItemId, Kind, Located, Loop, Passes, Rule,
    Statement, Type,
};
use crate::read::limits::PASSES;
use crate::read::syntax::Fault;
use crate::read::xml::Element;
use crate::read::{ReadError, build};

/// Stands for an item until it is defined, and for good if it is too broken to run.
const NOTHING: Kind = Kind::Section { title: String::new(), page: false };

impl<'r> Reader<'r> {
    /// Adds the items inside `container`, and lists each with its element.
    pub(super) fn declare(
        &mut self,
        container: &'r Element<'r>,
        parent: Option<ItemId>,
        declared: &mut Vec<(ItemId, &'r Element<'r>)>,
    ) -> Result<(), ReadError> {
        let is_item =
            |element: &&Element<'_>| ITEMS.contains(&element.name) || container.name == "split";
        for element in container.elements().filter(is_item) {
            let item = self.bare_item(element)?;
            let is_block = !item.has_value();
            let id = self.form.add(parent, item);
            self.names.add(&self.form[id].name, id);
            for alias in ["path", "id"].into_iter().filter_map(|alias| element.get(alias)) {
                self.names.add(alias, id);
            }
            declared.push((id, element));
            if is_block {
                self.declare(element, Some(id), declared)?;
            }
        }
        Ok(())
    }

    fn bare_item(&self, element: &Element<'_>) -> Result<Item, ReadError> {
        let blank = ExprKind::Blank.at(element.span);
        let kind = match element.name {
            "question" | "input" | "random" => {
                Kind::Question(self.declare_question(element)?.into())
            }
            "statement" | "compute" => Kind::Compute(blank),
            "split" => self.split(element)?,
            "when" => self.required(element, "if").map(|_| Kind::Branch)?,
            "otherwise" => Kind::Branch,
            "loop" => Kind::Loop(self.declare_loop(element)?),
            _ => NOTHING,
        };
        let written = element.attribute("name");
        let name = written.filter(|_| element.name != "set").map_or("", |name| name.text.trim());
        let mut item = Item::new(name, written.map_or(element.span, |name| name.span), kind);
        if name.is_empty() && element.name == "statement" {
            item.name = format!("statement_{}", self.form.item_count() + 1);
        } else if name.is_empty() && item.has_value() {
            return Err(self.error(item.span, format!("`<{}>` needs a `name`", element.name)));
        }
        item.path = element.get("path").map(str::to_owned);
        item.allow =
            element.attribute("allow").map_or(Ok(Vec::new()), |list| self.rules_in(list))?;
        Ok(item)
    }

    fn split(&self, element: &Element<'_>) -> Result<Kind, ReadError> {
        if element.child("when").is_none() {
            return Err(self.error(element.span, "`<split>` needs at least one `<when if=\"…\">`"));
        }
        match element.elements().rev().skip(1).find(|branch| branch.name == "otherwise") {
            Some(early) => {
                Err(self.error(early.span, "`<otherwise>` must be the split's last branch"))
            }
            None => Ok(Kind::Split),
        }
    }

    fn declare_loop(&self, element: &Element<'_>) -> Result<Loop, ReadError> {
        let at_will = self.flag(element, "at-will")?;
        let how = self.one_of(element, &["count", "until", "over", "choices", "at-will"])?;
        let Some((how, _)) = how.filter(|_| at_will != Some(false)) else {
            return Err(self.error(element.span, "`<loop>` needs `count`, `until` or `over`"));
        };
        if matches!(how, "count" | "until") {
            self.required(element, "max").map_err(|error| {
                error.help("state the most passes that it can make, such as `max=\"12\"`")
            })?;
        }
        let expected = format!("a whole number from 1 to {PASSES}");
        let max = match element.get("max") {
            Some("none") => None,
            _ => self.number(element, "max", &expected, |max| (1..=PASSES).contains(max))?,
        };
        let title = self.caption(element, "title").unwrap_or_default();
        Ok(Loop { title, passes: Passes::AtWill, max, filter: None })
    }

    /// Settles what a loop passes over, on which the meaning of the names inside it depends.
    pub(super) fn link_loop(
        &mut self,
        id: ItemId,
        element: &'r Element<'r>,
    ) -> Result<(), ReadError> {
        let scope = self.scope_of(id);
        let is_repeatable = |item: &Item| {
            item.as_loop().is_some() || item.question().is_some_and(|q| q.answer.takes_several())
        };
        let over = element.attribute("over");
        let list = over.filter(|over| {
            let names_item = self
                .names
                .all(&over.text)
                .iter()
                .any(|&named| named != id && is_repeatable(&self.form[named]));
            !names_item && self.lists.contains_key(&*over.text)
        });
        let passes = if let Some(list) = list.or(element.attribute("choices")) {
            Some(Passes::List(
                list.text.to_string(),
                self.choices(element, Some(list), false, &scope)?,
            ))
        } else if let Some(choice) = element.child("choice") {
            return Err(self.error(choice.span, "only a loop over a list can have choices"));
        } else {
            let before = id.0.checked_sub(1).map(ItemId);
            let passes = over.map(|over| {
                let source = self.find(over.text.trim(), over.span, before, is_repeatable)?;
                self.passes_over(source, over, &scope)
            });
            passes.and_then(|passes| self.report(passes, &scope))
        };
        if let (Kind::Loop(repeat), Some(passes)) = (&mut self.form[id].kind, passes) {
            repeat.passes = passes;
        }
        Ok(())
    }

    fn passes_over(
        &self,
        source: ItemId,
        name: &Located<'_>,
        scope: &Scope,
    ) -> Result<Passes, Fault> {
        let fault = |problem| {
            Fault::new(Rule::BrokenReference, name.span, format!("`{}` {problem}", name.text))
        };
        self.need_rows(source, self.form.rosters_around(source), scope, name.span)?;
        match &self.form[source].kind {
            Kind::Question(question) if question.answer.is_choice() => Ok(Passes::Ticked(source)),
            Kind::Loop(_) if scope.rosters.contains(&self.form.roster(source)) => {
                Err(fault("is still running here, so it cannot have a second pass yet"))
            }
            Kind::Loop(_) if Some(source) < scope.item => Ok(Passes::Rows(source)),
            Kind::Loop(_) => Err(fault("has no rows yet: a second pass must come after it")),
            _ => Err(fault("is not a loop, a question with choices or a list")),
        }
    }

    pub(super) fn define(&mut self, id: ItemId, element: &'r Element<'r>) -> Result<(), ReadError> {
        let mut scope = self.scope_of(id);
        let for_each = element.attribute("for").map(|name| self.find_loop(name, &scope));
        let for_each = for_each.and_then(|found| self.report(found, &scope));
        if let Some(over) = for_each {
            scope.rosters.extend(self.form.rosters_around(over));
            scope.rosters.push(self.form.roster(over));
        }
        let gate = if element.name == "never" { "where" } else { "if" };
        self.form[id].condition = self.condition(element, gate, &scope);
        let kind = match element.name {
            "question" | "input" | "random" => self.question(id, element, &scope)?,
            "statement" => self.statement(element, &scope)?,
            "compute" => Kind::Compute(self.expression(
                self.required(element, "value")?,
                &scope,
                Type::Number,
            )),
            "set" => self.set(element, &scope)?,
            "check" => Kind::Check(Check {
                require: self.expression(self.required(element, "require")?, &scope, Type::Bool),
                hard: self
                    .keyword(element, "severity", &[("hard", true), ("soft", false)])?
                    .unwrap_or(true),
                wordings: self.wordings(element, &scope),
            }),
            "section" => Kind::Section {
                title: self.caption(element, "title").unwrap_or_default(),
                page: self.flag(element, "page")?.unwrap_or_default(),
            },
            "loop" => self.repeat(id, element, &scope),
            "goto" => self.jump(element, "to", &scope)?.map_or(NOTHING, Kind::Goto),
            "never" | "always" => {
                let never = element.name == "never";
                let test = self.required(element, if never { "if" } else { "require" })?;
                let faults_before = self.form.findings.len();
                let test = self.expression(test, &scope, Type::Bool);
                // With a part of it unknown, the rule would seem to be broken by some respondent.
                let is_whole = self.form.findings.len() == faults_before;
                if is_whole {
                    Kind::Invariant(Invariant { test, never, for_each })
                } else {
                    NOTHING
                }
            }
            _ => return Ok(()),
        };
        self.form[id].kind = kind;
        self.types.settle(self.form, id);
        Ok(())
    }

    fn statement(&mut self, element: &Element<'_>, scope: &Scope) -> Result<Kind, ReadError> {
        let value =
            element.attribute("value").map(|value| self.expression(value, scope, Type::Number));
        Ok(Kind::Statement(Statement {
            wordings: self.wordings(element, scope),
            value: value.unwrap_or(build::number(1.0, element.span)),
            stops: self.condition(element, "stops", scope),
            universe: self.condition(element, "universe", scope),
            jumps: self.jumps(element, scope)?,
        }))
    }

    fn set(&mut self, element: &Element<'_>, scope: &Scope) -> Result<Kind, ReadError> {
        let (name, value) = (self.required(element, "name")?, self.required(element, "value")?);
        let target = self.find(name.text.trim(), name.span, scope.item, Item::has_value).and_then(
            |target| {
                let fault = |problem| {
                    Fault::new(
                        Rule::BrokenReference,
                        name.span,
                        format!("`{}` {problem}", name.text),
                    )
                };
                if !self.form[target].has_value() {
                    return Err(fault("holds no value to set"));
                }
                if Some(target) > scope.item && self.form.evaluation == Evaluation::InOrder {
                    return Err(fault("comes later, and `set` writes only to an earlier name"));
                }
                self.need_rows(target, self.form.rosters_around(target), scope, name.span)
                    .map(|()| target)
            },
        );
        let Some(target) = self.report(target, scope) else { return Ok(NOTHING) };
        Ok(Kind::Set { target, value: self.value_for(target, value, scope) })
    }

    fn repeat(&mut self, id: ItemId, element: &Element<'_>, scope: &Scope) -> Kind {
        let in_row = scope.inside(self.form.roster(id));
        let count =
            element.attribute("count").map(|count| self.expression(count, scope, Type::Number));
        let until = self.condition(element, "until", &in_row);
        let filter = self.condition(element, "where", &in_row);
        let mut kind = self.form[id].kind.clone();
        if let Kind::Loop(repeat) = &mut kind {
            repeat.filter = filter;
            if let Some(passes) = count.map(Passes::Count).or(until.map(Passes::Until)) {
                repeat.passes = passes;
            }
        }
        kind
    }
}
