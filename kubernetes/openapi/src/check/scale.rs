//! The fields that the scale subresource reads: every write must leave them usable, and they make
//! up an object's Scale.

use kcel_status::{Cause, Path, Segment, go_print, go_type, shown};
use kcel_value::{Arena, Value};

use crate::edit::field_at;

/// The type of the subresource's body, whatever is scaled.
pub const API_VERSION: &str = "autoscaling/v1";
pub const KIND: &str = "Scale";

/// The paths that the scale subresource reads, such as `.spec.replicas`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scale {
    pub spec_replicas_path: String,
    pub status_replicas_path: String,
    pub label_selector_path: Option<String>,
}

impl Scale {
    /// Where Kubernetes' own kinds, and a Scale itself, keep the count.
    pub fn conventional() -> Self {
        Self {
            spec_replicas_path: ".spec.replicas".into(),
            status_replicas_path: ".status.replicas".into(),
            label_selector_path: Some(".spec.selector".into()),
        }
    }
}

/// The Scale that stands for an object.
pub fn of<'a>(scale: &Scale, object: Value<'a>, arena: &'a Arena) -> Value<'a> {
    let at = |path| field_at(object, &steps(path).collect::<Vec<_>>());
    let record = |fields: &[(&'a str, Value<'a>)]| {
        arena.map(
            fields
                .iter()
                .filter_map(|&(name, value)| Some((Value::string(name), value.present()?))),
        )
    };
    let metadata = ["name", "namespace", "uid", "resourceVersion", "creationTimestamp"]
        .map(|name| (name, field_at(object, &["metadata", name])));
    // Go leaves out a count of zero in the spec, and an empty selector.
    let wanted = at(&scale.spec_replicas_path).as_int().filter(|&count| count != 0);
    let found = at(&scale.status_replicas_path).as_int().unwrap_or(0);
    let selector = scale.label_selector_path.as_deref().map(|path| selector_text(at(path)));
    let selector =
        selector.filter(|text| !text.is_empty()).map_or(Value::ABSENT, |text| arena.string(&text));
    record(&[
        ("apiVersion", Value::string(API_VERSION)),
        ("kind", Value::string(KIND)),
        ("metadata", record(&metadata)),
        ("spec", record(&[("replicas", wanted.map_or(Value::ABSENT, Value::int))])),
        ("status", record(&[("replicas", Value::int(found)), ("selector", selector)])),
    ])
}

/// A string, a LabelSelector or a map of labels, as `labels.Selector.String` writes it.
fn selector_text(selector: Value<'_>) -> String {
    fn text(value: Value<'_>) -> &str {
        value.as_str().unwrap_or_default()
    }
    if let Some(text) = selector.as_str() {
        return text.to_owned();
    }
    let is_struct = selector.as_object().is_some();
    let labels = if is_struct { field_at(selector, &["matchLabels"]) } else { selector };
    let labels = labels.as_map().into_iter().flat_map(|labels| labels.iter());
    let mut terms: Vec<_> =
        labels.map(|(key, value)| (text(key), format!("{}={}", text(key), text(value)))).collect();
    for one in field_at(selector, &["matchExpressions"]).as_items().unwrap_or_default() {
        let [key, operator, values] =
            ["key", "operator", "values"].map(|name| field_at(*one, &[name]));
        let mut values: Vec<_> =
            values.as_items().unwrap_or_default().iter().copied().map(text).collect();
        values.sort_unstable();
        let (key, values) = (text(key), values.join(","));
        let term = match text(operator) {
            "In" => format!("{key} in ({values})"),
            "NotIn" => format!("{key} notin ({values})"),
            "DoesNotExist" => format!("!{key}"),
            _ => key.to_owned(),
        };
        terms.push((key, term));
    }
    terms.sort_by_key(|(key, _)| *key);
    terms.into_iter().map(|(_, term)| term).collect::<Vec<_>>().join(",")
}

pub fn spec(scale: &Scale, object: Value<'_>, causes: &mut Vec<Cause>) {
    causes.extend(replicas(&scale.spec_replicas_path, object));
}

pub fn status(scale: &Scale, object: Value<'_>, causes: &mut Vec<Cause>) {
    causes.extend(replicas(&scale.status_replicas_path, object));
    if let Some(path) = &scale.label_selector_path
        && let Err(problem) = find(path, object, "string")
    {
        causes.push(invalid(path, "", problem));
    }
}

fn replicas(path: &str, object: Value<'_>) -> Option<Cause> {
    match find(path, object, "int64").map(|found| found?.as_int()) {
        Err(problem) => Some(invalid(path, 0, problem)),
        Ok(Some(count @ ..0)) => Some(invalid(path, count, "should be a non-negative integer")),
        Ok(Some(count)) if count > i32::MAX.into() => {
            Some(invalid(path, count, format!("should be less than or equal to {}", i32::MAX)))
        }
        Ok(_) => None,
    }
}

pub fn steps(path: &str) -> impl Iterator<Item = &str> {
    path.strip_prefix('.').unwrap_or(path).split('.')
}

/// The value at a path, or the error of apimachinery's `NestedInt64` or `NestedString`.
fn find<'a>(path: &str, object: Value<'a>, wanted: &str) -> Result<Option<Value<'a>>, String> {
    let mismatch = |depth: usize, value: Value<'_>, wanted: &str| {
        let reached: String = steps(path).take(depth).flat_map(|step| [".", step]).collect();
        let (shown, found) = (go_print(&shown(value)), go_type(value));
        format!("{reached} accessor error: {shown} is of the type {found}, expected {wanted}")
    };
    let mut value = object;
    for (depth, step) in steps(path).enumerate() {
        match value.as_map().map(|map| map.field(step)) {
            Some(Some(member)) => value = member,
            None if !value.is_null() => {
                return Err(mismatch(depth + 1, value, "map[string]interface{}"));
            }
            _ => return Ok(None),
        }
    }
    if go_type(value) == wanted {
        Ok(Some(value))
    } else {
        Err(mismatch(usize::MAX, value, wanted))
    }
}

fn invalid(path: &str, value: impl Into<kcel_status::Shown>, detail: impl Into<String>) -> Cause {
    let place: Path = steps(path).map(|step| Segment::Field(step.to_owned())).collect();
    Cause::invalid(place, value, detail).with_field(path)
}
