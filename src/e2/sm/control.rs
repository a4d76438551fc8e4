//! Controls, and the answers to them.

use bytes::Bytes;

use super::asn::{self, Content};
use super::{Error, payload};
use crate::e2::{Cause, ControlAck, ControlFailure, ControlRequest, Route, ToRic};
use crate::radio::{CellId, Command, Control, ControlId, Dwell, DwellId, Outcome};

/// The most octets in the reason of an outcome.
const MAX_REASON: usize = 512;

/// The request that carries `control`.
pub fn control(route: Route, control: &Control) -> Result<ControlRequest, Error> {
    let header = asn::ControlHeader::new(asn::ControlId(control.id.0));
    Ok(ControlRequest {
        route,
        call: Some(call(control.id)),
        header: payload::wrap(Content::controlHeader(header))?,
        message: payload::wrap(Content::controlMessage(control.command.try_into()?))?,
        ack: true,
    })
}

/// The control that `request` carries.
pub fn read_control(request: &ControlRequest) -> Result<Control, Error> {
    match (
        payload::open(&request.header)?,
        payload::open(&request.message)?,
    ) {
        (Content::controlHeader(header), Content::controlMessage(command)) => Ok(Control {
            id: ControlId(header.id.0),
            command: command.into(),
        }),
        _ => Err(Error::Expected("a control header and a control message")),
    }
}

/// A node's answer to a control: an acknowledge, or a failure if the outcome gives a reason.
pub fn answer(route: Route, id: ControlId, outcome: &Outcome) -> ToRic {
    let call = Some(call(id));
    // Only an id that no request could have carried fails, and `call` still holds that.
    let encoded = payload::wrap(Content::controlOutcome(write_outcome(id, outcome))).ok();
    match outcome {
        Outcome::Accepted | Outcome::Done => ToRic::ControlAck(ControlAck {
            route,
            call,
            outcome: encoded,
        }),
        Outcome::Refused(_) | Outcome::Failed(_) => ToRic::ControlFailed(ControlFailure {
            route,
            call,
            cause: Cause::CONTROL_FAILED,
            outcome: encoded,
        }),
    }
}

/// Which control an acknowledge or a failure answers, and how.
///
/// One that comes from a node's E2AP layer has no outcome, and is matched by its call process id.
pub fn read_answer(answer: &ToRic) -> Result<(ControlId, Outcome), Error> {
    let (call, encoded, bare) = match answer {
        ToRic::ControlAck(ack) => (&ack.call, &ack.outcome, Outcome::Accepted),
        ToRic::ControlFailed(failure) => {
            let reason = failure.cause.to_string();
            (&failure.call, &failure.outcome, Outcome::Refused(reason))
        }
        _ => return Err(Error::Expected("the answer to a control")),
    };
    if let Some(Ok(Content::controlOutcome(outcome))) = encoded.as_deref().map(payload::open) {
        let (id, outcome) = read_outcome(outcome);
        let failed =
            |outcome: &Outcome| matches!(outcome, Outcome::Refused(_) | Outcome::Failed(_));
        // A failure message is never taken for success, whatever it holds.
        return Ok((
            id,
            if failed(&bare) && !failed(&outcome) {
                bare
            } else {
                outcome
            },
        ));
    }
    let id = call.as_deref().and_then(|call| call.try_into().ok());
    match id.map(u64::from_be_bytes) {
        Some(id) if id >> 63 == 0 => Ok((ControlId(id), bare)),
        _ => Err(Error::Rule("an answer names its control")),
    }
}

fn call(id: ControlId) -> Bytes {
    Bytes::copy_from_slice(&id.0.to_be_bytes())
}

pub(super) fn write_outcome(id: ControlId, outcome: &Outcome) -> asn::ControlOutcome {
    let outcome = match outcome {
        Outcome::Accepted => asn::Outcome::accepted(()),
        Outcome::Refused(reason) => asn::Outcome::refused(one_line(reason)),
        Outcome::Done => asn::Outcome::done(()),
        Outcome::Failed(reason) => asn::Outcome::failed(one_line(reason)),
    };
    asn::ControlOutcome::new(asn::ControlId(id.0), outcome)
}

pub(super) fn read_outcome(given: asn::ControlOutcome) -> (ControlId, Outcome) {
    let outcome = match given.outcome {
        asn::Outcome::accepted(()) => Outcome::Accepted,
        asn::Outcome::refused(reason) => Outcome::Refused(one_line(&reason)),
        asn::Outcome::done(()) => Outcome::Done,
        asn::Outcome::failed(reason) => Outcome::Failed(one_line(&reason)),
    };
    (ControlId(given.id.0), outcome)
}

/// A reason that is fit for a log.
fn one_line(reason: &str) -> String {
    reason[..reason.floor_char_boundary(MAX_REASON)].replace(char::is_control, " ")
}

impl TryFrom<Command> for asn::Command {
    type Error = Error;

    fn try_from(command: Command) -> Result<Self, Error> {
        let id = |cell: CellId| asn::CellId(cell.0);
        Ok(match command {
            Command::Sense(dwell) => Self::sense(asn::Sense {
                dwell: asn::DwellId(dwell.id.0),
                channel: dwell.channel.into(),
                length: dwell.length.try_into()?,
                stride: dwell.stride.try_into()?,
            }),
            Command::Retune(cell, channel) => {
                Self::retune(asn::Retune::new(id(cell), channel.into()))
            }
            Command::Transmit(cell, on) => Self::transmit(asn::Transmit::new(id(cell), on)),
            Command::Handover(cell) => Self::handover(asn::Handover::new(id(cell))),
            Command::Coexistence(cell, mode) => {
                Self::coexistence(asn::SetCoexistence::new(id(cell), mode.into()))
            }
            Command::TxGain(cell, gain) => {
                Self::txGain(asn::SetTxGain::new(id(cell), gain.try_into()?))
            }
            Command::Bandwidth(cell, width) => {
                Self::bandwidth(asn::SetBandwidth::new(id(cell), width.into()))
            }
        })
    }
}

impl From<asn::Command> for Command {
    fn from(command: asn::Command) -> Self {
        use asn::Command::{bandwidth, coexistence, handover, retune, sense, transmit, txGain};
        match command {
            sense(order) => Self::Sense(Dwell {
                id: DwellId(order.dwell.0),
                channel: order.channel.into(),
                length: order.length.into(),
                stride: order.stride.into(),
            }),
            retune(order) => Self::Retune(CellId(order.cell.0), order.channel.into()),
            transmit(order) => Self::Transmit(CellId(order.cell.0), order.on),
            handover(order) => Self::Handover(CellId(order.cell.0)),
            coexistence(order) => Self::Coexistence(CellId(order.cell.0), order.mode.into()),
            txGain(order) => Self::TxGain(CellId(order.cell.0), order.gain.into()),
            bandwidth(order) => Self::Bandwidth(CellId(order.cell.0), order.bandwidth.into()),
        }
    }
}
