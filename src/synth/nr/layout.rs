//! What both directions of an NR cell have in common.

use std::f32::consts::SQRT_2;
use std::ops::Range;
use std::time::Duration;

use rand::RngExt;

use crate::radio::{Frequency, Iq, Pci, nr};
use crate::synth::grid::{Carrier, Centre, Grid, PRB, SYMBOLS, comb, random_taper};
use crate::synth::random::{Draw, Rng};
use crate::synth::scheduler::Grant;

/// The subcarrier spacing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spacing {
    /// Slots of 1 ms, timed as LTE's subframes are.
    Khz15,
    /// Slots of 0.5 ms.
    Khz30,
}

/// A repeating run of downlink slots, one mixed slot, and uplink slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tdd {
    /// Slots before the mixed one.
    pub downlink_slots: usize,
    /// Downlink symbols at the start of the mixed slot.
    pub downlink_symbols: usize,
    /// Slots after the mixed one.
    pub uplink_slots: usize,
}

/// An NR carrier's grid and pilots.
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    /// The cell's identity, 0 to 1007, which scrambles the pilots.
    pub pci: Pci,
    /// The subcarrier spacing.
    pub spacing: Spacing,
    /// Its width in resource blocks: at most 111 at 15 kHz and 55 at 30 kHz, which fill the band
    /// as a part of a wider carrier does.
    pub prbs: usize,
    /// None for FDD.
    pub tdd: Option<Tdd>,
    /// The radio frequency, which sets each symbol's phase (5.4).
    pub carrier: Frequency,
    /// The symbols of a slot that hold the shared channel's pilots.
    pub dmrs_symbols: Vec<usize>,
    /// Whether data lies between those pilots. If not, they are 3 dB louder.
    pub data_between_pilots: bool,
    /// The overlap of neighbouring symbols.
    pub taper: Duration,
}

impl Layout {
    /// 20 MHz at 30 kHz in band n78, with the common pattern of 5 ms.
    pub fn new(pci: Pci) -> Self {
        Self {
            pci,
            spacing: Spacing::Khz30,
            prbs: 51,
            tdd: Some(Tdd {
                downlink_slots: 7,
                downlink_symbols: 6,
                uplink_slots: 2,
            }),
            carrier: Frequency::from_hz(3_489_420_000),
            dmrs_symbols: vec![2, 7, 11],
            data_between_pilots: false,
            taper: Duration::ZERO,
        }
    }

    /// Any carrier of 5 MHz or more.
    pub fn random(rng: &mut Rng) -> Self {
        // Widths are from TS 38.101-1, table 5.3.2-1.
        let (spacing, prbs, tdd_share) = if rng.chance(0.45) {
            (
                Spacing::Khz15,
                rng.pick(&[25, 52, 52, 79, 106, 106, 111]),
                0.2,
            )
        } else {
            (Spacing::Khz30, rng.pick(&[24, 38, 51, 51, 51, 55, 55]), 0.8)
        };
        let (downlink_slots, uplink_slots) = rng.pick(&[(3, 1), (7, 2), (6, 3), (2, 2), (5, 4)]);
        let tdd = Tdd {
            downlink_slots,
            downlink_symbols: rng.pick(&[6, 8, 10]),
            uplink_slots,
        };
        let dmrs_symbols: [&[usize]; 6] =
            [&[2], &[3], &[2, 11], &[2, 11], &[2, 7, 11], &[2, 5, 8, 11]];
        // Test equipment often leaves the phase compensation out, as a carrier of zero does.
        let carrier = 5000 * rng.random_range(120_000..1_200_000);
        Self {
            pci: Pci(rng.random_range(0..1008)),
            spacing,
            prbs,
            tdd: rng.chance(tdd_share).then_some(tdd),
            carrier: Frequency::from_hz(rng.pick(&[0, carrier, carrier])),
            dmrs_symbols: rng.pick(&dmrs_symbols).to_vec(),
            data_between_pilots: rng.chance(0.4),
            taper: random_taper(rng),
        }
    }

    /// The width of its subcarriers together.
    pub fn occupied(&self) -> Frequency {
        Frequency::from_hz((15_000 * self.slots_per_ms() * PRB * self.prbs) as u64)
    }

    pub(super) fn slots_per_ms(&self) -> usize {
        match self.spacing {
            Spacing::Khz15 => 1,
            Spacing::Khz30 => 2,
        }
    }

    pub(super) fn in_frame(&self, slot: usize) -> usize {
        slot % (10 * self.slots_per_ms())
    }

    /// How many symbols at the start of `slot` belong to the downlink.
    pub(super) fn downlink_symbols(&self, slot: usize) -> usize {
        let Some(tdd) = self.tdd else {
            return SYMBOLS;
        };
        match slot % (tdd.downlink_slots + 1 + tdd.uplink_slots) {
            place if place < tdd.downlink_slots => SYMBOLS,
            place if place == tdd.downlink_slots => tdd.downlink_symbols.min(SYMBOLS),
            _ => 0,
        }
    }

    pub(super) fn grid_carrier(&self) -> Carrier {
        Carrier {
            slots_per_ms: self.slots_per_ms(),
            prbs: self.prbs,
            centre: Centre::Compensated(self.carrier),
            taper: self.taper,
        }
    }

    /// Draws a shared channel without transform precoding, with pilots of type 1 (7.4.1.1).
    pub(super) fn shared_channel(
        &self,
        grid: &mut Grid,
        slot: usize,
        grants: &[Grant],
        symbols: Range<usize>,
        rng: &mut Rng,
    ) {
        for symbol in symbols {
            let pilots = (self.dmrs_symbols.contains(&symbol))
                .then(|| nr::dmrs(self.pci, self.in_frame(slot), symbol, PRB / 2 * self.prbs));
            for grant in grants {
                let elements = grid.blocks(symbol, &grant.prbs);
                if pilots.is_none() || self.data_between_pilots {
                    grant.modulation.fill(elements, grant.amplitude, rng);
                }
                if let Some(pilots) = &pilots {
                    let boost = if self.data_between_pilots {
                        1.0
                    } else {
                        SQRT_2
                    };
                    let own = &pilots[PRB / 2 * grant.prbs.start..];
                    comb(elements, 0, 2, own, Iq::from(boost * grant.amplitude));
                }
            }
        }
    }
}
