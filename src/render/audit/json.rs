//! An audit as JSON.

use serde_json::{Value, json};

use crate::audit::{Audit, Group, Taken};
use crate::model::{ItemId, Questionnaire};
use crate::render::check::answers_json;
use crate::render::routes::count_json;
use crate::report::{CRITERIA, words};

pub fn json(form: &Questionnaire, audit: &Audit) -> Value {
    let name = |item: Option<ItemId>| item.map(|item| form[item].name.as_str());
    let group = |group: &Group| {
        let rows: Vec<u64> = group.examples.iter().map(|example| example.row).collect();
        json!({"item": name(group.item), "kind": group.kind, "count": group.count, "example_rows": rows})
    };
    let strata = audit.strata.iter().map(|stratum| {
        let groups = stratum
            .groups
            .iter()
            .map(|&(item, kind, count)| json!({"item": name(item), "kind": kind, "count": count}));
        json!({
            "value": stratum.value,
            "interviews": stratum.interviews,
            "faulty_interviews": stratum.faulty_interviews,
            "violations": stratum.violation_count(),
            "groups": groups.collect::<Value>(),
        })
    });
    let routes = |taken: &Taken| {
        let feasible = count_json(&taken.feasible);
        json!({
            "covered": taken.distinct,
            "capped": taken.is_capped,
            "feasible": feasible["routes"],
            "feasible_is": feasible["routes_are"],
            "probability": taken.probability,
        })
    };
    let sections = audit.routes.sections.iter().map(|section| {
        let item = &form[section.item];
        json!({"name": item.name, "title": words::title(item), "routes": routes(&section.taken)})
    });
    let shares =
        CRITERIA.map(|criterion| (criterion.name(), json!(audit.coverage.share(criterion))));
    let more = [("routes", routes(&audit.routes.whole)), ("sections", sections.collect())];
    let gaps = audit.gaps.iter().map(|gap| {
        json!({
            "criterion": gap.target.criterion().name(),
            "item": name(Some(gap.target.item())),
            "target": words::target(form, &gap.target),
            "witness": answers_json(&gap.witness),
        })
    });
    json!({
        "rows": audit.rows,
        "interviews": audit.interviews,
        "faulty_interviews": audit.faulty_interviews,
        "violations": audit.violations,
        "groups": audit.groups.iter().map(group).collect::<Value>(),
        "warnings": audit.warnings.iter().map(group).collect::<Value>(),
        "by": strata.collect::<Value>(),
        "unjudged": audit.unjudged,
        "absent_columns": audit.absent_columns,
        "extra_columns": audit.extra_columns,
        "notes": audit.notes,
        "coverage": shares.into_iter().chain(more).collect::<Value>(),
        "gaps": gaps.collect::<Value>(),
    })
}
