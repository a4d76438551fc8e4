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

/// A cell of ours that was found and removed. The demodulator's grid is spent.
pub struct Removed {
    /// A sample at which one of its prefixes starts.
    pub start: usize,
    /// What the cell and its openings looked like.
    pub features: Vec<f32>,
}

/// Looks for the cell at each of the prefix's `timings`, and removes it from `signal` if it is there.
pub fn remove(
    signal: &mut [Iq],
    pci: Pci,
    timings: [Peak; 2],
    demodulator: &mut Demodulator,
) -> Option<Removed> {
    let lock = timings
        .into_iter()
        .find_map(|timing| Lock::acquire(signal, pci, timing, demodulator))?;
    demodulator.demodulate(signal, &lock.starts(), lock.offset);
    let pilots = Pilots::subtract(&mut demodulator.grid, &lock);
    let openings = Openings::measure(signal, &demodulator.grid, &lock, &pilots);
    // A neighbour that keeps time with us hides its prefixes in ours, but not its pilots.
    let neighbour = Observed::new(&demodulator.grid).any_cell(Some(pci));
    let load = cancel::suppress_data(&mut demodulator.grid, &lock, &openings);
    demodulator.modulate();
    cancel::rebuild(signal, &demodulator.grid, &lock);

    let width = lock.blocks as f32 / 100.0;
    let mut features = vec![width, pilots.ports as f32, load, neighbour / Match::CERTAIN];
    features.extend(openings.features());
    Some(Removed {
        start: lock.prefix_start(),
        features,
    })
}
