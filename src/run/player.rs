//! The model as an instrument.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, BufWriter, Read, Write};

use super::{DriverError, Instrument, Model, Reply, Request};
use crate::trace::{Interview, Standing, TODAY};

pub struct Player<'a, 'f> {
    model: &'a Model<'f>,
    interview: Interview<'a, 'f>,
    waiting: VecDeque<Request>,
}

impl<'a, 'f> Player<'a, 'f> {
    pub fn new(model: &'a Model<'f>) -> Self {
        Self { model, interview: model.interview(), waiting: VecDeque::new() }
    }

    pub fn reply(&mut self, request: Request) -> Reply {
        let (interview, mut reply) = (&mut self.interview, Reply::default());
        let mut before = Some(interview.line());
        match request {
            Request::Start { today, mut given } => {
                given.extend((!today.is_empty()).then(|| (TODAY.into(), today)));
                interview.start(&given);
                before = None;
            }
            Request::Answer { question, answer } => {
                let is_shown = interview.prompt().is_some_and(|prompt| prompt.name == question);
                reply.refused = !is_shown || interview.answer(&answer).is_err();
            }
            Request::Back => _ = interview.back(),
        }
        match interview.standing() {
            Standing::At(prompt) => reply.question = Some(prompt.name.into()),
            Standing::Stuck(why) => reply.error = Some(why.to_string()),
            Standing::Finished => before = None,
        }
        // Each value is told as it is settled, and all of them at the end.
        let (computed, now) = (&self.model.computed, interview.line());
        let settled_by = |line| computed.partition_point(|one| one.from <= line);
        let first = before.filter(|&before| before <= now).map_or(0, settled_by);
        let told = computed[first..settled_by(now)].iter();
        reply.values.extend(told.map(|one| (one.name.clone(), interview.value(one.cell).into())));
        reply
    }

    /// Acts as a driver until the input ends.
    pub fn serve(&mut self, input: impl Read, output: impl Write) -> std::io::Result<()> {
        let (mut input, mut output) = (BufReader::new(input), BufWriter::new(output));
        let mut line = Vec::new();
        while input.read_until(b'\n', &mut line)? > 0 {
            let reply = match serde_json::from_slice(&line) {
                Ok(request) => self.reply(request),
                Err(cause) => {
                    Reply { error: Some(format!("not a request: {cause}")), ..Reply::default() }
                }
            };
            serde_json::to_writer(&mut output, &reply)?;
            output.write_all(b"\n")?;
            if !input.buffer().contains(&b'\n') {
                output.flush()?;
            }
            line.clear();
        }
        Ok(())
    }
}

impl Instrument for Player<'_, '_> {
    fn send(&mut self, requests: Vec<Request>) {
        self.waiting.extend(requests);
    }

    fn receive(&mut self) -> Result<Reply, DriverError> {
        let request = self
            .waiting
            .pop_front()
            .ok_or_else(|| DriverError::Died("nothing was asked".into()))?;
        Ok(self.reply(request))
    }
}
