//! A1: how the operator's policies reach the xApp.
//!
//! [`Policies`] holds them and works out the one in force; [`router`] serves it as A1-P v2.

mod policies;
mod problem;
mod server;

pub use policies::{A1Error, Policies, Put, SPECTRUM_TYPE, Status};
pub use problem::Problem;
pub use server::router;
