//! Completion and hover: in an expression, or else among the keys of YAML.

use std::rc::Rc;

use kcel::{CompletionKind, Validator};
use kcel_ide::{Candidate, Completions, Cursor, KeySite, Outline, Site};
use lsp_types::{
    CompletionItem, CompletionItemKind, Documentation, Hover, HoverContents, MarkupContent,
    MarkupKind, TextEdit,
};

use crate::editor::{Editor, File, Language};
use crate::workspace::build;
use crate::{convert, schemas};

impl Editor<'_> {
    pub fn complete(&mut self, file: &File, place: usize) -> Option<Vec<CompletionItem>> {
        let (Completions { span, candidates }, after_field) = match self.cursor(file, place) {
            Some(cursor) => (cursor.complete(), ""),
            None => self.with_keys(file, place, |site, outline| {
                Some((site.complete(outline), site.after_key()))
            })?,
        };
        let range = convert::range(file.text.range(span));
        let items = candidates.into_iter().enumerate().map(|(rank, candidate)| {
            let Candidate { name, kind, detail, help } = candidate;
            let (kind, after) = match kind {
                CompletionKind::Variable => (CompletionItemKind::VARIABLE, ""),
                CompletionKind::Field => (CompletionItemKind::FIELD, after_field),
                CompletionKind::Function => (CompletionItemKind::FUNCTION, ""),
                CompletionKind::Namespace => (CompletionItemKind::MODULE, ""),
                _ => (CompletionItemKind::CONSTANT, ""),
            };
            // An editor has one line for the detail.
            let first = detail.lines().next().map(str::to_owned);
            let all = if detail.contains('\n') { format!("{help}\n\n{detail}") } else { help };
            CompletionItem {
                text_edit: Some(TextEdit::new(range, format!("{name}{after}")).into()),
                label: name,
                kind: Some(kind),
                detail: first,
                documentation: (!all.is_empty()).then_some(Documentation::String(all)),
                sort_text: Some(format!("{rank:04}")),
                ..CompletionItem::default()
            }
        });
        Some(items.collect())
    }

    pub fn hover(&mut self, file: &File, place: usize) -> Option<Hover> {
        let (kind, (span, value)) = match self.cursor(file, place) {
            Some(cursor) => {
                (MarkupKind::Markdown, cursor.hover().map(|it| (it.span.clone(), markdown(&it)))?)
            }
            // A description is the user's text, and no Markdown.
            None => (MarkupKind::PlainText, self.with_keys(file, place, KeySite::hover)?),
        };
        let contents = HoverContents::Markup(MarkupContent { kind, value });
        Some(Hover { contents, range: Some(convert::range(file.text.range(span))) })
    }

    fn cursor(&mut self, file: &File, place: usize) -> Option<Cursor> {
        let (name, text) = (file.name(), &file.text);
        let site = match file.language {
            Language::Manifests => Site::find(text, place)?,
            Language::Go if text.content()[text.line_around(place)].contains("XValidation") => {
                self.generated_from(name).into_iter().find_map(|it| it.site(name, place))?
            }
            Language::Go | Language::Config => return None,
        };
        let mut environments = std::mem::take(&mut self.environments);
        let cursor =
            environments.cursor(site, (name, self.revision_around(name)), |crd| match crd {
                Some(crd) => build(self.workspace(name).builder(false).learn_from(crd)).ok(),
                None => self.validator(name),
            });
        self.environments = environments;
        cursor
    }

    fn with_keys<T>(
        &mut self,
        file: &File,
        place: usize,
        ask: impl FnOnce(&KeySite, Outline<'_>) -> Option<T>,
    ) -> Option<T> {
        let site = (file.language != Language::Go).then(|| KeySite::find(&file.text, place))??;
        let own = match site.of_type() {
            _ if file.language == Language::Config => schemas::of_kind("Config"),
            [api_version, kind] => {
                schemas::of_kind(kind).filter(|_| api_version.starts_with("kcel"))
            }
        };
        match own {
            Some(schema) => ask(&site, Outline::JsonSchema(schema)),
            None => ask(&site, Outline::Kind(&*self.validator(file.name())?)),
        }
    }

    fn validator(&mut self, name: &str) -> Option<Rc<Validator>> {
        self.workspace(name).validator().0.ok()
    }
}

fn markdown(hover: &kcel_ide::Hover) -> String {
    let code = |text: &str| format!("```cel\n{text}\n```");
    let forms = hover.overloads.iter().map(|function| {
        let since = function.since().map(|release| format!(" Since Kubernetes {release}."));
        let addition = if function.is_addition() { " An addition of kcel." } else { "" };
        let (signature, help) = (code(function.signature()), function.help());
        format!("{signature}\n{help}{}{addition}", since.unwrap_or_default())
    });
    [code(&hover.type_name)].into_iter().chain(forms).collect::<Vec<_>>().join("\n\n")
}
