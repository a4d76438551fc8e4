//! Ready-made neighbours for the simulator.

use std::fmt;
use std::time::Duration;

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::dsp::in_samples;
use super::other::{Bursts, Ofdm, Signal, Waveform};
use super::{Hz, Modulation, Rng, lte, normalise, nr, wifi};
use crate::radio::{BEACON_PERIOD, Class, Iq, Pci, chosen_by_name};

/// A kind of emitter that a scenario can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", try_from = "String")]
pub enum Kind {
    /// An 802.11n network.
    Wifi,
    /// A 20 MHz FDD LTE cell.
    Lte,
    /// A 20 MHz TDD NR cell.
    Nr,
    /// A Bluetooth Low Energy link.
    Ble,
    /// An IEEE 802.15.4 link.
    Zigbee,
    /// A radar with chirped pulses.
    Radar,
    /// An analogue video link.
    Fm,
    /// A bare carrier.
    Tone,
    /// A proprietary OFDM link.
    Ofdm,
}

impl Kind {
    /// Every kind, in the order of declaration.
    pub const ALL: [Self; 9] = [
        Self::Wifi,
        Self::Lte,
        Self::Nr,
        Self::Ble,
        Self::Zigbee,
        Self::Radar,
        Self::Fm,
        Self::Tone,
        Self::Ofdm,
    ];

    /// What a classifier should call it.
    pub const fn class(self) -> Class {
        match self {
            Self::Wifi => Class::Wifi,
            Self::Lte => Class::Lte,
            Self::Nr => Class::Nr,
            _ => Class::Unknown,
        }
    }
}

chosen_by_name!(Kind: Self::ALL);

/// The name in a sentence.
impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Wifi | Self::Lte | Self::Nr => return self.class().fmt(f),
            Self::Ble => "Bluetooth LE",
            Self::Zigbee => "ZigBee",
            Self::Radar => "radar",
            Self::Fm => "FM",
            Self::Tone => "tone",
            Self::Ofdm => "OFDM",
        })
    }
}

/// The length of a cell's loop: two periods of its system information.
const LOOP: Duration = Duration::from_millis(40);

/// A typical emitter of this kind on our channel, as a seamless loop of unit power while it is on.
///
/// `load` runs from 0 (idle; for Wi-Fi, beacons only) to 1 (saturated). FM and a tone ignore it.
/// The loop opens with a beacon, a frame or a burst.
pub fn looped(kind: Kind, load: f32, rng: &mut Rng) -> Vec<Iq> {
    let load = if load > 0.0 { load.min(1.0) } else { 0.0 };
    // Identities 0 to 2 are left to our own cells.
    let pci = Pci(rng.random_range(3..504));
    let len = in_samples(LOOP) as usize;
    let mut samples = match kind {
        Kind::Wifi => {
            let network = wifi::Network {
                load,
                ..wifi::Network::typical()
            };
            network.generate(Duration::ZERO, in_samples(BEACON_PERIOD) as usize, rng)
        }
        Kind::Lte => {
            let cell = lte::Downlink {
                load,
                ..lte::Downlink::idle(pci, lte::Bandwidth::WIDEST)
            };
            cell.generate(Duration::ZERO, len, rng)
        }
        Kind::Nr => nr::Downlink {
            load,
            ..nr::Downlink::new(pci)
        }
        .generate(Duration::ZERO, len, rng),
        Kind::Ble => bursts(
            Waveform::Ble { rate: Hz(1e6) },
            Hz(2e6),
            [376, 150],
            load,
            rng,
        ),
        Kind::Zigbee => bursts(Waveform::Zigbee, Hz(-3e6), [2000, 192], load, rng),
        Kind::Radar => bursts(
            Waveform::Radar { sweep: Hz(10e6) },
            Hz(0.0),
            [50, 450],
            load,
            rng,
        ),
        Kind::Fm => steady(
            Waveform::Fm {
                deviation: Hz(2e6),
                programme: Hz(500e3),
            },
            Hz(1e6),
            rng,
        ),
        Kind::Tone => steady(Waveform::Tone, Hz(3.1e6), rng),
        Kind::Ofdm => bursts(Waveform::Ofdm(LINK), Hz(0.0), [1728, 50], load, rng),
    };
    normalise(&mut samples).expect("every kind sends something even when idle");
    samples
}

const LINK: Ofdm = Ofdm {
    cycles: 1,
    samples: 512,
    half_width: 180,
    prefix: 0.125,
    modulation: Modulation::Qam16,
    pilot_step: Some(12),
    zadoff_chu: false,
};

/// Whole periods of a burst and its shortest pause, in microseconds. Idle is one burst in a loop.
fn bursts(
    waveform: Waveform,
    offset: Hz,
    [on, pause]: [u64; 2],
    load: f32,
    rng: &mut Rng,
) -> Vec<Iq> {
    let whole = LOOP.as_micros() as u64;
    let count = ((load * (whole / (on + pause)) as f32) as u64).max(1);
    let [on, period] = [on, whole / count].map(Duration::from_micros);
    let signal = Signal {
        waveform,
        offset,
        hop: Hz(0.0),
        bursts: Some(Bursts {
            on,
            off: period - on,
        }),
    };
    signal.generate(
        Duration::ZERO,
        count as usize * in_samples(period) as usize,
        rng,
    )
}

fn steady(waveform: Waveform, offset: Hz, rng: &mut Rng) -> Vec<Iq> {
    let signal = Signal {
        waveform,
        offset,
        hop: Hz(0.0),
        bursts: None,
    };
    signal.generate(Duration::ZERO, in_samples(LOOP) as usize, rng)
}
