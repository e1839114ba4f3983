//! Advice that goes with the server's messages: near names, overloads, and why a name is missing.

use kcel_parser::{Call, MACROS, MacroDefinition, Receiver, operators};
use kcel_value::{ObjectType, Type, escape};

use crate::inference::Inference;
use crate::signature::spell_call;
use crate::types::is_number;
use crate::{Declarations, Signature};

/// The most names or overloads that one piece of advice lists.
const MAX_LISTED: usize = 12;
const MAX_SEARCHED: usize = 500;

/// What other languages call things, and what CEL does.
const FOREIGN_NAMES: [(&str, &str); 21] = [
    ("True", "true"),
    ("False", "false"),
    ("None", "null"),
    ("nil", "null"),
    ("this", "self"),
    ("len", "size"),
    ("length", "size"),
    ("lenght", "size"),
    ("count", "size"),
    ("str", "string"),
    ("toString", "string"),
    ("float", "double"),
    ("any", "exists"),
    ("some", "exists"),
    ("every", "all"),
    ("lower", "lowerAscii"),
    ("toLowerCase", "lowerAscii"),
    ("upper", "upperAscii"),
    ("toUpperCase", "upperAscii"),
    ("hasPrefix", "startsWith"),
    ("hasSuffix", "endsWith"),
];

/// The candidate that `name` is most likely a slip for. Of equally near ones, the first in the alphabet.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let folded = name.to_lowercase();
    let foreign = FOREIGN_NAMES.iter().find(|(foreign, _)| *foreign == name).map(|(_, ours)| *ours);
    let tolerance = (name.len() / 3).min(3);
    let distance = |candidate: &str| match foreign {
        Some(ours) if ours == candidate => Some(0),
        _ if candidate == name
            || candidate.len().abs_diff(name.len()) > tolerance
            || name.len() > 100 =>
        {
            None
        }
        _ => Some(strsim::osa_distance(&folded, &candidate.to_lowercase()))
            .filter(|&edits| edits <= tolerance),
    };
    let near =
        candidates.into_iter().filter_map(|candidate| Some((distance(candidate)?, candidate)));
    near.min().map(|(_, candidate)| candidate)
}

fn did_you_mean(name: &str) -> String {
    format!("did you mean '{name}'?")
}

fn listed(heading: &str, separator: &str, mut items: Vec<String>) -> Option<String> {
    if items.len() > MAX_LISTED {
        let more = items.len() - MAX_LISTED;
        items.truncate(MAX_LISTED);
        items.push(format!("and {more} more"));
    }
    (!items.is_empty()).then(|| format!("{heading}{}", items.join(separator)))
}

pub(super) fn undeclared_variable(
    declarations: &Declarations,
    locals: &[(String, Type)],
    name: &str,
) -> Option<String> {
    if let Some(reason) = declarations.unavailable(name) {
        return Some(reason.to_owned());
    }
    let variables = (locals
        .iter()
        .map(|(local, _)| local.as_str())
        .filter(|local| !operators::is_internal(local)))
    .chain(declarations.variables().map(|(variable, _)| variable));
    let has_field =
        |ty: &Type| matches!(ty, Type::Object(object) if object.fields.get(name).is_some());
    if let Some((owner, _)) =
        declarations.variables().find(|(variable, ty)| *variable == "self" && has_field(ty))
    {
        return Some(did_you_mean(&format!("{owner}.{name}")));
    }
    let variables: Vec<&str> = variables.collect();
    let namespaces = declarations
        .shared
        .functions
        .keys()
        .filter_map(|function| Some(function.split_once('.')?.0));
    if namespaces.clone().any(|namespace| namespace == name) {
        return Some(format!("'{name}' is a namespace of functions, and not a value"));
    }
    let constants =
        declarations.shared.constants.keys().map(String::as_str).chain(["true", "false", "null"]);
    let near = nearest(name, variables.iter().copied())
        .or_else(|| nearest(name, constants.chain(namespaces)));
    near.map(did_you_mean).or_else(|| {
        listed("the variables here are ", ", ", variables.into_iter().map(str::to_owned).collect())
    })
}

pub(super) fn undefined_field(object: &ObjectType, field: &str) -> Option<String> {
    // Every rule or variable may be at fault, so searching a huge type would be quadratic.
    if object.fields.weight() > MAX_SEARCHED {
        return None;
    }
    let names = object.fields.entries().into_iter().map(|(name, _)| name);
    // `a.b-c` is read as `a.b - c`, so the name before the dash is all that is left of it.
    let escaped = names
        .clone()
        .find(|declared| declared.strip_prefix(field).is_some_and(|rest| rest.starts_with("__")));
    if let Some(spelt) = escaped {
        return Some(format!("the property '{}' is written {spelt}", escape::unescape(spelt)?));
    }
    (nearest(field, names.clone()).map(did_you_mean))
        .or_else(|| listed("the fields here are ", ", ", names.map(str::to_owned).collect()))
        .or_else(|| Some("the schema declares no fields here".to_owned()))
}

pub(super) fn not_selectable(
    declarations: &Declarations,
    operand: &Type,
    field: &str,
) -> Option<String> {
    let members =
        || member_functions(declarations, operand).map(|signature| signature.function.as_str());
    let getter =
        |member: &&str| member.strip_prefix("get").unwrap_or(member).eq_ignore_ascii_case(field);
    match members().find(getter).or_else(|| nearest(field, members())) {
        Some(function) => Some(did_you_mean(&format!("{function}()"))),
        None if matches!(operand, Type::List(_)) => Some(format!(
            "a list has no fields; its items are read with [0].{field}, or all(x, x.{field} ...)"
        )),
        None => None,
    }
}

pub(super) fn not_a_range(range: &Type) -> Option<String> {
    Some(match range {
        Type::Optional(_) => "take the list or map out of the optional first, as in a.?b.orValue([])",
        Type::String => "to loop over the characters of a string, write text.split('')",
        Type::Object(_) => "the fields of an object cannot be looped over, unlike those of a map (additionalProperties)",
        _ => return None,
    }
    .to_owned())
}

pub(super) fn not_a_bool(found: &Type) -> Option<String> {
    Some(
        match found {
            Type::Optional(_) => {
                "an optional is tested with hasValue(), or opened with orValue(default)"
            }
            _ => {
                "only a bool is true or false: compare the value, or test for a field with has(a.b)"
            }
        }
        .to_owned(),
    )
}

/// Why the function or macro that `call` names is missing, if that was recorded.
pub(super) fn unavailable<'a>(declarations: &'a Declarations, call: &Call) -> Option<&'a str> {
    (qualified_function(call).and_then(|name| declarations.unavailable(&name)))
        .or_else(|| declarations.unavailable(&call.function))
}

/// Why the overload that would take these operands is missing, if there is one.
fn unavailable_overload<'a>(
    declarations: &'a Declarations,
    call: &Call,
    operands: &[Type],
) -> Option<&'a str> {
    let fits = |overload: &Signature| {
        overload.member == call.target.is_some()
            && Inference::default().unify_all(operands, &overload.params, Type::clone, false)
    };
    let entries = declarations.shared.unavailable.get(&call.function)?;
    Some(&entries.iter().find(|entry| entry.overload.as_ref().is_some_and(fits))?.reason)
}

fn qualified_function(call: &Call) -> Option<String> {
    Some(format!("{}.{}", call.target.as_ref()?.qualified_name()?, call.function))
}

pub(super) fn undeclared_function(
    declarations: &Declarations,
    call: &Call,
    operands: &[Type],
) -> Option<String> {
    let spells_macro = MacroDefinition::matching(call).is_some();
    let same_name =
        MACROS.iter().filter(|definition| definition.name == call.function && !spells_macro);
    let usages: Vec<String> = same_name.map(|definition| definition.usage.to_owned()).collect();
    if !usages.is_empty() {
        return listed("the macro is written ", " or ", usages);
    }
    if let Some(reason) = unavailable_overload(declarations, call, operands)
        .or_else(|| unavailable(declarations, call))
    {
        return Some(reason.to_owned());
    }
    if spells_macro {
        return Some("this macro is not enabled here".to_owned());
    }
    let receiver = call.target.as_ref().and(operands.first());
    let functions = || {
        declarations
            .shared
            .functions
            .keys()
            .map(String::as_str)
            .filter(|name| !operators::is_internal(name))
    };
    let macros = || {
        MACROS
            .iter()
            .filter(|definition| !matches!(definition.receiver, Receiver::Namespace(_)))
            .map(|definition| definition.name)
    };
    let members = |receiver| {
        member_functions(declarations, receiver).map(|signature| signature.function.as_str())
    };
    let in_namespace =
        |name: String| nearest(&name, functions().filter(|function| function.contains('.')));
    let unqualified = || {
        functions()
            .filter(|name| name.split_once('.').is_some_and(|(_, last)| last == call.function))
            .min()
    };
    (qualified_function(call).filter(|_| receiver == Some(&Type::Error)).and_then(in_namespace))
        .or_else(|| nearest(&call.function, members(receiver?).chain(macros())))
        .or_else(|| nearest(&call.function, functions().chain(macros())))
        .or_else(unqualified)
        .map(did_you_mean)
}

pub(super) fn no_overload(
    declarations: &Declarations,
    call: &Call,
    operands: &[Type],
) -> Option<String> {
    if operands.contains(&Type::Error) {
        return None;
    }
    let function = call.function.as_str();
    let overloads =
        declarations.overloads(function).iter().map(|&index| &declarations.signatures()[index]);
    let mut lines = Vec::from_iter(
        unavailable_overload(declarations, call, operands)
            .or_else(|| remedy(function, operands))
            .map(str::to_owned),
    );
    if !operators::is_internal(function)
        || operators::infix_symbol(function).is_some()
        || function.contains('[')
    {
        // Where there are many, those that take the first operand say enough.
        let takes_first = |signature: &&Signature| signature.params.first() == operands.first();
        let narrow = overloads.len() > MAX_LISTED
            && overloads.clone().any(|signature| takes_first(&signature));
        let shown = overloads
            .filter(|signature| !narrow || takes_first(signature))
            .map(Signature::to_string);
        let heading = format!(
            "there is no {}, but there is:\n  ",
            spell_call(function, call.target.is_some(), operands)
        );
        lines.extend(listed(&heading, "\n  ", shown.collect()));
    }
    (!lines.is_empty()).then(|| lines.join("\n"))
}

/// The usual way out of a mismatch between these operands.
fn remedy(function: &str, operands: &[Type]) -> Option<&'static str> {
    Some(match (function, operands) {
        (operators::CONDITIONAL, [Type::Bool | Type::Dyn, ..]) => {
            "both results of ?: must have one type"
        }
        (operators::CONDITIONAL, _) => "the test of ?: or of a macro must be a bool",
        (operators::NOT, _) => "! takes a bool",
        (operators::SORT_BY_KEYS, _) => "sortBy takes a list, and a key that < can compare",
        (operators::EQUALS | operators::NOT_EQUALS, [_, Type::Null] | [Type::Null, _]) => {
            "a value of this type is never null: test for an absent field with has(a.b)"
        }
        (operators::INDEX | operators::IN, [Type::Object(_), _] | [_, Type::Object(_)]) => {
            "an object's fields are read with a.b and tested with has(a.b); only a map has keys"
        }
        (operators::IN, [Type::String, Type::String]) => {
            "a substring is found with text.contains(part)"
        }
        ("contains", [Type::List(_) | Type::Map(_), _]) => "membership is written item in list",
        (_, [left, right]) if left != right && is_number(left) && is_number(right) => {
            "numbers are not converted by themselves: use int(), uint() or double()"
        }
        (operators::ADD, [Type::String, other] | [other, Type::String]) if is_number(other) => {
            "convert the number with string()"
        }
        _ if operands.iter().any(|operand| matches!(operand, Type::Optional(_))) => {
            "an optional is opened with orValue(default), or with value() after hasValue()"
        }
        _ => return None,
    })
}

/// The member overloads that `receiver` can be the receiver of.
pub(crate) fn member_functions<'a>(
    declarations: &'a Declarations,
    receiver: &Type,
) -> impl Iterator<Item = &'a Signature> {
    declarations.signatures().iter().filter(move |signature| {
        let takes_receiver = |param| Inference::default().unify(receiver, param);
        signature.member
            && !operators::is_internal(&signature.function)
            && signature.params.first().is_some_and(takes_receiver)
    })
}
