//! The policies that the operator has sent, and the one that they add up to.
//!
//! They are laid over the configured policy in the order of writing. So the latest has the last
//! word, and a policy that gives only a ranking drops no safeguard of another.

use serde::Serialize;
use tokio::sync::watch;
use tracing::{error, info};

use crate::policy::{Policy, SpectrumPolicy};
use crate::store::{Store, StoreError, StoredPolicy};

/// The A1 policy type of a [`SpectrumPolicy`].
pub const SPECTRUM_TYPE: u32 = 20100;

const MAX_POLICIES: usize = 256;
const MAX_ID_BYTES: usize = 256;

/// Why a request changed nothing.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each has its message")]
pub enum A1Error {
    #[error("there is no policy type {0:?}; the spectrum policy is type {SPECTRUM_TYPE}")]
    UnknownType(String),
    #[error("there is no policy {0:?}")]
    UnknownPolicy(String),
    #[error("a policy id is 1 to {MAX_ID_BYTES} bytes, with no control character")]
    BadId,
    #[error("{0}")]
    BadBody(String),
    #[error("policy {id:?} no longer fits what lies beneath it ({why}): replace or delete it")]
    Misfit { id: String, why: String },
    #[error("there are {MAX_POLICIES} policies already; delete one first")]
    TooMany,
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
#[derive(Clone, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(
    tag = "enforceStatus",
    rename_all = "SCREAMING_SNAKE_CASE",
    rename_all_fields = "camelCase"
)]
pub enum Status {
    /// It is.
    Enforced,
    /// It is not.
    NotEnforced {
        /// One of A1's enumerated reasons.
        enforce_reason: &'static str,
        /// The reason in words.
        detail: String,
    },
}

/// The spectrum policies. A change is acknowledged only once it is in the store.
pub struct Policies {
    store: Store,
    configured: Policy,
    /// The most recently written last.
    stored: Vec<StoredPolicy>,
    in_force: watch::Sender<Policy>,
}

impl Policies {
    /// Takes up the policies in `store`.
    pub fn new(store: Store, configured: Policy) -> Result<Self, StoreError> {
        let in_force = watch::Sender::new(configured.clone());
        let policies = Self {
            stored: store.policies(SPECTRUM_TYPE)?,
            store,
            configured,
            in_force,
        };
        policies.enforce();
        Ok(policies)
    }

    /// The policy in force, now and as it changes.
    pub fn in_force(&self) -> watch::Receiver<Policy> {
        self.in_force.subscribe()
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
        Ok(match (self.add_up(&self.stored), self.stored.last()) {
            (Err(misfit), _) => not_enforced("STATEMENT_NOT_APPLICABLE", misfit.to_string()),
            (_, Some(latest)) if latest.id != id => {
                let detail = format!(
                    "policy {:?} overrides its ranking; fields that no later policy gives still hold",
                    latest.id
                );
                not_enforced("OTHER_REASON", detail)
            }
            _ => Status::Enforced,
        })
    }

    /// Checks a policy, stores it, and puts it in force.
    pub fn put(&mut self, id: &str, body: &str) -> Result<Put, A1Error> {
        if id.is_empty() || id.len() > MAX_ID_BYTES || id.contains(char::is_control) {
            return Err(A1Error::BadId);
        }
        let others: Vec<_> = self
            .stored
            .iter()
            .filter(|other| other.id != id)
            .cloned()
            .collect();
        lay(&self.add_up(&others)?, body).map_err(A1Error::BadBody)?;
        let put = if self.get(id).is_ok() {
            Put::Replaced
        } else {
            Put::Created
        };
        if put == Put::Created && self.stored.len() >= MAX_POLICIES {
            return Err(A1Error::TooMany);
        }
        let policy = StoredPolicy {
            id: id.to_owned(),
            body: body.to_owned(),
        };
        self.store.put_policy(SPECTRUM_TYPE, &policy)?;
        self.stored = [others, vec![policy]].concat();
        self.enforce();
        Ok(put)
    }

    /// Removes a policy, and with it all that it had set.
    pub fn delete(&mut self, id: &str) -> Result<(), A1Error> {
        self.get(id)?;
        self.store.delete_policy(SPECTRUM_TYPE, id)?;
        self.stored.retain(|other| other.id != id);
        self.enforce();
        Ok(())
    }

    fn add_up(&self, policies: &[StoredPolicy]) -> Result<Policy, A1Error> {
        policies.iter().try_fold(
            self.configured.clone(),
            |beneath, StoredPolicy { id, body }| {
                lay(&beneath, body).map_err(|why| A1Error::Misfit {
                    id: id.clone(),
                    why,
                })
            },
        )
    }

    fn enforce(&self) {
        // What lay beneath a policy has changed, so what the operator wants is anyone's guess.
        let policy = self.add_up(&self.stored).unwrap_or_else(|misfit| {
            error!("Dry run, because {misfit}.");
            self.configured.clone().into_dry_run()
        });
        info!(a1_policies = ?self.ids(), "The policy in force: {policy}.");
        self.in_force.send_replace(policy);
    }
}

/// The policy that the JSON text `body` makes of the one `beneath`.
fn lay(beneath: &Policy, body: &str) -> Result<Policy, String> {
    let object: serde_json::Map<_, _> = serde_json::from_str(body)
        .map_err(|error| format!("the body is not a JSON object: {error}"))?;
    let body: SpectrumPolicy =
        serde_path_to_error::deserialize(object).map_err(|error| error.to_string())?;
    if body.ranking.is_none() {
        return Err(
            r#"ranking is missing; the smallest policy is {"ranking": ["clear", "wifi", "lte"]}"#
                .into(),
        );
    }
    beneath.with(&body).map_err(|problems| problems.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::radio::Class;

    type Outcome = Result<(), Box<dyn std::error::Error>>;

    #[test]
    fn the_most_recent_policy_is_in_force() -> Outcome {
        let mut policies = Policies::new(Store::in_memory()?, Policy::default())?;
        let in_force = policies.in_force();
        policies.put("a", r#"{"ranking": ["lte"]}"#)?;
        policies.put("b", r#"{"ranking": ["wifi"]}"#)?;
        assert_eq!(in_force.borrow().ranking(), [Class::Wifi]);
        assert!(matches!(policies.status("a")?, Status::NotEnforced { .. }));

        policies.delete("b")?;
        assert_eq!(
            (in_force.borrow().ranking(), policies.status("a")?),
            (&[Class::Lte][..], Status::Enforced)
        );
        policies.delete("a")?;
        assert_eq!(*in_force.borrow(), Policy::default());
        Ok(())
    }

    #[test]
    fn a_second_policy_keeps_the_safeguards_of_the_first() -> Outcome {
        let mut policies = Policies::new(Store::in_memory()?, Policy::default())?;
        policies.put(
            "site",
            r#"{"ranking": ["lte"], "dry_run": true, "allowed_channels_mhz": [5200]}"#,
        )?;
        policies.put("b", r#"{"ranking": ["wifi"]}"#)?;
        assert_eq!(
            policies.in_force().borrow().to_string(),
            "ranking wifi; channels [5200 MHz]; dry run"
        );
        assert!(
            policies
                .put("b", r#"{"ranking": ["wifi"], "dry_run": false}"#)
                .is_err()
        );
        policies.put("site", r#"{"ranking": ["lte"], "dry_run": false}"#)?;
        assert_eq!(
            policies.in_force().borrow().to_string(),
            "ranking lte; no channels listed"
        );
        Ok(())
    }

    #[test]
    fn a_stored_policy_that_no_longer_fits_means_a_dry_run() -> Outcome {
        let store = Store::in_memory()?;
        let body = r#"{"ranking": ["clear"], "allowed_channels_mhz": [5260]}"#.into();
        store.put_policy(
            SPECTRUM_TYPE,
            &StoredPolicy {
                id: "radar".into(),
                body,
            },
        )?;
        let policies = Policies::new(store, Policy::default())?;
        assert_eq!(
            *policies.in_force().borrow(),
            Policy::default().into_dry_run()
        );
        assert!(
            matches!(policies.status("radar")?, Status::NotEnforced { detail, .. } if detail.contains("DFS"))
        );
        Ok(())
    }
}
