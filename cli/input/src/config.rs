//! `.kcel.yaml`.

use std::path::{Path, PathBuf};
use std::{env, fs};

use kcel::{Diagnostic, Document, Release};
use kcel_report::failure::{cannot_read, error};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value as Json;

use crate::options::Strictness;
use crate::written::{self, API_VERSION};

const NAME: &str = ".kcel.yaml";
const KIND: &str = "Config";

/// What a repository sets for every run. `None` is a key that is absent or has no value.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Settings {
    #[serde(rename = "apiVersion")]
    _api_version: IgnoredAny,
    #[serde(rename = "kind")]
    _kind: IgnoredAny,
    kubernetes: Option<Json>,
    rules: Option<Vec<PathBuf>>,
    pub exclude: Option<Vec<String>>,
    pub skip_kinds: Option<Vec<String>>,
    pub extensions: Option<bool>,
    pub built_in_rules: Option<bool>,
    pub unknown_fields: Option<Strictness>,
    pub unknown_kinds: Option<Strictness>,
    pub namespace: Option<String>,
    pub server_side: Option<bool>,
    pub deny_advice: Option<bool>,
    pub deny_warnings: Option<bool>,
    pub advice: Option<Advice>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "`allow` or `deny`, each with a list of codes")]
pub struct Advice {
    pub allow: Option<Vec<String>>,
    pub deny: Option<Vec<String>>,
}

#[derive(Default)]
pub struct Config {
    pub settings: Settings,
    pub release: Option<Release>,
    /// As paths from the working folder.
    pub rules: Vec<PathBuf>,
    /// The absolute path of the folder that holds it.
    pub folder: PathBuf,
    document: Option<Document>,
}

impl Config {
    /// The path of the nearest, from the working folder upwards.
    pub fn find() -> Option<PathBuf> {
        let depth = env::current_dir().ok()?.ancestors().count();
        let mut paths = (0..depth).map(|up| Path::new(&"../".repeat(up)).join(NAME));
        // A link that leads nowhere is a mistake to report.
        paths.find(|path| path.symlink_metadata().is_ok())
    }

    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let unreadable = |cause| cannot_read(path.display(), &cause);
        let document = only_document(path, &fs::read(path).map_err(unreadable)?)?;
        let json = written::parse_as(&document, KIND, "a configuration")?;
        let settings: Settings = written::decode(&json, &document, "")?;
        let place = document.locate("kubernetes");
        let release = settings.kubernetes.as_ref().map(|given| {
            // As a number, 1.40 would be 1.4.
            let parsed = given.as_str().unwrap_or(place.text()).parse::<Release>();
            parsed.map_err(|cause| error(cause.to_string()).at(place.clone()))
        });
        let beside = path.parent().filter(|folder| *folder != Path::new(""));
        let rules = settings.rules.iter().flatten().enumerate().map(|(number, rules)| {
            let joined = match beside {
                None if rules != "-" => rules.clone(),
                _ => beside.unwrap_or(Path::new(".")).join(rules),
            };
            let place = || document.locate(&format!("rules[{number}]"));
            joined.metadata().map_err(|cause| cannot_read(joined.display(), &cause).at(place()))?;
            Ok(joined)
        });
        let folder = fs::canonicalize(beside.unwrap_or(Path::new("."))).map_err(unreadable)?;
        Ok(Self {
            release: release.transpose()?,
            rules: rules.collect::<Result<_, Diagnostic>>()?,
            folder,
            settings,
            document: Some(document),
        })
    }

    /// What is wrong with an item of one of its lists.
    pub fn fault(&self, list: &str, (number, message): (usize, String)) -> Diagnostic {
        let place = self.document.iter().map(|one| one.locate(&format!("{list}[{number}]")));
        place.fold(error(message), Diagnostic::at)
    }
}

fn only_document(path: &Path, bytes: &[u8]) -> Result<Document, Diagnostic> {
    let name = path.display().to_string();
    let mut documents = Document::read(&name, bytes);
    let first = documents.next().ok_or_else(|| {
        let help = format!("it starts with `apiVersion: {API_VERSION}` and `kind: {KIND}`");
        error(format!("{name} is empty")).with_help(help)
    })??;
    match documents.next().transpose()? {
        Some(second) => Err(error("a configuration is one document").at(second.locate(""))),
        None => Ok(first),
    }
}
