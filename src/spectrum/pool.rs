//! Pools the verdicts on one channel into evidence that ages.
//!
//! A channel becomes busy on a few windows, and clear only after a silence that covers every
//! beacon phase. So one odd window changes nothing, and an idle access point is not missed.

use std::collections::VecDeque;
use std::time::Duration;

use super::coverage::{Coverage, Stretch};
use crate::radio::{Class, Evidence, Role, Time, Verdict};

/// How many busy windows are remembered, to vote on the class.
const SIGHTINGS: usize = 32;

/// How many of the latest windows count as recent.
const RECENT: u32 = 10;

/// What it takes to call a channel busy.
struct Proof {
    /// A verdict with this confidence is a sure one.
    confidence: f32,
    /// This many sure sightings are proof…
    sure: usize,
    /// …if they came within this time;
    within: Duration,
    /// and so are this many busy windows among the recent ones, however unsure;
    recent: u32,
    /// provided that they are not all one blip, shorter than this.
    span: Duration,
}

impl Proof {
    /// A false alarm costs a handover on the serving channel, and elsewhere only a choice.
    const fn on(role: Role) -> Self {
        match role {
            Role::Serving => Self {
                confidence: 0.9,
                sure: 5,
                within: Duration::from_secs(4),
                recent: 7,
                span: Duration::from_millis(7),
            },
            Role::Idle => Self {
                confidence: 0.6,
                sure: 2,
                within: Duration::MAX,
                recent: 4,
                span: Duration::ZERO,
            },
        }
    }
}

/// A window that was not clear.
#[derive(Clone, Copy, Debug)]
struct Sighting {
    /// When we learnt of it.
    at: Time,
    /// When it was on the air, on the node's clock.
    start: Time,
    class: Class,
    sure: bool,
}

/// All that is remembered about one channel.
#[derive(Clone, Debug)]
pub struct Pool {
    /// Nothing older than this counts.
    horizon: Duration,
    /// The class, and since when.
    class: Option<(Class, Time)>,
    sightings: VecDeque<Sighting>,
    /// One bit per window, the latest lowest, set if it was busy.
    history: u32,
    last_window: Time,
    coverage: Coverage,
    /// The latest sighting, however unsure, until its phase is heard again: it may be a beacon.
    doubt: Option<Time>,
    busy: Option<f32>,
}

impl Pool {
    /// A channel that nothing is known about, whose evidence will last for `horizon`.
    pub fn new(horizon: Duration) -> Self {
        Self {
            horizon,
            class: None,
            sightings: VecDeque::new(),
            history: 0,
            last_window: Time::ZERO,
            coverage: Coverage::default(),
            doubt: None,
            busy: None,
        }
    }

    /// Changes how long evidence lasts.
    pub fn set_horizon(&mut self, horizon: Duration) {
        self.horizon = horizon;
    }

    /// What is on the channel, unless that is unsettled or stale.
    pub fn evidence(&self, now: Time) -> Option<Evidence> {
        let (class, since) = self.class?;
        let heard = match class {
            Class::Clear => self.coverage.complete_since()?,
            _ => self.last_window,
        };
        (now - heard <= self.horizon).then_some(Evidence {
            class,
            since,
            busy: self.busy.unwrap_or(0.0),
        })
    }

    /// Takes the verdict on a window that began at `start` on the node's clock. `role` is
    /// [`Role::Serving`] on the serving channel.
    pub fn add_window(&mut self, now: Time, start: Time, verdict: Verdict, role: Role) {
        if now - self.last_window > self.horizon {
            *self = Self::new(self.horizon);
        }
        self.last_window = now;
        self.sightings
            .retain(|sighting| now - sighting.at <= self.horizon);
        self.history = self.history << 1 | u32::from(verdict.class != Class::Clear);
        if verdict.class == Class::Clear {
            return;
        }

        self.doubt = Some(start);
        let proof = Proof::on(role);
        let sure = !verdict.abstained && verdict.confidence >= proof.confidence;
        if self.sightings.len() == SIGHTINGS {
            self.sightings.pop_front();
        }
        self.sightings.push_back(Sighting {
            at: now,
            start,
            class: verdict.class,
            sure,
        });

        let leader = Class::ALL
            .into_iter()
            .max_by_key(|&class| self.votes(class))
            .unwrap_or(Class::Unknown);
        let changed = match self.occupant() {
            // Renaming the occupant can cause a handover too, so it takes a wide majority.
            Some(occupant) => self.votes(leader) >= 2 * self.votes(occupant) + 6,
            None => self.proves(now, &proof),
        };
        if changed {
            self.class = Some((leader, now));
        }
    }

    /// Takes a finished dwell, all of whose windows have been added.
    pub fn add_dwell(&mut self, now: Time, stretch: Stretch, busy: f32) {
        self.coverage.record(now, stretch);
        self.doubt
            .take_if(|doubt| *doubt < stretch.start && stretch.covers(*doubt));
        let weight = stretch
            .length
            .div_duration_f32(Stretch::WHOLE_PERIOD)
            .min(1.0);
        self.busy = Some(self.busy.map_or(busy, |mean| mean + weight * (busy - mean)));

        if !matches!(self.class, Some((Class::Clear, _))) && self.is_silent(now) {
            self.class = Some((Class::Clear, now));
            self.sightings.clear();
        }
    }

    /// Whether the latest windows hint at a change that a closer look would settle.
    pub fn is_suspicious(&self) -> bool {
        let Some(occupant) = self.occupant() else {
            return self.history & 1 == 1;
        };
        let mut latest = self.sightings.iter().rev().take(2);
        self.history & 3 == 3 && latest.all(|sighting| sighting.class != occupant)
    }

    /// How much there is to learn from listening during `stretch`.
    pub fn appetite(&self, now: Time, stretch: Stretch) -> f32 {
        let overdue = self.coverage.overdue(now, stretch, self.horizon);
        let just_heard_busy = self.history & 1 == 1 && now - self.last_window < self.horizon / 8;
        match self.occupant() {
            // Settling a doubt comes before any other phase of any channel.
            None if self.doubt.is_some_and(|doubt| stretch.covers(doubt)) => overdue + 1000.0,
            // One channel heard out is a place to go to, and three half heard are none.
            None if self.class.is_none() => overdue * (1.0 + 16.0 * self.coverage.share()),
            // It is not about to be found clear.
            Some(_) if just_heard_busy => overdue / 64.0,
            _ => overdue,
        }
    }

    /// The class, if it is a busy one.
    fn occupant(&self) -> Option<Class> {
        self.class
            .map(|(class, _)| class)
            .filter(|&class| class != Class::Clear)
    }

    fn votes(&self, class: Class) -> usize {
        let named = self
            .sightings
            .iter()
            .filter(|sighting| sighting.class == class);
        named.map(|sighting| 1 + usize::from(sighting.sure)).sum()
    }

    fn recent(&self) -> u32 {
        (self.history & ((1 << RECENT) - 1)).count_ones()
    }

    fn proves(&self, now: Time, proof: &Proof) -> bool {
        let newest_first = || self.sightings.iter().rev();
        let sure =
            || newest_first().filter(|sighting| sighting.sure && now - sighting.at <= proof.within);
        // The run of busy windows may be longer than `recent` looks back.
        let run = self.recent().max(self.history.trailing_ones()) as usize;
        (sure().count() >= proof.sure && span(sure()) >= proof.span)
            || (self.recent() >= proof.recent && span(newest_first().take(run)) >= proof.span)
    }

    /// Whether every phase has been heard since the last sure sighting, and for longer than the
    /// occupant used to pause.
    fn is_silent(&self, now: Time) -> bool {
        let Some(covered) = self.coverage.complete_since() else {
            return false;
        };
        let sure = || {
            self.sightings
                .iter()
                .filter(|sighting| sighting.sure)
                .map(|sighting| sighting.at)
        };
        let pause = sure()
            .zip(sure().skip(1))
            .map(|(earlier, later)| later - earlier)
            .max();
        let patience = pause
            .unwrap_or_default()
            .saturating_mul(4)
            .min(self.horizon);
        let quiet = sure()
            .next_back()
            .is_none_or(|last| covered > last && now - last >= patience);
        let settled = self.class.is_none_or(|(_, since)| covered > since);
        quiet && settled && self.doubt.is_none() && self.recent() <= 2
    }
}

/// The time on the air from the oldest sighting to the newest.
fn span<'a>(mut newest_first: impl Iterator<Item = &'a Sighting>) -> Duration {
    match (newest_first.next(), newest_first.last()) {
        (Some(newest), Some(oldest)) => newest.start - oldest.start,
        _ => Duration::ZERO,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::radio::Class::{Clear, Lte, Unknown, Wifi};

    const HORIZON: Duration = Duration::from_secs(4);

    /// A pool, fed one window per millisecond on a clock that the node and the xApp share.
    struct Feed {
        pool: Pool,
        now: Time,
        role: Role,
    }

    impl Feed {
        fn clear(role: Role) -> Self {
            let mut feed = Self {
                pool: Pool::new(HORIZON),
                now: Time::ZERO,
                role,
            };
            assert_eq!(feed.hear(Clear, 100), None);
            assert_eq!(feed.hear(Clear, 105), Some(Clear));
            feed
        }

        /// One dwell of `ms` windows, all of `class`. `Unknown` stands for an abstention.
        fn hear(&mut self, class: Class, ms: u64) -> Option<Class> {
            let stretch = Stretch {
                start: self.now,
                length: Duration::from_millis(ms),
            };
            let verdict = Verdict {
                class,
                confidence: 0.99,
                entropy: 0.0,
                abstained: class == Unknown,
            };
            for _ in 0..ms {
                self.pool.add_window(self.now, self.now, verdict, self.role);
                self.now = self.now + Duration::from_millis(1);
            }
            self.pool.add_dwell(self.now, stretch, 0.0);
            self.pool.evidence(self.now).map(|evidence| evidence.class)
        }
    }

    #[test]
    fn one_odd_window_changes_nothing() {
        for role in [Role::Serving, Role::Idle] {
            let mut feed = Feed::clear(role);
            assert_eq!(feed.hear(Wifi, 1), Some(Clear));
            assert!(feed.pool.is_suspicious());
            assert_eq!(feed.hear(Clear, 5), Some(Clear));
        }
    }

    #[test]
    fn a_blip_does_not_condemn_the_serving_channel_but_a_signal_does() {
        for class in [Wifi, Unknown] {
            assert_eq!(Feed::clear(Role::Serving).hear(class, 7), Some(Clear));
            assert_eq!(Feed::clear(Role::Serving).hear(class, 8), Some(class));
        }
    }

    #[test]
    fn beacons_keep_a_channel_busy_until_they_stop() {
        let mut feed = Feed::clear(Role::Idle);
        feed.hear(Wifi, 1);
        for _ in 0..20 {
            feed.hear(Clear, 101);
            assert_eq!(feed.hear(Wifi, 1), Some(Wifi));
        }
        assert_eq!(feed.hear(Clear, 300), Some(Wifi));
        assert_eq!(feed.hear(Clear, 300), Some(Clear));
    }

    #[test]
    fn even_an_unsure_sighting_must_be_ruled_out_before_a_channel_is_clear() {
        let mut pool = Pool::new(HORIZON);
        let unsure = Verdict {
            class: Unknown,
            confidence: 0.4,
            entropy: 1.0,
            abstained: true,
        };
        let stretch = |n: u32| Stretch {
            start: Time(Stretch::WHOLE_PERIOD * n),
            length: Stretch::WHOLE_PERIOD,
        };
        pool.add_window(
            stretch(0).end(),
            Time(Duration::from_millis(50)),
            unsure,
            Role::Idle,
        );
        pool.add_dwell(stretch(0).end(), stretch(0), 0.0);
        assert_eq!(pool.evidence(stretch(0).end()), None);
        pool.add_dwell(stretch(1).end(), stretch(1), 0.0);
        assert_eq!(
            pool.evidence(stretch(1).end())
                .map(|evidence| evidence.class),
            Some(Clear)
        );
    }

    #[test]
    fn the_occupant_keeps_its_name_through_a_run_of_other_verdicts() {
        let mut feed = Feed::clear(Role::Serving);
        assert_eq!(feed.hear(Wifi, 40), Some(Wifi));
        assert_eq!(feed.hear(Lte, 20), Some(Wifi));
        assert_eq!(feed.hear(Lte, 5), Some(Lte));
    }

    #[test]
    fn evidence_goes_stale_and_must_be_earned_again() {
        let mut feed = Feed::clear(Role::Idle);
        feed.now = feed.now + HORIZON + HORIZON;
        assert_eq!(feed.pool.evidence(feed.now), None);
        assert_eq!(feed.hear(Clear, 50), None);
    }
}
