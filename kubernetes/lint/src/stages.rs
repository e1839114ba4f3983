//! The order of the checks of one schema. The server stops at the first stage that fails; we run
//! them all, and keep apart what it would say only later.

use std::collections::BTreeSet;

use kcel_status::{Cause, Path, Segment};

use crate::cost::Priced;
use crate::cursor::{Cursor, Edge};
use crate::defaults::Defaults;
use crate::json_node::JsonNode;
use crate::problems::Problems;
use crate::rules::{self, Site};
use crate::update::Waivers;
use crate::{Options, Problem, keywords, structural};

pub(crate) struct Stages<'s> {
    /// What the server reports.
    pub now: Problems,
    /// What it reports once that is mended.
    pub later: Problems,
    /// What is wrong with defaults that it never checks.
    pub unchecked: Problems,
    pub sites: Vec<Site<'s>>,
    /// Beside the sites: whether the server gets as far as compiling their rules.
    reached: Vec<bool>,
}

/// The places of the nodes at which a stage failed.
#[derive(Default)]
struct Failed(BTreeSet<Path>);

impl Failed {
    fn run<'s>(
        root: &Cursor<'s>,
        check: &mut dyn FnMut(&Cursor<'s>, &mut Problems),
    ) -> (Self, Problems) {
        let (mut failed, mut out) = (Self::default(), Problems::default());
        root.walk(&mut |node| {
            let before = out.len();
            if !out.is_full() {
                check(node, &mut out);
            }
            if out.len() > before {
                failed.0.insert(node.path());
            }
        });
        (failed, out)
    }

    fn within(&self, node: &Cursor<'_>) -> impl Iterator<Item = &Path> {
        let path = if self.0.is_empty() { Path::root() } else { node.path() };
        self.0
            .range(path.clone()..)
            .take_while(move |next| next.segments().starts_with(path.segments()))
    }

    fn is_within(&self, node: &Cursor<'_>) -> bool {
        self.within(node).next().is_some()
    }
}

impl<'s> Stages<'s> {
    /// `decoded` is the schema at `root` as the server decoded it.
    pub fn run(
        root: &Cursor<'s>,
        decoded: &JsonNode<'_>,
        has_status: bool,
        options: Options,
        waivers: &Waivers,
    ) -> Self {
        let (mut now, mut later, mut unchecked) = <(Problems, Problems, Problems)>::default();
        keywords::check_root(decoded, root.root, has_status, &mut now);
        let (miswritten, of_keywords) =
            Failed::run(root, &mut |node, out| keywords::check(node, options, waivers, out));
        if waivers.structure {
            now.append(of_keywords);
            return Self { now, later, unchecked, sites: Vec::new(), reached: Vec::new() };
        }

        let mut obstacle = None;
        let (mut misshapen, of_structure) =
            Failed::run(root, &mut |node, out| match structural::obstacle(node.schema()) {
                Some(error) => _ = obstacle.get_or_insert_with(|| (node.path(), error)),
                None => structural::check(node, options, out),
            });
        let mut is_sound = obstacle.is_none();
        let mut stage = |found: Problems, is_sound: &mut bool| {
            let out = if *is_sound { &mut now } else { &mut later };
            *is_sound &= found.is_empty();
            out.append(found);
        };
        stage(of_structure, &mut is_sound);

        let (mut defaults, mut unseen) =
            (Defaults::new(options, waivers), Defaults::new(options, waivers));
        let (_, of_defaults) = Failed::run(root, &mut |node, out| {
            if node.schema().default.is_none()
                || node.is_nested()
                || !is_sound && (misshapen.is_within(node) || miswritten.is_within(node))
            {
                return;
            }
            match node.steps.iter().any(|(step, _)| *step == Edge::Values) {
                true if unchecked.is_full() => {}
                true => unseen.check(node, &mut unchecked),
                false => defaults.check(node, out),
            }
        });
        stage(of_defaults, &mut is_sound);
        is_sound &= !of_keywords.is_full();
        now.append(of_keywords);

        if let Some((path, error)) = obstacle.filter(|_| now.is_empty()) {
            let cause = Cause::invalid(path.field("$schema"), "", error);
            now.add(cause.with_field(decoded.path.to_string())).help("remove it");
        }

        let sites = rules::compile(root, options, waivers);
        let reached: Vec<bool> =
            sites.iter().map(|site| is_sound && !miswritten.is_within(&site.node)).collect();
        misshapen.0.extend(miswritten.0);
        for (site, &is_reached) in sites.iter().zip(&reached) {
            let mut found = Problems::default();
            site.check(options.release, &mut found);
            if !is_reached {
                found.0.retain(|problem| !follows_from(problem, site, &misshapen));
            }
            if is_reached { &mut now } else { &mut later }.append(found);
        }
        Self { now, later, unchecked, sites, reached }
    }

    /// Every estimate.
    pub fn priced(&self) -> Vec<Priced<'_, 's>> {
        let sites = self.sites.iter().zip(&self.reached);
        sites.flat_map(|(site, &is_reached)| Priced::all(site, is_reached)).collect()
    }
}

/// Whether a rule's problem may be only the result of a node that is already reported.
fn follows_from(problem: &Problem, site: &Site<'_>, failed: &Failed) -> bool {
    if site.scope.is_none() {
        return failed.is_within(&site.node)
            || !failed.0.is_empty() && !site.node.schema().preserves_unknown_fields();
    }
    failed.within(&site.node).take(100).any(|path| {
        let name = path.segments().iter().rev().find_map(|step| match step {
            Segment::Key(name) => Some(name),
            _ => None,
        });
        name.is_some_and(|name| site.stumbles_on(&problem.cause.path, name))
    })
}
