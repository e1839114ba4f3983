//! How an expression sees an object: by its schema, as a rule does, or as the plain JSON of a policy.

use std::collections::HashMap;

use kcel_lower::{Op, Term};
use kcel_openapi::{CelType, Schema};
use kcel_parser::is_identifier;
use kcel_parser::operators::{ADD, EQUALS, IN, INDEX, NOT_EQUALS, OPTIONAL_INDEX, OPTIONAL_SELECT};
use kcel_value::{Type, escape};

use crate::equality::is_unordered;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum View {
    Typed,
    Untyped,
}

/// Whether a policy may find a null there. Go writes an empty list so, unless it leaves it out.
pub(crate) fn is_nullable(schema: &Schema) -> bool {
    schema.nullable || schema.go.always && (schema.items.is_some() || schema.values().is_some())
}

/// The schema of a property, or of a map's value.
pub(crate) fn member<'s>(owner: &'s Schema, name: &str) -> Option<&'s Schema> {
    owner.property(name).or(owner.additional_schema())
}

impl View {
    /// Whether a property or key is there, even as null.
    pub fn is_given(self, value: &Term, owner: &Schema, name: &str) -> Term {
        let given = match self.selector(owner, name) {
            Some(field) => Term::new(Op::Has(field), vec![value.clone()]),
            None => Term::call(IN, [name.into(), self.indexed(value, owner, name)]),
        };
        given.typed(Type::Bool)
    }

    /// Whether it is there and not null.
    pub fn has(self, value: &Term, owner: &Schema, name: &str) -> Term {
        let given = self.is_given(value, owner, name);
        match member(owner, name).filter(|it| is_nullable(it)) {
            Some(schema) if self == Self::Untyped || owner.values().is_some() => {
                given.and(&self.is_set(&self.get(value, owner, name), schema))
            }
            _ => given,
        }
    }

    /// Whether a value that is there is not null.
    pub fn is_set(self, value: &Term, schema: &Schema) -> Term {
        if is_nullable(schema) { Term::template("dyn(A) != null", [value]) } else { true.into() }
    }

    /// A property or key, as this view has it.
    pub fn get(self, value: &Term, owner: &Schema, name: &str) -> Term {
        match self.selector(owner, name) {
            Some(field) => Term::new(Op::Select(field), vec![value.clone()]),
            None => Term::call(INDEX, [self.indexed(value, owner, name), name.into()]),
        }
    }

    fn selector(self, owner: &Schema, name: &str) -> Option<String> {
        match self {
            _ if owner.values().is_some() => None,
            Self::Typed => escape::escape(name).map(Into::into),
            Self::Untyped => is_identifier(name).then(|| name.to_owned()),
        }
    }

    /// `dyn` keeps a policy's status free of warnings about its types.
    fn indexed(self, value: &Term, owner: &Schema, name: &str) -> Term {
        match self {
            _ if owner.values().is_some() => value.clone(),
            Self::Typed => Term::refused(format!("a CRD's rule cannot name the property {name:?}")),
            Self::Untyped => Term::call("dyn", [value.clone()]),
        }
    }

    /// A value as a rule would see it: a time for a `date-time`, and a double for a `number`.
    pub fn converted(self, value: &Term, schema: &Schema) -> Term {
        let each = |element: &Schema, form: &str| {
            let inner = self.converted(&Term::ident("v"), element);
            let variables = if form == "map" { vec!["v"] } else { vec!["k", "v"] };
            let variables = variables.into_iter().map(str::to_owned).collect();
            inner
                .as_ident()
                .is_none()
                .then(|| Term::looping(form, variables, [value.clone(), inner]))
        };
        let converted = match (&*schema.type_name, &*schema.format) {
            _ if self == Self::Typed || schema.int_or_string => None,
            ("number", _) => Some(Term::template("double(A)", [value])),
            ("string", "date-time") => Some(Term::template("timestamp(A)", [value])),
            ("string", "date") => Some(Term::template("timestamp(A + 'T00:00:00Z')", [value])),
            ("string", format @ ("duration" | "byte")) => Some(Term::refused(format!(
                "a policy sees a string of the format `{format}` as text, and has no function that reads it as a schema does"
            ))),
            ("array", _) => schema.items.as_deref().and_then(|items| each(items, "map")),
            _ => schema.additional_schema().and_then(|values| each(values, "transformMap")),
        };
        converted.unwrap_or_else(|| value.clone()).like(value)
    }
}

/// Turns what was checked against a schema into what gives the same on plain JSON.
pub(crate) struct Untyping<'p> {
    /// By the name of its type.
    objects: HashMap<String, &'p Schema>,
    /// Whether a loop's variable may hold a set or a map list.
    loops_over_sets: bool,
}

/// The schemas of the names that stand for parts of the object.
pub(crate) type Known<'k, 'p> = &'k dyn Fn(&str) -> Option<&'p Schema>;

impl<'p> Untyping<'p> {
    pub fn new(root: &'p Schema, root_type: Option<&CelType>) -> Self {
        let (mut objects, mut pending) =
            (HashMap::new(), Vec::from_iter(root_type.map(|it| (root, it))));
        while let Some((schema, own)) = pending.pop() {
            if let Type::Object(object) = &own.ty
                && objects.insert(object.name.clone(), schema).is_some()
            {
                continue;
            }
            let fields = own.fields.iter().map(|(name, it)| (escape::unescape(name), it));
            pending.extend(fields.filter_map(|(name, it)| Some((schema.property(&name?)?, &**it))));
            let element = schema.items.as_deref().or(schema.additional_schema());
            pending.extend(element.zip(own.element.as_deref()));
        }
        let holds_set =
            |it: &Schema| it.items.as_deref().or(it.additional_schema()).is_some_and(is_unordered);
        Self { objects, loops_over_sets: root.any(&holds_set) }
    }

    pub fn adapt(&self, term: &Term, known: Known<'_, 'p>) -> Term {
        let raw = self.raw(term, known);
        let is_read =
            term.as_ident().is_some_and(|name| crate::place::Symbol::named(name).is_some())
                || !matches!(term.op(), Op::Has(_)) && self.property(term).is_some();
        match self.schema_of(term, known).filter(|_| is_read) {
            None => raw,
            Some(schema) => inside(&raw, |value| View::Untyped.converted(value, schema)),
        }
    }

    /// As [`adapt`](Self::adapt), but if it is itself a part of the object, that is not converted.
    fn raw(&self, term: &Term, known: Known<'_, 'p>) -> Term {
        let (adapt, raw) = (|it: &Term| self.adapt(it, known), |it: &Term| self.raw(it, known));
        let is_map = |it: &Term| matches!(it.ty(), Type::Map(_));
        let schema = |it: &Term| self.schema_of(it, known);
        let adapted = match (term.op(), term.parts()) {
            _ if let Some((owner, name)) = self.property(term) => {
                select(term, &raw(&term.operands()[0]), owner, &name)
            }
            // These read only the keys, or the length.
            (Op::Has(_), (_, [first])) | (_, ("size", [first]))
                if term.function().is_none() || *first.ty() != Type::Bytes =>
            {
                term.with(vec![raw(first)])
            }
            (_, (IN, [key, map])) if is_map(map) => term.with(vec![adapt(key), raw(map)]),
            (Op::Macro(_, variables), (_, [map, rest @ ..]))
                if is_map(map) && variables.len() == 1 =>
            {
                term.with([raw(map)].into_iter().chain(rest.iter().map(adapt)).collect())
            }
            (_, (function @ (EQUALS | NOT_EQUALS), [left, right]))
                if let Some(schema) =
                    schema(left).filter(|it| View::Untyped.compares_by_parts(it)) =>
            {
                let same = |a: &Term, b: &Term| View::Untyped.same(a, b, schema, &[]);
                let (a, b) = (raw(left), raw(right));
                let same = match left.ty() {
                    Type::Optional(_) => {
                        let [one, other] = [&a, &b].map(|it| Term::template("A.value()", [it]));
                        Term::template(
                            "A.hasValue() && B.hasValue() ? C : A == B",
                            [&a, &b, &same(&one, &other)],
                        )
                    }
                    _ => same(&a, &b),
                };
                if function == EQUALS { same } else { same.not() }
            }
            (_, (ADD, [left, right]))
                if let Some(list) = schema(left).filter(|it| is_unordered(it)) =>
            {
                crate::equality::merged(&adapt(left), &adapt(right), list)
            }
            (_, (function, operands))
                if compares(function)
                    && (operands.iter().any(|it| self.holds_unordered(it.ty()))
                        || self.compares_sets(function, operands, known)) =>
            {
                Term::refused(
                    "a policy would compare these values as plain JSON, in which the order of every list counts",
                )
            }
            _ => term.with(term.operands().iter().map(adapt).collect()),
        };
        adapted.like(term)
    }

    /// For a selection from an object: its schema, and the property's real name.
    fn property(&self, term: &Term) -> Option<(&'p Schema, String)> {
        let field = match (term.op(), term.parts()) {
            (Op::Select(field) | Op::Has(field), _) => field,
            (_, (OPTIONAL_SELECT, [_, field])) => field.as_str()?,
            _ => return None,
        };
        let owner = self.of_type(term.operands()[0].ty())?;
        Some((owner, escape::unescape(field)?.into_owned()))
    }

    fn of_type(&self, ty: &Type) -> Option<&'p Schema> {
        match ty {
            Type::Optional(inner) => self.of_type(inner),
            Type::Object(object) => self.objects.get(&object.name).copied(),
            _ => None,
        }
    }

    /// That of the part of the object which it gives, perhaps as an optional.
    pub fn schema_of(&self, term: &Term, known: Known<'_, 'p>) -> Option<&'p Schema> {
        let of = |it: &Term| self.schema_of(it, known);
        let found = match (term.op(), term.parts()) {
            (Op::Has(_), _) => None,
            _ if let Some((owner, name)) = self.property(term) => owner.property(&name),
            (Op::Ident(name), _) => known(name),
            (Op::Select(_), (_, [container]))
            | (_, (INDEX | OPTIONAL_INDEX | OPTIONAL_SELECT, [container, _])) => {
                of(container).and_then(|it| it.items.as_deref().or(it.additional_schema()))
            }
            (_, (ADD, [left, _])) => of(left).filter(|it| is_unordered(it)),
            (_, ("value" | "orValue" | "or" | "optional.of", [first, ..]))
            | (_, ("@maybe", [_, first])) => of(first),
            _ => None,
        };
        found.or_else(|| self.of_type(term.ty()))
    }

    /// Whether a set may be compared whole, and not only its items.
    fn compares_sets(&self, function: &str, operands: &[Term], known: Known<'_, 'p>) -> bool {
        let holds_lists = |it: &Term| match it.ty() {
            Type::List(item) => matches!(**item, Type::List(_)),
            _ => false,
        };
        match function {
            EQUALS | NOT_EQUALS => operands.first().is_some_and(|it| self.may_hold_set(it, known)),
            _ => {
                operands.iter().any(holds_lists)
                    && operands.iter().any(|it| self.may_hold_set(it, known))
            }
        }
    }

    fn may_hold_set(&self, term: &Term, known: Known<'_, 'p>) -> bool {
        let is_collection =
            |ty: &Type| matches!(ty, Type::List(_) | Type::Map(_) | Type::Optional(_) | Type::Dyn);
        let in_operands = || term.operands().iter().any(|it| self.may_hold_set(it, known));
        match (self.schema_of(term, known), term.op(), term.ty()) {
            (Some(schema), ..) => schema.any(&is_unordered),
            (_, _, ty) if !is_collection(ty) => false,
            (_, Op::Ident(_), ty) => self.loops_over_sets && matches!(ty, Type::List(_)),
            // These make a plain list.
            (_, Op::Macro(..), Type::List(item)) if !is_collection(item) => false,
            _ => in_operands(),
        }
    }

    fn holds_unordered(&self, ty: &Type) -> bool {
        match ty {
            Type::List(inner) | Type::Optional(inner) => self.holds_unordered(inner),
            Type::Map(types) => self.holds_unordered(&types.1),
            _ => self.of_type(ty).is_some_and(|schema| View::Untyped.compares_by_parts(schema)),
        }
    }
}

fn compares(function: &str) -> bool {
    let names =
        [IN, EQUALS, NOT_EQUALS, "indexOf", "lastIndexOf", "includes", "distinct", "isUnique"];
    names.contains(&function) || function.starts_with("sets.") || function.starts_with("duplicate")
}

/// `change` of a value, or of what an optional holds.
fn inside(value: &Term, change: impl Fn(&Term) -> Term) -> Term {
    match (value.ty(), change(&Term::ident("v"))) {
        (_, same) if same.as_ident().is_some() => value.clone(),
        (Type::Optional(_), changed) => {
            Term::looping("optMap", vec!["v".into()], [value.clone(), changed]).like(value)
        }
        _ => change(value),
    }
}

/// The selection `term`, from `value`. To a rule, a property that is null is absent.
fn select(term: &Term, value: &Term, owner: &Schema, name: &str) -> Term {
    let view = View::Untyped;
    let optional = || {
        let selected = Term::call(OPTIONAL_SELECT, [value.clone(), name.into()]);
        match owner.property(name).is_some_and(is_nullable) {
            true => Term::template(
                "A.optFlatMap(v, type(v) == null_type ? optional.none() : optional.of(v))",
                [&selected],
            ),
            false => selected,
        }
    };
    match (term.op(), term.ty(), value.ty()) {
        (Op::Has(_), _, Type::Optional(_)) => Term::template("A.hasValue()", [&optional()]),
        (Op::Has(_), ..) => view.has(value, owner, name),
        (_, Type::Optional(_), _) => optional(),
        _ if owner.property(name).is_some_and(|it| it.nullable) => {
            Term::template("A.value()", [&optional()])
        }
        _ => view.get(value, owner, name),
    }
}
