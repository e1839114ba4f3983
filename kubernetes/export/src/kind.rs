//! One version of a kind, as a policy names it and the requests to it.

use kcel_blocks::block::Operation;
use kcel_lower::Term;
use kcel_rules::{Definition, Version};
use kcel_status::Subresource;
use serde_json::{Value as Json, json};

/// Further subresources whose request holds the whole object.
const OTHER_SUBRESOURCES: [(&str, &str, &str); 3] = [
    ("", "pods", "resize"),
    ("", "namespaces", "finalize"),
    ("certificates.k8s.io", "certificatesigningrequests", "approval"),
];

pub(crate) const SCALE: Operation = Operation::Through(Subresource::Scale);

#[derive(Clone, Copy)]
pub(crate) struct Kind<'k> {
    pub definition: &'k Definition,
    pub version: &'k Version,
}

impl Kind<'_> {
    pub fn operations(&self) -> Vec<Operation> {
        let known = Subresource::KNOWN.iter().map(|&(_, which)| which);
        let through = known.filter(|&which| self.version.written_through(which).is_some());
        let through =
            through.chain(self.other().map(|_| Subresource::Other)).map(Operation::Through);
        [Operation::Create, Operation::Update]
            .into_iter()
            .chain(through)
            .chain([Operation::Delete])
            .collect()
    }

    fn other(&self) -> Option<&'static str> {
        let Definition { group, plural, .. } = self.definition;
        OTHER_SUBRESOURCES.iter().find(|it| (it.0, it.1) == (group, plural)).map(|it| it.2)
    }

    /// The subresource of an operation, which is empty for the object itself.
    fn subresource(&self, operation: Operation) -> &'static str {
        let Operation::Through(which) = operation else { return "" };
        let known = Subresource::KNOWN.iter().find(|(_, known)| *known == which);
        known.map(|(name, _)| *name).or(self.other()).unwrap_or_default()
    }

    /// Whether a request, which is one of `matched`, is one of `wanted`.
    pub fn guard(&self, wanted: &[Operation], matched: &[Operation]) -> Term {
        let is_whole = |it: &Operation| !matches!(it, Operation::Through(_));
        let (wanted, others): (Vec<Operation>, Vec<_>) =
            matched.iter().partition(|it| wanted.contains(it));
        let (whole, parts): (Vec<Operation>, Vec<_>) = wanted.into_iter().partition(is_whole);
        let is = |operation: &str| Term::template("request.operation == A", [&operation.into()]);
        let to_part = Term::template("has(request.subResource)", []);
        let of_whole = match whole[..] {
            _ if others.is_empty() => return true.into(),
            _ if others == [Operation::Create] => return is("UPDATE"),
            [] => false.into(),
            [Operation::Create] => is("CREATE"),
            [_] if others.contains(&Operation::Create) => is("UPDATE").and(&to_part.not()),
            _ => to_part.not(),
        };
        let is_to = |it| {
            Term::template("request.?subResource.orValue('') == A", [&self.subresource(it).into()])
        };
        of_whole.or(&Term::any_of(&Vec::from_iter(parts.into_iter().map(is_to))))
    }

    /// The entries of `resourceRules` that match these.
    pub fn resource_rules(&self, operations: &[Operation]) -> Vec<Json> {
        let Definition { group, plural, .. } = self.definition;
        let (mut verbs, mut subresources) = (Vec::new(), Vec::new());
        for &operation in operations {
            match operation {
                Operation::Create => verbs.push("CREATE"),
                Operation::Update => verbs.push("UPDATE"),
                Operation::Delete => verbs.push("DELETE"),
                _ => subresources.push(format!("{plural}/{}", self.subresource(operation))),
            }
        }
        let rules = [(verbs, vec![plural.clone()]), (vec!["UPDATE"], subresources)];
        let rules = rules
            .into_iter()
            .filter(|(verbs, resources)| !verbs.is_empty() && !resources.is_empty());
        let rule = |(verbs, resources)| json!({"apiGroups": [group], "apiVersions": [self.version.name], "operations": verbs, "resources": resources});
        rules.map(rule).collect()
    }
}
