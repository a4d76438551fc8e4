//! The xApp as a program: in real time over sockets ([`Xapp`]), or in virtual time against an
//! agent in the same process ([`Rehearsal`]). Both drive the same [`Ric`].

mod config;
mod control_loop;
mod http;
mod metrics;
mod peers;
mod rehearsal;
mod ric;
mod start;
mod workers;

pub use config::{ChartingConfig, Checked, Config, E2Config, GrpcConfig, HttpConfig, Network};
pub use control_loop::News;
pub use metrics::Metrics;
pub use rehearsal::{Direction, Rehearsal};
pub use ric::{Output, PeerId, Ric};
pub use start::{StartError, Xapp};
