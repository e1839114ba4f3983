//! Addresses as Go's `net`, `net/netip`, `net/url` and `net/mail` read them.

pub mod fields;
pub mod ip;
pub mod mail;
mod percent;
pub mod url;

use kcel_value::Release;

/// The first release built with Go 1.26, which reads hosts and MAC addresses differently.
pub const GO_1_26: Release = Release::v1(36);
