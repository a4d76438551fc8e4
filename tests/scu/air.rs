//! Windows as a plain receiver hears them: white noise, a DC offset and 16 bits.

use std::time::Duration;

use charm::radio::{Db, Frequency, Iq, Pci, Technology, WINDOW_LEN};
use charm::spectrum::{Classifier, Model};
use charm::synth::channel::Channel;
use charm::synth::{self, Hz, Rng, lte};
use rand::RngExt;

pub const PCI: Pci = Pci(1);
pub const OURS: Option<Technology> = Some(Technology::Lte(PCI));

pub fn classifier() -> Classifier {
    Classifier::new(Model::shipped())
}

/// A 20 MHz cell with one port.
pub fn cell(pci: Pci, load: f32) -> lte::Downlink {
    let idle = lte::Downlink::new(pci, Frequency::from_mhz(20)).unwrap();
    lte::Downlink { load, ..idle }
}

/// One window of a cell at any timing and within 20 kHz of our carrier, of unit power while it is on.
pub fn window_of(cell: &lte::Downlink, rng: &mut Rng) -> Vec<Iq> {
    let start = Duration::from_nanos(rng.random_range(0..40_000_000));
    let mut samples = cell.generate(start, WINDOW_LEN, rng);
    let carrier_offset = Hz(rng.random_range(-20e3..20e3));
    Channel {
        carrier_offset,
        ..Channel::default()
    }
    .apply(&mut samples);
    synth::normalise(&mut samples).unwrap();
    samples
}

/// Any window of a loop of unit power in which it sends for about 100 µs or more.
pub fn busy_window<'a>(signal: &'a [Iq], rng: &mut Rng) -> &'a [Iq] {
    loop {
        let window = &signal[rng.random_range(0..=signal.len() - WINDOW_LEN)..][..WINDOW_LEN];
        if window.iter().map(Iq::norm_sqr).sum::<f32>() > 0.1 * WINDOW_LEN as f32 {
            return window;
        }
    }
}

/// The sum of signals, each at its SNR, over noise 60 dB below full scale.
pub fn hear(signals: &[(&[Iq], f32)], rng: &mut Rng) -> Vec<Iq> {
    let mut sum = synth::noise(WINDOW_LEN, rng);
    for &(signal, snr) in signals {
        let amplitude = Db(snr).amplitude();
        sum.iter_mut()
            .zip(signal)
            .for_each(|(sum, x)| *sum += x * amplitude);
    }
    let convert = |x: f32| (x * 32.768).round() / 32768.0;
    let quantised = |x: &Iq| Iq::new(convert(x.re + 0.3), convert(x.im - 0.2));
    sum.iter().map(quantised).collect()
}
