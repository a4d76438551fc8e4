//! The paper's networks: their files, their training, and their verdicts.

#![allow(clippy::unwrap_used)]

#[path = "../common/mod.rs"]
mod common;
mod files;
mod models;
#[path = "../scu/python.rs"]
mod python;
mod task;
mod training;
