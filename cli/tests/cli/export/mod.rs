//! `kcel export`.

#[cfg(feature = "cluster-tests")]
mod cluster;
mod command;
mod verdicts;
mod volumes;
mod writes;
