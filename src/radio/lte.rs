//! LTE's reference sequences. Clause numbers are those of TS 36.211.

use std::array;
use std::f32::consts::{FRAC_1_SQRT_2, PI};

use super::{Iq, Pci};

/// Pilots in one symbol of the widest cell that the standard provides for, 110 resource blocks.
pub const CRS_LEN: usize = 220;

/// Subcarriers in a synchronisation signal, half on each side of the empty centre one.
pub const SYNC_LEN: usize = 62;

/// The first `len` bits of the Gold sequence of 7.2, which NR uses too.
pub fn gold(c_init: u32, len: usize) -> Vec<bool> {
    // The furthest tap is 3 bits into registers of 31, so up to 28 new bits follow at once.
    const STEP: usize = 25;
    const SKIPPED: usize = 1600;
    let shift_in = |x: u32, new: u32| x >> STEP | (new & ((1 << STEP) - 1)) << (31 - STEP);

    let (mut x1, mut x2) = (1, c_init & 0x7fff_ffff);
    let mut bits = Vec::with_capacity(len + STEP);
    for first in (0..SKIPPED + len).step_by(STEP) {
        if first >= SKIPPED {
            bits.extend((0..STEP).map(|bit| (x1 ^ x2) >> bit & 1 == 1));
        }
        x1 = shift_in(x1, x1 ^ x1 >> 3);
        x2 = shift_in(x2, x2 ^ x2 >> 1 ^ x2 >> 2 ^ x2 >> 3);
    }
    bits.truncate(len);
    bits
}

/// The Gold sequence as `len` QPSK symbols of unit power: the form of most reference signals.
pub fn gold_qpsk(c_init: u32, len: usize) -> Vec<Iq> {
    let level = |bit| if bit { -FRAC_1_SQRT_2 } else { FRAC_1_SQRT_2 };
    gold(c_init, 2 * len)
        .chunks_exact(2)
        .map(|pair| Iq::new(level(pair[0]), level(pair[1])))
        .collect()
}

/// The cell-specific reference signal of `symbol` (0 to 6) in `slot` (0 to 19), with the normal
/// cyclic prefix (6.10.1.1).
///
/// A cell of `n` resource blocks sends the middle `2 * n` values, on every sixth subcarrier from
/// [`crs_shift`].
pub fn crs(pci: Pci, slot: usize, symbol: usize) -> [Iq; CRS_LEN] {
    crs_sequence(pci, slot, symbol, 1)
}

/// As [`crs`], with the extended cyclic prefix.
pub fn crs_extended(pci: Pci, slot: usize, symbol: usize) -> [Iq; CRS_LEN] {
    crs_sequence(pci, slot, symbol, 0)
}

fn crs_sequence(pci: Pci, slot: usize, symbol: usize, n_cp: u32) -> [Iq; CRS_LEN] {
    let id = u32::from(pci.0);
    let time = (7 * (slot + 1) + symbol + 1) as u32;
    let sequence = gold_qpsk(((time * (2 * id + 1)) << 10) + 2 * id + n_cp, CRS_LEN);
    array::from_fn(|m| sequence[m])
}

/// The lowest subcarrier, 0 to 5, of an antenna port's reference signal (6.10.1.2).
///
/// Ports 0 and 1 send it in symbols 0 and 4 of a slot (0 and 3 with the extended cyclic prefix),
/// ports 2 and 3 in symbol 1. Subcarriers count from the cell's lower edge and skip the centre one.
pub fn crs_shift(pci: Pci, port: usize, slot: usize, symbol: usize) -> usize {
    let stagger = if port < 2 {
        usize::from(symbol != 0)
    } else {
        slot
    };
    (3 * (port + stagger) + usize::from(pci.0)) % 6
}

/// Element `n` of the Zadoff-Chu sequence with this root and odd length.
pub fn zadoff_chu(root: usize, len: usize, n: usize) -> Iq {
    Iq::cis(-PI * (root * n * (n + 1) % (2 * len)) as f32 / len as f32)
}

/// The primary synchronisation signal, lowest subcarrier first (6.11.1.1).
pub fn pss(pci: Pci) -> [Iq; SYNC_LEN] {
    let root = [25, 29, 34][usize::from(pci.0 % 3)];
    array::from_fn(|n| zadoff_chu(root, 63, n + n / 31))
}

/// The secondary synchronisation signal of the half frame that holds `subframe`, lowest subcarrier
/// first (6.11.2.1).
pub fn sss(pci: Pci, subframe: usize) -> [Iq; SYNC_LEN] {
    let (group, sector) = (usize::from(pci.0 / 3), usize::from(pci.0 % 3));
    let q = (group + (group / 30) * (group / 30 + 1) / 2) / 30;
    let m = group + q * (q + 1) / 2;
    let (m0, m1) = (m % 31, (m % 31 + m / 31 + 1) % 31);
    let (even, odd) = if subframe < 5 { (m0, m1) } else { (m1, m0) };

    let [s, c, z] =
        [&[0, 2][..], &[0, 3], &[0, 1, 2, 4]].map(|taps| m_sequence::<31>(0b10000, taps));
    array::from_fn(|i| {
        let at = |sequence: &[f32; 31], shift: usize| sequence[(i / 2 + shift) % 31];
        Iq::from(match i % 2 {
            0 => at(&s, even) * at(&c, sector),
            _ => at(&s, odd) * at(&c, sector + 3) * at(&z, even % 8),
        })
    })
}

/// A maximum-length sequence as +1 and -1. Bit `i` of `start` is its `i`th bit, and each later bit
/// is the sum of the register's bits at `taps`.
pub(super) fn m_sequence<const LEN: usize>(start: u32, taps: &[u32]) -> [f32; LEN] {
    let mut register = start;
    array::from_fn(|_| {
        let value = 1.0 - 2.0 * (register & 1) as f32;
        let feedback = taps.iter().fold(0, |sum, tap| sum ^ register >> tap) & 1;
        register = register >> 1 | feedback << LEN.ilog2();
        value
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gold_follows_the_recursion_bit_by_bit() {
        for c_init in [0, 1, 0x1234_5678, 0x7fff_ffff] {
            let mut x1: Vec<bool> = (0..31).map(|i| i == 0).collect();
            let mut x2: Vec<bool> = (0..31).map(|i| c_init >> i & 1 == 1).collect();
            for n in 0..2000 {
                x1.push(x1[n + 3] ^ x1[n]);
                x2.push(x2[n + 3] ^ x2[n + 2] ^ x2[n + 1] ^ x2[n]);
            }
            let expected: Vec<bool> = (1600..2003).map(|n| x1[n] ^ x2[n]).collect();
            assert_eq!(gold(c_init, 403), expected);
        }
    }

    #[test]
    fn ports_take_turns_on_two_combs() {
        let shift = |port, slot, symbol| crs_shift(Pci(7), port, slot, symbol);
        assert_eq!([shift(0, 0, 0), shift(0, 0, 4)], [1, 4]);
        assert_eq!([shift(1, 1, 0), shift(1, 1, 4)], [4, 1]);
        assert_eq!([shift(2, 0, 1), shift(2, 1, 1)], [1, 4]);
        assert_eq!([shift(3, 0, 1), shift(3, 1, 1)], [4, 1]);
    }

    #[test]
    fn every_cell_and_half_frame_has_its_own_sss() {
        let signs = |pci, subframe| sss(Pci(pci), subframe).map(|value| value.re > 0.0);
        let all: std::collections::HashSet<_> = (0..504)
            .flat_map(|pci| [signs(pci, 0), signs(pci, 5)])
            .collect();
        assert_eq!(all.len(), 1008);
    }
}
