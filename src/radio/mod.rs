//! The vocabulary that every other module shares: units, signals, cells and what a node can do.

pub mod lte;
pub mod nr;
pub mod resample;
pub mod wifi;

mod capture;
mod cell;
mod class;
mod csi;
mod input;
mod node;
mod units;

pub use capture::{Capture, Dwell, DwellId, DwellSummary, Iq, SAMPLE_RATE, WINDOW, WINDOW_LEN};
pub use cell::{Cell, CellId, Coexistence, Pci, Role, Settings, Technology};
pub use class::{BEACON_PERIOD, Class, Evidence, Verdict};
pub use csi::{Csi, CsiShape, UeId};
pub(crate) use input::chosen_by_name;
pub use input::{Problems, UnknownWord, choose};
pub use node::{Capabilities, Command, Control, ControlId, GainRange, NodeState, Outcome, Report};
pub use units::{Db, Frequency, FrequencyError, Seconds, Time};
