//! What a node can do, what it can be told, and what it reports. Our service model carries these.

use std::fmt;
use std::time::Duration;

use super::{Capture, Cell, CellId, Coexistence, Csi, Db, Dwell, DwellSummary, Frequency, Role};

/// What a node can really do. The xApp orders nothing else.
#[derive(Clone, Debug, PartialEq)]
pub struct Capabilities {
    /// No real transmitter is behind this node, so it needs no dry run.
    pub simulated: bool,
    /// The channels that it can sense and serve on.
    pub channels: Vec<Frequency>,
    /// How long its sensing radio takes to change channel and settle, if it has one.
    pub sensing_retune: Option<Duration>,
    /// It can report uplink CSI.
    pub csi: bool,
    /// It takes [`Command::Retune`].
    pub retune: bool,
    /// It takes [`Command::Transmit`].
    pub mute: bool,
    /// It takes [`Command::Handover`].
    pub handover: bool,
    /// The modes for which it applies a real mechanism. [`Coexistence::None`] is not listed.
    pub coexistence: Vec<Coexistence>,
    /// The gains that it takes; all three are equal if the gain is fixed.
    pub tx_gain: GainRange,
    /// The bandwidths that it takes. The first is the one that it was configured with.
    pub bandwidths: Vec<Frequency>,
}

/// The limits of a node's transmit gain.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GainRange {
    /// The lowest gain.
    pub min: Db,
    /// The gain that the node was configured with.
    pub start: Db,
    /// The highest gain.
    pub max: Db,
}

/// A node's cells, as they really are.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NodeState {
    /// Every cell, serving or idle.
    pub cells: Vec<Cell>,
}

impl NodeState {
    /// The cell that carries the UEs.
    pub fn serving(&self) -> Option<&Cell> {
        self.cells.iter().find(|cell| cell.role == Role::Serving)
    }

    /// The number of UEs that are on an idle cell.
    pub fn stranded(&self) -> u16 {
        let idle = self.cells.iter().filter(|cell| cell.role == Role::Idle);
        idle.fold(0, |ues, cell| cell.ues.saturating_add(ues))
    }

    /// The cell with this number.
    pub fn cell(&self, id: CellId) -> Option<&Cell> {
        self.cells.iter().find(|cell| cell.id == id)
    }

    /// The cell of ours that a sensing radio on `channel` hears.
    pub fn on_air(&self, channel: Frequency) -> Option<&Cell> {
        self.cells
            .iter()
            .find(|cell| cell.transmitting && cell.settings.channel == channel)
    }
}

/// Names one control, so that a node never applies it twice. Below 2^63.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ControlId(pub u64);

/// A command with its id.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Control {
    /// The same for every repeat of this control.
    pub id: ControlId,
    /// What to do.
    pub command: Command,
}

/// What the xApp can tell a node to do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    /// Listen to a channel. Its outcome is the dwell's summary.
    Sense(Dwell),
    /// Put an idle cell on another channel.
    Retune(CellId, Frequency),
    /// Put an idle cell on the air, or take it off.
    Transmit(CellId, bool),
    /// Move every UE to this cell, which becomes the serving one once a UE has arrived.
    Handover(CellId),
    /// Set a cell's coexistence mode.
    Coexistence(CellId, Coexistence),
    /// Set a cell's transmit gain.
    TxGain(CellId, Db),
    /// Set a cell's bandwidth.
    Bandwidth(CellId, Frequency),
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Sense(dwell) => write!(f, "listen on {}", dwell.channel),
            Self::Retune(cell, channel) => write!(f, "retune {cell} to {channel}"),
            Self::Transmit(cell, true) => write!(f, "put {cell} on the air"),
            Self::Transmit(cell, false) => write!(f, "mute {cell}"),
            Self::Handover(cell) => write!(f, "move the UEs to {cell}"),
            Self::Coexistence(cell, mode) => write!(f, "set {cell} to {mode}"),
            Self::TxGain(cell, gain) => write!(f, "set the gain of {cell} to {gain}"),
            Self::Bandwidth(cell, width) => write!(f, "set the bandwidth of {cell} to {width}"),
        }
    }
}

/// How far a control has got.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It is under way. Travels in RIC Control Acknowledge.
    Accepted,
    /// It was not started, for this reason. Travels in RIC Control Failure.
    Refused(String),
    /// It has taken effect. Travels in a report, after the state that shows it.
    Done,
    /// It was started and did not succeed, for this reason. Travels in a report.
    Failed(String),
}

/// What a node sends to its subscriber.
#[derive(Clone, Debug, PartialEq)]
pub enum Report {
    /// Its cells: at once, on every change, and periodically as a sign of life.
    State(NodeState),
    /// The end of a control that it had accepted.
    Outcome(ControlId, Outcome),
    /// A window from the sensing radio.
    Capture(Capture),
    /// The end of a dwell.
    Dwell(DwellSummary),
    /// One UE's uplink channel.
    Csi(Csi),
}
