//! The text of some rules, read once for lint and for loading.

use std::rc::Rc;

use kcel::{Diagnostic, Document, Format, ValidatorBuilder};
use serde::Deserialize;

use crate::options::Options;
use crate::text::Text;

#[derive(Deserialize)]
pub struct Source {
    pub rules: String,
    pub options: Options,
    /// For lint: whether to leave out the other releases.
    #[serde(default)]
    pub quick: bool,
}

pub struct RuleText {
    pub text: Text,
    pub documents: Vec<Result<Document, Diagnostic>>,
}

impl RuleText {
    /// A text that cannot all be read goes in whole, so that the builder words the error.
    pub fn load(&self, builder: ValidatorBuilder) -> ValidatorBuilder {
        let Self { text, documents } = self;
        match !documents.is_empty() && documents.iter().all(Result::is_ok) {
            true => builder.bundle(text.name(), documents.iter().flatten().cloned()),
            false => builder.file(text.name(), text.content()),
        }
    }
}

/// Keeps the rules that were read last.
#[derive(Default)]
pub struct Reader(Option<Rc<RuleText>>);

impl Reader {
    pub fn read(&mut self, rules: String) -> Rc<RuleText> {
        self.0.take_if(|last| last.text.content() != rules);
        Rc::clone(self.0.get_or_insert_with(|| {
            let text = Text::new("rules", rules);
            Rc::new(RuleText { documents: text.documents(Format::Manifests).collect(), text })
        }))
    }
}
