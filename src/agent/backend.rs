//! What the agent needs from a DU and its sensing radio.

use crate::radio::{Capabilities, Command, Csi, Frequency, Iq, NodeState, Time, WINDOW_LEN};

/// The cells and the sensing radio behind an agent. No method may block.
pub trait Backend {
    /// What it can really do. The agent refuses everything else.
    fn capabilities(&self) -> Capabilities;

    /// Its cells, as they really are.
    fn state(&self) -> NodeState;

    /// Starts a cell command. The agent has checked it, and starts no other until it has ended.
    fn start(&mut self, now: Time, command: Command);

    /// Catches up with `now`, and returns the end of the command if that has come.
    fn advance(&mut self, now: Time) -> Option<Result<(), String>>;

    /// When [`advance`](Self::advance) is next due.
    fn poll_timeout(&self) -> Option<Time>;

    /// The latest uplink CSI of each connected UE.
    fn csi(&mut self, now: Time) -> Vec<Csi>;

    /// Puts the sensing radio on `channel`, and returns when its samples will be good.
    fn tune(&mut self, now: Time, channel: Frequency) -> Time;

    /// The millisecond that the sensing radio heard from `start` on, which has just ended.
    fn read(&mut self, start: Time, window: &mut [Iq; WINDOW_LEN]);
}
