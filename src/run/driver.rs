//! A program that works the real instrument.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel, sync_channel};
use std::time::{Duration, Instant};

use super::{Reply, Request, shell};

/// A longer line is not a reply.
const LONGEST_LINE: u64 = 16 << 20;
/// How long a driver has to tidy up once its input ends.
const GRACE: Duration = Duration::from_secs(2);

/// Gives one reply to each request, in order. Requests may be sent ahead.
pub trait Instrument {
    fn send(&mut self, requests: Vec<Request>);
    fn receive(&mut self) -> Result<Reply, DriverError>;
}

#[derive(Debug, thiserror::Error)]
pub enum DriverError {
    #[error("cannot start the driver: {0}")]
    Start(std::io::Error),
    #[error(
        "the driver gave no reply within {0:?}; it must flush its output after each line, and \
         --timeout allows it longer"
    )]
    Hung(Duration),
    #[error("the driver stopped before it replied ({0})")]
    Died(String),
    #[error(
        "the driver printed `{line}`, which is not a reply ({cause}); its own messages belong on \
         standard error"
    )]
    Rubbish { line: String, cause: String },
}

pub struct Driver {
    child: Child,
    /// See [`shell::prepare`].
    watcher: Option<Child>,
    requests: Option<Sender<Vec<Request>>>,
    replies: Receiver<Result<Reply, DriverError>>,
    patience: Duration,
    has_failed: bool,
}

impl Driver {
    /// Starts a command in the system's shell. It has `patience` for each reply.
    pub fn start(command: &str, patience: Duration) -> Result<Self, DriverError> {
        let (mut shell, watcher) = shell::prepare(command).map_err(DriverError::Start)?;
        shell.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = shell.spawn().map_err(DriverError::Start)?;
        // Either pipe can block for ever, so each has a thread.
        let ((requests, to_write), (read, replies)) = (channel(), sync_channel(1024));
        if let Some((input, output)) = child.stdin.take().zip(child.stdout.take()) {
            std::thread::spawn(move || write_all(input, to_write));
            std::thread::spawn(move || {
                let mut output = BufReader::new(output);
                std::iter::from_fn(|| next_reply(&mut output))
                    .try_for_each(|one| read.send(one).ok())
            });
        }
        Ok(Self { child, watcher, requests: Some(requests), replies, patience, has_failed: false })
    }

    /// How it ended, if it does so soon.
    fn ending(&mut self) -> Option<String> {
        let start = Instant::now();
        while start.elapsed() < GRACE {
            if let Some(status) = self.child.try_wait().ok()? {
                return Some(status.to_string());
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        None
    }
}

fn write_all(mut input: impl Write, batches: Receiver<Vec<Request>>) -> std::io::Result<()> {
    for batch in batches {
        let mut bytes = Vec::new();
        for request in &batch {
            serde_json::to_writer(&mut bytes, request)?;
            bytes.push(b'\n');
        }
        input.write_all(&bytes)?;
    }
    Ok(())
}

fn next_reply(output: &mut impl BufRead) -> Option<Result<Reply, DriverError>> {
    let mut bytes = Vec::new();
    let mut output = output.take(LONGEST_LINE);
    while bytes.trim_ascii().is_empty() {
        bytes.clear();
        output.read_until(b'\n', &mut bytes).ok().filter(|&count| count > 0)?;
    }
    Some(serde_json::from_slice(&bytes).map_err(|cause| {
        let text = String::from_utf8_lossy(&bytes);
        let line = text.chars().filter(|letter| !letter.is_control()).take(120).collect();
        DriverError::Rubbish { line, cause: cause.to_string() }
    }))
}

impl Instrument for Driver {
    fn send(&mut self, requests: Vec<Request>) {
        // If it has stopped reading, the missing reply will say so.
        _ = self.requests.as_ref().map(|channel| channel.send(requests));
    }

    fn receive(&mut self) -> Result<Reply, DriverError> {
        let reply = self.replies.recv_timeout(self.patience).unwrap_or_else(|why| match why {
            RecvTimeoutError::Timeout => Err(DriverError::Hung(self.patience)),
            RecvTimeoutError::Disconnected => {
                Err(DriverError::Died(self.ending().unwrap_or("it closed its output".into())))
            }
        });
        self.has_failed |= reply.is_err();
        reply
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        self.requests = None;
        if self.has_failed || self.ending().is_none() {
            _ = self.child.kill();
            _ = self.child.wait();
        }
        // Waiting closes its input first.
        _ = self.watcher.as_mut().map(Child::wait);
    }
}
