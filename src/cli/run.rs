//! `charm run`: the xApp.

use anyhow::Context;
use tracing::info;

use super::settings::{Flags, Settings, unless};
use super::{logging, model, runtime};
use crate::policy::Policy;
use crate::radio::Problems;
use crate::spectrum::Model;
use crate::store::Store;
use crate::xapp::{Checked, Config, Xapp};

/// Run the xApp: wait for E2 nodes, and take policies over A1
#[derive(clap::Args)]
#[command(after_help = "Examples:
  charm run
  charm run --config charm.toml --dry-run
  CHARM_E2__LISTEN=sctp://127.0.0.1:36421 charm run --log-format json")]
pub struct Args {
    /// Where E2 nodes connect [default: tcp://127.0.0.1:36421]
    #[arg(long, value_name = "URL")]
    e2_listen: Option<String>,
    /// Where A1, health and metrics are served [default: 127.0.0.1:8080]
    #[arg(long, value_name = "ADDRESS")]
    http_listen: Option<String>,
    /// Record decisions, and carry none out
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let shorthands = [
        ("--e2-listen", "e2.listen", args.e2_listen),
        ("--http-listen", "http.listen", args.http_listen),
        (
            "--dry-run",
            "policy.dry_run",
            args.dry_run.then(|| "true".into()),
        ),
    ];
    let (settings, mut problems) = args.flags.load(&[], &shorthands)?;
    runtime::until_signalled(async |stop| {
        let folder = problems.check("store.path", settings.store.folder());
        let configured = configure(settings, &Policy::default(), &mut problems).await;
        let (folder, (config, model)) = unless(problems, folder.zip(configured))?;
        let mut xapp = Xapp::start(config, model, Store::open(&folder)?, stop).await?;
        info!(e2 = %xapp.e2, http = %xapp.http, grpc = %xapp.grpc, store = %folder.display(), "charm is ready.");
        while let Some((node, notice)) = xapp.news.recv().await {
            logging::notice(&notice, Some(&node), None);
        }
        xapp.join().await.context("the xApp has failed")?;
        info!("charm has stopped.");
        Ok(())
    })
}

/// The xApp's configuration and its model. The configured policy is laid over `beneath`.
pub async fn configure(
    settings: Settings,
    beneath: &Policy,
    problems: &mut Problems,
) -> Option<(Checked, Model)> {
    let Settings {
        e2,
        http,
        grpc,
        spectrum,
        charting,
        policy,
        ..
    } = settings;
    let policy = problems
        .adopt("policy.", beneath.with(&policy))
        .unwrap_or_default();
    let model = problems.check("spectrum.model", model::load(spectrum.model.as_deref()));
    let config = Config {
        e2,
        http,
        grpc,
        charting,
        model_origins: spectrum.model_origins,
        policy,
    };
    problems.adopt("", config.check().await).zip(model)
}
