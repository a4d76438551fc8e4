//! The node's own line of defence: what it will not do, whoever asks.

use crate::radio::{Capabilities, CellId, Coexistence, Command, Frequency, NodeState, Role};

/// Why a control is not started.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Refusal {
    #[error("the node does not advertise this action or this value")]
    NotAdvertised,
    #[error("{0} is not one of the node's channels")]
    UnknownChannel(Frequency),
    #[error("the node has no {0}")]
    UnknownCell(CellId),
    #[error("{0} is serving or has UEs, which would be dropped")]
    InUse(CellId),
    #[error("another cell of the node is on {0}")]
    Occupied(Frequency),
    #[error("{0} is not on the air, so UEs cannot find it")]
    Muted(CellId),
    #[error("an earlier control is still under way")]
    Busy,
}

pub(super) fn check(
    node: &Capabilities,
    state: &NodeState,
    command: Command,
) -> Result<(), Refusal> {
    let require = |holds: bool, refusal| if holds { Ok(()) } else { Err(refusal) };
    let advertised = |holds| require(holds, Refusal::NotAdvertised);
    let known = |channel| {
        require(
            node.channels.contains(&channel),
            Refusal::UnknownChannel(channel),
        )
    };
    let cell = |id| state.cell(id).ok_or(Refusal::UnknownCell(id));
    let unused = |id| {
        cell(id)
            .and_then(|cell| require(cell.role == Role::Idle && cell.ues == 0, Refusal::InUse(id)))
    };

    match command {
        Command::Sense(dwell) => {
            advertised(node.sensing_retune.is_some()).and(known(dwell.channel))
        }
        Command::Retune(id, channel) => {
            let alone = state
                .cells
                .iter()
                .all(|other| other.id == id || other.settings.channel != channel);
            advertised(node.retune)
                .and(known(channel))
                .and(unused(id))
                .and(require(alone, Refusal::Occupied(channel)))
        }
        Command::Transmit(id, true) => advertised(node.mute).and(cell(id).map(drop)),
        Command::Transmit(id, false) => advertised(node.mute).and(unused(id)),
        Command::Handover(id) => {
            advertised(node.handover).and(require(cell(id)?.transmitting, Refusal::Muted(id)))
        }
        Command::Coexistence(id, mode) => cell(id).and(advertised(
            mode == Coexistence::None || node.coexistence.contains(&mode),
        )),
        Command::TxGain(id, gain) => cell(id).and(advertised(
            (node.tx_gain.min..=node.tx_gain.max).contains(&gain),
        )),
        Command::Bandwidth(id, width) => cell(id).and(advertised(node.bandwidths.contains(&width))),
    }
}
