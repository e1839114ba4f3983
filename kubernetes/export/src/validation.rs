//! Checks as the validations of a policy.

use kcel_blocks::block::Operation;
use kcel_lower::{Op, Term};
use kcel_parser::operators::{EQUALS, NOT_EQUALS};
use kcel_status::Subresource;
use kcel_value::Type;
use serde_json::{Value as Json, json};

use crate::checks::Check;
use crate::kind::{Kind, SCALE};
use crate::notes::Notes;
use crate::policy::{Draft, Purpose, Request, Scope};
use crate::reads::{objects, reads};
use crate::route::{Route, Start};

/// One for each purpose that some check has.
pub(crate) fn drafts<'s>(
    checks: &[Check<'_>],
    kind: &Kind<'_>,
    scope: &dyn Fn() -> Scope<'s>,
    notes: &mut Notes<'_>,
) -> Vec<Draft> {
    let requests = [Request::Write, Request::Scale, Request::Delete].into_iter();
    let purposes = requests.flat_map(|request| [(request, false), (request, true)]);
    let drafts = purposes.filter_map(|(request, warns)| {
        let own = checks.iter().filter(|check| check.is_warning == warns);
        let own = own.filter(|check| check.place.operations.iter().any(|&it| request_of(it) == request));
        let routes = own.map(|check| (check, Route::new(&Start::of_policy(request == Request::Delete), &check.place, check.present)));
        let tests = routes.map(|(check, route)| (check, route.all(&check.test), route));
        let tests: Vec<_> = tests.filter(|(_, test, _)| test.as_bool() != Some(true)).collect();
        let mut operations = kind.operations();
        operations.retain(|it| request_of(*it) == request && tests.iter().any(|(check, ..)| check.place.operations.contains(it)));

        let (mut scope, mut validations) = (scope(), Vec::new());
        for (check, test, route) in tests {
            let seen = |term: &Term| if request == Request::Scale { of_scale(term, kind) } else { Some(term.clone()) };
            if request == Request::Scale && !concerns_scale(&test, kind) {
                continue;
            }
            let Some(test) = seen(&test) else {
                let reason = "on a write to `scale`, a policy sees only the count, and this check reads more";
                notes.refuse_with(&check.spot, reason, "to let such a write pass, give its block `during: ['!scale']`");
                continue;
            };
            let test = kind.guard(&check.place.operations, &operations).not().or(&test);
            let line = |computed| check.wording.line(&check.place, &check.place.shown, warns, computed);
            let message = seen(&route.first_failure(&check.test, &line(true)));
            let validation = validation(&test, &line(false), message, check, &mut scope, notes);
            validations.extend(validation.filter(|it| !validations.contains(it)));
        }
        scope.finish(Purpose::Checks { of: request, warns }, validations, kind.resource_rules(&operations))
    });
    drafts.collect()
}

fn request_of(operation: Operation) -> Request {
    match operation {
        SCALE => Request::Scale,
        Operation::Delete => Request::Delete,
        _ => Request::Write,
    }
}

fn validation(
    test: &Term,
    fixed: &Term,
    computed: Option<Term>,
    check: &Check<'_>,
    scope: &mut Scope<'_>,
    notes: &mut Notes<'_>,
) -> Option<Json> {
    let hoisted = scope.hoist(test);
    let lowered = scope
        .lower(&hoisted, Some(&Type::Bool))
        .map_err(|it| notes.refuse(&check.spot, it))
        .ok()?;
    scope.advise(&lowered.text, test, &check.spot, notes);
    let mut validation = json!({"expression": lowered.text});
    match computed.as_ref().and_then(Term::as_str).filter(|text| !text.contains(['\n', '\r'])) {
        Some(constant) => validation["message"] = constant.into(),
        None => {
            validation["message"] = fixed.as_str().into();
            let computed = computed.map(|message| scope.hoist(&message));
            // A message is given no authorizer.
            let asks = |term: &Term| term.free().iter().any(|name| name.starts_with("authorizer"));
            let lowered = computed
                .filter(|it| !asks(it))
                .and_then(|it| scope.lower(&it, Some(&Type::String)).ok());
            lowered.into_iter().for_each(|it| validation["messageExpression"] = it.text.into());
        }
    }
    Some(validation)
}

fn count_path(kind: &Kind<'_>) -> Vec<String> {
    kind.version
        .written_through(Subresource::Scale)
        .into_iter()
        .flatten()
        .map(str::to_owned)
        .collect()
}

/// Whether a write to `scale` can make a test fail that the stored object passes.
fn concerns_scale(test: &Term, kind: &Kind<'_>) -> bool {
    let (read, count) = (reads(test, &objects), count_path(kind));
    let asks = test.free().iter().any(|name| name == "request" || name.starts_with("authorizer"));
    read.iter().any(|read| read.sees(&count))
        || asks && read.iter().all(|it| it.is_in_line_with(&count))
}

/// The same term on a Scale, unless it reads more than the count.
fn of_scale(term: &Term, kind: &Kind<'_>) -> Option<Term> {
    let count = count_path(kind);
    let is_known = |read: &crate::reads::Read| {
        read.is_in_line_with(&count) && (!read.is_whole || read.path.len() == count.len())
    };
    reads(term, &objects).iter().all(is_known).then_some(())?;
    let whole = |name| {
        // A Scale leaves out a count of zero.
        let replicas = Term::template("A.?spec.?replicas.orValue(0)", [&Term::ident(name)]);
        (
            name,
            count.iter().rfold(replicas, |inner, step| {
                Term::new(Op::Map, vec![step.as_str().into(), inner])
            }),
        )
    };
    // Such a write is always an update.
    let term = term.map(&mut |node| match node.parts() {
        (test @ (EQUALS | NOT_EQUALS), [old, null])
            if old.as_ident() == Some("oldObject") && *null.ty() == Type::Null =>
        {
            Some((test == NOT_EQUALS).into())
        }
        _ => None,
    });
    Some(term.substitute(&["object", "oldObject"].map(whole)).simplified())
}
