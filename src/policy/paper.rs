//! Algorithm 2 of the ChARM paper (Baldesi, Restuccia and Melodia, 2022), line for line.
//!
//! Algorithm 1, which hands over if the frequency differs and then sets the rest, is what
//! `control` does with any plan.

use super::{Plan, Policy, Reason, Rule, Situation};
use crate::radio::{Class, Coexistence};

pub(super) fn plan(policy: &Policy, situation: &Situation) -> Plan {
    let current = situation.current;
    // Every return of Algorithm 2 has the standard gain and bandwidth.
    let answer = |channel, mode, reason| Plan {
        settings: policy.within(situation.node, channel, mode, Rule::default()),
        reason,
    };
    let line_16 = |reason| answer(current.channel, current.coexistence, reason);

    let Some(serving) = situation.serving else {
        return line_16(Reason::Listening);
    };
    let here = serving.class;

    // Lines 2 and 3.
    let curr_class = as_the_paper_hears(here);
    if !matches!(curr_class, Class::Wifi | Class::Unknown) {
        return line_16(Reason::NothingBetter { here });
    }

    // Line 4 ranges over every channel, so it needs them all, and ours is one. A tie keeps ours.
    let other = policy.best(situation.candidates);
    if policy.should_wait(situation, other) {
        return line_16(Reason::Surveying { here });
    }
    let (freq, class, reason) = match other {
        Some(other) if policy.prefers(other.evidence.class, curr_class) => {
            let there = other.evidence.class;
            (other.channel, there, Reason::Interfered { here, there })
        }
        _ if policy.rank(curr_class).is_some() => {
            (current.channel, curr_class, Reason::NothingBetter { here })
        }
        _ => return line_16(Reason::NothingBetter { here }),
    };

    // Lines 5 to 15. The best class is not Unknown here, since Unknown has no rank.
    let coexisting = current.coexistence != Coexistence::None;
    match class {
        Class::Clear => answer(freq, Coexistence::None, reason),
        _ if coexisting => line_16(Reason::Coexisting { here }),
        Class::Lte => answer(freq, Coexistence::Lte, reason),
        _ => answer(freq, Coexistence::Wifi, reason),
    }
}

/// We ask what is on the serving channel besides us. The paper's classifier hears its own cell
/// as LTE, and a second cell on top of it as Unknown.
fn as_the_paper_hears(besides_us: Class) -> Class {
    match besides_us {
        Class::Clear => Class::Lte,
        Class::Wifi => Class::Wifi,
        Class::Lte | Class::Nr | Class::Unknown => Class::Unknown,
    }
}
