//! The state of a session, and the environment that follows from it.

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};

use kcel::{Bindings, Document, Environment, Program, Release, Request, Scope, Type, Value};
use kcel_report::failure::Failure;
use serde_json::Value as Json;

use super::field_path::FieldPath;
use super::files::Files;

/// Set by Ctrl-C, to stop the evaluation under way.
pub static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// What a policy sees. They are declared while an object is loaded, though no server would take it.
const POLICY_VARIABLES: [&str; 6] =
    ["object", "oldObject", "request", "params", "namespaceObject", "authorizer"];

/// All that the user has chosen. Everything else is made from it.
#[derive(Clone, Default)]
pub struct Settings {
    pub release: Release,
    pub additions: bool,
    pub additions_in_rules: bool,
    pub unknown_fields: kcel_input::options::Strictness,
    pub optional_old_self: bool,
    pub cost_limit: Option<u64>,
    pub paths: Vec<PathBuf>,
    pub rules: Vec<PathBuf>,
    pub old: Option<PathBuf>,
    /// The [`label`](Subject::label) of the subject, if one was picked.
    pub subject: Option<String>,
    pub place: FieldPath,
    pub variables: Vec<Rc<Variable>>,
}

/// A value that `:let` has kept.
pub struct Variable {
    pub name: String,
    pub declared: Type,
    /// Bindings own the value, and this program lends it.
    reader: Program,
    holder: RefCell<Bindings>,
}

/// A kind, with the object of it if one is loaded.
#[derive(Clone)]
pub struct Subject {
    pub api_version: String,
    pub kind: String,
    pub object: Option<Document>,
}

pub struct Session {
    pub settings: Settings,
    pub files: Rc<Files>,
    pub subject: Option<Subject>,
    pub environment: Environment,
    pub bindings: RefCell<Bindings>,
    /// The variables that have no value here, and why not.
    pub unbound: Vec<(&'static str, String)>,
    /// The last expression, for a command that is given none.
    pub last: String,
}

impl Variable {
    pub fn new(name: &str, declared: Type, value: Value<'_>) -> Result<Self, Failure> {
        let environment = Environment::default().with_variable("kept", Type::DYN);
        let reader = environment.compile("kept").map_err(failure)?;
        let mut holder = environment.bindings();
        holder.set_value("kept", value).map_err(failure)?;
        Ok(Self { name: name.to_owned(), declared, reader, holder: holder.into() })
    }

    fn bind(&self, bindings: &mut Bindings) -> Result<(), Failure> {
        let mut holder = self.holder.borrow_mut();
        let value = self.reader.evaluate(&mut holder).map_err(failure)?.value();
        bindings.set_value(&self.name, value).map_err(failure)
    }
}

impl Subject {
    /// `HTTPRoute/shop` for an object, and `HTTPRoute.v1` for a kind alone.
    pub fn label(&self) -> String {
        match &self.object {
            Some(object) if self.kind.is_empty() => object.file().to_owned(),
            Some(object) => format!("{}/{}", self.kind, object.header().name()),
            None => {
                let version = self.api_version.rsplit('/').next().unwrap_or_default();
                format!("{}.{version}", self.kind)
            }
        }
    }
}

/// Each object, those with a loaded schema first; then each loaded kind.
pub fn subjects(files: &Files) -> Vec<Subject> {
    let kinds = files.validator.kinds();
    let of_object = |object: &Document| {
        let header = object.header();
        let (api_version, kind) = (header.api_version().to_owned(), header.kind().to_owned());
        Subject { api_version, kind, object: Some(object.clone()) }
    };
    let mut all: Vec<_> = files.objects.iter().map(of_object).collect();
    all.sort_by_key(|one| kinds.iter().all(|(_, kind)| *kind != one.kind));
    all.extend(kinds.into_iter().map(|(api_version, kind)| Subject {
        api_version,
        kind,
        object: None,
    }));
    all
}

impl Session {
    pub fn new(settings: Settings) -> Result<Self, Failure> {
        let files = Rc::new(Files::read(&settings)?);
        Self::with_files(settings, files)
    }

    /// Changes the settings; after an error, nothing has changed.
    pub fn change(&mut self, change: impl FnOnce(&mut Settings)) -> Result<(), Failure> {
        let mut settings = self.settings.clone();
        change(&mut settings);
        let changed = Self::with_files(settings, self.files.clone())?;
        *self = Self { last: std::mem::take(&mut self.last), ..changed };
        Ok(())
    }

    /// As [`change`](Self::change), and reads the files again. If the place is gone, it goes to the root.
    pub fn reload(&mut self, change: impl FnOnce(&mut Settings)) -> Result<(), Failure> {
        let mut settings = self.settings.clone();
        change(&mut settings);
        let files = Rc::new(Files::read(&settings)?);
        let at_root = Settings { place: FieldPath::default(), ..settings.clone() };
        let changed = Self::with_files(settings, files.clone())
            .or_else(|_| Self::with_files(at_root, files))?;
        *self = Self { last: std::mem::take(&mut self.last), ..changed };
        Ok(())
    }

    /// A way that leads nowhere from here is tried from the root.
    pub fn go_to(&mut self, way: &str) -> Result<(), Failure> {
        if self.subject.is_none() {
            return Err(Failure::new("nothing is loaded: :load a CRD or an object first"));
        }
        self.change(|settings| settings.place = settings.place.follow(way)).or_else(|first| {
            self.change(|settings| settings.place = FieldPath::default().follow(way))
                .map_err(|_| first)
        })
    }

    fn with_files(settings: Settings, files: Rc<Files>) -> Result<Self, Failure> {
        let is_picked = |one: &Subject| Some(one.label()) == settings.subject;
        let subject = subjects(&files).into_iter().min_by_key(|one| !is_picked(one));
        let environment = libraries(settings.release, settings.additions);
        let bindings = environment.bindings().into();
        let (unbound, last) = Default::default();
        let mut session = Self { settings, files, subject, environment, bindings, unbound, last };
        session.declare()?;
        session.bind()?;
        Ok(session)
    }

    pub fn object(&self) -> Option<&Document> {
        self.subject.as_ref()?.object.as_ref()
    }

    pub fn old_object(&self) -> Option<&Document> {
        self.files.old_version(self.object()?)
    }

    pub fn request(&self) -> Request<'_> {
        self.old_object().map_or(Request::new(), |old| Request::new().old(old.json()))
    }

    /// `None` if there is no schema.
    pub fn scope_at(&self, place: &FieldPath) -> Option<Result<Scope<'_>, Failure>> {
        let (Subject { api_version, kind, .. }, validator) =
            (self.subject.as_ref()?, &self.files.validator);
        validator.scope(api_version, kind, "").ok()?;
        let scope = validator.scope(api_version, kind, &place.to_string()).map_err(failure);
        let Settings { additions, optional_old_self, .. } = self.settings;
        Some(scope.map(|scope| {
            scope.with_extensions(additions).with_optional_old_self(optional_old_self)
        }))
    }

    pub fn scope(&self) -> Option<Scope<'_>> {
        self.scope_at(&self.settings.place)?.ok()
    }

    /// Declares what a policy has, and the session's own variables.
    pub fn extend(&self, mut environment: Environment) -> Environment {
        if let Some(object) = self.object() {
            let (validator, request) = (&self.files.validator, self.request());
            let declared =
                validator.declare_as_policy(environment.clone(), object.json(), &request);
            environment = declared.unwrap_or_else(|_| {
                let untyped = |all: Environment, name| all.with_variable(name, Type::DYN);
                POLICY_VARIABLES.into_iter().fold(environment.with_mutation_types(), untyped)
            });
        }
        let variables = self.settings.variables.iter();
        variables.fold(environment, |all, one| all.with_variable(&one.name, one.declared.clone()))
    }

    fn declare(&mut self) -> Result<(), Failure> {
        let libraries = self.environment.clone();
        let own = match self.scope_at(&self.settings.place).transpose()? {
            Some(scope) => scope.environment(),
            None if self.subject.is_none() => libraries,
            None => {
                let is_optional = self.settings.optional_old_self;
                let old = if is_optional { Type::optional(Type::DYN) } else { Type::DYN };
                libraries.with_variable("self", Type::DYN).with_variable("oldSelf", old)
            }
        };
        self.environment = self.extend(own);
        Ok(())
    }

    fn bind(&mut self) -> Result<(), Failure> {
        let mut bindings = self.environment.bindings();
        bindings.set_interrupt(|| INTERRUPTED.load(Ordering::Relaxed));
        if let Some(limit) = self.settings.cost_limit {
            bindings.set_cost_limit(limit);
        }
        let has_old_value = match (self.object(), self.scope()) {
            (None, _) => Err("no object is loaded: :load one".to_owned()),
            (Some(object), Some(scope)) => scope
                .bind(&mut bindings, object.json(), &self.request())
                .map_err(|error| error.to_string()),
            (Some(object), None) => Ok(self.bind_untyped(&mut bindings, object)?),
        };
        self.unbound = match has_old_value {
            Err(why) => ["self", "oldSelf", "variables"].map(|name| (name, why.clone())).into(),
            Ok(false) if !self.settings.optional_old_self => vec![("oldSelf", self.no_old_value())],
            Ok(_) => Vec::new(),
        };
        if let Some(object) = self.object()
            && let Err(why) =
                self.files.validator.bind_as_policy(&mut bindings, object.json(), &self.request())
        {
            // Data that no server would take can still be looked at.
            let old = self.old_object().map_or("null", Document::json);
            bindings.set_json("object", object.json()).map_err(failure)?;
            bindings.set_json("oldObject", old).map_err(failure)?;
            self.unbound.extend(POLICY_VARIABLES[2..].iter().map(|&name| (name, why.to_string())));
        }
        self.settings.variables.iter().try_for_each(|variable| variable.bind(&mut bindings))?;
        self.bindings = bindings.into();
        Ok(())
    }

    fn bind_untyped(&self, bindings: &mut Bindings, object: &Document) -> Result<bool, Failure> {
        let place = &self.settings.place;
        let own = written_at(object, place);
        let own = own.ok_or_else(|| Failure::new(format!("the object has no {place}")))?;
        bindings.set("self", &own).map_err(failure)?;
        let old = self.old_object().and_then(|old| written_at(old, place));
        if old.is_some() || self.settings.optional_old_self {
            bindings.set("oldSelf", &old).map_err(failure)?;
        }
        Ok(old.is_some())
    }

    fn no_old_value(&self) -> String {
        let why = match self.old_object() {
            None => "no old object of this kind is loaded (see :old)",
            Some(_) => {
                "the old object has no correlated value here (items pair only in a map list)"
            }
        };
        format!("{why}, so the server would skip this rule")
    }
}

pub fn written_at(object: &Document, place: &FieldPath) -> Option<Json> {
    place.find(&serde_json::from_str(object.json()).ok()?).cloned()
}

pub fn libraries(release: Release, additions: bool) -> Environment {
    if additions { Environment::new(release) } else { Environment::stock(release) }
}

pub fn failure(error: impl ToString) -> Failure {
    Failure::new(error.to_string())
}
