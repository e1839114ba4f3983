//! One version of a kind, compiled: what the server does with a write to it, stage by stage.

mod check;
mod decode;
mod inspect;
mod mutate;
mod plugins;
mod prepare;
mod reply;

use std::sync::{Arc, OnceLock};

use kcel_openapi::Schema;
use kcel_openapi::formats::NameFormat;
use kcel_openapi::node::{Amendment, Builder, Node};
use kcel_status::Behaviour;
use kcel_value::Release;

use crate::HostFunctions;
use crate::compile::Problem;
use crate::definition::{Definition, Version};
use crate::plan::{Plan, Planner, Survey, Visit};
use crate::run::{Precheck, RootPlan};

pub use decode::Decoded;
pub use inspect::{Bound, Typed};
pub use mutate::{Filled, Undecodable};
pub use reply::Admitted;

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
    plugins: OnceLock<plugins::Plugins>,
    problems: Vec<Problem>,
    idle_transitions: Vec<Problem>,
    /// The storage version, if it is another: only the reply needs it.
    storage: OnceLock<Option<Box<Node>>>,
}

/// For a version that has no schema.
fn anything() -> Schema {
    Schema { type_name: "object".into(), preserve_unknown_fields: Some(true), ..Schema::default() }
}

impl Validator {
    /// Compiles a version of a kind, served or not, with every rule checked and planned.
    pub fn new(definition: Arc<Definition>, version: &str, release: Release) -> Option<Self> {
        let index = definition.versions.iter().position(|known| known.name == version)?;
        Some(Self::of_version(
            definition,
            index,
            Arc::new(Planner::new(release, HostFunctions::NONE)),
        ))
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
        let (own_planner, mut kinds_of_rule) =
            (Planner::new(release, &planner.functions), [false; 2]);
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
                .rule_sets(blocks, schema, &planner.rule_set_scope())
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
            plugins: OnceLock::new(),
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

    pub fn release(&self) -> Release {
        self.release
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

    /// The same with the built-in rule sets, which are all compiled for it.
    pub fn survey_all(&self, visit: &mut dyn FnMut(Visit<'_>)) {
        let mut survey = Survey::new(&self.planner, Some(visit));
        self.plans().for_each(|plan| survey.add(plan, &self.root));
    }

    /// The schema as rule sets see it, with all of the metadata, if there are any.
    pub fn rule_sets_schema(&self) -> Option<&Schema> {
        self.native_rules.iter().chain(&self.rule_sets).next().map(|it| it.plan.schema())
    }

    /// Compiles all of the built-in rule sets, and gives their faults.
    pub fn built_in_problems(&self) -> Vec<Problem> {
        let mut survey = Survey::new(&self.planner, None);
        self.plans()
            .filter(|plan| plan.block.is_built_in())
            .chain(self.plugins().plans.iter().map(|it| &it.plan))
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

    fn is_native(&self) -> bool {
        self.definition.is_native()
    }
}
