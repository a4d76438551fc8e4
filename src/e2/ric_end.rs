//! The RIC's end of one association.

use std::time::Duration;

use bytes::Bytes;

use super::ap::{Cause, EncodeError, NodeId, ProtocolError, RicId};
use super::association::{Association, CloseReason, Event, State};
use super::procedure::{ErrorIndication, Message, RanFunction, ToNode, ToRic};
use crate::radio::Time;

/// How long a node has to introduce itself once it has connected.
pub const SETUP_TIMEOUT: Duration = Duration::from_secs(10);

/// What a [`RicEnd`] has to tell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RicEvent {
    /// E2 Setup is done. If it comes again, the node has started afresh, without subscriptions.
    Up {
        /// Who the node is.
        node: NodeId,
        /// What it offers.
        functions: Vec<RanFunction>,
    },
    /// All that the node offers, after a Service Update.
    Functions(Vec<RanFunction>),
    /// A Reset, asked for by either end, is done: the subscriptions are gone.
    Reset,
    /// One of the node's functions has spoken.
    Message(ToRic),
    /// The node has complained of something that we sent.
    PeerError(ErrorIndication),
    /// The node sent something faulty, and has been answered as E2AP asks.
    BadPdu(ProtocolError),
    /// The last event: send what [`RicEnd::poll_transmit`] still has, and hang up.
    Closed(CloseReason),
}

impl Event for RicEvent {
    const RESET: Self = Self::Reset;
    const PEER_ERROR: fn(ErrorIndication) -> Self = Self::PeerError;
    const BAD_PDU: fn(ProtocolError) -> Self = Self::BadPdu;
    const CLOSED: fn(CloseReason) -> Self = Self::Closed;
}

/// Runs the global procedures with one node, and passes on the messages of RIC services.
///
/// After any call that takes `&mut self`, drain [`Self::poll_transmit`] and [`Self::poll_event`].
pub struct RicEnd {
    association: Association<RicEvent>,
    id: RicId,
    setup_deadline: Time,
    functions: Vec<RanFunction>,
}

impl RicEnd {
    /// For a node that has just connected.
    pub fn new(now: Time, id: RicId) -> Self {
        Self {
            association: Association::new(),
            id,
            setup_deadline: now + SETUP_TIMEOUT,
            functions: Vec::new(),
        }
    }

    /// Takes one PDU from the node.
    pub fn handle_pdu(&mut self, _now: Time, pdu: &[u8]) {
        let association = &mut self.association;
        let Some((message, received)) = association.receive(pdu) else {
            return;
        };
        match message {
            Message::ToRic(message) => association.events.push_back(RicEvent::Message(message)),
            Message::Setup(setup) => {
                if association.accept(&received, setup.accept(self.id)) {
                    association.start_afresh();
                    self.functions.clone_from(&setup.functions);
                    association.events.push_back(RicEvent::Up {
                        node: setup.node,
                        functions: setup.functions,
                    });
                }
            }
            Message::ServiceUpdate(update) => {
                let Some(functions) = update.apply(&self.functions) else {
                    let error = ProtocolError::TooManyFunctions;
                    return association.refuse(&received, &Cause::RIC_LIMIT, error);
                };
                if association.accept(&received, update.accept()) {
                    self.functions.clone_from(&functions);
                    association.events.push_back(RicEvent::Functions(functions));
                }
            }
            Message::NodeConfiguration(update) => {
                association.accept(&received, update.accept());
            }
            _ => association.unexpected(&received),
        }
    }

    /// Acts on the deadlines that have passed.
    pub fn handle_timeout(&mut self, now: Time) {
        if self.association.state == State::AwaitingSetup && self.setup_deadline <= now {
            self.association.close(CloseReason::NoSetup);
        }
        self.association.handle_timeout(now);
    }

    /// When to call [`Self::handle_timeout`] next.
    pub fn poll_timeout(&self) -> Option<Time> {
        match self.association.state {
            State::AwaitingSetup => Some(self.setup_deadline),
            _ => self.association.poll_timeout(),
        }
    }

    /// The next PDU for the node.
    pub fn poll_transmit(&mut self) -> Option<Bytes> {
        self.association.transmit.pop_front()
    }

    /// The next thing that happened.
    pub fn poll_event(&mut self) -> Option<RicEvent> {
        self.association.events.pop_front()
    }

    /// Queues a message for the node. The caller times the answer.
    pub fn send(&mut self, message: ToNode) -> Result<(), EncodeError> {
        message.encode().map(|pdu| self.association.send(pdu))
    }

    /// Starts a Reset. srsRAN never answers one, so with it this closes the association.
    pub fn reset(&mut self, now: Time, cause: Cause) {
        self.association.reset(now, &cause);
    }

    /// Starts E2 Removal, which ends in [`RicEvent::Closed`] whatever the node does.
    pub fn remove(&mut self, now: Time) {
        self.association.remove(now);
    }
}
