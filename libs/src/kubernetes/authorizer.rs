//! Kubernetes' authorizer library. A rule builds a check step by step; the host decides it.

use kcel_checker::{Bounds, Estimate};
use kcel_runtime::{Availability, Call, Charge, Cost, Library, Outcome, Overload};
use kcel_value::{Arena, OpaqueClass, Release, Type, Value};

use crate::authorization::{Host, Request, Resource, Target, User};
use crate::cost::{self, NEW_LIST, PER_CHARACTER};
use crate::names;

/// The type of the variable `authorizer`.
pub const AUTHORIZER_TYPE: Type = Type::Opaque(AUTHORIZER.name);
/// The type of the variable `authorizer.requestResource`.
pub const RESOURCE_CHECK_TYPE: Type = Type::Opaque(RESOURCE_CHECK.name);
const PATH_CHECK_TYPE: Type = Type::Opaque(PATH_CHECK.name);
const GROUP_CHECK_TYPE: Type = Type::Opaque(GROUP_CHECK.name);
const DECISION_TYPE: Type = Type::Opaque(DECISION.name);

static AUTHORIZER: OpaqueClass = class("kubernetes.authorization.Authorizer");
static PATH_CHECK: OpaqueClass = class("kubernetes.authorization.PathCheck");
static GROUP_CHECK: OpaqueClass = class("kubernetes.authorization.GroupCheck");
static RESOURCE_CHECK: OpaqueClass = class("kubernetes.authorization.ResourceCheck");
static DECISION: OpaqueClass = class("kubernetes.authorization.Decision");

/// High enough that one expression can make only two.
const CHECK_COST: u64 = 350_000;
/// Each requirement of a selector is priced as a list and a struct.
const REQUIREMENT_COST: f64 = 50.0;

/// `receiverOnlyObjectVal.Equal` never finds its own type in the other value, so `==` always fails.
const fn class(name: &'static str) -> OpaqueClass {
    let text = |opaque: &kcel_value::Opaque<'_>| opaque.class.name.to_owned();
    OpaqueClass {
        name,
        go_type: None,
        native_go_type: None,
        equal: |_, _| None,
        hash: |_, _| {},
        text,
        size: None,
    }
}

/// The parts of an authorizer or a check are a list with these places.
#[derive(Clone, Copy)]
enum Slot {
    User,
    Path,
    Group,
    Resource,
    Subresource,
    Namespace,
    Name,
    FieldSelector,
    LabelSelector,
}

const SLOTS: usize = Slot::LabelSelector as usize + 1;

/// The parts of a decision are a list with these places.
#[derive(Clone, Copy)]
enum Answer {
    Allowed,
    Reason,
    Errored,
    Error,
}

fn filled<'a>(
    arena: &'a Arena,
    class: &'static OpaqueClass,
    before: &[Value<'a>],
    changes: &[(Slot, Value<'a>)],
) -> Value<'a> {
    let mut slots = before.try_into().unwrap_or([Value::string(""); SLOTS]);
    changes.iter().for_each(|&(slot, value)| slots[slot as usize] = value);
    arena.opaque(class, (), Value::list(arena.slice(&slots)))
}

/// The value of `authorizer`. `user` is shaped like an AdmissionRequest's `userInfo`.
pub fn authorizer_value<'a>(arena: &'a Arena, user: Value<'a>) -> Value<'a> {
    filled(arena, &AUTHORIZER, &[], &[(Slot::User, user)])
}

/// The value of `authorizer.requestResource`.
pub fn request_resource_value<'a>(
    arena: &'a Arena,
    user: Value<'a>,
    of: Resource<'a>,
) -> Value<'a> {
    let slots = [
        (Slot::User, user),
        (Slot::Group, Value::string(of.group)),
        (Slot::Resource, Value::string(of.resource)),
        (Slot::Subresource, Value::string(of.subresource)),
        (Slot::Namespace, Value::string(of.namespace)),
        (Slot::Name, Value::string(of.name)),
        (Slot::FieldSelector, Value::string(of.field_selector)),
        (Slot::LabelSelector, Value::string(of.label_selector)),
    ];
    filled(arena, &RESOURCE_CHECK, &[], &slots)
}

fn receiver_parts<'a>(call: &Call<'_, 'a>) -> &'a [Value<'a>] {
    call.arg(0).as_opaque().and_then(|opaque| opaque.parts.as_items()).unwrap_or_default()
}

/// `from.function(string)`, which fills one slot and gives a `to`.
fn step(
    function: &'static str,
    id: &str,
    from: Type,
    slot: Slot,
    to: &'static OpaqueClass,
) -> Overload {
    Overload::member(function, id, [from, Type::String], Type::Opaque(to.name)).run(move |call| {
        if matches!(slot, Slot::Path | Slot::Resource) && call.string(1)?.trim().is_empty() {
            return Err(call.fail(format_args!("{function} must not be empty")));
        }
        call.reserve_values(SLOTS)?;
        Ok(filled(call.arena(), to, receiver_parts(call), &[(slot, call.arg(1))]))
    })
}

fn narrowing(function: &'static str, id: &str, slot: Slot) -> Overload {
    step(function, id, RESOURCE_CHECK_TYPE, slot, &RESOURCE_CHECK)
}

/// Parsing the text, and a requirement for every two characters of it.
fn selector(function: &'static str, id: &str, slot: Slot) -> Overload {
    let price = |size: Bounds| {
        Bounds::exactly(NEW_LIST)
            + size.scale(PER_CHARACTER)
            + size.scale(0.5).scale(REQUIREMENT_COST)
    };
    let charge = Charge::of_arguments(move |args| price(Bounds::exactly(args[1].cost_size())).max);
    let cost = Cost::new(charge, move |operands| Estimate::new(price(operands[1].size())));
    narrowing(function, id, slot).cost(cost.by_name()).available(Availability::since(31))
}

fn service_account<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    let (namespace, name, arena) = (call.string(1)?, call.string(2)?, call.arena());
    if !names::dns1123_subdomain(name, Release::DEFAULT).is_empty() {
        return Err(call.fail_with("Invalid service account name"));
    }
    if !names::dns1123_label(namespace, Release::DEFAULT).is_empty() {
        return Err(call.fail_with("Invalid service account namespace"));
    }
    let username = call.new_string(&format!("system:serviceaccount:{namespace}:{name}"))?;
    let own_group = call.new_string(&format!("system:serviceaccounts:{namespace}"))?;
    let groups = arena.list([Value::string("system:serviceaccounts"), own_group]);
    let user =
        arena.map([(Value::string("username"), username), (Value::string("groups"), groups)]);
    Ok(authorizer_value(arena, user))
}

fn decide<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    let Some(Host(authorizer)) = call.host() else {
        return Err(call.fail_with("there is no authorizer to make this check"));
    };
    let slots = receiver_parts(call);
    let text = |slot: Slot| slots[slot as usize].as_str().unwrap_or_default();
    let target = match text(Slot::Path) {
        "" => Target::Resource(Resource {
            group: text(Slot::Group),
            resource: text(Slot::Resource),
            subresource: text(Slot::Subresource),
            namespace: text(Slot::Namespace),
            name: text(Slot::Name),
            field_selector: text(Slot::FieldSelector),
            label_selector: text(Slot::LabelSelector),
        }),
        path => Target::Path(path),
    };
    let user = User::of(slots[Slot::User as usize]);
    let request = Request { user, verb: call.string(1)?, target };
    let decision = authorizer.authorize(&request).map_err(|problem| call.fail(problem))?;
    let answers = [
        Value::bool(decision.allowed),
        call.new_string(&decision.reason)?,
        Value::bool(decision.error.is_some()),
        call.new_string(&decision.error.unwrap_or_default())?,
    ];
    Ok(call.arena().opaque(&DECISION, (), call.arena().list(answers)))
}

fn check(id: &str, of: Type) -> Overload {
    let cost = cost::fixed(CHECK_COST);
    let overload = Overload::member("check", id, [of, Type::String], DECISION_TYPE);
    overload.run(decide).impure().cost(cost.by_name())
}

fn answer(function: &str, answer: Answer, result: Type) -> Overload {
    Overload::member(function, &format!("decision_{function}"), [DECISION_TYPE], result)
        .run(move |call| Ok(receiver_parts(call)[answer as usize]))
}

pub(super) fn library() -> Library {
    let account = [AUTHORIZER_TYPE, Type::String, Type::String];
    Library::new("Authorizer", Availability::since(27))
        .doc(
            "Asks whether the requesting user may do something, as in \
             `authorizer.group('apps').resource('deployments').check('create').allowed()`. Only \
             policies have the variables `authorizer` and `authorizer.requestResource`.",
        )
        .with([
            step("path", "authorizer_path", AUTHORIZER_TYPE, Slot::Path, &PATH_CHECK)
                .doc("Starts a check of an HTTP path that is no resource's, such as `/healthz`."),
            step("group", "authorizer_group", AUTHORIZER_TYPE, Slot::Group, &GROUP_CHECK)
                .doc("Starts a check of a resource in this API group; the core group is `''`."),
            Overload::member(
                "serviceAccount",
                "authorizer_serviceaccount",
                account,
                AUTHORIZER_TYPE,
            )
            .run(service_account)
            .doc("Checks for the service account with this namespace and name instead."),
            step(
                "resource",
                "groupcheck_resource",
                GROUP_CHECK_TYPE,
                Slot::Resource,
                &RESOURCE_CHECK,
            )
            .doc("Names the resource, in the plural."),
            narrowing("subresource", "resourcecheck_subresource", Slot::Subresource)
                .doc("Checks this subresource instead of the resource itself."),
            narrowing("namespace", "resourcecheck_namespace", Slot::Namespace)
                .doc("Narrows the check to a namespace."),
            narrowing("name", "resourcecheck_name", Slot::Name)
                .doc("Narrows the check to the object with this name."),
            selector("fieldSelector", "authorizer_fieldselector", Slot::FieldSelector)
                .doc("Narrows the check to objects whose fields match a selector."),
            selector("labelSelector", "authorizer_labelselector", Slot::LabelSelector)
                .doc("Narrows the check to objects whose labels match a selector."),
            check("pathcheck_check", PATH_CHECK_TYPE)
                .doc("Makes the check for an HTTP verb in lower case."),
            check("resourcecheck_check", RESOURCE_CHECK_TYPE)
                .doc("Makes the check for an API verb, such as `list`."),
            answer("allowed", Answer::Allowed, Type::Bool).doc("Whether the request is allowed."),
            answer("reason", Answer::Reason, Type::String).doc("Why it was allowed or not."),
            answer("errored", Answer::Errored, Type::Bool)
                .doc("Whether the authorizer met an error."),
            answer("error", Answer::Error, Type::String).doc("That error's message, or `''`."),
        ])
}
