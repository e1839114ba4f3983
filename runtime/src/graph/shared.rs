//! What is done once for several tests. It costs nothing and cannot fail: where it finds no
//! answer it leaves null, for which each of those tests asks its planned node.

use kcel_value::{Kind, Value, text};

use super::source::{Resolver, Search};
use super::{Op, Opcode, ask_planned};
use crate::node::comparison::traversal;
use crate::{Context, Outcome};

/// A scan is made before it is known to be needed, so it must be short.
const LONGEST_SCANNED: usize = 256;

/// Looks for several short texts in one pass, with a bit for each of their bytes (shift-and).
pub struct Scanner {
    /// For each ASCII character, the places at which the texts have it.
    places: [u32; 128],
    starts: u32,
    used: u32,
}

impl Default for Scanner {
    fn default() -> Self {
        Self { places: [0; 128], starts: 0, used: 0 }
    }
}

impl Scanner {
    /// The bit that says that `text` was found, if there is room for it.
    pub fn add(&mut self, text: &str) -> Option<u32> {
        let end = u32::try_from(text.len()).ok().filter(|&length| length > 0)? + self.used;
        let last = 1_u32.checked_shl(end - 1)?;
        self.starts |= 1 << self.used;
        for (place, byte) in (self.used..).zip(text.bytes()).filter(|(_, byte)| byte.is_ascii()) {
            self.places[usize::from(byte)] |= 1 << place;
        }
        self.used = end;
        Some(last)
    }

    #[inline(always)]
    fn scan(&self, ascii: &str) -> Value<'static> {
        let (mut begun, mut found) = (0_u32, 0);
        for byte in ascii.bytes() {
            begun = (begun << 1 | self.starts) & self.places[usize::from(byte % 128)];
            found |= begun;
        }
        Value::uint(traversal(ascii.len() as u64) << 32 | u64::from(found))
    }
}

/// The bits that a scan found, and the price of one search.
#[inline(always)]
pub(super) fn scanned(stored: Value<'_>) -> Option<(u32, u64)> {
    stored.as_uint().map(|word| (word as u32, word >> 32))
}

#[inline(never)]
pub(super) fn store<'a, R: Resolver>(op: &'a Op, cx: &mut Context<'a>, cost: u64) -> Outcome<'a> {
    match (R::find(&op.subject, cx), &op.opcode) {
        (None, _) if !R::IS_SLOW_PATH => return store::<Search>(op, cx, cost),
        (found, &Opcode::Store(slot)) => cx.set_register(slot, found.unwrap_or(Value::NULL)),
        _ => {}
    }
    op.leave(false, cx, cost)
}

#[inline(never)]
pub(super) fn descend<'a, R: Resolver>(op: &'a Op, cx: &mut Context<'a>, cost: u64) -> Outcome<'a> {
    let Opcode::Descend(slot) = op.opcode else { return ask_planned(op, cx, cost) };
    match R::find(&op.subject, cx) {
        Some(found) if found.kind() > Kind::Null => {
            cx.set_register(slot, found);
            op.leave(true, cx, cost)
        }
        Some(found) if found.is_absent() => op.leave(false, cx, cost),
        _ if R::IS_SLOW_PATH => {
            cx.set_register(slot, Value::NULL);
            ask_planned(op, cx, cost)
        }
        _ => descend::<Search>(op, cx, cost),
    }
}

#[inline(never)]
pub(super) fn scan<'a, R: Resolver>(op: &'a Op, cx: &mut Context<'a>, cost: u64) -> Outcome<'a> {
    match (R::find(&op.subject, cx).and_then(Value::as_ascii), &op.opcode) {
        (None, _) if !R::IS_SLOW_PATH => return scan::<Search>(op, cx, cost),
        (text, Opcode::Scan(scanner, slot)) => {
            let text = text.filter(|text| text.len() <= LONGEST_SCANNED);
            cx.set_register(*slot, text.map_or(Value::NULL, |text| scanner.scan(text)));
        }
        _ => {}
    }
    op.leave(false, cx, cost)
}

#[inline(never)]
pub(super) fn switch<'a, R: Resolver>(op: &'a Op, cx: &mut Context<'a>, cost: u64) -> Outcome<'a> {
    match (R::find(&op.subject, cx).and_then(Value::as_str), &op.opcode) {
        (None, _) if !R::IS_SLOW_PATH => return switch::<Search>(op, cx, cost),
        (Some(found), Opcode::Switch(cases)) => {
            let ends = text::ends(found.as_bytes());
            for (text, edge) in cases {
                if text.is_with_ends(found.as_bytes(), ends) {
                    return edge.follow(cx, cost);
                }
            }
        }
        _ => {}
    }
    op.leave(false, cx, cost)
}
