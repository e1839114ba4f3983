//! The Rust types that the host's functions take and return.

use kcel_host::convert::{Read, Write};

/// An argument of a [`Function`](crate::Function).
///
/// | Rust | CEL |
/// |---|---|
/// | `bool`, `i64`, `u64`, `f64`, `String` | `bool`, `int`, `uint`, `double`, `string` |
/// | `Vec<u8>` | `bytes` |
/// | `SystemTime` | `timestamp` |
/// | `Duration` | `duration`; a negative one fails the call |
/// | `Vec<T>`, `Option<T>` | `list(T)`, `optional_type(T)` |
/// | `BTreeMap<String, T>`, `HashMap<String, T>` | `map(string, T)` |
/// | `serde_json::Value` | `dyn` |
/// | A type of your own that is [`Opaque`] | Its own |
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

/// A result of a [`Function`](crate::Function): any [`FromCel`] type, a `&'static str`, or a `Result`
/// of one, whose error fails the evaluation with its text.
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

/// A type of your own that expressions can hold, compare with `==` and pass to your functions, but not
/// look inside. It is shown, and serialized, as its `Debug` text.
///
/// A function gets a clone, so keep what is large in an `Arc`.
///
/// ```
/// use kcel::{Environment, Function, Opaque, Type};
///
/// #[derive(Clone, Debug, PartialEq)]
/// struct Money { cents: i64 }
///
/// impl Opaque for Money {
///     const NAME: &str = "shop.Money";
/// }
///
/// let environment = Environment::default()
///     .with_variable("price", Type::of::<Money>())
///     .with_function(Function::member("times", |price: Money, n: i64| Money { cents: price.cents * n }));
/// let program = environment.compile("price.times(3)")?;
///
/// let mut bindings = program.bindings();
/// bindings.set_opaque("price", Money { cents: 250 })?;
/// assert_eq!(program.evaluate(&mut bindings)?.value().as_opaque(), Some(&Money { cents: 750 }));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(inline)]
pub use kcel_host::Opaque;
