//! `check` against trying every interview.

use std::collections::BTreeSet;
use std::path::Path;

use routeproof::check::{Checked, Options, Verdict, check};
use routeproof::circuit::Today;
use routeproof::model::{Questionnaire, Rule};
use routeproof::read;

use crate::brute::{Explored, Features, Form, Kind, Test, explore, explore_going_back, seeds};

const FORWARD: Features =
    Features { items: 7, loops: true, jumps_back: false, keeps_answers: false };

struct Case {
    random: Form,
    form: Questionnaire,
    checked: Checked,
    truth: Explored,
    /// Printed when an assertion fails.
    story: String,
}

impl Case {
    fn new(seed: u64, features: Features) -> Self {
        let random = Form::random(seed, features);
        let story = format!("seed {seed}\n{}", random.xml());
        let form = read::questionnaire_from(
            random.xml().as_bytes(),
            Path::new("random.xml"),
            &Default::default(),
        )
        .expect(&story);
        assert!(form.findings.is_empty(), "{story}{:?}", form.findings);
        let checked = check(&form, &Options::new(Today::Fixed(0.0)));
        Self { truth: explore(&random), random, form, checked, story }
    }

    /// The items that a rule's findings are about.
    fn found(&self, rule: Rule, says: &str) -> BTreeSet<usize> {
        let findings = self
            .checked
            .findings
            .iter()
            .filter(|finding| finding.rule == rule && finding.message.contains(says));
        let also = |finding: &routeproof::model::Finding| {
            finding.also.clone().into_iter().filter(move |_| rule != Rule::DeadEnd)
        };
        findings
            .flat_map(|finding| finding.item.into_iter().chain(also(finding)))
            .map(|item| item.index())
            .collect()
    }

    fn agrees_on_routes_and_rules(&self) {
        for &(item, verdict) in &self.checked.verdicts {
            let expected = if self.truth.reached.contains(&item.index()) {
                Verdict::Reached
            } else {
                Verdict::Unreachable
            };
            assert_eq!(verdict, expected, "{} in {}", self.form[item].name, self.story);
        }
        assert_eq!(self.found(Rule::Undecided, ""), BTreeSet::new(), "{}", self.story);
        assert_eq!(self.found(Rule::RuleViolated, ""), self.truth.broken_rules, "{}", self.story);
        let universes = [("outside", true), ("not asked", false)].into_iter();
        let universes = universes.flat_map(|(says, is_asked)| {
            self.found(Rule::UniverseMismatch, says).into_iter().map(move |item| (item, is_asked))
        });
        assert_eq!(
            universes.collect::<BTreeSet<_>>(),
            self.truth.wrong_universes,
            "{}",
            self.story
        );
    }

    fn is_never_wrong(&self) {
        for &(item, verdict) in &self.checked.verdicts {
            let wrong = if self.truth.reached.contains(&item.index()) {
                Verdict::Unreachable
            } else {
                Verdict::Reached
            };
            assert_ne!(verdict, wrong, "{}", self.story);
        }
        assert!(
            self.found(Rule::RuleViolated, "").is_subset(&self.truth.broken_rules),
            "{}",
            self.story
        );
    }

    /// The questions that a check reads, itself or through computed values and counts.
    fn read_by(&self, check: usize) -> BTreeSet<usize> {
        let (mut read, mut open) = (BTreeSet::new(), vec![check]);
        while let Some(id) = open.pop() {
            let further = match &self.random.items[id].kind {
                Kind::Check(test) => test.reads(),
                Kind::Compute(value) => value.reads(),
                _ => Vec::new(),
            };
            open.extend(further.into_iter().filter(|&further| read.insert(further)));
        }
        read
    }
}

#[test]
fn verdicts_rules_and_universes_are_those_of_trying_every_interview() {
    seeds(200).for_each(|seed| Case::new(seed, FORWARD).agrees_on_routes_and_rules());
}

#[test]
fn they_are_so_with_backward_jumps_too() {
    let (mut endless, mut going_round, mut undecided) = (0, 0, 0);
    for seed in seeds(150) {
        let case = Case::new(seed, Features { jumps_back: true, ..FORWARD });
        // A computed value that goes round can need an invariant that no unrolling shows.
        if case.found(Rule::Undecided, "").is_empty() {
            case.agrees_on_routes_and_rules();
        } else {
            assert!(
                case.random.items.iter().any(|item| matches!(item.kind, Kind::Compute(_))),
                "{}",
                case.story
            );
            case.is_never_wrong();
            undecided += 1;
        }
        let is_stuck = !case.truth.dead_ends.is_empty() || !case.truth.failed_checks.is_empty();
        let says_endless = !case.found(Rule::EndlessLoop, "").is_empty();
        assert!(!says_endless || case.truth.goes_round_for_ever() || is_stuck, "{}", case.story);
        assert!(
            case.found(Rule::DeadEnd, "answer `").is_subset(&case.truth.dead_ends),
            "{}",
            case.story
        );
        endless += u32::from(says_endless);
        going_round += u32::from(case.truth.goes_round_for_ever() && !is_stuck);
    }
    assert!(undecided * 50 <= seeds(150).end, "{undecided} undecided");
    assert!(
        going_round > 0 && endless * 10 >= going_round * 9,
        "{endless} of {going_round} endless loops found"
    );
}

#[test]
fn a_dead_end_is_reported_exactly_when_somebody_cannot_answer() {
    let mut met = 0;
    for seed in seeds(200) {
        let case = Case::new(seed, FORWARD);
        assert_eq!(case.found(Rule::DeadEnd, "answer `"), case.truth.dead_ends, "{}", case.story);
        met += case.truth.dead_ends.len();
    }
    assert!(met > 10);
}

#[test]
fn a_check_is_a_dead_end_exactly_when_no_other_answers_to_what_it_reads_pass() {
    let mut met = 0;
    for seed in seeds(200) {
        let case = Case::new(seed, Features { loops: false, ..FORWARD });
        let is_trapped = |(check, place, cells): &&(usize, usize, _)| {
            let read = case.read_by(*check);
            let is_free = |item: usize| {
                read.contains(&item)
                    || !matches!(case.random.items[item].kind, Kind::Question { .. })
            };
            !read.is_empty() && !case.truth.gets_past(*place, cells, is_free)
        };
        let expected: BTreeSet<usize> =
            case.truth.failed_checks.iter().filter(is_trapped).map(|&(check, ..)| check).collect();
        assert_eq!(case.found(Rule::DeadEnd, "pass `"), expected, "{}", case.story);
        met += expected.len();
    }
    assert!(met > 2);
}

#[test]
fn a_side_of_an_or_is_dead_exactly_when_it_never_decides() {
    let mut met = 0;
    for seed in seeds(200) {
        let case = Case::new(seed, FORWARD);
        let reported = case.found(Rule::DeadOperand, "");
        for (&item, sides) in
            case.truth.sides.iter().filter(|(item, _)| case.truth.reached.contains(item))
        {
            let Some(Test::Or(left, right)) = &case.random.items[item].condition else {
                unreachable!()
            };
            if matches!(case.random.items[item].kind, Kind::Loop(_)) {
                continue;
            }
            let has_dead_side = !sides.contains(&(true, false)) || !sides.contains(&(false, true));
            // A guard is left alone, and a condition that always holds is another rule's.
            let is_plain = |side: &Test| {
                !side.reads().is_empty() && !matches!(side, Test::Answered(_) | Test::Asked(_))
            };
            let is_due = has_dead_side
                && sides.contains(&(false, false))
                && is_plain(left)
                && is_plain(right);
            assert!(
                if reported.contains(&item) {
                    has_dead_side
                } else {
                    !is_due || case.is_told_otherwise(item)
                },
                "item {item} in {}",
                case.story
            );
            met += u32::from(is_due);
        }
    }
    assert!(met > 10);
}

impl Case {
    fn is_told_otherwise(&self, item: usize) -> bool {
        let item = routeproof::model::ItemId(item as u32);
        let condition = self.form[item].condition.as_ref().unwrap().span;
        self.checked.findings.iter().any(|finding| {
            finding.rule == Rule::NoSuchCode && finding.span.overlaps(condition)
                || finding.rule == Rule::ShadowedJump
        })
    }
}

#[test]
fn a_rule_breaks_by_going_back_exactly_when_old_answers_can_break_it() {
    let mut met = 0;
    for seed in seeds(300) {
        let case = Case::new(
            seed,
            Features { items: 4, loops: false, jumps_back: false, keeps_answers: true },
        );
        let expected = explore_going_back(&case.random).broken_rules;
        assert_eq!(case.found(Rule::RuleViolated, ""), expected, "{}", case.story);
        assert_eq!(
            case.found(Rule::RuleViolated, "going back"),
            &expected - &case.truth.broken_rules,
            "{}",
            case.story
        );
        met += expected.len() - case.truth.broken_rules.len();
    }
    assert!(met > 3);
}

#[test]
fn two_rows_past_those_that_are_unrolled_can_differ() {
    let form = crate::traces::form(
        r#"<question name="n" type="integer" min="0" max="99"/>
        <loop name="p" count="n" max="99"><question name="x" type="integer"/></loop>
        <question name="w" type="integer" if="x[7] lt x[8]"/>"#,
    );
    let checked = check(&form, &Options::new(Today::Fixed(0.0)));
    assert!(checked.verdicts.iter().all(|&(_, verdict)| verdict == Verdict::Reached));
}
