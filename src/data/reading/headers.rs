//! What each header means.
//!
//! Systems put groups before a name, rows and choices after it, or the wording in its place. A
//! header is tried in each reading, and the plainest reading of each value wins.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::data::{COORDINATES, Portion, steps_to};
use crate::model::{AnswerType, Item, ItemId, Kind, Part, Question, Questionnaire, TextFormat};

/// With the wrong separator a whole line is one header, and each cut in it costs its length.
const LONGEST_HEADER: usize = 10_000;
const MOST_CUTS: usize = 64;
/// Of nested loops, in one header.
const MOST_ROWS: usize = 8;

/// An item in one row of each loop around it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub item: ItemId,
    pub rows: Vec<RowKey>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum RowKey {
    /// Its number or, in a loop over codes, its code.
    Label(String),
    /// From 1.
    Position(u32),
}

/// How a header names its item, from the surest way down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    /// By its name with its groups, in this letter case.
    Path,
    Name,
    Wording,
    /// By its name, after groups that the questionnaire does not have.
    Moved,
}

struct Reading {
    fit: Fit,
    /// A name that ends in a number or a choice is less sure than one that is all there.
    additions: usize,
    place: Place,
    portion: Portion,
}

pub struct Matcher<'f> {
    pub form: &'f Questionnaire,
    exact: FxHashMap<String, ItemId>,
    /// Every ending of each item's path, as [`path_key`] spells it, in lower case.
    paths: FxHashMap<String, Vec<ItemId>>,
    wordings: FxHashMap<String, Vec<ItemId>>,
    /// By item.
    rosters: Vec<Vec<ItemId>>,
}

fn path_key(name: &str) -> String {
    name.trim().trim_start_matches('/').replace(['-', ':', '.'], "/")
}

/// Letters and digits in lower case, without markup.
pub fn words_key(text: &str) -> String {
    let mut pieces = text.split('<');
    let before = pieces.next().unwrap_or_default();
    let is_tag =
        |piece: &str| piece.starts_with(|first: char| first == '/' || first.is_ascii_alphabetic());
    let after = pieces.map(|piece| {
        piece.split_once('>').filter(|_| is_tag(piece)).map_or(piece, |(_, rest)| rest)
    });
    let letters = std::iter::once(before).chain(after).flat_map(str::chars);
    letters.filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A fill is spelt as the name that it reads, which is what `${name}` and `[name]` come to.
fn wording_key(form: &Questionnaire, item: &Item) -> Option<String> {
    let parts = item.wordings().last()?.parts.iter().map(|part| match part {
        Part::Text(text) => words_key(text),
        Part::Fill(fill) => {
            fill.reads().first().map(|&(read, _)| words_key(&form[read].name)).unwrap_or_default()
        }
    });
    Some(parts.collect()).filter(|key: &String| !key.is_empty())
}

impl<'f> Matcher<'f> {
    pub fn new(form: &'f Questionnaire) -> Self {
        let (exact, paths, wordings) = Default::default();
        let rosters = form.items().map(|(id, _)| form.rosters_around(id)).collect();
        let mut matcher = Self { form, exact, paths, wordings, rosters };
        for ((id, item), name) in
            form.items().zip(form.column_names()).filter(|((_, item), _)| item.has_value())
        {
            let steps = steps_to(form, id, None);
            let endings = (0..steps.len()).map(|first| steps[first..].join("/"));
            let keys = endings.chain([item.name.clone(), name.clone()]).chain(item.path.clone());
            for key in keys.map(|key| path_key(&key).to_lowercase()) {
                let items: &mut Vec<ItemId> = matcher.paths.entry(key).or_default();
                items.extend(Some(id).filter(|id| items.last() != Some(id)));
            }
            matcher.exact.insert(name, id);
            let is_status = item.name.ends_with("_complete") && item.wordings().is_empty();
            if let Some(key) = wording_key(form, item).or(is_status.then(|| "complete".to_owned()))
            {
                matcher.wordings.entry(key).or_default().push(id);
            }
        }
        matcher.wordings.extend(
            form.find("redcap_event_name").map(|event| ("eventname".to_owned(), vec![event])),
        );
        matcher
    }

    pub fn rosters(&self, item: ItemId) -> &[ItemId] {
        &self.rosters[item.index()]
    }

    /// How many headers name an item, in whichever loop.
    pub fn count_known(&self, headers: &[String]) -> usize {
        let is_known = |header: &&String| {
            super::IDS.contains(&header.as_str()) || !self.readings(header).is_empty()
        };
        headers.iter().collect::<FxHashSet<_>>().into_iter().filter(is_known).count()
    }

    /// The item that a header most plainly names, in whichever loop.
    pub fn item(&self, header: &str) -> Option<ItemId> {
        let readings = self.readings(header).into_iter();
        readings.min_by_key(|reading| (reading.additions, reading.fit)).map(|best| best.place.item)
    }

    pub fn is_wording_of(&self, text: &str, item: ItemId) -> bool {
        self.wordings.get(&words_key(text)).is_some_and(|items| items.binary_search(&item).is_ok())
    }

    /// What each header holds, in a table whose lines are rows of these loops.
    pub fn meanings(
        &self,
        headers: &[String],
        rosters: &[ItemId],
    ) -> Vec<Option<(Place, Portion)>> {
        let fits = |reading: &Reading| {
            let around = self.rosters(reading.place.item);
            around.starts_with(rosters) && around.len() == rosters.len() + reading.place.rows.len()
        };
        let mut all: Vec<(usize, Reading)> = Vec::new();
        for (field, header) in headers.iter().enumerate() {
            all.extend(
                self.readings(header).into_iter().filter(fits).map(|reading| (field, reading)),
            );
        }
        all.sort_by_key(|(field, reading)| {
            (reading.fit == Fit::Moved, reading.additions, reading.fit, *field)
        });
        let (mut meanings, mut taken) = (vec![None; headers.len()], FxHashSet::default());
        for (field, Reading { place, portion, .. }) in all {
            if meanings[field].is_none() && taken.insert((place.clone(), portion.clone())) {
                meanings[field] = Some((place, portion));
            }
        }
        meanings
    }

    fn readings(&self, header: &str) -> Vec<Reading> {
        let mut readings = Vec::new();
        if header.len() > LONGEST_HEADER {
            return readings;
        }
        for (nth, (name, rows)) in with_rows(header).into_iter().enumerate() {
            let mut add = |fit, item, portion: Portion| {
                let additions = usize::from(nth > 0) + usize::from(portion != Portion::Whole);
                readings.push(Reading {
                    fit,
                    additions,
                    place: Place { item, rows: rows.clone() },
                    portion,
                });
            };
            self.items(&name).into_iter().for_each(|(fit, item)| add(fit, item, Portion::Whole));
            let cuts = name.match_indices(['/', '_', '-', '.', ':', '[', '(']).map(|(at, _)| at);
            let cuts: Vec<_> = cuts.filter(|&at| at > 0).collect();
            for &at in &cuts[cuts.len().saturating_sub(MOST_CUTS)..] {
                for (fit, item) in self
                    .items(name[..at].trim_start_matches('_'))
                    .into_iter()
                    .chain(self.items(&name[..at]))
                {
                    let portion = self.form[item]
                        .question()
                        .and_then(|question| portion(question, &name[at..]));
                    portion.into_iter().for_each(|portion| add(fit, item, portion));
                }
            }
        }
        readings
    }

    /// The items that a name may mean.
    fn items(&self, name: &str) -> Vec<(Fit, ItemId)> {
        let (cased, mut found) = (path_key(name), Vec::new());
        let key = cased.to_lowercase();
        let at = |map: &FxHashMap<String, Vec<ItemId>>, key: &str| {
            map.get(key).cloned().unwrap_or_default()
        };
        let is_cased = |id: ItemId| cased.ends_with(&path_key(&self.form[id].name));
        found.extend(self.exact.get(name).map(|&id| (Fit::Exact, id)));
        found.extend(
            at(&self.paths, &key)
                .into_iter()
                .map(|id| (if is_cased(id) { Fit::Path } else { Fit::Name }, id)),
        );
        if !found.is_empty() {
            return found;
        }
        // LimeSurvey can put a question's code before its wording, and Kobo its groups' titles.
        let code = name
            .split_once(". ")
            .map(|(code, _)| code.replace('[', "_").replace(']', "").to_lowercase());
        found.extend(
            at(&self.paths, &code.unwrap_or_default()).into_iter().map(|id| (Fit::Wording, id)),
        );
        found.extend(at(&self.wordings, &words_key(name)).into_iter().map(|id| (Fit::Wording, id)));
        let endings = key
            .match_indices('/')
            .take(MOST_CUTS)
            .map(|(slash, _)| &key[slash + 1..])
            .filter(|_| !key.contains(' '));
        let paths = endings.map(|ending| at(&self.paths, ending));
        let wordings = name
            .match_indices('/')
            .take(MOST_CUTS)
            .map(|(slash, _)| at(&self.wordings, &words_key(&name[slash + 1..])));
        let moved = paths.chain(wordings).find(|items| !items.is_empty()).unwrap_or_default();
        let is_valued = |id: &ItemId| !matches!(self.form[*id].kind, Kind::Statement(_));
        found.extend(moved.into_iter().filter(is_valued).map(|id| (Fit::Moved, id)));
        found
    }
}

/// A header as it stands, and then as each name that it may be with rows of loops.
fn with_rows(header: &str) -> Vec<(String, Vec<RowKey>)> {
    let mut all = vec![(header.to_owned(), Vec::new())];
    let mut pieces = header.split('[');
    let first = pieces.next().unwrap_or_default();
    let bracketed: Option<Vec<(&str, &str)>> = pieces.map(|piece| piece.split_once(']')).collect();
    if let Some(bracketed) = bracketed.filter(|bracketed| !bracketed.is_empty()) {
        let name: String =
            std::iter::once(first).chain(bracketed.iter().map(|&(_, after)| after)).collect();
        all.push((name, bracketed.iter().map(|&(row, _)| RowKey::Label(row.to_owned())).collect()));
        // LimeSurvey's subquestions, whose scales count from 1 in exports and from 0 in names.
        let suffixes =
            bracketed.iter().enumerate().map(|(nth, &(inside, _))| match (nth, inside) {
                (1, "1") => "_0".to_owned(),
                (1, "2") => "_1".to_owned(),
                _ => format!("_{inside}"),
            });
        all.push((first.to_owned() + &suffixes.collect::<String>(), Vec::new()));
    }
    // SurveyCTO's wide exports.
    let (mut name, mut rows) = (header, Vec::new());
    while let Some((before, Ok(row @ 1..))) =
        name.rsplit_once('_').map(|(before, row)| (before, row.parse()))
        && rows.len() < MOST_ROWS
    {
        rows.insert(0, RowKey::Position(row));
        name = before;
        all.push((name.to_owned(), rows.clone()));
    }
    all
}

/// The tick or coordinate that the rest of a header names. `rest` starts with a separator.
fn portion(question: &Question, rest: &str) -> Option<Portion> {
    if question.answer == AnswerType::Text(TextFormat::Point) {
        let nth = COORDINATES.iter().position(|part| rest[1..].eq_ignore_ascii_case(part));
        return nth.map(Portion::Coordinate);
    }
    if question.answer != AnswerType::Multiple {
        return None;
    }
    let (written, is_sure) = match rest.strip_prefix("___").or(rest.strip_prefix("(choice=")) {
        Some(written) => (written, true),
        None => (&rest[1..], rest.starts_with('/')),
    };
    let written =
        if rest.starts_with(['(', '[']) { written.strip_suffix([')', ']'])? } else { written };
    let plain =
        |code: &str| code.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "_");
    let (choices, plainly, worded) =
        (|| question.choices.iter(), plain(written), words_key(written));
    let by_code = || {
        question.choice(written).or_else(|| choices().find(|choice| plain(&choice.code) == plainly))
    };
    let by_label =
        || choices().find(|choice| !worded.is_empty() && words_key(&choice.label) == worded);
    let choice = if rest.starts_with('(') {
        by_label().or_else(by_code)
    } else {
        by_code().or_else(by_label)
    };
    let is_row = question.rows.is_some() && written.parse::<u32>().is_ok();
    let unlisted = (is_row || is_sure && !written.is_empty() && !written.contains(['/', ' ', '[']))
        .then_some(written);
    choice
        .map(|choice| choice.code.as_str())
        .or(unlisted)
        .map(|code| Portion::Tick(code.to_owned()))
}
