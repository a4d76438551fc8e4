//! Our default policy: leave new interference at once, and make any other move without haste.

use std::time::Duration;

use super::{Candidate, FrequencyAction, Plan, Policy, Reason, Situation};
use crate::radio::{Class, Evidence};

/// Interference counts as new for at least this long, which outlasts a survey of the band.
const NEW_FOR: Duration = Duration::from_secs(10);

pub(super) fn plan(policy: &Policy, situation: &Situation) -> Plan {
    let current = situation.current;
    let hold = |reason| Plan {
        settings: current,
        reason,
    };
    let serve = |channel, class, reason| Plan {
        settings: policy.settings(situation.node, channel, class, current.coexistence),
        reason,
    };
    let best = policy.best(situation.candidates);

    if !policy.lists(current.channel) {
        return match best.filter(|_| !policy.should_wait(situation, best)) {
            Some(&Candidate {
                channel,
                evidence: Evidence { class, .. },
            }) => serve(channel, class, Reason::NotAllowed { there: class }),
            None => hold(Reason::NowhereAllowed),
        };
    }

    let Some(serving) = situation.serving else {
        return hold(Reason::Listening);
    };
    let here = serving.class;
    let stay = |reason| serve(current.channel, here, reason);
    if policy.rule(here).frequency == FrequencyAction::Stay {
        return stay(Reason::RuleSaysStay { here });
    }
    if policy.rank(here) != Some(0) && policy.should_wait(situation, best) {
        return hold(Reason::Surveying { here });
    }

    let better = || {
        situation
            .candidates
            .iter()
            .filter(|c| policy.prefers(c.evidence.class, here))
    };
    let Some(best) = policy.best(better()) else {
        return stay(Reason::NothingBetter { here });
    };
    let there = best.evidence.class;
    if must_leave(policy, situation, serving) {
        return serve(best.channel, there, Reason::Interfered { here, there });
    }

    // Only the best class will do: settling for a steadier, worse one would cost a second move.
    let rested = situation
        .arrived
        .is_none_or(|arrived| situation.now - arrived >= policy.min_stay);
    let steady = |c: &&Candidate| {
        c.evidence.class == there && situation.now - c.evidence.since >= policy.hysteresis
    };
    match policy.best(better().filter(steady)) {
        Some(target) if rested => serve(target.channel, there, Reason::Better { here, there }),
        _ => stay(Reason::TooSoon { here, there }),
    }
}

/// Whether the serving channel is newly interfered, or shared with a class that the operator
/// never shares with. Neither waits for the minimum stay or the hysteresis.
fn must_leave(policy: &Policy, situation: &Situation, serving: Evidence) -> bool {
    let came_after_us = situation
        .arrived
        .is_none_or(|arrived| serving.since > arrived);
    let new = came_after_us && situation.now - serving.since < NEW_FOR.max(policy.min_stay);
    serving.class != Class::Clear && (new || policy.rank(serving.class).is_none())
}
