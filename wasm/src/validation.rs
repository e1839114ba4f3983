//! Objects against loaded rules.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use kcel::{
    Diagnostic, Document, Format, Lookups, Operation, Request, Scratch, Severity, Strictness,
    Validator,
};
use serde::{Deserialize, Serialize};

use crate::answer::{Answer, Answers};
use crate::old::{self, Identity, OldObjects};
use crate::reply::{Reply, Texts};
use crate::rules::{Reader, RuleText, Source};
use crate::text::Text;
use crate::uses::uses;

#[derive(Deserialize)]
pub struct Submission {
    objects: String,
    request: Described,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Described {
    old: String,
    operation: Option<Verb>,
    subresource: String,
    namespace: Option<String>,
    user: Option<String>,
    groups: Vec<String>,
    #[serde(with = "Action")]
    unknown_fields: Strictness,
    #[serde(with = "Action")]
    unknown_kinds: Strictness,
    mutate: bool,
    encrypted: bool,
    explain: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Verb {
    Create,
    Update,
    Delete,
}

#[derive(Deserialize)]
#[serde(remote = "Strictness", rename_all = "lowercase")]
enum Action {
    Error,
    Warn,
    Ignore,
}

pub struct Loaded {
    validator: Validator,
    lookups: Lookups,
    rules: Rc<RuleText>,
}

impl Loaded {
    pub fn new(reader: &mut Reader, Source { rules, options, .. }: Source) -> Reply<Self> {
        let rules = reader.read(rules);
        let builder = rules.load(options.builder()?);
        let lookups = builder.lookups().clone();
        let validator =
            builder.build().map_err(|error| Texts(&[&rules.text]).refuse(error.diagnostics()))?;
        Ok(Self { validator, lookups, rules })
    }

    pub fn advice(&self) -> impl Serialize {
        BTreeMap::from([("advice", Texts(&[&self.rules.text]).tell_all(self.validator.advice()))])
    }

    pub fn validate(&self, Submission { objects, mut request }: Submission) -> Reply<Answers> {
        let objects = Text::new("object", objects);
        let old = Text::new("old", std::mem::take(&mut request.old));
        let texts = Texts(&[&self.rules.text, &objects, &old]);
        let old = OldObjects::read(&old, request.namespace(), &self.validator)
            .map_err(|error| texts.refuse(&[error]))?;
        let documents: Vec<_> = objects.documents(Format::Manifests).collect();
        let (mut scratch, mut seen) = (Scratch::new(), HashMap::new());
        let mut is_old_named = false;
        let mut answers = Answers::for_each(&documents, texts, |document| {
            let identity = Identity::of(document, request.namespace());
            let wanted = identity.as_ref().filter(|_| request.may_update());
            let stored = wanted.and_then(|identity| old.get(identity));
            let miss = wanted.filter(|_| stored.is_none()).and_then(|new| old.near_miss(new));
            is_old_named |= stored.is_some() || miss.is_some();
            let earlier = identity.and_then(|identity| seen.insert(identity, document));
            let repeat = earlier
                .filter(|earlier| earlier.json() != document.json())
                .map(|earlier| kcel_advice::repeated(document, &document.header(), earlier.line()));
            let misplaced = (documents.len() > 1).then(|| self.misplaced(document)).flatten();
            let mut answer = self.judge(document, stored, &request, &mut scratch, texts);
            answer
                .diagnostics
                .extend([miss, repeat, misplaced].iter().flatten().map(|it| texts.tell(it)));
            answer
        })?;
        let first = &mut answers.verdicts[0];
        let is_unused = !is_old_named && first.operation.is_some();
        let unused = old.first().filter(|_| is_unused).map(|old| request.unused(old));
        first.diagnostics.extend(unused.into_iter().chain(old.notices()).map(|it| texts.tell(&it)));
        Ok(answers)
    }

    fn judge(
        &self,
        document: &Document,
        stored: Option<&Document>,
        request: &Described,
        scratch: &mut Scratch,
        texts: Texts<'_>,
    ) -> Answer {
        if let Some(error) = stored.and_then(|old| old::undecodable(old, &self.validator, scratch))
        {
            return Answer::unreadable(&error, texts);
        }
        let shows_stored = request.explain && document.header().kind() != "Secret";
        let asked = request.with(stored.map(Document::json)).keep_stored(shows_stored);
        let verdict = match request.encrypted {
            true => self.validator.validate_encrypted(scratch, document.json(), &asked),
            false => self.validator.validate_with(scratch, document.json(), &asked),
        };
        let mut answer = Answer::of(&verdict, document, texts);
        answer.operation =
            request.operation.or(stored.and(Some(Verb::Update))).or(Some(Verb::Create));
        answer.rules =
            request.explain.then(|| uses(&self.validator.rules(), verdict.runs(), texts));
        answer
    }

    /// The command line would apply such a document to the objects beside it. A validator is loaded
    /// before it meets them.
    fn misplaced(&self, document: &Document) -> Option<Diagnostic> {
        let header = document.header();
        let kind = header.kind();
        let holds_rules = matches!(kind, "CustomResourceDefinition" | "RuleSet")
            || kind.trim_end_matches("Binding").ends_with("AdmissionPolicy");
        (holds_rules || self.lookups.includes(document)).then(|| {
            let message =
                format!("this {kind} is judged, but has no effect on the objects beside it");
            let advice = Diagnostic::new(Severity::Advice, message).with_code("idle-rule");
            advice.at(document.locate("kind")).with_help("put it among the rules")
        })
    }
}

impl Described {
    fn namespace(&self) -> &str {
        self.namespace.as_deref().unwrap_or("default")
    }

    fn may_update(&self) -> bool {
        self.operation.is_none_or(|verb| verb == Verb::Update)
    }

    /// Advice at the first old object, when none was used.
    fn unused(&self, old: &Document) -> Diagnostic {
        let advice = match self.operation {
            Some(Verb::Delete) => {
                kcel_advice::old::unmatched("a delete does not use the old object")
                    .with_help("the object itself is the one that is deleted, and is `oldObject`")
            }
            Some(Verb::Create) => {
                kcel_advice::old::unmatched("a create does not use the old object")
            }
            _ => kcel_advice::old::unused("the old objects"),
        };
        advice.at(old.locate("metadata.name"))
    }

    fn with<'a>(&'a self, stored: Option<&'a str>) -> Request<'a> {
        let mut request = Request::new()
            .namespace(self.namespace())
            .subresource(&self.subresource)
            .unknown_fields(self.unknown_fields)
            .unknown_kinds(self.unknown_kinds)
            .mutate(self.mutate)
            .every_violation(true)
            .record_runs(self.explain)
            .explain(self.explain);
        if self.user.is_some() || !self.groups.is_empty() {
            request = request.user(self.user.as_deref().unwrap_or("admin"), &self.groups);
        }
        match (self.operation, stored) {
            (Some(Verb::Delete), _) => request.operation(Operation::Delete),
            (Some(Verb::Create), _) | (None, None) => request,
            (Some(Verb::Update), None) => request.operation(Operation::Update),
            (_, Some(stored)) => request.old(stored),
        }
    }
}
