//! Internal to kcel: types, values and their arena.
