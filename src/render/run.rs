//! What `run` found.

use quick_xml::escape::escape;
use serde_json::{Value, json};

use super::diff::some_of;
use super::{Style, counted, thousands};
use crate::run::{Costs, Failed, Mismatch, Reliability, Results, Surprise};
use crate::trace::{Action, FORMAT, Trace};

/// The text shows so many of an interview's last steps.
const MOST_STEPS: usize = 15;

pub struct Ran<'a> {
    pub name: &'a str,
    pub results: &'a Results,
    /// For interviews that were drawn at random, with the reliability that is aimed at.
    pub reliability: Option<(Reliability, f64)>,
    pub costs: Option<Costs>,
}

fn steps(trace: &Trace, most: usize) -> String {
    let hidden = trace.steps.len().saturating_sub(most);
    let lines = trace.steps.iter().enumerate().skip(hidden).map(|(nth, step)| {
        let answer =
            if step.answer.is_empty() { "left blank".into() } else { format!("= {}", step.answer) };
        let what = match step.action {
            Action::Answer => answer,
            Action::Refused => answer + ", which must be refused",
            Action::Read => "is shown".into(),
            Action::Back => "is left by going back".into(),
        };
        format!("  {:>3}. {} {what}\n", nth + 1, step.question)
    });
    let given = trace.given.iter().map(|(name, value)| format!("{name} = {value}"));
    let given: Vec<String> = given.collect();
    let given = (!given.is_empty()).then(|| format!("  given: {}\n", some_of(&given)));
    given.into_iter().chain((hidden > 0).then(|| "       …\n".to_owned())).chain(lines).collect()
}

/// Rounded down, since it is a lower bound.
fn share(share: f64) -> String {
    format!("{}%", (share * 1e6 + 1e-6).floor() / 1e4)
}

fn surprise(surprise: &Surprise) -> String {
    let Surprise { question, answers: [passes, fails], mismatch, .. } = surprise;
    match surprise.is_threshold {
        true => format!(
            "a threshold in `{question}` between {passes} and {fails}: with {fails}, {mismatch}"
        ),
        false => format!("a dependency on `{question}`: with '{fails}' for '{passes}', {mismatch}"),
    }
}

fn shortened(failed: &Failed) -> String {
    let length = failed.example.trace.steps.len();
    let from = if length < failed.first_length {
        format!(", shrunk from {}", failed.first_length)
    } else {
        String::new()
    };
    let proved = if failed.example.is_shortest { "; no shorter one does" } else { "" };
    format!("this one fails in {}{from}{proved}", counted(length, "step"))
}

/// Text that XML can hold.
fn xml(text: &str) -> String {
    escape(text.replace(|letter: char| letter.is_control() && letter != '\n', " ")).into_owned()
}

impl Ran<'_> {
    fn surprises(&self) -> &[Surprise] {
        self.results.probed.as_ref().map_or(&[], |probed| &probed.surprises)
    }

    pub fn has_failures(&self) -> bool {
        !self.results.failed.is_empty() || !self.surprises().is_empty()
    }

    pub fn text(&self, style: Style) -> String {
        let (results, mut text) = (self.results, String::new());
        for failed in &results.failed {
            text += &format!("{}: {}\n", style.paint(31, "failed"), failed.example.mismatch);
            text += &format!(
                "  in {}; {}\n",
                counted(failed.interviews.len(), "interview"),
                shortened(failed)
            );
            text += &(steps(&failed.example.trace, MOST_STEPS) + "\n");
        }
        for one in self.surprises() {
            text += &format!(
                "{}: {}\n{}\n",
                style.paint(31, "the questionnaire lacks"),
                surprise(one),
                steps(&one.trace, MOST_STEPS)
            );
        }
        let (passed, failed) = (thousands(results.passed.len()), thousands(results.failures()));
        text += &format!(
            "{}: {passed} passed, {failed} failed ({} steps)\n",
            self.name,
            thousands(results.steps)
        );
        if let Some(probed) = &results.probed {
            let short =
                if probed.is_cut_short { ", which did not reach every question" } else { "" };
            let (runs, found) = (
                counted(probed.runs, "more interview"),
                counted(probed.surprises.len(), "surprise"),
            );
            text += &format!("probed with {runs}{short}: {found}\n");
        }
        let Some((reliability, target)) = self.reliability else { return text };
        let (least, confidence) = (share(reliability.at_least()), share(reliability.confidence));
        text +=
            &format!("at least {least} of such interviews pass, with {confidence} confidence\n");
        text += &match reliability.runs_to(target) {
            0 => format!("the target of {} is met\n", share(target)),
            more => format!(
                "the target of {} needs {} more clean runs\n",
                share(target),
                thousands(more)
            ),
        };
        text.extend(self.costs.map(|costs| match reliability.runs_worth(costs) {
            _ if self.has_failures() => {
                "do not stop: mend what fails, and test afresh\n".to_owned()
            }
            0 => "stop: another test costs more than it is likely to save\n".to_owned(),
            more => format!("go on: {} more clean runs are worth their cost\n", thousands(more)),
        }));
        text
    }

    /// The failing interviews, as a file of tests.
    pub fn failures(&self) -> Value {
        let test = |trace: &Trace, mismatch: &Mismatch| json!({"failure": mismatch.to_string(), "given": trace.given, "steps": trace.steps});
        let failed = self.results.failed.iter().map(|failed| {
            let mut json = test(&failed.example.trace, &failed.example.mismatch);
            (json["count"], json["shrunk_from"]) =
                (failed.interviews.len().into(), failed.first_length.into());
            json["shortest"] = failed.example.is_shortest.into();
            json
        });
        let surprises = self.surprises().iter().map(|one| {
            let mut json = test(&one.trace, &one.mismatch);
            let kind = if one.is_threshold { "threshold" } else { "dependency" };
            json["probe"] = json!({"kind": kind, "question": one.question, "passes": one.answers[0], "fails": one.answers[1]});
            json
        });
        let interviews: Value = failed.chain(surprises).collect();
        json!({"format": FORMAT, "today": self.results.today, "interviews": interviews})
    }

    pub fn json(&self) -> Value {
        let (results, mut json) = (self.results, self.failures());
        (json["passed"], json["failed"]) = (results.passed.len().into(), results.failures().into());
        json["steps"] = results.steps.into();
        json["error"] = results.error.as_ref().map(ToString::to_string).into();
        if let Some((reliability, target)) = self.reliability {
            let worth = self.costs.map(|costs| reliability.runs_worth(costs));
            json["reliability"] = json!({
                "at_least": reliability.at_least(),
                "confidence": reliability.confidence,
                "target": target,
                "runs_to_target": reliability.runs_to(target),
                "runs_worth_their_cost": worth,
                "stop": worth.map(|more| more == 0 && !self.has_failures()),
            });
        }
        json
    }

    pub fn junit(&self) -> String {
        let (results, name) = (self.results, xml(self.name));
        let case = |title: &str, inner: &str| {
            format!(
                "    <testcase classname=\"{name}\" name=\"{}\">{inner}</testcase>\n",
                xml(title)
            )
        };
        let failure = |message: &str, trace: &Trace| {
            format!(
                "<failure message=\"{}\">{}</failure>",
                xml(message),
                xml(&steps(trace, MOST_STEPS))
            )
        };
        let failures: Vec<String> = results
            .failed
            .iter()
            .map(|failed| failure(&failed.example.mismatch.to_string(), &failed.example.trace))
            .collect();
        let failed = results.failed.iter().zip(&failures).flat_map(|(failed, inner)| {
            failed.interviews.iter().map(|&number| (number, inner.as_str()))
        });
        let mut all: Vec<_> =
            results.passed.iter().map(|&number| (number, "")).chain(failed).collect();
        all.sort_unstable();
        let mut cases: Vec<String> =
            all.iter().map(|(number, inner)| case(&format!("interview {number}"), inner)).collect();
        cases.extend(self.surprises().iter().map(|one| {
            case(&format!("probe of {}", one.question), &failure(&surprise(one), &one.trace))
        }));
        cases.extend(results.error.iter().map(|error| {
            case("driver", &format!("<error message=\"{}\"/>", xml(&error.to_string())))
        }));
        format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite name=\"{name}\" tests=\"{}\" failures=\"{}\" errors=\"{}\">\n{}  </testsuite>\n</testsuites>\n",
            cases.len(),
            results.failures() + self.surprises().len() as u64,
            u8::from(results.error.is_some()),
            cases.concat()
        )
    }
}
