use super::Documentation;
use crate::check::bands::{neighbours, report};
use crate::check::checker::Checker;
use crate::model::Rule;

pub const DOCUMENTATION: Documentation = Documentation {
    summary: "Some numbers fall in no answer band.",
    text: "Respondents with such a number have nothing to pick. Bands are read from `min` and `max` \
        on the choices or, without those, from labels such as \"18-24\".\n\n\
        Widen one of the two bands, or add one between them.",
    example: r#"<question name="income" type="single">
  <choice code="1" min="0" max="499">Under 500</choice>
  <choice code="2" min="1000" max="2000">1000 to 2000</choice>
</question>"#,
};

pub fn check(checker: &mut Checker<'_>) {
    for (id, low, high) in neighbours(checker.form) {
        let unit = low.unit.min(high.unit);
        if high.min - low.max < 1.5 * unit {
            continue;
        }
        let edges = [low.max + unit, high.min - unit].map(|edge| (edge * 1e9).round() / 1e9);
        report(checker, Rule::BandGap, id, [low, high], edges, "in no band");
    }
}
