//! Accepts E2 connections, and carries each one's PDUs to and from the control loop.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tracing::{debug, warn};

use super::control_loop::Input;
use super::{E2Config, Metrics, PeerId};
use crate::e2::transport::{Connection, Listener};

const MAX_CONNECTIONS: usize = 4096;

/// PDUs waiting to be sent to one peer. A peer that lets this fill up is dropped.
const OUTBOX: usize = 256;

/// A peer that takes nothing for this long is dropped.
const STALL: Duration = Duration::from_secs(5);

/// Serves `listener` for ever. Dropping the future closes every connection.
pub(super) async fn accept(
    listener: Listener,
    config: E2Config,
    inputs: mpsc::Sender<Input>,
    metrics: Arc<Metrics>,
) {
    let mut connections = JoinSet::new();
    for id in (0..).map(PeerId) {
        let accepted = listener.accept().await;
        while connections.try_join_next().is_some() {}
        match accepted {
            Ok((_, peer)) if !config.admits(peer.ip()) => {
                warn!(%peer, "An E2 peer is turned away: it is not in e2.allow.")
            }
            Ok((_, peer)) if connections.len() >= MAX_CONNECTIONS => {
                warn!(%peer, "An E2 peer is turned away: there are {MAX_CONNECTIONS} already.");
            }
            Ok((connection, peer)) => drop(connections.spawn(carry(
                id,
                connection,
                peer,
                inputs.clone(),
                metrics.clone(),
            ))),
            Err(error) => {
                // Mostly a lack of file descriptors, which trying again at once will not mend.
                warn!("An E2 connection could not be accepted: {error}.");
                sleep(Duration::from_secs(1)).await;
            }
        }
    }
}

async fn carry(
    id: PeerId,
    connection: Connection,
    peer: SocketAddr,
    inputs: mpsc::Sender<Input>,
    metrics: Arc<Metrics>,
) {
    let (mut reader, mut writer) = connection.split();
    let (sender, mut outbox) = mpsc::channel::<Bytes>(OUTBOX);
    if inputs.send(Input::Connected(id, sender)).await.is_err() {
        return;
    }
    metrics.connections.inc();

    // Waiting for room in `inputs` slows a flooding peer down, and gives the others their turn.
    let read = async {
        while let Some(pdu) = reader.recv().await.map_err(|error| error.to_string())? {
            if inputs.send(Input::Pdu(id, pdu)).await.is_err() {
                break;
            }
        }
        Ok(())
    };
    let write = async {
        let mut pdus = Vec::new();
        while outbox.recv_many(&mut pdus, OUTBOX).await > 0 {
            let sent = timeout(STALL, writer.send(pdus.drain(..))).await;
            sent.map_err(|_| format!("it has read nothing for {STALL:?}"))?
                .map_err(|error| error.to_string())?;
        }
        Ok(())
    };
    let ended: Result<(), String> =
        tokio::select! { ended = read => ended, ended = write => ended };
    match ended {
        Ok(()) => debug!(%peer, "An E2 connection is closed."),
        Err(why) => warn!(%peer, "An E2 connection is lost: {why}."),
    }
    metrics.connections.dec();
    // If the control loop has ended, there is nobody left to tell.
    inputs.send(Input::Disconnected(id)).await.ok();
}
