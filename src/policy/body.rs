//! The spectrum policy as the operator writes it: A1 policy type 20100, and the `[policy]` table.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Deserialize;

use super::Policy;
use crate::radio::{Class, Coexistence, Db, Frequency, Problems, Seconds, chosen_by_name};

/// The largest gain, offset or ceiling, either way, that is not taken for a typing error.
const MAX_GAIN: Db = Db(200.0);

/// How the cell's channel is chosen. A field that is left out keeps the value that it had.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SpectrumPolicy {
    /// The classes of channel that the cell may move to, best first, usually starting with
    /// `clear`. A class that is left out is never a target, and neither is `unknown`.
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
    /// What to do on a channel of each class. A rule replaces an earlier one for its class.
    #[serde(default)]
    pub rules: BTreeMap<Class, Rule>,
    /// The highest transmit gain, on the node's scale. Without it, the node's starting gain.
    pub tx_gain_ceiling_db: Option<Db>,
    /// Names the DFS or SAS arrangement under which radar and CBRS channels may be used.
    pub outside_authorisation: Option<String>,
}

/// Which function turns evidence into a plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase", try_from = "String")]
#[schemars(!try_from)]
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
#[serde(rename_all = "lowercase", try_from = "String")]
#[schemars(!try_from)]
pub enum FrequencyAction {
    /// Leave if a better channel is known.
    #[default]
    Move,
    /// Stay and share.
    Stay,
}

chosen_by_name!(Algorithm: [Self::Default, Self::Paper]);
chosen_by_name!(FrequencyAction: [Self::Move, Self::Stay]);

impl Policy {
    /// This policy with the fields that `body` gives.
    pub fn with(&self, body: &SpectrumPolicy) -> Result<Self, Problems> {
        let body = body.clone();
        let mut problems = Problems::default();
        let algorithm = body.algorithm.unwrap_or(self.algorithm);
        problems.require(
            algorithm != Algorithm::Paper || body.rules.is_empty(),
            "rules: the paper's algorithm takes none; use algorithm default",
        );
        problems.require(
            !self.dry_run || body.dry_run != Some(false),
            "dry_run: the configuration or an earlier policy sets it, and only a change to that can lift it",
        );
        // Neither `false` nor `no` may pass for an authorisation.
        let names_something = |text: &String| text.split_whitespace().count() >= 2;
        problems.require(
            body.outside_authorisation.as_ref().is_none_or(names_something),
            "outside_authorisation: say in a few words what authorises these channels, or leave the key out",
        );

        let policy = Self {
            algorithm,
            ranking: body.ranking.unwrap_or_else(|| self.ranking.clone()),
            allowed: body.allowed_channels_mhz.or_else(|| self.allowed.clone()),
            dry_run: body.dry_run.unwrap_or(self.dry_run),
            min_stay: body.min_stay_s.map_or(self.min_stay, |s| s.0),
            hysteresis: body.hysteresis_s.map_or(self.hysteresis, |s| s.0),
            rules: self.rules.clone().into_iter().chain(body.rules).collect(),
            tx_gain_ceiling: body.tx_gain_ceiling_db.or(self.tx_gain_ceiling),
            authorisation: body
                .outside_authorisation
                .or_else(|| self.authorisation.clone()),
        };
        policy.check_ranking(&mut problems);
        policy.check_channels(&mut problems);
        policy.check_gains(&mut problems);
        problems.or(policy)
    }

    fn check_ranking(&self, problems: &mut Problems) {
        let ranking = &self.ranking;
        let targets = ranking.strip_suffix(&[Class::Unknown]).unwrap_or(ranking);
        problems.require(
            !targets.is_empty(),
            "ranking: name at least one class to move to, such as clear",
        );
        problems.require(
            !targets.contains(&Class::Unknown),
            "ranking: unknown is never a target, so it can only come last",
        );
        problems.require(
            BTreeSet::from_iter(ranking).len() == ranking.len(),
            "ranking: a class is named twice",
        );
        problems.require(
            self.algorithm != Algorithm::Paper || !ranking.contains(&Class::Nr),
            "ranking: the paper's algorithm has no class nr",
        );
    }

    fn check_channels(&self, problems: &mut Problems) {
        let Some(allowed) = &self.allowed else { return };
        problems.require(
            !allowed.is_empty(),
            "allowed_channels_mhz: the list is empty; to stop all moves, set dry_run",
        );
        for &channel in allowed {
            if let Some(restriction) = self.bars(channel) {
                problems
                    .0
                    .push(format!("allowed_channels_mhz: {channel} is {restriction}"));
            }
        }
    }

    fn check_gains(&self, problems: &mut Problems) {
        let sane = |gain: Db| gain.0.abs() <= MAX_GAIN.0;
        let ceiling = self.tx_gain_ceiling;
        problems.require(
            ceiling.is_none_or(sane),
            format_args!("tx_gain_ceiling_db: expected a gain within ±{MAX_GAIN}"),
        );
        for (class, rule) in &self.rules {
            let (key, offset) = (
                format!("rules.{}.tx_gain_offset_db", class.name()),
                rule.tx_gain_offset_db,
            );
            problems.require(
                sane(offset),
                format_args!("{key}: expected an offset within ±{MAX_GAIN}"),
            );
            let raises = offset.0 > 0.0;
            problems.require(
                !raises || ceiling.is_some(),
                format_args!("{key}: raising the gain needs tx_gain_ceiling_db"),
            );
        }
    }
}
