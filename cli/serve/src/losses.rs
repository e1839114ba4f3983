//! What one reading of the rule files has lost since an earlier one.
//!
//! Half a YAML file is usually good YAML too, with fewer rules. Only the comparison shows it.

use std::collections::{BTreeMap, HashMap};

use kcel::Document;
use serde_json::Value;

use super::reload::Contents;

/// A file, and the kinds and names of its documents that are gone or have lost fields or items.
pub type Losses = BTreeMap<String, Vec<String>>;

/// How often each path of keys occurs in a document.
type Outline = HashMap<String, usize>;

pub fn losses(old: &Contents, new: &Contents) -> Losses {
    // A document may have moved from one changed file to another.
    let changed = |files: &Contents, others: &Contents| -> Vec<_> {
        let changed = files.iter().filter(|file| !others.contains(file));
        let outlines = changed.flat_map(|(name, bytes)| Document::read(name, bytes).flatten());
        outlines
            .map(|document| (document.file().to_owned(), title(&document), outline(&document)))
            .collect()
    };
    let now: HashMap<_, _> =
        changed(new, old).into_iter().map(|(_, title, outline)| (title, outline)).collect();
    let mut losses = Losses::new();
    let mut before = changed(old, new).into_iter().peekable();
    while let Some((file, title, outline)) = before.next() {
        let is_whole = now.get(&title).is_some_and(|now| {
            outline.iter().all(|(path, count)| now.get(path).is_some_and(|now| now >= count))
        });
        // A cut within the last expression leaves the outline as it was.
        let is_last = before.peek().is_none_or(|(next, ..)| *next != file);
        if !is_whole || is_last && !losses.contains_key(&file) && is_cut_short(&file, old, new) {
            losses.entry(file).or_default().push(title);
        }
    }
    losses
}

fn is_cut_short(file: &str, old: &Contents, new: &Contents) -> bool {
    let [old, new] = [old, new].map(|files| files.iter().find(|(name, _)| name == file));
    old.zip(new).is_some_and(|((_, old), (_, new))| {
        old.ends_with(b"\n") && !new.ends_with(b"\n") && old.trim_ascii_end() != &new[..]
            || old.strip_prefix(&**new).is_some_and(|rest| !rest.trim_ascii().is_empty())
    })
}

fn title(document: &Document) -> String {
    let header = document.header();
    match header.namespace() {
        "" => format!("{} {}", header.kind(), header.name()),
        namespace => format!("{} {namespace}/{}", header.kind(), header.name()),
    }
}

fn outline(document: &Document) -> Outline {
    fn add(value: &Value, path: &str, outline: &mut Outline) {
        *outline.entry(path.to_owned()).or_default() += 1;
        match value {
            Value::Array(items) => {
                let path = format!("{path}[]");
                items.iter().for_each(|item| add(item, &path, outline));
            }
            Value::Object(members) => {
                members
                    .iter()
                    .for_each(|(key, member)| add(member, &format!("{path}.{key}"), outline));
            }
            _ => {}
        }
    }
    let mut outline = Outline::new();
    add(&serde_json::from_str(document.json()).unwrap_or_default(), "", &mut outline);
    outline
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRST: &str = "kind: A\nmetadata: {name: a}\nrules:\n- x > 1\n- x < 9 && x != 5\n";
    const SECOND: &str = "---\nkind: B\nmetadata: {name: b}\n";

    fn lost(old: &[&str], new: &[&str]) -> Vec<String> {
        let files = |texts: &[&str]| -> Contents {
            texts.iter().enumerate().map(|(n, &text)| (format!("{n}.yaml"), text.into())).collect()
        };
        losses(&files(old), &files(new)).into_values().flatten().collect()
    }

    #[test]
    fn a_cut_is_seen_wherever_it_falls() {
        let whole = [SECOND, "---\n", FIRST].concat();
        for length in 0..whole.len() - 1 {
            assert!(!lost(&[&whole], &[&whole[..length]]).is_empty(), "{}", &whole[..length]);
        }
        let edited = FIRST.replace("x > 1", "x > 100000000000000000000000000000000000000000");
        assert_eq!(lost(&[&[FIRST, SECOND].concat()], &[&edited]), ["B b"]);
        assert_eq!(lost(&[FIRST], &[edited.trim_end_matches(" && x != 5\n")]), ["A a"]);
    }

    #[test]
    fn an_edit_an_addition_or_a_move_loses_nothing() {
        let both = [FIRST, SECOND].concat();
        assert_eq!(lost(&[FIRST], &[&FIRST.replace("x < 9 && ", "")]), [""; 0]);
        assert_eq!(lost(&[FIRST], &[&both]), [""; 0]);
        assert_eq!(lost(&[&both], &[SECOND, FIRST]), [""; 0]);
    }
}
