//! What a case expects, and how an answer differs from it.

use kcel::{Cause, Diagnostic, Document, Note, Secrets, Verdict};
use kcel_input::written::decode;
use kcel_report::failure::error;
use kcel_report::yaml;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::stored::{self, Mismatch};

const HIDDEN: &str = "<hidden>";

#[derive(Clone, Debug, PartialEq, Eq, JsonSchema, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Expectation {
    Allowed,
    Denied,
    #[serde(untagged)]
    Exactly(Lists),
}

/// All the errors and all the warnings, in any order, and what is stored.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Lists {
    /// Each error, by any of its field, its reason and its message.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<Pattern>,
    /// A part of each warning.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// A part of the object that is stored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stored: Option<Json>,
    /// All of the object that is stored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stored_exactly: Option<Json>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields, expecting = "an error, with `field`, `reason` or `message`")]
pub struct Pattern {
    /// Such as `spec.replicas`.
    #[serde(skip_serializing_if = "Option::is_none")]
    field: Option<String>,
    /// Such as `FieldValueInvalid`.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    /// A part of the message.
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
}

/// How an answer is not the expected one.
pub struct Difference<'v> {
    pub headline: &'static str,
    /// What was expected and did not come.
    pub missing: Vec<String>,
    /// What came, with `+` before what was not expected.
    pub actual: Vec<String>,
    /// The stored values that were not expected. They may be secret.
    pub stored: Vec<String>,
    pub unexpected: Vec<&'v Cause>,
}

impl Pattern {
    pub fn parts(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let all = [("field", &self.field), ("reason", &self.reason), ("message", &self.message)];
        all.into_iter().filter_map(|(key, part)| Some((key, part.as_deref()?)))
    }

    fn fits(&self, cause: &Cause) -> bool {
        self.field.as_ref().is_none_or(|field| field == cause.field())
            && self.reason.as_ref().is_none_or(|reason| reason == cause.reason())
            && self.message.as_ref().is_none_or(|part| cause.message().contains(part.trim_end()))
    }

    fn line(&self) -> String {
        let reason = self.reason.as_ref().map(|reason| format!("({reason})"));
        let parts = [self.field.clone(), self.message.clone()].into_iter().flatten();
        let text = parts.collect::<Vec<_>>().join(": ");
        format!("{text} {}", reason.unwrap_or_default()).trim().to_owned()
    }
}

impl Lists {
    /// The object that is expected, and whether that is all of it.
    fn object(&self) -> Option<(&Json, bool)> {
        let whole = self.stored_exactly.as_ref().map(|object| (object, true));
        whole.or(self.stored.as_ref().map(|part| (part, false)))
    }
}

impl Expectation {
    pub fn read(json: &Json, document: &Document, field: &str) -> Result<Self, Diagnostic> {
        let wrong = |message: &str| Err(error(message).at(document.locate(field)));
        let lists: Lists = match json.as_str() {
            Some("allowed") => return Ok(Self::Allowed),
            Some("denied") => return Ok(Self::Denied),
            None if json.is_object() => decode(json, document, field)?,
            _ => return wrong("expected `allowed`, `denied`, or lists of `errors` and `warnings`"),
        };
        let is_blank = |text: &str| text.trim().is_empty();
        if lists.errors.iter().any(|one| one.parts().all(|(_, part)| is_blank(part)))
            || lists.warnings.iter().any(|one| is_blank(one))
        {
            return wrong("an empty error or warning would match any");
        }
        if json.as_object().is_some_and(serde_json::Map::is_empty) {
            return wrong("this expects nothing: write `allowed`, or list `errors` or `warnings`");
        }
        let objects: Vec<_> =
            ["stored", "storedExactly"].iter().filter_map(|key| json.get(key)).collect();
        match objects[..] {
            [_, _] => wrong("give `stored` or `storedExactly`, not both"),
            [_] if !lists.errors.is_empty() => wrong("an object with errors is not stored"),
            [object] if object.as_object().is_none_or(serde_json::Map::is_empty) => {
                wrong("expected some fields of the stored object")
            }
            _ => Ok(Self::Exactly(lists)),
        }
    }

    /// The stored object, or a part of it.
    pub fn object(&self) -> Option<&Json> {
        let Self::Exactly(lists) = self else { return None };
        Some(lists.object()?.0)
    }

    /// The same, fit to be shown: an expectation may quote the case's Secret.
    pub fn concealed(&self, secrets: &Secrets) -> Self {
        let Self::Exactly(mut lists) = self.clone() else { return self.clone() };
        let messages = lists.errors.iter_mut().filter_map(|pattern| pattern.message.as_mut());
        messages.chain(&mut lists.warnings).for_each(|text| *text = secrets.conceal_error(text));
        for object in lists.stored.iter_mut().chain(&mut lists.stored_exactly) {
            if has_any(secrets, object) {
                *object = HIDDEN.into();
            }
        }
        Self::Exactly(lists)
    }

    /// What to record for an answer.
    pub fn of(verdict: &Verdict) -> Self {
        let pattern = |cause: &Cause| Pattern {
            field: Some(cause.field().to_owned()).filter(|field| !field.is_empty()),
            reason: None,
            message: Some(cause.message().to_owned()),
        };
        let lists = Lists {
            errors: verdict.causes().iter().map(pattern).collect(),
            warnings: verdict.warnings().iter().map(Note::to_string).collect(),
            ..Lists::default()
        };
        if lists == Lists::default() { Self::Allowed } else { Self::Exactly(lists) }
    }

    /// As [`of`](Self::of), with as much of the stored object as `before` had, or else with what was
    /// mutated. No secret is written: there `before` stays.
    pub fn renewed(before: Option<&Self>, verdict: &Verdict, secrets: &Secrets) -> Self {
        let (answer, none) = (Self::of(verdict), Lists::default());
        let Some(actual) = stored_object(verdict) else { return answer };
        let before = if let Some(Self::Exactly(lists)) = before { lists } else { &none };
        let mut lists = if let Self::Exactly(lists) = answer { lists } else { Lists::default() };
        let public = |object: Json, before: &Option<Json>| {
            Some(object).filter(|object| !has_any(secrets, object)).or_else(|| before.clone())
        };
        if before.stored_exactly.is_some() {
            lists.stored_exactly = public(actual, &before.stored_exactly);
        } else if let Some(shape) =
            before.stored.clone().or_else(|| stored::changed(verdict.mutations()))
        {
            lists.stored = public(stored::part_like(&shape, &actual), &before.stored);
        }
        if lists == none { Self::Allowed } else { Self::Exactly(lists) }
    }

    /// As block YAML. `indent` is that of the items of its lists.
    pub fn lines(&self, indent: &str) -> Vec<String> {
        let Self::Exactly(lists) = self else {
            return vec!["expect: allowed".to_owned()];
        };
        let mut lines = vec!["expect:".to_owned()];
        lines.extend((!lists.errors.is_empty()).then(|| "  errors:".to_owned()));
        for (position, (key, text)) in lists.errors.iter().flat_map(|one| one.parts().enumerate()) {
            lines.push(format!(
                "{indent}{} {key}: {}",
                if position == 0 { '-' } else { ' ' },
                yaml::scalar(text)
            ));
        }
        lines.extend((!lists.warnings.is_empty()).then(|| "  warnings:".to_owned()));
        lines.extend(lists.warnings.iter().map(|text| format!("{indent}- {}", yaml::scalar(text))));
        if let Some((object, is_whole)) = lists.object() {
            let key = if is_whole { "storedExactly" } else { "stored" };
            lines.extend(yaml::indented(yaml::member(key, object)));
        }
        lines
    }
}

fn stored_object(verdict: &Verdict) -> Option<Json> {
    serde_json::from_str(verdict.stored()?).ok()
}

/// Whether it has one of the secrets.
fn has_any(secrets: &Secrets, object: &Json) -> bool {
    let text = object.to_string();
    secrets.conceal_error(&text) != text
}

/// `None` if the case passes.
pub fn difference<'v>(
    expected: Option<&Expectation>,
    verdict: &'v Verdict,
) -> Option<Difference<'v>> {
    let none = Lists::default();
    let lists = if let Some(Expectation::Exactly(lists)) = expected { lists } else { &none };
    let (causes, warnings) = (verdict.causes(), verdict.warnings());
    let errors = pair_up(&lists.errors, causes, Pattern::fits);
    let warned =
        pair_up(&lists.warnings, warnings, |part, note| note.message().contains(part.trim_end()));

    let wants_denial = expected == Some(&Expectation::Denied) || !lists.errors.is_empty();
    let headline = match (expected, wants_denial, verdict.is_allowed()) {
        (None, _, true) => "this case has no expectation; the object is allowed",
        (None, _, false) => "this case has no expectation; the object is denied",
        (_, true, true) => "expected a denial, but the object is allowed",
        (_, false, false) => "expected the object to be allowed, but it is denied",
        // A typing mistake in the object must not pass for the denial that was meant.
        (Some(Expectation::Denied), ..) if is_unjudged(verdict) => {
            "expected a denial, but the object is refused before any rule runs"
        }
        (Some(Expectation::Allowed | Expectation::Denied), ..) => return None,
        _ if !errors.is_complete() => "the errors are not the expected ones",
        _ if !warned.is_complete() => "the warnings are not the expected ones",
        _ => return stored_difference(lists, verdict),
    };
    let sign = |is_matched: bool| if is_matched { ' ' } else { '+' };
    let shows_reasons = errors.missing.iter().any(|pattern| pattern.reason.is_some());
    let mut missing: Vec<_> = errors.missing.iter().map(|one| one.line()).collect();
    missing.extend(warned.missing.iter().map(|part| format!("warning: {part}")));
    let mut actual =
        Vec::from_iter(causes.iter().zip(&errors.is_matched).map(|(cause, &is_matched)| {
            let reason =
                if shows_reasons { format!(" ({})", cause.reason()) } else { String::new() };
            format!("{} {cause}{reason}", sign(is_matched))
        }));
    let notes = warnings.iter().zip(&warned.is_matched);
    actual.extend(notes.map(|(note, &is_matched)| format!("{} warning: {note}", sign(is_matched))));
    let unexpected = causes.iter().zip(&errors.is_matched).filter(|(_, is_matched)| !**is_matched);
    Some(Difference {
        headline,
        missing,
        actual,
        stored: Vec::new(),
        unexpected: unexpected.map(|(cause, _)| cause).collect(),
    })
}

fn stored_difference<'v>(lists: &Lists, verdict: &Verdict) -> Option<Difference<'v>> {
    let (expected, is_whole) = lists.object()?;
    let (mut missing, mut actual) = (Vec::new(), Vec::new());
    let headline = match stored_object(verdict) {
        None => "expected a stored object, but this request stores none",
        Some(stored) => {
            let mismatches = stored::mismatches(expected, &stored, is_whole);
            for Mismatch { field, expected, actual: found } in &mismatches {
                missing.extend(expected.map(|value| format!("{field}: {value}")));
                actual.extend(found.map(|value| format!("{field}: {value}")));
            }
            mismatches.first().map(|_| "the stored object is not the expected one")?
        }
    };
    Some(Difference {
        headline,
        missing,
        stored: actual,
        actual: Vec::new(),
        unexpected: Vec::new(),
    })
}

/// Whether the body could not be decoded, its kind is not known, or a policy lacked something.
pub fn is_unjudged(verdict: &Verdict) -> bool {
    verdict.status().is_some_and(|status| matches!(status.code(), 400 | 404))
        || verdict.causes().iter().any(Cause::is_misconfiguration)
}

struct Pairing<'e, E> {
    missing: Vec<&'e E>,
    /// For each actual one.
    is_matched: Vec<bool>,
}

impl<E> Pairing<'_, E> {
    fn is_complete(&self) -> bool {
        self.missing.is_empty() && self.is_matched.iter().all(|&is_matched| is_matched)
    }
}

/// Pairs as many as can be: a loose pattern gives way to one that fits nothing else.
fn pair_up<'e, E, A>(
    expected: &'e [E],
    actual: &[A],
    fits: impl Fn(&E, &A) -> bool,
) -> Pairing<'e, E> {
    let (mut partner_of_actual, mut missing) = (vec![None::<usize>; actual.len()], Vec::new());
    for (start, pattern) in expected.iter().enumerate() {
        // A search in breadth. Each link is a pattern, the actual that it gives up, and who takes that.
        let (mut links, mut is_seen) = (vec![(start, None)], vec![false; actual.len()]);
        let (mut next, mut free) = (0, None);
        while let (Some(&(asking, _)), None) = (links.get(next), free) {
            for (index, one) in actual.iter().enumerate() {
                if !is_seen[index] && fits(&expected[asking], one) {
                    is_seen[index] = true;
                    match partner_of_actual[index] {
                        Some(holder) => links.push((holder, Some((index, next)))),
                        None => free = free.or(Some((index, next))),
                    }
                }
            }
            next += 1;
        }
        missing.extend(free.is_none().then_some(pattern));
        while let Some((index, link)) = free {
            (partner_of_actual[index], free) = (Some(links[link].0), links[link].1);
        }
    }
    Pairing { missing, is_matched: partner_of_actual.iter().map(Option::is_some).collect() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pattern_takes_an_error_of_its_own_in_any_order() {
        for (expected, missing, is_matched) in [
            (&["a", "ab", "abc"][..], 0, [true; 3]),
            (&["abc", "abc"], 1, [true, false, false]),
            (&["x", "b"], 1, [true, false, false]),
        ] {
            let pairing = pair_up(expected, &["abc", "ab", "a"], |part, text| text.contains(part));
            assert_eq!((pairing.missing.len(), pairing.is_matched), (missing, is_matched.to_vec()));
        }
    }
}
