//! Turns a "did you mean" into an edit. Readers of every kind say it, and only in words.

use std::ops::Range;

use kcel::Diagnostic;

use crate::fixes::QuickFix;
use crate::text::Text;

/// A longer stretch is a whole document, and no name.
const LONGEST_PLACE: usize = 2000;

pub fn fixes(diagnostic: &Diagnostic, text: &Text) -> Vec<QuickFix> {
    let notes = diagnostic.notes().iter().map(String::as_str);
    let told: Vec<&str> = [diagnostic.message()].into_iter().chain(notes).collect();
    let is_told =
        |word: &str| told.iter().any(|it| it.split(|c| !is_in_name(c)).any(|it| it == word));
    let places = diagnostic.locations().iter().filter(|place| place.file() == text.name());
    let places = places.map(|place| text.bytes_of(place));
    let places: Vec<_> = places.filter(|place| place.len() <= LONGEST_PLACE).collect();

    let sentences = diagnostic.help().iter().map(String::as_str).chain([diagnostic.message()]);
    let fix = |meant: &str| {
        let written = |span: &Range<usize>| &text.content()[span.clone()];
        let all = places.iter().flat_map(|place| names(text.content(), place.clone(), meant));
        let slip = all.filter(|span| written(span) != meant).min_by_key(|span| {
            let is_named = written(span).split(|it| !is_in_name(it)).any(is_told);
            (!is_named, strsim::osa_distance(written(span), meant), std::cmp::Reverse(span.start))
        })?;
        let title = format!("change `{}` to `{meant}`", written(&slip));
        Some(QuickFix { title, edits: vec![text.edit(slip, meant.to_owned())] })
    };
    sentences.filter_map(suggestion).filter_map(fix).collect()
}

fn suggestion(sentence: &str) -> Option<&str> {
    let quoted = sentence.rsplit_once("did you mean ")?.1;
    let quote = quoted.chars().next().filter(|first| "'`\"".contains(*first))?;
    Some(quoted[1..].split_once(quote)?.0)
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The words of a place, and the runs of them that are joined as `meant` is, by dots or dashes.
fn names(content: &str, place: Range<usize>, meant: &str) -> Vec<Range<usize>> {
    let split = |is_part: &dyn Fn(char) -> bool| {
        let parts = content[place.clone()].split_inclusive(|it| !is_part(it));
        let spans = parts.scan(place.start, |next, part| {
            let start = std::mem::replace(next, *next + part.len());
            Some(start..start + part.trim_end_matches(|it| !is_part(it)).len())
        });
        spans.filter(|span| !span.is_empty()).collect::<Vec<_>>()
    };
    [split(&is_in_name), split(&|it| is_in_name(it) || ".-".contains(it) && meant.contains(it))]
        .concat()
}
