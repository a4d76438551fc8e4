//! A pause that doubles with each failure.

use std::ops::RangeInclusive;
use std::time::Duration;

use crate::radio::Time;

/// Failures further apart than the longest pause are not held against each other.
#[derive(Clone, Debug)]
pub(super) struct Backoff {
    range: RangeInclusive<Duration>,
    pause: Duration,
    until: Time,
}

impl Backoff {
    pub fn seconds(first: u64, longest: u64) -> Self {
        let range = Duration::from_secs(first)..=Duration::from_secs(longest);
        Self {
            range,
            pause: Duration::ZERO,
            until: Time::ZERO,
        }
    }

    /// Starts a pause, and returns its length.
    pub fn strike(&mut self, now: Time) -> Duration {
        if now - self.until > *self.range.end() {
            self.forgive();
        }
        self.pause = (self.pause * 2).clamp(*self.range.start(), *self.range.end());
        self.until = now + self.pause;
        self.pause
    }

    /// Makes the next pause the shortest again.
    pub fn forgive(&mut self) {
        self.pause = Duration::ZERO;
    }

    pub fn is_over(&self, now: Time) -> bool {
        now >= self.until
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doubles_up_to_a_limit_and_forgets() {
        let mut backoff = Backoff::seconds(1, 8);
        let pauses =
            [0, 1, 3, 7, 15, 100].map(|s| backoff.strike(Time(Duration::from_secs(s))).as_secs());
        assert_eq!(pauses, [1, 2, 4, 8, 8, 1]);
    }
}
