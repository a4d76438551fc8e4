//! The frame formats, as lists of fields.

use std::ops::RangeInclusive;

use crate::synth::random::{Draw, Rng};

/// A generation of the standard, with its options.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// 802.11a and g, and every beacon and acknowledgement.
    Legacy,
    /// 802.11n.
    Ht {
        /// A guard interval of 0.4 µs in place of 0.8 µs.
        short_guard: bool,
    },
    /// 802.11ac.
    Vht {
        /// A guard interval of 0.4 µs in place of 0.8 µs.
        short_guard: bool,
        /// The data fills the band, as in one 20 MHz part of a wider channel.
        bonded: bool,
    },
    /// 802.11ax.
    He {
        /// The guard interval in samples: 16, 32 or 64.
        guard: u8,
        /// The data takes only one resource unit of 106 tones, as with OFDMA.
        half_band: bool,
    },
}

/// A part of the preamble.
#[derive(Clone, Copy)]
pub(super) enum Field {
    LegacyShort,
    LegacyLong,
    /// A signal field in BPSK.
    Signal,
    /// A signal field on the imaginary axis, by which receivers tell the formats apart.
    RotatedSignal,
    HtShort,
    HtLong,
    HeShort,
    HeLong,
}

/// The shape of a data symbol.
pub(super) struct Numerology {
    /// Samples without the guard interval: 64 or 256.
    pub body: usize,
    pub guard: usize,
    pub tones: RangeInclusive<i32>,
    /// Tones nearer to the centre than this are empty.
    pub gap: i32,
    pub pilots: &'static [i32],
}

impl Numerology {
    pub const LEGACY: Self = Self {
        body: 64,
        guard: 16,
        tones: -26..=26,
        gap: 1,
        pilots: &[-21, -7, 7, 21],
    };

    pub fn samples(&self) -> usize {
        self.body + self.guard
    }
}

impl Format {
    pub(super) fn random(rng: &mut Rng) -> Self {
        let short_guard = rng.chance(0.4);
        let vht = Self::Vht {
            short_guard,
            bonded: rng.chance(0.4),
        };
        let he = Self::He {
            guard: rng.pick(&[16, 16, 32, 64]),
            half_band: rng.chance(0.2),
        };
        rng.pick(&[Self::Legacy, Self::Ht { short_guard }, vht, he])
    }

    /// The fields before the data, for one spatial stream (17.3.2, 19.3.2, 21.3.2, 27.3.4).
    pub(super) fn preamble(self) -> impl Iterator<Item = Field> {
        use Field::*;
        let own: &[Field] = match self {
            Self::Legacy => &[],
            Self::Ht { .. } => &[RotatedSignal, RotatedSignal, HtShort, HtLong],
            Self::Vht { .. } => &[Signal, RotatedSignal, HtShort, HtLong, Signal],
            Self::He { .. } => &[Signal, Signal, Signal, HeShort, HeLong],
        };
        [LegacyShort, LegacyLong, Signal].iter().chain(own).copied()
    }

    pub(super) fn numerology(self) -> Numerology {
        let ht = |short_guard| Numerology {
            guard: if short_guard { 8 } else { 16 },
            tones: -28..=28,
            ..Numerology::LEGACY
        };
        match self {
            Self::Legacy => Numerology::LEGACY,
            Self::Ht { short_guard }
            | Self::Vht {
                short_guard,
                bonded: false,
            } => ht(short_guard),
            // The second quarter of 80 MHz, whose centre gap is at this band's upper edge.
            Self::Vht {
                short_guard,
                bonded: true,
            } => Numerology {
                tones: -32..=30,
                gap: 0,
                pilots: &[-7, 21],
                ..ht(short_guard)
            },
            Self::He { guard, half_band } => Numerology {
                body: 256,
                guard: guard.into(),
                tones: -122..=if half_band { -17 } else { 122 },
                gap: 2,
                pilots: &[-116, -90, -48, -22, 22, 48, 90, 116],
            },
        }
    }

    /// The length of one of its fields, in samples.
    pub(super) fn field_len(self, field: Field) -> usize {
        match field {
            Field::LegacyShort | Field::LegacyLong => 160,
            Field::HeLong => self.numerology().samples(),
            _ => 80,
        }
    }
}
