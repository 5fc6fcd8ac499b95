//! Completions and the man page, both made from the options.

use clap::{Args, CommandFactory};
use clap_complete::Shell;
use clap_mangen::roff::{Roff, roman};
use routeproof::{Error, ErrorKind, Result};

use super::{Cli, Status, terminal};

/// Print the script with which a shell completes commands and options
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  routeproof completions bash > routeproof.bash
  routeproof completions zsh > _routeproof")]
pub struct Completions {
    shell: Shell,
}

/// Print the man page
#[derive(Debug, Args)]
#[command(after_help = "Example:
  routeproof man > routeproof.1")]
pub struct Man;

pub fn completions(arguments: &Completions) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut Cli::command(), "routeproof", &mut script);
    terminal::print(script).map(|()| Status::Fine)
}

pub fn man() -> Result<Status> {
    let page = page().map_err(|error| Error::new(ErrorKind::Output, error))?;
    terminal::print(page).map(|()| Status::Fine)
}

/// One page, with a section for each command.
fn page() -> std::io::Result<Vec<u8>> {
    let (mut whole, mut page) = (Cli::command().disable_help_subcommand(true), Vec::new());
    whole.build();
    let man = clap_mangen::Man::new(whole.clone());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_options_section(&mut page)?;
    verbatim(Roff::new().control("SH", ["DESCRIPTION"]), &whole).to_writer(&mut page)?;
    for command in whole.get_subcommands() {
        let title = format!("ROUTEPROOF {}", command.get_name().to_uppercase());
        let about = command.get_about().map(ToString::to_string).unwrap_or_default();
        Roff::new().control("SH", [&*title]).text([roman(about)]).to_writer(&mut page)?;
        let (man, mut parts) = (clap_mangen::Man::new(command.clone()), Vec::new());
        man.render_synopsis_section(&mut parts)?;
        man.render_options_section(&mut parts)?;
        page.extend(String::from_utf8_lossy(&parts).replace("\n.SH ", "\n.SS ").bytes());
        verbatim(Roff::new().control("SS", ["USE"]), command).to_writer(&mut page)?;
    }
    Ok(page)
}

/// A command's examples, with their lines as they are.
fn verbatim<'a>(roff: &'a mut Roff, command: &clap::Command) -> &'a mut Roff {
    let text = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    roff.control("nf", []).text([roman(text)]).control("fi", [])
}
