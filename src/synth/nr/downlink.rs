//! An NR cell's transmitter.

use std::time::Duration;

use rand::RngExt;

use super::{Layout, Ssb};
use crate::radio::{Db, Iq, Pci, nr};
use crate::synth::Modulation;
use crate::synth::grid::{Grid, PRB, comb};
use crate::synth::random::{Draw, Rng};
use crate::synth::scheduler::{Demand, Grant};

/// An NR cell's transmitter. Unlike LTE's, it is silent most of the time when idle.
#[derive(Clone, Debug, PartialEq)]
pub struct Downlink {
    /// Its grid and pilots.
    pub layout: Layout,
    /// Its synchronisation blocks.
    pub ssb: Ssb,
    /// Symbols in the control resource set, 1 to 3.
    pub control_symbols: usize,
    /// Whether it sends a tracking reference signal every 20 ms.
    pub tracking: bool,
    /// The mean share of the resource blocks that carries data, from 0 (idle) to 1.
    pub load: f32,
    /// The share of slots, 0 to 1, that are either full or empty.
    pub burstiness: f32,
    /// How far below the loudest a UE's beam may be.
    pub power_spread: Db,
}

impl Downlink {
    /// An idle cell laid out as [`Layout::new`] says.
    pub fn new(pci: Pci) -> Self {
        let layout = Layout::new(pci);
        Self {
            ssb: Ssb::centred(&layout),
            layout,
            control_symbols: 2,
            tracking: true,
            load: 0.0,
            burstiness: 0.0,
            power_spread: Db(0.0),
        }
    }

    /// Any cell that might be on the air.
    pub fn random(rng: &mut Rng) -> Self {
        let layout = Layout::random(rng);
        Self {
            ssb: Ssb::random(&layout, rng),
            control_symbols: rng.random_range(1..=layout.dmrs_symbols[0]),
            layout,
            tracking: rng.chance(0.7),
            load: rng.load(),
            burstiness: rng.random(),
            power_spread: Db(rng.pick(&[0.0, 0.0, 3.0, 12.0])),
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
        layout.grid_carrier().render(start, len, |slot, grid| {
            let symbols = layout.downlink_symbols(slot);
            if symbols <= self.control_symbols {
                return;
            }
            let in_20_ms = slot % (20 * layout.slots_per_ms());
            let mut grants = demand.schedule(0..layout.prbs, rng);
            // SIB1, in a slot that is downlink in every pattern.
            if in_20_ms == 1 && grants.is_empty() {
                let first = self.ssb.first_subcarrier / PRB;
                grants.push(Grant::broadcast(
                    first.min(layout.prbs)..layout.prbs,
                    rng.random_range(6..=24),
                ));
            }
            if !grants.is_empty() {
                self.control(grid, slot, rng);
                layout.shared_channel(grid, slot, &grants, self.control_symbols..symbols, rng);
            }
            if self.tracking && matches!(in_20_ms, 10 | 11) {
                self.track(grid, slot, symbols);
            }
            self.ssb.draw(grid, layout, slot, rng);
        })
    }

    /// The PDCCH, in bundles of six resource blocks with a pilot on every fourth subcarrier (7.4.1.3).
    fn control(&self, grid: &mut Grid, slot: usize, rng: &mut Rng) {
        let layout = &self.layout;
        let bundles = (layout.prbs / 6).max(1);
        let (first, count) = (rng.random_range(0..bundles), rng.pick(&[1, 2, 4]));
        let used: Vec<_> = (0..bundles)
            .filter(|bundle| (first..first + count).contains(bundle) || rng.chance(self.load / 2.0))
            .map(|bundle| 6 * bundle..layout.prbs.min(6 * bundle + 6))
            .collect();
        for symbol in 0..self.control_symbols {
            let pilots = nr::dmrs(layout.pci, layout.in_frame(slot), symbol, 3 * layout.prbs);
            for prbs in &used {
                let elements = grid.blocks(symbol, prbs);
                Modulation::Qpsk.fill(elements, 1.0, rng);
                comb(elements, 1, 4, &pilots[3 * prbs.start..], Iq::ONE);
            }
        }
    }

    /// The tracking reference signal: a comb in two symbols of two slots (TS 38.214, 5.1.6.1.1).
    fn track(&self, grid: &mut Grid, slot: usize, symbols: usize) {
        let layout = &self.layout;
        for symbol in [4, 8].into_iter().filter(|&symbol| symbol < symbols) {
            let pilots = nr::csi_rs(layout.pci, layout.in_frame(slot), symbol, 3 * layout.prbs);
            comb(
                grid.row(symbol),
                usize::from(layout.pci.0 % 4),
                4,
                &pilots,
                Iq::ONE,
            );
        }
    }
}
