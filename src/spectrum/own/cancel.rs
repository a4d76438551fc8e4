//! Turns our data down, and puts the window back together without it.

use std::ops::Range;

use super::lock::{Lock, Symbol};
use super::openings::Openings;
use crate::radio::Iq;
use crate::spectrum::dsp::ratio;
use crate::spectrum::lte::{FFT_LEN, Grid, SLOT};

/// A transmitter's own errors are about this far below it, so nothing weaker is sought.
const OWN_ERRORS: f32 = 6e-4;

/// Our data is turned down to no less than this amplitude relative to everything else, so that a
/// short burst which misses every opening can still be found by its preamble.
const LEAST: f32 = 0.3;

/// Scales each resource block by the share of its power that is not ours (a Wiener filter).
/// Returns the mean share that is ours, which is about the cell's load.
///
/// Our data fills a block for a whole slot, so it is no stronger than the block's quietest symbol.
/// A burst on top of it therefore stays.
pub fn suppress_data(grid: &mut Grid, lock: &Lock, openings: &Openings) -> f32 {
    let slots = runs(&lock.symbols, shares_data);
    let singles = runs(&lock.symbols, |_, _| false);
    let mut ours = 0.0;
    for block in 0..lock.blocks {
        // The middle six carry the synchronisation signals and the broadcast channel.
        let is_middle = (2 * block + 1).abs_diff(lock.blocks) <= 6;
        for rows in if is_middle { &singles } else { &slots } {
            let powers = rows.clone().map(|row| openings.tiles[[row, block]]);
            // The least of a few noisy powers is about two thirds of their mean.
            let steady = 1.5 * powers.fold(f32::INFINITY, f32::min);
            for row in rows.clone() {
                let others = openings.by_block[block].max(openings.by_symbol[row]);
                let others = others.max(OWN_ERRORS * openings.own);
                // What lies within twice the others' power may be theirs by chance.
                let share = ratio(others, others.max(steady - others));
                let gain = share.max(LEAST * share.sqrt());
                grid[row][lock.block(block)]
                    .iter_mut()
                    .for_each(|x| *x *= gain);
                ours += 1.0 - share;
            }
        }
    }
    ours / openings.tiles.len() as f32
}

/// Whether a resource block that carries data in one symbol does so in the next.
///
/// The control region may take a subframe's first three symbols, and ports 2 and 3 send their
/// pilots in the second symbol of a slot whether there is data or not.
fn shares_data(symbol: &Symbol, next: &Symbol) -> bool {
    let place = |symbol: &Symbol| symbol.index % (2 * SLOT);
    [3..SLOT, SLOT + 2..2 * SLOT]
        .iter()
        .any(|data| data.contains(&place(symbol)) && data.contains(&place(next)))
}

/// The rows of each run of symbols that belong together.
fn runs(symbols: &[Symbol], together: fn(&Symbol, &Symbol) -> bool) -> Vec<Range<usize>> {
    let mut end = 0;
    let rows = |run: &[Symbol]| {
        end += run.len();
        end - run.len()..end
    };
    symbols.chunk_by(together).map(rows).collect()
}

/// Replaces the signal by `bodies`, each symbol's samples without our cell.
///
/// The symbols that the window cuts become zero, and so does each gap between two bodies where we
/// send on either side. Any prefix that is found afterwards is then someone else's.
pub fn rebuild(signal: &mut [Iq], bodies: &Grid, lock: &Lock, openings: &Openings) {
    let (mut done, mut was_silent) = (0, false);
    for (row, (symbol, body)) in lock.symbols.iter().zip(bodies).enumerate() {
        let silent = !symbol.has_pilots() && openings.holds_only_others(row);
        if !(was_silent && silent) {
            signal[done..symbol.start].fill(Iq::ZERO);
        }
        (done, was_silent) = (symbol.start + FFT_LEN, silent);
        signal[symbol.start..done].copy_from_slice(body);
    }
    signal[done..].fill(Iq::ZERO);
}
