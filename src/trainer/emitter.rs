//! One transmitter's part in a scene: what it sends during the window, as it reaches the antenna.

use std::time::Duration;

use rand::RngExt;

use crate::radio::{Class, Db, Frequency, Iq, Pci, WINDOW_LEN};
use crate::synth::channel::Channel;
use crate::synth::other::{Signal, Waveform};
use crate::synth::{Hz, Rng, lte, normalise, nr, wifi};

/// Samples before and after the window, in which channels and filters settle.
pub const MARGIN: usize = 240;

/// Samples in a scene.
pub const LEN: usize = WINDOW_LEN + 2 * MARGIN;

const MARGIN_TIME: Duration = Duration::from_micros(12);
const WHOLE_BAND: Frequency = Frequency::from_mhz(20);

/// A transmitter that is on for some of the window.
pub struct Emitter {
    /// [`LEN`] samples, of unit power while it is on.
    pub samples: Vec<Iq>,
    /// The width of the centred band that a receiver needs for it.
    pub width: Frequency,
    /// The weakest that it can be, relative to the noise, and still be told from a clear channel.
    pub faintest: Db,
}

/// Our own cell, which its neighbours may keep time with.
pub struct OwnCell {
    /// Its identity.
    pub pci: Pci,
    start: Duration,
    carrier_offset: Hz,
}

impl Emitter {
    /// Any transmitter of a class; unknown stands for every other kind of signal.
    pub fn random(class: Class, own: Option<&OwnCell>, rng: &mut Rng) -> Self {
        loop {
            let drawn = match (class, own) {
                (Class::Lte, Some(own)) if rng.random_bool(0.45) => Self::in_step(own, rng),
                (Class::Lte, _) => Self::lte(rng),
                (Class::Nr, _) => Self::nr(rng),
                (Class::Wifi, _) => Self::wifi(rng),
                (Class::Unknown | Class::Clear, _) => Self::other(rng),
            };
            if let Some(emitter) = drawn {
                return emitter;
            }
        }
    }

    /// An FDD cell with the normal prefix, close to the listener.
    pub fn own_cell(rng: &mut Rng) -> (Self, OwnCell) {
        let mut cell = lte::Downlink {
            duplex: lte::Duplex::Fdd,
            extended_prefix: false,
            mbsfn: [false; 10],
            ..lte::Downlink::random(rng)
        };
        if rng.random_bool(0.4) {
            (cell.ports, cell.data_power) = (vec![Iq::ONE], Db(0.0));
            cell.power_spread = Db(0.0);
        }
        if rng.random_bool(0.15) {
            // A full cell hides the most.
            cell.load = 1.0;
        }
        if rng.random_bool(0.3) {
            cell.bandwidth = lte::Bandwidth::WIDEST;
            cell.prbs = 0..cell.bandwidth.prbs();
        }
        let start = frame_time(rng);
        let mut samples = cell.generate(start, LEN, rng);
        if rng.random_bool(0.3) {
            // An amplifier's compression, for an error of up to 3%.
            let compression = rng.random_range(0.0..0.02);
            samples
                .iter_mut()
                .for_each(|x| *x *= 1.0 - compression * x.norm_sqr());
        }
        let mut channel = channel(rng);
        channel.paths.iter_mut().for_each(|path| path.delay /= 3);
        channel.carrier_offset.0 /= 2.0;
        let emitter = Self::through(&channel, samples, cell.bandwidth.width());
        let own = OwnCell {
            pci: cell.pci,
            start,
            carrier_offset: channel.carrier_offset,
        };
        (
            emitter.expect("an FDD cell sends pilots in every millisecond"),
            own,
        )
    }

    fn lte(rng: &mut Rng) -> Option<Self> {
        let (samples, width) = if rng.random_bool(0.15) {
            let ues = lte::Uplink::random(rng);
            (
                ues.generate(frame_time(rng), LEN, rng),
                ues.bandwidth.width(),
            )
        } else {
            let mut cell = lte::Downlink::random(rng);
            if rng.random_bool(0.15) {
                // Every element at one power, which leaves only the pilots' values to know it by.
                (cell.load, cell.ports) = (1.0, vec![Iq::ONE]);
                (cell.data_power, cell.power_spread) = (Db(0.0), Db(0.0));
            }
            (
                cell.generate(frame_time(rng), LEN, rng),
                cell.bandwidth.width(),
            )
        };
        Self::anywhere(samples, width, 0.04, rng)
    }

    /// A cell whose symbols coincide with ours, as in one operator's network.
    fn in_step(own: &OwnCell, rng: &mut Rng) -> Option<Self> {
        let mut cell = lte::Downlink::random(rng);
        if rng.random_bool(0.3) {
            // Its pilots lie on ours.
            cell.pci = Pci(cell.pci.0 / 6 * 6 + own.pci.0 % 6);
        }
        if rng.random_bool(0.4) {
            // The hardest to hear: nothing but pilots, under our data.
            (cell.load, cell.duplex) = (0.0, lte::Duplex::Fdd);
        }
        let subframes = rng.random_range(u64::from(cell.pci == own.pci)..10);
        let nanos = rng.random_range(0..8000) * u64::from(rng.random_bool(0.35));
        let start = own.start + Duration::from_millis(subframes) + Duration::from_nanos(nanos);
        let mut channel = channel(rng);
        if rng.random_bool(0.75) {
            channel.carrier_offset = own.carrier_offset;
        }
        Self::through(
            &channel,
            cell.generate(start, LEN, rng),
            cell.bandwidth.width(),
        )
    }

    fn nr(rng: &mut Rng) -> Option<Self> {
        let (samples, width) = if rng.random_bool(0.2) {
            let ues = nr::Uplink::random(rng);
            (
                ues.generate(frame_time(rng), LEN, rng),
                ues.layout.occupied(),
            )
        } else {
            let cell = nr::Downlink::random(rng);
            (
                cell.generate(frame_time(rng), LEN, rng),
                cell.layout.occupied(),
            )
        };
        // Most NR carriers are wider than our channel, so their blocks lie anywhere in it.
        Self::anywhere(samples, width, 0.15, rng)
    }

    fn wifi(rng: &mut Rng) -> Option<Self> {
        // Around a beacon, or amid the traffic that follows it.
        let micros = if rng.random_bool(0.25) {
            101_400..103_000
        } else {
            600..8000
        };
        let start = Duration::from_micros(rng.random_range(micros));
        let network = wifi::Network::random(rng);
        let samples = if rng.random_bool(0.25) {
            back_to_back(network, start, rng)
        } else {
            network.generate(start, LEN, rng)
        };
        Self::anywhere(samples, Frequency::from_mhz(19), 0.02, rng)
    }

    fn other(rng: &mut Rng) -> Option<Self> {
        let signal = Signal::random(rng);
        let start = Duration::from_micros(rng.random_range(0..100_000));
        let samples = signal.generate(start, LEN, rng);
        let width = Frequency::from_hz(signal.waveform.width().0.max(15e6) as u64);
        let mut emitter = Self::through(&channel(rng), samples, width)?;
        if signal.waveform == Waveform::Tone && signal.bursts.is_none() {
            // A weaker one is taken for a receiver's spur.
            emitter.faintest = Db(18.0);
        }
        Some(emitter)
    }

    /// Through any channel, and by the chance of `off_centre` from a carrier beside ours.
    fn anywhere(
        samples: Vec<Iq>,
        width: Frequency,
        off_centre: f64,
        rng: &mut Rng,
    ) -> Option<Self> {
        let mut channel = channel(rng);
        if rng.random_bool(off_centre) {
            channel.carrier_offset = Hz(rng.random_range(-11e6..11e6));
            return Self::through(&channel, samples, WHOLE_BAND);
        }
        Self::through(&channel, samples, width)
    }

    /// None if it is all but silent during the window.
    pub fn through(channel: &Channel, mut samples: Vec<Iq>, width: Frequency) -> Option<Self> {
        /// Less than this is the ringing of a burst outside the window. One resource block of LTE
        /// has 14 in a symbol.
        const AUDIBLE: f32 = 10.0;
        /// The energy, in samples of noise, that a signal needs.
        const DETECTABLE: f32 = 1500.0;
        // A cut symbol at either end is lost when our cell is removed.
        let energy = |samples: &[Iq]| {
            samples[3 * MARGIN..LEN - 3 * MARGIN]
                .iter()
                .map(Iq::norm_sqr)
                .sum::<f32>()
        };
        if energy(&samples) < AUDIBLE {
            return None;
        }
        normalise(&mut samples).ok()?;
        if *channel != Channel::default() {
            channel.apply(&mut samples);
        }
        let heard = energy(&samples);
        normalise(&mut samples).ok()?;
        let faintest = Db::from_power((DETECTABLE / energy(&samples)).max(0.4));
        (heard > AUDIBLE).then_some(Self {
            samples,
            width,
            faintest,
        })
    }
}

/// A network's frames with no contention between them, as within one transmit opportunity.
fn back_to_back(network: wifi::Network, start: Duration, rng: &mut Rng) -> Vec<Iq> {
    let network = wifi::Network {
        load: 1.0,
        ..network
    };
    let (longest_gap, mut gap) = (rng.random_range(40..=320), 0);
    let mut samples = network.generate(start, 2 * LEN, rng);
    samples.retain(|&sample| {
        gap = if sample == Iq::ZERO { gap + 1 } else { 0 };
        gap <= longest_gap
    });
    samples.resize(LEN, Iq::ZERO);
    samples
}

/// Three times in ten a cable, as in a laboratory or a simulator.
fn channel(rng: &mut Rng) -> Channel {
    if rng.random_bool(0.3) {
        Channel::default()
    } else {
        Channel::random(rng)
    }
}

/// The start of a scene on a cell's clock. A receiver that shares it starts windows with subframes.
fn frame_time(rng: &mut Rng) -> Duration {
    let within = rng.random_range(0..1_000_000) * u64::from(rng.random_bool(0.8));
    Duration::from_millis(rng.random_range(1..=40)) + Duration::from_nanos(within) - MARGIN_TIME
}
