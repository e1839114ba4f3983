//! What plans share: a definition is compiled once for each type and set of inputs, and a rule once
//! for each shape of `self`.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use kcel_openapi::decode::metadata::OBJECT_META;
use kcel_openapi::{CelType, Rule, Schema};
use kcel_runtime::Joined;
use kcel_value::{Release, Type};

use super::{Plan, Reach, Site};
use crate::block::{Block, NamedBlock};
use crate::compile::{CompiledRule, sources};
use crate::host::HostFunctions;
use crate::scope::{Frame, RuleScope, Source};

/// Nothing is compiled under its locks, so of two threads that race, one's work is dropped.
pub struct Planner {
    pub release: Release,
    pub functions: HostFunctions,
    /// By the address of the definition's block, which each of them keeps alive.
    instances: Mutex<HashMap<usize, Vec<Arc<Plan>>>>,
    compiled: Mutex<HashMap<RuleKey, Arc<CompiledRule>>>,
    /// By the addresses of the rules, which are all in `compiled`.
    joined: Mutex<HashMap<Vec<usize>, Option<Arc<Joined>>>>,
}

/// What a rule that reads no variable compiles to depends on.
struct RuleKey {
    fingerprint: u64,
    release: Release,
    wording: bool,
    rule: Arc<Rule>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Planner {
    pub fn new(release: Release, functions: &HostFunctions) -> Self {
        let (instances, compiled, joined) = Default::default();
        Self { release, functions: functions.clone(), instances, compiled, joined }
    }

    /// The rules that are written in a schema, if it has any.
    pub fn schema_rules(&self, schema: &Schema, is_resource: bool) -> Option<Plan> {
        let block = Block::of_schema(schema)?;
        let scope =
            RuleScope::new(self.release, CelType::dynamic()).with_functions(&self.functions);
        Some(Plan::root(block, Arc::new(schema.clone()), CelType::of(schema, is_resource), scope))
    }

    /// No cluster runs rule sets, so an old release need not take their libraries away.
    pub fn rule_set_scope(&self) -> RuleScope {
        RuleScope::new(self.release.max(Release::DEFAULT), CelType::dynamic())
            .with_functions(&self.functions)
    }

    /// Rule sets for a kind. They see all of its metadata, where a CRD's own rules see only the name.
    pub fn rule_sets(
        &self,
        blocks: &[Arc<Block>],
        schema: &Schema,
        scope: &RuleScope,
    ) -> Vec<Plan> {
        static METADATA: LazyLock<Arc<Schema>> = LazyLock::new(|| OBJECT_META.schema("").into());
        if blocks.is_empty() {
            return Vec::new();
        }
        let mut schema = Schema { named: None, ..schema.clone() };
        for name in ["apiVersion", "kind"] {
            Arc::make_mut(schema.properties.entry(name.into()).or_default()).type_name =
                "string".into();
        }
        schema.properties.insert("metadata".into(), METADATA.clone());
        let (self_type, schema) = (CelType::of(&schema, true), Arc::new(schema));
        let plan = |block: &Arc<Block>| {
            Plan::root(block.clone(), schema.clone(), self_type.clone(), scope.clone())
        };
        blocks.iter().map(plan).collect()
    }

    /// A definition that has inputs, for a use at `site`.
    pub(super) fn instance(
        &self,
        definition: &NamedBlock,
        site: &Site,
        arguments: Option<&Arc<Frame>>,
        caller: &RuleScope,
    ) -> Arc<Plan> {
        let given = arguments.into_iter().flat_map(|frame| {
            frame.variables.iter().enumerate().map(|(at, one)| (&*one.name, frame.type_at(at)))
        });
        let given: Vec<_> = given.collect();
        let mut instances = lock(&self.instances);
        let instances = instances.entry(Arc::as_ptr(&definition.block).addr()).or_default();
        let fits = |plan: &&Arc<Plan>| {
            let takes = |frame: &Arc<Frame>| {
                given.iter().enumerate().all(|(at, (_, ty))| same_type(ty, &frame.type_at(at)))
            };
            same_schema(&plan.site.schema, &site.schema)
                && plan.site.key == site.key
                && plan.inputs().is_none_or(takes)
        };
        instances.iter().find(fits).cloned().unwrap_or_else(|| {
            let mut scope = caller.without_variables();
            scope.add(given.iter().map(|(name, ty)| (*name, Source::Input(ty.clone()))), false);
            let plan =
                Arc::new(Plan::new(definition.block.clone(), Reach::Here, site.clone(), scope));
            instances.push(plan.clone());
            plan
        })
    }

    /// Generated CRDs repeat a rule wherever its Go type is used.
    pub(super) fn compile(
        &self,
        scope: &RuleScope,
        rule: &Arc<Rule>,
        wording: bool,
    ) -> Arc<CompiledRule> {
        let compile = || Arc::new(scope.compile_with(rule, wording));
        if rule.extensions && sources(rule).iter().any(|source| source.contains("variables")) {
            return compile();
        }
        let (fingerprint, release) = (scope.self_type().fingerprint, scope.release());
        let key = RuleKey { fingerprint, release, wording, rule: rule.clone() };
        let known = lock(&self.compiled).get(&key).cloned();
        known.unwrap_or_else(|| match compile() {
            // An error names the type.
            failed if failed.error.is_some() => failed,
            compiled => lock(&self.compiled).entry(key).or_insert(compiled).clone(),
        })
    }

    /// Rules as one program.
    pub(super) fn join(
        &self,
        rules: &[&Arc<CompiledRule>],
        plan: impl FnOnce() -> Option<Joined>,
    ) -> Option<Arc<Joined>> {
        // One that only its block holds has no address to be remembered by.
        if rules.iter().any(|rule| Arc::strong_count(rule) == 1) {
            return plan().map(Arc::new);
        }
        let key: Vec<_> = rules.iter().map(|rule| Arc::as_ptr(rule).addr()).collect();
        let known = lock(&self.joined).get(&key).cloned();
        known.unwrap_or_else(|| {
            let joined = plan().map(Arc::new);
            lock(&self.joined).entry(key).or_insert(joined).clone()
        })
    }
}

/// Whether a block compiles to the same for both.
fn same_schema(one: &Arc<Schema>, other: &Arc<Schema>) -> bool {
    let same_part = |one: Option<&Arc<Schema>>, other: Option<&Arc<Schema>>| match (one, other) {
        (Some(one), Some(other)) => same_schema(one, other),
        (one, other) => one.is_none() && other.is_none(),
    };
    match (&one.named, &other.named) {
        (Some(one), Some(other)) => Arc::ptr_eq(one, other),
        _ if !(one.properties.is_empty() && other.properties.is_empty()) => false,
        _ => {
            (&one.type_name, &one.format, one.int_or_string)
                == (&other.type_name, &other.format, other.int_or_string)
                && same_part(one.items.as_ref(), other.items.as_ref())
                && same_part(one.values(), other.values())
        }
    }
}

/// Stricter than `==`, for which two kinds' `selfType.spec` are one type.
fn same_type(one: &Type, other: &Type) -> bool {
    match (one, other) {
        (Type::Object(one), Type::Object(other)) => Arc::ptr_eq(one, other),
        (Type::List(one), Type::List(other)) | (Type::Optional(one), Type::Optional(other)) => {
            same_type(one, other)
        }
        (Type::Map(one), Type::Map(other)) => one.0 == other.0 && same_type(&one.1, &other.1),
        _ => one == other,
    }
}

impl RuleKey {
    fn parts(&self) -> impl Eq + Hash {
        let Self { fingerprint, release, wording, rule } = self;
        (
            fingerprint,
            release,
            wording,
            rule.extensions,
            rule.optional_old_self == Some(true),
            sources(rule),
        )
    }
}

impl PartialEq for RuleKey {
    fn eq(&self, other: &Self) -> bool {
        self.parts() == other.parts()
    }
}

impl Eq for RuleKey {}

impl Hash for RuleKey {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.parts().hash(state);
    }
}
