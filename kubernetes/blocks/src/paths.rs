//! The keys of `fields`: paths such as `spec.ports[*].name`, with commas between several.

use kcel_openapi::node::Selector;

pub fn parse(text: &str) -> Result<Vec<Vec<Selector>>, String> {
    let (mut paths, mut rest) = (Vec::new(), text.trim());
    loop {
        let mut path = Vec::new();
        while path.is_empty() || !(rest.is_empty() || rest.starts_with(',')) {
            let selector;
            (selector, rest) = step(rest, path.is_empty()).ok_or_else(|| {
                format!("expected a name, `[*]` or `['key']` at {rest:?}, as in spec.ports[*].name")
            })?;
            path.push(selector);
        }
        paths.push(path);
        match rest.strip_prefix(',') {
            Some(next) => rest = next.trim_start(),
            None => return Ok(paths),
        }
    }
}

fn step(text: &str, is_first: bool) -> Option<(Selector, &str)> {
    if let Some(rest) = text.strip_prefix("[*]") {
        return Some((Selector::Each, rest));
    }
    let (name, rest) = match text.strip_prefix("['") {
        Some(quoted) => quoted.split_once("']")?,
        None => {
            let text = if is_first { text } else { text.strip_prefix('.')? };
            text.split_at(text.find(['.', '[', ']', ',', ' ', '*']).unwrap_or(text.len()))
        }
    };
    (!name.is_empty()).then(|| (Selector::Name(name.to_owned()), rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_split_into_steps() {
        let name = |name: &str| Selector::Name(name.to_owned());
        assert_eq!(
            parse("a[*].b, labels['x.y/z,'], [*]").unwrap(),
            [
                vec![name("a"), Selector::Each, name("b")],
                vec![name("labels"), name("x.y/z,")],
                vec![Selector::Each]
            ]
        );
        for bad in ["", "a.", ".a", "a[0]", "a,", "a b", "a['b", "a.*"] {
            assert!(parse(bad).is_err(), "{bad}");
        }
    }
}
