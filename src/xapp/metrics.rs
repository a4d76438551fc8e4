//! The Prometheus metrics. Every label takes one of a few fixed values.

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::{Metric, Registry};

use crate::control::{Fault, Handover, NodeStatus, Notice};

type Label = [(&'static str, &'static str); 1];

/// A counter for each value of one label.
#[derive(Clone, Debug)]
pub struct Counters {
    label: &'static str,
    family: Family<Label, Counter>,
}

impl Counters {
    pub(super) fn count(&self, value: &'static str) {
        self.family.get_or_create(&[(self.label, value)]).inc();
    }
}

/// What the xApp counts.
#[derive(Debug)]
pub struct Metrics {
    registry: Registry,
    pub(super) connections: Gauge,
    pub(super) windows: Counters,
    pub(super) dropped: Counters,
    pub(super) csi: Counters,
    /// Samples held in all core memories.
    pub core_memory_samples: Gauge,
    pub(super) core_memory_bytes: Gauge,
    handovers: Counters,
    faults: Counter,
    nodes: Family<Label, Gauge>,
    stranded: Gauge,
}

impl Default for Metrics {
    fn default() -> Self {
        fn add<M: Metric + Clone + Default>(registry: &mut Registry, name: &str, help: &str) -> M {
            let metric = M::default();
            registry.register(name, help, metric.clone());
            metric
        }
        let mut registry = Registry::with_prefix("charm");
        let r = &mut registry;
        let by = |label, family| Counters { label, family };
        Self {
            connections: add(r, "e2_connections", "Open E2 connections"),
            windows: by("class", add(r, "windows", "Windows classified")),
            dropped: by(
                "queue",
                add(r, "dropped", "Items dropped from a full queue"),
            ),
            csi: by(
                "result",
                add(r, "csi_samples", "CSI samples offered to a core memory"),
            ),
            core_memory_samples: add(
                r,
                "core_memory_samples",
                "Samples held in all core memories",
            ),
            core_memory_bytes: add(r, "core_memory_bytes", "Bytes held by all core memories"),
            handovers: by("outcome", add(r, "handovers", "Handovers that have ended")),
            faults: add(r, "faults", "Faults reported about nodes"),
            nodes: add(r, "nodes", "Nodes with our service model"),
            stranded: add(r, "stranded_ues", "UEs that a handover has left behind"),
            registry,
        }
    }
}

impl Metrics {
    pub(super) fn observe(&self, notice: &Notice) {
        match notice {
            Notice::HandedOver(Handover { behind: 0, .. }) => self.handovers.count("done"),
            Notice::HandedOver(_) => self.handovers.count("partial"),
            Notice::CalledOff(_) => self.handovers.count("called_off"),
            Notice::Fault(Fault::RolledBack { .. }) => self.handovers.count("rolled_back"),
            _ => {}
        }
        self.faults
            .inc_by(matches!(notice, Notice::Fault(_)).into());
    }

    /// In the OpenMetrics text format, with the gauges of `nodes`.
    pub(super) fn encode(&self, nodes: &[NodeStatus]) -> String {
        let state = |node: &NodeStatus| match (&node.state, node.dry_run) {
            (None, _) => "silent",
            (_, Some(_)) => "dry_run",
            _ => "controlled",
        };
        for label in ["controlled", "dry_run", "silent"] {
            let count = nodes.iter().filter(|node| state(node) == label).count();
            self.nodes
                .get_or_create(&[("state", label)])
                .set(count as i64);
        }
        let states = nodes.iter().filter_map(|node| node.state.as_ref());
        self.stranded
            .set(states.map(|state| i64::from(state.stranded())).sum());

        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry)
            .expect("writing to a string succeeds");
        text
    }
}
