use std::error::Error;
use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use super::{BindError, IntoCel, Program, Value};
use crate::Authorizer;

/// The values of variables, and the scratch memory of an evaluation. Reuse it: a value stays until
/// it is set again. Reading a variable that was never set is an evaluation error.
///
/// Several programs can share one decoding of an object:
///
/// ```
/// use kcel::{Bindings, Environment, Type};
///
/// let environment = Environment::default().with_variable("pod", Type::DYN);
/// let named = environment.compile("has(pod.metadata.name)")?;
/// let small = environment.compile("pod.spec.containers.size() < 3")?;
///
/// let mut bindings = Bindings::for_programs(&[&named, &small]);
/// bindings.set("pod", &serde_json::json!({"metadata": {}, "spec": {"containers": []}}))?;
/// assert_eq!(named.evaluate(&mut bindings)?.value().as_bool(), Some(false));
/// assert_eq!(small.evaluate(&mut bindings)?.value().as_bool(), Some(true));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[repr(align(64))]
pub struct Bindings(pub(crate) kcel_host::Bindings);

impl Bindings {
    /// Bindings that decode only what these programs can read. They serve those of the programs
    /// that come from the same environment as the first.
    pub fn for_programs(programs: &[&Program]) -> Self {
        let programs: Vec<_> = programs.iter().map(|program| &program.inner).collect();
        Self(kcel_host::Bindings::for_programs(&programs))
    }

    /// Sets a variable from JSON text. Where the type is `dyn`, `1` is an int and `1.0` a double.
    /// What no program of these bindings reads is not decoded, nor held to its type. After an error
    /// the variable has no value.
    ///
    /// ```
    /// use kcel::{Environment, Type};
    ///
    /// let program = Environment::default().with_variable("wait", Type::DURATION).compile("wait.getMinutes()")?;
    /// let mut bindings = program.bindings();
    /// bindings.set_json("wait", r#""1h30m""#)?;
    /// assert_eq!(program.evaluate(&mut bindings)?.value().as_int(), Some(90));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the variable is not declared, or the text is not JSON of its type, or is over 32 MiB.
    pub fn set_json(&mut self, name: &str, json: impl AsRef<[u8]>) -> Result<(), BindError> {
        self.0.set_json(name, json.as_ref()).map_err(|problem| BindError::new(name, problem))
    }

    /// Sets a variable to whatever serializes. A field that no program of these bindings reads is
    /// never serialized. After an error the variable has no value.
    ///
    /// Where the type is `dyn`, the value is what its JSON would be: a whole number is an int, keys are
    /// strings, and a `Vec<u8>` is a list. But a `u64` too large for an int is a uint, a NaN stays one,
    /// and what serializes as bytes is bytes. Declare a [`Type`](crate::Type) to get any other.
    ///
    /// ```
    /// use std::time::Duration;
    /// use kcel::{Environment, Type};
    ///
    /// #[derive(serde::Serialize)]
    /// struct Upload { body: Vec<u8>, took: Duration }
    ///
    /// let upload = Type::object("Upload", [("body", Type::BYTES), ("took", Type::DURATION)]);
    /// let environment = Environment::default().with_variable("upload", upload);
    /// let program = environment.compile("upload.body == b'GIF' && upload.took < duration('1s')")?;
    ///
    /// let mut bindings = program.bindings();
    /// bindings.set("upload", &Upload { body: b"GIF".to_vec(), took: Duration::from_millis(20) })?;
    /// assert_eq!(program.evaluate(&mut bindings)?.value().as_bool(), Some(true));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the variable is not declared, or the value does not serialize, is not of its type, is nested
    /// more than 500 deep, or needs more than 256 MiB.
    pub fn set<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Result<(), BindError> {
        self.0.set(name, value).map_err(|problem| BindError::new(name, problem))
    }

    /// As [`set`](Self::set), but `resolve` is called only when an evaluation first reads the
    /// variable. Its result then stays, for every program, until the variable is set again. If it fails,
    /// or is not of the variable's type, reading the variable is an error.
    ///
    /// ```
    /// use kcel::{Environment, Type};
    ///
    /// let environment = Environment::default().with_variable("public", Type::BOOL).with_variable("user", Type::DYN);
    /// let program = environment.compile("public || user.isAdmin")?;
    /// let mut bindings = program.bindings();
    /// bindings.set_lazy("user", || Err::<(), _>("the directory is down".into()))?;
    ///
    /// bindings.set("public", &true)?;
    /// assert_eq!(program.evaluate(&mut bindings)?.value().as_bool(), Some(true));
    /// bindings.set("public", &false)?;
    /// let error = program.evaluate(&mut bindings).unwrap_err();
    /// assert_eq!(error.to_string(), r#"cannot resolve "user": the directory is down"#);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the variable is not declared.
    pub fn set_lazy<T: Serialize>(
        &mut self,
        name: &str,
        resolve: impl FnOnce() -> Result<T, Box<dyn Error>> + Send + 'static,
    ) -> Result<(), BindError> {
        self.0.set_lazy(name, resolve).map_err(|problem| BindError::new(name, problem))
    }

    /// Sets a variable to an [`Opaque`](crate::Opaque) value, or to a `Vec`, an `Option` or a map of
    /// them. That trait has an example.
    ///
    /// # Errors
    ///
    /// If the variable is not declared, or the value is not of its type.
    pub fn set_opaque(&mut self, name: &str, value: impl IntoCel) -> Result<(), BindError> {
        self.0.set_converted(name, value).map_err(|problem| BindError::new(name, problem))
    }

    /// Sets a variable to a copy of an earlier result.
    ///
    /// ```
    /// use kcel::{Environment, Type};
    ///
    /// let environment = Environment::default().with_variable("limit", Type::DYN);
    /// let (first, second) = (environment.compile("quantity('1Ki')")?, environment.compile("limit.asInteger()")?);
    /// let mut bindings = second.bindings();
    /// bindings.set_value("limit", first.evaluate(&mut first.bindings())?.value())?;
    /// assert_eq!(second.evaluate(&mut bindings)?.value().as_int(), Some(1024));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the variable is not declared, or the value is not of its type, or is too large to copy.
    pub fn set_value(&mut self, name: &str, value: Value<'_>) -> Result<(), BindError> {
        self.0.set_value(name, value.0).map_err(|problem| BindError::new(name, problem))
    }

    /// Sets what one evaluation may cost, in place of the server's 1,000,000.
    ///
    /// ```
    /// let program = kcel::Environment::default().compile("lists.range(100).all(n, n >= 0)")?;
    /// let mut bindings = program.bindings();
    /// bindings.set_cost_limit(50);
    /// assert_eq!(program.evaluate(&mut bindings).unwrap_err().kind(), kcel::EvalErrorKind::CostLimit);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn set_cost_limit(&mut self, limit: u64) {
        self.0.set_cost_limit(limit);
    }

    /// A long evaluation calls `should_stop` now and then, and fails once it returns true.
    ///
    /// ```
    /// let program = kcel::Environment::default().compile("lists.range(50000).all(n, n >= 0)")?;
    /// let mut bindings = program.bindings();
    /// let deadline = std::time::Instant::now();
    /// bindings.set_interrupt(move || std::time::Instant::now() >= deadline);
    /// assert_eq!(program.evaluate(&mut bindings).unwrap_err().kind(), kcel::EvalErrorKind::Interrupted);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn set_interrupt(&mut self, should_stop: impl Fn() -> bool + Send + 'static) {
        self.0.set_interrupt(should_stop);
    }

    /// Binds the variable `name`, of type [`Type::AUTHORIZER`](crate::Type::AUTHORIZER), to checks
    /// that `authorizer` answers. `user` serializes as an AdmissionRequest's `userInfo` does.
    /// [`Authorizer`] has an example.
    ///
    /// # Errors
    ///
    /// If the variable is not declared with that type, or `user` does not serialize.
    pub fn set_authorizer(
        &mut self,
        name: &str,
        user: &impl Serialize,
        authorizer: Arc<dyn Authorizer>,
    ) -> Result<(), BindError> {
        let user = serde_json::to_value(user).map_err(|problem| BindError::new(name, problem))?;
        self.0
            .set_authorizer(name, &user, crate::authorizer::host(authorizer))
            .map_err(|problem| BindError::new(name, problem))
    }
}

impl fmt::Debug for Bindings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
