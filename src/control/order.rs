//! One cell control in flight. It is done when the node's state shows its effect, and not before.

use std::time::Duration;

use crate::radio::{Command, Control, ControlId, NodeState, Outcome, Role, Time};

/// An unacknowledged control is sent again this often, under the same id.
const REPEAT: Duration = Duration::from_millis(250);

/// How long a control may take. A UE gives a handover up after 2 s, so by now it is decided.
const TIMEOUT: Duration = Duration::from_secs(3);

/// How an order stands.
#[derive(Debug, PartialEq)]
pub(super) enum Progress {
    Waiting,
    /// It may have been lost.
    SendAgain,
    Done,
    Failed(String),
}

#[derive(Debug)]
pub(super) struct Order {
    pub control: Control,
    /// When to send it again, until the node answers.
    repeat: Option<Time>,
    timeout: Time,
    failure: Option<String>,
}

impl Order {
    pub fn new(now: Time, control: Control) -> Self {
        Self {
            control,
            repeat: Some(now + REPEAT),
            timeout: now + TIMEOUT,
            failure: None,
        }
    }

    pub fn deadline(&self) -> Time {
        self.repeat
            .map_or(self.timeout, |repeat| repeat.min(self.timeout))
    }

    pub fn on_outcome(&mut self, id: ControlId, outcome: &Outcome) {
        if id == self.control.id {
            self.repeat = None;
            if let Outcome::Refused(why) | Outcome::Failed(why) = outcome {
                self.failure = Some(why.clone());
            }
        }
    }

    pub fn progress(&mut self, now: Time, state: &NodeState) -> Progress {
        if shows(state, self.control.command) {
            Progress::Done
        } else if let Some(why) = self.failure.take() {
            Progress::Failed(why)
        } else if now >= self.timeout {
            let why = if self.repeat.is_some() {
                "no answer"
            } else {
                "accepted, but no effect"
            };
            Progress::Failed(format!("{why} in {TIMEOUT:?}"))
        } else if self.repeat.is_some_and(|repeat| now >= repeat) {
            self.repeat = Some(now + REPEAT);
            Progress::SendAgain
        } else {
            Progress::Waiting
        }
    }
}

/// Whether `state` is what `command` asks for.
pub(super) fn shows(state: &NodeState, command: Command) -> bool {
    let cell = |id| state.cell(id);
    match command {
        Command::Sense(_) => false,
        Command::Retune(id, channel) => cell(id).is_some_and(|c| c.settings.channel == channel),
        Command::Transmit(id, on) => cell(id).is_some_and(|c| c.transmitting == on),
        Command::Coexistence(id, mode) => cell(id).is_some_and(|c| c.settings.coexistence == mode),
        Command::TxGain(id, gain) => {
            cell(id).is_some_and(|c| (c.settings.tx_gain - gain).0.abs() < 0.05)
        }
        Command::Bandwidth(id, width) => cell(id).is_some_and(|c| c.settings.bandwidth == width),
        Command::Handover(id) => {
            cell(id).is_some_and(|c| c.role == Role::Serving)
                && state.cells.iter().all(|c| c.id == id || c.ues == 0)
        }
    }
}
