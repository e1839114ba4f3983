//! What some programs read of each variable, and how a value is cut to that.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use kcel_document::json::{Malformed, Reader, decode_shaped};
use kcel_runtime::{Environment, PathId, Reads};
use kcel_value::{Arena, MessageContext, MessageDecoder, Meter, Shape, Type, Value};
use serde::Serialize;

use crate::Program;
use crate::guide::Part;
use crate::serde::serialize;

/// The longest JSON text or message that is bound.
const MAX_DOCUMENT: usize = 32 << 20;

/// Which programs some bindings serve, and what those read of each variable.
pub(crate) struct Plan {
    environment: u64,
    /// Sorted; `None` for every program of the environment.
    programs: Option<Box<[u64]>>,
    pub variables: Box<[Variable]>,
}

pub(crate) struct Variable {
    pub name: Box<str>,
    pub declared: Type,
    shape: Shape,
    part: OnceLock<Part>,
    /// As `shape`, with all of what is converted to a scalar.
    typed_shape: OnceLock<Shape>,
    /// Set if it is a protocol buffer message.
    decoder: Option<Box<dyn MessageDecoder>>,
}

impl Plan {
    /// Programs of another environment than the first are left out.
    pub fn of(programs: &[&Program]) -> Self {
        let Some(Program { environment, environment_id, .. }) = programs.first() else {
            return Self { environment: 0, programs: None, variables: Box::default() };
        };
        let served = || programs.iter().filter(|program| program.environment_id == *environment_id);
        let (reads, roots) = reads_of(environment, served().copied());
        let mut ids: Vec<_> = served().map(|program| program.id).collect();
        ids.sort_unstable();
        Self::new(environment, *environment_id, Some(ids.into()), |variable| {
            reads.shape(roots[variable])
        })
    }

    pub fn new(
        environment: &Environment,
        id: u64,
        programs: Option<Box<[u64]>>,
        shape: impl Fn(usize) -> Shape,
    ) -> Self {
        let variables = environment.declarations.variables().enumerate();
        let variables = variables.map(|(index, (name, declared))| {
            let shape = shape(index);
            let decoder = match declared {
                Type::Object(object) => object.message.as_ref().map(|it| it.decoder(&shape)),
                _ => None,
            };
            let (part, typed_shape) = Default::default();
            Variable {
                name: name.into(),
                declared: declared.clone(),
                shape,
                part,
                typed_shape,
                decoder,
            }
        });
        Self { environment: id, programs, variables: variables.collect() }
    }

    pub fn serves(&self, program: &Program) -> bool {
        let listed =
            self.programs.as_ref().is_none_or(|ids| ids.binary_search(&program.id).is_ok());
        listed && self.environment == program.environment_id
    }
}

/// What the programs read, and the place of each of the environment's variables.
pub(crate) fn reads_of<'p>(
    environment: &Environment,
    programs: impl IntoIterator<Item = &'p Program>,
) -> (Reads, Vec<PathId>) {
    let mut reads = Reads::default();
    let root_of = |(name, _)| {
        let root = reads.root();
        reads.bind(name, root);
        root
    };
    let roots = environment.declarations.variables().map(root_of).collect();
    for Program { environment, checked, .. } in programs {
        let called = checked.root().walk().flat_map(|expr| checked.candidates(expr));
        let own = called.filter(|&&overload| environment.is_of_host(overload));
        let names: BTreeSet<_> =
            own.map(|&overload| &checked.signature(overload).function).collect();
        reads.host_functions = names.into_iter().cloned().collect();
        reads.add(checked.root());
    }
    (reads, roots)
}

impl Variable {
    fn part(&self) -> &Part {
        self.part.get_or_init(|| Part::new(&self.declared, &self.shape))
    }

    /// Builds what is read of `value`, as the declared type.
    #[inline]
    pub fn build<'a, T: Serialize + ?Sized>(
        &'a self,
        value: &T,
        arena: &'a Arena,
    ) -> Result<Value<'a>, String> {
        serialize(value, self.part().guide(), arena)
    }

    /// What is read of a message in the wire format.
    #[inline]
    pub fn decode_message<'a>(
        &'a self,
        bytes: &[u8],
        arena: &'a Arena,
    ) -> Result<Value<'a>, String> {
        let no_message = || format!("it is declared as {}, and not as a message", self.declared);
        let decoder = self.decoder.as_ref().ok_or_else(no_message)?;
        if bytes.len() > MAX_DOCUMENT {
            return Err("the message is longer than the limit of 32 MiB".into());
        }
        // Strings borrow from the copy.
        let message =
            decoder.decode(arena.slice(bytes), MessageContext::new(arena, &Meter::unlimited()));
        message.map_err(|refusal| refusal.to_string())
    }

    /// What is read of JSON text, before it is held to any type.
    pub fn decode<'a>(&'a self, json: &'a [u8], arena: &'a Arena) -> Result<Value<'a>, String> {
        if json.len() > MAX_DOCUMENT {
            return Err("the JSON is longer than the limit of 32 MiB".into());
        }
        let mut reader = Reader::new(std::str::from_utf8(json).map_err(|error| error.to_string())?);
        let shape = match self.declared {
            Type::Dyn => &self.shape,
            _ => self.typed_shape.get_or_init(|| self.part().shape()),
        };
        let decoded =
            decode_shaped(&mut reader, shape, arena).and_then(|value| reader.end().map(|()| value));
        decoded.map_err(|Malformed| {
            let error = reader.error();
            format!("at byte {}: {error}", error.offset())
        })
    }
}
