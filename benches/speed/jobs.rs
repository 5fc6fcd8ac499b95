//! Every job, as a command and as a call of the library.

use std::path::Path;
use std::process::Command;

use routeproof::{
    Criterion, GenerateOptions, PlanOptions, ReportOptions, RunOptions, Settings, Survey,
};

use crate::timing::{PROGRAM, command};

pub struct Job {
    pub name: &'static str,
    /// The form follows the first word. `DRIVER` stands for `play` on it.
    arguments: &'static str,
    /// Takes the form's path, and the path of `rows.csv`.
    call: fn(&Survey, &Path, &Path),
}

/// `generate` makes the rows that later jobs read.
pub const JOBS: [Job; 12] = [
    Job {
        name: "check",
        arguments: "check",
        call: |survey, _, _| _ = survey.check(&Default::default()).json(),
    },
    Job {
        name: "convert",
        arguments: "convert -o form.xml",
        call: |survey, _, _| _ = survey.convert(),
    },
    Job {
        name: "generate",
        arguments: "generate -n 1000 --seed 1 -o rows.csv",
        call: |survey, _, rows| _ = survey.generate(&GenerateOptions::default(), rows).unwrap(),
    },
    Job {
        name: "audit",
        arguments: "audit rows.csv",
        call: |survey, _, rows| _ = survey.audit(rows, &Default::default()).unwrap().json(),
    },
    Job {
        name: "learn",
        arguments: "learn rows.csv -o profile.xml",
        call: |survey, _, rows| _ = survey.learn(rows, &Default::default()).unwrap(),
    },
    Job {
        name: "report",
        arguments: "report -n 1000 --seed 1 -o page.html",
        call: |survey, _, _| {
            let options = ReportOptions { rows: Some(1_000), ..Default::default() };
            survey.report(&options).unwrap().html().unwrap();
        },
    },
    Job {
        name: "stats",
        arguments: "stats --seed 1",
        call: |survey, _, _| _ = survey.stats(&Default::default()).json(),
    },
    Job {
        name: "diff",
        arguments: "diff form.xml",
        call: |survey, _, rows| {
            _ = survey.diff(&read(&rows.with_file_name("form.xml")), &Default::default()).unwrap()
        },
    },
    Job {
        name: "run",
        arguments: "run -n 10 --seed 1 --driver DRIVER",
        call: |survey, form, _| {
            let options = RunOptions { interviews: Some(10), ..Default::default() };
            survey.run(&driver(form), &options).unwrap();
        },
    },
    Job {
        name: "plan branches",
        arguments: "plan --cover branches -o plan.csv",
        call: |survey, _, _| plan(survey, &[Criterion::Branches]),
    },
    Job {
        name: "plan answers",
        arguments: "plan --cover answers -o plan.csv",
        call: |survey, _, _| plan(survey, &[Criterion::Answers]),
    },
    Job { name: "plan", arguments: "plan -o plan.csv", call: |survey, _, _| plan(survey, &[]) },
];

fn read(form: &Path) -> Survey {
    Survey::read(form, &Settings { seed: Some(1), ..Settings::default() }).unwrap()
}

fn plan(survey: &Survey, cover: &[Criterion]) {
    survey
        .plan(&PlanOptions { cover: cover.to_vec(), ..Default::default() })
        .unwrap()
        .csv()
        .unwrap();
}

fn driver(form: &Path) -> String {
    format!("\"{PROGRAM}\" play \"{}\" --protocol", form.display())
}

impl Job {
    pub fn command(&self, folder: &Path, form: &Path) -> Command {
        let mut words = self.arguments.split(' ');
        let mut command = command(folder, words.next().unwrap(), form);
        command.args(words.map(|word| word.replace("DRIVER", &driver(form))));
        command
    }

    /// Reads the form too, as the command does. The command must have run in the folder before.
    pub fn call(&self, folder: &Path, form: &Path) {
        (self.call)(&read(form), form, &folder.join("rows.csv"));
    }
}
