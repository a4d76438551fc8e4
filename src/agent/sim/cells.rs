//! The simulated node's two cells, and how long they take to obey.

use std::time::Duration;

use super::{Faults, Scenario};
use crate::radio::{
    Cell, CellId, Coexistence, Command, Db, Frequency, GainRange, NodeState, Pci, Role, Settings,
    Technology, Time,
};

pub(super) const GAIN: GainRange = GainRange {
    min: Db(-30.0),
    start: Db(0.0),
    max: Db(10.0),
};

pub(super) const BANDWIDTHS: [Frequency; 4] = [
    Frequency::from_mhz(20),
    Frequency::from_mhz(15),
    Frequency::from_mhz(10),
    Frequency::from_mhz(5),
];

/// The median of the paper's eNB, measured over ZeroMQ.
const HANDOVER: Duration = Duration::from_millis(47);
const RETUNE: Duration = Duration::from_millis(10);
/// Every other change takes effect with the next subframe.
const SUBFRAME: Duration = Duration::from_millis(1);

pub(super) struct Cells {
    state: NodeState,
    /// The command under way, and when it takes effect.
    pending: Option<(Command, Time)>,
    /// Those still to come.
    faults: Faults,
}

impl Cells {
    pub fn new(scenario: &Scenario) -> Self {
        let cell = |id: u8, role, channel| Cell {
            id: CellId(id),
            technology: Technology::Lte(Pci(id.into())),
            role,
            transmitting: role == Role::Serving,
            ues: if role == Role::Serving {
                scenario.ues
            } else {
                0
            },
            settings: Settings {
                channel,
                coexistence: Coexistence::None,
                tx_gain: GAIN.start,
                bandwidth: BANDWIDTHS[0],
            },
        };
        let spare = scenario
            .channels_mhz
            .iter()
            .rfind(|&&channel| channel != scenario.serving_mhz);
        let idle = spare.map(|&channel| cell(2, Role::Idle, channel));
        let cells = [cell(1, Role::Serving, scenario.serving_mhz)]
            .into_iter()
            .chain(idle)
            .collect();
        Self {
            state: NodeState { cells },
            pending: None,
            faults: scenario.faults,
        }
    }

    pub fn state(&self) -> &NodeState {
        &self.state
    }

    pub fn deadline(&self) -> Option<Time> {
        self.pending.map(|(_, due)| due)
    }

    pub fn start(&mut self, now: Time, command: Command) {
        let takes = match command {
            Command::Handover(_) => HANDOVER,
            Command::Retune(..) => RETUNE,
            _ => SUBFRAME,
        };
        self.pending = Some((command, now + takes));
    }

    pub fn advance(&mut self, now: Time) -> Option<Result<(), String>> {
        let (command, _) = self.pending.take_if(|(_, due)| now >= *due)?;
        match command {
            Command::Retune(id, channel) => self.cell(id).settings.channel = channel,
            Command::Transmit(id, on) => self.cell(id).transmitting = on,
            Command::Coexistence(id, mode) => self.cell(id).settings.coexistence = mode,
            Command::TxGain(id, gain) => self.cell(id).settings.tx_gain = gain,
            Command::Bandwidth(id, width) => self.cell(id).settings.bandwidth = width,
            Command::Handover(id) => return Some(self.hand_over(id)),
            Command::Sense(_) => {}
        }
        Some(Ok(()))
    }

    fn cell(&mut self, id: CellId) -> &mut Cell {
        self.state
            .cells
            .iter_mut()
            .find(|cell| cell.id == id)
            .expect("the agent checks a command's cell")
    }

    fn hand_over(&mut self, target: CellId) -> Result<(), String> {
        let spend = |left: &mut u32| left.checked_sub(1).map(|fewer| *left = fewer).is_some();
        if spend(&mut self.faults.failed_handovers) {
            return Err("no UE reached the target cell".into());
        }
        let (mut moved, mut stayed) = (0, 0);
        for cell in self.state.cells.iter_mut().filter(|cell| cell.id != target) {
            let stays = u16::from(cell.ues > 0 && spend(&mut self.faults.partial_handovers));
            (moved, stayed) = (moved + cell.ues - stays, stayed + stays);
            (cell.ues, cell.role) = (stays, Role::Idle);
        }
        let target = self.cell(target);
        (target.ues, target.role) = (target.ues + moved, Role::Serving);
        if stayed == 0 {
            Ok(())
        } else {
            Err("a UE did not reach the target cell".into())
        }
    }
}
