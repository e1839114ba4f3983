//! Slash-separated paths, as Go's package `path` has them. Only the text counts: no file is read.

use std::borrow::Cow;

pub fn is_absolute(path: &str) -> bool {
    path.starts_with('/')
}

/// Whether a segment is `..`.
pub fn has_backsteps(path: &str) -> bool {
    path.split('/').any(|segment| segment == "..")
}

/// Whether [`clean`] leaves the path as it is.
pub fn is_clean(path: &str) -> bool {
    let is_name = |segment| !matches!(segment, "" | "." | "..");
    match path.strip_prefix('/') {
        Some(rest) => rest.is_empty() || rest.split('/').all(is_name),
        None => path == "." || path.split('/').skip_while(|&segment| segment == "..").all(is_name),
    }
}

/// The shortest path with the same meaning; `.` for an empty one.
pub fn clean(path: &str) -> Cow<'_, str> {
    if is_clean(path) {
        return path.into();
    }
    let root = if is_absolute(path) { "/" } else { "" };
    let mut kept = Vec::new();
    for segment in path.split('/') {
        match segment {
            "" | "." => {}
            ".." if !root.is_empty() || kept.last().is_some_and(|&last| last != "..") => {
                kept.pop();
            }
            _ => kept.push(segment),
        }
    }
    if root.is_empty() && kept.is_empty() {
        return ".".into();
    }
    format!("{root}{}", kept.join("/")).into()
}

/// The last segment, not counting slashes at the end.
pub fn base(path: &str) -> &str {
    let only_slashes = if path.is_empty() { "." } else { "/" };
    path.rsplit('/').find(|segment| !segment.is_empty()).unwrap_or(only_slashes)
}

/// All before the last slash, cleaned.
pub fn dir(path: &str) -> Cow<'_, str> {
    path.rfind('/').map_or(".".into(), |slash| clean(&path[..slash.max(1)]))
}

/// From the last dot of the last segment on, or empty.
pub fn extension(path: &str) -> &str {
    let tail = path.rfind(['.', '/']).map_or("", |at| &path[at..]);
    if tail.starts_with('.') { tail } else { "" }
}

/// The parts that are not empty, joined and cleaned; empty if there are none.
pub fn join<'p>(parts: impl Iterator<Item = &'p str>) -> String {
    let joined = parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/");
    if joined.is_empty() { joined } else { clean(&joined).into_owned() }
}

/// Whether `child` is `parent` or lies below it, once both are cleaned.
pub fn is_within(child: &str, parent: &str) -> bool {
    let (child, parent) = (clean(child), clean(parent));
    let below = match &*parent {
        _ if is_absolute(&child) != is_absolute(&parent) => None,
        "." | "/" => Some(&*child),
        _ => child.strip_prefix(&*parent).filter(|rest| rest.is_empty() || is_absolute(rest)),
    };
    below.is_some_and(|below| !has_backsteps(below))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_that_climbs_out_is_not_within() {
        for (child, parent) in [("..", "."), ("../..", ".."), ("/a", "."), ("a", "/"), ("ab", "a")]
        {
            assert!(!is_within(child, parent), "{child} {parent}");
        }
        for (child, parent) in [("", "."), ("../a", ".."), ("..a", "."), ("/..", "/")] {
            assert!(is_within(child, parent), "{child} {parent}");
        }
    }
}
