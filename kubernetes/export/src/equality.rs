//! Comparing two values as rules do, where `==` would not: in a policy, or with parts left out.

use kcel_lower::{Op, Term, fresh};
use kcel_openapi::Schema;
use kcel_openapi::node::Selector;
use kcel_parser::operators::{OPTIONAL_INDEX, OPTIONAL_SELECT};
use kcel_value::Type;

use crate::place::list_keys;
use crate::view::View;

pub(crate) fn is_unordered(schema: &Schema) -> bool {
    matches!(schema.list_type.as_deref(), Some("set" | "map"))
}

/// Whether one value has several spellings in JSON. Go writes those of a built-in kind in one way.
fn has_spellings(schema: &Schema) -> bool {
    let is_time =
        schema.type_name == "string" && matches!(&*schema.format, "date-time" | "duration");
    is_time && schema.go.name.is_empty()
}

/// A name that is free in none of `terms`.
fn variable(wanted: &str, terms: [&Term; 2]) -> (Vec<String>, Term) {
    let name = fresh(wanted, |name| terms.iter().any(|term| term.reads(name)));
    (vec![name.clone()], Term::ident(name))
}

/// `a.?b` for `a.b`, and `a[?b]` for `a[b]`.
fn optional(selection: &Term) -> Term {
    match selection.op() {
        Op::Select(field) => {
            Term::call(OPTIONAL_SELECT, [selection.operands()[0].clone(), field.as_str().into()])
        }
        _ => Term::call(OPTIONAL_INDEX, selection.operands()),
    }
}

impl View {
    /// Whether `==` on such a list or object gives another answer here than in a rule.
    pub fn compares_by_parts(self, schema: &Schema) -> bool {
        let is_special = |it: &Schema| is_unordered(it) || has_spellings(it);
        let has_nulls = |it: &Schema| it.properties.values().any(|property| property.nullable);
        self == Self::Untyped
            && (is_unordered(schema)
                || schema.any(&has_nulls)
                || schema.children().any(|it| it.any(&is_special)))
    }

    /// Whether two values, which are there, are equal but for the paths in `except`.
    pub fn same(self, a: &Term, b: &Term, schema: &Schema, except: &[&[Selector]]) -> Term {
        let plainly = Term::template("A == B", [a, b]).typed(Type::Bool);
        if except.iter().any(|path| path.is_empty()) {
            true.into()
        } else if !except.is_empty() {
            self.same_parts(a, b, schema, except)
        } else if self.compares_by_parts(schema) {
            // Most updates leave a value as it is, which this finds at little cost.
            Term::template("A ? true : B", [&plainly, &self.same_parts(a, b, schema, &[])])
                .typed(Type::Bool)
        } else if has_spellings(schema) {
            plainly.with(vec![self.converted(a, schema), self.converted(b, schema)])
        } else {
            plainly
        }
    }

    fn same_parts(self, a: &Term, b: &Term, schema: &Schema, except: &[&[Selector]]) -> Term {
        let below = |name: Option<&str>| -> Vec<&[Selector]> {
            let leads = |step: &Selector| {
                matches!(step, Selector::Name(own) if Some(&**own) == name)
                    || *step == Selector::Each
            };
            except.iter().filter(|path| leads(&path[0])).map(|path| &path[1..]).collect()
        };
        let same_size = Term::template("size(A) == size(B)", [a, b]);
        if below(None).iter().any(|path| path.is_empty()) {
            true.into()
        } else if let Some(items) = schema.items.as_deref() {
            let ((xs, x), (ys, y)) = (variable("x", [a, b]), variable("y", [a, b]));
            let (is, i) = variable("i", [a, b]);
            let in_any_order = || {
                let found =
                    Term::looping("exists", xs.clone(), [a.clone(), self.same(&x, &y, items, &[])]);
                Term::looping("all", ys.clone(), [b.clone(), found])
            };
            let in_order = || {
                let test = self.same(&x, &Term::template("A[B]", [b, &i]), items, &below(None));
                Term::looping("all", [is.clone(), xs.clone()].concat(), [a.clone(), test])
            };
            same_size.and(&match (is_unordered(schema), except.is_empty()) {
                (true, true) => in_any_order(),
                (true, false) => in_order().or(&in_any_order()),
                (false, _) => in_order(),
            })
        } else if let Some(values) = schema.additional_schema() {
            let named = except.iter().filter_map(|path| match path {
                [Selector::Name(name)] => Some(name.as_str().into()),
                [Selector::Name(_), ..] => {
                    Some(Term::refused("`except` goes on below a key of a map"))
                }
                _ => None,
            });
            let (names, (keys, key)) =
                (Term::new(Op::List, named.collect()), variable("key", [a, b]));
            let is_free = match names.operands() {
                [] => false.into(),
                _ => Term::template("A in B", [&key, &names]),
            };
            let [one, other] = [a, b].map(|map| Term::template("A[B]", [map, &key]));
            let kept = |from: &Term, to: &Term, test: Term| {
                let test = is_free.or(&Term::template("A in B", [&key, to]).and(&test));
                Term::looping("all", keys.clone(), [from.clone(), test])
            };
            kept(a, b, self.same(&one, &other, values, &below(None))).and(&kept(b, a, true.into()))
        } else if schema.preserves_unknown_fields()
            || schema.embedded_resource
            || schema.properties.is_empty()
        {
            Term::refused(
                "a value whose fields the schema does not list cannot be compared part by part",
            )
        } else {
            let fields = schema.properties.iter().map(|(name, property)| {
                let [has, had] = [a, b].map(|owner| self.has(owner, schema, name));
                let [one, other] = [a, b].map(|owner| self.get(owner, schema, name));
                let same = self.same(&one, &other, property, &below(Some(name)));
                match has.op() {
                    _ if below(Some(name)).iter().any(|path| path.is_empty()) => true.into(),
                    Op::Has(_) if same == Term::template("A == B", [&one, &other]) => {
                        Term::template("A == B", [&optional(&one), &optional(&other)])
                    }
                    _ => has.choose(&had.and(&same), &had.not()),
                }
            });
            Term::all_of(&fields.collect::<Vec<_>>())
        }
    }

    /// Whether two items of a map list have the same keys.
    pub fn same_keys(self, one: &Term, other: &Term, list: &Schema) -> Term {
        let Some(items) = list.items.as_deref() else { return false.into() };
        let keys = list_keys(list).iter().map(|key| {
            let is_sure =
                items.property(key).is_some_and(|it| it.default.is_some() || it.go.always);
            let [one, other] = [one, other].map(|item| {
                let value = self.get(item, items, key);
                if is_sure { value } else { optional(&value) }
            });
            Term::template("A == B", [&one, &other])
        });
        Term::all_of(&keys.collect::<Vec<_>>())
    }
}

/// `a + b` for a policy, where `a` is a set or a map list: an item of `b` takes the place of its namesake.
pub(crate) fn merged(a: &Term, b: &Term, list: &Schema) -> Term {
    if list_keys(list).is_empty() {
        return Term::template(
            "A + B.transformList(i, y, !(y in A) && B.indexOf(y) == i, y)",
            [a, b],
        );
    }
    let ((xs, x), (ys, y)) = (variable("x", [a, b]), variable("y", [a, b]));
    let is_namesake = View::Untyped.same_keys(&x, &y, list);
    let namesakes = Term::looping("filter", ys.clone(), [b.clone(), is_namesake.clone()]);
    let latest = Term::template("A[?0].orValue(B)", [&namesakes, &x]);
    let is_new = Term::looping("exists", xs.clone(), [a.clone(), is_namesake]).not();
    let parts = [("map", xs, a, latest), ("filter", ys, b, is_new)];
    let [kept, added] = parts
        .map(|(name, variables, list, body)| Term::looping(name, variables, [list.clone(), body]));
    Term::template("A + B", [&kept, &added])
}
