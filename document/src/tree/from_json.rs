use super::{Body, Builder, NodeId, Tree};
use crate::json::{Kind, Malformed, Number, Reader};
use crate::source::Remark;

enum Failure {
    Malformed,
    Limit(Box<Remark>),
}

impl From<Malformed> for Failure {
    fn from(Malformed: Malformed) -> Self {
        Self::Malformed
    }
}

impl From<Remark> for Failure {
    fn from(remark: Remark) -> Self {
        Self::Limit(Box::new(remark))
    }
}

impl Tree {
    pub fn from_json(text: &str) -> Result<(Self, Vec<Remark>), Remark> {
        let mut reader = Reader::new(text.trim_ascii_end());
        let mut builder = Builder::for_source(text);
        match value(&mut reader, &mut builder).and_then(|_| Ok(reader.end()?)) {
            Ok(()) => Ok(builder.finish()),
            Err(Failure::Limit(remark)) => Err(*remark),
            Err(Failure::Malformed) => {
                let error = reader.error();
                Err(Remark::new(error.offset()..error.offset(), format!("invalid JSON: {error}")))
            }
        }
    }
}

fn value(reader: &mut Reader<'_>, builder: &mut Builder) -> Result<NodeId, Failure> {
    builder.has_room()?;
    let kind = reader.peek()?;
    let (start, mark) = (reader.offset(), builder.mark());
    match kind {
        Kind::Array => {
            let mut more = reader.begin_array()?;
            while more {
                let item = value(reader, builder)?;
                builder.item(item);
                more = reader.more_elements()?;
            }
            Ok(builder.list(mark, start..reader.offset())?)
        }
        Kind::Object => {
            let mut more = reader.begin_object()?;
            while more {
                let (key, key_span) = key(reader, builder)?;
                let member = value(reader, builder)?;
                builder.entry(key, key_span.range(), member);
                more = reader.more_members()?;
            }
            Ok(builder.map(mark, start..reader.offset())?)
        }
        _ => {
            let body = scalar(kind, reader, builder)?;
            Ok(builder.scalar(body, start..reader.offset()))
        }
    }
}

/// The key's text and its place.
fn key(
    reader: &mut Reader<'_>,
    builder: &mut Builder,
) -> Result<(super::Span, super::Span), Malformed> {
    let before = reader.offset();
    let key = builder.intern(&reader.key_cow()?);
    let written = reader.since(before);
    let start = before + written.find('"').unwrap_or_default();
    let end = before + written.rfind('"').unwrap_or_default() + 1;
    Ok((key, (start..end).into()))
}

fn scalar(kind: Kind, reader: &mut Reader<'_>, builder: &mut Builder) -> Result<Body, Malformed> {
    Ok(match kind {
        Kind::Bool => Body::Bool(reader.bool()?),
        Kind::Number => match reader.number()? {
            Number::Int(int) => Body::Int(int),
            Number::Double(double) => Body::Double(double),
        },
        Kind::String => Body::Text(builder.intern(&reader.string_cow()?)),
        _ => reader.null().map(|()| Body::Null)?,
    })
}
