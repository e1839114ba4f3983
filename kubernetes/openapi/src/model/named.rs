//! Types with names, which are compiled once however often they occur.

use std::fmt;
use std::sync::{Arc, Mutex, OnceLock};

use crate::cel_type::CelType;
use crate::node::SharedFields;

/// What the schemas of one type, such as `io.k8s.api.core.v1.PodSpec`, have in common.
pub struct NamedType {
    pub name: String,
    pub(crate) cel_type: OnceLock<Arc<CelType>>,
    pub(crate) fields: Mutex<Vec<SharedFields>>,
}

impl NamedType {
    pub fn new(name: &str) -> Arc<Self> {
        Arc::new(Self { name: name.into(), cel_type: OnceLock::new(), fields: Mutex::default() })
    }
}

impl PartialEq for NamedType {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Debug for NamedType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}
