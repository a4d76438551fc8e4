//! Receiving LTE from one millisecond, without its synchronisation signals: the cyclic prefix gives
//! the symbols' timing, and the cell-specific reference signal (CRS) gives the rest.
//!
//! All of it runs at 19.2 MS/s, the highest rate under ours at which LTE's lengths are whole.

mod grid;
mod search;
mod signature;

pub use grid::{Demodulator, EARLY, Grid, symbol_starts};
pub use search::{Match, Observed, prepare};

use super::dsp::BLOCK;
use super::prefix::Symbol;

/// Samples in a millisecond.
pub const WINDOW_LEN: usize = 19_200;

/// Samples in a symbol without its prefix, and so subcarriers in a [`Grid`]'s row.
pub const FFT_LEN: usize = 1280;

/// Samples in a normal cyclic prefix. A slot's first is 10 longer.
pub const PREFIX_LEN: usize = 90;

/// Symbols in a slot, and in a frame.
pub const SLOT: usize = 7;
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
