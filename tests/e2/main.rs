//! The E2 layer from outside: real peers' PDUs, two ends in virtual time, sockets and oracles.

#![allow(clippy::unwrap_used)]

mod association;
mod pair;
mod samples;
mod service_model;
