//! Benchmarks of kcel beside its peers.
