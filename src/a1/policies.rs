//! The policies of one type. A change is acknowledged only once it is in the store.

use std::sync::Arc;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tracing::error;

use crate::store::{Store, StoreError, StoredPolicy};

const MAX_ID_BYTES: usize = 256;

/// What a type's policies mean.
pub trait PolicyType: Send + 'static {
    /// The type's id, and its limits.
    fn terms(&self) -> Terms;

    /// Refuses `body` unless it can come into force as the latest policy, after those `beneath`.
    fn admit(&mut self, beneath: &[StoredPolicy], body: &str) -> Result<(), A1Error>;

    /// Puts these policies in force, the latest last. If it cannot, it falls back on something
    /// safe and says why.
    fn enforce(&mut self, policies: &[StoredPolicy]) -> Result<(), A1Error>;
}

/// What a client needs to know about a policy type.
#[derive(Clone, Debug)]
pub struct Terms {
    /// Its number in A1.
    pub id: u32,
    /// The schema of a policy.
    pub schema: Schema,
    /// The largest policy.
    pub max_bytes: usize,
    /// How many there may be.
    pub max_policies: usize,
}

/// Why a request changed nothing.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each has its message")]
pub enum A1Error {
    #[error("there is no policy type {0:?}; GET /A1-P/v2/policytypes lists them")]
    UnknownType(String),
    #[error("there is no policy {0:?}")]
    UnknownPolicy(String),
    #[error("a policy id is 1 to {MAX_ID_BYTES} bytes, with no control character")]
    BadId,
    #[error("{0}")]
    BadBody(String),
    #[error("policy {id:?} can no longer be enforced ({why}): replace or delete it")]
    Misfit { id: String, why: String },
    #[error("there are {0} policies of this type already; delete one first")]
    TooMany(usize),
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// What a PUT did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Put {
    /// The id was new.
    Created,
    /// The id's policy was replaced.
    Replaced,
}

/// Whether a policy is in force.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(
    tag = "enforceStatus",
    rename_all = "SCREAMING_SNAKE_CASE",
    rename_all_fields = "camelCase"
)]
pub enum Status {
    /// It is.
    Enforced,
    /// It is not, or not all of it.
    NotEnforced {
        /// One of A1's enumerated reasons.
        enforce_reason: &'static str,
        /// The reason in words.
        detail: String,
    },
}

/// The policies of one type.
pub struct Policies {
    pub(super) terms: Terms,
    meaning: Box<dyn PolicyType>,
    store: Arc<Store>,
    /// The most recently written last.
    stored: Vec<StoredPolicy>,
    /// Why they are not in force, if they are not.
    trouble: Option<String>,
}

impl Policies {
    /// Takes up the type's policies in `store`, and puts them in force.
    pub fn new(store: Arc<Store>, meaning: impl PolicyType) -> Result<Self, StoreError> {
        let terms = meaning.terms();
        let mut policies = Self {
            stored: store.policies(terms.id)?,
            terms,
            meaning: Box::new(meaning),
            store,
            trouble: None,
        };
        policies.enforce();
        Ok(policies)
    }

    /// Every policy's id.
    pub fn ids(&self) -> Vec<String> {
        self.stored.iter().map(|policy| policy.id.clone()).collect()
    }

    /// A policy's body, as it was PUT.
    pub fn get(&self, id: &str) -> Result<&str, A1Error> {
        let found = self.stored.iter().find(|policy| policy.id == id);
        found
            .map(|policy| policy.body.as_str())
            .ok_or_else(|| A1Error::UnknownPolicy(id.to_owned()))
    }

    /// Whether a policy is in force, and if not, why.
    pub fn status(&self, id: &str) -> Result<Status, A1Error> {
        self.get(id)?;
        let not_enforced = |enforce_reason, detail| Status::NotEnforced {
            enforce_reason,
            detail,
        };
        Ok(match (&self.trouble, self.stored.last()) {
            (Some(trouble), _) => not_enforced("STATEMENT_NOT_APPLICABLE", trouble.clone()),
            (_, Some(latest)) if latest.id != id => not_enforced(
                "OTHER_REASON",
                format!(
                    "policy {:?} is more recent, and wins where they differ",
                    latest.id
                ),
            ),
            _ => Status::Enforced,
        })
    }

    /// Checks a policy, stores it, and puts it in force.
    pub fn put(&mut self, id: &str, body: &str) -> Result<Put, A1Error> {
        if id.is_empty() || id.len() > MAX_ID_BYTES || id.contains(char::is_control) {
            return Err(A1Error::BadId);
        }
        let mut others: Vec<_> = self
            .stored
            .iter()
            .filter(|other| other.id != id)
            .cloned()
            .collect();
        if others.len() >= self.terms.max_policies {
            return Err(A1Error::TooMany(others.len()));
        }
        self.meaning.admit(&others, body)?;

        let put = if others.len() < self.stored.len() {
            Put::Replaced
        } else {
            Put::Created
        };
        let policy = StoredPolicy {
            id: id.to_owned(),
            body: body.to_owned(),
        };
        self.store.put_policy(self.terms.id, &policy)?;
        others.push(policy);
        self.stored = others;
        self.enforce();
        Ok(put)
    }

    /// Removes a policy, and with it all that it had set.
    pub fn delete(&mut self, id: &str) -> Result<(), A1Error> {
        self.get(id)?;
        self.store.delete_policy(self.terms.id, id)?;
        self.stored.retain(|other| other.id != id);
        self.enforce();
        Ok(())
    }

    fn enforce(&mut self) {
        self.trouble = self
            .meaning
            .enforce(&self.stored)
            .err()
            .map(|error| error.to_string());
        if let Some(trouble) = &self.trouble {
            error!(policy_type = self.terms.id, "A1: {trouble}.");
        }
    }
}

/// The schema of `T`, in the draft that A1-P names.
pub(super) fn schema<T: JsonSchema>() -> Schema {
    SchemaSettings::draft07()
        .into_generator()
        .into_root_schema_for::<T>()
}

/// Reads a policy's JSON text. An error names the field.
pub(super) fn parse<T: DeserializeOwned>(body: &str) -> Result<T, String> {
    let object: serde_json::Map<_, _> = serde_json::from_str(body)
        .map_err(|error| format!("the body is not a JSON object: {error}"))?;
    serde_path_to_error::deserialize(object).map_err(|error| error.to_string())
}
