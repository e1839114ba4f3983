//! A command's flags, joined with the repository's `.kcel.yaml`.

use std::env;
use std::path::PathBuf;

use clap::Args;
use kcel::{Diagnostic, ValidatorBuilder};
use kcel_report::Reporting;
use kcel_report::advice::{Codes, Levels};
use kcel_report::failure::{cannot_read, error};

use crate::config::Config;
use crate::files::Inputs;
use crate::kinds::Kinds;
use crate::options::{Cluster, Strictness};
use crate::search::{self, Excludes, Patterns};

const HEADING: &str = "The repository";

/// Flags that say what in a repository counts.
#[derive(Args, Clone, Debug, Default)]
pub struct Selection {
    /// Pass over what matches in folders, as a line of .gitignore would; may be repeated
    #[arg(long, value_name = "GLOB", help_heading = HEADING)]
    exclude: Vec<String>,

    /// Skip objects of a Kind, group/Kind or group/version/Kind, with * for any text; may be repeated
    #[arg(long = "skip-kind", value_name = "KIND", help_heading = HEADING)]
    skip_kinds: Vec<String>,

    /// Give no advice with this code; may be repeated
    #[arg(long, value_name = "CODE", help_heading = HEADING)]
    allow: Vec<String>,

    /// Fail the run on advice with this code; may be repeated
    #[arg(long, value_name = "CODE", help_heading = HEADING)]
    deny: Vec<String>,

    /// Read this, and not the nearest .kcel.yaml from the working folder upwards
    #[arg(long, value_name = "FILE", help_heading = HEADING)]
    config: Option<PathBuf>,

    /// Read no .kcel.yaml
    #[arg(long, conflicts_with = "config", help_heading = HEADING)]
    no_config: bool,
}

/// A flag goes before a key of the configuration, and adds to a list.
#[derive(Default)]
pub struct Project {
    config: Config,
    excludes: Excludes,
    /// By the flags, and by the configuration.
    skipped: [Kinds; 2],
    advice: Levels,
}

impl Selection {
    pub fn project(&self) -> Result<Project, Diagnostic> {
        let config = self.config_path(Config::find).map(|path| Config::read(&path)).transpose()?;
        self.project_of(config.unwrap_or_default())
    }

    /// The configuration that the flags name, or else the nearest.
    pub fn config_path(&self, nearest: impl FnOnce() -> Option<PathBuf>) -> Option<PathBuf> {
        self.config.clone().or_else(|| nearest().filter(|_| !self.no_config))
    }

    pub fn project_of(&self, config: Config) -> Result<Project, Diagnostic> {
        let wrong = |flag: &'static str| move |(_, message)| error(format!("{flag}: {message}"));
        let fault = |list: &'static str| {
            let config = &config;
            move |fault| config.fault(list, fault)
        };
        let list = |given: &Option<Vec<String>>| given.clone().unwrap_or_default();

        let settings = &config.settings;
        let mut excludes = Excludes::default();
        if !self.exclude.is_empty() {
            let here =
                env::current_dir().map_err(|cause| cannot_read("the working folder", &cause))?;
            excludes.flags = Some(Patterns::new(&here, &self.exclude).map_err(wrong("--exclude"))?);
        }
        if let Some(patterns) = &settings.exclude {
            excludes.config =
                Some(Patterns::new(&config.folder, patterns).map_err(fault("exclude"))?);
        }
        let skipped = [
            Kinds::new(&self.skip_kinds).map_err(wrong("--skip-kind"))?,
            Kinds::new(&list(&settings.skip_kinds)).map_err(fault("skipKinds"))?,
        ];
        let mut advice = Levels::default();
        if let Some(given) = &settings.advice {
            advice.allow(Codes::new(&list(&given.allow)).map_err(fault("advice.allow"))?);
            advice.deny(Codes::new(&list(&given.deny)).map_err(fault("advice.deny"))?);
        }
        advice.allow(Codes::new(&self.allow).map_err(wrong("--allow"))?);
        advice.deny(Codes::new(&self.deny).map_err(wrong("--deny"))?);
        Ok(Project { config, excludes, skipped, advice })
    }
}

impl Project {
    /// The files to judge: each that is named, and the manifests in each folder.
    pub fn manifests(&self, paths: &[PathBuf]) -> Inputs {
        search::manifests(paths, &self.excludes)
    }

    /// Each file that is named, and all in each folder that are neither excluded nor ignored.
    pub fn files(&self, paths: &[PathBuf]) -> Inputs {
        search::files(paths, &self.excludes)
    }

    #[inline]
    pub fn skips(&self, api_version: &str, kind: &str) -> bool {
        self.skipped.iter().any(|kinds| kinds.includes(api_version, kind))
    }

    /// Those of the flag come last, since the later of two rules counts.
    pub fn rules(&self, given: &[PathBuf]) -> Vec<PathBuf> {
        [&self.config.rules, given].concat()
    }

    pub fn builder(
        &self,
        mut cluster: Cluster,
        unknown_fields: Option<Strictness>,
    ) -> ValidatorBuilder {
        let settings = &self.config.settings;
        cluster.kubernetes.release = cluster.kubernetes.release.or(self.config.release);
        cluster.extensions |= settings.extensions == Some(true) && !cluster.no_extensions;
        cluster.no_built_in_rules |= settings.built_in_rules == Some(false);
        cluster.builder(self.unknown_fields(unknown_fields))
    }

    pub fn unknown_fields(&self, given: Option<Strictness>) -> Strictness {
        given.or(self.config.settings.unknown_fields).unwrap_or_default()
    }

    pub fn unknown_kinds(&self, given: Option<Strictness>) -> Strictness {
        given.or(self.config.settings.unknown_kinds).unwrap_or_default()
    }

    pub fn namespace<'a>(&'a self, given: Option<&'a str>) -> &'a str {
        given.or(self.config.settings.namespace.as_deref()).unwrap_or("default")
    }

    pub fn denies_warnings(&self, given: bool) -> bool {
        given || self.config.settings.deny_warnings == Some(true)
    }

    pub fn server_side(&self, given: bool) -> bool {
        given || self.config.settings.server_side == Some(true)
    }

    pub fn advice(&self) -> Levels {
        self.advice
    }

    pub fn reporting(&self, given: Reporting) -> Reporting {
        let deny_advice = given.deny_advice || self.config.settings.deny_advice == Some(true);
        Reporting { deny_advice, advice: self.advice, ..given }
    }
}
