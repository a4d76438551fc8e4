//! `charm train`: makes a classifier from synthetic air.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::{Context, anyhow, ensure};
use indicatif::{ProgressBar, ProgressStyle};

use crate::a1::{ModelPolicy, Origin, read_token};
use crate::spectrum::Model;
use crate::trainer::{Destination, Progress, Recipe, Report};

/// The features of this many windows take about 15 GB.
const MAX_WINDOWS: u32 = 10_000_000;

/// Train a spectrum classifier on synthetic signals. The defaults reproduce the built-in one.
///
/// Uses every core, or as many as RAYON_NUM_THREADS says; the model is the same either way.
#[derive(clap::Args)]
pub struct Args {
    /// The source of all chance.
    #[arg(long, default_value_t = Recipe::default().seed)]
    seed: u64,
    /// How many 1 ms windows to learn from.
    #[arg(long, default_value_t = Recipe::default().windows)]
    windows: NonZeroU32,
    /// How many times to go through them.
    #[arg(long, default_value_t = Recipe::default().epochs)]
    epochs: NonZeroU32,
    /// Where to write the model.
    #[arg(long, value_name = "FILE", default_value = "model.onnx")]
    out: PathBuf,
    /// Then put the model in force in the xApp at this address, such as http://127.0.0.1:8080.
    #[arg(long, value_name = "URL", value_parser = Origin::of)]
    deploy: Option<Origin>,
    /// Have the xApp fetch the model from this URL, where --out is served, and do not send it.
    #[arg(long, value_name = "URL", requires = "deploy")]
    model_url: Option<String>,
    /// The file with the xApp's bearer token.
    #[arg(long, value_name = "FILE", requires = "deploy")]
    token_file: Option<PathBuf>,
}

/// Runs `charm train`.
pub fn run(args: Args) -> anyhow::Result<()> {
    let Args {
        seed,
        windows,
        epochs,
        out,
        deploy,
        model_url,
        token_file,
    } = args;
    ensure!(
        windows.get() <= MAX_WINDOWS,
        "--windows may be at most {MAX_WINDOWS}"
    );
    let token = token_file
        .as_deref()
        .map(read_token)
        .transpose()
        .map_err(|why| anyhow!("--token-file: {why}"))?;
    let destination = deploy.map(|origin| Destination { origin, token });
    destination
        .iter()
        .try_for_each(Destination::probe)
        .context("--deploy")?;
    let unwritable = || format!("cannot write {}", out.display());
    // A bad path fails now and not minutes on, and an earlier model stays until there is a new one.
    OpenOptions::new()
        .create(true)
        .append(true)
        .open(&out)
        .with_context(unwritable)?;

    let (model, report) = train(Recipe {
        seed,
        windows,
        epochs,
    })?;
    let onnx = model.to_onnx();
    fs::write(&out, &onnx).with_context(unwritable)?;
    writeln!(io::stdout(), "{report}\nWrote {}", out.display())?;

    if let Some(destination) = destination {
        let policy = ModelPolicy::new(&onnx, model_url);
        destination
            .deploy(&policy)
            .context("the model is written, but not deployed")?;
        writeln!(
            io::stdout(),
            "Deployed {} to {}",
            policy.sha256(),
            destination.origin
        )?;
    }
    Ok(())
}

/// Trains, and shows how far it has got.
fn train(recipe: Recipe) -> anyhow::Result<(Model, Report)> {
    let style = ProgressStyle::with_template("{msg:24} {wide_bar} {pos}/{len}, {eta} left")?;
    let [drawing, learning] = [recipe.all_windows(), recipe.epochs.get().into()]
        .map(|len| ProgressBar::new(len).with_style(style.clone()));
    drawing.set_message("Synthesising windows");
    let trained = recipe.train(|progress| match progress {
        Progress::Window => advance(&drawing),
        Progress::Epoch { loss } => {
            if !drawing.is_finished() {
                drawing.finish_and_clear();
                learning.reset_eta();
            }
            learning.set_message(format!("Learning, loss {loss:.3}"));
            advance(&learning);
        }
    });
    learning.finish_and_clear();
    Ok(trained)
}

/// One step on. Where no bar can be drawn, as in a log file, every tenth of the way is a line.
fn advance(bar: &ProgressBar) {
    bar.inc(1);
    let (done, all) = (bar.position(), bar.length().unwrap_or_default());
    if bar.is_hidden() && done.is_multiple_of(all.div_ceil(10)) {
        // Progress that nobody reads is no reason to stop.
        writeln!(io::stderr(), "{}: {done}/{all}", bar.message()).ok();
    }
}
