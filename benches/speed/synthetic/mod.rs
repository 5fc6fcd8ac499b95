//! Questionnaires of any size, made from a seed.

mod formats;

pub use formats::FORMATS;

use std::fmt::Write;

use routeproof::sample::Dice;

const SECTION: usize = 50;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// Half of the questions have a condition, and a third of the tests read anywhere before.
    Conditions,
    /// The same, and a fifth of the questions have a short jump.
    Jumps,
    /// Those conditions, and in every fifth section a loop inside a loop.
    Loops,
    /// Three lists of as many choices, one of them filtered by an earlier answer.
    Lists,
}

impl Shape {
    pub const ALL: [Self; 4] = [Self::Conditions, Self::Jumps, Self::Loops, Self::Lists];

    pub fn name(self) -> &'static str {
        match self {
            Self::Conditions => "conditions",
            Self::Jumps => "jumps",
            Self::Loops => "loops",
            Self::Lists => "lists",
        }
    }
}

/// Every third question takes a number from 0 to 99, and the others one of three codes.
pub struct Question {
    pub number: usize,
    /// Each an earlier question, and the least number or the code.
    tests: Vec<(usize, usize)>,
}

fn takes_number(question: usize) -> bool {
    question.is_multiple_of(3)
}

/// How deep in loops a question lies, in [`Shape::Loops`].
fn depth(question: usize) -> usize {
    match question % (5 * SECTION) {
        110..120 => 1,
        120..125 => 2,
        _ => 0,
    }
}

impl Question {
    /// `name` spells a question, and `quote` goes round a code.
    fn condition(&self, name: impl Fn(usize) -> String, equals: &str, quote: &str) -> String {
        let tests = self.tests.iter().map(|&(read, value)| match takes_number(read) {
            true => format!("{} >= {value}", name(read)),
            false => format!("{} {equals} {quote}{value}{quote}", name(read)),
        });
        tests.collect::<Vec<_>>().join([" and ", " or "][self.number % 2])
    }
}

pub fn questions(count: usize) -> Vec<Question> {
    let mut dice = Dice::new(count as u64);
    let test = |before: usize, dice: &mut Dice| {
        let reach = if dice.chance(0.3) { before } else { before.min(20) };
        let mut earlier = (0..before - dice.below(reach)).rev();
        let is_visible =
            |&read: &usize| depth(read) == 0 || depth(before) > 0 && before - read < 15;
        let read = earlier.find(is_visible).unwrap();
        (read, if takes_number(read) { 5 + dice.below(55) } else { 1 + dice.below(3) })
    };
    let question = |number: usize| {
        let tests = [1, 1, 1, 2, 2, 0, 0, 0, 0, 0][dice.below(10)].min(number);
        Question { number, tests: (0..tests).map(|_| test(number, &mut dice)).collect() }
    };
    (0..count).map(question).collect()
}

pub fn native(shape: Shape, size: usize) -> String {
    let items = if shape == Shape::Lists { lists(size) } else { sections(shape, size) };
    format!("<questionnaire name='long' format='1'>{items}</questionnaire>")
}

fn sections(shape: Shape, size: usize) -> String {
    let (mut dice, mut xml) = (Dice::new(0), String::new());
    let depth = |question| if shape == Shape::Loops { depth(question) } else { 0 };
    for section in questions(size).chunks(SECTION) {
        write!(xml, "<section name='s{}'>", section[0].number).unwrap();
        for question in section {
            let n = question.number;
            if n > 0 && depth(n) > depth(n - 1) {
                let count = format!("<question name='n{n}' type='integer' min='0' max='4'/>");
                write!(xml, "{count}<loop name='l{n}' count='n{n}' max='4'>").unwrap();
            }
            let condition = match question.condition(|read| format!("q{read}"), "=", "") {
                none if none.is_empty() => none,
                condition => format!(" if='{}'", condition.replace(">=", "ge")),
            };
            let jump = match shape == Shape::Jumps && n % SECTION < 44 && dice.chance(0.3) {
                true => format!(" goto='q{}'", n + 2 + dice.below(4)),
                false => String::new(),
            };
            let choices =
                format!("'single'><choice code='1'{jump}/><choice code='2'/><choice code='3'/>");
            let rest = if takes_number(n) { "'integer' min='0' max='99'>" } else { &choices };
            writeln!(xml, "<question name='q{n}'{condition} type={rest}</question>").unwrap();
            xml += &"</loop>".repeat(depth(n).saturating_sub(depth(n + 1)));
        }
        xml += "</section>";
    }
    xml
}

fn lists(size: usize) -> String {
    let list = |name: &str, ty: &str, count: usize, filter: &dyn Fn(usize) -> String| {
        let choices: String =
            (0..count).map(|n| format!("<choice code='c{n}'{}/>\n", filter(n))).collect();
        format!("<question name='{name}' type='{ty}'>{choices}</question>")
    };
    let (regions, all) = (size / 50, |_| String::new());
    let lists = [
        list("region", "single", regions, &all),
        list("village", "single", size, &|n| format!(" if=\"region = 'c{}'\"", n % regions)),
        list("job", "single", size, &all),
        list("crops", "multiple", size, &all),
    ];
    let routed = (0..20).map(|n| {
        format!(
            "<question name='q{n}' type='integer' if=\"job = 'c{n}' or selected(crops, 'c{n}')\"/>"
        )
    });
    lists.into_iter().chain(routed).collect()
}
