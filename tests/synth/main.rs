//! Signals, recordings and the core memory, against oracles that share no code with them.

#![allow(clippy::unwrap_used)]

mod sigmf;
