//! A back end that lets tests watch the simulator, and spoil it.

use std::time::Duration;

use charm::agent::Backend;
use charm::agent::sim::Simulator;
use charm::radio::{
    Capabilities, Command, Csi, Frequency, Iq, NodeState, Pci, Technology, Time, WINDOW_LEN,
};

use crate::scene::scenario;

/// Logs the windows that are heard and the commands that are started.
pub struct Spy {
    pub simulator: Simulator,
    pub channel: Frequency,
    pub heard: Vec<(Time, Frequency)>,
    pub commands: Vec<Command>,
    pub real: bool,
    /// It reports other PCIs than those on the air.
    pub misconfigured: bool,
    /// From this time on, the radio never settles on this channel.
    pub deaf: Option<(Time, Frequency)>,
}

impl Spy {
    pub fn new(tables: &[String]) -> Self {
        let simulator = Simulator::new(scenario(tables), 0).unwrap();
        Self {
            simulator,
            channel: Frequency::from_mhz(5180),
            heard: Vec::new(),
            commands: Vec::new(),
            real: false,
            misconfigured: false,
            deaf: None,
        }
    }
}

impl Backend for Spy {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            simulated: !self.real,
            ..self.simulator.capabilities()
        }
    }

    fn state(&self) -> NodeState {
        let mut state = self.simulator.state();
        for cell in state.cells.iter_mut().filter(|_| self.misconfigured) {
            cell.technology = Technology::Lte(Pci(500));
        }
        state
    }

    fn start(&mut self, now: Time, command: Command) {
        self.commands.push(command);
        self.simulator.start(now, command);
    }

    fn advance(&mut self, now: Time) -> Option<Result<(), String>> {
        self.simulator.advance(now)
    }

    fn poll_timeout(&self) -> Option<Time> {
        self.simulator.poll_timeout()
    }

    fn csi(&mut self, now: Time) -> Vec<Csi> {
        self.simulator.csi(now)
    }

    fn tune(&mut self, now: Time, channel: Frequency) -> Time {
        self.channel = channel;
        let settled = self.simulator.tune(now, channel);
        if self
            .deaf
            .is_some_and(|(from, deaf)| now >= from && channel == deaf)
        {
            now + Duration::from_secs(3600)
        } else {
            settled
        }
    }

    fn read(&mut self, start: Time, window: &mut [Iq; WINDOW_LEN]) {
        self.heard.push((start, self.channel));
        self.simulator.read(start, window);
    }
}
