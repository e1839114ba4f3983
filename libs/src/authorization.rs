//! What a host implements so that rules can ask "may this user do that?".

use std::sync::Arc;

use kcel_value::Value;

pub use crate::kubernetes::authorizer::{
    AUTHORIZER_TYPE, RESOURCE_CHECK_TYPE, authorizer_value, request_resource_value,
};

/// Decides the checks that rules make. It is called during evaluation, on the evaluating thread.
pub trait Authorizer: Send + Sync {
    /// An `Err` says that there is no way to know, and fails the expression with its message.
    fn authorize(&self, request: &Request<'_>) -> Result<Decision, String>;
}

/// Carries an [`Authorizer`] into an evaluation, by `Context::set_host`. Without one, `check` fails.
#[derive(Clone)]
pub struct Host(pub Arc<dyn Authorizer>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request<'a> {
    pub user: User<'a>,
    pub verb: &'a str,
    pub target: Target<'a>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct User<'a> {
    pub name: &'a str,
    pub uid: &'a str,
    pub groups: Vec<&'a str>,
    pub extra: Vec<(&'a str, Vec<&'a str>)>,
}

impl<'a> User<'a> {
    /// Reads a value shaped like an AdmissionRequest's `userInfo`.
    pub(crate) fn of(info: Value<'a>) -> Self {
        let text = |field| info.field(field).and_then(Value::as_str).unwrap_or_default();
        let texts = |list: Value<'a>| -> Vec<&'a str> {
            list.as_items().unwrap_or_default().iter().filter_map(|item| item.as_str()).collect()
        };
        let extra =
            info.field("extra").and_then(Value::as_map).into_iter().flat_map(|map| map.iter());
        Self {
            name: text("username"),
            uid: text("uid"),
            groups: info.field("groups").map(texts).unwrap_or_default(),
            extra: extra.filter_map(|(key, values)| Some((key.as_str()?, texts(values)))).collect(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target<'a> {
    /// An HTTP path that is no resource's, such as `/healthz`.
    Path(&'a str),
    Resource(Resource<'a>),
}

/// A resource in any API version. What a rule did not set is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Resource<'a> {
    pub group: &'a str,
    pub resource: &'a str,
    pub subresource: &'a str,
    pub namespace: &'a str,
    pub name: &'a str,
    /// As the rule wrote it. A selector only narrows a request, so ignoring one is safe.
    pub field_selector: &'a str,
    pub label_selector: &'a str,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Decision {
    pub allowed: bool,
    pub reason: String,
    /// What went wrong while deciding. It does not fail the rule, which can read it.
    pub error: Option<String>,
}
