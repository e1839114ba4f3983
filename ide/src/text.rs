//! Places in a text, in bytes, in characters and in the UTF-16 units of JavaScript and editors.

use std::ops::Range;

use kcel::{Chunk, Chunks, Diagnostic, Document, Format, Location};

/// One place, in each of the three ways of counting.
#[derive(Clone, Copy, Default)]
struct Offset {
    bytes: usize,
    characters: usize,
    units: usize,
}

/// A text that is being edited. Its name is the `file` of its documents.
#[derive(Clone)]
pub struct Text {
    name: String,
    content: String,
    /// The start, and the end of each character that is not ASCII. Between them all counts agree.
    anchors: Vec<Offset>,
    lines: Vec<Offset>,
}

/// A line and a UTF-16 unit in it, both from 0.
pub type Position = (usize, usize);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextEdit {
    pub file: String,
    pub range: Range<Position>,
    pub text: String,
}

impl Text {
    pub fn new(name: &str, content: String) -> Self {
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
        Self { name: name.to_owned(), content, anchors, lines }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn content(&self) -> &str {
        &self.content
    }

    pub fn documents(&self, format: Format) -> impl Iterator<Item = Result<Document, Diagnostic>> {
        // Reading a slice cannot fail.
        Chunks::new(&self.name, self.content.as_bytes(), format)
            .flatten()
            .flat_map(Chunk::documents)
    }

    /// The last document that starts on the line of `byte` or before it, if that can be read.
    pub fn document_at(&self, byte: usize) -> Option<Document> {
        let line = self.position(byte).0 + 1;
        self.documents(Format::Manifests).flatten().take_while(|it| it.line() <= line).last()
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

    pub fn edit(&self, span: Range<usize>, text: String) -> TextEdit {
        TextEdit { file: self.name.clone(), range: self.range(span), text }
    }

    /// Puts a line before the one that has `byte`, indented as what is at `byte`.
    pub fn line_before(&self, byte: usize, line: &str) -> TextEdit {
        let around = self.line_around(byte);
        let blank = |character| if character == '\t' { '\t' } else { ' ' };
        let indent: String = self.content[around.start..byte].chars().map(blank).collect();
        let end = if self.content[around.end..].starts_with("\r\n") { "\r\n" } else { "\n" };
        self.edit(byte..byte, format!("{line}{end}{indent}"))
    }

    pub fn range(&self, span: Range<usize>) -> Range<Position> {
        self.position(span.start)..self.position(span.end)
    }

    pub fn position(&self, byte: usize) -> Position {
        let line = self.lines.partition_point(|start| start.bytes <= byte).saturating_sub(1);
        (line, self.units_at(byte).saturating_sub(self.lines[line].units))
    }

    /// A position past the end of its line, or of the text, is that end.
    pub fn byte_at_position(&self, line: usize, unit: usize) -> usize {
        let Some(start) = self.lines.get(line) else { return self.content.len() };
        self.byte_at(start.units.saturating_add(unit)).min(self.line_around(start.bytes).end)
    }

    /// Without its line break.
    pub fn line_around(&self, byte: usize) -> Range<usize> {
        let start = self.lines[self.position(byte).0].bytes;
        start
            ..self.content[start..].find(['\r', '\n']).map_or(self.content.len(), |end| start + end)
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
        assert_eq!([0, 9, 14].map(|byte| text.position(byte)), [(0, 0), (1, 2), (2, 0)]);
        let positions = [(0, 9), (1, 1), (1, 2), (7, 0)];
        assert_eq!(positions.map(|(line, unit)| text.byte_at_position(line, unit)), [3, 5, 9, 15]);
    }
}
