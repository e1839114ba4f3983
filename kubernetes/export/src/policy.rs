//! Policies and their bindings: their variables, their names, and which kinds share one.

use std::collections::BTreeSet;

use kcel_admission::{GROUP, with_patch_types};
use kcel_blocks::embedded::admission;
use kcel_blocks::scope::variables_read;
use kcel_lower::{Lowered, Op, Refusal, Rewrite, Target, Term, fresh};
use kcel_openapi::{CelType, Schema};
use kcel_runtime::Environment;
use kcel_value::{Release, Type};
use serde_json::{Value as Json, json};

use crate::limits::{Measured, Sizes};
use crate::notes::{Notes, Spot};

/// What one policy is for. A binding has one action, and the object of a delete or a scale is another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Purpose {
    Checks { of: Request, warns: bool },
    Defaults,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Request {
    Write,
    Scale,
    Delete,
}

/// A policy without its name.
#[derive(Debug)]
pub(crate) struct Draft {
    purpose: Purpose,
    /// Its `spec`, less `matchConstraints`.
    spec: Json,
    resource_rules: Vec<Json>,
}

/// What the expressions of one policy see.
pub(crate) struct Scope<'s> {
    release: Release,
    rewrites: &'s [Rewrite],
    schema: Option<&'s Schema>,
    libraries: Environment,
    pub declared: admission::Scope,
    /// Each with its term and its text.
    variables: Vec<(String, Term, String)>,
}

impl<'s> Scope<'s> {
    /// `schema` is that of `object`, if there is only one.
    pub fn new(
        release: Release,
        rewrites: &'s [Rewrite],
        schema: Option<&'s Schema>,
        has_params: bool,
    ) -> Self {
        let (libraries, variables) =
            (kcel_libs::environment_for_new_rules(release, false), Vec::new());
        Self {
            release,
            rewrites,
            schema,
            libraries,
            declared: admission::Scope::new(has_params),
            variables,
        }
    }

    pub fn mutating(self) -> Self {
        Self { libraries: with_patch_types(self.libraries), ..self }
    }

    pub fn release(&self) -> Release {
        self.release
    }

    pub fn environment(&self) -> Environment {
        self.declared.environment(&self.libraries)
    }

    pub fn target<T>(&self, run: impl FnOnce(Target<'_>) -> T) -> T {
        let (environment, hints) = (&self.environment(), &Sizes(self.schema));
        run(Target {
            release: self.release,
            environment,
            hints,
            budget: u64::MAX,
            rewrites: self.rewrites,
        })
    }

    pub fn lower(&self, term: &Term, wanted: Option<&Type>) -> Result<Lowered, Refusal> {
        self.target(|target| target.lower(term, wanted))
    }

    /// `term` is what `text` was made from, before any variable was hoisted. Those have a limit each.
    pub fn advise(&self, text: &str, term: &Term, spot: &Spot, notes: &mut Notes<'_>) {
        let typed = self.schema.and_then(|schema| CelType::of(schema, true));
        let typed =
            typed.map(|it| admission::Scope { object: it.ty.clone(), ..self.declared.clone() });
        let environments = &Vec::from_iter(
            typed.iter().chain([&self.declared]).map(|it| it.environment(&self.libraries)),
        );
        let read = self
            .variables
            .iter()
            .filter(|(name, ..)| variables_read(text).any(|it| it == Some(name)));
        for text in read.map(|(.., text)| &**text).chain([text]) {
            Measured { text, term, environments, sizes: Sizes(self.schema), at: &[] }
                .advise(spot, notes);
        }
    }

    /// Makes a variable of the policy of each variable that is the same for the whole object. Any other
    /// reads a loop's variable, and so does not compile by itself.
    pub fn hoist(&mut self, term: &Term) -> Term {
        term.map(&mut |node| {
            let (Op::Named(name), [value]) = (node.op(), node.operands()) else { return None };
            if self.variables.iter().all(|(_, known, _)| known != value) {
                let lowered = self.lower(value, None).ok().filter(|_| !value.is_path())?;
                let name =
                    fresh(name, |name| self.variables.iter().any(|(taken, ..)| taken == name));
                self.declared.define(&name, Some(lowered.checked.result_type()));
                self.variables.push((name, value.clone(), lowered.text));
            }
            let (name, ..) = self.variables.iter().find(|(_, known, _)| known == value)?;
            Some(Term::new(Op::Select(name.clone()), vec![Term::ident("variables")]))
        })
    }

    /// `None` if it has no validations or mutations, which are the `entries`.
    pub fn finish(
        self,
        purpose: Purpose,
        entries: Vec<Json>,
        resource_rules: Vec<Json>,
    ) -> Option<Draft> {
        entries.first()?;
        let mut text = Json::from(entries.clone()).to_string();
        let mut variables = Vec::new();
        for (name, _, expression) in self.variables.into_iter().rev() {
            if variables_read(&text).any(|read| read == Some(&name)) {
                text += &format!(" {expression}");
                variables.insert(0, json!({"name": name, "expression": expression}));
            }
        }
        let mut spec = match purpose {
            Purpose::Defaults => json!({"mutations": entries, "reinvocationPolicy": "Never"}),
            Purpose::Checks { .. } => json!({"validations": entries}),
        };
        spec["failurePolicy"] = "Fail".into();
        if !variables.is_empty() {
            spec["variables"] = variables.into();
        }
        Some(Draft { purpose, spec, resource_rules })
    }
}

/// The policies that one document becomes, each with its binding. Kinds with the same rules share one.
pub(crate) fn documents(
    name: &str,
    drafts: Vec<Draft>,
    taken: &mut BTreeSet<String>,
) -> Vec<[Json; 2]> {
    let mut shared: Vec<Draft> = Vec::new();
    for draft in drafts {
        match shared.iter_mut().find(|it| (it.purpose, &it.spec) == (draft.purpose, &draft.spec)) {
            Some(same) => draft
                .resource_rules
                .into_iter()
                .for_each(|rule| add_rule(&mut same.resource_rules, rule)),
            None => shared.push(draft),
        }
    }
    let documents = shared.iter().map(|Draft { purpose, spec, resource_rules }| {
        let is_alone = shared.iter().filter(|it| it.purpose == *purpose).count() == 1;
        let resource = resource_rules[0]["resources"][0].as_str().and_then(|it| it.split('/').next());
        let parts = [Some(name), resource.filter(|_| !is_alone)].into_iter().flatten().chain(purpose.suffixes());
        let wanted = parts.collect::<Vec<_>>().join("-");
        let mut numbered = [wanted.clone()].into_iter().chain((2..).map(|number| format!("{wanted}-{number}")));
        let name = numbered.find(|name| taken.insert(name.clone())).unwrap_or_default();

        let (mut spec, mut binding) = (spec.clone(), json!({"policyName": name}));
        // A rule set is for the versions that it names, and not for what converts to them.
        spec["matchConstraints"] = json!({"matchPolicy": "Exact", "resourceRules": resource_rules});
        let mut kind = "MutatingAdmissionPolicy";
        if let Purpose::Checks { warns, .. } = purpose {
            kind = "ValidatingAdmissionPolicy";
            binding["validationActions"] = json!([if *warns { "Warn" } else { "Deny" }]);
        }
        [(kind.to_owned(), spec), (format!("{kind}Binding"), binding)].map(|(kind, spec)| {
            json!({"apiVersion": format!("{GROUP}/v1"), "kind": kind, "metadata": {"name": name}, "spec": spec})
        })
    });
    documents.collect()
}

impl Purpose {
    fn suffixes<'s>(self) -> impl Iterator<Item = &'s str> {
        let suffixes = match self {
            Self::Defaults => [Some("defaults"), None],
            Self::Checks { of, warns } => {
                let request = [(Request::Scale, "scale"), (Request::Delete, "delete")]
                    .into_iter()
                    .find(|it| it.0 == of);
                [request.map(|it| it.1), warns.then_some("warnings")]
            }
        };
        suffixes.into_iter().flatten()
    }
}

/// Widens a rule that differs from this one in a single list, if there is one.
fn add_rule(rules: &mut Vec<Json>, rule: Json) {
    for key in ["apiVersions", "resources"] {
        let others = ["apiGroups", "apiVersions", "operations", "resources"]
            .into_iter()
            .filter(|it| *it != key);
        let near =
            rules.iter_mut().find(|known| others.clone().all(|other| known[other] == rule[other]));
        if let Some((all, added)) =
            near.and_then(|it| it[key].as_array_mut()).zip(rule[key].as_array())
        {
            let added = Vec::from_iter(added.iter().filter(|it| !all.contains(it)).cloned());
            return all.extend(added);
        }
    }
    rules.push(rule);
}
