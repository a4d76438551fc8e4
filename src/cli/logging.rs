//! Logs on stderr, as text or as one JSON object a line.

use std::io::{IsTerminal, stderr};

use serde::Deserialize;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// The `[log]` section.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LogConfig {
    level: Verbosity,
    format: Format,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Format {
    #[default]
    Text,
    Json,
}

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
