//! HTTP errors as RFC 7807 problem details, which A1-P asks for.

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::json;

use super::A1Error;

/// An HTTP status, and what caused it.
#[derive(Debug)]
pub struct Problem(pub StatusCode, pub String);

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let Self(status, detail) = self;
        let body = json!({"title": status.canonical_reason(), "status": status.as_u16(), "detail": detail});
        (
            status,
            [(header::CONTENT_TYPE, "application/problem+json")],
            body.to_string(),
        )
            .into_response()
    }
}

impl From<A1Error> for Problem {
    fn from(error: A1Error) -> Self {
        let status = match error {
            A1Error::UnknownType(_) | A1Error::UnknownPolicy(_) => StatusCode::NOT_FOUND,
            A1Error::BadId | A1Error::BadBody(_) => StatusCode::BAD_REQUEST,
            A1Error::Misfit { .. } => StatusCode::CONFLICT,
            A1Error::TooMany(_) | A1Error::Store(_) => StatusCode::INSUFFICIENT_STORAGE,
        };
        Self(status, error.to_string())
    }
}
