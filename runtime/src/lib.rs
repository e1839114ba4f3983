//! Internal to kcel: the planner, evaluator and cost meter.
