//! Damaged input never panics, is answered soundly, and never yields a value that misleads.

use std::collections::HashSet;

use bytes::Bytes;
use charm::e2::sm::{self, Chunker, Reassembler};
use charm::e2::{ControlRequest, MAX_PDU, RanFunction, SubscriptionRequest, ToRic, inspect};
use charm::radio::{Command, Report, Technology, WINDOW_LEN};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::pair::{End, Pair};
use crate::samples::*;
use crate::{sent, wire};

#[derive(Clone, Debug)]
enum Harm {
    Flip(Index, u8),
    Set(Index, u8),
    Insert(Index, u8),
    Cut(Index),
}

fn harms() -> impl Strategy<Value = Vec<Harm>> {
    let harm = prop_oneof![
        6 => (any::<Index>(), 0..8u8).prop_map(|(at, bit)| Harm::Flip(at, bit)),
        3 => any::<(Index, u8)>().prop_map(|(at, byte)| Harm::Set(at, byte)),
        1 => any::<(Index, u8)>().prop_map(|(at, byte)| Harm::Insert(at, byte)),
        1 => any::<Index>().prop_map(Harm::Cut),
    ];
    prop::collection::vec(harm, 1..4)
}

/// Harms the start of `octets`, where the structure is.
fn damage(octets: &[u8], harms: &[Harm]) -> Bytes {
    let mut octets = octets.to_vec();
    for harm in harms {
        let reach = octets.len().min(160);
        match harm {
            _ if reach == 0 => break,
            Harm::Flip(at, bit) => octets[at.index(reach)] ^= 1 << bit,
            Harm::Set(at, byte) => octets[at.index(reach)] = *byte,
            Harm::Insert(at, byte) => octets.insert(at.index(reach), *byte),
            Harm::Cut(at) => octets.truncate(at.index(octets.len())),
        }
    }
    octets.into()
}

fn for_all<S: Strategy>(cases: u32, inputs: S, check: impl Fn(S::Value)) {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..Config::default()
    };
    let check = |input| {
        check(input);
        Ok(())
    };
    TestRunner::new(config).run(&inputs, check).unwrap();
}

#[test]
fn a_damaged_pdu_gets_sound_answers_and_the_ends_fall_silent() {
    let captured = wire::captures()
        .into_iter()
        .map(|(_, pdu, _)| Bytes::from(pdu));
    let ours: Vec<_> = sent::everything().into_iter().map(|(pdu, _)| pdu).collect();
    let pdus = prop_oneof![select(captured.collect::<Vec<_>>()), select(ours)];
    for_all(
        20_000,
        (pdus, harms(), any::<bool>()),
        |(pdu, harms, up)| {
            let pdu = damage(&pdu, &harms);
            if let Ok(first) = inspect(&pdu) {
                assert_eq!(inspect(&first.reencoded).unwrap().tree, first.tree);
            }
            let mut pair = if up { Pair::up() } else { Pair::new() };
            pair.ric.take(&pdu);
            pair.node.take(&pdu);
            for answer in pair.settle() {
                assert!(answer.len() <= MAX_PDU);
                inspect(&answer).unwrap();
            }
        },
    );
}

#[test]
fn a_damaged_chunk_gives_an_error_or_a_report_that_keeps_its_promises() {
    let reports = reports().map(|report| Chunker::default().split(ROUTE, &report).unwrap());
    for_all(
        10_000,
        (0..reports.len(), harms(), any::<bool>()),
        |(kind, harms, in_header)| {
            let mut chunks = reports[kind].clone();
            let first = &mut chunks[0];
            let part = if in_header {
                &mut first.header
            } else {
                &mut first.message
            };
            *part = damage(part, &harms);
            let mut reassembler = Reassembler::default();
            let reports = chunks
                .iter()
                .filter_map(|chunk| reassembler.push(chunk).ok().flatten());
            reports.for_each(assert_keeps_promises);
        },
    );
}

fn assert_keeps_promises(report: Report) {
    let finite = |values: &[charm::radio::Iq]| values.iter().all(|x| x.norm_sqr() < 1e30);
    match report {
        Report::State(state) => {
            let ids: HashSet<_> = state.cells.iter().map(|cell| cell.id).collect();
            assert_eq!(ids.len(), state.cells.len());
            for cell in state.cells {
                assert!(matches!(cell.technology, Technology::Lte(pci) if pci.0 < 504));
                assert!((0.1..=1e5).contains(&cell.settings.channel.mhz()));
            }
        }
        Report::Outcome(id, _) => assert!(id.0 < 1 << 63),
        Report::Capture(capture) => {
            assert!(capture.samples.len() == WINDOW_LEN && finite(&capture.samples))
        }
        Report::Dwell(dwell) => {
            assert!((0.0..=1.0).contains(&dwell.busy) && dwell.length <= ms(60_000))
        }
        Report::Csi(csi) => {
            assert!(!csi.coefficients.is_empty() && finite(&csi.coefficients));
            assert_eq!(csi.coefficients.len(), csi.shape.coefficients());
        }
    }
}

#[test]
fn a_damaged_payload_gives_an_error_or_a_value_that_keeps_its_promises() {
    let function = sm::function(1, &capabilities()).unwrap();
    let subscription = SUBSCRIPTION.request(ROUTE);
    for_all(
        10_000,
        (select(controls().to_vec()), harms()),
        |(control, harms)| {
            let definition = damage(&function.definition, &harms);
            if let Ok(node) = sm::capabilities(&RanFunction {
                definition,
                ..function.clone()
            }) {
                assert!(!node.channels.is_empty() && !node.bandwidths.is_empty());
                assert!((node.tx_gain.min..=node.tx_gain.max).contains(&node.tx_gain.start));
            }

            let trigger = damage(&subscription.trigger, &harms);
            if let Ok(read) = sm::Subscription::read(&SubscriptionRequest {
                trigger,
                ..subscription.clone()
            }) {
                assert!(read.state_period >= ms(1));
            }

            let request = sm::control(ROUTE, &control).unwrap();
            let message = damage(&request.message, &harms);
            if let Ok(read) = sm::read_control(&ControlRequest { message, ..request })
                && let Command::Sense(dwell) = read.command
            {
                assert!(dwell.stride >= ms(1) && dwell.length <= ms(60_000));
            }

            if let ToRic::ControlFailed(mut failure) = sm::answer(ROUTE, control.id, &outcomes()[1])
            {
                failure.outcome = failure.outcome.map(|outcome| damage(&outcome, &harms));
                let (_, outcome) = sm::read_answer(&ToRic::ControlFailed(failure)).unwrap();
                assert!(![&outcomes()[0], &outcomes()[2]].contains(&&outcome));
            }
        },
    );
}
