//! Schedules one node's sensing radio, and keeps the evidence for each of its channels.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use super::pace::Pace;
use super::{Action, Context, Fault, Job, Notice, Ticket};
use crate::radio::{
    Capture, Class, Command, Control, ControlId, Dwell, DwellId, DwellSummary, Evidence, Frequency,
    NodeState, Role, Technology, Time, Verdict, WINDOW,
};
use crate::spectrum::{Pool, Stretch};

/// How much longer than planned a dwell may take before the next is ordered.
const GRACE: Duration = Duration::from_millis(250);

/// How long after that its windows are still fresh enough to count.
const LATE: Duration = Duration::from_millis(500);

/// How long a channel is skipped after the radio failed on it.
const REST: Duration = Duration::from_secs(1);

/// More dwells than this are never awaited at once.
const MAX_OPEN: usize = 32;

/// Why a dwell was ordered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Purpose {
    /// The routine watch on the serving channel.
    Stay,
    /// The routine survey of a candidate.
    Visit,
    /// Every window of the serving channel, to settle a suspicion.
    CloseLook,
    /// Every window of a handover's target.
    LastLook,
}

/// A dwell that was ordered, and whose summary or verdicts are still to come.
struct OpenDwell {
    control: ControlId,
    dwell: Dwell,
    purpose: Purpose,
    deadline: Time,
    /// A cell of ours that was on this channel at any time during the dwell.
    own: Option<Technology>,
    verdicts: u16,
    summary: Option<DwellSummary>,
}

/// A channel under watch.
struct Watch {
    pool: Pool,
    /// The class that the operator was last told.
    told: Option<Class>,
    /// Set from a failure of the radio on this channel until it next succeeds.
    resting_until: Option<Time>,
}

pub(super) struct Sensing {
    pace: Pace,
    serving: Frequency,
    watches: BTreeMap<Frequency, Watch>,
    /// Until then, a channel without evidence is one that has not had its turn.
    survey_ends: Time,
    /// Oldest first. The radio is on the last one, unless that is summarised or overdue.
    open: VecDeque<OpenDwell>,
    /// A look that is to interrupt the dwell in progress.
    urgent: Option<(Purpose, Frequency)>,
    /// The latest dwell that was ordered, until its summary or its deadline.
    listening: Option<(DwellId, Frequency, Time)>,
    /// Where the radio last was, and when it finished there on the node's clock.
    last: Option<(Frequency, Time)>,
}

impl Sensing {
    pub fn new(retune: Duration, serving: Frequency) -> Self {
        Self {
            pace: Pace::new(retune),
            serving,
            watches: BTreeMap::new(),
            survey_ends: Time::ZERO,
            open: VecDeque::new(),
            urgent: None,
            listening: None,
            last: None,
        }
    }

    /// Watches the serving channel and those `allowed`, and no others.
    pub fn watch(&mut self, now: Time, serving: Frequency, allowed: &[Frequency]) {
        self.serving = serving;
        self.watches
            .retain(|channel, _| *channel == serving || allowed.contains(channel));
        let horizon = self.pace.horizon(
            allowed
                .iter()
                .filter(|&&channel| channel != serving)
                .count(),
        );
        for &channel in allowed.iter().chain([&serving]) {
            let watch = self.watches.entry(channel).or_insert_with(|| {
                self.survey_ends = now + horizon;
                Watch {
                    pool: Pool::new(horizon),
                    told: None,
                    resting_until: None,
                }
            });
            watch.pool.set_horizon(horizon);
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
        now < self.survey_ends
            && self
                .evidence(now)
                .any(|(channel, known)| channel != self.serving && known.is_none())
    }

    /// Checks a handover's target before anything else.
    pub fn take_last_look(&mut self, channel: Frequency) {
        self.urgent = Some((Purpose::LastLook, channel));
    }

    /// Whether the verdicts of a last look are still expected.
    pub fn is_taking_last_look(&self, now: Time) -> bool {
        matches!(self.urgent, Some((Purpose::LastLook, _)))
            || self
                .open
                .iter()
                .any(|open| open.purpose == Purpose::LastLook && now < open.deadline)
    }

    pub fn deadline(&self, now: Time) -> Option<Time> {
        let rests = self
            .watches
            .values()
            .filter_map(|watch| watch.resting_until)
            .filter(|&until| until > now);
        self.listening
            .map(|(.., deadline)| deadline)
            .or_else(|| rests.min())
    }

    pub fn on_state(&mut self, state: &NodeState) {
        for open in &mut self.open {
            open.own = own_cell(state, open.dwell.channel).or(open.own);
        }
    }

    pub fn on_capture(&mut self, cx: &mut Context, capture: Capture) {
        if let Some(open) = self.find(capture.dwell, capture.channel) {
            let Capture {
                dwell,
                channel,
                start,
                ..
            } = capture;
            let ticket = Ticket {
                node: cx.id.clone(),
                dwell,
                channel,
                start,
            };
            cx.act(Action::Classify(Job {
                ticket,
                capture,
                own: open.own,
            }));
        }
    }

    pub fn on_verdict(&mut self, now: Time, ticket: &Ticket, verdict: Verdict) {
        let Some(open) = self.find(ticket.dwell, ticket.channel) else {
            return;
        };
        open.verdicts = open.verdicts.saturating_add(1);
        let routine = open.purpose == Purpose::Stay;
        let Some(watch) = self.watches.get_mut(&ticket.channel) else {
            return;
        };
        let role = if ticket.channel == self.serving {
            Role::Serving
        } else {
            Role::Idle
        };
        watch.pool.add_window(now, ticket.start, verdict, role);

        let looking =
            |open: &OpenDwell| matches!(open.purpose, Purpose::CloseLook | Purpose::LastLook);
        if routine
            && role == Role::Serving
            && watch.pool.is_suspicious()
            && !self.open.back().is_some_and(looking)
        {
            self.urgent
                .get_or_insert((Purpose::CloseLook, self.serving));
        }
        self.close_finished(now);
    }

    pub fn on_summary(&mut self, now: Time, summary: DwellSummary) {
        let Some(open) = self.find(summary.dwell, summary.channel) else {
            return;
        };
        open.summary = Some(DwellSummary {
            length: summary.length.min(open.dwell.length),
            ..summary
        });
        if self
            .listening
            .take_if(|(dwell, ..)| *dwell == summary.dwell)
            .is_some()
        {
            self.last = Some((summary.channel, summary.start + summary.length));
        }
        self.close_finished(now);
    }

    /// Takes the refusal or the failure of a control, which may be one of ours.
    pub fn on_failure(&mut self, cx: &mut Context, control: ControlId, why: &str) {
        let failed = self.open.iter().position(|open| open.control == control);
        if let Some(OpenDwell { dwell, .. }) = failed.and_then(|index| self.open.remove(index)) {
            self.listening.take_if(|(id, ..)| *id == dwell.id);
            self.rest(cx, dwell.channel, REST, why);
        }
    }

    /// Tells the operator about the channels whose class has changed.
    pub fn announce(&mut self, cx: &mut Context) {
        for (&channel, watch) in &mut self.watches {
            let class = watch.pool.evidence(cx.now).map(|evidence| evidence.class);
            if std::mem::replace(&mut watch.told, class) != class {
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
        let now = cx.now;
        self.open.retain(|open| now < open.deadline + LATE);
        if let Some((_, channel, _)) = self.listening.take_if(|(.., deadline)| now >= *deadline) {
            // One lost message must not leave the serving channel unheard for longer still.
            let rest = if channel == self.serving {
                Duration::ZERO
            } else {
                REST
            };
            self.last = self.last.map(|(_, end)| (channel, end));
            self.rest(cx, channel, rest, "the dwell was not summarised in time");
        }

        let (purpose, channel, length, stride) = match self.urgent.take() {
            Some((look @ Purpose::LastLook, channel)) => (look, channel, Pace::LAST_LOOK, WINDOW),
            Some((look, channel)) => (look, channel, Pace::CLOSE_LOOK, WINDOW),
            None if self.listening.is_some() => return None,
            None => self.routine(now)?,
        };
        let control = cx.control_id();
        let dwell = Dwell {
            id: DwellId(control.0 as u32),
            channel,
            length,
            stride,
        };
        let deadline = now + self.pace.retune + length + GRACE;
        if self.open.len() == MAX_OPEN {
            self.open.pop_front();
        }
        let own = own_cell(state, channel);
        self.open.push_back(OpenDwell {
            control,
            dwell,
            purpose,
            deadline,
            own,
            verdicts: 0,
            summary: None,
        });
        self.listening = Some((dwell.id, channel, deadline));
        Some(Control {
            id: control,
            command: Command::Sense(dwell),
        })
    }

    /// The serving channel and a candidate, by turns.
    fn routine(&self, now: Time) -> Option<(Purpose, Frequency, Duration, Duration)> {
        let awake = self
            .watches
            .iter()
            .filter(|(_, watch)| watch.resting_until.is_none_or(|until| now >= until));
        let awake = awake.map(|(&channel, watch)| (channel, &watch.pool));
        let candidates = awake
            .clone()
            .filter(|&(channel, _)| channel != self.serving);
        let serving = awake.clone().find(|&(channel, _)| channel == self.serving);

        let at_home = self
            .last
            .is_some_and(|(channel, _)| channel == self.serving);
        let free = self.last.map_or(Time::ZERO, |(_, end)| end);
        if (at_home || serving.is_none())
            && let Some((channel, _)) = self.pace.best_visit(now, free, candidates.clone())
        {
            return Some((Purpose::Visit, channel, self.pace.visit, Pace::VISIT_STRIDE));
        }
        let start = if at_home {
            free
        } else {
            free + self.pace.retune
        };
        let length = self.pace.best_stay(now, start, serving?.1, candidates);
        Some((Purpose::Stay, self.serving, length, Pace::SERVING_STRIDE))
    }

    fn find(&mut self, id: DwellId, channel: Frequency) -> Option<&mut OpenDwell> {
        self.open
            .iter_mut()
            .find(|open| open.dwell.id == id && open.dwell.channel == channel)
    }

    /// A dwell counts as heard only with every one of its windows: a lost one may be the beacon.
    fn close_finished(&mut self, now: Time) {
        self.open.retain(|open| {
            let Some(summary) = open
                .summary
                .filter(|summary| open.verdicts >= summary.captures)
            else {
                return true;
            };
            if let Some(watch) = self
                .watches
                .get_mut(&summary.channel)
                .filter(|_| summary.captures > 0)
            {
                watch.resting_until = None;
                watch.pool.add_dwell(
                    now,
                    Stretch {
                        start: summary.start,
                        length: summary.length,
                    },
                    summary.busy,
                );
            }
            false
        });
    }

    fn rest(&mut self, cx: &mut Context, channel: Frequency, pause: Duration, why: &str) {
        if let Some(watch) = self.watches.get_mut(&channel)
            && watch.resting_until.replace(cx.now + pause).is_none()
        {
            cx.tell(Fault::Sensing(channel, why.to_owned()));
        }
    }
}

fn own_cell(state: &NodeState, channel: Frequency) -> Option<Technology> {
    state.on_air(channel).map(|cell| cell.technology)
}
