//! Comparing and counting the short strings that objects are made of, without a call to `memcmp`.

/// The first and last bytes of a string, which with its length tell it from any other of at most
/// 16 bytes.
#[inline(always)]
pub fn ends(bytes: &[u8]) -> (u64, u64) {
    if let (Some(head), Some(tail)) = (bytes.first_chunk(), bytes.last_chunk()) {
        (u64::from_le_bytes(*head), u64::from_le_bytes(*tail))
    } else if let (Some(head), Some(tail)) = (bytes.first_chunk(), bytes.last_chunk()) {
        (u32::from_le_bytes(*head).into(), u32::from_le_bytes(*tail).into())
    } else if let (Some(&first), Some(&last)) = (bytes.first(), bytes.last()) {
        (u64::from(first) | u64::from(bytes[bytes.len() / 2]) << 8, last.into())
    } else {
        (0, 0)
    }
}

#[inline(always)]
pub fn same(left: &[u8], right: &[u8]) -> bool {
    left.len() == right.len()
        && if left.len() <= 16 { ends(left) == ends(right) } else { left == right }
}

#[inline]
pub fn code_points(text: &str) -> usize {
    const HIGH_BITS: u64 = 0x8080_8080_8080_8080;
    let bytes = text.as_bytes();
    let (head, tail) = ends(bytes);
    let mut seen = head | tail;
    if bytes.len() > 16 {
        seen |= bytes.as_chunks().0.iter().fold(0, |seen, word| seen | u64::from_le_bytes(*word));
    }
    if seen & HIGH_BITS == 0 { bytes.len() } else { count_slowly(text) }
}

#[cold]
fn count_slowly(text: &str) -> usize {
    text.chars().count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_or_a_wide_character_is_seen_at_every_place() {
        for length in 0..40 {
            let plain = "a".repeat(length);
            assert!(same(plain.as_bytes(), plain.clone().as_bytes()));
            assert_eq!(code_points(&plain), length);
            for place in 0..length {
                let with = |middle| format!("{}{middle}{}", &plain[..place], &plain[place + 1..]);
                assert!(!same(plain.as_bytes(), with('b').as_bytes()));
                assert_eq!(code_points(&with('é')), length);
            }
        }
    }
}
