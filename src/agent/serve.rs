//! Runs an agent in real time, and keeps it connected to a RIC.

use std::future::pending;
use std::pin::pin;
use std::time::Duration;

use tokio::time::{Instant, sleep, sleep_until, timeout};
use tokio_util::sync::CancellationToken;
use tracing::{info, warn};

use super::{Agent, Backend};
use crate::e2::transport::{self, Connection, Endpoint};
use crate::radio::Time;

/// The pause before connecting again.
const RETRY: Duration = Duration::from_secs(1);

/// A RIC that takes nothing for this long is given up.
const STALL: Duration = Duration::from_secs(5);

/// Serves the RIC at `endpoint` until `stop`, connecting again whenever the connection is lost.
/// The agent's clock starts at `epoch`. Fails only where trying again cannot help.
pub async fn serve<B: Backend>(
    agent: &mut Agent<B>,
    endpoint: &Endpoint,
    epoch: Instant,
    stop: &CancellationToken,
) -> Result<(), transport::Error> {
    let (mut pause, mut last_complaint) = (Duration::ZERO, String::new());
    loop {
        let attempt = async {
            sleep(pause).await;
            transport::connect(endpoint).await
        };
        let complaint = match stop
            .run_until_cancelled(meanwhile(agent, epoch, attempt))
            .await
        {
            None => return Ok(()),
            Some(Err(error @ transport::Error::NoSctp)) => return Err(error),
            Some(Err(error)) => format!("No RIC yet: {error}. Is `charm run` listening there?"),
            Some(Ok(connection)) => {
                info!("Connected to {endpoint}.");
                last_complaint.clear();
                agent.connect(Time(epoch.elapsed()));
                let why = converse(agent, connection, epoch, stop).await;
                agent.disconnect();
                format!("The connection to {endpoint} has ended: {why}.")
            }
        };
        if complaint != last_complaint && !stop.is_cancelled() {
            warn!("{complaint} Trying again every {RETRY:?}.");
        }
        (pause, last_complaint) = (RETRY, complaint);
    }
}

/// Exchanges PDUs until the association ends, and says why it did.
async fn converse<B: Backend>(
    agent: &mut Agent<B>,
    connection: Connection,
    epoch: Instant,
    stop: &CancellationToken,
) -> String {
    let (mut reader, mut writer) = connection.split();
    let mut leaving = false;
    loop {
        let pdus: Vec<_> = std::iter::from_fn(|| agent.poll_transmit()).collect();
        match timeout(STALL, writer.send(pdus)).await {
            Ok(Ok(())) => {}
            Ok(Err(error)) => return error.to_string(),
            Err(_) => return format!("the RIC has read nothing for {STALL:?}"),
        }
        if let Some(why) = agent.closed() {
            return why.to_owned();
        }
        tokio::select! {
            received = reader.recv() => match received {
                Ok(Some(pdu)) => agent.handle_pdu(Time(epoch.elapsed()), &pdu),
                Ok(None) => return "the RIC hung up".into(),
                Err(error) => return error.to_string(),
            },
            () = until(epoch, agent.poll_timeout()) => agent.handle_timeout(Time(epoch.elapsed())),
            () = stop.cancelled(), if !leaving => {
                leaving = true;
                agent.leave(Time(epoch.elapsed()));
            }
        }
    }
}

/// Awaits `future` while the back end carries on with what it has begun.
async fn meanwhile<B: Backend, T>(
    agent: &mut Agent<B>,
    epoch: Instant,
    future: impl Future<Output = T>,
) -> T {
    let mut future = pin!(future);
    loop {
        tokio::select! {
            result = &mut future => return result,
            () = until(epoch, agent.poll_timeout()) => agent.handle_timeout(Time(epoch.elapsed())),
        }
    }
}

async fn until(epoch: Instant, deadline: Option<Time>) {
    match deadline {
        Some(deadline) => sleep_until(epoch + deadline.0).await,
        None => pending().await,
    }
}
