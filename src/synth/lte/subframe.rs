//! Draws one downlink subframe. Each channel is drawn over those that must make room for it.

use std::ops::Range;

use super::control::Region;
use super::{Downlink, Duplex};
use crate::radio::Iq;
use crate::radio::lte::{self, CRS_LEN, SYNC_LEN};
use crate::synth::Modulation;
use crate::synth::grid::{Grid, comb};
use crate::synth::random::{Draw, Rng};
use crate::synth::scheduler::{Demand, Grant};

/// The broadcast channel and the synchronisation signals take the middle six resource blocks.
const CENTRE: usize = 72;

pub(super) struct Subframe<'a> {
    cell: &'a Downlink,
    /// Subframes since frame 0.
    count: usize,
    /// Its number in the frame.
    number: usize,
    per_slot: usize,
    /// How many of its symbols are the downlink's.
    symbols: usize,
}

impl<'a> Subframe<'a> {
    pub fn new(cell: &'a Downlink, count: usize) -> Self {
        let per_slot = if cell.extended_prefix { 6 } else { 7 };
        let symbols = cell.duplex.downlink_symbols(count % 10, 2 * per_slot);
        Self {
            cell,
            count,
            number: count % 10,
            per_slot,
            symbols,
        }
    }

    pub fn draw(&self, grid: &mut Grid, rng: &mut Rng) {
        let cell = self.cell;
        if self.symbols == 0 {
            return;
        }
        if cell.extended_prefix {
            grid.extended_from = 0;
        }
        let whole = self.symbols == 2 * self.per_slot;
        let multicast = cell.mbsfn[self.number] && whole;
        let longest = if whole && !multicast { 4 } else { 2 };
        let control = longest.min(cell.control_symbols + usize::from(cell.bandwidth.prbs() <= 10));
        let load = if cell.blank[self.number] {
            0.0
        } else {
            cell.load
        };

        let grants = if multicast {
            Vec::new()
        } else {
            self.grants(load, rng)
        };
        let region = Region {
            cell,
            symbols: control,
        };
        region.draw(grid, load, !grants.is_empty(), rng);
        if multicast {
            self.multicast(grid, load, rng);
        } else {
            self.data(grid, &grants, control..self.symbols, rng);
            self.broadcast(grid, rng);
            self.synchronisation(grid);
        }
        self.pilots(grid, if multicast { control } else { self.symbols });
    }

    fn grants(&self, load: f32, rng: &mut Rng) -> Vec<Grant> {
        let Downlink {
            burstiness,
            power_spread,
            bandwidth,
            ref prbs,
            ..
        } = *self.cell;
        // The shortest special subframe carries no data (TS 36.213, 7.1.7).
        if self.symbols <= 3 {
            return Vec::new();
        }
        let end = prbs.end.min(bandwidth.prbs());
        let prbs = prbs.start.min(end)..end;
        let mut grants = Demand {
            load,
            burstiness,
            power_spread,
        }
        .schedule(prbs.clone(), rng);
        // SIB1 goes out every 20 ms, and the other system information more rarely.
        if self.count % 20 == 5 || self.count % 160 == 19 {
            grants.push(Grant::broadcast(prbs, 4));
        }
        grants
    }

    /// The shared channel. With several ports the listener hears two layers on top of each other.
    fn data(&self, grid: &mut Grid, grants: &[Grant], symbols: Range<usize>, rng: &mut Rng) {
        let layers = &self.cell.ports[..self.cell.ports.len().min(2)];
        let level = self.cell.data_power.amplitude();
        let mut layer = Vec::new();
        for grant in grants {
            for symbol in symbols.clone() {
                let elements = grid.blocks(symbol, &grant.prbs);
                elements.fill(Iq::ZERO);
                layer.resize(elements.len(), Iq::ZERO);
                for port in layers {
                    grant
                        .modulation
                        .fill(&mut layer, level * grant.amplitude, rng);
                    elements
                        .iter_mut()
                        .zip(&layer)
                        .for_each(|(sum, x)| *sum += x * port);
                }
            }
        }
    }

    /// After two ordinary symbols come ten with the extended prefix, or silence (6.5, 6.10.2).
    fn multicast(&self, grid: &mut Grid, load: f32, rng: &mut Rng) {
        grid.extended_from = grid.extended_from.min(2);
        if !rng.chance(load) {
            return;
        }
        let modulation = Modulation::random(rng);
        let mut pilots = vec![Iq::ZERO; grid.row(0).len() / 2];
        for symbol in 2..12 {
            modulation.fill(grid.row(symbol), 1.0, rng);
            if symbol % 4 == 2 {
                Modulation::Qpsk.fill(&mut pilots, 1.0, rng);
                comb(
                    grid.row(symbol),
                    usize::from(symbol == 6),
                    2,
                    &pilots,
                    Iq::ONE,
                );
            }
        }
    }

    /// The PBCH, which leaves room for the pilots of four ports however many there are (6.6.4).
    fn broadcast(&self, grid: &mut Grid, rng: &mut Rng) {
        if self.number != 0 {
            return;
        }
        for symbol in 0..4 {
            let elements = centre(grid, self.per_slot + symbol);
            Modulation::Qpsk.fill(elements, 1.0, rng);
            if symbol < 2 || symbol == self.per_slot - 3 {
                comb(
                    elements,
                    usize::from(self.cell.pci.0 % 3),
                    3,
                    &[Iq::ZERO; CENTRE / 3],
                    Iq::ONE,
                );
            }
        }
    }

    /// The PSS and SSS (6.11).
    fn synchronisation(&self, grid: &mut Grid) {
        let (pci, last) = (self.cell.pci, self.per_slot - 1);
        let mut put = |symbol, sequence: [Iq; SYNC_LEN]| {
            let elements = centre(grid, symbol);
            elements.fill(Iq::ZERO);
            comb(
                elements,
                (CENTRE - SYNC_LEN) / 2,
                1,
                &sequence,
                self.cell.ports[0],
            );
        };
        match (self.cell.duplex, self.number % 5) {
            (Duplex::Fdd, 0) => {
                put(last - 1, lte::sss(pci, self.number));
                put(last, lte::pss(pci));
            }
            (Duplex::Tdd { .. }, 0) => put(self.per_slot + last, lte::sss(pci, self.number)),
            (Duplex::Tdd { .. }, 1) => put(2, lte::pss(pci)),
            _ => {}
        }
    }

    /// The cell-specific reference signal in the first `symbols` (6.10.1).
    fn pilots(&self, grid: &mut Grid, symbols: usize) {
        let cell = self.cell;
        let crs = if cell.extended_prefix {
            lte::crs_extended
        } else {
            lte::crs
        };
        for row in 0..symbols {
            let (slot, symbol) = (2 * self.number + row / self.per_slot, row % self.per_slot);
            let ports = match symbol {
                1 if cell.ports.len() > 2 => 2..4,
                _ if symbol == 0 || symbol == self.per_slot - 3 => 0..2,
                _ => continue,
            };
            let sequence = crs(cell.pci, slot, symbol);
            let pilots = &sequence[CRS_LEN / 2 - cell.bandwidth.prbs()..];
            for (port, &gain) in ports.clone().zip(&cell.ports[ports.start..]) {
                comb(
                    grid.row(row),
                    lte::crs_shift(cell.pci, port, slot, symbol),
                    6,
                    pilots,
                    gain,
                );
            }
        }
    }
}

fn centre(grid: &mut Grid, symbol: usize) -> &mut [Iq] {
    let row = grid.row(symbol);
    let first = (row.len() - CENTRE) / 2;
    &mut row[first..first + CENTRE]
}
