//! The steps of a make-before-break handover, worked out afresh from the node's state each time.
//!
//! ```text
//! xApp                                        node
//!  │── Retune(idle cell, still muted) ────────►│  ┐ prepare, while the sensing radio
//!  │── Coexistence, TxGain, Bandwidth ────────►│  ┘ takes a last look at the target
//!  │── Transmit(idle cell, on) ───────────────►│  ┐ commit
//!  │── Handover(idle cell) ───────────────────►│  ┘
//!  │── Transmit(old cell, off) ───────────────►│    tidy
//! ```
//!
//! No step depends on remembering an earlier one. So [`tidy`] is also the rollback, the retry
//! after a partial handover, and the recovery after a restart in the middle.

use super::order::shows;
use crate::radio::{Capabilities, Cell, CellId, Command, Frequency, NodeState, Role, Settings};

/// The idle cell that can take the UEs on `channel`: one that is there, or one free to go there.
pub(super) fn cell_for(
    node: &Capabilities,
    state: &NodeState,
    channel: Frequency,
) -> Option<CellId> {
    let idle = || {
        state
            .cells
            .iter()
            .filter(|cell| cell.role == Role::Idle && (cell.transmitting || node.mute))
    };
    let there = idle().find(|cell| cell.settings.channel == channel);
    let free = || idle().find(|cell| node.retune && cell.ues == 0);
    there
        .or_else(free)
        .filter(|_| node.handover)
        .map(|cell| cell.id)
}

/// The next step towards `cell` having these settings where it is.
pub(super) fn adjust(state: &NodeState, cell: CellId, to: Settings) -> Option<Command> {
    let steps = [
        Command::Coexistence(cell, to.coexistence),
        Command::TxGain(cell, to.tx_gain),
        Command::Bandwidth(cell, to.bandwidth),
    ];
    first_undone(state, steps)
}

/// The next step towards the idle `cell` standing ready with these settings.
pub(super) fn prepare(
    node: &Capabilities,
    state: &NodeState,
    cell: CellId,
    to: Settings,
) -> Option<Command> {
    let retune = Command::Retune(cell, to.channel);
    if shows(state, retune) {
        return adjust(state, cell, to);
    }
    // It must not appear on the target before the last look is over.
    let mute = node.mute.then_some(Command::Transmit(cell, false));
    first_undone(state, mute.into_iter().chain([retune]))
}

/// The next step towards every UE being on the prepared `cell`.
pub(super) fn commit(state: &NodeState, cell: CellId) -> Option<Command> {
    first_undone(
        state,
        [Command::Transmit(cell, true), Command::Handover(cell)],
    )
}

/// The next step towards every UE being on the serving cell, and every idle cell muted.
pub(super) fn tidy(node: &Capabilities, state: &NodeState, serving: &Cell) -> Option<Command> {
    let gather = node.handover.then_some(Command::Handover(serving.id));
    let empty = state
        .cells
        .iter()
        .filter(|cell| node.mute && cell.role == Role::Idle && cell.ues == 0);
    first_undone(
        state,
        empty
            .map(|cell| Command::Transmit(cell.id, false))
            .chain(gather),
    )
}

fn first_undone(state: &NodeState, steps: impl IntoIterator<Item = Command>) -> Option<Command> {
    steps.into_iter().find(|&step| !shows(state, step))
}
