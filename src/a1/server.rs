//! A1-P v2 over HTTP.

use std::collections::HashMap;
use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::rejection::{BytesRejection, PathRejection};
use axum::extract::{DefaultBodyLimit, FromRequestParts, Path, Query, State};
use axum::http::request::Parts;
use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use schemars::generate::SchemaSettings;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Mutex;
use tracing::warn;

use super::{A1Error, Policies, Problem, Put, SPECTRUM_TYPE, Status};
use crate::policy::SpectrumPolicy;

const MAX_BODY_BYTES: usize = 64 * 1024;

const JSON: [(header::HeaderName, &str); 1] = [(header::CONTENT_TYPE, "application/json")];

type Shared = Arc<Mutex<Policies>>;

/// The routes under `/A1-P/v2`.
pub fn router(policies: Policies) -> Router {
    const TYPE: &str = "/A1-P/v2/policytypes/{policy_type}";
    Router::new()
        .route(
            "/A1-P/v2/policytypes",
            get(async || Json([SPECTRUM_TYPE.to_string()])),
        )
        .route(TYPE, get(schemas))
        .route(&format!("{TYPE}/policies"), get(list))
        .route(
            &format!("{TYPE}/policies/{{id}}"),
            get(read).put(put).delete(delete),
        )
        .route(&format!("{TYPE}/policies/{{id}}/status"), get(status))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .with_state(Arc::new(Mutex::new(policies)))
}

/// What a URL names. Extracting it refuses a policy type that we do not have.
#[derive(Deserialize)]
struct Target {
    policy_type: String,
    #[serde(default)]
    id: String,
}

impl<S: Send + Sync> FromRequestParts<S> for Target {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Problem> {
        let unreadable =
            |rejection: PathRejection| Problem(rejection.status(), rejection.body_text());
        let Path(target) = Path::<Self>::from_request_parts(parts, state)
            .await
            .map_err(unreadable)?;
        if target.policy_type == SPECTRUM_TYPE.to_string() {
            Ok(target)
        } else {
            Err(A1Error::UnknownType(target.policy_type).into())
        }
    }
}

async fn schemas(_: Target) -> Json<Value> {
    let generator = || SchemaSettings::draft07().into_generator();
    Json(json!({
        "policySchema": generator().into_root_schema_for::<SpectrumPolicy>(),
        "statusSchema": generator().into_root_schema_for::<Status>(),
    }))
}

async fn list(_: Target, State(policies): State<Shared>) -> Json<Vec<String>> {
    Json(policies.lock().await.ids())
}

async fn read(target: Target, State(policies): State<Shared>) -> Result<Response, Problem> {
    Ok((JSON, policies.lock().await.get(&target.id)?.to_owned()).into_response())
}

async fn status(target: Target, State(policies): State<Shared>) -> Result<Json<Status>, Problem> {
    Ok(Json(policies.lock().await.status(&target.id)?))
}

async fn put(
    target: Target,
    uri: Uri,
    Query(query): Query<HashMap<String, String>>,
    State(policies): State<Shared>,
    body: Result<Bytes, BytesRejection>,
) -> Result<Response, Problem> {
    let body = body.map_err(|rejection| {
        Problem(
            rejection.status(),
            format!("the body must arrive whole, and be at most {MAX_BODY_BYTES} bytes"),
        )
    })?;
    let text = encoding_rs::UTF_8.decode(&body).0.into_owned();
    let echo = (JSON, text.clone());
    let put = change(policies, move |policies| policies.put(&target.id, &text)).await?;
    if query.contains_key("notificationDestination") {
        warn!(
            "An A1 policy names a notificationDestination, but charm sends no notifications: poll its status."
        );
    }
    Ok(match put {
        Put::Created => {
            (StatusCode::CREATED, [(header::LOCATION, uri.path())], echo).into_response()
        }
        Put::Replaced => echo.into_response(),
    })
}

async fn delete(target: Target, State(policies): State<Shared>) -> Result<StatusCode, Problem> {
    change(policies, move |policies| policies.delete(&target.id)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Runs a change off the async threads, since it waits for the disk.
async fn change<T: Send + 'static>(
    policies: Shared,
    change: impl FnOnce(&mut Policies) -> Result<T, A1Error> + Send + 'static,
) -> Result<T, Problem> {
    let mut policies = policies.lock_owned().await;
    match tokio::task::spawn_blocking(move || change(&mut policies)).await {
        Ok(result) => Ok(result
            .inspect_err(|error| warn!(error = error.to_string(), "An A1 request is refused."))?),
        Err(error) => Err(Problem(StatusCode::SERVICE_UNAVAILABLE, error.to_string())),
    }
}
