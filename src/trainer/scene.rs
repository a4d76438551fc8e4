//! What the classifier learns from: who is on the air, how loud, and through what receiver.
//!
//! The shares here are the classifier's priors. They decide what it says of a window that could be
//! either of two things.

use std::ops::Range;

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::clutter;
use super::emitter::{Emitter, LEN, MARGIN, OwnCell};
use crate::radio::{Class, Db, Frequency, Iq, Technology, WINDOW_LEN};
use crate::synth::channel::Channel;
use crate::synth::receiver::{Receiver, Spur};
use crate::synth::{Hz, Rng, noise};

/// Who is on the air besides us.
#[derive(Clone, Copy)]
enum Cast {
    Nobody,
    One(Class),
    /// Two classes at about the same power.
    Mixture,
}

/// Each cast's share in percent, elsewhere and on the serving channel. There a false alarm moves
/// the cell, so clear has more.
const CASTS: [(Cast, [u32; 2]); 6] = [
    (Cast::Nobody, [18, 46]),
    (Cast::One(Class::Lte), [32, 23]),
    (Cast::One(Class::Nr), [16, 8]),
    (Cast::One(Class::Wifi), [14, 15]),
    (Cast::One(Class::Unknown), [15, 7]),
    (Cast::Mixture, [5, 1]),
];

/// Most hold Wi-Fi. LTE beside NR at 15 kHz looks much like two carriers of LTE, and is rarer.
const MIXTURES: [[Class; 2]; 9] = {
    use Class::{Lte, Nr, Unknown, Wifi};
    [
        [Wifi, Lte],
        [Wifi, Lte],
        [Wifi, Lte],
        [Wifi, Nr],
        [Wifi, Nr],
        [Wifi, Unknown],
        [Lte, Nr],
        [Lte, Unknown],
        [Nr, Unknown],
    ]
};

/// Ranges of decibels, each with its share.
type Levels = [(Range<f32>, u32); 3];

const SNR: Levels = [(-4.0..10.0, 42), (10.0..35.0, 43), (35.0..70.0, 15)];
const OWN_SNR: Levels = [(-15.0..8.0, 12), (8.0..45.0, 80), (45.0..70.0, 8)];
const OVER_OWN: Levels = [(-16.0..-4.0, 38), (-4.0..4.0, 34), (4.0..25.0, 28)];

/// One labelled window.
pub struct Scene {
    /// What the receiver reports.
    pub samples: Vec<Iq>,
    /// Our cell on this channel, which may be too weak to hear.
    pub own: Option<Technology>,
    /// The class of everything else.
    pub class: Class,
}

/// The sum at the antenna, in units of the receiver's noise.
struct Antenna {
    samples: Vec<Iq>,
    width: Frequency,
}

impl Scene {
    /// Any scene.
    pub fn random(rng: &mut Rng) -> Self {
        let mut antenna = Antenna {
            samples: vec![Iq::ZERO; LEN],
            width: Frequency::from_hz(0),
        };
        let own = rng.random_bool(0.5).then(|| {
            let ((emitter, cell), snr) = (Emitter::own_cell(rng), level(&OWN_SNR, rng));
            antenna.add(&emitter, snr);
            (cell, snr)
        });
        let snr = match own {
            Some((_, own_snr)) if own_snr > Db(0.0) => own_snr + level(&OVER_OWN, rng),
            _ => level(&SNR, rng),
        };
        let own = own.map(|(cell, _)| cell);
        let cast = CASTS.choose_weighted(rng, |(_, shares)| shares[usize::from(own.is_some())]);
        let class = match cast.expect("the shares are positive").0 {
            Cast::Nobody => Class::Clear,
            Cast::One(class) => {
                antenna.add_network(class, snr, own.as_ref(), rng);
                class
            }
            Cast::Mixture => {
                for class in MIXTURES[rng.random_range(0..MIXTURES.len())] {
                    let snr = Db(snr.0.max(10.0) + rng.random_range(-3.0..3.0));
                    antenna.add(&Emitter::random(class, own.as_ref(), rng), snr);
                }
                Class::Unknown
            }
        };

        let Antenna {
            mut samples,
            mut width,
        } = antenna;
        if class == Class::Clear && own.is_none() {
            // Through a narrower receiver, noise could not be told from a signal.
            width = Frequency::from_mhz(15);
        }
        // Hardest where there is nothing else, so most common there.
        if rng.random_bool(if class == Class::Clear && own.is_none() {
            0.45
        } else {
            0.2
        }) {
            add(&mut samples, &clutter::random(rng), 1.0);
        }
        receiver(width, own.is_some(), rng).apply(&mut samples, rng);
        let mut samples = samples[MARGIN..][..WINDOW_LEN].to_vec();
        if rng.random_bool(0.25) {
            // Noise from after the filters, which fills the edges of the band in.
            let amplitude = Db(rng.random_range(-25.0..0.0)).amplitude();
            add(&mut samples, &noise(WINDOW_LEN, rng), amplitude);
        }
        Self {
            samples,
            own: own.map(|cell| Technology::Lte(cell.pci)),
            class,
        }
    }
}

impl Antenna {
    fn add(&mut self, emitter: &Emitter, snr: Db) {
        add(&mut self.samples, &emitter.samples, snr.amplitude());
        self.width = self.width.max(emitter.width);
    }

    /// A transmitter, and if it is a cell, at times others on its carrier and on those beside it.
    fn add_network(&mut self, class: Class, snr: Db, own: Option<&OwnCell>, rng: &mut Rng) {
        let mut first = Emitter::random(class, own, rng);
        if class != Class::Unknown && rng.random_bool(0.15) {
            // A repeater, or a recording played back: another receiver's faults come with it.
            let noise = Db(rng.random_range(-35.0..-10.0));
            let mut relay = receiver(first.width, false, rng);
            relay.spurs.retain(|spur| spur.power < Db(0.0));
            relay
                .spurs
                .iter_mut()
                .for_each(|spur| spur.power = spur.power + noise);
            (relay.noise, relay.dc, relay.dc_drift) = (Some(noise), None, None);
            relay.apply(&mut first.samples, rng);
        }
        let snr = Db(snr.0.max(first.faintest.0));
        self.add(&first, snr);
        let crowded = match class {
            Class::Lte => 0.3,
            Class::Nr => 0.08,
            _ => 0.0,
        };
        while rng.random_bool(crowded) {
            let other = Emitter::random(class, None, rng);
            let apart = (first.width.hz() + other.width.hz()) as f64 / 2.0;
            let side = f64::from(rng.random_range(-1..=1)) * rng.random_range(0.8..1.1);
            let channel = Channel {
                carrier_offset: Hz(side * apart),
                ..Channel::default()
            };
            let width = Frequency::from_mhz(19);
            if let Some(other) = Emitter::through(&channel, other.samples, width) {
                self.add(&other, snr + Db(rng.random_range(-15.0..2.0)));
            }
        }
    }
}

fn add(sum: &mut [Iq], samples: &[Iq], amplitude: f32) {
    sum.iter_mut()
        .zip(samples)
        .for_each(|(sum, sample)| *sum += sample * amplitude);
}

fn level(levels: &Levels, rng: &mut Rng) -> Db {
    let chosen = levels.choose_weighted(rng, |(_, share)| *share);
    Db(rng.random_range(chosen.expect("the shares are positive").0.clone()))
}

/// A receiver that holds a signal of this width.
fn receiver(width: Frequency, serving: bool, rng: &mut Rng) -> Receiver {
    let mut receiver = Receiver::random_around(width, rng);
    if rng.random_bool(0.25) {
        return Receiver {
            noise: receiver.noise,
            dc: receiver.dc,
            ..Receiver::default()
        };
    }
    if rng.random_bool(0.15) {
        // A receiver at low gain, whose own tones stand over its noise.
        let (offset, power) = (
            Hz(rng.random_range(-7e6..7e6)),
            Db(rng.random_range(-5.0..14.0)),
        );
        receiver.spurs.push(Spur { offset, power });
        receiver.dc = Some(Db(rng.random_range(10.0..40.0)));
        receiver.dc_drift = Some(Db(rng.random_range(-20.0..5.0)));
        // A carrier that leaks from a radio which is not quite in tune.
        let (offset, power) = (
            Hz(rng.random_range(-1e3..1e3)),
            Db(rng.random_range(0.0..50.0)),
        );
        receiver.spurs.push(Spur { offset, power });
        receiver.converter = None;
    }
    if let Some(passband) = &mut receiver.passband
        && rng.random_bool(0.15)
    {
        // The droop of a decimating filter that nothing corrects.
        passband.order = rng.random_range(1..=2);
        passband.corner.0 *= rng.random_range(0.5..1.0);
    }
    if serving {
        // Worse faults turn our cell into noise 20 dB below it, which no method could tell from a
        // neighbour. A radio that senses beside its own cell has to be better than that.
        receiver.linewidth.0 /= 5.0;
        receiver.image /= 2.0;
        receiver.converter = receiver
            .converter
            .filter(|converter| converter.headroom > Db(14.0));
    }
    receiver
}
