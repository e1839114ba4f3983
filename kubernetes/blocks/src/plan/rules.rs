//! The rules of one block, compiled.

use std::sync::{Arc, OnceLock};

use kcel_openapi::{Rule, resolve_field_path};
use kcel_runtime::Joined;
use kcel_status::{Path, Reason, RuleInfo};

use super::{Planner, Site};
use crate::block::Block;
use crate::compile::{CompiledRule, RuleError};
use crate::scope::RuleScope;

pub struct Rules {
    pub all: Box<[PlannedRule]>,
    /// Those that are `joined`, as one program.
    pub joined: Option<Arc<Joined>>,
    /// How many are not.
    pub apart: u64,
}

pub struct PlannedRule {
    pub written: Arc<Rule>,
    /// A built-in rule has only what decides it here, since most never fail.
    pub compiled: Arc<CompiledRule>,
    worded: OnceLock<Arc<CompiledRule>>,
    scope: RuleScope,
    info: OnceLock<Arc<RuleInfo>>,
    pub reason: Reason,
    pub field_path: Option<Path>,
    pub optional_old_self: bool,
    /// Whether running it is only a matter of evaluating `rule` with `self`.
    pub is_plain: bool,
    pub joined: bool,
    /// A stock rule on a node that the server's walk does not reach.
    pub never_runs: bool,
    /// Whether a rule of its block reads `oldSelf`, without which the server gives no message one.
    pub beside_transition: bool,
}

impl Rules {
    #[cold]
    pub(super) fn plan(block: &Block, site: &Site, scope: &RuleScope, planner: &Planner) -> Self {
        let planned = block.rules.iter().map(|rule| {
            let compiled = match site.self_type {
                None if block.in_schema => Arc::new(CompiledRule {
                    error: Some(untyped(site, "rule")),
                    ..CompiledRule::default()
                }),
                _ => planner.compile(scope, rule, !block.is_built_in()),
            };
            PlannedRule::new(rule, compiled, site, block, scope)
        });
        let mut all: Box<[_]> = planned.collect();
        let extensions = all.first().is_some_and(|first| first.written.extensions);
        let has_transition = all.iter().any(|rule| rule.compiled.uses_old_self);
        for rule in &mut all {
            rule.beside_transition = has_transition;
            let reads_only_self = rule.is_plain && !rule.compiled.uses_variables;
            rule.joined = reads_only_self
                && rule.compiled.rule.is_some()
                && rule.written.extensions == extensions;
        }
        let joined: Vec<_> =
            all.iter().filter(|rule| rule.joined).map(|rule| &rule.compiled).collect();
        let plan = || {
            let tests: Vec<_> =
                joined.iter().flat_map(|rule| &rule.rule).map(|it| &it.checked).collect();
            scope.environment_for(&[], extensions, false).plan_all(&tests)
        };
        let apart = (all.len() - joined.len()) as u64;
        Self { joined: planner.join(&joined, plan), apart, all }
    }
}

pub(super) fn untyped(site: &Site, keyword: &'static str) -> RuleError {
    let detail = format!(
        "rule declared on schema that does not support validation rules type: '{}'",
        site.schema.type_name
    );
    RuleError::plain(keyword, detail)
}

impl PlannedRule {
    fn new(
        rule: &Arc<Rule>,
        compiled: Arc<CompiledRule>,
        site: &Site,
        block: &Block,
        scope: &RuleScope,
    ) -> Self {
        let optional_old_self = rule.optional_old_self == Some(true);
        let never_runs = site.is_hidden && !rule.extensions;
        let reason = rule.reason.as_ref().and_then(|name| Reason::of_rule(name, rule.extensions));
        Self {
            written: rule.clone(),
            worded: if block.is_built_in() { OnceLock::new() } else { compiled.clone().into() },
            info: OnceLock::new(),
            reason: reason.unwrap_or(Reason::Invalid),
            field_path: resolve_field_path(&site.schema, &rule.field_path)
                .ok()
                .filter(|path| !path.is_root()),
            optional_old_self,
            is_plain: compiled.error.is_none()
                && compiled.for_each.is_none()
                && !(compiled.uses_old_self || optional_old_self || never_runs),
            joined: false,
            never_runs,
            beside_transition: false,
            scope: scope.clone(),
            compiled,
        }
    }

    /// With the expressions of its message, field and value too.
    pub fn worded(&self, planner: &Planner) -> &CompiledRule {
        self.worded.get_or_init(|| planner.compile(&self.scope, &self.written, true))
    }

    /// Whether it is skipped, with no word, where nothing is stored.
    pub fn needs_old(&self) -> bool {
        self.compiled.uses_old_self && !self.optional_old_self && self.compiled.error.is_none()
    }

    pub fn info(&self) -> &Arc<RuleInfo> {
        self.info.get_or_init(|| {
            let rule = &self.written;
            // Without a `rule`, the messages are the test; without those, the items.
            let tests = [
                ("rule", &rule.rule),
                ("messageExpression", &rule.message_expression),
                ("forEach", &rule.for_each),
            ];
            let (keyword, text) =
                tests.into_iter().find(|(_, text)| !text.is_empty()).unwrap_or(tests[0]);
            Arc::new(RuleInfo {
                text: text.clone(),
                for_each: rule.for_each.clone(),
                message: rule.message.clone(),
                source: rule.source,
                location: rule.location.field(keyword),
            })
        })
    }
}
