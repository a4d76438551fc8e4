//! A1-P v2 over HTTP.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use axum::body::{Body, to_bytes};
use axum::extract::rejection::PathRejection;
use axum::extract::{FromRequestParts, Path, Query, State};
use axum::http::request::Parts;
use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use serde_json::{Value, json};
use tokio::sync::Mutex;
use tracing::warn;

use super::policies::schema;
use super::{A1Error, Policies, Problem, Put, Status};

const JSON: [(header::HeaderName, &str); 1] = [(header::CONTENT_TYPE, "application/json")];

/// By type id. Each has its own lock, so a slow download holds up no spectrum policy.
type Types = Arc<BTreeMap<String, Arc<Mutex<Policies>>>>;

/// The routes under `/A1-P/v2`.
pub fn router(types: impl IntoIterator<Item = Policies>) -> Router {
    const TYPE: &str = "/A1-P/v2/policytypes/{type}";
    let types = types.into_iter().map(|policies| {
        (
            policies.terms.id.to_string(),
            Arc::new(Mutex::new(policies)),
        )
    });
    Router::new()
        .route(
            "/A1-P/v2/policytypes",
            get(async |State(types): State<Types>| Json(Vec::from_iter(types.keys().cloned()))),
        )
        .route(TYPE, get(schemas))
        .route(&format!("{TYPE}/policies"), get(list))
        .route(
            &format!("{TYPE}/policies/{{id}}"),
            get(read).put(put).delete(delete),
        )
        .route(&format!("{TYPE}/policies/{{id}}/status"), get(status))
        .with_state(Arc::new(types.collect()))
}

/// What a URL names. Extracting it refuses a policy type that we do not have.
struct Target {
    policies: Arc<Mutex<Policies>>,
    id: String,
}

impl FromRequestParts<Types> for Target {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, types: &Types) -> Result<Self, Problem> {
        let unreadable =
            |rejection: PathRejection| Problem(rejection.status(), rejection.body_text());
        let Path(mut path) = Path::<HashMap<String, String>>::from_request_parts(parts, types)
            .await
            .map_err(unreadable)?;
        let [policy_type, id] = ["type", "id"].map(|name| path.remove(name).unwrap_or_default());
        let policies = types
            .get(&policy_type)
            .ok_or(A1Error::UnknownType(policy_type))?
            .clone();
        Ok(Self { policies, id })
    }
}

impl Target {
    /// Runs a change off the async threads, since it waits for the disk.
    async fn change<T: Send + 'static>(
        self,
        change: impl FnOnce(&mut Policies, &str) -> Result<T, A1Error> + Send + 'static,
    ) -> Result<T, Problem> {
        let mut policies = self.policies.lock_owned().await;
        match tokio::task::spawn_blocking(move || change(&mut policies, &self.id)).await {
            Ok(result) => Ok(result.inspect_err(|error| {
                warn!(error = error.to_string(), "An A1 request is refused.")
            })?),
            Err(error) => Err(Problem(StatusCode::SERVICE_UNAVAILABLE, error.to_string())),
        }
    }
}

async fn schemas(target: Target) -> Json<Value> {
    Json(
        json!({"policySchema": target.policies.lock().await.terms.schema, "statusSchema": schema::<Status>()}),
    )
}

async fn list(target: Target) -> Json<Vec<String>> {
    Json(target.policies.lock().await.ids())
}

async fn read(target: Target) -> Result<Response, Problem> {
    Ok((
        JSON,
        target.policies.lock().await.get(&target.id)?.to_owned(),
    )
        .into_response())
}

async fn status(target: Target) -> Result<Json<Status>, Problem> {
    Ok(Json(target.policies.lock().await.status(&target.id)?))
}

async fn put(
    target: Target,
    uri: Uri,
    Query(query): Query<HashMap<String, String>>,
    body: Body,
) -> Result<Response, Problem> {
    let limit = target.policies.lock().await.terms.max_bytes;
    let too_large = |_| {
        Problem(
            StatusCode::PAYLOAD_TOO_LARGE,
            format!("the body must arrive whole, and be at most {limit} bytes"),
        )
    };
    let text = encoding_rs::UTF_8
        .decode(&to_bytes(body, limit).await.map_err(too_large)?)
        .0
        .into_owned();
    let echo = (JSON, text.clone());
    let put = target
        .change(move |policies, id| policies.put(id, &text))
        .await?;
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

async fn delete(target: Target) -> Result<StatusCode, Problem> {
    target.change(Policies::delete).await?;
    Ok(StatusCode::NO_CONTENT)
}
