//! Runs the command and measures it.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_routeproof");
const ROUNDS: usize = 7;

/// A subcommand on a form, to be run in a folder.
pub fn command(folder: &Path, subcommand: &str, form: &Path) -> Command {
    let mut command = Command::new(PROGRAM);
    command.current_dir(folder).arg(subcommand).arg(form);
    command.stdout(Stdio::null()).stderr(Stdio::null());
    command
}

/// The wall time of a command that must do its job, whatever it finds.
pub fn once(command: &mut Command) -> f64 {
    let start = Instant::now();
    assert!(matches!(command.status().unwrap().code(), Some(0 | 1)), "{command:?}");
    start.elapsed().as_secs_f64()
}

/// Each command's shortest wall time in seconds. They take turns, so that load falls on all alike.
pub fn seconds<const N: usize>(mut commands: [&mut Command; N]) -> [f64; N] {
    let mut best = [f64::INFINITY; N];
    for _ in 0..ROUNDS {
        for (command, best) in commands.iter_mut().zip(&mut best) {
            *best = best.min(once(command));
        }
    }
    best
}

#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    /// The most that it was seen to hold. Only Linux tells.
    pub megabytes: f64,
}

/// `None` if the command had to be stopped after so many seconds.
pub fn cost(command: &mut Command, patience: f64) -> Option<Cost> {
    let (start, mut child, mut megabytes) = (Instant::now(), command.spawn().unwrap(), 0.0_f64);
    loop {
        let seconds = start.elapsed().as_secs_f64();
        if let Some(status) = child.try_wait().unwrap() {
            assert!(matches!(status.code(), Some(0 | 1)), "{command:?}");
            return Some(Cost { seconds, megabytes });
        } else if seconds > patience {
            child.kill().and_then(|()| child.wait()).unwrap();
            return None;
        }
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id()));
        let status = status.unwrap_or_default();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        let kilobytes = line.and_then(|line| line.trim_end_matches("kB").trim().parse().ok());
        megabytes = megabytes.max(kilobytes.unwrap_or(0.0) / 1024.0);
        std::thread::sleep(Duration::from_millis(1));
    }
}
