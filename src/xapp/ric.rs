//! Terminates E2 for any number of peers, and puts the controller behind them. No socket, no clock.

use std::collections::{BTreeMap, VecDeque};
use std::fmt::Display;
use std::time::Duration;

use bytes::Bytes;
use tracing::{info, warn};

use super::Config;
use crate::control::{Action, Controller, Event, Job, Notice, Options};
use crate::e2::{NodeId, RicEnd, RicEvent, RicId, ToNode};
use crate::radio::{ControlId, Csi, Time};

/// Names one connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PeerId(pub u64);

/// Work for whoever drives a [`Ric`].
#[derive(Debug)]
pub enum Output {
    /// Send this PDU.
    Transmit(PeerId, Bytes),
    /// Close the connection, after what was to be sent on it.
    HangUp(PeerId),
    /// See [`Action::Classify`].
    Classify(Job),
    /// See [`Action::Learn`].
    Learn(NodeId, Csi),
    /// See [`Action::Tell`].
    Tell(NodeId, Notice),
}

/// The near-RT RIC's side of E2, with the controller as its one xApp.
pub struct Ric {
    id: RicId,
    controller: Controller,
    peers: BTreeMap<PeerId, Peer>,
    nodes: BTreeMap<NodeId, PeerId>,
    outputs: VecDeque<Output>,
}

struct Peer {
    end: RicEnd,
    /// Known from E2 Setup on.
    node: Option<NodeId>,
    errors: u64,
}

impl Peer {
    /// Logs ever more rarely, so that a broken peer cannot flood the log.
    fn complain(&mut self, what: &str, error: impl Display) {
        self.errors += 1;
        if self.errors < 8 || self.errors.is_power_of_two() {
            warn!(
                node = self.node.as_ref().map(NodeId::to_string),
                errors = self.errors,
                "{what}: {error}."
            );
        }
    }
}

impl Ric {
    /// A RIC with no peer yet. Control ids count up from `clock` in microseconds. That
    /// clock must run on between restarts, so that no id is used twice.
    pub fn new(config: &Config, clock: Duration) -> Self {
        let controller = Controller::new(Options {
            policy: config.policy.clone(),
            csi_period: config.charting.csi_period(),
            first_control: ControlId(clock.as_micros() as u64),
        });
        Self {
            id: config.e2.ric(),
            controller,
            peers: BTreeMap::new(),
            nodes: BTreeMap::new(),
            outputs: VecDeque::new(),
        }
    }

    /// The controller, to read its state.
    pub fn controller(&self) -> &Controller {
        &self.controller
    }

    /// A peer has connected.
    pub fn connect(&mut self, now: Time, peer: PeerId) {
        self.peers.insert(
            peer,
            Peer {
                end: RicEnd::new(now, self.id),
                node: None,
                errors: 0,
            },
        );
    }

    /// A peer's connection has ended.
    pub fn disconnect(&mut self, now: Time, peer: PeerId) {
        if let Some(node) = self.peers.remove(&peer).and_then(|peer| peer.node) {
            self.nodes.remove(&node);
            self.handle(now, Event::NodeDown(node));
        }
    }

    /// Takes a PDU from a peer.
    pub fn handle_pdu(&mut self, now: Time, peer: PeerId, pdu: &[u8]) {
        if let Some(Peer { end, .. }) = self.peers.get_mut(&peer) {
            end.handle_pdu(now, pdu);
            self.drain_peer(now, peer);
        }
    }

    /// Passes an event to the controller.
    pub fn handle(&mut self, now: Time, event: Event) {
        self.controller.handle(now, event);
        self.drain_controller();
    }

    /// When [`handle_timeout`](Self::handle_timeout) is next due.
    pub fn poll_timeout(&self) -> Option<Time> {
        let peers = self
            .peers
            .values()
            .filter_map(|peer| peer.end.poll_timeout());
        peers.chain(self.controller.poll_timeout()).min()
    }

    /// Acts on the deadlines that have passed.
    pub fn handle_timeout(&mut self, now: Time) {
        let is_due = |peer: &Peer| peer.end.poll_timeout().is_some_and(|due| due <= now);
        while let Some((&id, peer)) = self.peers.iter_mut().find(|(_, peer)| is_due(peer)) {
            peer.end.handle_timeout(now);
            self.drain_peer(now, id);
        }
        self.controller.handle_timeout(now);
        self.drain_controller();
    }

    /// The next piece of work.
    pub fn poll_output(&mut self) -> Option<Output> {
        self.outputs.pop_front()
    }

    fn drain_peer(&mut self, now: Time, id: PeerId) {
        while let Some(peer) = self.peers.get_mut(&id) {
            self.outputs.extend(
                std::iter::from_fn(|| peer.end.poll_transmit())
                    .map(|pdu| Output::Transmit(id, pdu)),
            );
            let Some(event) = peer.end.poll_event() else {
                return;
            };
            match (event, peer.node.clone()) {
                (RicEvent::Up { node, functions }, _) => {
                    self.name(now, id, &node);
                    self.handle(now, Event::NodeUp(node, functions));
                }
                (RicEvent::Functions(functions), Some(node)) => {
                    self.handle(now, Event::Functions(node, functions))
                }
                (RicEvent::Reset, Some(node)) => self.handle(now, Event::Reset(node)),
                (RicEvent::Message(message), Some(node)) => {
                    self.handle(now, Event::Message(node, message))
                }
                (RicEvent::Functions(_) | RicEvent::Reset | RicEvent::Message(_), None) => {}
                (RicEvent::PeerError(error), _) => {
                    peer.complain("An E2 peer reports an error", error)
                }
                (RicEvent::BadPdu(error), _) => peer.complain("An E2 peer sent a bad PDU", error),
                (RicEvent::Closed(why), node) => {
                    info!(
                        node = node.map(|node| node.to_string()),
                        "Closing an E2 connection: {why}."
                    );
                    self.hang_up(now, id);
                }
            }
        }
    }

    fn drain_controller(&mut self) {
        while let Some(action) = self.controller.poll_action() {
            match action {
                Action::Send(node, message) => self.send(&node, message),
                Action::Classify(job) => self.outputs.push_back(Output::Classify(job)),
                Action::Learn(node, csi) => self.outputs.push_back(Output::Learn(node, csi)),
                Action::Tell(node, notice) => self.outputs.push_back(Output::Tell(node, notice)),
            }
        }
    }

    fn send(&mut self, node: &NodeId, message: ToNode) {
        let Some((&id, peer)) = self
            .nodes
            .get(node)
            .and_then(|id| Some((id, self.peers.get_mut(id)?)))
        else {
            return;
        };
        if let Err(error) = peer.end.send(message) {
            peer.complain("A message to an E2 node could not be sent", error);
        }
        self.outputs.extend(
            std::iter::from_fn(|| peer.end.poll_transmit()).map(|pdu| Output::Transmit(id, pdu)),
        );
    }

    /// Ties a node to the peer that has just set it up. A restarted node often comes back before
    /// its old connection is seen to be dead, so the newer connection wins.
    fn name(&mut self, now: Time, id: PeerId, node: &NodeId) {
        if let Some(&older) = self.nodes.get(node).filter(|&&older| older != id) {
            warn!(%node, "A node has connected again, so its old connection is closed. If this repeats, two nodes share an id.");
            self.hang_up(now, older);
        }
        let former = self
            .peers
            .get_mut(&id)
            .and_then(|peer| peer.node.replace(node.clone()));
        if let Some(former) = former.filter(|former| former != node) {
            self.nodes.remove(&former);
            self.handle(now, Event::NodeDown(former));
        }
        self.nodes.insert(node.clone(), id);
    }

    fn hang_up(&mut self, now: Time, id: PeerId) {
        self.outputs.push_back(Output::HangUp(id));
        self.disconnect(now, id);
    }
}
