//! Places in a text, as JavaScript counts them.

use std::ops::Range;

use kcel::{Chunk, Chunks, Diagnostic, Document, Format, Location};
use serde::Serialize;

/// One place, in each of the three ways of counting.
#[derive(Clone, Copy, Default)]
struct Offset {
    bytes: usize,
    characters: usize,
    units: usize,
}

/// A text that the caller gave. Its name is the `source` of its spans.
pub struct Text {
    name: &'static str,
    content: String,
    /// The start, and the end of each character that is not ASCII. Between them all counts agree.
    anchors: Vec<Offset>,
    lines: Vec<Offset>,
}

/// In UTF-16 units.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Span {
    source: &'static str,
    pub from: usize,
    to: usize,
    line: usize,
    column: usize,
}

impl Text {
    pub fn new(name: &'static str, content: String) -> Self {
        let mut here = Offset::default();
        let (mut anchors, mut lines) = (vec![here], vec![here]);
        for character in content.chars() {
            here.bytes += character.len_utf8();
            here.units += character.len_utf16();
            here.characters += 1;
            if !character.is_ascii() {
                anchors.push(here);
            }
            match character {
                '\r' if content[here.bytes..].starts_with('\n') => {}
                '\r' | '\n' => lines.push(here),
                // The readers' columns start after a byte order mark.
                '\u{feff}' if here.characters == 1 => lines[0] = here,
                _ => {}
            }
        }
        Self { name, content, anchors, lines }
    }

    pub fn name(&self) -> &'static str {
        self.name
    }

    pub fn content(&self) -> &str {
        &self.content
    }

    pub fn documents(&self, format: Format) -> impl Iterator<Item = Result<Document, Diagnostic>> {
        // Reading a slice cannot fail.
        Chunks::new(self.name, self.content.as_bytes(), format).flatten().flat_map(Chunk::documents)
    }

    pub fn units_at(&self, byte: usize) -> usize {
        self.find(byte, |offset| offset.bytes).units
    }

    /// The start of the character that holds this unit.
    pub fn byte_at(&self, unit: usize) -> usize {
        self.find(unit, |offset| offset.units).bytes
    }

    pub fn bytes_of(&self, location: &Location) -> Range<usize> {
        let byte = |line: usize, column: usize| match self.lines.get(line.saturating_sub(1)) {
            Some(start) => {
                let character = start.characters + column.saturating_sub(1);
                self.find(character, |offset| offset.characters).bytes
            }
            None => self.content.len(),
        };
        byte(location.line(), location.column())..byte(location.end_line(), location.end_column())
    }

    pub fn span(&self, bytes: Range<usize>) -> Span {
        let (from, to) = (self.units_at(bytes.start), self.units_at(bytes.end));
        let line = self.lines.partition_point(|start| start.units <= from).max(1);
        let column = from.saturating_sub(self.lines[line - 1].units) + 1;
        Span { source: self.name, from, to, line, column }
    }

    fn find(&self, wanted: usize, count: fn(&Offset) -> usize) -> Offset {
        let anchor = self.anchors[self.anchors.partition_point(|one| count(one) <= wanted) - 1];
        let byte = anchor.bytes.saturating_add(wanted - count(&anchor));
        let ascii = self.content.floor_char_boundary(byte) - anchor.bytes;
        Offset {
            bytes: anchor.bytes + ascii,
            characters: anchor.characters + ascii,
            units: anchor.units + ascii,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Text;

    #[test]
    fn counts_as_javascript_does() {
        let content = "a\u{e9}\r\n\u{1f600}b\u{20ac}\rc";
        let text = Text::new("rules", content.to_owned());
        for (byte, _) in content.char_indices() {
            let unit = content[..byte].encode_utf16().count();
            assert_eq!((text.units_at(byte), text.byte_at(unit)), (unit, byte));
        }
        assert_eq!((text.byte_at(5), text.byte_at(usize::MAX)), (5, content.len()));
        let place = |byte| (text.span(byte..byte).line, text.span(byte..byte).column);
        assert_eq!([0, 9, 14].map(place), [(1, 1), (2, 3), (3, 1)]);
    }
}
