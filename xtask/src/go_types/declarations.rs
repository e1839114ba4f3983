//! Writing Go's types in the form that `kcel_openapi::go::declared` reads.

use std::collections::BTreeMap;

use anyhow::{Context, Result};

use super::source::{Declared, Field, Package, Sources};

/// Types that read and write themselves, which the reader knows by name.
pub const OPAQUE: [&str; 7] =
    ["Quantity", "IntOrString", "RawExtension", "Time", "MicroTime", "Duration", "FieldsV1"];

/// An import path, and the name of a type there.
type Located = (String, String);

/// What is between the braces for each of these types and for all that they hold, by name.
pub fn of(mut waiting: Vec<Located>, sources: &mut Sources) -> Result<BTreeMap<String, String>> {
    let mut bodies = BTreeMap::new();
    while let Some((path, name)) = waiting.pop() {
        let full_name = qualified(&path, &name);
        if !OPAQUE.contains(&&*name) && !bodies.contains_key(&full_name) {
            bodies.insert(full_name, body(&path, sources.package(&path)?, &name, &mut waiting)?);
        }
    }
    Ok(bodies)
}

/// Adds the types and the fields that `all` lacks, from the release 1.`minor`.
pub fn extend(all: &mut BTreeMap<String, String>, more: BTreeMap<String, String>, minor: u16) {
    for (name, body) in more {
        let known = all.entry(name).or_insert_with(|| body.clone());
        for field in body.split_terminator("; ") {
            let name = field.split(' ').next();
            if !known.split("; ").any(|other| other.split(' ').next() == name) {
                let separator = if known.is_empty() { "" } else { "; " };
                *known += &format!("{separator}{field} since={minor}");
            }
        }
    }
}

/// Such as `core.v1.Volume` or `types.UID`.
fn qualified(path: &str, name: &str) -> String {
    let mut steps = path.rsplit('/');
    match (steps.next().unwrap_or_default(), steps.next().unwrap_or_default()) {
        (version, group) if version.starts_with('v') => format!("{group}.{version}.{name}"),
        (package, _) => format!("{package}.{name}"),
    }
}

fn body(path: &str, package: &Package, name: &str, held: &mut Vec<Located>) -> Result<String> {
    let mut spelt = |written: &str| -> Result<String> {
        let (wrapping, element) =
            written.split_at(written.rfind([']', '*']).map_or(0, |end| end + 1));
        let wrapping = match wrapping.strip_prefix("map[").and_then(|it| it.split_once(']')) {
            Some((_, rest)) => format!("map[string]{rest}"),
            None => wrapping.to_owned(),
        };
        let (path, name) = package.resolve(path, element)?;
        let is_own = name == element;
        let spelt = wrapping + &if is_own { name.clone() } else { qualified(&path, &name) };
        held.extend((!is_own || package.types.contains_key(element)).then_some((path, name)));
        Ok(spelt)
    };
    // Of the others, the server prints the internal types, which have no tags.
    let has_tags = path.ends_with("/meta/v1");
    match package.types.get(name).with_context(|| format!("{path} has no {name}"))? {
        Declared::Other(underlying) => Ok(format!("= {}", spelt(underlying)?)),
        Declared::Struct(fields) => {
            let fields = fields.iter().map(|it| Ok(field(it, &spelt(&it.go_type)?, has_tags)));
            Ok(fields.collect::<Result<Vec<_>>>()?.join("; "))
        }
    }
}

fn field(field: &Field, go_type: &str, has_tags: bool) -> String {
    let Field { name, go_name, omit_empty, .. } = field;
    let go_name = match go_name {
        _ if name.is_empty() => return format!("_ {go_type} embedded"),
        None => " embedded".to_owned(),
        Some(own) if has_tags || *own == name[..1].to_uppercase() + &name[1..] => String::new(),
        Some(own) => format!(" {own}"),
    };
    format!("{name} {go_type}{go_name}{}", if has_tags && *omit_empty { " omitempty" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_names_that_cannot_be_worked_out_are_written() {
        let mut package = Package::default();
        package.add(
            "import (\n\tmetav1 \"k8s.io/apimachinery/pkg/apis/meta/v1\"\n)\n\
             \ntype Mode string\n\
             \ntype A struct {\n\tmetav1.ObjectMeta `json:\"metadata\"`\n\
             \tMode *Mode `json:\"mode,omitempty\"`\n\tIPs []string `json:\"ips\"`\n}\n",
        );
        let mut held = Vec::new();
        assert_eq!(
            body("k8s.io/api/core/v1", &package, "A", &mut held).unwrap(),
            "metadata meta.v1.ObjectMeta embedded; mode *Mode; ips []string IPs"
        );
        assert_eq!(held.iter().map(|(_, name)| name).collect::<Vec<_>>(), ["ObjectMeta", "Mode"]);
    }
}
