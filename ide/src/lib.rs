//! Internal to kcel: what is under the cursor, for the REPL, the playground and the language server.
//!
//! Every offset is a byte of the text that the user is editing. [`Text`] converts to other counts.

mod cursor;
mod path;
mod site;
mod text;
mod unquoted;

pub use cursor::{Candidate, Completions, Cursor, Hover, type_name};
pub use site::{Environments, Site};
pub use text::Text;
pub use unquoted::Unquoted;
