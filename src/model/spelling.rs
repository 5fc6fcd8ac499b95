//! "Did you mean …?"

/// Comparing two texts takes the product of their lengths, and nobody types a longer name.
const LONGEST: usize = 200;

/// The candidate that `written` is most likely a slip for, if any is close.
pub fn nearest<'a>(
    written: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let lower = written.to_lowercase();
    let length = lower.chars().count();
    // Any short code is one slip from any other, so there only letter case counts.
    let allowed = if length < 3 { 0 } else { length.div_ceil(4) };
    candidates
        .into_iter()
        .take_while(|_| length <= LONGEST)
        .filter(|candidate| *candidate != written)
        .filter(|candidate| candidate.chars().count().abs_diff(length) <= allowed)
        .map(|candidate| (strsim::osa_distance(&lower, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn a_slip_finds_its_word_and_a_stranger_finds_none() {
        assert_eq!(nearest("donkeys", ["goat", "donkey"]), Some("donkey"));
        assert_eq!(nearest("DK", ["dk", "ok"]), Some("dk"));
        assert_eq!(nearest("3", ["1", "2"]), None);
        assert_eq!(nearest("historic", ["housing", "shop"]), None);
    }
}
