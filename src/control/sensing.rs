//! Chooses what one node's sensing radio listens to, and keeps the evidence for each channel.

use std::collections::BTreeMap;
use std::time::Duration;

use super::dwells::{Dwells, Errand, Open, Purpose};
use super::pace::Pace;
use super::{Action, Context, Fault, Job, Notice, Ticket};
use crate::radio::{
    Capture, Class, Control, ControlId, DwellSummary, Evidence, Frequency, NodeState, Role, Time,
    Verdict,
};
use crate::spectrum::{Pool, Stretch};

/// How long a channel is skipped after the radio failed on it.
const REST: Duration = Duration::from_secs(1);

/// A channel under watch.
struct Watch {
    pool: Pool,
    /// Until then, a lack of evidence means only that the channel has not had its turn.
    survey_ends: Time,
    /// What the operator was last told: a class, or that there is none.
    told: Option<Option<Class>>,
    /// Set from a failure of the radio on this channel until it next succeeds.
    resting_until: Option<Time>,
}

pub(super) struct Sensing {
    pace: Pace,
    serving: Frequency,
    watches: BTreeMap<Frequency, Watch>,
    dwells: Dwells,
    /// A look that is to interrupt the dwell in progress.
    urgent: Option<Errand>,
}

impl Sensing {
    pub fn new(retune: Duration, serving: Frequency) -> Self {
        Self {
            pace: Pace::new(retune),
            serving,
            watches: BTreeMap::new(),
            dwells: Dwells::default(),
            urgent: None,
        }
    }

    /// Watches the serving channel and those `allowed`, and no others.
    pub fn watch(&mut self, now: Time, serving: Frequency, allowed: &[Frequency]) {
        self.serving = serving;
        self.watches
            .retain(|channel, _| *channel == serving || allowed.contains(channel));
        let spans = self.pace.spans(
            allowed
                .iter()
                .filter(|&&channel| channel != serving)
                .count(),
        );
        let fresh = || Watch {
            pool: Pool::new(now, spans),
            survey_ends: now + spans.horizon,
            told: None,
            resting_until: None,
        };
        for &channel in allowed.iter().chain([&serving]) {
            self.watches
                .entry(channel)
                .or_insert_with(fresh)
                .pool
                .set_spans(spans);
        }
    }

    /// Every watched channel, with its evidence.
    pub fn evidence(&self, now: Time) -> impl Iterator<Item = (Frequency, Option<Evidence>)> {
        self.watches
            .iter()
            .map(move |(&channel, watch)| (channel, watch.pool.evidence(now)))
    }

    /// Whether a candidate is still waiting to be heard out for the first time.
    pub fn is_surveying(&self, now: Time) -> bool {
        let waiting = |watch: &Watch| now < watch.survey_ends && watch.pool.evidence(now).is_none();
        self.watches
            .iter()
            .any(|(&channel, watch)| channel != self.serving && waiting(watch))
    }

    /// Checks a handover's target before anything else.
    pub fn take_last_look(&mut self, channel: Frequency) {
        self.urgent = Some(Errand {
            purpose: Purpose::LastLook,
            channel,
            length: Pace::LAST_LOOK,
        });
    }

    /// Whether the verdicts of a last look are still expected.
    pub fn is_taking_last_look(&self, now: Time) -> bool {
        let open = self
            .dwells
            .open()
            .filter(|open| now < open.deadline)
            .map(|open| open.errand);
        open.chain(self.urgent)
            .any(|errand| errand.purpose == Purpose::LastLook)
    }

    pub fn deadline(&self, now: Time) -> Option<Time> {
        let rests = self
            .watches
            .values()
            .filter_map(|watch| watch.resting_until)
            .filter(|&until| until > now);
        self.dwells
            .current()
            .map(|current| current.deadline)
            .or_else(|| rests.min())
    }

    pub fn on_state(&mut self, state: &NodeState) {
        self.dwells.on_state(state);
    }

    pub fn on_capture(&mut self, cx: &mut Context, capture: Capture) {
        let Capture {
            dwell,
            channel,
            start,
            ..
        } = capture;
        if let Some(&Open { own, .. }) = self.dwells.find(dwell, channel) {
            let ticket = Ticket {
                node: cx.id.clone(),
                dwell,
                channel,
                start,
            };
            cx.act(Action::Classify(Job {
                ticket,
                capture,
                own,
            }));
        }
    }

    pub fn on_verdict(&mut self, now: Time, ticket: &Ticket, verdict: Verdict) {
        let channel = ticket.channel;
        let purpose = self.dwells.on_verdict(ticket.dwell, channel);
        let Some((purpose, watch)) = purpose.zip(self.watches.get_mut(&channel)) else {
            return;
        };
        let role = if channel == self.serving {
            Role::Serving
        } else {
            Role::Idle
        };
        watch.pool.add_window(now, ticket.start, verdict, role);

        let latest = self
            .dwells
            .open()
            .next_back()
            .map(|open| open.errand.purpose);
        let looking = matches!(latest, Some(Purpose::CloseLook | Purpose::LastLook));
        if (purpose, role) == (Purpose::Stay, Role::Serving)
            && watch.pool.is_suspicious()
            && !looking
        {
            self.urgent.get_or_insert(Errand {
                purpose: Purpose::CloseLook,
                channel,
                length: Pace::CLOSE_LOOK,
            });
        }
        self.pool_complete_dwells(now);
    }

    pub fn on_summary(&mut self, now: Time, summary: DwellSummary) {
        self.dwells.on_summary(summary);
        self.pool_complete_dwells(now);
    }

    /// Takes the refusal or the failure of a control, which may be one of ours.
    pub fn on_failure(&mut self, cx: &mut Context, control: ControlId, why: &str) {
        if let Some(channel) = self.dwells.cancel(control) {
            self.rest(cx, channel, REST, why);
        }
    }

    /// Tells the operator about the channels whose class has changed, or is overdue.
    pub fn announce(&mut self, cx: &mut Context) {
        for (&channel, watch) in &mut self.watches {
            let class = watch.pool.evidence(cx.now).map(|evidence| evidence.class);
            let early = class.is_none() && watch.told.is_none() && cx.now < watch.survey_ends;
            if !early && watch.told.replace(class) != Some(class) {
                cx.tell(Notice::Heard {
                    channel,
                    class,
                    serving: channel == self.serving,
                });
            }
        }
    }

    /// The next dwell, if it is time for one.
    pub fn advance(&mut self, cx: &mut Context, state: &NodeState) -> Option<Control> {
        if let Some(channel) = self.dwells.expire(cx.now) {
            // One lost message must not leave the serving channel unheard for longer still.
            let rest = if channel == self.serving {
                Duration::ZERO
            } else {
                REST
            };
            self.rest(cx, channel, rest, "the dwell was not summarised in time");
        }
        let errand = match self.urgent.take() {
            Some(errand) => errand,
            None if self.dwells.current().is_some() => return None,
            None => self.routine(cx.now)?,
        };
        Some(self.dwells.order(
            cx,
            state,
            errand,
            self.pace.retune,
            Pace::stride(errand.purpose),
        ))
    }

    /// The serving channel and a candidate, by turns.
    fn routine(&self, now: Time) -> Option<Errand> {
        let awake = self
            .watches
            .iter()
            .filter(|(_, watch)| watch.resting_until.is_none_or(|until| now >= until));
        let awake = awake.map(|(&channel, watch)| (channel, &watch.pool));
        let candidates = awake
            .clone()
            .filter(|&(channel, _)| channel != self.serving);
        let serving = awake.clone().find(|&(channel, _)| channel == self.serving);

        let (at_home, free) = (self.dwells.channel == Some(self.serving), self.dwells.free);
        if (at_home || serving.is_none())
            && let Some((channel, _)) = self.pace.best_visit(now, free, candidates.clone())
        {
            return Some(Errand {
                purpose: Purpose::Visit,
                channel,
                length: self.pace.visit,
            });
        }
        let start = if at_home {
            free
        } else {
            free + self.pace.retune
        };
        let (channel, pool) = serving?;
        Some(Errand {
            purpose: Purpose::Stay,
            channel,
            length: self.pace.best_stay(now, start, pool, candidates),
        })
    }

    fn pool_complete_dwells(&mut self, now: Time) {
        while let Some(DwellSummary {
            channel,
            start,
            length,
            captures,
            busy,
            ..
        }) = self.dwells.pop_complete()
        {
            if let Some(watch) = self.watches.get_mut(&channel).filter(|_| captures > 0) {
                watch.resting_until = None;
                watch.pool.add_dwell(now, Stretch { start, length }, busy);
            }
        }
    }

    fn rest(&mut self, cx: &mut Context, channel: Frequency, pause: Duration, why: &str) {
        if let Some(watch) = self.watches.get_mut(&channel)
            && watch.resting_until.replace(cx.now + pause).is_none()
        {
            cx.tell(Fault::Sensing(channel, why.to_owned()));
        }
    }
}
