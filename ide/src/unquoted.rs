//! An expression that is written inside YAML or Go.

use std::ops::Range;

/// An expression, and where each of its bytes is written. CEL does not mind YAML's line breaks and
/// indentation, so only quoting has to be undone.
#[derive(Clone, Debug)]
pub struct Unquoted {
    text: String,
    /// One more than the text has bytes.
    places: Vec<usize>,
}

impl Unquoted {
    pub fn plain(text: &str, start: usize) -> Self {
        Self { text: text.to_owned(), places: (start..=start + text.len()).collect() }
    }

    /// `written` starts with its quote. Between double quotes YAML and Go have the same escapes.
    pub(crate) fn quoted(written: &str, quote: char, start: usize) -> Self {
        let inside = written[1..].strip_suffix(quote).unwrap_or(&written[1..]);
        let escape = if quote == '"' { '\\' } else { '\'' };
        let (mut text, mut places) = (String::new(), Vec::new());
        let mut characters = inside.char_indices();
        while let Some((offset, mut character)) = characters.next() {
            if character == escape {
                let escaped = characters.next().map_or(' ', |(_, escaped)| escaped);
                let mut code = |length| {
                    let digits: String = characters.by_ref().take(length).map(|it| it.1).collect();
                    let code = u32::from_str_radix(&digits, 16).ok().and_then(char::from_u32);
                    code.unwrap_or(char::REPLACEMENT_CHARACTER)
                };
                character = match escaped {
                    'n' => '\n',
                    't' => '\t',
                    'r' => '\r',
                    'x' => code(2),
                    'u' => code(4),
                    'U' => code(8),
                    other => other,
                };
            }
            text.push(character);
            places.resize(text.len(), start + 1 + offset);
        }
        places.push(start + 1 + inside.len());
        Self { text, places }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The byte of the expression that is written at `place`, or else the next.
    pub(crate) fn offset_of(&self, place: usize) -> usize {
        self.places.partition_point(|&other| other < place).min(self.text.len())
    }

    /// Where these bytes of the expression are written.
    pub(crate) fn written(&self, span: Range<usize>) -> Range<usize> {
        let place = |offset: usize| self.places[offset.min(self.text.len())];
        place(span.start)..place(span.end)
    }

    pub(crate) fn extent(&self) -> Range<usize> {
        self.written(0..self.text.len())
    }
}
