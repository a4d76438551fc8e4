//! Settings from a file, the environment and flags, with every mistake reported in one run.

use std::path::Path;

use anyhow::Context;
use config::{Config, ConfigError, FileFormat, Source, Value, ValueKind};
use serde::de::DeserializeOwned;

use crate::formats::file;
use crate::radio::Problems;

const MAX_KEY_BYTES: usize = 100;

/// The settings that hold a list. Outside a file, its items are separated by commas.
const LISTS: [&str; 4] = [
    "e2.allow",
    "spectrum.model_origins",
    "policy.ranking",
    "policy.allowed_channels_mhz",
];

/// Settings in rising order of precedence.
#[derive(Default)]
pub struct Layers(Vec<Setting>);

struct Setting {
    key: String,
    value: Value,
    /// Where the user wrote it.
    origin: String,
}

impl Layers {
    /// Adds a TOML file.
    pub fn file(&mut self, path: &Path) -> anyhow::Result<()> {
        let read = || {
            let text = file::read_text(path, file::TYPED_BYTES)?;
            anyhow::Ok(config::File::from_str(&text, FileFormat::Toml).collect()?)
        };
        for (key, value) in read().with_context(|| format!("cannot read {}", path.display()))? {
            self.tree(key, value, &path.display().to_string());
        }
        Ok(())
    }

    /// Adds the variables named `CHARM_SECTION__KEY`. Returns the names of those that begin
    /// alike and lack the double underscore, other than the ones that Kubernetes sets.
    pub fn environment(
        &mut self,
        variables: impl Iterator<Item = (String, String)>,
    ) -> Vec<String> {
        let mut ignored = Vec::new();
        for (name, text) in variables {
            match name.strip_prefix("CHARM_") {
                Some(key) if key.contains("__") => {
                    self.text(&key.replace("__", ".").to_lowercase(), &text, &name)
                }
                Some(key) if !key.contains("PORT") && !key.contains("SERVICE_") => {
                    ignored.push(name)
                }
                _ => {}
            }
        }
        ignored
    }

    /// Adds one setting, as typed in a shell.
    pub fn text(&mut self, key: &str, text: &str, origin: &str) {
        let value = if LISTS.contains(&key) {
            let items = text
                .split(',')
                .map(|item| item.trim_matches(['[', ']', '"', '\'', ' ']));
            Value::from(items.filter(|item| !item.is_empty()).collect::<Vec<_>>())
        } else {
            Value::from(text)
        };
        self.0.push(Setting {
            key: key.to_owned(),
            value,
            origin: origin.to_owned(),
        });
    }

    /// Reads a `T`, all of whose fields have defaults, from the settings that are right, and
    /// lists those that are wrong. Serde stops at its first error, so each is first tried alone.
    pub fn read<T: DeserializeOwned>(mut self) -> Result<(T, Problems), ConfigError> {
        let mut problems = Problems::default();
        self.0.retain(|setting| {
            let Setting { key, origin, .. } = setting;
            problems
                .check(&format!("{key} (from {origin})"), alone::<T>(setting))
                .is_some()
        });
        problems.0.sort();
        Ok((merge(&self.0)?, problems))
    }

    fn tree(&mut self, key: String, value: Value, origin: &str) {
        match value.kind {
            ValueKind::Table(table) if !table.is_empty() => {
                table
                    .into_iter()
                    .for_each(|(name, value)| self.tree(format!("{key}.{name}"), value, origin));
            }
            // As text, 2.0 passes for a whole number, and 2.6 is not rounded to one.
            ValueKind::Float(number) => self.text(&key, &number.to_string(), origin),
            _ => self.0.push(Setting {
                key,
                value,
                origin: origin.to_owned(),
            }),
        }
    }
}

fn alone<T: DeserializeOwned>(setting: &Setting) -> Result<T, String> {
    // The library would read anything else as a path expression, with indices.
    let plain = |word: &str| {
        !word.is_empty()
            && word
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
    };
    if !setting.key.split('.').all(plain) || setting.key.len() > MAX_KEY_BYTES {
        return Err("unknown key".into());
    }
    merge(std::slice::from_ref(setting)).map_err(|error| cause(&error))
}

fn merge<T: DeserializeOwned>(settings: &[Setting]) -> Result<T, ConfigError> {
    // The builder keeps one value for each key, and the last one set wins.
    let set = |builder: config::ConfigBuilder<_>, setting: &Setting| {
        builder.set_override(&setting.key, setting.value.clone())
    };
    settings
        .iter()
        .try_fold(Config::builder(), set)?
        .build()?
        .try_deserialize()
}

/// The error without the key, which the caller names better.
fn cause(error: &ConfigError) -> String {
    match error {
        ConfigError::At { error, .. } => cause(error),
        ConfigError::Type {
            unexpected,
            expected,
            ..
        } => format!("expected {expected}, found {unexpected}"),
        other => other.to_string().replace("unknown field", "unknown key"),
    }
}
