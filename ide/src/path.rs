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
