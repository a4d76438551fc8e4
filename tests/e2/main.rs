//! The E2 layer from outside: real peers' PDUs, two ends in virtual time, sockets and oracles.

#![allow(clippy::unwrap_used)]

#[path = "../common/mod.rs"]
mod common;

mod association;
mod captures;
mod chunks;
mod cli;
mod damage;
mod faults;
mod oracle_e2ap;
mod oracle_service_model;
mod sent;
mod service_model;
mod transport;

// What the tests above share.
mod pair;
mod python;
mod samples;
mod wire;
