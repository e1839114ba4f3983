//! The Rust types that the host's functions take and return.

use kcel_host::convert::{Read, Write};

/// An argument of a [`Function`](crate::Function): `bool`, `i64`, `u64`, `f64`, `String`,
/// `serde_json::Value` (for `dyn`), or a `Vec`, an `Option` or a `BTreeMap<String, _>` of those.
///
/// It cannot be implemented for other types.
///
/// ```
/// use kcel::{Environment, Function};
///
/// let longest = Function::global("longest", |names: Vec<String>| names.into_iter().max_by_key(String::len));
/// let program = Environment::default().with_function(longest).compile("longest(['a', 'bcd']).value()")?;
/// assert_eq!(program.evaluate(&mut program.bindings())?.value().as_str(), Some("bcd"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait FromCel: Read {}
impl<T: Read> FromCel for T {}

/// A result of a [`Function`](crate::Function): any [`FromCel`] type, or a `Result` of one, whose
/// error fails the evaluation with its text.
///
/// It cannot be implemented for other types.
///
/// ```
/// use kcel::{Environment, Function};
///
/// let parse = Function::global("parse", |text: String| text.parse::<i64>());
/// let program = Environment::default().with_function(parse).compile("parse('x')")?;
/// let error = program.evaluate(&mut program.bindings()).unwrap_err();
/// assert_eq!(error.to_string(), "invalid digit found in string");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait IntoCel: Write {}
impl<T: Write> IntoCel for T {}
