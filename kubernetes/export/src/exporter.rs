//! Taking each document to what it becomes, and linting that.

use std::collections::BTreeSet;
use std::sync::Arc;

use kcel_admission::PolicyKind;
use kcel_blocks::block::Block;
use kcel_blocks::host::Usage;
use kcel_blocks::plan::Planner;
use kcel_document::json::parse_serde;
use kcel_openapi::{Reader, Schema};
use kcel_pipeline::{Diagnostic, Severity, Validator};
use kcel_rules::{Definition, RuleSet};
use kcel_status::{Finding, Path, UnknownFields};
use serde_json::Value as Json;

use crate::crd::Crd;
use crate::kind::Kind;
use crate::notes::{Notes, Spot};
use crate::policy::{self, Draft, Scope};
use crate::subject::Subject;
use crate::{Export, Options, authored};

/// The name formats that take no name which the one before them refuses.
const NARROWER: [&[&str]; 4] = [
    &["", "pathSegmentName"],
    &["dns1123Subdomain"],
    &["dns1123Label"],
    &["dns1035Label", "portName"],
];

pub(crate) struct Exporter<'e> {
    validator: &'e Validator,
    /// One with nothing loaded, as a new cluster is.
    stock: &'e Validator,
    options: &'e Options,
    notes: Notes<'e>,
    crds: Vec<(Definition, Crd)>,
    /// Policies and bindings, each with the document that it comes from.
    admission: Vec<(usize, Json)>,
    names: BTreeSet<String>,
}

impl<'e> Exporter<'e> {
    pub fn new(validator: &'e Validator, stock: &'e Validator, options: &'e Options) -> Self {
        let (notes, (crds, admission, names)) =
            (Notes::new(validator, options.partial), Default::default());
        Self { validator, stock, options, notes, crds, admission, names }
    }

    /// `documents` are numbers among the validator's sources.
    pub fn export(mut self, documents: &[usize]) -> Result<Export, Vec<Diagnostic>> {
        let parsed = documents.iter().filter_map(|&number| Some((number, self.parse(number)?)));
        let (policies, others): (Vec<_>, Vec<_>) = parsed
            .partition(|(_, json)| json["kind"].as_str().and_then(PolicyKind::named).is_some());
        self.policies(policies);
        others
            .into_iter()
            .filter(|(_, json)| json["kind"] == "CustomResourceDefinition")
            .for_each(|crd| self.crd(crd));
        let sets = self.validator.rule_sets().iter();
        sets.filter(|set| documents.contains(&set.source())).for_each(|set| self.rule_set(set));

        let release = self.validator.release();
        let crds = self.crds.into_iter().map(|(_, crd)| crd.finish(release, &mut self.notes));
        let mut documents = Vec::from_iter(crds);
        self.admission.sort_by_key(|(_, json)| {
            json["kind"].as_str().is_some_and(|kind| kind.ends_with("Binding"))
        });
        for (source, document) in self.admission {
            let lint = self.stock.lint(&document.to_string(), None, UnknownFields::Error);
            for cause in &lint.answer.causes {
                let text = format!(
                    "a server would refuse the {} that this becomes: {}",
                    document["kind"].as_str().unwrap_or_default(),
                    cause.note.finding.text
                );
                self.notes.add(
                    Severity::Error,
                    source,
                    Finding::at(Path::of(&["metadata", "name"]), text),
                );
            }
            documents.push(document);
        }
        let advice = self.notes.finish();
        match advice.iter().any(|it| it.severity == Severity::Error) {
            true => Err(advice.into_iter().filter(|it| it.severity == Severity::Error).collect()),
            false => Ok(Export { documents, advice }),
        }
    }

    fn parse(&self, number: usize) -> Option<Json> {
        parse_serde(self.validator.source(number)?.json()).ok()
    }

    fn planner(&self) -> Planner {
        Planner::new(self.validator.release(), self.validator.catalogue().functions())
    }

    fn policies(&mut self, documents: Vec<(usize, Json)>) {
        let (release, mut dropped) = (self.validator.release(), Vec::new());
        let libraries = self.validator.catalogue().functions().environment(
            release,
            true,
            Usage::StoredPolicies,
        );
        for (number, json) in documents {
            let (kind, name) = (
                json["kind"].as_str().unwrap_or_default().to_owned(),
                json["metadata"]["name"].clone(),
            );
            self.names.extend(name.as_str().map(str::to_owned));
            let version = json["apiVersion"]
                .as_str()
                .and_then(|it| it.rsplit('/').next())
                .unwrap_or_default();
            let unserved = kcel_admission::Phase::why_unserved(version, release)
                .filter(|_| kind.starts_with("Mutating"));
            let scope = Scope::new(
                release,
                &self.options.rewrites,
                None,
                !json["spec"]["paramKind"].is_null(),
            );
            let lowered = match unserved {
                _ if kind.ends_with("Binding") => Some(json),
                Some(why) => {
                    self.notes.refuse_with(&Spot::new(number, Path::of(&["apiVersion"])), why, "");
                    None
                }
                None => authored::lower((number, json), libraries.clone(), scope, &mut self.notes),
            };
            dropped.extend(lowered.is_none().then(|| (Json::from(format!("{kind}Binding")), name)));
            self.admission.extend(lowered.map(|json| (number, json)));
        }
        self.admission.retain(|(_, json)| {
            !dropped.contains(&(json["kind"].clone(), json["spec"]["policyName"].clone()))
        });
    }

    fn crd(&mut self, (number, json): (usize, Json)) {
        let Ok(definition) =
            Definition::from_crd(&json, &Reader { source: number, ..Reader::new(true) })
        else {
            return;
        };
        let name = json["metadata"]["name"].as_str().unwrap_or_default().to_owned();
        let mut crd =
            Crd::new((number, json), &definition, self.validator.release(), &mut self.notes);
        let spot = Spot::new(number, Path::of(&["spec", "names", "x-kcel-format"]));
        let name_format = self.narrowing(&definition.name_format, "dns1123Subdomain", spot);
        let mut drafts = Vec::new();
        for (index, version) in definition.versions.iter().enumerate() {
            let (planner, Some(schema)) = (&self.planner(), &version.schema) else { continue };
            let nothing = || {
                planner
                    .rule_sets(&[Arc::new(Block::default())], schema, &planner.rule_set_scope())
                    .pop()
            };
            let Some(plan) = &planner.schema_rules(schema, true).or_else(nothing) else { continue };
            let (kind, name_format) =
                (Kind { definition: &definition, version }, name_format.clone());
            let subject = Subject {
                kind,
                plan,
                planner,
                options: self.options,
                name_format,
                deprecation: None,
            };
            drafts.extend(subject.export(Some((&mut crd, index)), &mut self.notes));
        }
        self.add(number, &name, drafts);
        // Of two CRDs for one kind, the later counts.
        self.crds.retain(|(it, _)| (&it.group, &it.kind) != (&definition.group, &definition.kind));
        self.crds.push((definition, crd));
    }

    fn rule_set(&mut self, set: &'e RuleSet) {
        let (catalogue, mut drafts) = (self.validator.catalogue(), Vec::new());
        let spot = |key| Spot::new(set.source(), Path::of(&["spec", key]));
        let attachments = set.attachments(catalogue).into_iter().flatten();
        for attachment in attachments.filter(|_| set.root().is_for(catalogue.release())) {
            let Some(definition) = catalogue.definition(&attachment.group, &attachment.kind) else {
                continue;
            };
            let Some(index) =
                definition.versions.iter().position(|it| it.name == attachment.version)
            else {
                continue;
            };
            let (own_format, is_namespaced) = self.as_on_a_server(definition);
            if set.namespaced().is_some_and(|it| it != is_namespaced) {
                self.notes.refuse_with(&spot("scope"), "only its CRD sets the scope of a kind", "");
            }
            let (planner, version, any) =
                (&self.planner(), &definition.versions[index], Schema::default());
            let schema = version.schema.as_ref().unwrap_or(&any);
            let Some(plan) =
                &planner.rule_sets(&[attachment.block], schema, &planner.rule_set_scope()).pop()
            else {
                continue;
            };
            let subject = Subject {
                kind: Kind { definition, version },
                plan,
                planner,
                options: self.options,
                name_format: self.narrowing(
                    set.name_format().unwrap_or_default(),
                    &own_format,
                    spot("nameFormat"),
                ),
                deprecation: set
                    .deprecation_warning()
                    .map(|text| (text, spot("deprecationWarning"))),
            };
            let is_own =
                |it: &Definition| (&it.group, &it.kind) == (&definition.group, &definition.kind);
            let crd = self.crds.iter_mut().find(|(it, _)| self.options.into_crds && is_own(it));
            let home = crd.map(|(_, crd)| (crd, index));
            drafts.extend(subject.export(home, &mut self.notes));
        }
        self.add(set.source(), set.name(), drafts);
    }

    /// A kind's name format and whether it is namespaced, before users' rule sets have had their say.
    fn as_on_a_server(&self, definition: &Definition) -> (String, bool) {
        match (
            self.parse(definition.source),
            self.stock.catalogue().definition(&definition.group, &definition.kind),
        ) {
            (_, Some(built_in)) => (built_in.name_format.clone(), built_in.namespaced),
            (crd, None) => {
                ("dns1123Subdomain".into(), crd.is_none_or(|it| it["spec"]["scope"] != "Cluster"))
            }
        }
    }

    /// `wanted`, if it is to be checked beside a server's `own`, which nothing lifts.
    fn narrowing<'f>(&mut self, wanted: &'f str, own: &str, spot: Spot) -> Option<(&'f str, Spot)> {
        let is = |one: &str, other: &str| {
            one.replace('-', "").eq_ignore_ascii_case(&other.replace('-', ""))
        };
        let rank = |name| NARROWER.iter().position(|names| names.iter().any(|it| is(it, name)));
        if wanted.is_empty() || is(wanted, own) {
            return None;
        } else if !own.is_empty()
            && rank(own).zip(rank(wanted)).is_none_or(|(own, wanted)| wanted <= own)
        {
            self.notes.refuse_with(
                &spot,
                format!("a server also holds this kind's names to `{own}`"),
                "",
            );
        }
        Some((wanted, spot))
    }

    fn add(&mut self, source: usize, name: &str, drafts: Vec<Draft>) {
        let documents = policy::documents(name, drafts, &mut self.names).into_iter().flatten();
        self.admission.extend(documents.map(|json| (source, json)));
    }
}
