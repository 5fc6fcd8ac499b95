//! `play`: an interview, for a person or for `run`.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;

use super::{Error, ErrorKind, Result, Survey, files};
use crate::circuit::{Circuit, Origin, Purpose, Setting, Today};
use crate::model::{
    AnswerType, ItemId, Question, Questionnaire, Role, TextFormat, Witness, calendar, nearest,
};
use crate::render::{check::respondent, counted};
use crate::run::{Model, Names, Obstacle, Player, meant, why_skipped};
use crate::trace::{FORMAT, Interview, Interviewer, Prompt, Refusal, Standing, Trace, split_rows};

/// The options of [`Survey::play`].
#[derive(Clone, Debug, Default, Args)]
pub struct PlayOptions {
    /// The value of an input that is known before the interview.
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    pub input: Vec<(String, String)>,
    /// Save the interview here as a test for `run`.
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

impl PlayOptions {
    /// What can be typed in an interview.
    pub const HELP: &str = "Type a code or a value, or nothing for a blank. Also:
  :back        return to the screen before
  :why NAME    say why a question was skipped
  :save FILE   save the interview so far as a test for `run`
  :quit";
}

fn assignment(text: &str) -> std::result::Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.into(), value.into())).ok_or("write NAME=VALUE")
}

impl Survey {
    /// Holds the interview with somebody who reads `screen` and types lines on `keyboard`.
    ///
    /// ```
    /// use routeproof::{PlayOptions, Settings, Survey};
    ///
    /// let survey = Survey::read("questionnaires/marital.xml", &Settings::default())?;
    /// let mut screen = Vec::new();
    /// let interview = survey.play(&PlayOptions::default(), &b"30\nsingle\n"[..], &mut screen)?;
    /// assert_eq!(interview.steps[0].next.as_deref(), Some("marital"));
    /// assert!(String::from_utf8(screen)?.contains("The interview is over"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn play(
        &self,
        options: &PlayOptions,
        keyboard: impl Read + Send,
        screen: impl Write + Send,
    ) -> Result<Trace> {
        files::protect(&options.output, self.files())?;
        self.work(|| {
            let interviewer = self.interviewer(self.today);
            let is_known = |name: &String| {
                let mut lines = interviewer.script.lines.iter();
                lines.any(|line| line.shown().is_none() && line.name == *name)
            };
            if let Some((name, _)) = options.input.iter().find(|(name, _)| !is_known(name)) {
                return Err(Error::usage(format!(
                    "--input: the questionnaire has no input `{name}`"
                )));
            }
            let (circuit, mut interview) = (&interviewer.circuit, interviewer.interview());
            let given = identifiers(&self.form).chain(options.input.iter().cloned()).collect();
            let trace = Trace { given, steps: Vec::new() };
            interview.keep_everything();
            let probes = circuit.probes.iter().flatten();
            interview.include(probes.flat_map(|probe| [probe.when, probe.test.term]));
            interview.start(&trace.given);
            let mut play = Play { survey: self, circuit, interview, trace };
            play.converse(keyboard, screen)?;
            options.output.iter().try_for_each(|path| play.save(path))?;
            Ok(play.trace)
        })
    }

    /// Acts as a driver for [`run`](Self::run), whose example uses it.
    pub fn serve(&self, requests: impl Read + Send, replies: impl Write + Send) -> Result<()> {
        self.work(|| {
            // Each interview brings its own day.
            let model =
                Model::new(self.interviewer(Today::Likely(self.today.day())), Names::default());
            Player::new(&model)
                .serve(requests, replies)
                .map_err(|error| Error::writing(None, &error))
        })
    }

    fn interviewer(&self, today: Today) -> Interviewer<'_> {
        let usual = Setting::new(Purpose::Run, today);
        Interviewer::new(&self.form, Setting { rows: 2 * Setting::DATA_ROWS, ..usual })
    }
}

/// Nobody should have to type what a device makes up, such as ODK's `instanceID`.
fn identifiers(form: &Questionnaire) -> impl Iterator<Item = (String, String)> {
    let is_made_up = |question: &Question| {
        question.role == Role::Input && question.answer == AnswerType::Text(TextFormat::Uuid)
    };
    let items = form.items().filter(move |(_, item)| item.question().is_some_and(is_made_up));
    items.map(|(_, item)| (item.name.clone(), "uuid:00000000-0000-4000-8000-000000000000".into()))
}

struct Play<'a, 'f> {
    survey: &'a Survey,
    circuit: &'a Circuit<'f>,
    interview: Interview<'a, 'f>,
    trace: Trace,
}

impl Play<'_, '_> {
    fn converse(&mut self, keyboard: impl Read, mut screen: impl Write) -> Result<()> {
        let (mut lines, mut said) =
            (BufReader::new(keyboard).lines(), PlayOptions::HELP.to_owned());
        loop {
            write!(screen, "{said}\n{}> ", self.screen())
                .and_then(|()| screen.flush())
                .map_err(|error| Error::writing(None, &error))?;
            let line = lines.next().transpose().map_err(|error| {
                Error::new(ErrorKind::Input, format!("cannot read the answer: {error}"))
            })?;
            let Some(reply) = line.and_then(|line| self.obey(line.trim())) else { return Ok(()) };
            said = if reply.is_empty() { reply } else { reply + "\n" };
        }
    }

    fn screen(&self) -> String {
        match self.interview.standing() {
            Standing::At(prompt) => {
                let offered = self.interview.offered().into_iter();
                let choices = offered.map(|(code, choice)| {
                    format!("  {code}  {}\n", choice.map_or("", |one| &one.label))
                });
                let (wording, choices) =
                    (self.interview.wording().unwrap_or_default(), choices.collect::<String>());
                let question = self.circuit.form[prompt.item].question();
                let is_input = question.is_some_and(|question| question.role == Role::Input);
                let known = if is_input { "(known before the interview) " } else { "" };
                format!("[{}] {known}{wording}\n{choices}{}", prompt.name, self.hint(prompt))
            }
            Standing::Finished => {
                let outcome = self.interview.outcome().map(|outcome| format!(" ({outcome})"));
                format!("The interview is over{}. Enter leaves.\n", outcome.unwrap_or_default())
            }
            Standing::Stuck(why) => format!("The interview cannot start: {why}. Enter leaves.\n"),
        }
    }

    fn hint(&self, prompt: Prompt<'_>) -> &'static str {
        use crate::model::AnswerType::*;
        let Some(slot) = prompt.slot.map(|slot| self.circuit.slot(slot)) else {
            return "(Enter goes on) ";
        };
        match slot.answer {
            _ if matches!(slot.origin, Origin::AnotherRow(_)) => "(add this row? yes or no) ",
            Single | Text(_) => "",
            Multiple | Rank => "(codes, with spaces between) ",
            Integer => "(a whole number) ",
            Decimal => "(a number) ",
            Date => "(YYYY-MM-DD) ",
            DateTime => "(YYYY-MM-DDTHH:MM) ",
            Time => "(HH:MM) ",
        }
    }

    /// What to say to a line; `None` to leave.
    fn obey(&mut self, line: &str) -> Option<String> {
        let (word, rest) =
            line.split_once(' ').map_or((line, ""), |(word, rest)| (word, rest.trim()));
        Some(match word {
            ":quit" | ":q" => return None,
            ":back" | ":b" => self.back(),
            ":why" if !rest.is_empty() => self.why(rest),
            ":save" if !rest.is_empty() => match self.save(Path::new(rest)) {
                Ok(()) => format!("Saved {}.", counted(self.trace.steps.len(), "step")),
                Err(error) => error.to_string(),
            },
            _ if word.starts_with(':') => PlayOptions::HELP.into(),
            _ => self.answer(line)?,
        })
    }

    fn back(&mut self) -> String {
        match self.interview.step(None) {
            Some(step) => self.trace.steps.push(step),
            // A test cannot go back from the end, so the last answer is taken out of it.
            None => _ = self.interview.back().and_then(|_| self.trace.steps.pop()),
        }
        String::new()
    }

    fn answer(&mut self, typed: &str) -> Option<String> {
        let (item, answer) =
            (self.interview.prompt()?.item, meant(self.circuit, &self.interview, typed));
        let (step, refusal) = self.interview.try_step(Some(&answer))?;
        // A slip of the fingers is no test.
        self.trace.steps.extend((refusal != Some(Refusal::Unreadable)).then_some(step));
        let form = self.circuit.form;
        let place = |item: ItemId| form.sources.locate(form[item].span);
        Some(match refusal {
            Some(why @ Refusal::Check(check)) => {
                format!("Refused: {why}: `{}` ({}).", form[check].name, place(check))
            }
            Some(why @ Refusal::Invalid) => format!("Refused: {why} ({}).", place(item)),
            Some(why) => format!("Refused: {why}."),
            None => String::new(),
        })
    }

    fn why(&self, name: &str) -> String {
        let form = self.circuit.form;
        let (bare, rows) = split_rows(name);
        let Some(item) = form.find(bare) else {
            let near = nearest(name, form.items().map(|(_, item)| item.name.as_str()));
            return format!(
                "There is no `{name}`.{}",
                near.map(|near| format!(" Did you mean `{near}`?")).unwrap_or_default()
            );
        };
        let Some(Obstacle { words, span, answers: steps }) =
            why_skipped(self.circuit, &self.interview, item, rows)
        else {
            return format!("No condition or jump has kept `{name}` off the route so far.");
        };
        let answers = respondent(form, &Witness { steps, ..Witness::default() });
        let answers =
            if answers.is_empty() { answers } else { format!("\n  you answered: {answers}") };
        format!("`{name}` is skipped: {words} ({}).{answers}", form.sources.locate(span))
    }

    fn save(&self, path: &Path) -> Result<()> {
        files::protect([path], self.survey.files())?;
        let today = calendar::format_date(self.survey.today.day());
        let tests = json!({"format": FORMAT, "today": today, "interviews": [self.trace]});
        files::save(path, format!("{tests:#}\n"))
    }
}
