//! The kinds that `--skip-kind` names.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

#[derive(Default)]
pub struct Kinds(GlobSet);

impl Kinds {
    /// Each is `Kind`, `group/Kind` or `group/version/Kind`, with wildcards. The error has the number
    /// of the one that is wrong.
    pub fn new(patterns: &[String]) -> Result<Self, (usize, String)> {
        let mut set = GlobSetBuilder::new();
        for (number, pattern) in patterns.iter().enumerate() {
            // Most likely a list with commas, or kubectl's `Kind.group`, which would match nothing.
            let kind = pattern.rsplit('/').next().unwrap_or_default();
            let is_allowed = |one: char| one.is_ascii_alphanumeric() || "-*?".contains(one);
            if kind.is_empty() || !kind.chars().all(is_allowed) || pattern.matches('/').count() > 2
            {
                let forms =
                    "one Kind, group/Kind or group/version/Kind, in which * stands for any text";
                return Err((number, format!("expected {forms}, found {pattern:?}")));
            }
            let glob = GlobBuilder::new(pattern).literal_separator(true).build();
            set.add(glob.map_err(|error| (number, error.to_string()))?);
        }
        set.build().map(Self).map_err(|error| (0, error.to_string()))
    }

    /// A document that lacks a part of its type is of no kind.
    #[inline]
    pub fn includes(&self, api_version: &str, kind: &str) -> bool {
        if self.0.is_empty() || api_version.is_empty() || kind.is_empty() {
            return false;
        }
        let group = api_version.split('/').next().unwrap_or_default();
        let names = [kind.to_owned(), format!("{group}/{kind}"), format!("{api_version}/{kind}")];
        names.iter().any(|name| self.0.is_match(name))
    }
}
