//! One version of a kind, compiled: what the server does with a write to it, in order.

mod inspect;
mod prepare;
mod reply;

use std::sync::{Arc, OnceLock};

use kcel_openapi::check::{self, metadata, scale};
use kcel_openapi::formats::NameFormat;
use kcel_openapi::node::{Amendment, Builder, Node};
use kcel_openapi::view::view;
use kcel_openapi::{MAX_REQUEST_BYTES, Schema};
use kcel_status::{Admitted, Behaviour, Cause, Note, Path, Reason, Request, Trail, Verdict};
use kcel_value::{Arena, Release, Stop};

use crate::compile::Problem;
use crate::definition::{Definition, Version};
use crate::plan::{Plan, Planner, Survey, Visit};
use crate::run::{Precheck, RootPlan, Run, Settings};
pub use inspect::{Bound, Typed};
pub use prepare::Decoded;

/// Immutable, and shared freely between threads.
pub struct Validator {
    definition: Arc<Definition>,
    index: usize,
    release: Release,
    behaviour: Behaviour,
    api_version: String,
    deprecation: Option<String>,
    name_format: NameFormat,
    root: Box<Node>,
    planner: Arc<Planner>,
    schema_rules: Option<RootPlan>,
    /// Whether any of those is not marked `always`, and whether any is.
    has_stock_rules: bool,
    has_steady_rules: bool,
    native_rules: Vec<RootPlan>,
    rule_sets: Vec<RootPlan>,
    problems: Vec<Problem>,
    idle_transitions: Vec<Problem>,
    /// The storage version, if it is another: only the reply needs it.
    storage: OnceLock<Option<Box<Node>>>,
}

/// Memory that one thread reuses from object to object.
#[derive(Debug, Default)]
pub struct Scratch {
    arena: Arena,
}

/// For a version that has no schema.
fn anything() -> Schema {
    Schema { type_name: "object".into(), preserve_unknown_fields: Some(true), ..Schema::default() }
}

impl Validator {
    /// Compiles a version of a kind, served or not, with every rule checked and planned.
    pub fn new(definition: Arc<Definition>, version: &str, release: Release) -> Option<Self> {
        let index = definition.versions.iter().position(|known| known.name == version)?;
        Some(Self::of_version(definition, index, Arc::new(Planner::new(release))))
    }

    /// All that users wrote is compiled now, and a built-in rule when an object first reaches it.
    pub(crate) fn of_version(
        definition: Arc<Definition>,
        index: usize,
        planner: Arc<Planner>,
    ) -> Self {
        let (version, anything, release) =
            (&definition.versions[index], anything(), planner.release);
        let schema = version.schema.as_ref().unwrap_or(&anything);
        let blocks = version.native_rules.iter().chain(&version.rule_sets);
        let written: Vec<_> = blocks.flat_map(|block| block.amendments(release)).collect();
        let root = if version.native_rules.is_empty() && version.rule_sets.is_empty() {
            Builder::new(release).resource(schema)
        } else {
            let amendments = written.iter().map(|&(ref path, keyword, force)| Amendment {
                path,
                keyword,
                force,
            });
            Builder::new(release).amended(schema, amendments.collect())
        };

        // A schema shares no program with another, whose objects are laid out differently.
        let (own_planner, mut kinds_of_rule) = (Planner::new(release), [false; 2]);
        let mut note = |visit: Visit<'_>| {
            visit
                .block
                .rules
                .iter()
                .for_each(|rule| kinds_of_rule[usize::from(rule.always)] = true);
        };
        let (mut of_schema, mut of_rule_sets) =
            (Survey::new(&own_planner, Some(&mut note)), Survey::new(&planner, None));
        let compile = |plan: Plan, survey: &mut Survey<'_>| {
            let precheck = (!plan.block.is_built_in()).then(|| {
                survey.add(&plan, &root);
                Precheck::of(&plan, &root, survey.planner)
            });
            RootPlan { plan, precheck }
        };
        let schema_rules =
            own_planner.schema_rules(schema, true).map(|plan| compile(plan, &mut of_schema));
        let [native_rules, rule_sets] = [&version.native_rules, &version.rule_sets].map(|blocks| {
            planner
                .rule_sets(blocks, schema)
                .into_iter()
                .map(|plan| compile(plan, &mut of_rule_sets))
                .collect()
        });
        let idle_transitions = of_rule_sets.idle_transitions().collect();
        let problems = [of_schema.problems, of_rule_sets.problems].concat();
        Self {
            api_version: definition.api_version(version),
            deprecation: definition.deprecation_warning(version),
            name_format: NameFormat::named(&definition.name_format)
                .unwrap_or(NameFormat::SUBDOMAIN),
            behaviour: Behaviour::of(release),
            storage: OnceLock::new(),
            has_stock_rules: kinds_of_rule[0],
            has_steady_rules: kinds_of_rule[1],
            schema_rules,
            native_rules,
            rule_sets,
            problems,
            idle_transitions,
            planner,
            definition,
            index,
            release,
            root,
        }
    }

    pub fn definition(&self) -> &Definition {
        &self.definition
    }

    pub fn version(&self) -> &Version {
        &self.definition.versions[self.index]
    }

    /// Visits every block that users wrote: the schema's, parents first and properties in order of
    /// name, and then those of rule sets.
    pub fn survey(&self, visit: &mut dyn FnMut(Visit<'_>)) {
        let mut survey = Survey::new(&self.planner, Some(visit));
        self.plans()
            .filter(|plan| !plan.block.is_built_in())
            .for_each(|plan| survey.add(plan, &self.root));
    }

    /// Compiles all of the built-in rule sets, and gives their faults.
    pub fn built_in_problems(&self) -> Vec<Problem> {
        let mut survey = Survey::new(&self.planner, None);
        self.plans()
            .filter(|plan| plan.block.is_built_in())
            .for_each(|plan| survey.add(plan, &self.root));
        survey.problems
    }

    fn plans(&self) -> impl Iterator<Item = &Plan> {
        self.schema_rules.iter().chain(&self.native_rules).chain(&self.rule_sets).map(|it| &it.plan)
    }

    /// The expressions that do not compile. Each fails only the objects that reach it.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// The comparisons with the stored object that a rule set asks for where they can never run.
    pub fn idle_transitions(&self) -> &[Problem] {
        &self.idle_transitions
    }

    /// The server's answer to a write whose body is `json`.
    pub fn validate(&self, scratch: &mut Scratch, json: &str, request: &Request<'_>) -> Verdict {
        scratch.arena.reset();
        self.validate_in(&scratch.arena, json, request).0
    }

    /// As [`Validator::validate`]. Only an allowed write goes on to admission.
    #[inline]
    pub fn validate_in<'a>(
        &'a self,
        arena: &'a Arena,
        json: &'a str,
        request: &Request<'a>,
    ) -> (Verdict, Option<Admitted<'a>>) {
        let (mut verdict, mut admitted) = (Verdict::default(), None);
        if let Some(text) = &self.deprecation {
            verdict.warnings.push(Note::new(Path::of(&["apiVersion"]), text));
        }
        if json.len() as u64 > MAX_REQUEST_BYTES {
            verdict.advice.push(Note::new(
                Path::root(),
                "the object is over 3 MiB, the most that a server reads",
            ));
        }
        let meter = arena.meter(request.interrupt);
        match self.prepare(arena, json, request, meter, &mut verdict) {
            Ok(write) => {
                self.judge(&write, request, arena, &mut verdict);
                if request.want_admitted && verdict.is_allowed() {
                    admitted = Some(self.admitted(&write, arena));
                }
            }
            Err(cause) => verdict.causes = vec![*cause],
        }
        if let Some(stop) = meter.stopped().or(verdict.interrupted.then_some(Stop::Interrupted)) {
            verdict.give_up(stop);
            admitted = None;
        }
        verdict.causes.iter_mut().for_each(|cause| cause.reword(self.release));
        verdict.trim_advice();
        verdict.trim_warnings();
        (verdict, admitted)
    }

    /// Prunes and defaults a new object, for [`Validator::run_rules`].
    pub fn decode<'a>(
        &'a self,
        arena: &'a Arena,
        json: &'a str,
    ) -> Result<Decoded<'a>, Box<Cause>> {
        self.prepare(arena, json, &Request::default(), arena.meter(None), &mut Verdict::default())
    }

    /// The rules alone, whatever else is wrong with the object.
    pub fn run_rules(&self, scratch: &mut Scratch, decoded: &Decoded<'_>) -> Verdict {
        scratch.arena.reset();
        let mut verdict = Verdict::default();
        self.rules_on(decoded, Settings::default(), None, &scratch.arena, &mut verdict);
        verdict
    }

    fn is_native(&self) -> bool {
        self.definition.is_native()
    }

    fn judge<'a>(
        &'a self,
        write: &Decoded<'a>,
        request: &Request<'a>,
        arena: &'a Arena,
        verdict: &mut Verdict,
    ) {
        let (meta, old_meta) = (write.meta(), write.old_meta());
        let mut check = metadata::Check {
            at: &Trail::ROOT.field("metadata"),
            release: self.release,
            meter: write.meter,
            causes: &mut verdict.causes,
        };
        match old_meta {
            None if self.is_native() && self.definition.name_format.is_empty() => {}
            None => check.created(meta, self.definition.namespaced, self.name_format),
            Some(old) => check.updated(meta, old),
        }

        let ratchets = !self.is_native() && (!write.to_status || self.behaviour.status_ratchets);
        let is_suspect = write.flags.suspect
            || !check::passes_locally(&self.root, write.object, arena, write.meter);
        if is_suspect {
            self.check_keywords(write, ratchets, arena, verdict);
        }
        if let Some(paths) = &self.version().scale {
            if !write.to_status {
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
        if blocked && self.has_stock_rules {
            let detail = "some validation rules were not checked because the object was invalid; \
                correct the existing errors to complete validation";
            verdict.causes.push(Cause::invalid(Path::root(), serde_json::Value::Null, detail));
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
        if !(self.native_rules.is_empty() && self.rule_sets.is_empty()) {
            self.run_rule_sets(write, blocked, request, arena, verdict);
        }

        if verdict.is_allowed() {
            if !write.to_status && !self.is_native() {
                metadata::finalizer_warnings(
                    meta,
                    old_meta,
                    self.release,
                    write.meter,
                    &mut verdict.warnings,
                );
            }
            verdict.stored = request.want_stored.then(|| self.stored(write, arena));
        }
    }

    /// Their errors are worded as a built-in kind's are, and a CRD's ratcheting forgives none.
    #[inline(never)]
    fn run_rule_sets<'a>(
        &'a self,
        write: &Decoded<'a>,
        blocked: bool,
        request: &Request<'a>,
        arena: &'a Arena,
        verdict: &mut Verdict,
    ) {
        let earlier = verdict.warnings.len();
        let run = |plans: &'a [RootPlan], write: &Decoded<'a>, as_go, verdict: &mut Verdict| {
            let settings = Settings {
                native: true,
                shows_values: true,
                to_status: write.to_status,
                records_runs: request.want_runs,
                traces: request.want_traces,
                spent: verdict.cost,
                blocked,
                as_go,
                ..Settings::default()
            };
            // Converted once for all, so that no block need do it again.
            let seen =
                |value| if write.flags.converts { view(&self.root, value, arena) } else { value };
            Run::new(arena, settings, &self.planner, &Path::root(), verdict)
                .interrupted_by(request.interrupt)
                .given_as(Some(write.body).filter(|_| as_go))
                .all(plans, &self.root, seen(write.object), write.old.map(seen));
        };
        if !self.native_rules.is_empty() && !verdict.interrupted {
            run(&self.native_rules, write, true, verdict);
        }
        if !self.rule_sets.is_empty() && !verdict.interrupted {
            run(&self.rule_sets, &self.as_rule_sets_see(write, arena, verdict), false, verdict);
        }
        // The server looks for a built-in kind's warnings only once the object is valid.
        if self.is_native() && !verdict.is_allowed() {
            verdict.warnings.truncate(earlier);
        }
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
        if !write.to_status {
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
        if !write.to_status {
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
            .all(self.schema_rules.as_slice(), &self.root, write.object, write.old);
    }
}
