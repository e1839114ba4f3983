//! Which expression of a CRD, a rule set or a policy lies at a place in YAML, and what it can see.

use std::borrow::Borrow;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use kcel::{Document, Environment, Type, Validator};
use serde_json::Value as Json;

use crate::cursor::Cursor;
use crate::path::{self, Segment};
use crate::text::Text;
use crate::unquoted::Unquoted;

/// The keys whose values are CEL.
const EXPRESSION_KEYS: [&str; 7] = [
    "rule",
    "expression",
    "when",
    "messageExpression",
    "valueExpression",
    "fieldExpression",
    "forEach",
];

/// The keys of a rule set's maps from a name to an expression.
const EXPRESSION_MAPS: [&str; 3] = ["variables", "computedDefaults", "set"];

/// The keywords of a schema that list rules, and then those that list declarations.
const RULE_LISTS: [&str; 3] = ["x-kubernetes-validations", "x-kcel-variables", "x-kcel-defaults"];

/// An expression in a document.
pub struct Site {
    /// With a placeholder for the expression, which may be empty or not yet a string.
    json: Json,
    path: Vec<Segment>,
    expression: Unquoted,
    place: usize,
    /// A hash of all the text but the expression.
    surroundings: u64,
}

/// Keeps the environment of the expression that is being typed, since finding it compiles a kind.
#[derive(Default)]
pub struct Environments {
    last: Option<((u64, u64), Option<Environment>)>,
}

impl Environments {
    /// `validator` knows the kinds that the document names, or else the CRD that it is given. It is
    /// called only if more than the expression has changed: the text around it, or `settings`.
    pub fn cursor<V: Borrow<Validator>>(
        &mut self,
        site: Site,
        settings: impl Hash,
        validator: impl FnOnce(Option<Document>) -> Option<V>,
    ) -> Option<Cursor> {
        let key = (site.surroundings, hash(settings));
        self.last.take_if(|(last, _)| *last != key);
        let find = || (key, validator(site.crd()).and_then(|it| site.environment(it.borrow())));
        let environment = self.last.get_or_insert_with(find).1.clone()?;
        Some(Cursor::new(site.expression, site.place, environment))
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Site {
    /// The expression at `place`, though its closing quote may be missing.
    pub fn find(text: &Text, place: usize) -> Option<Self> {
        Self::in_whole(text, place).or_else(|| Self::in_whole(&with_quote(text, place)?, place))
    }

    fn in_whole(text: &Text, place: usize) -> Option<Self> {
        let document = text.document_at(place)?;
        let json = serde_json::from_str(document.json()).ok()?;
        let at_place = |path: &[Segment], value: &Json| {
            (is_expression(path) && !value.is_object() && !value.is_array())
                .then(|| scalar_at(text, &document, path, value, place))?
        };
        let (path, expression) = path::find(&json, &at_place)?;
        Self::new(text, json, path, expression, place)
    }

    /// An expression in `text` from which the one at `field` of a CRD is generated.
    pub fn behind(
        crd: Json,
        field: &str,
        text: &Text,
        expression: Unquoted,
        place: usize,
    ) -> Option<Self> {
        let path = path::parse(&crd, field)?;
        Self::new(text, crd, path, expression, place)
    }

    fn new(
        text: &Text,
        mut json: Json,
        path: Vec<Segment>,
        expression: Unquoted,
        place: usize,
    ) -> Option<Self> {
        *path::follow_mut(&mut json, &path)? = "dyn(true)".into();
        let (content, extent) = (text.content(), expression.extent());
        let surroundings = hash((content.get(..extent.start), content.get(extent.end..)));
        Some(Self { json, path, expression, place, surroundings })
    }

    fn crd(&self) -> Option<Document> {
        (self.json["kind"] == "CustomResourceDefinition")
            .then(|| Document::read("crd.json", self.json.to_string().as_bytes()).next()?.ok())?
    }

    fn environment(&self, validator: &Validator) -> Option<Environment> {
        let Self { json, path, .. } = self;
        let mut environment = match path.iter().position(|it| it.key() == Some("openAPIV3Schema")) {
            Some(root) => {
                let version = path::follow(json, &path[..root.checked_sub(1)?])["name"].as_str()?;
                let api_version = format!("{}/{version}", json["spec"]["group"].as_str()?);
                let kind = json["spec"]["names"]["kind"].as_str()?;
                validator.scope(&api_version, kind, &field(&path[root + 1..])?).ok()?.environment()
            }
            None => validator.environment_at(&json.to_string(), &path::written(path))?,
        };
        let (last, above) = path.split_last()?;
        let owner = path::follow(json, above);
        let is_declaration = (path.iter().filter_map(Segment::key).rev().nth(1))
            .is_some_and(|list| EXPRESSION_MAPS.contains(&list) || RULE_LISTS[1..].contains(&list));
        if (is_declaration || owner["optionalOldSelf"] == true)
            && let Ok(own) = environment.compile("self")
        {
            environment = environment.with_variable("oldSelf", Type::optional(own.result_type()));
        }
        if let Some(list) = owner["forEach"].as_str().filter(|_| last.key() != Some("forEach")) {
            let item = environment.compile(&format!("({list}\n)[0]"));
            environment =
                environment.with_variable("item", item.map_or(Type::DYN, |it| it.result_type()));
        }
        Some(environment)
    }
}

/// The text with the quote that is open on the line of `place` closed at the line's end.
fn with_quote(text: &Text, place: usize) -> Option<Text> {
    let line = text.line_around(place);
    let (before, after) = text.content().split_at(line.end);
    let value = before[line.start..].split_once(": ")?.1.trim_start();
    let quote = value.chars().next().filter(|first| "\"'".contains(*first))?;
    (value.len() == 1 || !value.ends_with(quote))
        .then(|| Text::new(text.name(), format!("{before}{quote}{after}")))
}

fn is_expression(path: &[Segment]) -> bool {
    match path {
        [.., Segment::Key(key)] if EXPRESSION_KEYS.contains(&&**key) => true,
        [.., Segment::Key(map), Segment::Key(_)] => EXPRESSION_MAPS.contains(&&**map),
        _ => false,
    }
}

/// The scalar at `path`, if `place` is in it or in the white space after it.
fn scalar_at(
    text: &Text,
    document: &Document,
    path: &[Segment],
    value: &Json,
    place: usize,
) -> Option<Unquoted> {
    let (content, span) = (text.content(), text.bytes_of(&document.locate(&path::written(path))));
    let after = content.get(span.end..place).unwrap_or_default();
    let written = content.get(span.clone())?;
    if value.is_null() && Some(written) == path.last()?.key() {
        // An empty value is located at its key.
        let is_there = after.strip_prefix(": ")?.trim_matches(' ').is_empty();
        return is_there.then(|| Unquoted::bare("", place));
    }
    if place < span.start {
        return None;
    }
    let column = |offset: usize| offset - text.line_around(offset).start;
    let goes_on =
        is_block(text, &span) && after.trim().is_empty() && column(place) >= column(span.start);
    if !goes_on && !after.trim_matches(' ').is_empty() {
        return None;
    }
    Some(scalar(text, span, after))
}

/// A block scalar's place starts after its header, so a quote there is CEL's.
fn is_block(text: &Text, span: &Range<usize>) -> bool {
    !text.content()[..span.start].trim_end().ends_with(':')
}

/// The expression that is written at `span`, with `blanks` after it unless it ends in a quote.
pub(crate) fn scalar(text: &Text, span: Range<usize>, blanks: &str) -> Unquoted {
    let written = text.content().get(span.clone()).unwrap_or_default();
    match written.chars().next() {
        _ if is_block(text, &span) => Unquoted::verbatim(&[written, blanks].concat(), span.start),
        Some(quote @ ('"' | '\'')) => Unquoted::quoted(written, quote, span.start),
        _ => Unquoted::bare(&[written, blanks].concat(), span.start),
    }
}

/// The field of an object, such as `spec.ports[*]`, that a path in a schema describes.
fn field(path: &[Segment]) -> Option<String> {
    let (mut field, mut keys) = (String::new(), path.iter().filter_map(Segment::key));
    loop {
        match keys.next()? {
            "properties" => field += &format!("[{}]", keys.next()?),
            "items" | "additionalProperties" => field += "[*]",
            "allOf" => {}
            keyword => return RULE_LISTS.contains(&keyword).then_some(field),
        }
    }
}
