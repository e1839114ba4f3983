//! Reads the parts of descriptor.proto that decide how a message is typed and encoded.

use std::collections::HashSet;

use kcel_libs::go::Quoted;
use kcel_libs::wire::{self, MAX_FIELD_NUMBER, MAX_NESTING, Malformed, Payload, Reader};

use super::EnumDescriptor;

/// Each name repeats those around it, so without a limit a small file could fill the memory.
const LONGEST_NAME: usize = 1024;

/// What the files declare, with references still as text.
#[derive(Default)]
pub struct Declarations<'a> {
    pub messages: Vec<DeclaredMessage<'a>>,
    pub enums: Vec<EnumDescriptor>,
    pub extensions: Vec<DeclaredField<'a>>,
}

pub struct DeclaredMessage<'a> {
    pub name: String,
    pub is_map_entry: bool,
    pub fields: Vec<DeclaredField<'a>>,
}

#[derive(Default)]
pub struct DeclaredField<'a> {
    /// The message or package that declares it.
    pub scope: String,
    pub name: &'a str,
    pub json_name: Option<&'a str>,
    pub number: u32,
    pub is_repeated: bool,
    /// A `FieldDescriptorProto.Type`.
    pub type_number: Option<u64>,
    pub type_name: &'a str,
    pub extendee: &'a str,
    pub default: Option<&'a str>,
    pub oneof: Option<u64>,
    pub features: Features,
}

/// The features of editions, of which proto2 and proto3 are two settings.
#[derive(Clone, Copy, Default)]
pub struct Features {
    pub has_presence: bool,
    pub is_packed: bool,
    pub is_delimited: bool,
}

impl Features {
    /// `number` is that of `features` among these options.
    fn overridden(self, options: &Fields<'_>, number: u32) -> Result<Self, String> {
        let features = options.message(number)?;
        Ok(Self {
            has_presence: features.varint(1).map_or(self.has_presence, |presence| presence != 2),
            is_packed: features.varint(3).map_or(self.is_packed, |encoding| encoding == 1),
            is_delimited: features.varint(5).map_or(self.is_delimited, |encoding| encoding == 2),
        })
    }
}

/// The fields of one message of descriptor.proto.
struct Fields<'a>(Vec<(u32, Payload<'a>)>);

impl<'a> Fields<'a> {
    /// Several parts are merged.
    fn read(parts: impl IntoIterator<Item = &'a [u8]>) -> Result<Self, String> {
        let mut fields = Vec::new();
        for mut reader in parts.into_iter().map(Reader::new) {
            while let Some(field) = reader.field().map_err(|fault| fault.to_string())? {
                fields.push(field);
            }
        }
        Ok(Self(fields))
    }

    fn each(&self, number: u32) -> impl Iterator<Item = &'a [u8]> {
        self.0.iter().filter_map(move |&(found, payload)| match payload {
            Payload::Bytes(bytes) if found == number => Some(bytes),
            _ => None,
        })
    }

    fn message(&self, number: u32) -> Result<Self, String> {
        Self::read(self.each(number))
    }

    fn text(&self, number: u32) -> Result<Option<&'a str>, String> {
        self.each(number).last().map(wire::text).transpose().map_err(|fault| fault.to_string())
    }

    fn varint(&self, number: u32) -> Option<u64> {
        self.0.iter().rev().find_map(|&(found, payload)| match payload {
            Payload::Varint(bits) if found == number => Some(bits),
            _ => None,
        })
    }

    fn name(&self) -> Result<&'a str, String> {
        let name = self.text(1)?.unwrap_or_default();
        if is_identifier(name) { Ok(name) } else { Err(format!("{} is no name", Quoted(name))) }
    }
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

pub fn qualified(scope: &str, name: &str) -> String {
    if scope.is_empty() { name.to_owned() } else { format!("{scope}.{name}") }
}

fn bounded(name: String) -> Result<String, String> {
    let too_long = || format!("a name is longer than {LONGEST_NAME} bytes");
    Some(name).filter(|name| name.len() <= LONGEST_NAME).ok_or_else(too_long)
}

pub fn file_set(bytes: &[u8]) -> Result<Declarations<'_>, String> {
    let no_set = |problem| format!("not a FileDescriptorSet: {problem}");
    let set = Fields::read([bytes]).map_err(no_set)?;
    let (mut declarations, mut seen) = (Declarations::default(), HashSet::new());
    // Sets that were joined may each have brought the same import.
    for file in set.each(1).filter(|&file| seen.insert(file)) {
        let file = Fields::read([file]).map_err(no_set)?;
        let name = file.text(1).map_err(no_set)?.unwrap_or_default();
        declarations.file(&file).map_err(|problem| format!("in {}: {problem}", Quoted(name)))?;
    }
    if seen.is_empty() { Err(no_set("it has no file".into())) } else { Ok(declarations) }
}

/// Where a file and a message keep what they declare.
struct Members {
    messages: u32,
    enums: u32,
    extensions: u32,
}

const OF_FILE: Members = Members { messages: 4, enums: 5, extensions: 7 };
const OF_MESSAGE: Members = Members { messages: 3, enums: 4, extensions: 6 };

impl<'a> Declarations<'a> {
    fn file(&mut self, file: &Fields<'a>) -> Result<(), String> {
        let (has_presence, is_packed) = match file.text(12)?.unwrap_or_default() {
            "" | "proto2" => (true, false),
            "proto3" => (false, true),
            "editions" => (true, true),
            other => return Err(format!("the syntax {} is not known", Quoted(other))),
        };
        let features = Features { has_presence, is_packed, is_delimited: false };
        let features = features.overridden(&file.message(8)?, 50)?;
        let package = bounded(file.text(2)?.unwrap_or_default().to_owned())?;
        if !package.is_empty() && !package.split('.').all(is_identifier) {
            return Err(format!("{} is no name of a package", Quoted(&package)));
        }
        self.members(file, &OF_FILE, &package, features, 0)
    }

    fn members(
        &mut self,
        parent: &Fields<'a>,
        numbers: &Members,
        scope: &str,
        features: Features,
        depth: usize,
    ) -> Result<(), String> {
        if depth > MAX_NESTING {
            return Err(Malformed::Nesting.to_string());
        }
        for message in parent.each(numbers.messages) {
            let message = Fields::read([message])?;
            let (name, options) =
                (bounded(qualified(scope, message.name()?))?, message.message(7)?);
            let features = features.overridden(&options, 12)?;
            self.members(&message, &OF_MESSAGE, &name, features, depth + 1)?;
            let fields = message.each(2).map(|one| field(one, &name, features));
            let fields = fields.collect::<Result<_, _>>()?;
            let is_map_entry = options.varint(7).is_some_and(|flag| flag != 0);
            self.messages.push(DeclaredMessage { name, is_map_entry, fields });
        }
        for declared in parent.each(numbers.enums) {
            self.enums.push(enumeration(declared, scope)?);
        }
        for extension in parent.each(numbers.extensions) {
            self.extensions.push(field(extension, scope, features)?);
        }
        Ok(())
    }
}

fn enumeration(bytes: &[u8], scope: &str) -> Result<EnumDescriptor, String> {
    let declared = Fields::read([bytes])?;
    let value = |bytes| {
        let value = Fields::read([bytes])?;
        Ok((value.name()?.to_owned(), value.varint(2).unwrap_or(0) as i32))
    };
    let name = bounded(qualified(scope, declared.name()?))?;
    let values: Vec<_> = declared.each(2).map(value).collect::<Result<_, String>>()?;
    if values.is_empty() {
        return Err(format!("the enum {name} has no value"));
    }
    Ok(EnumDescriptor { name, values })
}

fn field<'a>(bytes: &'a [u8], scope: &str, outer: Features) -> Result<DeclaredField<'a>, String> {
    const REPEATED: u64 = 3;
    let field = Fields::read([bytes])?;
    let (name, options) = (field.name()?, field.message(8)?);
    let number = field.varint(3).and_then(|number| u32::try_from(number).ok());
    let number = number.filter(|number| (1..=MAX_FIELD_NUMBER).contains(number));
    let mut features = outer.overridden(&options, 21)?;
    features.is_packed = options.varint(2).map_or(features.is_packed, |flag| flag != 0);
    // proto3's `optional`.
    features.has_presence |= field.varint(17).is_some_and(|flag| flag != 0);
    Ok(DeclaredField {
        scope: scope.to_owned(),
        name,
        json_name: field.text(10)?,
        number: number.ok_or_else(|| format!("{} has no valid number", qualified(scope, name)))?,
        is_repeated: field.varint(4) == Some(REPEATED),
        type_number: field.varint(5),
        type_name: field.text(6)?.unwrap_or_default(),
        extendee: field.text(2)?.unwrap_or_default(),
        default: field.text(7)?,
        oneof: field.varint(9),
        features,
    })
}
