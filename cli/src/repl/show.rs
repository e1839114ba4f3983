//! Values, types and tables as the REPL prints them.

use annotate_snippets::renderer::{AnsiColor, Style};
use kcel::{Secrets, TokenKind, Value};
pub use kcel_ide::type_name;
pub use kcel_report::cost::grouped;
use kcel_report::text::{harmless, stdout_has_colour};

const WIDTH: usize = 80;
const BRIEF_WIDTH: usize = 48;
/// A longer value stays on one line.
const LONGEST_LAID_OUT: usize = 64 << 10;

pub fn styled(text: &str, style: Style) -> String {
    if stdout_has_colour() { format!("{style}{text}{style:#}") } else { text.to_owned() }
}

pub fn dim(text: &str) -> String {
    styled(text, Style::new().dimmed())
}

/// CEL in colour, with every character in its place.
pub fn highlighted(source: &str) -> String {
    if !stdout_has_colour() {
        return source.to_owned();
    }
    let (mut shown, mut end) = (String::new(), 0);
    for (kind, span) in kcel::tokens(source) {
        let style = match kind {
            TokenKind::String => AnsiColor::Green.on_default(),
            TokenKind::UnclosedString => AnsiColor::Red.on_default(),
            TokenKind::Number | TokenKind::Keyword => AnsiColor::Yellow.on_default(),
            TokenKind::Name if source[span.end..].starts_with('(') => AnsiColor::Cyan.on_default(),
            TokenKind::Comment => Style::new().dimmed(),
            _ => continue,
        };
        shown += &format!("{}{style}{}{style:#}", &source[end..span.start], &source[span.clone()]);
        end = span.end;
    }
    shown + &source[end..]
}

/// A value as CEL, on several lines if it is wide.
pub fn value(value: Value<'_>, secrets: &Secrets) -> String {
    highlighted(&harmless(&secrets.conceal(&laid_out(value, 0, 0))))
}

/// `column` is where it starts.
fn laid_out(value: Value<'_>, indent: usize, column: usize) -> String {
    let flat = value.to_string();
    if column + flat.len() <= WIDTH || flat.len() > LONGEST_LAID_OUT || indent > WIDTH {
        return flat;
    }
    let ([open, close], parts): (_, Vec<_>) = match (value.as_list(), value.as_map()) {
        (Some(items), _) => (['[', ']'], items.map(|item| (String::new(), item)).collect()),
        (_, Some(map)) => (['{', '}'], map.map(|(key, one)| (format!("{key}: "), one)).collect()),
        _ => return flat,
    };
    let is_composite = |one: Value<'_>| one.as_list().is_some() || one.as_map().is_some();
    if open == '[' && !parts.iter().any(|&(_, one)| is_composite(one) || one.as_str().is_some()) {
        return flat;
    }
    let (inner, margin) = (indent + 2, " ".repeat(indent));
    let lines = parts.into_iter().map(|(key, part)| {
        format!("{margin}  {key}{},\n", laid_out(part, inner, inner + key.len()))
    });
    format!("{open}\n{}{margin}{close}", lines.collect::<String>())
}

pub fn brief(text: &str) -> String {
    match text.char_indices().nth(BRIEF_WIDTH) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

pub fn table<const N: usize>(rows: &[[String; N]]) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: [usize; N] = std::array::from_fn(|column| width(column).unwrap_or(0));
    let lines = rows.iter().map(|row| {
        let cells = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| format!("{cell}{}  ", " ".repeat(width - cell.chars().count())));
        harmless(cells.collect::<String>().trim_end()).into_owned()
    });
    lines.collect::<Vec<_>>().join("\n")
}
