//! Help for an object whose kind or version is not known.

use kcel_builtin::{is_built_in_group, why_not_served};
use kcel_document::json::Header;
use kcel_rules::NotFound;
use kcel_status::{Cause, Finding};

use crate::validator::Validator;
use crate::wording::for_people;

impl Validator {
    /// For a kind that is known in other versions.
    #[cold]
    pub(crate) fn unknown_version(&self, why: &NotFound, header: &Header<'_>) -> Cause {
        let ((group, version), mut cause) = (header.group_version(), why.cause());
        let help = why_not_served(group, version, &header.kind, self.release());
        let finding = Finding { help, ..for_people(&mut cause) };
        cause.worded(finding)
    }

    /// It is empty for what looks like a custom kind.
    pub(crate) fn help_for_kind(&self, header: &Header<'_>) -> Vec<String> {
        let (group, version) = header.group_version();
        match why_not_served(group, version, &header.kind, self.release()) {
            help if help.is_empty() => Vec::from_iter(self.near_kind(group, &header.kind)),
            help => help,
        }
    }

    /// A kind of this name in another group, or else one with a near name.
    fn near_kind(&self, group: &str, name: &str) -> Option<String> {
        let spoken =
            |group: &str| if group.is_empty() { "the core group" } else { group }.to_owned();
        // The group of a CRD has a dot.
        let is_custom = group.contains('.') && !is_built_in_group(group);
        let mut known: Vec<_> = self.catalogue.kinds().collect();
        known.sort_by_key(|&(own, _)| own != group);
        let candidates = known.iter().filter(|&&(own, _)| own == group || !is_custom);
        let near = kcel_checker::nearest(name, candidates.map(|&(_, kind)| kind));
        let found = known.iter().find(|(_, kind)| kind.eq_ignore_ascii_case(name));
        match found.or_else(|| known.iter().find(|&&(_, kind)| Some(kind) == near)) {
            Some(&(own, kind)) if own == group => Some(format!("did you mean `{kind}`?")),
            Some(&(own, kind)) => {
                let otherwise =
                    if is_custom { "; for another, load its CRD among the rules" } else { "" };
                Some(format!("there is a {kind} in {}{otherwise}", spoken(own)))
            }
            None if is_built_in_group(group) => Some(format!(
                "Kubernetes {} has no such kind in {}; if the cluster adds it, load its CRD or its \
                 OpenAPI v3 documents as rules",
                self.release(),
                spoken(group)
            )),
            None => None,
        }
    }
}
