//! Answering the `authorizer` checks of expressions and policies.

use std::sync::Arc;

use kcel_libs::authorization::{self, Host, Resource, Target};

use crate::Type;

/// Decides the checks that expressions make through `authorizer`. It is called during evaluation,
/// on the evaluating thread.
///
/// ```
/// use std::sync::Arc;
/// use kcel::{AccessCheck, Authorizer, Decision, Environment, Type};
///
/// struct ReadOnly;
///
/// impl Authorizer for ReadOnly {
///     fn authorize(&self, check: &AccessCheck<'_>) -> Decision {
///         if check.verb() == "get" { Decision::allow() } else { Decision::deny().with_reason("read only") }
///     }
/// }
///
/// let environment = Environment::default().with_variable("authorizer", Type::AUTHORIZER);
/// let program = environment.compile("authorizer.group('').resource('pods').check('delete').reason()")?;
/// let mut bindings = program.bindings();
/// bindings.set_authorizer("authorizer", &serde_json::json!({"username": "ci"}), Arc::new(ReadOnly))?;
/// assert_eq!(program.evaluate(&mut bindings)?.value().as_str(), Some("read only"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Authorizer: Send + Sync {
    /// May the user do this?
    fn authorize(&self, check: &AccessCheck<'_>) -> Decision;
}

impl Type {
    /// The type of a variable that [`Bindings::set_authorizer`](crate::Bindings::set_authorizer) binds.
    pub const AUTHORIZER: Self = Self(authorization::AUTHORIZER_TYPE);
}

/// What an [`Authorizer`] is asked. Whatever the expression did not say is empty.
///
/// ```
/// use std::sync::Arc;
/// use kcel::{AccessCheck, Authorizer, Decision, Environment, Type};
///
/// struct Inspect;
///
/// impl Authorizer for Inspect {
///     fn authorize(&self, check: &AccessCheck<'_>) -> Decision {
///         assert_eq!((check.user(), check.user_uid(), check.user_groups()), ("jo", "7", &["staff"][..]));
///         assert_eq!((check.user_extra().count(), check.verb(), check.path()), (0, "patch", None));
///         assert_eq!((check.group(), check.resource(), check.subresource()), ("apps", "deployments", "scale"));
///         assert_eq!((check.namespace(), check.name()), ("shop", ""));
///         assert_eq!((check.field_selector(), check.label_selector()), ("", "tier=web"));
///         Decision::allow()
///     }
/// }
///
/// let program = Environment::default().with_variable("authorizer", Type::AUTHORIZER).compile(
///     "authorizer.group('apps').resource('deployments').subresource('scale')
///         .namespace('shop').labelSelector('tier=web').check('patch').allowed()",
/// )?;
/// let user = serde_json::json!({"username": "jo", "uid": "7", "groups": ["staff"]});
/// let mut bindings = program.bindings();
/// bindings.set_authorizer("authorizer", &user, Arc::new(Inspect))?;
/// assert_eq!(program.evaluate(&mut bindings)?.value().as_bool(), Some(true));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct AccessCheck<'a>(&'a authorization::Request<'a>);

impl<'a> AccessCheck<'a> {
    /// The user's name.
    pub fn user(&self) -> &'a str {
        self.0.user.name
    }

    /// The user's uid.
    pub fn user_uid(&self) -> &'a str {
        self.0.user.uid
    }

    /// The user's groups.
    pub fn user_groups(&self) -> &'a [&'a str] {
        &self.0.user.groups
    }

    /// What else the authenticator said of the user.
    pub fn user_extra(&self) -> impl Iterator<Item = (&'a str, &'a [&'a str])> + use<'a> {
        self.0.user.extra.iter().map(|(key, values)| (*key, &values[..]))
    }

    /// Such as `get` or `create`.
    pub fn verb(&self) -> &'a str {
        self.0.verb
    }

    /// The HTTP path, if the check is about one, such as `/healthz`, and not about a resource.
    pub fn path(&self) -> Option<&'a str> {
        if let Target::Path(path) = self.0.target { Some(path) } else { None }
    }

    fn target(&self) -> Resource<'a> {
        if let Target::Resource(resource) = self.0.target { resource } else { Resource::default() }
    }

    /// The resource's API group.
    pub fn group(&self) -> &'a str {
        self.target().group
    }

    /// Such as `pods`.
    pub fn resource(&self) -> &'a str {
        self.target().resource
    }

    /// Such as `status`.
    pub fn subresource(&self) -> &'a str {
        self.target().subresource
    }

    /// The object's namespace.
    pub fn namespace(&self) -> &'a str {
        self.target().namespace
    }

    /// The object's name.
    pub fn name(&self) -> &'a str {
        self.target().name
    }

    /// As the expression wrote it. A selector only narrows a request, so ignoring one is safe.
    pub fn field_selector(&self) -> &'a str {
        self.target().field_selector
    }

    /// As [`field_selector`](Self::field_selector), for labels.
    pub fn label_selector(&self) -> &'a str {
        self.target().label_selector
    }
}

/// An [`Authorizer`]'s answer.
///
/// ```
/// use std::sync::Arc;
/// use kcel::{AccessCheck, Authorizer, Decision, Environment, Type};
///
/// struct Offline;
///
/// impl Authorizer for Offline {
///     fn authorize(&self, _: &AccessCheck<'_>) -> Decision {
///         Decision::deny().with_reason("unknown").with_error("no connection")
///     }
/// }
///
/// let environment = Environment::default().with_variable("authorizer", Type::AUTHORIZER);
/// let program = environment.compile("authorizer.path('/healthz').check('get').error()")?;
/// let mut bindings = program.bindings();
/// bindings.set_authorizer("authorizer", &serde_json::json!({"username": "ci"}), Arc::new(Offline))?;
/// assert_eq!(program.evaluate(&mut bindings)?.value().as_str(), Some("no connection"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Decision(authorization::Decision);

impl Decision {
    /// The user may.
    pub fn allow() -> Self {
        Self(authorization::Decision { allowed: true, ..Default::default() })
    }

    /// The user may not.
    pub fn deny() -> Self {
        Self(authorization::Decision::default())
    }

    /// Sets what `reason()` gives.
    #[must_use]
    pub fn with_reason(self, reason: impl Into<String>) -> Self {
        Self(authorization::Decision { reason: reason.into(), ..self.0 })
    }

    /// Says that deciding went wrong. That fails no expression: they read it with `errored()`.
    #[must_use]
    pub fn with_error(self, error: impl Into<String>) -> Self {
        Self(authorization::Decision { error: Some(error.into()), ..self.0 })
    }
}

struct Adapter(Arc<dyn Authorizer>);

impl authorization::Authorizer for Adapter {
    fn authorize(
        &self,
        request: &authorization::Request<'_>,
    ) -> Result<authorization::Decision, String> {
        Ok(self.0.authorize(&AccessCheck(request)).0)
    }
}

pub(crate) fn host(authorizer: Arc<dyn Authorizer>) -> Host {
    Host(Arc::new(Adapter(authorizer)))
}
