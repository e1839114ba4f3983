//! The fields that the scale subresource reads, which every write must leave usable.

use kcel_status::{Cause, Path, Segment, go_print, go_type, shown};
use kcel_value::Value;

/// The paths that the scale subresource reads, such as `.spec.replicas`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scale {
    pub spec_replicas_path: String,
    pub status_replicas_path: String,
    pub label_selector_path: Option<String>,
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

fn steps(path: &str) -> impl Iterator<Item = &str> {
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
