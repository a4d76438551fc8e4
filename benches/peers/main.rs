//! Our networks beside ONNX Runtime and PyTorch, on one thread: `cargo bench --bench peers`.
//!
//! `CHARM_PYTHON` names a Python with the `requirements.txt` of this folder. The default model is
//! timed on the recordings in `$CHARM_SHARED/iq` as well, if there are any.

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use charm::formats::sigmf::Recording;
use charm::nn::conv::{Example, Learner, Normalisation, Runner};
use charm::nn::onnx::{self, Graph};
use charm::radio::{Frequency, Iq, Pci, Technology, WINDOW_LEN};
use charm::spectrum::{Classifier, Model};
use charm::synth::{self, Rng, lte};
use charm::trainer::Scene;
use rand::SeedableRng;
use rustix::time::{ClockId, clock_gettime};

/// Each side is timed in turn this often, and its best median counts.
const ROUNDS: usize = 3;
const BATCH: usize = 32;
const OUR_PCI: Pci = Pci(1);

const RESNET: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/nets/paper/resnet.onnx");
const PEER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/peers/peer.py");

fn main() -> Result<()> {
    // The only worker is the thread whose clock is read.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1);
    pool.use_current_thread().build_global()?;
    let rng = &mut Rng::seed_from_u64(1);
    let (Graph::Conv(net), _) = onnx::read(&fs::read(RESNET)?)? else {
        bail!("{RESNET} has no convolutions");
    };
    let windows: Vec<_> = (0..BATCH).map(|_| synth::noise(WINDOW_LEN, rng)).collect();
    let labelled = windows.iter().zip((0..3).cycle());
    let batch: Vec<_> = labelled
        .map(|(window, label)| Example { window, label })
        .collect();
    let mut runner = Runner::new(&net, Normalisation::Rms);
    let mut learner = Learner::new(net, Normalisation::Rms, 0.0);
    learner.step(&batch, 1e-3)?;

    let mut classifier = Classifier::new(Model::shipped());
    let scenes = (0..300).map(|_| Scene::random(rng).samples).collect();
    let mut sets = vec![
        ("synthetic scenes", scenes, None),
        (
            "our cell on the air",
            serving(rng)?,
            Some(Technology::Lte(OUR_PCI)),
        ),
    ];
    let shared = env::var_os("CHARM_SHARED").map_or("../shared".into(), PathBuf::from);
    if shared.join("iq").is_dir() {
        sets.insert(0, ("recordings", recorded(&shared.join("iq"))?, None));
    }

    let mut best = vec![f64::INFINITY; 4 + sets.len()];
    for round in 1..=ROUNDS {
        eprintln!("Round {round} of {ROUNDS}");
        let mut times = vec![
            peer(&["inference", RESNET])?,
            median_seconds(1000, || runner.logits(&windows[0])),
            peer(&["training"])?,
            median_seconds(9, || learner.step(&batch, 1e-3)) / BATCH as f64,
        ];
        for (_, windows, own) in &sets {
            let mut pass = || {
                windows
                    .iter()
                    .map(|x| classifier.classify(x, *own).entropy)
                    .sum::<f32>()
            };
            times.push(median_seconds(3, &mut pass) / windows.len() as f64);
        }
        best = best
            .iter()
            .zip(times)
            .map(|(best, time)| best.min(time))
            .collect();
    }

    println!(
        "{:<36} {:>8} {:>8}  {:<20} speed-up",
        "ms per window", "ours", "peer", ""
    );
    let row = |what: &str, ours: f64, peer: f64, name: &str| {
        let (ours, peer) = (ours * 1e3, peer * 1e3);
        println!(
            "{what:<36} {ours:>8.3} {peer:>8.3}  {name:<20} {:>8.2}",
            peer / ours
        );
    };
    row("ResNet inference", best[1], best[0], "ONNX Runtime");
    row("ResNet training", best[3], best[2], "PyTorch");
    for ((what, ..), &ours) in sets.iter().zip(&best[4..]) {
        row(
            &format!("Default model, {what}"),
            ours,
            best[0],
            "ONNX Runtime, ResNet",
        );
    }
    Ok(())
}

/// In this thread's CPU time, which other work on the machine disturbs least.
fn median_seconds<T>(runs: usize, mut run: impl FnMut() -> T) -> f64 {
    let now = || {
        let time = clock_gettime(ClockId::ThreadCPUTime);
        time.tv_sec as f64 + time.tv_nsec as f64 * 1e-9
    };
    let time = |_| {
        let start = now();
        black_box(run());
        now() - start
    };
    let mut times: Vec<f64> = (0..runs).map(time).collect();
    times.sort_by(f64::total_cmp);
    times[runs / 2]
}

fn peer(arguments: &[&str]) -> Result<f64> {
    const FIX: &str = "set CHARM_PYTHON to a Python with benches/peers/requirements.txt installed";
    let mut python = Command::new(env::var_os("CHARM_PYTHON").unwrap_or("python3".into()));
    python.arg(PEER).args(arguments).stderr(Stdio::inherit());
    let output = python.output().context(FIX)?;
    ensure!(output.status.success(), "the peer failed: {FIX}");
    Ok(String::from_utf8(output.stdout)?.trim().parse()?)
}

/// Our 20 MHz cell from idle to full, 25 dB over the noise while it sends.
fn serving(rng: &mut Rng) -> Result<Vec<Vec<Iq>>> {
    let mut cell =
        lte::Downlink::new(OUR_PCI, Frequency::from_mhz(20)).context("LTE has that width")?;
    let window = |index: u16| {
        cell.load = f32::from(index) / 100.0;
        let start = Duration::from_micros(1370) * index.into();
        let mut samples = cell.generate(start, WINDOW_LEN, rng);
        synth::normalise(&mut samples).context("a cell is never silent")?;
        let noise = synth::noise(WINDOW_LEN, rng);
        Ok(samples
            .iter()
            .zip(noise)
            .map(|(x, noise)| x * 17.8 + noise)
            .collect())
    };
    (0..=100).map(window).collect()
}

/// The first ten windows of each recording.
fn recorded(folder: &Path) -> Result<Vec<Vec<Iq>>> {
    let mut windows = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path
            .extension()
            .is_some_and(|extension| extension == "sigmf-meta")
        {
            for window in Recording::open(&path)?.windows().take(10) {
                windows.push(window?);
            }
        }
    }
    Ok(windows)
}
