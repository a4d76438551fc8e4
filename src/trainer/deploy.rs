//! Sends a model to a running xApp, over A1.

use serde::Deserialize;
use ureq::RequestBuilder;
use ureq::http::Response;

use crate::a1::{self, ModelPolicy, Origin};

/// Each deployment replaces the one before, whose model the xApp keeps to go back to.
const POLICY_ID: &str = "trained";

/// Why an xApp has not taken a model.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each has its message")]
pub enum DeployError {
    #[error("cannot reach the xApp: {0}")]
    Unreachable(#[from] ureq::Error),
    #[error("the xApp answered {status}: {detail}")]
    Refused { status: u16, detail: String },
}

/// An xApp's A1 server.
pub struct Destination {
    /// Where it is.
    pub origin: Origin,
    /// Its bearer token, if it needs one.
    pub token: Option<String>,
}

impl Destination {
    /// Finds out whether the xApp is there and takes models from us, before minutes are spent.
    pub fn probe(&self) -> Result<(), DeployError> {
        accepted(self.authorised(a1::client().get(self.url(""))).call()?)
    }

    /// Returns once the model is in force.
    pub fn deploy(&self, policy: &ModelPolicy) -> Result<(), DeployError> {
        let request = a1::client().put(self.url(&format!("/policies/{POLICY_ID}")));
        accepted(self.authorised(request).send_json(policy)?)
    }

    fn url(&self, rest: &str) -> String {
        format!(
            "{}/A1-P/v2/policytypes/{}{rest}",
            self.origin,
            ModelPolicy::TYPE
        )
    }

    fn authorised<B>(&self, request: RequestBuilder<B>) -> RequestBuilder<B> {
        match &self.token {
            Some(token) => request.header("Authorization", format!("Bearer {token}")),
            None => request,
        }
    }
}

fn accepted(mut response: Response<ureq::Body>) -> Result<(), DeployError> {
    #[derive(Deserialize)]
    struct Problem {
        detail: String,
    }
    if response.status().is_success() {
        return Ok(());
    }
    let problem = response.body_mut().read_json::<Problem>();
    let detail = problem.map_or_else(
        |_| "is this charm's http.listen?".into(),
        |problem| problem.detail,
    );
    Err(DeployError::Refused {
        status: response.status().as_u16(),
        detail,
    })
}
