//! The RAN function definition: what a node can do.

use std::collections::HashSet;

use super::asn::{self, Content};
use super::{Error, OID, payload, require};
use crate::e2::RanFunction;
use crate::radio::{Capabilities, Coexistence, GainRange};

/// The function that a node with these capabilities offers in E2 Setup.
pub fn function(id: u16, capabilities: &Capabilities) -> Result<RanFunction, Error> {
    require(id < 4096, "a RAN function id is below 4096")?;
    check(capabilities)?;
    let GainRange { min, start, max } = capabilities.tx_gain;
    let definition = asn::Capabilities {
        simulated: capabilities.simulated,
        channels: convert(&capabilities.channels),
        sensing_retune: capabilities.sensing_retune.map(Into::into),
        csi: capabilities.csi,
        retune: capabilities.retune,
        mute: capabilities.mute,
        handover: capabilities.handover,
        coexistence: convert(&capabilities.coexistence),
        tx_gain: asn::GainRange::new(min.try_into()?, start.try_into()?, max.try_into()?),
        bandwidths: convert(&capabilities.bandwidths),
    };
    Ok(RanFunction {
        id,
        oid: OID.to_owned(),
        revision: 1,
        definition: payload::wrap(Content::functionDefinition(definition))?,
    })
}

/// What a node can do, if `function` is ours: any other is [`Error::Foreign`].
pub fn capabilities(function: &RanFunction) -> Result<Capabilities, Error> {
    if function.oid != OID {
        return Err(Error::Foreign);
    }
    let Content::functionDefinition(definition) = payload::open(&function.definition)? else {
        return Err(Error::Expected("a function definition"));
    };
    let capabilities = Capabilities {
        simulated: definition.simulated,
        channels: convert(&definition.channels),
        sensing_retune: definition.sensing_retune.map(Into::into),
        csi: definition.csi,
        retune: definition.retune,
        mute: definition.mute,
        handover: definition.handover,
        coexistence: convert(&definition.coexistence),
        tx_gain: GainRange {
            min: definition.tx_gain.min.into(),
            start: definition.tx_gain.start.into(),
            max: definition.tx_gain.max.into(),
        },
        bandwidths: convert(&definition.bandwidths),
    };
    check(&capabilities)?;
    Ok(capabilities)
}

fn check(node: &Capabilities) -> Result<(), Error> {
    let GainRange { min, start, max } = node.tx_gain;
    let distinct: HashSet<_> = node.channels.iter().collect();
    require(!node.channels.is_empty(), "a node has a channel")?;
    require(
        distinct.len() == node.channels.len(),
        "no channel is listed twice",
    )?;
    require(!node.bandwidths.is_empty(), "a node has a bandwidth")?;
    require(
        min <= start && start <= max,
        "the starting gain is within the gain's limits",
    )?;
    require(
        !node.coexistence.contains(&Coexistence::None),
        "\"none\" is not listed as a coexistence mode",
    )
}

fn convert<A: Clone, B: From<A>>(items: &[A]) -> Vec<B> {
    items.iter().cloned().map(B::from).collect()
}
