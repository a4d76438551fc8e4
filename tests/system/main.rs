//! The whole loop: in virtual time, and as processes over real sockets.

#![allow(clippy::unwrap_used, reason = "a failed unwrap fails the test")]

#[path = "../common/mod.rs"]
mod common;

mod a1;
mod configuration;
mod faults;
mod live;
mod models;
mod policies;
mod process;
mod scenarios;
mod scene;
mod sensing;
mod spy;
