//! An expression that is written inside YAML or Go.

use std::ops::Range;

use serde_json::Value as Json;

use crate::text::{Text, TextEdit};

/// An expression, and where each of its bytes is written. CEL does not mind YAML's line breaks and
/// indentation, so only quoting has to be undone.
#[derive(Clone, Debug)]
pub struct Unquoted {
    text: String,
    /// One more than the text has bytes.
    places: Vec<usize>,
    style: Style,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Style {
    /// It may hold anything, as a block scalar or Go's raw string does.
    Verbatim,
    /// It has no quotes, and may need some once it is changed.
    Bare,
    Quoted(char),
}

impl Unquoted {
    pub fn verbatim(text: &str, start: usize) -> Self {
        let places = (start..=start + text.len()).collect();
        Self { text: text.to_owned(), places, style: Style::Verbatim }
    }

    pub fn bare(text: &str, start: usize) -> Self {
        Self { style: Style::Bare, ..Self::verbatim(text, start) }
    }

    /// `written` starts with its quote. Between double quotes YAML and Go have the same escapes.
    pub fn quoted(written: &str, quote: char, start: usize) -> Self {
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
        Self { text, places, style: Style::Quoted(quote) }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The byte of the expression that is written at `place`, or else the next.
    pub(crate) fn offset_of(&self, place: usize) -> usize {
        self.places.partition_point(|&other| other < place).min(self.text.len())
    }

    /// Where these bytes of the expression are written.
    pub fn written(&self, span: Range<usize>) -> Range<usize> {
        let place = |offset: usize| self.places[offset.min(self.text.len())];
        place(span.start)..place(span.end)
    }

    pub fn extent(&self) -> Range<usize> {
        self.written(0..self.text.len())
    }

    /// The bytes here of a part of `value`, which is this expression with other white space.
    pub(crate) fn align(&self, value: &str, part: Range<usize>) -> Option<Range<usize>> {
        let count = |text: &str| text.chars().filter(|it| !it.is_whitespace()).count();
        let visible = self.text.char_indices().filter(|(_, it)| !it.is_whitespace());
        let mut visible =
            visible.skip(count(value.get(..part.start)?)).take(count(value.get(part)?));
        let first = visible.next()?;
        let (last, character) = visible.last().unwrap_or(first);
        Some(first.0..last + character.len_utf8())
    }

    /// Writes a text on each side of some of its bytes. `holder` is the text that it is in.
    pub fn enclose(
        &self,
        holder: &Text,
        part: Range<usize>,
        before: &str,
        after: &str,
    ) -> TextEdit {
        let (extent, part) = (self.extent(), self.written(part));
        let written = |span: Range<usize>| holder.content().get(span).unwrap_or_default();
        let (start, end) = (written(extent.start..part.start), written(part.end..extent.end));
        let (before, after) = (self.escaped(before), self.escaped(after));
        self.write(holder, [start, &before, written(part), &after, end].concat())
    }

    pub fn replace(&self, holder: &Text, expression: &str) -> TextEdit {
        self.write(holder, self.escaped(expression))
    }

    fn write(&self, holder: &Text, written: String) -> TextEdit {
        let is_safe = written
            .starts_with(|first: char| first.is_ascii_alphabetic() || first == '(')
            && !written.contains([':', '#', ',', ';', '[', ']', '{', '}']);
        let written = match self.style {
            // A line break stays, and is folded as before.
            Style::Bare if !is_safe => {
                format!("\"{}\"", written.replace('\\', "\\\\").replace('"', "\\\""))
            }
            _ => written,
        };
        holder.edit(self.extent(), written)
    }

    fn escaped(&self, text: &str) -> String {
        match self.style {
            Style::Quoted('"') => {
                let quoted = Json::from(text).to_string();
                quoted[1..quoted.len() - 1].to_owned()
            }
            Style::Quoted(_) => text.replace('\'', "''").replace('\n', " "),
            Style::Verbatim | Style::Bare => text.replace('\n', " "),
        }
    }
}
