//! `charm run`: the xApp.

use std::path::PathBuf;

use anyhow::Context;
use tracing::{error, info, warn};

use super::settings::{Flags, Settings, refuse};
use super::{model, runtime};
use crate::control::{Fault, Notice};
use crate::policy::Policy;
use crate::spectrum::Model;
use crate::store::Store;
use crate::xapp::{Config, News, Xapp};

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
    let (settings, problems) = args.flags.load(&[], &shorthands)?;
    runtime::until_signalled(async |stop| {
        let folder = settings.store.path.clone().or_else(default_store);
        let (config, model) = configure(settings, problems, &Policy::default()).await?;
        let folder = folder.context("there is no home folder to keep state in: set store.path")?;
        let mut xapp = Xapp::start(config, model, Store::open(&folder)?, stop).await?;
        info!(e2 = %xapp.e2, http = %xapp.http, grpc = %xapp.grpc, store = %folder.display(), "charm is ready.");
        while let Some(news) = xapp.news.recv().await {
            log(&news);
        }
        xapp.join().await.context("the xApp has failed")?;
        info!("charm has stopped.");
        Ok(())
    })
}

/// The xApp's configuration and model, or `problems` together with every other one.
pub async fn configure(
    settings: Settings,
    mut problems: Vec<String>,
    beneath: &Policy,
) -> anyhow::Result<(Config, Model)> {
    let Settings {
        e2,
        http,
        grpc,
        spectrum,
        charting,
        policy,
        ..
    } = settings;
    let policy = beneath.with(&policy).unwrap_or_else(|invalid| {
        problems.extend(invalid.0.iter().map(|problem| format!("policy.{problem}")));
        beneath.clone()
    });
    let model = model::load(spectrum.model.as_deref());
    problems.extend(
        model
            .as_ref()
            .err()
            .map(|error| format!("spectrum.model: {error:#}")),
    );
    let config = Config {
        e2,
        http,
        grpc,
        charting,
        policy,
    };
    problems.extend(config.problems().await);
    refuse(&problems)?;
    Ok((config, model?))
}

fn default_store() -> Option<PathBuf> {
    Some(
        dirs::state_dir()
            .or_else(dirs::data_local_dir)?
            .join("charm"),
    )
}

fn log((node, notice): &News) {
    match notice {
        Notice::Decided(decision) => {
            let classes = decision
                .candidates
                .iter()
                .map(|c| format!("{}={}", c.channel.mhz(), c.evidence.class.name()));
            let candidates = classes.collect::<Vec<_>>().join(",");
            let (from_mhz, to_mhz) = (
                decision.from.channel.mhz(),
                decision.plan.settings.channel.mhz(),
            );
            info!(%node, from_mhz, to_mhz, dry_run = decision.dry_run, candidates, "{notice}");
        }
        Notice::Fault(Fault::Stranded { .. }) => error!(%node, "{notice}"),
        _ if notice.is_warning() => warn!(%node, "{notice}"),
        _ => info!(%node, "{notice}"),
    }
}
