//! `metadata`, which the server passes through its `ObjectMeta` struct whatever the schema says:
//! a wrong type is fatal, and unknown or empty fields go.

use std::sync::{Arc, LazyLock};

use kcel_document::json::{Kind as Token, Number};
use kcel_libs::go::{JsonFloat, Rfc3339, TimeLayout, parse_rfc3339, time_error};
use kcel_status::{Path, Step, Trail};
use kcel_value::{Layout, LayoutKind, MapBuilder, ObjectBuilder, Timestamp, Value};

use super::{Decode, Decoder, Finding};
use crate::model::{Additional, Schema};
use crate::node::Node;

#[derive(Clone, Copy)]
enum Go {
    /// A string type, by name, that is left out when empty.
    Text(&'static str),
    /// One that is always written.
    KeptText(&'static str),
    Int,
    IntPointer,
    BoolPointer,
    Time,
    TextMap,
    TextList,
    StructList(&'static Struct),
    Anything,
}

pub struct Struct {
    name: &'static str,
    fields: &'static [(&'static str, Go)],
    layout: LazyLock<Arc<Layout>>,
}

fn layout_of(of: &Struct) -> Arc<Layout> {
    Layout::new(LayoutKind::Typed, of.fields.iter().map(|(name, _)| *name))
}

impl Struct {
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Its schema, in which a time is a string with this format.
    pub fn schema(&self, time_format: &str) -> Schema {
        let of_type = |name: &str| Schema { type_name: name.into(), ..Schema::default() };
        let list = |items| Schema { items: Some(Arc::new(items)), ..of_type("array") };
        let properties = self.fields.iter().map(|&(name, go)| {
            let schema = match go {
                Go::Text(_) | Go::KeptText(_) => of_type("string"),
                Go::Int | Go::IntPointer => of_type("integer"),
                Go::BoolPointer => of_type("boolean"),
                Go::Time => Schema { format: time_format.into(), ..of_type("string") },
                Go::TextMap => Schema {
                    additional_properties: Some(Additional::Schema(of_type("string").into())),
                    ..of_type("object")
                },
                Go::TextList => list(of_type("string")),
                Go::StructList(of) => list(of.schema(time_format)),
                Go::Anything => of_type("object"),
            };
            (name.to_owned(), Arc::new(schema))
        });
        Schema { properties: properties.collect(), ..of_type("object") }
    }
}

const STRING: Go = Go::Text("string");

/// The slots of [`OBJECT_META`].
pub mod slot {
    pub const NAME: usize = 0;
    pub const GENERATE_NAME: usize = 1;
    pub const NAMESPACE: usize = 2;
    pub const SELF_LINK: usize = 3;
    pub const UID: usize = 4;
    pub const RESOURCE_VERSION: usize = 5;
    pub const GENERATION: usize = 6;
    pub const CREATION_TIMESTAMP: usize = 7;
    pub const DELETION_TIMESTAMP: usize = 8;
    pub const DELETION_GRACE_PERIOD: usize = 9;
    pub const LABELS: usize = 10;
    pub const ANNOTATIONS: usize = 11;
    pub const OWNER_REFERENCES: usize = 12;
    pub const FINALIZERS: usize = 13;
    pub const MANAGED_FIELDS: usize = 14;
}

pub static OBJECT_META: Struct = Struct {
    name: "ObjectMeta",
    fields: &[
        ("name", STRING),
        ("generateName", STRING),
        ("namespace", STRING),
        ("selfLink", STRING),
        ("uid", Go::Text("types.UID")),
        ("resourceVersion", STRING),
        ("generation", Go::Int),
        ("creationTimestamp", Go::Time),
        ("deletionTimestamp", Go::Time),
        ("deletionGracePeriodSeconds", Go::IntPointer),
        ("labels", Go::TextMap),
        ("annotations", Go::TextMap),
        ("ownerReferences", Go::StructList(&OWNER_REFERENCE)),
        ("finalizers", Go::TextList),
        ("managedFields", Go::StructList(&MANAGED_FIELDS_ENTRY)),
    ],
    layout: LazyLock::new(|| layout_of(&OBJECT_META)),
};

static OWNER_REFERENCE: Struct = Struct {
    name: "OwnerReference",
    fields: &[
        ("apiVersion", Go::KeptText("string")),
        ("kind", Go::KeptText("string")),
        ("name", Go::KeptText("string")),
        ("uid", Go::KeptText("types.UID")),
        ("controller", Go::BoolPointer),
        ("blockOwnerDeletion", Go::BoolPointer),
    ],
    layout: LazyLock::new(|| layout_of(&OWNER_REFERENCE)),
};

static MANAGED_FIELDS_ENTRY: Struct = Struct {
    name: "ManagedFieldsEntry",
    fields: &[
        ("manager", STRING),
        ("operation", Go::Text("v1.ManagedFieldsOperationType")),
        ("apiVersion", STRING),
        ("time", Go::Time),
        ("fieldsType", STRING),
        ("fieldsV1", Go::Anything),
        ("subresource", STRING),
    ],
    layout: LazyLock::new(|| layout_of(&MANAGED_FIELDS_ENTRY)),
};

/// Where a value is: in which struct, and where within the metadata.
#[derive(Clone, Copy)]
struct Spot<'t> {
    owner: &'static str,
    trail: &'t Trail<'t>,
}

/// Go reads the fields in sorted order. It stops at a bad time, and otherwise reports the first
/// wrong type, so the least of these is its answer.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Complaint {
    goes_on: bool,
    within: Path,
    problem: String,
}

/// An error does not show longer metadata, whose tree can take a hundred times as much.
const MAX_SHOWN_BYTES: usize = 64 << 10;

struct Metadata<'d, 'a> {
    decoder: &'d mut Decoder<'a>,
    complaint: Option<Complaint>,
}

impl<'a> Decoder<'a> {
    pub(super) fn metadata(&mut self) -> Decode<Value<'a>> {
        let start = self.reader.offset();
        let mut reading = Metadata { decoder: self, complaint: None };
        let value = reading.fields(&OBJECT_META, Spot { owner: "", trail: &Trail::ROOT })?;
        if let Some(Complaint { within, problem, .. }) = reading.complaint {
            let metadata = match self.reader.since(start) {
                text if text.len() > MAX_SHOWN_BYTES || self.findings.has_fatal() => {
                    kcel_status::NOT_SHOWN.into()
                }
                text => serde_json::from_str(text).unwrap_or_default(),
            };
            self.findings.add(Finding::BadMetadata { problem, metadata, within });
        }
        Ok(value)
    }
}

impl<'a> Metadata<'_, 'a> {
    fn fields(&mut self, of: &'static Struct, spot: Spot<'_>) -> Decode<Value<'a>> {
        let arena = self.decoder.arena;
        let mut object = ObjectBuilder::new(arena, of.layout());
        let mut more = self.is(Token::Object, spot, ["v1.", of.name])?
            && self.decoder.reader.begin_object()?;
        let mut seen = 0_u32;
        while more {
            let name = self.decoder.reader.key(arena)?;
            let mark = self.decoder.findings.mark();
            if let Some(slot) = of.layout().slot(name) {
                object.set(
                    slot,
                    self.field(
                        of.fields[slot].1,
                        Spot { owner: of.name, trail: &spot.trail.field(name) },
                    )?,
                );
                if seen & 1 << slot != 0 {
                    self.decoder.findings.add(Finding::Repeated);
                }
                seen |= 1 << slot;
            } else {
                self.decoder.reader.skip()?;
                self.decoder.findings.add(Finding::UnknownInMetadata);
            }
            self.decoder.findings.locate(mark, Step::Field(name));
            more = self.decoder.reader.more_members()?;
        }
        for (slot, _) in
            of.fields.iter().enumerate().take_while(|(_, (_, go))| matches!(go, Go::KeptText(_)))
        {
            object.set(slot, object.get(slot).present().unwrap_or(Value::string("")));
        }
        Ok(object.finish())
    }

    fn field(&mut self, go: Go, spot: Spot<'_>) -> Decode<Value<'a>> {
        let value = match go {
            Go::Text(name) | Go::KeptText(name) => {
                Some(self.text(spot, name)?).filter(|text| !text.is_empty()).map(Value::string)
            }
            Go::Int => self.int(spot)?.filter(|&number| number != 0).map(Value::int),
            Go::IntPointer => self.int(spot)?.map(Value::int),
            Go::BoolPointer if self.is(Token::Bool, spot, ["", "bool"])? => {
                Some(Value::bool(self.decoder.reader.bool()?))
            }
            Go::Time if self.is(Token::String, spot, ["", "string"])? => self.time(spot)?,
            Go::TextMap if self.is(Token::Object, spot, ["", "map[string]string"])? => {
                self.text_map(spot)?
            }
            Go::TextList if self.is(Token::Array, spot, ["", "[]string"])? => {
                self.list(spot, |this, spot| this.text(spot, "string").map(Value::string))?
            }
            Go::StructList(of) if self.is(Token::Array, spot, ["[]v1.", of.name])? => {
                self.list(spot, |this, spot| this.fields(of, spot))?
            }
            Go::Anything => {
                Some(self.decoder.value(Node::schemaless(true))?).filter(|value| !value.is_null())
            }
            Go::BoolPointer | Go::Time | Go::TextMap | Go::TextList | Go::StructList(_) => None,
        };
        Ok(value.unwrap_or(Value::ABSENT))
    }

    #[inline]
    fn text(&mut self, spot: Spot<'_>, go_type: &str) -> Decode<&'a str> {
        match self.is(Token::String, spot, ["", go_type])? {
            true => self.decoder.reader.string(self.decoder.arena),
            false => Ok(""),
        }
    }

    fn int(&mut self, spot: Spot<'_>) -> Decode<Option<i64>> {
        if !self.is(Token::Number, spot, ["", "int64"])? {
            return Ok(None);
        }
        let written = match self.decoder.reader.number()? {
            Number::Int(number) => return Ok(Some(number)),
            Number::Double(number) => JsonFloat(number).to_string(),
        };
        let number = written.parse().ok();
        if number.is_none() {
            self.wrong_type(&format!("number {written}"), spot, "int64");
        }
        Ok(number)
    }

    /// In UTC and to the second, as the server writes it back.
    fn time(&mut self, spot: Spot<'_>) -> Decode<Option<Value<'a>>> {
        const ZERO: &str = "0001-01-01T00:00:00Z";
        let arena = self.decoder.arena;
        let mut text = self.decoder.reader.string(arena)?;
        let Some(time) = parse_rfc3339(text) else {
            self.complain(Complaint {
                goes_on: false,
                within: spot.trail.path(),
                problem: time_error(text, TimeLayout::Rfc3339),
            });
            return Ok(None);
        };
        if text.len() != ZERO.len() {
            text = arena.str(
                &Rfc3339(Timestamp { seconds: time.seconds, ..Timestamp::default() }).to_string(),
            );
        }
        Ok((text != ZERO).then(|| Value::string(text)))
    }

    fn text_map(&mut self, spot: Spot<'_>) -> Decode<Option<Value<'a>>> {
        let mut map = MapBuilder::with_capacity(self.decoder.arena, 4);
        let mut more = self.decoder.reader.begin_object()?;
        while more {
            let key = self.decoder.reader.key(self.decoder.arena)?;
            let text =
                self.text(Spot { trail: &spot.trail.then(Step::Key(key)), ..spot }, "string")?;
            if map.insert(Value::string(key), Value::string(text)).is_some() {
                let mark = self.decoder.findings.mark();
                self.decoder.findings.add(Finding::Repeated);
                self.decoder.findings.locate(mark, Step::Key(key));
            }
            more = self.decoder.reader.more_members()?;
        }
        Ok((!map.is_empty()).then(|| map.finish()))
    }

    fn list(
        &mut self,
        spot: Spot<'_>,
        item: impl Fn(&mut Self, Spot<'_>) -> Decode<Value<'a>>,
    ) -> Decode<Option<Value<'a>>> {
        let mut items = self.decoder.arena.vec(0);
        let mut more = self.decoder.reader.begin_array()?;
        while more {
            let (mark, step) = (self.decoder.findings.mark(), Step::Index(items.len()));
            items.push(item(self, Spot { trail: &spot.trail.then(step), ..spot })?);
            self.decoder.findings.locate(mark, step);
            self.decoder.reader.fits(self.decoder.arena)?;
            more = self.decoder.reader.more_elements()?;
        }
        Ok((!items.is_empty()).then(|| Value::list(items.into_bump_slice())))
    }

    /// Whether a `wanted` comes next. Anything else is passed over, and only null goes unremarked.
    #[inline(always)]
    fn is(&mut self, wanted: Token, spot: Spot<'_>, go_type: [&str; 2]) -> Decode<bool> {
        let found = self.decoder.reader.peek()?;
        if found != wanted {
            self.pass_over(found, spot, go_type)?;
        }
        Ok(found == wanted)
    }

    #[cold]
    fn pass_over(&mut self, found: Token, spot: Spot<'_>, go_type: [&str; 2]) -> Decode<()> {
        let found = match found {
            Token::Null => return self.decoder.reader.skip(),
            Token::Bool => "bool",
            Token::Number => "number",
            Token::String => "string",
            Token::Array => "array",
            Token::Object => "object",
        };
        self.wrong_type(found, spot, &go_type.concat());
        self.decoder.reader.skip()
    }

    fn wrong_type(&mut self, found: &str, spot: Spot<'_>, go_type: &str) {
        let within = spot.trail.path();
        let fields =
            within.segments().iter().filter(|step| matches!(step, kcel_status::Segment::Field(_)));
        let target = match spot.owner {
            "" => "value".to_owned(),
            owner => format!("struct field {owner}.{}", fields.cloned().collect::<Path>()),
        };
        let problem = format!("json: cannot unmarshal {found} into Go {target} of type {go_type}");
        self.complain(Complaint { goes_on: true, within, problem });
    }

    fn complain(&mut self, complaint: Complaint) {
        self.complaint = self.complaint.take().into_iter().chain([complaint]).min();
    }
}
