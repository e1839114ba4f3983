//! Which kinds of advice are left out, and which fail a run.

use kcel::{Diagnostic, Severity};

/// Every code that advice has. A misspelt one would deny nothing, so no other is taken.
pub const CODES: &[&str] = &[
    "addition",
    "audit",
    "cost-limit",
    "duplicate-object",
    "empty-input",
    "encrypted",
    "format-changed",
    "hidden-field",
    "idle-rule",
    "ignored-format",
    "junctor-changed",
    "later-error",
    "lost-text",
    "needs-cluster",
    "needs-release",
    "needs-webhook",
    "old-self-in-message",
    "pattern-changed",
    "policy-types",
    "published-schema",
    "removable-immutable",
    "replaced-rule",
    "rule-added",
    "rule-changed",
    "schema-only",
    "stored-default",
    "too-large-to-apply",
    "type-changed",
    "unchecked-default",
    "Uncovered",
    "unguarded-field",
    "unknown-field",
    "unknown-format",
    "unknown-kind",
    "unknown-resource",
    "unmatched-old",
    "unused-definition",
    "unused-sample",
    "versions-differ",
];

/// Some of [`CODES`], a bit for each.
#[derive(Clone, Copy, Debug, Default)]
pub struct Codes(u128);

impl Codes {
    /// The error has the number of the one that is unknown.
    pub fn new(codes: &[String]) -> Result<Self, (usize, String)> {
        codes.iter().enumerate().try_fold(Self(0), |all, (number, code)| match Self::of(code) {
            Self(0) => Err((
                number,
                format!("no advice has the code {code:?}; there are {}", CODES.join(", ")),
            )),
            Self(bit) => Ok(Self(all.0 | bit)),
        })
    }

    fn of(code: &str) -> Self {
        Self(CODES.iter().position(|known| *known == code).map_or(0, |place| 1 << place))
    }

    fn has(self, advice: &Diagnostic) -> bool {
        self.0 != 0 && self.0 & Self::of(advice.code()).0 != 0
    }
}

/// Of two settings for one code, the later counts.
#[derive(Clone, Copy, Debug, Default)]
pub struct Levels {
    allowed: Codes,
    denied: Codes,
}

impl Levels {
    pub fn allow(&mut self, codes: Codes) {
        self.allowed.0 |= codes.0;
        self.denied.0 &= !codes.0;
    }

    pub fn deny(&mut self, codes: Codes) {
        self.denied.0 |= codes.0;
        self.allowed.0 &= !codes.0;
    }

    /// Errors and warnings are always shown.
    pub fn shows(&self, diagnostic: &Diagnostic) -> bool {
        diagnostic.severity() != Severity::Advice || !self.allowed.has(diagnostic)
    }

    pub fn denies(&self, advice: &Diagnostic) -> bool {
        self.denied.has(advice)
    }
}
