//! Paths in a document.

use serde_json::Value as Json;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Segment {
    Key(String),
    Index(usize),
}

impl Segment {
    pub fn key(&self) -> Option<&str> {
        match self {
            Self::Key(key) => Some(key),
            Self::Index(_) => None,
        }
    }
}

/// As [`kcel::Document::locate`] takes it.
pub fn written(path: &[Segment]) -> String {
    let part = |segment: &Segment| match segment {
        Segment::Key(key) if key.chars().all(|c| c.is_ascii_alphanumeric()) => format!(".{key}"),
        Segment::Key(key) => format!("[{key}]"),
        Segment::Index(index) => format!("[{index}]"),
    };
    path.iter().map(part).collect::<String>().trim_start_matches('.').to_owned()
}

/// The path that a field of a diagnostic stands for. A key may hold dots and brackets, so the
/// document decides where each ends.
pub fn parse(mut json: &Json, mut field: &str) -> Option<Vec<Segment>> {
    let mut path = Vec::new();
    while !field.is_empty() {
        let (inside, close) = match field.strip_prefix('[') {
            Some(inside) => (inside, "]"),
            None => (field.trim_start_matches('.'), ""),
        };
        let after = |name: &str| {
            let rest = inside.strip_prefix(name)?.strip_prefix(close)?;
            (rest.len() < field.len() && (rest.is_empty() || rest.starts_with(['.', '['])))
                .then_some(rest)
        };
        let (segment, rest) = match json.as_object() {
            Some(members) => (members.keys())
                .filter_map(|key| Some((Segment::Key(key.clone()), after(key)?)))
                .min_by_key(|(_, rest)| rest.len())?,
            None => {
                let (index, rest) = inside.split_once(']')?;
                (Segment::Index(index.parse().ok()?), rest)
            }
        };
        (json, field) = (follow(json, std::slice::from_ref(&segment)), rest);
        path.push(segment);
    }
    Some(path)
}

/// Null if there is nothing at the path.
pub fn follow<'j>(json: &'j Json, path: &[Segment]) -> &'j Json {
    path.iter().fold(json, |json, segment| match segment {
        Segment::Key(key) => &json[key],
        Segment::Index(index) => &json[index],
    })
}

pub fn follow_mut<'j>(json: &'j mut Json, path: &[Segment]) -> Option<&'j mut Json> {
    path.iter().try_fold(json, |json, segment| match segment {
        Segment::Key(key) => json.get_mut(key),
        Segment::Index(index) => json.get_mut(index),
    })
}

/// The first value below `json` of which `test` makes something, with its path.
pub fn find<T>(
    json: &Json,
    test: &impl Fn(&[Segment], &Json) -> Option<T>,
) -> Option<(Vec<Segment>, T)> {
    let mut path = Vec::new();
    let found = find_below(json, &mut path, test)?;
    Some((path, found))
}

fn find_below<T>(
    json: &Json,
    path: &mut Vec<Segment>,
    test: &impl Fn(&[Segment], &Json) -> Option<T>,
) -> Option<T> {
    let fields = json.as_object().into_iter().flatten();
    let items = json.as_array().into_iter().flatten().enumerate();
    let fields = fields.map(|(key, value)| (Segment::Key(key.clone()), value));
    for (segment, value) in fields.chain(items.map(|(index, item)| (Segment::Index(index), item))) {
        path.push(segment);
        if let Some(found) = test(path, value).or_else(|| find_below(value, path, test)) {
            return Some(found);
        }
        path.pop();
    }
    None
}
