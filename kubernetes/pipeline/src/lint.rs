//! Whether the server would accept a document that holds rules.

use kcel_admission::{Binding, Estimate, GROUP, Phase, Policy, PolicyKind, Resources, TypeWarning};
use kcel_document::json::{Header, parse_serde};
use kcel_lint::{Options, RuleCost, SchemaCost};
use kcel_rules::NotFound;
use kcel_runtime::RULE_COST_LIMIT;
use kcel_status::{Cause, Finding, Mark, Path, Reason, UnknownFields, Verdict};
use kcel_value::{Arena, Release};
use serde_json::{Value as Json, json};

use crate::answer::{Answer, Note};
use crate::diagnostic::Severity;
use crate::dispatch::{Judged, bad_request, read_type};
use crate::load::Role;
use crate::stages::{Pipeline, Stage};
use crate::validator::Validator;

#[derive(Clone, Debug)]
pub struct Lint {
    pub answer: Answer,
    pub costs: Vec<SchemaCost>,
}

#[derive(Clone, Debug)]
pub struct OldestRelease {
    pub release: Release,
    pub newest: Release,
    /// What the release before it refuses or ignores.
    pub needs: Vec<Note>,
}

impl Validator {
    /// A document that holds no rules is skipped. `old` is the stored CRD of an update.
    pub fn lint(&self, json: &str, old: Option<&str>, unknown_fields: UnknownFields) -> Lint {
        let ((verdict, kind), costs) = match read_type(json) {
            Ok(header) => match Role::holding_rules(&header) {
                Some(role) => self.lint_rules(role, &header, json, old, unknown_fields),
                None => ((Verdict { skipped: true, ..Verdict::default() }, None), Vec::new()),
            },
            Err(message) => ((bad_request(message), None), Vec::new()),
        };
        Lint { answer: self.word(verdict, kind), costs }
    }

    /// `None` if no release accepts the CRD and honours all of it, or if it is no CRD.
    pub fn oldest_release(&self, json: &str) -> Option<OldestRelease> {
        Role::holding_rules(&read_type(json).ok()?).filter(|&role| role == Role::Crd)?;
        let oldest = kcel_lint::oldest_release(json, self.lint_options(UnknownFields::Ignore))?;
        Some(OldestRelease {
            release: oldest.release,
            newest: oldest.newest,
            needs: self.notes(Severity::Advice, oldest.needs, None),
        })
    }

    #[cold]
    pub(crate) fn lint_rules(
        &self,
        role: Role,
        header: &Header<'_>,
        json: &str,
        old: Option<&str>,
        fields: UnknownFields,
    ) -> (Judged<'_>, Vec<SchemaCost>) {
        let (verdict, costs) = match role {
            Role::Crd => match old {
                Some(old) => kcel_lint::lint_update(json, old, self.lint_options(fields)),
                None => kcel_lint::lint(json, self.lint_options(fields)),
            }
            .into_verdict(),
            Role::RuleSet => match parse_serde(json) {
                Ok(json) => {
                    kcel_lint::lint_rule_set(&json, &self.catalogue, &self.rule_sets).into_verdict()
                }
                Err(error) => (bad_request(format!("invalid JSON: {error}")), Vec::new()),
            },
            _ => {
                let ((mut verdict, kind), policy) = self.lint_policy(header, json, fields);
                let Some(policy) = policy else { return ((verdict, kind), Vec::new()) };
                let advice =
                    policy.type_advice(&self.libraries(true), &self.catalogue, &verdict.warnings);
                verdict.advice.extend(advice);
                return ((verdict, kind), self.policy_costs(&policy));
            }
        };
        ((verdict, None), costs)
    }

    pub(crate) fn lint_options(&self, unknown_fields: UnknownFields) -> Options<'_> {
        let functions = Some(self.catalogue.functions());
        Options { release: self.release(), extensions: self.extensions, unknown_fields, functions }
    }

    /// What the server refuses in a new policy or binding, and as warnings what a policy's status
    /// would report. A policy that compiles comes with it.
    pub(crate) fn lint_policy(
        &self,
        header: &Header<'_>,
        body: &str,
        unknown_fields: UnknownFields,
    ) -> (Judged<'_>, Option<Policy>) {
        let role = PolicyKind::named(&header.kind);
        let decoded = match role.map(|role| role.phase) {
            Some(Phase::Mutating) => self.decode_mutating(header, body, unknown_fields),
            _ => self.decode_policy(header, body, unknown_fields),
        };
        let ((mut verdict, kind), Some(json)) = decoded else { return (decoded.0, None) };

        let (release, resources) = (self.release(), Resources::of(&self.catalogue));
        let (libraries, mut compiled) = (self.libraries(true), None);
        let unknown = match role.is_some_and(|role| !role.is_binding) {
            true => Policy::compile(&json, 0, &libraries, release).map(|policy| {
                policy.kinds(&self.catalogue).for_each(|(group, kind)| self.rely_on(group, kind));
                let warnings = policy.type_warnings(&libraries, &self.catalogue);
                verdict.warnings.extend(warnings.iter().map(warning));
                resources.unknown_in_policy(compiled.insert(policy))
            }),
            false => Binding::read(&json, 0, release)
                .map(|binding| resources.unknown_in_binding(&binding)),
        };
        match unknown {
            Ok(unknown) => verdict.advice.extend(unknown),
            Err(causes) if causes.iter().any(is_unreadable) => verdict.causes = causes,
            Err(mut causes) => {
                causes.iter_mut().for_each(|cause| cause.reword(release));
                verdict.causes.extend(causes);
            }
        }
        ((verdict, kind), compiled)
    }

    fn policy_costs(&self, policy: &Policy) -> Vec<SchemaCost> {
        let rule = |Estimate { path, text, cost }| {
            let field = path.to_string();
            let at = field.trim_start_matches("spec.").split('.').next().unwrap_or_default();
            RuleCost {
                at: at.to_owned(),
                is_message: field.ends_with("messageExpression"),
                path,
                expression: text,
                estimate: cost,
                cardinality: 1,
                total: cost,
                remedy: None,
                budget: Some(RULE_COST_LIMIT),
            }
        };
        let kinds = policy.estimates(&self.libraries(true), &self.catalogue).into_iter();
        let costs = kinds.map(|(kind, estimates)| {
            let rules: Vec<_> = estimates.into_iter().map(rule).collect();
            let total = rules.iter().map(|rule| rule.total).fold(0, u64::saturating_add);
            let budget = Some(Policy::BUDGET);
            SchemaCost { versions: vec![kind], rules, total, budget, ..SchemaCost::default() }
        });
        costs.collect()
    }

    /// What the kind's schema says of it, and the document as it is stored unless it cannot be read.
    fn decode_policy(
        &self,
        header: &Header<'_>,
        body: &str,
        unknown_fields: UnknownFields,
    ) -> (Judged<'_>, Option<Json>) {
        let kind = match self.catalogue.find(&header.api_version, &header.kind) {
            Ok(kind) => Some(kind),
            Err(NotFound::Kind) => None,
            Err(other) => return ((Verdict::refusal(other.cause()), None), None),
        };
        let (mut verdict, arena) = (Verdict::default(), &Arena::new());
        let request = kcel_status::Request { unknown_fields, ..Default::default() };
        Pipeline::of_kind(Stage::ALL, kind, arena).run(body, &request, &mut verdict);
        // What the published schema only advises on is checked properly later.
        verdict.advice.clear();
        if verdict.causes.iter().any(is_unreadable) {
            return ((verdict, kind), None);
        }
        let pruned = kind.and_then(|kind| kind.as_stored(body, "").ok());
        match parse_serde(pruned.as_deref().unwrap_or(body)) {
            Ok(json) => ((verdict, kind), Some(json)),
            Err(error) => ((bad_request(format!("invalid JSON: {error}")), None), None),
        }
    }

    /// The same for the mutating kinds, whose versions are read alike under any release.
    fn decode_mutating(
        &self,
        header: &Header<'_>,
        body: &str,
        unknown_fields: UnknownFields,
    ) -> (Judged<'_>, Option<Json>) {
        let read =
            self.advice_on_version(header).map_err(|cause| vec![*cause]).and_then(|advice| {
                let invalid = |error| bad_request(format!("invalid JSON: {error}")).causes;
                let document = parse_serde(body).map_err(invalid)?;
                Ok((kcel_admission::read_strays(&document, &header.kind, unknown_fields)?, advice))
            });
        let ((json, warnings), advice) = match read {
            Ok(read) => read,
            Err(causes) => return ((Verdict { causes, ..Verdict::default() }, None), None),
        };
        // The kinds of this group check their metadata alike.
        let (api_version, kind) = (format!("{GROUP}/v1"), "ValidatingAdmissionPolicyBinding");
        let alike = json!({"apiVersion": api_version, "kind": kind, "metadata": json["metadata"]});
        let header =
            Header { api_version: api_version.into(), kind: kind.into(), ..Header::default() };
        let ((mut verdict, _), _) = self.decode_policy(&header, &alike.to_string(), unknown_fields);
        verdict.warnings.splice(..0, warnings);
        verdict.advice.extend(advice);
        ((verdict, None), Some(json))
    }

    /// For a mutating policy or binding: whether the release would serve it as it comes.
    pub(crate) fn advice_on_version(
        &self,
        header: &Header<'_>,
    ) -> Result<Option<Finding>, Box<Cause>> {
        let (version, known) = (header.group_version().1, Phase::mutating_versions());
        if !known.contains(&version) {
            let (kind, version) = (header.kind.to_string(), version.to_owned());
            let served = known.map(str::to_owned).into();
            return Err(NotFound::Version { kind, version, served }.cause().into());
        }
        let mark = Mark::Value(Path::of(&["apiVersion"]));
        let why = Phase::why_unserved(version, self.release());
        Ok(why.map(|why| Finding::new("needs-release", mark, why)))
    }
}

fn is_unreadable(cause: &Cause) -> bool {
    cause.reason == Reason::BadRequest
}

fn warning(TypeWarning { path, kind, issues }: &TypeWarning) -> Finding {
    let first = issues.iter().next().map_or("", |issue| &issue.message);
    Finding { text: format!("{path}: {kind}: {first}"), ..Finding::of_issues(path, issues) }
}
