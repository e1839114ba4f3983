//! Internal to kcel: CEL text to a syntax tree, and back.

mod ast;
mod builder;
mod comprehension;
mod expand;
mod grammar;
mod issue;
mod lexer;
mod literal;
mod macros;
pub mod operators;
mod print;

pub use ast::{Ast, Call, Expr, ExprId, ExprKind, List, Literal, MapEntry, Message, Select, Spans};
pub use comprehension::{ACCUMULATOR, Body, Comprehension, Form};
pub use grammar::parse;
pub use issue::{Issue, Issues};
pub use lexer::{Token, TokenKind, is_identifier, tokens};
pub use macros::{MACROS, Macro, MacroDefinition, Receiver, Syntax};
pub use print::MacroCall;

/// The longest expression, in code points.
pub const MAX_LENGTH: usize = 100_000;
/// The deepest nesting of brackets, and the longest chain of operators or selections.
pub const MAX_NESTING: usize = 250;
/// The most nodes from a tree's root to a leaf, with macros expanded. Later stages may recurse.
pub const MAX_HEIGHT: usize = 1_024;
