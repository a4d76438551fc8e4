//! Where to listen or connect, and over what.

use std::fmt;
use std::io;
use std::net::{Ipv6Addr, SocketAddr};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Error;

/// Where srsRAN looks for its RIC.
const DEFAULT_PORT: u16 = 36421;

/// `tcp://host:port` or `sctp://host:port`. The port is 36421 if none is given.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Endpoint {
    sctp: bool,
    host: String,
    port: u16,
}

/// Text that is no [`Endpoint`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{text:?} is not an E2 endpoint: {problem}, as in tcp://127.0.0.1:36421 or sctp://[::1]")]
pub struct EndpointError {
    text: String,
    problem: &'static str,
}

impl Endpoint {
    /// Whether it is SCTP and not TCP.
    pub fn is_sctp(&self) -> bool {
        self.sctp
    }

    /// The host's first address: the one that a listener binds.
    pub async fn resolve(&self) -> Result<SocketAddr, Error> {
        let first = self.addresses().await?.first().copied();
        first.ok_or_else(|| Error::Resolve(self.clone(), io::ErrorKind::NotFound.into()))
    }

    pub(super) async fn addresses(&self) -> Result<Vec<SocketAddr>, Error> {
        let found = tokio::net::lookup_host((self.host.as_str(), self.port)).await;
        found
            .map(Vec::from_iter)
            .map_err(|error| Error::Resolve(self.clone(), error))
    }

    /// The same transport at another address.
    pub(super) fn at(&self, address: SocketAddr) -> Self {
        Self {
            sctp: self.sctp,
            host: address.ip().to_string(),
            port: address.port(),
        }
    }
}

impl FromStr for Endpoint {
    type Err = EndpointError;

    fn from_str(text: &str) -> Result<Self, EndpointError> {
        let error = |problem| EndpointError {
            text: text.to_owned(),
            problem,
        };
        let lower = text.trim().to_ascii_lowercase();
        let (sctp, authority) = match lower.split_once("://") {
            Some(("tcp", rest)) => (false, rest.trim_end_matches('/')),
            Some(("sctp", rest)) => (true, rest.trim_end_matches('/')),
            _ => return Err(error("it must begin with tcp:// or sctp://")),
        };
        let (host, port) = match authority.rsplit_once(':') {
            Some((host, port)) if !authority.ends_with(']') => (host, port.parse().ok()),
            _ => (authority, Some(DEFAULT_PORT)),
        };
        let in_name = |c: char| c.is_ascii_alphanumeric() || "-._".contains(c);
        let host = match host
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'))
        {
            Some(address) if address.parse::<Ipv6Addr>().is_ok() => address,
            None if !host.is_empty() && host.chars().all(in_name) => host,
            _ => {
                return Err(error(
                    "it needs a host name or an address, IPv6 in brackets",
                ));
            }
        };
        let port = port.ok_or_else(|| error("the port must be a number up to 65535"))?;
        Ok(Self {
            sctp,
            host: host.to_owned(),
            port,
        })
    }
}

impl TryFrom<String> for Endpoint {
    type Error = EndpointError;

    fn try_from(text: String) -> Result<Self, EndpointError> {
        text.parse()
    }
}

impl From<Endpoint> for String {
    fn from(endpoint: Endpoint) -> Self {
        endpoint.to_string()
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { sctp, host, port } = self;
        let scheme = if *sctp { "sctp" } else { "tcp" };
        if host.contains(':') {
            write!(f, "{scheme}://[{host}]:{port}")
        } else {
            write!(f, "{scheme}://{host}:{port}")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn endpoints_are_read_as_people_write_them() {
        for (text, meant) in [
            ("tcp://127.0.0.1:1", "tcp://127.0.0.1:1"),
            (" SCTP://Ric.Example/\r\n", "sctp://ric.example:36421"),
            ("sctp://[::1]", "sctp://[::1]:36421"),
            ("tcp://[::]:0", "tcp://[::]:0"),
        ] {
            assert_eq!(
                text.parse().map(|e: Endpoint| e.to_string()),
                Ok(meant.into())
            );
        }
    }

    #[test]
    fn a_bad_endpoint_is_told_what_it_lacks() {
        for (text, word) in [
            ("127.0.0.1:36421", "begin"),
            ("udp://ric", "begin"),
            ("tcp://", "host"),
            ("tcp://:36421", "host"),
            ("tcp://::1", "brackets"),
            ("tcp://ric:65536", "port"),
            ("tcp://ric:1/path", "port"),
        ] {
            let problem = text.parse::<Endpoint>().map_err(|error| error.problem);
            assert!(
                problem.is_err_and(|problem| problem.contains(word)),
                "{text}"
            );
        }
    }
}
