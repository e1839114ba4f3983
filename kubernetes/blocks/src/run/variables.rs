//! Giving a block's variables their values, once an expression reads any. One that is computed
//! waits until it is itself read.

use std::cell::Cell;

use kcel_openapi::edit::reopen;
use kcel_runtime::Context;
use kcel_status::{Requester, SegmentRef};
use kcel_value::{Layout, ObjectBuilder, Value};

use super::Cursor;
use crate::block::Given;
use crate::keywords::first_given;
use crate::plan::{Body, Call};
use crate::scope::{Frame, Source, input};

/// What an expression sees.
#[derive(Clone, Copy)]
pub(super) struct Inputs<'p, 'a> {
    /// `self` and `oldSelf`, which is absent on a create unless it is an optional.
    pub own: Value<'a>,
    pub old: Value<'a>,
    pub item: Value<'a>,
    pub scope: &'p Scope<'p, 'a>,
}

impl<'p, 'a> Inputs<'p, 'a> {
    #[inline(always)]
    pub fn new(own: Value<'a>, old: Value<'a>, scope: &'p Scope<'p, 'a>) -> Self {
        Self { own, old, item: Value::ABSENT, scope }
    }

    /// In the order of their declaration.
    #[inline(always)]
    pub fn with(&self, variables: Value<'a>) -> [Value<'a>; input::COUNT] {
        [self.own, self.old, variables, self.item]
    }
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

/// The variables that a block sees.
pub(super) struct Scope<'p, 'a> {
    opened: Option<Opened<'p, 'a>>,
    bound: Cell<Option<Value<'a>>>,
}

/// How a walk came by further variables.
pub(super) struct Opened<'p, 'a> {
    pub outer: &'p Scope<'p, 'a>,
    pub cursor: &'p Cursor<'p, 'a>,
    pub declarer: Declarer<'a>,
    /// How many errors there were by then.
    pub errors: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Declarer<'a> {
    Block(&'a Body),
    Call(&'a Call),
}

impl<'p, 'a> Scope<'p, 'a> {
    pub fn root(variables: Value<'a>) -> Self {
        Self { opened: None, bound: Cell::new(Some(variables)) }
    }

    #[inline(always)]
    pub fn within(
        &'p self,
        declarer: Declarer<'a>,
        cursor: &'p Cursor<'p, 'a>,
        errors: usize,
    ) -> Self {
        Self {
            opened: Some(Opened { outer: self, cursor, declarer, errors }),
            bound: Cell::new(None),
        }
    }

    /// The value of `variables`. For each scope that has none yet, `bind` gives it from that outside.
    #[inline(always)]
    pub fn variables(
        &self,
        mut bind: impl FnMut(&Opened<'_, 'a>, Value<'a>) -> Value<'a>,
    ) -> Value<'a> {
        self.bound.get().unwrap_or_else(|| self.bind(&mut bind))
    }

    fn bind(&self, bind: &mut impl FnMut(&Opened<'_, 'a>, Value<'a>) -> Value<'a>) -> Value<'a> {
        let Some(opened) = &self.opened else { return Value::ABSENT };
        let above = opened.outer.bound.get().unwrap_or_else(|| opened.outer.bind(bind));
        let variables = match opened.declarer {
            Declarer::Block(body) if body.frames.is_empty() => above,
            _ => bind(opened, above),
        };
        self.bound.set(Some(variables));
        variables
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
    #[inline]
    pub(super) fn of(
        &mut self,
        declarer: Declarer<'a>,
        above: Value<'a>,
        cx: &mut Context<'a>,
    ) -> Value<'a> {
        match declarer {
            Declarer::Block(body) => self.variables(body, above, cx),
            Declarer::Call(call) => self.arguments(call, above, cx),
        }
    }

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
        let (arena, own) = (cx.arena(), self.own);
        let outer = above.as_object().map_or(&[][..], |above| above.slots);
        let kept = if frame.extends { outer } else { &[] };
        let mut object = ObjectBuilder::starting_with(arena, layout, kept);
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
                let Some(earlier) = self.close(frame, object, above, cx).as_object() else {
                    return above;
                };
                object = reopen(earlier, arena);
            }
            object.set(variable.slot, value);
        }
        self.close(frame, object, above, cx)
    }

    #[inline(always)]
    fn close(
        &self,
        frame: &Frame,
        object: ObjectBuilder<'a>,
        above: Value<'a>,
        cx: &mut Context<'a>,
    ) -> Value<'a> {
        let (variables, arena) = (object.finish(), cx.arena());
        if frame.computes {
            let seen = if frame.is_arguments { above } else { variables };
            cx.scope_deferred(arena.alloc([
                self.own,
                arena.optional(self.old),
                seen,
                Value::ABSENT,
            ]));
        }
        variables
    }

    #[inline(never)]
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
                Value::string(first_given(members, self.own).unwrap_or(""))
            }
            (Given::Path, None) => Value::string(""),
            (Given::Path, _) => cx.arena().string(&self.cursor.path().text()),
            (Given::Key, Some(SegmentRef::Index(index))) => Value::int(index as i64),
            (Given::Key, Some(SegmentRef::Key(key) | SegmentRef::Field(key))) => Value::string(key),
            (Given::Key, None) => Value::ABSENT,
        }
    }
}
