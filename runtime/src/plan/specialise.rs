//! What an overload is handed to [specialise](crate::Overload::specialise) a call with.

use kcel_value::Value;

use super::calls::CallSite;
use super::{Form, Planned};
use crate::graph::{Bounds, Check, Key};
use crate::node::comparison::Text;
use crate::node::invocation::OnError;
use crate::node::selection::Has;
use crate::node::shortcut::{Binary, Plain, Shortcut, Unary};
use crate::node::{Operand, Test};
use crate::{Charge, TextTest};

/// A call that is being planned.
pub struct PlannedCall<'t> {
    site: CallSite<'t>,
    form: Option<Form>,
}

/// What a [`PlannedCall`] became.
pub struct Specialised(pub(super) Planned);

/// What a graph can do in place of a call, to its first argument. A library picks one only if it gives
/// the result and the charge that the call would.
pub enum Instruction {
    /// The number of items or characters. It adds nothing to the fixed cost.
    Length,
    /// Whether an int is within the bounds. It adds nothing to the fixed cost.
    Within(Bounds),
    /// Whether the second argument, a map, has this key. It adds nothing to the fixed cost.
    KeyOf,
    /// These three cost the [traversal](crate::traversal) of the string.
    Prefix(Text),
    Suffix(Text),
    Substring(Box<str>),
    /// The library's own test of a string, at the price that it gives.
    Test(TextTest),
}

impl<'t> PlannedCall<'t> {
    pub(super) fn new(site: CallSite<'t>) -> Self {
        Self { site, form: None }
    }

    pub fn literal(&self, index: usize) -> Option<Value<'_>> {
        self.site.args.get(index)?.as_literal()
    }

    /// A call that checking left open has one, whatever its overloads charge.
    pub fn has_fixed_cost(&self) -> bool {
        matches!(self.site.callee.charge, Charge::Fixed(_))
    }

    /// Has a graph use the instruction, where it can reach the arguments.
    #[must_use]
    pub fn instruction(self, make: impl FnOnce(&Self) -> Option<Instruction>) -> Self {
        let is_reached = self.site.args.iter().any(|argument| argument.form.is_some());
        let form = is_reached.then(|| self.form_of(make(&self)?)).flatten();
        Self { form, ..self }
    }

    fn form_of(&self, instruction: Instruction) -> Option<Form> {
        let form = |index: usize| self.site.args.get(index)?.form.as_deref();
        let check = match instruction {
            Instruction::Length => return Some(Form::Size(form(0)?.source()?.clone())),
            Instruction::Within(bounds) => return form(0)?.within(bounds),
            Instruction::KeyOf => {
                let key = match self.literal(0) {
                    Some(name) => Key::Name(name.as_str()?.into()),
                    None => {
                        Key::Variable(form(0)?.source().filter(|key| key.keys.is_empty())?.slot)
                    }
                };
                return form(1)?.has(key);
            }
            Instruction::Prefix(text) => Check::StartsWith(text),
            Instruction::Suffix(text) => Check::EndsWith(text),
            Instruction::Substring(text) => Check::Contains(text),
            Instruction::Test(test) => Check::Passes(test),
        };
        form(0)?.checked(check)
    }

    /// The call through the overload's body.
    pub fn plain(self) -> Specialised {
        Specialised(self.site.into_plain().with_form(self.form))
    }

    /// Argument `varying` is evaluated; any other must be a literal.
    pub fn unary(self, varying: usize, shortcut: impl Shortcut) -> Specialised {
        let Self { mut site, form } = self;
        let cost = site.cost();
        let operand = site.args.remove(varying).operand();
        let other = site.args.first().and_then(Planned::constant).cloned();
        let (before, after) = if varying == 0 { (None, other) } else { (other, None) };
        let skipped_on_error = match site.on_error {
            OnError::Continue => false,
            OnError::Stop => after.is_some(),
            OnError::Abandon => true,
        };
        let plain = Plain { callee: site.callee, before, after, skipped_on_error };
        Specialised(
            Planned::new(Operand::node(Unary { operand, shortcut, plain }), cost).with_form(form),
        )
    }

    /// As [`unary`](Self::unary), for a negation, which a presence test takes into itself.
    pub fn negation(mut self, shortcut: impl Shortcut) -> Specialised {
        let cost = self.site.cost();
        match self.site.args.pop() {
            Some(Planned { test: Test::Has(Has { path, negated }), .. }) => {
                Specialised(Planned::test(Test::Has(Has { path, negated: !negated }), cost))
            }
            operand => {
                self.site.args.extend(operand);
                self.unary(0, shortcut)
            }
        }
    }

    /// For two arguments that vary. The shortcut declines with `None`, and charges nothing, so a call
    /// with no fixed cost stays plain.
    pub fn binary(
        self,
        shortcut: impl Fn(Value<'_>, Value<'_>) -> Option<Value<'static>> + Send + Sync + 'static,
    ) -> Specialised {
        if self.site.on_error != OnError::Continue || !self.has_fixed_cost() {
            return self.plain();
        }
        let Self { mut site, form } = self;
        let cost = site.cost();
        let (left, right) = (site.args.remove(0).operand(), site.args.remove(0).operand());
        let node = Binary { left, right, shortcut, callee: site.callee };
        Specialised(Planned::new(Operand::node(node), cost).with_form(form))
    }
}
