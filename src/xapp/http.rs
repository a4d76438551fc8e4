//! The HTTP routes: A1 and the status page behind the token, health and metrics in the open.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use subtle::ConstantTimeEq;
use tokio::sync::{mpsc, oneshot, watch};

use super::Metrics;
use super::control_loop::Input;
use crate::a1::{Deployed, Problem};
use crate::control::NodeStatus;
use crate::policy::Policy;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub(super) fn router(
    a1: Router,
    token: Option<String>,
    model: watch::Receiver<Deployed>,
    inputs: mpsc::Sender<Input>,
    metrics: Arc<Metrics>,
) -> Router {
    // Health is the control loop's: it holds the other end of `inputs`.
    let health = get(async |State(inputs): State<mpsc::Sender<Input>>| {
        if inputs.is_closed() {
            StatusCode::SERVICE_UNAVAILABLE
        } else {
            StatusCode::OK
        }
    });
    let open = Router::new()
        .route("/ric/v1/health/alive", health.clone())
        .route("/ric/v1/health/ready", health)
        .route(
            "/metrics",
            get(async move |State(inputs)| scrape(&inputs, &metrics).await),
        )
        .with_state(inputs.clone());
    Router::new()
        .route(
            "/",
            get(async move |State(inputs)| status(&inputs, &model).await),
        )
        .with_state(inputs)
        .merge(a1)
        .route_layer(from_fn_with_state(token.map(Arc::from), authorise))
        .merge(open)
        .fallback(async || {
            Problem(
                StatusCode::NOT_FOUND,
                "there is nothing here; A1 is under /A1-P/v2".into(),
            )
        })
}

async fn authorise(
    State(token): State<Option<Arc<str>>>,
    request: Request,
    next: Next,
) -> Response {
    let credentials = request
        .headers()
        .get(header::AUTHORIZATION)
        .and_then(|value| value.to_str().ok()?.split_once(' '));
    let offered = credentials
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map_or("", |(_, token)| token);
    if token.is_none_or(|token| token.as_bytes().ct_eq(offered.trim().as_bytes()).into()) {
        return next.run(request).await;
    }
    let problem = Problem(
        StatusCode::UNAUTHORIZED,
        "send the token in http.token_file as Authorization: Bearer".into(),
    );
    ([(header::WWW_AUTHENTICATE, "Bearer")], problem).into_response()
}

/// Asks the control loop how things stand.
async fn ask(inputs: &mpsc::Sender<Input>) -> Result<(Policy, Vec<NodeStatus>), StatusCode> {
    let (reply, answer) = oneshot::channel();
    inputs
        .send(Input::Status(reply))
        .await
        .map_err(|_| StatusCode::SERVICE_UNAVAILABLE)?;
    answer.await.map_err(|_| StatusCode::SERVICE_UNAVAILABLE)
}

async fn scrape(inputs: &mpsc::Sender<Input>, metrics: &Metrics) -> Result<Response, StatusCode> {
    let (_, nodes) = ask(inputs).await?;
    Ok((
        [(header::CONTENT_TYPE, OPEN_METRICS)],
        metrics.encode(&nodes),
    )
        .into_response())
}

async fn status(
    inputs: &mpsc::Sender<Input>,
    model: &watch::Receiver<Deployed>,
) -> Result<String, StatusCode> {
    let (policy, nodes) = ask(inputs).await?;
    let mut page = format!(
        "charm {}\nPolicy: {policy}\nModel: {}\n",
        env!("CARGO_PKG_VERSION"),
        *model.borrow()
    );
    if nodes.is_empty() {
        page += "\nNo node is under control. `charm agent` starts a simulated one.\n";
    }
    page.extend(nodes.iter().map(|node| format!("\n{node}")));
    Ok(page)
}
