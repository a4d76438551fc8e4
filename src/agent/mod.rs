//! The DU side: an E2 node with our service model, over a [`Backend`].
//!
//! [`Agent`] has no socket and no clock; [`serve`] gives it both.

mod backend;
mod guard;
mod listener;
mod serve;
pub mod sim;
mod subscribers;

use std::collections::VecDeque;

pub use backend::Backend;
use bytes::Bytes;
pub use serve::serve;
use tracing::{info, warn};

use self::listener::Listener;
use self::subscribers::Subscribers;
use crate::e2::{
    Cause, ControlFailure, ControlRequest, NodeEnd, NodeEvent, NodeId, RanFunction, ToNode, ToRic,
    sm,
};
use crate::radio::{Capabilities, Command, Control, ControlId, Outcome, Report, Time};

/// The RAN function id under which the agent offers our service model.
const FUNCTION_ID: u16 = 201;

/// How many cell controls are remembered, so that a repeat is answered and not applied.
const REMEMBERED: usize = 256;

/// An E2 node. It outlives its associations, so the cell carries on while the RIC is away.
pub struct Agent<B> {
    id: NodeId,
    function: RanFunction,
    capabilities: Capabilities,
    backend: B,
    listener: Listener,
    association: Option<Association>,
    /// Recent cell controls, with the first answer to each.
    answered: VecDeque<(Control, Outcome)>,
    /// The cell control that the back end is working on.
    working: Option<ControlId>,
}

struct Association {
    end: NodeEnd,
    subscribers: Subscribers,
    /// Why it has ended, once it has.
    closed: Option<String>,
}

impl<B: Backend> Agent<B> {
    /// An agent that is not connected yet. Fails if E2 cannot express what the back end can do.
    pub fn new(id: NodeId, backend: B) -> Result<Self, sm::Error> {
        let capabilities = backend.capabilities();
        Ok(Self {
            id,
            function: sm::function(FUNCTION_ID, &capabilities)?,
            capabilities,
            backend,
            listener: Listener::default(),
            association: None,
            answered: VecDeque::new(),
            working: None,
        })
    }

    /// What is behind the agent.
    pub fn backend(&self) -> &B {
        &self.backend
    }

    /// Begins E2 Setup on a new connection.
    pub fn connect(&mut self, now: Time) {
        let end = NodeEnd::new(now, self.id.clone(), vec![self.function.clone()]);
        self.association = Some(Association {
            end,
            subscribers: Subscribers::default(),
            closed: None,
        });
    }

    /// Forgets the connection.
    pub fn disconnect(&mut self) {
        self.association = None;
    }

    /// Asks the RIC to let the node go.
    pub fn leave(&mut self, now: Time) {
        if let Some(association) = &mut self.association {
            association.end.remove(now);
        }
    }

    /// Why the connection should be hung up, once the last PDU is sent.
    pub fn closed(&self) -> Option<&str> {
        self.association.as_ref()?.closed.as_deref()
    }

    /// The next PDU to send.
    pub fn poll_transmit(&mut self) -> Option<Bytes> {
        self.association.as_mut()?.end.poll_transmit()
    }

    /// When [`handle_timeout`](Self::handle_timeout) is next due.
    pub fn poll_timeout(&self) -> Option<Time> {
        let association = self
            .association
            .iter()
            .flat_map(|a| [a.end.poll_timeout(), a.subscribers.deadline()]);
        association
            .chain([self.listener.deadline(), self.backend.poll_timeout()])
            .flatten()
            .min()
    }

    /// Takes a PDU from the RIC.
    pub fn handle_pdu(&mut self, now: Time, pdu: &[u8]) {
        self.handle_timeout(now);
        if let Some(association) = &mut self.association {
            association.end.handle_pdu(now, pdu);
        }
        self.handle_timeout(now);
    }

    /// Does all that is due: hears windows, finishes controls and sends reports.
    pub fn handle_timeout(&mut self, now: Time) {
        // The air comes first, since it was heard before the cells changed.
        while let Some(report) = self.listener.advance(now, &mut self.backend) {
            self.report(&report);
        }
        let finished = self.backend.advance(now);
        if let Some(Association {
            end, subscribers, ..
        }) = &mut self.association
        {
            end.handle_timeout(now);
            subscribers.report_due(now, &mut self.backend, end);
        }
        if let Some(result) = finished
            && let Some(id) = self.working.take()
        {
            let result = result.inspect_err(|why| warn!("A control failed: {why}."));
            self.report(&Report::Outcome(
                id,
                result.map_or_else(Outcome::Failed, |()| Outcome::Done),
            ));
        }
        while let Some(event) = self
            .association
            .as_mut()
            .and_then(|association| association.end.poll_event())
        {
            self.on_event(now, event);
        }
    }

    fn on_event(&mut self, now: Time, event: NodeEvent) {
        let Some(Association {
            end,
            subscribers,
            closed,
        }) = &mut self.association
        else {
            return;
        };
        match event {
            NodeEvent::Up => info!(node = %self.id, "E2 Setup is complete."),
            NodeEvent::Reset => *subscribers = Subscribers::default(),
            NodeEvent::PeerError(error) => warn!("The RIC reports an error: {error}."),
            NodeEvent::BadPdu(error) => warn!("The RIC sent a bad PDU: {error}."),
            NodeEvent::Closed(why) => *closed = Some(why.to_string()),
            NodeEvent::Message(ToNode::Subscribe(request)) => {
                send(end, subscribers.add(now, &request, &self.capabilities))
            }
            NodeEvent::Message(ToNode::Delete(request)) => {
                send(end, subscribers.remove(request.route))
            }
            NodeEvent::Message(ToNode::Control(request)) => {
                let answer = self.on_control(now, &request);
                let wanted = request.ack || !matches!(answer, ToRic::ControlAck(_));
                if let Some(association) = self.association.as_mut().filter(|_| wanted) {
                    send(&mut association.end, answer);
                }
            }
        }
    }

    fn on_control(&mut self, now: Time, request: &ControlRequest) -> ToRic {
        let ControlRequest { route, call, .. } = request;
        let fail = |cause| {
            ToRic::ControlFailed(ControlFailure {
                route: *route,
                call: call.clone(),
                cause,
                outcome: None,
            })
        };
        if route.function != FUNCTION_ID {
            return fail(Cause::FUNCTION_ID_INVALID);
        }
        match sm::read_control(request) {
            Ok(control) => sm::answer(*route, control.id, &self.apply(now, control)),
            Err(error) => {
                warn!("A control could not be read: {error}.");
                fail(Cause::CONTROL_MESSAGE_INVALID)
            }
        }
    }

    fn apply(&mut self, now: Time, control: Control) -> Outcome {
        if let Some((first, answer)) = self
            .answered
            .iter()
            .find(|(first, _)| first.id == control.id)
        {
            let reused = || Outcome::Refused("this id has been used for another control".into());
            return if *first == control {
                answer.clone()
            } else {
                reused()
            };
        }
        let permitted = guard::check(&self.capabilities, &self.backend.state(), control.command);
        if let Command::Sense(dwell) = control.command {
            if permitted.is_ok() {
                for report in self.listener.start(now, dwell, &mut self.backend) {
                    self.report(&report);
                }
            }
            return permitted.map_or_else(
                |why| Outcome::Refused(why.to_string()),
                |()| Outcome::Accepted,
            );
        }

        let answer = match permitted.and(self.working.map_or(Ok(()), |_| Err(guard::Refusal::Busy)))
        {
            Ok(()) => {
                info!("The RIC orders: {}.", control.command);
                self.working = Some(control.id);
                self.backend.start(now, control.command);
                Outcome::Accepted
            }
            Err(why) => {
                warn!("Refusing to {}: {why}.", control.command);
                Outcome::Refused(why.to_string())
            }
        };
        if self.answered.len() == REMEMBERED {
            self.answered.pop_front();
        }
        self.answered.push_back((control, answer.clone()));
        answer
    }

    fn report(&mut self, report: &Report) {
        if let Some(Association {
            end, subscribers, ..
        }) = &mut self.association
        {
            subscribers.report(report, end);
        }
    }
}

fn send(end: &mut NodeEnd, message: ToRic) {
    if let Err(error) = end.send(message) {
        warn!("A message to the RIC could not be sent: {error}.");
    }
}
