//! Reading JSON into a declared type as Go does: what it has no place for is dropped, and so are
//! zeros.

use kcel_document::json::{Kind, Malformed, Number, Reader, SyntaxError, parse_serde};
use kcel_libs::go::{JsonFloat, Quoted};
use kcel_status::{Behaviour, Path, Segment};
use kcel_value::{Arena, Release};
use serde_json::{Map, Value as Json};

use super::declared::{Field, Form, Struct, Type};
use super::leaves;
use super::mismatch::{self, Complaint, Mismatch};

/// The server's limit on strict errors, and ours on each kind of remark.
const MAX_REMARKS: usize = 100;

#[derive(Default)]
pub struct Decoded {
    /// Without the values of a wrong type.
    pub value: Json,
    /// Each with what was expected, in plain words. The one that the server names comes first.
    pub mismatches: Vec<(Mismatch, String)>,
    pub strays: Vec<Stray>,
}

/// A field that is not stored.
pub struct Stray {
    pub path: Path,
    pub why: Why,
    /// Whether the server notices it, which it does not below `items` or `additionalProperties`.
    pub is_noticed: bool,
}

#[derive(Clone, Copy)]
pub enum Why {
    Repeated,
    /// With the fields that it may be a slip for.
    Unknown(&'static [Field]),
    Addition,
}

impl Stray {
    pub fn description(&self) -> &'static str {
        if matches!(self.why, Why::Repeated) { "duplicate field" } else { "unknown field" }
    }

    /// As a strict decoding error or a warning has it.
    pub fn text(&self) -> String {
        format!("{} {}", self.description(), Quoted(&self.path.dotted()))
    }
}

/// With `extensions`, the fields that we add are known too.
pub fn decode(
    json: &str,
    ty: &Type,
    release: Release,
    extensions: bool,
) -> Result<Decoded, SyntaxError> {
    Decoder { release, extensions, ..Decoder::new(json) }.run(ty)
}

/// The server's complaint about a value that it has first read with no type and written out again.
pub(crate) fn mismatch_when_rewritten(json: &str, ty: &Type) -> Option<Mismatch> {
    let decoded = Decoder { is_rewritten: true, ..Decoder::new(json) }.run(ty).ok()?;
    decoded.mismatches.into_iter().next().map(|(mismatch, _)| mismatch)
}

struct Decoder<'a> {
    reader: Reader<'a>,
    release: Release,
    extensions: bool,
    /// Go meets the keys in sorted order, and `1.0` as `1`. Only its complaint is wanted.
    is_rewritten: bool,
    at: Path,
    /// The struct whose field is being read.
    owner: &'static str,
    /// Inside a type that decodes itself: the struct that has it, and how deep it is. Before 1.35,
    /// Go's errors name no place inside it.
    outer_owner: Option<(&'static str, usize)>,
    decoded: Decoded,
}

type Read = Result<Json, Malformed>;

impl<'a> Decoder<'a> {
    fn new(json: &'a str) -> Self {
        Self {
            reader: Reader::new(json),
            release: Release::DEFAULT,
            extensions: false,
            is_rewritten: false,
            at: Path::root(),
            owner: "",
            outer_owner: None,
            decoded: Decoded::default(),
        }
    }

    fn run(mut self, ty: &Type) -> Result<Decoded, SyntaxError> {
        let value = self.value(ty).and_then(|value| self.reader.end().map(|()| value));
        Ok(Decoded { value: value.map_err(|Malformed| self.reader.error())?, ..self.decoded })
    }

    /// Null stands for an absent value and for a wrong one.
    fn value(&mut self, ty: &Type) -> Read {
        match (&ty.form, self.reader.peek()?) {
            (Form::Struct(of), Kind::Object) => self.fields(of),
            (Form::List(item), Kind::Array) => self.list(item),
            (Form::Map(value), Kind::Object) => self.map(value),
            (Form::SchemaOr(other), found) if found != Kind::Null => {
                let outer = self.outer_owner;
                self.outer_owner = outer.or(Some((self.owner, self.at.segments().len())));
                let value = self.schema_or(other, found);
                self.outer_owner = outer;
                value
            }
            (_, found) => self.leaf(ty, found),
        }
    }

    #[inline(never)]
    fn leaf(&mut self, ty: &Type, found: Kind) -> Read {
        let mut text = self.reader.raw()?;
        let number = (found == Kind::Number).then(|| Reader::new(text).number().ok()).flatten();
        let rewritten;
        if let Some(Number::Double(number)) = number.filter(|_| self.is_rewritten) {
            rewritten = JsonFloat(number).to_string();
            text = &rewritten;
        }
        let fits = match (&ty.form, found) {
            (Form::Raw(_), _) if self.is_rewritten => return Ok(Json::Null),
            (Form::Raw(_), _) | (_, Kind::Null) => true,
            (Form::Text | Form::Bytes | Form::Time, Kind::String) => true,
            (Form::Bool, Kind::Bool) | (Form::Bytes, Kind::Array) => true,
            (Form::Int64, Kind::Number) => text.parse::<i64>().is_ok(),
            (Form::Int32, Kind::Number) => text.parse::<i32>().is_ok(),
            (Form::Float, Kind::Number) => parse_serde(text).is_ok(),
            _ => false,
        };
        if !fits {
            self.wrong_type(ty, found, text);
            return Ok(Json::Null);
        }
        // Only a number that is too large for a double fails here.
        let value = parse_serde(text).unwrap_or_default();
        match (&ty.form, value.as_str()) {
            (Form::Float, _) => return Ok(value.as_f64().into()),
            (Form::Time, Some(text)) => {
                leaves::time(text, &Arena::new()).err().into_iter().for_each(|fault| {
                    self.mismatch(
                        Complaint::Other(fault),
                        true,
                        "a time such as 2006-01-02T15:04:05Z",
                    );
                })
            }
            (Form::Bytes, Some(text)) => leaves::bytes(text, &Arena::new())
                .err()
                .into_iter()
                .for_each(|fault| self.mismatch(Complaint::Other(fault), false, "base64")),
            _ => {}
        }
        Ok(value)
    }

    fn wrong_type(&mut self, ty: &Type, found: Kind, text: &str) {
        let number = matches!(ty.form, Form::Int32 | Form::Int64 | Form::Float).then_some(text);
        let given = match found {
            Kind::Number => number.unwrap_or("a number"),
            Kind::Bool => "a boolean",
            Kind::String => "a string",
            Kind::Array => "a list",
            Kind::Object | Kind::Null => "an object",
        };
        let expected = match ty.form {
            Form::Bool => "a boolean",
            Form::Int32 => "a 32-bit integer",
            Form::Int64 => "an integer",
            Form::Float => "a number",
            Form::List(_) => "a list",
            Form::Map(_) | Form::Struct(_) => "an object",
            _ => "a string",
        };
        let (owner, depth) = self.outer_owner.unwrap_or((self.owner, self.at.segments().len()));
        let depth = if Behaviour::of(self.release).full_decoding_paths {
            self.at.segments().len()
        } else {
            depth
        };
        let is_time = matches!(ty.form, Form::Time);
        let complaint = Complaint::WrongType {
            found: mismatch::found(found, number),
            wanted: if is_time { "string".into() } else { ty.name.clone() },
            owner: owner.into(),
            depth,
        };
        self.mismatch(complaint, is_time, &format!("{expected}, found {given}"));
    }

    fn mismatch(&mut self, complaint: Complaint, stops: bool, expected: &str) {
        let stops = stops || self.outer_owner.is_some();
        let mismatches = &mut self.decoded.mismatches;
        let takes_over = mismatches.first().is_some_and(|(first, _)| match self.is_rewritten {
            true => (!stops, &self.at) < (!first.stops, &first.path),
            false => stops && !first.stops,
        });
        if takes_over || mismatches.len() < MAX_REMARKS {
            let mismatch = Mismatch { path: self.at.clone(), stops, complaint };
            let place = if takes_over { 0 } else { mismatches.len() };
            mismatches.insert(place, (mismatch, format!("expected {expected}")));
            mismatches.truncate(MAX_REMARKS + 1);
        }
    }

    fn schema_or(&mut self, other: &Type, found: Kind) -> Read {
        match (&other.form, found) {
            (_, Kind::Object) => self.fields(Struct::of_schemas()),
            (Form::List(_), Kind::Array) | (Form::Bool, Kind::Bool) => self.value(other),
            (Form::Bool, _) => {
                let complaint = Complaint::Other("boolean or JSON schema expected".into());
                self.mismatch(complaint, true, "a boolean or a schema");
                self.reader.skip().map(|()| Json::Null)
            }
            // `UnmarshalJSON` takes anything else for neither alternative.
            _ => self.reader.skip().map(|()| Json::Array(Vec::new())),
        }
    }

    fn fields(&mut self, of: &'static Struct) -> Read {
        let (mut object, mut seen) = (Map::new(), 0_u64);
        let outer = std::mem::replace(&mut self.owner, of.name());
        let mut more = self.reader.begin_object()?;
        while more {
            let name = self.reader.key_cow()?.into_owned();
            self.at.push(Segment::Field(name.clone()));
            if let Some((position, ty)) = self.declared(of, &name) {
                if seen & 1 << position != 0 {
                    self.stray(Why::Repeated);
                }
                seen |= 1 << position;
                let value = self.value(ty)?;
                match is_absent(ty, &value) {
                    true => object.remove(&name),
                    false => object.insert(name, value),
                };
            } else {
                self.reader.skip()?;
            }
            self.at.pop();
            more = self.reader.more_members()?;
        }
        self.owner = outer;
        Ok(object.into())
    }

    /// The position and type of a field. One that the struct lacks is noted.
    #[inline(never)]
    fn declared(&mut self, of: &'static Struct, name: &str) -> Option<(usize, &'static Type)> {
        let (fields, layout) = of.fields_and_layout();
        self.stray(match layout.slot(name).map(|position| (position, &fields[position])) {
            Some((_, field)) if field.is_addition && !self.extensions => Why::Addition,
            Some((_, field)) if self.release.minor() < field.since => Why::Unknown(&[]),
            Some((position, field)) => return Some((position, &field.ty)),
            None => Why::Unknown(fields),
        });
        None
    }

    fn list(&mut self, item: &Type) -> Read {
        let (mut items, mut index) = (Vec::new(), 0);
        let mut more = self.reader.begin_array()?;
        while more {
            self.at.push(Segment::Index(index));
            items.extend(Some(or_zero(item, self.value(item)?)).filter(|_| !self.is_rewritten));
            self.at.pop();
            index += 1;
            more = self.reader.more_elements()?;
        }
        Ok(items.into())
    }

    fn map(&mut self, value: &Type) -> Read {
        let mut entries = Map::new();
        let mut more = self.reader.begin_object()?;
        while more {
            let key = self.reader.key_cow()?.into_owned();
            self.at.push(Segment::Key(key.clone()));
            if entries.contains_key(&key) {
                self.stray(Why::Repeated);
            }
            entries.extend(
                Some((key, or_zero(value, self.value(value)?))).filter(|_| !self.is_rewritten),
            );
            self.at.pop();
            more = self.reader.more_members()?;
        }
        Ok(entries.into())
    }

    fn stray(&mut self, why: Why) {
        let is_noticed = self.outer_owner.is_none();
        let strays = &mut self.decoded.strays;
        if !self.is_rewritten
            && strays.iter().filter(|stray| stray.is_noticed == is_noticed).count() < MAX_REMARKS
            && strays.iter().all(|stray| stray.path != self.at)
        {
            strays.push(Stray { path: self.at.clone(), why, is_noticed });
        }
    }
}

fn is_absent(ty: &Type, value: &Json) -> bool {
    match ty.form {
        Form::Text if !ty.is_pointer && value == "" => true,
        Form::Bool if !ty.is_pointer && value == false => true,
        _ => value.is_null(),
    }
}

fn or_zero(ty: &Type, value: Json) -> Json {
    match (&ty.form, value) {
        (Form::Text, Json::Null) => "".into(),
        (Form::Struct(_), Json::Null) => Map::new().into(),
        (_, value) => value,
    }
}
