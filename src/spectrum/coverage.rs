//! Which phases of the Wi-Fi beacon period have been listened to on a channel, and when.
//!
//! An idle access point is on the air for a few hundred microseconds in every 102.4 ms. Short
//! dwells rule it out only if, laid over one period, they leave no gap.

use std::ops::Range;
use std::time::Duration;

use crate::radio::{BEACON_PERIOD, Time};

const BINS: usize = 128;
const BIN_NS: u128 = BEACON_PERIOD.as_nanos() / BINS as u128;

/// Each end of a dwell does not count, so neighbouring dwells overlap by twice this. It allows
/// for a beacon that an edge cuts, and for one that waits for a free channel.
const EDGE: Duration = Duration::from_micros(500);

/// A stretch of listening, on the node's clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stretch {
    /// When it begins.
    pub start: Time,
    /// How long it lasts.
    pub length: Duration,
}

impl Stretch {
    /// The shortest stretch that covers every phase by itself.
    pub const WHOLE_PERIOD: Duration = Duration::from_millis(105);

    /// How much shorter than a stretch the phases are that it covers, on average.
    pub const WASTE: Duration = Duration::from_nanos(2 * EDGE.as_nanos() as u64 + BIN_NS as u64);

    /// When it ends.
    pub fn end(self) -> Time {
        self.start + self.length
    }

    /// Whether it covers the phase that `moment` has.
    pub(super) fn covers(self, moment: Time) -> bool {
        let bin = (moment.0.as_nanos() / BIN_NS) as usize % BINS;
        self.bins().any(|covered| covered == bin)
    }

    fn bins(self) -> impl Iterator<Item = usize> {
        let Range { start, end } = (self.start + EDGE).0..self.end().0.saturating_sub(EDGE);
        let whole = start.as_nanos().div_ceil(BIN_NS)..end.as_nanos() / BIN_NS;
        whole.take(BINS).map(|bin| (bin % BINS as u128) as usize)
    }
}

/// When each phase was last heard, on the xApp's clock.
#[derive(Clone, Debug)]
pub(super) struct Coverage([Option<Time>; BINS]);

impl Default for Coverage {
    fn default() -> Self {
        Self([None; BINS])
    }
}

impl Coverage {
    pub fn record(&mut self, now: Time, stretch: Stretch) {
        for bin in stretch.bins() {
            self.0[bin] = Some(now);
        }
    }

    /// Every phase has been heard at or after the time returned.
    pub fn complete_since(&self) -> Option<Time> {
        self.0.iter().copied().min().flatten()
    }

    /// The share of the phases, 0 to 1, that have ever been heard.
    pub fn share(&self) -> f32 {
        self.0.iter().flatten().count() as f32 / BINS as f32
    }

    /// How overdue the phases of `stretch` are: the sum of their ages squared, where an age is a
    /// share of `limit`. Squaring makes one old gap outweigh many recent phases.
    pub fn overdue(&self, now: Time, stretch: Stretch, limit: Duration) -> f32 {
        let age = |heard: Time| (now - heard).div_duration_f32(limit).min(1.0);
        stretch
            .bins()
            .map(|bin| self.0[bin].map_or(1.0, age).powi(2))
            .sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stretch(start_us: u64, length_ms: u64) -> Stretch {
        Stretch {
            start: Time(Duration::from_micros(start_us)),
            length: Duration::from_millis(length_ms),
        }
    }

    fn complete(stretches: impl Iterator<Item = Stretch>) -> bool {
        let mut coverage = Coverage::default();
        stretches.for_each(|stretch| coverage.record(Time::ZERO, stretch));
        coverage.complete_since().is_some()
    }

    #[test]
    fn dwells_in_step_with_the_beacons_never_complete() {
        assert!(!complete((0..1000).map(|n| stretch(n * 102_400 / 3, 14))));
    }

    #[test]
    fn dwells_must_overlap() {
        assert!(!complete(
            (0..8).map(|n| stretch(n * (102_400 + 14_000), 14))
        ));
        assert!(complete(
            (0..9).map(|n| stretch(n * (102_400 + 12_000), 14))
        ));
    }

    #[test]
    fn one_long_dwell_completes_at_any_phase() {
        for start in (0..102_400).step_by(137) {
            assert!(complete(
                [Stretch {
                    length: Stretch::WHOLE_PERIOD,
                    ..stretch(start, 0)
                }]
                .into_iter()
            ));
        }
    }
}
