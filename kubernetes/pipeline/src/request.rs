//! Everything about a request but its body.

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};

use kcel_admission::Operation;
use kcel_status::{Subresource, UnknownFields};

#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub operation: Operation,
    pub old: Option<&'a str>,
    pub subresource: &'a str,
    /// For a namespaced object that names none.
    pub namespace: &'a str,
    /// The name and groups; `None` for the administrator.
    pub user: Option<(&'a str, &'a [String])>,
    pub unknown_fields: UnknownFields,
    pub unknown_kinds: UnknownFields,
    pub against_version: Option<&'a str>,
    pub audit: bool,
    pub server_side: bool,
    /// Whether users' rule sets change the object, as they would through a webhook.
    pub mutate: bool,
    pub every_violation: bool,
    pub keep_stored: bool,
    pub explain: bool,
    pub record_runs: bool,
    pub interrupt: Option<Interrupt<'a>>,
}

impl<'a> Request<'a> {
    /// A create by the administrator, as kubectl sends it.
    pub const CREATE: Self = Self {
        operation: Operation::Create,
        old: None,
        subresource: "",
        namespace: "default",
        user: None,
        unknown_fields: UnknownFields::Error,
        unknown_kinds: UnknownFields::Error,
        against_version: None,
        audit: false,
        server_side: false,
        mutate: false,
        every_violation: false,
        keep_stored: false,
        explain: false,
        record_runs: false,
        interrupt: None,
    };

    /// A create becomes an update.
    pub fn with_old(self, old: &'a str) -> Self {
        let is_create = self.operation == Operation::Create;
        let operation = if is_create { Operation::Update } else { self.operation };
        Self { operation, old: Some(old), ..self }
    }

    /// What the stages of a kind need of it.
    #[inline]
    pub(crate) fn write(&self, kind: Option<&kcel_rules::Validator>) -> kcel_status::Request<'a> {
        let is_custom = || kind.is_some_and(|kind| !kind.definition().is_native());
        kcel_status::Request {
            old: self.old,
            subresource: Subresource::named(self.subresource),
            namespace: self.namespace,
            unknown_fields: self.unknown_fields,
            convert: self.against_version.is_some() && is_custom(),
            audit: self.audit && self.old.is_none() && is_custom(),
            keep_nulls: self.server_side && is_custom(),
            want_stored: self.keep_stored,
            want_runs: self.record_runs,
            want_traces: self.explain,
            interrupt: self.interrupt.map(|Interrupt(interrupt)| interrupt as _),
            requester: None,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Interrupt<'a>(pub &'a (dyn Fn() -> bool + Sync));

// It is only ever called, so a request stays as safe to unwind past as one without it.
impl UnwindSafe for Interrupt<'_> {}
impl RefUnwindSafe for Interrupt<'_> {}

impl fmt::Debug for Interrupt<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Interrupt")
    }
}
