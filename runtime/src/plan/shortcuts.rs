//! Choosing a shortcut for a call.

use kcel_parser::operators::{ADD, GREATER, GREATER_EQUALS, IN, LESS, LESS_EQUALS, NOT, SUBTRACT};
use kcel_value::{Arena, Constant, MapBuilder, Value, View};

use super::calls::Site;
use super::{Form, Planned, Planner};
use crate::Charge;
use crate::graph::{Bounds, Check, Key};
use crate::node::comparison::{InConstants, Text};
use crate::node::kernel::{
    Affix, Binary, Contains, HasKey, Not, Plain, Shortcut, Size, Unary, Within, has_entry,
};
use crate::node::selection::{Field, Has};
use crate::node::{Operand, Test};

impl Planner<'_> {
    pub(super) fn shortcut(&self, mut site: Site<'_>) -> Planned {
        let id = site.chosen.map_or("", |overload| overload.signature.id.as_str());
        if let ("in_list", [_, list]) = (id, &site.args[..])
            && let Some(items) = list.as_literal().and_then(Value::as_items)
        {
            if items.is_empty() {
                return Planned::literal(Constant::new(Value::FALSE));
            }
            if let Some(keys) = constant_keys(items) {
                let texts: Option<Box<[_]>> =
                    (self.optimises() && items.len() <= Text::MOST_SCANNED).then(|| {
                        items.iter().filter_map(|item| item.as_str()).map(Text::new).collect()
                    });
                let item = site.args.swap_remove(0);
                let form = texts
                    .clone()
                    .and_then(|texts| item.form.as_ref()?.checked(Check::OneOf(texts)));
                let cost = item.cost;
                let node = InConstants { operand: item.operand(), keys, texts };
                return Planned::new(Operand::node(node), cost).with_form(form);
            }
        }
        if !self.optimises() {
            return site.into_plain();
        }
        let literal = |index: usize| site.args.get(index).and_then(Planned::as_literal);
        let text = |index| literal(index).and_then(Value::as_str).map(Box::<str>::from);
        let receiver = site.args.first().and_then(|receiver| receiver.form.as_deref());
        let checked = |check| receiver?.checked(check);
        match id {
            "starts_with_string" if let Some(prefix) = text(1).as_deref().map(Text::new) => {
                let form = checked(Check::StartsWith(prefix.clone()));
                return site.unary(0, Affix::<true>(prefix)).with_form(form);
            }
            "ends_with_string" if let Some(suffix) = text(1).as_deref().map(Text::new) => {
                let form = checked(Check::EndsWith(suffix.clone()));
                return site.unary(0, Affix::<false>(suffix)).with_form(form);
            }
            "contains_string"
                if let Some(part) = text(1).filter(|part| (1..=10).contains(&part.len())) =>
            {
                let form = checked(Check::Contains(part.clone()));
                return site.unary(0, Contains(part)).with_form(form);
            }
            _ if !matches!(site.callee.charge, Charge::Fixed(_)) => {
                let make = receiver.and(site.chosen).and_then(|chosen| chosen.text_test.as_ref());
                let form = make.and_then(|make| checked(Check::Passes(make(&text(1)?)?)));
                return site.into_plain().with_form(form);
            }
            _ => {}
        }
        let bound = literal(1).and_then(Value::as_int);
        let function = site.callee.function.clone();
        let has = |key| site.args.get(1)?.form.as_ref()?.has(key);
        match (&*function, site.args.len()) {
            (NOT, 1) => site.negation(),
            ("size", 1) => {
                let form = receiver.and_then(Form::source).cloned().map(Form::Size);
                site.unary(0, Size).with_form(form)
            }
            (IN, 2) if let Some(key) = text(0) => {
                let form = has(Key::Name((*key).into()));
                site.unary(1, HasKey(Field::new(&key))).with_form(form)
            }
            (_, 2) if let Some(bounds) = bound.and_then(|bound| within(&function, bound)) => {
                let form = receiver.and_then(|receiver| receiver.within(bounds));
                site.unary(0, Within(bounds)).with_form(form)
            }
            (IN, 2) => {
                let variable = receiver.and_then(Form::source).filter(|key| key.keys.is_empty());
                let form = variable.and_then(|variable| has(Key::Variable(variable.slot)));
                site.binary(has_entry).with_form(form)
            }
            (LESS, 2) => site.on_ints(|a, b| Some(Value::bool(a < b))),
            (LESS_EQUALS, 2) => site.on_ints(|a, b| Some(Value::bool(a <= b))),
            (GREATER, 2) => site.on_ints(|a, b| Some(Value::bool(a > b))),
            (GREATER_EQUALS, 2) => site.on_ints(|a, b| Some(Value::bool(a >= b))),
            (ADD, 2) => site.on_ints(|a, b| a.checked_add(b).map(Value::int)),
            (SUBTRACT, 2) => site.on_ints(|a, b| a.checked_sub(b).map(Value::int)),
            _ => site.into_plain(),
        }
    }
}

/// The ints for which `x OPERATOR bound` holds.
pub(super) fn within(operator: &str, bound: i64) -> Option<Bounds> {
    let (lowest, highest) = match operator {
        LESS => (i64::MIN, bound.checked_sub(1)?),
        LESS_EQUALS => (i64::MIN, bound),
        GREATER => (bound.checked_add(1)?, i64::MAX),
        GREATER_EQUALS => (bound, i64::MAX),
        _ => return None,
    };
    Some(Bounds(lowest, highest))
}

/// The set of cel-go's `maybeOptimizeSetMembership`, if every item is a bool, number or string.
fn constant_keys(items: &[Value<'_>]) -> Option<Constant> {
    let arena = Arena::new();
    let mut keys = MapBuilder::new(&arena);
    for &item in items {
        let (whole, real) = match item.view() {
            View::String(_) | View::Bool(_) => (None, None),
            View::Int(number) => (Some(i128::from(number)), Some(number as f64)),
            View::Uint(number) => (Some(i128::from(number)), Some(number as f64)),
            View::Double(number) => ((number.fract() == 0.0).then_some(number as i128), None),
            _ => return None,
        };
        let as_int = whole.and_then(|whole| i64::try_from(whole).ok()).map(Value::int);
        let as_uint = whole.and_then(|whole| u64::try_from(whole).ok()).map(Value::uint);
        for key in [Some(item), as_int, as_uint, real.map(Value::double)].into_iter().flatten() {
            keys.insert(key, Value::TRUE);
        }
    }
    Some(Constant::new(keys.finish()))
}

impl Site<'_> {
    /// Argument `varying` is evaluated; any other must be a literal.
    fn unary(mut self, varying: usize, shortcut: impl Shortcut) -> Planned {
        let cost = self.cost();
        let operand = self.args.remove(varying).operand();
        let other = self.args.first().and_then(Planned::constant).cloned();
        let (before, after) = if varying == 0 { (None, other) } else { (other, None) };
        let plain =
            Plain { callee: self.callee, before, after, skipped_on_error: self.stops_early };
        Planned::new(Operand::node(Unary { operand, shortcut, plain }), cost)
    }

    fn negation(mut self) -> Planned {
        let cost = self.cost();
        match self.args.pop() {
            Some(Planned { test: Test::Has(Has { path, negated }), .. }) => {
                Planned::test(Test::Has(Has { path, negated: !negated }), cost)
            }
            operand => {
                self.args.extend(operand);
                self.unary(0, Not)
            }
        }
    }

    fn on_ints(
        self,
        shortcut: impl Fn(i64, i64) -> Option<Value<'static>> + Send + Sync + 'static,
    ) -> Planned {
        self.binary(move |left, right| shortcut(left.as_int()?, right.as_int()?))
    }

    fn binary(
        mut self,
        shortcut: impl Fn(Value<'_>, Value<'_>) -> Option<Value<'static>> + Send + Sync + 'static,
    ) -> Planned {
        if self.stops_early {
            return self.into_plain();
        }
        let cost = self.cost();
        let (left, right) = (self.args.remove(0).operand(), self.args.remove(0).operand());
        Planned::new(Operand::node(Binary { left, right, shortcut, callee: self.callee }), cost)
    }
}
