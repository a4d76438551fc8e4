//! The dwells that have been ordered, until their summaries and verdicts have all come in.

use std::collections::VecDeque;
use std::time::Duration;

use super::Context;
use crate::radio::{
    Command, Control, ControlId, Dwell, DwellId, DwellSummary, Frequency, NodeState, Technology,
    Time,
};

/// How much longer than planned a dwell may take before the next is ordered.
const GRACE: Duration = Duration::from_millis(250);

/// How long after that its windows are still fresh enough to count.
const LATE: Duration = Duration::from_millis(500);

/// More dwells than this are never awaited at once.
const MAX_OPEN: usize = 32;

/// Why a dwell is ordered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Purpose {
    /// The routine watch on the serving channel.
    Stay,
    /// The routine survey of a candidate.
    Visit,
    /// Every window of the serving channel, to settle a suspicion.
    CloseLook,
    /// Every window of a handover's target.
    LastLook,
}

/// A dwell to order.
#[derive(Clone, Copy, Debug)]
pub(super) struct Errand {
    pub purpose: Purpose,
    pub channel: Frequency,
    pub length: Duration,
}

/// A dwell that is on order.
#[derive(Clone, Copy, Debug)]
pub(super) struct Open {
    pub errand: Errand,
    /// A cell of ours that was on the channel at any time during the dwell.
    pub own: Option<Technology>,
    /// When the radio should be done with it.
    pub deadline: Time,
    control: ControlId,
    verdicts: u16,
    summary: Option<DwellSummary>,
}

impl Open {
    fn id(&self) -> DwellId {
        DwellId(self.control.0 as u32)
    }

    fn is(&self, id: DwellId, channel: Frequency) -> bool {
        self.id() == id && self.errand.channel == channel
    }
}

#[derive(Default)]
pub(super) struct Dwells {
    /// Oldest first.
    open: VecDeque<Open>,
    /// The latest one, until its summary or its deadline.
    current: Option<Open>,
    /// The channel that the radio was last on.
    pub channel: Option<Frequency>,
    /// When it finished there, on the node's clock.
    pub free: Time,
}

impl Dwells {
    /// The dwell that the radio is busy with.
    pub fn current(&self) -> Option<&Open> {
        self.current.as_ref()
    }

    /// Those of which something is still to come, oldest first.
    pub fn open(&self) -> impl DoubleEndedIterator<Item = &Open> {
        self.open.iter()
    }

    /// Makes the control for a dwell that follows a retune of this length.
    pub fn order(
        &mut self,
        cx: &mut Context,
        state: &NodeState,
        errand: Errand,
        retune: Duration,
        stride: Duration,
    ) -> Control {
        let Errand {
            channel, length, ..
        } = errand;
        let deadline = cx.now + retune + length + GRACE;
        let open = Open {
            errand,
            own: own_cell(state, channel),
            deadline,
            control: cx.control_id(),
            verdicts: 0,
            summary: None,
        };
        if self.open.len() == MAX_OPEN {
            self.open.pop_front();
        }
        self.open.push_back(open);
        (self.current, self.channel) = (Some(open), Some(channel));
        Control {
            id: open.control,
            command: Command::Sense(Dwell {
                id: open.id(),
                channel,
                length,
                stride,
            }),
        }
    }

    /// Gives up what is overdue. Returns the channel, if that includes the current dwell.
    pub fn expire(&mut self, now: Time) -> Option<Frequency> {
        self.open.retain(|open| now < open.deadline + LATE);
        self.current
            .take_if(|current| now >= current.deadline)
            .map(|current| current.errand.channel)
    }

    /// Gives up the dwell that this control ordered, if it did order one, and returns its channel.
    pub fn cancel(&mut self, control: ControlId) -> Option<Frequency> {
        self.current.take_if(|current| current.control == control);
        let index = self.open.iter().position(|open| open.control == control)?;
        self.open.remove(index).map(|open| open.errand.channel)
    }

    pub fn on_state(&mut self, state: &NodeState) {
        for open in &mut self.open {
            open.own = own_cell(state, open.errand.channel).or(open.own);
        }
    }

    pub fn find(&self, id: DwellId, channel: Frequency) -> Option<&Open> {
        self.open.iter().find(|open| open.is(id, channel))
    }

    /// Counts a verdict, and returns its dwell's purpose if that is still open.
    pub fn on_verdict(&mut self, id: DwellId, channel: Frequency) -> Option<Purpose> {
        let open = self.open.iter_mut().find(|open| open.is(id, channel))?;
        open.verdicts = open.verdicts.saturating_add(1);
        Some(open.errand.purpose)
    }

    pub fn on_summary(&mut self, summary: DwellSummary) {
        let closes = |open: &Open| open.is(summary.dwell, summary.channel);
        if let Some(open) = self.open.iter_mut().find(|open| closes(open)) {
            open.summary = Some(DwellSummary {
                length: summary.length.min(open.errand.length),
                ..summary
            });
        }
        if self.current.take_if(|current| closes(current)).is_some() {
            self.free = summary.start + summary.length;
        }
    }

    /// A dwell that has been heard with every one of its windows. A lost one may be the beacon.
    pub fn pop_complete(&mut self) -> Option<DwellSummary> {
        let complete = |open: &Open| {
            open.summary
                .is_some_and(|summary| open.verdicts >= summary.captures)
        };
        self.open
            .remove(self.open.iter().position(complete)?)?
            .summary
    }
}

fn own_cell(state: &NodeState, channel: Frequency) -> Option<Technology> {
    state.on_air(channel).map(|cell| cell.technology)
}
