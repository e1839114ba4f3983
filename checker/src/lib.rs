//! Internal to kcel: the type checker and cost estimator.
