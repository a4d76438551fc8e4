//! The policy decision unit (PDU): pure functions from the operator's policy and the evidence to
//! a plan for the cell.
//!
//! The operator writes a [`SpectrumPolicy`], in the configuration or over A1. Laid over the
//! defaults and checked, it becomes a [`Policy`], whose [`Policy::plan`] reads a [`Situation`].

mod body;
mod default;
mod paper;
mod plan;
mod regulation;
mod rules;

use std::collections::BTreeMap;
use std::time::Duration;

pub use body::{Algorithm, FrequencyAction, InvalidPolicy, Rule, SpectrumPolicy};
pub use plan::{Candidate, Plan, Reason, Situation};
pub use regulation::Restriction;

use crate::radio::{Capabilities, Class, Db, Frequency};

/// A complete and consistent policy. Only [`Policy::default`] and [`Policy::with`] make one.
#[derive(Clone, Debug, PartialEq)]
pub struct Policy {
    algorithm: Algorithm,
    ranking: Vec<Class>,
    allowed: Option<Vec<Frequency>>,
    dry_run: bool,
    min_stay: Duration,
    hysteresis: Duration,
    rules: BTreeMap<Class, Rule>,
    tx_gain_ceiling: Option<Db>,
    authorised: bool,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            algorithm: Algorithm::Default,
            ranking: vec![Class::Clear, Class::Wifi, Class::Lte],
            allowed: None,
            dry_run: false,
            min_stay: Duration::from_secs(10),
            hysteresis: Duration::from_secs(3),
            rules: BTreeMap::new(),
            tx_gain_ceiling: None,
            authorised: false,
        }
    }
}

/// Why decisions about a node are recorded but not carried out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DryRun {
    /// The operator asked for it.
    #[error("the policy sets dry_run")]
    Asked,
    /// The node is real, and nobody has said where it may transmit.
    #[error("a real node moves only once the policy lists allowed_channels_mhz")]
    NoAllowedChannels,
}

impl Policy {
    /// What the cell should do now, and why.
    pub fn plan(&self, situation: &Situation) -> Plan {
        match self.algorithm {
            Algorithm::Default => default::plan(self, situation),
            Algorithm::Paper => paper::plan(self, situation),
        }
    }

    /// The classes that may be moved to, best first.
    pub fn ranking(&self) -> &[Class] {
        &self.ranking
    }

    /// Whether this node is only watched.
    pub fn dry_run(&self, node: &Capabilities) -> Option<DryRun> {
        if self.dry_run {
            Some(DryRun::Asked)
        } else if self.allowed.is_none() && !node.simulated {
            Some(DryRun::NoAllowedChannels)
        } else {
            None
        }
    }

    /// This policy, deciding as before and carrying nothing out.
    pub fn into_dry_run(self) -> Self {
        Self {
            dry_run: true,
            ..self
        }
    }

    /// The node's channels that the cell may be moved to.
    pub fn channels(&self, node: &Capabilities) -> Vec<Frequency> {
        let permitted = |&channel: &Frequency| self.lists(channel) && self.bars(channel).is_none();
        node.channels.iter().copied().filter(permitted).collect()
    }

    /// The regulation that keeps us off `channel`, unless the operator is authorised.
    pub fn bars(&self, channel: Frequency) -> Option<Restriction> {
        Restriction::on(channel).filter(|_| !self.authorised)
    }

    /// Whether the operator's list of channels, if there is one, has `channel`.
    fn lists(&self, channel: Frequency) -> bool {
        self.allowed
            .as_ref()
            .is_none_or(|allowed| allowed.contains(&channel))
    }

    /// The place of a class in the ranking, 0 being the best; `None` if it is never a target.
    fn rank(&self, class: Class) -> Option<usize> {
        let place = self.ranking.iter().position(|&ranked| ranked == class);
        place.filter(|_| class != Class::Unknown)
    }

    /// Whether the ranking strictly prefers `class` to `other`.
    fn prefers(&self, class: Class, other: Class) -> bool {
        self.rank(class)
            .is_some_and(|rank| self.rank(other).is_none_or(|other| rank < other))
    }

    /// The best target: by ranking, then the least busy, then the lowest frequency.
    fn best<'a>(
        &self,
        candidates: impl IntoIterator<Item = &'a Candidate>,
    ) -> Option<&'a Candidate> {
        // In steps of a tenth, so that the choice does not hang on measurement noise.
        let busy = |candidate: &Candidate| (candidate.evidence.busy * 10.0).round() as u8;
        candidates
            .into_iter()
            .filter(|candidate| self.rank(candidate.evidence.class).is_some())
            .min_by_key(|c| (self.rank(c.evidence.class), busy(c), c.channel))
    }

    /// Whether a channel that is still being surveyed could beat `best`, the best one known.
    fn should_wait(&self, situation: &Situation, best: Option<&Candidate>) -> bool {
        situation.surveying && best.is_none_or(|best| self.rank(best.evidence.class) != Some(0))
    }
}

#[cfg(test)]
mod tests;
