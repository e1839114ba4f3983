//! From a document to a policy, refusing what the server refuses on create.

use std::collections::{BTreeSet, HashSet};

use kcel_libs::{Tracer, names};
use kcel_parser::ExprKind;
use kcel_parser::operators::ADD;
use kcel_rules::embedded::admission::{Input, Scope};
use kcel_rules::embedded::{self, Refusal};
use kcel_runtime::Environment;
use kcel_status::{Behaviour, Cause, Finding, Path, Shown, Status};
use kcel_value::{Layout, LayoutKind, Release, ScopedMap, Type, escape};
use serde_json::Value as Json;

use super::spec::{self, AuditAnnotation, Named, Spec};
use super::{Expression, INVALID, Mutation, PatchType, Policy, Validation};
use crate::kinds::Phase;
use crate::mutate::language::{JSON_PATCH, OBJECT, noting_origins, with_patch_types};
use crate::problem::{Problems, read_spec};

const UNTYPED: &str =
    "objects are untyped here: compare the value with `== true`, or convert it with `string()`";

const MAX_CONDITIONS: usize = 64;
const MAX_ANNOTATIONS: usize = 20;
const MAX_ANNOTATION_EXPRESSION_BYTES: usize = 5 << 10;

static STATUSES: [Status; 3] = [
    Status { code: 403, reason: "Forbidden" },
    INVALID,
    Status { code: 413, reason: "RequestEntityTooLarge" },
];

impl Policy {
    /// Compiles a policy against `libraries`. Its metadata is left for the schema to judge.
    pub fn compile(
        document: &Json,
        source: usize,
        libraries: &Environment,
        release: Release,
    ) -> Result<Self, Vec<Cause>> {
        let (name, spec) = read_spec::<Spec>(document, "")?;
        let phase = Phase::of(document);
        let noting = (phase == Phase::Mutating).then(|| noting_origins(libraries.clone()));
        let libraries = noting.as_ref().unwrap_or(libraries);
        let scope = Scope::new(spec.param_kind.is_some());
        let mut compiler = Compiler { libraries, scope, problems: Problems::new(release) };

        check_frame(&spec, phase, &mut compiler.problems);
        // On create the server declares no `variables` for match conditions.
        let conditions = compiler.conditions(&spec.match_conditions);
        let variables = compiler.variables(&spec.variables);
        let mut mutations = Vec::new();
        if phase == Phase::Mutating {
            mutations = compiler.mutations(&spec.mutations);
            let (path, given) = (at("reinvocationPolicy"), &spec.reinvocation_policy);
            if compiler.problems.require(path.clone(), !given.is_empty(), "") {
                compiler.problems.one_of(path, Some(given), &["IfNeeded", "Never"]);
            }
        } else {
            let has_effect = !spec.validations.is_empty() || !spec.audit_annotations.is_empty();
            for field in ["validations", "auditAnnotations"] {
                let detail = "validations or auditAnnotations must contain at least one item";
                compiler.problems.require(at(field), has_effect, detail);
            }
        }
        let validations = compiler.validations(&spec.validations);
        let annotations = compiler.annotations(&name, &spec.audit_annotations);

        let names: BTreeSet<&str> = variables.iter().map(|(name, _)| name.as_str()).collect();
        let messages = validations.iter().filter_map(|one| one.message_expression.as_ref());
        let mut policy = Self {
            name,
            source,
            phase,
            constraints: spec.match_constraints.unwrap_or_default(),
            param_kind: spec.param_kind,
            ignores_errors: spec.failure_policy.as_deref() == Some("Ignore"),
            conditions,
            layout: Layout::new(LayoutKind::Plain, names),
            message_weight: messages
                .map(message_weight)
                .try_fold(0, |sum: u64, weight| sum.checked_add(weight?)),
            variables,
            validations,
            annotations,
            mutations,
            reinvokes: spec.reinvocation_policy == "IfNeeded",
            reads: Default::default(),
        };
        policy.reads = Input::ALL.map(|input| {
            policy.expressions().any(|expression| expression.program.uses_variable(input as usize))
        });
        compiler.problems.finish(policy)
    }
}

fn at(field: &str) -> Path {
    Path::of(&["spec", field])
}

/// The parts that hold no expression.
fn check_frame(spec: &Spec, phase: Phase, problems: &mut Problems) {
    problems.one_of(at("failurePolicy"), spec.failure_policy.as_deref(), &["Fail", "Ignore"]);
    if let Some(kind) = &spec.param_kind {
        kind.check(&at("paramKind"), problems);
    }
    let path = at("matchConstraints");
    problems.require(path.clone(), spec.match_constraints.is_some(), "");
    if let Some(constraints) = &spec.match_constraints {
        constraints.check(&path, problems);
        problems.require(path.field("resourceRules"), !constraints.resource_rules.is_empty(), "");
        if phase == Phase::Mutating {
            constraints.check_mutable(&path, problems);
        }
    }
}

/// A bound on a message's cost for each byte of input, if it only joins strings of the documents.
///
/// No value in it is longer than all its nodes' together, and joining costs a tenth of the length.
fn message_weight(message: &Expression) -> Option<u64> {
    let documents = [Input::Object, Input::OldObject].map(Input::name);
    let mut nodes: u64 = 0;
    for node in message.checked.root().walk() {
        nodes += match &node.kind {
            ExprKind::Literal(_) | ExprKind::Select(_) => 1,
            ExprKind::Ident(name) if documents.contains(&name.as_str()) => 1,
            ExprKind::Call(call) if call.function == ADD || call.function == "string" => 1,
            _ => return None,
        };
    }
    // A literal counts as input too, and `string` makes at most 32 bytes of a number.
    Some(nodes * nodes * (1 + message.text.len() as u64 / Policy::LEAST_INPUT_BYTES))
}

struct Compiler<'e> {
    libraries: &'e Environment,
    scope: Scope,
    problems: Problems,
}

impl Compiler<'_> {
    fn conditions(&mut self, conditions: &[Named]) -> Vec<Expression> {
        let path = at("matchConditions");
        if conditions.len() > MAX_CONDITIONS {
            let limit = MAX_CONDITIONS as i64;
            self.problems.add(Cause::too_many(path.clone(), conditions.len(), limit));
        }
        let (environment, mut seen) = (self.scope.environment(self.libraries), HashSet::new());
        let mut compiled = Vec::new();
        for (index, Named { name, expression }) in conditions.iter().enumerate() {
            let [at_name, at] = ["name", "expression"].map(|field| path.index(index).field(field));
            compiled.extend(self.trimmed(&environment, at, expression, Type::Bool));
            if self.problems.require(at_name.clone(), !name.is_empty(), "") {
                self.problems.name(&at_name, name, names::qualified_name);
                self.problems.unique(at_name, name, &mut seen);
            }
        }
        compiled
    }

    fn variables(&mut self, variables: &[Named]) -> Vec<(String, Expression)> {
        let mut compiled = Vec::new();
        for (index, Named { name, expression }) in variables.iter().enumerate() {
            let path = at("variables").index(index);
            let [at_name, at] = ["name", "expression"].map(|field| path.field(field));
            if self.problems.require(
                at_name.clone(),
                !name.trim().is_empty(),
                "name is not specified",
            ) && !is_identifier(name)
            {
                let detail = match Behaviour::of(self.problems.release).plain_wording {
                    true => "must be a valid CEL identifier",
                    false => "name is not a valid CEL identifier",
                };
                self.problems.add(Cause::invalid(at_name, name.as_str(), detail));
            }
            self.scope.variables.get_or_insert_default();
            if self.is_specified(&at, expression, "expression") {
                let environment = self.scope.environment(self.libraries);
                let found = self.expression(&environment, at, expression, &[]);
                self.scope.define(name, found.as_ref().map(|one| one.checked.result_type()));
                compiled.extend(found.map(|one| (name.clone(), one)));
            }
        }
        compiled
    }

    fn validations(&mut self, validations: &[spec::Validation]) -> Vec<Validation> {
        let for_tests = self.scope.environment(self.libraries);
        let for_messages =
            Scope { has_authorizer: false, ..self.scope.clone() }.environment(self.libraries);
        let mut compiled = Vec::new();
        for (index, validation) in validations.iter().enumerate() {
            let path = at("validations").index(index);
            let spec::Validation { expression: text, message, message_expression, reason } =
                validation;
            let expression =
                self.is_specified(&path.field("expression"), text, "expression").then(|| {
                    self.expression(&for_tests, path.field("expression"), text, &[Type::Bool])
                });
            let at_message = path.field("messageExpression");
            let message_expression =
                self.is_given(&at_message, message_expression, "").then(|| {
                    self.expression(&for_messages, at_message, message_expression, &[Type::String])
                });
            if self.is_given(
                &path.field("message"),
                message,
                &Behaviour::of(self.problems.release).subject("message"),
            ) && message.trim().contains(['\n', '\r'])
            {
                let detail = Behaviour::of(self.problems.release).subject("message")
                    + "must not contain line breaks";
                self.problems.add(Cause::invalid(path.field("message"), message.as_str(), detail));
            }
            let reason = reason.as_deref();
            self.problems.one_of(path.field("reason"), reason, &STATUSES.map(|one| one.reason));
            compiled.extend(expression.flatten().map(|expression| Validation {
                expression,
                message: message.trim().to_owned(),
                message_expression: message_expression.flatten(),
                status: STATUSES.iter().find(|one| Some(one.reason) == reason).unwrap_or(&INVALID),
            }));
        }
        compiled
    }

    fn annotations(&mut self, policy: &str, all: &[AuditAnnotation]) -> Vec<(String, Expression)> {
        let path = at("auditAnnotations");
        if all.len() > MAX_ANNOTATIONS {
            let dump = Shown::Verbatim(serde_json::to_string(all).unwrap_or_default());
            let detail = format!("must not have more than {MAX_ANNOTATIONS} auditAnnotations");
            self.problems.add(Cause::invalid(path.clone(), dump, detail));
        }
        let (environment, mut seen) = (self.scope.environment(self.libraries), HashSet::new());
        let mut compiled = Vec::new();
        for (index, AuditAnnotation { key, value_expression: text }) in all.iter().enumerate() {
            let [at_key, at] =
                ["key", "valueExpression"].map(|field| path.index(index).field(field));
            if policy.is_empty() {
                let detail = "requires metadata.name be non-empty";
                self.problems.add(Cause::invalid(at_key.clone(), key.as_str(), detail));
            } else {
                self.problems.name(&at_key, &format!("{policy}/{key}"), names::qualified_name);
            }
            let too_long =
                format!("must not exceed {MAX_ANNOTATION_EXPRESSION_BYTES} bytes in length");
            let fits = text.trim().len() <= MAX_ANNOTATION_EXPRESSION_BYTES;
            if self.is_specified(&at, text, "valueExpression")
                && self.problems.require(at.clone(), fits, &too_long)
            {
                let found = self.expression(&environment, at, text, &[Type::String, Type::Null]);
                compiled.extend(found.map(|one| (key.clone(), one)));
            }
            self.problems.unique(at_key, key, &mut seen);
        }
        compiled
    }

    fn mutations(&mut self, mutations: &[spec::Mutation]) -> Vec<Mutation> {
        let detail = "mutations must contain at least one item";
        self.problems.require(at("mutations"), !mutations.is_empty(), detail);
        self.scope.variables.get_or_insert_default();
        let environment = with_patch_types(self.scope.environment(self.libraries));
        let mutations = mutations.iter().enumerate();
        mutations
            .filter_map(|(index, it)| {
                self.mutation(&environment, &at("mutations").index(index), it)
            })
            .collect()
    }

    fn mutation(
        &mut self,
        environment: &Environment,
        path: &Path,
        mutation: &spec::Mutation,
    ) -> Option<Mutation> {
        let apply = ("applyConfiguration", &mutation.apply_configuration);
        let (json, name) = (("jsonPatch", &mutation.json_patch), mutation.patch_type.as_str());
        let named = |name| Type::object_of(name, ScopedMap::default());
        let (patch_type, result, (field, patch), (other_field, other)) = match name {
            "ApplyConfiguration" => (PatchType::Apply, named(OBJECT), apply, json),
            "JSONPatch" => (PatchType::Json, Type::list(named(JSON_PATCH)), json, apply),
            _ => {
                let at = path.field("patchType");
                if self.problems.require(at.clone(), !name.is_empty(), "") {
                    self.problems.one_of(at, Some(name), &["ApplyConfiguration", "JSONPatch"]);
                }
                return None;
            }
        };
        let detail = format!("must be specified when patchType is {name}");
        self.problems.require(path.field(field), patch.is_some(), &detail);
        let at = path.field(field).field("expression");
        let expression = patch
            .as_ref()
            .and_then(|patch| self.trimmed(environment, at, &patch.expression, result));
        if other.is_some() {
            let detail = format!("must not be specified when patchType is {name}");
            let shown = format!("{{{other_field}}}");
            self.problems.add(Cause::invalid(path.field(other_field), shown, detail));
        }
        Some(Mutation { patch_type, expression: expression? })
    }

    /// One that is checked trimmed, and quoted in errors as it is written.
    fn trimmed(
        &mut self,
        environment: &Environment,
        path: Path,
        text: &str,
        wanted: Type,
    ) -> Option<Expression> {
        self.problems.require(path.clone(), !text.trim().is_empty(), "").then_some(())?;
        let found = self.expression(environment, path, text.trim(), &[wanted])?;
        Some(Expression { text: text.to_owned(), ..found })
    }

    /// For a text that must be there.
    fn is_specified(&mut self, path: &Path, text: &str, field: &str) -> bool {
        let detail = format!("{field} is not specified");
        self.problems.require(path.clone(), !text.trim().is_empty(), &detail)
    }

    /// For a text that may be absent, but not blank.
    fn is_given(&mut self, path: &Path, text: &str, subject: &str) -> bool {
        if !text.is_empty() && text.trim().is_empty() {
            self.problems.add(Cause::invalid(
                path.clone(),
                text,
                format!("{subject}must be non-empty if specified"),
            ));
        }
        !text.trim().is_empty()
    }

    fn expression(
        &mut self,
        environment: &Environment,
        path: Path,
        text: &str,
        wanted: &[Type],
    ) -> Option<Expression> {
        match embedded::compile(environment, text, wanted) {
            Ok((checked, program)) => {
                let tracer = Tracer::new(environment);
                Some(Expression {
                    path,
                    text: text.to_owned(),
                    checked,
                    program,
                    tracer,
                    info: Default::default(),
                })
            }
            Err(refusal) => {
                let cause = refusal.cause(path.clone(), text, self.problems.release);
                let finding = match &refusal {
                    Refusal::Uncompiled(issues) => Some(Finding::of_issues(&path, issues)),
                    Refusal::Mistyped(_, found) => {
                        let mut finding =
                            Finding::at(path.clone(), format!("{path}: {}", cause.detail));
                        let is_scalar = matches!(wanted[0], Type::Bool | Type::String);
                        finding
                            .help
                            .extend((*found == Type::Dyn && is_scalar).then(|| UNTYPED.to_owned()));
                        Some(finding)
                    }
                    _ => None,
                };
                self.problems.add(finding.into_iter().fold(cause, Cause::worded));
                None
            }
        }
    }
}

fn is_identifier(name: &str) -> bool {
    !name.starts_with(|first: char| first.is_ascii_digit())
        && name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_')
        && !escape::is_reserved(name)
}
