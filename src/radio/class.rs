//! Who is on the air: in one window, and on a channel over time.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Time, UnknownWord, choose, chosen_by_name};

/// An idle Wi-Fi access point sends one beacon in this time (100 time units of 802.11).
pub const BEACON_PERIOD: Duration = Duration::from_micros(102_400);

/// What a channel holds besides our own cell.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase", try_from = "String")]
#[schemars(!try_from)]
pub enum Class {
    /// Nothing but noise.
    Clear,
    /// An LTE cell or its UEs.
    Lte,
    /// A 5G NR cell or its UEs.
    Nr,
    /// 802.11 with OFDM.
    Wifi,
    /// Another kind of signal, several kinds at once, or too unsure to say.
    Unknown,
}

impl Class {
    /// Every class, in the order of declaration.
    pub const ALL: [Self; 5] = [Self::Clear, Self::Lte, Self::Nr, Self::Wifi, Self::Unknown];

    /// The name in files, APIs and metrics.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Clear => "clear",
            Self::Lte => "lte",
            Self::Nr => "nr",
            Self::Wifi => "wifi",
            Self::Unknown => "unknown",
        }
    }

    /// Completes a sentence about a channel of this class: "5180 MHz …".
    pub const fn predicate(self) -> &'static str {
        match self {
            Self::Clear => "is clear",
            Self::Lte => "has LTE on it",
            Self::Nr => "has 5G NR on it",
            Self::Wifi => "has Wi-Fi on it",
            Self::Unknown => "has an unknown or mixed signal on it",
        }
    }
}

/// The name in a sentence.
impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Clear => "clear",
            Self::Lte => "LTE",
            Self::Nr => "5G NR",
            Self::Wifi => "Wi-Fi",
            Self::Unknown => "unknown",
        })
    }
}

impl FromStr for Class {
    type Err = UnknownWord;

    fn from_str(word: &str) -> Result<Self, UnknownWord> {
        choose(word, &Self::ALL)
    }
}

chosen_by_name!(Class: Self::ALL);

/// The classifier's answer for one window.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Verdict {
    /// The likeliest class, or [`Class::Unknown`] if the classifier abstained.
    pub class: Class,
    /// The probability of the likeliest class.
    pub confidence: f32,
    /// The entropy of the class probabilities, in nats (the paper's equation 1).
    pub entropy: f32,
    /// Whether the entropy reached the model's threshold (the paper's equation 2).
    pub abstained: bool,
}

/// What many recent windows say about one channel. A stale channel has none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Evidence {
    /// Who is there.
    pub class: Class,
    /// Since when the channel has had this class, on the xApp's clock. For its first class, that
    /// is when listening began.
    pub since: Time,
    /// The share of the time, 0 to 1, in which the channel is in use.
    pub busy: f32,
}
