//! How things stand with a node, for whoever asks.

use std::fmt;
use std::time::Duration;

use super::Decision;
use super::notice::predicate;
use crate::e2::NodeId;
use crate::policy::DryRun;
use crate::radio::{Cell, Evidence, Frequency, NodeState, Role};

/// A node at one moment, for the operator.
#[derive(Clone, Debug)]
pub struct NodeStatus {
    /// Its name.
    pub id: NodeId,
    /// Its cells, while it reports them.
    pub state: Option<NodeState>,
    /// Each watched channel, with its evidence if that is fresh.
    pub channels: Vec<(Frequency, Option<Evidence>)>,
    /// Why it is only watched, if it is.
    pub dry_run: Option<DryRun>,
    /// The latest decision, and how long ago it was made.
    pub decision: Option<(Duration, Decision)>,
    /// Reports of the present subscription that lost a chunk.
    pub lost_reports: u64,
}

/// A paragraph for people.
impl fmt::Display for NodeStatus {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{} ({} reports lost)", self.id, self.lost_reports)?;
        let Some(state) = &self.state else {
            return writeln!(f, "  It is silent, and not under control.");
        };
        for Cell {
            role,
            ues,
            settings,
            ..
        } in &state.cells
        {
            let channel = settings.channel;
            match role {
                Role::Serving => writeln!(
                    f,
                    "  Serving {ues} UE(s) on {channel} with {}.",
                    settings.coexistence
                )?,
                Role::Idle if *ues > 0 => {
                    writeln!(f, "  {ues} UE(s) are left behind on {channel}.")?
                }
                Role::Idle => {}
            }
        }
        if let Some(why) = self.dry_run {
            writeln!(f, "  Dry run: {why}.")?;
        }
        for (channel, evidence) in &self.channels {
            writeln!(
                f,
                "  {channel} {}.",
                predicate(evidence.map(|known| known.class))
            )?;
        }
        match &self.decision {
            Some((age, decision)) => writeln!(f, "  {decision} ({} s ago)", age.as_secs()),
            None => Ok(()),
        }
    }
}
