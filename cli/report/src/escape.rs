//! Users' text stays text: no terminal acts on it, and no CI runner takes it for a command.
//!
//! GitHub's runner obeys a line that starts with `::`, after any white space, and `##[` anywhere.

use std::borrow::Cow;
use std::fmt::Write;

/// Whether a terminal would act on a character, or reorder the text around it.
fn is_harmful(character: char) -> bool {
    (character.is_control() && !matches!(character, '\n' | '\t'))
        || matches!(
            character,
            '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
        )
}

/// The text with such characters written as escapes, and with no workflow command.
pub fn harmless(text: &str) -> Cow<'_, str> {
    if !text.contains(is_harmful) {
        return without_commands(text);
    }
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match is_harmful(character) {
            true => escaped.extend(character.escape_default()),
            false => escaped.push(character),
        }
    }
    without_commands(&escaped).into_owned().into()
}

/// The text with a backslash in what would start a workflow command. Its colours stay.
pub fn without_commands(text: &str) -> Cow<'_, str> {
    // The renderer puts `::: ` before a second place, and no command has that name.
    let is_command = |line: &str| {
        line.trim_start().strip_prefix("::").is_some_and(|name| !name.starts_with(": "))
    };
    if !text.contains("##[") && !text.lines().any(is_command) {
        return text.into();
    }
    let lines = text.split_inclusive('\n').map(|line| match is_command(line) {
        true => line.replacen("::", r"\::", 1),
        false => line.to_owned(),
    });
    lines.collect::<String>().replace("##[", r"##\[").into()
}

/// For source text, whose offsets must hold. The renderer deals with the other controls, and puts a
/// margin before each line.
pub fn harmless_in_place(text: &str) -> String {
    text.replace(|character| matches!(character, '\u{80}'..='\u{9f}' | '\u{61c}'), "\u{bf}")
        .replace(['\u{200e}', '\u{200f}', '\u{2028}', '\u{2029}'], "\u{fffd}")
        .replace("##[", "#?[")
}

/// JSON with the same meaning. All that is escaped here can stand only in a string.
pub fn harmless_json(json: &str) -> Cow<'_, str> {
    if json.is_ascii() && memchr::memchr2(b'#', 0x7f, json.as_bytes()).is_none() {
        return json.into();
    }
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        match is_harmful(character) || character == '[' && escaped.ends_with("##") {
            true => _ = write!(escaped, "\\u{:04x}", u32::from(character)),
            false => escaped.push(character),
        }
    }
    escaped.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_starts_a_command_is_escaped() {
        assert_eq!(harmless("a ::b\n \u{a0}::c::d\n###[e]"), "a ::b\n \u{a0}\\::c::d\n###\\[e]");
        assert_eq!(harmless("a\r::b"), "a\\r::b");
        assert_eq!(harmless_json("[\"##[\u{9b}\u{200f}é\"]"), r###"["##\u005b\u009b\u200fé"]"###);
    }
}
