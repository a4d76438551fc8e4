//! `charm agent`: an E2 node beside the DU. Its back end is the simulator.

use std::path::PathBuf;

use serde::Deserialize;
use tokio::time::Instant;
use tracing::info;

use super::runtime;
use super::settings::{Flags, Shorthand, unless};
use crate::agent::sim::{Scenario, Simulator};
use crate::agent::{Agent, serve};
use crate::e2::transport::Endpoint;
use crate::e2::{NodeId, Plmn};
use crate::radio::Problems;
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
#[derive(Deserialize)]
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
    /// The scenario, and an agent that plays it.
    pub fn build(&self, problems: &mut Problems) -> Option<(Scenario, Agent<Simulator>)> {
        let id = problems.check("agent.enb_id", NodeId::enb(self.plmn, self.enb_id));
        let key = format!("scenario {}", self.scenario.display());
        let scenario = problems.check(&key, Scenario::load(&self.scenario))?;
        let simulator = problems.check(&key, Simulator::new(scenario.clone(), self.seed))?;
        Some((scenario, problems.check(&key, Agent::new(id?, simulator))?))
    }
}

impl Scene {
    pub fn shorthands(self) -> Vec<Shorthand<'static>> {
        vec![
            ("--scenario", "agent.scenario", self.scenario),
            ("--seed", "agent.seed", self.seed),
        ]
    }
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let mut shorthands = args.scene.shorthands();
    shorthands.push(("--connect", "agent.connect", args.connect));
    let (settings, mut problems) = args.flags.load(&[], &shorthands)?;
    let config = settings.agent;
    let built = config.build(&mut problems);
    let (_, mut agent) = unless(problems, built)?;
    info!(scenario = %config.scenario.display(), "The simulated DU is on the air.");
    runtime::until_signalled(async |stop| {
        Ok(serve(&mut agent, &config.connect, Instant::now(), &stop).await?)
    })
}
