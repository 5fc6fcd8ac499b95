//! Files that are damaged at random are read or refused, and never cause a panic.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::convert::EVERYTHING;
use super::fuzz::{Dice, exercise, rounds};
use super::readers::{self, Reader};
use super::samples::{
    self, DATA, PROFILE, RULES, SAMPLE, TOWNS_CSV, TOWNS_XML, XLS_CELLS, XLSFORM,
};
use super::try_read;
use crate::odk::workbook;

#[rustfmt::skip]
const SLIPS: &[&str] = &[
    "", "(", ")", "[", "]", "{", "}", "'", "\"", "`", "é", "¤", ",", ".", "-", "@", "=", "0", "()",
    "&amp;", "\r\n", " not ", " or ", "$", ":", "9e999", "-1", "4294967296", "1e-320", "NaN", "|",
    "<", "/", ";", "&#0;", "<!--", "<![CDATA[", "\u{feff}", "İ", "31/12/9999", "24:00", "..", "\t",
];

/// Words, and the single characters between them.
fn pieces(text: &str) -> Vec<&str> {
    let runs = text.split_inclusive(|letter: char| !letter.is_alphanumeric());
    let parted = runs.flat_map(|run| {
        let (word, sign) = run.split_at(run.trim_end_matches(|c: char| !c.is_alphanumeric()).len());
        [word, sign]
    });
    parted.filter(|piece| !piece.is_empty()).collect()
}

/// One to three times, a piece is mistyped or taken for another, or a line is lost or moved.
fn damaged(clean: &str, dice: &mut Dice) -> String {
    (0..dice.random_range(1..=3)).fold(clean.to_owned(), |text, _| {
        let how = dice.random_range(0..4);
        let mut parts = if how == 0 { text.split_inclusive('\n').collect() } else { pieces(&text) };
        let (at, other) = (dice.random_range(0..parts.len()), *parts.choose(dice).unwrap());
        let is_word = |piece: &&str| piece.starts_with(char::is_alphanumeric);
        let at = if how == 1 { at + parts[at..].iter().position(is_word).unwrap_or(0) } else { at };
        match how {
            0 | 1 => parts[at] = other,
            2 => parts[at] = SLIPS.choose(dice).unwrap(),
            _ => parts.insert(at, SLIPS.choose(dice).unwrap()),
        }
        parts.concat()
    })
}

#[test]
fn questionnaires() {
    let others = [EVERYTHING.to_owned(), samples::dictionary()];
    for clean in samples::xml_forms().into_iter().chain(others) {
        rounds(40, |dice| damaged(&clean, dice), |text| try_read(text).map(exercise).is_ok());
    }
}

#[test]
fn the_cells_of_a_workbook() {
    let (survey, rest) = XLSFORM["# survey\n".len()..].split_once("\n# ").unwrap();
    let read = |survey: &String| {
        let book = workbook(&format!("# survey\n{survey}\n# {rest}"));
        readers::with_lists(&book, TOWNS_CSV.as_bytes(), TOWNS_XML.as_bytes()).map(exercise).is_ok()
    };
    rounds(30, |dice| damaged(survey, dice), read);
}

#[test]
fn the_bytes_of_a_workbook() {
    for clean in [workbook(XLSFORM), samples::xls(&XLS_CELLS, 2)] {
        // Most of a compound file is padding, which nothing reads.
        let used: Vec<_> = (4..clean.len())
            .filter(|&at| clean[at - 3..=at].iter().any(|b| ![0, 255].contains(b)))
            .collect();
        let damaged = |dice: &mut Dice| {
            let mut bytes = clean.clone();
            for _ in 0..dice.random_range(1..=3) {
                bytes[*used.choose(dice).unwrap()] =
                    *[0, 1, 255, dice.random()].choose(dice).unwrap();
            }
            bytes
        };
        rounds(100, damaged, |bytes| try_read(bytes).is_ok());
    }
}

#[test]
fn rules_profiles_lists_and_data() {
    let spelt = DATA.replace(',', ";").replace('.', ",").replace("2021-03-24", "24 Mar 21 4:45 PM");
    let files: [(Reader, &str); 7] = [
        (readers::rules, RULES),
        (readers::profile, PROFILE),
        (readers::csv_list, TOWNS_CSV),
        (readers::xml_list, TOWNS_XML),
        (readers::data, DATA),
        (readers::data, &spelt),
        (readers::sample_file, SAMPLE),
    ];
    for (reader, clean) in files {
        rounds(40, |dice| damaged(clean, dice), |text| reader(text.as_bytes()).is_ok());
    }
}
