//! One of everything that travels, with values that survive quantisation exactly.

use std::time::Duration;

use bytes::Bytes;
use charm::e2::*;
use charm::radio::*;

pub const ROUTE: Route = Route {
    request: RequestId {
        requestor: 1000,
        instance: 7,
    },
    function: 300,
};

pub const CHANNEL: Frequency = Frequency::from_mhz(5180);
const WIDTH: Frequency = Frequency::from_mhz(20);
const START: Time = Time(Duration::from_nanos(86_400_000_000_050));

pub const fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

pub fn capabilities() -> Capabilities {
    Capabilities {
        simulated: true,
        channels: vec![CHANNEL, Frequency::from_hz(5_200_000_001)],
        sensing_retune: Some(Duration::from_micros(5250)),
        csi: true,
        retune: true,
        mute: false,
        handover: true,
        coexistence: vec![Coexistence::Lte, Coexistence::Wifi],
        tx_gain: GainRange {
            min: Db(-10.5),
            start: Db(60.0),
            max: Db(89.7),
        },
        bandwidths: vec![WIDTH, Frequency::from_hz(1_400_000)],
    }
}

pub const SUBSCRIPTION: sm::Subscription = sm::Subscription {
    state_period: ms(1000),
    sensing: true,
    csi_period: Some(ms(40)),
};

pub const DWELL: Dwell = Dwell {
    id: DwellId(70_000),
    channel: CHANNEL,
    length: ms(25),
    stride: ms(5),
};

pub const CONTROL_ID: ControlId = ControlId((1 << 63) - 1);

pub fn controls() -> [Control; 7] {
    let cell = CellId(1);
    [
        Command::Sense(DWELL),
        Command::Retune(cell, CHANNEL),
        Command::Transmit(cell, true),
        Command::Handover(cell),
        Command::Coexistence(cell, Coexistence::Wifi),
        Command::TxGain(cell, Db(-3.5)),
        Command::Bandwidth(cell, WIDTH),
    ]
    .map(|command| Control {
        id: CONTROL_ID,
        command,
    })
}

pub fn outcomes() -> [Outcome; 4] {
    [
        Outcome::Accepted,
        Outcome::Refused("cell 0 is serving".into()),
        Outcome::Done,
        Outcome::Failed("no UE arrived in 500 µs".into()),
    ]
}

pub fn state() -> NodeState {
    let cell = |id, pci, role, ues| Cell {
        id: CellId(id),
        technology: Technology::Lte(Pci(pci)),
        role,
        transmitting: role == Role::Serving,
        ues,
        settings: Settings {
            channel: CHANNEL,
            coexistence: Coexistence::Lte,
            tx_gain: Db(60.1),
            bandwidth: WIDTH,
        },
    };
    NodeState {
        cells: vec![cell(0, 1, Role::Serving, 3), cell(1, 503, Role::Idle, 0)],
    }
}

/// A sawtooth of 12-bit integers over 2,048.
fn sawtooth(length: usize) -> Vec<Iq> {
    let value = |n: usize| Iq::new((n % 2048) as f32, -((n % 1999) as f32)) / 2048.0;
    (0..length).map(value).collect()
}

pub fn capture() -> Capture {
    Capture {
        dwell: DWELL.id,
        channel: CHANNEL,
        start: START,
        samples: sawtooth(WINDOW_LEN),
    }
}

pub fn summary() -> DwellSummary {
    DwellSummary {
        dwell: DWELL.id,
        channel: CHANNEL,
        start: START,
        length: Duration::from_micros(24_500),
        captures: 5,
        busy: 0.125,
        power: Db(-47.25),
    }
}

pub fn csi(aps: usize, antennas: usize, subcarriers: usize) -> Csi {
    let shape = CsiShape {
        aps,
        antennas,
        subcarriers,
    };
    Csi {
        ue: UeId(u32::MAX),
        time: START,
        carrier: CHANNEL,
        shape,
        coefficients: sawtooth(shape.coefficients()),
    }
}

pub fn reports() -> [Report; 5] {
    [
        Report::State(state()),
        Report::Outcome(CONTROL_ID, Outcome::Done),
        Report::Capture(capture()),
        Report::Dwell(summary()),
        Report::Csi(csi(4, 8, 1024)),
    ]
}

fn octets(text: &'static str) -> Bytes {
    Bytes::from_static(text.as_bytes())
}

pub fn to_node() -> [ToNode; 4] {
    let action = |id, kind, definition| Action {
        id,
        kind,
        definition,
    };
    let control = |call, ack| {
        ToNode::Control(ControlRequest {
            route: ROUTE,
            call,
            header: octets("h"),
            message: octets("m"),
            ack,
        })
    };
    [
        ToNode::Subscribe(SubscriptionRequest {
            route: ROUTE,
            trigger: octets("t"),
            actions: vec![
                action(1, ActionKind::Report, Some(octets("d"))),
                action(2, ActionKind::Insert, None),
                action(255, ActionKind::Policy, None),
            ],
        }),
        ToNode::Delete(DeleteRequest { route: ROUTE }),
        control(Some(octets("c")), true),
        control(None, false),
    ]
}

pub fn to_ric() -> [ToRic; 7] {
    let (route, call, outcome) = (ROUTE, Some(octets("c")), Some(octets("o")));
    [
        ToRic::Subscribed(SubscriptionResponse {
            route,
            admitted: vec![1, 2],
            refused: vec![(3, Cause::ACTION_NOT_SUPPORTED), (4, Cause::RESOURCE_LIMIT)],
        }),
        ToRic::SubscriptionFailed(SubscriptionFailure {
            route,
            cause: Cause::EVENT_TRIGGER_NOT_SUPPORTED,
        }),
        ToRic::Deleted(DeleteResponse { route }),
        ToRic::DeleteFailed(DeleteFailure {
            route,
            cause: Cause::REQUEST_ID_UNKNOWN,
        }),
        ToRic::Indication(Indication {
            route,
            action: 2,
            header: octets("h"),
            message: octets("m"),
        }),
        ToRic::ControlAck(ControlAck {
            route,
            call: call.clone(),
            outcome: outcome.clone(),
        }),
        ToRic::ControlFailed(ControlFailure {
            route,
            call,
            cause: Cause::CONTROL_FAILED,
            outcome,
        }),
    ]
}
