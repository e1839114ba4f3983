//! Recognising a member's name among those that a schema expects, without reading it as a string.

use super::reader::Reader;

/// A name and its closing quote fit in this many bytes, or take the usual way.
const WIDTH: usize = size_of::<u128>();
const ONES: u128 = u128::MAX / 0xff;
const SEEDS_TRIED: u64 = 64;

/// Short names, each under its position in the list that they came from.
#[derive(Clone, Debug, Default)]
pub struct KnownKeys {
    /// A power of two long. A name that finds its bucket taken is left out.
    buckets: Box<[(u128, usize)]>,
    seed: u64,
}

impl KnownKeys {
    pub fn new<'n>(names: impl IntoIterator<Item = &'n str>) -> Self {
        let words: Vec<_> = names
            .into_iter()
            .enumerate()
            .filter_map(|(position, name)| Some((word_of(name)?, position)))
            .collect();
        let mut keys =
            Self { buckets: vec![(0, 0); (words.len() * 4).next_power_of_two()].into(), seed: 0 };
        for attempt in 0..SEEDS_TRIED {
            keys.seed = 0x9e37_79b9_7f4a_7c15_u64.wrapping_mul(2 * attempt + 1);
            keys.buckets.fill((0, 0));
            let mut collided = false;
            for &entry in &words {
                let bucket = keys.bucket(entry.0);
                collided |= std::mem::replace(&mut keys.buckets[bucket], entry).0 != 0;
            }
            if !collided {
                break;
            }
        }
        keys
    }

    #[inline(always)]
    fn bucket(&self, word: u128) -> usize {
        let folded = word as u64 ^ ((word >> 64) as u64).rotate_left(29);
        ((folded ^ folded >> 32).wrapping_mul(self.seed) >> 32) as usize
            & self.buckets.len().wrapping_sub(1)
    }
}

/// The bytes of a name and its closing quote, if JSON writes it as it is.
fn word_of(name: &str) -> Option<u128> {
    let mut bytes = [0; WIDTH];
    *bytes.get_mut(name.len())? = b'"';
    bytes[..name.len()].copy_from_slice(name.as_bytes());
    (!name.contains(['"', '\\']) && !name.contains(char::is_control))
        .then(|| u128::from_le_bytes(bytes))
}

impl Reader<'_> {
    /// Reads a member's name and its colon, and gives its position among `keys`. With `None`
    /// nothing was read, and the name may still be one of them: ask [`key`](Self::key).
    #[inline(always)]
    pub fn known_key(&mut self, keys: &KnownKeys) -> Option<usize> {
        let ahead: &[u8; WIDTH + 3] = self.rest().first_chunk()?;
        let word = u128::from_le_bytes(*ahead[1..].first_chunk()?);
        let apart = word ^ (ONES * u128::from(b'"'));
        let quotes = apart.wrapping_sub(ONES) & !apart & (ONES << 7);
        let name = word & (quotes ^ quotes.wrapping_sub(1));
        let colon = quotes.trailing_zeros() as usize / 8 + 2;
        let &(known, position) = keys.buckets.get(keys.bucket(name))?;
        // No known name has an escape or a control character, so a match is well formed.
        (known == name && quotes != 0 && ahead[0] == b'"' && ahead[colon] == b':').then(|| {
            self.at += colon + 1;
            position
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_short_known_name_is_read() {
        let keys = KnownKeys::new([
            "",
            "a",
            "ab",
            "é",
            "fifteen-letters",
            "sixteen-letters!",
            "a\\",
            "a\n",
        ]);
        for (text, expected) in [
            (r#""":"#, Some(0)),
            (r#""a":"#, Some(1)),
            (r#""ab":"#, Some(2)),
            (r#""é":"#, Some(3)),
            (r#""fifteen-letters":"#, Some(4)),
            (r#""sixteen-letters!":"#, None),
            (r#""abc":"#, None),
            (r#""a" :"#, None),
            (r#""a\":"#, None),
            ("\"a\n\":", None),
            ("'a\":", None),
            ("\"\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0:", None),
        ] {
            let padded = format!("{text}\"and then some more text\"");
            let mut reader = Reader::new(&padded);
            assert_eq!(reader.known_key(&keys), expected, "{text}");
            assert_eq!(reader.offset(), expected.map_or(0, |_| text.len()), "{text}");
        }
    }
}
