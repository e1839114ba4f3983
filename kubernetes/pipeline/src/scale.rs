//! A manifest that is a Scale. The server reads it, writes its count into the stored object, and
//! validates that as an update. Policies see the two objects as Scales.

use kcel_admission::{Operation, Qualified, guess_plural};
use kcel_document::json::{Header, parse_serde};
use kcel_openapi::check::scale;
use kcel_openapi::edit::field_at;
use kcel_rules::Definition;
use kcel_status::{Cause, Finding, Mark, Path, Reason, Subresource, UnknownFields, Verdict};
use kcel_value::{Arena, Value};
use serde_json::Value as Json;

use crate::dispatch::{Incoming, Judged, bad_request, describe, read_type};
use crate::request::Request;
use crate::stages::{Pipeline, Stage};
use crate::validator::Validator;

#[inline]
pub(crate) fn is_scale(header: &Header<'_>) -> bool {
    header.kind == scale::KIND && header.api_version == scale::API_VERSION
}

impl Validator {
    /// Whether this version of a kind is known to have the subresource.
    pub fn has_subresource(&self, api_version: &str, kind: &str, subresource: &str) -> bool {
        let kind = self.catalogue.find(api_version, kind).ok().zip(Subresource::named(subresource));
        kind.is_some_and(|(kind, which)| kind.version().written_through(which).is_some())
    }

    #[cold]
    pub(crate) fn judge_scale<'a>(
        &'a self,
        incoming: &Incoming<'_, 'a>,
        arena: &'a Arena,
    ) -> Judged<'a> {
        let Incoming { header, json, request, .. } = *incoming;
        if request.operation == Operation::Delete || !matches!(request.subresource, "" | "scale") {
            let text = "a Scale can only be written to the scale subresource";
            return (
                Verdict::refusal(Cause::of_request(Reason::NoSuchResource, Path::root(), text)),
                None,
            );
        }
        let stored =
            match request.old.map(|old| read_type(old).map(|header| (header, old))).transpose() {
                Ok(stored) => stored.filter(|(header, _)| !is_scale(header)),
                Err(message) => {
                    return (bad_request(format!("the stored object: {message}")), None);
                }
            };
        let scaled = stored.as_ref().and_then(|(header, _)| self.find(header, request).ok());

        // The server checks no Scale of a custom resource, but only the resource that results.
        let is_custom = scaled.is_some_and(|kind| !kind.definition().is_native());
        let stages = Stage::Decode..=if is_custom { Stage::Prepare } else { Stage::RuleSets };
        let kind = self.catalogue.find(&header.api_version, &header.kind).ok();
        let old = request.old.filter(|_| stored.is_none());
        let (alone, mut verdict) =
            (Request { old, subresource: "", ..*request }, Verdict::default());
        let output =
            Pipeline::of_kind(stages, kind, arena).run(json, &alone.write(kind), &mut verdict);
        let Some(write) = output.write.filter(|_| verdict.is_allowed()) else {
            return (verdict, kind);
        };

        let Some((header, old)) = stored else {
            self.judge_unplaced_scale(write.object, write.old, request, arena, &mut verdict);
            return (verdict, kind);
        };
        let name = field_at(write.object, &["metadata", "name"]).as_str().unwrap_or_default();
        let wanted = Header::of_object(old).unwrap_or_default().name;
        if name != wanted {
            let text = format!(
                "the name of the object ({name}) does not match the name on the URL ({wanted})"
            );
            return (
                Verdict::refusal(Cause::bad_request(Path::of(&["metadata", "name"]), text)),
                kind,
            );
        }
        let count = field_at(write.object, &["spec", "replicas"]).as_int().unwrap_or(0);
        let path = scaled.and_then(|kind| kind.version().written_through(Subresource::Scale));
        let json = path
            .and_then(|path| with_count(old, &path, count))
            .map_or(old, |json| arena.str(&json));
        let request =
            &Request { subresource: "scale", unknown_fields: UnknownFields::Ignore, ..*request };
        let (mut whole, kind) =
            self.judge_manifest(&Incoming { header: &header, json, request, ..*incoming }, arena);
        // What is said of the stored object is marked in the Scale, whose count is all that changed.
        let count = || Path::of(&["spec", "replicas"]);
        whole.causes.iter_mut().for_each(|cause| cause.path = count());
        whole
            .warnings
            .iter_mut()
            .chain(&mut whole.advice)
            .for_each(|one| one.marks = vec![Mark::Value(count())]);
        whole.warnings.splice(..0, verdict.warnings);
        whole.advice.splice(..0, verdict.advice);
        (whole, kind)
    }

    /// A Scale does not say what it scales. With no stored object to tell, it must pass the policies
    /// of every resource that can be scaled.
    fn judge_unplaced_scale<'a>(
        &'a self,
        new: Value<'a>,
        old: Option<Value<'a>>,
        request: &Request<'a>,
        arena: &'a Arena,
        verdict: &mut Verdict,
    ) {
        let paths = scale::Scale {
            label_selector_path: Some(".status.selector".into()),
            ..scale::Scale::conventional()
        };
        let text = |object| arena.str(&kcel_status::to_text(scale::of(&paths, object, arena)));
        let (json, old) = (text(new), Some(text(old.unwrap_or(new))));
        let request =
            Request { operation: Operation::Update, old, subresource: "scale", ..*request };
        let said = |verdict: &Verdict| verdict.causes.len() + verdict.warnings.len();
        for definition in self.kinds_under_policies() {
            let Some(version) =
                definition.versions.iter().find(|one| one.served && one.scale.is_some())
            else {
                continue;
            };
            let kind = Qualified {
                group: &definition.group,
                version: &version.name,
                name: &definition.kind,
            };
            let attributes = describe(kind, &definition.plural, Some(definition), json, &request);
            let (admission, before) = (Some((&self.policies, &attributes)), said(verdict));
            Pipeline::of_policies(admission, arena).run(json, &request.write(None), verdict);
            if said(verdict) > before {
                let text = format!(
                    "a Scale does not say what it scales, so it was judged as that of a {} too",
                    definition.kind
                );
                let advice = Finding::at(Path::of(&["kind"]), text);
                verdict
                    .advice
                    .push(advice.with_help("give the object that it scales as the old one"));
            }
        }
    }

    /// The kinds that a policy may match. Only those are loaded.
    fn kinds_under_policies(&self) -> impl Iterator<Item = &Definition> {
        let given = self
            .catalogue
            .definitions()
            .filter(|one| self.policies.may_match(&one.group, &one.plural));
        let named = self
            .catalogue
            .kinds()
            .filter(|(group, kind)| self.policies.may_match(group, &guess_plural(kind)));
        let built_in = named.filter_map(|(group, kind)| self.catalogue.definition(group, kind));
        given.chain(built_in.filter(|one| one.is_native()))
    }
}

/// `None` if something that is no object is in the way.
fn with_count(object: &str, path: &[&str], count: i64) -> Option<String> {
    let mut object = parse_serde(object).ok()?;
    let place = path.iter().try_fold(&mut object, |at: &mut Json, &name| {
        (at.is_null() || at.is_object()).then(|| &mut at[name])
    })?;
    *place = count.into();
    Some(object.to_string())
}
