//! The tests that a graph makes in place. Each charges what the node that it stands for would.

use std::sync::Arc;

use kcel_parser::operators::{GREATER, GREATER_EQUALS, LESS, LESS_EQUALS};
use kcel_value::{Kind, Value, text};

use super::guarded::{Guard, flag};
use super::source::{Cached, Names, NoKey, OneName, Resolver, Search, Source};
use super::{Op, Opcode, Run, ask_planned, shared};
use crate::node::comparison::{Text, beyond_usual_cost, traversal};
use crate::{Context, Outcome, TextTest};

/// The ints from the first to the second.
#[derive(Clone, Copy)]
pub struct Bounds(pub i64, pub i64);

impl Bounds {
    /// The ints for which `x OPERATOR bound` holds.
    pub fn of_comparison(operator: &str, bound: i64) -> Option<Self> {
        let (lowest, highest) = match operator {
            LESS => (i64::MIN, bound.checked_sub(1)?),
            LESS_EQUALS => (i64::MIN, bound),
            GREATER => (bound.checked_add(1)?, i64::MAX),
            GREATER_EQUALS => (bound, i64::MAX),
            _ => return None,
        };
        Some(Self(lowest, highest))
    }

    #[inline(always)]
    pub fn hold(self, number: i64) -> bool {
        (self.0 <= number) & (number <= self.1)
    }
}

#[derive(Clone)]
pub enum Check {
    Present,
    True,
    Within(Bounds),
    SizeWithin(Bounds),
    Is(Text),
    OneOf(Box<[Text]>),
    StartsWith(Text),
    EndsWith(Text),
    Contains(Box<str>),
    /// These bits of what a [`Scanner`](super::Scanner) found.
    Found(u32),
    Passes(TextTest),
    Equals(Source),
    /// A bool below it is true, and every field on the way is present.
    Flag(Arc<[Guard]>),
}

/// An answer, and what it adds to the fixed cost, which may wrap to take some off.
type Answer = Option<(bool, u64)>;

/// A check with all but its subject at hand. It declines whatever is unusual.
pub(super) trait Probe {
    type Ready<'a>: Copy;

    fn ready<'a, R: Resolver>(opcode: &'a Opcode, cx: &Context<'a>) -> Option<Self::Ready<'a>>;
    fn test<'a>(ready: Self::Ready<'a>, subject: Value<'a>) -> Answer;
}

/// Picks one instance of a function that is generic over probes.
pub(super) trait Choice<F> {
    fn with<P: Probe>(self) -> F;
}

macro_rules! probes {
    ($($name:ident($operand:pat => $ready:expr, $type:ty) |$with:pat_param, $subject:ident| $test:expr;)*) => {
        $(
            struct $name;

            impl Probe for $name {
                type Ready<'a> = $type;

                #[inline(always)]
                fn ready<'a, R: Resolver>(opcode: &'a Opcode, _: &Context<'a>) -> Option<$type> {
                    match opcode {
                        $operand => Some($ready),
                        #[allow(unreachable_patterns, reason = "some probes need nothing")]
                        _ => None,
                    }
                }

                #[inline(always)]
                fn test<'a>($with: $type, $subject: Value<'a>) -> Answer {
                    $test
                }
            }
        )*

        impl Check {
            pub(super) fn choose<F>(&self, choice: impl Choice<F>) -> F {
                match self {
                    $(Self::$name { .. } => choice.with::<$name>(),)*
                    Self::Equals(_) => choice.with::<Equals>(),
                    Self::Flag(_) => choice.with::<Flag>(),
                }
            }
        }
    };
}

probes! {
    // Null is absent only in a typed object, and a marker has yet to be read.
    Present(_ => (), ()) |(), subject| {
        if subject.is_absent() {
            return Some((false, 0));
        }
        (subject.kind() > Kind::Null).then_some((true, 0))
    };
    True(_ => (), ()) |(), subject| Some((subject.as_bool()?, 0));
    Within(Opcode::Check(Check::Within(bounds)) => *bounds, Bounds) |bounds, subject| {
        Some((bounds.hold(subject.as_int()?), 0))
    };
    SizeWithin(Opcode::Check(Check::SizeWithin(bounds)) => *bounds, Bounds) |bounds, subject| {
        let size = subject.as_items().map(<[_]>::len).or_else(|| subject.as_ascii().map(str::len));
        Some((bounds.hold(size? as i64), 0))
    };
    Is(Opcode::Check(Check::Is(text)) => text, &'a Text) |text, subject| {
        let found = subject.as_ascii()?;
        Some((text.is(found.as_bytes()), beyond_usual_cost(found.len().min(text.code_points))))
    };
    OneOf(Opcode::Check(Check::OneOf(texts)) => texts, &'a [Text]) |texts, subject| {
        Some((Text::is_among(texts, subject.as_str()?), 0))
    };
    StartsWith(Opcode::Check(Check::StartsWith(text)) => text, &'a Text) |text, subject| {
        let whole = subject.as_ascii()?.as_bytes();
        Some((text.starts(whole), traversal(whole.len() as u64)))
    };
    EndsWith(Opcode::Check(Check::EndsWith(text)) => text, &'a Text) |text, subject| {
        let whole = subject.as_ascii()?.as_bytes();
        Some((text.ends(whole), traversal(whole.len() as u64)))
    };
    Contains(Opcode::Check(Check::Contains(part)) => part, &'a str) |part, subject| {
        let whole = subject.as_ascii()?;
        Some((text::contains(whole, part), traversal(whole.len() as u64)))
    };
    Found(Opcode::Check(Check::Found(bits)) => *bits, u32) |bits, subject| {
        let (found, price) = shared::scanned(subject)?;
        Some((found & bits != 0, price))
    };
    // A long text is charged for before it is read, which only the planned node does.
    Passes(Opcode::Check(Check::Passes(test)) => test, &'a TextTest) |test, subject| {
        test(subject.as_ascii().filter(|text| text.len() <= text::LONG)?)
    };
}

struct Flag;

impl Probe for Flag {
    type Ready<'a> = (&'a [Guard], bool);

    #[inline(always)]
    fn ready<'a, R: Resolver>(opcode: &'a Opcode, _: &Context<'a>) -> Option<Self::Ready<'a>> {
        let Opcode::Check(Check::Flag(guards)) = opcode else { return None };
        Some((guards, R::IS_SLOW_PATH))
    }

    #[inline(always)]
    fn test<'a>((guards, searches): Self::Ready<'a>, subject: Value<'a>) -> Answer {
        flag(guards, subject, searches)
    }
}

struct Equals;

impl Probe for Equals {
    type Ready<'a> = Value<'a>;

    #[inline(always)]
    fn ready<'a, R: Resolver>(opcode: &'a Opcode, cx: &Context<'a>) -> Option<Value<'a>> {
        let Opcode::Check(Check::Equals(other)) = opcode else { return None };
        if R::IS_SLOW_PATH { Search::find(other, cx) } else { Cached::find(other, cx) }
    }

    #[inline(always)]
    fn test<'a>(other: Value<'a>, subject: Value<'a>) -> Answer {
        if let (Some(left), Some(right)) = (subject.as_ascii(), other.as_ascii()) {
            let price = beyond_usual_cost(left.len().min(right.len()));
            // A search for repeats meets its own element at an iteration that cannot be predicted, so that
            // takes the same branch as a string of another length.
            let is_itself = left.as_ptr() == right.as_ptr();
            let equal = match (left.len() ^ right.len())
                .wrapping_mul(3)
                .wrapping_add(usize::from(is_itself))
            {
                0 => text::same(left.as_bytes(), right.as_bytes()),
                unlikeness => unlikeness == 1,
            };
            return Some((equal, price));
        }
        let is_word = matches!(subject.kind(), Kind::Bool | Kind::Int);
        (is_word && subject.kind() == other.kind()).then(|| (subject.is_identical(other), 0))
    }
}

impl Check {
    pub(super) fn runner(&self, subject: &Source) -> Run {
        struct For<'s>(&'s Source);

        impl Choice<Run> for For<'_> {
            fn with<P: Probe>(self) -> Run {
                match self.0.keys.len() {
                    keys if self.0.names() < keys => run::<P, Search>,
                    0 => run::<P, NoKey>,
                    1 => run::<P, OneName>,
                    _ => run::<P, Names>,
                }
            }
        }
        self.choose(For(subject))
    }
}

#[inline(never)]
fn run<'a, P: Probe, R: Resolver>(op: &'a Op, cx: &mut Context<'a>, cost: u64) -> Outcome<'a> {
    let subject = R::find(&op.subject, cx);
    let answer = subject.and_then(|subject| P::test(P::ready::<R>(&op.opcode, cx)?, subject));
    match answer {
        Some((answer, price)) => op.leave(answer, cx, cost.wrapping_add(price)),
        None if R::IS_SLOW_PATH => ask_planned(op, cx, cost),
        None => run::<P, Search>(op, cx, cost),
    }
}
