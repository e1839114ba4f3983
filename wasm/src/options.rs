//! The release, the additions and the variables that a caller chooses.

use std::collections::BTreeMap;

use kcel::{Environment, Release, Validator, ValidatorBuilder};
use serde::Deserialize;

use crate::reply::{Failure, Reply};
use crate::types::Declared;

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
        let libraries = match self.extensions {
            Some(false) => Environment::stock(self.release()?),
            _ => Environment::new(self.release()?),
        };
        Ok(self.variables.iter().fold(libraries, |environment, (name, declared)| {
            environment.with_variable(name, declared.to_type(name))
        }))
    }

    pub fn builder(&self) -> Reply<ValidatorBuilder> {
        Ok(Validator::builder().release(self.release()?).extensions(self.extensions == Some(true)))
    }

    fn release(&self) -> Reply<Release> {
        let release = self.release.as_deref().map(str::parse::<Release>).transpose();
        Ok(release.map_err(|error| Failure::input(error.to_string()))?.unwrap_or_default())
    }
}
