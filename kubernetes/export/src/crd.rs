//! A CRD that is being written, and what a server would say of it.

use kcel_lint::Options;
use kcel_openapi::{Reader, Schema};
use kcel_pipeline::Severity;
use kcel_rules::Definition;
use kcel_status::{Finding, Mark, Path, Segment, UnknownFields};
use kcel_value::Release;
use serde_json::Value as Json;

use crate::notes::{Notes, Spot};
use crate::place::{Place, Step};
use crate::schema::{Writer, append};

const RULES: &str = "x-kubernetes-validations";

pub(crate) struct Crd {
    document: usize,
    written: Json,
    /// One for each version, without its rules.
    schemas: Vec<Json>,
    rules: Vec<Placed>,
}

struct Placed {
    version: usize,
    /// Its node, from the root of the schema.
    node: Path,
    rule: Json,
    spot: Spot,
}

fn schema_path(version: usize) -> Path {
    Path::of(&["spec", "versions"]).index(version).field("schema").field("openAPIV3Schema")
}

fn node_path(place: &Place<'_>, depth: usize) -> Path {
    place.levels[1..=depth].iter().fold(Path::root(), |path, level| match &level.step {
        Step::Field(name) => path.field("properties").key(name),
        Step::Item => path.field("items"),
        _ => path.field("additionalProperties"),
    })
}

fn at<'j>(json: &'j mut Json, path: &Path) -> Option<&'j mut Json> {
    path.segments().iter().try_fold(json, |json, step| match step {
        Segment::Field(name) | Segment::Key(name) => json.get_mut(name),
        Segment::Index(index) => json.get_mut(index),
    })
}

impl Crd {
    pub fn new(
        (document, written): (usize, Json),
        definition: &Definition,
        release: Release,
        notes: &mut Notes<'_>,
    ) -> Self {
        let (mut writer, none) = (Writer { release, document, notes }, Schema::default());
        let versions = definition.versions.iter().enumerate();
        let schemas = versions
            .map(|(at, it)| writer.write(it.schema.as_ref().unwrap_or(&none), &schema_path(at)));
        Self { document, written, schemas: schemas.collect(), rules: Vec::new() }
    }

    /// The node of a place in one version's schema.
    pub fn node(&mut self, version: usize, place: &Place<'_>) -> Option<&mut Json> {
        at(&mut self.schemas[version], &node_path(place, place.depth()))
    }

    pub fn add(
        &mut self,
        version: usize,
        (place, depth): (&Place<'_>, usize),
        rule: Json,
        spot: Spot,
    ) {
        self.rules.push(Placed { version, node: node_path(place, depth), rule, spot });
    }

    /// The whole of it, and where each rule has gone.
    fn assemble(&self) -> (Json, Vec<Path>) {
        let (mut crd, mut schemas) = (self.written.clone(), self.schemas.clone());
        let paths = self.rules.iter().map(|Placed { version, node, rule, .. }| {
            let position = at(&mut schemas[*version], node)
                .map_or(0, |node| append(node, RULES, rule.clone()));
            schema_path(*version).join(node).field(RULES).index(position)
        });
        let paths = paths.collect();
        for (version, schema) in schemas.into_iter().enumerate() {
            let read = |json: &Json| Reader::new(false).read(json, &Path::root()).ok();
            // One that needs no change keeps its author's spelling.
            let changed = at(&mut crd, &schema_path(version))
                .filter(|written| read(written) != read(&schema));
            changed.into_iter().for_each(|written| *written = schema.clone());
        }
        let names = at(&mut crd, &Path::of(&["spec", "names"])).and_then(Json::as_object_mut);
        names.into_iter().for_each(|names| _ = names.remove("x-kcel-format"));
        (crd, paths)
    }

    /// Lints it. A rule that the server would refuse is left out, and is reported where it was written.
    pub fn finish(mut self, release: Release, notes: &mut Notes<'_>) -> Json {
        let options =
            Options { release, unknown_fields: UnknownFields::Error, ..Options::default() };
        loop {
            let (crd, paths) = self.assemble();
            let errors = kcel_lint::lint(&crd.to_string(), options).errors.into_iter();
            let findings = Vec::from_iter(errors.filter_map(|problem| problem.finding));
            let rule_at = |mark: &Mark| {
                paths.iter().position(|it| mark.path().segments().starts_with(it.segments()))
            };
            let mut refused =
                Vec::from_iter(findings.iter().filter_map(|it| rule_at(it.marks.first()?)));
            for mut finding in findings {
                let places =
                    std::mem::take(&mut finding.marks).into_iter().map(|mark| {
                        match rule_at(&mark) {
                            Some(at) => (
                                Some(&self.rules[at]),
                                self.rules[at].spot.document,
                                Mark::Value(self.rules[at].spot.path.clone()),
                            ),
                            None => (None, self.document, mark),
                        }
                    });
                self.report(finding, places.collect(), !refused.is_empty(), notes);
            }
            refused.sort_unstable();
            refused.dedup();
            if refused.is_empty() {
                return crd;
            }
            refused.into_iter().rev().for_each(|at| _ = self.rules.remove(at));
        }
    }

    /// Other errors wait while there are rules to leave out, since they may go with those.
    fn report(
        &self,
        mut finding: Finding,
        places: Vec<(Option<&Placed>, usize, Mark)>,
        waits: bool,
        notes: &mut Notes<'_>,
    ) {
        let Some(((rule, document, mark), others)) = places.split_first() else { return };
        (finding.marks, finding.fixes) = (vec![mark.clone()], Vec::new());
        let others = others.iter().filter_map(|(_, document, mark)| {
            Some(notes.document(*document)?.locate_key(&mark.path().to_string()))
        });
        let others = Vec::from_iter(others);
        let said = match rule {
            Some(Placed { rule, .. }) => {
                finding.notes.insert(
                    0,
                    format!("its stock form is: {}", rule["rule"].as_str().unwrap_or_default()),
                );
                notes.leave_out(*document, finding)
            }
            None if waits => None,
            None => notes.add(Severity::Error, *document, finding),
        };
        said.into_iter().for_each(|diagnostic| diagnostic.locations.extend(others.clone()));
    }
}
