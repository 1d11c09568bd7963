//! Lists that mislead optimizers, and the line search against brute force.

use beamtune::lattice::Candidate;
use beamtune::metrics::{self, Scorer};
use beamtune::tune::{Lines, Pool, line_search};

use super::*;

#[test]
fn every_step_of_a_line_search_has_the_score_of_direct_evaluation() {
    let mut random = Pcg64Mcg::seed_from_u64(1);
    let scorer = Scorer::new(
        metrics::by_name("bleu", &Default::default()).unwrap(),
        &vec![vec!["a b c d e f".into()]; 8],
    );
    for _ in 0..20 {
        // Whole numbers make many lines parallel or equal, and many corners coincide.
        let mut entry = || {
            let words: Vec<_> = "a b c d e f x".split(' ').filter(|_| random.random_bool(0.8)).collect();
            let values = (0..2).map(|_| random.random_range(-9..9).into()).collect();
            Candidate { text: words.join(" "), values, ..Default::default() }
        };
        let mut pool = Pool::new(&scorer, 8, 2);
        pool.merge((0..8).map(|_| (0..70).map(|_| entry()).collect()).collect());
        let steps = line_search(&pool, &Lines::new(&pool, &[1.0, 0.0]), &Lines::new(&pool, &[0.0, 1.0]), 7.0);
        assert!(steps[0].from == -7.0 && steps[steps.len() - 1].to == 7.0 && steps.len() > 3);
        assert!(steps.windows(2).all(|pair| pair[0].to == pair[1].from));
        for step in steps {
            for share in [0.01, 0.5, 0.99] {
                let direct = pool.score_of(pool.lists(), &[1.0, step.from + share * (step.to - step.from)]);
                assert!((step.score - direct).abs() < 1e-9, "{step:?} against {direct}");
            }
        }
    }
}

#[test]
fn features_that_are_constant_or_frozen_keep_their_weights() {
    let folder = separable(60);
    let extend = |(i, line): (usize, &str)| {
        format!("{line} constant= 7 rounding= {}\n", ["-36.4755", "-36.4756"][i % 2])
    };
    folder.write("lists", folder.read("lists").lines().enumerate().map(extend).collect::<String>());
    folder.write("start.yaml", "{a: 0, b: 0, noise: 0.001, constant: 0.5, rounding: 0.25}");
    for name in list_optimizers() {
        folder.run(&format!("{OPTIMIZE} --optimizer {name} --weights start.yaml --freeze noise"));
        let learned = weights(&folder, "w.yaml");
        assert_eq!(
            [learned["noise"], learned["constant"], learned["rounding"]],
            [0.001, 0.5, 0.25],
            "{name}"
        );
        assert_eq!(folder.run(RERANK), folder.read("ref"), "{name}");
    }
}

/// Lists with a candidate of each length. The reference has 20 words. Candidates of more than 12 words get
/// some of them wrong, and every word after the twentieth is wrong.
fn lists_of_lengths(lengths: &[usize]) -> Folder {
    let folder = Folder::new();
    let mut lists = String::new();
    for id in 0..40 {
        let mut random = Pcg64Mcg::seed_from_u64(id);
        for &length in lengths {
            // The short ones are the most precise.
            let wrong: Vec<bool> =
                (0..length).map(|at| at >= 20 || length > 12 && random.random_bool(0.15)).collect();
            let words: Vec<_> = wrong
                .iter()
                .enumerate()
                .map(|(at, &wrong)| if wrong { "x".into() } else { format!("w{at}") })
                .collect();
            let fluency = random.random_range(-2.0..2.0)
                - wrong.iter().filter(|&&is_wrong| is_wrong).count() as f64
                - length as f64;
            writeln!(lists, "{id} ||| {} ||| fluency= {fluency} words= {length}", words.join(" ")).unwrap();
        }
    }
    folder.write("lists", lists);
    folder.write("ref", ((0..20).map(|at| format!("w{at} ")).collect::<String>() + "\n").repeat(40));
    folder
}

const LENGTHS: [usize; 12] = [6, 8, 10, 12, 16, 18, 19, 20, 20, 20, 21, 22];

#[test]
fn short_precise_candidates_do_not_shorten_the_output() {
    let folder = lists_of_lengths(&LENGTHS);
    for name in list_optimizers() {
        folder.run(&format!("{OPTIMIZE} --optimizer {name}"));
        let ratio = folder.run(RERANK).split_whitespace().count() as f64 / 800.0;
        assert!((0.93..1.07).contains(&ratio), "{name}: {ratio}");
    }
}

#[test]
fn very_long_candidates_hardly_move_pros_weights() {
    let [usual, with_monsters] = [&[][..], &[100; 6]].map(|monsters| {
        let folder = lists_of_lengths(&[&LENGTHS, monsters].concat());
        folder.run(&format!("{OPTIMIZE} --optimizer pro"));
        weights(&folder, "w.yaml")
    });
    assert!(
        usual.iter().all(|(name, weight)| (weight - with_monsters[name]).abs() < 0.02),
        "{usual:?} {with_monsters:?}"
    );
}
