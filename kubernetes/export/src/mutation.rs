//! Changes as the JSON Patches of a mutating policy.

use kcel_blocks::block::Operation;
use kcel_lower::{Op, Term, guarded};
use kcel_status::Behaviour;
use kcel_value::Type;
use serde_json::{Value as Json, json};

use crate::changes::{Change, Value};
use crate::checks::Check;
use crate::kind::{Kind, SCALE};
use crate::message::{joined, key_text};
use crate::notes::Notes;
use crate::place::{Place, Step, Symbol};
use crate::policy::{Draft, Purpose, Scope};
use crate::reads::{Read, reads};
use crate::route::{Route, Start};
use crate::view::{View, member};

/// Each mutation sees what those before it did. Changes share one while they all need the object as it was.
pub(crate) fn draft(
    changes: &[Change<'_>],
    kind: &Kind<'_>,
    mut scope: Scope<'_>,
    notes: &mut Notes<'_>,
) -> Option<Draft> {
    let is_write = |operation: &Operation| ![SCALE, Operation::Delete].contains(operation);
    let mut operations = kind.operations();
    operations.retain(|it| {
        is_write(it) && changes.iter().any(|change| change.place.operations.contains(it))
    });
    let (mut groups, mut start) = (Vec::<Vec<Term>>::new(), 0);
    for (index, change) in changes.iter().enumerate() {
        let sees = |term: &Term, from: usize, to: usize| {
            let read = read_by(term, &change.place);
            changes[from.min(to)..to]
                .iter()
                .any(|other| read.iter().any(|it| it.sees(&other.written())))
        };
        let own = Read { path: change.written(), is_whole: true };
        let is_shared = |term: &&Term| change.shared().any(|(_, shared)| shared == *term);
        let since = |term: &Term| {
            change.shared().find(|(_, shared)| *shared == term).map_or(index, |it| it.0)
        };
        let needs_result =
            change.terms().filter(|it| !is_shared(it)).any(|term| sees(term, start, index))
                || change.terms().filter(is_shared).any(|term| sees(term, start, since(term)))
                || changes[start..index].iter().any(|other| {
                    own.sees(&other.written())
                        || other.fills_map
                            && other.place.steps(other.place.depth())
                                == change.place.steps(change.place.depth())
                });
        if needs_result || groups.is_empty() {
            start = index;
            groups.push(Vec::new());
        }
        if change.shared().any(|(since, term)| sees(term, since, start)) {
            let reason = "this depends on a condition or a variable that an earlier default changes, which a policy would evaluate anew";
            notes.refuse_with(&change.spot, reason, "");
            continue;
        }
        let guard = kind.guard(&change.place.operations, &operations);
        let patch = scope.hoist(&patch(change, &guard, Behaviour::of(scope.release())));
        match scope.lower(&patch, None) {
            Ok(_) => groups.last_mut()?.push(patch),
            Err(refusal) => notes.refuse(&change.spot, refusal),
        }
    }
    let mutations = groups.into_iter().filter_map(|patches| {
        let all = patches.into_iter().reduce(|all, one| Term::template("A + B", [&all, &one]))?;
        let lowered = scope
            .lower(&all, None)
            .map_err(|refusal| notes.refuse(&changes[0].spot, refusal))
            .ok()?;
        Some(json!({"patchType": "JSONPatch", "jsonPatch": {"expression": lowered.text}}))
    });
    let mutations = mutations.collect();
    scope.finish(Purpose::Defaults, mutations, kind.resource_rules(&operations))
}

/// kcel gives the stored object its defaults too, which no policy can.
pub(crate) fn advise_on_stored(
    changes: &[Change<'_>],
    checks: &[Check<'_>],
    notes: &mut Notes<'_>,
) {
    for check in checks {
        let (place, conditions) = (&check.place, check.place.conditions.iter().map(|it| &it.test));
        let stored = |name: &str| match Symbol::named(name)? {
            (Symbol::Old, depth) => Some(place.steps(depth)),
            _ => None,
        };
        let read =
            Vec::from_iter(conditions.chain([&check.test]).flat_map(|term| reads(term, &stored)));
        let written = changes
            .iter()
            .filter(|it| it.place.operations.contains(&Operation::Update))
            .map(Change::written);
        if let Some(field) = written.into_iter().find(|path| read.iter().any(|it| it.sees(path))) {
            notes.reads_stored_default(&check.spot, &field.join(".").replace(".*", "[*]"));
        }
    }
}

fn read_by(term: &Term, place: &Place<'_>) -> Vec<Read> {
    reads(term, &|name| match Symbol::named(name)? {
        (Symbol::Own, depth) if depth <= place.depth() => Some(place.steps(depth)),
        _ => None,
    })
}

fn patch(change: &Change<'_>, guard: &Term, behaviour: Behaviour) -> Term {
    let (place, view, depth) = (&change.place, View::Untyped, change.place.depth());
    let (here, schema, none) = (pointer(place), place.level().schema, list(Vec::new()));
    let route = |present| Route::new(&Start::of_policy(false), place, present);
    let (field, value) = match &change.value {
        Value::Constant(default) => {
            let name = place.level().step.name().unwrap_or_default();
            let is_given =
                view.is_given(&Symbol::Own.at(depth - 1), place.levels[depth - 1].schema, name);
            return route(depth - 1)
                .gather(&guard.and(&is_given.not()), &list(constant(&here, default)));
        }
        Value::Computed(field, value) | Value::Set(field, value) => (field, value),
    };
    let (has_value, value) = match value.ty() {
        Type::Optional(held) => (
            guarded(&Term::template("A.hasValue()", [value])),
            guarded(&Term::template("A.value()", [value])).typed(Type::clone(held)),
        ),
        Type::Dyn | Type::Null => (Term::template("A != null", [value]), value.clone()),
        _ => (true.into(), value.clone()),
    };
    let value = if let Some(why) = why_not(&value, behaviour) {
        Term::refused(why).like(&value)
    } else {
        value
    };
    let (at, is_given) = (below(&here, field), view.is_given(&place.own(), schema, field));
    let added = has_value.choose(&list(vec![add(&at, &value)]), &none);
    let patches = match (&change.value, member(schema, field)) {
        (Value::Set(..), _) => {
            let removal = list(vec![Term::template("JSONPatch{op: 'remove', path: A}", [&at])]);
            has_value.choose(&list(vec![add(&at, &value)]), &is_given.choose(&removal, &none))
        }
        // A map gains the keys that it lacks.
        (_, Some(inner)) if inner.type_name == "object" => {
            let form = "A.transformList(key, value, !(key in B),
                JSONPatch{op: 'add', path: C + '/' + jsonpatch.escapeKey(key), value: value})";
            let entries =
                Term::template(form, [&value, &view.get(&place.own(), schema, field), &at]);
            let is_filled = view.has(&place.own(), schema, field).and(&has_value);
            is_given.choose(&is_filled.choose(&entries, &none), &added)
        }
        _ if change.fills_map => is_given.choose(&none, &added),
        _ => {
            let is_due = Term::all_of(&[guard.clone(), is_given.not(), has_value]);
            return route(depth).gather(&is_due, &list(vec![add(&at, &value)]));
        }
    };
    if !change.fills_map {
        return route(depth).gather(guard, &patches);
    }
    let empty = Term::new(Op::Map, Vec::new());
    let created = has_value.choose(&list(vec![add(&here, &empty), add(&at, &value)]), &none);
    let created = created.substitute(&[(&Symbol::Own.name(depth), Term::call("dyn", [empty]))]);
    route(depth - 1).gather(guard, &Symbol::Has.at(depth).choose(&patches, &created))
}

fn why_not(value: &Term, behaviour: Behaviour) -> Option<&'static str> {
    let is_literal = |term: &Term| matches!(term.op(), Op::List | Op::Map);
    let is_collection = |ty: &Type| matches!(ty, Type::List(_) | Type::Map(_));
    let element = match value.ty() {
        Type::List(item) => item,
        Type::Map(types) => &types.1,
        scalar => scalar,
    };
    let is_nested =
        is_collection(value.ty()) && is_collection(element) && value.find(&is_literal).is_some();
    match element {
        Type::Opaque(_) | Type::Duration | Type::Optional(_) => {
            Some("a patch cannot hold a value of this type; make it a string")
        }
        _ if is_nested && !behaviour.converts_nested_literals => {
            Some("before 1.37, a patch cannot have a list or a map directly inside another")
        }
        _ => None,
    }
}

fn list(items: Vec<Term>) -> Term {
    Term::new(Op::List, items)
}

fn add(at: &Term, value: &Term) -> Term {
    Term::template("JSONPatch{op: 'add', path: A, value: B}", [at, value])
}

/// Adds a list or an object part by part, unless it holds only scalars of one type.
fn constant(at: &Term, value: &Json) -> Vec<Term> {
    let (empty, parts): (_, Vec<_>) = match value {
        Json::Array(items) => {
            (json!([]), items.iter().enumerate().map(|(at, it)| (at.to_string(), it)).collect())
        }
        Json::Object(members) => {
            (json!({}), members.iter().map(|(name, it)| (name.clone(), it)).collect())
        }
        _ => (Json::Null, Vec::new()),
    };
    if parts.iter().all(|(_, part)| !part.is_array() && !part.is_object()) {
        return vec![add(at, &Term::of_json(value))];
    }
    let inner = parts.iter().flat_map(|(name, part)| constant(&below(at, name), part));
    [add(at, &Term::of_json(&empty))].into_iter().chain(inner).collect()
}

fn below(pointer: &Term, name: &str) -> Term {
    let step = format!("/{}", name.replace('~', "~0").replace('/', "~1"));
    joined(&[pointer.clone(), step.as_str().into()])
}

fn pointer(place: &Place<'_>) -> Term {
    (1..=place.depth()).fold("".into(), |above, depth| match &place.levels[depth].step {
        Step::Value => {
            joined(&[above, "/".into(), Term::call("jsonpatch.escapeKey", [place.key(depth)])])
        }
        step if let Some(name) = step.name() => below(&above, name),
        _ => joined(&[above, "/".into(), key_text(place, depth)]),
    })
}
