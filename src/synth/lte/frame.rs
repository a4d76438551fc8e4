//! The widths of an LTE carrier, and the ways to divide its frame.

use rand::RngExt;

use crate::radio::Frequency;
use crate::synth::random::{Draw, Rng};

/// One of LTE's six channel bandwidths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bandwidth {
    khz: u64,
    prbs: usize,
}

impl Bandwidth {
    /// From 1.4 to 20 MHz.
    pub const ALL: [Self; 6] = [
        Self {
            khz: 1_400,
            prbs: 6,
        },
        Self {
            khz: 3_000,
            prbs: 15,
        },
        Self {
            khz: 5_000,
            prbs: 25,
        },
        Self {
            khz: 10_000,
            prbs: 50,
        },
        Self {
            khz: 15_000,
            prbs: 75,
        },
        Self::WIDEST,
    ];

    /// 20 MHz.
    pub const WIDEST: Self = Self {
        khz: 20_000,
        prbs: 100,
    };

    /// The bandwidth of this width, if LTE has one.
    pub fn new(width: Frequency) -> Option<Self> {
        Self::ALL.into_iter().find(|known| known.width() == width)
    }

    /// Its width with the guard bands.
    pub const fn width(self) -> Frequency {
        Frequency::from_hz(self.khz * 1000)
    }

    /// Its resource blocks, of 180 kHz each.
    pub const fn prbs(self) -> usize {
        self.prbs
    }

    pub(super) fn random(rng: &mut Rng) -> Self {
        Self::ALL[rng.pick(&[0, 1, 2, 3, 3, 3, 4, 5, 5, 5, 5])]
    }
}

/// How the two directions share the air.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Duplex {
    /// Each has its own carrier.
    Fdd,
    /// They take turns (4.2).
    Tdd {
        /// The uplink-downlink configuration, 0 to 6.
        configuration: usize,
        /// Downlink symbols in a special subframe, 3 to 12.
        special_symbols: usize,
    },
}

impl Duplex {
    pub(super) fn random(rng: &mut Rng) -> Self {
        let tdd = Self::Tdd {
            configuration: rng.random_range(0..7),
            special_symbols: rng.pick(&[3, 6, 9, 10, 10, 11, 12]),
        };
        rng.pick(&[Self::Fdd, Self::Fdd, tdd])
    }

    /// How many of the `symbols` of `subframe` belong to the downlink.
    pub(super) fn downlink_symbols(self, subframe: usize, symbols: usize) -> usize {
        const TABLE_4_2_2: [&[u8; 10]; 7] = [
            b"DSUUUDSUUU",
            b"DSUUDDSUUD",
            b"DSUDDDSUDD",
            b"DSUUUDDDDD",
            b"DSUUDDDDDD",
            b"DSUDDDDDDD",
            b"DSUUUDSUUD",
        ];
        let Self::Tdd {
            configuration,
            special_symbols,
        } = self
        else {
            return symbols;
        };
        match TABLE_4_2_2[configuration][subframe] {
            b'D' => symbols,
            b'S' => special_symbols.min(symbols - 2),
            _ => 0,
        }
    }
}
