use clap::Args;
use routeproof::Result;

use super::{Status, terminal};

/// Say what a finding means and how to fix it
#[derive(Debug, Args)]
#[command(after_help = "Example:
  routeproof explain dead-end")]
pub struct Arguments {
    /// The name in brackets after `error` or `warning`. Without it, all rules are listed
    rule: Option<String>,
    /// Print every rule, as Markdown
    #[arg(long, conflicts_with = "rule")]
    all: bool,
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let text = match arguments.rule {
        None if arguments.all => routeproof::rule_reference()?,
        None => routeproof::rule_list(),
        Some(rule) => routeproof::explain(&rule, terminal::style(None))?,
    };
    terminal::print(text).map(|()| Status::Fine)
}
