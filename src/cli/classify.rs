//! `charm classify`: who is on the air in a recording.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::ensure;
use serde_json::json;

use super::model;
use crate::formats::sigmf::Recording;
use crate::radio::{Class, Pci, Technology, Verdict, WINDOW};
use crate::spectrum::Classifier;

/// Say who is on the air in each millisecond of a recording.
#[derive(clap::Args)]
pub struct Args {
    /// A SigMF recording or archive at any sample rate. The 20 MHz around its centre are classified.
    file: PathBuf,
    /// The file is bare samples of this SigMF datatype, such as cf32_le, ci16_le or cu8.
    #[arg(long, value_name = "DATATYPE", requires = "rate")]
    format: Option<String>,
    /// Their rate, in samples per second, such as 20e6.
    #[arg(long, value_name = "HZ", requires = "format")]
    rate: Option<f64>,
    /// Use this model from `charm train`, and not the built-in one.
    #[arg(long, value_name = "ONNX")]
    model: Option<PathBuf>,
    /// Classify everything but the LTE cell with this identity, 0 to 503.
    #[arg(long, value_name = "PCI", value_parser = clap::value_parser!(u16).range(..504))]
    own_cell: Option<u16>,
    /// Print one JSON object per millisecond, and no summary.
    #[arg(long)]
    json: bool,
}

/// Runs `charm classify`.
pub fn run(args: Args) -> anyhow::Result<()> {
    let model = model::load(args.model.as_deref())?;
    let recording = match args.format.as_deref().zip(args.rate) {
        Some((datatype, rate)) => Recording::open_raw(&args.file, datatype, rate)?,
        None => Recording::open(&args.file)?,
    };
    let duration = recording.duration();
    ensure!(
        duration >= WINDOW,
        "{} lasts only {duration:?}, and a window is {WINDOW:?}",
        args.file.display()
    );
    let own = args.own_cell.map(|pci| Technology::Lte(Pci(pci)));
    let mut classifier = Classifier::new(model);
    let mut out = BufWriter::new(io::stdout().lock());
    let mut summary = Summary::default();
    for (millisecond, window) in (0..).zip(recording.windows()) {
        let verdict = classifier.classify(&window?, own);
        summary.count(millisecond, verdict);
        if args.json {
            writeln!(out, "{}", line(millisecond, verdict))?;
        }
    }
    if !args.json {
        summary.write(&args, &mut out)?;
    }
    Ok(out.flush()?)
}

fn line(millisecond: u64, verdict: Verdict) -> serde_json::Value {
    let rounded = |value: f32| (f64::from(value) * 1e4).round() / 1e4;
    json!({
        "time_ms": millisecond,
        "class": verdict.class,
        "confidence": rounded(verdict.confidence),
        "entropy": rounded(verdict.entropy),
        "abstained": verdict.abstained,
    })
}

/// The windows of one class.
struct Tally {
    windows: u64,
    first: u64,
    last: u64,
    confidence: f64,
}

#[derive(Default)]
struct Summary {
    classes: BTreeMap<Class, Tally>,
    abstained: u64,
}

impl Summary {
    fn count(&mut self, millisecond: u64, verdict: Verdict) {
        let first = Tally {
            windows: 0,
            first: millisecond,
            last: millisecond,
            confidence: 0.0,
        };
        let tally = self.classes.entry(verdict.class).or_insert(first);
        tally.windows += 1;
        tally.last = millisecond;
        tally.confidence += f64::from(verdict.confidence);
        self.abstained += u64::from(verdict.abstained);
    }

    fn write(&self, args: &Args, out: &mut impl Write) -> io::Result<()> {
        let all: u64 = self.classes.values().map(|tally| tally.windows).sum();
        let besides = args
            .own_cell
            .map(|pci| format!(", besides our cell (PCI {pci})"));
        writeln!(
            out,
            "{}: {all} ms{}\n",
            args.file.display(),
            besides.unwrap_or_default()
        )?;
        writeln!(out, "class     windows    share  confidence  between")?;
        for (
            class,
            &Tally {
                windows,
                first,
                last,
                confidence,
            },
        ) in &self.classes
        {
            let (share, confidence) = (
                100.0 * windows as f64 / all as f64,
                confidence / windows as f64,
            );
            let end = last + 1;
            writeln!(
                out,
                "{class:<8} {windows:>8} {share:>7.1}% {confidence:>11.2}  {first} and {end} ms"
            )?;
        }
        if self.abstained > 0 {
            writeln!(
                out,
                "\nThe model was too unsure to name {} of the unknown.",
                self.abstained
            )?;
        }
        Ok(())
    }
}
