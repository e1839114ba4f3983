//! What is wrong with one file, and what its rules cost.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use kcel::{
    Diagnostic, Document, Lint, LintOptions, Request, RuleCost, SchemaCost, Scratch, Severity,
    Validator,
};
use kcel_ide::QuickFix;
use kcel_input::config::Config;
use kcel_input::rules::{holds_rules, is_suite, read_all};
use kcel_input::search::KUSTOMIZE_GROUP;
use kcel_markers::Origins;
use kcel_report::cost::{grouped, share};
use kcel_suite::{Case, Judged, Suite};

use crate::editor::{Editor, File, Language};
use crate::workspace::{CRD, build};

#[derive(Default)]
pub struct Analysis {
    pub problems: Vec<Problem>,
    /// By the byte at which its expression ends: the highest estimate, and a label for it.
    pub costs: BTreeMap<usize, (u64, String)>,
}

pub struct Problem {
    pub shown: Diagnostic,
    /// The same in Go, for a generated CRD.
    pub origin: Option<Diagnostic>,
    pub is_denied: bool,
    /// Where a fix would be written.
    source: Source,
}

enum Source {
    None,
    Yaml(Rc<Document>),
    /// With the diagnostic of the CRD.
    Go(Rc<Origins>, Diagnostic),
}

impl Problem {
    fn new(shown: Diagnostic, source: Source) -> Self {
        Self { shown, origin: None, is_denied: false, source }
    }

    pub fn quick_fixes(&self, file: &File) -> Vec<QuickFix> {
        let text = &file.text;
        match &self.source {
            Source::None => Vec::new(),
            Source::Yaml(document) => kcel_ide::quick_fixes(&self.shown, text, |it| {
                kcel_ide::edit_in_yaml(text, document, it)
            }),
            Source::Go(origins, diagnostic) => origins.quick_fixes(diagnostic).unwrap_or_default(),
        }
    }
}

impl Analysis {
    fn add(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        self.problems.extend(diagnostics.into_iter().map(|it| Problem::new(it, Source::None)));
    }

    /// `place` finds the expression at a field of the linted document.
    fn add_costs(
        &mut self,
        lint: &Lint,
        has_limit: bool,
        place: impl Fn(&str) -> Option<Range<usize>>,
    ) {
        for rule in lint.costs().iter().flat_map(SchemaCost::rules) {
            let Some(span) = place(&rule.path()) else { continue };
            let highest = self.costs.entry(span.end).or_default();
            *highest = std::mem::take(highest).max((rule.total(), label(rule, has_limit)));
        }
    }
}

fn label(rule: RuleCost<'_>, has_limit: bool) -> String {
    let mut label = format!("cost {}", grouped(rule.estimate()));
    if rule.cardinality() != 1 {
        label += &format!(" \u{d7} {}", grouped(rule.cardinality()));
    }
    // Below a thousandth, the share says nothing.
    if has_limit && rule.total() >= rule.limit() / 1000 {
        label += &format!(" ({} of the limit)", share(rule.total(), rule.limit()));
    }
    label
}

/// Whether a test in the file on disk has this among its `rules`.
fn is_saved(file: &str, rules: &PathBuf) -> bool {
    let saved = read_all(&[file.into()]).unwrap_or_default().into_iter().filter(is_suite);
    saved.flat_map(Suite::read).any(|suite| suite.rules.contains(rules))
}

impl Editor<'_> {
    pub fn analysis(&mut self, file: &File) -> Rc<Analysis> {
        if let Some(known) = self.analyses.get(file.name()) {
            return known.clone();
        }
        let mut analysis = Analysis::default();
        match file.language {
            Language::Config => analysis.add(self.check_config(file)),
            Language::Go => self.check_markers(file, &mut analysis),
            Language::Manifests => self.check_documents(file, &mut analysis),
        }
        let levels = self.workspace(file.name()).project.advice();
        analysis.problems.retain(|problem| levels.shows(&problem.shown));
        analysis.problems.iter_mut().for_each(|it| it.is_denied = levels.denies(&it.shown));
        self.analyses.entry(file.name().to_owned()).or_insert(Rc::new(analysis)).clone()
    }

    fn check_config(&self, file: &File) -> Option<Diagnostic> {
        let config = Config::parse(Path::new(file.name()), file.text.content().as_bytes());
        config.and_then(|config| self.arguments.selection.project_of(config)).err()
    }

    fn check_documents(&mut self, file: &File, analysis: &mut Analysis) {
        // Most YAML in a repository is no manifest, and is another tool's to judge.
        if !file.text.content().contains("apiVersion")
            || self.workspace(file.name()).passed_over.covers(file.name())
        {
            return;
        }
        let mut unloaded = Vec::from_iter(self.workspace(file.name()).problem.clone());
        for document in &file.documents {
            let Ok(document) = document.as_ref().map_err(|it| analysis.add([it.clone()])) else {
                continue;
            };
            let (header, workspace) = (document.header(), self.workspace(file.name()));
            let has_type = !(header.api_version().is_empty() && header.kind().is_empty());
            let is_for_tool = header.group() == KUSTOMIZE_GROUP
                || (header.group(), header.kind()) == ("kcel", "Config");
            if !has_type
                || is_for_tool
                || workspace.project.skips(header.api_version(), header.kind())
            {
                continue;
            }
            if is_suite(document) {
                self.run_tests(document, analysis);
                continue;
            }
            // A CRD is linted alone, so that a key typed in it loads nothing.
            let (validator, problems) = match header.kind() {
                CRD => (build(workspace.builder(false)), Vec::new()),
                _ => workspace.validator(),
            };
            unloaded.extend(problems);
            match validator {
                Ok(validator) => self.judge(file, document, &validator, analysis),
                Err(problems) => unloaded.extend(problems),
            }
        }
        // The file's own faults have been found in it.
        unloaded.retain(|it| it.location().is_none_or(|place| place.file() != file.name()));
        analysis.add(unloaded.first().map(|first| {
            Diagnostic::new(
                Severity::Warning,
                format!("checked without all of the project's rules and settings: {first}"),
            )
        }));
    }

    fn judge(
        &mut self,
        file: &File,
        document: &Document,
        validator: &Validator,
        analysis: &mut Analysis,
    ) {
        let arguments = self.arguments;
        let project = &self.workspace(file.name()).project;
        let unknown_fields = project.unknown_fields(arguments.unknown_fields).into();
        let diagnostics = if holds_rules(document) {
            let lint = validator
                .lint_with(document.json(), &LintOptions::new().unknown_fields(unknown_fields));
            let place = |field: &str| Some(file.text.bytes_of(&document.locate(field)));
            analysis.add_costs(&lint, document.header().kind() != "RuleSet", place);
            lint.verdict().diagnostics(document)
        } else {
            let request = Request::new()
                .unknown_fields(unknown_fields)
                .unknown_kinds(project.unknown_kinds(arguments.unknown_kinds).into())
                .namespace(project.namespace(None))
                .server_side(project.server_side(false))
                .every_violation(true);
            let verdict =
                validator.validate_encrypted(&mut Scratch::new(), document.json(), &request);
            let mut diagnostics = verdict.diagnostics(document);
            kcel_advice::unsubstituted::explain(&mut diagnostics, &verdict, document);
            diagnostics
        };
        let Some(document) = diagnostics.first().map(|_| Rc::new(document.clone())) else { return };
        let origins = self.modules.origins(&document).map(Rc::new);
        analysis.problems.extend(diagnostics.into_iter().map(|shown| {
            // What is mended in a generated file is lost, so its fixes go to the source.
            match origins.as_ref().and_then(|origins| Some((origins.moved(&shown)?, origins))) {
                Some((moved, origins)) => Problem {
                    origin: Some(moved),
                    ..Problem::new(shown.clone(), Source::Go(origins.clone(), shown))
                },
                None => Problem::new(shown, Source::Yaml(document.clone())),
            }
        }));
    }

    fn run_tests(&mut self, document: &Document, analysis: &mut Analysis) {
        let Ok(suite) = Suite::read(document.clone()).map_err(|it| analysis.add([it])) else {
            return;
        };
        let workspace = self.workspace(document.file());
        // On the way to `/srv/crds` comes `/`, and a search of that would hold up every answer.
        let is_unsafe =
            |it: &&PathBuf| workspace.leads_outside(it) && !is_saved(document.file(), it);
        if let Some(folder) = suite.rules.iter().find(is_unsafe) {
            let message = format!(
                "{} is outside the workspace: the cases run once this file is saved",
                folder.display()
            );
            return analysis
                .add([Diagnostic::new(Severity::Warning, message).at(document.locate("rules"))]);
        }
        let validator = workspace.for_test(&suite.rules, suite.extensions).map_err(|problems| {
            let named = |it: &Diagnostic| {
                Diagnostic::new(Severity::Error, it.to_string()).at(document.locate("rules"))
            };
            analysis.add(problems.iter().map(named));
        });
        analysis.add((0..suite.cases.len()).filter_map(|index| {
            match Case::read(&suite, index, |_| {}) {
                Ok(case) if case.is_skipped(&workspace.project) => None,
                Ok(case) => Judged::new(case, validator.as_ref().ok()?).failure(&suite, index),
                // One about a file that the case names is placed in that file first.
                Err(problem) => {
                    let here = problem.locations().iter().filter(|it| it.file() == document.file());
                    Some(problem.clone().moved_to(here.cloned()))
                }
            }
        }));
    }

    fn check_markers(&mut self, file: &File, analysis: &mut Analysis) {
        if !file.text.content().contains("+kubebuilder:") {
            return;
        }
        let Ok(validator) = build(self.workspace(file.name()).builder(false)) else { return };
        let mut seen = HashSet::new();
        for origins in self.generated_from(file.name()).into_iter().map(Rc::new) {
            let json = origins.crd.to_string();
            let Some(Ok(crd)) = Document::read("crd.json", json.as_bytes()).next() else {
                continue;
            };
            let lint = validator.lint(&json);
            analysis.add_costs(&lint, true, |field| {
                let (text, span) =
                    origins.place(field, None).filter(|(it, _)| it.name() == file.name())?;
                Some(span.start..text.line_around(span.end).end)
            });
            for diagnostic in lint.verdict().diagnostics(&crd) {
                let is_here =
                    |it: &Diagnostic| it.location().is_some_and(|it| it.file() == file.name());
                if let Some(moved) = origins.moved(&diagnostic).filter(is_here)
                    && seen.insert(moved.to_string())
                {
                    analysis
                        .problems
                        .push(Problem::new(moved, Source::Go(origins.clone(), diagnostic)));
                }
            }
        }
    }
}
