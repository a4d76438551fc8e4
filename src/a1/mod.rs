//! A1: how the operator's policies and models reach the xApp.
//!
//! [`Policies`] keeps those of one type, and its [`PolicyType`] gives them their meaning.
//! [`router`] serves them as A1-P v2.

mod model;
mod origin;
mod policies;
mod problem;
mod server;
mod spectrum;
mod token;

pub use model::{Deployed, ModelPolicy, Models};
pub use origin::{Origin, client};
pub use policies::{A1Error, Policies, PolicyType, Put, Status, Terms};
pub use problem::Problem;
pub use server::router;
pub use spectrum::Spectrum;
pub use token::read_token;
