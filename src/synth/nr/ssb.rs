//! The synchronisation signal block, which even an idle NR cell sends.

use rand::RngExt;

use super::Layout;
use crate::radio::{Db, Iq, nr};
use crate::synth::Modulation;
use crate::synth::grid::{Grid, PRB, comb};
use crate::synth::random::{Draw, Rng};

/// Subcarriers in a block.
const WIDTH: usize = 240;

/// The first subcarrier of the PSS and SSS within it.
const SYNC: usize = 56;

/// A cell's bursts of synchronisation blocks, placed as in cases A and C of TS 38.213, 4.1.
#[derive(Clone, Debug, PartialEq)]
pub struct Ssb {
    /// Milliseconds from one burst to the next.
    pub period_ms: usize,
    /// The carrier's subcarrier on which the 240 of a block begin.
    pub first_subcarrier: usize,
    /// The power of each block in a burst, up to eight, since each has its own beam.
    pub beams: Vec<Db>,
}

impl Ssb {
    /// One block every 20 ms, in the middle of the carrier.
    pub fn centred(layout: &Layout) -> Self {
        Self {
            period_ms: 20,
            first_subcarrier: (PRB * layout.prbs).saturating_sub(WIDTH) / 2,
            beams: vec![Db(0.0)],
        }
    }

    pub(super) fn random(layout: &Layout, rng: &mut Rng) -> Self {
        let mut beams = vec![rng.db(0.0..3.0)];
        beams.extend(
            (1..rng.pick(&[1, 1, 2, 4, 4 * layout.slots_per_ms()])).map(|_| rng.db(-15.0..3.0)),
        );
        Self {
            period_ms: rng.pick(&[5, 10, 10, 20, 20]),
            first_subcarrier: rng.random_range(0..=PRB * layout.prbs - WIDTH),
            beams,
        }
    }

    /// Draws the blocks of `slot` that fit into the carrier and its downlink symbols (7.4.3.1).
    pub(super) fn draw(&self, grid: &mut Grid, layout: &Layout, slot: usize, rng: &mut Rng) {
        let in_burst = slot % (self.period_ms * layout.slots_per_ms()).max(1);
        for (index, first) in [(2 * in_burst, 2), (2 * in_burst + 1, 8)] {
            if let Some(beam) = self.beams.get(index)
                && first + 4 <= layout.downlink_symbols(slot)
            {
                for (symbol, row) in (first..).zip(block(layout, index, rng)) {
                    comb(
                        grid.row(symbol),
                        self.first_subcarrier,
                        1,
                        &row,
                        beam.amplitude().into(),
                    );
                }
            }
        }
    }
}

fn block(layout: &Layout, index: usize, rng: &mut Rng) -> [[Iq; WIDTH]; 4] {
    let mut rows = [[Iq::ZERO; WIDTH]; 4];
    comb(&mut rows[0], SYNC, 1, &nr::pss(layout.pci), Iq::ONE);
    comb(&mut rows[2], SYNC, 1, &nr::sss(layout.pci), Iq::ONE);
    let pilots = nr::pbch_dmrs(layout.pci, index);
    let mut used = 0;
    for (symbol, part) in [(1, 0..WIDTH), (2, 0..48), (2, 192..WIDTH), (3, 0..WIDTH)] {
        let elements = &mut rows[symbol][part];
        Modulation::Qpsk.fill(elements, 1.0, rng);
        comb(
            elements,
            usize::from(layout.pci.0 % 4),
            4,
            &pilots[used..],
            Iq::ONE,
        );
        used += elements.len() / 4;
    }
    rows
}
