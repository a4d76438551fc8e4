//! Keeps one subscription to a node alive, and speaks our service model over it.
//!
//! ```text
//! Subscribing ──response──► Live ──silence──► Deleting ──answer or timeout──► Resting ─┐
//!   ▲  │ └────────────────timeout────────────────▲                              ▲      │
//!   │  └──────────────────failure───────────────────────────────────────────────┘      │
//!   └──────────────────────────────────────────────────────────────────────────────────┘
//! ```

use std::time::Duration;

use super::backoff::Backoff;
use super::{Context, Fault};
use crate::e2::{DeleteRequest, RequestId, Route, ToNode, ToRic, sm};
use crate::radio::{Control, Report, Time};

/// Our RIC requestor id.
const REQUESTOR: u16 = 201;

/// How long a node has to answer a request to subscribe or to delete.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(2);

/// How often a node reports its state when nothing changes.
pub(super) const STATE_PERIOD: Duration = Duration::from_secs(1);

/// A subscription that brings no state for this long is taken for dead.
const SILENCE: Duration = Duration::from_millis(3500);

/// A node that keeps sending what we cannot read is reported this often at most.
const COMPLAINT_PERIOD: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    Subscribing,
    Live,
    Deleting,
    Resting,
}

pub(super) struct Link {
    subscription: sm::Subscription,
    route: Route,
    phase: Phase,
    /// When the phase ends by itself.
    deadline: Time,
    rest: Backoff,
    reassembler: sm::Reassembler,
    next_complaint: Time,
}

impl Link {
    pub fn open(cx: &mut Context, function: u16, subscription: sm::Subscription) -> Self {
        let mut link = Self {
            subscription,
            route: Route {
                request: RequestId {
                    requestor: REQUESTOR,
                    instance: 0,
                },
                function,
            },
            phase: Phase::Resting,
            deadline: cx.now,
            rest: Backoff::seconds(1, 30),
            reassembler: sm::Reassembler::default(),
            next_complaint: cx.now,
        };
        link.subscribe(cx);
        link
    }

    pub fn is_live(&self) -> bool {
        self.phase == Phase::Live
    }

    pub fn deadline(&self) -> Time {
        self.deadline
    }

    /// Reports that never became whole.
    pub fn lost(&self) -> u64 {
        self.reassembler.lost()
    }

    /// Moves on if the phase has run out.
    pub fn advance(&mut self, cx: &mut Context) {
        if cx.now < self.deadline {
            return;
        }
        match self.phase {
            Phase::Resting => self.subscribe(cx),
            Phase::Subscribing => {
                cx.tell(Fault::Unanswered("subscription request"));
                self.delete(cx);
            }
            Phase::Live => {
                cx.tell(Fault::Silent);
                self.delete(cx);
            }
            Phase::Deleting => {
                cx.tell(Fault::Unanswered("request to delete a subscription"));
                self.enter(cx, Phase::Resting);
            }
        }
    }

    pub fn subscribe(&mut self, cx: &mut Context) {
        self.route.request.instance = cx.request_instance();
        self.reassembler = sm::Reassembler::default();
        cx.send(ToNode::Subscribe(self.subscription.request(self.route)));
        self.enter(cx, Phase::Subscribing);
    }

    pub fn delete(&mut self, cx: &mut Context) {
        cx.send(ToNode::Delete(DeleteRequest { route: self.route }));
        self.enter(cx, Phase::Deleting);
    }

    pub fn send(&mut self, cx: &mut Context, control: Control) {
        match sm::control(self.route, &control) {
            Ok(request) => cx.send(ToNode::Control(request)),
            Err(error) => self.complain(cx, &error),
        }
    }

    /// Takes a message, and returns the report that it completes. The answer to a control comes
    /// out as a [`Report::Outcome`] too.
    pub fn receive(&mut self, cx: &mut Context, message: ToRic) -> Option<Report> {
        let awaited = |phase, route| self.phase == phase && route == self.route;
        let report = match message {
            ToRic::Subscribed(response) if awaited(Phase::Subscribing, response.route) => {
                for (action, cause) in response.refused {
                    cx.tell(Fault::ActionRefused(action, cause));
                }
                self.enter(cx, Phase::Live);
                Ok(None)
            }
            ToRic::SubscriptionFailed(failure) if awaited(Phase::Subscribing, failure.route) => {
                cx.tell(Fault::SubscriptionRefused(failure.cause));
                self.enter(cx, Phase::Resting);
                Ok(None)
            }
            ToRic::Deleted(_) | ToRic::DeleteFailed(_) if self.phase == Phase::Deleting => {
                self.enter(cx, Phase::Resting);
                Ok(None)
            }
            ToRic::Indication(indication) if awaited(Phase::Live, indication.route) => {
                self.reassembler.push(&indication)
            }
            ToRic::ControlAck(_) | ToRic::ControlFailed(_) => {
                sm::read_answer(&message).map(|(id, outcome)| Some(Report::Outcome(id, outcome)))
            }
            // Late, and about a subscription that we have given up.
            _ => Ok(None),
        };
        let report = report
            .inspect_err(|error| self.complain(cx, error))
            .ok()??;
        if let Report::State(_) = report {
            self.rest.forgive();
            self.enter(cx, Phase::Live);
        }
        Some(report)
    }

    fn enter(&mut self, cx: &Context, phase: Phase) {
        let lasts = match phase {
            Phase::Subscribing | Phase::Deleting => ANSWER_TIMEOUT,
            Phase::Live => SILENCE,
            Phase::Resting => self.rest.strike(cx.now),
        };
        (self.phase, self.deadline) = (phase, cx.now + lasts);
    }

    fn complain(&mut self, cx: &mut Context, error: &sm::Error) {
        if cx.now >= self.next_complaint {
            self.next_complaint = cx.now + COMPLAINT_PERIOD;
            cx.tell(Fault::BadMessage(error.to_string()));
        }
    }
}
