//! Frequencies, decibels and points in time.

use std::fmt;
use std::ops::{Add, Sub};
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A centre frequency or a bandwidth, exact to the hertz. Files and APIs give it in megahertz.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
#[schemars(inline)]
pub struct Frequency(u64);

/// A number that cannot be a frequency in megahertz.
#[derive(Debug, thiserror::Error)]
#[error("{0} is not a frequency in MHz: expected 0.1 to 100000, such as 5180")]
pub struct FrequencyError(f64);

impl Frequency {
    /// From hertz.
    pub const fn from_hz(hz: u64) -> Self {
        Self(hz)
    }

    /// From whole megahertz.
    pub const fn from_mhz(mhz: u32) -> Self {
        Self(mhz as u64 * 1_000_000)
    }

    /// In hertz.
    pub const fn hz(self) -> u64 {
        self.0
    }

    /// In megahertz.
    pub fn mhz(self) -> f64 {
        self.0 as f64 / 1e6
    }
}

impl TryFrom<f64> for Frequency {
    type Error = FrequencyError;

    fn try_from(mhz: f64) -> Result<Self, FrequencyError> {
        if (0.1..=100_000.0).contains(&mhz) {
            Ok(Self((mhz * 1e6).round() as u64))
        } else {
            Err(FrequencyError(mhz))
        }
    }
}

/// Whole megahertz are written as integers, as people write them.
impl Serialize for Frequency {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 % 1_000_000 {
            0 => serializer.serialize_u64(self.0 / 1_000_000),
            _ => serializer.serialize_f64(self.mhz()),
        }
    }
}

impl fmt::Display for Frequency {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} MHz", self.mhz())
    }
}

impl fmt::Debug for Frequency {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A ratio of powers, in decibels.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize, JsonSchema,
)]
#[schemars(inline)]
pub struct Db(pub f32);

impl Db {
    /// From a ratio of powers. Silence comes out as -200 dB, not as minus infinity.
    pub fn from_power(ratio: f32) -> Self {
        Self(10.0 * ratio.max(1e-20).log10())
    }

    /// As a ratio of powers.
    pub fn power(self) -> f32 {
        10f32.powf(self.0 / 10.0)
    }

    /// As a ratio of amplitudes.
    pub fn amplitude(self) -> f32 {
        10f32.powf(self.0 / 20.0)
    }
}

impl Add for Db {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Sub for Db {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl fmt::Display for Db {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:.1} dB", self.0)
    }
}

/// A point on a monotonic clock, real or virtual, counted from that clock's start.
///
/// The xApp and each node have a clock of their own, and their times are never compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(pub Duration);

impl Time {
    /// When the clock started.
    pub const ZERO: Self = Self(Duration::ZERO);

    /// In seconds, to the microsecond, which prints without stray digits.
    pub fn seconds(self) -> f64 {
        self.0.as_micros() as f64 / 1e6
    }
}

impl Add<Duration> for Time {
    type Output = Self;

    fn add(self, span: Duration) -> Self {
        Self(self.0.saturating_add(span))
    }
}

impl Sub for Time {
    type Output = Duration;

    /// The time since `earlier`, or zero if that is later.
    fn sub(self, earlier: Self) -> Duration {
        self.0.saturating_sub(earlier.0)
    }
}

/// A span of time that files and APIs give in seconds, whole or not.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
#[schemars(inline)]
pub struct Seconds(pub Duration);

impl TryFrom<f64> for Seconds {
    type Error = String;

    fn try_from(seconds: f64) -> Result<Self, String> {
        const YEAR: f64 = 365.0 * 86_400.0;
        if (0.0..=YEAR).contains(&seconds) {
            Ok(Self(Duration::from_secs_f64(seconds)))
        } else {
            Err(format!(
                "{seconds} is not a time in seconds: expected 0 to {YEAR}"
            ))
        }
    }
}
