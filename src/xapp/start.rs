//! Binds the xApp's listeners and starts its tasks.

use std::collections::BTreeMap;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use tokio::net::TcpListener;
use tokio::sync::mpsc;
use tokio::task::{JoinError, JoinSet};
use tokio_util::sync::CancellationToken;
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;

use super::control_loop::{ControlLoop, News};
use super::{Checked, Metrics, Ric, http, peers, workers};
use crate::a1::{self, Models, Policies, Spectrum};
use crate::e2::transport::{self, Endpoint, Listener};
use crate::spectrum::Model;
use crate::store::{Store, StoreError};

/// The length of the queues into the control loop.
const INBOX: usize = 256;

/// Notices waiting to be read. Past this they are dropped and counted.
const NEWS: usize = 4096;

/// Why the xApp did not start.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each has its message")]
pub enum StartError {
    #[error("e2.listen: {0}")]
    E2(transport::Error),
    #[error("{0}: cannot listen on {1}: {2}")]
    Listen(&'static str, SocketAddr, io::Error),
    #[error("cannot start a thread: {0}")]
    Thread(io::Error),
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// A running xApp. Dropping it stops it at once; [`Xapp::join`] lets a handover end first.
pub struct Xapp {
    /// Where it listens for E2.
    pub e2: Endpoint,
    /// Where it serves HTTP.
    pub http: SocketAddr,
    /// Where it serves gRPC.
    pub grpc: SocketAddr,
    /// What it tells the operator. This ends when the control loop does.
    pub news: mpsc::Receiver<News>,
    /// What it has counted.
    pub metrics: Arc<Metrics>,
    tasks: JoinSet<()>,
}

impl Xapp {
    /// Listens, and runs in the background until `stop`.
    pub async fn start(
        Checked { mut config, token }: Checked,
        model: Model,
        store: Store,
        stop: CancellationToken,
    ) -> Result<Self, StartError> {
        let e2 = Listener::bind(&config.e2.listen)
            .await
            .map_err(StartError::E2)?;
        let (http_listener, http) = bind("http.listen", config.http.listen).await?;
        let (grpc_listener, grpc) = bind("grpc.listen", config.grpc.listen).await?;

        let store = Arc::new(store);
        let (spectrum, policy) = Spectrum::new(config.policy);
        let (models, model) = Models::new(model, config.model_origins.clone(), store.clone());
        let a1 = a1::router([
            Policies::new(store.clone(), spectrum)?,
            Policies::new(store, models)?,
        ]);
        config.policy = policy.borrow().clone();

        let metrics = Arc::new(Metrics::default());
        let (to_loop, inputs) = mpsc::channel(INBOX);
        let (from_classifiers, verdicts) = mpsc::channel(INBOX);
        let (to_operator, news) = mpsc::channel(NEWS);
        let control_loop = ControlLoop {
            ric: Ric::new(
                &config,
                SystemTime::now()
                    .duration_since(UNIX_EPOCH)
                    .unwrap_or_default(),
            ),
            inputs,
            verdicts,
            policy,
            peers: BTreeMap::new(),
            windows: workers::classifiers(&model, &from_classifiers, &metrics)
                .map_err(StartError::Thread)?,
            csi: workers::curator(config.charting.memories(), &metrics)
                .map_err(StartError::Thread)?,
            news: to_operator,
            metrics: metrics.clone(),
        };

        let mut xapp = Self {
            e2: e2.local(),
            http,
            grpc,
            news,
            metrics: metrics.clone(),
            tasks: JoinSet::new(),
        };
        let router = http::router(a1, token, model, to_loop.clone(), metrics.clone());
        let (_, health) = tonic_health::server::health_reporter();
        let grpc = Server::builder()
            .add_service(health)
            .serve_with_incoming(TcpIncoming::from(grpc_listener));
        xapp.tasks.spawn(control_loop.run(stop));
        xapp.tasks
            .spawn(peers::accept(e2, config.e2, to_loop, metrics));
        xapp.tasks.spawn(async {
            axum::serve(http_listener, router)
                .await
                .expect("axum serves for ever")
        });
        xapp.tasks
            .spawn(async { grpc.await.expect("tonic serves for ever") });
        Ok(xapp)
    }

    /// Waits until the xApp has stopped. Fails if one of its tasks has panicked.
    pub async fn join(mut self) -> Result<(), JoinError> {
        let first = self.tasks.join_next().await;
        self.tasks.shutdown().await;
        first.unwrap_or(Ok(()))
    }
}

async fn bind(
    key: &'static str,
    address: SocketAddr,
) -> Result<(TcpListener, SocketAddr), StartError> {
    let failed = |error| StartError::Listen(key, address, error);
    let listener = TcpListener::bind(address).await.map_err(failed)?;
    let bound = listener.local_addr().map_err(failed)?;
    Ok((listener, bound))
}
