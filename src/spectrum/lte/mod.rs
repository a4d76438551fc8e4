//! Receiving LTE from one millisecond, without its synchronisation signals: the cyclic prefix gives
//! the symbols' timing, and the cell-specific reference signal (CRS) gives the rest.
//!
//! All of it runs at 19.2 MS/s, the highest rate under ours at which LTE's lengths are whole.

mod grid;
mod search;
mod signature;

pub use grid::{Demodulator, Grid, symbol_starts};
pub use search::{Match, Observed, prepare};

use super::dsp::BLOCK;
use super::prefix::Symbol;

/// Samples in a millisecond.
pub const WINDOW_LEN: usize = 19_200;

/// Samples in a symbol without its prefix, and so subcarriers in a [`Grid`]'s row.
pub const FFT_LEN: usize = 1280;

/// Samples in a normal cyclic prefix. A slot's first is 10 longer.
pub const PREFIX_LEN: usize = 90;

/// Symbols in a slot.
pub const SLOT: usize = 7;
/// Symbols in a frame.
pub const FRAME: usize = 20 * SLOT;

/// The symbols of a slot in which antenna ports 0 and 1 send the CRS.
pub const PILOT_SYMBOLS: [usize; 2] = [0, 4];

/// Pilots per port in such a symbol of a 20 MHz cell. A cell of `n` resource blocks sends the
/// middle `2 * n`.
pub const PILOTS: usize = 200;

/// A symbol with the normal prefix. NR at 15 kHz has the same.
pub const SYMBOL: Symbol = Symbol {
    prefix: PREFIX_LEN / BLOCK,
    period: WINDOW_LEN as f32 / (2 * SLOT * BLOCK) as f32,
};

/// The column of a [`Grid`] that holds a subcarrier, counted from a 20 MHz cell's lower edge.
pub const fn column(subcarrier: usize) -> usize {
    let half = 3 * PILOTS;
    // The centre subcarrier is empty, and not counted.
    FFT_LEN / 2 - half + subcarrier + (subcarrier >= half) as usize
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::radio::{self, Pci};
    use crate::spectrum::air::Air;
    use crate::spectrum::dsp::block_powers;
    use crate::spectrum::prefix::Correlation;
    use crate::synth::channel::Channel;
    use crate::synth::lte::{Bandwidth, Downlink};
    use crate::synth::{Hz, Rng, nr};

    /// The signatures of a window's symbols, and the part of the carrier offset that the prefix shows.
    fn observe(samples: &[radio::Iq]) -> (Observed, f32) {
        let (mut air, mut demodulator) = (Air::new(), Demodulator::new());
        air.load(samples).expect("it holds a signal");
        let correlation = Correlation::new(&air.signal, &block_powers(&air.signal), FFT_LEN);
        let [timing, _] = correlation.peaks(SYMBOL);
        demodulator.demodulate(&air.signal, &symbol_starts(timing), timing.offset);
        (Observed::new(&demodulator.grid), timing.offset)
    }

    #[test]
    fn a_cell_of_any_width_gives_its_identity_timing_and_carrier() {
        let rng = &mut Rng::seed_from_u64(1);
        for bandwidth in Bandwidth::ALL.repeat(4) {
            let (pci, symbol) = (Pci(rng.random_range(0..504)), rng.random_range(0..FRAME));
            let mut cell = Downlink::new(pci, bandwidth.width()).expect("both are LTE's");
            cell.load = rng.random();
            // Half-way through the symbol, so that the next is the first whole one.
            let start = Duration::from_secs_f64((symbol as f64 + 0.5) / 14e3);
            let mut samples = cell.generate(start, radio::WINDOW_LEN, rng);
            let carrier_offset = Hz(rng.random_range(-65e3..65e3));
            Channel {
                carrier_offset,
                ..Channel::default()
            }
            .apply(&mut samples);

            let (observed, fraction) = observe(&samples);
            let found = observed.find(pci).expect("the cell is there");
            assert_eq!((found.first, found.port), ((symbol + 1) % FRAME, 0));
            let hz = (found.offset as f64 + f64::from(fraction)) * 15e3;
            assert!((hz - carrier_offset.0).abs() < 500.0, "{hz} {cell:?}");
            assert!(observed.any_cell() > Match::CREDIBLE, "{cell:?}");
            assert!(observed.find(Pci((pci.0 + 6) % 504)).is_none());
        }
    }

    #[test]
    fn nr_with_the_same_symbols_is_no_lte_cell() {
        let mut cell = nr::Downlink::new(Pci(7));
        (cell.layout.spacing, cell.layout.prbs) = (nr::Spacing::Khz15, 106);
        (cell.layout.tdd, cell.load) = (None, 1.0);
        let samples = cell.generate(
            Duration::ZERO,
            radio::WINDOW_LEN,
            &mut Rng::seed_from_u64(1),
        );
        let (observed, _) = observe(&samples);
        assert!(observed.any_cell() < Match::CREDIBLE);
        assert!(observed.find(Pci(7)).is_none() && observed.find(Pci(504)).is_none());
    }
}
