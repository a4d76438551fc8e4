//! Shows the policy one node's situation, and keeps the record of what it answers.

use std::collections::BTreeMap;
use std::time::Duration;

use super::backoff::Backoff;
use super::steering::View;
use super::{Context, Decision, Notice, Obstacle, ladder};
use crate::policy::{Candidate, Plan, Reason, Situation};
use crate::radio::{Frequency, Settings, Time};

/// A channel that turns bad this soon after we came may be bad because we came: our own cell
/// misheard, say. Going back to it is put off, or the cell would bounce for ever.
const BOUNCE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Decider {
    /// The latest decision, and when it was made.
    latest: Option<(Time, Decision)>,
    serving: Option<Frequency>,
    /// When the cell came to the serving channel, if we saw that.
    arrived: Option<Time>,
    avoided: BTreeMap<Frequency, Backoff>,
}

impl Decider {
    pub fn latest(&self) -> Option<&(Time, Decision)> {
        self.latest.as_ref()
    }

    /// Notes where the cell is, whoever moved it.
    pub fn follow(&mut self, now: Time, serving: Frequency) {
        if self
            .serving
            .replace(serving)
            .is_some_and(|former| former != serving)
        {
            self.arrived = Some(now);
        }
    }

    /// Runs the policy over the channels within reach, and records its answer if that is new.
    pub fn decide(&mut self, cx: &mut Context, view: &View, dry_run: bool) -> Plan {
        let (mut candidates, mut passed_over) = (Vec::new(), Vec::new());
        for candidate in known(cx.now, view) {
            match self.obstacle(cx.now, view, candidate.channel) {
                None => candidates.push(candidate),
                Some(obstacle) => passed_over.push((candidate, obstacle)),
            }
        }
        let plan = self.plan(cx, view, &candidates);
        if self
            .latest
            .as_ref()
            .is_none_or(|(_, last)| (last.plan, last.dry_run) != (plan, dry_run))
        {
            let decision = Decision {
                from: view.serving.settings,
                plan,
                candidates,
                passed_over,
                dry_run,
            };
            cx.tell(Notice::Decided(decision.clone()));
            self.latest = Some((cx.now, decision));
        }
        plan
    }

    /// Whether the policy, on what has been heard since, would still order a move to `target`.
    pub fn stands_by(&self, cx: &Context, view: &View, target: Settings) -> bool {
        let only: Vec<_> = known(cx.now, view)
            .filter(|candidate| candidate.channel == target.channel)
            .collect();
        cx.policy.dry_run(view.node).is_none() && self.plan(cx, view, &only).settings == target
    }

    /// Takes note that the cell is about to leave `channel`.
    pub fn leave(&mut self, cx: &mut Context, channel: Frequency, reason: Reason) {
        if matches!(reason, Reason::Interfered { .. })
            && self.arrived.is_some_and(|at| cx.now - at < BOUNCE)
        {
            let avoid = self.avoid(cx.now, channel);
            cx.tell(Notice::Bounced(channel, avoid));
        }
    }

    /// Drops a decision that was not carried out, so that the same one is recorded if it returns.
    pub fn retract(&mut self) {
        self.latest = None;
    }

    /// Keeps `channel` from being a target for a while, and says how long.
    pub fn avoid(&mut self, now: Time, channel: Frequency) -> Duration {
        self.avoided
            .entry(channel)
            .or_insert_with(|| Backoff::seconds(4, 600))
            .strike(now)
    }

    fn obstacle(&self, now: Time, view: &View, channel: Frequency) -> Option<Obstacle> {
        if self
            .avoided
            .get(&channel)
            .is_some_and(|pause| !pause.is_over(now))
        {
            Some(Obstacle::Avoided)
        } else {
            ladder::cell_for(view.node, view.state, channel)
                .is_none()
                .then_some(Obstacle::NoCell)
        }
    }

    fn plan(&self, cx: &Context, view: &View, candidates: &[Candidate]) -> Plan {
        let current = view.serving.settings;
        let serving = view
            .sensing
            .evidence(cx.now)
            .find(|&(channel, _)| channel == current.channel);
        cx.policy.plan(&Situation {
            now: cx.now,
            node: view.node,
            current,
            arrived: self.arrived,
            serving: serving.and_then(|(_, evidence)| evidence),
            candidates,
            surveying: view.sensing.is_surveying(cx.now),
        })
    }
}

/// The channels other than the serving one that have fresh evidence.
fn known(now: Time, view: &View) -> impl Iterator<Item = Candidate> {
    let others = view
        .sensing
        .evidence(now)
        .filter(|&(channel, _)| channel != view.serving.settings.channel);
    others.filter_map(|(channel, evidence)| {
        Some(Candidate {
            channel,
            evidence: evidence?,
        })
    })
}
