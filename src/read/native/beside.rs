//! Rules files, which go with a questionnaire of any format.

use super::Reader;
use super::expression::Scope;
use crate::model::{Allowance, Item, Kind, Rule, Type};
use crate::read::ReadError;
use crate::read::syntax::Fault;
use crate::read::xml::Element;

impl Reader<'_> {
    pub(super) fn allowances(&mut self, root: &Element<'_>) -> Result<(), ReadError> {
        for element in root.children("allow") {
            let list = self.required(element, "rule")?;
            let items = match element.attribute("item") {
                None => vec![None],
                Some(name) => {
                    let all = self.names.all(name.text.trim()).to_vec();
                    if all.is_empty() {
                        let fault = self.find(name.text.trim(), name.span, None, |_| true);
                        self.report(fault, &Scope::default());
                    }
                    all.into_iter().map(Some).collect()
                }
            };
            for rule in self.rules_in(list)? {
                let allowances = items.iter().map(|&item| Allowance { rule, item });
                self.form.allowances.extend(allowances);
            }
        }
        Ok(())
    }

    pub(super) fn universes(&mut self, root: &Element<'_>) -> Result<(), ReadError> {
        for element in root.children("universe") {
            let (name, is) = (self.required(element, "question")?, self.required(element, "is")?);
            let found =
                self.find(name.text.trim(), name.span, None, Item::is_shown).and_then(|id| {
                    let message = format!("`{}` is not a question or a statement", name.text);
                    self.form[id].is_shown().then_some(id).ok_or(Fault::new(
                        Rule::BrokenReference,
                        name.span,
                        message,
                    ))
                });
            let Some(id) = self.report(found, &Scope::default()) else { continue };
            let universe = Some(self.expression(is, &self.scope_of(id), Type::Bool));
            match &mut self.form[id].kind {
                Kind::Question(question) => question.universe = universe,
                Kind::Statement(statement) => statement.universe = universe,
                _ => {}
            }
        }
        Ok(())
    }
}
