//! A schema's `default`, checked as the server checks it when a CRD is applied.

use kcel_openapi::decode::{Decoder, Mode};
use kcel_openapi::node::Builder;
use kcel_openapi::{Schema, check};
use kcel_status::{Behaviour, Cause, Path, Verdict, marshal};
use kcel_value::{Arena, Release};
use serde_json::Value as Json;

use crate::host::HostFunctions;
use crate::plan::Planner;
use crate::run::{RootPlan, Run, Settings};

/// The server reports only the first of these lists that is not empty.
#[derive(Clone, Debug, Default)]
pub struct DefaultReport {
    /// Whether pruning would change the value.
    pub has_unknown_fields: bool,
    /// Of the resources in it: `apiVersion`, `kind` and `metadata`.
    pub resources: Vec<Cause>,
    pub keywords: Vec<Cause>,
    pub rules: Vec<Cause>,
    /// What the rules took of the budget that a CRD's defaults share.
    pub cost: u64,
    /// A limit on cost was passed, after which the server checks no further default.
    pub exhausted: bool,
}

/// A value to hold to a schema without first applying the defaults below it.
pub struct DefaultCheck<'c> {
    pub schema: &'c Schema,
    /// Whether the node is the root, which is checked here as an embedded resource is.
    pub is_resource: bool,
    /// The place that the errors start from.
    pub at: &'c Path,
    pub release: Release,
    pub functions: &'c HostFunctions,
    /// The cost of the defaults that were checked earlier.
    pub spent: u64,
}

impl DefaultCheck<'_> {
    pub fn run(&self, value: &Json) -> DefaultReport {
        let Self { schema, is_resource, at, release, functions, spent } = *self;
        let mut node = Builder::new(release).for_defaults().part(schema, is_resource);
        node.embedded |= is_resource;
        let planner = Planner::new(release, functions);
        let plan = planner.schema_rules(schema, is_resource || schema.embedded_resource);
        let plan = plan.map(|plan| RootPlan { plan, precheck: None });
        let (text, arena) = (marshal(value), Arena::new());
        let meter = arena.meter(None);
        let decoded = match Decoder::part(&node, &text, &arena, meter, Mode::Keep) {
            Ok(decoded) => decoded,
            Err(error) => {
                let keywords = vec![Cause::invalid(
                    at.clone(),
                    kcel_status::Shown::Nothing,
                    error.to_string(),
                )];
                return DefaultReport { keywords, ..DefaultReport::default() };
            }
        };
        let mut report = DefaultReport {
            has_unknown_fields: decoded.findings.has_unknown(),
            ..DefaultReport::default()
        };

        match decoded.findings.fatal(None) {
            Some((cause, _)) => report.resources.push(cause),
            None => check::embedded_resources(
                &node,
                decoded.value,
                release,
                meter,
                &mut report.resources,
            ),
        }
        for cause in report.resources.iter_mut().filter(|_| !at.is_root()) {
            cause.field = format!(
                "{at}{}{}",
                if cause.field.starts_with('[') { "" } else { "." },
                cause.field
            );
            cause.path = at.join(&cause.path);
        }
        let mut verdict = Verdict::default();
        check::report(&node, decoded.value, None, at, &arena, meter, &mut verdict);
        meter.stopped().inspect(|&stop| verdict.give_up(stop));
        report.keywords = verdict.causes;

        // As an update to itself, and if that passes as a create.
        let settings = Settings {
            converts: true,
            shows_values: Behaviour::of(release).rules_show_values,
            spent,
            ..Settings::default()
        };
        for old in [Some(decoded.value), None] {
            if report.resources.is_empty() && report.keywords.is_empty() && report.rules.is_empty()
            {
                let mut verdict = Verdict::default();
                report.exhausted = !Run::new(&arena, settings, &planner, at, &mut verdict).all(
                    plan.as_slice(),
                    &node,
                    decoded.value,
                    old,
                );
                (report.rules, report.cost) = (verdict.causes, report.cost.max(verdict.cost));
            }
        }
        report
    }
}
