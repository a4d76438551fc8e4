//! Reading what people type: a word from a short list, and every mistake at once.

use std::fmt;

/// A word that is none of those expected.
#[derive(Debug, thiserror::Error)]
#[error("expected one of {expected}, found {found:?}")]
pub struct UnknownWord {
    expected: String,
    found: String,
}

/// The choice that `word` names, in any letter case and with or without hyphens: `wifi`, `WiFi`
/// and `Wi-Fi` are one word. A choice's name is that of its variant.
pub fn choose<T: Copy + fmt::Debug>(word: &str, choices: &[T]) -> Result<T, UnknownWord> {
    let name = |choice: &T| format!("{choice:?}").to_lowercase();
    let plain = word.trim().replace('-', "").to_lowercase();
    choices
        .iter()
        .copied()
        .find(|choice| name(choice) == plain)
        .ok_or_else(|| UnknownWord {
            expected: choices.iter().map(name).collect::<Vec<_>>().join(", "),
            found: word.to_owned(),
        })
}

/// Lets `#[serde(try_from = "String")]` read an enum by [`choose`].
macro_rules! chosen_by_name {
    ($type:ty: $choices:expr) => {
        impl TryFrom<String> for $type {
            type Error = $crate::radio::UnknownWord;

            fn try_from(word: String) -> Result<Self, Self::Error> {
                $crate::radio::choose(&word, &$choices)
            }
        }
    };
}
pub(crate) use chosen_by_name;

/// All that is wrong with some input, each entry starting with the key that it is about.
#[derive(Debug, Default, PartialEq, thiserror::Error)]
#[error("{}", .0.join("; "))]
pub struct Problems(pub Vec<String>);

impl Problems {
    /// Notes `problem`, unless the condition `holds`.
    pub fn require(&mut self, holds: bool, problem: impl fmt::Display) {
        if !holds {
            self.0.push(problem.to_string());
        }
    }

    /// The value, if there is one. An error is noted under `key`.
    pub fn check<T>(&mut self, key: &str, result: Result<T, impl fmt::Display>) -> Option<T> {
        result
            .inspect_err(|error| self.0.push(format!("{key}: {error:#}")))
            .ok()
    }

    /// The value, if there is one. Its problems are noted, each after `prefix`.
    pub fn adopt<T>(&mut self, prefix: &str, result: Result<T, Self>) -> Option<T> {
        let note = |inner: Self| {
            self.0
                .extend(inner.0.iter().map(|problem| format!("{prefix}{problem}")))
        };
        result.map_err(note).ok()
    }

    /// `value`, if nothing is wrong.
    pub fn or<T>(self, value: T) -> Result<T, Self> {
        if self.0.is_empty() {
            Ok(value)
        } else {
            Err(self)
        }
    }
}
