//! One of our own cells, as its node reports it.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Db, Frequency, chosen_by_name};

/// A cell's number within its node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CellId(pub u8);

impl fmt::Display for CellId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "cell {}", self.0)
    }
}

/// A physical cell identity: 0 to 503 in LTE, 0 to 1007 in NR.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pci(pub u16);

/// A cell's radio access technology, with what it takes to recognise the cell on the air.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Technology {
    /// An LTE downlink, which its reference signal names in every millisecond.
    Lte(Pci),
}

/// Whether a cell is the one that UEs are meant to be on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It carries the UEs. A node has one.
    Serving,
    /// It stands by for the next handover.
    Idle,
}

/// The technology for which a cell makes room on its channel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase", try_from = "String")]
#[schemars(!try_from)]
pub enum Coexistence {
    /// The cell uses the whole channel.
    #[default]
    None,
    /// The cell leaves gaps in time, such as almost blank subframes.
    Wifi,
    /// The cell keeps to a part of the band, as in inter-cell interference coordination.
    Lte,
}

chosen_by_name!(Coexistence: [Self::None, Self::Wifi, Self::Lte]);

impl fmt::Display for Coexistence {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::None => "no coexistence",
            Self::Wifi => "Wi-Fi coexistence",
            Self::Lte => "LTE coexistence",
        })
    }
}

/// The four things that a policy decides.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// The centre frequency.
    pub channel: Frequency,
    /// Whom the cell makes room for.
    pub coexistence: Coexistence,
    /// The transmitter's gain, on the node's own scale. E2 carries it in tenths of a decibel.
    pub tx_gain: Db,
    /// The channel bandwidth.
    pub bandwidth: Frequency,
}

/// A cell's state.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    /// Its number within the node.
    pub id: CellId,
    /// How to recognise it on the air.
    pub technology: Technology,
    /// Serving or idle.
    pub role: Role,
    /// Whether it is on the air.
    pub transmitting: bool,
    /// How many UEs are connected to it.
    pub ues: u16,
    /// The settings that are really applied.
    pub settings: Settings,
}
