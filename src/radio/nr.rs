//! NR's reference sequences. Clause numbers are those of TS 38.211.

use std::array;

use super::lte::{gold_qpsk, m_sequence};
use super::{Iq, Pci};

/// Subcarriers in a synchronisation signal: numbers 56 to 182 of the 240 in its block.
pub const SYNC_LEN: usize = 127;

/// The primary synchronisation signal (7.4.2.2).
pub fn pss(pci: Pci) -> [Iq; SYNC_LEN] {
    let x = m_sequence::<SYNC_LEN>(0b111_0110, &[0, 4]);
    array::from_fn(|n| x[(n + 43 * usize::from(pci.0 % 3)) % SYNC_LEN].into())
}

/// The secondary synchronisation signal (7.4.2.3).
pub fn sss(pci: Pci) -> [Iq; SYNC_LEN] {
    let (group, sector) = (usize::from(pci.0 / 3), usize::from(pci.0 % 3));
    let (m0, m1) = (15 * (group / 112) + 5 * sector, group % 112);
    let [x0, x1] = [[0, 4], [0, 1]].map(|taps| m_sequence::<SYNC_LEN>(1, &taps));
    array::from_fn(|n| (x0[(n + m0) % SYNC_LEN] * x1[(n + m1) % SYNC_LEN]).into())
}

/// The 144 pilots of the broadcast channel in synchronisation block `index`, 0 to 7 (7.4.1.4.1).
pub fn pbch_dmrs(pci: Pci, index: usize) -> Vec<Iq> {
    let (id, i) = (u32::from(pci.0), index as u32 + 1);
    gold_qpsk(((i * (id / 4 + 1)) << 11) + (i << 6) + id % 4, 144)
}

/// The first `len` demodulation pilots of the shared and control channels in `symbol` of the
/// frame's `slot`, scrambled by the cell's identity (7.4.1.1.1, 7.4.1.3.1, 6.4.1.1.1.1).
pub fn dmrs(pci: Pci, slot: usize, symbol: usize, len: usize) -> Vec<Iq> {
    gold_qpsk((seed(pci, slot, symbol) << 17) + 2 * u32::from(pci.0), len)
}

/// The first `len` values of the channel-state reference signal, likewise (7.4.1.5.2).
pub fn csi_rs(pci: Pci, slot: usize, symbol: usize, len: usize) -> Vec<Iq> {
    gold_qpsk((seed(pci, slot, symbol) << 10) + u32::from(pci.0), len)
}

fn seed(pci: Pci, slot: usize, symbol: usize) -> u32 {
    (14 * slot + symbol + 1) as u32 * (2 * u32::from(pci.0) + 1)
}
