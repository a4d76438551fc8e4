//! The spectrum classifier, its model files, its trainer and their commands.

#![allow(clippy::unwrap_used)]

#[path = "../common/mod.rs"]
mod common;

mod air;
mod cli;
mod model;
mod python;
mod recordings;
mod serving;
mod training;
mod verdicts;
