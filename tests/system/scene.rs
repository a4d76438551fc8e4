//! Builds a loop in virtual time from a few lines of scenario.

use std::path::Path;
use std::time::Duration;

use charm::agent::sim::{Scenario, Simulator};
use charm::agent::{Agent, Backend};
use charm::control::{Fault, Notice};
use charm::e2::NodeId;
use charm::policy::Policy;
use charm::radio::{Cell, Class, Coexistence, Time};
use charm::spectrum::Model;
use charm::xapp::{Config, Rehearsal};

pub type Loop = Rehearsal<Simulator>;

/// Our cell starts on the first of the paper's four channels.
pub const BAND: &str =
    "duration_s = 600\nchannels_mhz = [5180, 5200, 5220, 5240]\nserving_mhz = 5180\n";

pub fn at(seconds: f64) -> Time {
    Time(Duration::from_secs_f64(seconds))
}

/// An `[[emitter]]` table. `rest` holds further keys, separated by semicolons.
pub fn emitter(mhz: u32, kind: &str, rest: &str) -> String {
    format!(
        "[[emitter]]\nchannel_mhz = {mhz}\nkind = '{kind}'\n{}\n",
        rest.replace(';', "\n")
    )
}

pub fn policy(json: &str) -> Policy {
    Policy::default()
        .with(&serde_json::from_str(json).unwrap())
        .unwrap()
}

pub fn scenario(tables: &[String]) -> Scenario {
    Scenario::parse(&format!("{BAND}{}", tables.concat()), Path::new("")).unwrap()
}

pub fn connect<B: Backend>(config: Config, backend: B) -> Rehearsal<B> {
    let id = NodeId::enb(config.e2.plmn, 1).unwrap();
    Rehearsal::new(config, Model::shipped(), Agent::new(id, backend).unwrap())
}

pub fn play(scenario: Scenario, seed: u64) -> Loop {
    let config = Config {
        policy: scenario.policy.clone(),
        ..Config::default()
    };
    connect(config, Simulator::new(scenario, seed).unwrap())
}

/// Plays [`BAND`] with these tables up to `seconds`.
pub fn run(tables: &[String], seconds: f64) -> Loop {
    let mut rehearsal = play(scenario(tables), 0);
    rehearsal.run_until(at(seconds));
    rehearsal
}

/// Where each handover went.
pub fn moves<B: Backend>(rehearsal: &Rehearsal<B>) -> Vec<(u32, Coexistence)> {
    rehearsal
        .handovers()
        .map(|handover| (handover.to.channel.mhz() as u32, handover.to.coexistence))
        .collect()
}

/// Each class that a channel was found to have, in order.
pub fn classes<B: Backend>(rehearsal: &Rehearsal<B>, mhz: u32) -> Vec<Option<Class>> {
    let heard = rehearsal
        .notices()
        .iter()
        .filter_map(|(_, notice)| match *notice {
            Notice::Heard { channel, class, .. } if channel.mhz() == f64::from(mhz) => Some(class),
            _ => None,
        });
    heard.collect()
}

pub fn faults<B: Backend>(rehearsal: &Rehearsal<B>) -> Vec<Fault> {
    let faults = rehearsal
        .notices()
        .iter()
        .filter_map(|(_, notice)| match notice {
            Notice::Fault(fault) => Some(fault.clone()),
            _ => None,
        });
    faults.collect()
}

/// The serving cell, which must have every UE and be the only one on the air.
pub fn settled<B: Backend>(rehearsal: &Rehearsal<B>) -> Cell {
    let state = rehearsal.backend().state();
    let serving = *state.serving().unwrap();
    assert!(serving.transmitting, "{state:?}");
    assert!(
        state
            .cells
            .iter()
            .all(|cell| *cell == serving || (cell.ues == 0 && !cell.transmitting)),
        "{state:?}"
    );
    serving
}
