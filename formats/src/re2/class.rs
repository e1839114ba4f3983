//! Character classes: bracketed, Perl's, POSIX's and Unicode's, with Go's case folding.

use kcel_value::Meter;
use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

use super::error::{CompileError, ErrorKind, PatternError};
use super::escape::{code_point, eat, next_char};
use crate::unicode::{OTHER_CASES, named, of_pairs};

/// The characters from `first` to `last`, which leaves out surrogates.
pub(super) fn range(first: u32, last: u32) -> Option<ClassUnicodeRange> {
    let first = char::from_u32(first).unwrap_or('\u{e000}');
    let last = char::from_u32(last).unwrap_or('\u{d7ff}');
    (first <= last).then(|| ClassUnicodeRange::new(first, last))
}

/// Folding a class that is not ASCII may visit every letter that has a case.
const STEPS_TO_FOLD: u64 = 20_000;

/// Present where case is ignored, with the meter that counts the folding.
pub(super) type Fold<'m> = Option<&'m Meter<'m>>;

/// Adds the other cases of each member.
pub(super) fn fold_case(class: &mut ClassUnicode, meter: &Meter<'_>) {
    if !class.is_ascii() {
        meter.count(STEPS_TO_FOLD);
    }
    let (ranges, mut others) = (class.ranges(), Vec::new());
    let Some((least, most)) = ranges.first().zip(ranges.last()) else { return };
    let (least, most) = (u32::from(least.start()), u32::from(most.end()));
    let has = |&code: &u32| {
        let after = ranges.partition_point(|it| u32::from(it.end()) < code);
        ranges.get(after).is_some_and(|it| u32::from(it.start()) <= code)
    };
    let runs = OTHER_CASES.iter().take_while(|run| run.0 <= most).filter(|run| run.1 >= least);
    for &(first, last, step, distance) in runs {
        let cases = (first..=last)
            .step_by(step.into())
            .filter(has)
            .map(|code| code.wrapping_add_signed(distance));
        others.extend(cases.filter_map(|code| range(code, code)));
    }
    class.union(&ClassUnicode::new(others));
}

/// Folding comes before negation, so `(?i)\W` does not match the Kelvin sign.
fn finish(mut class: ClassUnicode, fold: Fold<'_>, negate: bool) -> ClassUnicode {
    if let Some(meter) = fold {
        fold_case(&mut class, meter);
    }
    if negate {
        class.negate();
    }
    class
}

/// Takes `[...]` off `rest`.
pub(super) fn bracketed(
    rest: &mut &str,
    fold: Fold<'_>,
    meter: &Meter<'_>,
) -> Result<ClassUnicode, CompileError> {
    let whole = *rest;
    eat(rest, "[");
    let negate = eat(rest, "^");
    let first_item = rest.len();
    let (mut ranges, mut groups) = (Vec::new(), ClassUnicode::empty());
    // Once no `:]` is left, looking for one at each `[:` would take quadratic time.
    let mut may_have_posix = true;
    while rest.len() == first_item || !eat(rest, "]") {
        if rest.is_empty() {
            return Err(ErrorKind::UnclosedClass.at(whole).into());
        }
        meter.check()?;
        if may_have_posix && rest.starts_with("[:") {
            match posix(rest, fold)? {
                Some(group) => groups.union(&group),
                None => may_have_posix = false,
            }
        } else if let Some(group) = escaped(rest, fold)? {
            groups.union(&group);
        } else {
            ranges.extend(plain_range(rest)?);
        }
    }
    let mut class = finish(ClassUnicode::new(ranges), fold, false);
    class.union(&groups);
    Ok(finish(class, None, negate))
}

fn plain_range(rest: &mut &str) -> Result<Option<ClassUnicodeRange>, PatternError> {
    let start = *rest;
    let first = code_point(rest)?;
    let is_range = !matches!(rest.as_bytes(), b"-" | [b'-', b']', ..]) && eat(rest, "-");
    let last = if is_range { code_point(rest)? } else { first };
    if last < first {
        return Err(ErrorKind::ClassRange.between(start, rest));
    }
    Ok(range(first, last))
}

/// Takes `[:name:]` off a `rest` that starts with `[:`, unless it is never closed.
fn posix(rest: &mut &str, fold: Fold<'_>) -> Result<Option<ClassUnicode>, PatternError> {
    let Some((mut name, after)) = rest[2..].split_once(":]") else { return Ok(None) };
    let negate = eat(&mut name, "^");
    let pairs = match name {
        "alnum" => "09AZaz",
        "alpha" => "AZaz",
        "ascii" => "\0\x7f",
        "blank" => "\t\t  ",
        "cntrl" => "\0\x1f\x7f\x7f",
        "digit" => "09",
        "graph" => "!~",
        "lower" => "az",
        "print" => " ~",
        "punct" => "!/:@[`{~",
        "space" => "\t\r  ",
        "upper" => "AZ",
        "word" => "09AZ__az",
        "xdigit" => "09AFaf",
        _ => return Err(ErrorKind::ClassRange.between(rest, after)),
    };
    *rest = after;
    Ok(Some(finish(of_pairs(pairs), fold, negate)))
}

/// Takes a class written as an escape (`\d`, `\p{Greek}`) off `rest`, if it starts with one.
pub(super) fn escaped(
    rest: &mut &str,
    fold: Fold<'_>,
) -> Result<Option<ClassUnicode>, PatternError> {
    let &[b'\\', letter, ..] = rest.as_bytes() else { return Ok(None) };
    let negate = letter.is_ascii_uppercase();
    let pairs = match letter.to_ascii_lowercase() {
        b'd' => "09",
        b's' => "\t\n\x0c\r  ",
        b'w' => "09AZ__az",
        b'p' => return unicode(rest, fold, negate).map(Some),
        _ => return Ok(None),
    };
    *rest = &rest[2..];
    Ok(Some(finish(of_pairs(pairs), fold, negate)))
}

fn unicode(rest: &mut &str, fold: Fold<'_>, negate: bool) -> Result<ClassUnicode, PatternError> {
    let start = *rest;
    *rest = &rest[2..];
    let mut name;
    if eat(rest, "{") {
        (name, *rest) = rest.split_once('}').ok_or_else(|| ErrorKind::ClassRange.at(start))?;
    } else {
        next_char(rest);
        name = &start[2..start.len() - rest.len()];
    }
    let negate = negate != eat(&mut name, "^");
    let name = name.replace(['_', '-', ' '], "").to_ascii_lowercase();
    let class = named(&name).ok_or_else(|| ErrorKind::ClassRange.between(start, rest))?;
    // Go's `unicode.FoldCategory` has no entry for cased letters.
    let fold = fold.filter(|_| !matches!(name.as_str(), "lc" | "casedletter"));
    Ok(finish(class, fold, negate))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folding_adds_every_other_case_of_unicode_15() {
        for (pairs, folded) in [
            ("kk", "KKkk\u{212a}\u{212a}"),
            ("09", "09"),
            ("az", "AZazſſ\u{212a}\u{212a}"),
            ("āă", "Āă"),
            ("ǅǅ", "Ǆǆ"),
            ("ςς", "ΣΣςσ"),
            ("\u{345}\u{345}", "\u{345}\u{345}ΙΙιι\u{1fbe}\u{1fbe}"),
            ("ⅠⅠ𐐀𐐀", "ⅠⅠⅰⅰ𐐀𐐀𐐨𐐨"),
            // Later versions pair these.
            ("\u{390}\u{390}ɤɤ\u{fb05}\u{fb05}", "\u{390}\u{390}ɤɤ\u{fb05}\u{fb05}"),
        ] {
            let mut class = of_pairs(pairs);
            fold_case(&mut class, &Meter::unlimited());
            assert_eq!(class, of_pairs(folded), "{pairs}");
        }
    }
}
