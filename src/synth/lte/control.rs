//! The control region that opens a downlink subframe: PCFICH, PHICH and PDCCH.

use std::array;

use rand::RngExt;

use super::Downlink;
use crate::radio::Iq;
use crate::synth::Modulation;
use crate::synth::grid::{Grid, PRB};
use crate::synth::random::{Draw, Rng};

/// Resource-element groups in a control channel element.
const CCE: usize = 9;

/// The order in which the sub-block interleaver reads its columns (TS 36.212, table 5.1.4-2).
const COLUMNS: [usize; 32] = [
    1, 17, 9, 25, 5, 21, 13, 29, 3, 19, 11, 27, 7, 23, 15, 31, 0, 16, 8, 24, 4, 20, 12, 28, 2, 18,
    10, 26, 6, 22, 14, 30,
];

/// Four resource elements, spread over six subcarriers where pilots lie between them (6.2.4).
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Group {
    first: usize,
    symbol: usize,
    width: usize,
}

pub(super) struct Region<'a> {
    pub cell: &'a Downlink,
    pub symbols: usize,
}

impl Region<'_> {
    /// Draws the region as full as `load`, with at least one message if data is `scheduled`.
    pub fn draw(&self, grid: &mut Grid, load: f32, scheduled: bool, rng: &mut Rng) {
        let (prbs, id) = (self.cell.bandwidth.prbs(), usize::from(self.cell.pci.0));
        let mut free: Vec<Group> = self.groups(0).collect();

        // The PCFICH is always there (6.7.4).
        let mut used: Vec<Group> = (0..4)
            .map(|i| free[(id + i * prbs / 2) % (2 * prbs)])
            .collect();
        free.retain(|group| !used.contains(group));

        // The PHICH has its place even when it has nothing to acknowledge (6.9.3, with Ng = 1).
        let phich: Vec<[Group; 3]> = (0..prbs.div_ceil(8))
            .map(|m| array::from_fn(|i| free[(id + m + i * free.len() / 3) % free.len()]))
            .collect();
        free.retain(|group| !phich.as_flattened().contains(group));
        used.extend(phich.iter().filter(|_| rng.chance(load)).flatten());

        // The PDCCH takes what is left, interleaved and shifted by the cell's identity (6.8.5).
        free.extend((1..self.symbols).flat_map(|symbol| self.groups(symbol)));
        free.sort_unstable();
        let aggregation = CCE * rng.pick(&[1, 2, 4, 4, 8]);
        let candidates = free.len().div_ceil(aggregation);
        let mut sent: Vec<bool> = (0..candidates).map(|_| rng.chance(load)).collect();
        sent[rng.random_range(0..(free.len() / aggregation).max(1))] |= scheduled;
        let mut order = interleaved(free.len());
        order.rotate_left(id % free.len());
        let carried = free
            .iter()
            .zip(order)
            .filter(|(_, quadruplet)| sent[quadruplet / aggregation]);
        used.extend(carried.map(|(group, _)| group));

        for Group {
            first,
            symbol,
            width,
        } in used
        {
            let elements = &mut grid.row(symbol)[first..first + width];
            Modulation::Qpsk.fill(elements, 1.0, rng);
            if width == 6 {
                elements[id % 3] = Iq::ZERO;
                elements[id % 3 + 3] = Iq::ZERO;
            }
        }
    }

    fn groups(&self, symbol: usize) -> impl Iterator<Item = Group> {
        let has_pilots = match symbol {
            0 => true,
            1 => self.cell.ports.len() > 2,
            2 => false,
            _ => self.cell.extended_prefix,
        };
        let width = if has_pilots { 6 } else { 4 };
        (0..PRB * self.cell.bandwidth.prbs())
            .step_by(width)
            .map(move |first| Group {
                first,
                symbol,
                width,
            })
    }
}

/// The numbers below `len`, written into rows after padding and read out by [`COLUMNS`].
fn interleaved(len: usize) -> Vec<usize> {
    let padded = len.next_multiple_of(COLUMNS.len());
    let column = |&first| (first..padded).step_by(COLUMNS.len());
    COLUMNS
        .iter()
        .flat_map(column)
        .filter_map(|place| place.checked_sub(padded - len))
        .collect()
}
