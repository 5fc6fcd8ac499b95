//! What an `.xlsx` file unpacks to.

use std::io::{self, Cursor, Read};

use zip::ZipArchive;

use super::{Unusable, too_large};
use crate::read::limits;

/// Each part is unpacked and thrown away, since the size that the archive states may be false.
pub(super) fn measure(bytes: &[u8]) -> Result<(), Unusable> {
    let mut archive = ZipArchive::new(Cursor::new(bytes))?;
    if archive.decompressed_size().is_some_and(|stated| stated > limits::BYTES.into()) {
        return Err(too_large());
    }
    let mut left = limits::BYTES;
    for nth in 0..archive.len() {
        let (mut part, mut start) = (archive.by_index(nth)?.take(left + 1), Vec::new());
        part.by_ref().take(1 << 16).read_to_end(&mut start)?;
        let size = start.len() as u64 + io::copy(&mut part, &mut io::sink())?;
        left = left.checked_sub(size).ok_or_else(too_large)?;
        if stated_texts(&start).is_some_and(|texts| texts > limits::CELLS as f64) {
            let cause = format!("this workbook says that it has over {} texts", limits::CELLS);
            return Err(Unusable::OverLimit(cause));
        }
    }
    Ok(())
}

/// The number of shared texts that a part announces, for which calamine makes room at once.
fn stated_texts(start: &[u8]) -> Option<f64> {
    let after = &start[memchr::memmem::find(start, b"uniqueCount")?..];
    str::from_utf8(after.split(|byte| b"\"'".contains(byte)).nth(1)?).ok()?.parse().ok()
}
