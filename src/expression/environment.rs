use std::fmt;
use std::sync::Arc;

use kcel_checker::{NoHints, SizeHints};
use kcel_host::new_id;

use super::{Bindings, CompileError, Function, Program, Type};
use crate::Release;

/// The libraries, variables and functions that expressions may use. Cloning it is cheap.
///
/// ```
/// use kcel::{Environment, Type};
///
/// let environment = Environment::default().with_variable("object", Type::DYN);
/// let program = environment.compile("object.spec.replicas <= 5")?;
///
/// let mut bindings = program.bindings();
/// bindings.set_json("object", br#"{"spec": {"replicas": 3}}"#)?;
/// let result = program.evaluate(&mut bindings)?;
/// assert_eq!((result.value().as_bool(), result.cost()), (Some(true), 4));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Environment {
    pub(crate) inner: kcel_runtime::Environment,
    /// Bounds on the sizes of variables, for estimates.
    pub(crate) hints: Arc<dyn SizeHints + Send + Sync>,
    /// Changes with the variables, so that bindings are not used with the wrong ones.
    pub(super) id: u64,
    /// What is wrong with the first function that collides with another.
    collision: Option<Arc<str>>,
}

impl Environment {
    /// The libraries of `release`, and kcel's [additions](crate#additions).
    ///
    /// ```
    /// use kcel::{Environment, Release};
    ///
    /// let program = Environment::new(Release::LATEST).compile("isSemver('1.2.3')")?;
    /// assert_eq!(program.evaluate(&mut program.bindings())?.value().as_bool(), Some(true));
    /// assert!(Environment::new("1.31".parse()?).compile("isSemver('1.2.3')").is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn new(release: Release) -> Self {
        Self::wrap(kcel_libs::environment(release.0, true))
    }

    /// The libraries of `release` alone, as its API server has them for stored rules.
    ///
    /// ```
    /// use kcel::{Environment, Release};
    ///
    /// let error = Environment::stock(Release::DEFAULT).compile("[1, 2].isUnique()").unwrap_err();
    /// assert!(error.issues()[0].help().unwrap().contains("an addition of kcel"));
    /// ```
    pub fn stock(release: Release) -> Self {
        Self::wrap(kcel_libs::environment(release.0, false))
    }

    pub(crate) fn wrap(inner: kcel_runtime::Environment) -> Self {
        Self { inner, hints: Arc::new(NoHints), id: new_id(), collision: None }
    }

    /// Declares a variable, in place of any other of that name. The name may be qualified.
    #[must_use]
    pub fn with_variable(mut self, name: &str, declared: Type) -> Self {
        self.inner.add_variable(name, declared.0);
        self.inner.has_optional_fields = true;
        Self { id: new_id(), ..self }
    }

    /// Lets expressions build values of an [object type](Type::object) by its name. Any other type is
    /// passed over. The value is a map of the fields that were given.
    ///
    /// ```
    /// use kcel::{Environment, Type};
    ///
    /// let port = Type::object("Port", [("number", Type::INT), ("name", Type::STRING)]);
    /// let environment = Environment::default().with_type(port.clone()).with_variable("n", Type::INT);
    /// let program = environment.compile("Port{number: n, ?name: optional.none()}")?;
    /// assert_eq!((program.result_type(), program.estimated_cost()), (port, 42..=42));
    ///
    /// let mut bindings = program.bindings();
    /// bindings.set("n", &80)?;
    /// let result = program.evaluate(&mut bindings)?;
    /// assert_eq!((result.value().to_string().as_str(), result.cost()), (r#"{"number": 80}"#, 42));
    /// for wrong in ["Port{nmuber: 1}", "Port{number: 'a'}", "Port{?number: 1}", "Prot{}"] {
    ///     assert!(environment.compile(wrong).is_err());
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn with_type(mut self, named: Type) -> Self {
        if let kcel_value::Type::Object(object) = named.0 {
            let find = move |name: &str| (object.name == name).then(|| object.clone());
            self.inner.declarations.add_type_provider(Arc::new(find));
            self.inner.has_optional_fields = true;
        }
        self
    }

    /// Adds what the mutations of a MutatingAdmissionPolicy have: `Object{}`, `JSONPatch{}` and
    /// `jsonpatch.escapeKey`. The value of such a literal is a map of its fields.
    ///
    /// ```
    /// let environment = kcel::Environment::default().with_mutation_types();
    /// let program = environment.compile("JSONPatch{op: 'remove', path: '/data/' + jsonpatch.escapeKey('a/b')}.path")?;
    /// assert_eq!(program.evaluate(&mut program.bindings())?.value().as_str(), Some("/data/a~1b"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn with_mutation_types(self) -> Self {
        Self { inner: kcel_admission::with_patch_types(self.inner), ..self }
    }

    /// Lets a list or map literal hold several types, as CEL's specification does. Kubernetes refuses
    /// that, and so does every environment without this.
    ///
    /// ```
    /// let source = "{'allow': true, 'reason': 'an admin'}";
    /// assert!(kcel::Environment::default().compile(source).is_err());
    ///
    /// let program = kcel::Environment::default().with_mixed_literals().compile(source)?;
    /// let mut bindings = program.bindings();
    /// let decision = program.evaluate(&mut bindings)?.value();
    /// assert_eq!(decision.get("reason").unwrap().as_str(), Some("an admin"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn with_mixed_literals(mut self) -> Self {
        self.inner.declarations.options.homogeneous_literals = false;
        self
    }

    /// Adds a function of your own, or one more overload of a name. [`Function`] has an example.
    #[must_use]
    pub fn with_function(mut self, function: Function) -> Self {
        let collision = || kcel_libs::collision(&self.inner, &function.0.signature).map(Arc::from);
        self.collision = self.collision.clone().or_else(collision);
        self.inner.add_overload(function.0);
        self
    }

    /// Sets the namespace in which names are looked up first: with `a.b`, `x` may mean `a.b.x`.
    ///
    /// ```
    /// use kcel::{Environment, Type};
    ///
    /// let environment = Environment::default().with_variable("shop.limit", Type::INT).with_container("shop");
    /// assert!(environment.variables().eq([("shop.limit", Type::INT)]));
    ///
    /// let program = environment.compile("limit + 1")?;
    /// let mut bindings = program.bindings();
    /// bindings.set("shop.limit", &9)?;
    /// assert_eq!(program.evaluate(&mut bindings)?.value().as_int(), Some(10));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn with_container(mut self, container: &str) -> Self {
        self.inner.declarations.set_container(container);
        self
    }

    /// The variables, in the order of their declaration.
    pub fn variables(&self) -> impl Iterator<Item = (&str, Type)> {
        self.inner.declarations.variables().map(|(name, declared)| (name, Type(declared.clone())))
    }

    /// Parses, checks and plans an expression.
    ///
    /// # Errors
    ///
    /// If the server would refuse it: for its syntax, its types, its size, or a bad constant. Also if
    /// one of the environment's functions [collides](Function#overloads) with another.
    pub fn compile(&self, source: &str) -> Result<Program, CompileError> {
        if let Some(collision) = &self.collision {
            return Err(CompileError::of_environment(collision));
        }
        Program::compile(self, source)
    }

    /// Bindings that keep all of each value, and so serve any program of this environment.
    ///
    /// ```
    /// use kcel::{Environment, Type};
    ///
    /// let environment = Environment::default().with_variable("size", Type::DYN);
    /// let mut bindings = environment.bindings();
    /// bindings.set_json("size", r#"{"width": 3, "height": 4}"#)?;
    ///
    /// let later = environment.compile("size.width * size.height")?;
    /// assert_eq!(later.evaluate(&mut bindings)?.value().as_int(), Some(12));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn bindings(&self) -> Bindings {
        Bindings(kcel_host::Bindings::whole(&self.inner, self.id))
    }
}

/// [`Environment::new`] for the default release.
impl Default for Environment {
    fn default() -> Self {
        Self::new(Release::default())
    }
}

impl fmt::Debug for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Environment")
            .field("variables", &self.variables().collect::<Vec<_>>())
            .finish_non_exhaustive()
    }
}
