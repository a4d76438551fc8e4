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

/// A neighbour that is back within this time had only paused.
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

/// How far back a pool looks, which depends on how often the radio comes by.
#[derive(Clone, Copy, Debug)]
pub struct Spans {
    /// Nothing older than this counts.
    pub horizon: Duration,
    /// The sightings that condemn the serving channel must fall within this time.
    pub proof: Duration,
}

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
    const fn on(role: Role, spans: Spans) -> Self {
        match role {
            Role::Serving => Self {
                confidence: 0.9,
                sure: 5,
                within: spans.proof,
                recent: 7,
                span: Duration::from_millis(7),
            },
            Role::Idle => Self {
                confidence: 0.6,
                sure: 2,
                within: spans.horizon,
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
    spans: Spans,
    /// When listening began.
    born: Time,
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
    /// The latest sure sighting of an occupant, which outlasts the horizon.
    last_seen: Option<Time>,
    /// How long the occupant was away before it last came back, if that was only a pause.
    relapse: Duration,
}

impl Pool {
    /// A channel that nothing is known about yet.
    pub fn new(now: Time, spans: Spans) -> Self {
        Self {
            spans,
            born: now,
            class: None,
            sightings: VecDeque::new(),
            history: 0,
            last_window: now,
            coverage: Coverage::default(),
            doubt: None,
            busy: None,
            last_seen: None,
            relapse: Duration::ZERO,
        }
    }

    /// Changes how far back it looks.
    pub fn set_spans(&mut self, spans: Spans) {
        self.spans = spans;
    }

    /// What is on the channel, unless that is unsettled or stale.
    pub fn evidence(&self, now: Time) -> Option<Evidence> {
        let (class, since) = self.class?;
        let heard = match class {
            Class::Clear => self.coverage.complete_since()?,
            _ => self.last_window,
        };
        (now - heard <= self.spans.horizon).then_some(Evidence {
            class,
            since,
            busy: self.busy.unwrap_or(0.0),
        })
    }

    /// Takes the verdict on a window that began at `start` on the node's clock. `role` is
    /// [`Role::Serving`] on the serving channel.
    pub fn add_window(&mut self, now: Time, start: Time, verdict: Verdict, role: Role) {
        if now - self.last_window > self.spans.horizon {
            *self = Self::new(now, self.spans);
        }
        self.last_window = now;
        self.sightings
            .retain(|sighting| now - sighting.at <= self.spans.horizon);
        self.history = self.history << 1 | u32::from(verdict.class != Class::Clear);
        if verdict.class == Class::Clear {
            return;
        }

        self.doubt = Some(start);
        let proof = Proof::on(role, self.spans);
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
            self.settle(now, leader);
        }
        if sure && self.occupant().is_some() {
            self.last_seen = Some(now);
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
            self.settle(now, Class::Clear);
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
        let overdue = self.coverage.overdue(now, stretch, self.spans.horizon);
        let just_heard_busy =
            self.history & 1 == 1 && now - self.last_window < self.spans.horizon / 8;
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

    fn settle(&mut self, now: Time, class: Class) {
        if let (Some((Class::Clear, _)), Some(last_seen)) = (self.class, self.last_seen) {
            self.relapse = Some(now - last_seen)
                .filter(|&away| away <= LONGEST_PAUSE)
                .unwrap_or_default();
        }
        self.class = Some((class, self.class.map_or(self.born, |_| now)));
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
            .min(self.spans.horizon);
        let quiet = sure()
            .next_back()
            .is_none_or(|last| covered > last && now - last >= patience);
        let gone = self
            .last_seen
            .is_none_or(|last| now - last >= self.relapse * 3 / 2);
        let settled = self.class.is_none_or(|(_, since)| covered > since);
        quiet && gone && settled && self.doubt.is_none() && self.recent() <= 2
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
mod tests;
