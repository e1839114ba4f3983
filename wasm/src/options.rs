//! The release, the additions and the variables that a caller chooses.

use std::collections::BTreeMap;

use kcel::{Environment, Release, Validator, ValidatorBuilder};
use serde::Deserialize;

use crate::reply::{Failure, Reply};
use crate::types::{Declared, Keys};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object of options")]
pub struct Options {
    release: Option<String>,
    extensions: Option<bool>,
    #[serde(default)]
    variables: BTreeMap<String, Declared>,
}

impl Options {
    pub fn environment(&self) -> Reply<Environment> {
        self.environment_with(Keys::Unknown)
    }

    pub fn environment_with(&self, keys: Keys) -> Reply<Environment> {
        let libraries = match self.extensions {
            Some(false) => Environment::stock(self.release()?),
            _ => Environment::new(self.release()?),
        };
        Ok(self.variables.iter().fold(libraries, |environment, (name, declared)| {
            environment.with_variable(name, declared.to_type(name, keys))
        }))
    }

    pub fn builder(&self) -> Reply<ValidatorBuilder> {
        let (release, extensions) = self.cluster()?;
        Ok(Validator::builder().release(release).extensions(extensions))
    }

    /// The release, and whether CRDs and policies have the additions.
    pub fn cluster(&self) -> Reply<(Release, bool)> {
        Ok((self.release()?, self.extensions == Some(true)))
    }

    pub fn release(&self) -> Reply<Release> {
        let release = self.release.as_deref().map(str::parse::<Release>).transpose();
        Ok(release.map_err(|error| Failure::input(error.to_string()))?.unwrap_or_default())
    }
}
