//! Kubernetes releases.

use std::fmt;
use std::str::FromStr;

/// A Kubernetes release, 1.`minor`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Release(u16);

impl Release {
    /// The oldest that can be selected.
    pub const OLDEST: Self = Self(31);
    /// The newest that is held to a real server.
    pub const DEFAULT: Self = Self(34);
    pub const LATEST: Self = Self(38);

    /// Any release, also one too old to select: libraries date from those.
    pub const fn v1(minor: u16) -> Self {
        Self(minor)
    }

    pub const fn minor(self) -> u16 {
        self.0
    }

    /// The release whose libraries this one accepts in new rules.
    #[must_use]
    pub const fn previous(self) -> Self {
        Self(self.0.saturating_sub(1))
    }

    /// Those that can be selected, oldest first.
    pub fn supported() -> impl DoubleEndedIterator<Item = Self> {
        (Self::OLDEST.0..=Self::LATEST.0).map(Self)
    }
}

impl Default for Release {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1.{}", self.0)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownRelease(String);

impl fmt::Display for UnknownRelease {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (oldest, latest) = (Release::OLDEST, Release::LATEST);
        write!(f, "unknown Kubernetes release {:?}: use {oldest} to {latest}, or latest", self.0)
    }
}

impl std::error::Error for UnknownRelease {}

impl FromStr for Release {
    type Err = UnknownRelease;

    /// Takes `1.34`, `latest`, and versions as clusters print them, such as `v1.34.3-eks-1`.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text == "latest" {
            return Ok(Self::LATEST);
        }
        let minor = text
            .strip_prefix('v')
            .unwrap_or(text)
            .strip_prefix("1.")
            .and_then(|rest| rest.split('.').next());
        let release = minor.and_then(|minor| minor.parse().ok()).map(Self);
        release
            .filter(|release| (Self::OLDEST..=Self::LATEST).contains(release))
            .ok_or_else(|| UnknownRelease(text.into()))
    }
}
