//! Policy type 20101: the classifier's model.
//!
//! The latest policy's model is in force. It is fetched, checked and stored before the PUT is
//! answered, so a broken one changes nothing, and a restart needs no network.

use std::fmt;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tokio::sync::watch;
use tracing::{info, warn};

use super::policies::{parse, schema};
use super::{A1Error, Origin, PolicyType, Terms, client};
use crate::nn::onnx::MAX_BYTES;
use crate::spectrum::Model;
use crate::store::{Store, StoredPolicy};

/// Which model classifies. With neither `onnx_base64` nor `url`, one that the xApp still keeps.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ModelPolicy {
    /// The SHA-256 of the ONNX file, in hex.
    #[schemars(pattern("^[0-9a-fA-F]{64}$"))]
    sha256: String,
    /// The file itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    onnx_base64: Option<String>,
    /// Where to fetch the file, at an origin that the xApp is configured to trust.
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<String>,
}

impl ModelPolicy {
    /// The A1 policy type.
    pub const TYPE: u32 = 20101;

    /// A policy for this file, which it holds unless the file can be fetched from `url`.
    pub fn new(onnx: &[u8], url: Option<String>) -> Self {
        Self {
            sha256: digest(onnx),
            onnx_base64: url.is_none().then(|| BASE64_STANDARD.encode(onnx)),
            url,
        }
    }

    /// The file's SHA-256, in lower-case hex.
    pub fn sha256(&self) -> String {
        self.sha256.trim().to_lowercase()
    }
}

/// The model in force.
#[derive(Clone)]
pub struct Deployed {
    /// The model.
    pub model: Model,
    /// Its SHA-256, if it came over A1.
    sha256: Option<String>,
    /// The one that is kept to go back to.
    previous: Option<String>,
}

impl fmt::Display for Deployed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.sha256.as_deref().unwrap_or("the configured one"))?;
        self.previous
            .iter()
            .try_for_each(|previous| write!(f, "; before it {previous}"))
    }
}

/// Fetches, keeps and deploys the models that [`ModelPolicy`] bodies name.
pub struct Models {
    configured: Model,
    origins: Vec<Origin>,
    store: Arc<Store>,
    in_force: watch::Sender<Deployed>,
}

impl Models {
    /// Also returns the model in force, now and as it changes.
    pub fn new(
        configured: Model,
        origins: Vec<Origin>,
        store: Arc<Store>,
    ) -> (Self, watch::Receiver<Deployed>) {
        let (in_force, changes) = watch::channel(Deployed {
            model: configured.clone(),
            sha256: None,
            previous: None,
        });
        (
            Self {
                configured,
                origins,
                store,
                in_force,
            },
            changes,
        )
    }

    fn obtain(&self, policy: &ModelPolicy) -> Result<Vec<u8>, String> {
        match (&policy.onnx_base64, &policy.url) {
            (Some(_), Some(_)) => Err("give onnx_base64 or url, and not both".into()),
            (Some(text), None) => {
                // The `base64` command breaks its lines.
                let unbroken: String = text.split_ascii_whitespace().collect();
                BASE64_STANDARD
                    .decode(unbroken)
                    .map_err(|error| format!("onnx_base64: {error}"))
            }
            (None, Some(url)) => self.download(url).map_err(|why| format!("url: {why}")),
            (None, None) => self.kept(&policy.sha256()),
        }
    }

    fn download(&self, url: &str) -> Result<Vec<u8>, String> {
        let origin = Origin::of(url)?;
        if !self.origins.contains(&origin) {
            return Err(format!(
                "{origin} is not in the xApp's spectrum.model_origins"
            ));
        }
        let failed = |error: ureq::Error| format!("cannot fetch it from {origin}: {error}");
        let mut response = client().get(url).call().map_err(failed)?;
        if response.status() != 200 {
            return Err(format!(
                "{origin} answered {}, and only 200 will do",
                response.status()
            ));
        }
        response
            .body_mut()
            .with_config()
            .limit(MAX_BYTES as u64 + 1)
            .read_to_vec()
            .map_err(failed)
    }

    fn kept(&self, sha256: &str) -> Result<Vec<u8>, String> {
        let found = self
            .store
            .model(sha256)
            .map_err(|error| error.to_string())?;
        found.ok_or_else(|| "no model with this sha256 is kept; give onnx_base64 or url".into())
    }

    fn load(&self, sha256: String) -> Result<(String, Model), String> {
        let model = check(&sha256, &self.kept(&sha256)?)?;
        Ok((sha256, model))
    }
}

impl PolicyType for Models {
    fn terms(&self) -> Terms {
        Terms {
            id: ModelPolicy::TYPE,
            schema: schema::<ModelPolicy>(),
            max_bytes: MAX_BYTES * 3 / 2,
            max_policies: 8,
        }
    }

    fn admit(&mut self, _: &[StoredPolicy], body: &str) -> Result<(), A1Error> {
        let policy: ModelPolicy = parse(body).map_err(A1Error::BadBody)?;
        let onnx = self.obtain(&policy).map_err(A1Error::BadBody)?;
        check(&policy.sha256(), &onnx).map_err(A1Error::BadBody)?;
        Ok(self.store.put_model(&policy.sha256(), &onnx)?)
    }

    fn enforce(&mut self, policies: &[StoredPolicy]) -> Result<(), A1Error> {
        let named_by =
            |policy: &StoredPolicy| parse(&policy.body).map(|body: ModelPolicy| body.sha256());
        let named: Vec<_> = policies.iter().map(named_by).collect();
        let load = |(policy, sha256): (&StoredPolicy, &Result<String, String>)| {
            let loaded = sha256.clone().and_then(|sha256| self.load(sha256));
            loaded.map_err(|why| A1Error::Misfit {
                id: policy.id.clone(),
                why,
            })
        };
        let latest = policies.last().zip(named.last()).map(load).transpose();
        let (sha256, model) = latest.as_ref().ok().cloned().flatten().unzip();

        let kept = self
            .store
            .prune_models(&Vec::from_iter(named.into_iter().flatten()));
        let kept = kept
            .inspect_err(|error| warn!("Old models could not be removed: {error}."))
            .unwrap_or_default();
        let previous = kept.into_iter().find(|kept| Some(kept) != sha256.as_ref());

        let deployed = Deployed {
            model: model.unwrap_or_else(|| self.configured.clone()),
            sha256,
            previous,
        };
        info!("The model in force: {deployed}.");
        self.in_force.send_replace(deployed);
        latest.map(drop)
    }
}

/// The model in `onnx`, if that is the file that was meant and charm can run it.
fn check(sha256: &str, onnx: &[u8]) -> Result<Model, String> {
    let found = digest(onnx);
    if found != sha256 {
        return Err(format!("sha256: the file's is {found}"));
    }
    Model::from_onnx(onnx).map_err(|error| format!("the model cannot be used: {error}"))
}

fn digest(onnx: &[u8]) -> String {
    hex::encode(Sha256::digest(onnx))
}
