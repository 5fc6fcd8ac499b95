//! What a questionnaire is, whichever file it came from. No I/O happens here.

pub mod calendar;
mod expr;
mod finding;
mod function;
mod item;
mod profile;
mod question;
mod questionnaire;
mod source;
mod special;
mod spelling;
pub mod typing;
mod value;

pub use expr::{Aggregate, Arithmetic, Comparison, Expr, ExprKind, Reference};
pub use finding::{Finding, Rule, Severity, Step, Witness};
pub use function::{Function, LibraryFunction, Pattern, Table, library};
pub use item::{
    Check, Invariant, Item, ItemId, Jump, Kind, Loop, Part, Passes, Statement, Target, Wording,
};
pub use profile::{Answers, Arrivals, Curve, Profile, Rates, Weighted};
pub use question::{AnswerType, Choice, Question, Role, RowChoices, TextFormat};
pub use questionnaire::{Allowance, Evaluation, OnBack, Questionnaire, Site};
pub use source::{Located, Location, Source, SourceId, Sources, Span};
pub use special::Special;
pub use spelling::nearest;
pub use value::{Type, Value, format_number, parse_number, write_number};
