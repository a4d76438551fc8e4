//! A symbol's pilots as bits that the channel does not change.
//!
//! Neighbouring pilots pass through nearly the same channel, so the step in phase from one to the
//! next is the transmitter's: one of four, or two bits. Comparing a symbol with a cell's sequence
//! then takes a few XORs and bit counts.

use std::array;
use std::sync::LazyLock;

use super::{FFT_LEN, PILOT_SYMBOLS, PILOTS, column};
use crate::radio::lte::{CRS_LEN, crs};
use crate::radio::{Iq, Pci};
use crate::spectrum::dsp::vectorised;

/// How many identities LTE has.
pub const PCIS: u16 = 504;

/// Symbols with pilots in a frame.
const PER_FRAME: usize = 20 * PILOT_SYMBOLS.len();

/// Steps in one piece of a signature.
const STEPS: usize = 8;
/// Pieces in a signature. The top 7 steps of a 20 MHz cell are left out.
pub const PIECES: usize = 24;

/// The step from the last pilot below the cell's empty centre to the first above it.
const ACROSS_CENTRE: usize = PILOTS / 2 - 1;

/// The steps between the pilots of one symbol, lowest first.
#[derive(Clone, Copy)]
pub struct Signature([u64; PIECES / 4]);

/// The bandwidths, in resource blocks, over which signatures are compared. A cell of another
/// width is found over the next narrower.
pub const WIDTHS: [usize; 3] = [6, 25, 100];

/// The bits that a cell of each of [`WIDTHS`] sends.
const MASKS: [Signature; 3] = [mask(WIDTHS[0]), mask(WIDTHS[1]), mask(WIDTHS[2])];

const fn mask(width: usize) -> Signature {
    let mut words = [0; PIECES / 4];
    let mut step = PILOTS / 2 - width;
    while step < ACROSS_CENTRE + width && step < PIECES * STEPS {
        words[step / 32] |= 3 << (2 * (step % 32));
        step += 1;
    }
    Signature(words)
}

impl Signature {
    #[inline(always)]
    fn from_pieces(piece: impl Fn(usize) -> u16) -> Self {
        let mut words = [0; PIECES / 4];
        for index in 0..PIECES {
            words[index / 4] |= u64::from(piece(index)) << (16 * (index % 4));
        }
        Self(words)
    }

    /// Eight steps that follow each other.
    #[inline(always)]
    fn piece(&self, index: usize) -> usize {
        usize::from((self.0[index / 4] >> (16 * (index % 4))) as u16)
    }

    /// How many bits there are within each of [`WIDTHS`].
    pub fn bits() -> [u32; 3] {
        Self([0; PIECES / 4]).differences(&Self([!0; PIECES / 4]))
    }

    /// How many bits differ within each of [`WIDTHS`].
    #[inline(always)]
    pub fn differences(&self, other: &Self) -> [u32; 3] {
        let mut counts = [0; 3];
        for (count, mask) in counts.iter_mut().zip(&MASKS) {
            for word in 0..PIECES / 4 {
                *count += ((self.0[word] ^ other.0[word]) & mask.0[word]).count_ones();
            }
        }
        counts
    }
}

/// The step from one pilot to another, Gray-coded.
#[inline(always)]
fn step(from: Iq, to: Iq) -> u16 {
    let turn = to * from.conj();
    u16::from(turn.re < turn.im) | u16::from(turn.re < -turn.im) << 1
}

/// The signature of a received symbol for each of `N` guesses at where its pilots lie: the first
/// guess is `lowest` columns from a centred cell's subcarrier 0, and each next is one higher.
pub fn read<const N: usize>(row: &[Iq; FFT_LEN], lowest: isize) -> [Signature; N] {
    // The piece that starts at every column, by doubling: 1, 2, 4 and then 8 steps.
    let mut pieces = [0; FFT_LEN];
    vectorised!({
        for ((piece, &from), &to) in pieces.iter_mut().zip(row).zip(&row[6..]) {
            *piece = step(from, to);
        }
        for steps in [1, 2, 4] {
            let halves = pieces;
            for (piece, upper) in pieces.iter_mut().zip(&halves[6 * steps..]) {
                *piece |= upper << (2 * steps);
            }
        }
    });
    array::from_fn(|guess| {
        let at = |pilot: usize| (column(6 * pilot) + guess).wrapping_add_signed(lowest);
        Signature::from_pieces(|index| {
            let piece = pieces[at(index * STEPS)];
            if index != ACROSS_CENTRE / STEPS {
                return piece;
            }
            let below = 2 * (ACROSS_CENTRE % STEPS);
            let (from, to) = (at(ACROSS_CENTRE), at(ACROSS_CENTRE + 1));
            piece & ((1 << below) - 1) | (step(row[from], row[to]) | pieces[to] << 2) << below
        })
    })
}

/// Every signature that a cell can send, and an index from any piece of one to the whole.
pub struct Catalogue {
    /// By identity, then in the order of sending.
    signatures: Vec<Signature>,
    /// For each place and value of a piece, the number of a signature that has it, if any does.
    /// Where several do, one wins; the others are found by their other pieces.
    by_piece: Vec<[u16; 1 << 16]>,
}

/// 4 MB that all threads share.
pub static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(Catalogue::new);

impl Catalogue {
    /// The number of no signature.
    pub const NONE: u16 = u16::MAX;

    fn new() -> Self {
        let signature = |number: usize| {
            let (pci, slot, symbol) = Self::origin(number);
            let pilots = &crs(pci, slot, symbol)[(CRS_LEN - PILOTS) / 2..];
            Signature::from_pieces(|index| {
                let pairs = pilots[index * STEPS..].windows(2).take(STEPS);
                pairs
                    .rev()
                    .fold(0, |bits, pair| bits << 2 | step(pair[0], pair[1]))
            })
        };
        let signatures: Vec<_> = (0..usize::from(PCIS) * PER_FRAME).map(signature).collect();
        let mut by_piece = vec![[Self::NONE; 1 << 16]; PIECES];
        for (place, numbers) in by_piece.iter_mut().enumerate() {
            for (number, signature) in (0..).zip(&signatures) {
                numbers[signature.piece(place)] = number;
            }
        }
        Self {
            signatures,
            by_piece,
        }
    }

    /// The cell, slot and symbol of the signature with this number.
    #[inline(always)]
    pub fn origin(number: usize) -> (Pci, usize, usize) {
        let pci = Pci((number / PER_FRAME) as u16);
        (pci, number % PER_FRAME / 2, PILOT_SYMBOLS[number % 2])
    }

    /// What a cell sends in one of the [`PILOT_SYMBOLS`] of a slot.
    #[inline(always)]
    pub fn sent(&self, pci: Pci, slot: usize, symbol: usize) -> &Signature {
        &self.signatures[usize::from(pci.0) * PER_FRAME + 2 * slot + usize::from(symbol != 0)]
    }

    /// The signature with this number.
    #[inline(always)]
    pub fn signature(&self, number: usize) -> &Signature {
        &self.signatures[number]
    }

    /// The number of a signature that shares the piece at `place` with this one, or [`Self::NONE`].
    #[inline(always)]
    pub fn with_piece(&self, signature: &Signature, place: usize) -> u16 {
        self.by_piece[place][signature.piece(place)]
    }
}
