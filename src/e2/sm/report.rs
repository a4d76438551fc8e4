//! Reports to and from their encoding, before any chunking.

use std::collections::HashSet;

use super::control::{read_outcome, write_outcome};
use super::{CSI_ACTION, Error, SENSING_ACTION, STATE_ACTION, asn, iq, require};
use crate::e2::ap::Value;
use crate::radio::{
    Capture, Cell, CellId, Csi, CsiShape, Db, DwellId, DwellSummary, NodeState, Pci, Report, Role,
    Settings, Technology, UeId, WINDOW_LEN,
};

/// The most coefficients in one CSI sample: 256 antennas by 4,096 subcarriers.
const MAX_COEFFICIENTS: usize = 1 << 20;

/// The most octets in an encoded report: the largest CSI, with room for its other fields.
pub const MAX_REPORT: usize = 4 * MAX_COEFFICIENTS + 4096;

const WHOLE_WINDOW: &str = "a capture has 20,000 samples";
const WHOLE_CSI: &str = "CSI has as many coefficients as its shape says";

/// The action that `report` belongs to.
pub fn action(report: &Report) -> u8 {
    match report {
        Report::State(_) | Report::Outcome(..) => STATE_ACTION,
        Report::Capture(_) | Report::Dwell(_) => SENSING_ACTION,
        Report::Csi(_) => CSI_ACTION,
    }
}

pub fn encode(report: &Report) -> Result<Vec<u8>, Error> {
    let report = match report {
        Report::State(state) => {
            check_state(state)?;
            let cells = state.cells.iter().map(write_cell);
            asn::Report::state(asn::NodeState::new(cells.collect::<Result<_, _>>()?))
        }
        Report::Outcome(id, outcome) => asn::Report::outcome(write_outcome(*id, outcome)),
        Report::Capture(capture) => asn::Report::capture(write_capture(capture)?),
        Report::Dwell(summary) => asn::Report::dwell(write_summary(summary)?),
        Report::Csi(csi) => asn::Report::csi(write_csi(csi)?),
    };
    Ok(report.to_per()?)
}

pub fn decode(octets: &[u8]) -> Result<Report, Error> {
    Ok(match asn::Report::from_per(octets)? {
        asn::Report::state(state) => {
            let cells = state.cells.into_iter().map(read_cell).collect();
            let state = NodeState { cells };
            check_state(&state)?;
            Report::State(state)
        }
        asn::Report::outcome(outcome) => {
            let (id, outcome) = read_outcome(outcome);
            Report::Outcome(id, outcome)
        }
        asn::Report::capture(capture) => Report::Capture(read_capture(capture)?),
        asn::Report::dwell(summary) => Report::Dwell(read_summary(summary)),
        asn::Report::csi(csi) => Report::Csi(read_csi(csi)?),
    })
}

fn check_state(NodeState { cells }: &NodeState) -> Result<(), Error> {
    let ids: HashSet<_> = cells.iter().map(|cell| cell.id).collect();
    let serving = cells.iter().filter(|cell| cell.role == Role::Serving);
    require(ids.len() == cells.len(), "no two cells have one id")?;
    require(serving.count() <= 1, "only one cell is serving")
}

fn write_cell(cell: &Cell) -> Result<asn::Cell, Error> {
    let Technology::Lte(Pci(pci)) = cell.technology;
    Ok(asn::Cell {
        id: asn::CellId(cell.id.0),
        technology: asn::Technology::lte(asn::LteCell::new(pci)),
        role: match cell.role {
            Role::Serving => asn::Role::serving,
            Role::Idle => asn::Role::idle,
        },
        transmitting: cell.transmitting,
        ues: cell.ues,
        channel: cell.settings.channel.into(),
        coexistence: cell.settings.coexistence.into(),
        tx_gain: cell.settings.tx_gain.try_into()?,
        bandwidth: cell.settings.bandwidth.into(),
    })
}

fn read_cell(cell: asn::Cell) -> Cell {
    let asn::Technology::lte(lte) = cell.technology;
    Cell {
        id: CellId(cell.id.0),
        technology: Technology::Lte(Pci(lte.pci)),
        role: match cell.role {
            asn::Role::serving => Role::Serving,
            asn::Role::idle => Role::Idle,
        },
        transmitting: cell.transmitting,
        ues: cell.ues,
        settings: Settings {
            channel: cell.channel.into(),
            coexistence: cell.coexistence.into(),
            tx_gain: cell.tx_gain.into(),
            bandwidth: cell.bandwidth.into(),
        },
    }
}

fn write_capture(capture: &Capture) -> Result<asn::Capture, Error> {
    require(capture.samples.len() == WINDOW_LEN, WHOLE_WINDOW)?;
    Ok(asn::Capture {
        dwell: asn::DwellId(capture.dwell.0),
        channel: capture.channel.into(),
        start: capture.start.into(),
        samples: iq::pack(&capture.samples)?,
    })
}

fn read_capture(capture: asn::Capture) -> Result<Capture, Error> {
    Ok(Capture {
        dwell: DwellId(capture.dwell.0),
        channel: capture.channel.into(),
        start: capture.start.into(),
        samples: iq::unpack(&capture.samples, WINDOW_LEN).ok_or(Error::Rule(WHOLE_WINDOW))?,
    })
}

fn write_summary(summary: &DwellSummary) -> Result<asn::DwellSummary, Error> {
    let (busy, Db(power)) = (summary.busy, summary.power);
    require(
        !busy.is_nan() && !power.is_nan(),
        "a dwell's busy share and power are numbers",
    )?;
    Ok(asn::DwellSummary {
        dwell: asn::DwellId(summary.dwell.0),
        channel: summary.channel.into(),
        start: summary.start.into(),
        length: summary.length.into(),
        captures: summary.captures,
        busy: (busy.clamp(0.0, 1.0) * 1e4).round() as u16,
        power: (power.clamp(-300.0, 300.0) * 100.0).round() as i16,
    })
}

fn read_summary(summary: asn::DwellSummary) -> DwellSummary {
    DwellSummary {
        dwell: DwellId(summary.dwell.0),
        channel: summary.channel.into(),
        start: summary.start.into(),
        length: summary.length.into(),
        captures: summary.captures,
        busy: f32::from(summary.busy) / 1e4,
        power: Db(f32::from(summary.power) / 100.0),
    }
}

fn write_csi(csi: &Csi) -> Result<asn::Csi, Error> {
    require(csi.coefficients.len() == size(csi.shape)?, WHOLE_CSI)?;
    Ok(asn::Csi {
        ue: csi.ue.0,
        time: csi.time.into(),
        carrier: csi.carrier.into(),
        aps: csi.shape.aps as u16,
        antennas: csi.shape.antennas as u16,
        subcarriers: csi.shape.subcarriers as u16,
        coefficients: iq::pack(&csi.coefficients)?,
    })
}

fn read_csi(csi: asn::Csi) -> Result<Csi, Error> {
    let shape = CsiShape {
        aps: csi.aps.into(),
        antennas: csi.antennas.into(),
        subcarriers: csi.subcarriers.into(),
    };
    Ok(Csi {
        ue: UeId(csi.ue),
        time: csi.time.into(),
        carrier: csi.carrier.into(),
        shape,
        coefficients: iq::unpack(&csi.coefficients, size(shape)?).ok_or(Error::Rule(WHOLE_CSI))?,
    })
}

/// The number of coefficients, if that shape can travel.
fn size(shape: CsiShape) -> Result<usize, Error> {
    let sides = [shape.aps, shape.antennas, shape.subcarriers];
    let size = sides.into_iter().fold(1, usize::saturating_mul);
    require(
        sides.iter().all(|&side| side <= u16::MAX.into()) && (1..=MAX_COEFFICIENTS).contains(&size),
        "CSI has 1 to 1,048,576 coefficients, and at most 65,535 along a dimension",
    )?;
    Ok(size)
}
