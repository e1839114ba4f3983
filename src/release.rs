//! Kubernetes releases.

use std::fmt;
use std::str::FromStr;

/// A release of Kubernetes, which decides the libraries and the wording of messages.
///
/// It displays as `1.34`. It parses from that, from `latest`, and from a version as a cluster prints it.
///
/// ```
/// use kcel::Release;
///
/// let release: Release = "v1.33.4-eks-1".parse()?;
/// assert_eq!((release.minor(), release.to_string()), (33, "1.33".to_owned()));
/// assert_eq!(Release::from_minor(33), Some(release));
/// assert!(Release::OLDEST < release && release < Release::LATEST);
/// assert!(Release::supported().any(|supported| supported == Release::DEFAULT));
/// # Ok::<(), kcel::ParseReleaseError>(())
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Release(pub(crate) kcel_value::Release);

impl Release {
    /// The oldest that is supported: 1.31.
    pub const OLDEST: Self = Self(kcel_value::Release::OLDEST);
    /// The one that applies unless you choose: 1.34.
    pub const DEFAULT: Self = Self(kcel_value::Release::DEFAULT);
    /// The newest that this version of kcel knows: 1.38.
    pub const LATEST: Self = Self(kcel_value::Release::LATEST);

    /// The release 1.`minor`, if it is supported.
    pub const fn from_minor(minor: u16) -> Option<Self> {
        if Self::OLDEST.minor() <= minor && minor <= Self::LATEST.minor() {
            Some(Self(kcel_value::Release::v1(minor)))
        } else {
            None
        }
    }

    /// The 34 of 1.34.
    pub const fn minor(self) -> u16 {
        self.0.minor()
    }

    /// Every supported release, oldest first.
    pub fn supported() -> impl DoubleEndedIterator<Item = Self> {
        kcel_value::Release::supported().map(Self)
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Release({self})")
    }
}

impl FromStr for Release {
    type Err = ParseReleaseError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self).map_err(ParseReleaseError)
    }
}

/// The text names no supported [`Release`].
///
/// ```
/// let error = "1.9".parse::<kcel::Release>().unwrap_err();
/// assert!(error.to_string().starts_with(r#"unknown Kubernetes release "1.9": use 1.31 to"#));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseReleaseError(kcel_value::UnknownRelease);

impl fmt::Display for ParseReleaseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for ParseReleaseError {}
