//! NR's UEs.

use std::f32::consts::SQRT_2;
use std::time::Duration;

use rand::RngExt;

use super::Layout;
use crate::radio::{Db, Iq};
use crate::synth::grid::{Grid, PRB, SYMBOLS, comb};
use crate::synth::random::{Draw, Rng};
use crate::synth::scheduler::{Demand, Grant, uplink_pilot};

/// The UEs of one NR cell, heard together.
#[derive(Clone, Debug, PartialEq)]
pub struct Uplink {
    /// The cell's grid and pilots.
    pub layout: Layout,
    /// Whether data is spread by a DFT, as in LTE's uplink (6.3.1.4).
    pub transform_precoding: bool,
    /// Whether the outermost resource blocks are kept for the control channel.
    pub control: bool,
    /// The mean share of the resource blocks that carries data, 0 to 1.
    pub load: f32,
    /// The share of slots, 0 to 1, that are either full or empty.
    pub burstiness: f32,
    /// How far below the loudest a UE may be.
    pub power_spread: Db,
}

impl Uplink {
    /// Any UEs that might be on the air.
    pub fn random(rng: &mut Rng) -> Self {
        Self {
            layout: Layout::random(rng),
            transform_precoding: rng.chance(0.4),
            control: rng.chance(0.6),
            load: rng.load().max(0.1),
            burstiness: rng.random(),
            power_spread: Db(rng.pick(&[0.0, 6.0, 20.0])),
        }
    }

    /// `len` samples from `start` after the beginning of frame 0.
    pub fn generate(&self, start: Duration, len: usize, rng: &mut Rng) -> Vec<Iq> {
        let Self {
            ref layout,
            load,
            burstiness,
            power_spread,
            ..
        } = *self;
        let demand = Demand {
            load,
            burstiness,
            power_spread,
        };
        let edge = usize::from(self.control);
        layout.grid_carrier().render(start, len, |slot, grid| {
            if layout.tdd.is_some() && layout.downlink_symbols(slot) > 0 {
                return;
            }
            let grants = demand.schedule(edge..layout.prbs - edge, rng);
            if self.transform_precoding {
                grants
                    .into_iter()
                    .for_each(|grant| self.precoded(grid, grant, rng));
            } else {
                layout.shared_channel(grid, slot, &grants, 0..SYMBOLS, rng);
            }
            // The PUCCH is short at the slot's end, or long with a hop between the edges (6.3.2).
            if self.control && rng.chance(0.5) {
                for symbol in rng.pick(&[0, SYMBOLS - 2])..SYMBOLS {
                    let prb = if symbol < SYMBOLS / 2 {
                        0
                    } else {
                        layout.prbs - 1
                    };
                    comb(
                        grid.row(symbol),
                        PRB * prb,
                        1,
                        &uplink_pilot(PRB, rng),
                        rng.phasor(),
                    );
                }
            }
        })
    }

    fn precoded(&self, grid: &mut Grid, mut grant: Grant, rng: &mut Rng) {
        grant.fit_transform();
        let pilot = uplink_pilot(PRB / 2 * grant.prbs.len(), rng);
        for symbol in 0..SYMBOLS {
            let elements = grid.blocks(symbol, &grant.prbs);
            if self.layout.dmrs_symbols.contains(&symbol) {
                comb(elements, 0, 2, &pilot, Iq::from(SQRT_2 * grant.amplitude));
            } else {
                grant.modulation.fill_spread(elements, grant.amplitude, rng);
            }
        }
    }
}
