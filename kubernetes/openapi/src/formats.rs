//! The formats of strings and of names.

use kcel_libs::{names, strfmt};
use kcel_value::Release;

#[derive(Clone, Copy)]
pub enum Format {
    Stock(strfmt::Check),
    /// One of ours, which says what is wrong as Kubernetes' own validation would.
    Added(names::Validator, Release),
}

impl Format {
    /// `None` for a format that is ignored. The server honours one a release after it came.
    pub fn named(name: &str, release: Release, with_added: bool) -> Option<Self> {
        if name.is_empty() {
            return None;
        }
        let stock =
            strfmt::find(name, if with_added { Release::LATEST } else { release.previous() });
        stock
            .map(Self::Stock)
            .or_else(|| Some(Self::Added(names::find(name).filter(|_| with_added)?, release)))
    }

    #[inline]
    pub fn accepts(self, text: &str) -> bool {
        match self {
            Self::Stock(check) => check(text),
            Self::Added(faults, release) => faults(text, release).is_empty(),
        }
    }
}

/// How a kind's `name` and `generateName` are checked.
#[derive(Clone, Copy)]
pub struct NameFormat {
    pub name: names::Validator,
    pub prefix: names::Validator,
}

impl NameFormat {
    pub const SUBDOMAIN: Self =
        Self { name: names::dns1123_subdomain, prefix: names::dns1123_subdomain_prefix };
    pub const PATH_SEGMENT: Self =
        Self { name: names::path_segment_name, prefix: names::path_segment_name_prefix };

    pub fn named(format: &str) -> Option<Self> {
        let name = names::find(format)?;
        Some(Self {
            name,
            prefix: names::find(&format!("{format}Prefix")).unwrap_or(|_, _| Vec::new()),
        })
    }
}

/// What `validate` finds wrong with a text once it is in lower case.
pub fn faults_in_lower_case(
    validate: names::Validator,
    text: &str,
    release: Release,
) -> Vec<String> {
    // Short ASCII is lowered on the stack, so that a valid object allocates nothing.
    let mut buffer = [0; 320];
    let lowered = buffer.get_mut(..text.len()).filter(|_| text.is_ascii()).and_then(|lowered| {
        lowered.copy_from_slice(text.as_bytes());
        lowered.make_ascii_lowercase();
        std::str::from_utf8(lowered).ok()
    });
    lowered.map_or_else(
        || validate(&text.to_lowercase(), release),
        |lowered| validate(lowered, release),
    )
}
