//! The spectrum policy as the operator writes it: A1 policy type 20100, and the `[policy]` table.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Deserialize;

use super::Policy;
use crate::radio::{Class, Coexistence, Db, Frequency, Seconds};

/// The largest gain, offset or ceiling, either way, that is not taken for a typing error.
const MAX_GAIN: Db = Db(200.0);

/// How the cell's channel is chosen. A field that is left out keeps its configured value.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SpectrumPolicy {
    /// The classes that the cell may share a channel with, best first. A class that is left out
    /// is never a target, and neither is `unknown`.
    #[schemars(required, length(min = 1))]
    pub ranking: Option<Vec<Class>>,
    /// `default`, or `paper` for the ChARM paper's Algorithms 1 and 2.
    pub algorithm: Option<Algorithm>,
    /// The centre frequencies that the cell may use. A real node is in dry run without them.
    pub allowed_channels_mhz: Option<Vec<Frequency>>,
    /// Record decisions, and carry none out.
    pub dry_run: Option<bool>,
    /// The least time between a handover and a move that no new interference forces.
    pub min_stay_s: Option<Seconds>,
    /// How long a better channel must have kept its class before such a move.
    pub hysteresis_s: Option<Seconds>,
    /// What to do on a channel of each class. A rule replaces the configured one for its class.
    #[serde(default)]
    pub rules: BTreeMap<Class, Rule>,
    /// The highest transmit gain, on the node's scale. Without it, the node's starting gain.
    pub tx_gain_ceiling_db: Option<Db>,
    /// Names the DFS or SAS arrangement under which radar and CBRS channels may be used.
    pub outside_authorisation: Option<String>,
}

/// Which function turns evidence into a plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Algorithm {
    /// The ranking with hysteresis, a minimum stay and the rules.
    Default,
    /// The paper's algorithm, which knows only the ranking.
    Paper,
}

/// The four actions for a channel of one class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// Whether to leave for a better channel when this class is on ours.
    #[serde(default)]
    pub frequency: FrequencyAction,
    /// The coexistence mode. By default the one named after the class, if there is one.
    pub coexistence: Option<Coexistence>,
    /// The transmit gain, relative to the node's starting gain.
    #[serde(default)]
    pub tx_gain_offset_db: Db,
    /// The widest bandwidth to use. By default the node's starting bandwidth.
    pub bandwidth_mhz: Option<Frequency>,
}

/// Whether a class on the serving channel may cause a handover.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, serde::Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FrequencyAction {
    /// Leave if a better channel is known.
    #[default]
    Move,
    /// Stay and share.
    Stay,
}

/// Everything that is wrong with a policy, each entry starting with the field's name.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{}", .0.join("; "))]
pub struct InvalidPolicy(pub Vec<String>);

impl Policy {
    /// This policy with the fields that `body` gives.
    pub fn with(&self, body: &SpectrumPolicy) -> Result<Self, InvalidPolicy> {
        let body = body.clone();
        let authorised = body
            .outside_authorisation
            .map(|text| !text.trim().is_empty());
        let policy = Self {
            algorithm: body.algorithm.unwrap_or(self.algorithm),
            ranking: body.ranking.unwrap_or_else(|| self.ranking.clone()),
            allowed: body.allowed_channels_mhz.or_else(|| self.allowed.clone()),
            dry_run: body.dry_run.unwrap_or(self.dry_run),
            min_stay: body.min_stay_s.map_or(self.min_stay, |s| s.0),
            hysteresis: body.hysteresis_s.map_or(self.hysteresis, |s| s.0),
            rules: self.rules.clone().into_iter().chain(body.rules).collect(),
            tx_gain_ceiling: body.tx_gain_ceiling_db.or(self.tx_gain_ceiling),
            authorised: authorised.unwrap_or(self.authorised),
        };
        let mut problems = [
            policy.ranking_problems(),
            policy.channel_problems(),
            policy.rule_problems(),
        ]
        .concat();
        if self.dry_run && !policy.dry_run {
            problems.push(
                "dry_run: the xApp was started in dry run, which a policy cannot lift".into(),
            );
        }
        if problems.is_empty() {
            Ok(policy)
        } else {
            Err(InvalidPolicy(problems))
        }
    }

    fn ranking_problems(&self) -> Vec<String> {
        let mut problems = Vec::new();
        let mut complain = |text: &str| problems.push(format!("ranking: {text}"));
        if self.ranking.iter().all(|&class| class == Class::Unknown) {
            complain("name at least one class to move to, such as clear");
        } else if self
            .ranking
            .iter()
            .rev()
            .skip(1)
            .any(|&class| class == Class::Unknown)
        {
            complain("unknown is never a target, so it can only come last");
        }
        if BTreeSet::from_iter(&self.ranking).len() < self.ranking.len() {
            complain("a class is named twice");
        }
        if self.algorithm == Algorithm::Paper && self.ranking.contains(&Class::Nr) {
            complain("the paper's algorithm has no class nr");
        }
        problems
    }

    fn channel_problems(&self) -> Vec<String> {
        match self.allowed.as_deref() {
            None => Vec::new(),
            Some([]) => vec![
                "allowed_channels_mhz: the list is empty; to stop all moves, set dry_run".into(),
            ],
            Some(channels) => channels
                .iter()
                .filter_map(|&channel| {
                    Some(format!(
                        "allowed_channels_mhz: {channel} is {}",
                        self.bars(channel)?
                    ))
                })
                .collect(),
        }
    }

    fn rule_problems(&self) -> Vec<String> {
        let mut problems = Vec::new();
        let sane = |gain: Db| gain.0.abs() <= MAX_GAIN.0;
        if !self.tx_gain_ceiling.is_none_or(sane) {
            problems.push(format!(
                "tx_gain_ceiling_db: expected a gain within ±{MAX_GAIN}"
            ));
        }
        for (class, rule) in &self.rules {
            let field = format!("rules.{}.tx_gain_offset_db", class.name());
            if !sane(rule.tx_gain_offset_db) {
                problems.push(format!("{field}: expected an offset within ±{MAX_GAIN}"));
            } else if rule.tx_gain_offset_db.0 > 0.0 && self.tx_gain_ceiling.is_none() {
                problems.push(format!(
                    "{field}: raising the gain needs tx_gain_ceiling_db"
                ));
            }
        }
        if self.algorithm == Algorithm::Paper && !self.rules.is_empty() {
            problems.push("rules: the paper's algorithm takes none; use algorithm default".into());
        }
        problems
    }
}
