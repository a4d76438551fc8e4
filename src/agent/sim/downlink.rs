//! Our own cells' signal, as the sensing radio beside them hears it.

use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::time::Duration;

use rand::{RngExt, SeedableRng};

use super::air::{NOISE, mix, sample_at};
use super::cells::GAIN;
use super::ues::Ues;
use crate::radio::{Cell, CellId, Coexistence, Db, Frequency, Iq, Technology, Time, WINDOW_LEN};
use crate::synth::{Rng, lte};

/// Samples in one LTE frame of 10 ms.
const FRAME_LEN: usize = 10 * WINDOW_LEN;

/// A frame is made for each of this many loads, when first needed, and then played again.
const LOADS: usize = 16;

/// Beside Wi-Fi, these subframes are almost blank. Subframes 0 and 5 carry synchronisation.
const BLANK: [bool; 10] = [
    false, true, true, true, false, false, true, true, false, false,
];

pub(super) struct Downlink {
    /// At full load and the starting gain.
    snr: Db,
    /// The sensing radio has its own oscillator: this many cycles of offset in a frame.
    offset: i32,
    /// Where in a frame the clock starts.
    timing: u64,
    frames: BTreeMap<CellId, Frames>,
    rng: Rng,
}

/// One cell's frames, which hold for one mode and one bandwidth.
struct Frames {
    made_for: (Coexistence, Frequency),
    by_load: [Option<Vec<Iq>>; LOADS],
}

impl Downlink {
    pub fn new(snr: Db, rng: &mut Rng) -> Self {
        Self {
            snr,
            offset: rng.random_range(-20..=20),
            timing: rng.random_range(0..FRAME_LEN as u64),
            frames: BTreeMap::new(),
            rng: Rng::from_rng(rng),
        }
    }

    /// Adds `cell`'s signal from `start` on.
    pub fn add(&mut self, cell: &Cell, ues: &Ues, start: Time, window: &mut [Iq; WINDOW_LEN]) {
        let made_for = (cell.settings.coexistence, cell.settings.bandwidth);
        let fresh = || Frames {
            made_for,
            by_load: Default::default(),
        };
        let frames = self.frames.entry(cell.id).or_insert_with(fresh);
        if frames.made_for != made_for {
            *frames = fresh();
        }

        let level = NOISE + self.snr + (cell.settings.tx_gain - GAIN.start);
        let first = sample_at(start) + self.timing;
        let (mut number, mut offset) = (first / FRAME_LEN as u64, first as usize % FRAME_LEN);
        let mut rest = &mut window[..];
        while !rest.is_empty() {
            let step = (ues.load(cell.ues, number) * (LOADS - 1) as f32).round() as usize;
            let load = step as f32 / (LOADS - 1) as f32;
            let frame = frames.by_load[step]
                .get_or_insert_with(|| frame(cell, load, self.offset, &mut self.rng));
            rest = mix(rest, &frame[offset..], level);
            (number, offset) = (number + 1, 0);
        }
    }
}

fn frame(cell: &Cell, load: f32, offset: i32, rng: &mut Rng) -> Vec<Iq> {
    let Technology::Lte(pci) = cell.technology;
    let mut downlink = lte::Downlink::new(pci, cell.settings.bandwidth)
        .expect("the simulator offers LTE bandwidths");
    downlink.load = load;
    match cell.settings.coexistence {
        Coexistence::None => {}
        Coexistence::Wifi => downlink.blank = BLANK,
        Coexistence::Lte => downlink.prbs.end /= 2,
    }
    let mut samples = downlink.generate(Duration::ZERO, FRAME_LEN, rng);
    let step = num_complex::Complex64::cis(TAU * f64::from(offset) / FRAME_LEN as f64);
    let mut phase = num_complex::Complex64::ONE;
    for x in &mut samples {
        *x *= Iq::new(phase.re as f32, phase.im as f32);
        phase *= step;
    }
    samples
}
