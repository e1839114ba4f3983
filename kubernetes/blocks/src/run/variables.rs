//! Giving a block's variables their values. One that is computed waits until it is read.

use kcel_openapi::edit::reopen;
use kcel_runtime::Context;
use kcel_status::{Requester, SegmentRef};
use kcel_value::{Layout, ObjectBuilder, Value};

use super::Cursor;
use crate::block::Given;
use crate::keywords::given;
use crate::plan::{Body, Call};
use crate::scope::{Frame, Source, input};

/// The values of an expression's variables.
pub type Inputs<'a> = [Value<'a>; input::COUNT];

/// `oldSelf` is absent on a create, unless it is an optional.
#[inline(always)]
pub(super) fn inputs<'a>(
    own: Value<'a>,
    old: Option<Value<'a>>,
    optional_old: bool,
    variables: Value<'a>,
    cx: &Context<'a>,
) -> Inputs<'a> {
    let old = if optional_old { cx.arena().optional(old) } else { old.unwrap_or(Value::ABSENT) };
    [own, old, variables, Value::ABSENT]
}

/// Gives every expression that `cx` runs `request` and `authorizer`.
#[inline]
pub(super) fn introduce<'a>(requester: Option<&'a Requester<'a>>, cx: &mut Context<'a>) {
    if let Some(Requester { variables, authorizer }) = requester {
        let mut all = [Value::ABSENT; input::COUNT + input::OF_REQUEST.len()];
        all[input::COUNT..].copy_from_slice(variables);
        cx.set_ambient(cx.arena().alloc(all));
        cx.set_host(*authorizer);
    }
}

/// What the variables of one place are made from.
pub struct Binding<'b, 'a> {
    /// `self` and `oldSelf`.
    pub own: Value<'a>,
    pub old: Option<Value<'a>>,
    pub cursor: &'b Cursor<'b, 'a>,
    /// Gives the indexes of a list's items that have no error.
    pub passed: &'b mut dyn FnMut(&str) -> Value<'a>,
    /// Gives this place as the request has it.
    pub sent: &'b dyn Fn() -> Option<Value<'a>>,
}

impl<'a> Binding<'_, 'a> {
    /// `variables` in a block, given their value above it.
    pub fn variables(
        &mut self,
        body: &'a Body,
        above: Value<'a>,
        cx: &mut Context<'a>,
    ) -> Value<'a> {
        body.frames.iter().fold(above, |above, frame| self.bind(frame, frame.layout(), above, cx))
    }

    /// `variables` in the definition that a block calls.
    pub fn arguments(
        &mut self,
        call: &'a Call,
        above: Value<'a>,
        cx: &mut Context<'a>,
    ) -> Value<'a> {
        // Every caller gives the same layout, so the definition's programs find their slots at once.
        match call.arguments.as_ref().zip(call.callee.inputs()) {
            Some((arguments, inputs)) => self.bind(arguments, inputs.layout(), above, cx),
            None => Value::ABSENT,
        }
    }

    fn bind(
        &mut self,
        frame: &'a Frame,
        layout: &'a Layout,
        above: Value<'a>,
        cx: &mut Context<'a>,
    ) -> Value<'a> {
        let (arena, own, old) = (cx.arena(), self.own, self.old);
        let outer = above.as_object().map_or(&[][..], |above| above.slots);
        let mut object = ObjectBuilder::new(arena, layout);
        if !frame.is_arguments {
            object.slots().iter_mut().zip(outer).for_each(|(slot, &value)| *slot = value);
        }
        let close = |object: ObjectBuilder<'a>, cx: &mut Context<'a>| {
            let variables = object.finish();
            let seen = if frame.is_arguments { above } else { variables };
            cx.scope_deferred(arena.alloc(inputs(own, old, true, seen, cx)));
            variables
        };
        for variable in &frame.variables {
            let value = match &variable.source {
                Source::Computed(computed) => cx.defer(&variable.name, &**computed),
                Source::Constant(constant, _) => constant.get(),
                Source::Given(given, _) => self.given(given, cx),
                Source::Own => own,
                Source::Passed(slot, _) => outer.get(*slot).copied().unwrap_or(Value::ABSENT),
                Source::Input(_) => Value::ABSENT,
            };
            // It, and those before it, must go on seeing the variable that it hides.
            if variable.shadows {
                let Some(earlier) = close(object, cx).as_object() else { return above };
                object = reopen(earlier, arena);
            }
            object.set(variable.slot, value);
        }
        close(object, cx)
    }

    fn given(&mut self, wanted: &'a Given, cx: &Context<'a>) -> Value<'a> {
        match (wanted, self.cursor.step) {
            (Given::Passed(list), _) => (self.passed)(list),
            (Given::Empty, _) => {
                let fields = (self.sent)().and_then(Value::as_map);
                let empty = (fields.into_iter().flat_map(|fields| fields.iter()))
                    .filter(|(_, field)| field.as_str().is_none() && field.size() == Some(0));
                cx.arena().list(empty.map(|(name, _)| name))
            }
            (Given::FirstOf(members), _) => {
                Value::string(given(members, self.own).next().unwrap_or(""))
            }
            (Given::Path, None) => Value::string(""),
            (Given::Path, _) => cx.arena().string(&self.cursor.path().to_string()),
            (Given::Key, Some(SegmentRef::Index(index))) => Value::int(index as i64),
            (Given::Key, Some(SegmentRef::Key(key) | SegmentRef::Field(key))) => Value::string(key),
            (Given::Key, None) => Value::ABSENT,
        }
    }
}
