//! The simulated UEs: where they walk, what they download, and their uplink channel.
//!
//! They walk about a hall with reflecting walls. A linear array at each end hears every UE along
//! the direct path and by one bounce off each wall.

use std::f64::consts::TAU;

use num_complex::Complex64;
use rand::{RngExt, SeedableRng};

use crate::radio::{Csi, CsiShape, Db, Iq, NodeState, Settings, Time, UeId};
use crate::synth::{self, Rng};

/// A place in the hall, in metres: x + iy.
type Place = Complex64;

const HALL: Place = Place::new(60.0, 40.0);
const APS: [Place; 2] = [Place::new(1.0, 12.0), Place::new(59.0, 28.0)];
const SHAPE: CsiShape = CsiShape {
    aps: APS.len(),
    antennas: 4,
    subcarriers: 64,
};
const WALL_REFLECTION: f64 = 0.4;
const CSI_NOISE: Db = Db(-60.0);
const LIGHT_M_PER_S: f64 = 299_792_458.0;

/// A UE downloads, or does not, for this many frames at a time.
const BURST_FRAMES: u64 = 20;

pub(super) struct Ues {
    walks: Vec<Walk>,
    traffic_seed: u64,
    rng: Rng,
}

/// A Lissajous curve through the hall, at walking pace: a rate and a phase for each axis.
struct Walk([(f64, f64); 2]);

impl Walk {
    fn place(&self, time: Time) -> Place {
        let [x, y] = self
            .0
            .map(|(rate, phase)| 0.5 + 0.4 * (rate * time.0.as_secs_f64() + phase).sin());
        Place::new(x * HALL.re, y * HALL.im)
    }
}

impl Ues {
    pub fn new(count: u16, rng: &mut Rng) -> Self {
        let mut axis = || (rng.random_range(0.03..0.07), rng.random_range(0.0..TAU));
        let walks = (0..count).map(|_| Walk([axis(), axis()])).collect();
        Self {
            walks,
            traffic_seed: rng.random(),
            rng: Rng::from_rng(rng),
        }
    }

    /// The share of a frame, 0 to 1, that so many UEs' traffic fills.
    pub fn load(&self, ues: u16, frame: u64) -> f32 {
        let dice = |number: u64| Rng::seed_from_u64(self.traffic_seed ^ number);
        let (mut burst, mut jitter) = (dice(frame / BURST_FRAMES), dice(!frame));
        let demands = (0..ues)
            .filter(|_| burst.random_bool(0.5))
            .map(|_| jitter.random_range(0.05..0.6));
        demands.sum::<f32>().min(1.0)
    }

    /// Each UE's channel to the cell that it is on.
    pub fn csi(&mut self, now: Time, state: &NodeState) -> Vec<Csi> {
        let cells = state
            .cells
            .iter()
            .flat_map(|cell| std::iter::repeat_n(cell.settings, cell.ues.into()));
        let measure = |((walk, cell), ue): ((&Walk, Settings), u32)| {
            let noise = synth::noise(SHAPE.coefficients(), &mut self.rng);
            let coefficients = response(walk.place(now), cell).zip(noise);
            let coefficients = coefficients
                .map(|(h, noise)| h + noise * CSI_NOISE.amplitude())
                .collect();
            Csi {
                ue: UeId(ue),
                time: now,
                carrier: cell.channel,
                shape: SHAPE,
                coefficients,
            }
        };
        self.walks.iter().zip(cells).zip(1..).map(measure).collect()
    }
}

/// The frequency response from `ue` to every antenna, in the order of [`SHAPE`].
fn response(ue: Place, cell: Settings) -> impl Iterator<Item = Iq> {
    let wall = |x: f64, y: f64| (Place::new(x, y), WALL_REFLECTION);
    let images = [
        (ue, 1.0),
        wall(-ue.re, ue.im),
        wall(2.0 * HALL.re - ue.re, ue.im),
        wall(ue.re, -ue.im),
        wall(ue.re, 2.0 * HALL.im - ue.im),
    ];
    let (carrier, width) = (cell.channel.hz() as f64, cell.bandwidth.hz() as f64);
    let spacing = Place::I * LIGHT_M_PER_S / carrier / 2.0;
    let antennas = APS
        .into_iter()
        .flat_map(move |ap| (0..SHAPE.antennas).map(move |n| ap + spacing * n as f64));
    antennas.flat_map(move |antenna| {
        // Each path's coefficient on the lowest subcarrier, and its turn from one to the next.
        let mut paths = images.map(|(image, gain)| {
            let metres = (image - antenna).norm();
            let turn = |hz: f64| Complex64::cis(-TAU * hz * metres / LIGHT_M_PER_S);
            (
                turn(carrier - width / 2.0) * gain / metres,
                turn(width / SHAPE.subcarriers as f64),
            )
        });
        (0..SHAPE.subcarriers).map(move |_| {
            let h: Complex64 = paths.iter().map(|&(coefficient, _)| coefficient).sum();
            paths
                .iter_mut()
                .for_each(|(coefficient, turn)| *coefficient *= *turn);
            Iq::new(h.re as f32, h.im as f32)
        })
    })
}
