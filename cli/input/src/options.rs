//! Flags that several commands share.

use clap::{Args, ValueEnum};
use kcel::{Release, Validator, ValidatorBuilder};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Args, Clone, Copy, Debug)]
pub struct Kubernetes {
    #[arg(long = "kubernetes", env = "KCEL_KUBERNETES", value_name = "RELEASE", help = release_help())]
    pub(crate) release: Option<Release>,
}

impl Kubernetes {
    pub fn release(self) -> Release {
        self.release.unwrap_or_default()
    }
}

fn release_help() -> String {
    let (oldest, latest) = (Release::supported().next().unwrap_or_default(), Release::LATEST);
    let default = Release::DEFAULT;
    format!(
        "The release whose libraries and behaviour apply: {oldest} to {latest}, or latest [default: {default}]"
    )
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
    pub(crate) no_extensions: bool,

    /// Hold built-in kinds to their schemas alone, without the rule sets for Pod and others
    #[arg(long)]
    pub(crate) no_built_in_rules: bool,
}

impl Cluster {
    pub fn with_additions(kubernetes: Kubernetes) -> Self {
        Self { kubernetes, extensions: true, no_extensions: false, no_built_in_rules: false }
    }

    pub fn builder(self, unknown_fields: Strictness) -> ValidatorBuilder {
        Validator::builder()
            .release(self.kubernetes.release())
            .extensions(self.extensions)
            .unknown_fields(unknown_fields.into())
            .built_in_rules(!self.no_built_in_rules)
    }
}

#[derive(ValueEnum, Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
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
