//! Carries out a dwell: hears every window, and reports the most telling one of each stride.

use std::time::Duration;

use super::Backend;
use crate::radio::{Capture, Db, Dwell, DwellSummary, Iq, Report, Time, WINDOW, WINDOW_LEN};
use crate::spectrum::{Interest, Survey};

type Window = Box<[Iq; WINDOW_LEN]>;

pub(super) struct Listener {
    survey: Survey,
    progress: Option<Progress>,
    latest: Window,
    /// The samples of [`Progress::best`].
    kept: Window,
}

/// A dwell so far.
struct Progress {
    dwell: Dwell,
    start: Time,
    windows: u32,
    captures: u16,
    busy: f32,
    power: f32,
    /// The most telling window of this stride, and when it began.
    best: Option<(Interest, Time)>,
}

impl Progress {
    fn heard(&self) -> Duration {
        WINDOW * self.windows
    }

    fn summary(&self) -> Report {
        let windows = self.windows.max(1) as f32;
        Report::Dwell(DwellSummary {
            dwell: self.dwell.id,
            channel: self.dwell.channel,
            start: self.start,
            length: self.heard(),
            captures: self.captures,
            busy: self.busy / windows,
            power: Db::from_power(self.power / windows),
        })
    }

    fn capture(&mut self, samples: &Window) -> Option<Report> {
        let (_, start) = self.best.take()?;
        self.captures = self.captures.saturating_add(1);
        let Dwell {
            id: dwell, channel, ..
        } = self.dwell;
        Some(Report::Capture(Capture {
            dwell,
            channel,
            start,
            samples: samples.to_vec(),
        }))
    }
}

impl Default for Listener {
    fn default() -> Self {
        let silence = || Box::new([Iq::ZERO; WINDOW_LEN]);
        Self {
            survey: Survey::default(),
            progress: None,
            latest: silence(),
            kept: silence(),
        }
    }
}

impl Listener {
    /// Begins a dwell, and returns what remains to report of the one that it ends.
    pub fn start(&mut self, now: Time, dwell: Dwell, radio: &mut impl Backend) -> Vec<Report> {
        let start = radio.tune(now, dwell.channel);
        let next = Progress {
            dwell,
            start,
            windows: 0,
            captures: 0,
            busy: 0.0,
            power: 0.0,
            best: None,
        };
        let Some(mut ended) = self.progress.replace(next) else {
            return Vec::new();
        };
        ended
            .capture(&self.kept)
            .into_iter()
            .chain([ended.summary()])
            .collect()
    }

    /// When the next window will have been heard.
    pub fn deadline(&self) -> Option<Time> {
        self.progress
            .as_ref()
            .map(|progress| progress.start + progress.heard() + WINDOW)
    }

    /// Hears the windows that have ended by `now`, up to the next thing to report.
    pub fn advance(&mut self, now: Time, radio: &mut impl Backend) -> Option<Report> {
        loop {
            let progress = self.progress.as_mut()?;
            if progress.heard() >= progress.dwell.length {
                return progress
                    .capture(&self.kept)
                    .or_else(|| Some(self.progress.take()?.summary()));
            }
            let start = progress.start + progress.heard();
            if now < start + WINDOW {
                return None;
            }

            radio.read(start, &mut self.latest);
            let glance = self.survey.glance(&self.latest);
            progress.windows += 1;
            progress.busy += glance.busy;
            progress.power += glance.power;
            if progress.best.is_none_or(|(best, _)| glance.interest > best) {
                progress.best = Some((glance.interest, start));
                std::mem::swap(&mut self.latest, &mut self.kept);
            }
            if progress.heard() >= progress.dwell.stride * (u32::from(progress.captures) + 1) {
                return progress.capture(&self.kept);
            }
        }
    }
}
