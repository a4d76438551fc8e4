//! Takes our own LTE cell out of a window, so that what is left can be classified as any other.
//!
//! Our pilots are known, and are subtracted. Our data is not, so each resource block is turned
//! down by as much as our data stands over everything else in it. An idle cell then all but
//! vanishes. A full one leaves two openings that do not depend on its load: the error on its
//! pilots, and the difference between each cyclic prefix and the stretch that it copies.

mod cancel;
mod lock;
mod openings;
mod pilots;

use super::lte::{Demodulator, Match, Observed};
use super::prefix::Peak;
use crate::radio::{Iq, Pci};
use lock::Lock;
use openings::Openings;
use pilots::Pilots;

/// How many features describe a cell that was removed.
pub const FEATURE_COUNT: usize = openings::FEATURE_COUNT + 4;

/// Looks for the cell at each of the prefix's `timings`. If it is there, removes it from `signal`
/// and returns the features of the cell and its openings.
pub fn remove(
    signal: &mut [Iq],
    pci: Pci,
    timings: [Peak; 2],
    demodulator: &mut Demodulator,
) -> Option<Vec<f32>> {
    let lock = timings
        .into_iter()
        .find_map(|timing| Lock::acquire(signal, pci, timing, demodulator))?;
    demodulator.demodulate(signal, &lock.starts(), lock.offset);
    let pilots = Pilots::subtract(&mut demodulator.grid, &lock);
    let openings = Openings::measure(signal, &demodulator.grid, &lock, &pilots);
    // A neighbour that keeps time with us hides its prefixes in ours, but not its pilots.
    let with_pilots = |row: usize| lock.symbols[row].has_pilots();
    let neighbour = Observed::of_rows(&demodulator.grid, with_pilots).any_cell();
    let load = cancel::suppress_data(&mut demodulator.grid, &lock, &openings);
    demodulator.modulate();
    cancel::rebuild(signal, &demodulator.grid, &lock, &openings);

    let width = lock.blocks as f32 / 100.0;
    let mut features = vec![width, pilots.ports as f32, load, neighbour / Match::CERTAIN];
    features.extend(openings.features());
    Some(features)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::radio::{Db, WINDOW_LEN};
    use crate::spectrum::air::Air;
    use crate::spectrum::dsp::block_powers;
    use crate::spectrum::lte;
    use crate::spectrum::prefix::Correlation;
    use crate::synth::channel::Channel;
    use crate::synth::lte::{Bandwidth, Downlink};
    use crate::synth::{Hz, Rng};

    #[test]
    fn our_cell_goes_down_by_20_db_at_any_width_load_and_port_count() {
        let rng = &mut Rng::seed_from_u64(1);
        let (mut air, mut demodulator) = (Air::new(), Demodulator::new());
        let (weak, strong) = (Iq::new(0.0, 0.4), Iq::ONE);
        for bandwidth in Bandwidth::ALL {
            for ports in [&[strong][..], &[strong, weak], &[weak, strong]] {
                let pci = Pci(rng.random_range(0..504));
                let mut cell = Downlink::new(pci, bandwidth.width()).expect("both are LTE's");
                (cell.load, cell.ports) = (rng.random(), ports.to_vec());
                let start = Duration::from_nanos(rng.random_range(0..10_000_000));
                let mut samples = cell.generate(start, WINDOW_LEN, rng);
                let carrier_offset = Hz(rng.random_range(-50e3..50e3));
                Channel {
                    carrier_offset,
                    ..Channel::default()
                }
                .apply(&mut samples);

                air.load(&samples).expect("it holds a signal");
                let powers = block_powers(&air.signal);
                let timings =
                    Correlation::new(&air.signal, &powers, lte::FFT_LEN).peaks(lte::SYMBOL);
                let features = remove(&mut air.signal, pci, timings, &mut demodulator);
                let described = &features.expect("the cell is there")[..2];
                assert_eq!(
                    described,
                    [bandwidth.prbs() as f32 / 100.0, ports.len() as f32]
                );
                let left = Db::from_power(air.refresh());
                assert!(left < Db(-20.0), "{left} of {cell:?}");
            }
        }
    }
}
