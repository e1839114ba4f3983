//! `.kcel.yaml`.

use std::path::{Path, PathBuf};
use std::{env, fs};

use kcel::{Diagnostic, Document, Release};
use kcel_report::advice::CODES;
use kcel_report::failure::{cannot_read, error};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value as Json;

use crate::options::Strictness;
use crate::written::{self, API_VERSION};

pub const NAME: &str = ".kcel.yaml";
const KIND: &str = "Config";

/// What a repository sets for every run of kcel.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[schemars(title = KIND)]
pub struct Settings {
    #[serde(rename = "apiVersion")]
    #[schemars(with = "String", extend("enum" = [API_VERSION]))]
    _api_version: IgnoredAny,
    #[serde(rename = "kind")]
    #[schemars(with = "String", extend("enum" = [KIND]))]
    _kind: IgnoredAny,
    /// The release whose libraries and behaviour apply, or `latest`.
    #[schemars(extend("type" = ["string", "number", "null"]))]
    kubernetes: Option<Json>,
    /// Files and folders of rules to load, relative to this file.
    rules: Option<Vec<PathBuf>>,
    /// What to pass over in folders, as lines of .gitignore.
    pub exclude: Option<Vec<String>>,
    /// The objects to skip: `Kind`, `group/Kind` or `group/version/Kind`, with `*` for any text.
    pub skip_kinds: Option<Vec<String>>,
    /// Whether CRDs and policies may use what stock Kubernetes lacks.
    pub extensions: Option<bool>,
    /// With `false`, built-in kinds are held to their schemas alone.
    pub built_in_rules: Option<bool>,
    /// What an unknown field does, in an object or a loaded CRD.
    pub unknown_fields: Option<Strictness>,
    /// What a kind with no schema does.
    pub unknown_kinds: Option<Strictness>,
    /// The namespace of namespaced objects that name none.
    pub namespace: Option<String>,
    /// Whether objects are sent by server-side apply.
    pub server_side: Option<bool>,
    /// Whether advice fails a run.
    pub deny_advice: Option<bool>,
    /// Whether a warning fails a run.
    pub deny_warnings: Option<bool>,
    /// What becomes of advice, by its code.
    pub advice: Option<Advice>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "`allow` or `deny`, each with a list of codes")]
pub struct Advice {
    /// The advice to leave out.
    #[schemars(extend("items" = {"enum": CODES}))]
    pub allow: Option<Vec<String>>,
    /// The advice that fails a run.
    #[schemars(extend("items" = {"enum": CODES}))]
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
        Self::first_of((0..depth).map(|up| "../".repeat(up)))
    }

    /// The path of that of the first of these folders that has one.
    pub fn first_of(folders: impl Iterator<Item = impl AsRef<Path>>) -> Option<PathBuf> {
        // A link that leads nowhere is a mistake to report.
        folders
            .map(|folder| folder.as_ref().join(NAME))
            .find(|path| path.symlink_metadata().is_ok())
    }

    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        Self::parse(path, &fs::read(path).map_err(|cause| cannot_read(path.display(), &cause))?)
    }

    pub fn parse(path: &Path, bytes: &[u8]) -> Result<Self, Diagnostic> {
        let unreadable = |cause| cannot_read(path.display(), &cause);
        let document = only_document(path, bytes)?;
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
