//! A scenario file: the channels, our cell, and who else is on the air when.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;

use crate::formats::file;
use crate::policy::{Policy, SpectrumPolicy};
use crate::radio::{Coexistence, Db, Frequency, Problems, Seconds, Time};
use crate::synth::Kind;

const BUILT_IN: [(&str, &str); 4] = [
    ("tour", include_str!("../../../scenarios/tour.toml")),
    ("paper-a", include_str!("../../../scenarios/paper-a.toml")),
    ("paper-b", include_str!("../../../scenarios/paper-b.toml")),
    ("steady", include_str!("../../../scenarios/steady.toml")),
];

const VERSION: u32 = 1;
const MAX_CHANNELS: usize = 64;
const MAX_EMITTERS: usize = 256;
const MAX_UES: u16 = 64;

/// A checked scenario.
#[derive(Clone, Debug)]
pub struct Scenario {
    /// What it shows, in a sentence or two.
    pub about: Option<String>,
    /// How long the demo runs.
    pub duration: Duration,
    /// The node's channels.
    pub channels_mhz: Vec<Frequency>,
    /// Where the cell starts.
    pub serving_mhz: Frequency,
    /// The sensing radio's retune time.
    pub retune: Duration,
    /// Our own cell at full load, over the sensing radio's noise.
    pub own_cell_snr_db: Db,
    /// How many UEs are connected.
    pub ues: u16,
    /// Everyone else on the air.
    pub emitters: Vec<Emitter>,
    /// What goes wrong in the node.
    pub faults: Faults,
    /// The policy that the demo's xApp starts with. The agent does not read it.
    pub policy: Policy,
}

/// A transmitter that is not ours.
#[derive(Clone, Debug)]
pub struct Emitter {
    /// The one channel on which it is heard.
    pub channel: Frequency,
    /// When it comes on.
    pub start: Time,
    /// When it goes off, if ever.
    pub stop: Option<Time>,
    /// Its power while it sends, over the sensing radio's noise.
    pub snr: Db,
    /// What it sends, in a loop.
    pub source: Source,
}

/// Where an emitter's signal comes from.
#[derive(Clone, Debug)]
pub enum Source {
    /// It is synthesised.
    Synthetic {
        /// The technology.
        kind: Kind,
        /// From 0, idle, to 1, saturated.
        load: f32,
    },
    /// A SigMF recording.
    Recording(PathBuf),
}

/// Failures for the xApp to cope with.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Faults {
    /// So many handovers move no UE.
    pub failed_handovers: u32,
    /// After those, so many leave one UE behind.
    pub partial_handovers: u32,
}

/// Why a scenario cannot be played.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each has its message")]
pub enum ScenarioError {
    #[error("it is neither a built-in scenario ({names}) nor a readable file: {0}", names = BUILT_IN.map(|(name, _)| name).join(", "))]
    Unreadable(std::io::Error),
    #[error(transparent)]
    Syntax(#[from] toml::de::Error),
    #[error(transparent)]
    Invalid(Problems),
    #[error("cannot play the recording {}: {why}", path.display())]
    Recording { path: PathBuf, why: String },
}

impl Emitter {
    /// Whether it is on `channel` at `time`.
    pub fn is_on(&self, channel: Frequency, time: Time) -> bool {
        self.channel == channel && self.start <= time && self.stop.is_none_or(|stop| time < stop)
    }

    /// Whether a cell in `mode` makes room for it. A recording's technology is not known, so any
    /// coexistence mode counts for one.
    pub fn is_spared_by(&self, mode: Coexistence) -> bool {
        match self.source {
            Source::Synthetic {
                kind: Kind::Wifi, ..
            } => mode == Coexistence::Wifi,
            Source::Synthetic {
                kind: Kind::Lte, ..
            } => mode == Coexistence::Lte,
            Source::Synthetic { .. } => false,
            Source::Recording(_) => mode != Coexistence::None,
        }
    }
}

impl Scenario {
    /// The built-in scenario of this name, or else the file at this path.
    pub fn load(name: &Path) -> Result<Self, ScenarioError> {
        if let Some((_, text)) = BUILT_IN
            .iter()
            .find(|(built_in, _)| name.as_os_str().eq_ignore_ascii_case(built_in))
        {
            return Self::parse(text, Path::new(""));
        }
        let text = file::read_text(name, file::TYPED_BYTES).map_err(ScenarioError::Unreadable)?;
        Self::parse(&text, name.parent().unwrap_or(name))
    }

    /// Reads a scenario whose recordings are relative to `folder`.
    pub fn parse(text: &str, folder: &Path) -> Result<Self, ScenarioError> {
        toml::from_str::<File>(text)?
            .check(folder)
            .map_err(ScenarioError::Invalid)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    version: Option<u32>,
    about: Option<String>,
    duration_s: Seconds,
    channels_mhz: Vec<Frequency>,
    serving_mhz: Frequency,
    retune_ms: Option<f64>,
    own_cell_snr_db: Option<Db>,
    ues: Option<u16>,
    #[serde(default)]
    emitter: Vec<EmitterTable>,
    #[serde(default)]
    faults: Faults,
    #[serde(default)]
    policy: SpectrumPolicy,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct EmitterTable {
    channel_mhz: Frequency,
    #[serde(default)]
    start_s: Seconds,
    stop_s: Option<Seconds>,
    snr_db: Option<Db>,
    kind: Option<Kind>,
    load: Option<f32>,
    recording: Option<PathBuf>,
}

fn snr(problems: &mut Problems, given: Option<Db>, key: &str) -> Db {
    let snr = given.unwrap_or(Db(25.0));
    problems.require(
        (-30.0..=80.0).contains(&snr.0),
        format_args!("{key}: expected -30 to 80 dB"),
    );
    snr
}

impl File {
    fn check(self, folder: &Path) -> Result<Scenario, Problems> {
        let mut problems = Problems::default();
        let (channels, ues, retune_ms) = (
            self.channels_mhz,
            self.ues.unwrap_or(3),
            self.retune_ms.unwrap_or(5.0),
        );
        problems.require(
            self.version.is_none_or(|v| v == VERSION),
            format_args!("version: this charm reads version {VERSION}"),
        );
        problems.require(
            !self.duration_s.0.is_zero(),
            "duration_s: expected more than 0",
        );
        problems.require(
            channels.len() <= MAX_CHANNELS,
            format_args!("channels_mhz: at most {MAX_CHANNELS} channels"),
        );
        problems.require(
            BTreeSet::from_iter(&channels).len() == channels.len(),
            "channels_mhz: a channel is listed twice",
        );
        problems.require(
            channels.contains(&self.serving_mhz),
            format_args!("serving_mhz: {} is not in channels_mhz", self.serving_mhz),
        );
        problems.require(
            (0.0..=2000.0).contains(&retune_ms),
            "retune_ms: expected 0 to 2000",
        );
        problems.require(ues <= MAX_UES, format_args!("ues: at most {MAX_UES}"));
        problems.require(
            self.emitter.len() <= MAX_EMITTERS,
            format_args!("emitter: at most {MAX_EMITTERS} emitters"),
        );
        let own_cell_snr_db = snr(&mut problems, self.own_cell_snr_db, "own_cell_snr_db");
        let tables = self.emitter.into_iter().zip(1..);
        let emitters = tables
            .filter_map(|(table, n)| table.check(n, &channels, folder, &mut problems))
            .collect();

        let policy = problems.adopt("policy.", Policy::default().with(&self.policy));
        problems.or(Scenario {
            about: self.about,
            duration: self.duration_s.0,
            channels_mhz: channels,
            serving_mhz: self.serving_mhz,
            retune: Duration::from_micros((retune_ms * 1000.0).round() as u64),
            own_cell_snr_db,
            ues,
            emitters,
            faults: self.faults,
            policy: policy.unwrap_or_default(),
        })
    }
}

impl EmitterTable {
    fn check(
        self,
        number: usize,
        channels: &[Frequency],
        folder: &Path,
        problems: &mut Problems,
    ) -> Option<Emitter> {
        let (channel, load) = (self.channel_mhz, self.load.unwrap_or(0.5));
        let snr = snr(problems, self.snr_db, &format!("emitter {number}: snr_db"));
        let mut require = |holds, problem: &str| {
            problems.require(holds, format_args!("emitter {number}: {problem}"))
        };
        require(
            channels.contains(&channel),
            &format!("channel_mhz: {channel} is not in channels_mhz"),
        );
        require(
            self.stop_s.is_none_or(|stop| stop > self.start_s),
            "stop_s is not after start_s",
        );
        require(
            (0.0..=1.0).contains(&load),
            "load: expected 0 (idle) to 1 (saturated)",
        );
        require(
            self.load.is_none() || self.recording.is_none(),
            "a recording takes no load",
        );
        require(
            self.kind.is_some() != self.recording.is_some(),
            "give either kind or recording",
        );

        let synthetic = self.kind.map(|kind| Source::Synthetic { kind, load });
        let source = synthetic.or(self
            .recording
            .map(|path| Source::Recording(folder.join(path))))?;
        Some(Emitter {
            channel,
            start: Time(self.start_s.0),
            stop: self.stop_s.map(|stop| Time(stop.0)),
            snr,
            source,
        })
    }
}
