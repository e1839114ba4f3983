//! The kcel command line.
