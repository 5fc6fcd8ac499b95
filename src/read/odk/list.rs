//! Tables that a form draws choices and looked-up values from: its own, and files beside it.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use crate::model::{Sources, Span};
use crate::read::delimited::Shape;
use crate::read::xml::{self, Element};
use crate::read::{ReadError, TextFile};

/// The element that holds each row, unless an XML list says otherwise.
pub const ITEM: &str = "item";

#[derive(Clone, Debug, Default)]
pub struct List {
    pub name: String,
    columns: Vec<String>,
    by_name: FxHashMap<String, usize>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, Default)]
pub struct Row {
    /// Its element's name, where that is not [`ITEM`].
    tag: Option<String>,
    /// Those that are filled, in the order of their columns.
    cells: Vec<(usize, String, Span)>,
}

impl Row {
    pub fn is_named(&self, tag: &str) -> bool {
        tag == "*" || self.tag.as_deref().unwrap_or(ITEM) == tag
    }

    fn cell(&self, column: Option<usize>) -> Option<&(usize, String, Span)> {
        self.cells.get(self.cells.binary_search_by_key(&column?, |cell| cell.0).ok()?)
    }

    pub fn text(&self, column: Option<usize>) -> &str {
        self.cell(column).map_or("", |(_, text, _)| text)
    }

    /// Where a cell was written, unless it is empty.
    pub fn span(&self, column: Option<usize>) -> Option<Span> {
        self.cell(column).map(|&(.., span)| span)
    }

    fn put(&mut self, column: usize, text: &str, span: Span) {
        let start = self.cells.partition_point(|cell| cell.0 < column);
        let end = self.cells.partition_point(|cell| cell.0 <= column);
        self.cells.splice(start..end, (!text.is_empty()).then(|| (column, text.to_owned(), span)));
    }
}

/// The file of that name in the form's own folder, or else advice. Neither a path nor a link may
/// lead out of that folder.
pub fn beside(form: &Path, name: &str) -> Result<PathBuf, &'static str> {
    if name.contains(['/', '\\', ':']) {
        return Err("put the file in the same folder as the form, and give only its name");
    }
    let (path, folder) = (form.with_file_name(name), form.with_file_name("."));
    match (path.canonicalize(), folder.canonicalize()) {
        (Ok(real), Ok(folder)) if real.is_file() && real.starts_with(&folder) => Ok(path),
        _ if path.is_symlink() => Err("a link to another folder is not followed: copy the file"),
        _ => Err("put the file in the same folder as the form"),
    }
}

impl List {
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    pub fn column(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    fn add_column(&mut self, name: &str) -> usize {
        self.columns.push(name.to_owned());
        self.by_name.entry(name.to_owned()).or_insert(self.columns.len() - 1);
        self.columns.len() - 1
    }

    /// The rows that have `name` in a column, as a list of that name.
    pub fn part(&self, column: &str, name: &str) -> Self {
        let column = self.column(column);
        let rows = self.rows.iter().filter(|row| row.text(column) == name).cloned().collect();
        let (columns, by_name) = (self.columns.clone(), self.by_name.clone());
        Self { name: name.to_owned(), columns, by_name, rows }
    }

    pub fn add_row(&mut self) {
        self.rows.push(Row::default());
    }

    /// Fills a cell of the last row.
    pub fn put(&mut self, column: &str, text: &str, span: Span) {
        let column = self.column(column).unwrap_or_else(|| self.add_column(column));
        if let Some(row) = self.rows.last_mut() {
            row.put(column, text, span);
        }
    }

    /// Each child of `root` is a row, and the path to each text in it names a column.
    pub fn from_xml(name: &str, root: &Element<'_>) -> Self {
        let mut list = Self::named(name);
        for row in root.elements() {
            let tag = (row.name != ITEM).then(|| row.name.to_owned());
            list.rows.push(Row { tag, cells: Vec::new() });
            list.put_element("", row);
        }
        list
    }

    fn put_element(&mut self, column: &str, element: &Element<'_>) {
        let inside =
            |name: &str| format!("{column}{}{name}", if column.is_empty() { "" } else { "/" });
        for attribute in &element.attributes {
            let value = &attribute.value;
            self.put(&inside(&format!("@{}", attribute.name)), &value.text, value.span);
        }
        if element.elements().next().is_none() {
            let span = element.located().map_or(element.span, |text| text.span);
            self.put(column, element.text(), span);
        }
        for child in element.elements() {
            match column {
                "" => self.put_element(child.name, child),
                _ => self.put_element(&inside(child.name), child),
            }
        }
    }

    /// Reads a CSV, XML or GeoJSON file, as its name says.
    pub fn from_file(name: &str, path: &Path, sources: &mut Sources) -> Result<Self, ReadError> {
        let file = TextFile::open(path, sources)?;
        match &*path.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
            "xml" => Ok(Self::from_xml(name, &xml::parse(&file, sources)?)),
            "geojson" => Self::from_geojson(name, &file)
                .map_err(|error| ReadError::in_file(path, error.to_string())),
            _ => Self::from_csv(name, &file, sources),
        }
    }

    fn from_csv(name: &str, file: &TextFile, sources: &Sources) -> Result<Self, ReadError> {
        let (table, mut list) = (Shape::of(file).table(file, sources)?, Self::named(name));
        table.header.texts().for_each(|header| _ = list.add_column(header));
        for written in table.rows {
            let mut row = Row::default();
            written.texts().enumerate().for_each(|(nth, text)| row.put(nth, text, written.span));
            list.rows.push(row);
        }
        Ok(list)
    }

    fn from_geojson(name: &str, file: &TextFile) -> serde_json::Result<Self> {
        let spell = |value: &Json| match value {
            Json::Null => String::new(),
            Json::String(text) => text.clone(),
            other => other.to_string(),
        };
        let (collection, span) = (serde_json::from_str::<Json>(&file.text)?, file.span(0..0));
        let mut list = Self::named(name);
        for feature in collection["features"].as_array().into_iter().flatten() {
            list.add_row();
            list.put("geometry", &points(&feature["geometry"]["coordinates"]), span);
            let properties = feature["properties"].as_object().into_iter().flatten();
            properties.for_each(|(column, value)| list.put(column, &spell(value), span));
            if let Some(id) = feature.get("id") {
                list.put("id", &spell(id), span);
            }
        }
        Ok(list)
    }
}

/// GeoJSON coordinates as ODK spells them.
fn points(coordinates: &Json) -> String {
    match coordinates.as_array().map(Vec::as_slice) {
        Some([longitude @ Json::Number(_), latitude, ..]) => format!("{latitude} {longitude} 0 0"),
        Some(several) => several.iter().map(points).collect::<Vec<_>>().join("; "),
        None => String::new(),
    }
}
