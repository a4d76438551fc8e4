//! The one task that owns the [`Ric`]. It waits for nothing but its inputs.
//!
//! ```text
//!  peers ──── PDUs ────►┌──────────────┐── PDUs ─────► peers
//!  A1 ─────── policy ──►│              │── windows ──► classifiers
//!  HTTP ───── status? ─►│ control loop │── CSI ──────► curator
//!  classifiers verdicts►└──────────────┘── notices ──► the log, or the demo's story
//! ```

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;
use tracing::warn;

use super::workers::Queue;
use super::{Metrics, Output, PeerId, Ric};
use crate::control::{Event, Job, NodeStatus, Notice};
use crate::e2::NodeId;
use crate::policy::Policy;
use crate::radio::{Csi, Time};

/// When told to stop, the loop runs on for this long at most, to see a handover through.
const DRAIN: Duration = Duration::from_secs(5);

/// How long the loop sleeps when nothing is due.
const IDLE: Duration = Duration::from_secs(60);

/// What the other tasks send.
pub(super) enum Input {
    Connected(PeerId, mpsc::Sender<Bytes>),
    Pdu(PeerId, Bytes),
    Disconnected(PeerId),
    Status(oneshot::Sender<(Policy, Vec<NodeStatus>)>),
}

/// A notice about a node.
pub type News = (NodeId, Notice);

pub(super) struct ControlLoop {
    pub ric: Ric,
    pub inputs: mpsc::Receiver<Input>,
    pub verdicts: mpsc::Receiver<Event>,
    pub policy: watch::Receiver<Policy>,
    pub peers: BTreeMap<PeerId, mpsc::Sender<Bytes>>,
    pub windows: Queue<Job>,
    pub csi: Queue<(NodeId, Csi)>,
    pub news: mpsc::Sender<News>,
    pub metrics: Arc<Metrics>,
}

impl ControlLoop {
    pub async fn run(mut self, stop: CancellationToken) {
        let epoch = Instant::now();
        let now = || Time(epoch.elapsed());
        let mut give_up: Option<Time> = None;
        while give_up
            .is_none_or(|give_up| self.ric.controller().is_handing_over() && now() < give_up)
        {
            let wake = [self.ric.poll_timeout(), give_up]
                .into_iter()
                .flatten()
                .fold(now() + IDLE, Time::min);
            // Verdicts and deadlines lead to controls, so they go before the flood of samples.
            tokio::select! {
                biased;
                () = stop.cancelled(), if give_up.is_none() => give_up = Some(now() + DRAIN),
                Ok(()) = self.policy.changed() => {
                    let policy = self.policy.borrow_and_update().clone();
                    self.ric.handle(now(), Event::Policy(policy));
                }
                Some(verdict) = self.verdicts.recv() => self.ric.handle(now(), verdict),
                () = sleep_until(epoch + wake.0) => self.ric.handle_timeout(now()),
                Some(input) = self.inputs.recv() => self.take(now(), input),
            }
            while let Some(output) = self.ric.poll_output() {
                self.give(now(), output);
            }
        }
    }

    fn take(&mut self, now: Time, input: Input) {
        match input {
            Input::Connected(peer, outbox) => {
                self.peers.insert(peer, outbox);
                self.ric.connect(now, peer);
            }
            Input::Pdu(peer, pdu) => self.ric.handle_pdu(now, peer, &pdu),
            Input::Disconnected(peer) => self.drop_peer(now, peer),
            Input::Status(reply) => {
                let controller = self.ric.controller();
                // The client may have given up.
                reply
                    .send((controller.policy().clone(), controller.status(now)))
                    .ok();
            }
        }
    }

    fn give(&mut self, now: Time, output: Output) {
        match output {
            Output::Transmit(peer, pdu) => {
                let sent = self.peers.get(&peer).map(|outbox| outbox.try_send(pdu));
                if let Some(Err(mpsc::error::TrySendError::Full(_))) = sent {
                    warn!("An E2 peer does not read what we send, so its connection is closed.");
                    self.drop_peer(now, peer);
                }
            }
            Output::HangUp(peer) => self.drop_peer(now, peer),
            Output::Classify(job) => self.windows.push(job),
            Output::Learn(node, csi) => self.csi.push((node, csi)),
            Output::Tell(node, notice) => {
                self.metrics.observe(&notice);
                if self.news.try_send((node, notice)).is_err() {
                    self.metrics.dropped.count("notices");
                }
            }
        }
    }

    fn drop_peer(&mut self, now: Time, peer: PeerId) {
        self.peers.remove(&peer);
        self.ric.disconnect(now, peer);
    }
}
