//! What the expressions of a mutating policy have beyond those of a validating one.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use kcel_parser::operators::ADD;
use kcel_patch::json_patch::escape;
use kcel_runtime::{Availability, Body, Call, Environment, Library, Overload, body};
use kcel_value::{ObjectType, Release, ScopedMap, Type, Value};

pub(crate) const OBJECT: &str = "Object";
pub(crate) const JSON_PATCH: &str = "JSONPatch";

/// `JSONPatch`, `Object`, or a part of it such as `Object.spec`.
fn named_type(name: &str) -> Option<Arc<ObjectType>> {
    let (fields, others) = match name.split('.').next() {
        Some(OBJECT) => (ScopedMap::default(), Type::Dyn),
        _ if name == JSON_PATCH => {
            let texts = ["op", "path", "from"].map(|field| (field.to_owned(), Type::String));
            let fields = texts.into_iter().chain([("value".to_owned(), Type::Dyn)]);
            // `JSONPatchType.Field` gives any other field a type with no name.
            (fields.collect(), Type::Opaque(""))
        }
        _ => return None,
    };
    Some(Arc::new(ObjectType {
        name: name.to_owned(),
        fields,
        others: Some(others),
        message: None,
    }))
}

/// Adds `Object{}`, `JSONPatch{}` and `jsonpatch.escapeKey`.
pub fn with_patch_types(mut environment: Environment) -> Environment {
    const NAME: &str = "jsonpatch.escapeKey";
    if environment.declarations.overloads(NAME).is_empty() {
        let escape_key = Overload::global(
            NAME,
            "string_jsonpatch_escapeKey_string",
            [Type::String],
            Type::String,
        )
        .doc("The key as a step of a JSON Patch's path, with `~` and `/` escaped.")
        .example("jsonpatch.escapeKey('a/b')", "'a~1b'")
        .run(|call| {
            let key = call.string(0)?;
            call.new_string(&escape(key))
        });
        let library = Library::new("jsonpatch", Availability::Always).with([escape_key]);
        environment.add_library(library, Release::LATEST, false);
        environment.declarations.add_type_provider(Arc::new(named_type));
    }
    environment
}

/// The Go type behind a list or a map, which decides what the server makes of it in a patch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// A literal, or the result of a macro: it holds CEL's own values.
    Built,
    /// A part of the object or another input.
    Input,
    /// The result of `+`.
    Joined,
    /// A `[]string`.
    Strings,
}

/// The lists that functions have made in one request, by their addresses.
#[derive(Default)]
pub(super) struct Origins(RefCell<HashMap<usize, Origin>>);

impl Origins {
    pub fn of(&self, value: Value<'_>) -> Option<Origin> {
        self.0.borrow().get(&address(value)?).copied()
    }

    pub fn release(&self) {
        self.0.take();
    }
}

/// That of the items or the entries. A Go value's type follows its pointer in the same way.
pub(super) fn address(value: Value<'_>) -> Option<usize> {
    let entries = || Some(value.as_map()?.as_entries()?.as_ptr().addr());
    value.as_items().map(|items| items.as_ptr().addr()).or_else(entries)
}

/// Has the functions whose lists are of Go types of their own note them in the request's [`Origins`].
pub(crate) fn noting_origins(mut environment: Environment) -> Environment {
    for function in ["split", "findAll"] {
        environment.wrap_function(function, |plain| noting(plain, |_| Origin::Strings));
    }
    environment.wrap_function(ADD, |plain| {
        noting(plain, |call| match [call.arg(0), call.arg(1)].map(|list| list.size() == Some(0)) {
            [false, false] => Origin::Joined,
            // With an empty operand, the result is the other.
            _ => Origin::Built,
        })
    });
    environment
}

fn noting(plain: Body, origin: fn(&Call<'_, '_>) -> Origin) -> Body {
    body(move |call| {
        let result = plain(call)?;
        if let Some((origins, items)) = call.host::<Origins>().zip(result.as_items())
            && !items.is_empty()
        {
            origins.0.borrow_mut().insert(items.as_ptr().addr(), origin(call));
        }
        Ok(result)
    })
}
