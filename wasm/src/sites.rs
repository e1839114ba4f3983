//! Which expression of a CRD, a rule set or a policy lies at a place in YAML, and what it can see.

use kcel::{Document, Environment, Format, Type, Validator};
use serde_json::Value as Json;

use crate::options::Options;
use crate::reply::Reply;
use crate::text::Text;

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
const EXPRESSION_MAPS: [&str; 2] = ["variables", "computedDefaults"];

/// The keywords of a schema that list rules, and then those that list declarations.
const RULE_LISTS: [&str; 3] = ["x-kubernetes-validations", "x-kcel-variables", "x-kcel-defaults"];

/// The expression at the byte `offset` of `rules`, and its environment.
pub fn find(
    rules: &Text,
    offset: usize,
    options: &Options,
) -> Reply<Option<(Unquoted, Environment)>> {
    for document in rules.documents(Format::Manifests).flatten() {
        let Ok(json) = serde_json::from_str::<Json>(document.json()) else { continue };
        let search = Search { rules, document: &document, offset };
        if let Some((steps, expression)) = search.within(&json, &mut Vec::new()) {
            let validator = crate::lint::with_crds(rules, options)?.build().ok();
            let environment =
                validator.and_then(|validator| environment(&validator, &json, &steps));
            return Ok(environment.map(|environment| (expression, environment)));
        }
    }
    Ok(None)
}

/// A step of a path, with the value that it leads to.
#[derive(Clone, Copy)]
struct Segment<'a> {
    /// `None` for an item of a list.
    key: Option<&'a str>,
    index: usize,
    value: &'a Json,
}

fn path(steps: &[Segment<'_>]) -> String {
    let part = |step: &Segment<'_>| match step.key {
        Some(key) if key.chars().all(|c| c.is_ascii_alphanumeric()) => format!(".{key}"),
        Some(key) => format!("[{key}]"),
        None => format!("[{}]", step.index),
    };
    steps.iter().map(part).collect::<String>().trim_start_matches('.').to_owned()
}

fn is_expression(steps: &[Segment<'_>]) -> bool {
    match steps {
        [.., Segment { key: Some(key), .. }] if EXPRESSION_KEYS.contains(key) => true,
        [.., Segment { key: Some(map), .. }, Segment { key: Some(_), .. }] => {
            EXPRESSION_MAPS.contains(map)
        }
        _ => false,
    }
}

struct Search<'a> {
    rules: &'a Text,
    document: &'a Document,
    offset: usize,
}

impl Search<'_> {
    fn within<'j>(
        &self,
        json: &'j Json,
        steps: &mut Vec<Segment<'j>>,
    ) -> Option<(Vec<Segment<'j>>, Unquoted)> {
        let fields =
            json.as_object().into_iter().flatten().map(|(key, value)| (Some(&**key), value));
        let items = json.as_array().into_iter().flatten().map(|value| (None, value));
        for (index, (key, value)) in fields.chain(items).enumerate() {
            steps.push(Segment { key, index, value });
            let found = if value.is_object() || value.is_array() {
                self.within(value, steps)
            } else if is_expression(steps) {
                self.at(steps).map(|expression| (steps.clone(), expression))
            } else {
                None
            };
            if found.is_some() {
                return found;
            }
            steps.pop();
        }
        None
    }

    /// The scalar at the end of `steps`, if the offset is in it or in the spaces after it.
    fn at(&self, steps: &[Segment<'_>]) -> Option<Unquoted> {
        let place = self.rules.bytes_of(&self.document.locate(&path(steps)));
        let (content, last) = (self.rules.content(), steps.last()?);
        let after = content.get(place.end..self.offset).unwrap_or_default();
        let written = content.get(place.clone())?;
        if last.value.is_null() && Some(written) == last.key {
            // An empty value is located at its key.
            let is_there = after.strip_prefix(": ")?.trim_matches(' ').is_empty();
            return is_there.then(|| Unquoted::plain("", self.offset));
        }
        if self.offset < place.start || !after.trim_matches(' ').is_empty() {
            return None;
        }
        // A block scalar's place starts after its header, so a quote there is CEL's.
        let is_quoted = content[..place.start].trim_end().ends_with(':');
        Some(match written.chars().next() {
            Some(quote @ ('"' | '\'')) if is_quoted => {
                Unquoted::quoted(written, quote, place.start)
            }
            _ => Unquoted::plain(&format!("{written}{after}"), place.start),
        })
    }
}

fn environment(validator: &Validator, json: &Json, steps: &[Segment<'_>]) -> Option<Environment> {
    let mut environment = match steps.iter().position(|step| step.key == Some("openAPIV3Schema")) {
        Some(root) => {
            let version = steps.get(root.checked_sub(2)?)?.value["name"].as_str()?;
            let api_version = format!("{}/{version}", json["spec"]["group"].as_str()?);
            let kind = json["spec"]["names"]["kind"].as_str()?;
            validator.scope(&api_version, kind, &field(&steps[root + 1..])?).ok()?.environment()
        }
        None => {
            validator.environment_at(&with_placeholder(json, steps)?.to_string(), &path(steps))?
        }
    };
    let [.., owner, last] = steps else { return None };
    let is_declaration = steps
        .iter()
        .filter_map(|step| step.key)
        .rev()
        .nth(1)
        .is_some_and(|list| EXPRESSION_MAPS.contains(&list) || RULE_LISTS[1..].contains(&list));
    if (is_declaration || owner.value["optionalOldSelf"] == true)
        && let Ok(own) = environment.compile("self")
    {
        environment = environment.with_variable("oldSelf", Type::optional(own.result_type()));
    }
    if let Some(list) = owner.value["forEach"].as_str().filter(|_| last.key != Some("forEach")) {
        let item = environment.compile(&format!("({list}\n)[0]"));
        environment =
            environment.with_variable("item", item.map_or(Type::DYN, |item| item.result_type()));
    }
    Some(environment)
}

/// The expression that is being typed may be empty, or not yet a string.
fn with_placeholder(json: &Json, steps: &[Segment<'_>]) -> Option<Json> {
    let mut copy = json.clone();
    *steps.iter().try_fold(&mut copy, |json, step| match step.key {
        Some(key) => json.get_mut(key),
        None => json.get_mut(step.index),
    })? = "dyn(true)".into();
    Some(copy)
}

/// The field of an object, such as `spec.ports[*]`, that a path in a schema describes.
fn field(steps: &[Segment<'_>]) -> Option<String> {
    let (mut field, mut keys) = (String::new(), steps.iter().filter_map(|step| step.key));
    loop {
        match keys.next()? {
            "properties" => field += &format!("[{}]", keys.next()?),
            "items" | "additionalProperties" => field += "[*]",
            "allOf" => {}
            keyword => return RULE_LISTS.contains(&keyword).then_some(field),
        }
    }
}

/// An expression, and where each of its bytes is written. CEL does not mind YAML's line breaks and
/// indentation, so only quoting has to be undone.
pub struct Unquoted {
    text: String,
    /// One more than the text has bytes.
    places: Vec<usize>,
}

impl Unquoted {
    pub fn plain(text: &str, start: usize) -> Self {
        Self { text: text.to_owned(), places: (start..=start + text.len()).collect() }
    }

    fn quoted(written: &str, quote: char, start: usize) -> Self {
        let inside = written[1..].strip_suffix(quote).unwrap_or(&written[1..]);
        let escape = if quote == '"' { '\\' } else { '\'' };
        let (mut text, mut places) = (String::new(), Vec::new());
        let mut characters = inside.char_indices();
        while let Some((offset, mut character)) = characters.next() {
            if character == escape {
                character = match characters.next() {
                    Some((_, 'n')) => '\n',
                    Some((_, 't' | 'r')) | None => ' ',
                    Some((_, escaped)) => escaped,
                };
            }
            text.push(character);
            places.resize(text.len(), start + 1 + offset);
        }
        places.push(start + 1 + inside.len());
        Self { text, places }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn offset_of(&self, written_at: usize) -> usize {
        self.places.partition_point(|&place| place < written_at).min(self.text.len())
    }

    pub fn written_at(&self, offset: usize) -> usize {
        self.places[offset.min(self.text.len())]
    }
}
