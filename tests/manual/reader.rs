//! Somebody who types what the manual shows.

use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use tempfile::TempDir;

use super::ROOT;
use super::page::{Shown, matches};

/// Makes the files of a reader's own that the reference pages speak of.
const OWN_FILES: &str = include_str!("own-files.sh");
/// Where the pages start a service. The tests use a free port instead.
const PORT: &str = "8000";

pub struct Reader {
    home: TempDir,
    folder: PathBuf,
    port: String,
    services: Vec<Child>,
}

impl Reader {
    pub fn with_a_clone() -> Self {
        let home = tempfile::tempdir().unwrap();
        let (folder, port, services) = (home.path().to_owned(), PORT.into(), Vec::new());
        let reader = Self { home, folder, port, services };
        let copy =
            "mkdir docs; for it in examples questionnaires drivers; do cp -R \"$ROOT/$it\" .; done";
        assert!(reader.shell(copy).status().unwrap().success());
        reader
    }

    pub fn with_own_files() -> Self {
        let mut reader = Self::with_a_clone();
        reader.run(OWN_FILES);
        reader
    }

    fn shell(&self, script: &str) -> Command {
        let built = Path::new(env!("CARGO_BIN_EXE_routeproof")).parent().unwrap();
        let path = format!("{}:{}", built.display(), std::env::var("PATH").unwrap());
        let mut shell = Command::new("sh");
        shell.arg("-ec").arg(format!("exec 2>&1\n{script}"));
        shell.current_dir(&self.folder).stdin(Stdio::null());
        shell.env("PATH", path).env("ROOT", ROOT).env("NO_COLOR", "1");
        shell
    }

    /// All that it prints. Finding errors is a job done.
    pub fn run(&mut self, command: &str) -> String {
        let ran = self.shell(command).output().unwrap();
        let printed = String::from_utf8(ran.stdout).unwrap();
        let has_findings = ran.status.code() == Some(1) && command.starts_with("routeproof ");
        assert!(ran.status.success() || has_findings, "`{command}` failed:\n{printed}");
        printed
    }

    pub fn follow(&mut self, page: &str, commands: &[Shown]) {
        for Shown { command, output } in commands {
            println!("{page}: {command}");
            if let Some(folder) = command.strip_prefix("cd ") {
                self.folder.push(folder);
            } else if let Some(service) = command.strip_suffix('&') {
                self.start(service);
            } else if let Some(shown) = output {
                let printed = self.run(command);
                assert!(matches(shown, &printed), "{page}: `{command}` prints:\n{printed}");
            } else {
                self.run(&self.adapted(command));
            }
        }
    }

    fn adapted(&self, command: &str) -> String {
        let command = command
            .replace("cargo run -- ", "routeproof ")
            .replace("~/", &format!("{}/", self.home.path().display()))
            .replace(&format!(":{PORT}"), &format!(":{}", self.port));
        if cfg!(debug_assertions) { with_few_respondents(&command) } else { command }
    }

    fn start(&mut self, service: &str) {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        self.port = address.port().to_string();
        let service = format!("exec {}", service.replace(PORT, &self.port));
        self.services.push(self.shell(&service).stdout(Stdio::null()).spawn().unwrap());
        while TcpStream::connect(address).is_err() {
            let ended = self.services.last_mut().unwrap().try_wait().unwrap();
            assert!(ended.is_none(), "`{service}` has ended");
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

/// Keeps an unoptimised build quick. `.ci/run` also runs the commands as they stand.
fn with_few_respondents(command: &str) -> String {
    match command.split_once(" -n ") {
        Some((before, after)) => {
            format!("{before} -n 100{}", after.trim_start_matches(|c: char| c.is_ascii_digit()))
        }
        None if command.contains("--data") || command.contains("--help") => command.into(),
        None => command.replace("routeproof report ", "routeproof report -n 100 "),
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        for service in &mut self.services {
            _ = service.kill();
            _ = service.wait();
        }
    }
}
