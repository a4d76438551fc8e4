//! An LTE cell's settings.

use std::array;
use std::ops::Range;
use std::time::Duration;

use rand::RngExt;

use super::subframe::Subframe;
use super::{Bandwidth, Duplex};
use crate::radio::{Db, Frequency, Iq, Pci};
use crate::synth::grid::{Carrier, Centre, random_taper};
use crate::synth::random::{Draw, Rng};

/// An LTE cell's transmitter.
///
/// The power of a resource element is fixed, so that 20 MHz at full load has unit power.
#[derive(Clone, Debug, PartialEq)]
pub struct Downlink {
    /// Its identity, 0 to 503.
    pub pci: Pci,
    /// Its width.
    pub bandwidth: Bandwidth,
    /// The gain from each of its 1, 2 or 4 antenna ports to the listener.
    pub ports: Vec<Iq>,
    /// FDD or TDD.
    pub duplex: Duplex,
    /// Whether it uses the extended cyclic prefix throughout.
    pub extended_prefix: bool,
    /// The subframes that are set aside for multicast (MBSFN).
    pub mbsfn: [bool; 10],
    /// Symbols in the control region, 1 to 3. The narrowest cell takes one more.
    pub control_symbols: usize,
    /// The mean share of `prbs` that carries data, from 0 (idle) to 1.
    pub load: f32,
    /// The share of subframes, 0 to 1, that are either full or empty.
    pub burstiness: f32,
    /// The power of a data element relative to a pilot.
    pub data_power: Db,
    /// How far below that a UE's data may be.
    pub power_spread: Db,
    /// Almost blank subframes, which keep only pilots, synchronisation and system information.
    pub blank: [bool; 10],
    /// The resource blocks that data may use.
    pub prbs: Range<usize>,
    /// The overlap of neighbouring symbols. At zero, separately made frames join in any order.
    pub taper: Duration,
}

impl Downlink {
    /// An idle FDD cell with one port, like srsenb's; none if LTE lacks that identity or bandwidth.
    pub fn new(pci: Pci, bandwidth: Frequency) -> Option<Self> {
        let bandwidth = Bandwidth::new(bandwidth)?;
        (pci.0 < 504).then(|| Self::idle(pci, bandwidth))
    }

    pub(in crate::synth) fn idle(pci: Pci, bandwidth: Bandwidth) -> Self {
        Self {
            pci,
            bandwidth,
            ports: vec![Iq::ONE],
            duplex: Duplex::Fdd,
            extended_prefix: false,
            mbsfn: [false; 10],
            control_symbols: 1,
            load: 0.0,
            burstiness: 0.0,
            data_power: Db(0.0),
            power_spread: Db(0.0),
            blank: [false; 10],
            prbs: 0..bandwidth.prbs(),
            taper: Duration::ZERO,
        }
    }

    /// Any cell that might be on the air.
    pub fn random(rng: &mut Rng) -> Self {
        let (bandwidth, duplex) = (Bandwidth::random(rng), Duplex::random(rng));
        let (all, half) = (bandwidth.prbs(), bandwidth.prbs() / 2);
        let (first, end) = if rng.chance(0.1) {
            rng.pick(&[(0, half), (half, all)])
        } else {
            (0, all)
        };
        let multicast: &[usize] = match duplex {
            _ if rng.chance(0.93) => &[],
            Duplex::Fdd => &[1, 2, 3, 6, 7, 8],
            Duplex::Tdd { .. } => &[3, 4, 7, 8, 9],
        };
        let blanking = if rng.chance(0.1) { 0.4 } else { 0.0 };
        let other_ports = rng.pick(&[0, 0, 1, 1, 1, 3]);
        let mut ports = vec![Iq::ONE];
        ports.extend((0..other_ports).map(|_| rng.phasor() * rng.db(-10.0..4.0).amplitude()));
        Self {
            pci: Pci(rng.random_range(0..504)),
            bandwidth,
            ports,
            duplex,
            extended_prefix: rng.chance(0.04),
            mbsfn: array::from_fn(|subframe| multicast.contains(&subframe) && rng.chance(0.7)),
            control_symbols: rng.random_range(1..=3),
            load: rng.load(),
            burstiness: rng.random(),
            // P-A of TS 36.213, 5.2.
            data_power: Db(rng.pick(&[-6.0, -4.77, -3.0, -3.0, -1.77, 0.0, 0.0, 0.0, 1.0, 3.0])),
            power_spread: Db(rng.pick(&[0.0, 0.0, 3.0, 6.0])),
            blank: array::from_fn(|_| rng.chance(blanking)),
            prbs: first..end,
            taper: random_taper(rng),
        }
    }

    /// `len` samples from `start` after the beginning of frame 0.
    pub fn generate(&self, start: Duration, len: usize, rng: &mut Rng) -> Vec<Iq> {
        let carrier = Carrier {
            slots_per_ms: 1,
            prbs: self.bandwidth.prbs(),
            centre: Centre::Empty,
            taper: self.taper,
        };
        carrier.render(start, len, |count, grid| {
            Subframe::new(self, count).draw(grid, rng)
        })
    }
}
