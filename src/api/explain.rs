//! `explain`: the documentation of the rules.

use super::{Error, Result, Style};
use crate::model::{Rule, nearest};
use crate::render::rules;

/// What the findings of a rule mean and how to fix them, with an example.
///
/// ```
/// let text = routeproof::explain("dead-end", routeproof::Style::default())?;
/// assert!(text.contains("[dead-end]"));
/// # Ok::<(), routeproof::Error>(())
/// ```
pub fn explain(rule: &str, style: Style) -> Result<String> {
    let Some(rule) = Rule::named(rule) else {
        let help = match nearest(rule, Rule::ALL.iter().map(|rule| rule.name())) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "`routeproof explain` lists them".into(),
        };
        return Err(Error::usage(format!("there is no rule `{rule}`; {help}")));
    };
    Ok(rules::explanation(rule, style.ink())?)
}

/// A line about each rule.
pub fn rule_list() -> String {
    rules::list()
}

/// Every rule's explanation, as Markdown.
pub fn rule_reference() -> Result<String> {
    Ok(rules::reference()?)
}
