//! The xApp and one agent in virtual time, exchanging the same encoded PDUs as over a socket.

use std::collections::VecDeque;
use std::time::Duration;

use bytes::Bytes;

use super::{Config, Output, PeerId, Ric};
use crate::agent::{Agent, Backend};
use crate::charting::Memories;
use crate::control::{Event, Handover, Notice};
use crate::e2::NodeId;
use crate::policy::Policy;
use crate::radio::Time;
use crate::spectrum::{Classifier, Model};

/// The virtual time that a PDU takes to cross E2.
const TRIP: Duration = Duration::from_micros(250);

/// The virtual time that a window takes to be classified.
const INFERENCE: Duration = Duration::from_millis(1);

const PEER: PeerId = PeerId(0);

/// Which way a PDU is going.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// From the xApp.
    ToNode,
    /// From the agent.
    ToRic,
}

/// Sees each PDU as it is sent, and says whether it arrives.
type Tap = Box<dyn FnMut(Time, Direction, &[u8]) -> bool>;

/// A whole loop on one thread. The same inputs give the same run.
pub struct Rehearsal<B> {
    now: Time,
    config: Config,
    ric: Ric,
    agent: Agent<B>,
    classifier: Classifier,
    memories: Memories<NodeId>,
    pdus: VecDeque<(Time, Direction, Bytes)>,
    verdicts: VecDeque<(Time, Event)>,
    notices: Vec<(Time, Notice)>,
    tap: Tap,
}

impl<B: Backend> Rehearsal<B> {
    /// Connects `agent` to an xApp at time zero. Of `config`, the listeners do not matter.
    pub fn new(config: Config, model: Model, agent: Agent<B>) -> Self {
        let mut rehearsal = Self {
            now: Time::ZERO,
            ric: Ric::new(&config, Duration::ZERO),
            agent,
            classifier: Classifier::new(model),
            memories: config.charting.memories(),
            config,
            pdus: VecDeque::new(),
            verdicts: VecDeque::new(),
            notices: Vec::new(),
            tap: Box::new(|_, _, _| true),
        };
        rehearsal.restart_xapp();
        rehearsal
    }

    /// Shows every PDU from now on to `tap`, and loses those for which it returns false.
    pub fn tap(&mut self, tap: impl FnMut(Time, Direction, &[u8]) -> bool + 'static) {
        self.tap = Box::new(tap);
    }

    /// Puts another policy in force.
    pub fn set_policy(&mut self, policy: Policy) {
        self.config.policy = policy.clone();
        self.ric.handle(self.now, Event::Policy(policy));
    }

    /// Replaces the xApp by one that remembers nothing, and connects the agent to it.
    pub fn restart_xapp(&mut self) {
        self.pdus.clear();
        self.verdicts.clear();
        self.ric = Ric::new(&self.config, self.now.0);
        self.ric.connect(self.now, PEER);
        self.agent.connect(self.now);
    }

    /// Lets time pass up to `end`.
    pub fn run_until(&mut self, end: Time) {
        loop {
            self.collect();
            let deadlines = [self.agent.poll_timeout(), self.ric.poll_timeout()];
            let arrivals = [
                self.pdus.front().map(|&(due, ..)| due),
                self.verdicts.front().map(|&(due, _)| due),
            ];
            let Some(next) = deadlines
                .into_iter()
                .chain(arrivals)
                .flatten()
                .min()
                .filter(|&next| next <= end)
            else {
                self.now = self.now.max(end);
                return;
            };
            self.now = self.now.max(next);

            let now = self.now;
            if let Some((_, direction, pdu)) = self.pdus.pop_front_if(|(due, ..)| *due <= now) {
                match direction {
                    Direction::ToNode => self.agent.handle_pdu(now, &pdu),
                    Direction::ToRic => self.ric.handle_pdu(now, PEER, &pdu),
                }
            } else if let Some((_, verdict)) = self.verdicts.pop_front_if(|(due, _)| *due <= now) {
                self.ric.handle(now, verdict);
            } else {
                self.agent.handle_timeout(now);
                self.ric.handle_timeout(now);
            }
        }
    }

    /// All that the xApp has told the operator so far.
    pub fn notices(&self) -> &[(Time, Notice)] {
        &self.notices
    }

    /// The handovers that have been completed.
    pub fn handovers(&self) -> impl Iterator<Item = Handover> {
        self.notices.iter().filter_map(|(_, notice)| match notice {
            Notice::HandedOver(handover) => Some(*handover),
            _ => None,
        })
    }

    /// What is behind the agent.
    pub fn backend(&self) -> &B {
        self.agent.backend()
    }

    /// The xApp's core memories.
    pub fn memories(&self) -> &Memories<NodeId> {
        &self.memories
    }

    /// Takes what both sides have produced, and schedules its arrival.
    fn collect(&mut self) {
        while let Some(pdu) = self.agent.poll_transmit() {
            self.transmit(Direction::ToRic, pdu);
        }
        while let Some(output) = self.ric.poll_output() {
            match output {
                Output::Transmit(_, pdu) => self.transmit(Direction::ToNode, pdu),
                Output::HangUp(_) => self.agent.disconnect(),
                Output::Classify(job) => self
                    .verdicts
                    .push_back((self.now + INFERENCE, job.run(&mut self.classifier))),
                Output::Learn(node, csi) => drop(self.memories.offer(node, &csi)),
                Output::Tell(_, notice) => self.notices.push((self.now, notice)),
            }
        }
    }

    fn transmit(&mut self, direction: Direction, pdu: Bytes) {
        if (self.tap)(self.now, direction, &pdu) {
            self.pdus.push_back((self.now + TRIP, direction, pdu));
        }
    }
}
