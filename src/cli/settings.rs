//! The configuration that `charm run`, `charm agent` and `charm demo` share.

use std::path::PathBuf;

use anyhow::{Context, anyhow, ensure};
use serde::Deserialize;
use tracing::warn;

use super::agent::AgentConfig;
use super::layers::Layers;
use super::logging::LogConfig;
use crate::a1::Origin;
use crate::policy::SpectrumPolicy;
use crate::radio::Problems;
use crate::xapp::{ChartingConfig, E2Config, GrpcConfig, HttpConfig};

/// The flags that reach any setting.
#[derive(clap::Args)]
#[command(
    next_help_heading = "Configuration (a flag overrides CHARM_SECTION__KEY, which overrides the file)"
)]
pub struct Flags {
    /// A TOML file of settings
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Any one setting, such as policy.ranking=clear,lte,wifi
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    set: Vec<(String, String)>,
    /// text or json
    #[arg(long, value_name = "FORMAT")]
    log_format: Option<String>,
    /// error, warn, info, debug or trace
    #[arg(long, value_name = "LEVEL")]
    log_level: Option<String>,
}

/// Every section. One file can serve the xApp and the agent; each reads its own sections.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub e2: E2Config,
    pub http: HttpConfig,
    pub grpc: GrpcConfig,
    pub store: StoreConfig,
    pub spectrum: SpectrumConfig,
    pub charting: ChartingConfig,
    pub policy: SpectrumPolicy,
    pub agent: AgentConfig,
    pub log: LogConfig,
}

/// Where state is kept.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StoreConfig {
    path: Option<PathBuf>,
}

impl StoreConfig {
    /// The folder, in a form that does not depend on where charm is started.
    pub fn folder(&self) -> anyhow::Result<PathBuf> {
        let default = || Some(dirs::state_dir()?.join("charm"));
        let folder = self
            .path
            .clone()
            .or_else(default)
            .context("there is no home folder, so name one")?;
        ensure!(
            !folder.starts_with("~"),
            "charm does not expand ~, so write the folder out"
        );
        Ok(std::path::absolute(folder)?)
    }
}

/// How windows are classified.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SpectrumConfig {
    /// An ONNX model to use in place of the shipped one.
    pub model: Option<PathBuf>,
    /// Where a model that is deployed over A1 may be fetched from.
    pub model_origins: Vec<Origin>,
}

/// A flag that stands for one setting: its name, the setting's key, and its value if given.
pub type Shorthand<'a> = (&'a str, &'a str, Option<String>);

impl Flags {
    /// Reads the layers over a command's own `defaults`, and starts logging. Returns the settings
    /// that are right, and what is wrong with the others.
    pub fn load(
        self,
        defaults: &[(&str, &str)],
        shorthands: &[Shorthand],
    ) -> anyhow::Result<(Settings, Problems)> {
        let mut layers = Layers::default();
        for (key, text) in defaults {
            layers.text(key, text, "the defaults");
        }
        if let Some(path) = &self.config {
            layers.file(path)?;
        }
        let lossy = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
        let ignored = layers
            .environment(std::env::vars_os().map(|(name, value)| (lossy(name), lossy(value))));
        for (key, text) in &self.set {
            layers.text(key, text, "--set");
        }
        let logging = [
            ("--log-format", "log.format", self.log_format),
            ("--log-level", "log.level", self.log_level),
        ];
        for (flag, key, text) in logging.iter().chain(shorthands) {
            if let Some(text) = text {
                layers.text(key, text, flag);
            }
        }

        let (settings, problems) = layers.read::<Settings>()?;
        settings.log.start();
        for name in ignored {
            warn!(
                "{name} is not a setting. Settings have two underscores after the section, as in CHARM_E2__LISTEN."
            );
        }
        Ok((settings, problems))
    }
}

/// `value`, which is missing only if there are problems, or else all of them.
pub fn unless<T>(Problems(problems): Problems, value: Option<T>) -> anyhow::Result<T> {
    let count = problems.len();
    value.filter(|_| count == 0).ok_or_else(|| {
        anyhow!(
            "the configuration has {count} problem(s):\n  {}",
            problems.join("\n  ")
        )
    })
}

fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text
        .split_once('=')
        .ok_or("expected KEY=VALUE, such as policy.dry_run=true")?;
    Ok((key.trim().to_owned(), value.trim().to_owned()))
}
