//! NR, against the standard's layout and against py3gpp's receiver.

use std::fs;
use std::time::Duration;

use charm::radio::{Db, Iq, Pci};
use charm::synth::nr::{Downlink, Layout, Spacing, Ssb, Uplink};

use crate::measure::{power, seeded};

/// One letter for each half millisecond of 5 ms: whether anything is on the air.
fn activity(samples: &[Iq]) -> String {
    samples
        .chunks(10_000)
        .map(|slot| if power(slot) > 0.0 { '#' } else { '.' })
        .collect()
}

fn uplink(transform_precoding: bool) -> Uplink {
    Uplink {
        layout: Layout::new(Pci(1)),
        transform_precoding,
        control: false,
        load: 1.0,
        burstiness: 0.0,
        power_spread: Db(0.0),
    }
}

#[test]
fn the_two_directions_share_the_tdd_pattern() {
    let rng = &mut seeded(1);
    let idle = Downlink::new(Pci(1));
    assert_eq!(
        activity(&idle.generate(Duration::ZERO, 100_000, rng)),
        "##........"
    );
    let full = Downlink { load: 1.0, ..idle };
    assert_eq!(
        activity(&full.generate(Duration::ZERO, 100_000, rng)),
        "########.."
    );
    assert_eq!(
        activity(&uplink(false).generate(Duration::ZERO, 100_000, rng)),
        "........##"
    );
}

#[test]
fn transform_precoding_evens_the_envelope() {
    let kurtosis = |precoding| {
        let slot = |seed| {
            let samples =
                uplink(precoding).generate(Duration::from_millis(4), 10_000, &mut seeded(seed));
            let squares: Vec<Iq> = samples.iter().map(|x| x * x).collect();
            power(&squares) / power(&samples).powi(2)
        };
        (0..20).map(slot).fold(f32::MAX, f32::min)
    };
    assert!(kurtosis(false) > 1.9);
    assert!(kurtosis(true) < 1.6);
}

#[test]
#[ignore = "needs Python with py3gpp, named by CHARM_PYTHON"]
fn py3gpp_finds_our_reference_signals() {
    for (pci, spacing, khz, prbs) in [
        (500, Spacing::Khz30, 30, 51),
        (1007, Spacing::Khz15, 15, 106),
    ] {
        let layout = Layout {
            spacing,
            prbs,
            tdd: None,
            ..Layout::new(Pci(pci))
        };
        let ssb = Ssb {
            beams: vec![Db(0.0); 2],
            ..Ssb::centred(&layout)
        };
        let facts = [
            pci.into(),
            khz,
            prbs,
            ssb.first_subcarrier,
            layout.carrier.hz() as usize,
        ];
        let cell = Downlink {
            layout,
            ssb,
            load: 1.0,
            ..Downlink::new(Pci(pci))
        };
        let samples = cell.generate(Duration::ZERO, 80_000, &mut seeded(1));

        let file = tempfile::NamedTempFile::new().unwrap();
        let bytes: Vec<u8> = samples
            .iter()
            .flat_map(|x| [x.re, x.im])
            .flat_map(f32::to_le_bytes)
            .collect();
        fs::write(&file, bytes).unwrap();
        let status = crate::common::python()
            .arg("tests/oracles/nr_receiver.py")
            .arg(file.path())
            .args(facts.map(|fact| fact.to_string()))
            .status();
        assert!(status.unwrap().success());
    }
}
