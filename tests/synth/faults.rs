//! Each effect of the channel and the receiver alone, measured on tones and on noise.

use std::time::Duration;

use charm::radio::{Db, Iq};
use charm::synth::channel::{Channel, Path};
use charm::synth::receiver::{Converter, Passband, Receiver, Spur};
use charm::synth::{Hz, noise};

use crate::measure::{amplitude, db, likeness, power, seeded, tone};

fn carrier(hz: f64, len: usize) -> Vec<Iq> {
    (0..len).map(|n| tone(hz, n as f64)).collect()
}

fn through(receiver: Receiver, mut samples: Vec<Iq>) -> Vec<Iq> {
    receiver.apply(&mut samples, &mut seeded(1));
    samples
}

#[track_caller]
fn assert_level(samples: &[Iq], hz: f64, expected: f32) {
    let level = db(amplitude(samples, hz).norm_sqr());
    assert!((level - expected).abs() < 0.1, "{level} dB");
}

#[test]
fn noise_is_white_and_of_unit_power() {
    let samples = noise(100_000, &mut seeded(1));
    assert!((power(&samples) - 1.0).abs() < 0.01);
    assert!(likeness(&samples[1..], &samples[..99_999]).norm() < 0.01);
}

#[test]
fn the_defaults_change_nothing() {
    let sent = noise(5000, &mut seeded(1));
    let mut heard = through(Receiver::default(), sent.clone());
    Channel::default().apply(&mut heard);
    assert!(sent.iter().zip(heard).all(|(a, b)| (a - b).norm() < 1e-4));
}

#[test]
fn a_channel_delays_shifts_and_stretches_a_tone() {
    let echo = Path {
        delay: Duration::from_nanos(4321),
        gain: Iq::new(0.0, 0.5),
        doppler: Hz(100.0),
    };
    let mut channel = Channel {
        carrier_offset: Hz(-31e3),
        clock_offset_ppm: 20.0,
        ..Channel::default()
    };
    channel.paths.push(echo);
    let mut samples = carrier(-7.3e6, 400_000);
    channel.apply(&mut samples);
    for n in (1000..399_000).step_by(97) {
        let (time, sent) = (n as f64, n as f64 * (1.0 + 20e-6));
        let late = echo.gain * tone(100.0, time) * tone(-7.3e6, sent - 86.42);
        let expected = (tone(-7.3e6, sent) + late) * tone(-31e3, time);
        assert!((samples[n] - expected).norm() < 0.04, "sample {n}");
    }
}

#[test]
fn what_leaves_the_band_does_not_come_back_on_the_other_side() {
    let neighbour = Channel {
        carrier_offset: Hz(10e6),
        ..Channel::default()
    };
    let [mut inside, mut outside] = [-3e6, 3e6].map(|hz| carrier(hz, 20_000));
    neighbour.apply(&mut inside);
    neighbour.apply(&mut outside);
    assert_level(&inside, 7e6, 0.0);
    assert!(db(power(&outside)) < -35.0);
}

#[test]
fn spurs_dc_and_the_image_have_their_levels() {
    let spurs = vec![Spur {
        offset: Hz(5e6),
        power: Db(-12.0),
    }];
    let receiver = Receiver {
        spurs,
        dc: Some(Db(6.0)),
        image: Iq::new(0.0, 0.1),
        ..Receiver::default()
    };
    let samples = through(receiver, carrier(1e6, 20_000));
    assert_level(&samples, 5e6, -12.0);
    assert_level(&samples, 0.0, 6.0);
    assert_level(&samples, -1e6, -20.0);
}

#[test]
fn drifting_dc_moves_slowly() {
    let samples = through(
        Receiver {
            dc_drift: Some(Db(0.0)),
            ..Receiver::default()
        },
        vec![Iq::ZERO; 20_000],
    );
    assert!(likeness(&samples[20..], &samples[..19_980]).re > 0.99);
    assert!(amplitude(&samples, 0.0).norm_sqr() < 0.95 * power(&samples));
}

#[test]
fn filters_shape_the_band() {
    let passband = Passband {
        corner: Hz(8e6),
        order: 8,
        tilt: Db(4.0),
        ripple: Db(0.0),
    };
    let receiver = Receiver {
        passband: Some(passband),
        ..Receiver::default()
    };
    for (hz, level) in [(-5e6, -1.0), (8e6, 1.6 - 3.0)] {
        assert_level(&through(receiver.clone(), carrier(hz, 20_000)), hz, level);
    }
    let slow = Receiver {
        sample_rate: Some(Hz(15.36e6)),
        ..Receiver::default()
    };
    assert_level(&through(slow.clone(), carrier(7.4e6, 20_000)), 7.4e6, 0.0);
    assert!(db(power(&through(slow, carrier(-7.7e6, 20_000)))) < -80.0);
}

#[test]
fn phase_noise_decorrelates_as_its_linewidth_says() {
    let samples = through(
        Receiver {
            linewidth: Hz(10e3),
            ..Receiver::default()
        },
        carrier(0.0, 1_000_000),
    );
    // A Lorentzian line has the correlation exp(-pi * width * lag), here at 20 µs.
    assert!((likeness(&samples[400..], &samples[..999_600]).re - 0.533).abs() < 0.04);
}

#[test]
fn the_converter_clips_and_quantises() {
    let sent = noise(20_000, &mut seeded(2));
    let convert = |headroom| {
        let converter = Some(Converter {
            headroom: Db(headroom),
            bits: 8,
        });
        through(
            Receiver {
                converter,
                ..Receiver::default()
            },
            sent.clone(),
        )
    };
    let peak = convert(3.0).iter().map(|x| x.re.abs()).fold(0.0, f32::max);
    assert!((peak - 1.0).abs() < 0.02);
    // A full-scale square wave is 6.02 dB per bit and 4.77 dB above the rounding error.
    let error: Vec<Iq> = convert(20.0)
        .iter()
        .zip(&sent)
        .map(|(a, b)| a - b)
        .collect();
    assert!((db(power(&error)) + 8.0 * 6.02 + 4.77 - 20.0).abs() < 0.2);
}
