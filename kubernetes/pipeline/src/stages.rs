//! The stages that a request goes through, in the API server's order.

use std::ops::RangeInclusive;

use kcel_admission::{Attributes, Operation, Origin, Policies, Qualified};
use kcel_openapi::edit::field_at;
use kcel_rules::{Admitted, Decoded};
use kcel_status::{Cause, Path, Request, Subresource, Verdict, trim_warnings};
use kcel_value::{Arena, Stop, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Decodes, prunes and defaults the body and the stored object.
    Decode,
    /// Sets the metadata and the `status`, and drops fields whose feature gates are off.
    Prepare,
    /// The schema, and a built-in kind's own checks.
    Check,
    /// Users' rule sets.
    RuleSets,
    /// The server's own validating admission, which only a valid object reaches: Pod Security.
    Plugins,
    /// Validating admission policies.
    Policies,
}

impl Stage {
    pub const ALL: RangeInclusive<Self> = Self::Decode..=Self::Policies;
}

/// The way of one request.
pub struct Pipeline<'p, 'a> {
    /// Where it starts and stops. A kind's other stages need what [`Stage::Decode`] gives.
    pub stages: RangeInclusive<Stage>,
    /// `None` for a kind that has no schema, which only policies can judge.
    pub kind: Option<&'a kcel_rules::Validator>,
    /// `None` if no policy can match. What only a manifest's object can tell is left out of the
    /// attributes until that is decoded.
    pub admission: Option<(&'a Policies, &'p Attributes<'a>)>,
    /// Has the Namespaces for the plugins. `None` for a review, which has passed the real ones.
    pub cluster: Option<&'a Policies>,
    pub arena: &'a Arena,
}

/// What a request leaves besides its verdict.
#[derive(Default)]
pub struct Output<'a> {
    /// As the last stage left it; `None` if it was not decoded.
    pub write: Option<Decoded<'a>>,
    /// For a kind with no schema: whether a policy matched it in a way that shows the kind exists.
    pub is_named_by_policy: bool,
}

impl<'p, 'a> Pipeline<'p, 'a> {
    /// With no admission.
    pub fn of_kind(
        stages: RangeInclusive<Stage>,
        kind: Option<&'a kcel_rules::Validator>,
        arena: &'a Arena,
    ) -> Self {
        Self { stages, kind, admission: None, cluster: None, arena }
    }

    /// With no schema, and no stage but the last.
    pub(crate) fn of_policies(
        admission: Option<(&'a Policies, &'p Attributes<'a>)>,
        arena: &'a Arena,
    ) -> Self {
        Self { admission, ..Self::of_kind(Stage::Policies..=Stage::Policies, None, arena) }
    }

    /// Takes the request whose body is `json` through the stages, and adds what they find to `verdict`.
    #[inline]
    pub fn run(&self, json: &'a str, request: &Request<'a>, verdict: &mut Verdict) -> Output<'a> {
        let (arena, runs) = (self.arena, |stage| self.stages.contains(&stage));
        let mut output = Output::default();

        if let Some(kind) = self.kind.filter(|_| runs(Stage::Decode)) {
            let meter = arena.meter(request.interrupt);
            match kind.decode(json, request, arena, meter, verdict) {
                Err(cause) => verdict.causes = vec![*cause],
                Ok(write) => {
                    let write = output.write.insert(write);
                    // Mutating admission belongs here: the object has its defaults, and is not judged yet.
                    if runs(Stage::Prepare) {
                        kind.prepare(write, request, arena, verdict);
                    }
                    if runs(Stage::Check) {
                        kind.check(write, request, arena, verdict);
                        if runs(Stage::RuleSets) {
                            kind.check_rule_sets(write, request, arena, verdict);
                        }
                        kind.conclude(write, request, arena, verdict);
                    }
                    if let Some(cluster) = self.cluster
                        && !kind.version().plugin_rules.is_empty()
                        && runs(Stage::Plugins)
                        && verdict.is_allowed()
                    {
                        let labels_of = |name: &str| cluster.namespace_labels(name);
                        kind.run_plugins(write, &labels_of, request, arena, verdict);
                    }
                }
            }
            if let Some(stop) = meter.stopped().or(verdict.interrupted.then_some(Stop::Interrupted))
            {
                verdict.give_up(stop);
            }
            verdict.causes.iter_mut().for_each(|cause| cause.reword(kind.release()));
            verdict.trim_advice();
        }

        if let Some((policies, given)) = self.admission
            && runs(Stage::Policies)
            && verdict.is_allowed()
        {
            match self.attributes(given, output.write.as_ref(), request) {
                Ok(attributes) => {
                    output.is_named_by_policy = policies.judge(&attributes, arena, verdict)
                }
                Err(cause) => verdict.causes.push(*cause),
            }
            if !verdict.is_allowed() {
                (verdict.stored, verdict.skipped) = (None, false);
            }
        }

        trim_warnings(&mut verdict.warnings);
        output
    }

    /// The request as validating admission sees it.
    pub(crate) fn attributes(
        &self,
        given: &Attributes<'a>,
        write: Option<&Decoded<'a>>,
        request: &Request<'a>,
    ) -> Result<Attributes<'a>, Box<Cause>> {
        let is_manifest = given.origin == Origin::Manifest;
        // A server has filled in a built-in object better than its schema can.
        let kind = self.kind.filter(|kind| is_manifest || !kind.definition().is_native());
        let decoded = match kind.zip(write) {
            Some((kind, write)) => {
                let Admitted { object, old } = kind.admitted(write, self.arena);
                [Some(object), old]
            }
            None if is_manifest => self.unchecked(given, request)?,
            None => [None; 2],
        };
        let Some(object) = decoded[0].or(decoded[1]).filter(|_| is_manifest) else {
            return Ok(Attributes { decoded, ..*given });
        };
        let text = |path: &[&str]| field_at(object, path).as_str().unwrap_or_default();
        // The object of a request against another version of its CRD has been converted.
        let kind = Qualified::new(text(&["apiVersion"]), text(&["kind"]));
        let is_scale = request.subresource == Some(Subresource::Scale);
        let name = text(&["metadata", "name"]);
        let is_namespace = kind.group.is_empty() && kind.name == "Namespace";
        Ok(Attributes {
            kind,
            resource: if is_scale {
                given.resource
            } else {
                Qualified { name: given.resource.name, ..kind }
            },
            name,
            namespace: if is_namespace { name } else { text(&["metadata", "namespace"]) },
            decoded,
            ..*given
        })
    }

    /// The objects of a manifest that was not decoded: a delete, or a write of a kind with no schema.
    fn unchecked(
        &self,
        given: &Attributes<'a>,
        request: &Request<'a>,
    ) -> Result<[Option<Value<'a>>; 2], Box<Cause>> {
        let parse = |mut json: &'a str| {
            if let Some(kind) = self.kind.filter(|_| given.operation == Operation::Delete) {
                json = self.arena.str(&kind.as_stored(json, request.namespace)?);
            }
            kcel_document::json::parse(json, self.arena).map_err(|error| {
                Box::new(Cause::bad_request(Path::root(), format!("invalid JSON: {error}")))
            })
        };
        Ok([given.object.map(parse).transpose()?, given.old.map(parse).transpose()?])
    }
}
