//! An explanation as text: each line of the source, and under it the values of its parts.

use std::fmt;
use std::ops::Range;

use kcel_libs::Trace;
use kcel_parser::{Token, tokens};
use unicode_width::UnicodeWidthChar;

/// A longer line of source is broken, where it can be.
const SOURCE_WIDTH: usize = 72;
/// Values are cut at this column.
const WIDTH: usize = 96;
/// A value that would be cut shorter than this goes on a line of its own.
const LEAST_ROOM: usize = 56;
/// Nested loops can give hundreds of values.
const MOST_MARKS: usize = 40;
/// Of a longer run of lines with no marks, only the first and the last are shown.
const MOST_BARE_LINES: usize = 3;

/// A part of the source, and what is said under it.
struct Mark {
    span: Range<usize>,
    tone: Tone,
    labels: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Tone {
    Bad,
    Good,
    Data,
}

/// A line as it is drawn.
struct Line {
    span: Range<usize>,
    indent: usize,
}

/// The alternate form has a terminal's colours.
pub fn draw(trace: &Trace, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let source = &*trace.source;
    let lines = lines(source);
    let mut marks = Vec::new();
    collect(trace, "", &lines, &mut marks);
    let left_out = marks.split_off(marks.len().min(MOST_MARKS)).len();
    // A stable sort, which keeps the turns of a loop in order.
    marks.sort_by_key(|mark| (mark.span.start, std::cmp::Reverse(mark.span.end)));
    let is_marked = |number: usize| {
        let line = lines.get(number);
        line.is_some_and(|line| marks.iter().any(|mark| line.span.contains(&mark.span.start)))
    };

    let (mut rows, mut number) = (Vec::new(), 0);
    while let Some(line) = lines.get(number) {
        rows.push(" ".repeat(line.indent) + &shown(&source[line.span.clone()]));
        let mut previous = None;
        for mark in marks.iter().filter(|mark| line.span.contains(&mark.span.start)) {
            let is_repeat =
                previous.replace(&mark.span) == Some(&mark.span) && mark.labels.len() == 1;
            mark.draw(source, line, is_repeat, f.alternate(), &mut rows);
        }
        let bare = (number..lines.len()).take_while(|&one| !is_marked(one)).count();
        if bare > MOST_BARE_LINES {
            rows.push("...".to_owned());
            number += bare - 2;
        }
        number += 1;
    }
    rows.extend((left_out > 0).then(|| format!("... and {left_out} more values")));
    f.write_str(&rows.join("\n"))
}

/// Gathers the steps that are worth showing. `turn` tells apart the turns of the loops around.
fn collect(step: &Trace, turn: &str, lines: &[Line], marks: &mut Vec<Mark>) {
    let text = step.source.get(step.span.clone()).unwrap_or_default();
    let start = step.span.clone().start + text.len() - text.trim_start().len();
    let span = start..start + text.trim().len();
    let is_one_line =
        lines.iter().any(|line| line.span.start <= start && span.end <= line.span.end);
    let (value, tone) = match step.value.as_deref() {
        Ok("true") => ("true".to_owned(), Tone::Good),
        Ok("false") => ("false".to_owned(), Tone::Bad),
        Ok(value) => (value.to_owned(), Tone::Data),
        Err(message) => (format!("error: {message}"), Tone::Bad),
    };
    let passes_on = step.causes.iter().any(|cause| cause.value == step.value);
    let is_implied = match step.value.as_deref() {
        Err(_) => passes_on,
        Ok(_) => tone != Tone::Data && (passes_on && !is_one_line || is_logic(step)),
    };
    let variables = variables_of(step).map(|(name, value)| format!("{name} = {value}"));
    match step.element {
        Some((index, _)) => {
            let value = if is_implied && step.value.as_deref().is_err() { "error" } else { &value };
            let mut labels = match turn.ends_with(&format!("[{index}] ")) {
                true => vec![format!("{turn}{value}")],
                false => vec![format!("{turn}{value} at index {index}")],
            };
            for variable in variables {
                match &mut labels[..] {
                    [only] if only.len() + variable.len() < SOURCE_WIDTH / 2 => {
                        *only += &format!(", {variable}");
                    }
                    _ => labels.push(variable),
                }
            }
            marks.push(Mark { span, tone, labels });
        }
        None if is_implied => {}
        None => marks.push(Mark { span, tone, labels: vec![format!("{turn}{value}")] }),
    }

    let turns = step.causes.iter().filter(|cause| cause.element.is_some()).count();
    let first = marks.len();
    for cause in &step.causes {
        match cause.element.as_ref().map(|(index, _)| index).filter(|_| turns > 1) {
            Some(index) => collect(cause, &format!("{turn}[{index}] "), lines, marks),
            None => collect(cause, turn, lines, marks),
        }
    }
    // An element's own label has said what its variables are.
    let is_variable = |mark: &mut Mark| {
        variables_of(step).any(|(name, _)| name == &step.source[mark.span.clone()])
    };
    marks.extract_if(first.., is_variable).for_each(drop);
}

/// Whether it is `!`, `&&` or `||`, whose operands say all that there is to say.
fn is_logic(step: &Trace) -> bool {
    let Some(operand) = step.causes.first().map(|first| first.span.clone()) else { return false };
    let part = |span| step.source.get(span).unwrap_or_default();
    let is_filler = |c: char| c == '(' || c == ')' || c.is_whitespace();
    let before = part(step.span.clone().start..operand.start).trim_end_matches(is_filler);
    let after = part(operand.end..step.span.clone().end).trim_start_matches(is_filler);
    before == "!" && after.is_empty()
        || step.causes.iter().all(|cause| cause.element.is_none())
            && ["&&", "||"].iter().any(|sign| before.ends_with(sign) || after.starts_with(sign))
}

impl Mark {
    fn draw(
        &self,
        source: &str,
        line: &Line,
        is_repeat: bool,
        colour: bool,
        rows: &mut Vec<String>,
    ) {
        let column = line.indent + width(&source[line.span.start..self.span.start]);
        let length = width(&source[self.span.start..self.span.end.min(line.span.end)]).max(1);
        let stroke = if self.tone == Tone::Data { "-" } else { "^" };
        let goes_on = if self.span.end > line.span.end { "..." } else { "" };
        let underline = stroke.repeat(length) + goes_on;
        let mut push = |column: usize, text: &str| {
            let [on, off] = match self.tone {
                _ if !colour => ["", ""],
                Tone::Bad => ["\x1b[1;31m", "\x1b[0m"],
                Tone::Good => ["\x1b[1;32m", "\x1b[0m"],
                Tone::Data => ["\x1b[36m", "\x1b[0m"],
            };
            rows.push(format!("{}{on}{text}{off}", " ".repeat(column)));
        };

        let beside = column + underline.len() + 1;
        let mut is_underlined = is_repeat;
        for (position, label) in self.labels.iter().map(|label| shown(label)).enumerate() {
            let is_beside = position == 0 && beside + width(&label).min(LEAST_ROOM) <= WIDTH;
            match (std::mem::replace(&mut is_underlined, true), is_beside) {
                (false, true) => push(column, &format!("{underline} {}", cut(label, beside))),
                (true, true) => push(beside, &cut(label, beside)),
                (was_underlined, false) => {
                    if !was_underlined {
                        push(column, &underline);
                    }
                    push(column, &cut(label, column));
                }
            }
        }
    }
}

/// The lines that hold anything, the long ones broken.
fn lines(source: &str) -> Vec<Line> {
    let breaks = breaks(source);
    let (mut lines, mut offset) = (Vec::new(), 0);
    for text in source.split_inclusive('\n') {
        let (mut start, end) = (offset, offset + text.trim_end().len());
        offset += text.len();
        let margin = (text.len() - text.trim_start().len()).min(SOURCE_WIDTH / 3);
        let mut indent = 0;
        while start < end {
            let rest = &breaks[breaks.partition_point(|one| one.offset <= start + margin)..];
            let mut rest = rest.iter().take_while(|one| one.offset < end).peekable();
            let room = reach(&source[start..end], SOURCE_WIDTH - indent) + start;
            let first = rest.peek().copied().filter(|_| room < end);
            // The loosest place that fits, unless it would leave a stub.
            let fitting = rest.take_while(|one| one.offset <= room && room < end);
            let best = fitting.max_by_key(|one| {
                let is_stub = one.offset - start < SOURCE_WIDTH / 4;
                (!is_stub, std::cmp::Reverse(one.tightness))
            });
            let (stop, depth) = best.or(first).map_or((end, 0), |one| (one.offset, one.depth));
            lines.push(Line { span: start..start + source[start..stop].trim_end().len(), indent });
            (start, indent) = (stop, margin + 2 + 2 * depth.min(4));
        }
    }
    lines
}

/// A place before which a line may be broken.
struct Break {
    offset: usize,
    /// How closely what is on either side belongs together.
    tightness: usize,
    /// How many brackets are open.
    depth: usize,
}

/// Those of the macro whose body it is.
fn variables_of(step: &Trace) -> impl Iterator<Item = &(String, String)> {
    step.element.iter().flat_map(|(_, variables)| variables)
}

fn breaks(source: &str) -> Vec<Break> {
    let (mut breaks, mut depth, mut previous) = (Vec::new(), 0_usize, "");
    for Token { span, .. } in tokens(source) {
        let text = &source[span.clone()];
        let tightness = match (previous, text) {
            (_, "?" | ":") if source[..span.start].ends_with(' ') && previous != "." => Some(0),
            (_, "||") => Some(1),
            (_, "&&") => Some(2),
            (",", _) => Some(3),
            (_, "==" | "!=" | "<" | "<=" | ">" | ">=" | "+") => Some(12),
            (")", ".") => Some(13),
            _ => None,
        };
        breaks.extend(tightness.map(|own| Break {
            offset: span.start,
            tightness: own + 4 * depth,
            depth,
        }));
        match text {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        previous = text;
    }
    breaks
}

/// A terminal must not act on the text, and a tab would move the marks.
fn shown(text: &str) -> String {
    text.chars().map(shown_character).collect()
}

fn shown_character(character: char) -> char {
    match character {
        '\t' | '\n' => ' ',
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            char::REPLACEMENT_CHARACTER
        }
        _ if character.is_control() => char::REPLACEMENT_CHARACTER,
        _ => character,
    }
}

fn character_width(character: char) -> usize {
    shown_character(character).width().unwrap_or(0)
}

fn width(text: &str) -> usize {
    text.chars().map(character_width).sum()
}

/// How many bytes of `text` fit in `columns`.
fn reach(text: &str, columns: usize) -> usize {
    let mut used = 0;
    let too_far = text.char_indices().find(|&(_, character)| {
        used += character_width(character);
        used > columns
    });
    too_far.map_or(text.len(), |(offset, _)| offset)
}

/// As much of a label as fits after `column`.
fn cut(label: String, column: usize) -> String {
    let room = WIDTH.saturating_sub(column).max(LEAST_ROOM);
    match reach(&label, room) == label.len() {
        true => label,
        false => format!("{}…", &label[..reach(&label, room - 1)]),
    }
}
