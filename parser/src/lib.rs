//! Internal to kcel: the CEL parser.
