//! Internal to kcel: what is under the cursor, for the REPL, the playground and the language server.
//!
//! Every offset is a byte of the text that the user is editing. [`Text`] converts to other counts.

mod cursor;
mod fixes;
mod keys;
mod near_name;
mod path;
mod site;
mod text;
mod unquoted;

pub use cursor::{Candidate, Completions, Cursor, Hover, type_name};
pub use fixes::{QuickFix, edit_in_yaml, quick_fixes};
pub use keys::{KeySite, Outline};
pub use site::{Environments, Site};
pub use text::{Position, Text, TextEdit};
pub use unquoted::Unquoted;
