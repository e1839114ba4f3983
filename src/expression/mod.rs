//! Compiling and evaluating single expressions.

mod assist;
mod bindings;
mod convert;
mod environment;
mod error;
mod explanation;
mod function;
mod program;
#[cfg(feature = "protobuf")]
mod protobuf;
mod rewrite;
mod types;
mod value;

pub use assist::{Completion, CompletionKind, Completions, FunctionHelp, Hover, TokenKind, tokens};
pub use bindings::Bindings;
pub use convert::{FromCel, IntoCel, Opaque};
pub use environment::Environment;
pub use error::{BindError, CompileError, CompileIssue, ConvertError, EvalError, EvalErrorKind};
pub use explanation::Explanation;
pub use function::{Callable, Function};
pub use program::{Evaluation, Program};
#[cfg(feature = "protobuf")]
pub use protobuf::{DescriptorError, Descriptors};
pub use rewrite::Rewrite;
pub use types::Type;
pub use value::Value;
