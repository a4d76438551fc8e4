//! The threads that do the arithmetic, so that the control loop never waits for it.

use std::io;
use std::num::NonZero;
use std::sync::Arc;
use std::thread;

use crossbeam_channel::{Receiver, Sender, TrySendError, bounded};
use tokio::sync::{mpsc, watch};
use tracing::warn;

use super::Metrics;
use crate::a1::Deployed;
use crate::charting::{Memories, Offer};
use crate::control::{Event, Job};
use crate::e2::NodeId;
use crate::radio::Csi;
use crate::spectrum::Classifier;

/// Windows waiting to be classified: 20 MB, and about a tenth of a second of one thread's work.
const WINDOW_QUEUE: usize = 128;

/// CSI samples waiting for a core memory.
const CSI_QUEUE: usize = 256;

const MAX_CLASSIFIERS: usize = 8;

/// A bounded queue that makes room by dropping its oldest item. Its workers end when it does.
pub(super) struct Queue<T> {
    name: &'static str,
    sender: Sender<T>,
    receiver: Receiver<T>,
    metrics: Arc<Metrics>,
    dropped: u64,
}

impl<T> Queue<T> {
    fn new(name: &'static str, capacity: usize, metrics: &Arc<Metrics>) -> Self {
        let (sender, receiver) = bounded(capacity);
        Self {
            name,
            sender,
            receiver,
            metrics: metrics.clone(),
            dropped: 0,
        }
    }

    pub fn push(&mut self, mut item: T) {
        while let Err(TrySendError::Full(refused)) = self.sender.try_send(item) {
            item = refused;
            if self.receiver.try_recv().is_ok() {
                self.metrics.dropped.count(self.name);
                self.dropped += 1;
                if self.dropped.is_power_of_two() {
                    warn!(
                        queue = self.name,
                        dropped = self.dropped,
                        "The xApp is overloaded, and drops its oldest samples."
                    );
                }
            }
        }
    }
}

/// Starts a classifier on each core. Their verdicts go to `verdicts`. Each takes up a new model
/// between two windows, so a swap costs no capture.
pub(super) fn classifiers(
    deployed: &watch::Receiver<Deployed>,
    verdicts: &mpsc::Sender<Event>,
    metrics: &Arc<Metrics>,
) -> io::Result<Queue<Job>> {
    let queue = Queue::<Job>::new("windows", WINDOW_QUEUE, metrics);
    for _ in 0..thread::available_parallelism()
        .map_or(1, NonZero::get)
        .min(MAX_CLASSIFIERS)
    {
        let (jobs, verdicts, metrics) = (queue.receiver.clone(), verdicts.clone(), metrics.clone());
        let mut deployed = deployed.clone();
        let mut classifier = Classifier::new(deployed.borrow_and_update().model.clone());
        thread::Builder::new()
            .name("classifier".into())
            .spawn(move || {
                for job in jobs {
                    if deployed.has_changed().unwrap_or(false) {
                        classifier = Classifier::new(deployed.borrow_and_update().model.clone());
                    }
                    let event = job.run(&mut classifier);
                    if let Event::Classified(_, verdict) = &event {
                        metrics.windows.count(verdict.class.name());
                    }
                    if verdicts.blocking_send(event).is_err() {
                        return;
                    }
                }
            })?;
    }
    Ok(queue)
}

/// Starts the thread that curates CSI into `memories`.
pub(super) fn curator(
    mut memories: Memories<NodeId>,
    metrics: &Arc<Metrics>,
) -> io::Result<Queue<(NodeId, Csi)>> {
    let queue = Queue::<(NodeId, Csi)>::new("csi", CSI_QUEUE, metrics);
    let (samples, metrics) = (queue.receiver.clone(), metrics.clone());
    thread::Builder::new()
        .name("curator".into())
        .spawn(move || {
            let mut rejected = 0u64;
            for (node, csi) in samples {
                let offer = memories.offer(node.clone(), &csi);
                if let Ok(Offer::Stored) = offer {
                    metrics.core_memory_samples.inc();
                    metrics.core_memory_bytes.set(
                        memories
                            .iter()
                            .map(|(.., memory)| memory.bytes() as i64)
                            .sum(),
                    );
                }
                metrics.csi.count(match offer {
                    Ok(Offer::Stored) => "stored",
                    Ok(Offer::Replaced) => "replaced",
                    Ok(Offer::Discarded) => "discarded",
                    Err(why) => {
                        rejected += 1;
                        if rejected.is_power_of_two() {
                            warn!(%node, rejected, "A CSI sample is not stored: {why}.");
                        }
                        "rejected"
                    }
                });
            }
        })?;
    Ok(queue)
}
