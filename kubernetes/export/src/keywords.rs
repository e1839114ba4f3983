//! The checks of a block that have no expression, as tests.

use kcel_blocks::immutable::Immutable;
use kcel_blocks::keywords::{Keywords, Union, at_least};
use kcel_blocks::paths;
use kcel_blocks::plan::{Body, Plan};
use kcel_libs::{names, strfmt};
use kcel_lower::{Op, Term, matches_format};
use kcel_openapi::Schema;
use kcel_openapi::go::declared::Type as GoType;
use kcel_openapi::node::{Allowed, Selector};
use kcel_parser::Literal;
use kcel_parser::operators::CONDITIONAL;
use kcel_status::{Cause, Path, Reason, Shown};
use kcel_value::{Release, Type};
use serde_json::Value as Json;

use crate::checks::Check;
use crate::message::{self, Wording};
use crate::notes::Spot;
use crate::place::{Place, Step, Symbol};
use crate::view::View;
use crate::walk::{State, Walk};

/// A union with more members is one check, which does not name the second.
const FEW_MEMBERS: usize = 4;

/// A keyword, its test, and what is said if that fails.
type Test = (&'static str, Term, Wording);

impl<'p> Walk<'_, '_, 'p> {
    pub fn keywords(
        &mut self,
        plan: &Plan,
        body: &Body,
        state: &State<'p>,
        spot: &Spot,
    ) -> Vec<Check<'p>> {
        let Some(keywords) = plan.block.keywords.as_deref() else { return Vec::new() };
        let (place, depth, mut checks) = (&state.place, state.place.depth(), Vec::new());
        let mut add = |present, (keyword, test, wording): Test| {
            let check = Check::new(place, test, wording, spot.field(keyword));
            checks.push(Check { present, is_warning: keywords.warning, ..check });
        };
        if let Some(message) = &keywords.required {
            let test = Symbol::Has.at(depth).and(&is_filled(&place.own(), place.level().schema));
            add(place.owner(), ("required", test, Wording::of(Reason::Required, message)));
        }
        if let Some(immutable) = &keywords.immutable {
            let computed =
                body.checks.iter().flatten().find_map(|it| it.compared.as_ref()?.1.as_ref());
            let except = computed.map(|it| self.term(it, spot.field("immutable"), state, true));
            let message = if immutable.message.is_empty() {
                "field is immutable"
            } else {
                &immutable.message
            };
            let test = is_kept(self.view, place, immutable, except.as_ref());
            // It may not be removed with an object above it, but an item may.
            let present = place.levels.iter().rposition(|level| level.step.is_loop());
            // An entry that has become null is still there.
            let present =
                present.map_or(0, |at| at - usize::from(place.levels[at].schema.nullable));
            add(present, ("immutable", test, Wording::of(immutable.reason, message)));
        }
        if let Some(message) = &keywords.forbidden {
            add(depth, ("forbidden", false.into(), Wording::of(Reason::Forbidden, message)));
        }
        of_value(self.view, keywords, place).into_iter().for_each(|test| add(depth, test));
        checks
    }
}

fn is_filled(value: &Term, schema: &Schema) -> Term {
    let test = match &*schema.type_name {
        _ if schema.int_or_string => "A != ''",
        "string" if !is_converted(schema) => "A != ''",
        "array" => "size(A) > 0",
        "object" if schema.values().is_some() => "size(A) > 0",
        "" => "!(A in [dyn(''), dyn([]), dyn({})])",
        _ => return true.into(),
    };
    Term::template(test, [value])
}

fn is_converted(schema: &Schema) -> bool {
    schema.type_name == "string"
        && matches!(&*schema.format, "byte" | "date" | "date-time" | "duration")
}

fn is_kept(view: View, place: &Place<'_>, immutable: &Immutable, computed: Option<&Term>) -> Term {
    let (depth, schema) = (place.depth(), place.level().schema);
    let fields = GoType::named(&immutable.go_type).filter(|_| !immutable.go_type.is_empty());
    let others = schema.properties.keys().filter(|name| {
        fields.as_ref().is_some_and(|it| it.fields().iter().all(|field| field.name != **name))
    });
    let others: Vec<_> = others.map(|name| vec![Selector::Name(name.clone())]).collect();
    let same = |except: &[Vec<Selector>]| {
        let except: Vec<_> = except.iter().chain(&others).map(Vec::as_slice).collect();
        view.same(&place.own(), &place.value(Symbol::Old, depth), schema, &except)
    };
    let same =
        computed.map_or_else(|| same(&immutable.except), |paths| for_each_list(paths, &same));
    // To `immutable`, a null is as good as no value.
    let has_null_values =
        |it: &Schema| it.additional_schema().is_some_and(|values| values.nullable);
    let has_null_fields = |it: &Schema| it.properties.values().any(|property| property.nullable);
    let same =
        match schema.any(&has_null_values) || view == View::Typed && schema.any(&has_null_fields) {
            true => {
                Term::refused("stock CEL would tell a null in this value from one that is left out")
            }
            false => same,
        };
    let has = Symbol::Has.at(depth);
    let is_added = match place.level().step {
        Step::Root | Step::Item => false.into(),
        _ => has.and(&was_given(view, place, depth - 1)),
    };
    Symbol::Had.at(depth).choose(&has.and(&same), &is_added.not())
}

/// Whether the stored object has this place, even as null.
fn was_given(view: View, place: &Place<'_>, depth: usize) -> Term {
    let level = &place.levels[depth];
    if depth == 0 || !level.schema.nullable || level.step == Step::Item {
        return Symbol::Had.at(depth);
    }
    let (owner, schema) = (Symbol::Old.at(depth - 1), place.levels[depth - 1].schema);
    Symbol::Had.at(depth - 1).and(&match level.step.name() {
        _ if view == View::Typed => Term::refused("a CRD's rule cannot see a null"),
        Some(name) => view.is_given(&owner, schema, name),
        None => Term::template("A in B", [&place.key(depth), &owner]),
    })
}

/// `test` of the paths that an expression gives, if it only chooses among constant lists.
fn for_each_list(paths: &Term, test: &dyn Fn(&[Vec<Selector>]) -> Term) -> Term {
    let each = paths.operands().iter().map(|path| paths::parse(path.as_str()?).ok());
    match (paths.op(), paths.parts()) {
        (Op::Named(_), (_, [value])) => for_each_list(value, test),
        (_, (CONDITIONAL, [choice, then, otherwise])) => {
            choice.choose(&for_each_list(then, test), &for_each_list(otherwise, test))
        }
        (Op::List, _) if let Some(all) = each.collect::<Option<Vec<_>>>() => test(&all.concat()),
        _ => Term::refused("stock CEL cannot follow a path that is computed").like(paths),
    }
}

/// The keywords that judge a value which is there.
fn of_value(view: View, keywords: &Keywords, place: &Place<'_>) -> Vec<Test> {
    let (value, schema) = (place.own(), place.level().schema);
    // A keyword passes over a value of another type.
    let only = |types: &'static str| {
        let is_dyn = schema.type_name.is_empty() || schema.int_or_string;
        let is_other = if is_dyn { Term::template(types, [&value]) } else { false.into() };
        move |(keyword, test, wording): Test| (keyword, is_other.or(&test), wording)
    };
    let mut tests = Vec::from_iter(keywords.allowed.as_deref().map(|allowed| {
        let as_seen = |json: &Json| match json.as_f64().filter(|_| schema.type_name == "number") {
            Some(number) => Literal::Double(number.into()).into(),
            None => Term::of_json(json),
        };
        let listed = Term::new(Op::List, allowed.iter().map(as_seen).collect());
        let spelt = Allowed::of(allowed, false).map(|it| it.spelt).unwrap_or_default();
        let cause = Cause::not_supported(Path::root(), Shown::Nothing, &spelt);
        (
            "enum",
            Term::template("A in B", [&value, &listed]),
            Wording::of(cause.reason, cause.detail),
        )
    }));
    tests.extend(of_text(view, keywords, &value).into_iter().map(only("type(A) != string")));
    if is_converted(schema) {
        let why = format!("a rule set sees no text in a string of the format `{}`", schema.format);
        tests.iter_mut().for_each(|(_, test, _)| *test = Term::refused(&why));
    }
    tests.extend(of_list(view, keywords, &value, schema).into_iter().map(only("type(A) != list")));
    tests.extend(
        of_number(keywords, &value).into_iter().map(only("type(A) != int && type(A) != double")),
    );
    tests.extend(keywords.union.iter().flat_map(|union| of_union(view, union, &value, schema)));
    tests
}

/// The name that rules have for a schema's `format`.
pub(crate) fn format_name(written: &str) -> Option<&'static str> {
    let plain = written.replace('-', "");
    let of_openapi = [
        ("k8sshortname", "dns1123Label"),
        ("k8slongname", "dns1123Subdomain"),
        ("cidr", "legacyCIDR"),
    ];
    let stock = ["byte", "date", "datetime", "uri", "uuid"].map(|name| (name, name));
    let openapi =
        of_openapi.into_iter().chain(stock).find(|(known, _)| *known == plain).map(|it| it.1);
    openapi.or_else(|| {
        names::all().map(|(name, _)| name).find(|name| name.eq_ignore_ascii_case(&plain))
    })
}

/// The test of a name format or an OpenAPI format.
pub(crate) fn of_format(view: View, written: &str, value: &Term) -> (Term, Wording) {
    let (name, is_openapi) =
        (format_name(written), strfmt::find(written, Release::LATEST).is_some());
    let mut wording = Wording::of(Reason::Invalid, format!("must be a valid {written}"));
    let Some(name) = name else {
        return (
            Term::refused(format!("stock CEL has no function for the format `{written}`")),
            wording,
        );
    };
    let faults = Term::template(&format!("format.{name}().validate(A)"), [value]);
    let faults = faults.typed(Type::optional(Type::list(Type::String)));
    wording.message = (!is_openapi).then(|| message::first(&faults));
    let by_pattern = matches_format(name, value).filter(|_| view == View::Typed);
    (by_pattern.unwrap_or_else(|| message::are_blank(&faults)), wording)
}

fn of_text(view: View, keywords: &Keywords, value: &Term) -> Vec<Test> {
    let invalid = |detail: String| Wording::of(Reason::Invalid, detail);
    let format = keywords.format.as_deref().map(|name| of_format(view, name, value));
    let pattern = keywords.pattern.as_deref().map(|pattern| {
        let test = Term::template("A.matches(B)", [value, &pattern.into()]);
        ("pattern", test, invalid(format!("must match the pattern '{pattern}'")))
    });
    let shortest = keywords.min_length.map(|limit| {
        let test = Term::template("size(bytes(A)) >= B", [value, &limit.into()]);
        ("minLength", test, invalid(at_least(limit, "byte")))
    });
    let longest = keywords.max_length.map(|limit| {
        let test = Term::template("size(bytes(A)) <= B", [value, &limit.into()]);
        (
            "maxLength",
            test,
            Wording::of(Reason::TooLong, Cause::too_long(Path::root(), limit).detail),
        )
    });
    let expression = keywords.expression.map(|_| {
        (
            "expression",
            Term::refused("stock CEL cannot compile an expression"),
            invalid(String::new()),
        )
    });
    let format = format.map(|(test, wording)| ("format", test, wording));
    [format, pattern, shortest, longest, expression].into_iter().flatten().collect()
}

fn of_list(view: View, keywords: &Keywords, value: &Term, schema: &Schema) -> Vec<Test> {
    let shortest = keywords.min_items.map(|limit| {
        let test = Term::template("size(A) >= B", [value, &limit.into()]);
        ("minItems", test, Wording::of(Reason::Invalid, at_least(limit, "item")))
    });
    let longest = keywords.max_items.map(|limit| {
        let test = Term::template("size(A) <= B", [value, &limit.into()]);
        (
            "maxItems",
            test,
            Wording::of(Reason::TooMany, Cause::too_many(Path::root(), 0, limit).detail),
        )
    });
    let unique = keywords.unique.as_deref().map(|field| {
        let (unknown, [a, b]) = (Schema::default(), ["a", "b"].map(Term::ident));
        let items = schema.items.as_deref().unwrap_or(&unknown);
        let is_same = match crate::view::member(items, field).unwrap_or(&unknown) {
            _ if field.is_empty() => view.same(&a, &b, items, &[]),
            key if key.nullable && view == View::Typed => {
                Term::refused("a CRD's rule cannot see a null")
            }
            key => {
                let [one, other] = [&a, &b].map(|item| view.get(item, items, field));
                view.is_given(&b, items, field).and(&view.same(&one, &other, key, &[]))
            }
        };
        let once = Term::looping("exists_one", vec!["b".into()], [value.clone(), is_same.clone()]);
        let test = match field {
            "" if is_same == Term::template("A == B", [&a, &b]) => {
                Term::template("A.isUnique()", [value])
            }
            "" => Term::looping("all", vec!["a".into()], [value.clone(), once]),
            _ => Term::looping(
                "all",
                vec!["a".into()],
                [value.clone(), view.is_given(&a, items, field).not().or(&once)],
            ),
        };
        let detail = if field.is_empty() {
            String::new()
        } else {
            format!("two items have the same {field}")
        };
        ("unique", test.typed(Type::Bool), Wording::of(Reason::Duplicate, detail))
    });
    [shortest, longest, unique].into_iter().flatten().collect()
}

fn of_number(keywords: &Keywords, value: &Term) -> Vec<Test> {
    let Keywords { minimum, exclusive_minimum, maximum, .. } = keywords;
    let bounds = [
        ("exclusiveMinimum", exclusive_minimum, "A > B"),
        ("minimum", minimum, "A >= B"),
        ("maximum", maximum, "A <= B"),
    ];
    let tests = bounds.into_iter().filter_map(|(keyword, limit, test)| {
        let test = Term::template(test, [value, &Term::of_json(&limit.clone()?.into())]);
        Some((keyword, test, Wording::of(Reason::Invalid, keywords.range_detail(keyword))))
    });
    tests.collect()
}

fn of_union(view: View, union: &Union, value: &Term, schema: &Schema) -> Vec<Test> {
    let members = Vec::from_iter(union.members.iter().map(|name| view.has(value, schema, name)));
    let required = union
        .required
        .as_ref()
        .map(|it| ("union", Term::any_of(&members), Wording::of(Reason::Required, it)));
    let forbidden = Wording::of(Reason::Forbidden, &union.forbidden);
    let is_exempt = |at: &usize| union.exempt.contains(&union.members[*at]);
    let counted = |from| {
        Vec::from_iter(
            (from..members.len()).filter(|at| !is_exempt(at)).map(|at| members[at].clone()),
        )
    };
    let mut tests = Vec::from_iter(required);
    if members.len() <= FEW_MEMBERS {
        tests.extend((1..members.len()).filter(|at| !is_exempt(at)).map(|at| {
            let wording =
                Wording { field_path: Path::of(&[&union.members[at]]), ..forbidden.clone() };
            ("union", members[at].and(&Term::any_of(&members[..at])).not(), wording)
        }));
    } else {
        let one =
            Term::template("size(A.filter(given, given)) < 2", [&Term::new(Op::List, counted(0))]);
        let exempt = (0..members.len()).filter(is_exempt);
        let last = exempt.map(|at| members[at].and(&Term::any_of(&counted(at))).not());
        tests.push((
            "union",
            Term::all_of(&Vec::from_iter([one].into_iter().chain(last))),
            forbidden,
        ));
    }
    tests
}
