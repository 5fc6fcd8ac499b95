//! A workbook's sheets as rows of texts under their headers.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::model::{Located, Source, Sources, Span};
use crate::read::ReadError;
use crate::read::workbook::{Cell, Workbook};

/// Other names for a column, after the name that we use.
const SYNONYMS: &[(&str, &[&str])] = &[
    ("type", &["command"]),
    ("name", &["value", "tag"]),
    ("label", &["caption"]),
    ("list_name", &["listname"]),
    ("relevant", &["relevance"]),
    ("calculation", &["calculate"]),
    ("read_only", &["readonly"]),
    ("repeat_count", &["jr:count"]),
    ("form_title", &["title", "set_form_title"]),
    ("form_id", &["id_string", "set_form_id"]),
];

pub struct Sheet {
    file: Arc<str>,
    name: Arc<str>,
    pub columns: Vec<Column>,
    by_key: FxHashMap<String, usize>,
    /// Those below the headers that are not empty.
    pub rows: Vec<Vec<Cell>>,
}

pub struct Column {
    /// In lower case, with `_` for a space, and without its language.
    pub key: String,
    pub language: Option<String>,
    pub header: Cell,
}

impl Column {
    fn new(header: Cell) -> Self {
        let key = |text: &str| text.split_whitespace().collect::<Vec<_>>().join("_").to_lowercase();
        let (key, language) = match header.text.split_once(':') {
            None => (key(&header.text), None),
            Some((first, rest)) => match (key(first), rest.trim_start_matches(':').trim()) {
                (first, rest) if matches!(&*first, "bind" | "body" | "control") => {
                    (key(rest), None)
                }
                (first, _) if first == "jr" => (key(&header.text), None),
                (first, rest) => (first, Some(rest.to_owned()).filter(|rest| !rest.is_empty())),
            },
        };
        let ours = SYNONYMS.iter().find(|(_, others)| others.contains(&key.as_str()));
        Self { key: ours.map_or(key, |(ours, _)| (*ours).to_owned()), language, header }
    }

    fn is_headed_by_its_key(&self) -> bool {
        self.header.text.eq_ignore_ascii_case(&self.key)
    }

    pub fn cell<'r>(&self, row: &'r [Cell]) -> Option<&'r Cell> {
        row.get(row.binary_search_by_key(&self.header.column, |cell| cell.column).ok()?)
    }
}

impl Sheet {
    /// The sheet of that name in any letter case. Its headers are the first row with any of `keys`.
    pub fn read(
        book: &mut Workbook<'_>,
        name: &str,
        keys: &[&str],
    ) -> Result<Option<Self>, ReadError> {
        let mut names = book.sheet_names().into_iter();
        let Some(name) = names.find(|each| each.trim().eq_ignore_ascii_case(name.trim())) else {
            return Ok(None);
        };
        let mut rows: Vec<Vec<Cell>> = Vec::new();
        for cell in book.cells(&name)? {
            match rows.last_mut() {
                Some(row) if row[0].row == cell.row => row.push(cell),
                _ => rows.push(vec![cell]),
            }
        }
        let is_key = |cell: &Cell| keys.contains(&Column::new(cell.clone()).key.as_str());
        let headers = rows.iter().position(|row| row.iter().any(is_key));
        let columns = headers.and_then(|at| rows.drain(..=at).next_back()).unwrap_or_default();
        let columns: Vec<_> = columns.into_iter().map(Column::new).collect();
        let mut by_key = FxHashMap::default();
        for (nth, column) in columns.iter().enumerate().filter(|(_, each)| each.language.is_none())
        {
            let known = by_key.entry(column.key.clone()).or_insert(nth);
            if column.is_headed_by_its_key() && !columns[*known].is_headed_by_its_key() {
                *known = nth;
            }
        }
        let file = book.path().display().to_string().into();
        Ok(Some(Self { file, name: name.into(), columns, by_key, rows }))
    }

    /// The column with this key. One that is headed by the key itself wins over a synonym.
    pub fn column(&self, key: &str) -> Option<&Column> {
        self.by_key.get(key).map(|&nth| &self.columns[nth])
    }

    pub fn cell<'r>(&self, row: &'r [Cell], key: &str) -> Option<&'r Cell> {
        self.column(key)?.cell(row)
    }

    pub fn text<'r>(&self, row: &'r [Cell], key: &str) -> &'r str {
        self.cell(row, key).map_or("", |cell| &cell.text)
    }

    /// The columns with this key in each language, the wanted one first and then the plain one.
    pub fn translations(&self, key: &str, language: Option<&str>) -> Vec<&Column> {
        let mut columns: Vec<_> = self.columns.iter().filter(|column| column.key == key).collect();
        columns.sort_by_key(|each| (each.language.as_deref() != language, each.language.is_some()));
        columns
    }

    /// Makes a cell one of the sources.
    pub fn span(&self, cell: &Cell, sources: &mut Sources) -> Span {
        let letters = std::iter::successors(Some(cell.column), |rest| (rest / 26).checked_sub(1));
        let letters: Vec<_> = letters.map(|rest| char::from(b'A' + (rest % 26) as u8)).collect();
        let address =
            format!("{}{}", letters.iter().rev().collect::<String>(), u64::from(cell.row) + 1);
        let source = Source::cell(self.file.clone(), self.name.clone(), address, &cell.text);
        Span::new(sources.add(source), 0..cell.text.len())
    }

    /// A cell as an expression, with straight quotes for those that Excel has curled.
    pub fn expression(&self, cell: &Cell, sources: &mut Sources) -> Located<'static> {
        let span = self.span(cell, sources);
        let plain = match cell.text.to_lowercase().as_str() {
            "yes" | "true" => return Located::new("true()", span),
            "no" | "false" => return Located::new("false()", span),
            _ => cell.text.is_ascii(),
        };
        if plain {
            return Located::new(cell.text.clone(), span);
        }
        let mut straight = Located::new("", Span { end: 0, ..span });
        for (at, written) in cell.text.match_indices(|_| true) {
            let meant = match written {
                "‘" | "’" => "'",
                "“" | "”" => "\"",
                "\u{a0}" => " ",
                other => other,
            };
            straight.push(meant, Span::new(span.source, at..at + written.len()));
        }
        straight
    }
}
