//! Questions about types.

use kcel_value::{Type, escape};

use crate::Signature;

/// The types that `ty` is built from: a list's item, a map's key and value.
pub(crate) fn arguments(ty: &Type) -> impl Iterator<Item = &Type> {
    let (first, second) = match ty {
        Type::List(inner) | Type::Optional(inner) | Type::Type(Some(inner)) => {
            (Some(&**inner), None)
        }
        Type::Map(entry) => (Some(&entry.0), Some(&entry.1)),
        _ => (None, None),
    };
    first.into_iter().chain(second)
}

/// `ty` with its arguments replaced, or `None` if `replace` changes none of them.
pub(crate) fn map_arguments(
    ty: &Type,
    mut replace: impl FnMut(&Type) -> Option<Type>,
) -> Option<Type> {
    match ty {
        Type::List(item) => replace(item).map(Type::list),
        Type::Optional(inner) => replace(inner).map(Type::optional),
        Type::Type(Some(inner)) => replace(inner).map(Type::type_of),
        Type::Map(entry) => match (replace(&entry.0), replace(&entry.1)) {
            (None, None) => None,
            (key, value) => Some(Type::map(
                key.unwrap_or_else(|| entry.0.clone()),
                value.unwrap_or_else(|| entry.1.clone()),
            )),
        },
        _ => None,
    }
}

/// The names of a signature's type parameters, each once.
pub(crate) fn parameters_of(signature: &Signature) -> Vec<&'static str> {
    fn collect(ty: &Type, names: &mut Vec<&'static str>) {
        match ty {
            Type::Param(name) if !names.contains(name) => names.push(name),
            _ => arguments(ty).for_each(|argument| collect(argument, names)),
        }
    }
    let mut names = Vec::new();
    signature.params.iter().chain([&signature.result]).for_each(|ty| collect(ty, &mut names));
    names
}

/// Whether values of `ty` have the size 1.
pub(crate) fn is_scalar(ty: &Type) -> bool {
    match ty {
        Type::Optional(inner) | Type::Wrapper(inner) => is_scalar(inner),
        _ => is_number(ty) || matches!(ty, Type::Bool | Type::Duration | Type::Timestamp),
    }
}

pub(crate) fn is_number(ty: &Type) -> bool {
    matches!(ty.unwrapped(), Type::Int | Type::Uint | Type::Double)
}

/// What an optional holds; any other type is itself.
pub(crate) fn unwrap_optional(ty: &Type) -> &Type {
    if let Type::Optional(inner) = ty { inner } else { ty }
}

/// The type of an object's field. As in Kubernetes' `FindStructFieldType`, a property named by a
/// reserved word is found with or without its escape.
pub(crate) fn field_type<'a>(object: &'a kcel_value::ObjectType, field: &str) -> Option<&'a Type> {
    let escaped =
        || object.fields.get(&escape::escape(field).filter(|_| escape::is_reserved(field))?);
    object.fields.get(field).or_else(escaped).or(object.others.as_ref())
}

/// A field's type, with the fields of the messages that it names.
pub(crate) fn with_fields(ty: &Type) -> Type {
    fn declared(ty: &Type) -> Option<Type> {
        match ty {
            Type::Object(object) => Some(Type::Object(object.message.clone()?.declare())),
            _ => map_arguments(ty, declared),
        }
    }
    declared(ty).unwrap_or_else(|| ty.clone())
}

/// The types of a loop's first and second variable, if `range` can be looped over.
pub(crate) fn loop_variables(range: &Type, two_variables: bool) -> Option<(Type, Type)> {
    match range {
        Type::List(item) if two_variables => Some((Type::Int, Type::clone(item))),
        Type::List(item) => Some((Type::clone(item), Type::Dyn)),
        Type::Map(entry) => Some((entry.0.clone(), entry.1.clone())),
        Type::Dyn | Type::Error | Type::Var(_) | Type::Param(_) => Some((Type::Dyn, Type::Dyn)),
        _ => None,
    }
}
