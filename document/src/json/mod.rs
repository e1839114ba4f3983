//! Reading and writing JSON text as Kubernetes does.

mod decode;
mod error;
mod header;
mod known_keys;
mod number;
mod reader;
mod shaped;
mod string;
mod write;

pub use decode::{decode, parse, parse_serde};
pub use error::{Malformed, SyntaxError};
pub use header::Header;
pub use known_keys::KnownKeys;
pub use number::Number;
pub use reader::{Kind, Reader};
pub use shaped::decode_shaped;
pub use write::{write_double, write_string};
