//! What Go's standard library does, wherever Rust's does otherwise.
//!
//! The API server is written in Go, so its verdicts and messages carry Go's way of reading and
//! printing numbers, strings and times.

mod diff;
mod duration;
pub mod json;
mod number;
pub mod pem;
mod quote;
mod time;
mod time_error;
mod value;

pub use diff::unified_diff;
pub use duration::{DurationError, parse_duration};
pub use kcel_value::{Float, JsonFloat};
pub use number::{NumberError, atoi, parse_bool, parse_float, parse_int, parse_uint};
pub use quote::short_escape;
pub use quote::{Quoted, QuotedBytes, is_print};
pub use time::Civil;
pub use time::{Rfc3339, parse_date, parse_rfc3339};
pub use time_error::{TimeLayout, time_error};
pub use value::Printed;
