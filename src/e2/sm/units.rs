//! Quantities to and from the module's integers. The codec checks each against its range.

use std::time::Duration;

use super::{Error, asn, require};
use crate::radio::{Coexistence, Db, Frequency, Time};

impl From<Frequency> for asn::Hertz {
    fn from(frequency: Frequency) -> Self {
        Self(frequency.hz())
    }
}

impl From<asn::Hertz> for Frequency {
    fn from(hertz: asn::Hertz) -> Self {
        Self::from_hz(hertz.0)
    }
}

impl TryFrom<Db> for asn::TenthsOfDb {
    type Error = Error;

    fn try_from(gain: Db) -> Result<Self, Error> {
        require(gain.0.abs() <= 200.0, "a gain is from -200 to 200 dB")?;
        Ok(Self((gain.0 * 10.0).round() as i16))
    }
}

impl From<asn::TenthsOfDb> for Db {
    fn from(tenths: asn::TenthsOfDb) -> Self {
        Self(f32::from(tenths.0) / 10.0)
    }
}

impl From<Duration> for asn::SpanNs {
    fn from(span: Duration) -> Self {
        Self(nanoseconds(span))
    }
}

impl From<asn::SpanNs> for Duration {
    fn from(span: asn::SpanNs) -> Self {
        Self::from_nanos(span.0)
    }
}

impl From<Time> for asn::TimeNs {
    fn from(time: Time) -> Self {
        Self(nanoseconds(time.0))
    }
}

impl From<asn::TimeNs> for Time {
    fn from(time: asn::TimeNs) -> Self {
        Self(Duration::from_nanos(time.0))
    }
}

fn nanoseconds(span: Duration) -> u64 {
    span.as_nanos().try_into().unwrap_or(u64::MAX)
}

impl TryFrom<Duration> for asn::DwellMs {
    type Error = Error;

    fn try_from(span: Duration) -> Result<Self, Error> {
        let whole = span.subsec_nanos().is_multiple_of(1_000_000);
        require(
            whole && (1..=60_000).contains(&span.as_millis()),
            "a dwell's length and stride are whole milliseconds, from 1 to 60,000",
        )?;
        Ok(Self(span.as_millis() as u16))
    }
}

impl From<asn::DwellMs> for Duration {
    fn from(span: asn::DwellMs) -> Self {
        Self::from_millis(span.0.into())
    }
}

/// The nearest period that can be asked for.
impl From<Duration> for asn::PeriodMs {
    fn from(period: Duration) -> Self {
        Self((period.as_secs_f64() * 1e3).round().clamp(1.0, 3.6e6) as u32)
    }
}

impl From<asn::PeriodMs> for Duration {
    fn from(period: asn::PeriodMs) -> Self {
        Self::from_millis(period.0.into())
    }
}

impl From<Coexistence> for asn::Coexistence {
    fn from(mode: Coexistence) -> Self {
        match mode {
            Coexistence::None => Self::none,
            Coexistence::Wifi => Self::wifi,
            Coexistence::Lte => Self::lte,
        }
    }
}

impl From<asn::Coexistence> for Coexistence {
    fn from(mode: asn::Coexistence) -> Self {
        match mode {
            asn::Coexistence::none => Self::None,
            asn::Coexistence::wifi => Self::Wifi,
            asn::Coexistence::lte => Self::Lte,
        }
    }
}
