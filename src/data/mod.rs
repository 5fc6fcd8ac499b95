//! Response files. Each layout is described once, for writing and for reading.

mod conventions;
mod layout;
mod reading;
mod table;
pub mod write;

pub use conventions::{Arrangement, Conventions, MissingCodes};
pub use layout::Layout;
pub use reading::{
    Chunk, Cleaner, DataFile, Dataset, DateOrder, DecimalMark, Place, ReadingOptions, RowKey, Rows,
    dates_spelt, instrument_name, numbers_spelt, words_key,
};
pub use table::{COORDINATES, Content, Field, Line, NestedLoop, Portion, Table, steps_to, tables};
