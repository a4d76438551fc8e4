//! The servers that the xApp may fetch from, and the HTTP client that it fetches with.

use std::fmt;
use std::time::Duration;

use serde::Deserialize;
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};

/// The longest that one request may take, a download included.
const TIMEOUT: Duration = Duration::from_secs(60);

/// A scheme, a host and a port.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Origin {
    scheme: String,
    host: String,
    port: u16,
}

impl Origin {
    /// The origin of `url`.
    pub fn of(url: &str) -> Result<Self, String> {
        let malformed =
            || "expected a URL such as https://models.example.com, without a user name".to_owned();
        let uri: Uri = url.parse().map_err(|_| malformed())?;
        let (scheme, usual_port) = match uri.scheme_str() {
            Some("http") => ("http", 80),
            Some("https") => ("https", 443),
            _ => return Err(malformed()),
        };
        let authority = uri
            .authority()
            .filter(|authority| !authority.as_str().contains('@'))
            .ok_or_else(malformed)?;
        Ok(Self {
            scheme: scheme.to_owned(),
            host: authority.host().to_lowercase(),
            port: authority.port_u16().unwrap_or(usual_port),
        })
    }
}

impl TryFrom<String> for Origin {
    type Error = String;

    /// Refuses a path, which would look like a limit and be none.
    fn try_from(text: String) -> Result<Self, String> {
        let origin = Self::of(&text)?;
        let has_path = text.trim_end_matches('/').matches('/').count() > 2;
        if has_path {
            Err(format!("expected no path, as in {origin}"))
        } else {
            Ok(origin)
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}://{}:{}", self.scheme, self.host, self.port)
    }
}

/// A client that goes only where it is sent: it follows no redirect, and uses no proxy. It trusts
/// the system's certificate authorities. Any HTTP status counts as an answer.
pub fn client() -> ureq::Agent {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .build();
    let config = ureq::Agent::config_builder()
        .tls_config(tls)
        .max_redirects(0)
        .proxy(None);
    config
        .http_status_as_error(false)
        .timeout_global(Some(TIMEOUT))
        .build()
        .new_agent()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_same_scheme_host_and_port_are_the_same_origin() {
        let origin = Origin::try_from("https://Models.example/".to_owned());
        assert_eq!(
            Origin::of("https://models.example:443/a/b.onnx?v=1"),
            origin
        );
        let others = [
            "http://models.example/m",
            "https://models.example:8443/m",
            "https://models.example.other.example/m",
            "https://models.example@other.example/m",
            "file:///m",
            "models.example",
        ];
        for url in others {
            assert_ne!(Origin::of(url), origin, "{url}");
        }
        assert!(Origin::try_from("https://models.example/only-here".to_owned()).is_err());
    }
}
