//! Internal to kcel: the function libraries.
