//! An O-RAN near-RT RIC xApp that keeps a cell in shared spectrum on the best channel.
//!
//! Modules stand in rows, and each uses only the rows above its own. `docs/architecture.md`
//! follows one capture through them.

// Row 1: vocabulary and arithmetic.
pub mod nn;
pub mod radio;

// Row 2: one domain each.
pub mod charting;
pub mod e2;
pub mod formats;
pub mod policy;
pub mod spectrum;
pub mod store;
pub mod synth;

// Row 3: state machines and services.
pub mod a1;
pub mod agent;
pub mod control;

// Row 4: programs.
pub mod trainer;
pub mod xapp;

// Row 5: the command line.
pub mod cli;
