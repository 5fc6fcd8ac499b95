//! `diff` on real questionnaires.

use routeproof::circuit::Today;
use routeproof::diff::{Matching, compare};

use crate::formats::{assert_none, converted, corpus, today};

#[test]
#[ignore = "needs ../shared"]
fn every_file_equals_its_own_conversion() {
    assert_none(corpus(&["xforms", "xlsforms", "redcap", "ddi", "limesurvey"]), |form| {
        let matching = Matching::new([form.clone(), converted(form)], &[]).unwrap();
        let comparison = compare(&matching, Today::Likely(today()), [None, None]);
        let name = |item| &matching.form[item].name;
        let differences =
            comparison.differences.iter().map(|one| format!("{} {:?}", name(one.item), one.kind));
        let undecided =
            comparison.undecided.iter().map(|(item, why)| format!("{:?} {why:?}", item.map(name)));
        let changes =
            comparison.changes.iter().map(|one| format!("{} {}", name(one.item), one.detail));
        let all: Vec<String> = differences.chain(undecided).chain(changes).take(5).collect();
        (!all.is_empty()).then(|| all.join("; "))
    });
}
