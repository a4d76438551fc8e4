//! The xApp's settings. `docs/configuration.md` lists them.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::time::Duration;

use ipnet::IpNet;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::a1::{Origin, read_token};
use crate::charting::Memories;
use crate::e2::transport::Endpoint;
use crate::e2::{NodeId, Plmn, RicId};
use crate::policy::Policy;
use crate::radio::Problems;

/// All that an xApp is started with.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs, reason = "each type has its own")]
pub struct Config {
    pub e2: E2Config,
    pub http: HttpConfig,
    pub grpc: GrpcConfig,
    pub charting: ChartingConfig,
    /// Where a model that is deployed over A1 may be fetched from.
    pub model_origins: Vec<Origin>,
    /// The policy beneath those sent over A1.
    pub policy: Policy,
}

/// Where E2 nodes connect, and who we tell them we are.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct E2Config {
    /// `tcp://` or `sctp://`, and an address.
    pub listen: Endpoint,
    /// The peers that may connect. Empty means this host alone.
    pub allow: Vec<Network>,
    /// The PLMN in our Global RIC ID.
    pub plmn: Plmn,
    /// The 20-bit number in our Global RIC ID.
    pub ric_id: u32,
}

/// Where A1, the health checks, the metrics and the status page are served.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HttpConfig {
    /// The address.
    #[serde(deserialize_with = "address")]
    pub listen: SocketAddr,
    /// A file with the bearer token that A1 and the status page then require.
    pub token_file: Option<PathBuf>,
}

/// Where gRPC is served.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GrpcConfig {
    /// The address.
    #[serde(deserialize_with = "address")]
    pub listen: SocketAddr,
}

/// How CSI is collected.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ChartingConfig {
    /// How often each UE's CSI is asked for; 0 asks for none.
    pub csi_period_ms: u64,
    /// Samples in each core memory.
    pub capacity: usize,
    /// The cap on all core memories together, in MiB.
    pub max_mib: usize,
}

/// One address, or a block of them in CIDR form.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Network(IpNet);

impl TryFrom<String> for Network {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let parsed = text
            .parse()
            .or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
        parsed
            .map(Self)
            .map_err(|_| format!("{text:?} is neither an address nor a block such as 10.0.2.0/24"))
    }
}

impl Default for E2Config {
    fn default() -> Self {
        Self {
            listen: "tcp://127.0.0.1:36421"
                .parse()
                .expect("a well-formed endpoint"),
            allow: Vec::new(),
            plmn: "00101".parse().expect("the test network's PLMN"),
            ric_id: 1,
        }
    }
}

impl Default for HttpConfig {
    fn default() -> Self {
        Self {
            listen: (Ipv4Addr::LOCALHOST, 8080).into(),
            token_file: None,
        }
    }
}

impl Default for GrpcConfig {
    fn default() -> Self {
        Self {
            listen: (Ipv4Addr::LOCALHOST, 50051).into(),
        }
    }
}

impl Default for ChartingConfig {
    fn default() -> Self {
        Self {
            csi_period_ms: 100,
            capacity: 1000,
            max_mib: 256,
        }
    }
}

impl E2Config {
    pub(super) fn ric(&self) -> RicId {
        RicId {
            plmn: self.plmn,
            id: self.ric_id,
        }
    }

    pub(super) fn admits(&self, peer: IpAddr) -> bool {
        let peer = peer.to_canonical();
        peer.is_loopback()
            || self
                .allow
                .iter()
                .any(|Network(network)| network.contains(&peer))
    }
}

impl ChartingConfig {
    pub(super) fn csi_period(&self) -> Option<Duration> {
        (self.csi_period_ms > 0).then(|| Duration::from_millis(self.csi_period_ms))
    }

    pub(super) fn memories(&self) -> Memories<NodeId> {
        Memories::new(self.capacity, self.max_mib << 20)
    }
}

/// A [`Config`] that exposes nothing, and whose token has been read.
pub struct Checked {
    /// The settings.
    pub(crate) config: Config,
    pub(super) token: Option<String>,
}

impl Config {
    /// Finds every setting that is out of range, or that would expose control of the RAN.
    pub async fn check(self) -> Result<Checked, Problems> {
        let Self {
            e2, http, charting, ..
        } = &self;
        let mut problems = Problems::default();
        let address = problems.check("e2.listen", e2.listen.resolve().await);
        if address.is_some_and(|address| !address.ip().is_loopback()) {
            problems.require(
                e2.listen.is_sctp(),
                "e2.listen: E2 over TCP is not authenticated, so it listens on loopback only; use sctp:// with e2.allow, or a tunnel",
            );
            problems.require(
                !e2.listen.is_sctp() || !e2.allow.is_empty(),
                "e2.allow: list the nodes' addresses, since e2.listen is not on loopback",
            );
        }
        problems.require(e2.ric_id < 1 << 20, "e2.ric_id: expected 0 to 1048575");
        problems.require(
            http.listen.ip().is_loopback() || http.token_file.is_some(),
            "http.token_file: A1 can move the cell, so it needs a token when http.listen is not on loopback",
        );
        let token = http
            .token_file
            .as_deref()
            .and_then(|path| problems.check("http.token_file", read_token(path)));
        problems.require(
            matches!(charting.csi_period_ms, 0 | 5..=60_000),
            "charting.csi_period_ms: expected 0, or 5 to 60000",
        );
        problems.require(
            (2..=100_000).contains(&charting.capacity),
            "charting.capacity: expected 2 to 100000",
        );
        problems.require(
            (1..=1 << 20).contains(&charting.max_mib),
            "charting.max_mib: expected 1 to 1048576",
        );
        problems.or(Checked {
            config: self,
            token,
        })
    }
}

/// Reads an address whose host may be a name, such as `localhost`.
fn address<'de, D: Deserializer<'de>>(deserializer: D) -> Result<SocketAddr, D::Error> {
    let text = String::deserialize(deserializer)?;
    let found = text.to_socket_addrs().ok().and_then(Iterator::min);
    found.ok_or_else(|| {
        D::Error::custom(format!(
            "expected a known host and a port, such as 127.0.0.1:8080, found {text:?}"
        ))
    })
}
