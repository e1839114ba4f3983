//! cel-go's extension libraries: those that Kubernetes turns on, and those that are additions here.

pub(crate) mod encoders;
mod format;
pub(crate) mod lists;
pub(crate) mod macros;
pub(crate) mod math;
pub(crate) mod optionals;
pub(crate) mod regex;
pub(crate) mod sets;
pub(crate) mod strings;
