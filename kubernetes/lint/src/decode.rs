//! Decoding a CRD as Go does: what the structs have no place for is dropped, and so are zeros.

use kcel_checker::nearest;
use kcel_document::json::{Kind, Malformed, Number, Reader, SyntaxError, parse_serde};
use kcel_libs::go::parse_rfc3339;
use kcel_libs::strfmt::decode_base64;
use kcel_status::{Path, Segment};
use serde_json::{Map, Value as Json};

use crate::Options;
use crate::structs::{Alternative, CRD, Go, SCHEMA, SCHEMAS, Struct};

/// The server's limit on strict errors, and ours on each kind of remark.
const MAX_REMARKS: usize = 100;

#[derive(Default)]
pub(crate) struct Decoded {
    /// Without the values of a wrong type.
    pub crd: Json,
    /// The one that the server names comes first.
    pub mismatches: Vec<Mismatch>,
    pub strays: Vec<Stray>,
}

/// A value that its Go type cannot hold.
pub(crate) struct Mismatch {
    pub path: Path,
    pub server_text: String,
    pub text: String,
}

/// A field that is not stored.
pub(crate) struct Stray {
    pub path: Path,
    pub why: Why,
    /// Whether the server notices it, which it does not below `items` or `additionalProperties`.
    pub is_noticed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Why {
    Repeated,
    Unknown { nearest: Option<&'static str> },
    Addition,
}

pub(crate) fn decode(json: &str, options: Options) -> Result<Decoded, SyntaxError> {
    let mut decoder = Decoder {
        reader: Reader::new(json),
        options,
        at: Path::root(),
        owner: "",
        outer_owner: None,
        is_stopped: false,
        decoded: Decoded::default(),
    };
    let crd = decoder.value(Go::Struct(&CRD)).and_then(|crd| decoder.reader.end().map(|()| crd));
    Ok(Decoded { crd: crd.map_err(|Malformed| decoder.reader.error())?, ..decoder.decoded })
}

struct Decoder<'a> {
    reader: Reader<'a>,
    options: Options,
    at: Path,
    /// The struct whose field is being read.
    owner: &'static str,
    /// Inside a type that decodes itself: the struct that has it, and how deep it is. Go's errors
    /// name no place inside it.
    outer_owner: Option<(&'static str, usize)>,
    /// Go has met an error after which it reads no further.
    is_stopped: bool,
    decoded: Decoded,
}

type Read = Result<Json, Malformed>;

impl Decoder<'_> {
    /// Null stands for an absent value and for a wrong one.
    fn value(&mut self, declared: Go) -> Read {
        let mut go = declared;
        while let Go::Named(_, inner) | Go::Pointer(inner) | Go::Since(_, inner) = go {
            go = *inner;
        }
        match (go, self.reader.peek()?) {
            (Go::Struct(of), Kind::Object) => self.fields(of),
            (Go::List(item), Kind::Array) => self.list(*item),
            (Go::Map(value), Kind::Object) => self.map(*value),
            (Go::SchemaOr(alternative), found) if found != Kind::Null => {
                let outer = self.outer_owner;
                self.outer_owner = outer.or(Some((self.owner, self.at.segments().len())));
                let value = self.schema_or(alternative, found);
                self.outer_owner = outer;
                value
            }
            (_, found) => self.leaf(go, declared, found),
        }
    }

    #[inline(never)]
    fn leaf(&mut self, go: Go, declared: Go, found: Kind) -> Read {
        let text = self.reader.raw()?;
        // Only a number that is too large for a double fails here.
        let value = parse_serde(text).unwrap_or_default();
        let integer = || match Reader::new(text).number() {
            Ok(Number::Int(int)) => Some(int),
            _ => None,
        };
        let fits = match (go, found) {
            (Go::Raw | Go::Addition, _) | (_, Kind::Null) => true,
            (Go::Text, Kind::String) | (Go::Flag, Kind::Bool) | (Go::Bytes, Kind::Array) => true,
            (Go::Int64, Kind::Number) => integer().is_some(),
            (Go::Int32, Kind::Number) => integer().is_some_and(|int| i32::try_from(int).is_ok()),
            (Go::Float, Kind::Number) if !value.is_null() => return Ok(value.as_f64().into()),
            (Go::Bytes | Go::Time, Kind::String) => {
                self.encoded(go, value.as_str().unwrap_or_default());
                true
            }
            _ => false,
        };
        if !fits {
            self.wrong_type(go, declared, found, text);
        }
        Ok(if fits { value } else { Json::Null })
    }

    fn encoded(&mut self, go: Go, text: &str) {
        let (problem, wanted) = match go {
            Go::Time => {
                let problem = parse_rfc3339(text)
                    .is_none()
                    .then(|| kcel_libs::go::time_error(text, kcel_libs::go::TimeLayout::Rfc3339));
                (problem, "a time such as 2006-01-02T15:04:05Z")
            }
            _ => (base64_error(text), "base64"),
        };
        if let Some(problem) = problem {
            self.mismatch(problem, format!("expected {wanted}"), matches!(go, Go::Time));
        }
    }

    fn wrong_type(&mut self, go: Go, declared: Go, found: Kind, text: &str) {
        let is_numeric = matches!(go, Go::Int32 | Go::Int64 | Go::Float);
        let (go_word, word) = match found {
            Kind::Number if is_numeric => (format!("number {text}"), text),
            Kind::Number => ("number".into(), "a number"),
            Kind::Bool => ("bool".into(), "a boolean"),
            Kind::String => ("string".into(), "a string"),
            Kind::Array => ("array".into(), "a list"),
            Kind::Object | Kind::Null => ("object".into(), "an object"),
        };
        let wanted = match go {
            Go::Flag => "a boolean",
            Go::Int32 => "a 32-bit integer",
            Go::Int64 => "an integer",
            Go::Float => "a number",
            Go::List(_) => "a list",
            Go::Map(_) | Go::Struct(_) => "an object",
            _ => "a string",
        };
        let (owner, depth) = self.outer_owner.unwrap_or((self.owner, usize::MAX));
        let fields =
            self.at.segments().iter().take(depth).filter(|step| matches!(step, Segment::Field(_)));
        let target = match owner {
            "" => "value".to_owned(),
            owner => format!("struct field {owner}.{}", fields.cloned().collect::<Path>()),
        };
        let go_type = declared.name();
        let problem =
            format!("json: cannot unmarshal {go_word} into Go {target} of type {go_type}");
        self.mismatch(problem, format!("expected {wanted}, found {word}"), matches!(go, Go::Time));
    }

    /// Go names its first error, unless a later one comes from a type that decodes itself.
    fn mismatch(&mut self, server_text: String, text: String, stops: bool) {
        let mismatches = &mut self.decoded.mismatches;
        let takes_over = !self.is_stopped && (stops || self.outer_owner.is_some());
        if takes_over || mismatches.len() < MAX_REMARKS {
            let place = if takes_over { 0 } else { mismatches.len() };
            mismatches.insert(place, Mismatch { path: self.at.clone(), server_text, text });
        }
        self.is_stopped |= takes_over;
    }

    fn schema_or(&mut self, alternative: Alternative, found: Kind) -> Read {
        match (alternative, found) {
            (_, Kind::Object) => self.fields(&SCHEMA),
            (Alternative::Schemas, Kind::Array) => self.value(SCHEMAS),
            (Alternative::Texts, Kind::Array) => self.list(Go::Text),
            (Alternative::Flag, Kind::Bool) => self.reader.bool().map(Json::from),
            (Alternative::Flag, _) => {
                let problem = "boolean or JSON schema expected".to_owned();
                self.mismatch(problem, "expected a boolean or a schema".into(), true);
                self.reader.skip().map(|()| Json::Null)
            }
            // `UnmarshalJSON` takes anything else for neither alternative.
            _ => self.reader.skip().map(|()| Json::Array(Vec::new())),
        }
    }

    fn fields(&mut self, of: &'static Struct) -> Read {
        let (mut object, mut seen) = (Map::new(), 0_u64);
        let outer = std::mem::replace(&mut self.owner, of.name);
        let mut more = self.reader.begin_object()?;
        while more {
            let name = self.reader.key_cow()?.into_owned();
            self.at.push(Segment::Field(name.clone()));
            if let Some((position, go)) = self.declared(of, &name) {
                if seen & 1 << position != 0 {
                    self.stray(|| Why::Repeated);
                }
                seen |= 1 << position;
                let value = self.value(go)?;
                match is_absent(go, &value) {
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
    fn declared(&mut self, of: &'static Struct, name: &str) -> Option<(usize, Go)> {
        let position = of.fields.iter().position(|(field, _)| *field == name);
        match position.map(|position| (position, of.fields[position].1)) {
            Some((_, Go::Addition)) if !self.options.extensions => self.stray(|| Why::Addition),
            Some((_, Go::Since(minor, _))) if self.options.release.minor() < minor => {
                self.stray(|| Why::Unknown { nearest: None });
            }
            Some(found) => return Some(found),
            None => {
                let stock = of.fields.iter().filter(|(_, go)| !matches!(go, Go::Addition));
                self.stray(|| Why::Unknown { nearest: nearest(name, stock.map(|field| field.0)) });
            }
        }
        None
    }

    fn list(&mut self, item: Go) -> Read {
        let mut items = Vec::new();
        let mut more = self.reader.begin_array()?;
        while more {
            self.at.push(Segment::Index(items.len()));
            items.push(or_zero(item, self.value(item)?));
            self.at.pop();
            more = self.reader.more_elements()?;
        }
        Ok(items.into())
    }

    fn map(&mut self, value: Go) -> Read {
        let mut entries = Map::new();
        let mut more = self.reader.begin_object()?;
        while more {
            let key = self.reader.key_cow()?.into_owned();
            self.at.push(Segment::Key(key.clone()));
            if entries.contains_key(&key) {
                self.stray(|| Why::Repeated);
            }
            entries.insert(key, or_zero(value, self.value(value)?));
            self.at.pop();
            more = self.reader.more_members()?;
        }
        Ok(entries.into())
    }

    fn stray(&mut self, why: impl FnOnce() -> Why) {
        let is_noticed = self.outer_owner.is_none();
        let strays = &mut self.decoded.strays;
        if strays.iter().filter(|stray| stray.is_noticed == is_noticed).count() < MAX_REMARKS
            && strays.iter().all(|stray| stray.path != self.at)
        {
            strays.push(Stray { path: self.at.clone(), why: why(), is_noticed });
        }
    }
}

fn is_absent(go: Go, value: &Json) -> bool {
    match go {
        Go::Named(_, inner) => is_absent(*inner, value),
        Go::Text if value == "" => true,
        Go::Flag if value == false => true,
        _ => value.is_null(),
    }
}

fn or_zero(go: Go, value: Json) -> Json {
    match (go, value) {
        (Go::Text, Json::Null) => "".into(),
        (Go::Struct(_), Json::Null) => Map::new().into(),
        (_, value) => value,
    }
}

fn base64_error(text: &str) -> Option<String> {
    // The decoder at hand has the URL alphabet, and this field the standard one.
    let swap = |c| match c {
        '+' => '-',
        '/' => '_',
        '-' | '_' => '!',
        other => other,
    };
    decode_base64(&text.chars().map(swap).collect::<String>()).err()
}
