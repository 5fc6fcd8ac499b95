//! How large and how deep an input may be. `docs/limits.md` gives the reasons.

use std::fmt::Display;

use super::syntax::Fault;
use crate::model::{Finding, Span};

/// Of a file, and of all that a workbook unpacks to.
pub const BYTES: u64 = 256 << 20;
/// Of an XML file, start and end tags alike.
pub const TAGS: usize = 10_000_000;
/// Of one worksheet, or of all in an `.xls` file.
pub const CELLS: usize = 5_000_000;
/// Of a data file.
pub const COLUMNS: usize = 1_000_000;
/// Of XML elements, of groups, and of DDI constructs that refer to each other.
pub const NESTING: usize = 200;
/// Each `+` of a long sum is a level; `and` and `or` are not.
pub const EXPRESSION_DEPTH: usize = 500;
/// The depths of calculations that each read the next, added up.
pub const CHAIN_DEPTH: usize = 120_000;
/// That a loop states as its maximum.
pub const PASSES: u32 = 10_000;
/// Counting an item once for each row of the loops around it.
pub const ITEMS: usize = 500_000;
/// In all expressions, counted likewise.
pub const OPERATIONS: usize = 20_000_000;

const OVER: &str = "over the limit: ";

/// The cause of a refusal.
pub fn over(what: impl Display) -> String {
    format!("{OVER}{what}")
}

/// For where only a finding can be made. It ends in a refusal of the whole file all the same.
pub fn exceeded(span: Span, what: impl Display) -> Fault {
    Fault::broken(span, over(what))
}

pub fn is_exceeded(finding: &Finding) -> bool {
    finding.message.starts_with(OVER)
}

pub fn too_deep(span: Span) -> Fault {
    exceeded(span, format!("this expression is nested more than {EXPRESSION_DEPTH} deep"))
        .help("store parts of it as calculations of their own")
}

pub fn too_many_items() -> String {
    over(format!("this unfolds to more than {ITEMS} items"))
}

pub fn too_many_operations() -> String {
    over(format!("this unfolds to more than {OPERATIONS} operations"))
}
