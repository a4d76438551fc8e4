//! Shares out a slot's resource blocks among UEs, for LTE and NR in both directions.

use std::ops::Range;

use rand::RngExt;

use super::Modulation;
use super::dsp::mix;
use super::random::{Draw, Rng};
use crate::radio::lte::zadoff_chu;
use crate::radio::{Db, Iq};

/// Adjacent resource blocks that one UE has for one slot.
pub(super) struct Grant {
    pub prbs: Range<usize>,
    pub modulation: Modulation,
    pub amplitude: f32,
}

impl Grant {
    /// A few blocks of QPSK at the lower edge of `prbs`, as system information takes.
    pub fn broadcast(prbs: Range<usize>, blocks: usize) -> Self {
        Self {
            prbs: prbs.start..prbs.end.min(prbs.start + blocks),
            modulation: Modulation::Qpsk,
            amplitude: 1.0,
        }
    }

    /// Narrows it to a width that transform precoding allows: a product of twos, threes and fives
    /// (TS 36.211, 5.3.3).
    pub fn fit_transform(&mut self) {
        const EVERY_WIDTH_DIVIDES: usize = 64 * 81 * 25;
        while !EVERY_WIDTH_DIVIDES.is_multiple_of(self.prbs.len()) {
            self.prbs.end -= 1;
        }
    }
}

/// The demand that a scheduler serves.
pub(super) struct Demand {
    /// The mean share of the blocks that are in use.
    pub load: f32,
    /// The share of slots that are either full or empty.
    pub burstiness: f32,
    /// How far below the nominal power a grant may be.
    pub power_spread: Db,
}

impl Demand {
    /// One slot's grants. None is empty.
    pub fn schedule(&self, prbs: Range<usize>, rng: &mut Rng) -> Vec<Grant> {
        let share = if rng.chance(self.burstiness) {
            f32::from(rng.chance(self.load))
        } else {
            self.load
        };
        let widest = prbs.len().div_ceil(rng.pick(&[1, 2, 4, 8, 16]));
        let (mut grants, mut next) = (Vec::new(), prbs.start);
        while next < prbs.end {
            let end = prbs
                .end
                .min(next + rng.random_range(widest.div_ceil(2)..=widest + widest / 2));
            if rng.chance(share) {
                grants.push(Grant {
                    prbs: next..end,
                    modulation: Modulation::random(rng),
                    amplitude: Db(-self.power_spread.0 * rng.random::<f32>()).amplitude(),
                });
            }
            next = end;
        }
        grants
    }
}

/// An uplink pilot of low peak power, from any group and with any cyclic shift (TS 36.211, 5.5.1).
///
/// The standards tabulate QPSK sequences for the shortest lengths; Zadoff-Chu stands in for those.
pub(super) fn uplink_pilot(len: usize, rng: &mut Rng) -> Vec<Iq> {
    let is_prime = |n: &usize| (2..=n.isqrt()).all(|divisor| !n.is_multiple_of(divisor));
    let prime = (3..len).rev().find(is_prime).unwrap_or(3);
    let root = ((prime * rng.random_range(1..=30) + 15) / 31).clamp(1, prime - 1);
    let mut pilot: Vec<Iq> = (0..len)
        .map(|n| zadoff_chu(root, prime, n % prime))
        .collect();
    mix(
        &mut pilot,
        Iq::ONE,
        f64::from(rng.random_range(0..12)) / 12.0,
    );
    pilot
}
