//! One version of a kind under search: its schema, and the validator's answers to candidates.

use std::cell::RefCell;
use std::sync::Arc;

use kcel_admission::Operation;
use kcel_document::json::parse_serde;
use kcel_openapi::Schema;
use kcel_pipeline::{Answer, Cause, Request, Validator};
use kcel_search::{Candidate, Fault, Generator, Search};
use kcel_status::{Kind, Path, Reason, RuleSite, UnknownFields};
use kcel_value::Arena;
use serde_json::{Value as Json, json};

use crate::Options;

/// A request, and the answer to it.
#[derive(Clone, Debug)]
pub struct Example {
    pub write: Write,
    pub answer: Answer,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Write {
    pub object: String,
    pub old: Option<String>,
    pub is_to_status: bool,
}

pub(crate) struct Subject<'v> {
    pub validator: &'v Validator,
    pub kind: &'v kcel_rules::Validator,
    pub root: Schema,
    identity: Json,
    arena: RefCell<Arena>,
    /// The last writes that led up to a candidate with no fault. Most candidates share them.
    sound: RefCell<Vec<Write>>,
}

impl<'v> Subject<'v> {
    /// `None` if the version is not served.
    pub fn new(validator: &'v Validator, api_version: &str, name: &str) -> Option<Self> {
        let kind = validator.catalogue().find(api_version, name).ok()?;
        let root = searched(kind.rule_sets_schema().or(kind.version().schema.as_ref())?);
        let identity =
            json!({"apiVersion": api_version, "kind": name, "metadata": {"name": "example"}});
        let (arena, sound) = (RefCell::new(Arena::new()), RefCell::default());
        Some(Self { validator, kind, root, identity, arena, sound })
    }

    pub fn search(&self, options: &Options) -> Search<'_> {
        let group = |object: &Json| {
            object["apiVersion"].as_str()?.rsplit_once('/').map(|(group, _)| group.to_owned())
        };
        // What is found is shown, and no output may hold a Secret's values.
        let is_secret = self.identity["apiVersion"] == "v1" && self.identity["kind"] == "Secret";
        let samples = options.samples.iter().filter(|_| !is_secret).filter_map(|text| {
            let mut object =
                parse_serde(text).ok().filter(|it| it["kind"] == self.identity["kind"])?;
            (group(&object) == group(&self.identity)).then_some(())?;
            // One of another version will do, if it is valid in this one.
            object["apiVersion"] = self.identity["apiVersion"].clone();
            let is_written = |name: &str| ["name", "labels", "annotations"].contains(&name);
            object.get_mut("metadata")?.as_object_mut()?.retain(|name, _| is_written(name));
            let candidate = Candidate { object, old: None };
            self.faults(&candidate).is_empty().then_some(candidate.object)
        });
        let generator = Generator::conforming(options.seed, self.validator.release());
        Search::new(generator, &self.root, self.identity.clone(), samples.collect())
    }

    /// The writes that a cluster needs first, and the one that the candidate is about. A `status`
    /// that has a subresource takes a write of its own.
    pub fn writes(&self, Candidate { object, old }: &Candidate) -> (Vec<Write>, Write) {
        let has_subresource = self.kind.version().status;
        let first = old.as_ref().unwrap_or(object);
        let write = |object: &Json, old: Option<&Json>, is_to_status| Write {
            object: object.to_string(),
            old: old.map(Json::to_string),
            is_to_status,
        };
        let (mut earlier, mut last) = (Vec::new(), write(first, None, false));
        if has_subresource && first.get("status").is_some() {
            let mut bare = first.clone();
            bare.as_object_mut().into_iter().for_each(|members| _ = members.remove("status"));
            earlier.push(write(&bare, None, false));
            last = write(first, Some(&bare), true);
        }
        if let Some(old) = old {
            let is_to_status = has_subresource && object.get("status") != old.get("status");
            earlier.push(std::mem::replace(&mut last, write(object, Some(old), is_to_status)));
        }
        (earlier, last)
    }

    pub fn answer(&self, write: &Write, request: Request<'_>) -> Answer {
        let request = Request {
            operation: if write.old.is_some() { Operation::Update } else { Operation::Create },
            old: write.old.as_deref(),
            subresource: if write.is_to_status { "status" } else { "" },
            ..request
        };
        self.validator.validate(&mut self.arena.borrow_mut(), &write.object, &request)
    }

    /// The faults of the writes that lead up to a candidate, and the answer to its own.
    pub fn judge(&self, candidate: &Candidate, request: Request<'_>) -> (Vec<Fault>, Example) {
        let (earlier, write) = self.writes(candidate);
        let mut faults = Vec::new();
        if *self.sound.borrow() != earlier {
            for answer in earlier.iter().map(|write| self.answer(write, Request::CREATE)) {
                let in_old = |fault| Fault { is_in_old: candidate.old.is_some(), ..fault };
                faults.extend(answer.causes.iter().filter_map(fault).map(in_old));
            }
            if faults.is_empty() {
                self.sound.replace(earlier);
            }
        }
        (faults, Example { answer: self.answer(&write, request), write })
    }

    /// All that keeps a cluster from allowing the candidate.
    pub fn faults(&self, candidate: &Candidate) -> Vec<Fault> {
        let (mut faults, Example { answer, .. }) = self.judge(candidate, Request::CREATE);
        faults.extend(answer.causes.iter().filter_map(fault));
        faults
    }
}

/// A field that a schema lacks is pruned, as it is for any client but kubectl.
pub(crate) const LENIENT: Request<'_> =
    Request { unknown_fields: UnknownFields::Ignore, ..Request::CREATE };

pub(crate) fn rule_of(cause: &Cause) -> Option<&RuleSite> {
    cause.note.finding.rule.as_ref()
}

pub(crate) fn fault(cause: &Cause) -> Option<Fault> {
    let rule = rule_of(cause);
    (cause.note.finding.kind != Kind::RulesSkipped).then(|| Fault {
        at: rule.map_or_else(|| cause.path().iter().cloned().collect::<Path>(), |it| it.at.clone()),
        rule: rule.map(|site| site.rule.clone()),
        is_in_old: false,
        is_fatal: true,
        blocks: rule.is_none() && cause.reason.blocks_rules() || cause.reason == Reason::BadRequest,
    })
}

/// A root schema without the object's type, and with only the metadata that people write.
pub(crate) fn searched(schema: &Schema) -> Schema {
    const DNS_SUBDOMAIN: &str =
        r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$";
    let typed = |name: &str| Schema { type_name: name.into(), ..Schema::default() };
    let mut root = schema.clone();
    root.properties.retain(|name, _| name != "apiVersion" && name != "kind");
    root.required.retain(|name| name != "apiVersion" && name != "kind");

    let mut metadata = root.property("metadata").cloned().unwrap_or_default();
    let mut name = metadata.property("name").cloned().unwrap_or_else(|| typed("string"));
    name.all_of.push(Schema { pattern: DNS_SUBDOMAIN.into(), ..Schema::default() });
    metadata
        .properties
        .retain(|name, _| ["generateName", "labels", "annotations"].contains(&&**name));
    metadata.properties.insert("name".into(), Arc::new(name));
    metadata.properties.entry("generateName".into()).or_insert_with(|| Arc::new(typed("string")));
    let metadata = Schema { type_name: "object".into(), required: vec!["name".into()], ..metadata };
    root.properties.insert("metadata".into(), Arc::new(metadata));
    root.required.push("metadata".into());
    root
}
