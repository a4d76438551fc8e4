//! Policy type 20100: where the cell may go.
//!
//! These policies are laid over the configured one in the order of writing. So the latest has the
//! last word, and one that gives only a ranking drops no safeguard of another.

use tokio::sync::watch;
use tracing::info;

use super::policies::{parse, schema};
use super::{A1Error, PolicyType, Terms};
use crate::policy::{Policy, SpectrumPolicy};
use crate::store::StoredPolicy;

/// Adds up [`SpectrumPolicy`] bodies to the [`Policy`] in force.
pub struct Spectrum {
    configured: Policy,
    in_force: watch::Sender<Policy>,
}

impl Spectrum {
    /// Also returns the policy in force, now and as it changes.
    pub fn new(configured: Policy) -> (Self, watch::Receiver<Policy>) {
        let (in_force, changes) = watch::channel(configured.clone());
        (
            Self {
                configured,
                in_force,
            },
            changes,
        )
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
}

impl PolicyType for Spectrum {
    fn terms(&self) -> Terms {
        Terms {
            id: 20100,
            schema: schema::<SpectrumPolicy>(),
            max_bytes: 64 << 10,
            max_policies: 256,
        }
    }

    fn admit(&mut self, beneath: &[StoredPolicy], body: &str) -> Result<(), A1Error> {
        lay(&self.add_up(beneath)?, body)
            .map(drop)
            .map_err(A1Error::BadBody)
    }

    fn enforce(&mut self, policies: &[StoredPolicy]) -> Result<(), A1Error> {
        let sum = self.add_up(policies);
        // If what lay beneath a policy has changed, what the operator wants is anyone's guess.
        let policy = sum
            .as_ref()
            .map_or_else(|_| self.configured.clone().into_dry_run(), Policy::clone);
        info!(a1_policies = ?Vec::from_iter(policies.iter().map(|policy| &policy.id)), "The policy in force: {policy}.");
        self.in_force.send_replace(policy);
        sum.map(drop)
    }
}

/// The policy that the JSON text `body` makes of the one `beneath`.
fn lay(beneath: &Policy, body: &str) -> Result<Policy, String> {
    let body: SpectrumPolicy = parse(body)?;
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
    use std::sync::Arc;

    use super::*;
    use crate::a1::{Policies, Status};
    use crate::radio::Class;
    use crate::store::Store;

    type Outcome = Result<(), Box<dyn std::error::Error>>;

    fn open(store: Store) -> Result<(Policies, watch::Receiver<Policy>), A1Error> {
        let (spectrum, in_force) = Spectrum::new(Policy::default());
        Ok((Policies::new(Arc::new(store), spectrum)?, in_force))
    }

    #[test]
    fn the_most_recent_policy_is_in_force() -> Outcome {
        let (mut policies, in_force) = open(Store::in_memory()?)?;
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
        let (mut policies, in_force) = open(Store::in_memory()?)?;
        policies.put(
            "site",
            r#"{"ranking": ["lte"], "dry_run": true, "allowed_channels_mhz": [5200]}"#,
        )?;
        policies.put("b", r#"{"ranking": ["wifi"]}"#)?;
        assert_eq!(
            in_force.borrow().to_string(),
            "ranking wifi; channels [5200 MHz]; dry run"
        );
        assert!(
            policies
                .put("b", r#"{"ranking": ["wifi"], "dry_run": false}"#)
                .is_err()
        );
        policies.put("site", r#"{"ranking": ["lte"], "dry_run": false}"#)?;
        assert_eq!(
            in_force.borrow().to_string(),
            "ranking lte; no channels listed"
        );
        Ok(())
    }

    #[test]
    fn a_stored_policy_that_no_longer_fits_means_a_dry_run() -> Outcome {
        let store = Store::in_memory()?;
        let body = r#"{"ranking": ["clear"], "allowed_channels_mhz": [5260]}"#.into();
        store.put_policy(
            20100,
            &StoredPolicy {
                id: "radar".into(),
                body,
            },
        )?;
        let (policies, in_force) = open(store)?;
        assert_eq!(*in_force.borrow(), Policy::default().into_dry_run());
        assert!(
            matches!(policies.status("radar")?, Status::NotEnforced { detail, .. } if detail.contains("DFS"))
        );
        Ok(())
    }
}
