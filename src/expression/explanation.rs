use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use bytemuck::TransparentWrapper;
use kcel_libs::Trace;
use serde::ser::{Serialize, SerializeMap, Serializer};

/// A sub-expression, its value, and the sub-expressions that decided it.
///
/// Of `a && b` that is false, only the false side is a cause; of an `all` that is false, only the
/// element on which it failed.
///
/// It displays as the source with those values drawn under it; `{:#}` adds a terminal's colours.
/// It serializes as `{"text", "span", "value" or "error", "index", "variables", "causes"}`.
///
/// ```
/// let program = kcel::Environment::default().compile("[80, 0, 443].all(port, port > 0)")?;
/// let explanation = program.explain(&mut program.bindings())?;
/// assert_eq!(explanation.value(), Ok("false"));
///
/// let failure = &explanation.causes()[0];
/// assert_eq!((failure.text(), failure.element_index()), ("port > 0", Some(1)));
/// assert_eq!(failure.element_variables().collect::<Vec<_>>(), [("port", "0")]);
/// assert_eq!(&failure.source()[failure.span()], "port > 0");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, TransparentWrapper)]
#[repr(transparent)]
pub struct Explanation(pub(crate) Trace);

impl Explanation {
    /// The whole expression.
    pub fn source(&self) -> &str {
        &self.0.source
    }

    /// The bytes of this sub-expression in [`source`](Self::source).
    pub fn span(&self) -> Range<usize> {
        self.0.span.clone()
    }

    /// The text of this sub-expression.
    pub fn text(&self) -> &str {
        self.0.source.get(self.span()).unwrap_or_default()
    }

    /// Its value as CEL, cut to about a line; or the message of its error.
    pub fn value(&self) -> Result<&str, &str> {
        self.0.value.as_deref().map_err(String::as_str)
    }

    /// For the body of a macro: which element it had this value for, counted from zero.
    pub fn element_index(&self) -> Option<usize> {
        self.0.element.as_ref().map(|(index, _)| *index)
    }

    /// For the body of a macro: the macro's variables, and their values as CEL.
    pub fn element_variables(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0
            .element
            .iter()
            .flat_map(|(_, variables)| variables)
            .map(|(name, value)| (&**name, &**value))
    }

    /// The operands that decided the value, in the order of evaluation. Literals are left out.
    pub fn causes(&self) -> &[Explanation] {
        Self::wrap_slice(&self.0.causes)
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        kcel_host::draw(&self.0, f)
    }
}

impl Serialize for Explanation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("text", self.text())?;
        map.serialize_entry("span", &[self.0.span.start, self.0.span.end])?;
        match self.value() {
            Ok(value) => map.serialize_entry("value", value)?,
            Err(message) => map.serialize_entry("error", message)?,
        }
        if let Some(index) = self.element_index() {
            map.serialize_entry("index", &index)?;
            map.serialize_entry("variables", &BTreeMap::from_iter(self.element_variables()))?;
        }
        if !self.causes().is_empty() {
            map.serialize_entry("causes", self.causes())?;
        }
        map.end()
    }
}
