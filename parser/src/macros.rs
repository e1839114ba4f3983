//! The macros, and the flags that turn them on.

use std::ops::{BitOr, BitOrAssign, RangeInclusive};

/// A set of macros and optional syntax. Combine them with `|`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Syntax(u16);

impl Syntax {
    pub const NONE: Self = Self(0);
    /// `has`, `all`, `exists`, `exists_one`, `map` and `filter`.
    pub const STANDARD: Self = Self(1);
    /// `a.?b`, `a[?k]`, `[?x]`, `{?k: x}`, `optMap` and `optFlatMap`.
    pub const OPTIONAL: Self = Self(1 << 1);
    /// The quantifiers with two variables, `transformList`, `transformMap` and `transformMapEntry`.
    pub const TWO_VARIABLE: Self = Self(1 << 2);
    pub const SORT_BY: Self = Self(1 << 3);
    /// `cel.bind`.
    pub const BIND: Self = Self(1 << 4);
    /// `math.greatest` and `math.least`.
    pub const MATH: Self = Self(1 << 5);
    /// ``a.`b-c` ``.
    pub const BACKQUOTES: Self = Self(1 << 6);
    /// `isUniqueBy`, `duplicatesBy` and `duplicateIndexesBy`.
    pub const DUPLICATES: Self = Self(1 << 7);
    /// `cel.block`, `cel.index` and `cel.iterVar`.
    pub const BLOCK: Self = Self(1 << 8);
    /// `proto.getExt` and `proto.hasExt`.
    pub const PROTO: Self = Self(1 << 9);
    /// All of the above.
    pub const ALL: Self = Self(0x3FF);
    /// `'\ud800'` is U+FFFD, as it was before cel-go 0.23.
    pub const LONE_SURROGATES: Self = Self(1 << 10);

    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOr for Syntax {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.union(other)
    }
}

impl BitOrAssign for Syntax {
    fn bitor_assign(&mut self, other: Self) {
        *self = self.union(other);
    }
}

/// One way to call a macro.
pub type Macro = &'static MacroDefinition;

#[derive(Debug, PartialEq, Eq)]
pub struct MacroDefinition {
    pub name: &'static str,
    pub receiver: Receiver,
    /// The flag that turns it on.
    pub syntax: Syntax,
    /// How it is written, for help and completion.
    pub usage: &'static str,
    /// What it gives, in one line.
    pub help: &'static str,
    pub(crate) arguments: RangeInclusive<usize>,
    pub(crate) expansion: Expansion,
}

/// What stands before the macro's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Receiver {
    None,
    Namespace(&'static str),
    List,
    ListOrMap,
    Optional,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Expansion {
    Has,
    /// A loop, and the number of its variables.
    Loop(crate::Form, usize),
    Bind,
    /// A `Bind` for each item, one inside the other.
    Block,
    /// A variable whose name is the call's own text, so that nothing else can name it.
    Numbered(&'static str),
    /// A selection of the field whose name is the qualified one given.
    Extension {
        test_only: bool,
    },
    OptMap,
    OptFlatMap,
    SortBy,
    /// `list.map(x, key).FUNCTION()`.
    OnKeys(&'static str),
    /// `FUNCTION(a)`, `FUNCTION(a, b)` or `FUNCTION([a, b, c])`.
    Extreme(&'static str),
}

/// Every macro.
#[rustfmt::skip]
pub static MACROS: [MacroDefinition; 27] = {
    use crate::Form::*;
    use crate::operators::{MATH_MAX, MATH_MIN};
    use Expansion::{Extreme, Has, Loop, OnKeys, OptFlatMap, OptMap, SortBy};
    use Receiver::{List, ListOrMap, Namespace, Optional};
    const fn define(
        name: &'static str, receiver: Receiver, arguments: RangeInclusive<usize>,
        syntax: Syntax, expansion: Expansion, usage: &'static str, help: &'static str,
    ) -> MacroDefinition {
        MacroDefinition { name, receiver, syntax, usage, help, arguments, expansion }
    }
    let (standard, two) = (Syntax::STANDARD, Syntax::TWO_VARIABLE);
    [
        define("has", Receiver::None, 1..=1, standard, Has, "has(a.field)",
            "Whether the field or key is present."),
        define("all", ListOrMap, 2..=2, standard, Loop(All, 1), "all(x, test)",
            "Whether the test holds for every item or key."),
        define("exists", ListOrMap, 2..=2, standard, Loop(Exists, 1), "exists(x, test)",
            "Whether the test holds for some item or key."),
        define("exists_one", ListOrMap, 2..=2, standard, Loop(ExistsOne, 1), "exists_one(x, test)",
            "Whether the test holds for exactly one item or key."),
        define("map", ListOrMap, 2..=3, standard, Loop(Map, 1), "map(x, [test,] value)",
            "The list of the value for each item or key that passes the test."),
        define("filter", ListOrMap, 2..=2, standard, Loop(Filter, 1), "filter(x, test)",
            "The list of the items or keys that pass the test."),
        define("optMap", Optional, 2..=2, Syntax::OPTIONAL, OptMap, "optMap(x, value)",
            "An optional of the value, with x as what this optional holds; none if it is empty."),
        define("optFlatMap", Optional, 2..=2, Syntax::OPTIONAL, OptFlatMap, "optFlatMap(x, optional)",
            "The given optional, with x as what this optional holds; none if it is empty."),
        define("all", ListOrMap, 3..=3, two, Loop(All, 2), "all(k, v, test)",
            "Whether the test holds for every index and item, or key and value."),
        define("exists", ListOrMap, 3..=3, two, Loop(Exists, 2), "exists(k, v, test)",
            "Whether the test holds for some index and item, or key and value."),
        define("existsOne", ListOrMap, 3..=3, two, Loop(ExistsOne, 2), "existsOne(k, v, test)",
            "Whether the test holds for exactly one index and item, or key and value."),
        define("exists_one", ListOrMap, 3..=3, two, Loop(ExistsOne, 2), "exists_one(k, v, test)",
            "Another name for existsOne."),
        define("transformList", ListOrMap, 3..=4, two, Loop(TransformList, 2), "transformList(k, v, [test,] item)",
            "A list with an item for each index and item, or key and value, that passes the test."),
        define("transformMap", ListOrMap, 3..=4, two, Loop(TransformMap, 2), "transformMap(k, v, [test,] value)",
            "A map from each index or key that passes the test to the value."),
        define("transformMapEntry", ListOrMap, 3..=4, two, Loop(TransformMapEntry, 2), "transformMapEntry(k, v, [test,] entries)",
            "A map of all the entries given for each index and item, or key and value, that passes the test."),
        define("sortBy", List, 2..=2, Syntax::SORT_BY, SortBy, "sortBy(x, key)",
            "The list in ascending order of the key."),
        define("bind", Namespace("cel"), 3..=3, Syntax::BIND, Expansion::Bind, "cel.bind(x, value, body)",
            "The body, with x as the value, which is evaluated at most once."),
        define("block", Namespace("cel"), 2..=2, Syntax::BLOCK, Expansion::Block, "cel.block([value, ...], body)",
            "The body, in which up to 248 values are known by number. Each is evaluated at most once, and can use those before it."),
        define("index", Namespace("cel"), 1..=1, Syntax::BLOCK, Expansion::Numbered("index"), "cel.index(n)",
            "Value number n of the block, counted from zero."),
        define("iterVar", Namespace("cel"), 2..=2, Syntax::BLOCK, Expansion::Numbered("iterVar"), "cel.iterVar(depth, n)",
            "A name for a loop's variable, made of two numbers."),
        define("greatest", Namespace("math"), 0..=usize::MAX, Syntax::MATH, Extreme(MATH_MAX), "math.greatest(a, ...)",
            "The greatest of some numbers, or of one list of them."),
        define("least", Namespace("math"), 0..=usize::MAX, Syntax::MATH, Extreme(MATH_MIN), "math.least(a, ...)",
            "The least of some numbers, or of one list of them."),
        define("isUniqueBy", List, 2..=2, Syntax::DUPLICATES, OnKeys("isUnique"), "isUniqueBy(x, key)",
            "Whether no two items have the same key."),
        define("duplicatesBy", List, 2..=2, Syntax::DUPLICATES, OnKeys("duplicates"), "duplicatesBy(x, key)",
            "Each key that occurs more than once, in order of first repeat."),
        define("duplicateIndexesBy", List, 2..=2, Syntax::DUPLICATES, OnKeys("duplicateIndexes"), "duplicateIndexesBy(x, key)",
            "The index of every item whose key came before."),
        define("getExt", Namespace("proto"), 2..=2, Syntax::PROTO, Expansion::Extension { test_only: false }, "proto.getExt(message, package.extension)",
            "The value of a message's extension field."),
        define("hasExt", Namespace("proto"), 2..=2, Syntax::PROTO, Expansion::Extension { test_only: true }, "proto.hasExt(message, package.extension)",
            "Whether a message's extension field is set."),
    ]
};

impl MacroDefinition {
    /// Whether it can be called with so many arguments.
    pub fn takes(&self, arguments: usize) -> bool {
        self.arguments.contains(&arguments)
    }

    /// The macro that `call` spells, whether or not it is turned on.
    pub fn matching(call: &crate::Call) -> Option<Macro> {
        MACROS.iter().find(|definition| {
            definition.name == call.function
                && definition.takes(call.args.len())
                && match (definition.receiver, &call.target) {
                    (Receiver::None, target) => target.is_none(),
                    (_, None) => false,
                    (Receiver::Namespace(name), Some(target)) => target.as_ident() == Some(name),
                    (_, Some(_)) => true,
                }
        })
    }
}
