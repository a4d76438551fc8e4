//! LTE's UEs: SC-FDMA towards a cell, or towards each other on the sidelink.

use std::time::Duration;

use rand::RngExt;

use super::{Bandwidth, Duplex};
use crate::radio::{Db, Iq};
use crate::synth::Modulation;
use crate::synth::grid::{Carrier, Centre, Grid, PRB, SYMBOLS, comb, random_taper};
use crate::synth::random::{Draw, Rng};
use crate::synth::scheduler::{Demand, uplink_pilot};

/// The UEs of one LTE cell, heard together.
#[derive(Clone, Debug, PartialEq)]
pub struct Uplink {
    /// The cell's width.
    pub bandwidth: Bandwidth,
    /// FDD or TDD.
    pub duplex: Duplex,
    /// Whether subframes are laid out as on the vehicle sidelink: four pilot symbols, the last
    /// symbol empty, and no control channel at the band's edges (9.8).
    pub sidelink: bool,
    /// The mean share of the resource blocks that carries data, 0 to 1.
    pub load: f32,
    /// The share of subframes, 0 to 1, that are either full or empty.
    pub burstiness: f32,
    /// How far below the loudest a UE may be.
    pub power_spread: Db,
    /// Resource blocks at each edge that are kept for the control channel.
    pub control_prbs: usize,
    /// Whether every fifth subframe ends in a sounding signal.
    pub sounding: bool,
    /// The overlap of neighbouring symbols.
    pub taper: Duration,
}

impl Uplink {
    /// Any UEs that might be on the air.
    pub fn random(rng: &mut Rng) -> Self {
        let (bandwidth, sidelink) = (Bandwidth::random(rng), rng.chance(0.25));
        Self {
            bandwidth,
            duplex: if sidelink {
                Duplex::Fdd
            } else {
                Duplex::random(rng)
            },
            sidelink,
            load: rng.load().max(0.1),
            burstiness: rng.random(),
            power_spread: Db(rng.pick(&[0.0, 6.0, 20.0])),
            control_prbs: rng.random_range(0..=1 + bandwidth.prbs() / 33),
            sounding: rng.chance(0.3),
            taper: random_taper(rng),
        }
    }

    /// `len` samples from `start` after the beginning of frame 0.
    pub fn generate(&self, start: Duration, len: usize, rng: &mut Rng) -> Vec<Iq> {
        let carrier = Carrier {
            slots_per_ms: 1,
            prbs: self.bandwidth.prbs(),
            centre: Centre::Straddled,
            taper: self.taper,
        };
        carrier.render(start, len, |count, grid| {
            if self.duplex != Duplex::Fdd && self.duplex.downlink_symbols(count % 10, SYMBOLS) > 0 {
                return;
            }
            let sounding = self.sounding && !self.sidelink && count % 5 == 2;
            let symbols = SYMBOLS - usize::from(sounding || self.sidelink);
            let edge = if self.sidelink {
                0
            } else {
                self.control_prbs.min(carrier.prbs / 3)
            };
            self.data(grid, edge, symbols, rng);
            self.control(grid, edge, symbols, rng);
            if sounding {
                let elements = grid.blocks(symbols, &(edge..carrier.prbs - edge));
                let pilot = uplink_pilot(elements.len() / 2, rng);
                comb(elements, rng.random_range(0..2), 2, &pilot, Iq::ONE);
            }
        })
    }

    /// The PUSCH and its pilots (5.3, 5.5.2.1).
    fn data(&self, grid: &mut Grid, edge: usize, symbols: usize, rng: &mut Rng) {
        let Self {
            load,
            burstiness,
            power_spread,
            ..
        } = *self;
        let pilots: &[usize] = if self.sidelink {
            &[2, 5, 8, 11]
        } else {
            &[3, 10]
        };
        let demand = Demand {
            load,
            burstiness,
            power_spread,
        };
        for mut grant in demand.schedule(edge..self.bandwidth.prbs() - edge, rng) {
            grant.fit_transform();
            for symbol in 0..symbols {
                let elements = grid.blocks(symbol, &grant.prbs);
                if pilots.contains(&symbol) {
                    let pilot = uplink_pilot(elements.len(), rng);
                    comb(elements, 0, 1, &pilot, grant.amplitude.into());
                } else {
                    grant.modulation.fill_spread(elements, grant.amplitude, rng);
                }
            }
        }
    }

    /// The PUCCH: one block of modulated pilots, which changes edge between the slots (5.4).
    fn control(&self, grid: &mut Grid, edge: usize, symbols: usize, rng: &mut Rng) {
        for m in 0..2 * edge {
            if !rng.chance(0.4) {
                continue;
            }
            let mut values = [Iq::ZERO; SYMBOLS];
            Modulation::Qpsk.fill(&mut values, 1.0, rng);
            for (symbol, &value) in values[..symbols].iter().enumerate() {
                let low = (m + symbol / 7).is_multiple_of(2);
                let prb = if low {
                    m / 2
                } else {
                    self.bandwidth.prbs() - 1 - m / 2
                };
                comb(
                    grid.row(symbol),
                    PRB * prb,
                    1,
                    &uplink_pilot(PRB, rng),
                    value,
                );
            }
        }
    }
}
