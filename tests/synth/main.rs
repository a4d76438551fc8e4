//! Signals, recordings and the core memory, against oracles that share no code with them.

#![allow(clippy::unwrap_used)]

#[path = "../common/mod.rs"]
mod common;

mod charting;
mod faults;
mod lte;
mod measure;
mod nr;
mod sigmf;
mod variety;
mod wifi;
