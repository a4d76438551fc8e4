//! From a class's rule to settings that the node can take.

use super::{Algorithm, Policy, Rule};
use crate::radio::{Capabilities, Class, Coexistence, Db, Frequency, Settings};

impl Policy {
    pub(super) fn rule(&self, class: Class) -> Rule {
        let rule = self
            .rules
            .get(&class)
            .filter(|_| self.algorithm != Algorithm::Paper);
        rule.copied().unwrap_or_default()
    }

    /// The settings for serving on `channel` beside `class`, for a cell now in mode `current`.
    pub(super) fn settings(
        &self,
        node: &Capabilities,
        channel: Frequency,
        class: Class,
        current: Coexistence,
    ) -> Settings {
        let rule = self.rule(class);
        let mode = rule.coexistence.unwrap_or(match class {
            Class::Clear | Class::Nr => Coexistence::None,
            Class::Wifi => Coexistence::Wifi,
            Class::Lte => Coexistence::Lte,
            // A mixture may well still hold the neighbour that we were making room for.
            Class::Unknown => current,
        });
        self.within(node, channel, mode, rule)
    }

    /// Brings a wish within the node's advertised limits and the operator's ceiling.
    pub(super) fn within(
        &self,
        node: &Capabilities,
        channel: Frequency,
        mode: Coexistence,
        rule: Rule,
    ) -> Settings {
        let range = node.tx_gain;
        let ceiling = self.tx_gain_ceiling.unwrap_or(range.start);
        let gain = (range.start + rule.tx_gain_offset_db)
            .0
            .min(ceiling.0)
            .min(range.max.0)
            .max(range.min.0);
        let widths = || node.bandwidths.iter().copied();
        let bandwidth = match rule.bandwidth_mhz {
            Some(widest) => widths()
                .filter(|&width| width <= widest)
                .max()
                .or(widths().min()),
            None => widths().next(),
        };
        Settings {
            channel,
            coexistence: if node.coexistence.contains(&mode) {
                mode
            } else {
                Coexistence::None
            },
            // Down to E2's tenths of a decibel, so that the node can report this very value.
            tx_gain: Db((gain * 10.0 + 0.01).floor() / 10.0),
            bandwidth: bandwidth.expect("a node advertises at least one bandwidth"),
        }
    }
}
