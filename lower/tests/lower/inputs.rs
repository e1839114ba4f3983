//! Random values, most of them near an edge.

use fastrand::Rng;
use kcel_value::{Arena, Type, Value, from_json};
use serde_json::{Value as Json, json};

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Path,
    Paths,
    Name,
    Address,
    Ints,
    Texts,
    Doubles,
    Lists,
    Int,
    Uint,
    Double,
    /// A map that often lacks the keys `a` and `b`, which hold lists.
    Sparse,
    Selector,
    Labels,
}

impl Kind {
    pub fn ty(self) -> Type {
        let ints = Type::list(Type::Int);
        match self {
            Self::Path | Self::Name | Self::Address => Type::String,
            Self::Paths | Self::Texts => Type::list(Type::String),
            Self::Ints => ints,
            Self::Doubles => Type::list(Type::Double),
            Self::Lists => Type::list(ints),
            Self::Int => Type::Int,
            Self::Uint => Type::Uint,
            Self::Double => Type::Double,
            Self::Sparse => Type::map(Type::String, ints),
            Self::Labels => Type::map(Type::String, Type::String),
            Self::Selector => {
                let texts = [
                    ("key", Type::String),
                    ("operator", Type::String),
                    ("values", Self::Texts.ty()),
                ];
                let expressions = Type::list(Type::object("Requirement", texts));
                Type::object(
                    "Selector",
                    [("matchLabels", Self::Labels.ty()), ("matchExpressions", expressions)],
                )
            }
        }
    }

    pub fn value<'a>(self, rng: &mut Rng, arena: &'a Arena) -> Value<'a> {
        let edges = [
            0.0,
            -0.0,
            0.5,
            0.49999999999999994,
            1.5,
            2.5,
            4503599627370495.5,
            1e300,
            f64::INFINITY,
            f64::NAN,
        ];
        let double = |rng: &mut Rng| match rng.bool() {
            true => Value::double(pick(rng, &edges) * pick(rng, &[1.0, -1.0])),
            false => Value::double(rng.f64() * 20.0 - 10.0),
        };
        match self {
            Self::Double => double(rng),
            Self::Doubles => {
                let items =
                    some(rng, 6, |rng| Value::double(pick(rng, &[1.0, 2.5, -1.0, f64::NAN])));
                arena.list(items)
            }
            Self::Uint => Value::uint(pick(rng, &[0, 1, 7, u64::MAX])),
            _ => from_json(Box::leak(self.json(rng).into()), arena),
        }
    }

    fn json(self, rng: &mut Rng) -> Json {
        let word = |rng: &mut Rng| pick(rng, &["a", "b", "c", ""]);
        let sparse = |rng: &mut Rng, members: Vec<(&str, Json)>| {
            Json::from_iter(members.into_iter().filter(|_| rng.u8(..5) > 0))
        };
        match self {
            Self::Path => {
                let parts =
                    ["a", "a", "b", "..", "..", ".", "", "a.b", "...", "..a", ".a", "é", "x\n"];
                (pick(rng, &["", "/"]).to_owned()
                    + &some(rng, 8, |rng| pick(rng, &parts)).join("/"))
                    .into()
            }
            Self::Paths => some(rng, 4, |rng| Self::Path.json(rng)).into(),
            Self::Name if rng.u8(..10) == 0 => {
                some(rng, 3, |rng| pick(rng, &["0", "7", "%"])).concat().into()
            }
            Self::Name => {
                let plain = ["a", "a", "z9", "0", "-", "-", ".", "_", "*.", "A", "/", "%"];
                let odd = ["é", "=", " ", "\n", "~", "..", "--"];
                let piece = |rng: &mut Rng| {
                    if rng.u8(..10) == 0 { pick(rng, &odd) } else { pick(rng, &plain) }
                };
                let filler =
                    "a".repeat(pick(rng, &[0, 0, 0, 0, 13, 14, 61, 62, 63, 251, 252, 253]));
                (some(rng, 2, piece).concat() + &filler + &some(rng, 3, piece).concat()).into()
            }
            Self::Address => {
                let octet = |rng: &mut Rng| {
                    pick(rng, &["0", "0", "1", "10", "255", "0", "010", "256", "192"])
                };
                let v4 = [(); 4].map(|()| octet(rng))[..pick(rng, &[4, 4, 4, 4, 3])].join(".");
                let groups = ["0", "1", "db8", "ffff", "1", "2", "FF", "00001", "a", "10000"];
                let mut parts = Vec::from_iter(
                    (0..pick(rng, &[0, 1, 2, 5, 6, 6, 7, 7, 8, 8])).map(|_| pick(rng, &groups)),
                );
                parts.extend((rng.u8(..4) == 0).then_some(&*v4));
                let (before, after) = parts.split_at(rng.usize(..=parts.len()));
                let address = match rng.u8(..6) {
                    0 | 1 => v4.clone(),
                    2 => parts.join(":"),
                    _ => format!("{}::{}", before.join(":"), after.join(":")),
                };
                (address
                    + pick(
                        rng,
                        &[
                            "", "", "", "", "/0", "/8", "/32", "/33", "/032", "/128", "/129", "/",
                            "%a",
                        ],
                    ))
                .into()
            }
            Self::Ints => some(rng, 7, |rng| rng.i64(0..5)).into(),
            Self::Texts => some(rng, 5, word).into(),
            Self::Lists => some(rng, 12, |rng| some(rng, 2, |rng| rng.i64(0..30))).into(),
            Self::Int => pick(rng, &[0, 1, 2, 3, 4, -1, -7, i64::MAX, i64::MIN]).into(),
            Self::Sparse => {
                let members = vec![("a", Self::Ints.json(rng)), ("b", Self::Ints.json(rng))];
                sparse(rng, members)
            }
            Self::Labels => Json::from_iter(some(rng, 2, |rng| (word(rng), word(rng)))),
            Self::Selector => {
                let requirement = |rng: &mut Rng| {
                    let operator = pick(rng, &["In", "NotIn", "Exists", "DoesNotExist", "Is"]);
                    let members = vec![
                        ("key", json!(word(rng))),
                        ("operator", json!(operator)),
                        ("values", Self::Texts.json(rng)),
                    ];
                    sparse(rng, members)
                };
                let members = vec![
                    ("matchLabels", Self::Labels.json(rng)),
                    ("matchExpressions", some(rng, 2, requirement).into()),
                ];
                sparse(rng, members)
            }
            Self::Doubles | Self::Double | Self::Uint => Json::Null,
        }
    }
}

fn pick<T: Copy>(rng: &mut Rng, all: &[T]) -> T {
    all[rng.usize(..all.len())]
}

fn some<T>(rng: &mut Rng, most: usize, mut make: impl FnMut(&mut Rng) -> T) -> Vec<T> {
    (0..rng.usize(..=most)).map(|_| make(rng)).collect()
}
