//! What `stats` found.

use serde_json::{Map, Value, json};

use super::numbers::{figure, tidy};
use super::routes::{count, count_json, large};
use super::{brief, counted, table, thousands};
use crate::model::{Item, Questionnaire};
use crate::report::words;
use crate::stats::{Extreme, Figure, Respondents, Stats};

/// Unless all is asked for, a table stops after so many rows.
const MOST_ROWS: usize = 25;
const MOST_ANSWERS: usize = 8;
const BARS: usize = 12;

fn estimate(Figure { value, interval }: Figure, times: f64) -> String {
    let range = interval
        .map(|[low, high]| format!(" ({} to {})", figure(low * times), figure(high * times)));
    figure(value * times) + &range.unwrap_or_default()
}

/// How many items there are of each kind, in order of first appearance.
fn kinds(form: &Questionnaire) -> Map<String, Value> {
    let mut kinds = Map::new();
    for (_, item) in form.items() {
        let count = kinds.entry(words::kind(item)).or_insert(json!(0));
        *count = json!(count.as_u64().unwrap_or(0) + 1);
    }
    kinds
}

fn shown(form: &Questionnaire) -> impl Iterator<Item = (usize, &Item)> {
    form.items().filter(|(_, item)| item.is_shown()).map(|(id, item)| (id.index(), item))
}

fn extreme(name: &str, Extreme { questions, bound, ways, example }: &Extreme) -> String {
    let length = match questions == bound {
        true => counted(*questions, "question"),
        false => format!("between {} and {} questions", questions.min(bound), questions.max(bound)),
    };
    let ways = ways
        .as_ref()
        .map(|ways| format!(", in {} way{}", large(ways), if ways.bits() == 1 { "" } else { "s" }));
    let answers = example.steps.iter().filter(|step| step.action.is_answer());
    let mut answers: Vec<String> =
        answers.map(|step| format!("{} = {}", step.question, brief(&step.answer, 20))).collect();
    if answers.len() > MOST_ANSWERS {
        answers.splice(MOST_ANSWERS.., ["…".to_owned()]);
    }
    format!("{name}: {length}{}\n  such as {}\n", ways.unwrap_or_default(), answers.join(", "))
}

fn histogram(respondents: &Respondents) -> String {
    let (first, last) = (
        respondents.quantile(0.001),
        respondents.quantile(0.999).min(respondents.lengths.len() - 1),
    );
    let width = (last - first + 1).div_ceil(BARS);
    let bars: Vec<f64> =
        respondents.lengths[first..=last].chunks(width).map(|bar| bar.iter().sum()).collect();
    let tallest = bars.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let rows = bars.iter().zip((first..).step_by(width)).map(|(share, from)| {
        let range = if width == 1 {
            from.to_string()
        } else {
            format!("{from} to {}", last.min(from + width - 1))
        };
        vec![
            range,
            format!("{:.1}%", 100.0 * share),
            "█".repeat((30.0 * share / tallest).round() as usize),
        ]
    });
    table(["questions", "interviews", ""], rows)
}

/// `sample` is the number of interviews for which base sizes are given.
pub fn text(form: &Questionnaire, stats: &Stats, sample: u64, shows_all: bool) -> String {
    let most = if shows_all { usize::MAX } else { MOST_ROWS };
    let more = |all: usize, noun| {
        (all > most).then(|| format!("  and {}; --all shows them\n", counted(all - most, noun)))
    };
    let kinds: Vec<String> =
        kinds(form).iter().map(|(kind, count)| format!("{count} {kind}")).collect();
    let mut text = format!(
        "Items: {}\nCyclomatic complexity: {}\nRoutes: {}\n",
        kinds.join(", "),
        stats.complexity[0],
        count(&stats.routes.whole)
    );
    text.extend(stats.shortest.iter().map(|shortest| extreme("Shortest", shortest)));
    text.extend(stats.longest.iter().map(|longest| extreme("Longest", longest)));
    let sections = stats.routes.sections.iter().zip(&stats.complexity[1..]).take(most).map(
        |((id, routes), complexity)| {
            vec![brief(&words::title(&form[*id]), 40), complexity.to_string(), count(routes)]
        },
    );
    if !stats.routes.sections.is_empty() {
        text += &table(["section", "complexity", "routes"], sections);
        text.extend(more(stats.routes.sections.len(), "more section"));
    }
    let Some(all) = stats.respondents.first() else {
        return text + "No interview that finishes was found; `check` says why.\n";
    };
    text += &match stats.simulated {
        Some(interviews) => {
            format!("\nSimulated from {} interviews, with 95% intervals:\n", thousands(interviews))
        }
        None => "\nExact, for generated respondents who finish:\n".into(),
    };
    let outcomes = stats.respondents.iter().map(|one| {
        let (name, middle) =
            (one.outcome.clone().unwrap_or("all".into()), one.quantile(0.5).to_string());
        vec![
            name,
            estimate(one.share, 1.0),
            estimate(one.mean, 1.0),
            figure(one.variance),
            middle,
            estimate(one.seconds, 1.0 / 60.0),
        ]
    });
    text +=
        &(table(["outcome", "share", "mean questions", "variance", "median", "minutes"], outcomes)
            + &histogram(all));
    let (shares, names, mut questions) =
        (all.long_run_shares(), form.column_names(), shown(form).collect::<Vec<_>>());
    if questions.len() > most {
        questions.sort_by(|one, other| all.asked[one.0].value.total_cmp(&all.asked[other.0].value));
    }
    let rows = questions.iter().take(most).map(|&(nth, _)| {
        let base = format!("{:.0}", all.asked[nth].value * sample as f64);
        let by_outcome = stats.respondents[1..].iter().map(|one| figure(one.asked[nth].value));
        [brief(&names[nth], 40), estimate(all.asked[nth], 1.0), base, figure(shares[nth])]
            .into_iter()
            .chain(by_outcome)
            .collect()
    });
    let first = if questions.len() > most { "rarest questions" } else { "question" };
    let header = [
        first.into(),
        "chance asked".into(),
        format!("base in {}", thousands(sample)),
        "long-run share".into(),
    ];
    let outcomes = stats
        .respondents
        .iter()
        .filter_map(|one| Some(format!("asked if {}", one.outcome.as_ref()?)));
    text += &table(header.into_iter().chain(outcomes), rows);
    text.extend(more(questions.len(), "more question"));
    text.extend(stats.rarest.iter().map(|rarest| {
        let seen = match rarest.interviews() {
            (needed, _) if needed.is_infinite() => "No generated respondent takes it.".into(),
            (_, true) => format!(
                "No simulated interview took it, nor {}.",
                counted(rarest.unseen - 1, "other feasible one")
            ),
            (needed, false) => format!(
                "Its chance is {}; {} random interviews see it with 95% certainty.",
                estimate(rarest.chance, 1.0),
                thousands(format!("{needed:.0}"))
            ),
        };
        format!("Rarest branch: {}.\n  {seen}\n", brief(&rarest.words, 200))
    }));
    text
}

fn respondents_json(form: &Questionnaire, one: &Respondents, sample: u64) -> Map<String, Value> {
    let (shares, names) = (one.long_run_shares(), form.column_names());
    let questions = shown(form).map(|(nth, _)| {
        let Figure { value, interval } = one.asked[nth];
        let base = tidy(value * one.share.value * sample as f64);
        json!({"name": names[nth], "probability": tidy(value), "interval": interval, "expected_base": base,
               "expected_times": tidy(one.times[nth]), "long_run_share": tidy(shares[nth])})
    });
    let lengths = one.lengths.iter().enumerate().filter(|(_, chance)| **chance > 0.0);
    let entries = [
        ("expected_questions", json!(tidy(one.mean.value))),
        ("expected_questions_interval", json!(one.mean.interval)),
        ("variance", json!(tidy(one.variance))),
        ("expected_seconds", json!(tidy(one.seconds.value))),
        ("expected_seconds_interval", json!(one.seconds.interval)),
        (
            "lengths",
            lengths
                .map(|(length, &chance)| json!({"questions": length, "probability": tidy(chance)}))
                .collect(),
        ),
        ("questions", questions.collect()),
    ];
    entries.into_iter().map(|(key, value)| (key.into(), value)).collect()
}

pub fn json(form: &Questionnaire, stats: &Stats, sample: u64) -> Value {
    let with = |value: Value, more: Map<String, Value>| {
        value
            .as_object()
            .into_iter()
            .flatten()
            .map(|(k, v)| (k.clone(), v.clone()))
            .chain(more)
            .collect::<Value>()
    };
    let extreme = |extreme: &Option<Extreme>| match extreme {
        Some(Extreme { questions, bound, ways, example }) => {
            json!({"questions": questions, "exact": questions == bound, "bound": bound, "ways": ways.as_ref().map(ToString::to_string), "example": example})
        }
        None => json!({"questions": null}),
    };
    let sections = stats.routes.sections.iter().zip(&stats.complexity[1..]).map(
        |((id, routes), complexity)| {
            with(json!({"name": form[*id].name, "complexity": complexity}), count_json(routes))
        },
    );
    let outcomes = stats.respondents.iter().skip(1).map(|one| {
        with(json!({"outcome": one.outcome, "share": tidy(one.share.value), "share_interval": one.share.interval}), respondents_json(form, one, sample))
    });
    let rarest = stats.rarest.as_ref().map(|rarest| {
        json!({"branch": rarest.words, "probability": tidy(rarest.chance.value), "interval": rarest.chance.interval,
               "interviews": rarest.interviews().0 as u64, "unseen_branches": rarest.unseen})
    });
    let all = json!({
        "items": kinds(form),
        "complexity": stats.complexity[0],
        "shortest": extreme(&stats.shortest),
        "longest": extreme(&stats.longest),
        "sections": sections.collect::<Value>(),
        "exact": stats.simulated.is_none(),
        "simulated_interviews": stats.simulated,
        "sample": sample,
        "rarest_branch": rarest,
        "outcomes": outcomes.collect::<Value>(),
    });
    let chances = stats.respondents.first().map(|all| respondents_json(form, all, sample));
    with(
        with(
            Value::Object(count_json(&stats.routes.whole)),
            all.as_object().cloned().unwrap_or_default(),
        ),
        chances.unwrap_or_default(),
    )
}
