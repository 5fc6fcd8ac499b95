//! A command line, in the system's shell.

use std::io::Result;
use std::process::{Child, Command};

/// The command, and a process that ends it with all that it has started once its own input closes.
/// That also happens if this program is interrupted.
#[cfg(unix)]
pub fn prepare(line: &str) -> Result<(Command, Option<Child>)> {
    use std::os::unix::process::CommandExt;
    use std::process::Stdio;

    let [mut shell, mut watcher] = [line, "read -r _; kill -KILL 0"].map(|line| {
        let mut shell = Command::new("sh");
        shell.args(["-c", line]);
        shell
    });
    // The watcher leads a new group of processes, which only the command joins.
    let watcher = watcher.process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).spawn()?;
    shell.process_group(watcher.id().cast_signed());
    Ok((shell, Some(watcher)))
}

#[cfg(windows)]
pub fn prepare(line: &str) -> Result<(Command, Option<Child>)> {
    use std::os::windows::process::CommandExt;

    let mut shell = Command::new("cmd");
    // `cmd` does not read quotation marks as `arg` escapes them.
    shell.raw_arg(format!("/S /C \"{line}\""));
    Ok((shell, None))
}
