use super::Documentation;
use crate::check::bands::{neighbours, report};
use crate::check::checker::Checker;
use crate::model::Rule;

pub const DOCUMENTATION: Documentation = Documentation {
    summary: "A number falls in two answer bands.",
    text: "Respondents with that number can pick either. Bands are read from `min` and `max` on the \
        choices or, without those, from labels such as \"18-24\".\n\n\
        Start each band just after the one before it ends.",
    example: r#"<question name="income" type="single">
  <choice code="1" min="0" max="1000">Up to 1000</choice>
  <choice code="2" min="1000" max="2000">1000 to 2000</choice>
</question>"#,
};

pub fn check(checker: &mut Checker<'_>) {
    for (id, low, high) in
        neighbours(checker.form).into_iter().filter(|(_, low, high)| high.min <= low.max)
    {
        let edges = [high.min, low.max.min(high.max)];
        report(checker, Rule::BandOverlap, id, [low, high], edges, "in two bands");
    }
}
