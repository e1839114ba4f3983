//! What a function's body is given.

use std::ops::{Deref, DerefMut};

use kcel_value::{List, Map, Opaque, OpaqueClass, Timestamp, Value};

use crate::{Context, Failed};

/// A call's arguments, the receiver first, and the [`Context`] it runs in.
///
/// An accessor fails with "no such overload" on an argument of another type, which only an
/// [unguarded](crate::Overload::unguarded) body can meet.
pub struct Call<'c, 'a> {
    pub args: &'c [Value<'a>],
    pub cx: &'c mut Context<'a>,
}

impl<'a> Deref for Call<'_, 'a> {
    type Target = Context<'a>;

    #[inline(always)]
    fn deref(&self) -> &Context<'a> {
        self.cx
    }
}

impl<'a> DerefMut for Call<'_, 'a> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Context<'a> {
        self.cx
    }
}

macro_rules! accessors {
    ($($name:ident: $unpack:ident -> $type:ty;)*) => {$(
        #[inline(always)]
        pub fn $name(&mut self, index: usize) -> Result<$type, Failed> {
            self.arg(index).$unpack().ok_or_else(|| self.cx.no_such_overload())
        }
    )*};
}

impl<'a> Call<'_, 'a> {
    /// Absent past the last argument.
    #[inline(always)]
    pub fn arg(&self, index: usize) -> Value<'a> {
        self.args.get(index).copied().unwrap_or(Value::ABSENT)
    }

    accessors! {
        bool: as_bool -> bool;
        int: as_int -> i64;
        uint: as_uint -> u64;
        double: as_double -> f64;
        duration: as_duration -> i64;
        timestamp: as_timestamp -> Timestamp;
        string: as_str -> &'a str;
        bytes: as_bytes -> &'a [u8];
        items: as_items -> &'a [Value<'a>];
        list: as_list -> List<'a>;
        map: as_map -> Map<'a>;
        optional: as_optional -> Option<Value<'a>>;
    }

    #[inline]
    pub fn opaque(
        &mut self,
        index: usize,
        class: &'static OpaqueClass,
    ) -> Result<&'a Opaque<'a>, Failed> {
        self.arg(index).as_opaque_of(class).ok_or_else(|| self.cx.no_such_overload())
    }

    /// A string value holding a copy of `text`, counted against the memory limit.
    #[inline]
    pub fn new_string(&mut self, text: &str) -> Result<Value<'a>, Failed> {
        self.reserve(text.len())?;
        Ok(self.arena().string(text))
    }

    /// Fails as cel-go's guards do: "no such overload: function(type, type)".
    #[cold]
    pub fn mismatch(&mut self, function: &str) -> Failed {
        let types: Vec<&str> = self.args.iter().map(|arg| arg.type_name()).collect();
        self.cx.fail(format_args!("no such overload: {function}({})", types.join(", ")))
    }
}
