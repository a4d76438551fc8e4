//! Labelled features of synthetic windows.

use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::Scene;
use crate::radio::Class;
use crate::spectrum::{Extractor, Features};
use crate::synth::Rng;

/// One window, described.
pub struct Example {
    /// The model's input.
    pub features: Features,
    /// The right answer.
    pub class: Class,
    /// Whether the classifier was told of a cell of ours.
    pub serving: bool,
}

/// `count` independent windows, the same ones on any number of threads.
pub fn draw(seed: u64, count: u64, drawn: impl Fn() + Sync) -> Vec<Example> {
    // Long enough that making a thread's extractor costs nothing.
    const RUN: usize = 100;
    let mut seeds = Rng::seed_from_u64(seed);
    let seeds: Vec<u64> = (0..count).map(|_| seeds.random()).collect();
    let describe = |extractor: &mut Extractor, seed| {
        let scene = Scene::random(&mut Rng::seed_from_u64(seed));
        let features = extractor.extract(&scene.samples, scene.own);
        drawn();
        Example {
            features: features.expect("every scene holds noise"),
            class: scene.class,
            serving: scene.own.is_some(),
        }
    };
    let seeds = seeds.into_par_iter().with_min_len(RUN);
    seeds.map_init(Extractor::default, describe).collect()
}
