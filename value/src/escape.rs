//! Kubernetes' spelling of property names in rules: `x-y` is `x__dash__y`, `if` is `__if__`.

use std::borrow::Cow;

const RESERVED: [&str; 21] = [
    "as",
    "break",
    "const",
    "continue",
    "else",
    "false",
    "for",
    "function",
    "if",
    "import",
    "in",
    "let",
    "loop",
    "namespace",
    "null",
    "package",
    "return",
    "true",
    "var",
    "void",
    "while",
];

const SPELLINGS: [(&str, &str); 4] =
    [("__", "__underscores__"), (".", "__dot__"), ("-", "__dash__"), ("/", "__slash__")];

pub fn is_reserved(name: &str) -> bool {
    RESERVED.contains(&name)
}

/// What rules call the property `name`, or `None` if they cannot name it.
pub fn escape(name: &str) -> Option<Cow<'_, str>> {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-/".contains(&byte);
    if name.bytes().next()?.is_ascii_digit() || !name.bytes().all(allowed) {
        return None;
    }
    if is_reserved(name) {
        return Some(format!("__{name}__").into());
    }
    if name.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return Some(name.into());
    }
    let replace =
        |name: Cow<'_, str>, (plain, spelt): &(&str, &str)| name.replace(plain, spelt).into();
    let needed = SPELLINGS.iter().filter(|(plain, _)| name.contains(plain));
    Some(needed.fold(name.into(), replace))
}

/// The property that rules call `name`, or `None` if it holds an unknown escape.
pub fn unescape(name: &str) -> Option<Cow<'_, str>> {
    if !name.contains("__") {
        return Some(name.into());
    }
    if let Some(word) = name.strip_prefix("__").and_then(|rest| rest.strip_suffix("__"))
        && is_reserved(word)
    {
        return Some(word.into());
    }
    let mut plain = String::new();
    let mut rest = name;
    while let Some(first) = rest.chars().next() {
        if let Some((text, spelt)) = SPELLINGS.iter().find(|(_, spelt)| rest.starts_with(spelt)) {
            plain.push_str(text);
            rest = &rest[spelt.len()..];
        } else if starts_with_escape(rest) {
            return None;
        } else {
            plain.push(first);
            rest = &rest[first.len_utf8()..];
        }
    }
    Some(plain.into())
}

fn starts_with_escape(text: &str) -> bool {
    let word_and_rest = text.strip_prefix("__").and_then(|rest| rest.split_once('_'));
    word_and_rest.is_some_and(|(word, rest)| !word.is_empty() && rest.starts_with('_'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_survive_the_round_trip() {
        for (name, spelt) in [
            ("plain", "plain"),
            ("namespace", "__namespace__"),
            ("a-b.c/d", "a__dash__b__dot__c__slash__d"),
            ("a__b", "a__underscores__b"),
            ("a___b", "a__underscores___b"),
            ("_-", "___dash__"),
            ("__if__", "__underscores__if__underscores__"),
        ] {
            assert_eq!(escape(name).as_deref(), Some(spelt));
            assert_eq!(unescape(spelt).as_deref(), Some(name));
        }
    }

    #[test]
    fn some_names_have_no_spelling() {
        for name in ["", "1a", "a b", "é"] {
            assert_eq!(escape(name), None);
        }
        assert_eq!(unescape("a__what__b"), None);
    }
}
