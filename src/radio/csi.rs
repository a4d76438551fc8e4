//! Uplink channel state information.

use super::{Frequency, Iq, Time};

/// A UE's number within its node, which a handover between the node's cells does not change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UeId(pub u32);

/// The dimensions of a CSI sample, outermost first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CsiShape {
    /// Access points: antenna arrays in different places.
    pub aps: usize,
    /// Antennas in each access point.
    pub antennas: usize,
    /// Evenly spaced subcarriers, lowest first.
    pub subcarriers: usize,
}

impl CsiShape {
    /// The number of coefficients in one sample.
    pub const fn coefficients(self) -> usize {
        self.aps * self.antennas * self.subcarriers
    }
}

/// One UE's uplink channel at one moment.
#[derive(Clone, Debug, PartialEq)]
pub struct Csi {
    /// Whose channel it is.
    pub ue: UeId,
    /// When it was measured, on the node's clock.
    pub time: Time,
    /// The centre frequency of the cell that measured it.
    pub carrier: Frequency,
    /// The dimensions of `coefficients`.
    pub shape: CsiShape,
    /// The frequency response, in row-major order.
    pub coefficients: Vec<Iq>,
}
