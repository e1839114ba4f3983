//! List, map and message literals.

use std::sync::Arc;

use kcel_value::{Map, MapBuilder, MessageContext, MessageType, Value};

use super::describe::key_text;
use super::{Block, Node};
use crate::{Context, Failed, Outcome};

pub const LIST_COST: u64 = 10;
pub const MAP_COST: u64 = 30;
pub(crate) const OBJECT_COST: u64 = 40;

/// An item, a key or a value. Its cost is paid in advance.
pub struct Element {
    pub block: Block,
    /// Written with `?`: an optional, left out when it is empty.
    pub optional: bool,
    /// What is refunded if it fails: the later parts' costs, and perhaps the literal's own.
    pub unspent: u64,
}

/// The next part's value, or `None` for an empty optional. On an error the rest is refunded.
#[inline]
fn next_element<'a>(
    cx: &mut Context<'a>,
    part: &'a Element,
    not_optional: impl FnOnce(String) -> String,
) -> Result<Option<Value<'a>>, Failed> {
    let outcome = part.block.operand.evaluate(cx).and_then(|value| match part.optional {
        true => value.as_optional().ok_or_else(|| cx.fail(not_optional(key_text(value)))),
        false => Ok(Some(value)),
    });
    outcome.inspect_err(|_| cx.refund(part.unspent))
}

pub struct ListLiteral(pub Box<[Element]>);

impl Node for ListLiteral {
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        cx.reserve_values(self.0.len())?;
        let mut items = cx.arena().vec(self.0.len());
        for part in &self.0 {
            let misfit = |value| {
                format!("cannot initialize optional list element from non-optional value {value}")
            };
            items.extend(next_element(cx, part, misfit)?);
        }
        Ok(Value::list(items.into_bump_slice()))
    }
}

/// Keys and values by turns. The last value for a key wins, and an empty optional removes it.
pub struct MapLiteral(pub Box<[Element]>);

impl Node for MapLiteral {
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        cx.reserve_values(self.0.len())?;
        let mut map = MapBuilder::with_capacity(cx.arena(), self.0.len() / 2);
        let mut has_gaps = false;
        let mut rest = &self.0[..];
        while let [key_part, value_part, later @ ..] = rest {
            let key = next_element(cx, key_part, |text| text)?.unwrap_or(Value::NULL);
            let misfit = |value| {
                format!(
                    "cannot initialize optional entry '{}' from non-optional value {value}",
                    key_text(key)
                )
            };
            let value = next_element(cx, value_part, misfit)?;
            has_gaps |= value.is_none();
            cx.metered(|meter| map.try_insert(key, value.unwrap_or(Value::ABSENT), meter))?;
            rest = later;
        }
        let built = map.finish();
        Ok(match built.as_map().filter(|_| has_gaps) {
            Some(entries) => cx.arena().map(entries.iter().filter(|(_, value)| !value.is_absent())),
            None => built,
        })
    }
}

pub struct MessageLiteral(pub MapLiteral, pub Arc<dyn MessageType>);

impl Node for MessageLiteral {
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        let fields = self.0.evaluate(cx)?.as_map().and_then(Map::as_entries).unwrap_or_default();
        let built = self.1.build(fields, MessageContext::new(cx.arena(), cx.meter()));
        built.map_err(|refusal| cx.refused(refusal))
    }
}
