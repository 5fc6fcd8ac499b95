//! Guessing texts.

use std::fmt::Write;

use rand::RngExt;
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Repetition};

use super::Dice;
use crate::model::{Pattern, TextFormat};

pub const WORDS: [&str; 16] = [
    "acacia", "basket", "cedar", "delta", "ember", "field", "garden", "harbour", "island",
    "juniper", "kettle", "lantern", "meadow", "north", "orchard", "pebble",
];

/// Appends a text of some format.
pub fn write(format: TextFormat, dice: &mut Dice, out: &mut String) {
    let word = WORDS[dice.below(WORDS.len())];
    match format {
        TextFormat::Plain | TextFormat::Unlisted => out.push_str(word),
        TextFormat::Digits => write_digits(1 + dice.below(6), dice, out),
        TextFormat::Phone => write_digits(10, dice, out),
        TextFormat::Email => out.extend([word, "@example.org"]),
        TextFormat::File => {
            write_digits(8, dice, out);
            out.push_str(".bin");
        }
        TextFormat::Uuid => {
            out.push_str("uuid:");
            let mut bits = u128::from(dice.bits()) << 64 | u128::from(dice.bits());
            for place in "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".chars() {
                out.push(if place == 'x' {
                    char::from(b"0123456789abcdef"[bits as usize % 16])
                } else {
                    place
                });
                bits = bits.rotate_right(4);
            }
        }
        TextFormat::Point | TextFormat::Line | TextFormat::Shape => {
            let [north, east] =
                [60, 170].map(|most| dice.below(most * 200) as f64 - most as f64 * 100.0);
            let corners = [(0.0, 0.0), (0.0, 1.0), (1.0, 1.0), (0.0, 0.0)];
            let count = [TextFormat::Point, TextFormat::Line]
                .iter()
                .position(|&short| short == format)
                .map_or(4, |n| n + 1);
            for (n, (up, right)) in corners.iter().take(count).enumerate() {
                let separator = if n == 0 { "" } else { ";" };
                let _ = write!(
                    out,
                    "{separator}{:?} {:?} 0.0 {}.0",
                    (north + up) / 100.0,
                    (east + right) / 100.0,
                    dice.below(14)
                );
            }
        }
    }
}

pub fn write_digits(count: usize, dice: &mut Dice, out: &mut String) {
    for place in 0..count {
        let least = usize::from(place == 0);
        out.push(char::from(b'0' + (least + dice.below(10 - least)) as u8));
    }
}

pub fn write_letters(count: usize, dice: &mut Dice, out: &mut String) {
    let words = std::iter::repeat_with(|| WORDS[dice.below(WORDS.len())]);
    out.extend(words.flat_map(str::chars).take(count));
}

/// Makes texts that match a pattern, or nearly: what it looks ahead or behind for is left out.
#[derive(Clone, Debug)]
pub struct Matcher(rand_regex::Regex);

impl Matcher {
    pub fn new(pattern: &Pattern) -> Option<Self> {
        let parsed = regex_syntax::parse(&without_lookaround(pattern.source())).ok()?;
        rand_regex::Regex::with_hir(plain(&parsed), 6).ok().map(Self)
    }

    pub fn write(&self, dice: &mut Dice, out: &mut String) {
        out.push_str(&String::from_utf8_lossy(&dice.sample::<Vec<u8>, _>(&self.0)));
    }
}

fn without_lookaround(source: &str) -> String {
    let (mut kept, mut depth, mut escaped) = (String::new(), 0, false);
    for (at, letter) in source.char_indices() {
        let opens = !escaped
            && ["(?=", "(?!", "(?<=", "(?<!"].iter().any(|start| source[at..].starts_with(start));
        if depth == 0 && !opens {
            kept.push(letter);
        } else if !escaped {
            depth += i32::from(letter == '(') - i32::from(letter == ')');
        }
        escaped = letter == '\\' && !escaped;
    }
    kept
}

/// The same pattern without anchors, and with the plainest characters of each class.
fn plain(pattern: &Hir) -> Hir {
    match pattern.kind() {
        HirKind::Look(_) => Hir::empty(),
        HirKind::Class(Class::Unicode(class)) => {
            let narrowed = [&[('0', '9'), ('A', 'Z'), ('a', 'z')][..], &[(' ', '~')]]
                .into_iter()
                .map(|ranges| {
                    let mut narrowed = ClassUnicode::new(
                        ranges.iter().map(|&(from, to)| ClassUnicodeRange::new(from, to)),
                    );
                    narrowed.intersect(class);
                    narrowed
                });
            let first = narrowed.into_iter().find(|narrowed| !narrowed.ranges().is_empty());
            Hir::class(Class::Unicode(first.unwrap_or_else(|| class.clone())))
        }
        HirKind::Repetition(repeat) => {
            Hir::repetition(Repetition { sub: Box::new(plain(&repeat.sub)), ..*repeat })
        }
        HirKind::Capture(capture) => plain(&capture.sub),
        HirKind::Concat(parts) => Hir::concat(parts.iter().map(plain).collect()),
        HirKind::Alternation(parts) => Hir::alternation(parts.iter().map(plain).collect()),
        _ => pattern.clone(),
    }
}
