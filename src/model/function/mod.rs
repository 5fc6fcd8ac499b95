//! Functions of plain values. The solver knows the named ones; the [`library`] holds the rest.

pub mod library;
mod pattern;

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

pub use library::LibraryFunction;
pub use pattern::Pattern;

use super::{Type, Value, calendar, parse_number};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    Floor,
    /// Drops the fraction.
    Truncate,
    /// To a whole number, halves away from zero.
    Round,
    Abs,
    /// The least of the answered arguments.
    Least,
    Greatest,
    /// Two answered numbers less than 1e-12 apart.
    Near,
    /// Two equal texts, or two blanks.
    Same,
    /// The number that a text spells.
    Number,
    /// A number of the given type, spelt as in data files.
    Spell(Type),
    /// An ISO text as a date and time.
    ParseDate,
    /// The same number, taken as another type.
    Cast(Type),
    Length,
    Concat,
    /// Whether a list of codes holds a code.
    Selected,
    CountSelected,
    /// The code at a position in a list, from 0.
    SelectedAt,
    Matches(Pattern),
    Lookup(Arc<Table>),
    MakeDate,
    Year,
    Month,
    Day,
    Years,
    Months,
    Days,
    Library(&'static LibraryFunction),
}

/// What a function takes and gives. Arguments are converted to these types before it is applied.
#[derive(Clone, Copy, Debug)]
pub struct Signature {
    pub parameters: &'static [Type],
    /// Whether the last parameter may repeat.
    pub variadic: bool,
    pub result: Type,
}

impl Signature {
    pub fn accepts(&self, arguments: usize) -> bool {
        arguments == self.parameters.len() || self.variadic && arguments > self.parameters.len()
    }

    pub fn parameter(&self, position: usize) -> Type {
        self.parameters[position.min(self.parameters.len() - 1)]
    }
}

/// Texts by key, from a list or a file beside the questionnaire. Any other key gives a blank.
#[derive(Debug, PartialEq, Eq)]
pub struct Table {
    pub name: String,
    pub values: BTreeMap<String, String>,
}

impl Hash for Table {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl Function {
    pub const NEAR: f64 = 1e-12;
    /// A calculated text of more bytes is blank. A chain of calculations can double one at each step.
    pub const LONGEST_TEXT: usize = 100_000;

    pub fn signature(&self) -> Signature {
        use Type::{Bool, Date, DateTime, Number, Text};
        let (parameters, result): (&[Type], Type) = match self {
            Self::Floor | Self::Truncate | Self::Round | Self::Abs => (&[Number], Number),
            Self::Least | Self::Greatest => (&[Number], Number),
            Self::Near => (&[Number, Number], Bool),
            Self::Same | Self::Selected => (&[Text, Text], Bool),
            Self::Number | Self::Length | Self::CountSelected => (&[Text], Number),
            Self::Spell(_) => (&[Number], Text),
            Self::ParseDate => (&[Text], DateTime),
            Self::Cast(ty) => (&[Number], *ty),
            Self::Concat | Self::Lookup(_) => (&[Text], Text),
            Self::SelectedAt => (&[Text, Number], Text),
            Self::Matches(_) => (&[Text], Bool),
            Self::MakeDate => (&[Number, Number, Number], Date),
            Self::Year | Self::Month | Self::Day => (&[Date], Number),
            Self::Years | Self::Months | Self::Days => (&[Date, Date], Number),
            Self::Library(function) => return function.signature,
        };
        let variadic = matches!(self, Self::Least | Self::Greatest | Self::Concat);
        Signature { parameters, variadic, result }
    }

    /// Whether it takes one argument, and is unanswered exactly when that is.
    pub fn keeps_blanks(&self) -> bool {
        use Function::*;
        matches!(self, Floor | Truncate | Round | Abs | Spell(_) | Cast(_) | Year | Month | Day)
    }

    /// Whether it reads a text as a date, as at least ISO spells one.
    pub fn reads_a_date(&self) -> bool {
        let Signature { parameters, result, .. } = self.signature();
        parameters == [Type::Text] && result == Type::DateTime
    }

    /// The function itself, if it takes a number to a number.
    pub fn on_a_number(&self) -> Option<fn(f64) -> f64> {
        match self {
            Self::Floor => Some(f64::floor),
            Self::Truncate => Some(f64::trunc),
            Self::Round => Some(f64::round),
            Self::Abs => Some(f64::abs),
            _ => None,
        }
    }

    /// The arguments must fit the [`Function::signature`].
    pub fn apply(&self, arguments: &[Value<'_>]) -> Value<'static> {
        let number = |position: usize| arguments[position].number();
        let text = |position: usize| arguments[position].text();
        let numbers = || arguments.iter().map(Value::number);
        let codes = || text(0).split(' ').filter(|code| !code.is_empty());
        let date_part = |part: fn(jiff::civil::DateTime) -> i16| {
            calendar::to_civil(number(0)).map_or(f64::NAN, |date| part(date).into()).into()
        };
        match self {
            Self::Floor | Self::Truncate | Self::Round | Self::Abs => {
                self.on_a_number().map_or(f64::NAN, |of| of(number(0))).into()
            }
            Self::Least => numbers().fold(f64::NAN, f64::min).into(),
            Self::Greatest => numbers().fold(f64::NAN, f64::max).into(),
            Self::Near => ((number(0) - number(1)).abs() < Self::NEAR).into(),
            Self::Same => (text(0) == text(1)).into(),
            Self::Number => parse_number(text(0)).into(),
            Self::Spell(ty) => {
                let mut spelt = String::new();
                ty.write(number(0), &mut spelt);
                spelt.into()
            }
            Self::ParseDate => calendar::parse(text(0)).unwrap_or(f64::NAN).into(),
            Self::Cast(_) => number(0).into(),
            Self::Length => (text(0).encode_utf16().count() as f64).into(),
            Self::Concat
                if arguments.iter().map(|part| part.text().len()).sum::<usize>()
                    > Self::LONGEST_TEXT =>
            {
                "".into()
            }
            Self::Concat => arguments.iter().map(Value::text).collect::<String>().into(),
            Self::Selected => is_selected(text(0), text(1)).into(),
            Self::CountSelected => (codes().count() as f64).into(),
            Self::SelectedAt => {
                let code = codes().nth(number(1) as usize).filter(|_| number(1) > -1.0);
                code.unwrap_or_default().to_owned().into()
            }
            Self::Matches(pattern) => pattern.matches(text(0)).into(),
            Self::Lookup(table) => table.values.get(text(0)).cloned().unwrap_or_default().into(),
            Self::MakeDate => calendar::from_parts(number(0), number(1), number(2)).into(),
            Self::Year => date_part(|date| date.year()),
            Self::Month => date_part(|date| date.month().into()),
            Self::Day => date_part(|date| date.day().into()),
            Self::Years => (calendar::months_between(number(0), number(1)) / 12.0).trunc().into(),
            Self::Months => calendar::months_between(number(0), number(1)).into(),
            Self::Days => (number(1).floor() - number(0).floor()).into(),
            Self::Library(function) => (function.apply)(arguments),
        }
    }
}

/// Whether `code` stands in `list` between spaces or its ends. No list holds the blank code.
fn is_selected(list: &str, code: &str) -> bool {
    let starts = std::iter::once(0).chain(list.match_indices(' ').map(|(at, _)| at + 1));
    let mut rests = starts.filter_map(|start| list[start..].strip_prefix(code));
    !code.is_empty() && rests.any(|rest| rest.is_empty() || rest.starts_with(' '))
}
