//! All that one document says of one version of a kind, each part put where a cluster can enforce it.

use kcel_admission::{Phase, is_exempt};
use kcel_blocks::block::Operation;
use kcel_blocks::plan::{Plan, Planner};
use kcel_lower::Term;
use kcel_openapi::Schema;
use kcel_openapi::node::{Force, Published};
use kcel_status::{Behaviour, Reason, Subresource};

use crate::changes::{self, Change, Value};
use crate::checks::{Amendment, Check, Found, is_unchanged};
use crate::crd::Crd;
use crate::equality::is_unordered;
use crate::kind::Kind;
use crate::message::Wording;
use crate::notes::{Notes, Spot};
use crate::place::{Level, Place, Step};
use crate::policy::{Draft, Scope};
use crate::rules::Rules;
use crate::view::View;
use crate::walk::Walk;
use crate::{Options, keywords, mutation, schema, validation};

const INTO_CRDS: &str = "export it into the kind's CRD";

pub(crate) struct Subject<'s> {
    pub kind: Kind<'s>,
    pub plan: &'s Plan,
    pub planner: &'s Planner,
    pub options: &'s Options,
    /// The format of a new object's name.
    pub name_format: Option<(&'s str, Spot)>,
    /// A warning for every write.
    pub deprecation: Option<(&'s str, Spot)>,
}

/// The CRD that may take the checks, and the number of the version in it.
pub(crate) type Home<'h> = Option<(&'h mut Crd, usize)>;

impl<'s> Subject<'s> {
    /// Gives the policies for what the CRD does not take.
    pub fn export(&self, mut home: Home<'_>, notes: &mut Notes<'_>) -> Vec<Draft> {
        let (Found { mut checks, amendments }, mut changes) = self.walk(View::Untyped, notes);
        amendments.iter().for_each(|amendment| self.amend(amendment, &mut home, notes));
        let all = checks.clone();
        if let Some((crd, version)) = &mut home {
            changes::retain(&mut changes, |change| !self.add_default(change, crd, *version));
            let typed = self.walk(View::Typed, notes).0.checks;
            typed
                .iter()
                .zip(&mut checks)
                .for_each(|(typed, check)| self.add_rule(typed, check, (crd, *version), notes));
        }
        checks.retain(|check| {
            !check.place.operations.is_empty() && check.test.as_bool() != Some(true)
        });
        let (definition, release) = (self.kind.definition, self.planner.release);
        let unserved = Phase::why_unserved("v1", release)
            .map(|_| "a default needs a mutating policy, which came in Kubernetes 1.36");
        let exempt = is_exempt(&definition.group, &definition.plural)
            .then_some("a server runs no policy on this kind");
        if let Some(reason) = exempt.or(unserved) {
            let may_go_in = |change: &Change<'_>| {
                home.is_none() && !definition.is_native() && self.is_plain_default(change)
            };
            for change in changes.drain(..) {
                notes.refuse_with(
                    &change.spot,
                    reason,
                    if may_go_in(&change) { INTO_CRDS } else { "" },
                );
            }
        }
        if let Some(reason) = exempt {
            checks.drain(..).for_each(|check| notes.refuse_with(&check.spot, reason, ""));
        }
        if !self.kind.version.served {
            return Vec::new();
        }
        mutation::advise_on_stored(&changes, &all, notes);
        let scope = || Scope::new(release, &self.options.rewrites, Some(self.plan.schema()), false);
        let mut drafts = validation::drafts(&checks, &self.kind, &scope, notes);
        drafts.extend(mutation::draft(&changes, &self.kind, scope().mutating(), notes));
        drafts
    }

    fn walk(&self, view: View, notes: &mut Notes<'_>) -> (Found<'s>, Vec<Change<'s>>) {
        let (mut walk, state) =
            Walk::start(view, (self.plan, self.planner), self.kind.operations(), notes);
        let mut found = Found { checks: self.of_kind(view, &state.place), ..Found::default() };
        let changes =
            if view == View::Untyped { walk.all_changes(self.plan, &state) } else { Vec::new() };
        walk.checks(self.plan, state, false, &mut found);
        (found, changes)
    }

    /// The checks that stand in no block.
    fn of_kind(&self, view: View, root: &Place<'s>) -> Vec<Check<'s>> {
        static ANY: std::sync::LazyLock<Schema> = std::sync::LazyLock::new(Schema::default);
        let mut checks = Vec::new();
        if let Some((format, spot)) = &self.name_format {
            let prefix =
                Some(format!("{format}Prefix")).filter(|it| kcel_libs::names::find(it).is_some());
            for (field, format) in [("name", Some(format.to_string())), ("generateName", prefix)] {
                let mut place = Place { operations: vec![Operation::Create], ..root.clone() };
                for name in ["metadata", field] {
                    place.push(Level {
                        step: Step::Field(name.into()),
                        schema: &ANY,
                        self_type: None,
                    });
                }
                let worded = format.map(|format| keywords::of_format(view, &format, &place.own()));
                checks.extend(
                    worded.map(|(test, wording)| Check::new(&place, test, wording, spot.clone())),
                );
            }
        }
        checks.extend(self.deprecation.iter().map(|(warning, spot)| {
            let mut place = root.clone();
            place.operations.retain(|it| *it != Operation::Delete);
            let check = Check::new(
                &place,
                Term::from(false),
                Wording::of(Reason::Invalid, *warning),
                spot.clone(),
            );
            Check { is_warning: true, ..check }
        }));
        checks
    }

    /// Puts a check into the CRD if it can, and then leaves `check` only a delete to judge.
    fn add_rule(
        &self,
        typed: &Check<'_>,
        check: &mut Check<'_>,
        (crd, version): (&mut Crd, usize),
        notes: &mut Notes<'_>,
    ) {
        let schema = self.kind.version.schema.as_ref().unwrap_or(self.plan.schema());
        let rules = Rules {
            release: self.planner.release,
            rewrites: &self.options.rewrites,
            kind: self.kind,
            schema,
        };
        match rules.rule(typed, notes) {
            Ok(Some((depth, rule))) => {
                crd.add(version, (&typed.place, depth), rule, typed.spot.clone())
            }
            Ok(None) => {}
            Err(refusal)
                if !typed.is_warning && typed.own.as_ref().is_some_and(|own| own.ratchets) =>
            {
                let has_status = self
                    .kind
                    .operations()
                    .contains(&Operation::of(true, Some(Subresource::Status)));
                if has_status && !Behaviour::of(rules.release).status_ratchets {
                    notes.refuse(&typed.spot, refusal);
                } else {
                    // A server forgives a rule that is false in an unchanged value, but no error.
                    let is_false =
                        if check.test.can_fail() { check.test.not() } else { true.into() };
                    let is_forgiven = is_unchanged(View::Untyped, &check.place).and(&is_false);
                    check.test = is_forgiven.or(&check.test);
                    return;
                }
            }
            Err(_) => return,
        }
        check.place.operations.retain(|it| *it == Operation::Delete);
    }

    fn is_plain_default(&self, change: &Change<'_>) -> bool {
        matches!(change.value, Value::Constant(_))
            && change.place.conditions.is_empty()
            && self
                .kind
                .operations()
                .iter()
                .all(|it| *it == Operation::Delete || change.place.operations.contains(it))
            && change.place.levels.iter().all(|level| !matches!(level.step, Step::Key(_)))
    }

    /// Whether it has become a `default` of the schema.
    fn add_default(&self, change: &Change<'_>, crd: &mut Crd, version: usize) -> bool {
        let node = crd.node(version, &change.place).filter(|_| self.is_plain_default(change));
        let Some((node, Value::Constant(default))) =
            node.and_then(|it| it.as_object_mut()).zip(Some(&change.value))
        else {
            return false;
        };
        node.entry("default").or_insert(default.clone());
        true
    }

    /// A server does not hold a built-in kind to its published schema, but it does a custom one.
    fn amend(
        &self,
        Amendment { place, keyword, force, spot }: &Amendment<'_>,
        home: &mut Home<'_>,
        notes: &mut Notes<'_>,
    ) {
        type Test = fn(&Schema) -> bool;
        let (is_native, own) =
            (self.kind.definition.is_native(), self.kind.version.schema.as_ref());
        let schema = own.filter(|_| place.depth() == 0).unwrap_or(place.level().schema);
        let (name, is_used, is_advisory): (_, Test, Test) = match keyword {
            Published::Required => {
                ("required", |it| !it.required.is_empty(), |it| !it.advisory.required.is_empty())
            }
            Published::Enum => ("enum", |it| !it.allowed.is_empty(), |it| it.advisory.allowed),
            Published::ListKeys => ("listKeys", is_unordered, |it| it.advisory.list_keys),
        };
        let node = home.as_mut().and_then(|(crd, version)| crd.node(*version, place));
        match (force, node) {
            (Force::Enforced, _) if schema.any(&is_advisory) => {
                notes.refuse_with(
                    spot,
                    format!("a server does not enforce this schema's `{name}`"),
                    "write the check itself in the rule set",
                );
            }
            (Force::Enforced, _) => {}
            _ if is_native || !schema.any(&is_used) => {}
            _ if *keyword == Published::ListKeys => {
                notes.refuse_with(spot, "a server refuses every repeat in a set or a map list", "")
            }
            (_, Some(node)) => schema::remove(node, name),
            (_, None) => {
                notes.refuse_with(spot, format!("a policy cannot lift a CRD's `{name}`"), INTO_CRDS)
            }
        }
    }
}
