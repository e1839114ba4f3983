//! Internal to kcel: YAML and JSON as kubectl reads them.
