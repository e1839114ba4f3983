//! The stages that judge an object: its schema and its kind's own checks, then users' rule sets.

use std::collections::HashSet;

use kcel_openapi::check::{self, metadata, scale};
use kcel_openapi::decode::Flags;
use kcel_openapi::view::view;
use kcel_status::{Cause, Kind, LinkedPath, Path, Reason, Request, Subresource, Verdict};
use kcel_value::{Arena, Value};

use super::{Decoded, Validator};
use crate::run::{RootPlan, Run, Settings};

/// Whose rule sets run.
#[derive(Clone, Copy)]
pub(super) enum Turn<'a> {
    /// Those that stand for a built-in kind's Go code.
    Native,
    Users,
    /// Those of the server's admission plugins, with their `variables`.
    Plugins(Value<'a>),
    /// Any that judge a delete.
    Delete,
}

impl Validator {
    /// The checks that a server makes: metadata, keywords, the schema's rules, and the rule sets
    /// that stand for a built-in kind's Go code.
    pub fn check<'a>(
        &'a self,
        write: &mut Decoded<'a>,
        request: &Request<'a>,
        arena: &'a Arena,
        verdict: &mut Verdict,
    ) {
        write.early_warnings = verdict.warnings.len();
        let (meta, old_meta) = (write.meta(), write.old_meta());
        let mut check = metadata::Check {
            at: &LinkedPath::ROOT.field("metadata"),
            release: self.release,
            meter: write.meter,
            causes: &mut verdict.causes,
        };
        match old_meta {
            None if self.is_native() && self.definition.name_format.is_empty() => {}
            None => check.created(meta, self.definition.namespaced, self.name_format),
            Some(old) => check.updated(meta, old),
        }

        let ratchets =
            !self.is_native() && (!write.is_to_status() || self.behaviour.status_ratchets);
        let is_suspect = write.flags.suspect
            || !check::passes_locally(&self.root, write.object, arena, write.meter);
        if is_suspect {
            self.check_keywords(write, ratchets, arena, verdict);
        }
        if let Some(paths) = self.version().scale.as_ref().filter(|_| !self.is_native()) {
            if !write.is_to_status() {
                scale::spec(paths, write.object, &mut verdict.causes);
            }
            scale::status(paths, write.object, &mut verdict.causes);
        }
        if is_suspect {
            self.check_collections(write, arena, verdict);
        }
        if write.meter.stopped().is_some() {
            return;
        }

        if self.is_native() {
            // Go has had its say about types, and takes a little more than the schema does.
            verdict.causes.retain(|cause| cause.reason != Reason::TypeInvalid);
        }
        let blocked =
            !self.is_native() && verdict.causes.iter().any(|cause| cause.reason.blocks_rules());
        if blocked && request.audit {
            return self.audit_rules(write, request, arena, verdict);
        }
        write.blocked = blocked;
        if blocked && self.has_stock_rules {
            let detail = "some validation rules were not checked because the object was invalid; \
                correct the existing errors to complete validation";
            verdict.causes.push(
                Cause::invalid(Path::root(), serde_json::Value::Null, detail)
                    .of_kind(Kind::RulesSkipped),
            );
        }
        if !blocked || self.has_steady_rules {
            let settings = Settings {
                ratchets,
                blocked,
                records_runs: request.want_runs,
                traces: request.want_traces,
                ..Settings::default()
            };
            self.rules_on(write, settings, request.interrupt, arena, verdict);
        }
        let is_known = write.subresource != Some(Subresource::Other);
        if !self.native_rules.is_empty() && is_known && !verdict.interrupted {
            self.run_rule_sets(&self.native_rules, Turn::Native, write, request, arena, verdict);
        }
    }

    /// Runs the rules that a server would skip. One that stumbles on data which already has an error
    /// tells nothing new.
    #[cold]
    fn audit_rules<'a>(
        &'a self,
        write: &Decoded<'a>,
        request: &Request<'a>,
        arena: &'a Arena,
        verdict: &mut Verdict,
    ) {
        let blocking = verdict.causes.iter().filter(|cause| cause.reason.blocks_rules());
        let paths: Vec<Path> = blocking.map(|cause| cause.path.clone()).collect();
        // Keywords and rules write a map's key differently.
        let above =
            |path: &Path, length| path.segments()[..length].iter().cloned().collect::<Path>();
        let spoilt: HashSet<String> = paths
            .iter()
            .flat_map(|path| (0..=path.segments().len()).map(|length| above(path, length).dotted()))
            .collect();
        let settings = Settings {
            records_runs: request.want_runs,
            traces: request.want_traces,
            ..Settings::default()
        };
        self.rules_on(write, settings, request.interrupt, arena, verdict);
        verdict.causes.retain(|cause| {
            !matches!(cause.kind, Kind::Evaluation | Kind::NoSuchKey)
                || !spoilt.contains(&cause.path.dotted())
        });
    }

    /// Users' rule sets.
    #[inline]
    pub fn check_rule_sets<'a>(
        &'a self,
        write: &Decoded<'a>,
        request: &Request<'a>,
        arena: &'a Arena,
        verdict: &mut Verdict,
    ) {
        if !self.rule_sets.is_empty() && !verdict.interrupted && write.meter.stopped().is_none() {
            let seen = self.as_rule_sets_see(write, arena, verdict);
            self.run_rule_sets(&self.rule_sets, Turn::Users, &seen, request, arena, verdict);
        }
    }

    /// The blocks of rule sets that are `during: [delete]`. `json` is the stored object.
    #[cold]
    pub fn check_deletion<'a>(
        &'a self,
        json: &'a str,
        request: &Request<'a>,
        arena: &'a Arena,
        verdict: &mut Verdict,
    ) -> Result<(), Box<Cause>> {
        let (meter, mut flags) = (arena.meter(request.interrupt), Flags::default());
        let stored = self.read_stored(arena, json, request.namespace, meter, &mut flags)?;
        let write = Decoded::new(json, (stored, Some(stored)), flags, request, meter);
        let seen = self.as_rule_sets_see(&write, arena, &mut Verdict::default());
        let write = Decoded { object: seen.old.unwrap_or(stored), subresource: None, ..seen };
        for plans in [&self.native_rules, &self.rule_sets] {
            self.run_rule_sets(plans, Turn::Delete, &write, request, arena, verdict);
        }
        meter.stopped().inspect(|&stop| verdict.give_up(stop));
        Ok(())
    }

    /// The schema's rules alone, whatever else is wrong with the object, to measure them.
    pub fn run_rules(&self, write: &Decoded<'_>, arena: &Arena) -> Verdict {
        let mut verdict = Verdict::default();
        self.rules_on(write, Settings::default(), None, arena, &mut verdict);
        verdict
    }

    /// Their errors are worded as a built-in kind's are, and a CRD's ratcheting forgives none.
    #[inline(never)]
    pub(super) fn run_rule_sets<'a>(
        &'a self,
        plans: &'a [RootPlan],
        turn: Turn<'a>,
        write: &Decoded<'a>,
        request: &Request<'a>,
        arena: &'a Arena,
        verdict: &mut Verdict,
    ) {
        let variables = if let Turn::Plugins(variables) = turn { variables } else { Value::ABSENT };
        let is_plugin = !variables.is_absent();
        let settings = Settings {
            native: true,
            shows_values: true,
            subresource: write.subresource,
            records_runs: request.want_runs && !is_plugin,
            traces: request.want_traces && !is_plugin,
            spent: if is_plugin { 0 } else { verdict.cost },
            blocked: write.blocked,
            as_go: is_plugin || matches!(turn, Turn::Native),
            lost_empty_values: write.flags.irregular,
            deletes: matches!(turn, Turn::Delete),
            ..Settings::default()
        };
        // Converted once for all, so that no block need do it again.
        let seen =
            |value| if write.flags.converts { view(&self.root, value, arena) } else { value };
        Run::new(arena, settings, &self.planner, &Path::root(), verdict)
            .interrupted_by(request.interrupt)
            .asked_by(write.requester)
            .given_as(write.body)
            .with_variables(variables)
            .all(plans, &self.root, seen(write.object), write.old.map(seen));
    }

    /// A write to `status` is held to the schema of `status` alone.
    #[cold]
    fn check_keywords<'a>(
        &self,
        write: &Decoded<'a>,
        ratchets: bool,
        arena: &'a Arena,
        verdict: &mut Verdict,
    ) {
        let old = write.old.filter(|_| ratchets);
        if !write.is_to_status() {
            check::report(
                &self.root,
                write.object,
                old,
                &Path::root(),
                arena,
                write.meter,
                verdict,
            );
        } else if let Some((node, status)) =
            self.root.property("status").zip(write.object.field("status"))
        {
            check::report(
                node,
                status,
                old.and_then(|old| old.field("status")),
                &Path::of(&["status"]),
                arena,
                write.meter,
                verdict,
            );
        }
    }

    /// One repeated item anywhere in the stored object forgives all of them in the new one.
    #[cold]
    fn check_collections<'a>(&self, write: &Decoded<'a>, arena: &'a Arena, verdict: &mut Verdict) {
        if !write.is_to_status() {
            check::embedded_resources(
                &self.root,
                write.object,
                self.release,
                write.meter,
                &mut verdict.causes,
            );
        }
        let mut found = check::list_types(&self.root, write.object, arena, write.meter);
        let old = write.old.filter(|_| !found.is_allowed() && !self.is_native());
        if old.is_none_or(|old| check::list_types(&self.root, old, arena, write.meter).is_allowed())
        {
            verdict.causes.append(&mut found.causes);
        }
        verdict.advice.append(&mut found.advice);
    }

    #[inline]
    fn rules_on<'a>(
        &'a self,
        write: &Decoded<'a>,
        settings: Settings,
        interrupt: Option<&'a dyn Fn() -> bool>,
        arena: &'a Arena,
        verdict: &mut Verdict,
    ) {
        let native = self.is_native();
        let shows_values = self.behaviour.rules_show_values || native;
        let settings =
            Settings { converts: write.flags.converts, native, shows_values, ..settings };
        Run::new(arena, settings, &self.planner, &Path::root(), verdict)
            .interrupted_by(interrupt)
            .asked_by(write.requester)
            .all(self.schema_rules.as_slice(), &self.root, write.object, write.old);
    }
}
