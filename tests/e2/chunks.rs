//! Reassembly, when chunks are lost, repeated or out of order.

use std::hint::black_box;
use std::time::Instant;

use charm::e2::sm::{Chunker, Reassembler};
use charm::e2::{Indication, RicEvent, Route, ToRic};
use charm::radio::{Capture, DwellId, Report};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;

use crate::pair::{End, Pair};
use crate::samples::{ROUTE, capture, csi, state};

/// The chunks of a capture that can be told from others by its number.
fn numbered(chunker: &mut Chunker, number: u32) -> Vec<Indication> {
    let report = Report::Capture(Capture {
        dwell: DwellId(number),
        ..capture()
    });
    chunker.split(ROUTE, &report).unwrap()
}

fn small(chunker: &mut Chunker) -> Indication {
    chunker
        .split(ROUTE, &Report::State(state()))
        .unwrap()
        .remove(0)
}

/// The numbers of the captures that `chunks` complete.
fn join(reassembler: &mut Reassembler, chunks: &[Indication]) -> Vec<u32> {
    let number = |report| match report {
        Report::Capture(whole) if whole.samples == capture().samples => whole.dwell.0,
        other => panic!("{other:?}"),
    };
    let reports = chunks
        .iter()
        .filter_map(|chunk| reassembler.push(chunk).unwrap());
    reports.map(number).collect()
}

#[test]
fn shuffled_and_repeated_chunks_give_each_report_once() {
    for seed in 0..20 {
        let (mut chunker, mut reassembler) = (Chunker::default(), Reassembler::default());
        let once: Vec<_> = (0..8).flat_map(|n| numbered(&mut chunker, n)).collect();
        let mut twice = [&once[..], &once].concat();
        twice.shuffle(&mut Pcg64::seed_from_u64(seed));
        let mut numbers = join(&mut reassembler, &twice);
        numbers.sort();
        assert_eq!((numbers, reassembler.lost()), ((0..8).collect(), 0));
    }
}

#[test]
fn a_lost_chunk_or_report_costs_that_report_and_is_counted() {
    let (mut chunker, mut reassembler) = (Chunker::default(), Reassembler::default());
    let mut reports: Vec<_> = (0..40).map(|n| numbered(&mut chunker, n)).collect();
    reports[1].remove(4);
    reports[3].clear();
    let arrived: Vec<_> = (0..40).filter(|n| ![1, 3].contains(n)).collect();
    assert_eq!(join(&mut reassembler, &reports.concat()), arrived);
    assert_eq!(reassembler.lost(), 2);
}

#[test]
fn the_count_may_wrap_or_begin_anew() {
    let (mut chunker, mut reassembler) = (Chunker::default(), Reassembler::default());
    let mut arrives = |chunk: Indication| assert!(reassembler.push(&chunk).unwrap().is_some());
    (0..70_000).for_each(|_| arrives(small(&mut chunker)));
    arrives(small(&mut Chunker::default()));
    arrives(Indication {
        route: Route {
            function: 1,
            ..ROUTE
        },
        ..small(&mut Chunker::default())
    });
    assert_eq!(reassembler.lost(), 0);
}

#[test]
fn a_short_chunk_is_an_error_that_spares_the_next_report() {
    let (mut chunker, mut reassembler) = (Chunker::default(), Reassembler::default());
    let mut chunks = numbered(&mut chunker, 0);
    chunks[5].message.truncate(100);
    assert_eq!(
        chunks
            .iter()
            .filter(|chunk| reassembler.push(chunk).is_err())
            .count(),
        1
    );
    assert_eq!(join(&mut reassembler, &numbered(&mut chunker, 1)), [1]);
    assert_eq!(reassembler.lost(), 1);
}

#[test]
fn unfinished_reports_hold_a_bounded_memory() {
    let (mut chunker, mut reassembler) = (Chunker::default(), Reassembler::default());
    let largest = Report::Csi(csi(1, 256, 4096));
    for _ in 0..5 {
        let chunks = chunker.split(ROUTE, &largest).unwrap();
        assert!(join(&mut reassembler, &chunks[1..]).is_empty());
    }
    assert_eq!(reassembler.lost(), 3);

    let mut chunk = numbered(&mut chunker, 0).remove(0);
    chunk.message = vec![0; 5 << 20].into();
    assert!(reassembler.push(&chunk).is_err());
}

#[test]
#[ignore = "a measurement: run it with --nocapture"]
fn round_trip_time() {
    const ROUNDS: u32 = 200;
    let report = Report::Capture(capture());
    let Pair { mut ric, mut node } = Pair::up();
    let (mut chunker, mut reassembler) = (Chunker::default(), Reassembler::default());
    let mut batch = || {
        let (mut sending, mut receiving, mut arrived) = (0.0, 0.0, 0);
        for _ in 0..ROUNDS {
            let start = Instant::now();
            for chunk in chunker.split(ROUTE, &report).unwrap() {
                node.send(ToRic::Indication(chunk)).unwrap();
            }
            let pdus = node.pdus();
            let sent = Instant::now();
            for pdu in pdus {
                ric.take(&pdu);
                if let Some(RicEvent::Message(ToRic::Indication(chunk))) = ric.poll_event() {
                    arrived += u32::from(reassembler.push(&chunk).unwrap().is_some());
                }
            }
            sending += (sent - start).as_secs_f64();
            receiving += sent.elapsed().as_secs_f64();
        }
        assert_eq!(arrived, ROUNDS);
        [sending, receiving].map(|seconds| seconds * 1e6 / f64::from(ROUNDS))
    };
    let mut measure = |heap| {
        let mut batches: Vec<_> = (0..21).map(|_| batch()).collect();
        batches.sort_by(|a, b| (a[0] + a[1]).total_cmp(&(b[0] + b[1])));
        let [node, ric] = batches[10];
        println!("{heap} heap, per capture: {node:.0} µs in the node, {ric:.0} µs in the RIC");
    };
    measure("fresh");
    // Until it has freed a large block, glibc gives the heap back to the kernel after each capture.
    drop(black_box(vec![1_u8; 1 << 20]));
    measure("used");
}
