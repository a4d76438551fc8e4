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
use std::fmt;
use std::time::Duration;

pub use body::{Algorithm, FrequencyAction, Rule, SpectrumPolicy};
pub use plan::{Candidate, Plan, Reason, Situation};
pub use regulation::Restriction;

use crate::radio::{Capabilities, Class, Coexistence, Db, Frequency};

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
    authorisation: Option<String>,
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
            authorisation: None,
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
        let algorithm = match self.algorithm {
            Algorithm::Default => default::plan,
            Algorithm::Paper => paper::plan,
        };
        if self.permits(situation.current.channel) {
            return algorithm(self, situation);
        }
        let best = self.best(situation.candidates);
        match best.filter(|_| !self.should_wait(situation, best)) {
            Some(target) => {
                let there = target.evidence.class;
                let settings =
                    self.settings(situation.node, target.channel, there, Coexistence::None);
                Plan {
                    settings,
                    reason: Reason::NotAllowed { there },
                }
            }
            // Until it can leave, the cell makes the best of where it is.
            None => {
                let alone = Situation {
                    candidates: &[],
                    surveying: false,
                    ..*situation
                };
                Plan {
                    reason: Reason::NowhereAllowed,
                    ..algorithm(self, &alone)
                }
            }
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
        node.channels
            .iter()
            .copied()
            .filter(|&channel| self.permits(channel))
            .collect()
    }

    /// The channels on the operator's list that the node does not have.
    pub fn not_offered(&self, node: &Capabilities) -> Vec<Frequency> {
        self.allowed
            .iter()
            .flatten()
            .copied()
            .filter(|channel| !node.channels.contains(channel))
            .collect()
    }

    /// The regulation that keeps us off `channel`, unless the operator is authorised.
    pub fn bars(&self, channel: Frequency) -> Option<Restriction> {
        Restriction::on(channel).filter(|_| self.authorisation.is_none())
    }

    /// Whether the cell may be on `channel`.
    fn permits(&self, channel: Frequency) -> bool {
        let listed = self
            .allowed
            .as_ref()
            .is_none_or(|allowed| allowed.contains(&channel));
        listed && self.bars(channel).is_none()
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

    /// The best target: by ranking; then the least busy, the longest in its class, the lowest.
    fn best<'a>(
        &self,
        candidates: impl IntoIterator<Item = &'a Candidate>,
    ) -> Option<&'a Candidate> {
        // In steps of a tenth, so that the choice does not hang on measurement noise.
        let busy = |candidate: &Candidate| (candidate.evidence.busy * 10.0).round() as u8;
        candidates
            .into_iter()
            .filter(|candidate| self.rank(candidate.evidence.class).is_some())
            .min_by_key(|c| {
                (
                    self.rank(c.evidence.class),
                    busy(c),
                    c.evidence.since,
                    c.channel,
                )
            })
    }

    /// Whether a channel that is still being surveyed could beat `best`, the best one known.
    fn should_wait(&self, situation: &Situation, best: Option<&Candidate>) -> bool {
        situation.surveying && best.is_none_or(|best| self.rank(best.evidence.class) != Some(0))
    }
}

/// The fields that decide where a cell may go, on one line.
impl fmt::Display for Policy {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let ranking: Vec<_> = self.ranking.iter().map(|class| class.name()).collect();
        write!(f, "ranking {}", ranking.join(", "))?;
        if self.algorithm == Algorithm::Paper {
            f.write_str("; the paper's algorithm")?;
        }
        match &self.allowed {
            Some(channels) => write!(f, "; channels {channels:?}")?,
            None => f.write_str("; no channels listed")?,
        }
        if let Some(ceiling) = self.tx_gain_ceiling {
            write!(f, "; gain up to {ceiling}")?;
        }
        if let Some(authorisation) = &self.authorisation {
            write!(f, "; radar and CBRS channels under {authorisation:?}")?;
        }
        f.write_str(if self.dry_run { "; dry run" } else { "" })
    }
}

#[cfg(test)]
mod tests;
