//! `charm agent`: an E2 node beside the DU. Its back end is the simulator.

use std::path::PathBuf;

use anyhow::Context;
use serde::Deserialize;
use tokio::time::Instant;
use tracing::info;

use super::runtime;
use super::settings::{Flags, refuse};
use crate::agent::sim::{Scenario, Simulator};
use crate::agent::{Agent, serve};
use crate::e2::transport::Endpoint;
use crate::e2::{NodeId, Plmn};
use crate::xapp::E2Config;

/// Run an E2 node with a simulated DU behind it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  charm agent
  charm agent --connect sctp://127.0.0.1:36421 --scenario paper-a
  charm agent --scenario site.toml --set agent.enb_id=2")]
pub struct Args {
    /// The RIC's E2 address [default: tcp://127.0.0.1:36421]
    #[arg(long, value_name = "URL")]
    connect: Option<String>,
    #[command(flatten)]
    scene: Scene,
    #[command(flatten)]
    flags: Flags,
}

/// The flags that choose what the simulator plays.
#[derive(clap::Args)]
pub struct Scene {
    /// tour, paper-a, paper-b, steady, or a TOML file [default: tour]
    #[arg(long, value_name = "NAME|FILE")]
    pub scenario: Option<String>,
    /// The seed of the simulated air [default: 0]
    #[arg(long, value_name = "N")]
    pub seed: Option<String>,
}

/// The `[agent]` section.
#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AgentConfig {
    connect: Endpoint,
    plmn: Plmn,
    enb_id: u32,
    scenario: PathBuf,
    seed: u64,
}

impl Default for AgentConfig {
    fn default() -> Self {
        let E2Config { listen, plmn, .. } = E2Config::default();
        Self {
            connect: listen,
            plmn,
            enb_id: 1,
            scenario: "tour".into(),
            seed: 0,
        }
    }
}

impl AgentConfig {
    pub fn scenario(&self) -> anyhow::Result<Scenario> {
        Scenario::load(&self.scenario)
            .with_context(|| format!("cannot use the scenario {}", self.scenario.display()))
    }

    pub fn agent(&self, scenario: Scenario) -> anyhow::Result<Agent<Simulator>> {
        let id = NodeId::enb(self.plmn, self.enb_id).context("agent.enb_id")?;
        Agent::new(id, Simulator::new(scenario, self.seed)?).context("E2 cannot describe this node")
    }
}

impl Scene {
    pub fn shorthands(self) -> Vec<super::settings::Shorthand<'static>> {
        vec![
            ("--scenario", "agent.scenario", self.scenario),
            ("--seed", "agent.seed", self.seed),
        ]
    }
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let mut shorthands = args.scene.shorthands();
    shorthands.push(("--connect", "agent.connect", args.connect));
    let (settings, problems) = args.flags.load(&[], &shorthands)?;
    refuse(&problems)?;
    let config = settings.agent;
    let mut agent = config.agent(config.scenario()?)?;
    info!(scenario = %config.scenario.display(), "The simulated DU is on the air.");
    runtime::until_signalled(async |stop| {
        Ok(serve(&mut agent, &config.connect, Instant::now(), &stop).await?)
    })
}
