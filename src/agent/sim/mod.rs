//! A simulated DU like the paper's: two LTE cells, UEs, and a sensing radio among other emitters.
//!
//! The [`Scenario`] knows who is on the air. The agent sees only samples, as with a real radio.

mod air;
mod cells;
mod downlink;
mod scenario;
mod ues;

use std::time::Duration;

use rand::SeedableRng;
pub use scenario::{Emitter, Faults, Scenario, ScenarioError, Source};

use self::air::Air;
use self::cells::Cells;
use self::downlink::Downlink;
use self::ues::Ues;
use super::Backend;
use crate::radio::{
    Capabilities, Coexistence, Command, Csi, Frequency, Iq, NodeState, Time, WINDOW_LEN,
};
use crate::synth::Rng;

/// The simulator back end. A scenario and a seed decide everything that it does.
pub struct Simulator {
    scenario: Scenario,
    cells: Cells,
    ues: Ues,
    air: Air,
    downlink: Downlink,
    /// Where the sensing radio is, and since when it has been settled there.
    tuned: (Frequency, Time),
    /// From each time on, the serving cell had this channel and this mode.
    history: Vec<(Time, Frequency, Coexistence)>,
}

impl Simulator {
    /// Builds the scenario's signals, reading its recordings.
    pub fn new(scenario: Scenario, seed: u64) -> Result<Self, ScenarioError> {
        let rng = &mut Rng::seed_from_u64(seed);
        Ok(Self {
            cells: Cells::new(&scenario),
            ues: Ues::new(scenario.ues, rng),
            downlink: Downlink::new(scenario.own_cell_snr_db, rng),
            air: Air::new(&scenario.emitters, rng)?,
            tuned: (scenario.serving_mhz, Time::ZERO),
            history: vec![(Time::ZERO, scenario.serving_mhz, Coexistence::None)],
            scenario,
        })
    }

    /// The time up to `end` in which the serving cell shared its channel with an emitter that it
    /// was not making room for. This is ground truth, which the xApp never sees.
    pub fn interfered(&self, end: Time) -> Duration {
        let emitters = &self.scenario.emitters;
        let switches = emitters
            .iter()
            .flat_map(|emitter| [Some(emitter.start), emitter.stop])
            .flatten();
        let mut edges: Vec<_> = self
            .history
            .iter()
            .map(|&(time, ..)| time)
            .chain(switches)
            .filter(|&time| time < end)
            .collect();
        edges.push(end);
        edges.sort();

        let is_interfered = |time: Time| {
            let (_, channel, mode) =
                self.history[self.history.partition_point(|&(from, ..)| from <= time) - 1];
            emitters
                .iter()
                .any(|emitter| emitter.is_on(channel, time) && !emitter.is_spared_by(mode))
        };
        edges
            .array_windows()
            .filter(|&&[from, _]| is_interfered(from))
            .map(|&[from, to]| to - from)
            .sum()
    }
}

impl Backend for Simulator {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            simulated: true,
            channels: self.scenario.channels_mhz.clone(),
            sensing_retune: Some(self.scenario.retune),
            csi: true,
            retune: true,
            mute: true,
            handover: true,
            coexistence: vec![Coexistence::Wifi, Coexistence::Lte],
            tx_gain: cells::GAIN,
            bandwidths: cells::BANDWIDTHS.into(),
        }
    }

    fn state(&self) -> NodeState {
        self.cells.state().clone()
    }

    fn start(&mut self, now: Time, command: Command) {
        self.cells.start(now, command);
    }

    fn advance(&mut self, now: Time) -> Option<Result<(), String>> {
        let result = self.cells.advance(now)?;
        let serving = self
            .cells
            .state()
            .serving()
            .expect("a simulated node always has a serving cell");
        self.history
            .push((now, serving.settings.channel, serving.settings.coexistence));
        Some(result)
    }

    fn poll_timeout(&self) -> Option<Time> {
        self.cells.deadline()
    }

    fn csi(&mut self, now: Time) -> Vec<Csi> {
        self.ues.csi(now, self.cells.state())
    }

    fn tune(&mut self, now: Time, channel: Frequency) -> Time {
        if channel != self.tuned.0 {
            self.tuned = (channel, now + self.scenario.retune);
        }
        self.tuned.1.max(now)
    }

    fn read(&mut self, start: Time, window: &mut [Iq; WINDOW_LEN]) {
        let (channel, _) = self.tuned;
        self.air
            .hear(&self.scenario.emitters, channel, start, window);
        if let Some(cell) = self.cells.state().on_air(channel) {
            self.downlink.add(cell, &self.ues, start, window);
        }
    }
}
