//! What the sensing radio is asked to listen to, and what it returns.

use std::fmt;
use std::time::Duration;

use super::{Db, Frequency, Time};

/// One complex baseband sample.
pub type Iq = num_complex::Complex32;

/// Samples per second of every capture: one 20 MHz channel, as in the paper.
pub const SAMPLE_RATE: u32 = 20_000_000;

/// The stretch of air that is classified at once.
pub const WINDOW: Duration = Duration::from_millis(1);

/// Samples in one [`WINDOW`].
pub const WINDOW_LEN: usize = SAMPLE_RATE as usize / 1000;

/// Ties captures and their summary to the [`Dwell`] that asked for them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DwellId(pub u32);

/// An order to the sensing radio: retune if need be, settle, then listen.
///
/// A new dwell ends the one in progress, which is summarised as far as it got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dwell {
    /// Chosen by the xApp.
    pub id: DwellId,
    /// The centre frequency to listen on.
    pub channel: Frequency,
    /// How long to listen once settled, in whole milliseconds.
    pub length: Duration,
    /// The node sends the most telling window of each stretch this long (whole milliseconds) as
    /// the stretch ends. The last stretch may be shorter.
    pub stride: Duration,
}

/// One [`WINDOW`] of air.
#[derive(Clone, PartialEq)]
pub struct Capture {
    /// The dwell during which it was heard.
    pub dwell: DwellId,
    /// The centre frequency.
    pub channel: Frequency,
    /// The time of the first sample, on the node's clock.
    pub start: Time,
    /// [`WINDOW_LEN`] samples at [`SAMPLE_RATE`], where 1.0 is the receiver's full scale.
    pub samples: Vec<Iq>,
}

impl fmt::Debug for Capture {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Capture")
            .field("dwell", &self.dwell)
            .field("channel", &self.channel)
            .field("start", &self.start)
            .finish_non_exhaustive()
    }
}

/// What a whole dwell heard. It follows the dwell's last capture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DwellSummary {
    /// The dwell that it closes.
    pub dwell: DwellId,
    /// The centre frequency.
    pub channel: Frequency,
    /// When listening began, on the node's clock.
    pub start: Time,
    /// How long the radio listened without a gap; zero if it never settled.
    pub length: Duration,
    /// How many captures were sent, so that the xApp can tell that one was lost.
    pub captures: u16,
    /// The share of the time, 0 to 1, in which power stood clear of the noise floor.
    pub busy: f32,
    /// Mean power, relative to full scale.
    pub power: Db,
}
