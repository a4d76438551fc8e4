//! An access point and its stations, taking turns on the air.

use std::time::Duration;

use rand::RngExt;
use rand_distr::Exp1;

use super::Format;
use super::frame::Frame;
use crate::radio::{BEACON_PERIOD, Db, Iq};
use crate::synth::dsp::{add, in_samples, mix};
use crate::synth::random::{Draw, Rng};
use crate::synth::{Hz, Modulation};

// The timing of 17.4.4, in samples.
const SLOT: f64 = 180.0;
const SIFS: f64 = 320.0;
const DIFS: f64 = SIFS + 2.0 * SLOT;

/// One radio of a network, as the listener hears it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Station {
    /// Its power while it sends; 0 dB is unit power.
    pub power: Db,
    /// Its oscillator's error.
    pub offset: Hz,
    /// The format of its data frames.
    pub format: Format,
    /// Their constellation.
    pub modulation: Modulation,
}

impl Station {
    fn random(power: Db, rng: &mut Rng) -> Self {
        let modulation = Modulation::random(rng);
        Self {
            power,
            offset: Hz(rng.within(100e3)),
            format: Format::random(rng),
            modulation: rng.pick(&[Modulation::Bpsk, modulation, modulation, modulation]),
        }
    }
}

/// A Wi-Fi network. A beacon opens each [`BEACON_PERIOD`], and no frame runs past a period's end.
#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    /// The sender of the beacons, and one end of every exchange.
    pub access_point: Station,
    /// The other ends. With none, the access point's frames go unanswered.
    pub stations: Vec<Station>,
    /// From 0 (beacons only) to 1 (no pause but for the contention).
    pub load: f32,
    /// The length of a beacon's data.
    pub beacon: Duration,
    /// The length of the longest frames' data. Most are at least half as long, and some are short.
    pub longest_frame: Duration,
    /// The overlap of neighbouring symbols.
    pub taper: Duration,
}

/// A frame and its sender, at a time in samples.
struct Transmission<'a> {
    start: f64,
    sender: &'a Station,
    frame: Frame,
}

impl Network {
    /// An idle 802.11n access point with one station.
    pub fn typical() -> Self {
        let access_point = Station {
            power: Db(0.0),
            offset: Hz(11e3),
            format: Format::Ht { short_guard: false },
            modulation: Modulation::Qam64,
        };
        Self {
            access_point,
            stations: vec![Station {
                power: Db(-2.0),
                offset: Hz(-23e3),
                ..access_point
            }],
            load: 0.0,
            beacon: Duration::from_micros(320),
            longest_frame: Duration::from_micros(1500),
            taper: Duration::from_nanos(100),
        }
    }

    /// Any network that might be on the air.
    pub fn random(rng: &mut Rng) -> Self {
        let stations = rng.pick(&[0, 1, 1, 2, 4]);
        Self {
            access_point: Station::random(Db(0.0), rng),
            stations: (0..stations)
                .map(|_| Station::random(rng.db(-20.0..6.0), rng))
                .collect(),
            load: rng.load(),
            beacon: Duration::from_micros(rng.random_range(100..600)),
            longest_frame: Duration::from_secs_f64(rng.log_uniform(40e-6..5.4e-3)),
            taper: Duration::from_nanos(rng.pick(&[0, 100, 100, 200])),
        }
    }

    /// `len` samples from `start` after the beginning of a beacon.
    pub fn generate(&self, start: Duration, len: usize, rng: &mut Rng) -> Vec<Iq> {
        let (period, taper) = (in_samples(BEACON_PERIOD), in_samples(self.taper));
        let (mut output, mut burst) = (vec![Iq::ZERO; len], Vec::new());
        let mut beacon = -(in_samples(start) % period);
        while beacon < len as f64 {
            for Transmission {
                start,
                sender,
                frame,
            } in self.schedule(beacon, len as f64, rng)
            {
                let end = start + frame.samples() as f64 + taper;
                let [first, end] = [start, end.ceil()].map(|time| len.min(time as usize));
                if first < end {
                    burst.clear();
                    burst.resize(end - first, Iq::ZERO);
                    frame.add_to(&mut burst, start - first as f64, taper, rng);
                    mix(
                        &mut burst,
                        rng.phasor() * sender.power.amplitude(),
                        sender.offset.step(),
                    );
                    add(&mut output[first..], &burst);
                }
            }
            beacon += period;
        }
        output
    }

    /// The frames of the period that opens at `beacon`, at least up to `horizon`.
    fn schedule(&self, beacon: f64, horizon: f64, rng: &mut Rng) -> Vec<Transmission<'_>> {
        let frame = filled(Format::Legacy, Modulation::Bpsk, in_samples(self.beacon));
        let mut now = beacon + frame.samples() as f64;
        let mut sent = vec![Transmission {
            start: beacon,
            sender: &self.access_point,
            frame,
        }];
        let deadline = beacon + in_samples(BEACON_PERIOD) - SIFS;
        while self.load > 0.0 && now < horizon {
            let exchange = self.exchange(rng);
            let airtime: f64 = exchange
                .iter()
                .map(|(_, frame)| frame.samples() as f64 + SIFS)
                .sum();
            let contention = DIFS + SLOT * rng.random_range(0.0..15.0);
            let idle_share = f64::from(self.load.min(1.0).recip() - 1.0);
            now += contention + (airtime + contention) * idle_share * rng.sample::<f64, _>(Exp1);
            // An exchange that would delay the next beacon gives way to a shorter one.
            if now + airtime <= deadline {
                for (sender, frame) in exchange {
                    sent.push(Transmission {
                        start: now,
                        sender,
                        frame,
                    });
                    now += frame.samples() as f64 + SIFS;
                }
                now -= SIFS;
            } else if now > deadline {
                break;
            }
        }
        sent
    }

    /// A data frame and its acknowledgement, at times after RTS and CTS.
    fn exchange(&self, rng: &mut Rng) -> Vec<(&Station, Frame)> {
        let station = self
            .stations
            .get(rng.random_range(0..self.stations.len().max(1)));
        let (sender, receiver) = match station {
            Some(station) if rng.chance(0.3) => (station, Some(&self.access_point)),
            _ => (&self.access_point, station),
        };
        let share = if rng.chance(0.25) {
            rng.log_uniform(0.02..0.5)
        } else {
            rng.random_range(0.5..1.0)
        };
        let data = filled(
            sender.format,
            sender.modulation,
            share * in_samples(self.longest_frame),
        );
        // 14 bytes at 6, 12 or 24 Mb/s.
        let (modulation, data_symbols) = rng.pick(&[
            (Modulation::Bpsk, 6),
            (Modulation::Qpsk, 3),
            (Modulation::Qam16, 2),
        ]);
        let control = Frame {
            format: Format::Legacy,
            modulation,
            data_symbols,
        };
        match receiver {
            None => vec![(sender, data)],
            Some(receiver) if rng.chance(0.8) => vec![(sender, data), (receiver, control)],
            Some(receiver) => vec![
                (sender, control),
                (receiver, control),
                (sender, data),
                (receiver, control),
            ],
        }
    }
}

/// A frame whose data lasts at least `samples`.
fn filled(format: Format, modulation: Modulation, samples: f64) -> Frame {
    let data_symbols = (samples as usize).div_ceil(format.numerology().samples());
    Frame {
        format,
        modulation,
        data_symbols,
    }
}
