//! Flags that several commands share.

use clap::{Args, ValueEnum};
use kcel::{Release, Validator, ValidatorBuilder};

#[derive(Args, Clone, Copy, Debug)]
pub struct Kubernetes {
    /// The release whose libraries and behaviour apply: 1.31 to 1.38, or latest
    #[arg(long = "kubernetes", env = "KCEL_KUBERNETES", value_name = "RELEASE", default_value_t)]
    pub release: Release,
}

/// The cluster that CRDs and policies are meant for.
#[derive(Args, Clone, Copy, Debug)]
pub struct Cluster {
    #[command(flatten)]
    pub kubernetes: Kubernetes,

    /// Let CRDs and policies use what stock Kubernetes lacks
    #[arg(long, overrides_with = "no_extensions")]
    pub extensions: bool,

    /// Hold CRDs and policies to stock Kubernetes, as is the default
    #[arg(long, hide = true)]
    no_extensions: bool,

    /// Hold built-in kinds to their schemas alone, without the rule sets for Pod and others
    #[arg(long)]
    no_built_in_rules: bool,
}

impl Cluster {
    pub fn builder(self, unknown_fields: Strictness) -> ValidatorBuilder {
        Validator::builder()
            .release(self.kubernetes.release)
            .extensions(self.extensions)
            .unknown_fields(unknown_fields.into())
            .built_in_rules(!self.no_built_in_rules)
    }
}

#[derive(ValueEnum, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strictness {
    #[default]
    Error,
    Warn,
    Ignore,
}

impl From<Strictness> for kcel::Strictness {
    fn from(strictness: Strictness) -> Self {
        match strictness {
            Strictness::Error => Self::Error,
            Strictness::Warn => Self::Warn,
            Strictness::Ignore => Self::Ignore,
        }
    }
}
