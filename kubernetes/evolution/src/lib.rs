//! Internal to kcel: what a change to CRDs breaks, and objects that make rules fail.
//!
//! Both give the search a judge that sends each candidate down the pipeline, so whatever they show
//! has had the validator's answer.

mod diff;
mod generate;
mod subject;

pub use diff::{Change, Witness, diff};
pub use generate::{Case, Generated, generate};
pub use subject::{Example, Write};

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub seed: u64,
    /// Objects to take values from, as JSON text. Those that are not valid are passed over.
    pub samples: Vec<String>,
}

/// A rule's message or source, on one line and cut short.
fn label(text: &str) -> String {
    const LONGEST: usize = 100;
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let end = words.floor_char_boundary(LONGEST);
    format!("{}{}", &words[..end], if end < words.len() { "..." } else { "" })
}
