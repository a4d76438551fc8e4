//! How one sensing radio's time is shared between the serving channel and the candidates.
//!
//! ```text
//!          ├─ 8-20 ms ─┤◄──────────── at most 25 ms ────────────►│
//! fast     │  serving  │ retune │     one candidate     │ retune │  serving  │ …
//!
//! slow     │ serving, 105 ms │ retune │ one candidate, 105 ms │ retune │ …
//! ```

use std::time::Duration;

use super::dwells::Purpose;
use crate::radio::{BEACON_PERIOD, Time, WINDOW};
use crate::spectrum::{Pool, Spans, Stretch};

const fn ms(ms: u64) -> Duration {
    Duration::from_millis(ms)
}

/// The longest that a fast radio leaves the serving channel unheard, less 1 ms for the trips
/// over E2.
const AWAY: Duration = ms(24);

/// With less than this left for listening, a survey in short dwells would take too long.
const SHORTEST_VISIT: Duration = ms(6);

/// A fast radio's stays on the serving channel. The choice among them shifts the next visit onto
/// the beacon phases that are most overdue.
const STAYS: [Duration; 4] = [ms(8), ms(12), ms(16), ms(20)];

/// Evidence reaches back at least this far.
const SHORTEST_SPAN: Duration = Duration::from_secs(4);

#[derive(Clone, Copy, Debug)]
pub(super) struct Pace {
    pub retune: Duration,
    /// The length of a visit to a candidate.
    pub visit: Duration,
    stays: &'static [Duration],
}

impl Pace {
    /// How long every window of the serving channel is examined, once one looks wrong.
    pub const CLOSE_LOOK: Duration = ms(20);
    /// How long every window of a handover's target is examined, before the UEs go there.
    pub const LAST_LOOK: Duration = ms(4);

    pub fn new(retune: Duration) -> Self {
        let visit = ms(AWAY.saturating_sub(2 * retune).as_millis() as u64);
        if visit >= SHORTEST_VISIT {
            Self {
                retune,
                visit,
                stays: &STAYS,
            }
        } else {
            Self {
                retune,
                visit: Stretch::WHOLE_PERIOD,
                stays: &[Stretch::WHOLE_PERIOD],
            }
        }
    }

    /// A dwell yields one window in this time.
    pub fn stride(purpose: Purpose) -> Duration {
        match purpose {
            Purpose::Stay => ms(4),
            Purpose::Visit => ms(15),
            Purpose::CloseLook | Purpose::LastLook => WINDOW,
        }
    }

    /// How far back evidence reaches, with so many candidates to survey.
    pub fn spans(&self, candidates: usize) -> Spans {
        let visits = BEACON_PERIOD
            .div_duration_f32(self.visit - Stretch::WASTE)
            .ceil();
        let round = self.stays[self.stays.len() / 2] + self.visit + 2 * self.retune;
        // A slow radio hears one beacon a round, and a proof takes five.
        let proof = (10 * round).max(SHORTEST_SPAN);
        let three_surveys = round.mul_f32(3.0 * visits * candidates as f32);
        Spans {
            horizon: three_surveys.max(proof),
            proof,
        }
    }

    /// The candidate with most to tell in a visit that leaves at `departure`, on the node's
    /// clock, and how much that is.
    pub fn best_visit<'a, K>(
        &self,
        now: Time,
        departure: Time,
        candidates: impl Iterator<Item = (K, &'a Pool)>,
    ) -> Option<(K, f32)> {
        let stretch = Stretch {
            start: departure + self.retune,
            length: self.visit,
        };
        let appetites = candidates.map(|(key, pool)| (key, pool.appetite(now, stretch)));
        keenest(appetites)
    }

    /// How long to stay on the serving channel from `start`, for this stay and the visit after it
    /// to tell the most for their time.
    pub fn best_stay<'a, K>(
        &self,
        now: Time,
        start: Time,
        serving: &Pool,
        candidates: impl Iterator<Item = (K, &'a Pool)> + Clone,
    ) -> Duration {
        let rate = |length: Duration| {
            let stay = Stretch { start, length };
            let visit = self
                .best_visit(now, stay.end(), candidates.clone())
                .map_or(0.0, |(_, appetite)| appetite);
            (serving.appetite(now, stay) + visit)
                / (length + self.visit + 2 * self.retune).as_secs_f32()
        };
        let rated = self.stays.iter().map(|&length| (length, rate(length)));
        keenest(rated).map_or(self.visit, |(length, _)| length)
    }
}

/// The choice with the highest score, and of equals the first.
fn keenest<K>(scored: impl Iterator<Item = (K, f32)>) -> Option<(K, f32)> {
    scored.min_by(|(_, a), (_, b)| b.total_cmp(a))
}
