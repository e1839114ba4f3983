//! From the wire into the arena, by a plan.

use std::ops::Range;

use kcel_libs::well_known::{Packed, Scalar, WellKnown, merged, nested};
use kcel_libs::wire::{Payload, Reader};
use kcel_value::{ArenaVec, MapBuilder, MessageContext, ObjectBuilder, Refusal, Value};

use crate::Pool;
use crate::descriptor::{Cardinality, Field, FieldKind, Schema, is_zero};
use crate::plan::{Keeps, Plan, Step};

type Decoded<'a> = Result<Value<'a>, Refusal>;

pub struct Decoder<'a> {
    pool: &'a Pool,
    /// For each message that is being read, the parts of its lists, maps and messages, by their step.
    /// They may come in any order, so they wait for its end. A part is a scalar or the bytes of
    /// anything else; an absent one says that a oneof dropped those before it.
    parts: ArenaVec<'a, (usize, Value<'a>)>,
}

impl<'a> Decoder<'a> {
    pub fn new(pool: &'a Pool, cx: MessageContext<'a, '_>) -> Self {
        Self { pool, parts: cx.arena.vec(16) }
    }

    pub fn message(
        &mut self,
        plan: &'a Plan,
        bytes: &'a [u8],
        cx: MessageContext<'a, '_>,
    ) -> Decoded<'a> {
        let cx = nested(cx, bytes)?;
        let mut message = ObjectBuilder::new(cx.arena, &plan.layout);
        let (first, mut reader) = (self.parts.len(), Reader::new(bytes));
        let mut unknown = cx.arena.vec(0);
        loop {
            let from = reader.rest;
            let at =
                |fault| Refusal::Invalid(format!("at byte {}: {fault}", bytes.len() - from.len()));
            let Some((number, payload)) = reader.field().map_err(at)? else { break };
            let is_known = match plan.step(number) {
                Some(step) => self
                    .field(plan, step, payload, &mut message, cx)
                    .map_err(|refusal| self.within(plan, step.1, refusal))?,
                None => false,
            };
            if plan.is_whole && !is_known {
                push(&mut unknown, (number, &from[..from.len() - reader.rest.len()]), cx)?;
            }
        }
        if self.parts.len() > first {
            self.join_parts(plan, first, &mut message, cx)?;
        }
        if plan.is_whole {
            retain(plan, bytes, &mut unknown, &mut message, cx);
        }
        Ok(message.finish_message())
    }

    fn descriptor(&self, plan: &Plan, step: &Step) -> &'a Field {
        &self.pool.schema.messages[plan.message].fields[step.field]
    }

    #[cold]
    fn within(&self, plan: &Plan, step: &Step, refusal: Refusal) -> Refusal {
        let name = &self.descriptor(plan, step).name;
        refusal.map(|problem| match problem.strip_prefix("in ") {
            Some(further) => format!("in {name}.{further}"),
            None => format!("in {name}: {problem}"),
        })
    }

    /// False if the payload is not of the field's wire type.
    #[inline(always)]
    fn field(
        &mut self,
        plan: &Plan,
        (index, step): (usize, &Step),
        payload: Payload<'a>,
        message: &mut ObjectBuilder<'a>,
        cx: MessageContext<'a, '_>,
    ) -> Result<bool, Refusal> {
        let is_repeated = matches!(step.cardinality, Cardinality::Repeated { .. });
        let scalar =
            step.kind.scalar().filter(|_| !matches!(step.cardinality, Cardinality::Map(_)));
        let value = match (scalar, payload) {
            (Some(scalar), Payload::Bytes(items)) if is_repeated && step.kind.is_packable() => {
                return self.packed(scalar, index, items, cx).map(|()| true);
            }
            (Some(scalar), _) if let Some(value) = scalar.decode(payload)? => value,
            (None, Payload::Bytes(bytes)) if !step.is_group => Value::bytes(bytes),
            (None, Payload::Group(bytes)) if step.is_group => Value::bytes(bytes),
            _ => return Ok(false),
        };
        for &other in step.oneof.as_deref().unwrap_or_default() {
            let rival = &plan.steps[other];
            if other != index && !message.get(rival.slot).is_absent() {
                message.set(rival.slot, Value::ABSENT);
                if rival.kind.scalar().is_none() {
                    push(&mut self.parts, (other, Value::ABSENT), cx)?;
                }
            }
        }
        match step.keeps {
            Keeps::Nothing => {}
            _ if step.cardinality == Cardinality::Implicit && is_zero(value) => {
                message.set(step.slot, Value::ABSENT);
            }
            _ if scalar.is_some() && !is_repeated => message.set(step.slot, value),
            _ => {
                // Until the parts are joined, this only marks the field as set.
                message.set(step.slot, value);
                push(&mut self.parts, (index, value), cx)?;
            }
        }
        Ok(true)
    }

    fn packed(
        &mut self,
        scalar: Scalar,
        step: usize,
        items: &'a [u8],
        cx: MessageContext<'a, '_>,
    ) -> Result<(), Refusal> {
        let (mut reader, like) = (Reader::new(items), scalar.encode(scalar.zero()));
        while !reader.rest.is_empty() {
            let payload = match like {
                Payload::Fixed32(_) => Payload::Fixed32(u32::from_le_bytes(reader.fixed()?)),
                Payload::Fixed64(_) => Payload::Fixed64(u64::from_le_bytes(reader.fixed()?)),
                _ => Payload::Varint(reader.varint()?),
            };
            push(&mut self.parts, (step, scalar.decode(payload)?.unwrap_or(scalar.zero())), cx)?;
        }
        Ok(())
    }

    /// Makes the values of the fields whose parts start at `first`.
    fn join_parts(
        &mut self,
        plan: &'a Plan,
        first: usize,
        message: &mut ObjectBuilder<'a>,
        cx: MessageContext<'a, '_>,
    ) -> Result<(), Refusal> {
        if !self.parts[first..].is_sorted_by_key(|&(step, _)| step) {
            self.parts[first..].sort_by_key(|&(step, _)| step);
        }
        let mut start = first;
        while let Some(&(index, _)) = self.parts.get(start) {
            let count = self.parts[start..].iter().take_while(|part| part.0 == index).count();
            let step = &plan.steps[index];
            let value = self.join(plan, step, start..start + count, cx);
            message.set(step.slot, value.map_err(|refusal| self.within(plan, step, refusal))?);
            start += count;
        }
        self.parts.truncate(first);
        Ok(())
    }

    fn join(
        &mut self,
        plan: &Plan,
        step: &'a Step,
        parts: Range<usize>,
        cx: MessageContext<'a, '_>,
    ) -> Decoded<'a> {
        match (step.cardinality, &step.keeps) {
            (Cardinality::Repeated { .. }, Keeps::Values(inner)) => {
                let mut items = cx.arena.vec(parts.len());
                for part in parts {
                    items.push(self.value(step.kind, inner, self.parts[part].1, cx)?);
                }
                Ok(Value::list(items.into_bump_slice()))
            }
            (Cardinality::Repeated { .. }, _) => Ok(Value::list(&[])),
            (Cardinality::Map(key), Keeps::Values(inner)) => {
                let (field, mut map) = (self.descriptor(plan, step), MapBuilder::new(cx.arena));
                for part in parts {
                    let (key, value) = entry(key, field, self.parts[part].1, cx)?;
                    map.insert(key, self.value(step.kind, inner, value, cx)?);
                }
                Ok(map.finish())
            }
            (Cardinality::Map(key), Keeps::Keys(keys, inner)) => {
                let field = self.descriptor(plan, step);
                let mut map = ObjectBuilder::new(cx.arena, keys);
                for part in parts {
                    let (key, value) = entry(key, field, self.parts[part].1, cx)?;
                    if let Some(slot) = key.as_str().and_then(|key| keys.slot(key)) {
                        map.set(slot, self.value(step.kind, &inner[slot], value, cx)?);
                    }
                }
                Ok(map.finish())
            }
            (_, Keeps::Values(inner)) => {
                let parts = &self.parts[parts];
                let kept = parts.rsplit(|(_, part)| part.is_absent()).next().unwrap_or_default();
                if kept.is_empty() {
                    return Ok(Value::ABSENT);
                }
                let bytes = merged(kept.iter().map(|part| part.1.as_bytes().unwrap_or(&[])), cx)?;
                self.value(step.kind, inner, Value::bytes(bytes), cx)
            }
            _ => Ok(Value::small_map(&[])),
        }
    }

    /// The value that one part stands for.
    #[inline]
    pub fn value(
        &mut self,
        kind: FieldKind,
        plan: &'a Option<Plan>,
        part: Value<'a>,
        cx: MessageContext<'a, '_>,
    ) -> Decoded<'a> {
        let bytes = part.as_bytes().unwrap_or_default();
        match kind {
            FieldKind::Scalar(_) | FieldKind::Enum(_) => Ok(part),
            FieldKind::WellKnown(WellKnown::Any) => self.any(bytes, cx),
            FieldKind::WellKnown(known) => known.decode(bytes, cx),
            FieldKind::Message(index) => {
                self.message(plan.as_ref().unwrap_or_else(|| self.pool.whole(index)), bytes, cx)
            }
        }
    }

    /// What an `Any` holds. One of an unknown type stays as it is.
    fn any(&mut self, bytes: &'a [u8], cx: MessageContext<'a, '_>) -> Decoded<'a> {
        let unpacked = self.unpack(Packed::decode(bytes)?, nested(cx, bytes)?);
        unpacked.unwrap_or_else(|| self.message(self.pool.whole(Schema::PACKED_ANY), bytes, cx))
    }

    /// `None` if its type is not known.
    pub fn unpack(
        &mut self,
        packed: Packed<'a>,
        cx: MessageContext<'a, '_>,
    ) -> Option<Decoded<'a>> {
        let kind = self.pool.kind(packed.type_name())?;
        Some(self.value(kind, &None, Value::bytes(packed.bytes), cx))
    }
}

/// One byte of input can become an item, so the memory is looked at whenever a vector grows.
#[inline(always)]
fn push<T>(
    items: &mut ArenaVec<'_, T>,
    item: T,
    cx: MessageContext<'_, '_>,
) -> Result<(), Refusal> {
    if items.len() == items.capacity() && cx.arena.is_overfull() {
        return Err(Refusal::MemoryLimit);
    }
    items.push(item);
    Ok(())
}

/// The key of a map's entry, and its value as a part.
#[inline]
fn entry<'a>(
    key_type: Scalar,
    map: &'a Field,
    entry: Value<'a>,
    cx: MessageContext<'a, '_>,
) -> Result<(Value<'a>, Value<'a>), Refusal> {
    let (mut key, mut value) = (key_type.zero(), map.scalar_default());
    let (mut reader, mut parts) = (Reader::new(entry.as_bytes().unwrap_or(&[])), cx.arena.vec(0));
    while let Some(field) = reader.field()? {
        match (field, map.kind.scalar()) {
            ((1, payload), _) => key = key_type.decode(payload)?.unwrap_or(key),
            ((2, payload), Some(scalar)) => value = scalar.decode(payload)?.unwrap_or(value),
            ((2, Payload::Bytes(part)), None) => push(&mut parts, part, cx)?,
            _ => {}
        }
    }
    if map.kind.scalar().is_none() {
        value = Value::bytes(merged(parts.into_iter(), cx)?);
    }
    Ok((key, value))
}

/// Keeps what the slots do not hold, so that the message is compared and encoded in full.
fn retain<'a>(
    plan: &Plan,
    source: &'a [u8],
    unknown: &mut [(u32, &[u8])],
    message: &mut ObjectBuilder<'a>,
    cx: MessageContext<'a, '_>,
) {
    // An int does not say which wrapper an `Any` held, and a duration ends at 292 years.
    let is_lossy = plan.steps.iter().any(|step| {
        matches!(step.kind, FieldKind::WellKnown(WellKnown::Any | WellKnown::Duration))
            && !message.get(step.slot).is_absent()
    });
    if is_lossy || !unknown.is_empty() {
        unknown.sort_by_key(|&(number, _)| number);
        let mut joined = cx.arena.vec(unknown.iter().map(|(_, field)| field.len()).sum());
        unknown.iter().for_each(|(_, field)| joined.extend_from_slice_copy(field));
        message.retain(cx.arena, joined.into_bump_slice(), is_lossy.then_some(source));
    }
}
