//! Logs on stderr, as text or as one JSON object a line.

use std::io::{IsTerminal, stderr};

use serde::Deserialize;
use tracing::{Level, error, info, warn};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::control::Notice;
use crate::e2::NodeId;
use crate::policy::Candidate;
use crate::radio::{Time, chosen_by_name};

/// The `[log]` section.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LogConfig {
    level: Verbosity,
    format: Format,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(try_from = "String")]
enum Format {
    #[default]
    Text,
    Json,
}

chosen_by_name!(Format: [Self::Text, Self::Json]);

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
struct Verbosity(Level);

impl Default for Verbosity {
    fn default() -> Self {
        Self(Level::INFO)
    }
}

impl TryFrom<String> for Verbosity {
    type Error = String;

    fn try_from(word: String) -> Result<Self, String> {
        word.parse()
            .map(Self)
            .map_err(|_| format!("expected error, warn, info, debug or trace, found {word:?}"))
    }
}

impl LogConfig {
    /// Installs the logger of the process.
    pub fn start(self) {
        let Verbosity(level) = self.level;
        // Libraries may log what passes through them, such as an Authorization header.
        let ours = Targets::new()
            .with_target("charm", level)
            .with_default(level.min(Level::WARN));
        let layer = tracing_subscriber::fmt::layer()
            .with_writer(stderr)
            .with_target(false);
        let layer = match self.format {
            Format::Text => layer.with_ansi(stderr().is_terminal()).boxed(),
            Format::Json => layer.json().flatten_event(true).boxed(),
        };
        tracing_subscriber::registry().with(ours).with(layer).init();
    }
}

/// Logs a notice, about `node` if there may be several, and with its time if that is virtual.
pub fn notice(notice: &Notice, node: Option<&NodeId>, at: Option<Time>) {
    let (node, at_s) = (node.map(tracing::field::display), at.map(Time::seconds));
    if let Notice::Decided(decision) = notice {
        let entry = |Candidate { channel, evidence }: &Candidate| {
            format!("{}={}", channel.mhz(), evidence.class.name())
        };
        let candidates = decision
            .candidates
            .iter()
            .map(entry)
            .collect::<Vec<_>>()
            .join(",");
        let (from_mhz, to_mhz) = (
            decision.from.channel.mhz(),
            decision.plan.settings.channel.mhz(),
        );
        return info!(
            node,
            at_s,
            from_mhz,
            to_mhz,
            dry_run = decision.dry_run,
            candidates,
            "{notice}"
        );
    }
    match notice.level() {
        Level::ERROR => error!(node, at_s, "{notice}"),
        Level::WARN => warn!(node, at_s, "{notice}"),
        _ => info!(node, at_s, "{notice}"),
    }
}
