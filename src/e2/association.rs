//! What the two ends of an association do alike: error handling, Reset, Removal and timeouts.
//!
//! E2AP takes its error handling from TS 36.413, clause 10:
//!
//! | What came                             | Acted on | Answer                                   |
//! |---------------------------------------|----------|------------------------------------------|
//! | Not PER                               | no       | Error Indication                         |
//! | Unknown procedure                     | no       | Error Indication, unless "ignore"        |
//! | IE unknown or missing, "ignore"       | yes      | none                                     |
//! | IE unknown or missing, "notify"       | yes      | in the response, else Error Indication   |
//! | The same, "reject", in a request      | no       | failure message, else Error Indication   |
//! | IE repeated, or wrong state, likewise | no       | failure message, else Error Indication   |
//! | Any of the last two in an answer      | no       | none                                     |
//!
//! An Error Indication is never answered, so that two ends cannot keep each other busy.

use std::collections::VecDeque;
use std::time::Duration;

use bytes::Bytes;

use super::ap::asn::{Criticality, TransactionID};
use super::ap::{Cause, Class, EncodeError, Incoming, Outgoing, Procedure, ProtocolError, ie};
use super::procedure::{self, ErrorIndication, Message, error_indication, removal, reset, setup};
use crate::radio::Time;

/// How long the peer has to answer a Setup, Service Update, Reset or Removal.
pub const REQUEST_TIMEOUT: Duration = Duration::from_secs(5);

/// Why an association is over.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CloseReason {
    /// One end asked for E2 Removal.
    #[error("the association was ended by E2 Removal")]
    Removed,
    /// The node connected and never introduced itself.
    #[error("the peer sent no valid E2 Setup Request in time: is it an E2 node?")]
    NoSetup,
    /// A request of ours went unanswered.
    #[error("the peer did not answer {0} within {REQUEST_TIMEOUT:?}")]
    Timeout(&'static str),
    /// The peer refused our Setup or Removal.
    #[error("the peer refused {0}: {1}")]
    Refused(&'static str, Cause),
    /// A request of ours could not be encoded.
    #[error(transparent)]
    Unsendable(EncodeError),
}

/// The events that both ends have.
pub(super) trait Event {
    const RESET: Self;
    const PEER_ERROR: fn(ErrorIndication) -> Self;
    const BAD_PDU: fn(ProtocolError) -> Self;
    const CLOSED: fn(CloseReason) -> Self;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    AwaitingSetup,
    Up,
    Closed,
}

/// A message that passed its checks.
pub(super) struct Received {
    procedure: &'static Procedure,
    name: &'static str,
    ies: Incoming,
}

/// A request of ours that awaits its answer.
struct Pending {
    procedure: &'static Procedure,
    transaction: TransactionID,
    deadline: Time,
}

pub(super) struct Association<E> {
    pub state: State,
    pub transmit: VecDeque<Bytes>,
    pub events: VecDeque<E>,
    /// At most one for each procedure.
    pending: Vec<Pending>,
    next_transaction: u8,
}

impl<E: Event> Association<E> {
    pub fn new() -> Self {
        Self {
            state: State::AwaitingSetup,
            transmit: VecDeque::new(),
            events: VecDeque::new(),
            pending: Vec::new(),
            next_transaction: 0,
        }
    }

    /// Deals with a PDU, or returns it if that is for one end to do.
    pub fn receive(&mut self, pdu: &[u8]) -> Option<(Message, Received)> {
        if self.state == State::Closed {
            return None;
        }
        let (message, received) = self.decode(pdu)?;
        let up = self.state == State::Up;
        match message {
            Message::Error(error) => self.events.push_back(E::PEER_ERROR(error)),
            Message::Answer(transaction, result) => self.conclude(&received, &transaction, result),
            Message::Reset if up => {
                if self.accept(&received, Outgoing::new(&reset::PROCEDURE, Class::Success)) {
                    self.events.push_back(E::RESET);
                }
            }
            Message::Removal if up => {
                self.accept(
                    &received,
                    Outgoing::new(&removal::PROCEDURE, Class::Success),
                );
                self.close(CloseReason::Removed);
            }
            Message::Setup(_) => return Some((message, received)),
            _ if up => return Some((message, received)),
            _ => self.unexpected(&received),
        }
        None
    }

    fn decode(&mut self, pdu: &[u8]) -> Option<(Message, Received)> {
        let mut ies = match Incoming::new(pdu) {
            Ok(ies) => ies,
            Err(error) => {
                self.complain(error_indication::bare(&Cause::UNDECODABLE));
                self.events.push_back(E::BAD_PDU(error));
                return None;
            }
        };
        let known = procedure::find(ies.code)
            .and_then(|(procedure, read)| Some((procedure, read, procedure.layout(ies.class)?)));
        let Some((procedure, read, layout)) = known else {
            self.unknown_procedure(&ies);
            return None;
        };
        let message = read(&mut ies);
        let checked = ies.check(layout);
        let name = layout.name;
        let received = Received {
            procedure,
            name,
            ies,
        };
        if let Err(error) = checked {
            let cause = match error {
                ProtocolError::Repeated(..) => Cause::MALFORMED,
                _ => Cause::REJECTED,
            };
            self.refuse(&received, &cause, error);
            return None;
        }
        if received.ies.has_faults() {
            self.notify(&received);
        }
        // A reader gives up only for want of a mandatory IE, which the check has rejected.
        Some((message?, received))
    }

    fn unknown_procedure(&mut self, ies: &Incoming) {
        match ies.criticality {
            Criticality::reject => self.complain(error_indication::about(ies, &Cause::REJECTED)),
            Criticality::notify => self.complain(error_indication::about(ies, &Cause::IGNORED)),
            Criticality::ignore => {}
        }
        let error = ProtocolError::UnknownProcedure(ies.code);
        self.events.push_back(E::BAD_PDU(error));
    }

    /// Tells the peer of IEs that were skipped, unless [`Self::accept`] will.
    fn notify(
        &mut self,
        Received {
            procedure,
            name,
            ies,
        }: &Received,
    ) {
        let response = procedure
            .success
            .as_ref()
            .filter(|_| ies.class == Class::Request);
        let told = response.is_some_and(|layout| layout.slot(ie::DIAGNOSTICS.id).is_some());
        if !told && ies.code != error_indication::PROCEDURE.code {
            self.complain(error_indication::about(ies, &Cause::IGNORED));
        }
        let error = ProtocolError::Incomplete(name, ies.faults());
        self.events.push_back(E::BAD_PDU(error));
    }

    /// Sends `response` to a request, or else refuses it. Returns whether it was accepted.
    pub fn accept(&mut self, request: &Received, response: Outgoing) -> bool {
        let response = response
            .answering(&request.ies)
            .maybe(ie::DIAGNOSTICS, request.ies.diagnostics());
        match response.finish() {
            Ok(pdu) => {
                self.transmit.push_back(pdu);
                true
            }
            Err(error) => {
                let error = ProtocolError::Unanswerable(request.name, error);
                self.refuse(request, &Cause::RIC_LIMIT, error);
                false
            }
        }
    }

    /// Drops a message, and tells its sender if that waits to be told.
    pub fn refuse(&mut self, received: &Received, cause: &Cause, error: ProtocolError) {
        let Received { procedure, ies, .. } = received;
        if ies.class == Class::Request && ies.code != error_indication::PROCEDURE.code {
            let failure = procedure.failure.as_ref().and_then(|_| {
                Outgoing::new(procedure, Class::Failure)
                    .answering(ies)
                    .with(ie::CAUSE, cause)
                    .maybe(ie::DIAGNOSTICS, ies.diagnostics())
                    .finish()
                    .ok()
            });
            match failure {
                Some(pdu) => self.transmit.push_back(pdu),
                None => self.complain(error_indication::about(ies, cause)),
            }
        }
        self.events.push_back(E::BAD_PDU(error));
    }

    /// Drops a message that this end does not take, or not yet.
    pub fn unexpected(&mut self, received: &Received) {
        let error = ProtocolError::Unexpected(received.name);
        self.refuse(received, &Cause::WRONG_STATE, error);
    }

    /// Only a transaction id of thousands of octets makes this too long, and then it is not sent.
    fn complain(&mut self, indication: Outgoing) {
        self.transmit.extend(indication.finish());
    }

    /// Queues a PDU of a RIC service. Once the association is closed, nobody is listening.
    pub fn send(&mut self, pdu: Bytes) {
        if self.state != State::Closed {
            self.transmit.push_back(pdu);
        }
    }

    /// Starts a global procedure.
    pub fn request(&mut self, now: Time, request: Outgoing) {
        let transaction = TransactionID(self.next_transaction.into());
        self.next_transaction = self.next_transaction.wrapping_add(1);
        self.request_as(now, transaction, request);
    }

    /// Starts a global procedure with a given transaction id. If the same one is still under way,
    /// the new request takes its place and its deadline.
    pub fn request_as(&mut self, now: Time, transaction: TransactionID, request: Outgoing) {
        let procedure = request.procedure;
        match request.with(ie::TRANSACTION, &transaction).finish() {
            Ok(pdu) => self.transmit.push_back(pdu),
            Err(error) => return self.close(CloseReason::Unsendable(error)),
        }
        match self
            .pending
            .iter_mut()
            .find(|p| p.procedure.code == procedure.code)
        {
            Some(pending) => pending.transaction = transaction,
            None => self.pending.push(Pending {
                procedure,
                transaction,
                deadline: now + REQUEST_TIMEOUT,
            }),
        }
    }

    fn conclude(&mut self, answer: &Received, id: &TransactionID, result: Result<(), Cause>) {
        let procedure = answer.procedure;
        let Some(at) = self
            .pending
            .iter()
            .position(|p| p.procedure.code == procedure.code)
        else {
            return self.unexpected(answer);
        };
        // It answers a request that a later one has replaced.
        if self.pending[at].transaction != *id {
            return;
        }
        self.pending.remove(at);
        let is = |other: &Procedure| procedure.code == other.code;
        match result {
            Ok(()) if is(&setup::PROCEDURE) => self.state = State::Up,
            Ok(()) if is(&reset::PROCEDURE) => self.events.push_back(E::RESET),
            Ok(()) if is(&removal::PROCEDURE) => self.close(CloseReason::Removed),
            Ok(()) => {}
            Err(cause) if is(&setup::PROCEDURE) || is(&removal::PROCEDURE) => {
                self.close(CloseReason::Refused(procedure.request.name, cause));
            }
            Err(cause) => {
                let error = ErrorIndication::refusal(procedure, cause);
                self.events.push_back(E::PEER_ERROR(error));
            }
        }
    }

    /// E2 Setup also resets: no answer to an earlier Reset will come. A Removal still has to end.
    pub fn start_afresh(&mut self) {
        self.state = State::Up;
        self.pending
            .retain(|p| p.procedure.code == removal::PROCEDURE.code);
    }

    pub fn reset(&mut self, now: Time, cause: &Cause) {
        if self.state == State::Up {
            self.request(now, reset::request(cause));
        }
    }

    pub fn remove(&mut self, now: Time) {
        match self.state {
            State::Up => self.request(now, removal::request()),
            _ => self.close(CloseReason::Removed),
        }
    }

    pub fn poll_timeout(&self) -> Option<Time> {
        self.pending.iter().map(|pending| pending.deadline).min()
    }

    pub fn handle_timeout(&mut self, now: Time) {
        if let Some(late) = self.pending.iter().find(|pending| pending.deadline <= now) {
            self.close(CloseReason::Timeout(late.procedure.request.name));
        }
    }

    pub fn close(&mut self, reason: CloseReason) {
        if self.state != State::Closed {
            self.state = State::Closed;
            self.pending.clear();
            self.events.push_back(E::CLOSED(reason));
        }
    }
}
