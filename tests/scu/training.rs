//! The trainer learns, and a recipe always gives the same model.

use std::sync::atomic::{AtomicU64, Ordering};

use charm::spectrum::Model;
use charm::trainer::{Progress, Recipe};
use rayon::ThreadPoolBuilder;

use crate::model::{SHIPPED, features};

fn recipe(seed: u64, windows: u32, epochs: u32) -> Recipe {
    let [windows, epochs] = [windows, epochs].map(|count| count.try_into().unwrap());
    Recipe {
        seed,
        windows,
        epochs,
    }
}

#[test]
fn a_small_set_already_teaches_most_of_it() {
    let (recipe, drawn) = (recipe(7, 1000, 40), AtomicU64::new(0));
    let (_, report) = recipe.train(|progress| {
        drawn.fetch_add(u64::from(progress == Progress::Window), Ordering::Relaxed);
    });
    assert_eq!(drawn.into_inner(), recipe.all_windows());
    assert!(
        report.elsewhere.accuracy() > 0.65 && report.serving.accuracy() > 0.65,
        "{report}"
    );
}

#[test]
fn the_model_follows_from_the_seed_and_not_from_the_threads() {
    let train = |seed, threads| {
        let pool = ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| recipe(seed, 200, 2).train(|_| ()).0.to_onnx())
    };
    let alone = train(1, 1);
    assert!(alone == train(1, 3));
    assert!(alone != train(2, 3));
}

/// The bytes are the same on the same kind of machine. Elsewhere the FFTs, the matrix products and
/// the C library round otherwise, and the descent takes another path to as good a model. So this
/// compares verdicts, and only says whether the bytes matched.
#[test]
#[ignore = "needs ten minutes of processor time"]
fn the_default_recipe_gives_the_shipped_model() {
    let (retrained, _) = Recipe::default().train(|_| ());
    println!("the same bytes: {}", retrained.to_onnx() == SHIPPED);
    let (features, shipped) = (features(2000), Model::shipped());
    let agree = |features: &&_| retrained.judge(features).class == shipped.judge(features).class;
    let agreed = features.iter().filter(agree).count();
    assert!(agreed >= 1940, "{agreed} of 2000");
}
