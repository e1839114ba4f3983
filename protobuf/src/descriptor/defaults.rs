//! The defaults that fields declare.

use kcel_libs::go::Quoted;
use kcel_libs::well_known::Scalar;
use kcel_value::{Arena, Constant, Kind, Value};

use super::{EnumDescriptor, FieldKind};

/// What an unset field of `kind` gives, unless that is its type's zero.
pub fn of(
    kind: FieldKind,
    declared: Option<&str>,
    enums: &[EnumDescriptor],
) -> Result<Option<Constant>, String> {
    let parsed = match (kind, declared) {
        (FieldKind::Enum(index), _) => {
            let mut values = enums[index].values.iter();
            let value = values.find(|(name, _)| declared.is_none_or(|wanted| name == wanted));
            value.map(|&(_, number)| Constant::new(Value::int(number.into())))
        }
        (_, None) => return Ok(None),
        (FieldKind::Scalar(scalar), Some(text)) => parse(scalar, text),
        _ => None,
    };
    let unfit = || format!("the default {} is not of its type", Quoted(declared.unwrap_or("")));
    parsed.map(Some).ok_or_else(unfit)
}

fn parse(scalar: Scalar, text: &str) -> Option<Constant> {
    let value = match scalar.zero().kind() {
        Kind::Bool => Value::bool(text.parse().ok()?),
        Kind::Int => Value::int(text.parse().ok()?),
        Kind::Uint => Value::uint(text.parse().ok()?),
        Kind::Double => Value::double(text.parse().ok()?),
        Kind::String => Value::string(text),
        _ => return unescape(text.as_bytes()).map(|bytes| Constant::new(Value::bytes(&bytes))),
    };
    scalar.convert(value, &Arena::new()).ok().map(Constant::new)
}

/// Bytes are written with the escapes of C.
fn unescape(mut text: &[u8]) -> Option<Vec<u8>> {
    fn number(text: &mut &[u8], radix: u32, most_digits: usize) -> Option<u8> {
        let is_digit = |byte: &&u8| char::from(**byte).is_digit(radix);
        let digits =
            text.split_off(..text.iter().take(most_digits).take_while(is_digit).count())?;
        u8::from_str_radix(str::from_utf8(digits).ok()?, radix).ok()
    }
    let mut bytes = Vec::new();
    while let Some(&byte) = text.split_off_first() {
        bytes.push(match (byte, text.first()) {
            (b'\\', Some(b'0'..=b'7')) => number(&mut text, 8, 3)?,
            (b'\\', _) => match *text.split_off_first()? {
                b'x' | b'X' => number(&mut text, 16, 2)?,
                itself @ (b'\\' | b'\'' | b'"' | b'?') => itself,
                // These stand for the bytes from 7 on.
                letter => 7 + b"abtnvfr".iter().position(|&known| known == letter)? as u8,
            },
            _ => byte,
        });
    }
    Some(bytes)
}
