//! A node's end of its association with a RIC.

use bytes::Bytes;

use super::ap::{Cause, EncodeError, NodeId, ProtocolError};
use super::association::{Association, CloseReason, Event, State};
use super::procedure::{ErrorIndication, Message, RanFunction, ToNode, ToRic, setup};
use crate::radio::Time;

/// What a [`NodeEnd`] has to tell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NodeEvent {
    /// The RIC has accepted our E2 Setup.
    Up,
    /// A Reset, asked for by either end, is done: drop every subscription.
    Reset,
    /// The RIC asks something of a function, which may not be one of ours.
    Message(ToNode),
    /// The RIC has complained of something that we sent.
    PeerError(ErrorIndication),
    /// The RIC sent something faulty, and has been answered as E2AP asks.
    BadPdu(ProtocolError),
    /// The last event: send what [`NodeEnd::poll_transmit`] still has, and hang up.
    Closed(CloseReason),
}

impl Event for NodeEvent {
    const RESET: Self = Self::Reset;
    const PEER_ERROR: fn(ErrorIndication) -> Self = Self::PeerError;
    const BAD_PDU: fn(ProtocolError) -> Self = Self::BadPdu;
    const CLOSED: fn(CloseReason) -> Self = Self::Closed;
}

/// Runs the global procedures with a RIC, and passes on the messages of RIC services.
///
/// After [`Self::new`] and any call that takes `&mut self`, drain [`Self::poll_transmit`] and
/// [`Self::poll_event`].
pub struct NodeEnd {
    association: Association<NodeEvent>,
    functions: Vec<RanFunction>,
}

impl NodeEnd {
    /// For a connection that has just been made. Starts E2 Setup, which needs a function to offer.
    pub fn new(now: Time, id: NodeId, functions: Vec<RanFunction>) -> Self {
        let mut association = Association::new();
        association.request(now, setup::request(&id, &functions));
        Self {
            association,
            functions,
        }
    }

    /// Takes one PDU from the RIC.
    pub fn handle_pdu(&mut self, now: Time, pdu: &[u8]) {
        let association = &mut self.association;
        let before = association.state;
        match association.receive(pdu) {
            Some((Message::ToNode(message), _)) => {
                association.events.push_back(NodeEvent::Message(message));
            }
            Some((Message::ServiceQuery(query), _)) => {
                let update = query.update(&self.functions);
                association.request_as(now, query.transaction, update);
            }
            Some((_, received)) => association.unexpected(&received),
            None if (before, association.state) == (State::AwaitingSetup, State::Up) => {
                association.events.push_back(NodeEvent::Up);
            }
            None => {}
        }
    }

    /// Acts on the deadlines that have passed.
    pub fn handle_timeout(&mut self, now: Time) {
        self.association.handle_timeout(now);
    }

    /// When to call [`Self::handle_timeout`] next.
    pub fn poll_timeout(&self) -> Option<Time> {
        self.association.poll_timeout()
    }

    /// The next PDU for the RIC.
    pub fn poll_transmit(&mut self) -> Option<Bytes> {
        self.association.transmit.pop_front()
    }

    /// The next thing that happened.
    pub fn poll_event(&mut self) -> Option<NodeEvent> {
        self.association.events.pop_front()
    }

    /// Queues a message for the RIC.
    pub fn send(&mut self, message: ToRic) -> Result<(), EncodeError> {
        message.encode().map(|pdu| self.association.send(pdu))
    }

    /// Starts a Reset.
    pub fn reset(&mut self, now: Time, cause: Cause) {
        self.association.reset(now, &cause);
    }

    /// Starts E2 Removal, which ends in [`NodeEvent::Closed`] whatever the RIC does.
    pub fn remove(&mut self, now: Time) {
        self.association.remove(now);
    }
}
