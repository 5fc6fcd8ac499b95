//! Routing faults seeded into real forms: JavaRosa judges `diff`, and both judge the plans.
//! `ROUTEPROOF_FAULTS` sets their number.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use fancy_regex::Regex;
use routeproof::circuit::Today;
use routeproof::diff::{Matching, OLD, compare};
use routeproof::plan::{self, Criterion};
use routeproof::run::{Driver, Model, Names, Tester};
use routeproof::sample::Dice;
use routeproof::trace::Trace;

use crate::drivers::PACKAGE;
use crate::odk::{corpus, load, today};

const FORMS: [&str; 5] = [
    "child-vaccination",
    "hot-waste",
    "livinggoods-fp-registration",
    "unhcr-xlsformutil-demo",
    "wfp-rbd-food-security",
];
const KINDS: [&str; 5] =
    ["wrong code", "off by one", "and for or", "dropped operand", "wrong variable"];
const CRITERIA: [&[Criterion]; 6] = [
    &[],
    &[Criterion::Questions],
    &[Criterion::Answers],
    &[Criterion::Branches],
    &[Criterion::Boundaries],
    &[Criterion::Conditions],
];

/// The first group of each match.
fn found(pattern: &str, text: &str, within: Range<usize>) -> Vec<Range<usize>> {
    let pattern = Regex::new(pattern).unwrap();
    let groups = pattern
        .captures_iter(&text[within.clone()])
        .map(|all| all.unwrap().get(1).unwrap().range());
    groups.map(|group| within.start + group.start..within.start + group.end).collect()
}

/// By kind, each edit that could be made to a `relevant`.
fn edits(text: &str, dice: &mut Dice) -> [Vec<(Range<usize>, String)>; 5] {
    const CODE: &str = r"'([\w-]+)'";
    const PATH: &str = r"(?<![\w./])(/[\w/-]+)";
    let conditions = found(r#"relevant="([^"]*)""#, text, 0..text.len());
    let mut edits: [Vec<_>; 5] = Default::default();
    for (nth, condition) in conditions.iter().enumerate() {
        let own = |pattern| found(pattern, text, condition.clone());
        // Slips copy from the conditions just above, which read only earlier answers.
        let above = conditions[nth.saturating_sub(4)].start..condition.start;
        for (kind, pattern) in [(0, CODE), (4, PATH)] {
            let near = conditions.iter().filter(|other| above.contains(&other.start));
            let near: Vec<_> = near.flat_map(|other| found(pattern, text, other.clone())).collect();
            for place in own(pattern) {
                let other = dice.one_of(&near).map(|other| &text[other.clone()]);
                edits[kind].extend(
                    other
                        .filter(|&other| other != &text[place.clone()])
                        .map(|other| (place, other.into())),
                );
            }
        }
        for place in own(r"(?:&lt;|&gt;|>)=?\s*(\d+)(?![.\d])") {
            let number: i64 = text[place.clone()].parse().unwrap();
            edits[1].extend([1, -1].map(|slip| (place.clone(), (number + slip).to_string())));
        }
        for place in own(r"\s(and|or)\s") {
            edits[2].push((place.clone(), if place.len() == 2 { "and" } else { "or" }.into()));
            let rest = &text[place.start..condition.end];
            if rest.matches('(').count() == rest.matches(')').count() {
                edits[3].push((place.start..condition.end, String::new()));
            }
        }
    }
    edits
}

#[derive(Debug, Default)]
struct Tally {
    counts: BTreeMap<String, u32>,
    wrong: Vec<String>,
}

impl Tally {
    fn add(&mut self, what: impl Into<String>, times: usize) {
        *self.counts.entry(what.into()).or_default() += times as u32;
    }
}

/// Gives how many faults the form had room for.
fn seed(name: &str, count: usize, tally: &mut Tally) -> usize {
    let (path, folder) = (corpus(&format!("xforms/{name}.xml")), tempfile::tempdir().unwrap());
    let (text, form, mut dice) =
        (std::fs::read_to_string(&path).unwrap(), load(&path), Dice::new(1));
    let mut edits = edits(&text, &mut dice);
    let (mut files, mut faults) = (vec![path], Vec::new());
    for kind in (0..5).cycle().take(5 * count) {
        if faults.len() < count && !edits[kind].is_empty() {
            let (place, new) = edits[kind].swap_remove(dice.below(edits[kind].len()));
            files.push(folder.path().join(format!("{}.xml", files.len())));
            let line = text[..place.start].lines().count();
            faults.push((kind, format!("{name}:{line}: `{new}` for `{}`", &text[place.clone()])));
            std::fs::write(
                &files[faults.len()],
                [&text[..place.start], &new, &text[place.end..]].concat(),
            )
            .unwrap();
        }
    }
    let planned = |criteria: &[Criterion], limit| {
        plan::plan(&form, &plan::Options { limit, ..plan::Options::new(criteria, today()) })
            .unwrap()
    };
    let traces = |plan: plan::Plan<'_>| {
        plan.interviews.into_iter().map(|one| one.trace).collect::<Vec<Trace>>()
    };
    let plans = CRITERIA.map(|criteria| traces(planned(criteria, None)));
    let random = traces(planned(&[Criterion::Random], plans.iter().map(Vec::len).max()));
    let mut interviewer = planned(&[Criterion::Random], Some(1)).interviewer;
    let paired = |file: &PathBuf| Matching::new([form.clone(), load(file)], &[]).unwrap();
    let matchings: Vec<Matching> = files[1..].iter().map(paired).collect();
    let comparisons: Vec<_> =
        matchings.iter().map(|one| compare(one, Today::Fixed(today()), [None, None])).collect();
    let differences = comparisons.iter().flat_map(|comparison| &comparison.differences);
    let witnesses = differences.map(|one| &one.parting.as_ref().unwrap().traces[OLD]);
    plan::make_room(&mut interviewer, plans.iter().flatten().chain(&random).chain(witnesses));
    let model = Model::new(interviewer, Names::default());
    let arguments: Vec<String> = files.iter().map(|file| file.display().to_string()).collect();
    let command = format!("{PACKAGE}/drivers/javarosa/run {}", arguments.join(" "));
    let mut driver = Driver::start(&command, Duration::from_secs(300)).unwrap();
    let mut tester = Tester::new(&model, &mut driver);
    let mut failure = |version: usize, trace: &Trace| {
        let mut trace = trace.clone();
        trace.given.insert("version()".into(), version.to_string());
        tester.test(&trace).unwrap().map(|(_, mismatch)| mismatch)
    };
    let all: Vec<&Trace> = plans.iter().flatten().chain(&random).collect();
    tally.wrong.extend(
        all.iter().find_map(|trace| failure(0, trace)).map(|why| format!("{name} as it is: {why}")),
    );
    let label = |criteria: &[Criterion]| criteria.first().map_or("default", |one| one.name());
    CRITERIA.iter().zip(&plans).for_each(|(criteria, plan)| {
        tally.add(format!("{}: interviews", label(criteria)), plan.len())
    });

    for ((version, (kind, fault)), comparison) in (1..).zip(faults).zip(&comparisons) {
        tally.add(format!("seeded: {}", KINDS[kind]), 1);
        if comparison.differences.is_empty() {
            let verdict = if comparison.is_equivalent() { "equivalent" } else { "undecided" };
            let told = all
                .iter()
                .find_map(|trace| failure(version, trace))
                .filter(|_| comparison.is_equivalent());
            tally.wrong.extend(told.map(|why| format!("{fault} is called equivalent, but {why}")));
            if !comparison.is_equivalent() {
                println!("{fault} is undecided: {:?}", comparison.undecided);
            }
            tally.add(verdict, 1);
            continue;
        }
        tally.add("real", 1);
        tally.add("differences", comparison.differences.len());
        let witnesses =
            comparison.differences.iter().map(|one| &one.parting.as_ref().unwrap().traces[OLD]);
        let unseen = witnesses.filter(|trace| failure(version, trace).is_none()).count();
        tally.wrong.extend(
            (unseen > 0).then(|| format!("{fault}: JavaRosa does not show {unseen} differences")),
        );
        let first_random = random.iter().position(|trace| failure(version, trace).is_some());
        for (criteria, plan) in CRITERIA.iter().zip(&plans) {
            let is_caught = plan.iter().any(|trace| failure(version, trace).is_some());
            if criteria.is_empty() && !is_caught {
                println!("the default plan misses {fault}");
            }
            tally.add(format!("{}: caught", label(criteria)), is_caught.into());
            tally.add(
                format!("{}: caught at random", label(criteria)),
                first_random.is_some_and(|nth| nth < plan.len()).into(),
            );
        }
    }
    comparisons.len()
}

#[test]
#[ignore = "needs ../shared and a JDK"]
fn diff_agrees_with_javarosa_and_the_default_plan_catches_the_faults() {
    let count: usize =
        std::env::var("ROUTEPROOF_FAULTS").map_or(40, |count| count.parse().unwrap());
    let mut tally = Tally::default();
    let mut left = count;
    for (nth, name) in FORMS.into_iter().enumerate() {
        left -= seed(name, left / (FORMS.len() - nth), &mut tally);
        println!("up to {name}: {tally:#?}");
    }
    assert_eq!(left, 0);
    assert_eq!(tally.wrong, [] as [String; 0]);
    assert!(100 * tally.counts["default: caught"] >= 95 * tally.counts["real"]);
}
