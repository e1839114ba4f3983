//! Finds a function of the host's that could not be called as its author means.

use kcel_checker::Signature;
use kcel_parser::{MACROS, MacroDefinition, Receiver, operators};
use kcel_runtime::Environment;
use kcel_value::Type;

/// Why `added` cannot join the functions of `environment`, if it cannot.
pub fn collision(environment: &Environment, added: &Signature) -> Option<String> {
    let refusal = |reason: String| Some(format!("the function `{added}` {reason}"));
    let mut macros = MACROS.iter().filter(|it| environment.syntax.contains(it.syntax));
    if let Some(definition) = macros.find(|definition| is_spelt_as(added, definition)) {
        return refusal(format!("collides with the macro `{}`", definition.usage));
    }
    for &index in environment.declarations.overloads(&added.function) {
        let known = &environment.overloads()[index];
        let (is_own, other) = (environment.is_of_host(index), &known.signature);
        if operators::is_operator(&added.function) && !known.has_body() {
            return refusal("overloads an operator that cannot be overloaded".into());
        }
        // Of the host's own, a wider overload may follow a narrower one: the first that fits is run.
        let meets = |(known, added)| takes(known, added, !is_own);
        if (other.member, other.params.len()) == (added.member, added.params.len())
            && other.params.iter().zip(&added.params).all(meets)
        {
            let whose = if is_own { "earlier" } else { "built-in" };
            return refusal(format!("collides with the {whose} `{other}`"));
        }
    }
    None
}

fn is_spelt_as(function: &Signature, definition: &MacroDefinition) -> bool {
    let (name, is_member) = match definition.receiver {
        Receiver::None => (definition.name.to_owned(), false),
        Receiver::Namespace(namespace) => (format!("{namespace}.{}", definition.name), false),
        _ => (definition.name.to_owned(), true),
    };
    (&name, is_member) == (&function.function, function.member)
        && definition.takes(function.params.len() - usize::from(is_member))
}

/// Whether a parameter of type `known` takes all values of type `added`, or if `in_part`, some.
fn takes(known: &Type, added: &Type, in_part: bool) -> bool {
    match (known, added) {
        (Type::Dyn | Type::Param(_), _) => true,
        (_, Type::Dyn) => in_part,
        (Type::List(known), Type::List(added)) | (Type::Optional(known), Type::Optional(added)) => {
            takes(known, added, in_part)
        }
        (Type::Map(known), Type::Map(added)) => {
            takes(&known.0, &added.0, in_part) && takes(&known.1, &added.1, in_part)
        }
        _ => known == added,
    }
}
