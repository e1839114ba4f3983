//! Internal to kcel: admission policies and reviews.
