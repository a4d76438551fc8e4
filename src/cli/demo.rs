//! `charm demo`: the xApp and a simulated DU together, with the story told as it happens.

use std::io::{Write, stdout};
use std::time::Duration;

use anyhow::Context;
use serde_json::json;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use super::agent::Scene;
use super::settings::{Flags, unless};
use super::{logging, run, runtime};
use crate::agent::sim::{Emitter, Scenario, Simulator, Source};
use crate::agent::{Agent, serve};
use crate::control::{Handover, Notice};
use crate::radio::{Time, WINDOW};
use crate::spectrum::Model;
use crate::store::Store;
use crate::xapp::{Checked, Config, Rehearsal, Xapp};

/// Any free port will do, and the story takes the place of the log.
const DEFAULTS: [(&str, &str); 4] = [
    ("e2.listen", "tcp://127.0.0.1:0"),
    ("http.listen", "127.0.0.1:0"),
    ("grpc.listen", "127.0.0.1:0"),
    ("log.level", "warn"),
];

/// Watch the xApp steer a simulated cell; needs no radio and no RIC
#[derive(clap::Args)]
#[command(after_help = "Examples:
  charm demo
  charm demo --scenario paper-a --json
  charm demo --scenario site.toml --set policy.ranking=clear,lte")]
pub struct Args {
    #[command(flatten)]
    scene: Scene,
    /// Run in virtual time, and print only the result
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let (settings, mut problems) = args.flags.load(&DEFAULTS, &args.scene.shorthands())?;
    let built = settings.agent.build(&mut problems);
    let beneath = built
        .as_ref()
        .map(|(scenario, _)| scenario.policy.clone())
        .unwrap_or_default();
    let configured =
        runtime::block_on(async { Ok(run::configure(settings, &beneath, &mut problems).await) })?;
    let ((scenario, agent), (checked, model)) = unless(problems, built.zip(configured))?;
    if args.json {
        rehearse(checked.config, model, agent, Time(scenario.duration))
    } else {
        runtime::until_signalled(async |stop| perform(checked, model, agent, &scenario, stop).await)
    }
}

fn rehearse(
    config: Config,
    model: Model,
    agent: Agent<Simulator>,
    end: Time,
) -> anyhow::Result<()> {
    let mut rehearsal = Rehearsal::new(config, model, agent);
    // In short steps, so that the xApp's story and the agent's log stay in order.
    let (mut now, mut told) = (Time::ZERO, 0);
    while now < end {
        now = end.min(now + WINDOW);
        rehearsal.run_until(now);
        for (at, notice) in &rehearsal.notices()[told..] {
            logging::notice(notice, None, Some(*at));
        }
        told = rehearsal.notices().len();
    }
    let row = |Handover {
                   ordered, from, to, ..
               }| {
        json!({"at_s": ordered.seconds(), "from_mhz": from, "to_mhz": to.channel, "coexistence": to.coexistence})
    };
    let result = json!({
        "handovers": rehearsal.handovers().map(row).collect::<Vec<_>>(),
        "interfered_s": Time(rehearsal.backend().interfered(end)).seconds(),
    });
    Ok(writeln!(stdout(), "{result}")?)
}

async fn perform(
    config: Checked,
    model: Model,
    mut agent: Agent<Simulator>,
    scenario: &Scenario,
    stop: CancellationToken,
) -> anyhow::Result<()> {
    let stop_xapp = CancellationToken::new();
    let mut xapp = Xapp::start(config, model, Store::in_memory()?, stop_xapp.clone()).await?;
    introduce(scenario, &xapp)?;

    let (epoch, endpoint, stop_agent) = (Instant::now(), xapp.e2.clone(), stop.clone());
    let node = tokio::spawn(async move {
        serve(&mut agent, &endpoint, epoch, &stop_agent)
            .await
            .map(|()| agent)
    });
    let tell = |who: &str, what: &dyn std::fmt::Display| {
        writeln!(
            stdout(),
            "{:7.3} s  {who:<5}  {what}",
            epoch.elapsed().as_secs_f64()
        )
    };
    let mut script = script(scenario).into_iter().peekable();
    let mut handovers = 0;
    loop {
        let next = script.peek().map_or(scenario.duration, |&(Time(at), _)| at);
        tokio::select! {
            biased;
            () = stop.cancelled() => break,
            () = sleep_until(epoch + next) => match script.next() {
                Some((_, line)) => tell("air", &line)?,
                None => break,
            },
            Some((_, notice)) = xapp.news.recv() => {
                handovers += usize::from(matches!(notice, Notice::HandedOver(_)));
                tell("charm", &notice)?;
            }
        }
    }

    let end = epoch.elapsed().min(scenario.duration);
    stop.cancel();
    let agent = node.await.context("the simulated DU has failed")??;
    let kept = xapp.metrics.core_memory_samples.get();
    stop_xapp.cancel();
    xapp.join().await.context("the xApp has failed")?;
    summarise(end, handovers, agent.backend().interfered(Time(end)), kept)
}

fn introduce(scenario: &Scenario, xapp: &Xapp) -> std::io::Result<()> {
    let mut out = stdout().lock();
    if let Some(about) = &scenario.about {
        writeln!(out, "{about}\n")?;
    }
    writeln!(
        out,
        "A simulated base station sends what its radio hears to charm, over {}.\n\
         Lines marked \"air\" are what really happens. charm is not told: it works that out from the samples.\n\
         A \"UE\" is a phone, a \"handover\" moves the phones to another channel, and \"coexistence\" makes\n\
         room for a neighbour. This takes {} s; Ctrl-C ends it. Status, A1 and metrics: http://{}/\n",
        xapp.e2,
        scenario.duration.as_secs_f64(),
        xapp.http,
    )
}

/// What happens on the air, in order.
fn script(scenario: &Scenario) -> Vec<(Time, String)> {
    let lines = |Emitter {
                     channel,
                     start,
                     stop,
                     source,
                     ..
                 }: &Emitter| {
        let who = match source {
            Source::Synthetic { kind, load: 0.0 } => format!("An idle {kind} neighbour"),
            Source::Synthetic { kind, .. } => format!("A neighbour's {kind}"),
            Source::Recording(path) => format!("The recording {}", path.display()),
        };
        let stop = stop.map(|stop| (stop, format!("{who} stops on {channel}.")));
        [Some((*start, format!("{who} starts on {channel}."))), stop]
    };
    let mut script: Vec<_> = scenario.emitters.iter().flat_map(lines).flatten().collect();
    script.retain(|&(Time(at), _)| at < scenario.duration);
    script.sort();
    script
}

fn summarise(
    end: Duration,
    handovers: usize,
    interfered: Duration,
    kept: i64,
) -> anyhow::Result<()> {
    let (end, interfered) = (end.as_secs_f64(), interfered.as_secs_f64());
    Ok(writeln!(
        stdout(),
        "\nIn {end:.0} s the cell made {handovers} handover(s), and was interfered with for {interfered:.2} s.\n\
         {kept} samples of the UEs' radio channels (CSI) are in the core memory."
    )?)
}
