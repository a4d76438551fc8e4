//! The SigMF reader, on files as users save them.

use std::fs;
use std::time::Duration;

use charm::formats::sigmf::{Error, Recording};
use charm::radio::{Frequency, Iq};
use serde_json::{Value, json};
use tempfile::TempDir;

fn meta(datatype: &str, rate: f64) -> Value {
    json!({
        "global": {"core:datatype": datatype, "core:sample_rate": rate},
        "captures": [{"core:sample_start": 0, "core:frequency": 5.18e9}],
    })
}

fn save(meta: impl ToString, data: &[u8]) -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("at.5.18.sigmf-meta"), meta.to_string()).unwrap();
    fs::write(folder.path().join("at.5.18.sigmf-data"), data).unwrap();
    folder
}

fn open(folder: &TempDir) -> Result<Recording, Error> {
    Recording::open(folder.path().join("at.5.18"))
}

fn read(meta: impl ToString, data: &[u8]) -> Result<Vec<Iq>, Error> {
    open(&save(meta, data))?.read_all(Duration::from_millis(5))
}

#[track_caller]
fn assert_says<T>(result: Result<T, Error>, words: &str) {
    let message = result.err().expect("it is refused").to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn every_complex_datatype_reads_at_full_scale() {
    let cases: [(&str, &[u8], &[u8]); 8] = [
        ("cf64", &0.5f64.to_be_bytes(), &(-1f64).to_be_bytes()),
        ("cf32", &0.5f32.to_be_bytes(), &(-1f32).to_be_bytes()),
        ("ci32", &[0x40, 0, 0, 0], &[0x80, 0, 0, 0]),
        ("ci16", &[0x40, 0], &[0x80, 0]),
        ("ci8", &[0x40], &[0x80]),
        ("cu32", &[0xc0, 0, 0, 0], &[0; 4]),
        ("cu16", &[0xc0, 0], &[0; 2]),
        ("cu8", &[0xc0], &[0]),
    ];
    for (name, half, minus_one) in cases {
        let big = [half, minus_one].concat();
        let little: Vec<u8> = [minus_one, half].concat().into_iter().rev().collect();
        for (order, data) in [("_be", big), ("_LE", little)] {
            let samples = read(meta(&format!("{name}{order}"), 20e6), &data).unwrap();
            assert_eq!(samples, [Iq::new(0.5, -1.0)], "{name}{order}");
        }
    }
}

#[test]
fn either_file_names_a_recording_saved_on_windows() {
    let mut meta = meta("ci8", 10e6);
    meta["global"]["core:num_channels"] = json!(1.0);
    let folder = save(
        format!("\u{feff}{meta:#}").replace('\n', "\r\n"),
        &[0; 50_000],
    );
    for name in ["at.5.18", "at.5.18.sigmf-meta", "at.5.18.sigmf-data"] {
        let recording = Recording::open(folder.path().join(name)).unwrap();
        assert_eq!(recording.sample_rate(), 10e6);
        assert_eq!(recording.frequency(), Some(Frequency::from_mhz(5180)));
        assert_eq!(recording.duration(), Duration::from_micros(2500));
    }
}

#[test]
fn each_whole_millisecond_is_one_window() {
    for rate in [1.92e6, 20e6, 30.72e6, 100e6 / 3.0] {
        let three_ms = f64::round(rate * 3e-3) as usize;
        for (samples, count) in [(0, 0), (three_ms - 1, 2), (three_ms, 3), (three_ms + 99, 3)] {
            let data: Vec<u8> = (0..2 * samples).map(|i| (i % 251) as u8).collect();
            let folder = save(meta("cu8", rate), &data);
            let windows: Vec<_> = open(&folder)
                .unwrap()
                .windows()
                .map(Result::unwrap)
                .collect();
            assert_eq!(windows.len(), count, "{samples} samples at {rate}");
            let all = read(meta("cu8", rate), &data).unwrap();
            assert!(windows.concat() == all[..count * 20_000]);
        }
    }
}

#[test]
fn headers_and_the_trailer_are_skipped() {
    let mut meta = meta("ci8", 20e6);
    meta["global"]["core:trailing_bytes"] = json!(1);
    meta["captures"] = json!([
        {"core:sample_start": 0, "core:header_bytes": 3},
        {"core:sample_start": 1, "core:header_bytes": 1},
    ]);
    let samples = read(&meta, &[9, 9, 9, 64, 0, 9, 0, 32, 9]).unwrap();
    assert_eq!(samples, [Iq::new(0.5, 0.0), Iq::new(0.0, 0.25)]);
    assert_says(read(&meta, &[9, 9]), "do not fit");
}

#[test]
fn bad_metadata_is_refused_with_its_cause() {
    for (field, value, words) in [
        ("core:datatype", json!("rf32_le"), "real-valued"),
        ("core:datatype", json!("ci16"), "not a SigMF datatype"),
        ("core:datatype", json!("é"), "not a SigMF datatype"),
        ("core:num_channels", json!(2), "2 channels"),
        ("core:sample_rate", json!(null), "no sample rate"),
        ("core:sample_rate", json!(20), "samples per second"),
        ("core:trailing_bytes", json!(-1), "a whole number"),
        ("core:dataset", json!("../other.bin"), "same folder"),
        (
            "core:dataset",
            json!("other.bin"),
            "other.bin: no such file",
        ),
    ] {
        let mut meta = meta("ci8", 20e6);
        meta["global"][field] = value;
        assert_says(read(meta, &[]), words);
    }
    assert_says(read("[".repeat(100_000), &[]), "not valid SigMF metadata");

    let folder = save("", &[]);
    let file = fs::File::create(folder.path().join("at.5.18.sigmf-meta")).unwrap();
    file.set_len(1 << 30).unwrap();
    assert_says(open(&folder), "limit of 64 MiB");
}

#[test]
fn bad_data_is_refused_with_its_cause() {
    assert_says(read(meta("ci16_le", 20e6), &[0; 7]), "3 of its 4 bytes");
    assert_says(read(meta("ci8", 1e6), &[0; 12_000]), "limit is 5ms");

    let mut data = vec![0; 8 * 80_000];
    data[8 * 39_000..][..4].copy_from_slice(&f32::NAN.to_le_bytes());
    let folder = save(meta("cf32_le", 20e6), &data);
    let mut windows = open(&folder).unwrap().windows();
    assert!(windows.next().unwrap().is_ok());
    assert_says(windows.next().unwrap(), "sample 39000");
    assert!(windows.next().is_none());

    fs::remove_file(folder.path().join("at.5.18.sigmf-data")).unwrap();
    assert_says(open(&folder), "at.5.18.sigmf-data: no such file");
}

/// Packs files of `folder` with the system's own tar.
fn pack(folder: &TempDir, names: &[&str]) -> std::path::PathBuf {
    let archive = folder.path().join("packed.sigmf");
    let mut tar = std::process::Command::new("tar");
    assert!(
        tar.arg("-cf")
            .arg(&archive)
            .arg("-C")
            .arg(folder.path())
            .args(names)
            .status()
            .unwrap()
            .success()
    );
    archive
}

#[test]
fn an_archive_and_a_raw_file_read_like_the_pair_of_files() {
    let data: Vec<u8> = (0..40_000u32).map(|n| (n * 7 % 251) as u8).collect();
    let folder = save(meta("ci8", 10e6), &data);
    let all =
        |recording: Result<Recording, Error>| recording.unwrap().read_all(Duration::MAX).unwrap();
    let expected = all(open(&folder));
    for names in [
        ["at.5.18.sigmf-meta", "at.5.18.sigmf-data"],
        ["./at.5.18.sigmf-data", "./at.5.18.sigmf-meta"],
    ] {
        assert_eq!(all(Recording::open(pack(&folder, &names))), expected);
    }
    assert_eq!(
        all(Recording::open_raw(
            &folder.path().join("at.5.18.sigmf-data"),
            "ci8",
            10e6
        )),
        expected
    );
}

#[test]
fn a_bad_archive_is_refused_with_the_cause() {
    let folder = save(meta("ci8", 10e6), &[1; 40_000]);
    let (meta, data) = ("at.5.18.sigmf-meta", "at.5.18.sigmf-data");
    fs::copy(folder.path().join(meta), folder.path().join("b.sigmf-meta")).unwrap();
    assert_says(
        Recording::open(pack(&folder, &[data])),
        "holds 0 recordings",
    );
    assert_says(
        Recording::open(pack(&folder, &[meta, data, "b.sigmf-meta"])),
        "holds 2 recordings",
    );
    assert_says(Recording::open(pack(&folder, &[meta])), "lacks");

    let archive = pack(&folder, &[meta, data]);
    fs::write(&archive, &fs::read(&archive).unwrap()[..20_000]).unwrap();
    assert_says(Recording::open(&archive), "cut short");
    fs::write(&archive, [7; 4096]).unwrap();
    assert_says(Recording::open(&archive), "not a SigMF archive");
}
