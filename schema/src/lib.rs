//! Internal to kcel: OpenAPI schemas, CRDs and rule sets.
