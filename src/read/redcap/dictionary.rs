//! The data dictionary, with the headers of the download or those of the API.

use rustc_hash::FxHashMap;

use super::project::{Field, Instrument, Project, choices};
use crate::model::{Located, Sources, nearest};
use crate::read::delimited::{self, MOST_TITLES, Row, SEPARATORS, Shape, Table};
use crate::read::{ReadError, TextFile};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Column {
    Name,
    Form,
    Kind,
    Label,
    Choices,
    Note,
    Validation,
    Min,
    Max,
    Branching,
    Required,
    Annotation,
}

impl Column {
    /// As REDCap's download starts it.
    fn header(self) -> &'static str {
        match self {
            Self::Name => "Variable / Field Name",
            Self::Form => "Form Name",
            Self::Kind => "Field Type",
            Self::Label => "Field Label",
            Self::Choices => "Choices, Calculations, OR Slider Labels",
            Self::Note => "Field Note",
            Self::Validation => "Text Validation Type",
            Self::Min => "Text Validation Min",
            Self::Max => "Text Validation Max",
            Self::Branching => "Branching Logic",
            Self::Required => "Required Field?",
            Self::Annotation => "Field Annotation",
        }
    }
}

/// How each header starts, with only its letters.
const HEADERS: &[(&str, Column)] = &[
    ("variable", Column::Name),
    ("fieldname", Column::Name),
    ("formname", Column::Form),
    ("fieldtype", Column::Kind),
    ("fieldlabel", Column::Label),
    ("choices", Column::Choices),
    ("selectchoices", Column::Choices),
    ("fieldnote", Column::Note),
    ("textvalidationtype", Column::Validation),
    ("textvalidationmin", Column::Min),
    ("textvalidationmax", Column::Max),
    ("branchinglogic", Column::Branching),
    ("required", Column::Required),
    ("fieldannotation", Column::Annotation),
];

fn letters(header: &str) -> String {
    header.chars().filter(char::is_ascii_alphabetic).collect::<String>().to_ascii_lowercase()
}

fn column(header: &str) -> Option<Column> {
    let letters = letters(header);
    HEADERS.iter().find(|(start, _)| letters.starts_with(start)).map(|&(_, column)| column)
}

/// `None` if the file is not a dictionary.
pub fn shape(file: &TextFile) -> Option<Shape> {
    let is_header = |row: Row<'_>| {
        let columns: Vec<_> = row.texts().filter_map(column).collect();
        columns.contains(&Column::Name) && columns.contains(&Column::Kind) || columns.len() > 3
    };
    SEPARATORS.into_iter().find_map(|separator| {
        let titles = delimited::rows(file, separator).take(MOST_TITLES).position(is_header)?;
        Some(Shape { separator, titles })
    })
}

/// Each header's column. What stands under a misspelt one would be lost, so that is refused.
fn columns(header: &Row<'_>, sources: &Sources) -> Result<Vec<Option<Column>>, ReadError> {
    let columns: Vec<_> = header.texts().map(column).collect();
    let absent = || HEADERS.iter().filter(|(_, column)| !columns.contains(&Some(*column)));
    for (cell, _) in header.cells.iter().zip(&columns).filter(|(_, column)| column.is_none()) {
        let letters = letters(&cell.text);
        let is_meant =
            |start: &str| nearest(&letters[..start.len().min(letters.len())], [start]).is_some();
        if let Some((_, meant)) = absent().find(|(start, _)| is_meant(start)) {
            let cause = format!("a data dictionary has no column \"{}\"", cell.text.trim());
            return Err(ReadError::at(sources, cell.span, cause)
                .help(format!("did you mean \"{}\"?", meant.header())));
        }
    }
    let needed = [Column::Name, Column::Form, Column::Kind, Column::Choices, Column::Branching];
    if let Some(lost) = needed.into_iter().find(|&column| !columns.contains(&Some(column))) {
        let cause = format!("this data dictionary has no column \"{}\"", lost.header());
        return Err(ReadError::at(sources, header.cells[0].span, cause));
    }
    Ok(columns)
}

pub fn read<'a>(
    file: &'a TextFile,
    shape: Shape,
    sources: &Sources,
) -> Result<Project<'a>, ReadError> {
    let Table { header, rows } = shape.table(file, sources)?;
    let (columns, place) = (columns(&header, sources)?, header.cells[0].span);
    let (mut project, mut positions) = (Project::default(), FxHashMap::default());
    for mut row in rows.into_iter().map(|row| row.cells) {
        let start = row[0].span;
        let mut take = |wanted| {
            let position = columns.iter().position(|&column| column == Some(wanted));
            position
                .and_then(|position| row.get_mut(position))
                .map_or(Located::new("", start), std::mem::take)
        };
        let (form, field) = (take(Column::Form), field(&mut take));
        if field.name.text.trim().is_empty() || form.text.trim().is_empty() {
            return Err(ReadError::at(
                sources,
                start,
                "this row needs both a field name and a form name",
            ));
        }
        let name = form.text.trim();
        let position = *positions.entry(name.to_owned()).or_insert_with(|| {
            project.instruments.push(Instrument {
                name: name.to_owned(),
                span: form.span,
                ..Instrument::default()
            });
            project.instruments.len() - 1
        });
        project.instruments[position].fields.push(field);
    }
    match project.instruments.is_empty() {
        true => Err(ReadError::at(sources, place, "this data dictionary has no fields")),
        false => Ok(project),
    }
}

fn field<'a>(take: &mut impl FnMut(Column) -> Located<'a>) -> Field<'a> {
    let (kind, details) = (take(Column::Kind), take(Column::Choices));
    let has_choices = ["radio", "dropdown", "select", "checkbox"]
        .iter()
        .any(|name| kind.text.trim().eq_ignore_ascii_case(name));
    Field {
        name: take(Column::Name),
        kind,
        label: take(Column::Label).text.into_owned(),
        note: take(Column::Note).text.into_owned(),
        choices: if has_choices { choices(&details) } else { Vec::new() },
        calculation: details,
        validation: take(Column::Validation).text.trim().to_lowercase(),
        min: take(Column::Min),
        max: take(Column::Max),
        branching: take(Column::Branching),
        required: take(Column::Required).text.trim().starts_with(['y', 'Y']),
        annotation: take(Column::Annotation),
    }
}
