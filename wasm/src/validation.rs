//! Objects against loaded rules.

use std::collections::{BTreeMap, HashMap};

use kcel::{
    Cause, Diagnostic, Document, Format, Operation, Request, Rule, RuleOutcome, Scratch,
    Strictness, Validator, Verdict,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::mutation::Mutated;
use crate::options::Options;
use crate::reply::{Failure, Reply, Texts, Told, Written};
use crate::text::Text;

#[derive(Deserialize)]
pub struct Source {
    pub rules: String,
    pub options: Options,
}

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
    explain: bool,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Verb {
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
    rules: Text,
}

impl Loaded {
    pub fn new(Source { rules, options }: Source) -> Reply<Self> {
        let rules = Text::new("rules", rules);
        match options.builder()?.file(rules.name(), rules.content()).build() {
            Ok(validator) => Ok(Self { validator, rules }),
            Err(error) => Err(Texts(&[&rules]).refuse(error.diagnostics())),
        }
    }

    pub fn advice(&self) -> impl Serialize {
        BTreeMap::from([("advice", Texts(&[&self.rules]).tell_all(self.validator.advice()))])
    }

    pub fn validate(&self, Submission { objects, mut request }: Submission) -> Reply<Answers> {
        let objects = Text::new("object", objects);
        let old = Text::new("old", std::mem::take(&mut request.old));
        let texts = Texts(&[&self.rules, &objects, &old]);
        let mut old_objects = HashMap::new();
        for stored in old.documents(Format::Manifests) {
            let stored = stored.map_err(|error| texts.refuse(&[error]))?;
            let header = stored.header();
            if self.validator.has_subresource(header.api_version(), header.kind(), "scale") {
                let [.., namespace, name] = request.identity(&stored);
                let of_scale = ["autoscaling".to_owned(), "Scale".to_owned(), namespace, name];
                old_objects.entry(of_scale).or_insert_with(|| stored.clone());
            }
            old_objects.insert(request.identity(&stored), stored);
        }
        let mut scratch = Scratch::new();
        Answers::for_each(&objects, texts, |document| {
            let stored = old_objects.get(&request.identity(document)).map(Document::json);
            let shows_stored = request.explain && document.header().kind() != "Secret";
            let asked = request.with(stored).keep_stored(shows_stored);
            let verdict = self.validator.validate_with(&mut scratch, document.json(), &asked);
            let rules = request.explain.then(|| self.uses(&verdict));
            Answer { rules, ..Answer::of(&verdict, document, texts) }
        })
    }

    #[expect(clippy::mutable_key_type, reason = "a rule is hashed by its texts alone")]
    fn uses(&self, verdict: &Verdict) -> Vec<Use> {
        let unused = |rule: &Rule| Use {
            rule: Texts(&[&self.rules]).written(rule.text(), rule.location().as_ref()),
            runs: 0,
            failures: 0,
            cost: 0,
            highest_cost: 0,
        };
        let loaded = self.validator.rules();
        let mut uses: Vec<_> = loaded.iter().map(unused).collect();
        let mut places: HashMap<_, _> = loaded.iter().zip(0..).collect();
        for run in verdict.runs() {
            let place = *places.entry(run.rule()).or_insert_with(|| {
                uses.push(unused(run.rule()));
                uses.len() - 1
            });
            let total = &mut uses[place];
            total.runs += 1;
            total.failures += usize::from(run.outcome() != RuleOutcome::Passed);
            total.cost = total.cost.saturating_add(run.cost());
            total.highest_cost = total.highest_cost.max(run.cost());
        }
        uses
    }
}

impl Described {
    fn namespace(&self) -> &str {
        self.namespace.as_deref().unwrap_or("default")
    }

    /// What an object has in common with its old version.
    fn identity(&self, document: &Document) -> [String; 4] {
        let header = document.header();
        let namespace = Some(header.namespace()).filter(|namespace| !namespace.is_empty());
        [header.group(), header.kind(), namespace.unwrap_or(self.namespace()), header.name()]
            .map(str::to_owned)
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

#[derive(Serialize)]
pub struct Answers {
    verdicts: Vec<Answer>,
}

impl Answers {
    /// A document that cannot be read is refused, and does not hide the others.
    pub fn for_each(
        text: &Text,
        texts: Texts<'_>,
        mut judge: impl FnMut(&Document) -> Answer,
    ) -> Reply<Self> {
        let verdicts = text.documents(Format::Manifests).map(|document| match document {
            Ok(document) => judge(&document),
            Err(error) => Answer::unreadable(&error, texts),
        });
        let verdicts: Vec<_> = verdicts.collect();
        if verdicts.is_empty() {
            return Err(Failure::input("no documents found"));
        }
        Ok(Self { verdicts })
    }
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    kind: String,
    name: String,
    allowed: bool,
    skipped: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Json>,
    errors: Vec<Json>,
    warnings: Vec<String>,
    further_denials: Vec<Json>,
    audited: Vec<String>,
    audit_annotations: Vec<[String; 2]>,
    mutations: Vec<Mutated>,
    diagnostics: Vec<Told>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stored: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rules: Option<Vec<Use>>,
    #[serde(flatten)]
    pub linted: Option<crate::lint::Linted>,
}

impl Answer {
    pub fn of(verdict: &Verdict, document: &Document, texts: Texts<'_>) -> Self {
        let header = document.header();
        let causes = |all: &[Cause]| {
            all.iter().map(|one| cause(one.reason(), one.field(), one.message())).collect()
        };
        let annotations = verdict.audit_annotations();
        Self {
            kind: header.kind().to_owned(),
            name: header.name().to_owned(),
            allowed: verdict.is_allowed(),
            skipped: verdict.is_skipped(),
            status: verdict.status().map(|given| status(given.code(), given.reason())),
            errors: causes(verdict.causes()),
            further_denials: causes(verdict.further_denials()),
            audited: verdict.audited().iter().map(ToString::to_string).collect(),
            mutations: verdict.mutations().iter().map(|one| Mutated::of(one, texts)).collect(),
            warnings: verdict.warnings().iter().map(ToString::to_string).collect(),
            audit_annotations: annotations.map(|(key, value)| [key.into(), value.into()]).collect(),
            diagnostics: texts.tell_all(&verdict.diagnostics(document)),
            stored: verdict.stored().map(str::to_owned),
            ..Self::default()
        }
    }

    fn unreadable(error: &Diagnostic, texts: Texts<'_>) -> Self {
        Self {
            status: Some(status(400, error.code())),
            errors: vec![cause(error.code(), "", error.message())],
            diagnostics: vec![texts.tell(error)],
            ..Self::default()
        }
    }
}

fn status(code: u16, reason: &str) -> Json {
    json!({"code": code, "reason": reason})
}

fn cause(reason: &str, field: &str, message: &str) -> Json {
    json!({"reason": reason, "field": field, "message": message})
}

/// What one rule did for one object.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Use {
    #[serde(flatten)]
    rule: Written,
    runs: usize,
    failures: usize,
    cost: u64,
    highest_cost: u64,
}
