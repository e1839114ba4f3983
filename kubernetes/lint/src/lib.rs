//! Internal to kcel: what the API server checks when a CRD is created or updated, advice on what it lets through,
//! and the same for rule sets.
//!
//! Every check works with paths in the user's document. The server's names for them, which come
//! from its internal form of a CRD, are put in last.

mod advice;
mod conversion;
mod cost;
mod cursor;
mod defaults;
mod dump;
mod identity;
mod json_node;
mod keywords;
mod plan;
mod problems;
mod remedy;
mod report;
mod request;
mod rule_set;
mod rules;
mod stages;
mod structural;
mod unsized_parts;
mod update;
mod versions;
mod warnings;

use std::collections::HashSet;

pub use advice::additions::may_use_additions;
pub use advice::blocks::advise_on_blocks;
use kcel_openapi::go::unmarshal::Decoded;
use kcel_openapi::{Reader, Schema};
use kcel_rules::HostFunctions;
use kcel_status::{Cause, Path, Shown, UnknownFields};
pub use kcel_status::{Finding, Mark};
use kcel_value::Release;
pub use report::{Bound, Oldest, Problem, Remedy, Report, RuleCost, SchemaCost};
pub use rule_set::{environment_in_rule_set, lint_rule_set};

use advice::additions;
use cursor::Cursor;
use json_node::JsonNode;
use problems::{MAX_PROBLEMS, Problems};
use stages::Stages;
use update::{Stored, Waivers};
use versions::Versions;

/// The code of a finding about one of kcel's additions, which a cluster refuses or ignores.
pub const ADDITION: &str = "addition";

#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'f> {
    pub release: Release,
    pub extensions: bool,
    pub unknown_fields: UnknownFields,
    pub functions: Option<&'f HostFunctions>,
}

impl<'f> Options<'f> {
    fn functions(self) -> &'f HostFunctions {
        self.functions.unwrap_or(HostFunctions::NONE)
    }
}

/// Judges the creation of the CRD whose JSON text is `json`.
pub fn lint(json: &str, options: Options) -> Report {
    Linter::new(options, true, None).run(json)
}

/// Judges an update of the CRD `old` to `json`.
pub fn lint_update(json: &str, old: &str, options: Options) -> Report {
    let why = match request::decode(old, options) {
        Ok(Decoded { value, mismatches, .. }) => match mismatches.first() {
            Some((mismatch, _)) => mismatch.to_string(),
            None => {
                return Linter::new(options, true, Some(&Stored::new(value, options))).run(json);
            }
        },
        Err(error) => error.to_string(),
    };
    let cause = Cause::bad_request(Path::root(), format!("the stored CRD cannot be read: {why}"));
    Report { errors: vec![cause.into()], ..Report::default() }
}

/// The part of [`lint`] that is about fields which the server does not know. It compiles nothing.
pub fn unknown_fields(json: &str, options: Options) -> Report {
    let mut report = Report::default();
    let Ok(decoded) = request::decode(json, options) else { return report };
    let decoded = Decoded { mismatches: Vec::new(), ..decoded };
    report.errors = request::check(&decoded, options.unknown_fields, &mut report).0;
    // Additions have advice of their own, of which only the help is wanted here.
    for addition in report.advice.extract_if(.., |finding| finding.code == ADDITION) {
        for finding in report.errors.iter_mut().filter_map(|problem| problem.finding.as_mut()) {
            finding.help.retain(|help| !addition.help.contains(help));
            finding.help.extend_from_slice(&addition.help);
        }
    }
    report
}

/// `None` if no supported release accepts the CRD.
pub fn oldest_release(json: &str, options: Options) -> Option<Oldest> {
    let errors_under =
        |release| Linter::new(Options { release, ..options }, false, None).run(json).errors;
    let mut refusal = Vec::new();
    for release in Release::supported() {
        let errors = errors_under(release);
        if errors.is_empty() {
            let findings = refusal.into_iter().filter_map(|problem: Problem| problem.finding);
            let needs = findings.map(|finding| {
                let reason = finding.help.first().unwrap_or(&finding.text);
                let text = format!("Kubernetes {} refuses this: {reason}", release.previous());
                Finding { code: "needs-release", text, marks: finding.marks, ..Finding::default() }
            });
            let mut later = Release::supported().rev().take_while(|&later| later > release);
            let newest = later.find(|&later| errors_under(later).is_empty()).unwrap_or(release);
            return Some(Oldest { release, newest, needs: needs.collect() });
        }
        refusal = errors;
    }
    None
}

struct Linter<'o> {
    options: Options<'o>,
    /// Whether to look for advice and remedies too.
    explains: bool,
    stored: Option<&'o Stored>,
    waivers: Waivers,
    now: Problems,
    later: Problems,
    /// The warnings that the server gives only with its acceptance.
    if_accepted: Vec<Finding>,
    report: Report,
}

impl<'o> Linter<'o> {
    fn new(options: Options<'o>, explains: bool, stored: Option<&'o Stored>) -> Self {
        let (now, later, if_accepted, report) = Default::default();
        let waivers = stored.map_or_else(Waivers::of_create, |stored| stored.waivers.clone());
        Self { options, explains, stored, waivers, now, later, if_accepted, report }
    }

    fn run(mut self, json: &str) -> Report {
        let refusal = |problem| Report { errors: vec![problem], ..Report::default() };
        let decoded = match request::decode(json, self.options) {
            Ok(decoded) => decoded,
            Err(error) => {
                let finding = Finding::new("", Mark::Value(Path::root()), error.to_string());
                return refusal(Problem::worded(
                    request::undecodable(Path::root(), &error.to_string()),
                    finding,
                ));
            }
        };
        if let Some(problem) = request::unserved(&decoded) {
            return refusal(problem);
        }
        let of_decoding = request::check(&decoded, self.options.unknown_fields, &mut self.report);
        self.validate(&JsonNode { json: &decoded.value, path: Path::root() });
        if !of_decoding.is_empty() {
            self.defer_to(of_decoding, &decoded);
        }
        if self.explains && json.len() > 200_000 {
            self.report
                .advice
                .extend(advice::too_large_to_apply(kcel_status::marshal(&decoded.value).len()));
        }
        self.finish()
    }

    fn validate(&mut self, crd: &JsonNode<'_>) {
        let (spec, release) = (crd.get("spec"), self.options.release);
        identity::check(crd, self.stored.map(|stored| &stored.crd), release, &mut self.now);
        let versions = Versions::new(&spec, self.stored, release);
        versions.check(&mut self.now);
        self.stored.into_iter().for_each(|stored| stored.check(crd, release, &mut self.now));

        let having = versions.having_own("schema");
        let schemas: Vec<_> = having.iter().map(|version| self.read_schema(version)).collect();
        let any_node = |test: fn(&Schema) -> bool| {
            let mut is_found = false;
            for (written, schema) in schemas.iter().flatten() {
                Cursor::new(schema, &written.path)
                    .walk(&mut |node| is_found |= test(node.schema()));
            }
            is_found
        };
        let preserves = spec.get("preserveUnknownFields");
        self.waivers.structure =
            self.waivers.structure && preserves.is_set() && !any_node(update::needs_structure);
        let read = having.iter().zip(&schemas);
        let read = read.filter_map(|(version, read)| {
            read.as_ref().map(|(written, schema)| (version, written, &**schema))
        });
        self.schemas(&versions, &read.collect::<Vec<_>>());
        let schema_of =
            |index: usize| Some(&*schemas.get(index.min(schemas.len() - 1))?.as_ref()?.1);
        versions.check_selectable_fields(schema_of, &mut self.now);
        conversion::check(&spec, &self.waivers, release, &mut self.now);

        if preserves.is_set() {
            let invalid = |detail| Cause::invalid(preserves.path.clone(), true, detail);
            if any_node(|schema| schema.default.is_some()) {
                let cause = invalid("must be false in order to use defaults in the schema");
                self.now.add(cause).finding.take_if(|_| !self.waivers.pruning);
            }
            if !self.waivers.pruning {
                self.now.add(invalid(
                    "cannot set to true, set x-kubernetes-preserve-unknown-fields to true in \
                     spec.versions[*].schema instead",
                ));
            }
        }
    }

    /// The schema of a version, as it was decoded and as it is read.
    fn read_schema<'j>(&mut self, version: &JsonNode<'j>) -> Option<(JsonNode<'j>, Box<Schema>)> {
        let decoded =
            Some(version.get("schema").get("openAPIV3Schema")).filter(JsonNode::is_set)?;
        match Reader::new(self.options.extensions).read(decoded.json, &decoded.path) {
            Ok(schema) => Some((decoded, Box::new(schema))),
            Err(error) => {
                self.now.add(Cause::invalid(error.path, Shown::Nothing, error.message));
                None
            }
        }
    }

    /// Checks the schema of each version that has its own: as it was decoded, and as it is read.
    fn schemas(
        &mut self,
        versions: &Versions<'_>,
        read: &[(&JsonNode<'_>, &JsonNode<'_>, &Schema)],
    ) {
        let roots = read.iter().map(|(_, decoded, schema)| Cursor::new(schema, &decoded.path));
        let roots: Vec<_> = roots.collect();
        let stages = read.iter().zip(&roots).map(|((version, decoded, _), root)| {
            Stages::run(
                root,
                decoded,
                versions.restricts_root(version),
                self.options,
                &self.waivers,
            )
        });
        let stages: Vec<_> = stages.collect();
        let priced: Vec<_> = stages.iter().map(Stages::priced).collect();
        let mut plans = plan::find(if self.explains { &priced } else { &[] }).into_iter();
        let costs = read.iter().zip(&priced).map(|((version, decoded, _), priced)| {
            let is_unchanged = self.stored.is_some_and(|stored| stored.has_schema_of(version.json));
            let (plan, (mut now, mut later)) =
                (plans.next().unwrap_or_default(), Default::default());
            (
                cost::check(priced, &decoded.path, plan, is_unchanged, &mut now, &mut later),
                now,
                later,
            )
        });
        let costs: Vec<_> = costs.collect();

        for (index, (mut stages, (cost, now, later))) in stages.into_iter().zip(costs).enumerate() {
            let version = read[index].0;
            if !cost.rules.is_empty() {
                let having = if versions.share("schema") {
                    &versions.all
                } else {
                    std::slice::from_ref(version)
                };
                let versions =
                    having.iter().map(|version| version.get("name").text().to_owned()).collect();
                self.report.costs.push(SchemaCost { versions, ..cost });
            }
            stages.now.append(now);
            versions.report(version, "schema", stages.now, &mut self.now);
            self.later.append(stages.later);
            self.later.append(later);
            if self.explains {
                self.advise(&roots[index], &stages.sites, stages.unchecked);
            }
        }
    }

    fn advise(&mut self, root: &Cursor<'_>, sites: &[rules::Site<'_>], unchecked: Problems) {
        let (options, advice) = (self.options, &mut self.report.advice);
        root.walk(&mut |node| {
            if advice.len().max(self.if_accepted.len()) < MAX_PROBLEMS {
                warnings::check(node, options, &mut self.if_accepted);
                additions::in_schema(node, options, advice);
            }
        });
        sites
            .iter()
            .filter(|_| !options.extensions)
            .for_each(|site| additions::in_rules(site, advice));
        advice::rules::advise(root.root, sites, advice);
        advice.extend(advice::unchecked_defaults(unchecked));
    }

    /// A CRD that cannot be decoded gets one error, and all else comes later.
    fn defer_to(&mut self, mut of_decoding: Problems, decoded: &Decoded) {
        let mut later = Problems(of_decoding.0.split_off(1));
        let found = std::mem::replace(&mut self.now, of_decoding)
            .0
            .into_iter()
            .chain(self.later.0.drain(..));
        // A value that was dropped is not missing.
        later.0.extend(found.filter(|problem| {
            decoded.mismatches.iter().all(|(dropped, _)| {
                !problem.cause.path.segments().starts_with(dropped.path.segments())
            })
        }));
        self.later = later;
    }

    fn finish(mut self) -> Report {
        let mut report = self.report;
        if self.now.is_empty() {
            let earlier = self.stored.map_or(&[][..], |stored| &stored.warnings);
            self.if_accepted.retain(|warning| earlier.iter().all(|old| old.text != warning.text));
            let (repeats, others): (Vec<_>, _) = report
                .advice
                .into_iter()
                .partition(|finding| finding.code == advice::REPEATS_WARNING);
            report.advice = others;
            for warning in &mut self.if_accepted {
                let same = repeats.iter().find(|finding| finding.marks == warning.marks);
                warning.help.extend(same.into_iter().flat_map(|finding| finding.help.clone()));
            }
            report.warnings.append(&mut self.if_accepted);
        }
        report.warnings = as_headers(report.warnings);
        report.advice.splice(0..0, advice::later(self.later));
        // A schema that is reached through several `$ref`s is still written once.
        let mut worded = HashSet::new();
        report
            .advice
            .retain(|finding| worded.insert((finding.marks.clone(), finding.text.clone())));
        report.errors = self.now.0;
        report.errors.iter_mut().for_each(|problem| problem.cause.reword(self.options.release));
        report
    }
}

/// One warning for each text, with the marks of all, and cut down as the server cuts its headers.
fn as_headers(warnings: Vec<Finding>) -> Vec<Finding> {
    let mut merged: Vec<Finding> = Vec::new();
    for warning in warnings {
        match merged.iter_mut().find(|earlier| earlier.text == warning.text) {
            Some(earlier) => earlier.marks.extend(warning.marks),
            None => merged.push(warning),
        }
    }
    kcel_status::trim_warnings(&mut merged);
    merged
}
