//! Our service model: what goes in comes out, and what would mislead is refused.

use std::time::Duration;

use charm::e2::sm::{self, Chunker, Error, Reassembler, Subscription};
use charm::e2::{ActionKind, Cause, MAX_PDU, RicEvent, ToRic};
use charm::radio::*;

use crate::pair::{End, Pair};
use crate::samples::*;

/// Sends a report from end to end. Returns it with the sizes of its PDUs.
fn carry(report: &Report) -> (Report, Vec<usize>) {
    let mut pair = Pair::up();
    for chunk in Chunker::default().split(ROUTE, report).unwrap() {
        pair.node.send(ToRic::Indication(chunk)).unwrap();
    }
    let sizes = pair.settle().iter().map(|pdu| pdu.len()).collect();
    let mut reassembler = Reassembler::default();
    let joined = pair.ric.events().into_iter().find_map(|event| match event {
        RicEvent::Message(ToRic::Indication(chunk)) => reassembler.push(&chunk).unwrap(),
        other => panic!("{other:?}"),
    });
    (joined.unwrap(), sizes)
}

#[test]
fn every_report_arrives_in_pdus_that_are_full_but_for_the_last() {
    for report in reports()
        .into_iter()
        .chain([Report::Csi(csi(1, 256, 4096))])
    {
        let (arrived, sizes) = carry(&report);
        assert!(arrived == report);
        let (last, full) = sizes.split_last().unwrap();
        assert!(
            *last <= MAX_PDU && full.iter().all(|&size| size == MAX_PDU),
            "{sizes:?}"
        );
    }
    assert_eq!(carry(&Report::Capture(capture())).1.len(), 11);
}

#[test]
fn capabilities_subscriptions_and_controls_arrive() {
    let function = sm::function(2, &capabilities()).unwrap();
    assert_eq!(sm::capabilities(&function), Ok(capabilities()));

    let bare = Subscription {
        sensing: false,
        csi_period: None,
        ..SUBSCRIPTION
    };
    for wanted in [SUBSCRIPTION, bare] {
        assert_eq!(Subscription::read(&wanted.request(ROUTE)), Ok(wanted));
    }
    for control in controls() {
        assert_eq!(
            sm::read_control(&sm::control(ROUTE, &control).unwrap()),
            Ok(control)
        );
    }
    for outcome in outcomes() {
        let answer = sm::answer(ROUTE, CONTROL_ID, &outcome);
        let good = matches!(outcome, Outcome::Accepted | Outcome::Done);
        assert_eq!(matches!(answer, ToRic::ControlAck(_)), good);
        assert_eq!(sm::read_answer(&answer), Ok((CONTROL_ID, outcome)));
    }
}

#[test]
fn periods_are_clamped_to_what_can_be_asked_for() {
    let extreme = Subscription {
        state_period: Duration::MAX,
        sensing: true,
        csi_period: Some(Duration::ZERO),
    };
    let read = Subscription::read(&extreme.request(ROUTE)).unwrap();
    assert_eq!(
        (read.state_period, read.csi_period),
        (ms(3_600_000), Some(ms(1)))
    );
}

#[test]
fn a_subscription_with_muddled_actions_is_refused() {
    let muddles: [fn(&mut Vec<charm::e2::Action>); 5] = [
        |actions| drop(actions.remove(0)),
        |actions| actions.push(actions[1].clone()),
        |actions| actions[1].kind = ActionKind::Insert,
        |actions| actions[2].definition = None,
        |actions| actions[2].definition = actions[1].definition.clone(),
    ];
    for muddle in muddles {
        let mut request = SUBSCRIPTION.request(ROUTE);
        muddle(&mut request.actions);
        assert!(Subscription::read(&request).is_err());
    }
}

#[test]
fn a_failure_with_only_a_cause_still_names_its_control() {
    let ToRic::ControlFailed(mut failure) = sm::answer(ROUTE, ControlId(9), &outcomes()[1]) else {
        panic!("a refusal is a failure");
    };
    (failure.outcome, failure.cause) = (None, Cause::FUNCTION_ID_INVALID);
    let refused = Outcome::Refused("ran function id invalid (RIC request)".into());
    assert_eq!(
        sm::read_answer(&ToRic::ControlFailed(failure.clone())),
        Ok((ControlId(9), refused))
    );
    failure.call = None;
    assert!(sm::read_answer(&ToRic::ControlFailed(failure)).is_err());
}

#[test]
fn a_long_reason_is_cut_between_characters_and_kept_to_one_line() {
    let reason = format!("a\n\x1b{}", "€".repeat(5000));
    let answer = sm::answer(ROUTE, CONTROL_ID, &Outcome::Refused(reason));
    let cut = Outcome::Refused(format!("a  {}", "€".repeat(169)));
    assert_eq!(sm::read_answer(&answer), Ok((CONTROL_ID, cut)));
}

#[test]
fn another_model_or_version_is_named_as_such() {
    let mut function = sm::function(2, &capabilities()).unwrap();
    function.definition = b"CHM\x02 anything"[..].into();
    assert_eq!(sm::capabilities(&function), Err(Error::Version(2)));
    function.oid = "1.3.6.1.4.1.53148.1.2.2.2".into();
    assert_eq!(sm::capabilities(&function), Err(Error::Foreign));
}

#[test]
fn capabilities_that_break_a_promise_are_not_sent() {
    let faults: [fn(&mut Capabilities); 8] = [
        |node| node.channels.clear(),
        |node| node.channels.push(CHANNEL),
        |node| node.channels[0] = Frequency::from_hz(5180),
        |node| node.bandwidths.clear(),
        |node| node.coexistence.push(Coexistence::None),
        |node| node.tx_gain.start = Db(90.0),
        |node| node.tx_gain.max = Db(f32::NAN),
        |node| node.sensing_retune = Some(Duration::MAX),
    ];
    for fault in faults {
        let mut node = capabilities();
        fault(&mut node);
        assert!(sm::function(2, &node).is_err(), "{node:?}");
    }
}

#[test]
fn controls_that_break_a_promise_are_not_sent() {
    let sense = |stride| Command::Sense(Dwell { stride, ..DWELL });
    for (id, command) in [
        (1 << 63, sense(ms(1))),
        (1, sense(Duration::ZERO)),
        (1, sense(Duration::from_micros(1500))),
        (1, Command::TxGain(CellId(0), Db(f32::INFINITY))),
    ] {
        let control = Control {
            id: ControlId(id),
            command,
        };
        assert!(sm::control(ROUTE, &control).is_err(), "{control:?}");
    }
}

#[test]
fn reports_that_break_a_promise_are_not_sent() {
    let cells = |fault: fn(&mut Cell)| {
        let mut state = state();
        fault(&mut state.cells[1]);
        Report::State(state)
    };
    let samples = |samples| {
        Report::Capture(Capture {
            samples,
            ..capture()
        })
    };
    for report in [
        cells(|cell| cell.id = CellId(0)),
        cells(|cell| cell.role = Role::Serving),
        cells(|cell| cell.technology = Technology::Lte(Pci(504))),
        samples(vec![Iq::ONE; WINDOW_LEN - 1]),
        samples(vec![Iq::new(f32::NAN, 0.0); WINDOW_LEN]),
        Report::Dwell(DwellSummary {
            busy: f32::NAN,
            ..summary()
        }),
        Report::Csi(csi(1, 0, 64)),
        Report::Csi(csi(1, 1, 65_536)),
        Report::Csi(csi(1, 257, 4096)),
        Report::Csi(Csi {
            coefficients: vec![Iq::ONE; 3],
            ..csi(1, 2, 2)
        }),
    ] {
        assert!(Chunker::default().split(ROUTE, &report).is_err());
    }
}
