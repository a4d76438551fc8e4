//! What the controller tells the operator. Each notice prints as one sentence.

use std::fmt;
use std::time::Duration;

use tracing::Level;

use crate::e2::Cause;
use crate::policy::{Candidate, DryRun, Plan, Restriction};
use crate::radio::{Class, Coexistence, Command, Frequency, Settings, Time};

/// News about one node.
#[derive(Clone, Debug, PartialEq)]
pub enum Notice {
    /// The node has reported its cells, and is controlled from now on.
    Joined {
        /// Its serving cell's settings.
        serving: Settings,
        /// The number of UEs on that cell.
        ues: u16,
    },
    /// The node is gone.
    Left,
    /// Decisions are from now on only recorded, for this reason; or, without one, carried out.
    Mode(Option<DryRun>),
    /// A channel that the node offers will not be used.
    Barred(Frequency, Restriction),
    /// The policy lists channels that the node does not have.
    NotOffered {
        /// Those channels.
        listed: Vec<Frequency>,
        /// The ones that it has.
        offered: Vec<Frequency>,
    },
    /// A channel's class has changed.
    Heard {
        /// The channel.
        channel: Frequency,
        /// Its class, or `None` if the evidence is stale or will not settle.
        class: Option<Class>,
        /// Whether it is the serving channel.
        serving: bool,
    },
    /// The plan, or the reason for it, has changed.
    Decided(Decision),
    /// This channel turned bad as soon as the cell came, and is avoided for this long.
    Bounced(Frequency, Duration),
    /// The move to this channel was given up before any UE was told.
    CalledOff(Frequency),
    /// The UEs are seen on the new channel.
    HandedOver(Handover),
    /// Every UE is on the serving cell again, after a [`Fault::Stranded`].
    Regrouped,
    /// Something went wrong.
    Fault(Fault),
}

/// A plan, with all that went into it.
#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    /// The serving cell's settings at the time.
    pub from: Settings,
    /// What the policy wants, and why.
    pub plan: Plan,
    /// The channels that it could choose from.
    pub candidates: Vec<Candidate>,
    /// The channels that it was not offered, and why.
    pub passed_over: Vec<(Candidate, Obstacle)>,
    /// Whether the plan is only recorded.
    pub dry_run: bool,
}

/// What keeps an allowed channel from being a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each has its message")]
pub enum Obstacle {
    #[error("the last move there went badly")]
    Avoided,
    #[error("the node has no idle cell that can go there")]
    NoCell,
}

/// A handover that took place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Handover {
    /// When it was decided, and its first control sent.
    pub ordered: Time,
    /// How long it took from then until the node showed the UEs on the new cell.
    pub took: Duration,
    /// The channel that was left.
    pub from: Frequency,
    /// The new cell's settings, as the node reports them.
    pub to: Settings,
    /// The number of UEs on the new cell.
    pub ues: u16,
    /// The number that are still on the old one.
    pub behind: u16,
}

/// Something that the operator should look into.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each has its message")]
pub enum Fault {
    #[error(
        "it offers no E2SM-CHARM function, so it cannot sense or be moved: run `charm agent` beside it"
    )]
    NoServiceModel,
    #[error("its E2SM-CHARM function cannot be used: {0}")]
    BadServiceModel(String),
    #[error("it has no sensing radio, so nothing will be heard on its channels")]
    NoRadio,
    #[error("it refused our subscription ({0}); asking again")]
    SubscriptionRefused(Cause),
    #[error("it refused subscription action {0} ({1}), and will not send those reports")]
    ActionRefused(u8, Cause),
    #[error("it did not answer our {0} in time; subscribing again")]
    Unanswered(&'static str),
    #[error("its reports have stopped; subscribing again")]
    Silent,
    #[error("a message could not be read or written: {0}")]
    BadMessage(String),
    #[error("it reports no serving cell, so there is nothing to move")]
    NoServingCell,
    #[error("its sensing radio did not listen on {0}: {1}")]
    Sensing(Frequency, String),
    #[error("it did not {command}: {why}; trying again in {retry:?}")]
    Control {
        command: Command,
        why: String,
        retry: Duration,
    },
    #[error(
        "the handover to {to} is rolled back, and that channel is avoided for {avoid:?}: it did not {command}: {why}"
    )]
    RolledBack {
        to: Frequency,
        command: Command,
        why: String,
        avoid: Duration,
    },
    #[error(
        "a handover left {ues} UE(s) behind ({why}); both cells stay up, and it is tried again"
    )]
    Stranded { ues: u16, why: String },
}

impl Notice {
    /// How much attention it needs.
    pub fn level(&self) -> Level {
        match self {
            Self::Fault(Fault::Stranded { .. }) => Level::ERROR,
            Self::Fault(_)
            | Self::Left
            | Self::Mode(_)
            | Self::Barred(..)
            | Self::NotOffered { .. }
            | Self::Bounced(..)
            | Self::Heard { class: None, .. } => Level::WARN,
            _ => Level::INFO,
        }
    }
}

impl From<Fault> for Notice {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

/// Completes a sentence about a channel that may have no class.
pub(super) fn predicate(class: Option<Class>) -> &'static str {
    class.map_or("has no fresh evidence", Class::predicate)
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Joined { serving, ues } => {
                write!(
                    f,
                    "The cell is connected over E2, and serves {ues} UE(s) on {}.",
                    serving.channel
                )
            }
            Self::Left => write!(f, "The node is disconnected."),
            Self::Mode(Some(why)) => write!(f, "Dry run: {why}."),
            Self::Mode(None) => write!(f, "The dry run is over: decisions are carried out."),
            Self::Barred(channel, why) => write!(f, "{channel} will not be used: it is {why}."),
            Self::NotOffered { listed, offered } => {
                write!(
                    f,
                    "The policy allows {listed:?}, which the node does not have. It has {offered:?}."
                )
            }
            Self::Heard {
                channel,
                class,
                serving,
            } => {
                let ours = if *serving { ", our channel," } else { "" };
                write!(f, "{channel}{ours} {}.", predicate(*class))
            }
            Self::Decided(decision) => decision.fmt(f),
            Self::Bounced(channel, avoid) => write!(
                f,
                "{channel} turned bad as soon as we came, and is avoided for {avoid:?}. If every channel does, \
                 our own cell is being taken for a stranger: check the PCI that the node reports."
            ),
            Self::CalledOff(channel) => {
                write!(
                    f,
                    "The move to {channel} is called off: on a last look, the policy no longer wants it."
                )
            }
            Self::HandedOver(Handover {
                took,
                to,
                ues,
                behind,
                ..
            }) => {
                let done = if *behind == 0 { "done" } else { "partly done" };
                write!(
                    f,
                    "Handover {done} in {} ms: {ues} UE(s) on {}.",
                    took.as_millis(),
                    to.channel
                )
            }
            Self::Regrouped => write!(f, "Every UE is on the serving cell again."),
            Self::Fault(fault) => write!(f, "Trouble with the node: {fault}."),
        }
    }
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (from, to) = (self.from, self.plan.settings);
        f.write_str(if self.dry_run {
            "Dry run, would "
        } else {
            "Decision: "
        })?;
        if to.channel == from.channel {
            write!(f, "stay on {}", to.channel)?;
        } else {
            write!(f, "move from {} to {}", from.channel, to.channel)?;
        }
        if to.coexistence != Coexistence::None || from.coexistence != Coexistence::None {
            write!(f, " with {}", to.coexistence)?;
        }
        if to.tx_gain != from.tx_gain {
            write!(f, ", gain {}", to.tx_gain)?;
        }
        if to.bandwidth != from.bandwidth {
            write!(f, ", bandwidth {}", to.bandwidth)?;
        }
        write!(f, ", because {}.", self.plan.reason)?;
        self.passed_over
            .iter()
            .try_for_each(|(Candidate { channel, evidence }, obstacle)| {
                write!(
                    f,
                    " {channel} {}, but {obstacle}.",
                    evidence.class.predicate()
                )
            })
    }
}
