use serde_json::{Value, json};

use super::*;
use crate::radio::Class::{Clear, Lte, Nr, Unknown, Wifi};
use crate::radio::{Coexistence, Evidence, GainRange, Problems, Settings, Time};

fn mhz(mhz: u32) -> Frequency {
    Frequency::from_mhz(mhz)
}

fn at(seconds: u64) -> Time {
    Time(Duration::from_secs(seconds))
}

fn try_policy(body: Value) -> Result<Policy, Problems> {
    Policy::default().with(&serde_json::from_value(body).expect("a well-typed body"))
}

fn policy(body: Value) -> Policy {
    try_policy(body).expect("a valid policy")
}

fn node() -> Capabilities {
    Capabilities {
        simulated: false,
        channels: [5180, 5200, 5220, 5240, 5260].map(mhz).into(),
        sensing_retune: Some(Duration::from_millis(5)),
        csi: false,
        retune: true,
        mute: true,
        handover: true,
        coexistence: vec![Coexistence::Wifi, Coexistence::Lte],
        tx_gain: GainRange {
            min: Db(10.0),
            start: Db(20.0),
            max: Db(30.0),
        },
        bandwidths: [20, 5, 10].map(mhz).into(),
    }
}

/// A cell on 5180 MHz at second 100, with candidates from 5200 MHz up. Times are "since".
struct Case {
    node: Capabilities,
    mode: Coexistence,
    arrived: Option<u64>,
    serving: (Class, u64),
    others: Vec<(Class, u64)>,
    surveying: bool,
}

impl Case {
    fn new(serving: Class, others: &[Class]) -> Self {
        Self {
            node: node(),
            mode: Coexistence::None,
            arrived: None,
            serving: (serving, 100),
            others: others.iter().map(|&class| (class, 0)).collect(),
            surveying: false,
        }
    }

    fn plan(&self, policy: &Policy) -> Plan {
        let evidence = |(class, since)| Evidence {
            class,
            since: at(since),
            busy: 0.0,
        };
        let candidate = |(&other, channel)| Candidate {
            channel: mhz(channel),
            evidence: evidence(other),
        };
        let candidates: Vec<_> = self
            .others
            .iter()
            .zip((5200..).step_by(20))
            .map(candidate)
            .collect();
        policy.plan(&Situation {
            now: at(100),
            node: &self.node,
            current: Settings {
                channel: mhz(5180),
                coexistence: self.mode,
                tx_gain: Db(20.0),
                bandwidth: mhz(20),
            },
            arrived: self.arrived.map(at),
            serving: Some(evidence(self.serving)),
            candidates: &candidates,
            surveying: self.surveying,
        })
    }

    fn goes(&self, policy: &Policy) -> (u32, Coexistence) {
        let settings = self.plan(policy).settings;
        (settings.channel.mhz() as u32, settings.coexistence)
    }
}

fn every_case() -> impl Iterator<Item = Case> {
    let modes = [Coexistence::None, Coexistence::Wifi, Coexistence::Lte];
    (0..5usize.pow(4) * 3).map(move |n| {
        let class = |digit| Class::ALL[n / 5usize.pow(digit) % 5];
        Case {
            mode: modes[n / 625],
            ..Case::new(class(0), &[class(1), class(2), class(3)])
        }
    })
}

/// Algorithm 2 with the paper's own control flow and Table I's own scores.
fn algorithm_2(case: &Case, wifi: u8, lte: u8) -> (u32, Coexistence) {
    let curr_class = match case.serving.0 {
        Clear => Lte,
        Wifi => Wifi,
        _ => Unknown,
    };
    let score = |class| match class {
        Clear => 3,
        Wifi => wifi,
        Lte => lte,
        Nr | Unknown => 0,
    };
    if curr_class == Wifi || curr_class == Unknown {
        let (mut freq, mut class) = (5180, curr_class);
        for (&(other, _), channel) in case.others.iter().zip([5200, 5220, 5240]) {
            if score(other) > score(class) {
                (freq, class) = (channel, other);
            }
        }
        if case.mode != Coexistence::None {
            if class == Clear {
                return (freq, Coexistence::None);
            }
        } else if class == Clear {
            return (freq, Coexistence::None);
        } else if class != Unknown {
            return (
                freq,
                if class == Lte {
                    Coexistence::Lte
                } else {
                    Coexistence::Wifi
                },
            );
        }
    }
    (5180, case.mode)
}

#[test]
fn paper_is_algorithm_2_in_every_case_under_both_rankings() {
    let a = policy(json!({"algorithm": "paper", "ranking": ["clear", "wifi", "lte", "unknown"]}));
    let b = policy(json!({"algorithm": "paper", "ranking": ["clear", "lte", "wifi"]}));
    for case in every_case() {
        assert_eq!(case.goes(&a), algorithm_2(&case, 2, 1));
        assert_eq!(case.goes(&b), algorithm_2(&case, 1, 2));
    }
}

#[test]
fn a_class_outside_the_ranking_is_never_a_target() {
    for algorithm in ["default", "paper"] {
        let policy =
            policy(json!({"algorithm": algorithm, "ranking": ["clear", "lte", "unknown"]}));
        for case in every_case() {
            let (channel, _) = case.goes(&policy);
            if channel != 5180 {
                assert!(matches!(
                    case.others[(channel as usize - 5200) / 20].0,
                    Clear | Lte
                ));
            }
        }
    }
}

#[test]
fn new_interference_overrides_the_minimum_stay_and_the_hysteresis() {
    let case = Case {
        arrived: Some(99),
        others: vec![(Lte, 0), (Clear, 100)],
        ..Case::new(Wifi, &[])
    };
    assert_eq!(case.goes(&Policy::default()), (5220, Coexistence::None));
}

#[test]
fn coexistence_is_left_for_a_clear_channel_only_after_both() {
    let sharing = |arrived, clear_since| Case {
        mode: Coexistence::Wifi,
        arrived: Some(arrived),
        serving: (Wifi, 0),
        others: vec![(Clear, clear_since)],
        ..Case::new(Wifi, &[])
    };
    let policy = Policy::default();
    assert_eq!(sharing(91, 50).goes(&policy), (5180, Coexistence::Wifi));
    assert_eq!(sharing(50, 98).goes(&policy), (5180, Coexistence::Wifi));
    assert_eq!(sharing(90, 97).goes(&policy), (5200, Coexistence::None));
}

#[test]
fn coexistence_starts_and_ends_in_place_when_nothing_is_better() {
    let policy = Policy::default();
    assert_eq!(
        Case::new(Wifi, &[Wifi, Lte, Unknown]).goes(&policy),
        (5180, Coexistence::Wifi)
    );
    let cleared = |since| Case {
        mode: Coexistence::Wifi,
        serving: (Clear, since),
        ..Case::new(Clear, &[Clear])
    };
    assert_eq!(cleared(98).goes(&policy), (5180, Coexistence::Wifi));
    assert_eq!(cleared(97).goes(&policy), (5180, Coexistence::None));
}

#[test]
fn an_unfinished_survey_delays_only_a_second_best_move() {
    let surveying = |others| Case {
        surveying: true,
        ..Case::new(Lte, others)
    };
    assert_eq!(
        surveying(&[Wifi]).plan(&Policy::default()).reason,
        Reason::Surveying { here: Lte }
    );
    assert_eq!(
        surveying(&[Clear]).goes(&Policy::default()),
        (5200, Coexistence::None)
    );
}

#[test]
fn rules_set_all_four_actions_within_the_nodes_limits() {
    let rule = json!({"frequency": "stay", "coexistence": "lte", "tx_gain_offset_db": -25, "bandwidth_mhz": 15});
    let policy = policy(json!({"rules": {"wifi": rule}}));
    let mut case = Case::new(Wifi, &[Clear]);
    let expected = Settings {
        channel: mhz(5180),
        coexistence: Coexistence::Lte,
        tx_gain: Db(10.0),
        bandwidth: mhz(10),
    };
    assert_eq!(case.plan(&policy).settings, expected);
    case.node.coexistence.clear();
    assert_eq!(case.plan(&policy).settings.coexistence, Coexistence::None);
}

#[test]
fn gain_passes_its_start_only_up_to_a_ceiling() {
    let rules = json!({"clear": {"tx_gain_offset_db": 8}});
    assert!(try_policy(json!({"rules": rules})).is_err());
    for (ceiling, gain) in [(24.56, 24.5), (50.0, 28.0), (15.0, 15.0)] {
        let policy = policy(json!({"rules": rules, "tx_gain_ceiling_db": ceiling}));
        assert_eq!(
            Case {
                serving: (Clear, 0),
                ..Case::new(Clear, &[])
            }
            .plan(&policy)
            .settings
            .tx_gain,
            Db(gain)
        );
    }
}

#[test]
fn a_real_node_is_in_dry_run_until_channels_are_listed() {
    assert_eq!(
        Policy::default().dry_run(&node()),
        Some(DryRun::NoAllowedChannels)
    );
    let listed = policy(json!({"allowed_channels_mhz": [5180, 5200.0, 5745]}));
    assert_eq!(listed.dry_run(&node()), None);
    assert_eq!(listed.channels(&node()), [mhz(5180), mhz(5200)]);
}

#[test]
fn a_channel_off_the_list_is_left_even_if_clear() {
    for algorithm in ["default", "paper"] {
        let policy = policy(json!({"algorithm": algorithm, "allowed_channels_mhz": [5200]}));
        assert_eq!(
            Case::new(Clear, &[Wifi]).goes(&policy),
            (5200, Coexistence::Wifi)
        );
        assert_eq!(
            Case::new(Clear, &[Unknown]).plan(&policy).reason,
            Reason::NowhereAllowed
        );
    }
}

#[test]
fn a_channel_that_clears_long_after_ours_was_interfered_waits_for_the_hysteresis() {
    let case = |clear_since| Case {
        arrived: Some(92),
        serving: (Wifi, 93),
        others: vec![(Clear, clear_since)],
        ..Case::new(Wifi, &[])
    };
    assert_eq!(case(98).goes(&Policy::default()), (5180, Coexistence::Wifi));
    assert_eq!(case(97).goes(&Policy::default()), (5200, Coexistence::None));
}

#[test]
fn a_clear_channel_is_left_only_for_a_class_that_is_ranked_above_it() {
    let case = Case::new(Clear, &[Wifi]);
    assert_eq!(
        case.goes(&policy(json!({"ranking": ["wifi", "lte"]}))).0,
        5180
    );
    assert_eq!(
        case.goes(&policy(json!({"ranking": ["wifi", "clear"]}))).0,
        5200
    );
}

#[test]
fn radar_and_cbrs_channels_need_an_outside_authorisation() {
    let restricted = [3540, 3545, 3700, 3710, 5240, 5260, 5360, 5720, 5745]
        .map(|c| Restriction::on(mhz(c)).is_some());
    assert_eq!(
        restricted,
        [false, true, true, false, false, true, false, true, false]
    );
    assert!(!Policy::default().channels(&node()).contains(&mhz(5260)));
    assert!(
        try_policy(json!({"allowed_channels_mhz": [5260], "outside_authorisation": "false"}))
            .is_err()
    );
    let authorised =
        policy(json!({"allowed_channels_mhz": [5260], "outside_authorisation": "the RU's DFS"}));
    assert_eq!(authorised.channels(&node()), [mhz(5260)]);
}

#[test]
fn a_ranking_alone_keeps_the_safeguards_beneath_it() {
    let configured = policy(json!({"dry_run": true, "allowed_channels_mhz": [5180]}));
    let body =
        serde_json::from_value(json!({"ranking": ["Clear", "LTE", "Wi-Fi"]})).expect("typed");
    let layered = configured.with(&body).expect("valid");
    assert_eq!(
        layered,
        Policy {
            ranking: vec![Clear, Lte, Wifi],
            ..configured
        }
    );
    assert!(
        layered
            .with(&SpectrumPolicy {
                dry_run: Some(false),
                ..body
            })
            .is_err()
    );
}

#[test]
fn every_problem_is_named() {
    let body =
        json!({"ranking": ["unknown", "wifi", "wifi"], "allowed_channels_mhz": [3600, 5500]});
    let Problems(problems) = try_policy(body).expect_err("invalid");
    assert_eq!(problems.len(), 4, "{problems:?}");
}
