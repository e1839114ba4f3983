//! Comparing and counting the short strings that objects are made of, without a call to `memcmp`.

/// Reading a string of more bytes than this counts as [work](crate::work).
pub const LONG: usize = 256;

/// The first and last bytes of a string, which with its length tell it from any other of at most
/// 16 bytes.
#[inline(always)]
pub fn ends(bytes: &[u8]) -> (u64, u64) {
    match bytes.len() {
        length @ 8.. => (word(bytes, 0), word(bytes, length - 8)),
        length @ 4.. => (half_word(bytes, 0), half_word(bytes, length - 4)),
        length @ 1.. => {
            (u64::from(bytes[0]) | u64::from(bytes[length / 2]) << 8, bytes[length - 1].into())
        }
        0 => (0, 0),
    }
}

// These two go by bytes, which the compiler joins: `first_chunk` leaves a test for null behind.
#[inline(always)]
fn word(bytes: &[u8], at: usize) -> u64 {
    let b = &bytes[at..at + 8];
    u64::from_le_bytes([b[0], b[1], b[2], b[3], b[4], b[5], b[6], b[7]])
}

#[inline(always)]
fn half_word(bytes: &[u8], at: usize) -> u64 {
    let b = &bytes[at..at + 4];
    u32::from_le_bytes([b[0], b[1], b[2], b[3]]).into()
}

/// Unlike `==` on slices, this makes no call, which would cost every caller its registers.
#[inline(always)]
pub fn same(left: &[u8], right: &[u8]) -> bool {
    if left.len() != right.len() {
        return false;
    }
    // Slicing tells the compiler that one length bounds both.
    let right = &right[..left.len()];
    let same_at = |read: fn(&[u8], usize) -> u64, at| read(left, at) == read(right, at);
    match left.len() {
        length @ 8.. => same_at(word, 0) && same_at(word, length - 8) && same_middle(left, right),
        length @ 4.. => same_at(half_word, 0) && same_at(half_word, length - 4),
        length @ 1.. => {
            let (middle, last) = (length / 2, length - 1);
            left[0] == right[0] && left[middle] == right[middle] && left[last] == right[last]
        }
        0 => true,
    }
}

/// Whether strings of one length are the same between their [`ends`].
#[inline(always)]
pub fn same_middle(left: &[u8], right: &[u8]) -> bool {
    let (left_words, right_words) = (left.as_chunks::<8>().0, right.as_chunks::<8>().0);
    let mut at = 1;
    while let (Some(left), Some(right)) = (left_words.get(at), right_words.get(at)) {
        if u64::from_le_bytes(*left) != u64::from_le_bytes(*right) {
            return false;
        }
        at += 1;
    }
    true
}

/// `whole.contains(part)` for a short part, with none of the set-up that pays off on long texts.
#[inline]
pub fn contains(whole: &str, part: &str) -> bool {
    const ONES: u64 = u64::MAX / 255;
    let (bytes, sought) = (whole.as_bytes(), part.as_bytes());
    let (Some(&first), Some(&last)) = (sought.first(), sought.last()) else { return true };
    let Some(last_start) = bytes.len().checked_sub(sought.len()) else { return false };
    let is_at = |start: usize| {
        bytes.get(start..start + sought.len()).is_some_and(|found| same(found, sought))
    };
    let Some(last_word) = last_start.checked_sub(7) else {
        return (0..=last_start).any(|start| {
            (bytes[start] == first) & (bytes[start + sought.len() - 1] == last) && is_at(start)
        });
    };
    // Eight starts at a time: a zero byte marks one at which both ends of the part match.
    let word = |at: usize| bytes[at..].first_chunk().map_or(0, |word| u64::from_le_bytes(*word));
    let mut start = 0;
    loop {
        let differing = word(start) ^ (ONES * u64::from(first))
            | word(start + sought.len() - 1) ^ (ONES * u64::from(last));
        let mut marks = differing.wrapping_sub(ONES) & !differing & ONES << 7;
        while marks != 0 {
            if is_at(start + marks.trailing_zeros() as usize / 8) {
                return true;
            }
            marks &= marks - 1;
        }
        if start == last_word {
            return false;
        }
        start = last_word.min(start + 8);
    }
}

#[inline]
pub fn code_points(text: &str) -> usize {
    const HIGH_BITS: u64 = 0x8080_8080_8080_8080;
    let bytes = text.as_bytes();
    let (head, tail) = ends(bytes);
    let mut seen = head | tail;
    if bytes.len() > 16 {
        if bytes.len() > LONG {
            return count_slowly(text);
        }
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
                for part in ["", "b", "ab", "ba", "aba", "aaaaaaaab", "bb", "c"] {
                    assert_eq!(contains(&with('b'), part), with('b').contains(part));
                }
            }
        }
    }
}
