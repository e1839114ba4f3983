//! The served versions of one CRD against its storage version. With no webhook, conversion only
//! renames an object, and then the other version's schema prunes it.

use kcel_pipeline::Severity;

use super::schema::{Difference, code};
use super::{Change, Crd};

/// A difference on the way from one version to another.
struct Crossing<'v> {
    from: &'v str,
    to: &'v str,
    is_to_storage: bool,
    difference: Difference,
}

impl Crossing<'_> {
    fn key(&self) -> impl PartialEq {
        let Difference { code, node, text, .. } = &self.difference;
        (self.from, self.to, self.is_to_storage, code, node, text)
    }
}

/// What loses data breaks, unless `old` had it too. Other differences that are new get advice.
pub(super) fn compare_with_storage(
    old: Option<&Crd<'_>>,
    new: &Crd<'_>,
    changes: &mut Vec<Change>,
) {
    let found = crossings(new);
    let earlier = old.filter(|_| !found.is_empty()).map_or(Vec::new(), crossings);
    for crossing in &found {
        let Crossing { from, to, is_to_storage, ref difference } = *crossing;
        let is_new = !earlier.iter().any(|old| old.key() == crossing.key());
        let (served, storage) = if is_to_storage { (from, to) } else { (to, from) };
        let mut finding = difference.finding();
        finding.code = "versions-differ";
        finding.text = match (difference.code, is_to_storage) {
            (code::FIELD_REMOVED, true) => format!(
                "the storage version {to} lacks this field, so it is dropped when it is stored"
            ),
            (code::FIELD_REMOVED, false) => format!(
                "the storage version {from} has this field, so an update through {to} drops it"
            ),
            _ => format!("on the way from {from} to {to}, {}", finding.text),
        };
        finding.notes =
            vec![format!("no webhook converts between {served} and the storage version {storage}")];
        let severity = match (difference.loses_data(), is_new) {
            (true, true) => Severity::Error,
            (false, false) => continue,
            _ => Severity::Advice,
        };
        finding.notes.extend((!is_new).then(|| "that was so before this change".to_owned()));
        changes.push(new.change(severity, served, difference.node.to_string(), finding));
    }
}

fn crossings<'v>(crd: &Crd<'v>) -> Vec<Crossing<'v>> {
    let (versions, mut found) = (&crd.definition.versions, Vec::new());
    let storage = versions.iter().find(|it| it.storage && !crd.definition.conversion_webhook);
    let Some(storage) = storage else { return found };
    for served in versions.iter().filter(|it| it.served && !it.storage) {
        for (from, to) in [(served, storage), (storage, served)] {
            let (from, to, is_to_storage) = (&*from.name, &*to.name, to.storage);
            let mut differences = crd.differences(to, crd, from);
            // The way there has shown these.
            differences.retain(|it| is_to_storage || !code::MUTUAL.contains(&it.code));
            found.extend(differences.into_iter().map(|difference| Crossing {
                from,
                to,
                is_to_storage,
                difference,
            }));
        }
    }
    found
}
