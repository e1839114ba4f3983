//! Every known kind, each version compiled when an object first asks for it.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use kcel_status::{Cause, Path, Reason};
use kcel_value::Release;

use crate::HostFunctions;
use crate::block::BuiltIn;
use crate::definition::Definition;
use crate::plan::Planner;
use crate::validator::Validator;

type Load = Box<dyn Fn() -> Definition + Send + Sync>;
type Amendment = Box<dyn Fn(&mut Definition) + Send + Sync>;

pub struct Catalogue {
    planner: Arc<Planner>,
    /// Finds the definitions of the built-in rule sets, which users' may use.
    pub built_in_definitions: Option<&'static dyn BuiltIn>,
    /// Users' rule sets for built-in kinds then take the place of Kubernetes' own.
    pub lacks_built_in_rules: bool,
    /// By kind and then by group, so that finding one needs no key to be built.
    kinds: BTreeMap<String, BTreeMap<String, Entry>>,
}

#[derive(Default)]
struct Entry {
    /// `None` while only amendments have named the kind.
    origin: Option<Origin>,
    amendments: Vec<Amendment>,
    loaded: OnceLock<Loaded>,
}

enum Origin {
    Given(Arc<Definition>),
    /// Given, and read when it is used. The definition has only its names.
    Later(Definition, Box<dyn Fn() -> Option<Definition> + Send + Sync>),
    Deferred(Load),
}

impl Origin {
    /// At least the names of one that was given.
    fn given(&self) -> Option<&Definition> {
        match self {
            Self::Given(definition) => Some(definition),
            Self::Later(names, _) => Some(names),
            Self::Deferred(_) => None,
        }
    }
}

struct Loaded {
    definition: Arc<Definition>,
    /// One for each version.
    validators: Box<[OnceLock<Validator>]>,
}

/// Why there is no schema for an object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NotFound {
    Kind,
    /// Its CRD was to be read when it came, and cannot be.
    Broken {
        kind: String,
    },
    /// The kind has no such version; `served` lists those that can be used.
    Version {
        kind: String,
        version: String,
        served: Vec<String>,
    },
    NotServed {
        kind: String,
        version: String,
        served: Vec<String>,
    },
    /// Another version was asked for, and only the kind's webhook can convert to it.
    ConversionWebhook {
        kind: String,
        version: String,
    },
}

impl Catalogue {
    pub fn new(release: Release) -> Self {
        Self::with_functions(release, HostFunctions::NONE)
    }

    pub fn with_functions(release: Release, functions: &HostFunctions) -> Self {
        Self {
            planner: Arc::new(Planner::new(release, functions)),
            built_in_definitions: None,
            lacks_built_in_rules: false,
            kinds: BTreeMap::new(),
        }
    }

    pub fn release(&self) -> Release {
        self.planner.release
    }

    pub fn functions(&self) -> &HostFunctions {
        &self.planner.functions
    }

    /// Compiles a version of a kind as it would one of its own, and keeps nothing of it.
    pub fn compile_apart(&self, definition: Definition, version: &str) -> Option<Validator> {
        let index = definition.versions.iter().position(|known| known.name == version)?;
        let planner = Planner::new(self.release(), self.functions());
        Some(Validator::of_version(definition.into(), index, planner.into()))
    }

    /// Adds a kind. False if it takes the place of one that was added earlier.
    pub fn add(&mut self, definition: Definition) -> bool {
        let entry = self.entry(&definition.group, &definition.kind);
        let earlier = entry.origin.replace(Origin::Given(Arc::new(definition)));
        earlier.is_none_or(|earlier| earlier.given().is_none())
    }

    /// As [`Catalogue::add`], for a kind that is read when it is first used. If `load` fails, it has
    /// no versions. False, and nothing is added, if it would take the place of another.
    pub fn add_later(
        &mut self,
        names: Definition,
        load: impl Fn() -> Option<Definition> + Send + Sync + 'static,
    ) -> bool {
        let entry = self.entry(&names.group, &names.kind);
        let is_first = !entry.is_given();
        if is_first {
            entry.origin = Some(Origin::Later(names, Box::new(load)));
        }
        is_first
    }

    /// Adds a kind that is loaded only if it is used. One given to [`Catalogue::add`] goes first.
    pub fn add_deferred(
        &mut self,
        group: &str,
        kind: &str,
        load: impl Fn() -> Definition + Send + Sync + 'static,
    ) {
        let entry = self.entry(group, kind);
        if !entry.is_given() {
            entry.origin = Some(Origin::Deferred(Box::new(load)));
        }
    }

    /// Has `change` edit a kind before its first use, whether it is added before or after.
    pub fn amend(
        &mut self,
        group: &str,
        kind: &str,
        change: impl Fn(&mut Definition) + Send + Sync + 'static,
    ) {
        self.entry(group, kind).amendments.push(Box::new(change));
    }

    fn entry(&mut self, group: &str, kind: &str) -> &mut Entry {
        let entry =
            self.kinds.entry(kind.to_owned()).or_default().entry(group.to_owned()).or_default();
        entry.loaded.take();
        entry
    }

    pub fn definition(&self, group: &str, kind: &str) -> Option<&Definition> {
        Some(&self.loaded(group, kind)?.definition)
    }

    /// The group and name of every kind, without loading any.
    pub fn kinds(&self) -> impl Iterator<Item = (&str, &str)> {
        self.kinds.iter().flat_map(|(kind, groups)| {
            let known = groups.iter().filter(|(_, entry)| entry.origin.is_some());
            known.map(move |(group, _)| (group.as_str(), kind.as_str()))
        })
    }

    /// The kinds given to [`Catalogue::add`], as amended.
    pub fn definitions(&self) -> impl Iterator<Item = &Definition> {
        let given = self.entries().filter(|entry| entry.is_given());
        given.filter_map(|entry| Some(&*entry.load()?.definition))
    }

    /// The group, name and plural of each of those, without loading any.
    pub fn given_names(&self) -> impl Iterator<Item = [&str; 3]> {
        let given = self.entries().filter_map(|entry| entry.origin.as_ref()?.given());
        given.map(|one| [&*one.group, &one.kind, &one.plural])
    }

    /// Those, and the deferred kinds that have been amended.
    pub fn given_or_amended(&self) -> impl Iterator<Item = &Definition> {
        let touched = self.entries().filter(|one| one.is_given() || !one.amendments.is_empty());
        touched.filter_map(|entry| Some(&*entry.load()?.definition))
    }

    /// The versions that have been compiled so far.
    pub fn compiled(&self) -> impl Iterator<Item = &Validator> {
        let loaded = self.entries().filter_map(|entry| entry.loaded.get());
        loaded.flat_map(|loaded| loaded.validators.iter().filter_map(OnceLock::get))
    }

    /// Whether finding this version of a kind would load and compile nothing.
    pub fn is_ready(&self, group: &str, version: &str, kind: &str) -> bool {
        let entry = self.kinds.get(kind).and_then(|groups| groups.get(group));
        entry.filter(|entry| entry.origin.is_some()).is_none_or(|entry| {
            entry.loaded.get().is_some_and(|loaded| {
                loaded
                    .position(version)
                    .map_or(true, |index| loaded.validators[index].get().is_some())
            })
        })
    }

    fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.kinds.values().flat_map(BTreeMap::values)
    }

    fn loaded(&self, group: &str, kind: &str) -> Option<&Loaded> {
        self.kinds.get(kind)?.get(group)?.load()
    }

    /// The validator for the version that an object names.
    pub fn find(&self, api_version: &str, kind: &str) -> Result<&Validator, NotFound> {
        let (group, version) = split(api_version);
        let loaded = self.loaded(group, kind).ok_or(NotFound::Kind)?;
        let index = loaded.position(version)?;
        if !loaded.definition.versions[index].served {
            return Err(NotFound::NotServed {
                kind: kind.into(),
                version: version.into(),
                served: loaded.served(),
            });
        }
        Ok(self.validator(loaded, index))
    }

    /// The validator for another version of an object's kind, to be used with
    /// [`Request::convert`](kcel_status::Request::convert). Neither version need be served.
    pub fn find_against(
        &self,
        api_version: &str,
        kind: &str,
        version: &str,
    ) -> Result<&Validator, NotFound> {
        let (group, own) = split(api_version);
        let loaded = self.loaded(group, kind).ok_or(NotFound::Kind)?;
        let index = loaded.position(split(version).1)?;
        if loaded.position(own)? != index && loaded.definition.conversion_webhook {
            return Err(NotFound::ConversionWebhook { kind: kind.into(), version: version.into() });
        }
        Ok(self.validator(loaded, index))
    }

    fn validator<'c>(&self, loaded: &'c Loaded, index: usize) -> &'c Validator {
        loaded.validators[index].get_or_init(|| {
            Validator::of_version(loaded.definition.clone(), index, self.planner.clone())
        })
    }
}

/// The group and the version.
fn split(api_version: &str) -> (&str, &str) {
    api_version.rsplit_once('/').unwrap_or(("", api_version))
}

impl Entry {
    fn is_given(&self) -> bool {
        self.origin.as_ref().and_then(Origin::given).is_some()
    }

    fn load(&self) -> Option<&Loaded> {
        let origin = self.origin.as_ref()?;
        Some(self.loaded.get_or_init(|| {
            let mut definition = match origin {
                Origin::Given(definition) => definition.clone(),
                Origin::Later(names, load) => Arc::new(load().unwrap_or_else(|| names.clone())),
                Origin::Deferred(load) => Arc::new(load()),
            };
            self.amendments.iter().for_each(|change| change(Arc::make_mut(&mut definition)));
            Loaded {
                validators: definition.versions.iter().map(|_| OnceLock::new()).collect(),
                definition,
            }
        }))
    }
}

impl Loaded {
    fn position(&self, version: &str) -> Result<usize, NotFound> {
        if self.definition.versions.is_empty() && !self.definition.is_native() {
            return Err(NotFound::Broken { kind: self.definition.kind.clone() });
        }
        self.definition.versions.iter().position(|known| known.name == version).ok_or_else(|| {
            NotFound::Version {
                kind: self.definition.kind.clone(),
                version: version.into(),
                served: self.served(),
            }
        })
    }

    fn served(&self) -> Vec<String> {
        let served = self.definition.versions.iter().filter(|version| version.served);
        served.map(|version| version.name.clone()).collect()
    }
}

impl NotFound {
    /// As the one error of a refusal.
    pub fn cause(&self) -> Cause {
        let path = Path::of(&[if *self == Self::Kind { "kind" } else { "apiVersion" }]);
        Cause::of_request(Reason::NoSuchResource, path, self.to_string())
    }
}

impl fmt::Display for NotFound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let served = match self {
            Self::Kind => return f.write_str("no schema is known for this kind"),
            Self::Broken { kind } => return write!(f, "the CRD of {kind} cannot be loaded"),
            Self::ConversionWebhook { kind, version } => {
                return write!(
                    f,
                    "only its conversion webhook can tell what this {kind} would be in version {version:?}"
                );
            }
            Self::Version { kind, version, served } => {
                write!(f, "{kind} has no version {version:?}").map(|()| served)
            }
            Self::NotServed { kind, version, served } => {
                write!(f, "version {version:?} of {kind} is not served").map(|()| served)
            }
        }?;
        match served.as_slice() {
            [] => f.write_str("; no version is served"),
            _ => write!(f, "; use {}", served.join(" or ")),
        }
    }
}

impl std::error::Error for NotFound {}
