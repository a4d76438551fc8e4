//! Our default policy: leave new interference at once, and make any other change without haste.

use std::time::Duration;

use super::{Candidate, FrequencyAction, Plan, Policy, Reason, Situation};
use crate::radio::Class;

/// It takes about this long to hear that a channel has cleared. One that is found clear this soon
/// after our own was interfered has been clear since before.
const HEARING_OUT: Duration = Duration::from_secs(2);

pub(super) fn plan(policy: &Policy, situation: &Situation) -> Plan {
    let Situation {
        now,
        node,
        current,
        arrived,
        candidates,
        ..
    } = *situation;
    let hold = |reason| Plan {
        settings: current,
        reason,
    };
    let serve = |channel, class, reason| Plan {
        settings: policy.settings(node, channel, class, current.coexistence),
        reason,
    };

    let Some(serving) = situation.serving else {
        return hold(Reason::Listening);
    };
    let here = serving.class;
    let stay = |reason| {
        // Room is made for a neighbour at once, and taken back only when it has stayed away.
        let plan = serve(current.channel, here, reason);
        let hasty = here == Class::Clear && now - serving.since < policy.hysteresis;
        if hasty && plan.settings != current {
            hold(Reason::JustCleared)
        } else {
            plan
        }
    };
    if policy.rule(here).frequency == FrequencyAction::Stay {
        return stay(Reason::RuleSaysStay { here });
    }
    // A ranking that forgets `clear` is no reason to leave a clear channel.
    if policy.rank(here) == Some(0) || (here == Class::Clear && policy.rank(here).is_none()) {
        return stay(Reason::NothingBetter { here });
    }

    let best = policy.best(candidates);
    if policy.should_wait(situation, best) {
        return hold(Reason::Surveying { here });
    }
    let Some(best) = best.filter(|best| policy.prefers(best.evidence.class, here)) else {
        return stay(Reason::NothingBetter { here });
    };
    let there = best.evidence.class;

    // Only the best class will do: settling for a steadier, worse one would cost a second move.
    let best_that = |fit: &dyn Fn(&Candidate) -> bool| {
        policy.best(
            candidates
                .iter()
                .filter(|c| c.evidence.class == there && fit(c)),
        )
    };
    let newly_interfered =
        here != Class::Clear && arrived.is_none_or(|arrived| serving.since > arrived);
    let escape = best_that(&|c| {
        policy.rank(here).is_none()
            || (newly_interfered && c.evidence.since <= serving.since + HEARING_OUT)
    });
    if let Some(target) = escape {
        return serve(target.channel, there, Reason::Interfered { here, there });
    }

    let rested = newly_interfered || arrived.is_none_or(|arrived| now - arrived >= policy.min_stay);
    match best_that(&|c| rested && now - c.evidence.since >= policy.hysteresis) {
        Some(target) => serve(target.channel, there, Reason::Better { here, there }),
        None => stay(Reason::TooSoon { here, there }),
    }
}
