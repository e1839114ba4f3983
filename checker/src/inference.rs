//! Unification, with cel-go's answers. A failed attempt is undone from a trail, so nothing is copied.

use std::mem::discriminant;

use kcel_value::Type;

use crate::types::{arguments, map_arguments};

/// The most parts of types that one operation may visit. `map(x, {x: x})` doubles a type, so without
/// a limit a short chain of them would never finish.
pub(crate) const MAX_TYPE_STEPS: usize = 1_500;

#[derive(Default)]
pub(crate) struct Inference {
    /// What each [`Type::Var`] stands for so far.
    bindings: Vec<Option<Type>>,
    /// The bindings that the current attempt has replaced.
    trail: Vec<(usize, Option<Type>)>,
    steps_left: usize,
    /// Whether an operation ran out of steps, after which no answer is to be trusted.
    pub overflowed: bool,
    options: crate::Options,
}

impl Inference {
    pub fn new(options: crate::Options) -> Self {
        Self { options, ..Self::default() }
    }

    pub fn fresh(&mut self) -> Type {
        self.bindings.push(None);
        Type::Var(self.bindings.len() as u32 - 1)
    }

    /// Makes a variable for each of a signature's type parameters. The result puts them into a type.
    pub fn instantiate<'a>(
        &mut self,
        parameters: &'a [&'static str],
    ) -> impl Fn(&Type) -> Type + use<'a> {
        fn replace(ty: &Type, parameters: &[&str], first: usize) -> Option<Type> {
            match ty {
                Type::Param(name) => parameters
                    .iter()
                    .position(|other| other == name)
                    .map(|index| Type::Var((first + index) as u32)),
                _ => map_arguments(ty, |argument| replace(argument, parameters, first)),
            }
        }
        let first = self.bindings.len();
        self.bindings.resize(first + parameters.len(), None);
        move |ty| replace(ty, parameters, first).unwrap_or_else(|| ty.clone())
    }

    /// Whether the two can be one type. If so, the bindings that make them so are kept.
    pub fn unify(&mut self, left: &Type, right: &Type) -> bool {
        self.attempt(true, |inference| inference.assignable(left, right))
    }

    /// Whether each operand fits its parameter. The bindings are kept if all do, and `keep` is set.
    pub fn unify_all(
        &mut self,
        operands: &[Type],
        params: &[Type],
        instance: impl Fn(&Type) -> Type,
        keep: bool,
    ) -> bool {
        operands.len() == params.len()
            && self.attempt(keep, |inference| {
                operands.iter().zip(params).all(|(operand, param)| {
                    inference.steps_left = MAX_TYPE_STEPS;
                    inference.assignable(operand, &instance(param))
                })
            })
    }

    /// `ty` with all that is known put in.
    pub fn resolve(&mut self, ty: &Type) -> Type {
        self.steps_left = MAX_TYPE_STEPS;
        self.substitute(ty, None).unwrap_or_else(|| ty.clone())
    }

    /// As [`resolve`](Self::resolve), with `dyn` for all that is not known.
    pub fn finish(&mut self, ty: &Type) -> Type {
        self.steps_left = MAX_TYPE_STEPS;
        self.substitute(ty, Some(&Type::Dyn)).unwrap_or_else(|| ty.clone())
    }

    fn attempt(&mut self, keep: bool, unify: impl FnOnce(&mut Self) -> bool) -> bool {
        self.steps_left = MAX_TYPE_STEPS;
        let unified = unify(self);
        while let Some((variable, earlier)) = self.trail.pop() {
            if !(unified && keep) {
                self.bindings[variable] = earlier;
            }
        }
        unified
    }

    /// Takes a step, if one is left.
    fn step(&mut self) -> bool {
        self.overflowed |= self.steps_left == 0;
        self.steps_left = self.steps_left.saturating_sub(1);
        !self.overflowed
    }

    fn binding(&self, variable: u32) -> Option<Type> {
        self.bindings.get(variable as usize)?.clone()
    }

    /// Gives `None` if nothing changes.
    fn substitute(&mut self, ty: &Type, unknown: Option<&Type>) -> Option<Type> {
        if !self.step() {
            return Some(Type::Error);
        }
        match ty {
            Type::Var(variable) => match self.binding(*variable) {
                Some(bound) => self.substitute(&bound, unknown).or(Some(bound)),
                None => unknown.cloned(),
            },
            _ => map_arguments(ty, |argument| self.substitute(argument, unknown)),
        }
    }

    fn assignable(&mut self, left: &Type, right: &Type) -> bool {
        if !self.step() {
            return true;
        }
        match (left, right) {
            (Type::Var(first), Type::Var(second)) => {
                first == second
                    || self.bind(*second, left)
                    || (self.binding(*second).is_none() && self.bind(*first, right))
            }
            (other, Type::Var(variable)) | (Type::Var(variable), other) => {
                self.bind(*variable, other)
            }
            (Type::Dyn | Type::Any | Type::Error | Type::Param(_), _)
            | (_, Type::Dyn | Type::Any | Type::Error | Type::Param(_)) => true,
            (Type::Null, other) | (other, Type::Null) => matches!(
                other,
                Type::Null
                    | Type::Optional(_)
                    | Type::Wrapper(_)
                    | Type::Opaque(_)
                    | Type::Object(_)
                    | Type::Duration
                    | Type::Timestamp
            ),
            (Type::Type(left), Type::Type(right)) if self.options.unifies_type_values => {
                match (left, right) {
                    (Some(left), Some(right)) => {
                        !(is_open(left) || is_open(right)) || self.assignable(left, right)
                    }
                    (_, right) => right.is_none(),
                }
            }
            (Type::Type(_), Type::Type(_)) => true,
            (Type::List(left), Type::List(right))
            | (Type::Optional(left), Type::Optional(right)) => self.assignable(left, right),
            (Type::Map(left), Type::Map(right)) => {
                self.assignable(&left.0, &right.0) && self.assignable(&left.1, &right.1)
            }
            _ => left.unwrapped() == right.unwrapped(),
        }
    }

    /// Makes `variable` stand for `ty`, or widens what it stands for: `int` and then `dyn` is `dyn`.
    fn bind(&mut self, variable: u32, ty: &Type) -> bool {
        let earlier = self.binding(variable);
        let wanted = match &earlier {
            Some(bound) if bound == ty => return true,
            Some(bound) if !self.options.widens_to_nullable && bound.is_exactly(ty) => return true,
            Some(bound) if self.assignable(ty, bound) => self.most_general(ty, bound),
            Some(_) => return false,
            None => ty,
        };
        if self.occurs(variable, wanted) {
            return earlier.is_some();
        }
        if let Some(slot) = self.bindings.get_mut(variable as usize) {
            self.trail.push((variable as usize, slot.replace(wanted.clone())));
        }
        true
    }

    fn occurs(&mut self, variable: u32, within: &Type) -> bool {
        match within {
            _ if !self.step() => true,
            Type::Var(other) => {
                *other == variable
                    || self.binding(*other).is_some_and(|bound| self.occurs(variable, &bound))
            }
            _ => arguments(within).any(|argument| self.occurs(variable, argument)),
        }
    }

    /// Of two types that unify, the one that says less; `second` if neither does.
    pub fn most_general<'a>(&self, first: &'a Type, second: &'a Type) -> &'a Type {
        if self.says_no_more(first, second) { first } else { second }
    }

    fn says_no_more(&self, first: &Type, second: &Type) -> bool {
        match (first, second) {
            (Type::Dyn | Type::Any | Type::Var(_), _) | (Type::Type(None), Type::Type(_)) => true,
            (Type::Type(_), Type::Type(_)) if !self.options.unifies_type_values => true,
            (Type::List(_) | Type::Map(_) | Type::Optional(_), _)
            | (Type::Type(_), Type::Type(Some(_)))
                if discriminant(first) == discriminant(second) =>
            {
                arguments(first)
                    .zip(arguments(second))
                    .all(|(first, second)| self.says_no_more(first, second))
            }
            (_, Type::Null) if self.options.widens_to_nullable => true,
            (_, Type::Wrapper(_)) if self.options.widens_to_nullable => first == second,
            _ => first.unwrapped() == second.unwrapped(),
        }
    }
}

/// Whether a part of it is yet to be inferred.
fn is_open(ty: &Type) -> bool {
    matches!(ty, Type::Var(_) | Type::Param(_)) || arguments(ty).any(is_open)
}
