//! The database tables that an `.lss` file is a dump of.
//!
//! Before version 4 a row is repeated for each language; since then texts have tables of their own.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{Choice, Located, Span};
use crate::read::draft::plain_text;
use crate::read::xml::Element;

#[derive(Clone, Copy)]
pub struct Row<'r>(&'r Element<'r>);

impl<'r> Row<'r> {
    /// Empty if the field is.
    pub fn get(self, field: &str) -> &'r str {
        self.0.child(field).map_or("", |value| value.text())
    }

    /// `None` if the field is empty.
    pub fn located(self, field: &str) -> Option<&'r Located<'r>> {
        self.0.child(field)?.located().filter(|value| !value.text.trim().is_empty())
    }

    pub fn span(self, field: &str) -> Span {
        self.located(field).map_or(self.0.span, |value| value.span)
    }

    /// `None` if it is always relevant.
    pub fn relevance(self) -> Option<&'r Located<'r>> {
        self.located("relevance")
            .or(self.located("grelevance"))
            .filter(|value| value.text.trim() != "1")
    }

    fn order(self) -> i64 {
        ["question_order", "sortorder", "group_order"]
            .iter()
            .find_map(|field| self.get(field).parse().ok())
            .unwrap_or(0)
    }
}

/// Rows by the value of one of their fields.
type ByKey<'r> = FxHashMap<&'r str, Vec<Row<'r>>>;

pub struct Tables<'r> {
    language: String,
    pub groups: Vec<Row<'r>>,
    questions: ByKey<'r>,
    subquestions: ByKey<'r>,
    answers: ByKey<'r>,
    attributes: ByKey<'r>,
    conditions: ByKey<'r>,
    defaults: ByKey<'r>,
    /// By the name of the key that they share with what they translate.
    texts: FxHashMap<&'static str, ByKey<'r>>,
}

pub fn rows<'r>(root: &'r Element<'r>, table: &str) -> impl Iterator<Item = Row<'r>> + use<'r> {
    let rows = root.child(table).and_then(|table| table.child("rows"));
    rows.into_iter().flat_map(Element::elements).map(Row)
}

fn by_key<'r>(rows: impl IntoIterator<Item = Row<'r>>, key: &str) -> ByKey<'r> {
    let mut grouped = ByKey::default();
    rows.into_iter().for_each(|row| grouped.entry(row.get(key)).or_default().push(row));
    grouped
}

impl<'r> Tables<'r> {
    pub fn of(root: &'r Element<'r>, language: &str) -> Self {
        // One row for each `identity`, in the chosen language if there is one, and in order.
        let distinct = |tables: &[&str], identity: &[&str]| {
            let mut all: Vec<_> = tables.iter().flat_map(|table| rows(root, table)).collect();
            all.sort_by_cached_key(|row| row.get("language") != language);
            let mut seen = FxHashSet::default();
            all.retain(|row| {
                seen.insert(identity.iter().map(|field| row.get(field)).collect::<Vec<_>>())
            });
            all.sort_by_cached_key(|row| row.order());
            all
        };
        let questions = distinct(&["questions", "subquestions"], &["qid"]).into_iter();
        let (questions, subquestions): (Vec<_>, Vec<_>) =
            questions.partition(|row| matches!(row.get("parent_qid"), "" | "0"));
        let texts = [
            ("gid", "group_l10ns"),
            ("qid", "question_l10ns"),
            ("aid", "answer_l10ns"),
            ("dvid", "defaultvalue_l10ns"),
        ];
        Self {
            language: language.to_owned(),
            groups: distinct(&["groups"], &["gid"]),
            questions: by_key(questions, "gid"),
            subquestions: by_key(subquestions, "parent_qid"),
            answers: by_key(distinct(&["answers"], &["qid", "scale_id", "code", "aid"]), "qid"),
            attributes: by_key(rows(root, "question_attributes"), "qid"),
            conditions: by_key(rows(root, "conditions"), "qid"),
            defaults: by_key(
                distinct(&["defaultvalues"], &["qid", "sqid", "scale_id", "specialtype"]),
                "qid",
            ),
            texts: texts
                .into_iter()
                .map(|(key, table)| (key, by_key(rows(root, table), key)))
                .collect(),
        }
    }

    fn of_question<'t>(
        table: &'t ByKey<'r>,
        question: Row<'r>,
    ) -> impl Iterator<Item = Row<'r>> + use<'t, 'r> {
        table.get(question.get("qid")).into_iter().flatten().copied()
    }

    pub fn questions(&self, group: Row<'r>) -> &[Row<'r>] {
        self.questions.get(group.get("gid")).map_or(&[], |rows| rows)
    }

    /// The questions whose group the file does not have.
    pub fn strays(&self) -> Vec<Row<'r>> {
        let groups: FxHashSet<_> = self.groups.iter().map(|group| group.get("gid")).collect();
        let strays = self.questions.iter().filter(|(group, _)| !groups.contains(*group));
        let mut strays: Vec<_> = strays.flat_map(|(_, rows)| rows).copied().collect();
        strays.sort_by_key(|row| row.0.span);
        strays
    }

    /// Scale 0 has an array's rows, and scale 1 its columns.
    pub fn subquestions(&self, question: Row<'r>, scale: u8) -> Vec<Row<'r>> {
        Self::of_question(&self.subquestions, question).filter(|row| is_on(*row, scale)).collect()
    }

    /// How much a question unfolds to: its rows times its columns or, where each place of a ranking
    /// must differ from all the others, its options squared.
    pub fn size(&self, question: Row<'r>) -> usize {
        let [rows, columns] = [0, 1].map(|scale| self.subquestions(question, scale).len());
        match question.get("type") {
            "R" => (rows + self.answers(question, 0).count()).saturating_pow(2),
            _ => rows.saturating_mul(columns.max(1)),
        }
    }

    pub fn answers(&self, question: Row<'r>, scale: u8) -> impl Iterator<Item = Row<'r>> {
        Self::of_question(&self.answers, question).filter(move |row| is_on(*row, scale))
    }

    pub fn choices(&self, question: Row<'r>, scale: u8) -> Vec<Choice> {
        let choice = |row: Row<'r>| {
            Choice::new(row.get("code"), self.label(row, "aid", "answer"), row.span("code"))
        };
        self.answers(question, scale).map(choice).collect()
    }

    pub fn conditions(&self, question: Row<'r>) -> Vec<Row<'r>> {
        Self::of_question(&self.conditions, question).collect()
    }

    pub fn attribute(&self, question: Row<'r>, name: &str) -> Option<&'r Located<'r>> {
        let rows = Self::of_question(&self.attributes, question);
        rows.filter(|row| row.get("attribute") == name).find_map(|row| row.located("value"))
    }

    pub fn is_set(&self, question: Row<'r>, name: &str) -> bool {
        self.attribute(question, name).is_some_and(|value| matches!(value.text.trim(), "1" | "Y"))
    }

    pub fn default(
        &self,
        question: Row<'r>,
        subquestion: Option<Row<'r>>,
    ) -> Option<&'r Located<'r>> {
        let id = subquestion.map_or("0", |row| row.get("qid"));
        let mut rows = Self::of_question(&self.defaults, question);
        let row = rows.find(|row| {
            row.get("sqid") == id && row.get("specialtype").is_empty() && is_on(*row, 0)
        })?;
        self.text(row, "dvid", "defaultvalue")
    }

    /// A row's own text, or its translation, which shares its `key`.
    pub fn text(&self, row: Row<'r>, key: &str, field: &str) -> Option<&'r Located<'r>> {
        row.located(field).or_else(|| {
            let versions = self.texts.get(key)?.get(row.get(key))?;
            let chosen = versions.iter().filter(|version| version.get("language") == self.language);
            chosen.chain(versions).find_map(|version| version.located(field))
        })
    }

    pub fn label(&self, row: Row<'r>, key: &str, field: &str) -> String {
        self.text(row, key, field).map(|text| plain_text(&text.text)).unwrap_or_default()
    }
}

fn is_on(row: Row<'_>, scale: u8) -> bool {
    row.get("scale_id").parse().unwrap_or(0) == scale
}
