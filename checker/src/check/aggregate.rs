//! The types of list and map literals.

use kcel_parser::{Expr, List, MapEntry};
use kcel_value::Type;

use super::{Checker, mismatch};

impl Checker<'_> {
    pub(super) fn list(&mut self, list: &mut List) -> Type {
        let mut item = None;
        for index in 0..list.items.len() {
            self.expr(&mut list.items[index]);
            self.join(&mut item, &list.items[index], list.is_optional(index));
        }
        let list = Type::list(self.joined(item));
        self.within_limit(list)
    }

    pub(super) fn map(&mut self, entries: &mut [MapEntry]) -> Type {
        let (mut key, mut value) = (None, None);
        for entry in entries {
            self.expr(&mut entry.key);
            self.join(&mut key, &entry.key, false);
            self.expr(&mut entry.value);
            self.join(&mut value, &entry.value, entry.optional);
        }
        let map = Type::map(self.joined(key), self.joined(value));
        self.within_limit(map)
    }

    /// That of what an item, an entry or a field holds. With `optional`, it is marked with `?`.
    pub(super) fn element_type(&mut self, element: &Expr, optional: bool) -> Type {
        match self.type_of(element) {
            Type::Optional(inner) if optional => Type::clone(&inner),
            ty => {
                if optional && !matches!(ty, Type::Dyn | Type::Any) {
                    let help = "an element marked with ? must be an optional, such as a.?b";
                    self.report(element.id, || {
                        (mismatch(&Type::optional(ty.clone()), &ty), Some(help.to_owned()))
                    });
                }
                ty
            }
        }
    }

    /// Widens the type of the elements so far to take in `element`.
    fn join(&mut self, so_far: &mut Option<Type>, element: &Expr, optional: bool) {
        let ty = self.element_type(element, optional);
        *so_far = Some(match so_far.take() {
            None => ty,
            Some(earlier) if self.inference.unify(&earlier, &ty) => {
                self.inference.most_general(&earlier, &ty).clone()
            }
            Some(_) => Type::Dyn,
        });
    }

    /// The elements of an empty literal get their type from its use.
    fn joined(&mut self, elements: Option<Type>) -> Type {
        elements.unwrap_or_else(|| self.inference.fresh())
    }

    /// Literals are where types grow without passing through the limit on inference.
    fn within_limit(&mut self, ty: Type) -> Type {
        self.inference.resolve(&ty);
        if self.inference.overflowed { Type::Error } else { ty }
    }
}
