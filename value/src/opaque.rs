//! Values of the types that libraries bring: quantities, URLs, addresses.

use std::any::Any;
use std::cell::{Cell, OnceCell};
use std::fmt;
use std::hash::Hasher;
use std::sync::Arc;

use crate::{Arena, Value};

/// What every value of one opaque type shares. Declare it as a `static`: its address is its identity.
pub struct OpaqueClass {
    /// Such as `kubernetes.Quantity`.
    pub name: &'static str,
    /// What Go's `%T` gives, unless that is `cel.` and the last part of the name.
    pub go_type: Option<&'static str>,
    /// The Go type inside, if cel-go's adapter cannot turn that back into a value.
    pub native_go_type: Option<&'static str>,
    /// `==` with a value of any type but null; `None` is "no such overload".
    pub equal: fn(&Opaque<'_>, Value<'_>) -> Option<bool>,
    /// Equal values must write the same.
    pub hash: fn(&Opaque<'_>, &mut dyn Hasher),
    /// The text that would build the value.
    pub text: fn(&Opaque<'_>) -> String,
    /// The size that costs use, if not one.
    pub size: Option<fn(&Opaque<'_>) -> u64>,
}

/// Data that an arena can hold and copy.
trait Data: Any + Send + Sync {
    fn copy_into<'a>(&self, arena: &'a Arena) -> &'a dyn Data;
}

impl<T: Copy + Send + Sync + 'static> Data for T {
    fn copy_into<'a>(&self, arena: &'a Arena) -> &'a dyn Data {
        arena.alloc(*self)
    }
}

/// Data that has to be dropped, which its copies share.
#[derive(Clone, Debug)]
struct Owner(Arc<dyn Any + Send + Sync>);

impl Data for Owner {
    fn copy_into<'a>(&self, arena: &'a Arena) -> &'a dyn Data {
        Owners::keep(&arena.owners, self.clone(), 4)
    }
}

/// A list that grows while its items are lent: each link has twice the room of the one before.
#[derive(Debug)]
pub(crate) struct Owners {
    cells: Box<[OnceCell<Owner>]>,
    used: Cell<usize>,
    next: OnceCell<Box<Owners>>,
}

impl Owners {
    fn keep(link: &OnceCell<Box<Self>>, owner: Owner, room: usize) -> &Owner {
        let link = link.get_or_init(|| {
            let cells = vec![OnceCell::new(); room].into();
            Box::new(Self { cells, used: Cell::new(0), next: OnceCell::new() })
        });
        let Some(free) = link.cells.get(link.used.get()) else {
            return Self::keep(&link.next, owner, 2 * room);
        };
        link.used.set(link.used.get() + 1);
        free.get_or_init(|| owner)
    }
}

/// A value of a library's own type: fixed-size data, and borrowed parts as a value.
#[derive(Clone, Copy)]
pub struct Opaque<'a> {
    pub class: &'static OpaqueClass,
    data: &'a dyn Data,
    /// Strings, bytes or lists that the value borrows; null if there are none.
    pub parts: Value<'a>,
}

impl<'a> Opaque<'a> {
    #[inline]
    pub fn data<T: 'static>(&self) -> Option<&'a T> {
        (self.data as &dyn Any).downcast_ref()
    }

    /// The data of a value from [`Arena::owned_opaque`].
    pub fn owned<T: 'static>(&self) -> Option<&'a T> {
        self.data::<Owner>()?.0.downcast_ref()
    }

    pub(crate) fn copy_into<'b>(&self, arena: &'b Arena, parts: Value<'b>) -> Value<'b> {
        Value::opaque(arena.alloc(Opaque {
            class: self.class,
            data: (*self.data).copy_into(arena),
            parts,
        }))
    }
}

impl Arena {
    #[inline]
    pub fn opaque<'a, T: Copy + Send + Sync + 'static>(
        &'a self,
        class: &'static OpaqueClass,
        data: T,
        parts: Value<'a>,
    ) -> Value<'a> {
        Value::opaque(self.alloc(Opaque { class, data: self.alloc(data), parts }))
    }

    /// An opaque value whose data is dropped when the arena is reset.
    pub fn owned_opaque(
        &self,
        class: &'static OpaqueClass,
        data: Arc<dyn Any + Send + Sync>,
    ) -> Value<'_> {
        let data = Owner(data).copy_into(self);
        Value::opaque(self.alloc(Opaque { class, data, parts: Value::NULL }))
    }
}

impl<'a> Value<'a> {
    #[inline]
    pub fn as_opaque_of(self, class: &'static OpaqueClass) -> Option<&'a Opaque<'a>> {
        self.as_opaque().filter(|opaque| std::ptr::eq(opaque.class, class))
    }
}

impl fmt::Debug for Opaque<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({:?})", self.class.name, (self.class.text)(self))
    }
}
