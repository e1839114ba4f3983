//! Who answers the `authorizer` checks of policies and rule sets.

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::{Arc, LazyLock};

use kcel_libs::authorization::{self, Decision, Host};

use crate::attributes::MASTERS;

pub(crate) const NO_AUTHORIZER: &str = "only the API server's authorizer can make this check";

/// What is known of every cluster's authorizer: it allows `system:masters` everything.
pub(crate) static MASTERS_ONLY: LazyLock<Host> = LazyLock::new(|| Host(Arc::new(Masters)));

struct Masters;

impl authorization::Authorizer for Masters {
    fn authorize(&self, request: &authorization::Request<'_>) -> Result<Decision, String> {
        match request.user.groups.contains(&MASTERS) {
            true => Ok(Decision { allowed: true, ..Decision::default() }),
            false => Err(NO_AUTHORIZER.to_owned()),
        }
    }
}

/// The host's own.
#[derive(Clone)]
pub struct Authorizer(pub Host);

// It is only ever called, so what holds it stays as safe to unwind past as without it.
impl UnwindSafe for Authorizer {}
impl RefUnwindSafe for Authorizer {}

impl fmt::Debug for Authorizer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Authorizer")
    }
}
