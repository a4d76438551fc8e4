//! What a policy is shown, and what it answers.

use std::fmt;

use crate::radio::{Capabilities, Class, Evidence, Frequency, Settings, Time};

/// All that a policy knows about one node.
#[derive(Clone, Copy, Debug)]
pub struct Situation<'a> {
    /// The time on the xApp's clock.
    pub now: Time,
    /// What the node can do.
    pub node: &'a Capabilities,
    /// The serving cell's settings.
    pub current: Settings,
    /// When the cell came to this channel, if we saw it come.
    pub arrived: Option<Time>,
    /// What is on the serving channel besides us.
    pub serving: Option<Evidence>,
    /// The other channels that are allowed, within reach, and freshly known.
    pub candidates: &'a [Candidate],
    /// Some allowed channel has not been heard out yet, and soon will be.
    pub surveying: bool,
}

/// A channel that the cell could move to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Candidate {
    /// Its centre frequency.
    pub channel: Frequency,
    /// What is on it.
    pub evidence: Evidence,
}

/// The settings that the serving cell should have. Another channel means a handover.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plan {
    /// The settings to reach.
    pub settings: Settings,
    /// Why.
    pub reason: Reason,
}

/// Why a plan is what it is. `here` is the serving channel's class and `there` the target's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the fields are described above")]
pub enum Reason {
    /// There is no fresh evidence about the serving channel.
    Listening,
    /// A better channel may turn up once the survey is complete.
    Surveying { here: Class },
    /// No usable channel ranks higher.
    NothingBetter { here: Class },
    /// The serving channel has been clear for less than the hysteresis.
    JustCleared,
    /// The rule for this class says to stay.
    RuleSaysStay { here: Class },
    /// A better channel waits for the minimum stay or the hysteresis.
    TooSoon { here: Class, there: Class },
    /// The paper's algorithm leaves a shared channel only for a clear one.
    Coexisting { here: Class },
    /// The serving channel is interfered, and the target is better.
    Interfered { here: Class, there: Class },
    /// The target has been better for long enough.
    Better { here: Class, there: Class },
    /// The serving channel is not on the operator's list, or is restricted.
    NotAllowed { there: Class },
    /// The same, and no allowed channel can be moved to.
    NowhereAllowed,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Listening => write!(f, "our channel has not been heard out yet"),
            Self::Surveying { here } => {
                write!(
                    f,
                    "our channel {}, and the others are still being heard out",
                    here.predicate()
                )
            }
            Self::NothingBetter { here: Class::Clear } => write!(f, "our channel is clear"),
            Self::NothingBetter { here } => {
                write!(
                    f,
                    "our channel {}, and no usable channel ranks higher",
                    here.predicate()
                )
            }
            Self::JustCleared => write!(f, "our channel has only just cleared"),
            Self::RuleSaysStay { here } => {
                write!(
                    f,
                    "our channel {}, and the policy's rule for that is to stay",
                    here.predicate()
                )
            }
            Self::TooSoon { there, .. } => write!(
                f,
                "it is too soon, by the minimum stay or the hysteresis, to move to a channel that {}",
                there.predicate()
            ),
            Self::Coexisting { here } => {
                write!(
                    f,
                    "our channel {}, we coexist, and no channel is clear",
                    here.predicate()
                )
            }
            Self::Interfered { here, there } => {
                write!(
                    f,
                    "our channel {}, and the best other one {}",
                    here.predicate(),
                    there.predicate()
                )
            }
            Self::Better { here, there } => write!(
                f,
                "our channel {}, and the policy prefers one that {}",
                here.predicate(),
                there.predicate()
            ),
            Self::NotAllowed { there } => {
                write!(
                    f,
                    "the policy does not allow our channel, and the best allowed one {}",
                    there.predicate()
                )
            }
            Self::NowhereAllowed => {
                write!(
                    f,
                    "the policy does not allow our channel, but no allowed one is usable yet"
                )
            }
        }
    }
}
