//! What the long-running commands share: an async runtime that a signal asks to stop.

use anyhow::Context;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

/// Runs `future` to its end.
pub fn block_on<T>(future: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    tokio::runtime::Runtime::new()
        .context("cannot start the async runtime")?
        .block_on(future)
}

/// Runs `program` to its end. Its token is cancelled on SIGINT, SIGTERM or SIGHUP.
pub fn until_signalled(
    program: impl AsyncFnOnce(CancellationToken) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    block_on(async {
        let stop = CancellationToken::new();
        for kind in [
            SignalKind::interrupt(),
            SignalKind::terminate(),
            SignalKind::hangup(),
        ] {
            let (mut signal, stop) = (
                signal(kind).context("cannot listen for signals")?,
                stop.clone(),
            );
            tokio::spawn(async move {
                signal.recv().await;
                stop.cancel();
            });
        }
        program(stop).await
    })
}
