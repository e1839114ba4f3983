//! A request, and the answer to it.

use kcel_libs::authorization::Host;
use kcel_value::{Stop, Value};
use serde_json::Value as Json;

use crate::cause::{Cause, Kind, RuleSite, Shown};
use crate::details::Details;
use crate::finding::Finding;
use crate::path::Path;

/// kubectl's `--validate`: what unknown and repeated fields do. It serves for unknown kinds too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum UnknownFields {
    #[default]
    Error,
    Warn,
    Ignore,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subresource {
    Status,
    Scale,
    EphemeralContainers,
    /// One whose own checks are not known, such as `resize`. Only a review can name one, and the
    /// server has made those checks by then.
    Other,
}

impl Subresource {
    pub const KNOWN: [(&str, Self); 3] = [
        ("status", Self::Status),
        ("scale", Self::Scale),
        ("ephemeralcontainers", Self::EphemeralContainers),
    ];

    /// `None` for the empty name, which is the resource itself.
    #[inline]
    pub fn named(name: &str) -> Option<Self> {
        let known = || Self::KNOWN.iter().find(|(known, _)| *known == name);
        (!name.is_empty()).then(|| known().map_or(Self::Other, |&(_, subresource)| subresource))
    }
}

/// What rules with the additions on know of who asks.
#[derive(Clone, Copy)]
pub struct Requester<'a> {
    /// `request`, `authorizer` and `authorizer.requestResource`.
    pub variables: [Value<'a>; 3],
    pub authorizer: &'a Host,
}

/// Everything about a write but its body.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// The stored object as JSON text, which makes the write an update.
    pub old: Option<&'a str>,
    pub subresource: Option<Subresource>,
    /// For a namespaced object that names none.
    pub namespace: &'a str,
    pub unknown_fields: UnknownFields,
    /// Take a body of any version for this one, as conversion without a webhook does.
    pub convert: bool,
    /// Judge a custom resource as it is stored: keep its `status`, and let no error hide another.
    pub audit: bool,
    /// Judge the nulls of a custom resource and do not drop them, as server-side apply does.
    pub keep_nulls: bool,
    /// Fill in [`Verdict::stored`].
    pub want_stored: bool,
    /// Fill in [`Verdict::runs`].
    pub want_runs: bool,
    /// Fill in [`RuleSite::trace`] for each rule that does not hold.
    pub want_traces: bool,
    /// Asked now and then during long work. Once it says true, the object is refused.
    pub interrupt: Option<&'a dyn Fn() -> bool>,
    /// `None` if no rule reads it.
    pub requester: Option<&'a Requester<'a>>,
}

impl Default for Request<'_> {
    fn default() -> Self {
        Self {
            old: None,
            subresource: None,
            namespace: "default",
            unknown_fields: UnknownFields::default(),
            convert: false,
            audit: false,
            keep_nulls: false,
            want_stored: false,
            want_runs: false,
            want_traces: false,
            interrupt: None,
            requester: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleOutcome {
    Passed,
    Failed,
    /// Evaluation ended in an error.
    Error,
}

/// One evaluation of one rule.
#[derive(Clone, Debug, PartialEq)]
pub struct RuleRun {
    pub site: RuleSite,
    /// The rule's node in the schema, such as `spec.rules[*]`; empty for the root and for a policy.
    pub node: String,
    pub outcome: RuleOutcome,
    pub cost: u64,
}

/// The HTTP code and reason of a refusal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Status {
    pub code: u16,
    pub reason: &'static str,
}

/// The server's answer. An empty one holds no allocation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Verdict {
    pub causes: Vec<Cause>,
    pub warnings: Vec<Finding>,
    /// What we notice and the server would not say.
    pub advice: Vec<Finding>,
    /// The cost that the rules were charged.
    pub cost: u64,
    /// The same for policies, which have budgets of their own.
    pub policy_cost: u64,
    /// The server's reply to an allowed write, without the metadata that it generates.
    pub stored: Option<Json>,
    pub runs: Vec<RuleRun>,
    /// Whether [`Request::interrupt`] cut the validation short.
    pub interrupted: bool,
    /// Whether it is allowed only because nothing is known about its kind.
    pub skipped: bool,
    /// Under the server's keys.
    pub audit_annotations: Vec<(String, String)>,
    /// Boxed, since few verdicts have any.
    pub details: Option<Box<Details>>,
}

impl Verdict {
    pub fn refusal(cause: Cause) -> Self {
        Self { causes: vec![cause], ..Self::default() }
    }

    /// Replaces the errors, since a check that was stopped has no answer.
    #[cold]
    pub fn give_up(&mut self, stop: Stop) {
        let detail = match stop {
            Stop::Interrupted => "validation was interrupted",
            Stop::WorkLimit => {
                "work limit exceeded: the object is too large for the patterns, enums and other keywords of its schema"
            }
        };
        let cause = Cause::invalid(Path::root(), Shown::Nothing, detail).of_kind(Kind::Limit);
        *self = Self { interrupted: stop == Stop::Interrupted, ..Self::refusal(cause) };
    }

    pub fn details_mut(&mut self) -> &mut Details {
        self.details.get_or_insert_default()
    }

    pub fn is_allowed(&self) -> bool {
        self.causes.is_empty()
    }

    /// Keeps one piece of advice for a place, and none at or just above an error.
    pub fn trim_advice(&mut self) {
        if !self.advice.is_empty() {
            let mut seen: std::collections::HashSet<_> =
                self.causes.iter().map(|cause| cause.path.clone()).collect();
            seen.extend(self.causes.iter().map(|cause| {
                let mut owner = cause.path.clone();
                owner.pop();
                owner
            }));
            self.advice.retain(|note| note.path().is_root() || seen.insert(note.path().clone()));
        }
    }

    /// `None` when the write is allowed.
    pub fn status(&self) -> Option<Status> {
        self.causes.first().map(|cause| cause.reason.status())
    }
}

/// Leaves of the warnings what fits in the server's headers (`filters.recorder.AddWarning`).
pub fn trim_warnings(warnings: &mut Vec<Finding>) {
    const ALL: usize = 4096;
    const EACH: usize = 256;
    if warnings.is_empty() {
        return;
    }
    let keeps: Vec<bool> = {
        let mut seen = std::collections::BTreeSet::new();
        let texts = warnings.iter().map(|one| one.text.as_str());
        texts.map(|text| !has_control(text) && seen.insert(text)).collect()
    };
    let mut keeps = keeps.into_iter();
    warnings.retain(|_| keeps.next() == Some(true));
    if warnings.iter().map(|one| kcel_value::text::code_points(&one.text)).sum::<usize>() <= ALL {
        return;
    }
    let mut written = 0;
    warnings.retain_mut(|one| {
        let (text, fits) = (&mut one.text, written < ALL);
        *text = text.chars().take(EACH).collect();
        written += text.chars().count();
        fits
    });
}

fn has_control(text: &str) -> bool {
    // With no early exit this is done many bytes at a time. U+0080 to U+009F start with 0xc2.
    let may_have = |byte: u8| (byte < b' ') | (byte == 0x7f) | (byte == 0xc2);
    text.bytes().fold(false, |any, byte| any | may_have(byte)) && text.contains(char::is_control)
}
