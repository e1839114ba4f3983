//! `==`, `!=`, and `in` with a constant list.

use kcel_value::{Constant, Equality, Kind, Value, text, work};

use super::{Node, Operand};
use crate::{Context, Outcome};

/// What is paid in advance for `==`: the price when the smaller side has a size of one to ten.
pub const USUAL_COST: u64 = 1;

/// A tenth of a size, rounded up: the price of reading a string.
#[inline(always)]
pub fn traversal(size: u64) -> u64 {
    // A value's size fits 32 bits, in which this takes half the instructions of `div_ceil`.
    u64::from((size as u32).wrapping_add(9) / 10)
}

/// What `==` on strings adds to [`USUAL_COST`]. For an empty one it wraps, and so takes that off.
#[inline(always)]
pub fn beyond_usual_cost(shorter: usize) -> u64 {
    traversal(shorter as u64).wrapping_sub(USUAL_COST)
}

pub struct Equals {
    pub left: Operand,
    pub right: Operand,
    pub negated: bool,
}

impl Equals {
    #[inline(always)]
    fn shortcut<'a>(
        &self,
        cx: &mut Context<'a>,
        left: Value<'a>,
        right: Value<'a>,
    ) -> Option<Value<'a>> {
        let equal = match (left.as_str(), right.as_str()) {
            (Some(a), Some(b)) => {
                if !(1..=10).contains(&a.len().min(b.len())) {
                    if a.len().max(b.len()) > text::LONG {
                        return None;
                    }
                    cx.pay(beyond_usual_cost(left.code_points().min(right.code_points())));
                }
                text::same(a.as_bytes(), b.as_bytes())
            }
            _ if left.kind() == right.kind() && matches!(left.kind(), Kind::Bool | Kind::Int) => {
                left.is_identical(right)
            }
            _ => return None,
        };
        Some(Value::bool(equal != self.negated))
    }

    #[inline(never)]
    fn evaluate_operands<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        let left = self.left.evaluate_or_invalid(cx)?;
        let right = self.right.evaluate_or_invalid(cx)?;
        self.shortcut(cx, left, right).map_or_else(|| compare(cx, left, right, self.negated), Ok)
    }
}

impl Node for Equals {
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        let operands = self.left.peek(cx).and_then(|left| Some((left, self.right.peek(cx)?)));
        operands
            .and_then(|(left, right)| self.shortcut(cx, left, right))
            .map_or_else(|| self.evaluate_operands(cx), Ok)
    }
}

/// `==` with no shortcuts.
pub struct PlainEquals(pub Equals);

impl Node for PlainEquals {
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        let left = self.0.left.evaluate_or_invalid(cx)?;
        let right = self.0.right.evaluate_or_invalid(cx)?;
        compare(cx, left, right, self.0.negated)
    }
}

/// `==` as from cel-go 0.33: it ends when its left side fails, and an optional has the size one.
pub struct StoppingEquals {
    pub equals: Equals,
    pub right_cost: u64,
}

impl Node for StoppingEquals {
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        let Equals { left, right, negated } = &self.equals;
        let left = left.evaluate(cx).inspect_err(|_| cx.refund(self.right_cost))?;
        let right = right.evaluate_or_invalid(cx)?;
        let size =
            |value: Value<'_>| if value.kind() == Kind::Optional { 1 } else { value.cost_size() };
        let compared = self.equals.shortcut(cx, left, right);
        compared.map_or_else(|| compare_by_size(cx, [left, right], *negated, size), Ok)
    }
}

#[inline(never)]
fn compare<'a>(
    cx: &mut Context<'a>,
    left: Value<'a>,
    right: Value<'a>,
    negated: bool,
) -> Outcome<'a> {
    compare_by_size(cx, [left, right], negated, Value::cost_size)
}

#[inline(always)]
fn compare_by_size<'a>(
    cx: &mut Context<'a>,
    [left, right]: [Value<'a>; 2],
    negated: bool,
    size: impl Fn(Value<'a>) -> u64,
) -> Outcome<'a> {
    // Kubernetes prices `==` on its own types at one.
    if negated || left.kind() != Kind::Opaque {
        cx.work(work::of_measuring(left) + work::of_measuring(right))?;
        cx.pay(traversal(size(left).min(size(right))));
        cx.refund(USUAL_COST);
    }
    cx.check()?;
    match cx.metered(|meter| left.equality(right, meter))? {
        Equality::Equal => Ok(Value::bool(!negated)),
        Equality::Different => Ok(Value::bool(negated)),
        Equality::Undefined if negated => Ok(Value::TRUE),
        Equality::Undefined => Err(cx.no_such_overload()),
        Equality::Invalid(message) => Err(cx.fail_with(message)),
    }
}

/// A constant string, ready to be compared.
#[derive(Clone, PartialEq, Eq)]
pub struct Text {
    ends: (u64, u64),
    text: Box<str>,
    pub code_points: usize,
}

impl Text {
    /// Up to this many texts, comparing each beats hashing.
    pub const MOST_SCANNED: usize = 24;

    pub fn new(text: &str) -> Self {
        let code_points = text::code_points(text);
        Self { ends: text::ends(text.as_bytes()), text: text.into(), code_points }
    }

    #[inline(always)]
    pub fn is(&self, found: &[u8]) -> bool {
        found.len() == self.text.len()
            && text::ends(found) == self.ends
            && (found.len() <= 16 || text::same_middle(found, self.text.as_bytes()))
    }

    /// As [`is`](Self::is), given the [`text::ends`] of what was found.
    #[inline(always)]
    pub fn is_with_ends(&self, found: &[u8], (head, tail): (u64, u64)) -> bool {
        head == self.ends.0
            && tail == self.ends.1
            && found.len() == self.text.len()
            && (found.len() <= 16 || text::same_middle(found, self.text.as_bytes()))
    }

    #[inline(always)]
    pub fn starts(&self, whole: &[u8]) -> bool {
        whole.get(..self.text.len()).is_some_and(|start| self.is(start))
    }

    #[inline(always)]
    pub fn ends(&self, whole: &[u8]) -> bool {
        whole.len().checked_sub(self.text.len()).is_some_and(|spare| self.is(&whole[spare..]))
    }

    #[inline(always)]
    pub fn is_among(texts: &[Self], found: &str) -> bool {
        let ends = text::ends(found.as_bytes());
        if found.len() > 16 {
            return texts.iter().any(|text| text.is_with_ends(found.as_bytes(), ends));
        }
        // Which of them it is cannot be predicted, so all are compared.
        let mut is_among = false;
        for text in texts {
            is_among |= (text.ends.0 ^ ends.0)
                | (text.ends.1 ^ ends.1)
                | (text.text.len() ^ found.len()) as u64
                == 0;
        }
        is_among
    }
}

/// `operand == 'text'`, either way round.
pub struct EqualsText {
    operand: Operand,
    text: Text,
    negated: bool,
    text_is_left: bool,
}

impl EqualsText {
    pub fn new(operand: Operand, text: &str, negated: bool, text_is_left: bool) -> Self {
        Self { operand, text: Text::new(text), negated, text_is_left }
    }

    #[inline(always)]
    fn shortcut<'a>(&self, cx: &mut Context<'a>, value: Value<'a>) -> Option<Value<'a>> {
        let found = value.as_str()?;
        let shorter = found.len().min(self.text.code_points);
        let shorter = match shorter {
            ..=10 => shorter,
            _ if found.len() > text::LONG => return None,
            _ => value.code_points().min(shorter),
        };
        cx.pay(beyond_usual_cost(shorter));
        Some(Value::bool(self.text.is(found.as_bytes()) != self.negated))
    }

    #[inline(never)]
    fn evaluate_operand<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        let (value, text) = (self.operand.evaluate_or_invalid(cx)?, Value::string(&self.text.text));
        let (left, right) = if self.text_is_left { (text, value) } else { (value, text) };
        self.shortcut(cx, value).map_or_else(|| compare(cx, left, right, self.negated), Ok)
    }
}

impl Node for EqualsText {
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        let answer = self.operand.peek(cx).and_then(|value| self.shortcut(cx, value));
        answer.map_or_else(|| self.evaluate_operand(cx), Ok)
    }
}

/// `operand in [constants]`, which cel-go makes a lookup that costs nothing.
pub struct InConstants {
    pub operand: Operand,
    /// A map whose keys are the constants, each number also in the other types that it converts to.
    pub keys: Constant,
    /// The strings among them, if they are few.
    pub texts: Option<Box<[Text]>>,
}

impl InConstants {
    #[inline(never)]
    fn look_up<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        let value = self.operand.evaluate(cx)?;
        let Some(keys) = self.keys.get().as_map() else { return Ok(Value::FALSE) };
        cx.metered(|meter| keys.has_exact_key(value, meter)).map(Value::bool)
    }
}

impl Node for InConstants {
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        match (&self.texts, self.operand.peek(cx).and_then(Value::as_str)) {
            (Some(texts), Some(found)) => Ok(Value::bool(Text::is_among(texts, found))),
            _ => self.look_up(cx),
        }
    }
}
