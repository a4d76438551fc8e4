use super::*;
use crate::radio::Class::{Clear, Lte, Unknown, Wifi};

const HORIZON: Duration = Duration::from_secs(4);
const SPANS: Spans = Spans {
    horizon: HORIZON,
    proof: HORIZON,
};

/// A pool, fed one window per millisecond on a clock that the node and the xApp share.
struct Feed {
    pool: Pool,
    now: Time,
    role: Role,
}

impl Feed {
    fn clear(role: Role) -> Self {
        let mut feed = Self {
            pool: Pool::new(Time::ZERO, SPANS),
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
    let mut pool = Pool::new(Time::ZERO, SPANS);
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

#[test]
fn a_neighbour_that_comes_back_must_stay_away_for_longer() {
    let mut feed = Feed::clear(Role::Idle);
    assert_eq!(feed.hear(Wifi, 100), Some(Wifi));
    assert_eq!(feed.hear(Clear, 2000), Some(Clear));
    for _ in 0..3 {
        assert_eq!(feed.hear(Wifi, 100), Some(Wifi));
        assert_eq!(feed.hear(Clear, 2000), Some(Wifi));
    }
    assert_eq!(feed.hear(Clear, 1200), Some(Clear));
}
