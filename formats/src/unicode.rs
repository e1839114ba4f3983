//! The classes of Unicode 15.0, which is Go's. build.rs writes them for [`of_pairs`].

use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

include!(concat!(env!("OUT_DIR"), "/unicode.rs"));

/// The class whose ranges are given by their first and last characters in turn.
pub(crate) fn of_pairs(pairs: &str) -> ClassUnicode {
    let mut chars = pairs.chars();
    ClassUnicode::new(std::iter::from_fn(|| {
        Some(ClassUnicodeRange::new(chars.next()?, chars.next()?))
    }))
}

/// The general category or script that has this name, given in lower case.
pub(crate) fn named(name: &str) -> Option<ClassUnicode> {
    let pairs = match name {
        "any" => "\0\u{10ffff}",
        "cs" | "surrogate" => "",
        _ => NAMED.iter().find(|(names, _)| names.split('/').any(|it| it == name))?.1,
    };
    Some(of_pairs(pairs))
}
